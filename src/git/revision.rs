//! One state of a project's files: a commit, the work tree, or a plain folder.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

use git2::Oid;
use rustc_hash::FxHashMap;

use super::Content;
use super::repo::{CommitId, GitContext, Repo};
use super::work_tree::{self, Overlay, Scope};
use crate::error::{Context, Error, Result};
use crate::text;

/// Names the content of a file or folder. It is zero where git has not hashed it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ObjectId(pub(super) Oid);

impl ObjectId {
    pub(super) const UNHASHED: Self = Self(Oid::ZERO_SHA1);
}

impl fmt::Display for ObjectId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Mode {
    File,
    Executable,
    Symlink,
    Submodule,
    Folder,
}

impl Mode {
    pub(super) fn from_bits(bits: i32) -> Self {
        match bits {
            0o040_000 => Self::Folder,
            0o100_755 => Self::Executable,
            0o120_000 => Self::Symlink,
            0o160_000 => Self::Submodule,
            _ => Self::File,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Entry {
    /// From the top of the revision, with `/` between parts.
    pub path: String,
    pub id: ObjectId,
    pub mode: Mode,
}

impl Entry {
    pub fn name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }

    /// Symlinks and submodules are not files: they are never followed.
    pub fn is_file(&self) -> bool {
        matches!(self.mode, Mode::File | Mode::Executable)
    }

    pub fn is_folder(&self) -> bool {
        self.mode == Mode::Folder
    }
}

pub struct Revision<'r> {
    store: Store<'r>,
    /// Uncommitted changes, laid over the commit.
    pub(super) overlay: Overlay,
    held: Held,
}

/// Committed files that are read already.
pub(super) type Held = FxHashMap<ObjectId, Content>;

enum Store<'r> {
    Commit { repo: &'r Repo, commit: CommitId, tree: Oid },
    Folder(PathBuf),
}

impl<'r> Revision<'r> {
    fn of(store: Store<'r>) -> Self {
        Self { store, overlay: Overlay::new(), held: Held::default() }
    }

    pub fn commit(repo: &'r Repo, commit: CommitId) -> Result<Self> {
        let found =
            repo.handle()?.find_commit(commit.0).git(|| format!("cannot read commit {}", commit.short()));
        let tree = found.map_err(fetch_it)?.tree_id();
        Ok(Self::of(Store::Commit { repo, commit, tree }))
    }

    /// `HEAD` with the staged, unstaged and untracked changes within `scope`.
    pub fn work_tree(repo: &'r Repo, scope: Scope<'_>) -> Result<Self> {
        let _stage = tracing::info_span!("work tree").entered();
        let head = repo.resolve("HEAD").map_err(|error| error.help("make a first commit"))?;
        let committed = Self::commit(repo, head)?;
        if let Some(held) = work_tree::as_committed(repo, &committed, scope) {
            return Ok(Self { held, ..committed });
        }
        Ok(Self { overlay: work_tree::overlay(repo, head, scope)?, ..committed })
    }

    /// A folder on disk, in a repository or not. Its entries have no ids, so it cannot be compared.
    pub fn folder(root: &Path) -> Self {
        Self::of(Store::Folder(root.to_owned()))
    }

    /// The commit itself, or the one that the work tree is on.
    pub fn commit_id(&self) -> Option<CommitId> {
        match self.store {
            Store::Commit { commit, .. } => Some(commit),
            Store::Folder(_) => None,
        }
    }

    pub fn has_uncommitted_changes(&self) -> bool {
        !self.overlay.is_empty()
    }

    pub fn root(&self) -> Entry {
        let id = match self.store {
            Store::Commit { tree, .. } => ObjectId(tree),
            Store::Folder(_) => ObjectId::UNHASHED,
        };
        Entry { path: String::new(), id, mode: Mode::Folder }
    }

    /// The file or folder at `path`.
    pub fn entry(&self, path: &str) -> Result<Option<Entry>> {
        let mut found = self.root();
        for part in path.split('/').filter(|part| !matches!(*part, "" | ".")) {
            match self.child(&found, part)? {
                Some(child) => found = child,
                None => return Ok(None),
            }
        }
        Ok(Some(found))
    }

    fn child(&self, folder: &Entry, name: &str) -> Result<Option<Entry>> {
        let prefix = prefix_of(folder);
        match self.store {
            // A name with a backslash may be one that `path_text` escaped.
            Store::Commit { repo, .. }
                if folder.is_folder()
                    && !name.contains('\\')
                    && self.edits_under(&prefix).next().is_none() =>
            {
                Ok(find_tree(repo, folder)?.get_name(name).map(|child| tree_entry(&prefix, &child)))
            }
            _ => Ok(self.list(folder)?.into_iter().find(|child| child.name() == name)),
        }
    }

    /// What a folder holds, and nothing for any other entry.
    pub fn list(&self, folder: &Entry) -> Result<Vec<Entry>> {
        if !folder.is_folder() {
            return Ok(Vec::new());
        }
        let prefix = prefix_of(folder);
        let stored = match &self.store {
            Store::Folder(root) => list_on_disk(&root.join(&folder.path), &prefix)?,
            Store::Commit { .. } if folder.id == ObjectId::UNHASHED => Vec::new(),
            Store::Commit { repo, .. } => {
                find_tree(repo, folder)?.iter().map(|child| tree_entry(&prefix, &child)).collect()
            }
        };
        if self.edits_under(&prefix).next().is_none() {
            return Ok(stored);
        }
        let mut children: BTreeMap<_, _> =
            stored.into_iter().map(|entry| (entry.path.clone(), entry)).collect();
        for (path, edit) in self.edits_under(&prefix) {
            match (path[prefix.len()..].find('/'), edit) {
                (None, None) => drop(children.remove(path)),
                (None, Some(edit)) => drop(children.insert(path.clone(), edit.entry.clone())),
                (Some(_), None) => {}
                (Some(end), Some(_)) => {
                    let path = path[..prefix.len() + end].to_owned();
                    let new = Entry { path: path.clone(), id: ObjectId::UNHASHED, mode: Mode::Folder };
                    children.entry(path).or_insert(new);
                }
            }
        }
        Ok(children.into_values().collect())
    }

