//! Intervals: `>=20`, `<1MB`, `[10us, 5ms)`.

use std::fmt;
use std::ops::{Bound, RangeBounds};
use std::str::FromStr;

use super::error::{Parsed, SyntaxError, expected};
use super::quantity::{Count, Quantity, Real, Size, Time};

pub type CountInterval = Interval<Count>;
/// In bytes.
pub type SizeInterval = Interval<Size>;
/// In microseconds.
pub type TimeInterval = Interval<Time>;
pub type RealInterval = Interval<Real>;

/// It displays as it was written, and equals any interval with the same ends.
#[derive(Debug, Clone)]
pub struct Interval<Q: Quantity> {
    bounds: Bounds<Q::Value>,
    written: String,
}

type Bounds<T> = (Bound<T>, Bound<T>);

impl<Q: Quantity> Interval<Q> {
    /// NaN is in no interval. Infinity is in one with no upper end.
    pub fn contains(&self, value: Q::Value) -> bool {
        self.bounds.contains(&value)
    }

    pub fn bounds(&self) -> Bounds<Q::Value> {
        self.bounds
    }
}

impl<Q: Quantity> FromStr for Interval<Q> {
    type Err = SyntaxError;

    fn from_str(text: &str) -> Result<Self, SyntaxError> {
        let bounds = read::<Q>(text.trim()).map_err(|fault| fault.within(text))?;
        Ok(Self { bounds, written: text.split_whitespace().collect::<Vec<_>>().join(" ") })
    }
}

fn read<Q: Quantity>(text: &str) -> Parsed<'_, Bounds<Q::Value>> {
    let bound = |value, included| if included { Bound::Included(value) } else { Bound::Excluded(value) };
    if let Some(rest) = text.strip_prefix(['<', '>']) {
        let value = Q::read(rest.strip_prefix('=').unwrap_or(rest).trim_start())?;
        let end = bound(value, rest.starts_with('='));
        return Ok(if text.starts_with('<') {
            (Bound::Included(Q::LEAST), end)
        } else {
            (end, Bound::Unbounded)
        });
    }
    let Some(rest) = text.strip_prefix(['[', '(']) else { return expected(Q::INTERVALS, text) };
    let Some(inside) = rest.strip_suffix([']', ')']) else {
        return expected("`]` or `)`", &rest[rest.len()..]);
    };
    let Some((first, second)) = inside.split_once(',').filter(|(_, second)| !second.contains(',')) else {
        return expected("two values with a comma between them", inside);
    };
    let (start, end) = (Q::read(first.trim())?, Q::read(second.trim())?);
    if start > end {
        return expected("an end that is not below the start", second.trim());
    }
    Ok((bound(start, text.starts_with('[')), bound(end, text.ends_with(']'))))
}

impl<Q: Quantity> PartialEq for Interval<Q> {
    fn eq(&self, other: &Self) -> bool {
        self.bounds == other.bounds
    }
}

impl<Q: Quantity> fmt::Display for Interval<Q> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.written)
    }
}
