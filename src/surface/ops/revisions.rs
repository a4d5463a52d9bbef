//! The ops of two revisions: all of the files that changed, and of the others only the ops that are asked for.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rayon::prelude::*;

use super::Op;
use crate::config::detect::OpFile;
use crate::config::preset::Table;
use crate::error::{Error, Result};
use crate::git::{Entry, Revision};
use crate::surface::Focus;
use crate::surface::yaml::ListFile;

/// The ops of one revision, by name. One name can stand in several tables.
#[derive(Debug, Clone, Default)]
pub struct Ops(BTreeMap<String, Vec<Arc<Op>>>);

impl Ops {
    /// Every op of these files.
    pub fn read(revision: &Revision<'_>, files: &[OpFile]) -> Result<Self> {
        let mut ops = Self::default();
        for file in files {
            ops.extend(read_whole(revision, file, revision.entry(&file.path)?.as_ref())?);
        }
        Ok(ops)
    }

    pub fn named(&self, name: &str) -> impl Iterator<Item = &Op> {
        self.0.get(name).into_iter().flatten().map(Arc::as_ref)
    }

    /// The op of this name in the first of `tables` that has one.
    pub fn find(&self, name: &str, tables: &[Table]) -> Option<&Op> {
        tables.iter().find_map(|&table| self.named(name).find(|op| op.table == table))
    }

    pub fn iter(&self) -> impl Iterator<Item = &Op> {
        self.0.values().flatten().map(Arc::as_ref)
    }

    fn extend(&mut self, ops: impl IntoIterator<Item = Arc<Op>>) {
        for op in ops {
            let namesakes = self.0.entry(op.name().to_owned()).or_default();
            namesakes.push(op);
            namesakes.sort_by(|a, b| (a.table, &a.declaration.site.0).cmp(&(b.table, &b.declaration.site.0)));
        }
    }
}

#[derive(Default)]
pub struct OpRevisions<'a> {
    pub base: Ops,
    pub head: Ops,
    /// The names of the ops that differ, or that moved to another file.
    pub changed: BTreeSet<String>,
    /// The files that cannot be read at base, each with the reason. Their ops count as unchanged.
    pub repaired: Vec<(&'a OpFile, Error)>,
    unread: Vec<(&'a OpFile, Entry)>,
}

impl<'a> OpRevisions<'a> {
    /// Reads the files that differ. One that is invalid at head is an error.
    pub fn read_changed(base: &Revision<'_>, head: &Revision<'_>, files: &'a [OpFile]) -> Result<Self> {
        let _stage = tracing::info_span!("changed ops").entered();
        let mut this = Self::default();
        let mut differing = Vec::new();
        for file in files {
            match file.entries.clone() {
                (Some(old), Some(new)) if old == new => this.unread.push((file, new)),
                _ => differing.push(file),
            }
        }
        let read = |file: &'a OpFile| {
            let (old, new) = &file.entries;
            // Only the parsing may fail at base: a missing blob is an error on either side.
            let old = old.as_ref().map(|entry| base.size(entry).map(|_| entry)).transpose()?;
            let (old, new) =
                rayon::join(|| read_whole(base, file, old), || read_whole(head, file, new.as_ref()));
            Ok((file, old, new?))
        };
        for (file, old, new) in differing.into_par_iter().map(read).collect::<Result<Vec<_>>>()? {
            this.base.extend(old.unwrap_or_else(|error| {
                this.repaired.push((file, error));
                new.clone()
            }));
            this.head.extend(new);
        }
        let placed = |ops: &Ops, name: &str| -> Vec<_> {
            ops.0
                .get(name)
                .into_iter()
                .flatten()
                .map(|op| (op.declaration.site.path.clone(), op.clone()))
                .collect()
        };
        let names = this.base.0.keys().chain(this.head.0.keys());
        this.changed =
            names.filter(|name| placed(&this.base, name) != placed(&this.head, name)).cloned().collect();
        Ok(this)
    }

    /// Adds, from the files that did not change, at least the ops that mention a name in `focus`.
    pub fn read_rest(&mut self, head: &Revision<'_>, focus: &Focus) -> Result<()> {
        if focus.is_empty() || self.unread.is_empty() {
            return Ok(());
        }
        let _stage = tracing::info_span!("other ops").entered();
        let search = focus.search();
        let read = |(file, entry): &(&OpFile, Entry)| {
            let text = text_of(head, entry)?;
            if !search.matches(text.as_bytes()) {
                return Ok(Vec::new());
            }
            let yaml = ListFile::new(&file.path, &text);
            super::read(file, &yaml, &yaml.entries(|piece| search.matches(piece.as_bytes()))?)
        };
        for ops in std::mem::take(&mut self.unread).par_iter().map(read).collect::<Result<Vec<_>>>()? {
            let shared: Vec<_> = ops.into_iter().map(Arc::new).collect();
            self.base.extend(shared.iter().cloned());
            self.head.extend(shared);
        }
        Ok(())
    }
}

fn read_whole(revision: &Revision<'_>, file: &OpFile, entry: Option<&Entry>) -> Result<Vec<Arc<Op>>> {
    let Some(entry) = entry else { return Ok(Vec::new()) };
    Ok(super::parse(file, &text_of(revision, entry)?)?.into_iter().map(Arc::new).collect())
}

fn text_of(revision: &Revision<'_>, entry: &Entry) -> Result<String> {
    if !entry.is_file() {
        let error = Error::new("this op file is a link, and links are never followed").in_file(&entry.path);
        return Err(error.help("make it a regular file, or name its target under `sources`"));
    }
    revision.read_text(entry)
}
