//! Whom to ask for a review.

use std::collections::{BTreeMap, BTreeSet};

use super::{Reach, Topic};
use crate::bot::marker;
use crate::forge::Write;
use crate::policy::{Login, Permission};
use crate::verdict::{Part, Verdict};

/// How many users and teams are asked to review one pull request. GitHub allows no more.
const MAX_REQUESTS: usize = 15;

/// Those who are worth asking only if they have enough access.
pub(in crate::bot) fn whose_access_matters<'v>(
    topic: &Topic<'_>,
    verdict: &'v Verdict,
) -> BTreeSet<&'v Login> {
    let asked = topic.summary().map(|(_, asked)| asked).unwrap_or_default();
    let users = unmet(topic, verdict).filter(|part| part.permission.is_some()).flat_map(|part| &part.users);
    users.filter(|user| !asked.contains(&marker::listed(user.as_str()))).take(MAX_REQUESTS).collect()
}

/// Asks those who could give a missing approval, and adds them to `asked`, even if they cannot be asked.
pub(super) fn plan<'a>(
    topic: &Topic<'a>,
    verdict: &Verdict,
    access: &BTreeMap<Login, Option<Permission>>,
    asked: &mut BTreeSet<String>,
) -> Option<Write<'a>> {
    let pull = &topic.read.pull;
    let (mut users, mut teams) = (Vec::new(), Vec::new());
    let mut is_new = |name: &str| asked.len() < MAX_REQUESTS && asked.insert(marker::listed(name));
    for part in unmet(topic, verdict) {
        for user in part.users.iter().filter(|&user| *user != pull.author && is_new(user.as_str())) {
            let knows = pull.requested_users.contains(user)
                || topic.read.reviews.iter().any(|review| review.by == *user);
            let may = access.get(user).copied().flatten().is_none_or(|has| Some(has) >= part.permission);
            if may && !knows {
                users.push(user.clone());
            }
        }
        let unasked =
            part.teams.iter().filter(|&team| is_new(team.as_str()) && !pull.requested_teams.contains(team));
        teams.extend(unasked.cloned());
    }
    if users.is_empty() && teams.is_empty() {
        None
    } else {
        Some(Write::RequestReviews { pull, users, teams })
    }
}

fn unmet<'v>(topic: &Topic<'_>, verdict: &'v Verdict) -> impl Iterator<Item = &'v Part> + use<'v> {
    let may_ask = topic.reach == Reach::Everything && !topic.read.pull.draft;
    let rules = verdict.requirements.iter().filter(move |fired| may_ask && !fired.satisfied);
    rules.flat_map(|fired| &fired.parts).filter(|part| part.approved_by.len() < part.needed)
}
