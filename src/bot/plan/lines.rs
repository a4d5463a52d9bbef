//! Comments on the offending lines: one for each line, closed when what it objects to is gone.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::{Reach, Topic};
use crate::bot::marker::{self, Marker, same_body};
use crate::bot::record::digest;
use crate::findings::{Place, Side};
use crate::forge::{Comment, Diff, InlineComment, Write};
use crate::report;
use crate::verdict::{Requirement, Trigger, Verdict};

/// How many are open at once. The summary has the rest.
const MAX_OPEN: usize = 30;
/// How many keys a marker lists.
const MAX_KEYS: usize = 20;

const REVIEW: &str = "A rule applies to these lines. The summary comment says what to do.";
const RESOLVED: &str = "✅ Resolved: this no longer applies.";
const MERGED: &str = "Resolved: another comment on this line has this now.";

/// All that the rules object to on one line.
struct Line<'v> {
    place: &'v Place,
    /// One for each finding or match. They are the same after a rebase, or when lines move.
    keys: Vec<String>,
    rules: Vec<(&'v Requirement, Vec<&'v Trigger>)>,
}

impl Line<'_> {
    fn body(&self, verdict: &Verdict) -> String {
        let keys = self.keys.iter().take(MAX_KEYS).cloned().collect();
        Marker::Inline { keys, open: true }.on(&report::inline_comment(verdict, &self.rules))
    }
}

/// What one of our comments is now.
enum Role {
    /// The comment of the line with this index.
    Serves(usize),
    /// An earlier comment serves its line.
    Surplus,
    /// An earlier comment has the very same keys. Runs that overlap each write one.
    Repeat,
    Obsolete,
}

struct Posted<'a> {
    comment: &'a Comment,
    keys: Vec<String>,
    is_open: bool,
    role: Role,
}

/// Whether a comment is to be added, if the forge's diff shows its line.
pub(in crate::bot) fn may_add(topic: &Topic<'_>, verdict: &Verdict, comments: &[Comment]) -> bool {
    let lines = lines(verdict);
    let (due, room) = due(topic, &lines, &posted(topic, &lines, comments));
    room > 0 && !due.is_empty()
}

pub(super) fn plan<'a>(
    topic: &Topic<'a>,
    verdict: &Verdict,
    comments: &'a [Comment],
    diff: Option<&Diff>,
) -> Vec<Write<'a>> {
    let (pull, lines) = (&topic.read.pull, lines(verdict));
    let posted = posted(topic, &lines, comments);
    let (due, room) = due(topic, &lines, &posted);
    let mut writes = Vec::new();
    for Posted { comment, keys, is_open, role } in posted {
        let (body, stays_open) = match role {
            Role::Serves(line) => (lines[line].body(verdict), true),
            Role::Repeat => {
                writes.push(Write::DeleteInline { pull, comment });
                continue;
            }
            _ if !is_open => continue,
            Role::Surplus => (closed(MERGED, keys, comment), false),
            Role::Obsolete => (closed(RESOLVED, keys, comment), false),
        };
        if !same_body(&comment.body, &body) {
            let resolve = if is_open == stays_open { None } else { Some(is_open) };
            writes.push(Write::EditInline { pull, comment, body, resolve });
        }
    }
    let anchored =
        |line: &Line<'_>| Some(InlineComment { anchor: diff?.anchor(line.place)?, body: line.body(verdict) });
    let comments: Vec<_> = due.into_iter().filter_map(anchored).take(room).collect();
    if !comments.is_empty() {
        writes.push(Write::Review { pull, body: Marker::Review.on(REVIEW), comments });
    }
    writes
}

/// Our comments, oldest first. Each serves the first line that has one of its keys and no comment yet.
fn posted<'a>(topic: &Topic<'_>, lines: &[Line<'_>], comments: &'a [Comment]) -> Vec<Posted<'a>> {
    let mut line_of = HashMap::new();
    for (index, line) in lines.iter().enumerate() {
        line_of.extend(line.keys.iter().map(|key| (key, index)));
    }
    let (mut posted, mut served, mut seen) = (Vec::new(), HashSet::new(), HashSet::new());
    for comment in comments {
        let Some(Marker::Inline { keys, open: is_open }) = topic.account.marker(comment) else { continue };
        let own: Vec<usize> = keys.iter().filter_map(|key| line_of.get(key).copied()).collect();
        // Of two that say the same, one may have been closed on purpose, and have replies.
        let role = if !seen.insert((keys.clone(), is_open)) && is_open {
            Role::Repeat
        } else if let Some(&line) = own.iter().find(|&&line| served.insert(line)) {
            Role::Serves(line)
        } else if own.is_empty() {
            Role::Obsolete
        } else {
            Role::Surplus
        };
        posted.push(Posted { comment, keys, is_open, role });
    }
    posted
}

/// The lines that stand in the way and have no comment yet, and how many more comments may be open.
fn due<'l, 'v>(
    topic: &Topic<'_>,
    lines: &'l [Line<'v>],
    posted: &[Posted<'_>],
) -> (Vec<&'l Line<'v>>, usize) {
    if topic.reach != Reach::Everything || !topic.judged.settings.line_comments {
        return (Vec::new(), 0);
    }
    let served: HashSet<_> = posted
        .iter()
        .filter_map(|one| if let Role::Serves(line) = one.role { Some(line) } else { None })
        .collect();
    let is_due = |(index, line): &(usize, &Line<'_>)| {
        !served.contains(index) && line.rules.iter().any(|(fired, _)| !fired.satisfied)
    };
    let due = lines.iter().enumerate().filter(is_due).map(|(_, line)| line).collect();
    (due, MAX_OPEN.saturating_sub(served.len()))
}

fn closed(why: &str, keys: Vec<String>, comment: &Comment) -> String {
    let text = marker::text(&comment.body);
    Marker::Inline { keys, open: false }
        .on(&format!("{why}\n\n<details><summary>What it was</summary>\n\n{text}\n\n</details>"))
}

/// A finding that fires several rules is remarked on once, under the one that stands most in the way.
fn lines(verdict: &Verdict) -> Vec<Line<'_>> {
    let mut requirements: Vec<_> = verdict.requirements.iter().collect();
    requirements.sort_by_key(|fired| (!fired.forbidden, fired.satisfied));
    let (mut lines, mut places) = (Vec::<Line<'_>>::new(), BTreeMap::new());
    let (mut findings, mut occurrences) = (HashSet::new(), HashMap::new());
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
            let at = *places
                .entry((&place.path, place.side == Side::Head, place.span.line))
                .or_insert(lines.len());
            if at == lines.len() {
                lines.push(Line { place, keys: Vec::new(), rules: Vec::new() });
            }
            let line = &mut lines[at];
            line.keys.push(digest([identity, earlier.to_string()]));
            match line.rules.last_mut() {
                Some((last, triggers)) if std::ptr::eq(*last, fired) => triggers.push(trigger),
                _ => line.rules.push((fired, vec![trigger])),
            }
        }
    }
    lines
}
