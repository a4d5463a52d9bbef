//! How far apart two elements are, and how far apart they may be.

use std::fmt;

use super::dtype::{Value, figure};

/// As in `numpy.isclose(new, old)`: a value may move by `absolute + relative * abs(old)`.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) struct Tolerance {
    pub absolute: f64,
    pub relative: f64,
}

impl Tolerance {
    pub fn allows(self, distance: Distance, old_magnitude: f64) -> bool {
        let allowed = self.absolute + self.relative * old_magnitude;
        match distance.exact {
            Some(exact) => exact <= allowed as u128,
            None => distance.size <= allowed,
        }
    }
}

/// The absolute difference of two finite values.
#[derive(Debug, Clone, Copy, PartialEq, PartialOrd)]
pub(super) struct Distance {
    pub size: f64,
    /// Between two integers.
    exact: Option<u128>,
}

impl Distance {
    pub fn of_size(size: f64) -> Self {
        Self { size, exact: None }
    }
}

impl fmt::Display for Distance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.exact {
            Some(exact) => write!(f, "{exact}"),
            None => f.write_str(&figure(self.size, 6)),
        }
    }
}

/// NaN equals NaN, and `-0.0` equals `0.0`.
pub(super) fn is_same(old: Value, new: Value) -> bool {
    if let (Value::Int(old), Value::Int(new)) = (old, new) {
        return old == new;
    }
    if old.parts() == new.parts() {
        return lost_in_rounding(old) == lost_in_rounding(new);
    }
    old.is_nan() && new.is_nan()
}

pub(super) fn between(old: Value, new: Value) -> Distance {
    if let (Value::Int(old), Value::Int(new)) = (old, new) {
        let exact = old.abs_diff(new);
        return Distance { size: exact as f64, exact: Some(exact) };
    }
    let ([old_real, old_imaginary], [new_real, new_imaginary]) = (old.parts(), new.parts());
    let real = (old_real - new_real) + (lost_in_rounding(old) - lost_in_rounding(new));
    Distance::of_size(length(real, old_imaginary - new_imaginary))
}

/// What must be added to the nearest double to get the value back.
fn lost_in_rounding(value: Value) -> f64 {
    match value {
        Value::Int(whole) => (whole - whole as f64 as i128) as f64,
        _ => 0.0,
    }
}

pub(super) fn magnitude(value: Value) -> f64 {
    let [real, imaginary] = value.parts();
    length(real, imaginary)
}

fn length(real: f64, imaginary: f64) -> f64 {
    // `hypot` is slow, and most values are real.
    if imaginary == 0.0 { real.abs() } else { real.hypot(imaginary) }
}
