//! The bot's short texts: inline comments, the status, and what it says when it cannot decide.

use super::escape::{clip, code, line, markdown};
use super::markdown::{error_item, finding_details, finding_title, quoted, why};
use super::words;
use crate::error::Error;
use crate::findings::Side;
use crate::verdict::{FiredRule, Trigger, Verdict};

/// GitHub's limit on the description of a commit status, in characters.
pub const MAX_STATUS_LENGTH: usize = 140;

/// How the status of a run that could not decide begins.
pub const UNDECIDED: &str = "Could not decide";

/// The body of a comment on the place of a finding or a matched line. It holds no line number, commit or
/// approval, so it stays true for as long as its trigger does.
pub fn inline_comment(verdict: &Verdict, rule: &FiredRule, trigger: &Trigger) -> String {
    let what = match trigger {
        Trigger::Finding(index) => {
            let finding = &verdict.findings[*index].finding;
            format!("{}\n{}", finding_title(finding), finding_details(finding))
        }
        Trigger::Lines { place, matched } => {
            format!(
                "This {} {}.\n\n",
                if place.side == Side::Head { "adds" } else { "removes" },
                quoted(matched)
            )
        }
        other => format!("This is {}.\n\n", markdown(&words::trigger(verdict, other))),
    };
    let consequence = match verdict.requirements.iter().find(|fired| fired.rule.name == rule.name) {
        Some(fired) if fired.forbidden => "forbids this, so it must be taken out",
        Some(_) => "asks for approval of this; the summary comment says whose",
        None => "points this out; it needs no approval",
    };
    format!("{what}Rule {} {consequence}.\n{}", code(&rule.name), why(rule))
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
