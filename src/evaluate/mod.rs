//! The synchronous pipeline, from two revisions and the reviews to a verdict.

mod hidden;
mod merge;
mod public;
mod release;
mod since;

use std::cell::RefCell;
use std::collections::btree_map::{BTreeMap, Entry};

use crate::error::{Error, Result};
use crate::findings::{self, Comparison, Finding, Findings, NotRead};
use crate::git::{self, CommitId, FileChange, History, MergeBases, Repo, Revision};
use crate::policy::{
    self, ActivePolicy, Approvals, Approved, Change, Directory, Effect, Firing, Metadata, Review, Rule,
};
use crate::surface::spec::SpecRevisions;
use crate::verdict::{FiredRule, JudgedFinding, Needed, NotEvaluated, Outcome, Requirement, Verdict, Waiver};

/// A change, and all that is known about it.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub repo: &'a Repo,
    /// From [`ActivePolicy::load`] on the tip of the target branch, or the default where there is none.
    pub policy: &'a ActivePolicy,
    /// The commit that the policy is from, or else is meant for. Its sources must exist there.
    pub policy_home: CommitId,
    /// The tip of the target branch.
    pub target: CommitId,
    /// Of the target branch and head.
    pub bases: &'a MergeBases,
    pub head: &'a Revision<'a>,
    pub metadata: &'a Metadata,
    /// Oldest first.
    pub reviews: &'a [Review],
    pub directory: &'a Directory,
    pub specs: Option<&'a SpecRevisions>,
    /// Where releases are found. It is asked only when the policy has `released` and there is a break.
    pub history: &'a dyn History,
    pub unknowns: Unknowns,
}

/// What becomes of a rule that requires or forbids, and depends on something unknown.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Unknowns {
    /// It is listed as not evaluated. For offline use.
    Listed,
    /// It is an error, so that it cannot look like a pass.
    Refused,
}

/// The findings at one head, by merge base, kept for those who evaluate it again once they know more of its reviews.
/// Every request must have the same policy, head and specs.
#[derive(Default)]
pub struct Compared(RefCell<BTreeMap<CommitId, Found>>);

/// What is found between two revisions, before any rule has run.
#[derive(Clone)]
struct Found {
    sources: Vec<String>,
    findings: Vec<Finding>,
    /// One for each finding.
    waivers: Vec<Option<Waiver>>,
    not_read: Vec<NotRead>,
}

impl Compared {
    pub fn evaluate(&self, request: Request<'_>) -> Result<Verdict> {
        let mut verdict = against(request, request.bases.first(), self)?;
        for &base in &request.bases.all()[1..] {
            verdict = merge::graver_with_the_rest(verdict, against(request, base, self)?);
        }
        verdict.needed =
            policy::who_is_needed(&verdict.requirements, request.metadata.author.as_ref(), request.directory);
        Ok(verdict)
    }
}

pub fn evaluate(request: Request<'_>) -> Result<Verdict> {
    Compared::default().evaluate(request)
}

/// The verdict against one merge base.
fn against(request: Request<'_>, base_commit: CommitId, Compared(compared): &Compared) -> Result<Verdict> {
    let Request { repo, policy, head, metadata, .. } = request;
    let base = Revision::commit(repo, base_commit)?;
    let changes = git::changes(&base, head)?;
    let edited = policy.edited(head, &changes)?;
    if !edited.as_ref().is_some_and(|edited| edited.errors().is_empty()) {
        policy.ensure_valid().map_err(only_a_repair_passes)?;
    }
    let run = Run { request };
    let Found { sources, findings, waivers, not_read } = match compared.borrow_mut().entry(base_commit) {
        Entry::Occupied(entry) => entry.get().clone(),
        Entry::Vacant(entry) => entry.insert(run.find([&base, head], &changes)?).clone(),
    };
    // The change that names the sources must get through.
    if sources.is_empty() && edited.is_none() && !policy.stands_without_sources() {
        return Err(nothing_to_check(policy));
    }

    let change = Change::new(repo, [&base, head], &changes, &findings, metadata).merging_into(request.target);
    let firing = policy::fire(policy.rules(), &change, waivers)?;
    let mut verdict = Verdict {
        base: base_commit,
        head: head.commit_id().ok_or_else(|| Error::new("a plain folder cannot be evaluated"))?,
        uncommitted: head.has_uncommitted_changes(),
        sources,
        policy: policy.path().filter(|_| policy.errors().is_empty()).map(str::to_owned),
        outcome: Outcome::Forbidden,
        findings: Vec::new(),
        requirements: Vec::new(),
        needed: Needed::default(),
        notices: Vec::new(),
        not_evaluated: Vec::new(),
        not_read,
        policy_errors: edited.as_ref().map(|edited| edited.errors().to_vec()).unwrap_or_default(),
    };
    run.judge(&change, &firing, &mut verdict)?;
    verdict.outcome = outcome(&verdict);
    let judged = findings.into_iter().zip(firing.waivers);
    verdict.findings = judged.map(|(finding, waiver)| JudgedFinding { finding, waiver }).collect();
    Ok(verdict)
}

