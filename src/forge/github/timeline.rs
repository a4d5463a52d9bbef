//! A pull request's force-pushes and changes of target. Its timeline says nothing of ordinary pushes.

use jiff::Timestamp;
use serde::Deserialize;

use super::GitHub;
use super::wire::Sha;
use crate::forge::{Answer, Pull};
use crate::git::CommitId;
use crate::report::escape;

const QUERY: &str = "query($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) {
    pullRequest(number: $number) {
      timelineItems(first: 100, after: $after, itemTypes: [
        HEAD_REF_FORCE_PUSHED_EVENT, BASE_REF_FORCE_PUSHED_EVENT,
        BASE_REF_CHANGED_EVENT, AUTOMATIC_BASE_CHANGE_SUCCEEDED_EVENT
      ]) {
        pageInfo { hasNextPage endCursor }
        nodes {
          __typename
          ... on HeadRefForcePushedEvent { createdAt beforeCommit { oid } afterCommit { oid } }
          ... on BaseRefForcePushedEvent { createdAt beforeCommit { oid } afterCommit { oid } }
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

pub(super) struct ForcePush {
    pub at: Timestamp,
    pub old_head: Option<CommitId>,
    pub new_head: Option<CommitId>,
}

#[derive(Default)]
pub(super) struct Timeline {
    /// When the target branch was changed. Each of these lists is oldest first.
    retargets: Vec<Timestamp>,
    force_pushes: Vec<ForcePush>,
    /// Those to the branch that it goes into.
    rewrites_below: Vec<ForcePush>,
    names_old_heads: bool,
}

impl Timeline {
    pub async fn read(github: &GitHub, pull: &Pull) -> Answer<Self> {
        match github.api.list(github.list_url(&format!("issues/{}/timeline", pull.number))).await {
            Err(refusal) if refusal.is_refusal() => Self::query(github, pull).await.map_err(|_| refusal),
            events => Ok(Self::of(events?)),
        }
    }

    /// Adds the head from before each force-push, if GraphQL can be asked and knows of them all.
    pub async fn name_old_heads(&mut self, github: &GitHub, pull: &Pull) -> Answer<()> {
        if self.names_old_heads {
            return Ok(());
        }
        match Self::query(github, pull).await {
            Ok(fuller)
                if fuller.force_pushes.len() >= self.force_pushes.len()
                    && fuller.rewrites_below.len() >= self.rewrites_below.len() =>
            {
                *self = fuller
            }
            Ok(_) => {}
            Err(failure) if failure.is_lasting() => tracing::warn!("{}", escape::line(&failure.message)),
            Err(failure) => return Err(failure),
        }
        Ok(())
    }

    /// The force-pushes before this time, and the others.
    pub fn around(&self, at: Timestamp) -> (&[ForcePush], &[ForcePush]) {
        self.force_pushes.split_at(self.force_pushes.partition_point(|push| push.at < at))
    }

    pub fn retargets_since(&self, at: Timestamp) -> &[Timestamp] {
        &self.retargets[self.retargets.partition_point(|retarget| *retarget < at)..]
    }

    pub fn first_rewrite_below(&self, since: Timestamp) -> Option<&ForcePush> {
        self.rewrites_below.iter().find(|push| push.at >= since)
    }

    async fn query(github: &GitHub, pull: &Pull) -> Answer<Self> {
        let events = github.nodes(QUERY, pull.number, "timelineItems").await?;
        Ok(Self { names_old_heads: true, ..Self::of(events) })
    }

    fn of(events: Vec<Event>) -> Self {
        let mut timeline = Self::default();
        for Event { kind, at, commit_id, before, after } in events {
            // With no time, an event counts as later than any approval.
            let at = at.unwrap_or(Timestamp::MAX);
            let push = ForcePush {
                at,
                old_head: before.map(|commit| commit.oid.0),
                new_head: after.map(|commit| commit.oid.0).or_else(|| commit_id?.parse().ok()),
            };
            match kind.as_deref().unwrap_or_default() {
                "head_ref_force_pushed" | "HeadRefForcePushedEvent" => timeline.force_pushes.push(push),
                "base_ref_force_pushed" | "BaseRefForcePushedEvent" => timeline.rewrites_below.push(push),
                "base_ref_changed"
                | "automatic_base_change_succeeded"
                | "BaseRefChangedEvent"
                | "AutomaticBaseChangeSucceededEvent" => timeline.retargets.push(at),
                _ => {}
            }
        }
        timeline.retargets.sort();
        timeline.force_pushes.sort_by_key(|push| push.at);
        timeline.rewrites_below.sort_by_key(|push| push.at);
        timeline
    }
}
