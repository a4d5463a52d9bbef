//! Whose approval counts for a rule that fired.

use std::collections::btree_map::{BTreeMap, Entry};

use super::assignment::assign;
use super::change::Change;
use super::evidence::{Evidence, Item};
use super::firing::Firing;
use super::results::{FiredRule, Ignored, IgnoredBecause, Part, Requirement};
use super::rules::{Effect, Rule};
use super::{ActivePolicy, Directory, Login, Permission, Review, ReviewState, Reviewed};
use crate::config::file::Lasts;
use crate::error::Result;
use crate::findings::Fingerprint;
use crate::git::{CommitId, MergeBases};

/// What approving one commit approved: how often each fingerprint occurs, for each rule that fired there.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Approved(BTreeMap<String, BTreeMap<Fingerprint, usize>>);

impl Approved {
    pub fn new(firing: &Firing<'_>, change: &Change<'_>) -> Result<Self> {
        let mut by_rule = BTreeMap::new();
        for (rule, evidence) in
            firing.fired.iter().filter(|(rule, _)| matches!(rule.effect, Effect::Require(_)))
        {
            let counts: &mut BTreeMap<_, usize> = by_rule.entry(rule.name.clone()).or_default();
            for (fingerprint, _) in firing.fingerprints(rule, evidence, change)? {
                *counts.entry(fingerprint).or_default() += 1;
            }
        }
        Ok(Self(by_rule))
    }

    /// Adds what the same commit has against another of its merge bases.
    pub fn include(&mut self, other: Self) {
        for (rule, counts) in other.0 {
            let ours = self.0.entry(rule).or_default();
            for (fingerprint, count) in counts {
                let known = ours.entry(fingerprint).or_default();
                *known = count.max(*known);
            }
        }
    }

    /// The items that this does not cover, or `None` if it covers the rule.
    fn lacks<'i>(&self, rule: &Rule, now: &'i [(Fingerprint, Item)]) -> Option<Vec<&'i Item>> {
        let Some(counts) = self.0.get(&rule.name) else {
            return Some(now.iter().map(|(_, item)| item).collect());
        };
        if rule.lasts == Lasts::Rule {
            return None;
        }
        let mut used: BTreeMap<&Fingerprint, usize> = BTreeMap::new();
        let is_new = |(fingerprint, _): &&'i (Fingerprint, Item)| {
            let used = used.entry(fingerprint).and_modify(|used| *used += 1).or_insert(1);
            counts.get(fingerprint).is_none_or(|approved| *used > *approved)
        };
        let new: Vec<_> = now.iter().filter(is_new).map(|(_, item)| item).collect();
        (!new.is_empty()).then_some(new)
    }
}

/// Where one person stands.
enum Stance<'a> {
    /// What they approved since they last did anything else, newest first.
    Approves(Vec<&'a Reviewed>),
    RequestsChanges,
}

/// What is worked out once for a rule, however many people approved.
#[derive(Default)]
struct Known {
    /// Of its evidence at head.
    fingerprints: Option<Vec<(Fingerprint, Item)>>,
    /// Why approving a commit, with its merge base, does not count.
    lapses: BTreeMap<(CommitId, MergeBases), Option<IgnoredBecause>>,
}

/// Evaluates an earlier head against its merge base.
type Recompute<'a> = &'a dyn Fn(CommitId, &MergeBases) -> Result<Approved>;

/// The reviews of one change.
pub struct Approvals<'a> {
    change: &'a Change<'a>,
    firing: &'a Firing<'a>,
    directory: &'a Directory,
    stances: BTreeMap<&'a Login, Stance<'a>>,
    /// The author, if the policy lets them approve.
    self_approver: Option<&'a Login>,
    recompute: Recompute<'a>,
    earlier: BTreeMap<(CommitId, MergeBases), Result<Approved>>,
}

impl<'a> Approvals<'a> {
    /// `recompute` is called at most once for a commit, and only if an eligible person approved it.
    pub fn new(
        policy: &ActivePolicy,
        change: &'a Change<'a>,
        firing: &'a Firing<'a>,
        reviews: &'a [Review],
        directory: &'a Directory,
        recompute: Recompute<'a>,
    ) -> Self {
        let mut stances = BTreeMap::new();
        for review in reviews {
            let stance = match (review.state, stances.remove(&review.by)) {
                (ReviewState::Dismissed, _) => continue,
                (ReviewState::ChangesRequested, _) => Stance::RequestsChanges,
                (ReviewState::Approved, Some(Stance::Approves(mut earlier))) => {
                    earlier.insert(0, &review.reviewed);
                    Stance::Approves(earlier)
                }
                (ReviewState::Approved, _) => Stance::Approves(vec![&review.reviewed]),
            };
            stances.insert(&review.by, stance);
        }
        let self_approver = change.metadata.author.as_ref().filter(|author| policy.self_approves(author));
        stances.extend(self_approver.map(|author| (author, Stance::Approves(vec![&Reviewed::Head]))));
        Self { change, firing, directory, stances, self_approver, recompute, earlier: BTreeMap::new() }
    }

