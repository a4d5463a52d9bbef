//! How the values of two arrays of one shape differ.

use super::bracketed;
use super::dtype::{DType, Kind, Value, figure};
use super::header::Header;
use super::view::View;
use crate::error::{Context, Result};

/// Elements are compared as bytes in batches of this many first, since most are unchanged.
const BATCH: usize = 256;

/// A whole array in memory, in C order.
pub struct Loaded {
    pub header: Header,
    elements: Vec<u8>,
    /// What the file has after them.
    pub rest: Vec<u8>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Difference {
    pub total: u64,
    /// NaN equals NaN, and `-0.0` equals `0.0`.
    pub changed: u64,
    /// The changes from or to a NaN or an infinity, which have no size.
    pub unmeasured: u64,
    pub non_finite: NonFinite,
    pub absolute: Option<Largest>,
    /// Relative to the old value, where that is not zero.
    pub relative: Option<Largest>,
    /// Whether long doubles differ in bytes that a double cannot show.
    pub is_uncertain: bool,
}

/// The NaNs and infinities that are new.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct NonFinite {
    pub nans: u64,
    pub infinities: u64,
    /// The index of the first, where that can be told.
    pub first: Option<String>,
}

impl NonFinite {
    fn note(&mut self, value: Value, index: impl FnOnce() -> String) {
        if !value.is_finite() {
            *if value.is_nan() { &mut self.nans } else { &mut self.infinities } += 1;
            self.first.get_or_insert_with(index);
        }
    }
}

/// The first of the largest differences.
#[derive(Debug, Clone, PartialEq)]
pub struct Largest {
    pub size: f64,
    /// `[1, 2]`
    pub index: String,
    pub before: String,
    pub after: String,
}

impl Largest {
    pub fn size_text(&self) -> String {
        figure(self.size, 6)
    }
}

impl Loaded {
    /// From the bytes of a `.npy` file.
    pub fn new(mut bytes: Vec<u8>) -> Result<Self> {
        let header = Header::read(bytes.as_slice(), bytes.len() as u64)?;
        let rest = bytes.split_off(header.end() as usize);
        bytes.drain(..header.start as usize);
        if !header.fortran_order {
            return Ok(Self { header, elements: bytes, rest });
        }
        let mut elements = Vec::new();
        elements.try_reserve_exact(bytes.len()).context(|| "there is not enough memory to reorder it")?;
        View::whole(&header).copy(&bytes, header.dtype.size, &mut elements);
        Ok(Self { header, elements, rest })
    }

    /// `None` when the shapes differ. The types may.
    pub fn difference(&self, new: &Self) -> Option<Difference> {
        if self.header.shape != new.header.shape {
            return None;
        }
        let (old_type, new_type) = (self.header.dtype, new.header.dtype);
        let mut found = Difference { total: self.header.shape.iter().product(), ..Difference::default() };
        let (mut absolute, mut relative) = (None, None);
        let batches =
            self.elements.chunks(BATCH * old_type.size).zip(new.elements.chunks(BATCH * new_type.size));
        for (batch, (old_bytes, new_bytes)) in batches.enumerate() {
            if old_type == new_type && old_bytes == new_bytes {
                continue;
            }
            let pairs = old_bytes.chunks(old_type.size).zip(new_bytes.chunks(new_type.size));
            for (at, (old_bytes, new_bytes)) in (batch * BATCH..).zip(pairs) {
                let (before, after) = (old_type.value(old_bytes), new_type.value(new_bytes));
                if is_same(before, after) {
                    found.is_uncertain |= hides_a_change((old_type, old_bytes), (new_type, new_bytes));
                    continue;
                }
                found.changed += 1;
                if before.is_finite() && after.is_finite() {
                    let (size, scale) = (distance(before, after), distance(before, Value::Int(0)));
                    keep_largest(&mut absolute, size, at);
                    keep_largest(&mut relative, if scale > 0.0 { size / scale } else { f64::NAN }, at);
                    continue;
                }
                found.unmeasured += 1;
                found.non_finite.note(after, || self.index(at));
            }
        }
        let describe =
            |(size, at)| Largest { size, index: self.index(at), before: self.text(at), after: new.text(at) };
        Some(Difference { absolute: absolute.map(describe), relative: relative.map(describe), ..found })
    }

    /// For arrays that cannot be compared element by element: how many more this has than `old`.
    pub fn non_finite_beyond(&self, old: Option<&Self>) -> NonFinite {
        let mut found = NonFinite::default();
        if matches!(self.header.dtype.kind, Kind::Float | Kind::Complex) {
            for (at, value) in self.header.dtype.values(&self.elements).enumerate() {
                found.note(value, || self.index(at));
            }
        }
        match old.filter(|_| found.first.is_some()).map(|old| old.non_finite_beyond(None)) {
            Some(NonFinite { nans, infinities, first: Some(_) }) => NonFinite {
                nans: found.nans.saturating_sub(nans),
                infinities: found.infinities.saturating_sub(infinities),
                first: None,
            },
            _ => found,
        }
    }

    fn index(&self, mut at: usize) -> String {
        let mut index = vec![0; self.header.shape.len()];
        for (index, &length) in index.iter_mut().zip(&self.header.shape).rev() {
            (*index, at) = (at % length as usize, at / length as usize);
        }
        bracketed(index)
    }

    fn text(&self, at: usize) -> String {
        let dtype = self.header.dtype;
        dtype.text(dtype.value(&self.elements[at * dtype.size..][..dtype.size]))
    }
}

fn is_same(before: Value, after: Value) -> bool {
    match (before, after) {
        (Value::Int(before), Value::Int(after)) => before == after,
        _ => before.parts() == after.parts() || (before.is_nan() && after.is_nan()),
    }
}

/// The bytes beyond a double's precision may be digits or, on x86, padding. Which, the file does not say.
fn hides_a_change((old_type, old): (DType, &[u8]), (new_type, new): (DType, &[u8])) -> bool {
    old_type.is_extended() && new_type.is_extended() && old != new
}

fn distance(before: Value, after: Value) -> f64 {
    match (before, after, before.parts(), after.parts()) {
        (Value::Int(before), Value::Int(after), ..) => before.abs_diff(after) as f64,
        (.., [a, 0.0], [b, 0.0]) => (a - b).abs(),
        (.., [a, i], [b, j]) => (a - b).hypot(i - j),
    }
}

/// A size that is NaN is never the largest.
fn keep_largest(largest: &mut Option<(f64, usize)>, size: f64, at: usize) {
    if size > largest.map_or(-1.0, |(most, _)| most) {
        *largest = Some((size, at));
    }
}
