//! The few fields that are read of GitHub's replies, and what they mean.

use jiff::{SignedDuration, Timestamp};
use serde::Deserialize;

use crate::forge::{self, Answer, Failure, FailureKind, Seen, State};
use crate::git::CommitId;
use crate::policy::{Login, Permission, ReviewState, Team};

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(try_from = "String")]
pub struct Sha(pub CommitId);

impl TryFrom<String> for Sha {
    type Error = crate::error::Error;

    fn try_from(digits: String) -> Result<Self, Self::Error> {
        digits.parse().map(Self)
    }
}

#[derive(Deserialize)]
pub struct Object {
    pub sha: Sha,
}

#[derive(Deserialize)]
pub struct Ref {
    pub object: Object,
}

#[derive(Deserialize)]
pub struct User {
    pub login: String,
    #[serde(rename = "type")]
    kind: Option<String>,
}

#[derive(Deserialize)]
pub struct Repository {
    full_name: Option<String>,
    pub default_branch: Option<String>,
}

impl Repository {
    pub fn into_default_branch(self) -> Answer<String> {
        self.default_branch
            .ok_or_else(|| Failure::new(FailureKind::Broken, "the forge did not name the default branch"))
    }
}

#[derive(Deserialize)]
pub struct Pull {
    number: u64,
    html_url: Option<String>,
    state: String,
    draft: Option<bool>,
    user: Option<User>,
    title: Option<String>,
    body: Option<String>,
    labels: Option<Vec<Label>>,
    pub head: Head,
    pub base: Branch,
    stack: Option<Stack>,
    pub updated_at: Option<Timestamp>,
    #[serde(alias = "is_locked")]
    locked: Option<bool>,
    requested_reviewers: Option<Vec<User>>,
    requested_teams: Option<Vec<Slug>>,
}

#[derive(Deserialize)]
pub struct Head {
    pub sha: Sha,
    #[serde(rename = "ref")]
    name: Option<String>,
    repo: Option<Repository>,
}

#[derive(Deserialize)]
pub struct Branch {
    #[serde(rename = "ref")]
    pub name: String,
    pub repo: Option<Repository>,
}

#[derive(Deserialize)]
struct Stack {
    number: Option<u64>,
    base: Branch,
}

/// The target and the stack of a pull request that goes into `branch`. A stack is its number and its base.
pub fn target_and_stack(
    branch: String,
    stack: Option<(Option<u64>, String)>,
) -> (String, Option<forge::Stack>) {
    let Some((number, base)) = stack else { return (branch, None) };
    let below = if branch == base { None } else { Some(branch) };
    (base, Some(forge::Stack { number, below }))
}

#[derive(Deserialize)]
struct Label {
    name: String,
}

#[derive(Deserialize)]
struct Slug {
    slug: String,
}

impl Pull {
    pub fn into_neutral(self, home: &str, owner: &str) -> forge::Pull {
        let teams = self.requested_teams.into_iter().flatten();
        let source = self.head.repo.and_then(|repo| repo.full_name).zip(self.head.name);
        let stack = self.stack.map(|stack| (stack.number, stack.base.name));
        let (target, stack) = target_and_stack(self.base.name, stack);
        forge::Pull {
            number: self.number,
            url: self.html_url.unwrap_or_else(|| format!("{home}/pull/{}", self.number)),
            open: self.state == "open",
            draft: self.draft.unwrap_or_default(),
            // GitHub's own name for a deleted account.
            author: Login::new(self.user.as_ref().map_or("ghost", |user| &user.login)),
            title: self.title.unwrap_or_default(),
            body: self.body.unwrap_or_default(),
            labels: self.labels.into_iter().flatten().map(|label| label.name).collect(),
            head: self.head.sha.0,
            source: source.map(|(repository, branch)| forge::Source { repository, branch }),
            target,
            stack,
            updated: self.updated_at,
            locked: self.locked.unwrap_or_default(),
            requested_users: self
                .requested_reviewers
                .iter()
                .flatten()
                .map(|user| Login::new(&user.login))
                .collect(),
            requested_teams: teams.map(|team| Team::new(&format!("{owner}/{}", team.slug))).collect(),
        }
    }
}

#[derive(Deserialize)]
pub struct Review {
    id: u64,
    user: Option<User>,
    state: String,
    commit_id: Option<Sha>,
    submitted_at: Option<Timestamp>,
}