    /// Everything but folders below `folder`, looking only into the folders that `enter` accepts.
    pub fn walk(&self, folder: &Entry, enter: impl Fn(&Entry) -> bool) -> Result<Vec<Entry>> {
        let (mut found, mut pending) = (Vec::new(), self.list(folder)?);
        while let Some(entry) = pending.pop() {
            if !entry.is_folder() {
                found.push(entry);
            } else if enter(&entry) {
                pending.extend(self.list(&entry)?);
            }
        }
        found.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(found)
    }

    /// What is at `path` if that is no folder, or else everything but folders below it.
    pub fn files_at(&self, path: &str) -> Result<Vec<Entry>> {
        match self.entry(path)? {
            Some(folder) if folder.is_folder() => self.walk(&folder, |_| true),
            other => Ok(other.into_iter().collect()),
        }
    }

    /// A file's content, or a symlink's target. A missing object is an error, never an empty file.
    pub fn read(&self, entry: &Entry) -> Result<Content> {
        match (&self.store, self.overlay.get(&entry.path)) {
            _ if entry.mode == Mode::Submodule => Ok(entry.id.to_string().into_bytes().into()),
            (_, Some(Some(edit))) => edit.read().map(Content::from),
            _ if let Some(content) = self.held.get(&entry.id) => Ok(content.to_vec().into()),
            (Store::Folder(root), _) => Ok(std::fs::read(root.join(&entry.path))
                .context(|| format!("cannot read {}", entry.path))?
                .into()),
            (Store::Commit { repo, .. }, _) => {
                let blob = Content::of_blob(repo.handle()?, entry.id.0).git(|| "cannot read its content");
                blob.map_err(|error| fetch_it(error).in_file(&entry.path))
            }
        }
    }

    /// A file's size in bytes, without reading it.
    pub fn size(&self, entry: &Entry) -> Result<u64> {
        match (&self.store, self.overlay.get(&entry.path)) {
            _ if entry.mode == Mode::Submodule => Ok(0),
            (_, Some(Some(edit))) => Ok(edit.size),
            _ if let Some(content) = self.held.get(&entry.id) => Ok(content.len() as u64),
            (Store::Folder(root), _) => {
                let found = std::fs::metadata(root.join(&entry.path));
                Ok(found.context(|| format!("cannot read {}", entry.path))?.len())
            }
            (Store::Commit { repo, .. }, _) => {
                let header = repo.handle()?.odb().and_then(|odb| odb.read_header(entry.id.0));
                let header = header.git(|| "cannot read its content");
                Ok(header.map_err(|error| fetch_it(error).in_file(&entry.path))?.0 as u64)
            }
        }
    }

    /// A file's content as text.
    pub fn read_text(&self, entry: &Entry) -> Result<String> {
        text::check_size(&entry.path, self.size(entry)?)?;
        text::decode(&entry.path, &self.read(entry)?).map(str::to_owned)
    }

    pub(super) fn edits_under<'a>(
        &'a self,
        prefix: &'a str,
    ) -> impl Iterator<Item = (&'a String, &'a Option<work_tree::Edit>)> {
        let from = (std::ops::Bound::Included(prefix), std::ops::Bound::Unbounded);
        self.overlay.range::<str, _>(from).take_while(move |(path, _)| path.starts_with(prefix))
    }
}

fn fetch_it(error: Error) -> Error {
    error.help(
        "the clone is partial, shallow or damaged: fetch the missing objects, or clone without --filter",
    )
}

fn prefix_of(folder: &Entry) -> String {
    if folder.path.is_empty() { String::new() } else { format!("{}/", folder.path) }
}

fn find_tree<'r>(repo: &'r Repo, folder: &Entry) -> Result<git2::Tree<'r>> {
    repo.handle()?
        .find_tree(folder.id.0)
        .git(|| format!("cannot list the folder `{}/`", folder.path))
        .map_err(fetch_it)
}

fn tree_entry(prefix: &str, child: &git2::TreeEntry<'_>) -> Entry {
    Entry {
        path: [prefix, &path_text(child.name_bytes())].concat(),
        id: ObjectId(child.id()),
        mode: Mode::from_bits(child.filemode()),
    }
}

/// Escapes what is not UTF-8, so that two such names stay two.
pub(super) fn path_text(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    std::str::from_utf8(bytes).map_or_else(|_| bytes.escape_ascii().to_string().into(), Into::into)
}

fn list_on_disk(folder: &Path, prefix: &str) -> Result<Vec<Entry>> {
    let list = || -> std::io::Result<Vec<Entry>> {
        let entry = |child: std::io::Result<std::fs::DirEntry>| {
            let child = child?;
            let mode = match child.file_type()? {
                kind if kind.is_dir() => Mode::Folder,
                kind if kind.is_file() => Mode::File,
                _ => Mode::Symlink,
            };
            Ok(Entry {
                path: format!("{prefix}{}", child.file_name().display()),
                id: ObjectId::UNHASHED,
                mode,
            })
        };
        std::fs::read_dir(folder)?.map(entry).collect()
    };
    list().context(|| format!("cannot list {}", folder.display()))
}
