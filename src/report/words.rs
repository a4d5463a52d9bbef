//! The sentences that every format shares. They are not escaped yet.

use std::fmt::Display;

use super::escape::clip;
use crate::findings::{Class, Finding, NotRead, Place, Side};
use crate::policy::{Login, Permission};
use crate::verdict::{
    Ignored, IgnoredBecause, JudgedFinding, Outcome, Part, Requirement, Reviewer, Trigger, Verdict, Waiver,
    Who,
};

/// How many characters of one name, path or match a sentence quotes.
pub(super) const QUOTED: usize = 300;

pub(super) const BROKEN_POLICY: &str = "the policy file has errors";

/// The number of findings of each class that has any, gravest first.
pub fn totals(verdict: &Verdict) -> Vec<(Class, usize)> {
    let count = |class| verdict.findings.iter().filter(|judged| judged.finding.class() == class).count();
    Class::ALL.into_iter().map(|class| (class, count(class))).filter(|&(_, count)| count > 0).collect()
}

/// `3 findings: 1 breaking, 2 compatible`
pub(super) fn tally(verdict: &Verdict) -> String {
    let classes: Vec<_> = totals(verdict).iter().map(|(class, count)| format!("{count} {class}")).collect();
    match verdict.findings.len() {
        0 => "No findings".to_owned(),
        count => format!("{}: {}", counted(count, "finding"), classes.join(", ")),
    }
}

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The first `limit` items, and how many are left.
pub(super) fn list(items: impl IntoIterator<Item = impl Display>, limit: usize) -> String {
    let mut items = items.into_iter();
    let shown = items.by_ref().take(limit).map(|item| item.to_string()).collect::<Vec<_>>().join(", ");
    match items.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

/// Forbidden first, then waiting, then approved.
pub(super) fn by_urgency(verdict: &Verdict) -> Vec<&Requirement> {
    let mut requirements: Vec<_> = verdict.requirements.iter().collect();
    requirements.sort_by_key(|requirement| (requirement.satisfied, !requirement.forbidden));
    requirements
}

/// For each finding, the requirements that it fired, most urgent first.
pub(super) fn requirements_by_finding(verdict: &Verdict) -> Vec<Vec<&Requirement>> {
    let mut fired = vec![Vec::new(); verdict.findings.len()];
    for requirement in by_urgency(verdict) {
        for trigger in &requirement.rule.triggers {
            if let Trigger::Finding(index) = trigger {
                fired[*index].push(requirement);
            }
        }
    }
    fired
}

/// The verdict in one line.
pub(super) fn headline(verdict: &Verdict) -> String {
    let unmet: Vec<_> = by_urgency(verdict).into_iter().filter(|rule| !rule.satisfied).collect();
    match (verdict.outcome, unmet.as_slice()) {
        (Outcome::Pass, _) => passed(verdict),
        (_, [first, rest @ ..]) if verdict.policy_errors.is_empty() => match rest.len() {
            0 => demand(first),
            more => format!("{}, and {}", demand(first), counted(more, "more rule")),
        },
        _ => format!("Forbidden: {BROKEN_POLICY}"),
    }
}

fn passed(verdict: &Verdict) -> String {
    let mut people: Vec<_> = verdict.requirements.iter().flat_map(approvers).collect();
    people.sort();
    people.dedup();
    let how = match people.as_slice() {
        [] => "Passed: no approval is needed".to_owned(),
        _ => format!("Passed: approved by {}", logins(people)),
    };
    match verdict.not_evaluated.len() {
        0 => how,
        count => format!("{how} ({} not evaluated)", counted(count, "rule")),
    }
}

pub(super) fn approvers(requirement: &Requirement) -> impl Iterator<Item = &Login> {
    requirement.parts.iter().flat_map(|part| &part.approved_by)
}

pub(super) fn logins<'a>(people: impl IntoIterator<Item = &'a Login>) -> String {
    list(people.into_iter().map(|login| format!("@{login}")), 20)
}

/// `Needs approval: 1 of @ada, @bo (rule api-break)`
pub(super) fn demand(requirement: &Requirement) -> String {
    format!("{} (rule {})", state(requirement), requirement.rule.name)
}

