//! Merge bases and changes of target, neither of which Gitea tells outright.

use std::collections::BTreeMap;

use futures_util::future::try_join_all;

use super::{Gitea, wire};
use crate::forge::api::{self, with_query};
use crate::forge::{Answer, Commit, FailureKind, Pull, Review, Seen, merge_bases};
use crate::git::{CommitId, MergeBases};

/// How many empty pages of a timeline are allowed for entries that the token can neither see nor count.
const SPARE_PAGES: u64 = 5;

pub(super) async fn commits(gitea: &Gitea, base: CommitId, head: CommitId) -> Answer<Vec<Commit>> {
    let url = with_query(gitea.url("commits"), &[("sha", &*head.to_string()), ("not", &*base.to_string())]);
    let url = with_query(url, &[("stat", "false"), ("files", "false"), ("verification", "false")]);
    let newest_first: Vec<wire::Commit> = gitea.list(url).await?;
    Ok(newest_first.into_iter().rev().map(wire::Commit::into_neutral).collect())
}

/// A pull request's own `merge_base` lags behind a push, and earlier heads have none. So these are worked out from
/// the commits that the change is built on.
pub(super) async fn merge_bases(gitea: &Gitea, tip: CommitId, head: CommitId) -> Answer<Option<MergeBases>> {
    let own = match commits(gitea, tip, head).await {
        Err(failure) if failure.kind == FailureKind::Missing => return Ok(None),
        other => other?,
    };
    if own.is_empty() {
        return Ok(Some(head.into()));
    }
    let Some(shared) = merge_bases::built_on(&own).next() else { return Ok(None) };
    merge_bases::all(gitea, head, &own, shared).await
}

/// A review's commit stays as it was after a force-push, so only a change of target needs looking for.
pub(super) async fn trace(gitea: &Gitea, pull: &Pull, approvals: Vec<&mut Review>) -> Answer<()> {
    let events = timeline(gitea, pull).await?;
    let retargets = events.iter().filter(|event| event.kind == "change_target_branch");
    let retarget = retargets.map(|event| event.id).max();
    let reviews = events.iter().filter(|event| event.kind == "review");
    let given_at: BTreeMap<_, _> = reviews.filter_map(|event| Some((event.review_id?, event.id))).collect();
    for approval in approvals {
        match given_at.get(&approval.id) {
            None => approval.seen = Seen::Unknown("the pull request's timeline does not show it".to_owned()),
            Some(&given) if Some(given) < retarget => approval.seen = Seen::OtherTarget,
            Some(_) => {}
        }
    }
    Ok(())
}

/// The timeline comes in pages, with no link and no total. Gitea cuts a page first, and then drops its line comments
/// and its mentions from private repositories, so an empty page need not be the last. The end is taken to be a run
/// of empty pages that all the line comments together could not fill.
async fn timeline(gitea: &Gitea, pull: &Pull) -> Answer<Vec<wire::Event>> {
    let url = gitea.url(&format!("issues/{}/timeline", pull.number));
    let page = async |number: u64| {
        let url = with_query(url.clone(), &[("limit", "50"), ("page", &number.to_string())]);
        Answer::Ok(gitea.api.get::<Option<Vec<wire::Event>>>(&url).await?.unwrap_or_default())
    };
    let line_comments: u64 = gitea.all_reviews(pull).await?.iter().map(|review| review.comments_count).sum();
    // A server may allow shorter pages than were asked for. They are at least as long as the longest so far.
    let (mut events, mut page_size, mut read, mut last_filled) = (Vec::new(), 1, 0, 0);
    while read < api::MAX_PAGES as u64 {
        let end = last_filled + line_comments / page_size + SPARE_PAGES + 1;
        if read >= end {
            return Ok(events);
        }
        for entries in try_join_all((read + 1..=end.min(read + SPARE_PAGES + 1)).map(page)).await? {
            read += 1;
            if !entries.is_empty() {
                (last_filled, page_size) = (read, page_size.max(entries.len() as u64));
            }
            events.extend(entries);
        }
    }
    Err(api::endless(&url))
}
