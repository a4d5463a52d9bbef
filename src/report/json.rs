//! The report for programs. Within a version, keys are added but never changed or removed.

use serde_json::{Map, Value, json};

use super::{escape, words};
use crate::error::Error;
use crate::findings::{Class, Place, Side};
use crate::verdict::{
    FiredRule, Ignored, IgnoredBecause, JudgedFinding, Part, Requirement, Reviewer, Trigger, Verdict, Waiver,
    Who,
};

const VERSION: u32 = 1;

pub(super) fn render(verdict: &Verdict) -> String {
    escape::json(&json_value(verdict))
}

pub fn json_value(verdict: &Verdict) -> Value {
    let mut counts: Map<_, _> = Class::ALL.iter().map(|class| (class.to_string(), json!(0))).collect();
    counts.extend(words::totals(verdict).into_iter().map(|(class, count)| (class.to_string(), json!(count))));
    json!({
        "version": VERSION,
        "base": verdict.base.to_string(),
        "head": verdict.head.to_string(),
        "uncommitted": verdict.uncommitted,
        "verdict": verdict.outcome.name(),
        "summary": words::headline(verdict),
        "sources": verdict.sources,
        "policy": verdict.policy,
        "counts": counts,
        "findings": each(&verdict.findings, finding),
        "requirements": each(&verdict.requirements, |fired| requirement(verdict, fired)),
        "reviewers": each(&verdict.needed.reviewers, |one| reviewer(verdict, one)),
        "notices": each(&verdict.notices, rule),
        "not_evaluated": each(&verdict.not_evaluated, |rule| json!({ "name": rule.name, "reason": rule.reason })),
        "not_read": each(&verdict.not_read, |file| json!({ "path": file.path, "reason": file.reason })),
        "policy_errors": each(&verdict.policy_errors, error),
    })
}

fn each<T>(items: &[T], to_json: impl Fn(&T) -> Value) -> Value {
    items.iter().map(to_json).collect()
}

fn names(people: impl IntoIterator<Item = impl ToString>) -> Value {
    people.into_iter().map(|name| name.to_string()).collect()
}

/// One object with the keys of both.
fn merged(mut first: Value, second: Value) -> Value {
    if let (Value::Object(first), Value::Object(second)) = (&mut first, second) {
        first.extend(second);
    }
    first
}

fn finding(JudgedFinding { finding, waiver }: &JudgedFinding) -> Value {
    let what = json!({
        "rule": finding.rule.id,
        "class": finding.class().name(),
        "subject": finding.subject,
        "names": finding.names,
        "message": finding.message,
        "before": finding.before,
        "after": finding.after,
        "witness": finding.witness,
        "parameter": finding.parameter.as_ref().map(|change| json!({
            "event": change.event.name(),
            "before": change.old.as_ref().map(super::api::param_json),
            "after": change.new.as_ref().map(super::api::param_json),
        })),
        "help": finding.rule.help,
        "max_abs_diff": finding.max_abs_diff,
        "fingerprint": finding.fingerprint().to_string(),
        "waiver": waiver.as_ref().map(|waiver| match waiver {
            Waiver::Allowed(rule) => json!({ "kind": "allowed", "rule": rule }),
            Waiver::Unreleased(tag) => json!({ "kind": "unreleased", "tag": tag }),
            Waiver::Undeclared => json!({ "kind": "undeclared" }),
        }),
    });
    merged(what, place(&finding.place))
}

fn place(place: &Place) -> Value {
    json!({
        "path": place.path,
        "line": place.span.line,
        "column": place.span.column,
        "width": place.span.width,
        "side": if place.side == Side::Head { "head" } else { "base" },
        "snippet": place.snippet,
    })
}

fn rule(rule: &FiredRule) -> Value {
    json!({ "name": rule.name, "why": rule.why, "triggers": each(&rule.triggers, trigger) })
}

fn trigger(trigger: &Trigger) -> Value {
    match trigger {
        Trigger::Finding(index) => json!({ "kind": "finding", "index": index }),
        Trigger::Lines { place: at, matched } => {
            merged(json!({ "kind": "lines", "matched": matched }), place(at))
        }
        Trigger::File { path } => json!({ "kind": "file", "path": path }),
        Trigger::Fact(text) => json!({ "kind": "fact", "text": text }),
    }
}

fn requirement(verdict: &Verdict, requirement: &Requirement) -> Value {
    let state = json!({
        "satisfied": requirement.satisfied,
        "forbidden": requirement.forbidden,
        "needed": requirement.parts.iter().map(|part| part.needed).sum::<usize>(),
        "approved_by": names(words::approvers(requirement)),
        "held_by": names(&requirement.held_by),
        "ignored": each(&requirement.ignored, |approval| ignored(verdict, approval)),
        "parts": each(&requirement.parts, part),
    });
    merged(rule(&requirement.rule), state)
}

fn part(part: &Part) -> Value {
    json!({
        "needed": part.needed,
        "users": names(&part.users),
        "teams": names(&part.teams),
        "permission": part.permission.map(|permission| permission.to_string()),
        "approved_by": names(&part.approved_by),
    })
}

fn reviewer(verdict: &Verdict, Reviewer { who, count, rules }: &Reviewer) -> Value {
    let (login, team, permission) = match who {
        Who::Person(login) => (Some(login.as_str()), None, None),
        Who::Member(team, permission) => (None, Some(team.as_str()), *permission),
        Who::Anyone(permission) => (None, None, Some(*permission)),
    };
    json!({
        "login": login,
        "team": team,
        "permission": permission.map(|level| level.to_string()),
        "count": count,
        "rules": names(rules.iter().map(|&index| &verdict.requirements[index].rule.name)),
    })
}

fn ignored(verdict: &Verdict, Ignored { login, reason }: &Ignored) -> Value {
    let why = match reason {
        IgnoredBecause::Author => json!({ "reason": "author" }),
        IgnoredBecause::NotEligible => json!({ "reason": "not-eligible" }),
        IgnoredBecause::Outdated { commit, new } => {
            json!({ "reason": "outdated", "commit": commit.to_string(), "new": each(new, trigger) })
        }
        IgnoredBecause::Retargeted => json!({ "reason": "retargeted" }),
        IgnoredBecause::Unavailable(_) => json!({ "reason": "unavailable" }),
    };
    merged(json!({ "login": login.as_str(), "message": words::ignored_because(verdict, reason) }), why)
}

fn error(error: &Error) -> Value {
    let at = error.location.as_ref();
    json!({
        "message": error.message,
        "path": at.map(|at| &at.path),
        "line": at.and_then(|at| at.line),
        "column": at.and_then(|at| at.column),
        "help": error.help,
    })
}
