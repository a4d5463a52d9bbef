//! Testing an array's elements against the ranges of `-r`.

use std::cmp::Ordering;

use super::dtype::{DType, Kind, Value};
use super::summary::{BATCH, count};
use crate::syntax::{Number, Ranges};

/// Up to this many ranges, a vectorised pass for each is quicker than a search for each element.
const FEW: usize = 16;

pub(super) struct Highlight {
    dtype: DType,
    /// Sorted, and no two overlap.
    ranges: Vec<(Value, Value)>,
}

impl Highlight {
    /// The ends are first made values of the array's type, as NumPy does: a float32 `0.1` is in `[0, 0.1]`.
    pub fn new(ranges: &Ranges, dtype: DType) -> Self {
        let end = |number: Number, to_whole: fn(f64) -> f64| match (dtype.kind, number) {
            (Kind::Float, _) => Value::Float(dtype.round(number.to_f64())),
            (Kind::Complex, _) => Value::Complex(dtype.round(number.to_f64()), 0.0),
            (_, Number::Whole(whole)) => Value::Int(whole),
            (_, Number::Real(real)) => Value::Int(to_whole(real) as i128),
        };
        let ends = |&[low, high]: &[Number; 2]| (end(low, f64::ceil), end(high, f64::floor));
        let mut ranges: Vec<_> = ranges.pairs().iter().map(ends).collect();
        ranges.sort_by(|a, b| a.partial_cmp(b).unwrap_or(Ordering::Equal));
        ranges.retain(|(low, high)| low <= high);
        ranges.dedup_by(|next, kept| {
            let overlaps = next.0 <= kept.1;
            if overlaps && next.1 > kept.1 {
                kept.1 = next.1;
            }
            overlaps
        });
        Self { dtype, ranges }
    }

    pub fn count(&self, elements: &[u8]) -> u64 {
        let Self { dtype, ranges } = self;
        let fits_a_double = dtype.kind == Kind::Float || (dtype.kind != Kind::Complex && dtype.size < 8);
        if !fits_a_double || ranges.len() > FEW {
            return dtype.values(elements).filter(|&value| self.contains(value)).count() as u64;
        }
        let (mut doubles, mut found) = (Vec::new(), 0);
        for batch in elements.chunks(BATCH * dtype.size) {
            dtype.to_doubles(batch, &mut doubles);
            for (low, high) in ranges.iter().map(|(low, high)| (low.parts()[0], high.parts()[0])) {
                found += count(&doubles, |value| (low <= value) & (value <= high));
            }
        }
        found
    }

    pub fn contains(&self, value: Value) -> bool {
        let started = &self.ranges[..self.ranges.partition_point(|(low, _)| *low <= value)];
        started.last().is_some_and(|(_, high)| value <= *high) && !value.is_nan()
    }
}
