//! Which sources two revisions have. Both trees count, so that a change cannot hide a source by moving it.

use std::collections::BTreeMap;

use super::coverage::Coverage;
use super::layout::{self, Package};
use super::preset::Table;
use super::sources::{AliasShape, OpFormat, SourceSettings};
use crate::error::Result;
use crate::git::{Entry, FileChange, Revision};

/// All that a comparison reads.
#[derive(Debug, Clone, Default)]
pub struct Sources {
    /// Those of either revision, by path.
    pub packages: Vec<Package>,
    /// By path.
    pub op_files: Vec<OpFile>,
    /// Globs.
    pub tensors: Vec<String>,
    pub alias_decorators: BTreeMap<String, AliasShape>,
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

#[derive(Debug, Clone)]
pub struct OpFile {
    pub path: String,
    pub format: OpFormat,
    pub table: Table,
    /// At base and at head.
    pub entries: (Option<Entry>, Option<Entry>),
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
                let new = || OpFile {
                    path: path.clone(),
                    format: file.format,
                    table: file.table,
                    entries: (None, None),
                };
                let entries = &mut op_files.entry(path).or_insert_with(new).entries;
                *(if is_head { &mut entries.1 } else { &mut entries.0 }) = Some(file.entry.clone());
            }
        }
        Self {
            packages: layout::disjoint([&base.packages[..], &head.packages].concat()),
            op_files: op_files.into_values().collect(),
            tensors: settings.tensors.clone(),
            alias_decorators: settings.alias_decorators.clone(),
            dropped: Dropped::default(),
        }
    }

    /// For when the Python side comes from specs.
    pub fn leave_out_python(&mut self) {
        self.packages.clear();
        self.dropped.packages.clear();
    }

    pub fn is_empty(&self) -> bool {
        self.packages.is_empty() && self.op_files.is_empty()
    }

    /// One line for each package, and for each folder of op files.
    pub fn describe(&self) -> Vec<String> {
        let mut folders: Vec<(OpFormat, &str, usize, &str)> = Vec::new();
        let mut by_depth: Vec<&OpFile> = self.op_files.iter().collect();
        by_depth.sort_by_key(|file| file.path.matches('/').count());
        for file in by_depth {
            match folders
                .iter_mut()
                .find(|(format, folder, ..)| *format == file.format && file.path.starts_with(folder))
            {
                Some((_, _, count, _)) => *count += 1,
                None => folders.push((
                    file.format,
                    &file.path[..file.path.rfind('/').map_or(0, |at| at + 1)],
                    1,
                    &file.path,
                )),
            }
        }
        let ops = folders.into_iter().map(|(format, folder, count, first)| {
            let format = format!("{format:?}").to_lowercase();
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
