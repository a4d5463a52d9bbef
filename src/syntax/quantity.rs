//! What an interval can measure: counts, sizes, times and real numbers.

use std::fmt;

use super::error::{Parsed, SyntaxError, expected};
use super::number::{self, Decimal};

/// A kind of value, and how it is written.
pub trait Quantity {
    type Value: Copy + PartialOrd + fmt::Debug;
    /// Where an interval such as `<5` starts.
    const LEAST: Self::Value;
    /// What to say when the text is not an interval at all.
    const INTERVALS: &'static str;

    #[doc(hidden)]
    fn read(text: &str) -> Parsed<'_, Self::Value>;

    fn parse(text: &str) -> Result<Self::Value, SyntaxError> {
        Self::read(text.trim()).map_err(|fault| fault.within(text))
    }
}

/// A whole number that is not negative.
#[derive(Debug, Clone, Copy)]
pub struct Count;

/// Bytes. `k`, `M` and `G` are powers of 1024.
#[derive(Debug, Clone, Copy)]
pub struct Size;

/// Microseconds, which a number with no unit is too.
#[derive(Debug, Clone, Copy)]
pub struct Time;

/// Any number but NaN.
#[derive(Debug, Clone, Copy)]
pub struct Real;

impl Quantity for Count {
    type Value = u64;
    const LEAST: u64 = 0;
    const INTERVALS: &'static str = "an interval such as `>=20`, `<5` or `[10, 500)`";

    fn read(text: &str) -> Parsed<'_, u64> {
        match number::integer(text)? {
            ..0 => expected("a number that is not negative", text),
            count => Ok(count.try_into().unwrap_or(u64::MAX)),
        }
    }
}

impl Quantity for Size {
    type Value = u64;
    const LEAST: u64 = 0;
    const INTERVALS: &'static str = "an interval such as `>1MB`, `<=512` or `[1kB, 2MB)`";

    fn read(text: &str) -> Parsed<'_, u64> {
        let (amount, written, unit) = amount(text)?;
        match unit.to_ascii_lowercase().as_str() {
            "" | "b" => Count::read(written),
            "k" | "kb" | "kib" => Ok(amount.times(1 << 10)),
            "m" | "mb" | "mib" => Ok(amount.times(1 << 20)),
            "g" | "gb" | "gib" => Ok(amount.times(1 << 30)),
            _ => expected("one of the units B, kB, MB and GB", unit),
        }
    }
}

impl Size {
    /// For people: `512 B`, `1.5 MB`.
    pub fn display(bytes: u64) -> String {
        match [(30, "GB"), (20, "MB"), (10, "kB")].into_iter().find(|(shift, _)| bytes >> shift > 0) {
            Some((shift, unit)) => format!("{:.1} {unit}", bytes as f64 / (1u64 << shift) as f64),
            None => format!("{bytes} B"),
        }
    }
}

impl Quantity for Time {
    type Value = u64;
    const LEAST: u64 = 0;
    const INTERVALS: &'static str = "an interval such as `>1ms`, `<=2s` or `[10us, 5ms)`";

    fn read(text: &str) -> Parsed<'_, u64> {
        let (amount, _, unit) = amount(text)?;
        match unit {
            "" | "us" | "µs" | "μs" => Ok(amount.times(1)),
            "ms" => Ok(amount.times(1_000)),
            "s" => Ok(amount.times(1_000_000)),
            "min" => Ok(amount.times(60_000_000)),
            "h" => Ok(amount.times(3_600_000_000)),
            _ => expected("one of the units us, ms, s, min and h", unit),
        }
    }
}

impl Quantity for Real {
    type Value = f64;
    const LEAST: f64 = f64::NEG_INFINITY;
    const INTERVALS: &'static str = "an interval such as `>1e-5`, `<=0.5` or `[0, 1)`";

    fn read(text: &str) -> Parsed<'_, f64> {
        number::literal(text).map(number::Number::to_f64)
    }
}

/// A number that is not negative, its text, and its unit.
fn amount(text: &str) -> Parsed<'_, (Decimal, &str, &str)> {
    let Some((amount, rest)) = Decimal::prefix(text) else { return expected("a number", text) };
    let written = &text[..text.len() - rest.len()];
    if amount.is_negative() {
        expected("a number that is not negative", written)
    } else if amount.to_f64().is_infinite() {
        expected("a smaller number", written)
    } else {
        Ok((amount, written, rest.trim_start()))
    }
}
