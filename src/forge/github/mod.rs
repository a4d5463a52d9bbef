//! GitHub and GitHub Enterprise Server, through REST wherever that can tell.

mod client;
mod history;
mod pushes;
mod stacks;
mod survey;
mod threads;
mod timeline;
pub(super) mod wire;
mod write;

use std::collections::BTreeSet;
use std::sync::OnceLock;
use std::time::Duration;

use jiff::Timestamp;
use octocrab::Octocrab;
use secrecy::SecretString;
use url::Url;

use super::api::{Api, with_query};
use super::locate::{is_name, not_a_repository};
use super::{
    Answer, Comment, Commit, Coverage, Diff, Failure, FailureKind, Forge, Pull, Pulls, Quota, Review,
    Standing, Survey, Write,
};
use crate::error::{Error, Result};
use crate::git::{CommitId, MergeBases, Remote};
use crate::policy::{Login, Permission, Team};

/// How many statuses of one name a commit takes.
const MAX_STATUSES: usize = 1000;

/// Where GitHub is. No address is worked out from another, since installations differ in how they relate.
#[derive(Debug, Clone, Default)]
pub struct Addresses {
    pub api: Option<Url>,
    pub graphql: Option<Url>,
    pub server: Option<Url>,
}

impl Addresses {
    /// Fills in github.com's, unless one is another's: a token is never sent to a host that was not meant.
    fn or_github_com(self) -> Self {
        let given = [self.api, self.graphql, self.server];
        let public = ["https://api.github.com", "https://api.github.com/graphql", "https://github.com"]
            .map(|address| address.parse().ok());
        let is_public = given.iter().zip(&public).all(|(given, public)| given.is_none() || given == public);
        let [api, graphql, server] = if is_public { public } else { given };
        Self { api, graphql, server }
    }
}

pub struct GitHub {
    api: Api<Octocrab>,
    graphql: Option<Url>,
    /// The repository's page.
    home: Option<Url>,
    owner: String,
    name: String,
    token: Option<SecretString>,
    timeout: Duration,
    /// Each pull request names it, which saves asking.
    default_branch: OnceLock<String>,
    threads: threads::Threads,
}

impl GitHub {
    /// Must be called on a tokio runtime.
    pub fn new(
        addresses: Addresses,
        repository: &str,
        token: Option<SecretString>,
        timeout: Duration,
    ) -> Result<Self> {
        let Some((owner, name)) =
            repository.split_once('/').filter(|&(owner, name)| is_name(owner) && is_name(name))
        else {
            return Err(not_a_repository(repository));
        };
        let Addresses { api, graphql, server } = addresses.or_github_com();
        let root = api.ok_or_else(|| {
            Error::new("the address of this GitHub's API is unknown")
                .help("set GITHUB_API_URL, or pass --api-url")
        })?;
        let home = server.and_then(|server| {
            format!("{}/{owner}/{name}", server.as_str().trim_end_matches('/')).parse().ok()
        });
        let api = Api::new(client::octocrab(&root, token.as_ref(), timeout)?, root, token.clone());
        let (owner, name) = (owner.to_owned(), name.to_owned());
        let (default_branch, threads) = Default::default();
        Ok(Self { api, graphql, home, owner, name, token, timeout, default_branch, threads })
    }

    /// An address below the repository's.
    fn url(&self, path: &str) -> Url {
        self.api.url(["repos", &self.owner, &self.name].into_iter().chain(path.split_terminator('/')))
    }

    /// The same for a list.
    fn list_url(&self, path: &str) -> Url {
        with_query(self.url(path), &[("per_page", "100")])
    }

    fn read_pull(&self, pull: wire::Pull) -> Pull {
        if let Some(branch) = pull.base.repo.as_ref().and_then(|repo| repo.default_branch.clone()) {
            self.default_branch.get_or_init(|| branch);
        }
        let home = self.home.as_ref().map_or("", Url::as_str);
        pull.into_neutral(home, &self.owner)
    }

