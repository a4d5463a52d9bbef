//! Testing an array's elements against the ranges of `-r`.

use std::cmp::Ordering;

use super::dtype::{DType, Kind, Value};
use crate::syntax::{Number, Ranges};

/// Sorted by their starts, and each ends no lower than those before it, so one search tests them all.
pub(super) struct Highlight(Vec<(Value, Value)>);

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
        for next in 1..ranges.len() {
            if ranges[next].1 < ranges[next - 1].1 {
                ranges[next].1 = ranges[next - 1].1;
            }
        }
        Self(ranges)
    }

    pub fn contains(&self, value: Value) -> bool {
        let started = &self.0[..self.0.partition_point(|(low, _)| *low <= value)];
        started.last().is_some_and(|(_, high)| value <= *high) && !value.is_nan()
    }
}
