//! Finding the files that a reader asks for. Only those with one of its markers are kept.

use std::sync::{Arc, LazyLock};

use rayon::prelude::*;

use super::model::NativeFile;
use super::{Reader, Reading};
use crate::cache::Cache;
use crate::config::layout::{self, Package};
use crate::error::{Error, Result};
use crate::git::{Entry, FileChange, ObjectId, Revision};
use crate::text;

const MAX_CACHED_BYTES: usize = 32 << 20;
/// What an entry weighs beside its text.
const ENTRY_WEIGHT: usize = 128;

/// What a reader makes of one file's content.
pub enum Content {
    Unmarked,
    Marked(String),
    TooLarge(Error),
}

/// By blob id and markers, so that two revisions inflate the files that they share once.
static CACHE: LazyLock<Cache<(ObjectId, &'static [&'static str]), Content>> = LazyLock::new(|| {
    let weigh = |content: &Content| match content {
        Content::Marked(text) => ENTRY_WEIGHT + text.len(),
        _ => ENTRY_WEIGHT,
    };
    Cache::new(MAX_CACHED_BYTES, weigh)
});

/// Where bindings are sought: everywhere but in tests, examples, tooling and other people's code.
#[derive(Clone, Copy)]
pub struct Search<'a> {
    /// The packages that are read. Their folders are searched whatever they are called.
    pub packages: &'a [Package],
}

impl Search<'_> {
    /// Whether a change is to a file that a reader is given, at base or at head.
    pub fn is_for(self, reader: &Reader, change: &FileChange, revisions: [&Revision<'_>; 2]) -> Result<bool> {
        let path = change.path();
        if !(reader.is_source)(path) || !self.reaches(path) {
            return Ok(false);
        }
        for (entry, revision) in [&change.old, &change.new].into_iter().zip(revisions) {
            if let Some(entry) = entry.as_ref().filter(|entry| entry.is_file())
                && !matches!(*content(reader.markers, revision, entry)?, Content::Unmarked)
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// What each reader finds in a revision.
    pub fn read(self, readers: &[&Reader], revision: &Revision<'_>) -> Result<Vec<Reading>> {
        let _stage = tracing::info_span!("bindings").entered();
        let entries = self.entries(revision)?;
        readers.iter().map(|reader| read_with(reader, revision, &entries)).collect()
    }

    fn entries(self, revision: &Revision<'_>) -> Result<Vec<Entry>> {
        let mut entries = Vec::new();
        for top in self.tops(revision)? {
            if let Some(top) = revision.entry(top)? {
                entries.extend(revision.walk(&top, |folder| self.enters(&folder.path))?);
            }
        }
        entries.sort_by(|a, b| a.path.cmp(&b.path));
        entries.dedup();
        Ok(entries)
    }

    /// A plain folder may hold anything beside a package, as `site-packages` does.
    fn tops(&self, revision: &Revision<'_>) -> Result<Vec<&str>> {
        if revision.commit_id().is_some() || revision.entry(".git")?.is_some() {
            return Ok(vec![""]);
        }
        let mut tops = Vec::new();
        for package in self.packages {
            tops.push(package.project.as_ref().map_or(package.path.as_str(), |project| &project.folder));
        }
        Ok(tops)
    }

    /// Whether a file is in a folder that is searched.
    pub fn reaches(self, path: &str) -> bool {
        path.match_indices('/').all(|(end, _)| self.enters(&path[..end]))
    }

    pub fn enters(self, folder: &str) -> bool {
        let name = folder.rsplit('/').next().unwrap_or_default();
        let is_of = |package: &Package| {
            let is_inside = package.inner_path(folder).is_some() && layout::is_identifier(name);
            layout::inside(folder, &package.path).is_some() || (is_inside && name != "tests")
        };
        layout::may_hold_a_library(name) || self.packages.iter().any(is_of)
    }
}

fn read_with(reader: &Reader, revision: &Revision<'_>, entries: &[Entry]) -> Result<Reading> {
    let sources = entries.par_iter().filter(|entry| entry.is_file() && (reader.is_source)(&entry.path));
    let contents: Vec<(&str, Arc<Content>)> = sources
        .map(|entry| Ok((&*entry.path, content(reader.markers, revision, entry)?)))
        .collect::<Result<_>>()?;
    let (mut files, mut faults) = (Vec::new(), Vec::new());
    for (path, content) in &contents {
        match &**content {
            Content::Unmarked => {}
            Content::Marked(text) => files.push(NativeFile { path, text }),
            Content::TooLarge(error) => faults.push(error.clone().in_file(*path)),
        }
    }
    // Parsers recurse, so they run on a thread with room for that.
    let mut reading = crate::threads::run(|| Ok((reader.read)(&files)))?;
    reading.faults.extend(faults);
    Ok(reading)
}

pub fn content(
    markers: &'static [&'static str],
    revision: &Revision<'_>,
    entry: &Entry,
) -> Result<Arc<Content>> {
    let read = || {
        if let Err(error) = text::check_size(&entry.path, revision.size(entry)?) {
            return Ok(Content::TooLarge(error));
        }
        let bytes = revision.read(entry)?;
        if !markers.iter().any(|marker| memchr::memmem::find(&bytes, marker.as_bytes()).is_some()) {
            return Ok(Content::Unmarked);
        }
        // A compiler takes a comment in another encoding.
        Ok(Content::Marked(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').to_owned()))
    };
    match entry.stored_id() {
        Some(id) => CACHE.get_or_make((id, markers), read),
        None => read().map(Arc::new),
    }
}
