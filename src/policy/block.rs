//! Searching the changed lines of a hunk.

use regex::Regex;

use super::evidence::LineMatch;
use crate::git::{Hunk, LineKind};
use crate::text::Span;

/// A longer line is not quoted, and its columns are not counted.
const MAX_SNIPPET: usize = 2000;

/// The added or the removed lines of one hunk, as one text.
pub(super) struct Block {
    file: usize,
    added: bool,
    text: String,
    /// Where each line starts in the text, and its number in the file.
    starts: Vec<(usize, u32)>,
}

impl Block {
    pub fn new(file: usize, hunk: &Hunk, kind: LineKind) -> Self {
        let mut block = Self {
            file,
            added: kind == LineKind::Added,
            text: String::with_capacity(hunk.body.len()),
            starts: Vec::new(),
        };
        for line in hunk.lines().filter(|line| line.kind == kind) {
            block.starts.push((block.text.len(), line.number));
            block.text.push_str(&String::from_utf8_lossy(line.text));
            block.text.push('\n');
        }
        block
    }

    pub fn matches(&self, regex: &Regex, except: Option<&Regex>) -> impl Iterator<Item = LineMatch> {
        // An empty match after the last line ending is on no line.
        let found = regex.find_iter(&self.text).filter(|found| found.start() < self.text.len());
        found.filter(move |found| !except.is_some_and(|except| except.is_match(found.as_str()))).map(
            |found| {
                let first = self.starts.partition_point(|&(start, _)| start <= found.start()) - 1;
                let past = self.starts.partition_point(|&(start, _)| start < found.end()).max(first + 1);
                let (start, line) = self.starts[first];
                let end = self.starts.get(first + 1).map_or(self.text.len(), |&(next, _)| next) - 1;
                let snippet = (end - start <= MAX_SNIPPET).then(|| self.text[start..end].to_owned());
                let count = |from, to: usize| match snippet {
                    Some(_) => self.text[from..to].chars().count() as u32,
                    None => (to - from) as u32,
                };
                let span = Span {
                    line,
                    column: count(start, found.start()) + 1,
                    width: count(found.start(), found.end().min(end)),
                };
                let lines = self.starts[first..past].iter().map(|&(_, line)| line).collect();
                LineMatch {
                    file: self.file,
                    added: self.added,
                    span,
                    lines,
                    text: found.as_str().to_owned(),
                    snippet,
                }
            },
        )
    }
}
