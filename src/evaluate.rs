//! The synchronous pipeline, from two revisions and the reviews to a verdict.

use crate::error::{Error, Result};
use crate::findings::SpecFiles;
use crate::git::{CommitId, Repo, Revision};
use crate::policy::{ActivePolicy, Directory, Metadata, Review};
use crate::verdict::Verdict;

/// A change, and all that is known about it.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub repo: &'a Repo,
    /// From [`ActivePolicy::load`] on the tip of the target branch, or the default where there is none.
    pub policy: &'a ActivePolicy,
    /// The merge base of the target branch and head.
    pub base: CommitId,
    pub head: &'a Revision<'a>,
    pub metadata: &'a Metadata,
    /// Oldest first.
    pub reviews: &'a [Review],
    pub directory: &'a Directory,
    pub specs: Option<SpecFiles<'a>>,
    pub release: Release<'a>,
    pub unknowns: Unknowns,
}

/// The release that the policy's `released` key compares with.
#[derive(Debug, Clone, Copy)]
pub enum Release<'a> {
    /// There is none, so every break counts.
    None,
    /// The first of [`ActivePolicy::release_tags`], and its commit.
    Tag { name: &'a str, commit: CommitId },
    /// Found among the repository's own tags, when a break needs it.
    FromRepository,
}

/// What becomes of a rule that requires or forbids, and depends on something unknown.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Unknowns {
    /// It is listed as not evaluated. For offline use.
    Listed,
    /// It is an error, so that it cannot look like a pass.
    Refused,
}

pub fn evaluate(_request: Request<'_>) -> Result<Verdict> {
    Err(Error::new("policies are not built yet"))
}
