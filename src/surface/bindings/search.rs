//! Finding the files that a reader asks for. Only those with one of its markers are kept.

use std::cell::OnceCell;
use std::sync::{Arc, LazyLock};

use rayon::prelude::*;

use super::model::NativeFile;
use super::{READERS, Reader, Reading};
use crate::cache::Cache;
use crate::config::layout::{self, Package};
use crate::error::{Error, Result};
use crate::git::{Entry, FileChange, ObjectId, Revision};
use crate::text;

const MAX_CACHED_BYTES: usize = 32 << 20;
const MAX_CACHED_FILES: usize = 500;
/// What an entry weighs beside its text.
const ENTRY_WEIGHT: usize = 128;

/// What a reader makes of one file's content.
pub enum Content {
    Unmarked,
    Marked(String),
    TooLarge(Error),
}

type Markers = &'static [&'static str];
type IsSource = fn(&str) -> bool;

struct Source {
    path: String,
    id: Option<ObjectId>,
    /// One for each reader. `None` if it takes no file of this kind.
    contents: Vec<Option<Arc<Content>>>,
}

/// By blob id and markers, so that two revisions inflate the files that they share once.
static CACHE: LazyLock<Cache<(ObjectId, Markers), Content>> = LazyLock::new(|| {
    let weigh = |content: &Content| match content {
        Content::Marked(text) => ENTRY_WEIGHT + text.len(),
        _ => ENTRY_WEIGHT,
    };
    Cache::new(MAX_CACHED_BYTES, weigh)
});

/// A reader, and the path and content of each file that it is given.
type Input = (Markers, Vec<(String, ObjectId)>);

/// Each with its number of files. In a history, one commit's head is the next one's base.
static READINGS: LazyLock<Cache<Input, (Reading, usize)>> =
    LazyLock::new(|| Cache::new(MAX_CACHED_FILES, |(_, files)| 1 + files));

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

    /// Looks for the markers of all readers and `others` in the changed files, so that each is inflated once.
    pub fn look_ahead(
        self,
        others: &[(IsSource, Markers)],
        changes: &[FileChange],
        revisions: [&Revision<'_>; 2],
    ) -> Result<()> {
        let own = READERS.iter().map(|reader| (reader.is_source, reader.markers));
        let all: Vec<(IsSource, Markers)> = own.chain(others.iter().copied()).collect();
        changes.par_iter().try_for_each(|change| {
            let wanted: Vec<_> = all.iter().filter(|(is_source, _)| is_source(change.path())).collect();
            if wanted.len() < 2 || !self.reaches(change.path()) {
                return Ok(());
            }
            for (entry, revision) in [&change.old, &change.new].into_iter().zip(revisions) {
                let Some(entry) =
                    entry.as_ref().filter(|entry| entry.is_file() && entry.stored_id().is_some())
                else {
                    continue;
                };
                let bytes = OnceCell::new();
                wanted
                    .iter()
                    .try_for_each(|(_, markers)| content_of(markers, revision, entry, &bytes).map(drop))?;
            }
            Ok(())
        })
    }

    /// What each reader finds in a revision.
    pub fn read(self, readers: &[&Reader], revision: &Revision<'_>) -> Result<Vec<Reading>> {
        let _stage = tracing::info_span!("bindings").entered();
        read_with(readers, &self.sources(readers, revision)?)
    }

    /// The same at base and at head. One is searched after the other, which has then put most files in the cache.
    pub fn read_both(
        self,
        readers: &[&Reader],
        [base, head]: [&Revision<'_>; 2],
    ) -> Result<[Vec<Reading>; 2]> {
        let _stage = tracing::info_span!("bindings").entered();
        let (old, new) = (self.sources(readers, base)?, self.sources(readers, head)?);
        let (old, new) = rayon::join(|| read_with(readers, &old), || read_with(readers, &new));
        Ok([old?, new?])
    }

    /// By path. A file is inflated once, however many readers may want it.
    fn sources(self, readers: &[&Reader], revision: &Revision<'_>) -> Result<Vec<Source>> {
        let look = |entry: Entry| {
            let (bytes, mut contents) = (OnceCell::new(), Vec::new());
            for reader in readers {
                let is_source = entry.is_file() && (reader.is_source)(&entry.path);
                contents.push(
                    is_source.then(|| content_of(reader.markers, revision, &entry, &bytes)).transpose()?,
                );
            }
            Ok(Source { id: entry.stored_id(), path: entry.path, contents })
        };
        self.entries(revision)?.into_par_iter().map(look).collect()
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

fn read_with(readers: &[&Reader], sources: &[Source]) -> Result<Vec<Reading>> {
    let read = |(at, reader): (usize, &&Reader)| {
        let marked: Vec<(&Source, &Content)> = sources
            .iter()
            .filter_map(|source| Some((source, source.contents[at].as_deref()?)))
            .filter(|(_, content)| !matches!(content, Content::Unmarked))
            .collect();
        let ids: Option<Vec<_>> =
            marked.iter().map(|(source, _)| Some((source.path.clone(), source.id?))).collect();
        let read = || Ok((reading_of(reader, &marked), marked.len()));
        match ids {
            Some(ids) => Ok(READINGS.get_or_make((reader.markers, ids), read)?.0.clone()),
            None => read().map(|(reading, _)| reading),
        }
    };
    // Parsers recurse, so they run on a thread with room for that.
    crate::threads::run(|| readers.par_iter().enumerate().map(read).collect())
}

fn reading_of(reader: &Reader, marked: &[(&Source, &Content)]) -> Reading {
    let (mut files, mut faults) = (Vec::new(), Vec::new());
    for (Source { path, .. }, content) in marked {
        match content {
            Content::Unmarked => {}
            Content::Marked(text) => files.push(NativeFile { path, text }),
            Content::TooLarge(error) => faults.push(error.clone().in_file(path)),
        }
    }
    let mut reading = (reader.read)(&files);
    reading.faults.extend(faults);
    reading
}

pub fn content(markers: Markers, revision: &Revision<'_>, entry: &Entry) -> Result<Arc<Content>> {
    content_of(markers, revision, entry, &OnceCell::new())
}

/// `bytes` keeps the file, once it has been read.
fn content_of(
    markers: Markers,
    revision: &Revision<'_>,
    entry: &Entry,
    bytes: &OnceCell<Vec<u8>>,
) -> Result<Arc<Content>> {
    let read = || {
        let bytes = match bytes.get() {
            Some(bytes) => bytes,
            None => {
                if let Err(error) = text::check_size(&entry.path, revision.size(entry)?) {
                    return Ok(Content::TooLarge(error));
                }
                let read = revision.read(entry)?;
                bytes.get_or_init(|| read)
            }
        };
        if !markers.iter().any(|marker| memchr::memmem::find(bytes, marker.as_bytes()).is_some()) {
            return Ok(Content::Unmarked);
        }
        // A compiler takes a comment in another encoding, and any kind of line end.
        let text = String::from_utf8_lossy(bytes).replace("\r\n", "\n").replace('\r', "\n");
        Ok(Content::Marked(text.trim_start_matches('\u{feff}').to_owned()))
    };
    match entry.stored_id() {
        Some(id) => CACHE.get_or_make((id, markers), read),
        None => read().map(Arc::new),
    }
}
