//! Whether a change alters what the pages name.

use std::collections::BTreeSet;

use rayon::prelude::*;

use super::files::{self, Format};
use super::outline::Outline;
use super::{Covers, Pages, load};
use crate::error::Result;
use crate::git::{Entry, FileChange, Mode, Revision};

/// Whether the changed files alter the set of names and what they cover, or the faults.
///
/// Only the changed files are read, unless one of them has a changed directive or setting. What that means depends
/// on other files, as when a directive moves to another page, so both revisions are then read and compared. Their
/// outlines stay cached for [`Pages::read`].
pub fn differ(base: &Revision<'_>, head: &Revision<'_>, changes: &[FileChange]) -> Result<bool> {
    let answers: Result<Vec<bool>> =
        changes.par_iter().map(|change| may_matter(base, head, change)).collect();
    if !answers?.contains(&true) {
        return Ok(false);
    }
    let (old, new) = (Pages::read(base)?, Pages::read(head)?);
    Ok(named(&old) != named(&new) || faults(&old) != faults(&new))
}

/// No folder is passed over here, since a page may include a file from any of them.
fn may_matter(base: &Revision<'_>, head: &Revision<'_>, change: &FileChange) -> Result<bool> {
    if [&change.old, &change.new].into_iter().flatten().any(|entry| entry.mode == Mode::Symlink) {
        return Ok(true);
    }
    let Some(format) = Format::of(change.path()) else { return Ok(false) };
    // To include such a file is a fault while it is missing.
    if !change.has_same_mode() && files::suggests_api(change.path()) {
        return Ok(true);
    }
    Ok(outline(base, change.old.as_ref(), format)? != outline(head, change.new.as_ref(), format)?)
}

fn outline(revision: &Revision<'_>, entry: Option<&Entry>, format: Format) -> Result<Outline> {
    match entry {
        Some(file) if file.is_file() => Ok(load::outline(revision, file, format)?.without_lines()),
        _ => Ok(Outline::default()),
    }
}

fn named(pages: &Pages) -> BTreeSet<(&[String], &Covers)> {
    pages.mentions.iter().map(|mention| (mention.names.as_slice(), &mention.covers)).collect()
}

fn faults(pages: &Pages) -> BTreeSet<(Option<&str>, &str)> {
    let mut faults = BTreeSet::new();
    for fault in &pages.faults {
        faults.insert((fault.location.as_ref().map(|location| &*location.path), &*fault.message));
    }
    faults
}
