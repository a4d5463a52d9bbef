//! How the values of two arrays of one shape differ. Findings and `opgate tensor` both count with [`Tally`].

use super::distance::{self, Distance, Tolerance, magnitude};
use super::dtype::{DType, Value};
use super::index_text;

/// Elements are compared as bytes in batches of this many first, since most are unchanged.
const BATCH: usize = 256;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Difference {
    pub total: u64,
    /// By more than the tolerance. NaN equals NaN, and `-0.0` equals `0.0`.
    pub changed: u64,
    /// The changes from or to a NaN or an infinity, which have no size.
    pub unmeasured: u64,
    pub non_finite: NonFinite,
    pub absolute: Option<Largest>,
    /// Relative to the old value, where that is not zero.
    pub relative: Option<Largest>,
    /// Whether long doubles differ in bytes that a double cannot show.
    pub is_uncertain: bool,
    /// The changes that the tolerance allows. No other figure includes them.
    pub(super) tolerated: u64,
    pub(super) largest_tolerated: Option<Largest>,
    /// The values that are equal but for the sign of a zero.
    pub(super) zero_signs: u64,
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
    pub(super) fn note(&mut self, value: Value, index: impl FnOnce() -> String) {
        if !value.is_finite() {
            *if value.is_nan() { &mut self.nans } else { &mut self.infinities } += 1;
            self.first.get_or_insert_with(index);
        }
    }
}

/// The first of the largest differences.
#[derive(Debug, Clone, PartialEq)]
pub struct Largest {
    distance: Distance,
    /// `[1, 2]`
    pub index: String,
    pub before: String,
    pub after: String,
}

impl Largest {
    pub fn size(&self) -> f64 {
        self.distance.size
    }

    pub fn size_text(&self) -> String {
        self.distance.to_string()
    }
}

/// One element that differs.
#[derive(Debug, Clone, Copy)]
pub(super) struct Mismatch {
    /// How many elements come before it, in C order.
    pub position: u64,
    pub before: Value,
    pub after: Value,
    /// `None` for a change from or to a NaN or an infinity.
    pub absolute: Option<Distance>,
}

impl Mismatch {
    /// `None` also where the old value is zero.
    pub fn relative(&self) -> Option<Distance> {
        let (size, scale) = (self.absolute?.size, magnitude(self.before));
        let ratio = size / scale;
        if scale == 0.0 || ratio.is_nan() { None } else { Some(Distance::of_size(ratio)) }
    }
}

/// The first mismatch with the largest distance so far.
#[derive(Default)]
struct Maximum(Option<(Distance, Mismatch)>);

impl Maximum {
    fn offer(&mut self, distance: Option<Distance>, mismatch: &Mismatch) {
        if let Some(distance) = distance
            && self.0.as_ref().is_none_or(|(most, _)| distance > *most)
        {
            self.0 = Some((distance, *mismatch));
        }
    }
}

/// Works out a [`Difference`] from the elements of both arrays, given in C order and in as many parts as is convenient.
pub(super) struct Tally<'a> {
    /// Old, then new.
    types: [DType; 2],
    shape: &'a [u64],
    tolerance: Tolerance,
    found: Difference,
    absolute: Maximum,
    relative: Maximum,
    tolerated: Maximum,
}

impl<'a> Tally<'a> {
    pub fn new(types: [DType; 2], shape: &'a [u64], tolerance: Tolerance) -> Self {
        Self {
            types,
            shape,
            tolerance,
            found: Difference::default(),
            absolute: Maximum::default(),
            relative: Maximum::default(),
            tolerated: Maximum::default(),
        }
    }

    /// Takes the next elements, as many of each array, and calls `report` with those that count as changed.
    pub fn add(&mut self, old: &[u8], new: &[u8], mut report: impl FnMut(&Mismatch)) {
        let [old_type, new_type] = self.types;
        for (old, new) in old.chunks(BATCH * old_type.size).zip(new.chunks(BATCH * new_type.size)) {
            let start = self.found.total;
            self.found.total += (old.len() / old_type.size) as u64;
            if old_type == new_type && old == new {
                continue;
            }
            for (position, (old, new)) in
                (start..).zip(old.chunks(old_type.size).zip(new.chunks(new_type.size)))
            {
                let (before, after) = (old_type.value(old), new_type.value(new));
                if distance::is_same(before, after) {
                    self.found.is_uncertain |= self.may_hide_a_change(before) && old != new;
                    self.found.zero_signs += u64::from(differs_in_sign(before, after));
                } else if let Some(mismatch) = self.count(position, before, after) {
                    report(&mismatch);
                }
            }
        }
    }

    /// For values that are not the same. `None` if the tolerance allows the change.
    fn count(&mut self, position: u64, before: Value, after: Value) -> Option<Mismatch> {
        let mut mismatch = Mismatch { position, before, after, absolute: None };
        if before.is_finite() && after.is_finite() {
            let distance = distance::between(before, after);
            mismatch.absolute = Some(distance);
            if self.tolerance.allows(distance, magnitude(before)) {
                self.found.tolerated += 1;
                self.tolerated.offer(mismatch.absolute, &mismatch);
                return None;
            }
            self.absolute.offer(mismatch.absolute, &mismatch);
            self.relative.offer(mismatch.relative(), &mismatch);
        } else {
            self.found.unmeasured += 1;
            self.found.non_finite.note(after, || index_text(position, self.shape));
        }
        self.found.changed += 1;
        Some(mismatch)
    }

    /// The bytes beyond a double's precision may be digits or, on x86, padding. Which, the file does not say.
    /// It does not matter if the tolerance is wider than that precision.
    fn may_hide_a_change(&self, value: Value) -> bool {
        if !self.types.iter().all(|dtype| dtype.is_extended()) {
            return false;
        }
        let scale = magnitude(value);
        let precision = Distance::of_size((scale * f64::EPSILON).max(f64::MIN_POSITIVE));
        !(value.is_finite() && self.tolerance.allows(precision, scale))
    }

    pub fn finish(self) -> Difference {
        let [old_type, new_type] = self.types;
        let describe = |Maximum(found)| {
            found.map(|(distance, mismatch)| Largest {
                distance,
                index: index_text(mismatch.position, self.shape),
                before: old_type.text(mismatch.before),
                after: new_type.text(mismatch.after),
            })
        };
        Difference {
            absolute: describe(self.absolute),
            relative: describe(self.relative),
            largest_tolerated: describe(self.tolerated),
            ..self.found
        }
    }
}

/// For values that are the same, of which only zeros can.
fn differs_in_sign(before: Value, after: Value) -> bool {
    let signs = |value: Value| value.parts().map(f64::is_sign_negative);
    !before.is_nan() && signs(before) != signs(after)
}
