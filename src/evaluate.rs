//! The synchronous pipeline, from two revisions and the reviews to a verdict.

use std::cell::RefCell;
use std::collections::btree_map::{BTreeMap, Entry};

use crate::config::sources::SourceSettings;
use crate::error::{Error, Result};
use crate::findings::{self, Class, Comparison, Finding, Findings};
use crate::git::{self, CommitId, FileChange, Repo, Revision};
use crate::policy::{
    self, ActivePolicy, Approvals, Approved, Change, Directory, Effect, Firing, Metadata, Review, Rule,
};
use crate::surface::spec::SpecRevisions;
use crate::verdict::{FiredRule, JudgedFinding, NotEvaluated, Outcome, Requirement, Verdict, Waiver};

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
    pub specs: Option<&'a SpecRevisions>,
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

/// The findings at one head, by the commit it was compared with, kept for those who evaluate it again once they
/// know more of its reviews or its release. Every request must have the same policy, base, head and specs.
#[derive(Default)]
pub struct Compared(RefCell<BTreeMap<Option<CommitId>, Findings>>);

impl Compared {
    pub fn evaluate(&self, request: Request<'_>) -> Result<Verdict> {
        evaluate_with(request, Some(self))
    }
}

pub fn evaluate(request: Request<'_>) -> Result<Verdict> {
    evaluate_with(request, None)
}

fn evaluate_with(request: Request<'_>, compared: Option<&Compared>) -> Result<Verdict> {
    let Request { repo, policy, head, metadata, .. } = request;
    let base = Revision::commit(repo, request.base)?;
    let changes = git::changes(&base, head)?;
    let edited = policy.edited(head, &changes)?;
    let repair = edited.as_ref().filter(|edited| edited.errors().is_empty());
    if repair.is_none() {
        policy.ensure_valid().map_err(only_a_repair_passes)?;
    }
    // A source that matches nothing stops every check, so the change that corrects it must get through.
    let settings = match repair {
        Some(repair) if !policy.missing_sources(&base).is_empty() => repair.sources(),
        _ => policy.sources(),
    };
    let run = Run { request, settings, compared };
    let Findings { sources, findings } = run.compare(&base, head, &changes, request.specs)?;
    if sources.is_empty() && policy.path().is_none() && edited.is_none() {
        return Err(Error::new(
            "there is nothing to check: no Python package, no operator files and no policy",
        )
        .help("name the sources in a policy on the target branch; `opgate init` writes one"));
    }

    let change = Change::new(repo, [&base, head], &changes, &findings, metadata);
    let firing = policy::fire(policy.rules(), &change, run.unreleased(head, &findings)?)?;
    let mut verdict = Verdict {
        base: request.base,
        head: head.commit_id().ok_or_else(|| Error::new("a plain folder cannot be evaluated"))?,
        uncommitted: head.has_uncommitted_changes(),
        sources,
        policy: policy.path().filter(|_| policy.errors().is_empty()).map(str::to_owned),
        outcome: Outcome::Forbidden,
        findings: Vec::new(),
        requirements: Vec::new(),
        notices: Vec::new(),
        not_evaluated: Vec::new(),
        policy_errors: edited.as_ref().map(|edited| edited.errors().to_vec()).unwrap_or_default(),
    };
    run.judge(&change, &firing, &mut verdict)?;
    verdict.outcome = outcome(&verdict);
    let judged = findings.into_iter().zip(firing.waivers);
    verdict.findings = judged.map(|(finding, waiver)| JudgedFinding { finding, waiver }).collect();
    Ok(verdict)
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
    settings: &'a SourceSettings,
    compared: Option<&'a Compared>,
}

impl Run<'_> {
    fn compare(
        &self,
        base: &Revision<'_>,
        head: &Revision<'_>,
        changes: &[FileChange],
        specs: Option<&SpecRevisions>,
    ) -> Result<Findings> {
        let compare =
            || findings::compare(Comparison { base, head, changes, settings: self.settings, specs });
        // An approved commit is looked at only in the last evaluation, so its findings are not worth keeping.
        let Some(Compared(kept)) =
            self.compared.filter(|_| head.commit_id() == self.request.head.commit_id())
        else {
            return compare();
        };
        Ok(match kept.borrow_mut().entry(base.commit_id()) {
            Entry::Occupied(entry) => entry.get().clone(),
            Entry::Vacant(entry) => entry.insert(compare()?).clone(),
        })
    }

    /// Sorts the rules that fired into the verdict, with the approvals that each has.
    fn judge(&self, change: &Change<'_>, firing: &Firing<'_>, verdict: &mut Verdict) -> Result<()> {
        let Request { policy, reviews, directory, .. } = self.request;
        let _stage = tracing::info_span!("approvals").entered();
        let recompute = |head, base| self.approved_at(head, base);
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
    fn approved_at(&self, head: CommitId, base: CommitId) -> Result<Approved> {
        let Request { repo, policy, metadata, specs, .. } = self.request;
        if specs.is_some() {
            return Err(Error::new("its API.spec is not at hand"));
        }
        let (base, head) = (Revision::commit(repo, base)?, Revision::commit(repo, head)?);
        let changes = git::changes(&base, &head)?;
        let findings = self.compare(&base, &head, &changes, None)?.findings;
        let change = Change::new(repo, [&base, &head], &changes, &findings, metadata);
        Approved::new(&policy::fire(policy.rules(), &change, self.unreleased(&head, &findings)?)?, &change)
    }

    /// For each finding, a waiver if it breaks nothing that was released.
    fn unreleased(&self, head: &Revision<'_>, findings: &[Finding]) -> Result<Vec<Option<Waiver>>> {
        // The release has no spec to compare with.
        let is_comparable =
            |finding: &Finding| self.request.specs.is_none() || !finding.rule.id.starts_with("api-");
        let has_breaks =
            findings.iter().any(|finding| finding.class() == Class::Breaking && is_comparable(finding));
        let release = if has_breaks && self.request.policy.needs().tags { self.release(head)? } else { None };
        let Some((tag, commit)) = release else { return Ok(vec![None; findings.len()]) };

        let _stage = tracing::info_span!("release").entered();
        let released = Revision::commit(self.request.repo, commit)?;
        let since =
            git::changes(&released, head).and_then(|changes| self.compare(&released, head, &changes, None));
        let since = since.map_err(|error| Error {
            message: format!("against the release {tag}: {}", error.message),
            ..error
        })?;
        let is_unreleased = policy::unreleased(&since.findings);
        let waiver = |finding| {
            (is_comparable(finding) && is_unreleased(finding)).then(|| Waiver::Unreleased(tag.clone()))
        };
        Ok(findings.iter().map(waiver).collect())
    }

    fn release(&self, head: &Revision<'_>) -> Result<Option<(String, CommitId)>> {
        let Request { repo, policy, base, release, .. } = self.request;
        let tags = match release {
            Release::None => return Ok(None),
            Release::Tag { name, commit } => return Ok(Some((name.to_owned(), commit))),
            Release::FromRepository => repo.tag_names()?,
        };
        // A release that has the change in it cannot tell what the change broke.
        let committed = head.commit_id().filter(|&head| head != base);
        for tag in policy.release_tags(tags.iter().map(String::as_str)) {
            let commit = repo.tagged(tag)?;
            if !committed.map_or(Ok(false), |head| repo.contains(commit, head))? {
                return Ok(Some((tag.to_owned(), commit)));
            }
        }
        Ok(None)
    }
}
