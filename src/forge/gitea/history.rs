//! Merge bases and changes of target, neither of which Gitea tells outright.

use std::collections::BTreeSet;

use url::Url;

use super::{Gitea, wire};
use crate::forge::api::with_query;
use crate::forge::{Answer, FailureKind, Pull, Review, Seen};
use crate::git::CommitId;

/// The commits that `head` has and `base` has not, newest first.
pub(super) fn range(gitea: &Gitea, base: CommitId, head: CommitId) -> Url {
    let ends = [("sha", &*head.to_string()), ("not", &*base.to_string())];
    let url = with_query(gitea.url("commits"), &ends);
    with_query(url, &[("stat", "false"), ("files", "false"), ("verification", "false")])
}

/// A pull request's own `merge_base` lags behind a push, and earlier heads have none. So this is the
/// newest of the commits that the change is built on.
pub(super) async fn merge_base(gitea: &Gitea, tip: CommitId, head: CommitId) -> Answer<Option<CommitId>> {
    let commits: Vec<wire::Commit> = match gitea.list(range(gitea, tip, head)).await {
        Err(failure) if failure.kind == FailureKind::Missing => return Ok(None),
        other => other?,
    };
    if commits.is_empty() {
        return Ok(Some(head));
    }
    let mut known: BTreeSet<_> = commits.iter().map(|commit| commit.sha.0).collect();
    let parents =
        commits.iter().flat_map(|commit| commit.parents.iter().flatten()).map(|parent| parent.sha.0);
    let mut shared = parents.filter(|&parent| known.insert(parent));
    let Some(mut newest) = shared.next() else { return Ok(None) };
    for other in shared {
        let url = with_query(range(gitea, other, newest), &[("limit", "1")]);
        if gitea.api.get::<Vec<wire::Commit>>(&url).await?.is_empty() {
            newest = other;
        }
    }
    Ok(Some(newest))
}

/// A review's commit stays as it was after a force-push, so only a change of target needs looking for.
pub(super) async fn trace(gitea: &Gitea, pull: &Pull, approvals: Vec<&mut Review>) -> Answer<()> {
    let events: Vec<wire::Event> = gitea.list(gitea.url(&format!("issues/{}/timeline", pull.number))).await?;
    let retargets = events.iter().filter(|event| event.kind == "change_target_branch");
    let Some(retarget) = retargets.map(|event| event.id).max() else { return Ok(()) };
    let later = events.iter().filter(|event| event.id > retarget && event.kind == "review");
    let later: BTreeSet<_> = later.filter_map(|event| event.review_id).collect();
    for approval in approvals.into_iter().filter(|approval| !later.contains(&approval.id)) {
        approval.seen = Seen::OtherTarget;
    }
    Ok(())
}
