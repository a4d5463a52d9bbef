//! The pull requests of Gitea and of Forgejo, whose API is the same.

mod history;
mod people;
mod wire;

use std::collections::BTreeSet;

use futures_util::future::try_join_all;
use http::Method;
use jiff::Timestamp;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Value, json};
use tokio::sync::OnceCell;
use url::Url;

use super::api::{self, Api, Repeat, with_query};
use super::failure::unless_refused;
use super::locate::not_a_repository;
use super::site::{Plain, Site};
use super::{
    Answer, Comment, Commit, Diff, FailureKind, Forge, InlineComment, Pull, Pulls, Review, Standing, Status,
    Write,
};
use crate::error::Result;
use crate::git::{CommitId, MergeBases, Remote};
use crate::policy::{Login, Permission, Team};
use crate::report::escape;

pub struct Gitea {
    api: Api<Plain>,
    site: Site,
    owner: String,
    default_branch: OnceCell<String>,
    roster: people::Roster,
}

impl Gitea {
    pub fn new(site: Site) -> Result<Self> {
        let [owner, _] = site.repository.split('/').collect::<Vec<_>>()[..] else {
            return Err(not_a_repository(&site.repository));
        };
        let (api, owner) = (site.connect("authorization", "token ")?, owner.to_owned());
        Ok(Self { api, site, owner, default_branch: OnceCell::new(), roster: people::Roster::default() })
    }

    /// An address below the repository's.
    fn url(&self, path: &str) -> Url {
        self.api.url(
            ["repos"].into_iter().chain(self.site.repository.split('/')).chain(path.split_terminator('/')),
        )
    }

    /// Many of Gitea's lists have no `Link` header, and drop entries from a page after cutting it, so that even
    /// an empty page need not be the last. A list either comes whole or states its total, except for the timeline.
    async fn list<R: DeserializeOwned>(&self, url: Url) -> Answer<Vec<R>> {
        let url = with_query(url, &[("limit", "50")]);
        let read = |reply: &http::Response<String>| {
            let total =
                reply.headers().get("x-total-count").and_then(|total| total.to_str().ok()?.parse().ok());
            Ok((api::json::<Option<Vec<R>>>(reply)?.unwrap_or_default(), total.unwrap_or(0_usize)))
        };
        let (whole, total) = self.api.read(&url, read).await?;
        if whole.len() >= total {
            return Ok(whole);
        }
        let (mut items, mut size) = (Vec::new(), 1);
        for number in 1..=api::MAX_PAGES {
            let (page, _) =
                self.api.read(&with_query(url.clone(), &[("page", &number.to_string())]), read).await?;
            size = size.max(page.len());
            items.extend(page);
            if number * size >= total {
                return Ok(items);
            }
        }
        Err(api::endless(&url))
    }

    async fn all_reviews(&self, pull: &Pull) -> Answer<Vec<wire::Review>> {
        self.list(self.url(&format!("pulls/{}/reviews", pull.number))).await
    }

    fn read_pull(&self, pull: wire::Pull) -> Pull {
        pull.into_neutral(&self.site.home().unwrap_or_default(), &self.owner)
    }

    async fn create(&self, path: &str, body: &Value) -> Answer<Option<Login>> {
        let created: wire::Created =
            self.api.send(Method::POST, &self.url(path), Some(body), Repeat::Never).await?;
        Ok(created.by())
    }

    /// Before 1.26 the API cannot do this, and the conversation is left as it is.
    async fn set_resolved(&self, comment: &Comment, resolved: bool) -> Answer<()> {
        let verb = if resolved { "resolve" } else { "unresolve" };
        let url = self.url(&format!("pulls/comments/{}/{verb}", comment.id));
        match self.api.send::<IgnoredAny>(Method::POST, &url, None, Repeat::Harmless).await {
            Err(failure) if failure.is_lasting() => {
                tracing::info!("the conversation is left as it is: {}", escape::line(&failure.message));
                Ok(())
            }
            other => other.map(drop),
        }
    }
}

impl Forge for Gitea {
    fn remote(&self) -> Result<Remote> {
        self.site.remote()
    }

    fn files_url(&self) -> Option<String> {
        self.site.home().map(|home| format!("{home}/src/commit"))
    }

    fn now(&self) -> Timestamp {
        self.api.now()
    }

    async fn default_branch(&self) -> Answer<String> {
        let ask = async || self.api.get::<wire::Repository>(&self.url("")).await?.into_default_branch();
        self.default_branch.get_or_try_init(ask).await.cloned()
    }

    async fn branch_tip(&self, branch: &str) -> Answer<CommitId> {
        Ok(self.api.get::<wire::Branch>(&self.url(&format!("branches/{branch}"))).await?.commit.id.0)
    }

    async fn merge_bases(&self, tip: CommitId, head: CommitId) -> Answer<Option<MergeBases>> {
        history::merge_bases(self, tip, head).await
    }

    async fn commits(&self, base: CommitId, head: CommitId) -> Answer<Vec<Commit>> {
        history::commits(self, base, head).await
    }

    async fn pull(&self, number: u64) -> Answer<Pull> {
        Ok(self.read_pull(self.api.get(&self.url(&format!("pulls/{number}"))).await?))
    }

    async fn open_pulls(&self, which: Pulls<'_>) -> Answer<Vec<Pull>> {
        let filter =
            if let Pulls::Into(branch) = which { ("base_branch", branch) } else { ("sort", "recentupdate") };
        let url = with_query(self.url("pulls"), &[("state", "open"), filter]);
        let listed: Vec<wire::Listed> = match which {
            Pulls::Recent => self.api.get(&with_query(url, &[("limit", "50"), ("page", "1")])).await?,
            _ => self.list(url).await?,
        };
        let pulls = listed.into_iter().filter_map(|listed| listed.0).map(|pull| self.read_pull(pull));
        Ok(pulls.filter(|pull| which.includes(pull)).collect())
    }

