//! Verdicts to render.

use opgate::error::Error;
use opgate::findings::{Finding, Place, Side, catalogue};
use opgate::git::CommitId;
use opgate::policy::{Directory, Login, Permission, Team, who_is_needed};
use opgate::text::Span;
use opgate::verdict::*;

fn commit(digit: &str) -> CommitId {
    digit.repeat(40).parse().unwrap()
}

fn logins(names: &[&str]) -> Vec<Login> {
    names.iter().map(|name| Login::new(name)).collect()
}

fn place(path: &str, side: Side, [line, column, width]: [u32; 3], snippet: &str) -> Place {
    Place { snippet: Some(snippet.into()), ..Place::new(path, side, Span { line, column, width }) }
}

fn judged(id: &str, subject: &str, message: &str, place: Place) -> JudgedFinding {
    JudgedFinding {
        finding: Finding::new(catalogue::find(id).unwrap(), subject, message, place),
        waiver: None,
    }
}

fn part(needed: usize, users: &[&str], approved_by: &[&str]) -> Part {
    Part {
        needed,
        users: logins(users),
        teams: vec![],
        permission: None,
        ask: vec![],
        approved_by: logins(approved_by),
    }
}

fn waiting(name: &str, triggers: Vec<Trigger>, parts: Vec<Part>) -> Requirement {
    let rule = FiredRule { name: name.into(), why: None, triggers };
    Requirement { rule, forbidden: false, satisfied: false, parts, held_by: vec![], ignored: vec![] }
}

fn with_needed(verdict: Verdict) -> Verdict {
    Verdict { needed: who_is_needed(&verdict.requirements, None, &Directory::default()), ..verdict }
}

pub fn clean() -> Verdict {
    Verdict {
        base: commit("a"),
        head: commit("b"),
        uncommitted: false,
        sources: vec!["python: src/lib".into()],
        policy: Some(".opgate.yml".into()),
        outcome: Outcome::Pass,
        findings: vec![],
        requirements: vec![],
        needed: Needed::default(),
        notices: vec![],
        not_read: vec![],
        not_evaluated: vec![],
        policy_errors: vec![],
    }
}

/// A little of everything.
pub fn busy() -> Verdict {
    let at = place("src/lib/linalg.py", Side::Head, [48, 17, 8], "def cholesky(x, is_upper=False):");
    let mut renamed = judged("api-param-renamed", "lib.linalg.cholesky", "`upper` is now `is_upper`", at);
    renamed.finding.names.push("lib.cholesky".into());
    renamed.finding.before = Some("cholesky(x, upper=False)".into());
    renamed.finding.after = Some("cholesky(x, is_upper=False)".into());
    renamed.finding.witness = Some("lib.linalg.cholesky(x, upper=...)".into());
    let at = place("src/lib/lab.py", Side::Base, [3, 5, 4], "def toys():");
    let mut removed = judged("api-removed", "lib.lab.toys", "removed", at);
    removed.waiver = Some(Waiver::Allowed("experimental".into()));

    let mut api =
        waiting("api-break", vec![Trigger::Finding(0)], vec![part(2, &["ada", "bo", "cy"], &["cy"])]);
    api.rule.why = Some("Callers' code stops working.".into());
    let reason = IgnoredBecause::Outdated { commit: commit("c"), new: [Trigger::Finding(0)].into() };
    api.ignored = vec![Ignored { login: Login::new("ada"), reason }];
    let cast = Trigger::Lines {
        place: place("core/a b.cc", Side::Head, [7, 7, 10], "\tp = (const_cast<T*>(q));"),
        matched: "const_cast".into(),
    };
    let team = Part {
        teams: vec![Team::new("acme/core")],
        permission: Some(Permission::Maintain),
        ..part(1, &[], &[])
    };
    let mut casts = waiting("const-cast", vec![cast.clone(), cast], vec![part(1, &["di"], &[]), team]);
    casts.held_by = logins(&["di"]);
    let mut gate =
        waiting("gate", vec![Trigger::File { path: ".opgate.yml".into() }], vec![part(1, &[], &["cy"])]);
    gate.satisfied = true;
    with_needed(Verdict {
        outcome: Outcome::NeedsApproval,
        findings: vec![renamed, removed],
        requirements: vec![gate, api, casts],
        notices: vec![FiredRule {
            name: "large".into(),
            why: None,
            triggers: vec![Trigger::Fact("24 files changed".into())],
        }],
        not_evaluated: vec![NotEvaluated { name: "title".into(), reason: "the title is not known".into() }],
        ..clean()
    })
}

/// `count` breaks under one rule, and as many additions.
pub fn large(count: usize) -> Verdict {
    let finding =
        |id, index| judged(id, &format!("lib.f{index}"), "changed", Place::file("src/lib/a.py", Side::Head));
    let findings =
        ["api-removed", "api-added"].into_iter().flat_map(|id| (0..count).map(move |index| (id, index)));
    with_needed(Verdict {
        outcome: Outcome::NeedsApproval,
        findings: findings.map(|(id, index)| finding(id, index)).collect(),
        requirements: vec![waiting(
            "interface",
            (0..count).map(Trigger::Finding).collect(),
            vec![part(1, &[], &[])],
        )],
        ..clean()
    })
}

/// With `text` in every place that a change can fill.
pub fn filled_with(text: &str) -> Verdict {
    let at = place(text, Side::Head, [1, 2, 3], text);
    let mut gated = judged("api-removed", text, &format!("`{text}` is now {text}"), at.clone());
    gated.finding.names.push(text.into());
    (gated.finding.before, gated.finding.after) = (Some(text.into()), Some(text.into()));
    gated.finding.witness = Some(text.into());
    let mut free = judged("api-added", text, text, at.clone());
    free.waiver = Some(Waiver::Unreleased(text.into()));
    let triggers = vec![
        Trigger::Finding(0),
        Trigger::Lines { place: at, matched: text.into() },
        Trigger::File { path: text.into() },
        Trigger::Fact(text.into()),
    ];
    let mut rule = waiting("rule", triggers.clone(), vec![part(1, &["ada"], &[])]);
    let reasons = [
        IgnoredBecause::Outdated { commit: commit("c"), new: triggers.into() },
        IgnoredBecause::Unavailable(text.into()),
    ];
    rule.ignored = reasons.map(|reason| Ignored { login: Login::new("bo"), reason }).into();
    with_needed(Verdict {
        outcome: Outcome::Forbidden,
        sources: vec![text.into()],
        findings: vec![gated, free],
        requirements: vec![rule],
        policy_errors: vec![Error::new(text).at(text, 1, 1).help(text), Error::new(text)],
        ..clean()
    })
}
