//! Adopting a policy: writing a first one, checking it, and trying it on history.

mod application;
mod codeowners;
mod draft;
mod init;
mod releases;
mod replay;
mod validate;
mod workflows;

use std::path::Path;

pub use init::{Adopted, Workflows, init};
pub use replay::{Replay, Trial};
pub use validate::{Validation, validate};

use crate::error::Result;
use crate::git::{CommitId, Repo, Revision, Scope};
use crate::policy::ActivePolicy;

/// The policy that is being worked on: `file`, else the work tree's, else in a bare repository `commit`'s.
pub fn draft_policy(repo: &Repo, commit: CommitId, file: Option<&Path>) -> Result<Option<ActivePolicy>> {
    match (file, repo.work_dir()) {
        (Some(file), _) => ActivePolicy::from_file(file).map(Some),
        (None, Some(root)) => ActivePolicy::find(&Revision::folder(root), None),
        (None, None) => ActivePolicy::load(repo, commit, None),
    }
}

/// The files that git would track, or before the first commit all that is on disk.
pub fn work_tree<'r>(repo: &'r Repo, root: &Path) -> Result<Revision<'r>> {
    match repo.resolve("HEAD") {
        Ok(_) => Revision::work_tree(repo, Scope::Everything),
        Err(_) => Ok(Revision::folder(root)),
    }
}
