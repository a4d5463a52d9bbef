//! The files that differ between two revisions, found without visiting folders that are equal.

use std::collections::BTreeMap;

use super::revision::{Entry, Revision};
use crate::error::Result;

/// One file, symlink or submodule before and after. At least one side exists.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct FileChange {
    pub old: Option<Entry>,
    pub new: Option<Entry>,
}

impl FileChange {
    /// The path at head, or at base for a deleted file.
    pub fn path(&self) -> &str {
        self.new.as_ref().or(self.old.as_ref()).map_or("", |entry| &entry.path)
    }

    /// Whether it exists on both sides, as the same kind of thing.
    pub fn has_same_mode(&self) -> bool {
        self.old.as_ref().map(|old| old.mode) == self.new.as_ref().map(|new| new.mode)
    }

    /// Whether it exists on both sides with the same bytes. A file that is only added is not read for this.
    pub fn has_same_content(&self, base: &Revision<'_>, head: &Revision<'_>) -> Result<bool> {
        let (Some(old), Some(new)) = (&self.old, &self.new) else { return Ok(false) };
        Ok(base.id(old)? == head.id(new)?)
    }

    /// The ids of its content at base and at head, as text. A side that does not exist is empty.
    pub fn ids(&self, base: &Revision<'_>, head: &Revision<'_>) -> Result<[String; 2]> {
        let id = |revision: &Revision<'_>, entry: &Option<Entry>| match entry {
            Some(entry) => revision.id(entry).map(|id| id.to_string()),
            None => Ok(String::new()),
        };
        Ok([id(base, &self.old)?, id(head, &self.new)?])
    }
}

/// The changes from `base` to `head`, sorted by path. A moved file is a deletion and an addition.
pub fn changes(base: &Revision<'_>, head: &Revision<'_>) -> Result<Vec<FileChange>> {
    let _stage = tracing::info_span!("changed files").entered();
    let mut found = Vec::new();
    let mut pending = vec![FileChange { old: Some(base.root()), new: Some(head.root()) }];
    while let Some(pair) = pending.pop() {
        let is_folder = [&pair.old, &pair.new].into_iter().flatten().any(Entry::is_folder);
        if pair.old == pair.new
            && !(is_folder && (is_edited(base, pair.path()) || is_edited(head, pair.path())))
        {
            continue;
        }
        if !is_folder {
            if !pair.has_same_mode() || !pair.has_same_content(base, head)? {
                found.push(pair);
            }
            continue;
        }
        // A file and a folder of one name are two things, so the key holds the kind.
        let mut children: BTreeMap<(String, bool), FileChange> = BTreeMap::new();
        for entry in pair.old.map(|folder| base.list(&folder)).transpose()?.unwrap_or_default() {
            children
                .insert((entry.path.clone(), entry.is_folder()), FileChange { old: Some(entry), new: None });
        }
        for entry in pair.new.map(|folder| head.list(&folder)).transpose()?.unwrap_or_default() {
            let key = (entry.path.clone(), entry.is_folder());
            children.entry(key).or_insert(FileChange { old: None, new: None }).new = Some(entry);
        }
        pending.extend(children.into_values());
    }
    found.sort_by(|a, b| a.path().cmp(b.path()));
    Ok(found)
}

fn is_edited(revision: &Revision<'_>, folder: &str) -> bool {
    revision.edits_under(folder).next().is_some()
}
