//! A change as the rules see it. Renames, hunks and commit messages are worked out when a rule asks.

use std::sync::OnceLock;

use super::Metadata;
use crate::config::file::Status;
use crate::error::Result;
use crate::findings::{Finding, Fingerprint};
use crate::git::{self, Entry, FileChange, FileDiff, Repo, Revision};

pub struct Change<'a> {
    repo: &'a Repo,
    pub(super) base: &'a Revision<'a>,
    pub(super) head: &'a Revision<'a>,
    /// With a rename as a deletion and an addition.
    pub(super) changes: &'a [FileChange],
    pub(super) findings: &'a [Finding],
    pub(super) metadata: &'a Metadata,
    files: OnceLock<Result<Vec<File>>>,
    messages: OnceLock<Result<Option<Vec<String>>>>,
}

/// A changed file. A rename is one.
pub(super) struct File {
    pub sides: FileChange,
    diff: OnceLock<Result<Option<FileDiff>>>,
}

impl<'a> Change<'a> {
    pub fn new(
        repo: &'a Repo,
        [base, head]: [&'a Revision<'a>; 2],
        changes: &'a [FileChange],
        findings: &'a [Finding],
        metadata: &'a Metadata,
    ) -> Self {
        Self {
            repo,
            base,
            head,
            changes,
            findings,
            metadata,
            files: OnceLock::new(),
            messages: OnceLock::new(),
        }
    }

    /// Call this outside parallel work: its first call runs in parallel itself.
    pub(super) fn files(&self) -> Result<&[File]> {
        let find = || {
            let files = git::with_renames(self.base, self.head, self.changes)?;
            Ok(files.into_iter().map(|sides| File { sides, diff: OnceLock::new() }).collect())
        };
        self.files.get_or_init(find).as_deref().map_err(Clone::clone)
    }

    /// `None` for a file that is too large to compare.
    pub(super) fn diff<'f>(&self, file: &'f File) -> Result<Option<&'f FileDiff>> {
        let diff = file.diff.get_or_init(|| git::diff(self.base, self.head, &file.sides));
        diff.as_ref().map(Option::as_ref).map_err(Clone::clone)
    }

    pub(super) fn commit_messages(&self) -> Result<Option<&[String]>> {
        let (Some(base), Some(head)) = (self.base.commit_id(), self.head.commit_id()) else {
            return Ok(None);
        };
        if let Some(given) = self.metadata.commit_messages.get(&head) {
            return Ok(Some(given));
        }
        let read = self.messages.get_or_init(|| self.repo.commit_messages(base, head));
        read.as_ref().map(Option::as_deref).map_err(Clone::clone)
    }

    /// What was done to a file, with no line number in it, so that a rebase keeps it.
    pub(super) fn fingerprint(&self, file: &File) -> Result<Fingerprint> {
        let FileChange { old, new } = &file.sides;
        let both = |describe: fn(&Entry) -> String| {
            [old, new].map(|side| side.as_ref().map(describe).unwrap_or_default())
        };
        let names = [both(|entry| entry.path.clone()), both(|entry| format!("{:?}", entry.mode))].concat();
        let ids = both(|entry| entry.id.to_string());
        let content: Vec<&[u8]> = match self.diff(file)? {
            Some(diff) if !diff.binary => diff.hunks.iter().map(|hunk| hunk.body.as_slice()).collect(),
            _ => ids.iter().map(String::as_bytes).collect(),
        };
        Ok(Fingerprint::of(
            [b"file".as_slice()].into_iter().chain(names.iter().map(String::as_bytes)).chain(content),
        ))
    }
}

impl File {
    pub fn status(&self) -> Status {
        match (&self.sides.old, &self.sides.new) {
            (None, _) => Status::Added,
            (_, None) => Status::Deleted,
            (Some(old), Some(new)) if old.path == new.path => Status::Modified,
            _ => Status::Renamed,
        }
    }

    /// At base and at head, as far as it exists.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        [&self.sides.old, &self.sides.new].into_iter().flatten().map(|entry| entry.path.as_str())
    }
}
