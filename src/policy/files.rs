//! The conditions about files, their lines and their number.

use std::borrow::Cow;
use std::collections::BTreeSet;

use rayon::prelude::*;
use regex::Regex;

use super::change::File;
use super::conditions::{Answer, View};
use super::evidence::{Evidence, Item, LineMatch, Reach};
use super::rules::{FileTest, Sides, Total};
use crate::config::file::Status;
use crate::error::Result;
use crate::git::{self, FileChange, FileDiff, Hunk, LineKind};
use crate::text::Span;

/// With more matches in one file, an approval is bound to the whole file.
const MAX_MATCHES: usize = 1000;
/// A longer line is not quoted, and its columns are not counted.
const MAX_SNIPPET: usize = 2000;

impl<'a> View<'a> {
    pub fn files(self, test: &FileTest) -> Result<Answer> {
        let found = self.select(test)?;
        if test.selects() && found.is_empty() {
            return Ok(Answer::Fails);
        }
        let mut evidence = Evidence::default();
        for (total, interval) in &test.totals {
            let (count, fact) = self.total(*total, &found)?;
            if !count.map_or(!self.is_lenient(), |count| interval.contains(count)) {
                return Ok(Answer::Fails);
            }
            evidence.facts.push(fact);
        }
        if !test.selects() {
            return Ok(Answer::Holds(Evidence { reach: Reach::Whole, ..evidence }));
        }
        for (index, _, matches) in found {
            let is_about_file = test.lines.is_empty() || !(test.totals.is_empty() || self.allows);
            evidence.items.extend(matches.into_iter().chain(is_about_file.then_some(Item::File(index))));
        }
        Ok(Answer::Holds(evidence))
    }