    async fn reviews(&self, pull: &Pull) -> Answer<Vec<Review>> {
        let mut listed = self.all_reviews(pull).await?;
        listed.sort_by_key(|review| review.id);
        Ok(listed.into_iter().filter_map(wire::Review::into_neutral).collect())
    }

    async fn trace_approvals(&self, pull: &Pull, approvals: Vec<&mut Review>) -> Answer<()> {
        history::trace(self, pull, approvals).await
    }

    async fn team_members(&self, team: &Team) -> Answer<BTreeSet<Login>> {
        people::team_members(self, team).await
    }

    async fn permission(&self, login: &Login) -> Answer<Option<Permission>> {
        people::permission(self, login).await
    }

    async fn status(&self, commit: CommitId, context: &str) -> Answer<Option<Standing>> {
        // By index, since statuses of one second have no other order that lasts from page to page.
        let url = with_query(self.url(&format!("commits/{commit}/statuses")), &[("sort", "highestindex")]);
        let statuses: Vec<wire::Status> = self.list(url).await?;
        let newest =
            statuses.into_iter().filter(|status| status.context == context).max_by_key(|status| status.id);
        Ok(newest.map(|status| status.into_neutral(context)).map(|mut standing| {
            standing.status.url.take_if(|url| url.is_empty());
            standing
        }))
    }

    async fn comments(&self, pull: &Pull) -> Answer<Vec<Comment>> {
        let listed = self.list(self.url(&format!("issues/{}/comments", pull.number))).await?;
        Ok(listed.into_iter().filter_map(wire::comment).collect())
    }

    async fn inline_comments(&self, pull: &Pull) -> Answer<Vec<Comment>> {
        let reviews = self.all_reviews(pull).await?;
        let with_comments =
            reviews.iter().filter(|review| review.state == "COMMENT" && review.comments_count > 0);
        let lists = with_comments.map(|review| {
            self.list(self.url(&format!("pulls/{}/reviews/{}/comments", pull.number, review.id)))
        });
        let mut comments: Vec<_> =
            try_join_all(lists).await?.into_iter().flatten().filter_map(wire::comment).collect();
        comments.sort_by_key(|comment| comment.id);
        Ok(comments)
    }

    async fn diff(&self, pull: &Pull) -> Answer<Diff> {
        self.api
            .read(&self.url(&format!("pulls/{}.diff", pull.number)), |reply| Ok(wire::diff(reply.body())))
            .await
    }

    async fn write(&self, write: &Write<'_>) -> Answer<Option<Login>> {
        let comment_url = |comment: &Comment| self.url(&format!("issues/comments/{}", comment.id));
        match write {
            Write::Status { commit, status: Status { context, state, description, url } } => {
                let link = url.as_deref().unwrap_or_default();
                let body = json!({ "state": state.name(), "context": context, "description": description, "target_url": link });
                return self.create(&format!("statuses/{commit}"), &body).await;
            }
            Write::Comment { pull, body } => {
                return self
                    .create(&format!("issues/{}/comments", pull.number), &json!({ "body": body }))
                    .await;
            }
            Write::Review { pull, body, comments } => {
                let comments: Vec<_> = comments.iter().map(on_line).collect();
                let body = json!({ "commit_id": pull.head.to_string(), "event": "COMMENT", "body": body, "comments": comments });
                return self.create(&format!("pulls/{}/reviews", pull.number), &body).await;
            }
            Write::Edit { comment, body, .. } => {
                self.api.update(Method::PATCH, &comment_url(comment), &json!({ "body": body })).await?;
            }
            Write::EditInline { comment, body, resolve, .. } => {
                if let Some(resolved) = *resolve {
                    self.set_resolved(comment, resolved).await?;
                }
                self.api.update(Method::PATCH, &comment_url(comment), &json!({ "body": body })).await?;
            }
            Write::Delete { comment, .. } => self.api.delete(&comment_url(comment)).await?,
            // Some versions say that they have deleted a comment on a line, and keep it.
            Write::DeleteInline { comment, .. } => {
                let body = json!({ "body": "This repeated another comment." });
                unless_refused(self.api.update(Method::PATCH, &comment_url(comment), &body).await)?;
                self.api.delete(&comment_url(comment)).await?;
            }
            Write::RequestReviews { pull, users, teams } => {
                let prefix = format!("{}/", self.owner.to_lowercase());
                let teams: Vec<_> =
                    teams.iter().filter_map(|team| team.as_str().strip_prefix(&prefix)).collect();
                let users: Vec<_> = users.iter().map(Login::as_str).collect();
                let url = self.url(&format!("pulls/{}/requested_reviewers", pull.number));
                let body = json!({ "reviewers": users, "team_reviewers": teams });
                self.api.send::<IgnoredAny>(Method::POST, &url, Some(&body), Repeat::Never).await.map_err(
                    |mut failure| {
                        // An unknown name is "not found", which must not read as a token that may not write.
                        if failure.kind == FailureKind::Missing {
                            failure.kind = FailureKind::Rejected;
                        }
                        failure
                    },
                )?;
            }
        }
        Ok(None)
    }
}

fn on_line(InlineComment { anchor, body }: &InlineComment) -> Value {
    let side = if anchor.new_line.is_some() { "new_position" } else { "old_position" };
    json!({ "path": anchor.path, side: anchor.new_line.or(anchor.old_line), "body": body })
}
