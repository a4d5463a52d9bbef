//! Getting hold of commits: from a clone that has them, else shallowly into a temporary repository.

use std::collections::BTreeMap;
use std::path::Path;

use git2::{AutotagOption, Direction, FetchOptions, ObjectFormat, Repository, RepositoryInitOptions};
use tempfile::TempDir;

use super::repo::{self, CommitId, GitContext, Repo};
use super::transport::{Connection, Remote};
use crate::error::{Context, Error, Result};

/// How many commits the server is told that we have. From 20 on, libgit2 takes a second round to tell it,
/// and does not expect a shallow fetch's answer to that.
const MAX_HAVES: usize = 16;
/// How much history is fetched at a time when it is walked.
const WALK_DEPTH: i32 = 32;

/// Commits with their trees, and no promise of their history. The clone is only ever read.
pub struct Objects {
    clone: Option<Repo>,
    own: Option<(TempDir, Repo)>,
    remote: Result<Remote>,
    connection: Option<Connection>,
    /// Commits that are here, so that the server sends only what differs from them. Newest last.
    present: Vec<CommitId>,
    refs: Option<BTreeMap<String, CommitId>>,
}

/// What a commit says of itself, whether its parents are here or not.
#[derive(Debug, Clone)]
pub struct Header {
    pub parents: Vec<CommitId>,
    pub subject: String,
}

impl Objects {
    /// `workspace` need not hold a clone, and an unknown `remote` matters only when something is missing.
    pub fn new(workspace: &Path, remote: Result<Remote>) -> Self {
        let clone = Repo::open(workspace).ok().filter(|clone| !is_partial(clone));
        let present = clone.iter().filter_map(|clone| clone.resolve("HEAD").ok()).collect();
        Self { clone, own: None, remote, connection: None, present, refs: None }
    }

    /// The repository that holds everything fetched so far.
    pub fn repo(&self) -> Result<&Repo> {
        let own = self.own.as_ref().map(|(_, repo)| repo);
        own.or(self.clone.as_ref()).ok_or_else(|| Error::new("no commit has been fetched"))
    }

    /// The merge base, if the clone has the whole history of both. Part of a history can give a wrong one.
    pub fn merge_base(&self, one: CommitId, other: CommitId) -> Option<CommitId> {
        let clone = self.clone.as_ref().filter(|clone| clone.handle().is_ok_and(|git| !git.is_shallow()))?;
        clone.merge_base(one, other).ok()
    }

    /// Makes sure that these commits are here, in at most one fetch.
    pub fn fetch(&mut self, commits: &[CommitId]) -> Result<()> {
        self.fetch_to_depth(commits, 1)
    }

    /// For walking back through history, which is fetched a stretch at a time.
    pub fn header(&mut self, commit: CommitId) -> Result<Header> {
        self.fetch_to_depth(&[commit], WALK_DEPTH)?;
        let found = self.repo()?.handle()?.find_commit(commit.0);
        let found = found.git(|| format!("cannot read commit {}", commit.short()))?;
        // libgit2 hides the parents of a shallow commit everywhere but in its text.
        let text = String::from_utf8_lossy(found.raw_header_bytes());
        let parents = text.lines().filter_map(|line| line.strip_prefix("parent ")).map(str::parse);
        let subject = String::from_utf8_lossy(found.summary_bytes().unwrap_or_default()).into_owned();
        Ok(Header { parents: parents.collect::<Result<_>>()?, subject })
    }

    /// The remote's branches and tags by their full names, with their commits. A clone's own may be out of date.
    pub fn refs(&mut self) -> Result<&BTreeMap<String, CommitId>> {
        let refs = match self.refs.take() {
            Some(refs) => refs,
            None => self.list_refs()?,
        };
        Ok(self.refs.insert(refs))
    }

    fn list_refs(&mut self) -> Result<BTreeMap<String, CommitId>> {
        let format = self.repo()?.handle()?.object_format();
        let (connection, repository) = self.connect(format)?;
        let listed = connection.with(&repository, |remote| {
            remote.connect(Direction::Fetch)?;
            // The commit of an annotated tag follows it as `NAME^{}`, and so takes its place.
            let wanted = |name: &str| name.starts_with("refs/heads/") || name.starts_with("refs/tags/");
            let refs = remote.list()?.iter().filter(|head| wanted(head.name()));
            Ok(refs
                .map(|head| (head.name().trim_end_matches("^{}").to_owned(), CommitId(head.oid())))
                .collect())
        });
        listed.git(|| "cannot list the repository's branches and tags").map_err(check_access)
    }

    fn has(&self, commit: CommitId) -> bool {
        self.repo().and_then(Repo::handle).is_ok_and(|git| git.find_commit(commit.0).is_ok())
    }

