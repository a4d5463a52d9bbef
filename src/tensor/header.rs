//! The header of a `.npy` file, in versions 1 to 3 of the format.
//!
//! It comes from the change under review, so nothing it claims is allocated or multiplied unchecked.

use std::fmt;
use std::io::Read;

use winnow::ascii::{digit1, multispace0};
use winnow::combinator::{alt, delimited, opt, preceded, separated, separated_pair, terminated};
use winnow::error::EmptyError;
use winnow::prelude::*;
use winnow::token::take_till;

use super::dtype::DType;
use crate::error::{Context, Error, Result};

const MAGIC: &[u8] = b"\x93NUMPY";
/// NumPy's own limits.
const MAX_LENGTH: usize = 10_000;
pub(super) const MAX_AXES: usize = 64;

/// An array's type and shape. It displays as `float32 (2, 3)`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Header {
    pub(super) dtype: DType,
    pub(super) shape: Vec<u64>,
    pub(super) fortran_order: bool,
    /// Where the elements begin.
    pub(super) start: u64,
}

impl Header {
    /// Reads the header of a file of `size` bytes, and checks that the file holds all it claims.
    pub(super) fn read(mut reader: impl Read, size: u64) -> Result<Self> {
        let mut next = |length: usize| {
            let mut bytes = Vec::new();
            reader
                .by_ref()
                .take(length as u64)
                .read_to_end(&mut bytes)
                .context(|| "cannot read the header")?;
            if bytes.len() == length { Ok(bytes) } else { Err(truncated("the file ends inside its header")) }
        };
        let width = match next(size.min(8) as usize)?.strip_prefix(MAGIC) {
            Some([1, 0]) => 2,
            Some([2 | 3, 0]) => 4,
            Some([major, minor]) => return Err(Error::new(format!("unknown .npy version {major}.{minor}"))),
            _ => return Err(Error::new("not a .npy or .npz file").help("write it with numpy.save")),
        };
        let length = next(width)?.iter().rev().fold(0, |length, &byte| length << 8 | usize::from(byte));
        if length > MAX_LENGTH {
            return Err(Error::new(format!(
                "the header claims {length} bytes, over the limit of {MAX_LENGTH}"
            )));
        }
        let header = Self::parse(&String::from_utf8_lossy(&next(length)?), (8 + width + length) as u64)?;
        let (needed, held) = (header.data_size(), size.saturating_sub(header.start));
        if needed > held {
            return Err(truncated(format!("{header} needs {needed} bytes, but the file holds {held}")));
        }
        Ok(header)
    }

    fn parse(text: &str, start: u64) -> Result<Self> {
        if text.contains("'|O") {
            return Err(Error::new("the array holds pickled Python objects, which are never loaded")
                .help("save it with a numeric dtype"));
        }
        if text.contains("[(") {
            return Err(not_numeric("a structured type"));
        }
        let invalid = || Error::new("the header is not a dictionary of descr, fortran_order and shape");
        let mut fields = dictionary.parse(text).map_err(|_| invalid())?;
        fields.sort_by_key(|(key, _)| *key);
        let [
            ("descr", Field::Text(descr)),
            ("fortran_order", Field::Flag(fortran_order)),
            ("shape", Field::Shape(shape)),
        ] = fields.as_slice()
        else {
            return Err(invalid());
        };
        let dtype = DType::parse(descr).ok_or_else(|| not_numeric(&format!("the type `{descr:.20}`")))?;
        // Empty axes are left out, so that the strides of an empty array cannot overflow either.
        let grow = |bytes: i64, &length: &u64| bytes.checked_mul(length.max(1).try_into().ok()?);
        if shape.len() > MAX_AXES {
            return Err(Error::new(format!("the header claims more than {MAX_AXES} axes")));
        }
        if shape.iter().try_fold(dtype.size as i64, grow).is_none() {
            return Err(Error::new("the header claims a shape that no array can have"));
        }
        Ok(Self { dtype, shape: shape.clone(), fortran_order: *fortran_order, start })
    }

    /// A version 1 header for an array in C order.
    pub(super) fn encode(dtype: DType, shape: &[u64]) -> Vec<u8> {
        let (descr, shape) = (dtype.descr(), tuple(shape));
        let text = format!("{{'descr': '{descr}', 'fortran_order': False, 'shape': {shape}, }}");
        let width = (text.len() + 11).next_multiple_of(64) - 11;
        [MAGIC, &[1, 0], &(width as u16 + 1).to_le_bytes(), format!("{text:width$}\n").as_bytes()].concat()
    }

    pub(super) fn data_size(&self) -> u64 {
        self.shape.iter().product::<u64>() * self.dtype.size as u64
    }

    /// Where the elements end. NumPy lets more arrays follow, each from a `save` to the same open file.
    pub(super) fn end(&self) -> u64 {
        self.start + self.data_size()
    }

    /// `float32`, whatever the byte order.
    pub fn type_name(&self) -> String {
        self.dtype.to_string()
    }

    /// `(2, 3)`
    pub fn shape_text(&self) -> String {
        tuple(&self.shape)
    }
}

impl fmt::Display for Header {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.dtype, tuple(&self.shape))
    }
}

pub(super) fn tuple(shape: &[u64]) -> String {
    match shape {
        [length] => format!("({length},)"),
        _ => format!("({})", shape.iter().map(u64::to_string).collect::<Vec<_>>().join(", ")),
    }
}

fn truncated(message: impl Into<String>) -> Error {
    Error::new(message).help("the file is cut short or damaged: save it again")
}

fn not_numeric(what: &str) -> Error {
    Error::new(format!("the array has {what}; only booleans, integers, floats and complex numbers are read"))
}

#[derive(Clone)]
enum Field<'a> {
    Text(&'a str),
    Flag(bool),
    Shape(Vec<u64>),
}

fn dictionary<'a>(input: &mut &'a str) -> Result<Vec<(&'a str, Field<'a>)>, EmptyError> {
    let mark = |mark: char| (multispace0, mark, multispace0);
    let quoted = |quote: char| delimited(quote, take_till(0.., quote), quote);
    // Python 2 wrote `u'<f4'` and `3L`.
    let text = || preceded(opt('u'), alt((quoted('\''), quoted('"'))));
    let length = terminated(digit1.parse_to::<u64>(), opt('L'));
    // `(3)` is no tuple, and neither is `(,)`.
    let lengths = (separated(0.., length, mark(',')), opt(mark(','))).verify(
        |(lengths, comma): &(Vec<u64>, Option<_>)| lengths.len() > 1 || lengths.is_empty() == comma.is_none(),
    );
    let shape = delimited(mark('('), lengths.map(|(lengths, _)| lengths), mark(')'));
    let flag = alt(("True".value(true), "False".value(false)));
    let field = alt((text().map(Field::Text), flag.map(Field::Flag), shape.map(Field::Shape)));
    let fields = separated(0.., separated_pair(text(), mark(':'), field), mark(','));
    delimited(mark('{'), fields, (opt(mark(',')), mark('}'))).parse_next(input)
}
