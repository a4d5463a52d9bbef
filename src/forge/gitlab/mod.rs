//! GitLab's merge requests, through the REST API of its free tier.

mod approvals;
mod wire;
mod write;

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use serde::de::DeserializeOwned;
use tokio::sync::OnceCell;
use url::Url;

use super::api::{Api, with_query};
use super::site::{Plain, Site};
use super::{
    Answer, Comment, Commit, Diff, Failure, FailureKind, Forge, Pull, Pulls, Review, Standing, Write,
};
use crate::error::Result;
use crate::git::{CommitId, MergeBases, Remote};
use crate::policy::{Login, Permission, Team};

pub struct GitLab {
    api: Api<Plain>,
    site: Site,
    default_branch: OnceCell<String>,
    heads: RefCell<BTreeMap<CommitId, Head>>,
}

/// A status belongs to a pipeline as well as to a commit, so each head's is kept as it is read.
#[derive(Clone, Copy)]
struct Head {
    number: u64,
    pipeline: Option<u64>,
}

impl GitLab {
    pub fn new(site: Site) -> Result<Self> {
        let api = site.connect("private-token", "")?;
        Ok(Self { api, site, default_branch: OnceCell::new(), heads: RefCell::default() })
    }

    /// An address below the project's.
    fn url(&self, path: &str) -> Url {
        self.api.url(["projects", &self.site.repository].into_iter().chain(path.split_terminator('/')))
    }

    fn pull_url(&self, number: u64, path: &str) -> Url {
        self.url(&format!("merge_requests/{number}/{path}"))
    }

    async fn list<R: DeserializeOwned>(&self, url: Url) -> Answer<Vec<R>> {
        self.api.list(with_query(url, &[("per_page", "100")])).await
    }

    async fn merge_request(&self, number: u64) -> Answer<wire::MergeRequest> {
        self.api.get(&self.pull_url(number, "")).await
    }

    fn read_pull(&self, request: wire::MergeRequest) -> Option<Pull> {
        let (number, pipeline) = (request.iid, request.pipeline());
        let pull = request.into_neutral(&self.site.home().unwrap_or_default())?;
        let mut heads = self.heads.borrow_mut();
        let head = heads.entry(pull.head).or_insert(Head { number, pipeline });
        head.pipeline = pipeline.or(head.pipeline);
        Some(pull)
    }

    fn head(&self, commit: CommitId) -> Option<Head> {
        self.heads.borrow().get(&commit).copied()
    }

    /// Oldest first. In that order, a note that is added between two pages cannot hide one.
    async fn notes(&self, pull: &Pull) -> Answer<Vec<wire::Note>> {
        let url =
            with_query(self.pull_url(pull.number, "notes"), &[("order_by", "created_at"), ("sort", "asc")]);
        let mut notes: Vec<wire::Note> = self.list(url).await?;
        notes.sort_by_key(|note| note.id);
        Ok(notes)
    }

    /// Where a status names no author, the token's account is taken for it.
    async fn or_own_login(&self, author: Option<wire::User>) -> Option<Login> {
        match author {
            Some(author) => Some(author.login()),
            None => self.api.get::<wire::User>(&self.api.url(["user"])).await.ok().map(|user| user.login()),
        }
    }
}

impl Forge for GitLab {
    fn remote(&self) -> Result<Remote> {
        self.site.remote()
    }

    fn files_url(&self) -> Option<String> {
        self.site.home().map(|home| format!("{home}/-/blob"))
    }

    fn now(&self) -> Timestamp {
        self.api.now()
    }

    async fn default_branch(&self) -> Answer<String> {
        let ask = async || self.api.get::<wire::Repository>(&self.url("")).await?.into_default_branch();
        self.default_branch.get_or_try_init(ask).await.cloned()
    }

    async fn branch_tip(&self, branch: &str) -> Answer<CommitId> {
        let url = self.api.url(["projects", &self.site.repository, "repository", "branches", branch]);
        Ok(self.api.get::<wire::Branch>(&url).await?.commit.id.0)
    }

    async fn merge_bases(&self, tip: CommitId, head: CommitId) -> Answer<Option<MergeBases>> {
        let refs = [("refs[]", &*tip.to_string()), ("refs[]", &*head.to_string())];
        match self.api.get::<wire::Commit>(&with_query(self.url("repository/merge_base"), &refs)).await {
            Ok(one) => super::merge_bases::all(self, head, &self.commits(tip, head).await?, one.id.0).await,
            Err(failure) if matches!(failure.kind, FailureKind::Missing | FailureKind::Rejected) => Ok(None),
            Err(failure) => Err(failure),
        }
    }

    async fn commits(&self, base: CommitId, head: CommitId) -> Answer<Vec<Commit>> {
        let ends = [("from", &*base.to_string()), ("to", &*head.to_string())];
        let comparison: wire::Comparison =
            self.api.get(&with_query(self.url("repository/compare"), &ends)).await?;
        Ok(comparison.commits.into_iter().map(wire::ComparedCommit::into_neutral).collect())
    }

