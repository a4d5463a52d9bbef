//! Which sources two revisions have. Both trees count, so that a change cannot hide a source by moving it.

pub mod coverage;
mod folder;
pub mod moved;
mod presets;

use std::collections::BTreeMap;

use crate::config::layout::{self, Package};
use crate::config::sources::SourceSettings;
use crate::error::Result;
use crate::git::{FileChange, Revision};
use crate::pages::Pages;
use crate::surface::bindings::Search;
use crate::surface::declared::Declared;
use crate::surface::ops::{OpFile, OpFormat};
use crate::surface::python::{Context, Packages, Python, Settings};
use crate::surface::registry::{Registry, RegistryFormat, Scope};
use coverage::Coverage;

pub use folder::Folder;

/// All that a comparison reads.
#[derive(Debug, Clone, Default)]
pub struct Sources {
    /// Those of either revision, by path.
    pub packages: Vec<Package>,
    /// Packages that are not gated, but that the gated ones may import from.
    pub context: Vec<Package>,
    /// By path.
    pub op_files: Vec<OpFile>,
    /// Globs.
    pub tensors: Vec<String>,
    pub python: Settings,
    /// Those of the op files, and of the packages' presets.
    pub formats: Vec<&'static OpFormat>,
    /// The kinds of registration that are sought in source files.
    pub registries: Vec<&'static RegistryFormat>,
    pub dropped: Dropped,
}

/// What was covered at base, and may not be once the change is merged.
#[derive(Debug, Clone, Default)]
pub struct Dropped {
    pub packages: Vec<Package>,
    /// The packages that will be covered. They may have some or all of the modules of the others.
    pub remaining: Vec<Package>,
    pub op_files: Vec<String>,
}

impl Dropped {
    pub fn between(before: &Coverage, after: &Coverage) -> Self {
        let packages = before.packages.iter().filter(|package| !after.packages.contains(package));
        let op_files = before.op_files.iter().map(|file| &file.entry.path);
        Self {
            packages: packages.cloned().collect(),
            remaining: after
                .packages
                .iter()
                .map(|package| package.without_what_was_unlisted(&before.packages))
                .collect(),
            op_files: op_files.filter(|path| !after.has_op_file(path)).cloned().collect(),
        }
    }
}

impl Sources {
    /// The sources of one revision.
    pub fn of(revision: &Revision<'_>, settings: &SourceSettings) -> Result<Self> {
        Self::detect(revision, revision, &[], settings)
    }

    /// The sources of a change, where `settings` must describe one of its two revisions.
    pub fn detect(
        base: &Revision<'_>,
        head: &Revision<'_>,
        changes: &[FileChange],
        settings: &SourceSettings,
    ) -> Result<Self> {
        let [old, new] = Coverage::of_change([base, head], changes, settings)?;
        if let Some(pattern) = old.unmatched.intersection(&new.unmatched).next() {
            return Err(pattern.matches_nothing());
        }
        Ok(Self { dropped: Dropped::between(&old, &new), ..Self::join(&old, &new, settings) })
    }

    /// What either side covers is read on both.
    pub fn join(base: &Coverage, head: &Coverage, settings: &SourceSettings) -> Self {
        let mut op_files: BTreeMap<&str, OpFile> = BTreeMap::new();
        for (coverage, is_head) in [(base, false), (head, true)] {
            for file in &coverage.op_files {
                let path = &file.entry.path;
                let new = || OpFile { path: path.clone(), table: file.table, entries: (None, None) };
                let entries = &mut op_files.entry(path).or_insert_with(new).entries;
                *(if is_head { &mut entries.1 } else { &mut entries.0 }) = Some(file.entry.clone());
            }
        }
        // What matters is which Pythons head supports.
        let mut oldest_pythons = BTreeMap::new();
        for package in base.packages.iter().chain(&head.packages) {
            match package.oldest_python {
                Some(oldest) => oldest_pythons.insert(package.name.clone(), oldest),
                None => oldest_pythons.remove(&package.name),
            };
        }
        let alias_decorators = settings.alias_decorators.clone();
        let mut this = Self {
            packages: layout::disjoint([&base.packages[..], &head.packages].concat()),
            context: layout::disjoint([&base.context[..], &head.context].concat()),
            op_files: op_files.into_values().collect(),
            tensors: settings.tensors.clone(),
            python: Settings {
                alias_decorators,
                oldest_pythons,
                public: settings.public.clone(),
                ..Settings::default()
            },
            ..Self::default()
        };
        for (package, preset) in base.presets.iter().chain(&head.presets) {
            this.apply(package.as_deref(), preset);
        }
        this.registries = presets::registries(&this.op_files, settings);
        this
    }

    pub fn registry_scopes(&self) -> impl Iterator<Item = Scope<'_>> {
        self.registries.iter().map(|format| Scope { format, search: Search { packages: &self.packages } })
    }

    /// All that a revision's source files register.
    pub fn registered(&self, revision: &Revision<'_>) -> Result<Registry> {
        let mut all = Registry::default();
        for scope in self.registry_scopes() {
            all.extend(crate::threads::run(|| scope.read(revision))?);
        }
        Ok(all)
    }

    pub fn scope(&self) -> Packages<'_> {
        Packages { gated: &self.packages, context: &self.context }
    }

    /// Reads all of a revision's Python.
    pub fn declared(&self, revision: &Revision<'_>, pages: &Pages) -> Result<Declared> {
        let native = self.native_bindings(revision)?;
        let python =
            Python::read(revision, self.scope(), Context { settings: &self.python, native: &native })?;
        Ok(Declared::of(&python, &python.api()?, pages))
    }

    pub fn is_empty(&self) -> bool {
        self.packages.is_empty() && self.op_files.is_empty()
    }

    /// One line for each package, and for each folder of op files.
    pub fn describe(&self) -> Vec<String> {
        let mut folders: Vec<(&OpFormat, &str, usize, &str)> = Vec::new();
        let mut by_depth: Vec<&OpFile> = self.op_files.iter().collect();
        by_depth.sort_by_key(|file| file.path.matches('/').count());
        for file in by_depth {
            match folders
                .iter_mut()
                .find(|(format, folder, ..)| *format == file.table.format && file.path.starts_with(folder))
            {
                Some((_, _, count, _)) => *count += 1,
                None => folders.push((
                    file.table.format,
                    &file.path[..file.path.rfind('/').map_or(0, |at| at + 1)],
                    1,
                    &file.path,
                )),
            }
        }
        let ops = folders.into_iter().map(|(format, folder, count, first)| {
            let format = format.name();
            if count == 1 {
                format!("{format} ops: {first}")
            } else {
                format!("{format} ops: {folder} ({count} files)")
            }
        });
        let path_of = |package: &'_ Package| {
            if package.path.is_empty() { ".".to_owned() } else { package.path.clone() }
        };
        ops.chain(self.packages.iter().map(|package| format!("python: {}", path_of(package)))).collect()
    }
}
