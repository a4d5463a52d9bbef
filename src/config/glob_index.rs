//! Paths or names by their parts, so that each of many rules need not try its globs on all of them.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{GlobKind, Globs};

/// Numbers the things that it is given, each of which has any number of paths or names.
pub struct GlobIndex {
    separator: char,
    count: usize,
    /// By the part's hash. A collision only adds candidates.
    by_part: FxHashMap<u64, Vec<usize>>,
}

impl GlobIndex {
    pub fn new<'t>(kind: GlobKind, things: impl Iterator<Item = impl IntoIterator<Item = &'t str>>) -> Self {
        let separator = if kind == GlobKind::Paths { '/' } else { '.' };
        let mut index = Self { separator, count: 0, by_part: FxHashMap::default() };
        for texts in things {
            for part in texts.into_iter().flat_map(|text| text.split(separator)) {
                index.by_part.entry(FxBuildHasher.hash_one(part)).or_default().push(index.count);
            }
            index.count += 1;
        }
        index
    }

    /// In order: every thing that the globs match, and perhaps others.
    pub fn candidates(&self, globs: &Globs) -> Vec<usize> {
        let mut found = Vec::new();
        for glob in globs.including() {
            match self.with_rarest_part(glob) {
                Some(things) if found.len() < self.count => found.extend(things),
                _ => return (0..self.count).collect(),
            }
        }
        found.sort_unstable();
        found.dedup();
        found
    }

    /// `None` if the glob spells no part out.
    fn with_rarest_part(&self, glob: &str) -> Option<&[usize]> {
        // From one of these on, a separator may not be one.
        let plain = match glob.split_once(['{', '[', '\\']) {
            Some((before, _)) => before.rsplit_once(self.separator)?.0,
            None => glob,
        };
        let spelt_out = plain.split(self.separator).filter(|part| !part.contains(['*', '?']));
        let having =
            |part: &str| self.by_part.get(&FxBuildHasher.hash_one(part)).map_or(&[][..], Vec::as_slice);
        spelt_out.map(having).min_by_key(|all| all.len())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn only_the_paths_with_a_glob_s_rarest_part_are_tried() {
        let index = GlobIndex::new(GlobKind::Paths, [["src/a/x.h"], ["src/b/x.h"], ["doc/c"]].into_iter());
        let candidates = |globs: &[&str]| index.candidates(&Globs::new(globs, GlobKind::Paths).unwrap());
        assert_eq!(candidates(&["src/**/b/*.{h,cc}", "!doc"]), [1]);
        assert_eq!(candidates(&["!doc"]), [0, 1, 2]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn no_match_is_left_out(
            patterns in prop::collection::vec(r"!?([ab/.*?]|\*\*/|/\*\*|\{a/b/,\.a\.,\}|\[a/\.\]|\\/){1,4}", 1..3),
            texts in prop::collection::vec("[ab]([/.]?[ab]){0,2}", 40),
        ) {
            for kind in [GlobKind::Paths, GlobKind::Names] {
                let Ok(globs) = Globs::new(&patterns, kind) else { continue };
                let found = GlobIndex::new(kind, texts.iter().map(|text| [text.as_str()])).candidates(&globs);
                prop_assert!((0..texts.len()).all(|at| found.contains(&at) || !globs.is_match(&texts[at])));
            }
        }
    }
}
