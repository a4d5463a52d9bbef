//! What the rules make of a change: the parts of a verdict.

use std::sync::Arc;

use super::{Login, Permission, Team};
use crate::findings::Place;
use crate::git::CommitId;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Waiver {
    /// By the `allow` rule of this name.
    Allowed(String),
    /// It breaks nothing that was in the release of this tag.
    Unreleased(String),
    /// Its names are importable, but are not among those that the policy's `public` counts.
    Undeclared,
}

/// A rule of the policy that fired, and on what.
#[derive(Debug, Clone)]
pub struct FiredRule {
    pub name: String,
    pub why: Option<String>,
    pub triggers: Vec<Trigger>,
}

/// One thing that made a rule fire, for people.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Trigger {
    /// An index into the verdict's findings.
    Finding(usize),
    /// Changed lines that match. The place has a snippet.
    Lines {
        place: Place,
        matched: String,
    },
    File {
        path: String,
    },
    /// A fact about the whole change, such as `24 files changed`. It may quote the change's own text.
    Fact(String),
}

#[derive(Debug, Clone)]
pub struct Requirement {
    pub rule: FiredRule,
    pub forbidden: bool,
    pub satisfied: bool,
    /// Each must be met, by different people. Empty when forbidden.
    pub parts: Vec<Part>,
    /// Eligible people whose request for changes holds the rule.
    pub held_by: Vec<Login>,
    /// The approvals that do not count.
    pub ignored: Vec<Ignored>,
}

impl Requirement {
    /// Whether it is unmet, and approvals could meet it.
    pub fn is_waiting(&self) -> bool {
        !self.satisfied && !self.forbidden
    }

    /// Those who may approve it, and did, but not as it is now.
    pub fn lapsed(&self) -> impl Iterator<Item = &Login> {
        self.ignored.iter().filter(|ignored| ignored.reason.is_lapse()).map(|ignored| &ignored.login)
    }
}

/// The fewest people whose approvals would finish the review.
#[derive(Debug, Clone, Default)]
pub struct Needed {
    pub reviewers: Vec<Reviewer>,
    /// The requirements, by index, that too few people may approve.
    pub stuck: Vec<usize>,
}

#[derive(Debug, Clone)]
pub struct Reviewer {
    pub who: Who,
    /// How many such people; 1 for a person.
    pub count: usize,
    /// The requirements that they are needed for, by index.
    pub rules: Vec<usize>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Who {
    Person(Login),
    /// Any member of a team, with at least this access.
    Member(Team, Option<Permission>),
    Anyone(Permission),
}

/// `needed` people among `users` and `teams` (anyone, if both are empty) who have `permission`.
#[derive(Debug, Clone)]
pub struct Part {
    pub needed: usize,
    /// With groups expanded.
    pub users: Vec<Login>,
    pub teams: Vec<Team>,
    pub permission: Option<Permission>,
    /// Whom to request a review from first, in order. Those who can never count are left out.
    pub ask: Vec<Login>,
    pub approved_by: Vec<Login>,
}

impl Part {
    pub fn missing(&self) -> usize {
        self.needed.saturating_sub(self.approved_by.len())
    }

    /// Whether it lists nobody, so that access alone decides.
    pub fn is_open_to_anyone(&self) -> bool {
        self.users.is_empty() && self.teams.is_empty()
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Ignored {
    pub login: Login,
    pub reason: IgnoredBecause,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum IgnoredBecause {
    Author,
    NotEligible,
    /// Given on this commit; these came after it.
    Outdated {
        commit: CommitId,
        new: Arc<[Trigger]>,
    },
    /// Given before the target branch was changed.
    Retargeted,
    /// The commit that it was given on cannot be evaluated, and why.
    Unavailable(String),
}

impl IgnoredBecause {
    /// Whether approving again would count.
    pub fn is_lapse(&self) -> bool {
        !matches!(self, Self::Author | Self::NotEligible)
    }
}

/// A rule that depends on something unknown here, such as a title offline.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct NotEvaluated {
    pub name: String,
    pub reason: String,
}