/// The same without the rule's name.
pub(super) fn state(requirement: &Requirement) -> String {
    let missing = missing(&requirement.parts);
    if requirement.forbidden {
        "Forbidden: no approval lifts this".to_owned()
    } else if requirement.satisfied {
        format!("Approved by {}", logins(approvers(requirement)))
    } else if missing.is_empty() {
        format!("Needs approval: {} requested changes", logins(&requirement.held_by))
    } else {
        format!("Needs approval: {missing}")
    }
}

/// Who is still to approve. Empty if every part is met.
pub(super) fn missing(parts: &[Part]) -> String {
    parts.iter().filter(|part| part.missing() > 0).map(wanted).collect::<Vec<_>>().join("; and ")
}

/// `@ada, @bo and someone with write access`
pub(super) fn reviewers<'a>(people: impl IntoIterator<Item = &'a Reviewer>) -> String {
    const SHOWN: usize = 10;
    let mut names: Vec<_> = people.into_iter().map(reviewer).collect();
    if (2..=SHOWN).contains(&names.len())
        && let Some(last) = names.pop()
    {
        return format!("{} and {last}", names.join(", "));
    }
    list(names, SHOWN)
}

fn reviewer(Reviewer { who, count, .. }: &Reviewer) -> String {
    let some = if *count == 1 { "someone".to_owned() } else { format!("{count} people") };
    match who {
        Who::Person(login) => format!("@{login}"),
        Who::Member(team, permission) => {
            format!("{some} in @{team}{}", permission.map(access).unwrap_or_default())
        }
        Who::Anyone(permission) => format!("{some}{}", access(*permission)),
    }
}

fn access(permission: Permission) -> String {
    format!(" with {permission} access")
}

/// Who is still to approve for one part.
fn wanted(part: &Part) -> String {
    let count = part.missing();
    let more = if part.approved_by.is_empty() { "" } else { " more" };
    let users: Vec<_> = part.users.iter().filter(|user| !part.approved_by.contains(user)).collect();
    let teams = part.teams.iter().map(|team| format!("team @{team}"));
    if part.is_open_to_anyone() {
        let noun = if count == 1 { "person" } else { "people" };
        return format!("{count}{more} {noun}{}", access(part.permission.unwrap_or(Permission::Write)));
    }
    let names = list(users.iter().map(|user| format!("@{user}")).chain(teams), 20);
    let access = part.permission.map(access).unwrap_or_default();
    if users.len() == 1 && part.teams.is_empty() && count == 1 {
        format!("{names}{access}")
    } else {
        format!("{count}{more} of {names}{access}")
    }
}

/// Where the reviews of a requirement stand: who counts, who holds it, and who does not count and why.
pub(super) fn reviews(verdict: &Verdict, requirement: &Requirement) -> Vec<String> {
    let mut sentences = Vec::new();
    if !requirement.satisfied && approvers(requirement).next().is_some() {
        sentences.push(format!("Approved so far by {}.", logins(approvers(requirement))));
    }
    if !requirement.satisfied && requirement.parts.len() > 1 {
        sentences.push("Each part needs different people.".to_owned());
    }
    sentences.extend(requirement.held_by.iter().map(|login| {
        format!("@{login} requested changes, which holds this until they approve or the review is dismissed.")
    }));
    sentences.extend(worth_telling(verdict, requirement).map(|Ignored { login, reason }| {
        format!("The approval of @{login} does not count: {}.", ignored_because(verdict, reason))
    }));
    sentences
}

/// The approvals that an unmet rule does not count, if they lapsed. Those that no rule could count come with the first.
pub(super) fn worth_telling<'v>(
    verdict: &'v Verdict,
    requirement: &'v Requirement,
) -> impl Iterator<Item = &'v Ignored> {
    let is_first = verdict
        .requirements
        .iter()
        .find(|rule| rule.is_waiting())
        .is_some_and(|first| std::ptr::eq(first, requirement));
    let matters = |login: &Login| {
        verdict
            .requirements
            .iter()
            .any(|rule| approvers(rule).chain(rule.lapsed()).any(|other| other == login))
    };
    let ignored = requirement.ignored.iter().filter(|_| requirement.is_waiting());
    ignored.filter(move |ignored| ignored.reason.is_lapse() || (is_first && !matters(&ignored.login)))
}

