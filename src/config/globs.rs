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
}

impl Globs {
    pub fn new(patterns: impl IntoIterator<Item = impl AsRef<str>>, kind: GlobKind) -> Result<Self> {
        let mut globs = Vec::new();
        for pattern in patterns {
            let excludes = pattern.as_ref().starts_with('!');
            globs.extend(Self::parse(pattern.as_ref(), kind)?.into_iter().map(|glob| (glob, excludes)));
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
        Ok(Self { set: set.build().map_err(too_large)?, including })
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
        spellings.iter().rev().map(build).collect()
    }

    pub fn is_match(&self, text: &str) -> bool {
        self.set.matches(text).last().is_some_and(|&index| self.including[index].is_some())
    }

    pub(super) fn including(&self) -> impl Iterator<Item = &str> {
        self.including.iter().flatten().map(String::as_str)
    }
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
    fn exclusions_hold_wherever_they_stand_and_a_later_glob_takes_a_file_back() {
        assert_eq!(matching(&["src/**", "!src/gen/**"]), ["src/a.h"]);
        assert_eq!(matching(&["!src/gen/**", "src/**"]), ["src/a.h"]);
        assert_eq!(matching(&["src/**", "!src/gen/**", "**/b.c"]), ["src/a.h", "src/gen/b.c"]);
        assert_eq!(matching(&["!src/**"]), ["a.h"]);
        assert!(matching(&[]).is_empty());
    }
}
