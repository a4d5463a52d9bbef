//! Running a policy over history, and what it would have asked of whom.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use serde_json::{Value, json};

use crate::error::Result;
use crate::evaluate::{Request, Unknowns, evaluate};
use crate::git::{CommitId, Repo, Revision, Step};
use crate::policy::{ActivePolicy, Directory, Effect, Metadata, Permission};
use crate::report::{self, counted, escape};
use crate::verdict::{Outcome, Part, Verdict, Waiver};

const JSON_VERSION: u32 = 1;
/// The text lists this many findings under a commit.
const SHOWN_FINDINGS: usize = 5;

pub struct Replay<'p> {
    policy: &'p ActivePolicy,
    /// Newest first.
    commits: Vec<(Step, Result<Verdict>)>,
}

/// For one rule, a number of commits each.
#[derive(Default, Clone, Copy)]
struct Tally {
    fired: usize,
    not_evaluated: usize,
}

impl<'p> Replay<'p> {
    /// Evaluates each commit against its first parent, with no approvals. `done` is called after each.
    pub fn run(
        repo: &Repo,
        policy: &'p ActivePolicy,
        policy_home: CommitId,
        metadata: &Metadata,
        steps: Vec<Step>,
        done: impl Fn() + Sync,
    ) -> Self {
        let check = |step: &Step| {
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
        };
        let verdicts: Vec<_> = steps.par_iter().map(check).inspect(|_| done()).collect();
        Self { policy, commits: steps.into_iter().zip(verdicts).collect() }
    }

    /// How many commits could not be evaluated.
    pub fn errors(&self) -> usize {
        self.commits.len() - self.verdicts().count()
    }

    fn verdicts(&self) -> impl Iterator<Item = &Verdict> {
        self.commits.iter().filter_map(|(_, verdict)| verdict.as_ref().ok())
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

    /// The commits that would not have passed, and then the totals, so that those stay on the screen.
    pub fn text(&self) -> String {
        let mut lines: Vec<_> =
            self.commits.iter().flat_map(|(step, verdict)| describe(step, verdict)).collect();
        lines.extend(lines.first().map(|_| String::new()));
        lines.push(format!(
            "Replayed {} under {}: {} passed, {} needed approval, {} forbidden, {} could not be evaluated.",
            counted(self.commits.len(), "commit"),
            self.policy.path().unwrap_or("the built-in rules"),
            self.count(Outcome::Pass),
            self.count(Outcome::NeedsApproval),
            self.count(Outcome::Forbidden),
            self.errors(),
        ));
        let row = |count: usize, what: String| {
            format!("{count:>7} {:>4.0}%  {what}", 100.0 * count as f64 / self.commits.len() as f64)
        };
        let mut section = |title: &str, rows: Vec<String>| {
            if !rows.is_empty() {
                lines.extend([String::new(), title.to_owned()].into_iter().chain(rows));
            }
        };
        let rules = self.rules();
        let rows = |count: fn(&Tally) -> usize| {
            let rules = rules.iter().filter(|(_, _, tally)| count(tally) > 0);
            rules.map(|(name, effect, tally)| row(count(tally), format!("{name} ({effect})"))).collect()
        };
        section("Commits on which each rule fired:", rows(|tally| tally.fired));
        section(
            "Commits for which each could be asked:",
            self.load().into_iter().map(|(who, count)| row(count, who)).collect(),
        );
        section(
            "Not evaluated, since git does not record the pull request:",
            rows(|tally| tally.not_evaluated),
        );
        section("Never fired:", self.never_fired().iter().map(|name| format!("  {name}")).collect());
        lines.iter().map(|line| format!("{}\n", escape::line(line))).collect()
    }

    /// Each commit is the report of `check --format json`, or an error, with its id and title.
    pub fn json(&self) -> String {
        let commit = |(step, verdict): &(Step, Result<Verdict>)| {
            let mut report = match verdict {
                Ok(verdict) => report::json_value(verdict),
                Err(error) => json!({ "verdict": "error", "error": error.to_string(), "findings": [] }),
            };
            report["commit"] = step.commit.to_string().into();
            report["title"] = step.summary.as_str().into();
            report
        };
        let rule = |(name, effect, tally): (&str, &str, Tally)| json!({ "name": name, "effect": effect, "fired": tally.fired, "not_evaluated": tally.not_evaluated });
        let load = |(who, commits)| json!({ "who": who, "commits": commits });
        escape::json(&json!({
            "version": JSON_VERSION,
            "policy": self.policy.path(),
            "totals": {
                "commits": self.commits.len(),
                "pass": self.count(Outcome::Pass),
                "needs-approval": self.count(Outcome::NeedsApproval),
                "forbidden": self.count(Outcome::Forbidden),
                "error": self.errors(),
            },
            "rules": Value::from_iter(self.rules().into_iter().map(rule)),
            "never_fired": self.never_fired(),
            "load": Value::from_iter(self.load().into_iter().map(load)),
            "commits": Value::from_iter(self.commits.iter().map(commit)),
        }))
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

/// Nothing for a commit that passed.
fn describe(step: &Step, verdict: &Result<Verdict>) -> Vec<String> {
    let title = |what: &str| format!("{} {} [{what}]", step.commit.short(), escape::clip(&step.summary, 72));
    let verdict = match verdict {
        Ok(verdict) if verdict.outcome == Outcome::Pass => return Vec::new(),
        Ok(verdict) => verdict,
        Err(error) => return vec![title("error"), format!("    {error}")],
    };
    let rules: Vec<_> =
        verdict.requirements.iter().map(|requirement| requirement.rule.name.as_str()).collect();
    let counting =
        verdict.findings.iter().filter(|judged| judged.waiver.is_none()).map(|judged| &judged.finding);
    let mut grave = counting.filter(|finding| finding.class().needs_approval());
    let mut lines = vec![title(&rules.join(", "))];
    lines.extend(grave.by_ref().take(SHOWN_FINDINGS).map(|finding| {
        let message = escape::clip(&finding.message, 160);
        format!("    {}[{}]: {}: {message}", finding.class(), finding.rule.id, finding.subject)
    }));
    lines.extend(Some(grave.count()).filter(|&more| more > 0).map(|more| format!("    and {more} more")));
    lines.extend(verdict.policy_errors.iter().map(|error| format!("    {error}")));
    lines
}
