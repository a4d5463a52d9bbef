//! Which sources two revisions have. Both trees count, so that a change cannot hide a source by moving it.

use std::collections::{BTreeMap, BTreeSet};

use super::layout::{self, Package};
use super::preset::{self, Table};
use super::sources::{OpFormat, OpSourceSettings, SourceSettings};
use super::{GlobKind, Globs};
use crate::error::{Error, Result};
use crate::git::{Entry, FileChange, Revision};

#[derive(Debug, Clone, Default)]
pub struct Sources {
    /// Those of either revision, by path.
    pub packages: Vec<Package>,
    /// By path.
    pub op_files: Vec<OpFile>,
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

    /// What `settings` names, and where it is silent, what the trees show.
    pub fn detect(
        base: &Revision<'_>,
        head: &Revision<'_>,
        changes: &[FileChange],
        settings: &SourceSettings,
    ) -> Result<Self> {
        let _stage = tracing::info_span!("sources").entered();
        let op_files = op_files(base, head, settings.ops.as_deref())?;
        let mut packages = BTreeSet::new();
        for path in settings.python.iter().flatten() {
            let found = [layout::configured(base, path)?, layout::configured(head, path)?].concat();
            if found.is_empty() {
                return Err(matches_nothing("Python", path));
            }
            packages.extend(found);
        }
        if settings.python.is_none() {
            let is_paddle = op_files
                .iter()
                .any(|file| preset::PADDLE_OP_FOLDERS.iter().any(|folder| file.path.starts_with(folder)));
            let sides =
                if changes.iter().any(layout::may_alter_layout) { vec![base, head] } else { vec![head] };
            for revision in sides {
                let paddle =
                    if is_paddle { layout::configured(revision, preset::PADDLE_PYTHON)? } else { Vec::new() };
                packages.extend(if paddle.is_empty() { layout::detect(revision)? } else { paddle });
            }
        }
        Ok(Self { packages: layout::outermost(packages), op_files })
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
        ops.chain(self.packages.iter().map(|package| format!("python: {}", package.path))).collect()
    }
}

fn matches_nothing(kind: &str, pattern: &str) -> Error {
    Error::new(format!("the {kind} source `{pattern}` matches nothing in either revision"))
        .help("correct `sources` in the policy; paths start at the top of the repository")
}

fn op_files(
    base: &Revision<'_>,
    head: &Revision<'_>,
    settings: Option<&[OpSourceSettings]>,
) -> Result<Vec<OpFile>> {
    let mut files: BTreeMap<String, OpFile> = BTreeMap::new();
    // Adds the files below `start` that `table_of` gives a table, and tells whether there were any.
    let mut gather = |start: &str, format, table_of: &dyn Fn(&str) -> Option<Table>| -> Result<bool> {
        let mut any = false;
        for (revision, is_head) in [(base, false), (head, true)] {
            for entry in revision.files_at(start)? {
                let Some(table) = table_of(&entry.path) else { continue };
                let new = || OpFile { path: entry.path.clone(), format, table, entries: (None, None) };
                let entries = &mut files.entry(entry.path.clone()).or_insert_with(new).entries;
                *(if is_head { &mut entries.1 } else { &mut entries.0 }) = Some(entry);
                any = true;
            }
        }
        Ok(any)
    };
    if settings.is_none() {
        for folder in preset::PADDLE_OP_FOLDERS {
            gather(folder, OpFormat::Paddle, &Table::of_paddle_file)?;
        }
        gather(preset::PYTORCH_OPS, OpFormat::Pytorch, &|_| Some(Table::Main))?;
    }
    for ops in settings.into_iter().flatten() {
        let wanted = Globs::new(&ops.files, GlobKind::Paths)?;
        for pattern in ops.files.iter().filter(|pattern| !pattern.starts_with('!')) {
            let own = Globs::new([pattern], GlobKind::Paths)?;
            let fixed: Vec<&str> =
                pattern.split('/').take_while(|part| !part.contains(['*', '?', '[', '{', '\\'])).collect();
            let table_of = |path: &str| {
                let table = Table::of_paddle_file(path).filter(|_| ops.format == OpFormat::Paddle);
                (own.is_match(path) && wanted.is_match(path)).then_some(table.unwrap_or(Table::Main))
            };
            if !gather(&fixed.join("/"), ops.format, &table_of)? {
                return Err(matches_nothing("op", pattern));
            }
        }
    }
    Ok(files.into_values().collect())
}