    async fn pull(&self, number: u64) -> Answer<Pull> {
        let unready = || Failure::new(FailureKind::Broken, format!("GitLab has not prepared !{number} yet"));
        self.read_pull(self.merge_request(number).await?).ok_or_else(unready)
    }

    async fn open_pulls(&self, which: Pulls<'_>) -> Answer<Vec<Pull>> {
        let filter = if let Pulls::Into(branch) = which {
            ("target_branch", branch)
        } else {
            ("order_by", "updated_at")
        };
        let url = with_query(self.url("merge_requests"), &[("state", "opened"), filter]);
        let listed: Vec<wire::MergeRequest> = match which {
            Pulls::Recent => self.api.get(&with_query(url, &[("per_page", "100")])).await?,
            _ => self.list(url).await?,
        };
        let pulls = listed.into_iter().filter_map(|request| self.read_pull(request));
        Ok(pulls.filter(|pull| which.includes(pull)).collect())
    }

    async fn reviews(&self, pull: &Pull) -> Answer<Vec<Review>> {
        approvals::reviews(self, pull).await
    }

    async fn trace_approvals(&self, pull: &Pull, approvals: Vec<&mut Review>) -> Answer<()> {
        approvals::trace(self, pull, approvals).await
    }

    async fn team_members(&self, team: &Team) -> Answer<BTreeSet<Login>> {
        // Direct members only: a subgroup inherits everyone in the groups above it.
        let members: Vec<wire::Member> =
            self.list(self.api.url(["groups", team.as_str(), "members"])).await?;
        Ok(members
            .iter()
            .filter(|member| member.is_active())
            .map(|member| Login::new(&member.username))
            .collect())
    }

    async fn permission(&self, login: &Login) -> Answer<Option<Permission>> {
        // The search also finds names that merely resemble it.
        let url = with_query(self.url("members/all"), &[("query", login.as_str())]);
        let members: Vec<wire::Member> = self.list(url).await?;
        let own =
            members.iter().filter(|member| member.is_active() && Login::new(&member.username) == *login);
        Ok(Some(own.map(wire::Member::level).max().unwrap_or(Permission::None)))
    }

    async fn status(&self, commit: CommitId, context: &str) -> Answer<Option<Standing>> {
        let url =
            with_query(self.url(&format!("repository/commits/{commit}/statuses")), &[("name", context)]);
        // A status in an earlier pipeline of the same commit no longer holds the merge back.
        let pipeline = self.head(commit).and_then(|head| head.pipeline);
        let counts = |status: &wire::Status| {
            status.name == context
                && status.pipeline_id.zip(pipeline).is_none_or(|(its, current)| its == current)
        };
        let statuses: Vec<wire::Status> = self.list(url).await?;
        let Some(mut newest) = statuses.into_iter().filter(counts).max_by_key(|status| status.id) else {
            return Ok(None);
        };
        let by = self.or_own_login(newest.author.take()).await;
        Ok(Some(Standing { status: newest.into_neutral(), by, room: None }))
    }

    /// GitLab requires a pipeline, not a status by name, and makes one for a status that has none to join.
    async fn would_stand_in_for_ci(&self, pull: &Pull, context: &str) -> Answer<bool> {
        let Some(pipeline) = self.merge_request(pull.number).await?.head_pipeline else { return Ok(true) };
        if !pipeline.is_made_of_statuses() {
            return Ok(false);
        }
        let statuses: Vec<wire::Status> =
            self.list(self.url(&format!("repository/commits/{}/statuses", pull.head))).await?;
        Ok(statuses.iter().all(|status| status.name == context))
    }

    async fn comments(&self, pull: &Pull) -> Answer<Vec<Comment>> {
        let notes = self.notes(pull).await?.into_iter().filter(|note| !note.is_on_a_line());
        Ok(notes.filter_map(|note| note.into_neutral(None)).collect())
    }

    async fn inline_comments(&self, pull: &Pull) -> Answer<Vec<Comment>> {
        let threads: Vec<wire::Discussion> = self.list(self.pull_url(pull.number, "discussions")).await?;
        let opening = |wire::Discussion { id, notes }| {
            notes.into_iter().next().filter(wire::Note::is_on_a_line)?.into_neutral(Some(id))
        };
        Ok(threads.into_iter().filter_map(opening).collect())
    }

    async fn diff(&self, pull: &Pull) -> Answer<Diff> {
        let files: Vec<wire::File> = match self.list(self.pull_url(pull.number, "diffs")).await {
            // Before GitLab 15.7.
            Err(failure) if failure.kind == FailureKind::Missing => {
                self.api.get::<wire::Changes>(&self.pull_url(pull.number, "changes")).await?.changes
            }
            other => other?,
        };
        let mut diff = Diff::default();
        for wire::File { new_path, old_path, diff: hunks } in &files {
            diff.add(new_path, old_path.as_deref(), hunks.as_deref());
        }
        Ok(diff)
    }

    async fn write(&self, write: &Write<'_>) -> Answer<Option<Login>> {
        write::carry_out(self, write).await
    }
}
