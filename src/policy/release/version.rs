//! What a tag's name says: a version, and what stands before it.

use crate::config::layout::Package;

/// In the order of releases: `1.9`, `1.10rc1`, `1.10`, `1.10.post1`.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version(Vec<Piece>);

/// A piece of a version, in the order that versions sort in.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Piece {
    Dev,
    /// `a`, `beta`, `rc` and the like.
    Preview(String),
    End,
    /// A word that is not known here. It may mark a preview or a fix, so it is taken for both.
    Unknown(String),
    /// `post`, `hotfix` and the like.
    Post(String),
    Number(u64),
}

const PREVIEW_WORDS: [&str; 7] = ["a", "alpha", "b", "beta", "rc", "pre", "preview"];
/// These mark a preview only after a version of two numbers or more.
const RARE_PREVIEW_WORDS: [&str; 7] = ["c", "m", "canary", "next", "nightly", "snapshot", "test"];
const POST_WORDS: [&str; 7] = ["post", "fix", "hotfix", "p", "patch", "r", "rev"];

impl Version {
    /// What stands before the version, and the version. `None` for a tag that is not shaped like one.
    ///
    /// A version has two numbers or more, as in `sdk==0.2` and `rel_1_4_0`. A single number is one only where no name
    /// stands before it, so `v2` is and `vendor-sync-2021` is not. Nor is `2.3.x`, which names a branch.
    pub fn of_tag(tag: &str) -> Option<(&str, Self)> {
        let is_digit = |letter: char| letter.is_ascii_digit();
        let has_two_numbers = |&start: &usize| {
            let rest = tag[start..].trim_start_matches(is_digit);
            rest.strip_prefix(['.', '_']).is_some_and(|rest| rest.starts_with(is_digit))
        };
        let mut starts = tag.match_indices(is_digit).map(|(start, _)| start);
        let dotted = starts.clone().find(has_two_numbers);
        let (prefix, text) = tag.split_at(dotted.or(starts.next())?);
        let version = Self::parse(text);
        let is_shaped = match dotted {
            Some(_) => version.words().all(|word| word != "x"),
            None => {
                matches!(prefix, "" | "v" | "V")
                    && version.words().all(|word| word == "post" || PREVIEW_WORDS.contains(&word))
            }
        };
        if is_shaped { Some((prefix, version)) } else { None }
    }

    pub fn parse(text: &str) -> Self {
        let text = text.split('+').next().unwrap_or(text).to_ascii_lowercase();
        let words = text.split(|letter: char| !letter.is_ascii_alphanumeric());
        let runs =
            words.flat_map(|word| word.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()));
        let piece = |run| match &*String::from_utf8_lossy(run) {
            "dev" => Piece::Dev,
            word if POST_WORDS.contains(&word) => Piece::Post(word.to_owned()),
            word if PREVIEW_WORDS.contains(&word) || RARE_PREVIEW_WORDS.contains(&word) => {
                Piece::Preview(word.to_owned())
            }
            word => word.parse().map_or_else(|_| Piece::Unknown(word.to_owned()), Piece::Number),
        };
        let mut pieces = Vec::new();
        for piece in runs.map(piece).chain([Piece::End]) {
            // `1.0.0rc1` is a preview of `1.0`.
            while !matches!(piece, Piece::Number(_)) && pieces.last() == Some(&Piece::Number(0)) {
                pieces.pop();
            }
            pieces.push(piece);
        }
        Self(pieces)
    }

    /// Whether it may be a release candidate, a beta or the like.
    pub fn is_preview(&self) -> bool {
        self.0.iter().any(|piece| *piece < Piece::End || matches!(piece, Piece::Unknown(_)))
    }

    /// The first two numbers.
    pub fn major_and_minor(&self) -> (u64, u64) {
        match self.0[..] {
            [Piece::Number(major), Piece::Number(minor), ..] => (major, minor),
            [Piece::Number(major), ..] => (major, 0),
            _ => (0, 0),
        }
    }

    fn words(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter_map(|piece| match piece {
            Piece::Preview(word) | Piece::Unknown(word) | Piece::Post(word) => Some(word.as_str()),
            _ => None,
        })
    }
}

/// The name before the version, in lower case and without punctuation: `sdk` for `sdk==0.2` and for `SDK/v0.2`.
/// It is empty for `1.0` and `v1.0`.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Scheme(String);

impl Scheme {
    pub fn of(prefix: &str) -> Self {
        Self(letters(without_v(prefix)))
    }

    /// Of only the last word before a tag's version: `sdk` for `@acme/sdk@0.2`.
    pub fn of_last_word(tag: &str) -> Option<Self> {
        let (prefix, _) = Version::of_tag(tag)?;
        let mut words = without_v(prefix).rsplit(|letter: char| !letter.is_alphanumeric());
        words.find(|word| !word.is_empty()).map(|word| Self(letters(word)))
    }

    /// Whether it names no project.
    pub fn is_generic(&self) -> bool {
        matches!(self.0.as_str(), "" | "r" | "rel" | "release" | "releases" | "ver" | "version")
    }

    /// Whether it is the name of this package or of its project, or the last words of one: `sdk` for `acme-sdk`.
    pub fn names(&self, package: &Package) -> bool {
        let project = package.project.iter().flat_map(|project| project.name.iter().chain([&project.folder]));
        let ends_with_it = |name: &String| {
            let starts = name.match_indices(['-', '_', '.', '/']).map(|(at, _)| at + 1);
            starts.chain([0]).any(|start| letters(&name[start..]) == self.0)
        };
        !self.0.is_empty() && project.chain([&package.name]).any(ends_with_it)
    }
}

fn without_v(prefix: &str) -> &str {
    prefix.strip_suffix(['v', 'V']).filter(|rest| !rest.ends_with(char::is_alphanumeric)).unwrap_or(prefix)
}

fn letters(text: &str) -> String {
    text.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tags_sort_as_versions() {
        let order = "v0.1 v1.9.9 v1.10.0 v2.0.dev3 v2.0a1 v2.0.0-beta v2.0.0rc2 v2.0.0-rc.10 v2.0 v2.0-acme v2.0.0-hotfix1 v2.0.post1 v2.0.1 2.1 v10";
        let versions: Vec<_> = order.split(' ').map(|tag| Version::of_tag(tag).unwrap().1).collect();
        assert!(versions.is_sorted_by(|a, b| a < b));
    }

    #[test]
    fn only_a_version_shaped_tag_has_a_scheme() {
        let scheme = |tag| Version::of_tag(tag).map(|(prefix, _)| Scheme::of(prefix).0);
        for (tag, wanted) in [
            ("v1.0", ""),
            ("2024.1", ""),
            ("v3rc1", ""),
            ("sdk==0.2.0", "sdk"),
            ("libs/SDK/v0.2", "libssdk"),
            ("boto3-1.2", "boto3"),
            ("rel_1_4_0", "rel"),
            ("dev1.0", "dev"),
        ] {
            assert_eq!(scheme(tag).as_deref(), Some(wanted), "{tag}");
        }
        for tag in [
            "vendor-sync-2021",
            "vendor-2021-03-01",
            "nightly",
            "2.3.x",
            "ciflow/trunk/21953",
            "123-fix",
            "v",
        ] {
            assert_eq!(scheme(tag), None, "{tag}");
        }
    }
}
