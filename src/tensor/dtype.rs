//! NumPy's element types: their names, and turning their bytes into values and values into text.

use std::fmt;

use half::f16;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Bool,
    Int,
    Unsigned,
    Float,
    Complex,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct DType {
    pub kind: Kind,
    /// Of one element, in bytes.
    pub size: usize,
    pub big_endian: bool,
}

/// One element. Those of one type are ordered as NumPy orders them: complex ones by real part first.
#[derive(Debug, Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Value {
    /// Booleans too.
    Int(i128),
    Float(f64),
    Complex(f64, f64),
}

impl Value {
    /// The real and the imaginary part.
    pub fn parts(self) -> [f64; 2] {
        match self {
            Self::Int(value) => [value as f64, 0.0],
            Self::Float(value) => [value, 0.0],
            Self::Complex(real, imaginary) => [real, imaginary],
        }
    }

    pub fn is_nan(self) -> bool {
        !matches!(self, Self::Int(_)) && self.parts().iter().any(|part| part.is_nan())
    }

    pub fn is_finite(self) -> bool {
        matches!(self, Self::Int(_)) || self.parts().iter().all(|part| part.is_finite())
    }
}

/// Evaluates `$body` with `$numbers` bound to an iterator over `$bytes` read as `$type`. Each byte order gets
/// a loop of its own, which the compiler can vectorise.
macro_rules! with_numbers {
    ($dtype:expr, $bytes:expr, $type:ty, |$numbers:ident| $body:expr) => {{
        let chunks = $bytes.as_chunks().0.iter();
        if $dtype.big_endian {
            let $numbers = chunks.map(|chunk| <$type>::from_be_bytes(*chunk));
            $body
        } else {
            let $numbers = chunks.map(|chunk| <$type>::from_le_bytes(*chunk));
            $body
        }
    }};
}

/// A header may have any name that `numpy.dtype` takes. These mean the same on every machine.
const SPELLINGS: [(&str, &[&str]); 14] = [
    ("b1", &["?", "bool"]),
    ("i1", &["b", "int8", "byte"]),
    ("i2", &["h", "int16", "short"]),
    ("i4", &["i", "int32", "intc"]),
    ("i8", &["q", "int64", "longlong"]),
    ("u1", &["B", "uint8", "ubyte"]),
    ("u2", &["H", "uint16", "ushort"]),
    ("u4", &["I", "uint32", "uintc"]),
    ("u8", &["Q", "uint64", "ulonglong"]),
    ("f2", &["e", "float16", "half"]),
    ("f4", &["f", "float32", "single"]),
    ("f8", &["d", "float64", "double", "float"]),
    ("c8", &["F", "complex64", "csingle"]),
    ("c16", &["D", "complex128", "cdouble", "complex"]),
];

impl DType {
    /// From a header's `descr`, such as `<f4`. `None` for a type that is not a number or a boolean.
    pub fn parse(descr: &str) -> Option<Self> {
        let code = descr.strip_prefix(['<', '>', '|', '=']).unwrap_or(descr);
        let spelt = SPELLINGS.iter().find(|(_, others)| others.contains(&code));
        let (letter, size) = spelt.map_or(code, |(code, _)| code).split_at_checked(1)?;
        let size = size.parse().ok()?;
        let kind = match (letter, size) {
            ("b", 1) => Kind::Bool,
            ("i", 1 | 2 | 4 | 8) => Kind::Int,
            ("u", 1 | 2 | 4 | 8) => Kind::Unsigned,
            ("f", 2 | 4 | 8 | 16) => Kind::Float,
            ("c", 8 | 16 | 32) => Kind::Complex,
            _ => return None,
        };
        Some(Self { kind, size, big_endian: size > 1 && descr.starts_with('>') })
    }

    pub fn descr(self) -> String {
        let order = match (self.size, self.big_endian) {
            (1, _) => '|',
            (_, true) => '>',
            (_, false) => '<',
        };
        format!("{order}{}{}", &self.kind.name()[..1], self.size)
    }

    /// The size of a real number, or of half a complex one.
    pub fn part_size(self) -> usize {
        if self.kind == Kind::Complex { self.size / 2 } else { self.size }
    }

    /// Whether this is `longdouble` or `clongdouble`, which are read with a double's precision.
    pub fn is_extended(self) -> bool {
        self.part_size() == 16
    }

    /// The element that is all of `bytes`.
    pub fn value(self, bytes: &[u8]) -> Value {
        match self.kind {
            Kind::Bool => Value::Int((bytes[0] != 0).into()),
            Kind::Unsigned => Value::Int(self.bits(bytes) as i128),
            Kind::Int => {
                let unused = 128 - 8 * self.size;
                Value::Int((self.bits(bytes) as i128) << unused >> unused)
            }
            Kind::Float => Value::Float(self.float(bytes)),
            Kind::Complex => {
                let (real, imaginary) = bytes.split_at(self.size / 2);
                Value::Complex(self.float(real), self.float(imaginary))
            }
        }
    }

    pub fn values(self, bytes: &[u8]) -> impl Iterator<Item = Value> {
        bytes.chunks_exact(self.size).map(move |element| self.value(element))
    }

    fn bits(self, bytes: &[u8]) -> u128 {
        let bits = match bytes.len() {
            1 => Some(bytes[0].into()),
            2 => with_numbers!(self, bytes, u16, |numbers| numbers.map(u128::from).next()),
            4 => with_numbers!(self, bytes, u32, |numbers| numbers.map(u128::from).next()),
            8 => with_numbers!(self, bytes, u64, |numbers| numbers.map(u128::from).next()),
            _ => with_numbers!(self, bytes, u128, |numbers| { numbers }.next()),
        };
        bits.unwrap_or_default()
    }

