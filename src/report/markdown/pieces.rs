//! The pieces of Markdown that the summary and the comments on lines share.

use std::collections::BTreeSet;

use crate::error::Error;
use crate::findings::Finding;
use crate::report::escape::{self, clip, code, markdown};
use crate::report::words::{self, QUOTED};
use crate::verdict::{FiredRule, Trigger};

/// How many characters of a message or signature are shown.
const WIDTH: usize = 1500;
/// How many findings of one subject are spelt out.
const OF_A_SUBJECT: usize = 10;

pub(in crate::report) fn quoted(text: &str) -> String {
    code(&clip(text, QUOTED))
}

/// The maintainers' own words from the target branch, so their links work. The quote ends what they leave open.
pub(in crate::report) fn why(rule: &FiredRule) -> String {
    let quote =
        |why: &String| format!("\n> {}\n", escape::lines(&clip(why.trim(), WIDTH)).replace('\n', "\n> "));
    rule.why.as_ref().map(quote).unwrap_or_default()
}

/// For findings of one subject, of which there is at least one.
pub(in crate::report) fn finding_title(findings: &[&Finding]) -> String {
    let class = findings.iter().map(|finding| finding.class()).min().unwrap_or(findings[0].class());
    let mut messages = distinct(findings, |finding| Some(markdown(&clip(&finding.message, WIDTH))));
    if let more @ 1.. = findings.len().saturating_sub(OF_A_SUBJECT) {
        messages.push(format!("and {more} more"));
    }
    format!("**{class}** {}: {}", quoted(&findings[0].subject), messages.join("; "))
}

/// For the same. Indented, to stand under a bullet or on its own.
pub(in crate::report) fn finding_details(findings: &[&Finding]) -> String {
    let side = |sign: char, text: &Option<String>| -> String {
        text.iter()
            .map(|text| format!("{sign} {}\n", clip(text, WIDTH).replace('\n', &format!("\n{sign} "))))
            .collect()
    };
    let diff =
        distinct(findings, |finding| Some(side('-', &finding.before) + &side('+', &finding.after))).concat();
    let diff = if diff.is_empty() { diff } else { format!("\n{}", escape::code_block("diff", &diff)) };
    let item =
        |label: &str, what: String| format!("  - {}{}{what}\n", label[..1].to_uppercase(), &label[1..]);
    let witnesses = distinct(findings, |finding| {
        Some(item(words::witness_label(finding), format!(": {}", quoted(finding.witness.as_ref()?))))
    });
    let names = distinct(findings, |finding| {
        let others = finding.names.get(1..).filter(|others| !others.is_empty())?;
        Some(item(
            words::names_label(finding),
            format!(" {}", words::list(others.iter().map(|name| quoted(name)), 5)),
        ))
    });
    let steps = distinct(findings, |finding| {
        Some(format!(
            "  - **Next step:** {} (`/opgate explain {}`)\n",
            markdown(finding.rule.help),
            finding.rule.id
        ))
    });
    format!("{diff}\n{}\n", [witnesses, names, steps].concat().concat())
}

/// What these matched, if they are lines: each text once.
pub(in crate::report) fn matches<'t>(triggers: impl IntoIterator<Item = &'t Trigger>) -> String {
    let (mut texts, mut seen) = (Vec::new(), BTreeSet::new());
    for trigger in triggers {
        if let Trigger::Lines { matched, .. } = trigger
            && seen.insert(matched)
        {
            texts.push(quoted(matched));
        }
    }
    words::list(texts, 5)
}

/// Findings of one subject often share a signature, or a next step.
fn distinct(findings: &[&Finding], text: impl Fn(&Finding) -> Option<String>) -> Vec<String> {
    let mut texts = Vec::new();
    for text in findings.iter().take(OF_A_SUBJECT).filter_map(|finding| text(finding)) {
        if !texts.contains(&text) {
            texts.push(text);
        }
    }
    texts
}

pub(in crate::report) fn error_item(error: &Error) -> String {
    let place = error.location.as_ref().map(|place| format!("{}: ", quoted(&place.to_string())));
    let help = error.help.as_ref().map(|help| format!("  - Next step: {}\n", markdown(&clip(help, WIDTH))));
    let message = markdown(&clip(&error.message, WIDTH));
    format!("- {}{message}\n{}", place.unwrap_or_default(), help.unwrap_or_default())
}