impl Review {
    pub fn into_neutral(self) -> Option<forge::Review> {
        let state = review_state(&self.state)?;
        let gone = || Seen::Unknown("GitHub no longer has the commit".to_owned());
        let seen = self.commit_id.map_or_else(gone, |sha| Seen::Commit(sha.0));
        Some(forge::Review {
            id: self.id,
            by: Login::new(&self.user?.login),
            state,
            at: self.submitted_at,
            seen,
        })
    }
}

/// `None` for a review that takes no position.
pub fn review_state(name: &str) -> Option<ReviewState> {
    match name.to_ascii_uppercase().as_str() {
        "APPROVED" => Some(ReviewState::Approved),
        "CHANGES_REQUESTED" => Some(ReviewState::ChangesRequested),
        "DISMISSED" => Some(ReviewState::Dismissed),
        _ => None,
    }
}

#[derive(Deserialize)]
pub struct Comparison {
    pub merge_base_commit: Object,
    pub total_commits: Option<usize>,
    pub commits: Vec<Commit>,
}

#[derive(Deserialize)]
pub struct Commit {
    sha: Sha,
    parents: Option<Vec<Object>>,
    commit: Message,
}

impl Commit {
    pub fn into_neutral(self) -> forge::Commit {
        let parents = self.parents.into_iter().flatten().map(|parent| parent.sha.0).collect();
        forge::Commit { id: self.sha.0, parents, message: self.commit.message }
    }
}

#[derive(Deserialize)]
pub struct Message {
    pub message: String,
}

#[derive(Deserialize)]
pub struct Access {
    permission: String,
    role_name: Option<String>,
}

impl Access {
    /// Only the role tells maintain and triage apart, and only the permission says what a custom role amounts to.
    pub fn level(&self) -> Permission {
        let level = |name: &str| match name {
            "admin" => Some(Permission::Admin),
            "maintain" => Some(Permission::Maintain),
            "write" => Some(Permission::Write),
            "triage" => Some(Permission::Triage),
            "read" => Some(Permission::Read),
            _ => None,
        };
        self.role_name.as_deref().and_then(level).or(level(&self.permission)).unwrap_or(Permission::None)
    }
}

#[derive(Deserialize)]
pub struct Status {
    pub id: Option<u64>,
    pub context: String,
    /// The second name is Gitea's.
    #[serde(alias = "status")]
    state: String,
    description: Option<String>,
    pub target_url: Option<String>,
    pub created_at: Option<Timestamp>,
    creator: Option<User>,
}

impl Status {
    pub fn into_neutral(self, context: &str) -> forge::Standing {
        let status = forge::Status {
            context: context.to_owned(),
            state: status_state(&self.state),
            description: self.description.unwrap_or_default(),
            url: self.target_url,
        };
        forge::Standing { status, by: self.creator.map(|user| Login::new(&user.login)), room: None }
    }
}

pub fn status_state(name: &str) -> State {
    let mut known = [State::Success, State::Pending, State::Failure].into_iter();
    known.find(|state| state.name().eq_ignore_ascii_case(name)).unwrap_or(State::Error)
}

/// In the conversation or on a line.
#[derive(Deserialize)]
pub struct Comment {
    id: u64,
    user: Option<User>,
    body: Option<String>,
    created_at: Option<Timestamp>,
    updated_at: Option<Timestamp>,
    in_reply_to_id: Option<u64>,
    reactions: Option<Reactions>,
}

#[derive(Deserialize)]
struct Reactions {
    total_count: u64,
}

impl Comment {
    pub fn into_neutral(self) -> Option<forge::Comment> {
        let user = self.user.filter(|_| self.in_reply_to_id.is_none())?;
        // Saving a new comment can touch it a second later, and a reaction can at any time.
        let touched = self.created_at.zip(self.updated_at).map(|(made, last)| made.duration_until(last));
        let has_reactions = self.reactions.is_some_and(|reactions| reactions.total_count > 0);
        Some(forge::Comment {
            id: self.id,
            thread: None,
            by_bot: user.kind.as_deref() == Some("Bot") || user.login.ends_with("[bot]"),
            author: Login::new(&user.login),
            edited: touched > Some(SignedDuration::from_secs(1)) && !has_reactions,
            body: self.body.unwrap_or_default(),
        })
    }
}

#[derive(Deserialize)]
pub struct File {
    pub filename: String,
    pub previous_filename: Option<String>,
    /// Left out for a large or binary file.
    pub patch: Option<String>,
}

/// The reply to a write that adds something.
#[derive(Deserialize)]
pub struct Created {
    creator: Option<User>,
    user: Option<User>,
}

impl Created {
    pub fn by(self) -> Option<Login> {
        self.creator.or(self.user).map(|user| Login::new(&user.login))
    }
}
