//! A revision's modules by name. A file that two revisions share is one [`File`].

mod cache;
mod compiled;
mod file;
mod listing;
mod location;
mod source;

use std::sync::Arc;

use rustc_hash::FxHashMap;

pub use compiled::{
    Disagreement, DisagreementKind, Placed, Unit, Units, disagreements, stated_around, top_packages,
};
pub use file::{File, FileId, Words, uses_that_the_prefilter_misses};
pub use listing::{FileMaker, Listed, Packages, ReadPackage};
pub use location::{gated_module, is_for_developers, is_private};

use super::profile::Profile;
use crate::error::Result;
use crate::surface::api::parent;

/// A module's position among those of its revision.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct ModuleId(usize);

pub struct Module<'a> {
    pub id: ModuleId,
    pub name: Arc<str>,
    pub profile: &'static Profile,
    pub source: Option<Arc<File<'a>>>,
    pub stub: Option<Arc<File<'a>>>,
}

impl<'a> Module<'a> {
    /// None, for a folder without `__init__.py`.
    pub fn files(&self) -> impl Iterator<Item = &File<'a>> {
        self.source.iter().chain(&self.stub).map(Arc::as_ref)
    }

    /// Whether callers are meant to import it.
    pub fn is_public(&self) -> bool {
        // `t_test.py` is statistics as often as it is a test.
        let is_a_test = |file: &File<'_>| file.summary().is_ok_and(|summary| summary.looks_like_tests);
        if is_private(&self.name) || is_for_developers(&self.name) {
            return false;
        }
        !(self.name.ends_with("_test") && self.files().any(is_a_test))
    }

    /// Whether its names are under the gate.
    pub fn is_gated(&self) -> bool {
        self.files().any(|file| file.is_gated)
            && (self.is_public() || self.files().any(|file| file.is_named_by_policy))
    }
}

/// Modules that can be installed together.
#[derive(Default)]
pub struct Modules<'a> {
    all: Vec<Module<'a>>,
    ids: FxHashMap<Arc<str>, ModuleId>,
    /// The files that the change touches.
    changed: Vec<Arc<File<'a>>>,
    compiled: Vec<Arc<File<'a>>>,
}

impl<'a> Modules<'a> {
    pub fn get(&self, name: &str) -> Option<&Module<'a>> {
        self.ids.get(name).map(|id| &self.all[id.0])
    }

    /// In the order of their paths.
    pub fn all(&self) -> &[Module<'a>] {
        &self.all
    }

    pub fn files(&self) -> impl Iterator<Item = &File<'a>> {
        self.all.iter().flat_map(Module::files)
    }

    pub fn changed_files(&self) -> &[Arc<File<'a>>] {
        &self.changed
    }

    pub fn has_compiled(&self) -> bool {
        !self.compiled.is_empty()
    }

    /// Whether the change takes this name from some compiled module.
    pub fn is_lost_anywhere(&self, name: &str) -> bool {
        self.compiled.iter().flat_map(|file| &file.compiled).any(|compiled| compiled.lost.contains(name))
    }

    /// Fails if git could not give a file that an answer needed. That answer is then worth nothing.
    pub fn ensure_all_was_there(&self) -> Result<()> {
        self.files().find_map(File::repository_fault).map_or(Ok(()), |error| Err(error.clone()))
    }

    /// Whether another package already has one of these modules.
    pub fn clashes(&self, files: &[Arc<File<'a>>]) -> bool {
        files.iter().any(|file| {
            let module = self.get(&file.location().module);
            module.is_some_and(|module| module.files().any(|other| other.location() == file.location()))
        })
    }

    pub fn extend(&mut self, files: Vec<Arc<File<'a>>>) {
        for file in files {
            if file.is_changed {
                self.changed.push(file.clone());
            }
            if file.compiled.is_some() {
                self.compiled.push(file.clone());
            }
            let id = self.add(&file.location().module, file.profile);
            let module = &mut self.all[id.0];
            let slot = if file.location().is_stub { &mut module.stub } else { &mut module.source };
            // A package hides a module of its name.
            if slot.is_none() || (file.location().is_package && file.entry.is_file()) {
                *slot = Some(file);
            }
        }
    }

    /// Adds a module, with the packages above it, unless it is there.
    fn add(&mut self, name: &Arc<str>, profile: &'static Profile) -> ModuleId {
        if let Some(&id) = self.ids.get(name) {
            return id;
        }
        if !parent(name).is_empty() && self.get(parent(name)).is_none() {
            self.add(&parent(name).into(), profile);
        }
        let id = ModuleId(self.all.len());
        self.ids.insert(name.clone(), id);
        self.all.push(Module { id, name: name.clone(), profile, source: None, stub: None });
        id
    }
}
