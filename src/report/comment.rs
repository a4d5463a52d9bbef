//! The bot's short texts: inline comments, the status, and what it says when it cannot decide.

use super::escape::{clip, code, line};
use super::markdown::pieces::{error_item, finding_details, finding_title, matches, why};
use super::words;
use crate::error::Error;
use crate::findings::Side;
use crate::verdict::{Requirement, Trigger, Verdict};

/// GitHub's limit on the description of a commit status, in characters.
pub const MAX_STATUS_LENGTH: usize = 140;

/// How the status of a run that could not decide begins.
pub const UNDECIDED: &str = "Could not decide";

/// How many rules, and how many subjects under each, a comment on a line spells out.
const ON_A_LINE: usize = 3;

/// The body of the one comment on a line, from each rule's findings and matches there. It holds no line number,
/// commit or approval, so it stays true for as long as those do.
pub fn inline_comment(verdict: &Verdict, rules: &[(&Requirement, Vec<&Trigger>)]) -> String {
    let mut parts: Vec<_> = rules
        .iter()
        .take(ON_A_LINE)
        .map(|(fired, triggers)| under_one_rule(verdict, fired, triggers))
        .collect();
    if let more @ 1.. = rules.len().saturating_sub(ON_A_LINE) {
        parts.push(format!("The summary comment has {} for this line.\n", words::counted(more, "more rule")));
    }
    parts.join("\n---\n\n")
}

fn under_one_rule(verdict: &Verdict, fired: &Requirement, triggers: &[&Trigger]) -> String {
    let mut findings: Vec<_> = words::findings(verdict, triggers.iter().copied())
        .into_iter()
        .map(|judged| &judged.finding)
        .collect();
    findings.sort_by_key(|finding| &finding.subject);
    let mut subjects = findings.chunk_by(|one, other| one.subject == other.subject);
    let describe = |findings| format!("{}\n{}", finding_title(findings), finding_details(findings));
    let mut what: String = subjects.by_ref().take(ON_A_LINE).map(describe).collect();
    if let more @ 1.. = subjects.count() {
        what += &format!("The summary comment has {} for this line.\n\n", words::counted(more, "more name"));
    }
    if let Some(Trigger::Lines { place, .. }) =
        triggers.iter().find(|trigger| matches!(trigger, Trigger::Lines { .. }))
    {
        let verb = if place.side == Side::Head { "adds" } else { "removes" };
        what += &format!("This {verb} {}.\n\n", matches(triggers.iter().copied()));
    }
    let consequence = if fired.forbidden {
        "forbids this, so it must be taken out"
    } else {
        "asks for approval of this; the summary comment says whose"
    };
    format!("{what}Rule {} {consequence}.\n{}", code(&fired.rule.name), why(&fired.rule))
}

/// The verdict in at most [`MAX_STATUS_LENGTH`] characters.
pub fn status_description(verdict: &Verdict) -> String {
    status(&words::headline(verdict))
}

/// The status of a run that could not decide.
pub fn error_status(error: &Error) -> String {
    status(&format!("{UNDECIDED}: {error}"))
}

fn status(text: &str) -> String {
    // GitHub refuses a description with a character of four bytes.
    clip(&line(text).replace(|c: char| c.len_utf8() == 4, "\u{fffd}"), MAX_STATUS_LENGTH).into_owned()
}

/// The summary comment of a run that could not decide.
pub fn error_comment(error: &Error) -> String {
    format!(
        "### ⚠️ This change could not be checked\n\n**What to do:** if the cause is in your change, correct it and \
         push again. If not, tell a maintainer.\n\n{}",
        error_item(error)
    )
}