    /// One merge base, and the commits that `head` has and `base` has not.
    async fn compare(&self, base: CommitId, head: CommitId) -> Answer<(CommitId, Vec<Commit>)> {
        // Unlike a pull request's list of commits, a comparison goes on past 250.
        let url = self.list_url(&format!("compare/{base}...{head}"));
        let pages: Vec<wire::Comparison> = self.api.pages(url, |_| false).await?;
        let Some(first) = pages.first() else {
            return Err(Failure::new(FailureKind::Broken, "the comparison is empty"));
        };
        let (merge_base, total) = (first.merge_base_commit.sha.0, first.total_commits.unwrap_or_default());
        let commits: Vec<_> =
            pages.into_iter().flat_map(|page| page.commits).map(wire::Commit::into_neutral).collect();
        if commits.len() < total {
            let message = format!("GitHub listed {} of the change's {total} commits", commits.len());
            return Err(Failure::new(FailureKind::Broken, message));
        }
        Ok((merge_base, commits))
    }
}

impl Forge for GitHub {
    fn remote(&self) -> Result<Remote> {
        let url =
            self.home.as_ref().and_then(|home| format!("{home}.git").parse().ok()).ok_or_else(|| {
                Error::new("the address of this GitHub is unknown")
                    .help("set GITHUB_SERVER_URL, or pass --server-url")
            })?;
        Ok(Remote { url, user: "x-access-token", token: self.token.clone(), timeout: self.timeout * 4 })
    }

    fn files_url(&self) -> Option<String> {
        self.home.as_ref().map(|home| format!("{home}/blob"))
    }

    fn quota(&self) -> Option<Quota> {
        self.api.quota()
    }

    fn now(&self) -> Timestamp {
        self.api.now()
    }

    async fn default_branch(&self) -> Answer<String> {
        if let Some(branch) = self.default_branch.get() {
            return Ok(branch.clone());
        }
        self.api.get::<wire::Repository>(&self.url("")).await?.into_default_branch()
    }

    async fn branch_tip(&self, branch: &str) -> Answer<CommitId> {
        let found: wire::Ref = self.api.get(&self.url(&format!("git/ref/heads/{branch}"))).await?;
        Ok(found.object.sha.0)
    }

    async fn merge_bases(&self, tip: CommitId, head: CommitId) -> Answer<Option<MergeBases>> {
        match self.compare(tip, head).await {
            Ok((merge_base, own)) => super::merge_bases::all(self, head, &own, merge_base).await,
            Err(failure) if failure.kind == FailureKind::Missing => Ok(None),
            Err(failure) => Err(failure),
        }
    }

    async fn commits(&self, base: CommitId, head: CommitId) -> Answer<Vec<Commit>> {
        Ok(self.compare(base, head).await?.1)
    }

    async fn pull(&self, number: u64) -> Answer<Pull> {
        Ok(self.read_pull(self.api.get(&self.url(&format!("pulls/{number}"))).await?))
    }

    async fn open_pulls(&self, which: Pulls<'_>) -> Answer<Vec<Pull>> {
        let url = with_query(self.list_url("pulls"), &[("state", "open")]);
        let url = match which {
            // In the order of creation, an update between two pages cannot hide one.
            Pulls::Into(branch) => with_query(url, &[("base", branch)]),
            Pulls::All | Pulls::Recent | Pulls::At { .. } => {
                with_query(url, &[("sort", "updated"), ("direction", "desc")])
            }
        };
        // GitHub's own searches by commit and by branch find nothing for a fork.
        let enough = |page: &Vec<wire::Pull>| match which {
            Pulls::All | Pulls::Into(_) => false,
            Pulls::Recent => true,
            Pulls::At { head, since } => page.iter().any(|pull| {
                pull.head.sha.0 == head
                    || pull.updated_at.zip(since).is_some_and(|(updated, since)| updated < since)
            }),
        };
        let pulls = self.api.pages(url, enough).await?.into_iter().flatten();
        Ok(pulls.map(|pull| self.read_pull(pull)).filter(|pull| which.includes(pull)).collect())
    }

    async fn survey(&self) -> Answer<Option<Survey>> {
        survey::read(self).await
    }

