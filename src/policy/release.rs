//! The policy's `released` key: which tag is the highest, and which breaks it never shipped.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use crate::findings::{Class, Finding};

/// A piece of a version, in the order that versions sort in.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Piece {
    Dev,
    /// `a`, `beta`, `rc` and the like.
    Preview(String),
    End,
    Post,
    Number(u64),
}

/// Tags by version: `v1.10` before `v1.10rc1` before `v1.9`.
pub fn highest_first<'t>(tags: impl IntoIterator<Item = &'t str>) -> Vec<&'t str> {
    let mut tags: Vec<_> = tags.into_iter().collect();
    tags.sort_by_cached_key(|&tag| Reverse((pieces(tag), tag)));
    tags
}

/// Whether a tag is of a release candidate, a beta or the like.
pub fn is_preview(tag: &str) -> bool {
    pieces(tag).iter().any(|piece| *piece < Piece::End)
}

fn pieces(tag: &str) -> Vec<Piece> {
    let version = tag.trim_start_matches(|char: char| !char.is_ascii_digit());
    let version = version.split('+').next().unwrap_or(version).to_ascii_lowercase();
    let words = version.split(|char: char| !char.is_ascii_alphanumeric());
    let runs =
        words.flat_map(|word| word.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()));
    let piece = |run| match &*String::from_utf8_lossy(run) {
        "dev" => Piece::Dev,
        "post" => Piece::Post,
        word => word.parse().map_or_else(|_| Piece::Preview(word.to_owned()), Piece::Number),
    };
    let mut pieces = Vec::new();
    for piece in runs.map(piece).chain([Piece::End]) {
        // `1.0.0rc1` is a preview of `1.0`.
        while !matches!(piece, Piece::Number(_)) && pieces.last() == Some(&Piece::Number(0)) {
            pieces.pop();
        }
        pieces.push(piece);
    }
    pieces
}

/// A test for the breaks that touch nothing released, given the findings from the release to head.
pub fn unreleased(since_release: &[Finding]) -> impl Fn(&Finding) -> bool {
    let of_class = |class| since_release.iter().filter(move |finding| finding.class() == class);
    let names = |class| of_class(class).flat_map(|finding| &finding.names).map(String::as_str);
    let broken: BTreeSet<_> = names(Class::Breaking).collect();
    // What cannot be compared with the release may have been in it.
    let doubtful: BTreeSet<_> = names(Class::Unverified).collect();
    let unreadable: BTreeSet<_> = of_class(Class::Unverified)
        .filter(|finding| finding.rule.id.ends_with("-file-unverified"))
        .filter_map(|finding| family(finding))
        .collect();
    move |finding| {
        let was_released = |name: &String| {
            let mut owners = name.match_indices('.').map(|(end, _)| &name[..end]).chain([name.as_str()]);
            broken.contains(name.as_str()) || owners.any(|owner| doubtful.contains(owner))
        };
        finding.class() == Class::Breaking
            && !finding.names.iter().any(was_released)
            && !family(finding).is_some_and(|family| unreadable.contains(family))
    }
}

/// `api` or `op`.
fn family(finding: &Finding) -> Option<&'static str> {
    finding.rule.id.split('-').next()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tags_sort_as_versions() {
        let order = [
            "v10.0",
            "2.1",
            "v2.0.1",
            "v2.0.post1",
            "v2.0",
            "v2.0.0-rc.10",
            "v2.0.0rc2",
            "v2.0.0-beta",
            "v2.0a1",
            "v2.0.dev3",
            "v1.10.0",
            "v1.9.9",
            "v0.1",
            "nightly",
        ];
        let mut shuffled = order;
        shuffled.sort_unstable();
        assert_eq!(highest_first(shuffled), order);
    }
}
