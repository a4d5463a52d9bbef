//! The conditions about files, their lines and their number.

use std::borrow::Cow;
use std::collections::BTreeSet;

use rayon::prelude::*;

use super::change::File;
use super::conditions::{Answer, View};
use super::evidence::{Evidence, Item, Reach};
use super::lines::{Edits, FileSide, Overlap, Search};
use super::rules::{FileTest, Total};
use crate::config::file::Status;
use crate::error::Result;
use crate::git::{self, FileChange, FileDiff, Hunk, LineKind};

/// With more matches in one file, an approval is bound to the whole file.
const MAX_MATCHES: usize = 1000;

/// A file that passes a test: its index, itself, and the matches in its lines.
type Selected<'a> = (usize, &'a File, Vec<Item>);

impl<'a> View<'a> {
    pub fn files(self, test: &FileTest) -> Result<Answer> {
        let found = self.select(test)?;
        if test.selects() && found.is_empty() {
            return Ok(Answer::Fails);
        }
        let mut evidence = Evidence::default();
        for (total, interval) in &test.totals {
            let (count, fact) = self.total(test, *total, &found)?;
            if !count.map_or(!self.is_lenient(), |count| interval.contains(count)) {
                return Ok(Answer::Fails);
            }
            evidence.facts.push(fact);
        }
        if !test.selects() {
            return Ok(Answer::Holds(Evidence { reach: Reach::Whole, is_open: true, ..evidence }));
        }
        for (index, _, matches) in found {
            let is_about_file = test.lines.is_empty() || !(test.totals.is_empty() || self.allows);
            evidence.items.extend(matches.into_iter().chain(is_about_file.then_some(Item::File(index))));
        }
        Ok(Answer::Holds(evidence))
    }

    fn select(self, test: &FileTest) -> Result<Vec<Selected<'a>>> {
        let in_scope: BTreeSet<usize> = match &test.paths {
            Some(globs) => {
                let files = self.change.paths_in(globs).map(|path| self.change.file_at(path));
                files.filter_map(Result::transpose).collect::<Result<_>>()?
            }
            None => (0..self.change.files()?.len()).collect(),
        };
        // Most rules end here, before any content is read.
        if in_scope.is_empty() {
            return Ok(Vec::new());
        }
        let files = self.change.files()?;
        let passes = |index: usize| {
            let file = &files[index];
            let has_status =
                |status: &Status| *status == file.status() || Some(*status) == crossing(test, file);
            let fits = !self.hidden.files.contains(&index)
                && self.matches(file.paths(), |path| test.covers(path))
                && test.status.as_ref().is_none_or(|wanted| wanted.iter().any(has_status))
                && self.has_size(test, file)?;
            let matches = if fits { self.lines(test, index, file)? } else { None };
            Ok(matches.map(|matches| (index, file, matches)))
        };
        in_scope.into_par_iter().map(passes).filter_map(Result::transpose).collect()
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
    fn lines(self, test: &FileTest, index: usize, file: &'a File) -> Result<Option<Vec<Item>>> {
        if test.lines.is_empty() {
            return Ok(Some(Vec::new()));
        }
        // A file that cannot be searched counts against the change.
        let whole_file = || (!self.is_lenient()).then(|| vec![Item::File(index)]);
        let Some(diffs) = self.diffs(test, file)? else { return Ok(whole_file()) };
        let mut items = Vec::new();
        for (sides, patterns) in &test.lines {
            let mut found = Vec::new();
            for &kind in sides.kinds() {
                let search = Search {
                    change: self.change,
                    side: FileSide { file: index, added: kind == LineKind::Added },
                    edits: Edits::new(diffs.of(kind), kind),
                    except: test.except.as_ref(),
                    overlap: if self.is_lenient() { Overlap::All } else { Overlap::Any },
                    hidden: &self.hidden.lines,
                };
                match search.matches(patterns, MAX_MATCHES + 1 - found.len())? {
                    Some(more) => found.extend(more),
                    None => return Ok(whole_file()),
                }
            }
            if found.is_empty() {
                return Ok(None);
            }
            if found.len() > MAX_MATCHES {
                items.extend(whole_file().into_iter().flatten());
            }
            items.extend(found.into_iter().map(|found| Item::Lines(Box::new(found))));
        }
        Ok(Some(items))
    }

    /// `None` for a file that is too large to compare.
    fn diffs(self, test: &FileTest, file: &'a File) -> Result<Option<Diffs<'a>>> {
        let Some(edits) = self.change.diff(file)? else { return Ok(None) };
        let (kind, side) = match crossing(test, file) {
            None => return Ok(Some(Diffs { edits, whole: None })),
            Some(Status::Added) => (LineKind::Added, FileChange { old: None, new: file.sides.new.clone() }),
            Some(_) => (LineKind::Removed, FileChange { old: file.sides.old.clone(), new: None }),
        };
        let whole = git::diff(self.change.base, self.change.head, &side)?;
        Ok(whole.map(|whole| Diffs { edits, whole: Some((kind, whole)) }))
    }

    /// The count, unless a file is too large for it, and how to say it.
    fn total(self, test: &FileTest, total: Total, found: &[Selected<'a>]) -> Result<(Option<u64>, String)> {
        let say = |count: usize, noun: &str, verb: &str| {
            (Some(count as u64), format!("{count} {noun}{} {verb}", if count == 1 { "" } else { "s" }))
        };
        let (kind, verb) = match total {
            Total::Files => return Ok(say(found.len(), "file", "changed")),
            Total::LinesAdded => (LineKind::Added, "added"),
            Total::LinesRemoved => (LineKind::Removed, "removed"),
        };
        let count = |(_, file, _): &Selected<'a>| {
            if file.status() == if kind == LineKind::Added { Status::Deleted } else { Status::Added } {
                return Ok(Some(0));
            }
            let lines = |diff: &FileDiff| {
                diff.hunks.iter().flat_map(Hunk::lines).filter(|line| line.kind == kind).count()
            };
            Ok(self
                .diffs(test, file)?
                .map(|diffs| if diffs.of(kind).binary { 0 } else { lines(diffs.of(kind)) }))
        };
        let counts: Vec<_> = found.par_iter().map(count).collect::<Result<_>>()?;
        let too_large = || (None, "a file is too large for its lines to be counted".to_owned());
        Ok(counts.into_iter().sum::<Option<usize>>().map_or_else(too_large, |count| say(count, "line", verb)))
    }
}

/// To a rule's paths, a file that moves in is added and one that moves out is deleted. Else a file could be
/// written where the rule does not look, and then be moved.
fn crossing(test: &FileTest, file: &File) -> Option<Status> {
    let (old, new) = file.sides.old.as_ref().zip(file.sides.new.as_ref())?;
    match (test.covers(&old.path), test.covers(&new.path)) {
        (false, true) => Some(Status::Added),
        (true, false) => Some(Status::Deleted),
        _ => None,
    }
}

/// A file's changed lines, as one rule sees them.
struct Diffs<'a> {
    edits: Cow<'a, FileDiff>,
    /// All its lines, if it moves into or out of the rule's paths.
    whole: Option<(LineKind, FileDiff)>,
}

impl Diffs<'_> {
    fn of(&self, kind: LineKind) -> &FileDiff {
        self.whole.as_ref().filter(|(all, _)| *all == kind).map_or(&self.edits, |(_, whole)| whole)
    }
}
