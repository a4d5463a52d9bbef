//! Adjacent lines of a file as one text: a run of changed lines, or the whole file.

use std::ops::{Range, RangeInclusive};

use crate::git;
use crate::text::Span;

/// A longer line is not quoted, and its columns are not counted.
const MAX_SNIPPET: usize = 2000;

/// Each line ends in `\n`, however the file ends it.
#[derive(Debug, Clone)]
pub(in crate::policy) struct Block {
    first_line: u32,
    text: String,
    /// Where each line starts in the text.
    starts: Vec<usize>,
}

impl Block {
    pub(super) fn starting_at(first_line: u32) -> Self {
        Self { first_line, text: String::new(), starts: Vec::new() }
    }

    pub fn of_file(content: &[u8]) -> Self {
        let mut block = Self::starting_at(1);
        block.text.reserve(content.len());
        git::lines(content).for_each(|line| block.push(line));
        block
    }

    pub(super) fn push(&mut self, line: &[u8]) {
        self.starts.push(self.text.len());
        self.text.push_str(&String::from_utf8_lossy(line));
        self.text.push('\n');
    }

    /// In bytes.
    pub fn memory(&self) -> usize {
        self.text.len() + size_of_val(self.starts.as_slice())
    }

    pub(super) fn text(&self) -> &str {
        &self.text
    }

    /// The numbers of its lines in the file.
    pub(super) fn numbers(&self) -> Range<u32> {
        self.first_line..self.first_line + self.starts.len() as u32
    }

    /// The lines that these bytes lie on. White space at either end does not count, or `^\s*skip` would lie on
    /// the blank lines above it.
    pub(super) fn lines_of(&self, bytes: Range<usize>) -> RangeInclusive<u32> {
        let text = &self.text[bytes.clone()];
        let (start, length) = match text.trim() {
            "" => (bytes.start, text.len()),
            trimmed => (bytes.end - text.trim_start().len(), trimmed.len()),
        };
        self.line_at(start)..=self.line_at(start + length.saturating_sub(1))
    }

    fn line_at(&self, offset: usize) -> u32 {
        self.first_line + self.starts.partition_point(|&start| start <= offset) as u32 - 1
    }

    /// The part of these bytes that is on `line`, which is one of theirs, and that line if it is short enough to quote.
    pub(super) fn quote(&self, bytes: Range<usize>, line: u32) -> (Span, Option<String>) {
        let index = (line - self.first_line) as usize;
        let start = self.starts[index];
        let end = self.starts.get(index + 1).unwrap_or(&self.text.len()) - 1;
        let (from, to) = (bytes.start.max(start), bytes.end.min(end));
        if end - start > MAX_SNIPPET {
            return (Span { line, column: (from - start) as u32 + 1, width: (to - from) as u32 }, None);
        }
        let count = |bytes: Range<usize>| self.text[bytes].chars().count() as u32;
        let span = Span { line, column: count(start..from) + 1, width: count(from..to) };
        (span, Some(self.text[start..end].to_owned()))
    }
}