fn nothing_to_check(policy: &ActivePolicy) -> Error {
    let (lacking, help) = match policy.path() {
        None => ("no policy", "name the sources in a policy on the target branch; `opgate init` writes one"),
        Some(_) => (
            "no rule about anything else",
            "name them under `sources` in the policy, or say that there are none with `sources: { python: [] }`",
        ),
    };
    Error::new(format!("there is nothing to check: no Python package, no operator files and {lacking}"))
        .help(help)
}

fn only_a_repair_passes(error: Error) -> Error {
    let first = error.help.as_ref().map(|help| format!("{help}\n")).unwrap_or_default();
    error.help(format!(
        "{first}while the target branch's policy is invalid, only a change that repairs it can pass"
    ))
}

fn outcome(verdict: &Verdict) -> Outcome {
    if !verdict.policy_errors.is_empty() || verdict.requirements.iter().any(|rule| rule.forbidden) {
        Outcome::Forbidden
    } else if verdict.requirements.iter().all(|rule| rule.satisfied) {
        Outcome::Pass
    } else {
        Outcome::NeedsApproval
    }
}

/// What the evaluations of head and of earlier commits share.
struct Run<'a> {
    request: Request<'a>,
}

impl Run<'_> {
    fn find(&self, [base, head]: [&Revision<'_>; 2], changes: &[FileChange]) -> Result<Found> {
        let Request { repo, policy, policy_home, specs, .. } = self.request;
        let mut read = policy.sources_of(&Revision::commit(repo, policy_home)?, [base, head], changes)?;
        if specs.is_some() {
            read.sources.use_specs();
        }
        let comparison = Comparison { base, head, changes, sources: &read.sources, specs };
        let Findings { sources, mut findings, may_narrow, not_read } = findings::compare(comparison)?;
        let waivers = release::waive(&self.request, [base, head], &read, &mut findings)?;
        let judged = public::apply(comparison, findings.into_iter().zip(waivers).collect(), may_narrow)?;
        let (findings, waivers) = judged.into_iter().unzip();
        Ok(Found { sources, findings, waivers, not_read })
    }

    /// Sorts the rules that fired into the verdict, with the approvals that each has.
    fn judge(&self, change: &Change<'_>, firing: &Firing<'_>, verdict: &mut Verdict) -> Result<()> {
        let Request { policy, reviews, directory, .. } = self.request;
        let _stage = tracing::info_span!("approvals").entered();
        let recompute = |head, bases: &MergeBases| self.approved_at(head, bases);
        let mut approvals = Approvals::new(policy, change, firing, reviews, directory, &recompute);
        for (rule, what) in &firing.unknown {
            verdict.not_evaluated.push(self.not_evaluated(rule, what)?);
        }
        for (rule, evidence) in &firing.fired {
            match &rule.effect {
                Effect::Inform | Effect::Allow => {
                    verdict.notices.push(FiredRule::new(rule, evidence, change)?)
                }
                Effect::Forbid => verdict.requirements.push(Requirement {
                    rule: FiredRule::new(rule, evidence, change)?,
                    forbidden: true,
                    satisfied: false,
                    parts: Vec::new(),
                    held_by: Vec::new(),
                    ignored: Vec::new(),
                }),
                Effect::Require(parts) => {
                    let (requirement, unknown) = approvals.judge(rule, evidence, parts)?;
                    verdict
                        .not_evaluated
                        .extend(unknown.map(|what| self.not_evaluated(rule, &what)).transpose()?);
                    verdict.requirements.push(requirement);
                }
            }
        }
        Ok(())
    }

    fn not_evaluated(&self, rule: &Rule, what: &str) -> Result<NotEvaluated> {
        let reason = format!("it depends on {what}, which is not known here");
        if self.request.unknowns == Unknowns::Refused && rule.effect.blocks() {
            let error = Error::new(format!("the rule `{}` cannot be evaluated: {reason}", rule.name));
            return Err(error.help("check that the token may read it"));
        }
        Ok(NotEvaluated { name: rule.name.clone(), reason })
    }

    /// The evidence at an earlier commit, under today's policy.
    fn approved_at(&self, head: CommitId, bases: &MergeBases) -> Result<Approved> {
        let Request { repo, policy, metadata, specs, .. } = self.request;
        if specs.is_some() {
            return Err(Error::new("its API.spec is not at hand"));
        }
        let (head, mut approved) = (Revision::commit(repo, head)?, Approved::default());
        for &base in bases.all() {
            let base = Revision::commit(repo, base)?;
            let changes = git::changes(&base, &head)?;
            let Found { findings, waivers, .. } = self.find([&base, &head], &changes)?;
            let change = Change::new(repo, [&base, &head], &changes, &findings, metadata)
                .merging_into(self.request.target);
            approved.include(Approved::new(&policy::fire(policy.rules(), &change, waivers)?, &change)?);
        }
        Ok(approved)
    }
}
