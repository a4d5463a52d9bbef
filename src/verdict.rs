//! The result of an evaluation. It carries everything that a report shows.

use crate::error::Error;
use crate::findings::{Finding, NotRead};
use crate::git::CommitId;
pub use crate::policy::results::*;

#[derive(Debug, Clone)]
pub struct Verdict {
    /// The merge base.
    pub base: CommitId,
    pub head: CommitId,
    /// Whether head is a work tree with changes on top of that commit.
    pub uncommitted: bool,
    /// The sources that were read.
    pub sources: Vec<String>,
    /// The policy file that was applied, if there is one.
    pub policy: Option<String>,
    pub outcome: Outcome,
    pub findings: Vec<JudgedFinding>,
    /// The rules that fired and require or forbid.
    pub requirements: Vec<Requirement>,
    pub needed: Needed,
    /// The rules that fired and only inform.
    pub notices: Vec<FiredRule>,
    pub not_evaluated: Vec<NotEvaluated>,
    pub not_read: Vec<NotRead>,
    /// What is wrong with the policy as the change leaves it. Any of these makes the outcome `Forbidden`.
    pub policy_errors: Vec<Error>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    Pass,
    NeedsApproval,
    Forbidden,
}

impl Outcome {
    pub fn name(self) -> &'static str {
        match self {
            Self::Pass => "pass",
            Self::NeedsApproval => "needs-approval",
            Self::Forbidden => "forbidden",
        }
    }
}

#[derive(Debug, Clone)]
pub struct JudgedFinding {
    pub finding: Finding,
    /// Why no rule sees it, if so.
    pub waiver: Option<Waiver>,
}
