//! A revision's modules by name. A file that two revisions share is read and summarised once.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rustc_hash::FxHashMap;

use super::location::{self, Location};
use super::statements;
use super::summary::Summary;
use crate::config::layout::Package;
use crate::error::{Error, Result};
use crate::git::{Entry, Revision};
use crate::python;
use crate::surface::Site;
use crate::surface::api::parent;
use crate::text::{self, Span};

pub(super) struct File {
    pub entry: Entry,
    pub location: Location,
    /// One that the build leaves out is read, since others may import from it, but it offers nothing itself.
    is_shipped: bool,
    /// Whether the change touches it, so that a fault in it is reported.
    pub changed: bool,
    /// Held from loading until it is summarised.
    content: Mutex<Option<Result<Vec<u8>>>>,
    summary: OnceLock<Result<Summary>>,
}

impl File {
    pub fn new(package: &Package, entry: Entry, location: Location, changed: bool) -> Arc<Self> {
        let is_shipped = location.is_shipped(package, &entry);
        Arc::new(Self {
            entry,
            location,
            is_shipped,
            changed,
            content: Mutex::new(None),
            summary: OnceLock::new(),
        })
    }

    /// Loads the file, which must come before `summary`, and summarises it at once if its text is `wanted`.
    /// Tells whether it is summarised. An error here is the repository's: the file's own is kept as its summary.
    pub fn load(&self, revision: &Revision<'_>, wanted: impl FnOnce(&[u8]) -> bool) -> Result<bool> {
        if self.is_summarised() {
            return Ok(true);
        }
        let mut content = self.content.lock().unwrap_or_else(PoisonError::into_inner);
        if content.is_none() {
            *content = Some(self.read(revision)?);
        }
        let is_wanted =
            wanted(content.as_ref().and_then(|content| content.as_deref().ok()).unwrap_or_default());
        drop(content);
        Ok(is_wanted.then(|| self.summary()).is_some())
    }

    fn read(&self, revision: &Revision<'_>) -> Result<Result<Vec<u8>>> {
        if !self.entry.is_file() {
            return Ok(Err(Error::new("it is a link or a submodule, and those are never followed")
                .in_file(&self.entry.path)));
        }
        if self.is_cython() {
            return Ok(Err(Error::new("Cython is not read").in_file(&self.entry.path)));
        }
        if self.changed
            && let Err(error) = python::check_size(&self.entry.path, revision.size(&self.entry)?)
        {
            return Ok(Err(error));
        }
        revision.read(&self.entry).map(Ok)
    }

    pub fn summary(&self) -> Result<&Summary, &Error> {
        let summarize = || {
            let path = &self.entry.path;
            let content = self.content.lock().unwrap_or_else(PoisonError::into_inner).take();
            let bytes = content.ok_or_else(|| Error::new("it was not loaded").in_file(path))??;
            statements::summarize(path, &self.location, text::decode(path, &bytes)?)
        };
        self.summary.get_or_init(summarize).as_ref()
    }

    pub fn is_cython(&self) -> bool {
        self.entry.path.ends_with(".pyx")
    }

    pub fn is_summarised(&self) -> bool {
        self.summary.get().is_some()
    }

    /// Why it cannot be read, if it was needed and cannot be.
    pub fn fault(&self) -> Option<&Error> {
        self.summary.get()?.as_ref().err()
    }

    pub fn site(&self) -> Site {
        Site { path: self.entry.path.as_str().into(), span: Span { line: 1, column: 1, width: 0 } }
    }
}

#[derive(Default)]
pub(super) struct Module {
    pub name: String,
    pub source: Option<Arc<File>>,
    pub stub: Option<Arc<File>>,
}

impl Module {
    /// None, for a folder without `__init__.py`.
    pub fn files(&self) -> impl Iterator<Item = &Arc<File>> {
        self.source.iter().chain(&self.stub)
    }

    /// Whether callers are meant to import it, and can.
    pub fn is_public(&self) -> bool {
        location::is_public(&self.name)
            && (self.files().next().is_none() || self.files().any(|file| file.is_shipped))
    }
}

#[derive(Default)]
pub(super) struct Modules {
    /// In the order of their paths.
    pub all: Vec<Module>,
    positions: FxHashMap<String, usize>,
}

impl Modules {
    pub fn get(&self, name: &str) -> Option<&Module> {
        self.positions.get(name).map(|&at| &self.all[at])
    }

    pub fn files(&self) -> impl Iterator<Item = &Arc<File>> {
        self.all.iter().flat_map(Module::files)
    }

    /// Whether another package already has one of these modules.
    pub fn clashes(&self, files: &[Arc<File>]) -> bool {
        let is_taken = |file: &Arc<File>| {
            self.get(&file.location.module)
                .is_some_and(|module| module.files().any(|other| other.location == file.location))
        };
        files.iter().any(is_taken)
    }

    /// The position of a module, which is added with the packages above it if it is new.
    fn add(&mut self, name: &str) -> usize {
        if let Some(&at) = self.positions.get(name) {
            return at;
        }
        if !parent(name).is_empty() {
            self.add(parent(name));
        }
        self.positions.insert(name.to_owned(), self.all.len());
        self.all.push(Module { name: name.to_owned(), ..Module::default() });
        self.all.len() - 1
    }

    pub fn extend(&mut self, files: Vec<Arc<File>>) {
        for file in files {
            let at = self.add(&file.location.module);
            let module = &mut self.all[at];
            let slot = if file.location.is_stub { &mut module.stub } else { &mut module.source };
            // A package hides a module of its name.
            if slot.is_none() || (file.location.is_package && file.entry.is_file()) {
                *slot = Some(file);
            }
        }
    }
}

/// A package's files, by path. Those that are `known` already are shared.
pub(super) fn of_package(
    revision: &Revision<'_>,
    package: &Package,
    known: &FxHashMap<&str, &Arc<File>>,
) -> Result<Vec<Arc<File>>> {
    let Some(top) = revision.entry(&package.path)? else { return Ok(Vec::new()) };
    let entries = if top.is_folder() {
        revision.walk(&top, |folder| location::may_hold_modules(folder.name()))?
    } else {
        vec![top]
    };
    let file = |entry: Entry| match known.get(entry.path.as_str()) {
        Some(&file) => Some(file.clone()),
        None => Location::of(package, &entry).map(|location| File::new(package, entry, location, false)),
    };
    Ok(entries.into_iter().filter_map(file).collect())
}
