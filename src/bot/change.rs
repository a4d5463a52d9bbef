//! Finds what a pull request changes and the policy that it is held to, and fetches both.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use futures_util::future::{join_all, try_join_all};

use super::Bot;
use super::record::digest;
use crate::error::{Error, Result};
use crate::evaluate::Compared;
use crate::forge::{Answer, Failure, FailureKind, Forge, Pull};
use crate::git::{CommitId, MergeBases, Objects};
use crate::policy::ActivePolicy;
use crate::report::escape;

/// Where the branches are that some pull requests with one target depend on.
#[derive(Debug, Clone)]
pub(super) struct Tips {
    pub target: CommitId,
    pub default: CommitId,
    /// In a stack, the branches below them, by name.
    below: BTreeMap<String, CommitId>,
}

impl Tips {
    /// The tip that a pull request's change is measured from.
    pub fn onto(&self, pull: &Pull) -> CommitId {
        pull.below().and_then(|branch| self.below.get(branch)).copied().unwrap_or(self.target)
    }

    pub fn all(&self) -> impl Iterator<Item = CommitId> {
        [self.target, self.default].into_iter().chain(self.below.values().copied())
    }

    pub fn digest(&self) -> String {
        versioned(self.all().map(|tip| tip.to_string()))
    }
}

/// A policy, and the tip of the branch that it is from.
#[derive(Clone)]
pub(super) struct Rules {
    pub policy: ActivePolicy,
    pub home: CommitId,
}

impl Rules {
    /// With the merge bases of all the pull requests that share a status.
    pub fn digest(&self, bases: &[MergeBases]) -> String {
        let bases: BTreeSet<_> = bases.iter().flat_map(MergeBases::all).collect();
        versioned(
            [self.policy.digest().to_string()].into_iter().chain(bases.into_iter().map(CommitId::to_string)),
        )
    }
}

/// Another version of opgate may come to another verdict, so to a sweep it is like another policy.
fn versioned(parts: impl Iterator<Item = String>) -> String {
    digest(parts.chain([env!("CARGO_PKG_VERSION").to_owned()]))
}

/// A change, and the policy that it is held to.
pub(super) struct Change<'r> {
    pub rules: &'r Rules,
    /// The tip of the target branch.
    pub target: CommitId,
    /// The tip of the branch that it goes into. That is the target, except in a stack.
    pub onto: CommitId,
    pub bases: MergeBases,
    pub head: CommitId,
    pub compared: Compared,
}

impl<'r> Change<'r> {
    pub fn new(rules: &'r Rules, tips: &Tips, pull: &Pull, bases: MergeBases, head: CommitId) -> Self {
        Self { rules, target: tips.target, onto: tips.onto(pull), bases, head, compared: Compared::default() }
    }
}

/// What one run need not ask twice.
#[derive(Default)]
pub(super) struct Known {
    /// By branch. Only a sweep keeps them, and it drops them from time to time.
    pub tips: RefCell<Option<BTreeMap<String, CommitId>>>,
    /// By the tips of the target branch and of the default branch.
    rules: RefCell<BTreeMap<(CommitId, CommitId), Rules>>,
}

impl Known {
    pub fn is_sweeping(&self) -> bool {
        self.tips.borrow().is_some()
    }
}

