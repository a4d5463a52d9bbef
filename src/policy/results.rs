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

/// A rule that depends on something unknown here, such as a title offline.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct NotEvaluated {
    pub name: String,
    pub reason: String,
}
