//! NumPy's basic slicing, `w[0, ::-1]`, and lists of indices.

use std::str::FromStr;

use super::error::{Parsed, SyntaxError, expected};
use super::number::integer;

/// A name and the slice that ends it, which is empty unless the text has one `[` and ends in `]`.
pub fn split_name(text: &str) -> (&str, &str) {
    match text.find('[') {
        Some(open) if text.ends_with(']') && text.rfind('[') == Some(open) => text.split_at(open),
        _ => (text, ""),
    }
}

/// What stands between the brackets. The default takes the whole array.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Slice(pub Vec<Subscript>);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Subscript {
    Index(i128),
    /// The step is never zero.
    Range {
        start: Option<i128>,
        stop: Option<i128>,
        step: i128,
    },
    /// `...`, at most once.
    Ellipsis,
    /// `None`
    NewAxis,
}

impl FromStr for Slice {
    type Err = SyntaxError;

    fn from_str(text: &str) -> Result<Self, SyntaxError> {
        read_slice(text.strip_suffix('\n').unwrap_or(text)).map(Self).map_err(|fault| fault.within(text))
    }
}

fn read_slice(text: &str) -> Parsed<'_, Vec<Subscript>> {
    let Some(inside) = inside(text).map(str::trim_end) else {
        return expected("a slice such as `[0, 2:5]`", text);
    };
    let (mut subscripts, mut has_ellipsis) = (Vec::new(), false);
    for part in inside.strip_suffix(',').unwrap_or(inside).split(',').map(str::trim) {
        subscripts.push(match part {
            "..." if std::mem::replace(&mut has_ellipsis, true) => return expected("only one `...`", part),
            "..." => Subscript::Ellipsis,
            "None" => Subscript::NewAxis,
            _ if part.contains(':') => read_range(part)?,
            _ => Subscript::Index(position(part)?),
        });
    }
    Ok(subscripts)
}

fn read_range(text: &str) -> Parsed<'_, Subscript> {
    let parts: Vec<&str> = text.splitn(4, ':').map(str::trim).collect();
    if parts.len() > 3 {
        return expected("at most `start:stop:step`", text);
    }
    let part =
        |at: usize| parts.get(at).filter(|part| !matches!(**part, "" | "None")).map(|part| position(part));
    let (start, stop) = (part(0).transpose()?, part(1).transpose()?);
    match part(2).transpose()?.unwrap_or(1) {
        0 => expected("a step that is not zero", parts[2]),
        step => Ok(Subscript::Range { start, stop, step }),
    }
}

fn position(text: &str) -> Parsed<'_, i128> {
    if text.starts_with('+') { expected("a whole number with no `+`", text) } else { integer(text) }
}

fn inside(text: &str) -> Option<&str> {
    text.strip_prefix('[')?.strip_suffix(']')
}

/// One element's position: `[1, -2]` or `1,-2`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Indices(pub Vec<i128>);

impl FromStr for Indices {
    type Err = SyntaxError;

    fn from_str(text: &str) -> Result<Self, SyntaxError> {
        let indices = inside(text.trim()).unwrap_or(text).split(',').map(|index| integer(index.trim()));
        indices.collect::<Parsed<'_, _>>().map(Self).map_err(|fault| fault.within(text))
    }
}
