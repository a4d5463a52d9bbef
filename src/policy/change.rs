//! A change as the rules see it. Renames, hunks and commit messages are worked out when a rule asks.

use std::borrow::Cow;
use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::Metadata;
use super::held::Held;
use super::lines::{Block, FileSide};
use crate::config::file::Status;
use crate::config::{GlobIndex, GlobKind, Globs};
use crate::error::Result;
use crate::findings::{Finding, Fingerprint};
use crate::git::{self, CommitId, Entry, FileChange, FileDiff, Repo, Revision};

pub struct Change<'a> {
    repo: &'a Repo,
    pub(super) base: &'a Revision<'a>,
    pub(super) head: &'a Revision<'a>,
    /// The tip of the target branch, if it is known.
    target: Option<CommitId>,
    /// With a rename as a deletion and an addition.
    pub(super) changes: &'a [FileChange],
    pub(super) findings: &'a [Finding],
    pub(super) metadata: &'a Metadata,
    by_path: OnceLock<GlobIndex>,
    by_name: OnceLock<GlobIndex>,
    files: OnceLock<Result<Files>>,
    held_diffs: Held,
    held_texts: Held,
    messages: OnceLock<Result<Option<Vec<String>>>>,
}

struct Files {
    all: Vec<File>,
    /// Which of them has each path, at base or at head.
    positions: FxHashMap<String, usize>,
}

/// A changed file. A rename is one.
pub(super) struct File {
    pub sides: FileChange,
    diff: OnceLock<Option<FileDiff>>,
    old_text: OnceLock<Option<Block>>,
    new_text: OnceLock<Option<Block>>,
    fingerprint: OnceLock<Result<Fingerprint>>,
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
            target: None,
            changes,
            findings,
            metadata,
            by_path: OnceLock::new(),
            by_name: OnceLock::new(),
            files: OnceLock::new(),
            held_diffs: Held::default(),
            held_texts: Held::default(),
            messages: OnceLock::new(),
        }
    }

    /// Names the tip of the target branch. A workflow may have become the gate's there since the branch left it.
    pub fn merging_into(self, target: CommitId) -> Self {
        Self { target: Some(target), ..self }
    }

    /// The tip of the target branch, unless that is base.
    pub(super) fn target(&self) -> Result<Option<Revision<'a>>> {
        match self.target {
            Some(target) if self.base.commit_id() != Some(target) => {
                Revision::commit(self.repo, target).map(Some)
            }
            _ => Ok(None),
        }
    }

    /// The changed paths that match, with a rename as two.
    pub(super) fn paths_in(&self, globs: &Globs) -> impl Iterator<Item = &'a str> {
        let paths = self.changes.iter().map(|change| [change.path()]);
        let index = self.by_path.get_or_init(|| GlobIndex::new(GlobKind::Paths, paths));
        index
            .candidates(globs)
            .into_iter()
            .map(|at| self.changes[at].path())
            .filter(|path| globs.is_match(path))
    }

    /// The findings that may have such a name.
    pub(super) fn findings_like(&self, globs: &Globs) -> Vec<usize> {
        let names = self.findings.iter().map(|finding| finding.names.iter().map(String::as_str));
        self.by_name.get_or_init(|| GlobIndex::new(GlobKind::Names, names)).candidates(globs)
    }

    pub(super) fn files(&self) -> Result<&[File]> {
        Ok(&self.paired()?.all)
    }

    /// Which of [`Self::files`] has this path.
    pub(super) fn file_at(&self, path: &str) -> Result<Option<usize>> {
        Ok(self.paired()?.positions.get(path).copied())
    }

    /// The first call must be outside parallel work, since it runs in parallel itself.
    fn paired(&self) -> Result<&Files> {
        let find = || {
            let all: Vec<_> =
                git::with_renames(self.base, self.head, self.changes)?.into_iter().map(File::new).collect();
            let positions = all
                .iter()
                .enumerate()
                .flat_map(|(at, file)| file.paths().map(move |path| (path.to_owned(), at)));
            Ok(Files { positions: positions.collect(), all })
        };
        self.files.get_or_init(find).as_ref().map_err(Clone::clone)
    }

    /// `None` for a file that is too large to compare.
    pub(super) fn diff<'f>(&self, file: &'f File) -> Result<Option<Cow<'f, FileDiff>>> {
        let read = || git::diff(self.base, self.head, &file.sides);
        self.held_diffs
            .get_or_read(&file.diff, read, |diff| diff.hunks.iter().map(|hunk| hunk.body.len()).sum())
    }

    /// All the lines of one side of a file. `None` if it is too large to compare.
    pub(super) fn text(&self, side: FileSide) -> Result<Option<Cow<'_, Block>>> {
        let file = &self.files()?[side.file];
        let (revision, entry, cell) = if side.added {
            (self.head, &file.sides.new, &file.new_text)
        } else {
            (self.base, &file.sides.old, &file.old_text)
        };
        let read = || Ok(git::content(revision, entry.as_ref())?.map(|content| Block::of_file(&content)));
        self.held_texts.get_or_read(cell, read, Block::memory)
    }

    pub(super) fn path(&self, side: FileSide) -> Result<&str> {
        let mut paths = self.files()?[side.file].paths();
        Ok(if side.added { paths.last() } else { paths.next() }.unwrap_or_default())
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
        file.fingerprint.get_or_init(|| self.hash(file)).clone()
    }

    fn hash(&self, file: &File) -> Result<Fingerprint> {
        let FileChange { old, new } = &file.sides;
        let both = |describe: fn(&Entry) -> String| {
            [old, new].map(|side| side.as_ref().map(describe).unwrap_or_default())
        };
        let names = [both(|entry| entry.path.clone()), both(|entry| format!("{:?}", entry.mode))].concat();
        let ids = file.sides.ids(self.base, self.head)?;
        let diff = self.diff(file)?;
        let content: Vec<&[u8]> = match &diff {
            Some(diff) if !diff.binary => diff.hunks.iter().map(|hunk| hunk.body.as_slice()).collect(),
            _ => ids.iter().map(String::as_bytes).collect(),
        };
        Ok(Fingerprint::of(
            [b"file".as_slice()].into_iter().chain(names.iter().map(String::as_bytes)).chain(content),
        ))
    }
}

impl File {
    fn new(sides: FileChange) -> Self {
        Self {
            sides,
            diff: OnceLock::new(),
            old_text: OnceLock::new(),
            new_text: OnceLock::new(),
            fingerprint: OnceLock::new(),
        }
    }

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
