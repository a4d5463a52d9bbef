//! Bare repositories that last for one run, and their removal when a signal ends it.

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use git2::{ObjectFormat, Repository, RepositoryInitOptions};
use tempfile::TempDir;

use super::open;
use super::repo::GitContext;
use crate::error::{Context, Result};

/// The folders that exist now.
static FOLDERS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// The folder of an empty repository, removed when this is dropped.
pub(super) struct Temporary(TempDir);

impl Temporary {
    pub fn new(format: ObjectFormat) -> Result<Self> {
        open::configure();
        let cannot = || "cannot make a temporary repository";
        let folder = temporary_folder()
            .context(cannot)
            .map_err(|error| error.help("set TMPDIR to a folder that can be written"))?;
        FOLDERS.lock().unwrap_or_else(PoisonError::into_inner).push(folder.path().to_owned());
        let this = Self(folder);
        let mut options = RepositoryInitOptions::new();
        Repository::init_opts(this.path(), options.bare(true).external_template(false).object_format(format))
            .git(cannot)?;
        Ok(this)
    }

    pub fn path(&self) -> &std::path::Path {
        self.0.path()
    }
}

impl Drop for Temporary {
    fn drop(&mut self) {
        FOLDERS.lock().unwrap_or_else(PoisonError::into_inner).retain(|folder| folder != self.0.path());
    }
}

/// For a process that is about to exit without unwinding.
pub fn remove_temporary_repositories() {
    for folder in FOLDERS.lock().unwrap_or_else(PoisonError::into_inner).iter() {
        // A fetch on another thread may add a file while the first try is under way.
        let _ = std::fs::remove_dir_all(folder).or_else(|_| std::fs::remove_dir_all(folder));
    }
}

/// In a container whose root is read-only, the runner's own folders can still be written.
fn temporary_folder() -> std::io::Result<TempDir> {
    let within = |folder: PathBuf| tempfile::Builder::new().prefix("opgate-").tempdir_in(folder);
    within(std::env::temp_dir()).or_else(|error| {
        let others = ["RUNNER_TEMP", "HOME"].into_iter().filter_map(std::env::var_os);
        others.map(|folder| within(folder.into())).find(Result::is_ok).unwrap_or(Err(error))
    })
}
