//! The uncommitted changes of a work tree. Nothing is written to the repository.

use std::collections::BTreeMap;
use std::path::PathBuf;

use git2::{Delta, DiffOptions, ObjectType, Oid};
use rayon::prelude::*;
use sha1::{Digest, Sha1};

use super::repo::{CommitId, GitContext, Repo};
use super::revision::{Entry, Held, Mode, ObjectId, Revision, path_text};
use crate::error::{Context, Result};
use crate::text::MAX_FILE_SIZE;

/// Where to look for uncommitted changes. Files outside it are not even statted.
#[derive(Debug, Clone, Copy)]
pub enum Scope<'a> {
    Everything,
    /// These files and folders.
    Paths(&'a [&'a str]),
}

/// By path; `None` is a deletion.
pub(super) type Overlay = BTreeMap<String, Option<Edit>>;

pub(super) struct Edit {
    pub entry: Entry,
    pub size: u64,
    content: Content,
}

enum Content {
    /// As git would store it, line endings converted.
    Filtered(Vec<u8>),
    /// Too large to hold.
    OnDisk(PathBuf),
}

impl Edit {
    pub fn read(&self) -> Result<Vec<u8>> {
        match &self.content {
            Content::Filtered(bytes) => Ok(bytes.clone()),
            Content::OnDisk(path) => {
                std::fs::read(path).context(|| format!("cannot read {}", path.display()))
            }
        }
    }
}

/// The contents of a few paths, if the disk surely holds the bytes that were committed. Reading them takes a tenth of
/// the time that loading a large repository's index does.
pub(super) fn as_committed(repo: &Repo, committed: &Revision<'_>, scope: Scope<'_>) -> Option<Held> {
    let Scope::Paths(paths) = scope else { return None };
    let disk = Revision::folder(repo.work_dir()?);
    let confirm = |(stored, found): (&Entry, &Entry)| {
        let is_alike = stored.path == found.path && stored.is_file() && found.is_file();
        if !is_alike || disk.size(found).ok()? > MAX_FILE_SIZE as u64 {
            return None;
        }
        let content = disk.read(found).ok()?;
        // libgit2's own SHA-1 is slower than inflating. No SHA-256 id matches, and then the index decides.
        let id =
            Sha1::new().chain_update(format!("blob {}\0", content.len())).chain_update(&*content).finalize();
        (*id == *stored.id.0.as_bytes()).then_some((stored.id, content))
    };
    let mut held = Held::default();
    for path in paths {
        let (stored, found) = (committed.files_at(path).ok()?, disk.files_at(path).ok()?);
        if stored.len() != found.len() {
            return None;
        }
        held.extend(stored.par_iter().zip(&found).map(confirm).collect::<Option<Vec<_>>>()?);
    }
    Some(held)
}

pub(super) fn overlay(repo: &Repo, head: CommitId, scope: Scope<'_>) -> Result<Overlay> {
    let Some(work_dir) = repo.work_dir() else { return Ok(Overlay::new()) };
    // From here on, this handle's new blobs go to memory.
    let handle = repo.handle()?;
    let cannot = || "cannot read the work tree";
    let odb = handle.odb().git(cannot)?;
    odb.add_new_mempack_backend(1000).git(cannot)?;

    let mut options = DiffOptions::new();
    options
        .include_untracked(true)
        .recurse_untracked_dirs(true)
        .include_typechange(true)
        .ignore_submodules(true);
    if let Scope::Paths(paths) = scope {
        options.disable_pathspec_match(true);
        for path in paths {
            options.pathspec(path).git(cannot)?;
        }
    }
    let tree = handle.find_commit(head.0).and_then(|commit| commit.tree()).git(cannot)?;
    let diff = handle.diff_tree_to_workdir_with_index(Some(&tree), Some(&mut options)).git(cannot)?;

    let mut overlay = Overlay::new();
    for delta in diff.deltas() {
        let file = delta.new_file();
        let (Some(relative), Some(bytes)) = (file.path(), file.path_bytes()) else { continue };
        let (path, on_disk) = (path_text(bytes).into_owned(), work_dir.join(relative));
        let found = on_disk.symlink_metadata().ok().filter(|found| !found.is_dir());
        let Some(found) = found else {
            let sparse = |entry: git2::IndexEntry| {
                git2::IndexEntryExtendedFlag::from_bits_truncate(entry.flags_extended).is_skip_worktree()
            };
            // What is neither a file nor deleted is a repository inside this one.
            let was_tracked = !matches!(delta.status(), Delta::Untracked | Delta::Added);
            if was_tracked && !handle.index().git(cannot)?.get_path(relative, 0).is_some_and(sparse) {
                overlay.insert(path, None);
            }
            continue;
        };
        let cannot = || format!("cannot read {path}");
        let (id, size, content) = if found.len() > MAX_FILE_SIZE as u64 {
            let id = Oid::hash_file_ext(ObjectType::Blob, &on_disk, handle.object_format()).git(cannot)?;
            (id, found.len(), Content::OnDisk(on_disk))
        } else {
            let blob = handle.blob_path(&on_disk).and_then(|id| handle.find_blob(id)).git(cannot)?;
            (blob.id(), blob.size() as u64, Content::Filtered(blob.content().to_vec()))
        };
        let mode = if found.is_symlink() { Mode::Symlink } else { Mode::from_bits(file.mode().into()) };
        let entry = Entry { path: path.clone(), id: ObjectId(id), mode };
        overlay.insert(path, Some(Edit { entry, size, content }));
    }
    Ok(overlay)
}
