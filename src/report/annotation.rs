//! A verdict as a flat list of messages at places, which is how SARIF, Code Quality and GitHub want it.

use std::collections::HashMap;

use super::escape::{clip, line};
use super::words;
use crate::error::Error;
use crate::findings::{Finding, Fingerprint, Place, Side};
use crate::text::Span;
use crate::verdict::{FiredRule, JudgedFinding, Requirement, Trigger, Verdict};

/// How many characters one line of a message has at most.
const WIDTH: usize = 1000;

pub(super) const NOT_READ: &str = "not-read";

/// Gravest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Level {
    Forbidden,
    NeedsApproval,
    /// Approved, allowed, or never in need of approval.
    Note,
}

pub(super) struct Annotation<'a> {
    /// A catalogue rule's id, `policy/NAME`, or [`NOT_READ`].
    pub id: String,
    pub level: Level,
    pub finding: Option<&'a Finding>,
    /// Escaped for a log. The first says what happened.
    pub lines: Vec<String>,
    pub path: &'a str,
    /// Only for a place at head: these formats cannot point into the old revision.
    pub span: Option<Span>,
    /// Unique in the list, and the same after lines have moved.
    pub fingerprint: Fingerprint,
}

/// Gravest first, since GitHub shows only the first few.
pub(super) fn all(verdict: &Verdict) -> Vec<Annotation<'_>> {
    let fired = words::requirements_by_finding(verdict);
    let mut all: Vec<_> = verdict.policy_errors.iter().map(|error| of_error(verdict, error)).collect();
    all.extend(verdict.findings.iter().zip(&fired).map(|(judged, rules)| of_finding(judged, rules)));
    for fired in &verdict.requirements {
        all.extend(of_rule(verdict, &fired.rule, level(fired), &words::demand(fired)));
    }
    for rule in &verdict.notices {
        all.extend(of_rule(verdict, rule, Level::Note, &format!("Note (rule {})", rule.name)));
    }
    // A file that has a finding for this needs no second message.
    let has_finding = |path: &str| {
        verdict
            .findings
            .iter()
            .any(|judged| judged.finding.is_about_a_file() && judged.finding.place.path == path)
    };
    all.extend(verdict.not_read.iter().filter(|file| !has_finding(&file.path)).map(|file| Annotation {
        id: NOT_READ.to_owned(),
        level: Level::Note,
        finding: None,
        lines: vec![words::not_read(file)],
        path: &file.path,
        span: None,
        fingerprint: Fingerprint::of([NOT_READ, &file.path]),
    }));
    all.sort_by_key(|annotation| annotation.level);
    // Readers merge equal fingerprints, which would hide the second of two identical lines.
    let mut seen = HashMap::new();
    for annotation in &mut all {
        let earlier = seen.entry(annotation.fingerprint).and_modify(|count| *count += 1).or_insert(0_usize);
        if *earlier > 0 {
            annotation.fingerprint =
                Fingerprint::of([annotation.fingerprint.to_string(), earlier.to_string()]);
        }
        annotation.lines.iter_mut().for_each(|text| *text = line(&clip(text, WIDTH)).into_owned());
    }
    all
}

fn level(requirement: &Requirement) -> Level {
    match requirement {
        Requirement { forbidden: true, .. } => Level::Forbidden,
        Requirement { satisfied: false, .. } => Level::NeedsApproval,
        _ => Level::Note,
    }
}

fn span_at_head(place: &Place) -> Option<Span> {
    (place.side == Side::Head).then_some(place.span)
}

/// What is about the whole change is shown on the policy that asks for it.
fn policy_path(verdict: &Verdict) -> &str {
    verdict.policy.as_deref().unwrap_or(".opgate.yml")
}

fn of_finding<'a>(
    JudgedFinding { finding, waiver }: &'a JudgedFinding,
    rules: &[&Requirement],
) -> Annotation<'a> {
    let mut lines = vec![words::title(finding)];
    lines.extend(rules.iter().map(|fired| words::demand(fired)));
    lines.extend(waiver.iter().map(words::waiver));
    lines.extend(words::details(finding).iter().map(|(label, text)| format!("{label}: {text}")));
    lines.extend(rules.first().map(|_| format!("help: {}", finding.rule.help)));
    Annotation {
        id: finding.rule.id.to_owned(),
        level: rules.first().map_or(Level::Note, |fired| level(fired)),
        finding: Some(finding),
        lines,
        path: &finding.place.path,
        span: span_at_head(&finding.place),
        fingerprint: finding.fingerprint(),
    }
}

/// One for each trigger that is not a finding; one in all for a rule that names no trigger.
fn of_rule<'a>(verdict: &'a Verdict, rule: &'a FiredRule, level: Level, state: &str) -> Vec<Annotation<'a>> {
    let annotation = |because: String, path: &'a str, span, matched: &str| Annotation {
        id: format!("policy/{}", rule.name),
        level,
        finding: None,
        lines: [format!("{state}{because}")]
            .into_iter()
            .chain(rule.why.iter().map(|why| why.trim().replace('\n', " ")))
            .collect(),
        path,
        span,
        fingerprint: Fingerprint::of([&rule.name, path, matched]),
    };
    if rule.triggers.is_empty() {
        return vec![annotation(String::new(), policy_path(verdict), None, "")];
    }
    let of_trigger = |trigger: &'a Trigger| {
        let (path, span, matched) = match trigger {
            Trigger::Finding(_) => return None,
            Trigger::Lines { place, matched } => (place.path.as_str(), span_at_head(place), matched.as_str()),
            Trigger::File { path } => (path.as_str(), None, ""),
            Trigger::Fact(_) => (policy_path(verdict), None, ""),
        };
        Some(annotation(format!(", because of {}", words::trigger(verdict, trigger)), path, span, matched))
    };
    rule.triggers.iter().filter_map(of_trigger).collect()
}

fn of_error<'a>(verdict: &'a Verdict, error: &'a Error) -> Annotation<'a> {
    let at = error.location.as_ref();
    Annotation {
        id: "policy-invalid".to_owned(),
        level: Level::Forbidden,
        finding: None,
        lines: [error.message.clone()]
            .into_iter()
            .chain(error.help.iter().map(|help| format!("help: {help}")))
            .collect(),
        path: at.map_or(policy_path(verdict), |at| &at.path),
        span: at.and_then(|at| Some(Span { line: at.line?, column: at.column.unwrap_or(1), width: 0 })),
        fingerprint: Fingerprint::of([&error.message]),
    }
}
