//! Getting hold of commits: from a clone that has them, else shallowly into a temporary repository.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::rc::Rc;

use git2::{AutotagOption, Direction, FetchOptions, ObjectFormat, Repository};

use super::graph::Graph;
use super::history::Header;
use super::repo::{CommitId, GitContext, MergeBases, Repo};
use super::revision::Revision;
use super::tags::{History, Tag};
use super::temporary::Temporary;
use super::transport::{Connection, Remote};
use crate::error::{Context, Error, ErrorKind, Result};

/// How many commits the server is told that we have. From 20 on, libgit2 takes a second round to tell it,
/// and does not expect a shallow fetch's answer to that.
const MAX_HAVES: usize = 16;
/// How much history is fetched at a time when it is walked.
const WALK_DEPTH: i32 = 32;
/// The same in the search for a release, and how many such fetches a run may make.
const SEARCH_DEPTH: i32 = 256;
const MAX_SEARCH_FETCHES: usize = 4;

/// Branches and tags by their full names, with their commits.
pub type Refs = BTreeMap<String, CommitId>;

/// Commits with their trees, and no promise of their history. The clone is only ever read.
pub struct Objects {
    clone: Option<Repo>,
    own: OnceCell<(Temporary, Repo)>,
    graph: OnceCell<Graph>,
    remote: Result<Remote>,
    connection: OnceCell<Connection>,
    /// Commits that are here, so that the server sends only what differs from them. Newest last.
    present: RefCell<Vec<CommitId>>,
    refs: RefCell<Option<Rc<Refs>>>,
    search_fetches: Cell<usize>,
}

impl Objects {
    /// `workspace` need not hold a clone, and an unknown `remote` matters only when something is missing.
    pub fn new(workspace: &Path, remote: Result<Remote>) -> Self {
        let clone = Repo::open(workspace).ok().filter(|clone| !is_partial(clone));
        let present = clone.iter().filter_map(|clone| clone.resolve("HEAD").ok()).collect();
        Self {
            clone,
            own: OnceCell::new(),
            graph: OnceCell::new(),
            remote,
            connection: OnceCell::new(),
            present: RefCell::new(present),
            refs: RefCell::new(None),
            search_fetches: Cell::new(0),
        }
    }

    /// The repository that holds everything fetched so far.
    pub fn repo(&self) -> Result<&Repo> {
        let own = self.own.get().map(|(_, repo)| repo);
        own.or(self.clone.as_ref()).ok_or_else(|| Error::new("no commit has been fetched"))
    }

    /// The merge bases, if the whole history of both is here. Part of a history can give a wrong one.
    pub fn merge_bases(&self, tip: CommitId, head: CommitId) -> Option<MergeBases> {
        self.whole_histories().find_map(|repo| repo.merge_bases(tip, &[head]).ok())
    }

    /// The messages of the commits that `head` has and `base` has not, under the same condition.
    pub fn commit_messages(&self, base: CommitId, head: CommitId) -> Option<Vec<String>> {
        self.whole_histories().find_map(|repo| repo.commit_messages(base, head).ok()?)
    }

    pub fn has_history(&self, commit: CommitId) -> bool {
        self.whole_histories().any(|repo| repo.handle().is_ok_and(|git| git.find_commit(commit.0).is_ok()))
    }

    fn whole_histories(&self) -> impl Iterator<Item = &Repo> {
        let clone = self.clone.as_ref().filter(|clone| clone.handle().is_ok_and(|git| !git.is_shallow()));
        clone.into_iter().chain(self.graph.get().map(|graph| &graph.repo))
    }

    /// Fetches the whole history of these commits, without files.
    pub fn fetch_history(&self, commits: &[CommitId]) -> Result<()> {
        let Some(first) = commits.first() else { return Ok(()) };
        let _stage = tracing::info_span!("history").entered();
        let graph = match self.graph.get() {
            Some(graph) => graph,
            None => {
                let graph = Graph::new(first.format())?;
                self.graph.get_or_init(|| graph)
            }
        };
        graph.fetch(&self.connection()?, commits).map_err(check_access)
    }

    /// Makes sure that these commits are here, in at most one fetch.
    pub fn fetch(&self, commits: &[CommitId]) -> Result<()> {
        self.fetch_to_depth(commits, 1)
    }

    /// For walking back through history, which is fetched a stretch at a time.
    pub fn fetch_header(&self, commit: CommitId) -> Result<Header> {
        self.fetch_to_depth(&[commit], WALK_DEPTH)?;
        self.repo()?
            .header(commit)?
            .ok_or_else(|| Error::new(format!("cannot read commit {}", commit.short())))
    }

    /// The remote's, since a clone's own may be out of date. `like` is any commit of the repository.
    pub fn refs(&self, like: CommitId) -> Result<Rc<Refs>> {
        self.refs_in(like.format())
    }