    /// The state of a rule that requires `parts`. If that could change with something that is not known of a
    /// reviewer, the rule is not satisfied, and the second value says what it is.
    pub fn judge(
        &mut self,
        rule: &Rule,
        evidence: &Evidence,
        parts: &[Part],
    ) -> Result<(Requirement, Option<String>)> {
        let (mut approvers, mut fits, mut held_by, mut ignored) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        let (mut unknown_approver, mut unknown_holder, mut known) = (None, None, Known::default());
        let stances = std::mem::take(&mut self.stances);
        for (&login, stance) in &stances {
            let answers: Vec<_> = parts.iter().map(|part| self.is_eligible(login, part)).collect();
            let eligible: Vec<_> = (0..parts.len()).filter(|&part| answers[part] == Ok(true)).collect();
            let unknown = answers.into_iter().find_map(Result::err);
            let is_author =
                self.change.metadata.author.as_ref() == Some(login) && self.self_approver.is_none();
            let reason = match stance {
                Stance::RequestsChanges => {
                    match is_author {
                        false if eligible.is_empty() => unknown_holder = unknown_holder.or(unknown),
                        false => held_by.push(login.clone()),
                        true => {}
                    }
                    continue;
                }
                Stance::Approves(_) if is_author => Some(IgnoredBecause::Author),
                Stance::Approves(_) if eligible.is_empty() && unknown.is_none() => {
                    Some(IgnoredBecause::NotEligible)
                }
                Stance::Approves(reviewed) => self.lapse(rule, evidence, reviewed, &mut known)?,
            };
            match reason {
                Some(reason) => ignored.push(Ignored { login: login.clone(), reason }),
                None => {
                    unknown_approver = unknown_approver.or(unknown);
                    approvers.push(login);
                    fits.push(eligible);
                }
            }
        }
        self.stances = stances;

        let parts = seat(parts, &approvers, &fits);
        let is_met = parts.iter().all(|part| part.approved_by.len() >= part.needed);
        let unknown = if is_met { unknown_holder } else { unknown_approver }.filter(|_| held_by.is_empty());
        let satisfied = is_met && held_by.is_empty() && unknown.is_none();
        let rule = FiredRule::new(rule, evidence, self.change)?;
        Ok((Requirement { rule, forbidden: false, satisfied, parts, held_by, ignored }, unknown))
    }

    /// The error says what is not known.
    fn is_eligible(&self, login: &Login, part: &Part) -> Result<bool, String> {
        // The policy itself vouches for someone whom it lets approve their own change.
        let vouched = (self.self_approver == Some(login)).then_some(Permission::Write);
        self.directory.admits_with(login, self.directory.permissions.get(login).copied().or(vouched), part)
    }

    /// Why none of a person's approvals counts, going by the newest.
    fn lapse(
        &mut self,
        rule: &Rule,
        evidence: &Evidence,
        approvals: &[&Reviewed],
        known: &mut Known,
    ) -> Result<Option<IgnoredBecause>> {
        let mut newest = None;
        for reviewed in approvals {
            let reason = match reviewed {
                Reviewed::Head => return Ok(None),
                Reviewed::OtherTarget => IgnoredBecause::Retargeted,
                Reviewed::Unavailable(why) => IgnoredBecause::Unavailable(why.clone()),
                Reviewed::Commit { head, bases } => {
                    let lapse = match known.lapses.entry((*head, bases.clone())) {
                        Entry::Occupied(entry) => entry.into_mut(),
                        Entry::Vacant(entry) => {
                            let now = match &mut known.fingerprints {
                                Some(now) => now,
                                none => none.insert(self.firing.fingerprints(rule, evidence, self.change)?),
                            };
                            entry.insert(self.lapse_of_commit(rule, now, *head, bases)?)
                        }
                    };
                    let Some(reason) = lapse else { return Ok(None) };
                    reason.clone()
                }
            };
            newest.get_or_insert(reason);
        }
        Ok(newest)
    }

    fn lapse_of_commit(
        &mut self,
        rule: &Rule,
        now: &[(Fingerprint, Item)],
        head: CommitId,
        bases: &MergeBases,
    ) -> Result<Option<IgnoredBecause>> {
        let then = self.earlier.entry((head, bases.clone())).or_insert_with(|| (self.recompute)(head, bases));
        match then.as_ref().map(|then| then.lacks(rule, now)) {
            Ok(None) => Ok(None),
            Ok(Some(new)) => {
                let new = new.into_iter().map(|item| item.trigger(self.change)).collect::<Result<_>>()?;
                Ok(Some(IgnoredBecause::Outdated { commit: head, new }))
            }
            Err(error) => Ok(Some(IgnoredBecause::Unavailable(error.to_string()))),
        }
    }
}

/// The parts with their approvers. Someone who is not needed is shown under the first part that they fit.
fn seat(parts: &[Part], approvers: &[&Login], fits: &[Vec<usize>]) -> Vec<Part> {
    let mut part_of: Vec<_> = fits.iter().map(|parts| parts.first().copied()).collect();
    let needed: Vec<_> = parts.iter().map(|part| part.needed).collect();
    for (part, people) in assign(&needed, fits).into_iter().enumerate() {
        people.into_iter().for_each(|person| part_of[person] = Some(part));
    }
    let mut parts = parts.to_vec();
    for (login, part) in approvers.iter().zip(part_of).filter_map(|(login, part)| Some((*login, part?))) {
        parts[part].approved_by.push(login.clone());
    }
    parts
}

impl FiredRule {
    pub fn new(rule: &Rule, evidence: &Evidence, change: &Change<'_>) -> Result<Self> {
        Ok(Self { name: rule.name.clone(), why: rule.why.clone(), triggers: evidence.triggers(change)? })
    }
}
