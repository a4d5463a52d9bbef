//! A replay as JSON.

use serde_json::{Value, json};

use super::allows::Allow;
use super::{Replay, Replayed, Tally};
use crate::git::CommitId;
use crate::report::{self, escape};
use crate::verdict::Outcome;

const VERSION: u32 = 1;

impl Replay<'_> {
    pub fn json(&self) -> String {
        let load = |(who, commits)| json!({ "who": who, "commits": commits });
        escape::json(&json!({
            "version": VERSION,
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
            "modules": Value::from_iter(self.modules().into_iter().map(module)),
            "suggested_allows": Value::from_iter(self.allows().rules.iter().map(allow)),
            "commits": Value::from_iter(self.commits.iter().map(commit)),
        }))
    }
}

fn rule((name, effect, tally): (&str, &str, Tally)) -> Value {
    json!({ "name": name, "effect": effect, "fired": tally.fired, "not_evaluated": tally.not_evaluated })
}

fn module((name, commits): (&str, Vec<CommitId>)) -> Value {
    json!({ "name": name, "commits": Value::from_iter(commits.iter().map(CommitId::to_string)) })
}

fn allow(Allow { name, subjects, frees }: &Allow) -> Value {
    json!({ "name": name, "subjects": subjects, "frees": frees })
}

/// The report of `check --format json`, or an error, with the commit's id and title.
fn commit(Replayed { step, verdict, .. }: &Replayed) -> Value {
    let mut report = match verdict {
        Ok(verdict) => report::json_value(verdict),
        Err(error) => json!({ "verdict": "error", "error": error.to_string(), "findings": [] }),
    };
    report["commit"] = step.commit.to_string().into();
    report["title"] = step.summary.as_str().into();
    report
}
