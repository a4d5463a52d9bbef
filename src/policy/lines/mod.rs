//! What the regexes `added`, `removed` and `changed` find in a file, and where in the code that is.

mod block;
mod edits;
mod outline;
mod pattern;
mod search;

use std::ops::RangeInclusive;

pub(super) use block::Block;
pub(super) use edits::Edits;
pub(super) use outline::Outline;
pub(super) use pattern::{Extent, Pattern};
pub(super) use search::{Overlap, Search};

use crate::text::Span;

/// One side of a changed file.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct FileSide {
    /// An index into the change's files.
    pub file: usize,
    /// Head, which has the added lines, or else base, which has the removed ones.
    pub added: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct LineMatch {
    pub side: FileSide,
    /// Its part of the first changed line that it lies on, since a forge takes comments only near a change.
    pub span: Span,
    pub first_line: u32,
    pub last_line: u32,
    /// Which of its lines changed. None did if the edit only took lines out from between them.
    pub changed: Vec<u32>,
    pub text: String,
    /// The line of `span`.
    pub snippet: Option<String>,
}

impl LineMatch {
    pub fn lines(&self) -> RangeInclusive<u32> {
        self.first_line..=self.last_line
    }
}
