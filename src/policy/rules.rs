//! A policy's rules, ready to run, and the two that are built in.

use regex::Regex;

use super::lines::Pattern;
use super::results::Part;
use super::{Login, POLICY_PATHS, Permission, flow};
use crate::config::file::{Lasts, Status};
use crate::config::{GlobKind, Globs};
use crate::error::Result;
use crate::findings::catalogue;
use crate::git::LineKind;
use crate::syntax::{CountInterval, RealInterval, SizeInterval};

pub(super) const INTERFACE: &str = "interface";
pub(super) const GATE: &str = "gate";

/// The CI systems in which one file controls a whole pipeline, so that any edit could switch the gate off.
const CI_PATHS: [&str; 7] = [
    "{,**/}*.gitlab-ci.{yml,yaml}",
    ".gitlab/ci",
    "{,**/}Jenkinsfile*",
    "{.buildkite,buildkite,.circleci,.azure-pipelines,.azuredevops,.woodpecker}",
    "buildkite.{yml,yaml,json}",
    "{,.}azure-pipelines*.{yml,yaml}",
    ".woodpecker.{yml,yaml}",
];

#[derive(Debug, Clone)]
pub struct Rule {
    pub name: String,
    pub why: Option<String>,
    pub(super) when: Condition,
    pub(super) when_text: String,
    pub effect: Effect,
    pub lasts: Lasts,
}

impl Rule {
    /// Its `when` on one line, such as `{ paths: ['src/**'], added: TODO }`. What YAML cannot say is in words.
    pub fn condition_text(&self) -> String {
        self.when_text.clone()
    }

    /// Whether it can fire only where there is a finding.
    pub fn needs_a_finding(&self) -> bool {
        self.when.needs_a_finding()
    }
}

#[derive(Debug, Clone)]
pub enum Effect {
    Inform,
    Allow,
    Forbid,
    /// Parts that nobody has approved yet.
    Require(Vec<Part>),
}

impl Effect {
    pub fn blocks(&self) -> bool {
        matches!(self, Self::Forbid | Self::Require(_))
    }
}

#[derive(Debug, Clone)]
pub(super) enum Condition {
    All(Vec<Self>),
    Any(Vec<Self>),
    Not(Box<Self>),
    Files(Box<FileTest>),
    Findings(FindingTest),
    /// The findings that need approval and that no other rule has taken.
    Uncovered,
    /// The edits to workflows and actions that could switch the gate off.
    GateWorkflows,
    Without {
        globs: Globs,
        written: String,
    },
    Title(Regex),
    Body(Regex),
    CommitMessage(Regex),
    Labels(Vec<String>),
    Author(Vec<Login>),
    Branch(Globs),
}

impl Condition {
    /// Whether it can hold only where there is a finding.
    pub fn needs_a_finding(&self) -> bool {
        match self {
            Self::All(inner) => inner.iter().any(Self::needs_a_finding),
            Self::Any(inner) => inner.iter().all(Self::needs_a_finding),
            Self::Findings(_) | Self::Uncovered => true,
            _ => false,
        }
    }

    /// Whether this condition, or one inside it, passes `test`.
    pub fn has(&self, test: &impl Fn(&Self) -> bool) -> bool {
        match self {
            Self::All(inner) | Self::Any(inner) => inner.iter().any(|inner| inner.has(test)),
            Self::Not(inner) => inner.has(test),
            _ => test(self),
        }
    }
}

#[derive(Debug, Clone, Default)]
pub(super) struct FileTest {
    pub paths: Option<Globs>,
    pub status: Option<Vec<Status>>,
    pub size: Option<SizeInterval>,
    /// One regex of each list must match.
    pub lines: Vec<(Sides, Vec<Pattern>)>,
    pub except: Option<Regex>,
    /// Taken over the files that pass the rest.
    pub totals: Vec<(Total, CountInterval)>,
}

impl FileTest {
    pub fn covers(&self, path: &str) -> bool {
        self.paths.as_ref().is_none_or(|globs| globs.is_match(path))
    }

    /// Whether it picks out files, and does not merely count them.
    pub fn selects(&self) -> bool {
        self.paths.is_some() || self.status.is_some() || self.size.is_some() || !self.lines.is_empty()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Sides {
    Added,
    Removed,
    Either,
}

impl Sides {
    pub fn kinds(self) -> &'static [LineKind] {
        match self {
            Self::Added => &[LineKind::Added],
            Self::Removed => &[LineKind::Removed],
            Self::Either => &[LineKind::Added, LineKind::Removed],
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Total {
    Files,
    LinesAdded,
    LinesRemoved,
}

#[derive(Debug, Clone)]
pub(super) struct FindingTest {
    pub rules: Option<Vec<catalogue::Rule>>,
    pub subjects: Option<Globs>,
    pub max_abs_diff: Option<RealInterval>,
}

/// `policy_path` is where the policy is kept, if not in a usual place.
pub(super) fn built_in(policy_path: Option<&str>) -> Result<[Rule; 2]> {
    let policy_path = policy_path.map(|path| globset::escape(path).replace('!', "\\!"));
    let paths = POLICY_PATHS.into_iter().chain(CI_PATHS).chain(policy_path.as_deref());
    let globs = paths.clone().map(flow::scalar).collect::<Vec<_>>().join(", ");
    let edits_text =
        format!("{{ paths: [{globs}] }}, or an edit to a workflow that could switch the gate off");
    let uncovered_text = "{ findings: [breaking, drift, unverified] }, unless another rule takes the finding";
    let edits = FileTest { paths: Some(Globs::new(paths, GlobKind::Paths)?), ..FileTest::default() };
    let edits = Condition::Any(vec![Condition::Files(Box::new(edits)), Condition::GateWorkflows]);
    let rule = |name: &str, why: &str, when, when_text: &str| {
        let anyone = Part {
            needed: 1,
            users: Vec::new(),
            teams: Vec::new(),
            permission: Some(Permission::Write),
            ask: Vec::new(),
            approved_by: Vec::new(),
        };
        Rule {
            name: name.into(),
            why: Some(why.into()),
            when,
            when_text: when_text.into(),
            effect: Effect::Require(vec![anyone]),
            lasts: Lasts::Evidence,
        }
    };
    Ok([
        rule(
            INTERFACE,
            "This may break code that uses the public interface.",
            Condition::Uncovered,
            uncovered_text,
        ),
        rule(GATE, "These files decide how changes are checked.", edits, &edits_text),
    ])
}