    fn refs_in(&self, format: ObjectFormat) -> Result<Rc<Refs>> {
        if let Some(refs) = self.refs.borrow().clone() {
            return Ok(refs);
        }
        let refs = Rc::new(self.list_refs(format)?);
        self.refs.replace(Some(refs.clone()));
        Ok(refs)
    }

    /// The remote's tags. `like` is any commit of the repository.
    pub fn remote_tags(&self, like: CommitId) -> Result<Vec<Tag>> {
        Ok(tags_among(&*self.refs(like)?))
    }

    /// Lets a long run ask again for what it may have seen too early: the refs, and more history.
    pub fn start_afresh(&self) {
        self.refs.take();
        self.search_fetches.set(0);
    }

    fn list_refs(&self, format: ObjectFormat) -> Result<Refs> {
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

    fn fetch_to_depth(&self, commits: &[CommitId], depth: i32) -> Result<()> {
        let (here, mut missing): (Vec<_>, Vec<_>) = commits.iter().partition(|&&commit| self.has(commit));
        self.remember(&here);
        missing.sort_unstable();
        missing.dedup();
        let Some(first) = missing.first() else { return Ok(()) };
        let _stage = tracing::info_span!("fetch").entered();
        let names: Vec<_> = missing.iter().map(CommitId::to_string).collect();
        let cannot =
            || format!("cannot fetch {}", missing.iter().map(|id| id.short()).collect::<Vec<_>>().join(", "));
        let (connection, repository) = self.connect(first.format()).map_err(|error| Error {
            message: format!("cannot fetch {}: {}", first.short(), error.message),
            ..error
        })?;
        let fetched = connection.with(&repository, |remote| {
            let mut options = FetchOptions::new();
            remote.download(&names, Some(options.depth(depth).download_tags(AutotagOption::None)))
        });
        fetched.git(cannot).map_err(check_access)?;
        if !missing.iter().all(|&commit| self.has(commit)) {
            return Err(
                Error::new(format!("{}: the server did not send it", cannot())).of_kind(ErrorKind::Remote)
            );
        }
        self.remember(&missing);
        Ok(())
    }

    fn remember(&self, commits: &[CommitId]) {
        let mut present = self.present.borrow_mut();
        for &commit in commits {
            present.retain(|&other| other != commit);
            present.push(commit);
        }
        let excess = present.len().saturating_sub(MAX_HAVES);
        present.drain(..excess);
    }

    fn connection(&self) -> Result<Connection> {
        if let Some(connection) = self.connection.get() {
            return Ok(connection.clone());
        }
        let connection = Connection::new(self.remote.clone()?)?;
        Ok(self.connection.get_or_init(|| connection).clone())
    }

    /// The connection, and our repository with a ref and a shallow mark on each commit that is present.
    fn connect(&self, format: ObjectFormat) -> Result<(Connection, Repository)> {
        let connection = self.connection()?;
        if self.own.get().is_none() {
            let own = self.create(format)?;
            self.own.get_or_init(|| own);
        }
        let present: Vec<_> =
            self.present.borrow().iter().copied().filter(|&commit| self.has(commit)).collect();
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

    fn create(&self, format: ObjectFormat) -> Result<(Temporary, Repo)> {
        let dir = Temporary::new(format)?;
        if let Some(clone) = self.clone.as_ref().map(Repo::handle).transpose()?
            && clone.object_format() == format
        {
            let borrowed = format!("{}\n", clone.commondir().join("objects").display());
            std::fs::write(dir.path().join("objects/info/alternates"), borrowed)
                .context(|| "cannot make a temporary repository")?;
        }
        let repo = Repo::open(dir.path())?;
        Ok((dir, repo))
    }
}

impl History for Objects {
    fn tags(&self) -> Result<Vec<Tag>> {
        Ok(tags_among(&*self.refs_in(self.repo()?.handle()?.object_format())?))
    }

    fn header(&self, commit: CommitId) -> Result<Option<Header>> {
        if !self.has(commit) && self.search_fetches.get() < MAX_SEARCH_FETCHES {
            self.search_fetches.update(|count| count + 1);
            self.fetch_to_depth(&[commit], SEARCH_DEPTH)?;
        }
        self.repo()?.header(commit)
    }

    /// What follows a commit cannot be fetched without naming it.
    fn containing(&self, commit: CommitId, tips: &[CommitId]) -> Result<BTreeSet<CommitId>> {
        Ok(tips.iter().copied().filter(|&tip| tip == commit).collect())
    }

    fn revision(&self, commit: CommitId) -> Result<Revision<'_>> {
        self.fetch(&[commit])?;
        Revision::commit(self.repo()?, commit)
    }
}

fn tags_among(refs: &Refs) -> Vec<Tag> {
    let tag = |(name, &commit): (&String, _)| {
        Some(Tag { name: name.strip_prefix("refs/tags/")?.to_owned(), commit })
    };
    refs.iter().filter_map(tag).collect()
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
    error
        .of_kind(ErrorKind::Remote)
        .help("check that the token may read the repository's contents, and run again")
}