    /// The paths of the files that pass a test.
    pub fn paths_of(self, test: &FileTest) -> Result<BTreeSet<&'a str>> {
        let holds = test.totals.is_empty() || matches!(self.files(test)?, Answer::Holds(_));
        Ok(self.select(test)?.into_iter().filter(|_| holds).flat_map(|(_, file, _)| file.paths()).collect())
    }

    /// The files that pass, by index, with the matches in their lines.
    fn select(self, test: &FileTest) -> Result<Vec<(usize, &'a File, Vec<Item>)>> {
        let in_scope = |path: &str| test.paths.as_ref().is_none_or(|globs| globs.is_match(path));
        // Most rules end here, before any content is read.
        if !self.change.changes.iter().any(|change| in_scope(change.path())) {
            return Ok(Vec::new());
        }
        let passes = |(index, file): (usize, &'a File)| {
            let fits = !self.hidden.files.contains(&index)
                && self.matches(file.paths(), in_scope)
                && test.status.as_ref().is_none_or(|status| status.contains(&file.status()))
                && self.has_size(test, file)?;
            let matches = if fits { self.lines(test, index, file, in_scope)? } else { None };
            Ok(matches.map(|matches| (index, file, matches)))
        };
        self.change.files()?.par_iter().enumerate().map(passes).filter_map(Result::transpose).collect()
    }

    fn has_size(self, test: &FileTest, file: &File) -> Result<bool> {
        let Some(interval) = &test.size else { return Ok(true) };
        Ok(match (&file.sides.old, &file.sides.new) {
            (_, Some(new)) => interval.contains(self.change.head.size(new)?),
            // A rule against large files must not stop their removal, unless it asks for deletions.
            (Some(old), None) if test.status.is_some() => interval.contains(self.change.base.size(old)?),
            _ => false,
        })
    }

    /// The matches of the test's regexes in one file, if each has any.
    fn lines(
        self,
        test: &FileTest,
        index: usize,
        file: &'a File,
        in_scope: impl Fn(&str) -> bool,
    ) -> Result<Option<Vec<Item>>> {
        if test.lines.is_empty() {
            return Ok(Some(Vec::new()));
        }
        let whole_file = (!self.is_lenient()).then_some(Item::File(index));
        let Some([added, removed]) = self.diffs(file, in_scope)? else {
            return Ok(whole_file.map(|item| vec![item]));
        };
        let mut items = Vec::new();
        for (sides, regex) in &test.lines {
            let kinds = [
                (*sides != Sides::Removed).then_some((LineKind::Added, &added)),
                (*sides != Sides::Added).then_some((LineKind::Removed, &removed)),
            ];
            let kinds = kinds.into_iter().flatten();
            let mut found = Vec::new();
            for (kind, hunk) in kinds.flat_map(|(kind, diff)| diff.hunks.iter().map(move |hunk| (kind, hunk)))
            {
                let block = Block::new(index, hunk, kind);
                let is_seen = |found: &LineMatch| {
                    !found.lines.iter().all(|&line| self.hidden.lines.contains(&(index, found.added, line)))
                };
                let room = MAX_MATCHES + 1 - found.len();
                found.extend(block.matches(regex, test.except.as_ref()).filter(is_seen).take(room));
            }
            if found.is_empty() {
                return Ok(None);
            }
            items.extend(whole_file.clone().filter(|_| found.len() > MAX_MATCHES));
            items.extend(found.into_iter().map(|found| Item::Lines(Box::new(found))));
        }
        Ok(Some(items))
    }

    /// The hunks to search for added lines, and those for removed ones.
    ///
    /// To a rule's paths, a file that moves in is all new and one that moves out is all gone. Else a line
    /// could be written where the rule does not look, and then be moved.
    fn diffs(
        self,
        file: &'a File,
        in_scope: impl Fn(&str) -> bool,
    ) -> Result<Option<[Cow<'a, FileDiff>; 2]>> {
        let Some(edits) = self.change.diff(file)?.map(Cow::Borrowed) else { return Ok(None) };
        if file.paths().all(&in_scope) {
            return Ok(Some([edits.clone(), edits]));
        }
        let [old, new] =
            [&file.sides.old, &file.sides.new].map(|side| side.clone().filter(|at| in_scope(&at.path)));
        let moves_in = new.is_some();
        let whole = git::diff(self.change.base, self.change.head, &FileChange { old, new })?.map(Cow::Owned);
        Ok(whole.map(|whole| if moves_in { [whole, edits] } else { [edits, whole] }))
    }

    /// The count, unless a file is too large for it, and how to say it.
    fn total(self, total: Total, found: &[(usize, &File, Vec<Item>)]) -> Result<(Option<u64>, String)> {
        let say = |count: usize, noun: &str, verb: &str| {
            (Some(count as u64), format!("{count} {noun}{} {verb}", if count == 1 { "" } else { "s" }))
        };
        let (kind, verb) = match total {
            Total::Files => return Ok(say(found.len(), "file", "changed")),
            Total::LinesAdded => (LineKind::Added, "added"),
            Total::LinesRemoved => (LineKind::Removed, "removed"),
        };
        let count = |(_, file, _): &(usize, &File, Vec<Item>)| {
            if file.status() == if kind == LineKind::Added { Status::Deleted } else { Status::Added } {
                return Ok(Some(0));
            }
            let lines = |diff: &FileDiff| {
                diff.hunks.iter().flat_map(Hunk::lines).filter(|line| line.kind == kind).count()
            };
            Ok(self.change.diff(file)?.map(|diff| if diff.binary { 0 } else { lines(diff) }))
        };
        let counts: Vec<_> = found.par_iter().map(count).collect::<Result<_>>()?;
        let too_large = || (None, "a file is too large for its lines to be counted".to_owned());
        Ok(counts.into_iter().sum::<Option<usize>>().map_or_else(too_large, |count| say(count, "line", verb)))
    }
}

/// The added or the removed lines of one hunk, as one text.
struct Block {
    file: usize,
    added: bool,
    text: String,
    /// Where each line starts in the text, and its number in the file.
    starts: Vec<(usize, u32)>,
}

impl Block {
    fn new(file: usize, hunk: &Hunk, kind: LineKind) -> Self {
        let mut block =
            Self { file, added: kind == LineKind::Added, text: String::new(), starts: Vec::new() };
        for line in hunk.lines().filter(|line| line.kind == kind) {
            block.starts.push((block.text.len(), line.number));
            block.text.push_str(&String::from_utf8_lossy(line.text));
            block.text.push('\n');
        }
        block
    }

    fn matches(&self, regex: &Regex, except: Option<&Regex>) -> impl Iterator<Item = LineMatch> {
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
