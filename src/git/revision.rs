//! One state of a project's files: a commit, the work tree, or a plain folder.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

use git2::Oid;

use super::on_disk::{Disk, DiskFile};
use super::repo::{CommitId, GitContext, Repo};
use super::work_tree::{Edit, Scope, WorkTree};
use crate::error::{Context, Error, Result};
use crate::text;

/// Names the content of a file or folder.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ObjectId(pub(super) Oid);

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
    /// `None` for what is only on disk. [`Revision::id`] works it out.
    pub(super) id: Option<ObjectId>,
    pub mode: Mode,
}

impl Entry {
    pub fn name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }

    /// `None` for what is only on disk.
    pub fn stored_id(&self) -> Option<ObjectId> {
        self.id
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
    work_tree: Option<WorkTree<'r>>,
}

enum Store<'r> {
    Commit { repo: &'r Repo, commit: CommitId, tree: Oid },
    Folder(PathBuf),
}

/// Where an entry's content is.
enum Bytes<'a> {
    Blob(&'a Repo, ObjectId),
    /// A submodule is only the id of its commit.
    Submodule(ObjectId),
    Uncommitted(&'a Disk<'a>, &'a DiskFile),
    Plain(PathBuf),
}

impl<'r> Revision<'r> {
    fn of(store: Store<'r>) -> Self {
        Self { store, work_tree: None }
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
        let Some(work_dir) = repo.work_dir() else { return Ok(committed) };
        Ok(Self { work_tree: Some(WorkTree::read(repo, work_dir, head, scope)?), ..committed })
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
        self.edits_under("").next().is_some()
    }

    /// Whether there is more to the uncommitted changes than files that git does not know of.
    pub fn has_tracked_changes(&self) -> bool {
        self.work_tree.as_ref().is_some_and(|work_tree| work_tree.has_tracked_edits)
    }

    pub fn root(&self) -> Entry {
        let id = match self.store {
            Store::Commit { tree, .. } => Some(ObjectId(tree)),
            Store::Folder(_) => None,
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
        // A name with a backslash may be one that `path_text` escaped.
        let is_plain =
            folder.is_folder() && !name.contains('\\') && self.edits_under(&prefix).next().is_none();
        match (&self.store, folder.id) {
            (Store::Commit { repo, .. }, Some(id)) if is_plain => {
                Ok(find_tree(repo, folder, id)?.get_name(name).map(|child| tree_entry(&prefix, &child)))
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
        let stored = match (&self.store, folder.id) {
            (Store::Folder(root), _) => list_on_disk(&root.join(&folder.path), &prefix)?,
            (Store::Commit { .. }, None) => Vec::new(),
            (Store::Commit { repo, .. }, Some(id)) => {
                find_tree(repo, folder, id)?.iter().map(|child| tree_entry(&prefix, &child)).collect()
            }
        };
        if self.edits_under(&prefix).next().is_none() {
            return Ok(stored);
        }
        // A file may have become a folder, or the reverse, so the key holds the kind.
        let mut children: BTreeMap<_, _> =
            stored.into_iter().map(|entry| ((entry.path.clone(), entry.is_folder()), entry)).collect();
        for (path, edit) in self.edits_under(&prefix) {
            match (path[prefix.len()..].find('/'), edit) {
                (None, None) => drop(children.remove(&(path.clone(), false))),
                (None, Some(edit)) => {
                    children.remove(&(path.clone(), true));
                    children.insert((path.clone(), false), edit.entry.clone());
                }
                (Some(_), None) => {}
                (Some(end), Some(_)) => {
                    let path = path[..prefix.len() + end].to_owned();
                    let new = Entry { path: path.clone(), id: None, mode: Mode::Folder };
                    children.entry((path, true)).or_insert(new);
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
    pub fn read(&self, entry: &Entry) -> Result<Vec<u8>> {
        let cannot = || format!("cannot read {}", entry.path);
        match self.locate(entry)? {
            Bytes::Submodule(commit) => Ok(commit.to_string().into_bytes()),
            Bytes::Uncommitted(disk, file) => disk.read(file),
            Bytes::Plain(path) if entry.mode == Mode::Symlink => {
                Ok(std::fs::read_link(path).context(cannot)?.into_os_string().into_encoded_bytes())
            }
            Bytes::Plain(path) => std::fs::read(path).context(cannot),
            Bytes::Blob(repo, id) => {
                let blob = repo.handle()?.find_blob(id.0).git(|| "cannot read its content");
                Ok(blob.map_err(|error| fetch_it(error).in_file(&entry.path))?.content().to_vec())
            }
        }
    }

    /// A file's size in bytes. A committed file is not read for this.
    pub fn size(&self, entry: &Entry) -> Result<u64> {
        match self.locate(entry)? {
            Bytes::Submodule(_) => Ok(0),
            Bytes::Uncommitted(disk, file) => disk.size(file),
            Bytes::Plain(path) => {
                Ok(path.symlink_metadata().context(|| format!("cannot read {}", entry.path))?.len())
            }
            Bytes::Blob(repo, id) => {
                let header = repo.handle()?.odb().and_then(|odb| odb.read_header(id.0));
                let header = header.git(|| "cannot read its content");
                Ok(header.map_err(|error| fetch_it(error).in_file(&entry.path))?.0 as u64)
            }
        }
    }

    /// What names a file's content. An uncommitted file is read and hashed for this.
    pub fn id(&self, entry: &Entry) -> Result<ObjectId> {
        match self.locate(entry)? {
            Bytes::Submodule(id) | Bytes::Blob(_, id) => Ok(id),
            Bytes::Uncommitted(disk, file) => disk.id(file),
            Bytes::Plain(_) => Err(Error::new("a plain folder cannot be compared").in_file(&entry.path)),
        }
    }

    /// The size that an uncommitted file has on disk, which is known without opening it.
    pub(super) fn size_on_disk(&self, entry: &Entry) -> Option<u64> {
        match self.locate(entry) {
            Ok(Bytes::Uncommitted(_, file)) => Some(file.found.len()),
            _ => None,
        }
    }

    fn locate(&self, entry: &Entry) -> Result<Bytes<'_>> {
        if let Some(WorkTree { edits, disk, .. }) = &self.work_tree
            && let Some(Some(Edit { file: Some(file), .. })) = edits.get(&entry.path)
        {
            return Ok(Bytes::Uncommitted(disk, file));
        }
        match (&self.store, entry.id) {
            (Store::Folder(root), _) => Ok(Bytes::Plain(root.join(&entry.path))),
            (Store::Commit { .. }, Some(commit)) if entry.mode == Mode::Submodule => {
                Ok(Bytes::Submodule(commit))
            }
            (Store::Commit { repo, .. }, Some(id)) => Ok(Bytes::Blob(repo, id)),
            (Store::Commit { .. }, None) => {
                Err(Error::new("it is no file of this revision").in_file(&entry.path))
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
    ) -> impl Iterator<Item = (&'a String, &'a Option<Edit>)> {
        let from = (std::ops::Bound::Included(prefix), std::ops::Bound::Unbounded);
        let edits = self.work_tree.iter().flat_map(move |work_tree| work_tree.edits.range::<str, _>(from));
        edits.take_while(move |(path, _)| path.starts_with(prefix))
    }
}

fn fetch_it(error: Error) -> Error {
    error.help("the clone is partial or damaged: fetch what it lacks with `git fetch --refetch --no-filter`")
}

fn prefix_of(folder: &Entry) -> String {
    if folder.path.is_empty() { String::new() } else { format!("{}/", folder.path) }
}

fn find_tree<'r>(repo: &'r Repo, folder: &Entry, id: ObjectId) -> Result<git2::Tree<'r>> {
    repo.handle()?
        .find_tree(id.0)
        .git(|| format!("cannot list the folder `{}/`", folder.path))
        .map_err(fetch_it)
}

fn tree_entry(prefix: &str, child: &git2::TreeEntry<'_>) -> Entry {
    Entry {
        path: [prefix, &path_text(child.name_bytes())].concat(),
        id: Some(ObjectId(child.id())),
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
            Ok(Entry { path: format!("{prefix}{}", child.file_name().display()), id: None, mode })
        };
        std::fs::read_dir(folder)?.map(entry).collect()
    };
    list().context(|| format!("cannot list {}", folder.display()))
}
