//! Who approves, and what they had before them. An approval names no commit, but it has a time from the
//! server's clock, and so has each version of the merge request.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use serde::Deserialize;

use super::GitLab;
use super::wire::{Note, Sha, User};
use crate::forge::failure::unless_refused;
use crate::forge::{Answer, Pull, Review, Seen};
use crate::policy::{Login, ReviewState};

#[derive(Deserialize)]
struct Approvals {
    approved_by: Option<Vec<Approval>>,
}

#[derive(Deserialize)]
struct Approval {
    user: User,
    /// Only in newer versions.
    approved_at: Option<Timestamp>,
}

#[derive(Deserialize)]
struct Version {
    head_commit_sha: Option<Sha>,
    created_at: Option<Timestamp>,
}

#[derive(Deserialize)]
struct Reviewer {
    user: User,
    state: String,
}

/// What GitLab's own notes record, each at its latest.
#[derive(Default)]
struct Record {
    approved: BTreeMap<Login, Option<Timestamp>>,
    asked_for_changes: BTreeMap<Login, Timestamp>,
    /// Who was asked for a review.
    asked_to_review: BTreeMap<Login, Timestamp>,
    retargeted: Option<Timestamp>,
    /// When someone who may merge set the requests for changes aside, unless that was undone.
    bypassed: Option<Timestamp>,
}

impl Record {
    fn of(notes: &[Note]) -> Self {
        let mut record = Self::default();
        for note in notes.iter().filter(|note| note.system) {
            let body = note.body.as_deref().unwrap_or_default().trim();
            // With no time, an event counts as later than any approval.
            let at = note.created_at.unwrap_or(Timestamp::MAX);
            let moved_on = body.starts_with("deleted the `") && body.contains("now targets");
            if moved_on || body.starts_with("changed target branch") {
                record.retargeted = record.retargeted.max(Some(at));
            }
            if body.contains("requested review from") {
                let mentions = body.split([' ', ',']).filter(|word| word.starts_with('@'));
                record.asked_to_review.extend(mentions.map(|name| (Login::new(name), at)));
            }
            match (body, note.author.as_ref().map(User::login)) {
                ("approved this merge request", Some(by)) => {
                    record.approved.insert(by, note.created_at);
                }
                ("requested changes", Some(by)) => {
                    record.asked_for_changes.insert(by, at);
                }
                ("bypassed reviews on this merge request", _) => record.bypassed = note.created_at,
                ("removed the bypass on this merge request", _) => record.bypassed = None,
                _ => {}
            }
        }
        record
    }
}

pub(super) async fn reviews(gitlab: &GitLab, pull: &Pull) -> Answer<Vec<Review>> {
    let url = gitlab.pull_url(pull.number, "approvals");
    let (approvals, notes) = tokio::try_join!(gitlab.api.get::<Approvals>(&url), gitlab.notes(pull))?;
    let mut record = Record::of(&notes);
    let review = |by, state, at: Option<Timestamp>, seen| {
        // Approving again must read as another review.
        let id = at.map_or(0, |at| at.as_millisecond().unsigned_abs());
        Review { id, by, state, at, seen }
    };
    let untraced = || Seen::Unknown("GitLab does not say which version was approved".to_owned());
    let mut reviews = Vec::new();
    // Only the list says who approves now: an approval may be reset without a note by its giver.
    for Approval { user, approved_at } in approvals.approved_by.into_iter().flatten() {
        let noted = record.approved.entry(user.login()).or_default();
        *noted = approved_at.or(*noted);
        let is_retargeted = record.retargeted.is_some() && record.retargeted >= *noted;
        let seen = if is_retargeted { Seen::OtherTarget } else { untraced() };
        reviews.push(review(user.login(), ReviewState::Approved, *noted, seen));
    }
    let mut holds = record.asked_for_changes;
    holds.retain(|by, at| record.approved.get(by).copied().flatten() <= Some(*at));
    let unreviewed = if holds.is_empty() { BTreeSet::new() } else { unreviewed(gitlab, pull).await? };
    for (by, at) in holds {
        // Taking a request back leaves no note, only the state `unreviewed`. So does asking for another review,
        // which the author can do, and which takes nothing back.
        let is_withdrawn = unreviewed.contains(&by) && record.asked_to_review.get(&by) < Some(&at);
        let is_lifted = is_withdrawn || record.bypassed > Some(at);
        let state = if is_lifted { ReviewState::Dismissed } else { ReviewState::ChangesRequested };
        reviews.push(review(by, state, Some(at), untraced()));
    }
    reviews.sort_by_key(|review| (review.at, review.state != ReviewState::Approved, review.by.clone()));
    Ok(reviews)
}

async fn unreviewed(gitlab: &GitLab, pull: &Pull) -> Answer<BTreeSet<Login>> {
    let reviewers: Option<Vec<Reviewer>> =
        unless_refused(gitlab.list(gitlab.pull_url(pull.number, "reviewers")).await)?;
    let waiting = reviewers.into_iter().flatten().filter(|reviewer| reviewer.state == "unreviewed");
    Ok(waiting.map(|reviewer| reviewer.user.login()).collect())
}

pub(super) async fn trace(gitlab: &GitLab, pull: &Pull, approvals: Vec<&mut Review>) -> Answer<()> {
    let mut versions: Vec<Version> = gitlab.list(gitlab.pull_url(pull.number, "versions")).await?;
    // They are listed newest first, which also orders those of one instant.
    versions.reverse();
    versions.sort_by_key(|version| version.created_at);
    for approval in approvals.into_iter().filter(|approval| approval.seen != Seen::OtherTarget) {
        if let Some(head) =
            approved_version(&versions, approval.at).and_then(|version| version.head_commit_sha)
        {
            approval.seen = Seen::Commit(head.0);
        }
    }
    Ok(())
}

/// `versions` are oldest first. One of the same instant as the approval was not seen, unless it is the first.
fn approved_version(versions: &[Version], at: Option<Timestamp>) -> Option<&Version> {
    match (versions, at) {
        ([only], None) => Some(only),
        ([first, ..], Some(at)) if first.created_at? <= at => versions
            [..versions.partition_point(|version| version.created_at < Some(at))]
            .last()
            .or(Some(first)),
        _ => None,
    }
}
