//! Findings about the `.npy` and `.npz` files that the policy's `tensors` globs track.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::catalogue::tensor as rules;
use super::{Comparison, Finding, Fingerprint, Place, Rule, Side};
use crate::config::{GlobKind, Globs};
use crate::error::{Error, Result};
use crate::git::{Entry, FileChange, ObjectId, Revision};
use crate::tensor::{Difference, Largest, Loaded, NonFinite, Operand, Target, TensorFile};

/// The most bytes of arrays that one comparison reads. Small archives can inflate to far more.
const MAX_COMPARED: u64 = 2 << 30;

pub(super) fn compare(comparison: &Comparison<'_>) -> Result<Vec<Finding>> {
    if comparison.sources.tensors.is_empty() {
        return Ok(Vec::new());
    }
    let _stage = tracing::info_span!("tensors").entered();
    let tracked = Globs::new(&comparison.sources.tensors, GlobKind::Paths)?;
    let changes: Vec<_> =
        comparison.changes.iter().filter(|change| tracked.is_match(change.path())).collect();
    let (mut findings, mut compared) = (Vec::new(), 0);
    // One file at a time, because each can take hundreds of megabytes.
    for change in without_moves(comparison, &changes)? {
        findings.extend(compare_file(comparison, change, &mut compared)?);
    }
    Ok(findings)
}

/// Leaves out changes of mode, and each deletion together with an addition of the same content.
fn without_moves<'a>(comparison: &Comparison<'_>, changes: &[&'a FileChange]) -> Result<Vec<&'a FileChange>> {
    let content = |revision: &Revision<'_>, entry: &Option<Entry>| {
        entry.as_ref().map(|entry| revision.id(entry).map(|id| (id, entry.is_file()))).transpose()
    };
    let mut unpaired: FxHashMap<(ObjectId, bool), [Vec<&FileChange>; 2]> = FxHashMap::default();
    let mut kept = Vec::new();
    for &change in changes {
        match (content(comparison.base, &change.old)?, content(comparison.head, &change.new)?) {
            (Some(old), None) => unpaired.entry(old).or_default()[0].push(change),
            (None, Some(new)) => unpaired.entry(new).or_default()[1].push(change),
            (old, new) if old != new => kept.push(change),
            _ => {}
        }
    }
    for [deleted, added] in unpaired.into_values() {
        let moved = deleted.len().min(added.len());
        kept.extend(deleted[moved..].iter().chain(&added[moved..]));
    }
    kept.sort_by_key(|change| change.path());
    Ok(kept)
}

/// The tensor file at `path` in a revision, for `-n`. Nothing outside the revision can be reached.
pub fn open(revision: &Revision<'_>, path: &str, side: Side) -> Result<TensorFile> {
    let Some(entry) = revision.entry(path)? else {
        return Err(Error::new(format!("there is no such file at {}", side_name(side))).in_file(path));
    };
    read(revision, &entry)?.map_err(|error| error.in_file(path))
}

/// One side of a comparison between revisions, which need not have the file.
pub fn operand<'a>(
    revision: &Revision<'_>,
    path: &str,
    target: &'a Target,
    origin: String,
) -> Result<Operand<'a>> {
    let mut operand = Operand { target, origin: Some(origin), file: None };
    if let Some(entry) = revision.entry(path)? {
        operand.file = Some(read(revision, &entry)?.map_err(|error| error.in_file(operand.name()))?);
    }
    Ok(operand)
}

/// The outer error is git's, and the inner one the file's.
pub fn read(revision: &Revision<'_>, entry: &Entry) -> Result<Result<TensorFile>> {
    if !entry.is_file() {
        return Ok(Err(Error::new("not a regular file")));
    }
    match TensorFile::check_size(revision.size(entry)?) {
        Ok(()) => Ok(TensorFile::from_bytes(revision.read(entry)?)),
        Err(error) => Ok(Err(error)),
    }
}

fn side_name(side: Side) -> &'static str {
    if side == Side::Base { "base" } else { "head" }
}

fn compare_file(
    comparison: &Comparison<'_>,
    change: &FileChange,
    compared: &mut u64,
) -> Result<Vec<Finding>> {
    let content = Fingerprint::of(change.ids(comparison.base, comparison.head)?);
    let whole = Subject { change, content, key: "" };
    let Some(new) = &change.new else { return Ok(vec![whole.removed()]) };
    if *compared > MAX_COMPARED {
        let limit = MAX_COMPARED >> 30;
        let message = format!("changed, and was not read: the change has over {limit} GiB of tensors");
        return Ok(vec![whole.finding(rules::UNREADABLE, message)]);
    }
    let old = change.old.as_ref().map(|old| read(comparison.base, old)).transpose()?.transpose();
    let (mut old, mut new) = match (old, read(comparison.head, new)?) {
        (_, Err(error)) => return Ok(vec![whole.unreadable(Side::Head, &error)]),
        (Err(error), _) => return Ok(vec![whole.unreadable(Side::Base, &error)]),
        (Ok(old), Ok(new)) => (old, new),
    };
    *compared += old.iter().chain([&new]).map(TensorFile::size).sum::<u64>();
    let keys: BTreeSet<String> = old.iter().chain([&new]).flat_map(TensorFile::keys).collect();
    let mut findings = Vec::new();
    for key in &keys {
        let subject = Subject { key, ..whole };
        let found = subject.compare(old.as_mut().filter(|old| old.has(key)), &mut new);
        findings.extend(found.unwrap_or_else(|(side, error)| vec![subject.unreadable(side, &error)]));
    }
    Ok(findings)
}

