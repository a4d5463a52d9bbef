//! Lists of globs, in which `!` excludes.

use globset::{Glob, GlobBuilder, GlobSet, GlobSetBuilder};

use crate::error::{Error, Result};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum GlobKind {
    /// From the top of the repository. `*` stays within a folder, and a folder's name stands for all in it.
    Paths,
    /// `*` matches anything.
    Names,
}

/// The last glob that matches decides. Exclusions that open the list hold for all of it.
#[derive(Debug, Clone)]
pub struct Globs {
    set: GlobSet,
    /// The text of each glob of the set, or `None` for one that excludes.
    including: Vec<Option<String>>,
    written: Vec<String>,
}

impl PartialEq for Globs {
    fn eq(&self, other: &Self) -> bool {
        self.written == other.written
    }
}

impl Globs {
    pub fn new(patterns: impl IntoIterator<Item = impl AsRef<str>>, kind: GlobKind) -> Result<Self> {
        let mut globs = Vec::new();
        let written: Vec<String> = patterns.into_iter().map(|pattern| pattern.as_ref().to_owned()).collect();
        for pattern in &written {
            let excludes = pattern.starts_with('!');
            globs.extend(Self::parse(pattern, kind)?.into_iter().map(|glob| (glob, excludes)));
        }
        match globs.iter().position(|(_, excludes)| !excludes) {
            Some(opening) => globs.rotate_left(opening),
            None if globs.is_empty() => {}
            None => drop(globs.splice(..0, Self::parse("**", kind)?.into_iter().map(|glob| (glob, false)))),
        }
        let including =
            globs.iter().map(|(glob, excludes)| (!excludes).then(|| glob.glob().to_owned())).collect();
        let mut set = GlobSetBuilder::new();
        for (glob, _) in globs {
            set.add(glob);
        }
        let too_large = |_| Error::new("these globs are too large to compile").help("split the list");
        Ok(Self { set: set.build().map_err(too_large)?, including, written })
    }

    /// What one pattern stands for, without its `!`.
    pub fn parse(pattern: &str, kind: GlobKind) -> Result<Vec<Glob>> {
        let mut text = pattern.strip_prefix('!').unwrap_or(pattern);
        let mut spellings = Vec::new();
        if kind == GlobKind::Paths {
            text = text.trim_start_matches("./").trim_start_matches('/');
            let name = text.rsplit('/').next().unwrap_or_default();
            if !name.contains('*') {
                spellings.push(format!("{}/**", text.trim_end_matches('/')));
            }
        }
        spellings.push(text.to_owned());
        let invalid = |why: &dyn std::fmt::Display| Error::new(format!("invalid glob `{pattern}`: {why}"));
        if text.is_empty() {
            return Err(invalid(&"it is empty").help("write `**` for everything"));
        }
        let build = |text: &String| {
            let mut glob = GlobBuilder::new(text);
            glob.literal_separator(kind == GlobKind::Paths).backslash_escape(true).empty_alternates(true);
            let help = "close each `[` and `{`, or put `\\` before one that is part of the name";
            glob.build().map_err(|error| invalid(error.kind()).help(help))
        };
        if kind == GlobKind::Paths {
            spellings = spellings.iter().map(|text| with_literal_brackets(text)).collect();
        }
        spellings.iter().rev().map(build).collect()
    }

    pub fn is_match(&self, text: &str) -> bool {
        self.set.matches(text).last().is_some_and(|&index| self.including[index].is_some())
    }

    pub(super) fn including(&self) -> impl Iterator<Item = &str> {
        self.including.iter().flatten().map(String::as_str)
    }
}

/// Lets each `[uid]` stand for itself, as well as for one of its letters. Web frameworks name files and folders so.
fn with_literal_brackets(glob: &str) -> String {
    let (mut rewritten, mut rest) = (String::new(), glob);
    while let Some(first) = rest.chars().next() {
        let length = match first {
            '\\' => rest.chars().take(2).map(char::len_utf8).sum(),
            '[' => class_length(rest).unwrap_or(rest.len()),
            other => other.len_utf8(),
        };
        let piece;
        (piece, rest) = rest.split_at(length);
        if first != '[' || !piece.ends_with(']') {
            rewritten += piece;
            continue;
        }
        let literal: String = piece.chars().flat_map(|letter| ['\\', letter]).collect();
        // `[user-id]` is no class, since its range runs backwards.
        rewritten += &if Glob::new(piece).is_ok() { format!("{{{piece},{literal}}}") } else { literal };
    }
    rewritten
}

/// Of the class that `glob` starts with. A `]` that comes first in a class is one of its members,
/// unless there is no other.
fn class_length(glob: &str) -> Option<usize> {
    let first_member = if glob[1..].starts_with(['!', '^']) { 2 } else { 1 };
    let ends = || glob.match_indices(']').map(|(at, _)| at);
    ends().find(|&end| end > first_member).or(ends().next()).map(|end| end + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn matching(patterns: &[&str]) -> Vec<&'static str> {
        let globs = Globs::new(patterns, GlobKind::Paths).unwrap();
        ["a.h", "src/a.h", "src/gen/a.h", "src/gen/b.c"]
            .into_iter()
            .filter(|path| globs.is_match(path))
            .collect()
    }

    #[test]
    fn a_star_stays_in_its_folder_and_a_folder_stands_for_its_files() {
        assert_eq!(matching(&["*.h"]), ["a.h"]);
        assert_eq!(matching(&["src/*"]), ["src/a.h"]);
        assert_eq!(matching(&["**/*.h"]), ["a.h", "src/a.h", "src/gen/a.h"]);
        for folder in ["src/gen", "src/gen/", "/src/gen", "./src/gen/**", "*/gen/"] {
            assert_eq!(matching(&[folder]), ["src/gen/a.h", "src/gen/b.c"], "{folder}");
        }
    }

    #[test]
    fn a_path_with_square_brackets_matches_itself_and_a_class_still_works() {
        let matches = |glob: &str, path: &str| Globs::new([glob], GlobKind::Paths).unwrap().is_match(path);
        for path in
            ["web/[uid].js", "[user-id]/a.js", "app/[...slug]/[[...all]].js", "a[1,2]", "größe/[ä].js", "a[]"]
        {
            assert!(matches(path, path), "{path}");
        }
        assert!(matches("app/[id]", "app/[id]/page.js") && matches("{web,app}/[id]/*.[ch]", "app/[id]/a.h"));
        assert!(matches(r"\[id\].js", "[id].js") && !matches(r"\[id\].js", "i.js"));
        assert!(matches("[!a].c", "b.c") && !matches("[!a].c", "a.c") && !matches("[id].js", "[di].js"));
    }

    #[test]
    fn exclusions_hold_wherever_they_stand_and_a_later_glob_takes_a_file_back() {
        assert_eq!(matching(&["src/**", "!src/gen/**"]), ["src/a.h"]);
        assert_eq!(matching(&["!src/gen/**", "src/**"]), ["src/a.h"]);
        assert_eq!(matching(&["src/**", "!src/gen/**", "**/b.c"]), ["src/a.h", "src/gen/b.c"]);
        assert_eq!(matching(&["!src/**"]), ["a.h"]);
        assert!(matching(&[]).is_empty());
    }
}
