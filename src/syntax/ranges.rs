//! Ranges of values to highlight: `0,1e-8`, `[-0.1, 0.1]`, `[[-inf, -1], [1, inf]]`.

use std::fmt;
use std::str::FromStr;

use super::error::{Parsed, SyntaxError, expected};
use super::number::{self, Number};

/// A union of ranges, each closed at both ends. It displays as it was written.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Ranges {
    pairs: Vec<[Number; 2]>,
    written: String,
}

impl Ranges {
    pub fn pairs(&self) -> &[[Number; 2]] {
        &self.pairs
    }
}

impl FromStr for Ranges {
    type Err = SyntaxError;

    fn from_str(text: &str) -> Result<Self, SyntaxError> {
        let pairs = read(text.trim()).map_err(|fault| fault.within(text))?;
        Ok(Self { pairs, written: text.split_whitespace().collect::<Vec<_>>().join(" ") })
    }
}

impl fmt::Display for Ranges {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.written)
    }
}

fn read(text: &str) -> Parsed<'_, Vec<[Number; 2]>> {
    if text.is_empty() {
        return Ok(Vec::new());
    }
    let mut list = items(text)?;
    if list.len() == 1 && !text.ends_with(',') {
        list = items(inside(text)?)?;
    }
    match list.first() {
        Some(first) if first.starts_with(['[', '(']) => {
            list.into_iter().map(|range| pair(&items(inside(range)?)?, range)).collect()
        }
        _ => Ok(vec![pair(&list, text)?]),
    }
}

fn pair<'a>(items: &[&'a str], range: &'a str) -> Parsed<'a, [Number; 2]> {
    match items {
        [low, high] => Ok([number::literal(low)?, number::literal(high)?]),
        _ => expected("a range of two numbers such as `[-0.1, 0.1]`", range),
    }
}

fn inside(list: &str) -> Parsed<'_, &str> {
    let between = |(open, close)| list.strip_prefix(open)?.strip_suffix(close);
    let found = [('[', ']'), ('(', ')')].into_iter().find_map(between);
    found.map_or(expected("a range such as `[-0.1, 0.1]`, which includes both its ends", list), Ok)
}

/// Splits at the commas outside brackets. A comma may follow the last item.
fn items(list: &str) -> Parsed<'_, Vec<&str>> {
    let (mut found, mut start, mut depth) = (Vec::new(), 0, 0usize);
    for (at, mark) in list.match_indices(['[', '(', ']', ')', ',']) {
        match (mark, depth) {
            ("[" | "(", _) => depth += 1,
            (",", 0) => found.push(list[std::mem::replace(&mut start, at + 1)..at].trim()),
            (",", _) => {}
            (_, 0) => return expected("an opening bracket first", mark),
            _ => depth -= 1,
        }
    }
    if depth > 0 {
        return expected("a closing bracket", &list[list.len()..]);
    }
    found.extend(Some(list[start..].trim()).filter(|last| !last.is_empty()));
    Ok(found)
}