impl<F: Forge> Bot<'_, F> {
    /// A pull request's own idea of its base commit is neither the tip nor the merge base.
    pub(super) async fn tips(&self, target: &str, pulls: impl IntoIterator<Item = &Pull>) -> Answer<Tips> {
        let default = async {
            let name = self.forge.default_branch().await?;
            if name == target { Ok(None) } else { self.tip(&name).await.map(Some) }
        };
        let branches: BTreeSet<_> = pulls.into_iter().filter_map(Pull::below).collect();
        let below = branches.into_iter().map(async |name| Ok((name.to_owned(), self.tip(name).await?)));
        let (target, default, below) = tokio::try_join!(self.tip(target), default, try_join_all(below))?;
        Ok(Tips { target, default: default.unwrap_or(target), below: below.into_iter().collect() })
    }

    async fn tip(&self, branch: &str) -> Answer<CommitId> {
        if let Some(tip) = self.known.tips.borrow().as_ref().and_then(|tips| tips.get(branch)) {
            return Ok(*tip);
        }
        let tip = self.forge.branch_tip(branch).await?;
        if let Some(tips) = self.known.tips.borrow_mut().as_mut() {
            tips.insert(branch.to_owned(), tip);
        }
        Ok(tip)
    }

    /// For each pair of a tip and a head. `meanwhile` runs beside the requests, and ends before any fetch starts.
    pub(super) async fn merge_bases(
        &self,
        pairs: &[(CommitId, CommitId)],
        meanwhile: impl Future<Output = ()>,
    ) -> Vec<Answer<Option<MergeBases>>> {
        let ask = async |&(tip, head): &(CommitId, CommitId)| match self.objects.merge_bases(tip, head) {
            Some(bases) => Ok(Some(bases)),
            None => self.forge.merge_bases(tip, head).await,
        };
        let (answers, ()) = tokio::join!(join_all(pairs.iter().map(ask)), meanwhile);
        let or_from_history = |(answer, &(tip, head)): (Answer<_>, _)| {
            answer.or_else(|failure| {
                self.ask_history(failure, [tip, head], |objects| objects.merge_bases(tip, head)).map(Some)
            })
        };
        answers.into_iter().zip(pairs).map(or_from_history).collect()
    }

    /// GitHub's comparison comes with a diff, and fails if that is too big. Git can tell the same without one.
    pub(super) fn ask_history<T>(
        &self,
        failure: Failure,
        commits: [CommitId; 2],
        ask: impl FnOnce(&Objects) -> Option<T>,
    ) -> Answer<T> {
        if failure.kind != FailureKind::Rejected && !failure.may_have_taken_effect() {
            return Err(failure);
        }
        self.with_objects(|objects| {
            if let Err(error) = objects.fetch_history(&commits) {
                tracing::warn!("{}", escape::line(&error.message));
            }
            ask(objects).ok_or(failure)
        })
    }

    /// As [`Self::merge_bases`], for changes that must each have one.
    pub(super) async fn bases_of(
        &self,
        pairs: &[(CommitId, CommitId)],
        meanwhile: impl Future<Output = ()>,
    ) -> Result<Vec<MergeBases>> {
        let found = |(answer, (_, head)): (Answer<Option<MergeBases>>, &(CommitId, CommitId))| {
            answer.map_err(|failure| self.trouble(failure))?.ok_or_else(|| {
                Error::new(format!("{} shares no history with the target branch", head.short()))
                    .help("rebase the change onto the target branch")
            })
        };
        self.merge_bases(pairs, meanwhile).await.into_iter().zip(pairs).map(found).collect()
    }

    /// Reads the policy. The commits in `also` come in the same fetch.
    pub(super) fn rules(&self, tips: &Tips, also: &[CommitId]) -> Result<Rules> {
        self.with_objects(|objects| objects.fetch(&[&[tips.target], also].concat()))?;
        let key = (tips.target, tips.default);
        if let Some(rules) = self.known.rules.borrow().get(&key) {
            return Ok(rules.clone());
        }
        let rules = self.with_objects(|objects| load_rules(objects, tips, self.options.policy.as_deref()))?;
        self.known.rules.borrow_mut().insert(key, rules.clone());
        Ok(rules)
    }
}

/// The commits that an evaluation of `head` reads.
pub(super) fn commits_to_read(bases: &[MergeBases], head: CommitId) -> Vec<CommitId> {
    bases.iter().flat_map(MergeBases::all).copied().chain([head]).collect()
}

fn load_rules(objects: &Objects, tips: &Tips, path: Option<&str>) -> Result<Rules> {
    if let Some(policy) = ActivePolicy::load(objects.repo()?, tips.target, path)? {
        return Ok(Rules { policy, home: tips.target });
    }
    objects.fetch(&[tips.default])?;
    match (ActivePolicy::load(objects.repo()?, tips.default, path)?, path) {
        (None, Some(path)) => Err(Error::new("the target branch has no such policy file")
            .in_file(path)
            .help("merge the file first, or correct --policy")),
        (policy, _) => Ok(Rules { policy: policy.unwrap_or_default(), home: tips.default }),
    }
}
