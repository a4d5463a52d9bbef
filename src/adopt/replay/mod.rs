//! Running a policy over history, and what it would have asked of whom.

mod allows;
mod json;
mod modules;
mod text;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::time::Instant;

use rayon::prelude::*;

use crate::error::Result;
use crate::evaluate::{Request, Unknowns, evaluate};
use crate::git::{CommitId, Repo, Revision, Step};
use crate::policy::{ActivePolicy, Directory, Effect, Metadata, Permission};
use crate::verdict::{Outcome, Part, Verdict, Waiver};
use allows::Allows;
use modules::Block;

/// What a replay is run under.
#[derive(Clone, Copy)]
pub struct Trial<'p> {
    pub repo: &'p Repo,
    pub policy: &'p ActivePolicy,
    /// The commit that the policy is meant for.
    pub policy_home: CommitId,
    pub metadata: &'p Metadata,
    /// No commit is begun after this, so the oldest are left out.
    pub deadline: Option<Instant>,
}

pub struct Replay<'p> {
    policy: &'p ActivePolicy,
    /// Newest first.
    commits: Vec<Replayed>,
}

struct Replayed {
    step: Step,
    verdict: Result<Verdict>,
    /// The findings that kept it from passing.
    blocks: Vec<Block>,
}

impl Trial<'_> {
    fn replay(self, step: Step) -> Replayed {
        let verdict = self.evaluate(&step);
        let blocks = verdict.as_ref().map(|verdict| modules::blocks(self, verdict)).unwrap_or_default();
        Replayed { step, verdict, blocks }
    }

    fn evaluate(self, step: &Step) -> Result<Verdict> {
        let Self { repo, policy, policy_home, metadata, .. } = self;
        evaluate(Request {
            repo,
            policy,
            policy_home,
            target: step.parent,
            bases: &step.parent.into(),
            head: &Revision::commit(repo, step.commit)?,
            metadata,
            reviews: &[],
            directory: &Directory::default(),
            specs: None,
            history: repo,
            unknowns: Unknowns::Listed,
        })
    }
}

/// For one rule, a number of commits each.
#[derive(Default, Clone, Copy)]
struct Tally {
    fired: usize,
    not_evaluated: usize,
}

impl<'p> Replay<'p> {
    /// Evaluates each commit against its first parent, with no approvals. `done` is called after each.
    pub fn run(trial: Trial<'p>, steps: Vec<Step>, done: impl Fn() + Sync) -> Self {
        let has_time = || trial.deadline.is_none_or(|deadline| Instant::now() < deadline);
        // The threads take the commits in order, so those that are reached in time have no gap.
        let in_time = steps.into_iter().take_while(|_| has_time()).enumerate().par_bridge();
        let mut commits: Vec<_> =
            in_time.map(|(at, step)| (at, trial.replay(step))).inspect(|_| done()).collect();
        commits.sort_by_key(|(at, _)| *at);
        Self { policy: trial.policy, commits: commits.into_iter().map(|(_, commit)| commit).collect() }
    }

    /// How many commits were reached.
    pub fn commits(&self) -> usize {
        self.commits.len()
    }

    /// How many commits were evaluated and would not have passed.
    pub fn blocked(&self) -> usize {
        self.count(Outcome::NeedsApproval) + self.count(Outcome::Forbidden)
    }

    /// How many commits could not be evaluated.
    pub fn errors(&self) -> usize {
        self.commits.len() - self.verdicts().count()
    }

    fn verdicts(&self) -> impl Iterator<Item = &Verdict> {
        self.commits.iter().filter_map(|commit| commit.verdict.as_ref().ok())
    }

    fn count(&self, outcome: Outcome) -> usize {
        self.verdicts().filter(|verdict| verdict.outcome == outcome).count()
    }

    /// Every rule with what it does, the busiest first.
    fn rules(&self) -> Vec<(&str, &'static str, Tally)> {
        let mut tallies: BTreeMap<&str, Tally> = BTreeMap::new();
        for verdict in self.verdicts() {
            for name in fired(verdict) {
                tallies.entry(name).or_default().fired += 1;
            }
            for rule in &verdict.not_evaluated {
                tallies.entry(&rule.name).or_default().not_evaluated += 1;
            }
        }
        let rows = self.policy.rules().iter().map(|rule| {
            let effect = match rule.effect {
                Effect::Inform => "informs",
                Effect::Allow => "allows",
                Effect::Forbid => "forbids",
                Effect::Require(_) => "requires",
            };
            (rule.name.as_str(), effect, tallies.get(rule.name.as_str()).copied().unwrap_or_default())
        });
        let mut rows: Vec<_> = rows.collect();
        rows.sort_by_key(|(_, _, tally)| Reverse(tally.fired));
        rows
    }

    /// The rules that were evaluated everywhere and fired nowhere.
    fn never_fired(&self) -> Vec<&str> {
        let rules = self.rules().into_iter();
        rules.filter(|(_, _, tally)| tally.fired + tally.not_evaluated == 0).map(|(name, ..)| name).collect()
    }

    /// For how many commits each person or team could have been asked, the busiest first.
    fn load(&self) -> Vec<(String, usize)> {
        let mut load: BTreeMap<String, (String, usize)> = BTreeMap::new();
        for verdict in self.verdicts() {
            let asked = verdict.requirements.iter().flat_map(|rule| &rule.parts).flat_map(approvers);
            // Logins ignore case.
            let asked: BTreeMap<_, _> = asked.map(|name| (name.to_lowercase(), name)).collect();
            asked.into_iter().for_each(|(key, name)| load.entry(key).or_insert((name, 0)).1 += 1);
        }
        let mut load: Vec<_> = load.into_values().collect();
        load.sort_by_key(|(_, commits)| Reverse(*commits));
        load
    }

    /// The commits that each module's findings blocked, the busiest module first.
    fn modules(&self) -> Vec<(&str, Vec<CommitId>)> {
        let mut modules: BTreeMap<&str, Vec<CommitId>> = BTreeMap::new();
        for Replayed { step, blocks, .. } in &self.commits {
            for module in blocks.iter().map(|block| block.group.as_str()).collect::<BTreeSet<_>>() {
                modules.entry(module).or_default().push(step.commit);
            }
        }
        let mut modules = Vec::from_iter(modules);
        modules.sort_by_key(|(_, commits)| Reverse(commits.len()));
        modules
    }

    fn allows(&self) -> Allows {
        Allows::suggest(&self.commits, self.blocked(), self.policy)
    }
}

fn fired(verdict: &Verdict) -> BTreeSet<&str> {
    let rules = verdict.requirements.iter().map(|requirement| &requirement.rule).chain(&verdict.notices);
    let allows = verdict.findings.iter().filter_map(|judged| match &judged.waiver {
        Some(Waiver::Allowed(rule)) => Some(rule),
        _ => None,
    });
    rules.map(|rule| &rule.name).chain(allows).map(String::as_str).collect()
}

fn approvers(part: &Part) -> Vec<String> {
    let users = part.users.iter().map(|user| format!("@{user}"));
    let named: Vec<_> = users.chain(part.teams.iter().map(|team| format!("@{team}"))).collect();
    let anyone = || vec![format!("anyone with {} access", part.permission.unwrap_or(Permission::Write))];
    if named.is_empty() { anyone() } else { named }
}