pub(super) fn ignored_because(verdict: &Verdict, reason: &IgnoredBecause) -> String {
    match reason {
        IgnoredBecause::Author => "authors cannot approve their own change".to_owned(),
        IgnoredBecause::NotEligible => "they are not among those who can approve this".to_owned(),
        IgnoredBecause::Outdated { commit, new } if new.is_empty() => {
            format!("it was given on {}, and the change is different now", commit.short())
        }
        IgnoredBecause::Outdated { commit, new } => format!(
            "it was given on {}, and this came later: {}",
            commit.short(),
            list(new.iter().map(|new| std::fmt::from_fn(|f| trigger(verdict, new).fmt(f))), 3)
        ),
        IgnoredBecause::Retargeted => "it was given before the target branch was changed".to_owned(),
        IgnoredBecause::Unavailable(why) => {
            format!("the commit that it was given on cannot be evaluated ({})", clip(why, QUOTED))
        }
    }
}

pub(super) fn trigger(verdict: &Verdict, trigger: &Trigger) -> String {
    match trigger {
        Trigger::Finding(index) => {
            let finding = &verdict.findings[*index].finding;
            format!("{} ({})", quote(&finding.subject), clip(&finding.message, QUOTED))
        }
        Trigger::Lines { place, matched } => {
            format!("{} {} {}", quote(matched), line_event(place), quote(&position(place)))
        }
        Trigger::File { path } => format!("a change to {}", quote(path)),
        Trigger::Fact(fact) => clip(fact, QUOTED).into_owned(),
    }
}

/// The findings among these.
pub(super) fn findings<'v>(
    verdict: &'v Verdict,
    triggers: impl IntoIterator<Item = &'v Trigger>,
) -> Vec<&'v JudgedFinding> {
    let finding = |trigger: &Trigger| {
        if let Trigger::Finding(index) = trigger { Some(&verdict.findings[*index]) } else { None }
    };
    triggers.into_iter().filter_map(finding).collect()
}

pub(super) fn line_event(place: &Place) -> &'static str {
    if place.side == Side::Head { "added at" } else { "removed from" }
}

fn quote(text: &str) -> String {
    format!("`{}`", clip(text, QUOTED))
}

pub(super) fn position(place: &Place) -> String {
    format!("{}:{}", place.path, place.span.line)
}

pub(super) fn waiver(waiver: &Waiver) -> String {
    match waiver {
        Waiver::Allowed(rule) => format!("allowed by rule {}", quote(rule)),
        Waiver::Unreleased(tag) => format!("breaks nothing that was released in {}", quote(tag)),
        Waiver::Undeclared => "undeclared: it is not part of the declared API".to_owned(),
    }
}

pub(super) fn title(finding: &Finding) -> String {
    format!("{}: {}", finding.subject, finding.message)
}

/// What introduces a finding's witness.
pub(super) fn witness_label(finding: &Finding) -> &'static str {
    if finding.witness_fails() { "this call now fails" } else { "this call is affected" }
}

/// What introduces a finding's names after the first.
pub(super) fn names_label(finding: &Finding) -> &'static str {
    if finding.class() == Class::Drift { "paired with" } else { "also public as" }
}

/// The labelled lines under a finding's title, but for its help.
pub(super) fn details(finding: &Finding) -> Vec<(&'static str, String)> {
    let other_names = (finding.names.len() > 1).then(|| list(&finding.names[1..], 10));
    [
        (names_label(finding), other_names),
        ("before", finding.before.clone()),
        ("after", finding.after.clone()),
        (witness_label(finding), finding.witness.clone()),
    ]
    .into_iter()
    .filter_map(|(label, text)| Some((label, text?)))
    .collect()
}

pub(super) fn not_read(file: &NotRead) -> String {
    format!("Not read in full: {} ({})", quote(&file.path), file.reason)
}

/// `Compared 0123456789 with the work tree. Sources: python: src/pkg. Policy: .opgate.yml.`
pub(super) fn scope(verdict: &Verdict) -> String {
    let head = if verdict.uncommitted { "the work tree".to_owned() } else { verdict.head.short() };
    let sources = list(verdict.sources.iter().map(|source| quote(source)), 10);
    format!(
        "Compared {} with {head}. Sources: {}. Policy: {}.",
        verdict.base.short(),
        if sources.is_empty() { "none" } else { &sources },
        verdict.policy.as_deref().map_or("built-in rules only".to_owned(), quote)
    )
}
