//! A repository that threads can share: opening it, and naming its commits.

use std::fmt;
use std::path::Path;
use std::str::FromStr;

use git2::{Oid, Repository};
use thread_local::ThreadLocal;

use super::open::Address;
use crate::error::{Context, Error, ErrorKind, Result};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct CommitId(pub(super) Oid);

impl CommitId {
    /// The first ten digits, for people.
    pub fn short(self) -> String {
        self.to_string()[..10].to_owned()
    }

    pub(super) fn format(self) -> git2::ObjectFormat {
        if self.0.as_bytes().len() == 32 { git2::ObjectFormat::Sha256 } else { git2::ObjectFormat::Sha1 }
    }
}

impl fmt::Display for CommitId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Takes a whole SHA-1 or SHA-256 id, never a prefix.
impl FromStr for CommitId {
    type Err = Error;

    fn from_str(digits: &str) -> Result<Self> {
        let invalid = || Error::new(format!("`{digits}` is not a full commit id"));
        let format = match digits.len() {
            40 => git2::ObjectFormat::Sha1,
            64 => git2::ObjectFormat::Sha256,
            _ => return Err(invalid()),
        };
        Oid::from_str_ext(digits, format).map(Self).map_err(|_| invalid())
    }
}

/// A libgit2 handle cannot be shared, so each thread opens its own on first use.
pub struct Repo {
    address: Address,
    handles: ThreadLocal<Repository>,
}

impl Repo {
    /// Opens the repository that holds `dir`.
    pub fn open(dir: &Path) -> Result<Self> {
        let address = Address::find(dir).map_err(|error| {
            Error::new(format!("cannot open a git repository at {}: {}", dir.display(), error.message()))
                .help("run opgate inside a clone, or name one with --repo")
        })?;
        Ok(Self { address, handles: ThreadLocal::new() })
    }

    pub fn git_dir(&self) -> &Path {
        &self.address.git_dir
    }

    /// The top of the work tree, unless the repository is bare.
    pub fn work_dir(&self) -> Option<&Path> {
        self.address.work_dir.as_deref()
    }

    pub(super) fn handle(&self) -> Result<&Repository> {
        self.handles.get_or_try(|| self.new_handle())
    }

    pub(super) fn new_handle(&self) -> Result<Repository> {
        self.address.open().git(|| format!("cannot open {}", self.git_dir().display()))
    }

    /// The commit that a branch, tag, id or expression such as `HEAD^` names.
    pub fn resolve(&self, name: &str) -> Result<CommitId> {
        let commit = self.handle()?.revparse_single(name).and_then(|object| object.peel_to_commit());
        let commit = commit.git(|| format!("cannot find the revision `{name}`"));
        commit
            .map(|commit| CommitId(commit.id()))
            .map_err(|error| error.help("check its spelling, or fetch it"))
    }

    /// The commits that the work tree's next commit will follow: `HEAD`, and what is being merged into it.
    pub fn work_tree_parents(&self) -> Result<Vec<CommitId>> {
        let mut parents = vec![self.resolve("HEAD").map_err(|error| error.help("make a first commit"))?];
        let merging = self.new_handle()?.mergehead_foreach(|&commit| {
            parents.push(CommitId(commit));
            true
        });
        match merging {
            Err(error) if error.code() == git2::ErrorCode::NotFound => {}
            other => other.git(|| "cannot read the merge in progress")?,
        }
        Ok(parents)
    }

    /// Where `target` and a merge of `heads` last met.
    pub fn merge_bases(&self, target: CommitId, heads: &[CommitId]) -> Result<MergeBases> {
        let ids: Vec<Oid> = [target].iter().chain(heads).map(|commit| commit.0).collect();
        let cannot = || {
            let heads: Vec<_> = heads.iter().map(|head| head.short()).collect();
            format!("cannot find the merge base of {} and {}", target.short(), heads.join(", "))
        };
        let found = self.handle()?.merge_bases_many(&ids).git(cannot).and_then(|found| {
            MergeBases::of(found.iter().copied().map(CommitId)).ok_or_else(|| Error::new(cannot()))
        });
        found.map_err(|error| error.help("in a shallow clone, run `git fetch --unshallow` first"))
    }
}

/// The newest commits that two histories share. There is one, unless each side has merged the other.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct MergeBases(Vec<CommitId>);

impl MergeBases {
    /// `None` if there is no commit. The order is that of the ids, so that it does not depend on who found them.
    pub fn of(commits: impl IntoIterator<Item = CommitId>) -> Option<Self> {
        let mut commits: Vec<_> = commits.into_iter().collect();
        commits.sort_unstable();
        commits.dedup();
        if commits.is_empty() { None } else { Some(Self(commits)) }
    }

    /// For what can be shown of only one.
    pub fn first(&self) -> CommitId {
        self.0[0]
    }

    pub fn all(&self) -> &[CommitId] {
        &self.0
    }
}

impl From<CommitId> for MergeBases {
    fn from(commit: CommitId) -> Self {
        Self(vec![commit])
    }
}

/// [`Context`] without the class and code numbers that libgit2's errors display.
pub(super) trait GitContext<T> {
    fn git<S: fmt::Display>(self, doing: impl FnOnce() -> S) -> Result<T>;
}

impl<T> GitContext<T> for Result<T, git2::Error> {
    fn git<S: fmt::Display>(self, doing: impl FnOnce() -> S) -> Result<T> {
        self.map_err(|error| error.message().to_owned())
            .context(doing)
            .map_err(|error| error.of_kind(ErrorKind::Repository))
    }
}
