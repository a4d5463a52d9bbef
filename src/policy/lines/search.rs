//! Finding the matches that an edit touches, on one side of a file.
//!
//! There are two searches. Each run of changed lines is searched by itself, and then the whole file, for the matches
//! that reach from an edit into lines that stayed. The second alone would let old text excuse new text: under
//! `(?s)CHECK\(.*\);` a new bad check and an old good one are one match, in which `except` finds what it asks for.

use std::borrow::Cow;
use std::collections::BTreeSet;

use regex::{Match, Regex};

use super::{Block, Edits, Extent, FileSide, LineMatch, Pattern};
use crate::error::Result;
use crate::policy::change::Change;

/// To settle where a match ends, a regex such as `a(?s:.*b)?` reads on to the end of the file, again for each match.
/// This bounds the bytes that all matches of one regex in one file have after them.
const MAX_REREAD: u64 = 4 << 30;

/// How much of a match must have changed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::policy) enum Overlap {
    /// One of its lines, or what stood between two of them.
    Any,
    /// Every line. Where a match lets a change through, lines that were already there must not earn that.
    All,
}

pub(in crate::policy) struct Search<'a> {
    pub change: &'a Change<'a>,
    pub side: FileSide,
    pub edits: Edits,
    pub except: Option<&'a Regex>,
    pub overlap: Overlap,
    /// The changed lines that an `allow` took out.
    pub hidden: &'a BTreeSet<(FileSide, u32)>,
}

impl Search<'_> {
    /// Up to `limit` matches. `None` if the file is too large to search.
    pub fn matches(&self, patterns: &[Pattern], limit: usize) -> Result<Option<Vec<LineMatch>>> {
        let mut found = Vec::new();
        if self.edits.last_line().is_none() {
            return Ok(Some(found));
        }
        let mut file: Option<Cow<'_, Block>> = None;
        if patterns.iter().any(|pattern| self.needs_file(pattern)) {
            file = self.change.text(self.side)?;
        }
        for pattern in patterns {
            let in_runs = self.in_runs(pattern, limit - found.len());
            let reported: BTreeSet<u32> = in_runs.iter().flat_map(LineMatch::lines).collect();
            found.extend(in_runs);
            if self.needs_file(pattern) {
                let room = limit - found.len();
                match file.as_ref().and_then(|file| self.in_file(pattern, file, &reported, room)) {
                    Some(more) => found.extend(more),
                    None => return Ok(None),
                }
            }
        }
        Ok(Some(found))
    }

    fn needs_file(&self, pattern: &Pattern) -> bool {
        match pattern.extent {
            Extent::OneLine => false,
            Extent::ManyLines => self.overlap == Overlap::Any,
            Extent::WholeFile => true,
        }
    }

    fn in_runs(&self, pattern: &Pattern, limit: usize) -> Vec<LineMatch> {
        if pattern.extent == Extent::WholeFile {
            return Vec::new();
        }
        let all =
            self.edits.runs.iter().flat_map(|run| find(&pattern.regex, run).map(move |found| (run, found)));
        all.filter_map(|(run, found)| self.judge(run, found, &BTreeSet::new())).take(limit).collect()
    }

    /// The matches that touch an edit beside the lines that are `reported`. `None` past [`MAX_REREAD`].
    fn in_file(
        &self,
        pattern: &Pattern,
        file: &Block,
        reported: &BTreeSet<u32>,
        limit: usize,
    ) -> Option<Vec<LineMatch>> {
        let (mut kept, mut reread) = (Vec::new(), 0);
        let is_one_run = self.edits.runs.first().is_some_and(|run| run.numbers() == file.numbers());
        if is_one_run && pattern.extent != Extent::WholeFile {
            return Some(kept);
        }
        for found in find(&pattern.regex, file) {
            if kept.len() == limit || Some(*file.lines_of(found.range()).start()) > self.edits.last_line() {
                break;
            }
            reread += (file.text().len() - found.end()) as u64;
            if reread > MAX_REREAD {
                return None;
            }
            kept.extend(self.judge(file, found, reported));
        }
        Some(kept)
    }

    /// The match, if it touches an edit that is still to be reported, and `except` does not let it through.
    fn judge(&self, block: &Block, found: Match<'_>, reported: &BTreeSet<u32>) -> Option<LineMatch> {
        let lines = block.lines_of(found.range());
        let (first_line, last_line) = (*lines.start(), *lines.end());
        let changed = self.edits.changed_in(&lines);
        let has_old_lines = changed.len() <= (last_line - first_line) as usize;
        if self.overlap == Overlap::All && has_old_lines {
            return None;
        }
        let is_open = |line: &u32| !reported.contains(line) && !self.hidden.contains(&(self.side, *line));
        // An allowed line that replaces part of a statement does not excuse the loss of that part.
        let replacement =
            self.edits.replacement_in(&lines).filter(|line| has_old_lines && !reported.contains(line));
        let line = changed.iter().copied().find(is_open).or(self.edits.gap_in(&lines)).or(replacement)?;
        if self.except.is_some_and(|except| except.is_match(found.as_str())) {
            return None;
        }
        let (span, snippet) = block.quote(found.range(), line);
        let (changed, text) = (changed.to_vec(), found.as_str().to_owned());
        Some(LineMatch { side: self.side, span, first_line, last_line, changed, text, snippet })
    }
}

/// An empty match after the last line ending is on no line, and is left out.
fn find<'b>(regex: &'b Regex, block: &'b Block) -> impl Iterator<Item = Match<'b>> {
    regex.find_iter(block.text()).filter(|found| found.start() < block.text().len())
}
