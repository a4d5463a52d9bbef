//! What is read from a forge and written to it, in words that fit them all.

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
    /// The name of the target branch.
    pub target: String,
    /// Those whose review is awaited.
    pub requested_users: Vec<Login>,
    pub requested_teams: Vec<Team>,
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
    /// Those with this head. The search may stop among the recently updated once it has found one.
    At(CommitId),
}

impl Pulls<'_> {
    pub(super) fn includes(self, pull: &Pull) -> bool {
        match self {
            Self::All => true,
            Self::Into(branch) => pull.target == branch,
            Self::At(head) => pull.head == head,
        }
    }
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
#[derive(Debug, Clone, Copy)]
pub enum Write<'a> {
    Status {
        commit: CommitId,
        status: &'a Status,
    },
    Comment {
        pull: &'a Pull,
        body: &'a str,
    },
    Edit {
        pull: &'a Pull,
        comment: &'a Comment,
        body: &'a str,
    },
    Delete {
        pull: &'a Pull,
        comment: &'a Comment,
    },
    /// One review that takes no position.
    Review {
        pull: &'a Pull,
        body: &'a str,
        comments: &'a [InlineComment],
    },
    /// With `resolve`, the thread is also resolved or reopened, where the forge and the token allow it.
    EditInline {
        pull: &'a Pull,
        comment: &'a Comment,
        body: &'a str,
        resolve: Option<bool>,
    },
    RequestReviews {
        pull: &'a Pull,
        users: &'a [Login],
        teams: &'a [Team],
    },
}

/// What is done, on the first line, and then the text that is posted.
impl fmt::Display for Write<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Status { commit, status: Status { context, state, description, .. } } => {
                write!(f, "set the status {context} of {} to {}: {description}", commit.short(), state.name())
            }
            Self::Comment { pull, body } => write!(f, "comment on #{}\n{body}", pull.number),
            Self::Edit { pull, comment, body } | Self::EditInline { pull, comment, body, .. } => {
                write!(f, "edit comment {} on #{}\n{body}", comment.id, pull.number)
            }
            Self::Delete { pull, comment } => write!(f, "delete comment {} on #{}", comment.id, pull.number),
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
