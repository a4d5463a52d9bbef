//! Where two arrays differ: the worst elements, and the region that holds all that differ.

use std::cmp::Ordering;
use std::ops::Range;

use super::diff::Mismatch;

/// The mismatches with the largest absolute differences. One that has no size is worse than any that has.
pub(super) struct Worst {
    limit: usize,
    /// Up to twice the limit, so that sorting is rare.
    candidates: Vec<Mismatch>,
    /// The best of those that were dropped. Whatever is no worse has no chance.
    bar: Option<Mismatch>,
}

impl Worst {
    pub fn new(limit: usize) -> Self {
        Self { limit, candidates: Vec::new(), bar: None }
    }

    /// Of equal ones, those that are added first stay.
    pub fn add(&mut self, mismatch: &Mismatch) {
        if self.bar.as_ref().is_some_and(|bar| worst_first(mismatch, bar).is_ge()) {
            return;
        }
        self.candidates.push(*mismatch);
        if self.candidates.len() > 2 * self.limit {
            self.prune();
        }
    }

    fn prune(&mut self) {
        self.candidates.sort_by(worst_first);
        self.bar = self.candidates.get(self.limit).copied();
        self.candidates.truncate(self.limit);
    }

    /// The worst first.
    pub fn finish(mut self) -> Vec<Mismatch> {
        self.prune();
        self.candidates
    }
}

fn worst_first(one: &Mismatch, other: &Mismatch) -> Ordering {
    match (one.absolute, other.absolute) {
        (None, None) => Ordering::Equal,
        (None, Some(_)) => Ordering::Less,
        (Some(_), None) => Ordering::Greater,
        // A distance is never NaN.
        (Some(one), Some(other)) => other.partial_cmp(&one).unwrap_or(Ordering::Equal),
    }
}

/// The smallest range of indices on each axis that holds the elements added.
pub(super) struct Region {
    spans: Vec<Span>,
    /// The axes whose range can still grow. Finding an index takes divisions, so the others are skipped.
    growing: Vec<usize>,
}

struct Span {
    length: u64,
    /// How many elements lie between one index and the next, in C order.
    stride: u64,
    covered: Option<Range<u64>>,
}

impl Region {
    pub fn new(shape: &[u64]) -> Self {
        let span = |axis: usize| Span {
            length: shape[axis],
            stride: shape[axis + 1..].iter().product(),
            covered: None,
        };
        Self { spans: (0..shape.len()).map(span).collect(), growing: (0..shape.len()).collect() }
    }

    /// Takes the element that has `position` others before it in C order.
    pub fn add(&mut self, position: u64) {
        self.growing.retain(|&axis| {
            let span = &mut self.spans[axis];
            let index = position / span.stride % span.length;
            let covered = span.covered.get_or_insert(index..index + 1);
            *covered = covered.start.min(index)..covered.end.max(index + 1);
            *covered != (0..span.length)
        });
    }

    /// Empty if nothing was added, or if the array has no axis.
    pub fn finish(self) -> Vec<Range<u64>> {
        self.spans.into_iter().filter_map(|span| span.covered).collect()
    }
}
