//! An error that points at the offending part of a text.

use std::fmt;

use crate::error::Error;

/// The most characters of the user's text that a message repeats.
const EXCERPT: usize = 60;

/// It displays as one line, so that it fits inside the errors of clap and serde.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SyntaxError {
    expected: &'static str,
    found: String,
    text: String,
    /// In characters, from 1.
    column: usize,
}

/// What a parser of one part reports. Its caller knows the whole text.
#[derive(Debug, Clone, Copy)]
pub struct Fault<'a> {
    pub(super) expected: &'static str,
    pub(super) found: &'a str,
}

pub(super) type Parsed<'a, T> = Result<T, Fault<'a>>;

pub(super) fn expected<'a, T>(expected: &'static str, found: &'a str) -> Parsed<'a, T> {
    Err(Fault { expected, found })
}

impl Fault<'_> {
    /// `text` is the string that `found` was cut from.
    pub(super) fn within(self, text: &str) -> SyntaxError {
        let offset = self.found.as_ptr().addr().wrapping_sub(text.as_ptr().addr());
        let column = text.get(..offset).map_or(0, |before| before.chars().count()) + 1;
        SyntaxError { expected: self.expected, found: excerpt(self.found), text: excerpt(text), column }
    }
}

fn excerpt(text: &str) -> String {
    let mut chars = text.chars().map(|char| if char.is_control() { ' ' } else { char });
    let start: String = chars.by_ref().take(EXCERPT).collect();
    if chars.next().is_some() { start + "…" } else { start }
}

impl fmt::Display for SyntaxError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { expected, found, text, column } = self;
        match found.as_str() {
            _ if text.is_empty() => write!(f, "expected {expected}, found nothing"),
            "" => write!(f, "expected {expected} at column {column} of `{text}`"),
            _ if found == text => write!(f, "expected {expected}, found `{found}`"),
            _ => write!(f, "expected {expected}, found `{found}` at column {column} of `{text}`"),
        }
    }
}

impl std::error::Error for SyntaxError {}

impl From<SyntaxError> for Error {
    fn from(error: SyntaxError) -> Self {
        Self::new(error.to_string())
    }
}
