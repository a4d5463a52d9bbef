//! Choosing a first policy's `released` from the tags. A wrong choice lets breaks through, so doubt gives none.

use std::collections::BTreeSet;

use crate::error::Result;
use crate::git::Repo;
use crate::policy::{highest_first, is_preview};

pub(super) enum Releases {
    None,
    /// There are version tags, and this is why none was chosen.
    Unclear(String),
    Found {
        globs: Vec<String>,
        highest: String,
    },
}

impl Releases {
    pub fn find(repo: &Repo) -> Result<Self> {
        let tags = repo.tag_names()?;
        let mut prefixes: BTreeSet<_> = tags.iter().filter_map(|tag| prefix(tag)).collect();
        if prefixes.contains("v") || prefixes.contains("") {
            prefixes.retain(|prefix| matches!(*prefix, "v" | ""));
        }
        let is_release = |tag: &str| prefix(tag).is_some_and(|prefix| prefixes.contains(prefix));
        let has_only_releases =
            |prefix: &str| tags.iter().all(|tag| !tag.starts_with(prefix) || is_release(tag));
        let mut globs = match Vec::from_iter(prefixes.iter().copied()).as_slice() {
            [] => return Ok(Self::None),
            [prefix] if !prefix.is_empty() && has_only_releases(prefix) => vec![format!("{prefix}*")],
            [prefix] => vec![format!("{prefix}[0-9]*.*")],
            ["", "v"] => vec!["{v,}[0-9]*.*".to_owned()],
            _ => return Ok(Self::Unclear("the tags are of several projects".to_owned())),
        };

        let mut releases = Vec::new();
        for tag in highest_first(tags.iter().map(String::as_str).filter(|tag| is_release(tag))) {
            // A tag may point at something that is no commit.
            let Ok(commit) = repo.tagged(tag) else { continue };
            releases.push((repo.commit_time(commit)?, commit, tag));
        }
        let Some(&(newest_time, newest_commit, newest)) = releases.iter().max() else {
            return Ok(Self::None);
        };
        for &(time, commit, tag) in &releases {
            if time < newest_time && is_preview(tag) {
                // A beta of a version that has not come would stay the highest tag for years.
                globs.push(format!("!{}", globset::escape(tag)));
            } else if time < newest_time && repo.contains(newest_commit, commit)? {
                return Ok(Self::Unclear(format!("the highest tag is {tag}, but {newest} follows it")));
            } else {
                return Ok(Self::Found { globs, highest: tag.to_owned() });
            }
        }
        Ok(Self::None)
    }
}

/// What stands before the version, in a tag such as `v1.2` or `mylib-1.2rc1`.
fn prefix(tag: &str) -> Option<&str> {
    let is_digit = |char: char| char.is_ascii_digit();
    let (prefix, version) = tag.split_at(tag.find(is_digit)?);
    let is_plain =
        prefix.chars().all(|char| char.is_ascii_alphabetic() || matches!(char, '-' | '_' | '.' | '/'));
    (is_plain && version.trim_start_matches(is_digit).strip_prefix('.')?.starts_with(is_digit))
        .then_some(prefix)
}
