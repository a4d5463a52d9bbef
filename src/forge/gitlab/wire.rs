//! The few fields that are read of GitLab's replies, and what they mean.

use jiff::Timestamp;
use serde::Deserialize;

pub use crate::forge::github::wire::{Repository, Sha};
use crate::forge::{self, State};
use crate::policy::{Login, Permission};
use crate::report;

#[derive(Deserialize)]
pub struct User {
    pub id: Option<u64>,
    pub username: String,
}

impl User {
    pub fn login(&self) -> Login {
        Login::new(&self.username)
    }

    /// The account behind a project's or a group's token is named like `project_12_bot_…`.
    fn is_bot(&self) -> bool {
        let parts: Vec<_> = self.username.split('_').collect();
        matches!(parts[..], ["project" | "group", id, bot, ..] if id.parse::<u64>().is_ok() && bot.starts_with("bot"))
    }
}

#[derive(Deserialize)]
pub struct Commit {
    pub id: Sha,
}

#[derive(Deserialize)]
pub struct Branch {
    pub commit: Commit,
}

#[derive(Deserialize)]
pub struct Comparison {
    pub commits: Vec<ComparedCommit>,
}

#[derive(Deserialize)]
pub struct ComparedCommit {
    id: Sha,
    parent_ids: Vec<Sha>,
    message: String,
}

impl ComparedCommit {
    pub fn into_neutral(self) -> forge::Commit {
        let parents = self.parent_ids.into_iter().map(|parent| parent.0).collect();
        forge::Commit { id: self.id.0, parents, message: self.message }
    }
}

#[derive(Deserialize)]
pub struct MergeRequest {
    pub iid: u64,
    project_id: Option<u64>,
    web_url: Option<String>,
    state: String,
    draft: Option<bool>,
    author: Option<User>,
    title: Option<String>,
    description: Option<String>,
    labels: Option<Vec<String>>,
    /// Null until GitLab has prepared a new merge request.
    sha: Option<Sha>,
    target_branch: String,
    pub reviewers: Option<Vec<User>>,
    pub diff_refs: Option<DiffRefs>,
    /// Not in lists.
    pub head_pipeline: Option<Pipeline>,
    updated_at: Option<Timestamp>,
    discussion_locked: Option<bool>,
}

#[derive(Deserialize)]
pub struct DiffRefs {
    pub base_sha: Option<String>,
    pub start_sha: Option<String>,
    pub head_sha: Option<Sha>,
}

#[derive(Deserialize)]
pub struct Pipeline {
    id: u64,
    sha: Option<Sha>,
    project_id: Option<u64>,
    source: Option<String>,
}

impl Pipeline {
    pub fn is_made_of_statuses(&self) -> bool {
        self.source.as_deref() == Some("external")
    }
}

impl MergeRequest {
    /// The pipeline that decides whether it can be merged, if a status of its head can join that.
    pub fn pipeline(&self) -> Option<u64> {
        let pipeline = self.head_pipeline.as_ref()?;
        (pipeline.sha?.0 == self.sha?.0 && pipeline.project_id == self.project_id).then_some(pipeline.id)
    }

    pub fn into_neutral(self, home: &str) -> Option<forge::Pull> {
        Some(forge::Pull {
            number: self.iid,
            url: self.web_url.unwrap_or_else(|| format!("{home}/-/merge_requests/{}", self.iid)),
            open: self.state == "opened",
            draft: self.draft.unwrap_or_default(),
            author: self.author.map_or_else(|| Login::new("ghost"), |user| user.login()),
            title: self.title.unwrap_or_default(),
            body: self.description.unwrap_or_default(),
            labels: self.labels.unwrap_or_default(),
            head: self.sha.or_else(|| self.diff_refs?.head_sha)?.0,
            source: None,
            target: self.target_branch,
            stack: None,
            updated: self.updated_at,
            locked: self.discussion_locked.unwrap_or_default(),
            requested_users: self.reviewers.iter().flatten().map(User::login).collect(),
            requested_teams: Vec::new(),
        })
    }
}

#[derive(Deserialize)]
pub struct Member {
    pub username: String,
    access_level: Option<u32>,
    state: Option<String>,
    membership_state: Option<String>,
}

impl Member {
    /// Neither blocked nor waiting to be let in.
    pub fn is_active(&self) -> bool {
        self.state.iter().chain(&self.membership_state).all(|state| state == "active")
    }

    pub fn level(&self) -> Permission {
        match self.access_level.unwrap_or_default() {
            50.. => Permission::Admin,
            40.. => Permission::Maintain,
            30.. => Permission::Write,
            15.. => Permission::Triage,
            10.. => Permission::Read,
            _ => Permission::None,
        }
    }
}

#[derive(Deserialize)]
pub struct Status {
    pub id: Option<u64>,
    pub name: String,
    status: String,
    description: Option<String>,
    target_url: Option<String>,
    pub author: Option<User>,
    pub pipeline_id: Option<u64>,
}

impl Status {
    pub fn into_neutral(self) -> forge::Status {
        let description = self.description.unwrap_or_default();
        let state = match self.status.as_str() {
            "success" => State::Success,
            "pending" | "running" => State::Pending,
            // GitLab has one state for a refusal and for an error.
            "failed" if !description.contains(report::UNDECIDED) => State::Failure,
            _ => State::Error,
        };
        forge::Status { context: self.name, state, description, url: self.target_url }
    }
}

#[derive(Deserialize)]
pub struct Note {
    pub id: u64,
    #[serde(rename = "type")]
    kind: Option<String>,
    pub author: Option<User>,
    pub body: Option<String>,
    /// GitLab's own record of an event, which nobody can write or edit.
    #[serde(default)]
    pub system: bool,
    internal: Option<bool>,
    pub created_at: Option<Timestamp>,
    position: Option<serde::de::IgnoredAny>,
}

impl Note {
    pub fn is_on_a_line(&self) -> bool {
        self.kind.as_deref() == Some("DiffNote") || self.position.is_some()
    }

    /// An internal note is left out, since an answer would quote it in public.
    pub fn into_neutral(self, thread: Option<String>) -> Option<forge::Comment> {
        let author = self.author.filter(|_| !self.system && self.internal != Some(true))?;
        Some(forge::Comment {
            id: self.id,
            thread,
            author: author.login(),
            by_bot: author.is_bot(),
            // The API cannot tell an edit from an emoji.
            edited: false,
            body: self.body.unwrap_or_default(),
        })
    }
}

#[derive(Deserialize)]
pub struct Discussion {
    pub id: String,
    pub notes: Vec<Note>,
}

#[derive(Deserialize)]
pub struct File {
    pub new_path: String,
    pub old_path: Option<String>,
    pub diff: Option<String>,
}

#[derive(Deserialize)]
pub struct Changes {
    pub changes: Vec<File>,
}

/// The reply to a write that adds something.
#[derive(Deserialize)]
pub struct Created {
    pub author: Option<User>,
}