    fn float(self, bytes: &[u8]) -> f64 {
        let bits = self.bits(bytes);
        match bytes.len() {
            2 => from_half(bits as u16),
            4 => f32::from_bits(bits as u32).into(),
            8 => f64::from_bits(bits as u64),
            _ => from_x87(bits),
        }
    }

    /// Replaces `doubles` with the elements of `bytes`: both parts in turn of complex ones.
    pub fn to_doubles(self, bytes: &[u8], doubles: &mut Vec<f64>) {
        macro_rules! convert {
            ($type:ty, $to_double:expr) => {
                with_numbers!(self, bytes, $type, |numbers| doubles.extend(numbers.map($to_double)))
            };
        }
        doubles.clear();
        match (self.kind, self.part_size()) {
            (Kind::Bool, _) => convert!(u8, |byte| f64::from(byte != 0)),
            (Kind::Int, 1) => convert!(i8, f64::from),
            (Kind::Int, 2) => convert!(i16, f64::from),
            (Kind::Int, 4) => convert!(i32, f64::from),
            (Kind::Int, _) => convert!(i64, |number| number as f64),
            (Kind::Unsigned, 1) => convert!(u8, f64::from),
            (Kind::Unsigned, 2) => convert!(u16, f64::from),
            (Kind::Unsigned, 4) => convert!(u32, f64::from),
            (Kind::Unsigned, _) => convert!(u64, |number| number as f64),
            (_, 2) => convert!(u16, from_half),
            (_, 4) => convert!(f32, f64::from),
            (_, 8) => convert!(f64, f64::from),
            (_, _) => convert!(u128, from_x87),
        }
    }

    /// The nearest number that a float of this type holds, unless that would be infinite.
    pub fn round(self, number: f64) -> f64 {
        let rounded = match self.part_size() {
            2 => f16::from_f64(number).to_f64(),
            4 => (number as f32).into(),
            _ => number,
        };
        if rounded.is_finite() { rounded } else { number }
    }

    /// With the fewest digits that tell the value from its neighbours in this type.
    pub fn text(self, value: Value) -> String {
        match value {
            Value::Int(0) if self.kind == Kind::Bool => "False".to_owned(),
            Value::Int(_) if self.kind == Kind::Bool => "True".to_owned(),
            Value::Int(value) => value.to_string(),
            Value::Float(value) => self.float_text(value),
            Value::Complex(real, imaginary) => {
                complex_text(self.float_text(real), self.float_text(imaginary))
            }
        }
    }

    fn float_text(self, value: f64) -> String {
        match self.part_size() {
            2 => {
                let is_enough = |&digits: &usize| self.round(significant(value, digits)) == value;
                figure(value, (1..5).find(is_enough).unwrap_or(5))
            }
            4 if !value.is_nan() => format!("{:?}", value as f32),
            _ => figure(value, 17),
        }
    }
}

impl Kind {
    fn name(self) -> &'static str {
        match self {
            Self::Bool => "bool",
            Self::Int => "int",
            Self::Unsigned => "uint",
            Self::Float => "float",
            Self::Complex => "complex",
        }
    }
}

/// NumPy's name, which leaves the byte order out.
impl fmt::Display for DType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.kind.name())?;
        if self.kind == Kind::Bool { Ok(()) } else { write!(f, "{}", self.size * 8) }
    }
}

/// A number with at most so many significant digits, spelled as Python reads it.
pub(super) fn figure(value: f64, digits: usize) -> String {
    if value.is_nan() { "nan".to_owned() } else { format!("{:?}", significant(value, digits)) }
}

pub(super) fn complex_text(real: String, imaginary: String) -> String {
    format!("{real}{}{imaginary}j", if imaginary.starts_with('-') { "" } else { "+" })
}

fn significant(value: f64, digits: usize) -> f64 {
    if digits >= 17 { value } else { format!("{value:.*e}", digits - 1).parse().unwrap_or(value) }
}

/// Moves the bits into a float's and corrects the exponent. Unlike `half`'s conversion, this vectorises.
fn from_half(bits: u16) -> f64 {
    let (sign, magnitude) = (u32::from(bits & 0x8000) << 16, u32::from(bits & 0x7fff) << 13);
    let magnitude = match magnitude >> 23 {
        0 => (f32::from(bits & 0x3ff) / 16_777_216.0).to_bits(),
        31 => magnitude | 0x7f80_0000,
        _ => magnitude + (112 << 23),
    };
    f32::from_bits(sign | magnitude).into()
}

/// The 80-bit `long double` of x86, padded to 16 bytes. What no x86 writes is NaN.
fn from_x87(bits: u128) -> f64 {
    let (mantissa, exponent) = (bits as u64, (bits >> 64) as i32 & 0x7fff);
    let size = match (exponent, mantissa >> 63) {
        (0, _) => 0.0,
        (0x7fff, _) if mantissa == 1 << 63 => f64::INFINITY,
        (0x7fff, _) | (_, 0) => f64::NAN,
        _ => {
            // In two steps, since the power alone can leave a double's range while the product does not.
            let power = exponent - 16383 - 63;
            mantissa as f64 * 2f64.powi(power / 2) * 2f64.powi(power - power / 2)
        }
    };
    if bits >> 79 & 1 == 1 { -size } else { size }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_half_converts_exactly_and_prints_as_itself() {
        let dtype = DType::parse("<f2").unwrap();
        for half in (0..=u16::MAX).map(f16::from_bits) {
            let double = from_half(half.to_bits());
            assert!(double.to_bits() == half.to_f64().to_bits() || (double.is_nan() && half.is_nan()));
            let printed = f16::from_f64(dtype.text(Value::Float(double)).parse().unwrap());
            assert!(printed == half || half.is_nan(), "{half}");
        }
    }
}
