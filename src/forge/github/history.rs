//! What an approval was really given on. A review's `commit_id` is not enough: it says nothing of the
//! target branch, and after a force-push GitHub may move it to a head that the reviewer never saw.

use jiff::Timestamp;
use serde::Deserialize;

use super::GitHub;
use super::wire::Sha;
use crate::forge::{Answer, Pull, Review, Seen};
use crate::git::CommitId;
use crate::report::escape;

const QUERY: &str = "query($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) {
    pullRequest(number: $number) {
      timelineItems(first: 100, after: $after, itemTypes: [
        HEAD_REF_FORCE_PUSHED_EVENT, BASE_REF_CHANGED_EVENT, AUTOMATIC_BASE_CHANGE_SUCCEEDED_EVENT
      ]) {
        pageInfo { hasNextPage endCursor }
        nodes {
          __typename
          ... on HeadRefForcePushedEvent { createdAt beforeCommit { oid } afterCommit { oid } }
          ... on BaseRefChangedEvent { createdAt }
          ... on AutomaticBaseChangeSucceededEvent { createdAt }
        }
      }
    }
  }
}";

/// An entry of the timeline, as either API gives it. Only GraphQL names the head before a force-push.
#[derive(Deserialize)]
struct Event {
    #[serde(rename = "event", alias = "__typename")]
    kind: Option<String>,
    #[serde(rename = "created_at", alias = "createdAt")]
    at: Option<Timestamp>,
    commit_id: Option<String>,
    #[serde(rename = "beforeCommit")]
    before: Option<Commit>,
    #[serde(rename = "afterCommit")]
    after: Option<Commit>,
}

#[derive(Deserialize)]
struct Commit {
    oid: Sha,
}

impl Event {
    fn is_force_push(&self) -> bool {
        matches!(self.kind.as_deref(), Some("head_ref_force_pushed" | "HeadRefForcePushedEvent"))
    }

    fn is_retarget(&self) -> bool {
        matches!(
            self.kind.as_deref(),
            Some(
                "base_ref_changed"
                    | "automatic_base_change_succeeded"
                    | "BaseRefChangedEvent"
                    | "AutomaticBaseChangeSucceededEvent"
            )
        )
    }

    /// Times are whole seconds. In the same second, or with a time missing, the reviewer did not see it.
    fn follows(&self, review: &Review) -> bool {
        self.at.is_none() || self.at >= review.at
    }

    fn old_head(&self) -> Option<CommitId> {
        self.before.as_ref().map(|commit| commit.oid.0)
    }

    fn new_head(&self) -> Option<CommitId> {
        self.after.as_ref().map(|commit| commit.oid.0).or_else(|| self.commit_id.as_ref()?.parse().ok())
    }
}

pub(super) async fn trace(github: &GitHub, pull: &Pull, approvals: Vec<&mut Review>) -> Answer<()> {
    let timeline =
        github.api.list::<Event>(github.list_url(&format!("issues/{}/timeline", pull.number))).await;
    let (timeline, refusal) = match timeline {
        Err(failure) if failure.is_refusal() => (None, Some(failure)),
        other => (Some(other?), None),
    };
    let mut unclear = Vec::new();
    for approval in approvals {
        match timeline.as_ref().and_then(|events| seen(approval, pull.head, events)) {
            Some(seen) => approval.seen = seen,
            None => unclear.push(approval),
        }
    }
    if unclear.is_empty() {
        return Ok(());
    }
    let events: Vec<Event> = match (github.nodes(QUERY, pull.number, "timelineItems").await, refusal) {
        (Ok(events), _) => events,
        (Err(failure), None) if failure.is_lasting() => {
            tracing::warn!("{}", escape::line(&failure.message));
            Vec::new()
        }
        (Err(failure), refusal) => return Err(refusal.unwrap_or(failure)),
    };
    for approval in unclear {
        // Unless GraphQL knows of the force-push too, the approval is as unclear as it was.
        let agrees =
            timeline.is_none() || events.iter().any(|event| event.is_force_push() && event.follows(approval));
        let unknown =
            || Seen::Unknown("GitHub does not name the commit from before the force-push".to_owned());
        approval.seen = seen(approval, pull.head, &events).filter(|_| agrees).unwrap_or_else(unknown);
    }
    Ok(())
}

/// `None` when these events do not tell.
fn seen(review: &Review, head: CommitId, events: &[Event]) -> Option<Seen> {
    let later = || events.iter().filter(|event| event.follows(review));
    if later().any(Event::is_retarget) {
        return Some(Seen::OtherTarget);
    }
    let pushes: Vec<_> = later().filter(|event| event.is_force_push()).collect();
    let (Seen::Commit(named), [first, rest @ ..]) = (&review.seen, &pushes[..]) else {
        return Some(review.seen.clone());
    };
    // The heads that came after the review. `commit_id` has moved if it is one of them.
    let later_heads: Vec<_> =
        pushes.iter().map(|push| push.new_head()).chain(rest.iter().map(|push| push.old_head())).collect();
    if *named == head || later_heads.contains(&Some(*named)) {
        return first.old_head().map(Seen::Commit);
    }
    (first.old_head().is_some() || !later_heads.contains(&None)).then(|| review.seen.clone())
}
