//! Numbers as Python spells them: signs, exponents, and `_` between digits.

use std::sync::LazyLock;

use regex::Regex;

use super::error::{Parsed, expected};

/// Whole numbers are kept apart because a float cannot hold every 64-bit integer.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Number {
    Whole(i128),
    Real(f64),
}

impl Number {
    pub fn to_f64(self) -> f64 {
        match self {
            Self::Whole(value) => value as f64,
            Self::Real(value) => value,
        }
    }
}

/// `digits` times ten to the `exponent`, kept exact so that `1.001ms` is 1001 µs and not 1000.
pub(super) struct Decimal {
    negative: bool,
    digits: Vec<u8>,
    exponent: i64,
}

impl Decimal {
    /// The number that `text` starts with, and what follows it.
    pub fn prefix(text: &str) -> Option<(Self, &str)> {
        let (negative, rest) = sign(text);
        let (mut all, rest) = digits(rest);
        let (fraction, rest) = rest.strip_prefix('.').map_or((Vec::new(), rest), digits);
        all.extend(&fraction);
        let (power, rest) = rest.strip_prefix(['e', 'E']).and_then(integer_prefix).unwrap_or((0, rest));
        let exponent = power.clamp(i32::MIN.into(), i32::MAX.into()) as i64 - fraction.len() as i64;
        (!all.is_empty()).then_some((Self { negative, digits: all, exponent }, rest))
    }

    pub fn is_negative(&self) -> bool {
        self.negative && self.digits.iter().any(|&digit| digit != 0)
    }

    pub fn to_f64(&self) -> f64 {
        let digits: String = self.digits.iter().map(|digit| char::from(b'0' + digit)).collect();
        let size: f64 = format!("{digits}e{}", self.exponent).parse().unwrap_or(f64::NAN);
        if self.negative { -size } else { size }
    }

    /// The magnitude times `unit`, rounded down, and at most `u64::MAX`.
    pub fn times(&self, unit: u64) -> u64 {
        let dropped = usize::try_from(-self.exponent).unwrap_or(0);
        let (whole, fraction) = self.digits.split_at(self.digits.len().saturating_sub(dropped));
        let carry = fraction.iter().rev().fold(0, |carry, &digit| (carry + u64::from(digit) * unit) / 10);
        let power = |zeros: i64| 10u64.saturating_pow(zeros.clamp(0, 20) as u32);
        let whole = u64::try_from(value(whole)).unwrap_or(u64::MAX);
        let whole = whole.saturating_mul(power(self.exponent)).saturating_mul(unit);
        whole.saturating_add(carry / power((dropped - fraction.len()) as i64))
    }
}

/// A whole number and nothing else. One too large for 128 bits is taken as the largest that fits.
pub(super) fn integer(text: &str) -> Parsed<'_, i128> {
    match integer_prefix(text) {
        Some((value, "")) => Ok(value),
        _ => expected("a whole number", text),
    }
}

/// A Python literal for a number, or `inf`.
pub(super) fn literal(text: &str) -> Parsed<'_, Number> {
    let (negative, bare) = sign(text);
    let unit = if negative { -1 } else { 1 };
    let in_radix = |radix| {
        let size = u64::from_str_radix(&bare[2..].replace('_', ""), radix).ok()?;
        Some(Number::Whole(unit * i128::from(size)))
    };
    let number = match (bare, bare.get(..2)) {
        ("inf", _) => Some(Number::Real(unit as f64 * f64::INFINITY)),
        ("True" | "False", _) => Some(Number::Whole(unit * i128::from(bare == "True"))),
        (_, Some("0x" | "0X")) => in_radix(16),
        (_, Some("0o" | "0O")) => in_radix(8),
        (_, Some("0b" | "0B")) => in_radix(2),
        _ => match (integer(text), Decimal::prefix(text)) {
            (Ok(whole), _) if whole.abs() < i128::MAX => Some(Number::Whole(whole)),
            (_, Some((decimal, ""))) => Some(Number::Real(decimal.to_f64())),
            _ => None,
        },
    };
    number.map_or(expected("a number", text), Ok)
}

fn integer_prefix(text: &str) -> Option<(i128, &str)> {
    let (negative, rest) = sign(text);
    let (digits, rest) = digits(rest);
    (!digits.is_empty()).then(|| (if negative { -value(&digits) } else { value(&digits) }, rest))
}

fn value(digits: &[u8]) -> i128 {
    digits.iter().fold(0, |sum: i128, &digit| sum.saturating_mul(10).saturating_add(digit.into()))
}

fn sign(text: &str) -> (bool, &str) {
    (text.starts_with('-'), text.strip_prefix(['-', '+']).unwrap_or(text))
}

/// The values of the digits that `text` starts with, and what follows them.
fn digits(mut text: &str) -> (Vec<u8>, &str) {
    let mut found = Vec::new();
    loop {
        let mut chars = text.strip_prefix('_').filter(|_| !found.is_empty()).unwrap_or(text).chars();
        match chars.next().and_then(digit) {
            Some(digit) => found.push(digit),
            None => return (found, text),
        }
        text = chars.as_str();
    }
}

/// Digits of any script count, such as the full-width ones that an input method types.
fn digit(char: char) -> Option<u8> {
    static DIGIT: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\d").expect("the pattern is valid"));
    if char.is_ascii() {
        return char.to_digit(10).map(|digit| digit as u8);
    }
    // Unicode lays each script's digits out in a run from zero to nine.
    let run = ('\0'..=char).rev().take_while(|char| DIGIT.is_match(char.encode_utf8(&mut [0; 4]))).count();
    run.checked_sub(1).map(|before| (before % 10) as u8)
}
