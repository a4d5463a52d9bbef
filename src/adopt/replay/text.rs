//! A replay in words: in full for `replay`, and in brief for `init`.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde_json::json;

use super::allows::{Allow, Allows};
use super::{Replay, Tally};
use crate::error::Result;
use crate::git::{CommitId, Step};
use crate::report::{counted, escape};
use crate::verdict::{Outcome, Verdict};

/// The text lists this many findings under a commit.
const SHOWN_FINDINGS: usize = 5;
const SHOWN_MODULES: usize = 15;
/// Beside each module.
const SHOWN_COMMITS: usize = 3;

impl Replay<'_> {
    /// The commits that would not have passed, and then the totals, so that those stay on the screen.
    pub fn text(&self) -> String {
        let mut lines: Vec<_> =
            self.commits.iter().flat_map(|commit| describe(&commit.step, &commit.verdict)).collect();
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
        let modules = self.modules();
        let shown = modules.iter().take(SHOWN_MODULES);
        let mut rows: Vec<_> =
            shown.map(|(name, commits)| row(commits.len(), module_line(name, commits))).collect();
        if modules.len() > SHOWN_MODULES {
            rows.push(format!("{:15}and {} more", "", modules.len() - SHOWN_MODULES));
        }
        section("Commits that each module's findings blocked:", rows);
        lines.extend(suggestion(&self.allows(), self.blocked()));
        lines.iter().map(|line| format!("{}\n", escape::line(line))).collect()
    }

    /// How many commits would have been asked for approval, and by which rules. The lines are not escaped.
    pub fn summary(&self) -> Vec<String> {
        let (commits, evaluated) = (self.commits(), self.commits() - self.errors());
        let mut line = format!("Replayed the last {}", counted(commits, "commit"));
        if evaluated > 0 {
            line += &format!(": {} would have been asked for approval", self.count(Outcome::NeedsApproval));
        }
        if self.count(Outcome::Forbidden) > 0 {
            line += &format!(", and {} forbidden", self.count(Outcome::Forbidden));
        }
        let mut by_rule: BTreeMap<&str, usize> = BTreeMap::new();
        for requirement in self.verdicts().flat_map(|verdict| &verdict.requirements) {
            *by_rule.entry(&requirement.rule.name).or_default() += 1;
        }
        let mut by_rule = Vec::from_iter(by_rule);
        by_rule.sort_by_key(|(_, commits)| Reverse(*commits));

        let mut lines = vec![line + "."];
        lines.extend(by_rule.iter().map(|(rule, commits)| format!("{commits:>7}  by the rule `{rule}`")));
        if let Some(error) = self.commits.iter().find_map(|commit| commit.verdict.as_ref().err()) {
            lines.push(format!("{:>7}  could not be evaluated. The newest: {error}", self.errors()));
            lines.extend(error.help.iter().map(|help| format!("{:9}help: {help}", "")));
        }
        lines
    }
}

fn module_line(name: &str, commits: &[CommitId]) -> String {
    let ids: Vec<_> = commits.iter().take(SHOWN_COMMITS).map(|commit| commit.short()).collect();
    let more = if commits.len() > SHOWN_COMMITS { ", …" } else { "" };
    format!("{} ({}{more})", escape::clip(name, 100), ids.join(", "))
}

/// The rules are indented as in the policy that `init` writes, so that they can be pasted as they are.
fn suggestion(allows: &Allows, blocked: usize) -> Vec<String> {
    if allows.rules.is_empty() {
        return Vec::new();
    }
    let rule = |Allow { name, subjects, frees }: &Allow| {
        let subjects: Vec<_> = subjects.iter().map(|glob| json!(glob).to_string()).collect();
        let (subjects, frees) = (subjects.join(", "), counted(*frees, "commit"));
        format!("  - {{ name: {name}, when: {{ subjects: [{subjects}] }}, allow: true }} # frees {frees}")
    };
    let these = if allows.rules.len() == 1 { "This rule" } else { "These rules" };
    let mut lines = vec![
        String::new(),
        format!("{these} would free {} of the {}.", allows.frees, counted(blocked, "blocked commit")),
        "Add a line under `rules:` only if its modules are not for your users, since no break in them will need approval:"
            .to_owned(),
    ];
    lines.extend(allows.rules.iter().map(rule));
    lines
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
