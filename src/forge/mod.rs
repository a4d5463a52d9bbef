//! The forge that hosts a pull request: one trait, and a thin client behind it for each.
//!
//! A client reports facts and carries out single writes. What to ask and what to write is the bot's business.

mod api;
pub mod ci;
mod diff;
mod failure;
pub mod gitea;
pub mod github;
pub mod gitlab;
mod link;
mod locate;
mod merge_bases;
mod site;
mod types;

use std::collections::BTreeSet;

use jiff::Timestamp;

pub use diff::{Anchor, Diff};
pub use failure::{Answer, Failure, FailureKind};
pub use locate::{Flags, Kind, Located, locate};
pub use site::Site;
pub use types::{
    Comment, Commit, Coverage, Glance, InlineComment, Pull, Pulls, Quota, Review, Seen, Source, Stack,
    Standing, State, Status, Survey, Write,
};

use crate::error::Result;
use crate::git::{CommitId, MergeBases, Remote};
use crate::policy::{Login, Permission, Team};

/// One repository on a forge. Every list is complete: all its pages are read.
#[expect(async_fn_in_trait, reason = "the bot runs these futures on one thread")]
pub trait Forge {
    /// Where the repository's commits are fetched from, those of forks' pull requests too.
    fn remote(&self) -> Result<Remote>;

    /// The address that `/COMMIT/PATH` is added to, to link to a file.
    fn files_url(&self) -> Option<String>;

    /// As of the last reply. `None` where the forge has no hourly quota.
    fn quota(&self) -> Option<Quota> {
        None
    }

    /// By the forge's own clock, once it has answered.
    fn now(&self) -> Timestamp;

    async fn default_branch(&self) -> Answer<String>;

    async fn branch_tip(&self, branch: &str) -> Answer<CommitId>;

    /// `None` when the forge does not know `head`, or the two share no history.
    async fn merge_bases(&self, tip: CommitId, head: CommitId) -> Answer<Option<MergeBases>>;

    /// The commits that `head` has and `base` has not, oldest first.
    async fn commits(&self, base: CommitId, head: CommitId) -> Answer<Vec<Commit>>;

    async fn pull(&self, number: u64) -> Answer<Pull>;

    async fn open_pulls(&self, which: Pulls<'_>) -> Answer<Vec<Pull>>;

    /// A glance at every open pull request, in few requests. `None` where they must be read one by one.
    async fn survey(&self) -> Answer<Option<Survey>> {
        Ok(None)
    }

    /// The reviews that take a position, oldest first. This is read often, so it should be cheap.
    async fn reviews(&self, pull: &Pull) -> Answer<Vec<Review>>;

    /// Corrects what each of these approvals has [`Seen`], by the pushes and changes of target after it.
    async fn trace_approvals(&self, pull: &Pull, approvals: Vec<&mut Review>) -> Answer<()>;

    /// A team that cannot be read is a failure, never an empty team.
    async fn team_members(&self, team: &Team) -> Answer<BTreeSet<Login>>;

    /// `None` where the forge will not tell this token. A rule that depends on it then cannot be decided.
    async fn permission(&self, login: &Login) -> Answer<Option<Permission>>;

    async fn status(&self, commit: CommitId, context: &str) -> Answer<Option<Standing>>;

    /// `None` where it cannot be had without spending the quota.
    async fn coverage(&self, _commit: CommitId) -> Answer<Option<Coverage>> {
        Ok(None)
    }

    /// Whether a success of this name would be taken for a passed run of all the project's CI.
    async fn would_stand_in_for_ci(&self, _pull: &Pull, _context: &str) -> Answer<bool> {
        Ok(false)
    }

    /// The conversation, oldest first.
    async fn comments(&self, pull: &Pull) -> Answer<Vec<Comment>>;

    /// The comments that start a thread on a line, oldest first.
    async fn inline_comments(&self, pull: &Pull) -> Answer<Vec<Comment>>;

    /// The lines that the forge will take a comment on.
    async fn diff(&self, pull: &Pull) -> Answer<Diff>;

    /// Tells whose name the write went under, where the reply says so. A write that adds something is
    /// never repeated here once it may have taken effect.
    async fn write(&self, write: &Write<'_>) -> Answer<Option<Login>>;
}
