//! Comments on the offending lines: one for each finding or matched line, closed when that is gone.

use std::collections::{HashMap, HashSet};

use super::{Reach, Topic};
use crate::bot::marker::{self, Marker, same_body};
use crate::bot::record::digest;
use crate::findings::{Place, Side};
use crate::forge::{Comment, Diff, InlineComment, Write};
use crate::report;
use crate::verdict::{Requirement, Trigger, Verdict};

/// How many are open at once. The summary has the rest.
const MAX_OPEN: usize = 30;

const REVIEW: &str = "A rule applies to these lines. The summary comment says what to do.";

/// Something that a rule objects to, at a place.
struct Remark<'v> {
    /// The same after a rebase, or when lines move.
    key: String,
    place: &'v Place,
    fired: &'v Requirement,
    trigger: &'v Trigger,
}

impl Remark<'_> {
    fn body(&self, verdict: &Verdict) -> String {
        let text = report::inline_comment(verdict, &self.fired.rule, self.trigger);
        Marker::Inline { key: self.key.clone(), open: true }.on(&text)
    }
}

/// Whether a comment is to be added, if the forge's diff shows its line.
pub(in crate::bot) fn may_add(topic: &Topic<'_>, verdict: &Verdict, comments: &[Comment]) -> bool {
    let remarks = remarks(verdict);
    let (due, room) = due(topic, &remarks, comments);
    room > 0 && !due.is_empty()
}

pub(super) fn plan<'a>(
    topic: &Topic<'a>,
    verdict: &Verdict,
    comments: &'a [Comment],
    diff: Option<&Diff>,
) -> Vec<Write<'a>> {
    let (pull, remarks) = (&topic.read.pull, remarks(verdict));
    let by_key: HashMap<&str, &Remark<'_>> = remarks.iter().map(|remark| (&*remark.key, remark)).collect();
    let (mut writes, mut seen) = (Vec::new(), HashSet::new());
    for comment in comments {
        let Some(Marker::Inline { key, open: was_open }) = topic.account.marker(comment) else { continue };
        // Runs that overlap each write one.
        if !seen.insert(key.clone()) {
            writes.push(Write::DeleteInline { pull, comment });
            continue;
        }
        let remark = by_key.get(&*key);
        let body = match remark {
            Some(remark) => remark.body(verdict),
            None if was_open => Marker::Inline { key, open: false }.on(&closed(marker::text(&comment.body))),
            None => continue,
        };
        if !same_body(&comment.body, &body) {
            let resolve = if was_open == remark.is_some() { None } else { Some(was_open) };
            writes.push(Write::EditInline { pull, comment, body, resolve });
        }
    }

    let (due, room) = due(topic, &remarks, comments);
    let anchored = |remark: &Remark<'_>| {
        Some(InlineComment { anchor: diff?.anchor(remark.place)?, body: remark.body(verdict) })
    };
    let comments: Vec<_> = due.into_iter().filter_map(anchored).take(room).collect();
    if !comments.is_empty() {
        writes.push(Write::Review { pull, body: Marker::Review.on(REVIEW), comments });
    }
    writes
}

/// The remarks that stand in the way and have no comment yet, and how many more comments may be open.
fn due<'r, 'v>(
    topic: &Topic<'_>,
    remarks: &'r [Remark<'v>],
    comments: &[Comment],
) -> (Vec<&'r Remark<'v>>, usize) {
    let key = |comment| match topic.account.marker(comment)? {
        Marker::Inline { key, .. } => Some(key),
        _ => None,
    };
    let posted: HashSet<String> = comments.iter().filter_map(key).collect();
    let (open, mut due): (Vec<_>, Vec<_>) = remarks.iter().partition(|remark| posted.contains(&remark.key));
    due.retain(|remark| topic.reach == Reach::Everything && !remark.fired.satisfied);
    (due, MAX_OPEN.saturating_sub(open.len()))
}

fn closed(text: &str) -> String {
    format!(
        "✅ Resolved: this no longer applies.\n\n<details><summary>What it was</summary>\n\n{text}\n\n</details>"
    )
}

/// A finding that fires several rules is remarked on once, under the one that stands most in the way.
fn remarks(verdict: &Verdict) -> Vec<Remark<'_>> {
    let mut requirements: Vec<_> = verdict.requirements.iter().collect();
    requirements.sort_by_key(|fired| (!fired.forbidden, fired.satisfied));
    let (mut remarks, mut findings, mut occurrences) = (Vec::new(), HashSet::new(), HashMap::new());
    for fired in requirements {
        for trigger in &fired.rule.triggers {
            let (place, identity) = match trigger {
                Trigger::Finding(index) if findings.insert(index) => {
                    let finding = &verdict.findings[*index].finding;
                    (&finding.place, finding.fingerprint().to_string())
                }
                Trigger::Lines { place, matched } => {
                    let sign = if place.side == Side::Head { "+" } else { "-" };
                    (place, digest([&fired.rule.name, &place.path, sign, matched]))
                }
                _ => continue,
            };
            let earlier =
                *occurrences.entry(identity.clone()).and_modify(|count| *count += 1).or_insert(0_usize);
            remarks.push(Remark { key: digest([identity, earlier.to_string()]), place, fired, trigger });
        }
    }
    remarks
}
