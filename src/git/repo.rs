//! A repository that threads can share: opening it, and naming its commits.

use std::fmt;
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Once;

use git2::{Oid, Repository, RepositoryOpenFlags};
use thread_local::ThreadLocal;

use crate::error::{Context, Error, Result};

const NO_CEILINGS: [&Path; 0] = [];

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct CommitId(pub(super) Oid);

impl CommitId {
    /// The first ten digits, for people.
    pub fn short(self) -> String {
        self.to_string()[..10].to_owned()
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
    git_dir: PathBuf,
    work_dir: Option<PathBuf>,
    handles: ThreadLocal<Repository>,
}

impl Repo {
    /// Opens the repository that holds `dir`.
    pub fn open(dir: &Path) -> Result<Self> {
        configure();
        let handle =
            Repository::open_ext(dir, RepositoryOpenFlags::CROSS_FS, NO_CEILINGS).map_err(|error| {
                Error::new(format!("cannot open a git repository at {}: {}", dir.display(), error.message()))
                    .help("run opgate inside a clone, or name one with --repo")
            })?;
        let (git_dir, work_dir) = (handle.path().to_owned(), handle.workdir().map(Path::to_owned));
        let handles = ThreadLocal::new();
        handles.get_or(|| handle);
        Ok(Self { git_dir, work_dir, handles })
    }

    /// For a command's one repository: closing it would free its caches piece by piece, just before the process ends.
    pub fn until_exit(self) -> ManuallyDrop<Self> {
        ManuallyDrop::new(self)
    }

    pub fn git_dir(&self) -> &Path {
        &self.git_dir
    }

    /// The top of the work tree, unless the repository is bare.
    pub fn work_dir(&self) -> Option<&Path> {
        self.work_dir.as_deref()
    }

    pub(super) fn handle(&self) -> Result<&Repository> {
        self.handles.get_or_try(|| self.new_handle())
    }

    pub(super) fn new_handle(&self) -> Result<Repository> {
        let cannot = || format!("cannot open {}", self.git_dir.display());
        let mut handle = Repository::open(&self.git_dir).git(cannot)?;
        // A git folder that is kept apart does not say where its work tree is.
        if let Some(work_dir) = self.work_dir().filter(|&work_dir| handle.workdir() != Some(work_dir)) {
            handle.set_workdir(work_dir, false).git(cannot)?;
        }
        Ok(handle)
    }

    /// The commit that a branch, tag, id or expression such as `HEAD^` names.
    pub fn resolve(&self, name: &str) -> Result<CommitId> {
        let commit = self.handle()?.revparse_single(name).and_then(|object| object.peel_to_commit());
        let commit = commit.git(|| format!("cannot find the revision `{name}`"));
        commit
            .map(|commit| CommitId(commit.id()))
            .map_err(|error| error.help("check its spelling, or fetch it"))
    }

    pub fn merge_base(&self, one: CommitId, other: CommitId) -> Result<CommitId> {
        let found = self.handle()?.merge_base(one.0, other.0);
        let found =
            found.git(|| format!("cannot find the merge base of {} and {}", one.short(), other.short()));
        found
            .map(CommitId)
            .map_err(|error| error.help("in a shallow clone, run `git fetch --unshallow` first"))
    }

    /// The name of the default branch of `upstream`, else of `origin`, else the local one.
    pub fn default_branch(&self) -> Result<String> {
        let handle = self.handle()?;
        let configured = handle.config().and_then(|config| config.get_string("init.defaultBranch")).ok();
        let usual = ["HEAD", "main", "master", "develop", "trunk"].into_iter().chain(configured.as_deref());
        ["refs/remotes/upstream", "refs/remotes/origin", "refs/heads"]
            .into_iter()
            .flat_map(|prefix| usual.clone().map(move |branch| format!("{prefix}/{branch}")))
            .find_map(|name| {
                Some(handle.find_reference(&name).ok()?.resolve().ok()?.shorthand().ok()?.to_owned())
            })
            .ok_or_else(|| {
                Error::new("cannot tell which branch is the default").help("name the target with --base")
            })
    }
}

#[expect(unsafe_code, reason = "libgit2's options are process-wide")]
pub(super) fn configure() {
    static ONCE: Once = Once::new();
    // SAFETY: this runs once, before any thread has opened a repository. With these arguments no call can fail.
    ONCE.call_once(|| unsafe {
        // Objects were hashed when they were fetched. Hashing again costs more than inflating.
        git2::opts::strict_hash_verification(false);
        // By default a folder of over 100 files is inflated again for each look into it.
        let _ = git2::opts::set_cache_object_limit(git2::ObjectType::Tree, 64 << 20);
        // Git refuses another user's repository because its config can name programs to run. libgit2 runs
        // none for what we do, and CI mounts the workspace under another uid.
        let _ = git2::opts::set_verify_owner_validation(false);
    });
}

/// [`Context`] without the class and code numbers that libgit2's errors display.
pub(super) trait GitContext<T> {
    fn git<S: fmt::Display>(self, doing: impl FnOnce() -> S) -> Result<T>;
}

impl<T> GitContext<T> for Result<T, git2::Error> {
    fn git<S: fmt::Display>(self, doing: impl FnOnce() -> S) -> Result<T> {
        self.map_err(|error| error.message().to_owned()).context(doing)
    }
}
