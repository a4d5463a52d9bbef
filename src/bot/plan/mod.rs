//! What to write, given what was read and judged. Nothing here sends a request or reads a clock.

pub mod lines;
mod requests;
pub mod status;
pub mod summary;

use std::collections::BTreeSet;

use super::judge::Judgement;
use super::marker::{Account, Marker};
use super::observe::Snapshot;
use crate::findings::Class;
use crate::forge::{Comment, Diff, Pull, Write};
use crate::verdict::Verdict;

/// In bytes. GitHub takes 65,536 characters, and the marker needs some of them.
pub(super) const MAX_COMMENT: usize = 60_000;

/// How far a plan may go.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Reach {
    Everything,
    /// It edits and deletes what is there, and adds nothing, so nobody is notified.
    Repairs,
}

/// One pull request, and what there is to say on it.
#[derive(Clone)]
pub(super) struct Topic<'a> {
    pub read: &'a Snapshot,
    pub judged: &'a Judgement,
    pub account: Account,
    /// The address that `/COMMIT/PATH` is added to, to link to a file.
    pub files_url: Option<String>,
    pub reach: Reach,
    /// Whether an earlier run posted this very verdict in full.
    pub was_posted: bool,
}

/// What is read only for a pull request that has comments to get.
#[derive(Default)]
pub(super) struct Extras {
    /// `None` leaves the comments on lines as they are.
    pub on_lines: Option<Vec<Comment>>,
    /// `None` adds none.
    pub diff: Option<Diff>,
    /// Whether something that was needed could not be read.
    pub is_partial: bool,
}

/// The writes for one pull request, in order.
pub(super) struct Plan<'a> {
    /// It comes first, since the summary records who has been asked.
    pub request: Option<Write<'a>>,
    pub conversation: Vec<Write<'a>>,
    pub lines: Vec<Write<'a>>,
}

impl<'a> Topic<'a> {
    /// The first, if there are several.
    pub fn summary(&self) -> Option<&'a Comment> {
        self.read
            .comments
            .iter()
            .find(|comment| matches!(self.account.marker(comment), Some(Marker::Summary { .. })))
    }

    /// By every summary, since a repeat that is deleted may be the one that knows.
    fn asked(&self) -> BTreeSet<String> {
        let asked = |comment| {
            if let Marker::Summary { asked } = self.account.marker(comment)? { Some(asked) } else { None }
        };
        self.read.comments.iter().filter_map(asked).flatten().collect()
    }

    /// The verdict, if the pull request has a summary or is to get one.
    pub fn verdict_to_show(&self) -> Option<&'a Verdict> {
        let verdict = self.judged.verdict.as_ref().ok()?;
        let gets_one = self.reach == Reach::Everything && !is_clean(verdict);
        if gets_one || self.summary().is_some() { Some(verdict) } else { None }
    }

    /// Whether the comments on lines can be taken to be right without reading them.
    pub fn is_settled(&self) -> bool {
        self.was_posted && summary::is_current(self)
    }
}

/// Brings a pull request's comments and review requests into line with its verdict, in as few writes as that takes.
pub(super) fn comments<'a>(topic: &Topic<'a>, extras: &'a Extras) -> Plan<'a> {
    let mut asked = topic.asked();
    let verdict = topic.verdict_to_show();
    let request = verdict.and_then(|verdict| requests::plan(topic, verdict, &mut asked));
    let lines = match (verdict, &extras.on_lines) {
        (Some(verdict), Some(comments)) => lines::plan(topic, verdict, comments, extras.diff.as_ref()),
        _ => Vec::new(),
    };
    Plan { request, conversation: conversation(topic, asked), lines }
}

/// The conversation's writes, where no review could be requested.
pub(super) fn without_request<'a>(topic: &Topic<'a>) -> Vec<Write<'a>> {
    conversation(topic, topic.asked())
}

fn conversation<'a>(topic: &Topic<'a>, asked: BTreeSet<String>) -> Vec<Write<'a>> {
    let mut writes = repeats(&topic.read.pull, &topic.read.comments, &topic.account);
    writes.extend(summary::plan(topic, asked));
    writes
}

/// Deletes all but the first summary, and all but the first reply to a comment. Runs that overlap each write one.
pub(super) fn repeats<'a>(pull: &'a Pull, comments: &'a [Comment], account: &Account) -> Vec<Write<'a>> {
    let (mut has_summary, mut answered) = (false, BTreeSet::new());
    let is_repeat = |comment: &&Comment| match account.marker(comment) {
        Some(Marker::Summary { .. }) => std::mem::replace(&mut has_summary, true),
        Some(Marker::Reply { to }) => !answered.insert(to),
        _ => false,
    };
    comments.iter().filter(is_repeat).map(|comment| Write::Delete { pull, comment }).collect()
}

/// Additions, annotations and docstrings are not worth a notification.
pub(super) fn is_clean(verdict: &Verdict) -> bool {
    let is_notable = |class: Class| class.needs_approval() || class == Class::Data;
    verdict.requirements.is_empty()
        && verdict.notices.is_empty()
        && verdict.policy_errors.is_empty()
        && !verdict.findings.iter().any(|judged| is_notable(judged.finding.class()))
}
