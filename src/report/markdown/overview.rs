//! The top of the summary: who is needed, a row for each rule, and the reviews that need explaining.

use super::pieces::quoted;
use crate::findings::Class;
use crate::policy::Login;
use crate::report::escape::{cell, markdown};
use crate::report::words;
use crate::verdict::{IgnoredBecause, Outcome, Requirement, Trigger, Verdict};

pub(super) const TABLE: &str = "\n| Rule | State | Approved by | Still needed |\n|---|---|---|---|\n";

pub(super) fn opening(verdict: &Verdict) -> String {
    let (title, advice) = match verdict.outcome {
        Outcome::Pass if verdict.requirements.is_empty() => ("✅ No approval is needed", "nothing."),
        Outcome::Pass => (
            "✅ This change has the approvals it needs",
            "nothing. They last through a rebase, and through commits that add nothing new to approve.",
        ),
        Outcome::NeedsApproval => return call_for_reviews(verdict),
        Outcome::Forbidden if verdict.policy_errors.is_empty() => {
            ("⛔ This change cannot be merged as it is", "take out what is forbidden below, and push again.")
        }
        Outcome::Forbidden => ("⛔ The policy file has errors", "correct these errors, and push again."),
    };
    format!("### {title}\n\n**What to do:** {advice}\n")
}

fn call_for_reviews(verdict: &Verdict) -> String {
    let waiting = verdict.requirements.iter().filter(|fired| !fired.satisfied);
    let breaks = waiting.flat_map(|fired| &fired.rule.triggers).any(|trigger| {
        matches!(trigger, Trigger::Finding(index) if verdict.findings[*index].finding.class() == Class::Breaking)
    });
    let people = markdown(&words::reviewers(&verdict.needed.reviewers));
    format!(
        "### ⏳ This change needs approval{}{people}\n\n{}If you did not mean what is listed below, undo it and push again.\n",
        if people.is_empty() { "" } else { " from " },
        if breaks { "It can break callers' code. " } else { "" }
    )
}

pub(super) fn row(requirement: &Requirement) -> String {
    let state = match requirement {
        Requirement { forbidden: true, .. } => "⛔ Forbidden",
        Requirement { satisfied: true, .. } => "✅ Approved",
        _ if !requirement.held_by.is_empty() => "✋ Changes requested",
        _ if requirement.lapsed().next().is_some() => "🔁 Lapsed",
        _ => "⏳ Waiting",
    };
    let needed = match words::missing(&requirement.parts) {
        _ if requirement.forbidden => "No approval lifts this".to_owned(),
        missing if missing.is_empty() => words::logins(&requirement.held_by),
        missing => missing,
    };
    let [approvers, needed] =
        [words::logins(words::approvers(requirement)), needed].map(|text| cell(&markdown(&text)));
    format!("| {} | {state} | {approvers} | {needed} |\n", cell(&quoted(&requirement.rule.name)))
}

/// One bullet for each person and reason, however many rules it bears on.
pub(super) fn remarks(verdict: &Verdict) -> Vec<String> {
    let mut remarks: Vec<(Remark<'_>, Vec<&str>)> = Vec::new();
    for requirement in &verdict.requirements {
        let holds = requirement.held_by.iter().map(Remark::Holds);
        let ignored = words::worth_telling(verdict, requirement).map(|ignored| {
            let reason = match &ignored.reason {
                IgnoredBecause::Outdated { commit, new } if !new.is_empty() => {
                    format!("more has come since {}", commit.short())
                }
                other => words::ignored_because(verdict, other),
            };
            if ignored.reason.is_lapse() {
                Remark::Lapsed(&ignored.login, reason)
            } else {
                Remark::Void(&ignored.login, reason)
            }
        });
        for remark in holds.chain(ignored) {
            match remarks.iter_mut().find(|(known, _)| *known == remark) {
                Some((_, rules)) => rules.push(&requirement.rule.name),
                None => remarks.push((remark, vec![&requirement.rule.name])),
            }
        }
    }
    if !verdict.needed.stuck.is_empty() {
        remarks.insert(
            0,
            (
                Remark::Stuck,
                verdict.needed.stuck.iter().map(|&index| &*verdict.requirements[index].rule.name).collect(),
            ),
        );
    }
    remarks.into_iter().map(|(remark, rules)| remark.bullet(&rules)).collect()
}

#[derive(PartialEq)]
enum Remark<'v> {
    Stuck,
    Holds(&'v Login),
    Lapsed(&'v Login, String),
    /// An approval that no rule could count.
    Void(&'v Login, String),
}

impl Remark<'_> {
    fn bullet(&self, rules: &[&str]) -> String {
        let rules = words::list(rules.iter().map(|name| quoted(name)), 5);
        let name = |login: &Login| markdown(&format!("@{login}"));
        match self {
            Self::Stuck => format!(
                "- Too few people other than the author may approve {rules}. A maintainer has to change the policy.\n"
            ),
            Self::Holds(login) => format!(
                "- {} requested changes, which holds {rules} until they approve or the review is dismissed.\n",
                name(login)
            ),
            Self::Lapsed(login, why) => {
                format!("- The approval of {} does not count for {rules}: {}.\n", name(login), markdown(why))
            }
            Self::Void(login, why) => {
                format!("- The approval of {} does not count: {}.\n", name(login), markdown(why))
            }
        }
    }
}
