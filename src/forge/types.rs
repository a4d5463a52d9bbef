//! What is read from a forge and written to it, in words that fit them all.

use std::collections::BTreeMap;
use std::fmt;

use jiff::Timestamp;

use super::Anchor;
use crate::git::CommitId;
use crate::policy::{Login, ReviewState, Team};

/// A pull request or merge request.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Pull {
    pub number: u64,
    /// Its page.
    pub url: String,
    pub open: bool,
    pub draft: bool,
    pub author: Login,
    pub title: String,
    pub body: String,
    pub labels: Vec<String>,
    pub head: CommitId,
    /// `None` where the fork is gone, and on GitLab, where nothing needs it.
    pub source: Option<Source>,
    /// The branch whose rules it is held to: the one that it goes into, or for a stack the stack's base.
    pub target: String,
    pub stack: Option<Stack>,
    /// When anything last happened on it, if the forge says.
    pub updated: Option<Timestamp>,
    /// Whether its conversation is locked, so that a comment may be refused.
    pub locked: bool,
    /// Those whose review is awaited.
    pub requested_users: Vec<Login>,
    pub requested_teams: Vec<Team>,
}

impl Pull {
    /// The branch of the pull request below this one in a stack. The change is what this one adds to that.
    pub fn below(&self) -> Option<&str> {
        self.stack.as_ref()?.below.as_deref()
    }
}

/// A pull request's place in one of GitHub's stacks.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Stack {
    pub number: Option<u64>,
    /// `None` for the lowest that is open.
    pub below: Option<String>,
}

/// The branch that a pull request comes from.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Source {
    /// `OWNER/NAME`.
    pub repository: String,
    pub branch: String,
}

/// Which open pull requests to list.
#[derive(Debug, Clone, Copy)]
pub enum Pulls<'a> {
    /// Most recently updated first.
    All,
    /// Those into this branch.
    Into(&'a str),
    /// One page of the most recently updated.
    Recent,
    /// Those with this head. The search may stop among the recently updated once it has found one, or has passed
    /// `since`, a time after which they were updated.
    At { head: CommitId, since: Option<Timestamp> },
}

impl Pulls<'_> {
    pub(super) fn includes(self, pull: &Pull) -> bool {
        match self {
            Self::All | Self::Recent => true,
            Self::Into(branch) => pull.target == branch,
            Self::At { head, .. } => pull.head == head,
        }
    }
}

/// What a sweep learns of a pull request before it decides whether to check it. No verdict is posted on this alone.
#[derive(Debug, Clone)]
pub struct Glance {
    pub pull: Pull,
    /// Each of these is `None` where it must be asked for by itself.
    pub reviews: Option<Vec<Review>>,
    /// At least the newest, oldest first.
    pub comments: Option<Vec<Comment>>,
    /// The newest of each name on its head.
    pub statuses: Option<Vec<Standing>>,
}

/// All the open pull requests at once.
#[derive(Debug, Clone, Default)]
pub struct Survey {
    pub glances: Vec<Glance>,
    /// Where the branches that they go into are.
    pub tips: BTreeMap<String, CommitId>,
    /// Whether each of their reviewers may push.
    pub may_push: BTreeMap<Login, bool>,
}

/// Enough to tell whether a commit lacks a status.
#[derive(Debug, Clone)]
pub struct Coverage {
    /// The names of those that it has.
    pub statuses: Vec<String>,
    /// The branches that recently updated pull requests from forks would take it into.
    pub targets_of_forks: Vec<String>,
}

/// The requests that the token has for the hour.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Quota {
    pub limit: usize,
    pub remaining: usize,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Review {
    pub id: u64,
    pub by: Login,
    pub state: ReviewState,
    pub at: Option<Timestamp>,
    pub seen: Seen,
}

/// What a reviewer had before them.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Seen {
    Commit(CommitId),
    /// A layer of a stack, on top of a branch that has since been rewritten or merged.
    Layer {
        head: CommitId,
        below: CommitId,
    },
    /// A change to another target branch.
    OtherTarget,
    /// The forge cannot say, and why.
    Unknown(String),
}

/// A commit status.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Status {
    pub context: String,
    pub state: State,
    pub description: String,
    pub url: Option<String>,
}

/// The newest status of one name on a commit.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Standing {
    pub status: Status,
    pub by: Option<Login>,
    /// How many more of this name the commit can take, where there is a limit and it is known.
    pub room: Option<usize>,
}

/// Best first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum State {
    Success,
    Pending,
    Failure,
    Error,
}

impl State {
    pub fn name(self) -> &'static str {
        match self {
            Self::Success => "success",
            Self::Pending => "pending",
            Self::Failure => "failure",
            Self::Error => "error",
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Comment {
    pub id: u64,
    /// The forge's name for the thread that an inline comment starts, where it gives one.
    pub thread: Option<String>,
    pub author: Login,
    pub by_bot: bool,
    pub edited: bool,
    pub body: String,
}

/// A comment to be put on a line.
#[derive(Debug, Clone)]
pub struct InlineComment {
    pub anchor: Anchor,
    pub body: String,
}

/// Everything that opgate ever does to a forge.
#[derive(Debug, Clone)]
pub enum Write<'a> {
    Status {
        commit: CommitId,
        status: Status,
    },
    Comment {
        pull: &'a Pull,
        body: String,
    },
    Edit {
        pull: &'a Pull,
        comment: &'a Comment,
        body: String,
    },
    Delete {
        pull: &'a Pull,
        comment: &'a Comment,
    },
    /// One review that takes no position.
    Review {
        pull: &'a Pull,
        body: String,
        comments: Vec<InlineComment>,
    },
    /// With `resolve`, the thread is also resolved or reopened, where the forge and the token allow it.
    EditInline {
        pull: &'a Pull,
        comment: &'a Comment,
        body: String,
        resolve: Option<bool>,
    },
    DeleteInline {
        pull: &'a Pull,
        comment: &'a Comment,
    },
    RequestReviews {
        pull: &'a Pull,
        users: Vec<Login>,
        teams: Vec<Team>,
    },
}

/// What is done, on the first line, and then the text that is posted.
impl fmt::Display for Write<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Status { commit, status: Status { context, state, description, .. } } => {
                write!(f, "set the status {context} of {} to {}: {description}", commit.short(), state.name())
            }
            Self::Comment { pull, body } => write!(f, "comment on #{}\n{body}", pull.number),
            Self::Edit { pull, comment, body } | Self::EditInline { pull, comment, body, .. } => {
                write!(f, "edit comment {} on #{}\n{body}", comment.id, pull.number)
            }
            Self::Delete { pull, comment } | Self::DeleteInline { pull, comment } => {
                write!(f, "delete comment {} on #{}", comment.id, pull.number)
            }
            Self::Review { pull, comments, .. } => {
                write!(f, "comment on the lines of #{}", pull.number)?;
                comments.iter().try_for_each(|InlineComment { anchor, body }| {
                    let line = anchor.new_line.or(anchor.old_line).unwrap_or_default();
                    write!(f, "\n{}:{line}\n{body}", anchor.path)
                })
            }
            Self::RequestReviews { pull, users, teams } => {
                let names: Vec<_> =
                    users.iter().map(Login::as_str).chain(teams.iter().map(Team::as_str)).collect();
                write!(f, "ask {} to review #{}", names.join(", "), pull.number)
            }
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Commit {
    pub id: CommitId,
    pub parents: Vec<CommitId>,
    pub message: String,
}