    async fn reviews(&self, pull: &Pull) -> Answer<Vec<Review>> {
        let listed: Vec<wire::Review> =
            self.api.list(self.list_url(&format!("pulls/{}/reviews", pull.number))).await?;
        Ok(by_submission(listed.into_iter().filter_map(wire::Review::into_neutral).collect()))
    }

    async fn trace_approvals(&self, pull: &Pull, approvals: Vec<&mut Review>) -> Answer<()> {
        history::trace(self, pull, approvals).await
    }

    async fn team_members(&self, team: &Team) -> Answer<BTreeSet<Login>> {
        // Asked about one person, GitHub says 404 both for a stranger and for a team that it hides.
        let (organisation, slug) = team.as_str().split_once('/').unwrap_or((&self.owner, team.as_str()));
        let url = with_query(
            self.api.url(["orgs", organisation, "teams", slug, "members"]),
            &[("per_page", "100")],
        );
        let members: Vec<wire::User> = self.api.list(url).await?;
        Ok(members.iter().map(|member| Login::new(&member.login)).collect())
    }

    async fn permission(&self, login: &Login) -> Answer<Option<Permission>> {
        match self.api.get::<wire::Access>(&self.url(&format!("collaborators/{login}/permission"))).await {
            Ok(access) => Ok(Some(access.level())),
            // A bot, or an account that is gone.
            Err(failure) if failure.kind == FailureKind::Missing => Ok(Some(Permission::None)),
            Err(failure) => Err(failure),
        }
    }

    async fn status(&self, commit: CommitId, context: &str) -> Answer<Option<Standing>> {
        // The combined status is shorter, but says neither who posted nor how many there are.
        let mut all: Vec<wire::Status> =
            self.api.list(self.list_url(&format!("commits/{commit}/statuses"))).await?;
        all.retain(|status| status.context.eq_ignore_ascii_case(context));
        let room = Some(MAX_STATUSES.saturating_sub(all.len()));
        let newest = all.into_iter().rev().max_by_key(|status| status.id);
        Ok(newest.map(|status| Standing { room, ..status.into_neutral(context) }))
    }

    async fn coverage(&self, commit: CommitId) -> Answer<Option<Coverage>> {
        survey::coverage(self, commit).await
    }

    async fn comments(&self, pull: &Pull) -> Answer<Vec<Comment>> {
        let url = self.list_url(&format!("issues/{}/comments", pull.number));
        Ok(self.api.list(url).await?.into_iter().filter_map(wire::Comment::into_neutral).collect())
    }

    async fn inline_comments(&self, pull: &Pull) -> Answer<Vec<Comment>> {
        let url = self.list_url(&format!("pulls/{}/comments", pull.number));
        Ok(self.api.list(url).await?.into_iter().filter_map(wire::Comment::into_neutral).collect())
    }

    async fn diff(&self, pull: &Pull) -> Answer<Diff> {
        let files: Vec<wire::File> =
            self.api.list(self.list_url(&format!("pulls/{}/files", pull.number))).await?;
        let mut diff = Diff::default();
        for wire::File { filename, previous_filename, patch } in &files {
            diff.add(filename, previous_filename.as_deref(), patch.as_deref());
        }
        Ok(diff)
    }

    async fn write(&self, write: &Write<'_>) -> Answer<Option<Login>> {
        write::carry_out(self, write).await
    }
}

/// GitHub lists reviews in the order in which they were begun.
fn by_submission(mut reviews: Vec<Review>) -> Vec<Review> {
    if reviews.iter().all(|review| review.at.is_some()) {
        reviews.sort_by_key(|review| review.at);
    }
    reviews
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn github_com_is_assumed_only_when_no_address_says_otherwise() {
        let with_api =
            |api: &str| Addresses { api: api.parse().ok(), ..Addresses::default() }.or_github_com();
        assert_eq!(with_api("").server.unwrap().as_str(), "https://github.com/");
        assert_eq!(with_api("https://api.github.com/").server.unwrap().as_str(), "https://github.com/");
        let enterprise = with_api("https://git.example/api/v3");
        assert_eq!((enterprise.graphql, enterprise.server), (None, None));
    }
}
