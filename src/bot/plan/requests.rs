//! Whom to ask for a review: the few who can finish it, and those whose approval has lapsed.

use std::collections::BTreeSet;

use super::{Reach, Topic};
use crate::bot::marker;
use crate::forge::Write;
use crate::policy::{Login, ReviewState};
use crate::verdict::{Verdict, Who};

/// How many users and teams may be waiting to review one pull request. GitHub allows no more.
const MAX_REQUESTS: usize = 15;

/// Adds them to `asked`, even if they cannot be asked, so that a request that someone removes is not made again.
pub(super) fn plan<'a>(
    topic: &Topic<'a>,
    verdict: &Verdict,
    asked: &mut BTreeSet<String>,
) -> Option<Write<'a>> {
    let pull = &topic.read.pull;
    if topic.reach != Reach::Everything || pull.draft || !topic.judged.settings.requests {
        return None;
    }
    // Where the next run may yet count an approval, its giver is troubled only if they are needed.
    let waiting = verdict.requirements.iter().filter(|fired| fired.is_waiting() && topic.judged.is_final);
    let lapsed = waiting.flat_map(|fired| fired.lapsed()).map(|login| Who::Person(login.clone()));
    let (mut users, mut teams) = (Vec::new(), Vec::new());
    for who in verdict.needed.reviewers.iter().map(|reviewer| reviewer.who.clone()).chain(lapsed) {
        if users.len() + teams.len() >= MAX_REQUESTS {
            break;
        }
        match who {
            Who::Person(login) if is_due(topic, &login, asked) => users.push(login),
            Who::Member(team, _)
                if asked.insert(marker::listed(team.as_str())) && !pull.requested_teams.contains(&team) =>
            {
                teams.push(team);
            }
            _ => {}
        }
    }
    if users.is_empty() && teams.is_empty() {
        None
    } else {
        Some(Write::RequestReviews { pull, users, teams })
    }
}

/// A person is asked once before they review, and once after each approval that no longer counts.
fn is_due(topic: &Topic<'_>, login: &Login, asked: &mut BTreeSet<String>) -> bool {
    let name = marker::listed(login.as_str());
    match topic.read.reviews.iter().rfind(|review| review.by == *login) {
        None => asked.insert(name) && !topic.read.pull.requested_users.contains(login),
        // It is for the author to say when that has been dealt with.
        Some(review) if review.state == ReviewState::ChangesRequested => false,
        Some(_) if topic.judged.lacks_commits => false,
        Some(review) => {
            let (prefix, word) = (format!("{name}~"), format!("{name}~{}", review.id));
            asked.retain(|other| *other == word || !other.starts_with(&prefix));
            asked.insert(word)
        }
    }
}
