//! Where one side of a file differs from the other.

use std::ops::RangeInclusive;

use super::Block;
use crate::git::{FileDiff, LineKind};

#[derive(Default)]
pub(in crate::policy) struct Edits {
    /// Each run of adjacent changed lines, in order.
    pub(super) runs: Vec<Block>,
    /// The numbers of their lines.
    changed: Vec<u32>,
    /// The lines just above which the other side has more lines, with nothing in their place on this side.
    gaps: Vec<u32>,
    /// A line of each run that stands in place of lines of the other side.
    replacements: Vec<u32>,
}

impl Edits {
    /// Of head for [`LineKind::Added`], and of base for [`LineKind::Removed`].
    pub fn new(diff: &FileDiff, kind: LineKind) -> Self {
        let mut edits = Self::default();
        for hunk in &diff.hunks {
            // The number of this side's next line.
            let mut next = if kind == LineKind::Added { hunk.new.start } else { hunk.old.start };
            let mut has_gap = false;
            for line in hunk.lines() {
                if line.kind != kind && line.kind != LineKind::Context {
                    has_gap = true;
                    continue;
                }
                if std::mem::take(&mut has_gap) {
                    edits.note_gap(next, line.kind == kind);
                }
                if line.kind == kind {
                    edits.push(next, line.text);
                }
                next += 1;
            }
            if has_gap && edits.follows_change(next) {
                edits.note_gap(next, false);
            }
        }
        edits
    }

    /// The other side has more lines just above this one.
    fn note_gap(&mut self, number: u32, is_changed: bool) {
        if is_changed {
            self.replacements.push(number);
        } else if self.follows_change(number) {
            self.replacements.push(number - 1);
        } else {
            self.gaps.push(number);
        }
    }

    fn push(&mut self, number: u32, line: &[u8]) {
        if !self.follows_change(number) {
            self.runs.push(Block::starting_at(number));
        }
        if let Some(run) = self.runs.last_mut() {
            run.push(line);
        }
        self.changed.push(number);
    }

    fn follows_change(&self, number: u32) -> bool {
        self.changed.last().is_some_and(|last| last + 1 == number)
    }

    /// The last line that is changed or follows a gap. `None` if this side has no edit.
    pub(super) fn last_line(&self) -> Option<u32> {
        self.changed.last().max(self.gaps.last()).copied()
    }

    pub(super) fn changed_in(&self, lines: &RangeInclusive<u32>) -> &[u32] {
        let from = self.changed.partition_point(|line| line < lines.start());
        let to = self.changed.partition_point(|line| line <= lines.end());
        &self.changed[from..to]
    }

    /// The first of these lines that took the place of others.
    pub(super) fn replacement_in(&self, lines: &RangeInclusive<u32>) -> Option<u32> {
        let first = *self.replacements.get(self.replacements.partition_point(|line| line < lines.start()))?;
        lines.contains(&first).then_some(first)
    }

    /// The line after the first gap that lies between two of these lines.
    pub(super) fn gap_in(&self, lines: &RangeInclusive<u32>) -> Option<u32> {
        let next = *self.gaps.get(self.gaps.partition_point(|line| line <= lines.start()))?;
        lines.contains(&next).then_some(next)
    }
}