/// One array of a changed file.
#[derive(Clone, Copy)]
struct Subject<'a> {
    change: &'a FileChange,
    /// Of the whole file, on both sides.
    content: Fingerprint,
    key: &'a str,
}

impl Subject<'_> {
    fn compare(
        self,
        old: Option<&mut TensorFile>,
        new: &mut TensorFile,
    ) -> Result<Vec<Finding>, (Side, Error)> {
        let (at_base, at_head) = (|error| (Side::Base, error), |error| (Side::Head, error));
        if !new.has(self.key) {
            return Ok(vec![self.removed()]);
        }
        let new = new.take(self.key).map_err(at_head)?;
        let Some(old) = old else { return Ok(self.added(&Loaded::new(new).map_err(at_head)?)) };
        let old = old.take(self.key).map_err(at_base)?;
        if old == new {
            return Ok(Vec::new());
        }
        let new = Loaded::new(new).map_err(at_head)?;
        Ok(self.changed(&Loaded::new(old).map_err(at_base)?, &new))
    }

    fn changed(self, old: &Loaded, new: &Loaded) -> Vec<Finding> {
        let from_to = |rule, what: &str, before: String, after: String| {
            let finding = self.finding(rule, format!("the {what} was `{before}` and is now `{after}`"));
            Finding { before: Some(before), after: Some(after), ..finding }
        };
        let mut findings = Vec::new();
        if old.rest != new.rest {
            let message = "the data after its first array changed, and is not read";
            findings.push(self.finding(rules::UNREADABLE, message.to_owned()));
        }
        if old.header.type_name() != new.header.type_name() {
            findings.push(from_to(
                rules::TYPE_CHANGED,
                "type",
                old.header.type_name(),
                new.header.type_name(),
            ));
        }
        let Some(difference) = old.difference(new) else {
            let finding =
                from_to(rules::SHAPE_CHANGED, "shape", old.header.shape_text(), new.header.shape_text());
            findings.push(Finding { max_abs_diff: Some(f64::INFINITY), ..finding });
            findings.extend(self.non_finite(&new.non_finite_beyond(Some(old))));
            return findings;
        };
        findings.extend(self.values_changed(&difference));
        findings.extend(self.non_finite(&difference.non_finite));
        if difference.changed == 0 && difference.is_uncertain {
            let message = "its long doubles differ only beyond the precision that is compared";
            findings.push(self.finding(rules::UNREADABLE, message.to_owned()));
        }
        findings
    }

    fn values_changed(self, difference: &Difference) -> Option<Finding> {
        let Difference { total, changed, unmeasured, absolute, relative, .. } = difference;
        let mut message = format!("{changed} of {total} values changed");
        if *unmeasured > 0 {
            message += &format!(", {unmeasured} from or to NaN or infinity");
        }
        if let Some(largest @ Largest { index, before, after, .. }) = absolute {
            let size = largest.size_text();
            message +=
                &format!("; largest absolute difference {size} at `{index}` (`{before}` to `{after}`)");
        }
        if let Some(largest) = relative {
            message +=
                &format!("; largest relative difference {} at `{}`", largest.size_text(), largest.index);
        }
        // A change that has no size must not slip under a tolerance.
        let measured = absolute.as_ref().filter(|_| *unmeasured == 0);
        let max_abs_diff = Some(measured.map_or(f64::INFINITY, Largest::size));
        (*changed > 0).then(|| Finding { max_abs_diff, ..self.finding(rules::VALUES_CHANGED, message) })
    }

    fn non_finite(self, new: &NonFinite) -> Option<Finding> {
        let counts = [(new.nans, "NaN", "NaNs"), (new.infinities, "infinity", "infinities")];
        let describe = |(count, one, many)| format!("{count} new {}", if count == 1 { one } else { many });
        let counts: Vec<String> = counts.into_iter().filter(|(count, ..)| *count > 0).map(describe).collect();
        let first = new.first.as_ref().map(|index| format!(", the first at `{index}`")).unwrap_or_default();
        (!counts.is_empty()).then(|| self.finding(rules::NON_FINITE_ADDED, counts.join(" and ") + &first))
    }

    fn added(self, new: &Loaded) -> Vec<Finding> {
        let added = self.finding(rules::ADDED, format!("added, as `{}`", new.header));
        let added = Finding { after: Some(new.header.to_string()), ..added };
        std::iter::once(added).chain(self.non_finite(&new.non_finite_beyond(None))).collect()
    }

    /// Its difference is infinite, or renaming a file while editing it would get past a tolerance.
    fn removed(self) -> Finding {
        Finding { max_abs_diff: Some(f64::INFINITY), ..self.finding(rules::REMOVED, "removed".to_owned()) }
    }

    fn unreadable(self, side: Side, error: &Error) -> Finding {
        let message = format!("changed, and cannot be read at {}: {}", side_name(side), error.message);
        self.finding(rules::UNREADABLE, message)
    }

    fn finding(self, rule: Rule, message: String) -> Finding {
        let path = self.change.path();
        let subject = if self.key.is_empty() { path.to_owned() } else { format!("{path}:{}", self.key) };
        let place = Place::file(path, if self.change.new.is_some() { Side::Head } else { Side::Base });
        Finding { content: Some(self.content.to_string()), ..Finding::new(rule, subject, message, place) }
    }
}
