//! The uncommitted changes of a work tree. Nothing is written to the repository, and no link is followed.

use std::collections::BTreeMap;
use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use git2::{Delta, DiffDelta, DiffOptions, Index, Repository};

use super::on_disk::{Disk, DiskFile};
use super::repo::{CommitId, GitContext, Repo};
use super::revision::{Entry, Mode, ObjectId, path_text};
use crate::error::{Error, Result};

/// Where to look for uncommitted changes. Files outside it are not even statted.
#[derive(Debug, Clone, Copy)]
pub enum Scope<'a> {
    Everything,
    /// These files and folders.
    Paths(&'a [&'a str]),
}

/// What is laid over the commit that is checked out.
pub(super) struct WorkTree<'r> {
    /// By path; `None` is a deletion.
    pub edits: BTreeMap<String, Option<Edit>>,
    pub disk: Disk<'r>,
    /// Whether a file that git knows of differs from the commit.
    pub has_tracked_edits: bool,
}

pub(super) struct Edit {
    pub entry: Entry,
    /// `None` for what is staged as it is, and so can be read from git.
    pub file: Option<DiskFile>,
}

impl<'r> WorkTree<'r> {
    pub fn read(repo: &'r Repo, work_dir: &Path, head: CommitId, scope: Scope<'_>) -> Result<Self> {
        let handle = repo.handle()?;
        let cannot = || "cannot read the work tree";
        let index = read_index(handle)?;
        let mut options = diff_options(scope).git(cannot)?;
        let mut this = Self { edits: BTreeMap::new(), disk: Disk::new(repo), has_tracked_edits: false };

        // The index comes first. It alone has what a merge changed in a submodule, or outside a sparse checkout.
        let tree = handle.find_commit(head.0).and_then(|commit| commit.tree()).git(cannot)?;
        let staged = handle.diff_tree_to_index(Some(&tree), Some(&index), Some(&mut options)).git(cannot)?;
        staged.deltas().for_each(|delta| this.add_staged(&delta));

        options.include_untracked(true).recurse_untracked_dirs(true).ignore_submodules(true);
        let unstaged = handle.diff_index_to_workdir(Some(&index), Some(&mut options)).git(cannot)?;
        for delta in unstaged.deltas() {
            this.add_unstaged(&delta, work_dir, &index)?;
        }
        Ok(this)
    }

    fn add_staged(&mut self, delta: &DiffDelta<'_>) {
        let file = delta.new_file();
        let path = path_text(file.path_bytes().unwrap_or_default()).into_owned();
        let edit = match delta.status() {
            // The work tree says what has become of it.
            Delta::Conflicted => return,
            Delta::Deleted => None,
            _ => {
                let mode = Mode::from_bits(file.mode().into());
                Some(Edit {
                    entry: Entry { path: path.clone(), id: Some(ObjectId(file.id())), mode },
                    file: None,
                })
            }
        };
        self.edits.insert(path, edit);
        self.has_tracked_edits = true;
    }

    fn add_unstaged(&mut self, delta: &DiffDelta<'_>, work_dir: &Path, index: &Index) -> Result<()> {
        let (Some(relative), Some(bytes)) = (delta.new_file().path(), delta.new_file().path_bytes()) else {
            return Ok(());
        };
        let path = path_text(bytes).into_owned();
        let is_tracked = delta.status() != Delta::Untracked;
        let Some((on_disk, found)) = find_file(work_dir, relative) else {
            // What is untracked and no file is a repository inside this one.
            if is_tracked && !is_outside_sparse_checkout(index, relative) {
                self.edits.insert(path, None);
                self.has_tracked_edits = true;
            }
            return Ok(());
        };
        let mode =
            if found.is_symlink() { Mode::Symlink } else { Mode::from_bits(delta.new_file().mode().into()) };
        let file = DiskFile { relative: relative.to_owned(), on_disk, found, stored: OnceLock::new() };
        if is_tracked {
            // libgit2 runs no filter, so to it a file in Git LFS has changed as soon as it is touched.
            let is_same_mode = delta.old_file().mode() == delta.new_file().mode();
            if is_same_mode && self.disk.id(&file)? == ObjectId(delta.old_file().id()) {
                return Ok(());
            }
            self.has_tracked_edits = true;
        }
        let entry = Entry { path: path.clone(), id: None, mode };
        self.edits.insert(path, Some(Edit { entry, file: Some(file) }));
        Ok(())
    }
}

fn read_index(handle: &Repository) -> Result<Index> {
    handle.index().map_err(|error| {
        let (kind, command) = match error.message() {
            message if message.contains("'sdir'") => {
                ("sparse", "git sparse-checkout reapply --no-sparse-index")
            }
            message if message.contains("'link'") => {
                ("split", "git config core.splitIndex false && git update-index --no-split-index")
            }
            message => return Error::new(format!("cannot read git's index: {message}")),
        };
        Error::new(format!("uncommitted changes cannot be read from a {kind} index"))
            .help(format!("run `{command}`, or check what is committed with `opgate check --head HEAD`"))
    })
}

fn diff_options(scope: Scope<'_>) -> Result<DiffOptions, git2::Error> {
    let mut options = DiffOptions::new();
    options.include_typechange(true);
    if let Scope::Paths(paths) = scope {
        options.disable_pathspec_match(true);
        for path in paths {
            options.pathspec(path)?;
        }
    }
    Ok(options)
}

/// The file or link at `relative`. There is none if a folder above it has become a link, whatever lies behind that.
fn find_file(work_dir: &Path, relative: &Path) -> Option<(PathBuf, Metadata)> {
    let is_folder =
        |folder: &Path| work_dir.join(folder).symlink_metadata().is_ok_and(|found| found.is_dir());
    let mut folders = relative.ancestors().skip(1).filter(|folder| !folder.as_os_str().is_empty());
    if !folders.all(is_folder) {
        return None;
    }
    let on_disk = work_dir.join(relative);
    let found = on_disk.symlink_metadata().ok()?;
    if found.is_file() || found.is_symlink() { Some((on_disk, found)) } else { None }
}

fn is_outside_sparse_checkout(index: &Index, relative: &Path) -> bool {
    index.get_path(relative, 0).is_some_and(|entry| {
        git2::IndexEntryExtendedFlag::from_bits_truncate(entry.flags_extended).is_skip_worktree()
    })
}