    fn fetch_to_depth(&mut self, commits: &[CommitId], depth: i32) -> Result<()> {
        let (here, mut missing): (Vec<_>, Vec<_>) = commits.iter().partition(|&&commit| self.has(commit));
        self.remember(&here);
        missing.sort_unstable();
        missing.dedup();
        let Some(first) = missing.first() else { return Ok(()) };
        let _stage = tracing::info_span!("fetch").entered();
        let names: Vec<_> = missing.iter().map(CommitId::to_string).collect();
        let cannot =
            || format!("cannot fetch {}", missing.iter().map(|id| id.short()).collect::<Vec<_>>().join(", "));
        let format = if names[0].len() == 64 { ObjectFormat::Sha256 } else { ObjectFormat::Sha1 };
        let (connection, repository) = self.connect(format).map_err(|error| Error {
            message: format!("cannot fetch {}: {}", first.short(), error.message),
            ..error
        })?;
        let fetched = connection.with(&repository, |remote| {
            let mut options = FetchOptions::new();
            remote.download(&names, Some(options.depth(depth).download_tags(AutotagOption::None)))
        });
        fetched.git(cannot).map_err(check_access)?;
        if !missing.iter().all(|&commit| self.has(commit)) {
            return Err(Error::new(format!("{}: the server did not send it", cannot())));
        }
        self.remember(&missing);
        Ok(())
    }

    fn remember(&mut self, commits: &[CommitId]) {
        for &commit in commits {
            self.present.retain(|&other| other != commit);
            self.present.push(commit);
        }
        self.present.drain(..self.present.len().saturating_sub(MAX_HAVES));
    }

    /// The connection, and our repository with a ref and a shallow mark on each commit that is present.
    fn connect(&mut self, format: ObjectFormat) -> Result<(Connection, Repository)> {
        let connection = match &self.connection {
            Some(connection) => connection.clone(),
            None => self.connection.insert(Connection::new(self.remote.clone()?)?).clone(),
        };
        if self.own.is_none() {
            self.own = Some(self.create(format)?);
        }
        let present: Vec<_> = self.present.iter().copied().filter(|&commit| self.has(commit)).collect();
        let own = self.repo()?;
        let cannot = || "cannot prepare the temporary repository";
        let marks: String = present.iter().map(|commit| format!("{commit}\n")).collect();
        std::fs::write(own.git_dir().join("shallow"), marks).context(cannot)?;
        let repository = own.new_handle()?;
        for (index, commit) in present.iter().enumerate() {
            repository.reference(&format!("refs/present/{index}"), commit.0, true, "").git(cannot)?;
        }
        Ok((connection, repository))
    }

    fn create(&self, format: ObjectFormat) -> Result<(TempDir, Repo)> {
        repo::configure();
        let cannot = || "cannot make a temporary repository";
        let dir = temporary_folder()
            .context(cannot)
            .map_err(|error| error.help("set TMPDIR to a folder that can be written"))?;
        let mut options = RepositoryInitOptions::new();
        Repository::init_opts(dir.path(), options.bare(true).external_template(false).object_format(format))
            .git(cannot)?;
        if let Some(clone) = self.clone.as_ref().map(Repo::handle).transpose()?
            && clone.object_format() == format
        {
            let borrowed = format!("{}\n", clone.commondir().join("objects").display());
            std::fs::write(dir.path().join("objects/info/alternates"), borrowed).context(cannot)?;
        }
        let repo = Repo::open(dir.path())?;
        Ok((dir, repo))
    }
}

/// In a container whose root is read-only, the runner's own folders can still be written.
fn temporary_folder() -> std::io::Result<TempDir> {
    let within = |folder: std::path::PathBuf| tempfile::Builder::new().prefix("opgate-").tempdir_in(folder);
    within(std::env::temp_dir()).or_else(|error| {
        let others = ["RUNNER_TEMP", "HOME"].into_iter().filter_map(std::env::var_os);
        others.map(|folder| within(folder.into())).find(Result::is_ok).unwrap_or(Err(error))
    })
}

/// A partial clone has commits without their files, so its having a commit proves nothing.
fn is_partial(clone: &Repo) -> bool {
    let Ok(git) = clone.handle() else { return true };
    let packs = std::fs::read_dir(git.commondir().join("objects/pack"));
    let promises = |pack: std::fs::DirEntry| pack.path().extension().is_some_and(|end| end == "promisor");
    let configured = || -> Result<bool, git2::Error> {
        Ok(git
            .config()?
            .entries(Some(r"^remote\..*\.promisor$|^extensions\.partialclone$"))?
            .next()
            .is_some())
    };
    packs.into_iter().flatten().flatten().any(promises) || configured().unwrap_or(true)
}

fn check_access(error: Error) -> Error {
    error.help("check that the token may read the repository's contents, and run again")
}
