//! Finding a repository as git does: from a folder, or from the variables that git gives its hooks.

use std::path::{Path, PathBuf};
use std::sync::Once;

use git2::{Repository, RepositoryOpenFlags};

const NO_CEILINGS: [&Path; 0] = [];

/// The extensions that git has and libgit2 does not list. None changes how an object or a ref is read.
const HARMLESS_EXTENSIONS: [&str; 4] =
    ["noop-v1", "partialclone", "compatobjectformat", "submodulepathconfig"];

/// Where a repository is. This is enough to open it again on another thread.
#[derive(Debug, Clone)]
pub(super) struct Address {
    pub git_dir: PathBuf,
    /// The top of the work tree, unless the repository is bare.
    pub work_dir: Option<PathBuf>,
    /// Whether `GIT_INDEX_FILE`, `GIT_OBJECT_DIRECTORY` and their kin are about this repository.
    follows_variables: bool,
}

impl Address {
    /// The repository that holds `dir`.
    ///
    /// Git's variables describe the repository of the current folder. A command in a hook may well name another one,
    /// and that one must not be read with the hook's index or objects.
    pub fn find(dir: &Path) -> Result<Self, git2::Error> {
        configure();
        let here = Path::new(".");
        if is_same_folder(dir, here) {
            return Self::of_variables();
        }
        let named = Self::search(dir, false)?;
        match Self::of_variables() {
            Ok(current) if is_same_folder(&current.git_dir, &named.git_dir) => Ok(current),
            _ => Ok(named),
        }
    }

    fn search(dir: &Path, follows_variables: bool) -> Result<Self, git2::Error> {
        let found = Repository::open_ext(dir, RepositoryOpenFlags::CROSS_FS, NO_CEILINGS)?;
        let work_dir = found.workdir().map(Path::to_owned);
        Ok(Self { git_dir: found.path().to_owned(), work_dir, follows_variables })
    }

    /// libgit2 can read `GIT_DIR` and `GIT_WORK_TREE` itself, but it takes a relative work tree to start at the git
    /// folder, and ignores one for a bare repository. Git does neither.
    fn of_variables() -> Result<Self, git2::Error> {
        let cannot = |error: std::io::Error| git2::Error::from_str(&error.to_string());
        let here = Path::new(".").canonicalize().map_err(cannot)?;
        let mut address = match path_variable("GIT_DIR") {
            None => Self::search(&here, true)?,
            Some(git_dir) => {
                let flags = RepositoryOpenFlags::NO_SEARCH;
                let found = Repository::open_ext(here.join(git_dir), flags, NO_CEILINGS)?;
                let is_configured = found.config()?.get_path("core.worktree").is_ok();
                // Away from the repository's own work tree, git takes the current folder for one.
                let work_dir = found.workdir().map(|usual| {
                    if is_configured || here.starts_with(usual) { usual.to_owned() } else { here.clone() }
                });
                Self { git_dir: found.path().to_owned(), work_dir, follows_variables: true }
            }
        };
        if let Some(work_dir) = path_variable("GIT_WORK_TREE") {
            address.work_dir = Some(work_dir.canonicalize().map_err(cannot)?);
        }
        Ok(address)
    }

    pub fn open(&self) -> Result<Repository, git2::Error> {
        let mut flags = RepositoryOpenFlags::NO_SEARCH | RepositoryOpenFlags::BARE;
        flags.set(RepositoryOpenFlags::FROM_ENV, self.follows_variables);
        let mut handle = Repository::open_ext(&self.git_dir, flags, NO_CEILINGS)?;
        if let Some(work_dir) = &self.work_dir {
            handle.set_workdir(work_dir, false)?;
        }
        // `GIT_NAMESPACE` is for serving refs. Git's other commands see all of them.
        handle.remove_namespace()?;
        Ok(handle)
    }
}

fn path_variable(name: &str) -> Option<PathBuf> {
    std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

fn is_same_folder(one: &Path, other: &Path) -> bool {
    matches!((one.canonicalize(), other.canonicalize()), (Ok(one), Ok(other)) if one == other)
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
        let _ = git2::opts::set_extensions(&HARMLESS_EXTENSIONS.map(str::to_owned));
    });
}
