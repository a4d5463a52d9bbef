//! What an approval was really given on. A review's `commit_id` is not enough: it says nothing of the target
//! branch, and at a force-push or a merge GitHub may move it to a head that the reviewer never saw.
//!
//! Times are whole seconds. What happened in the same second as an approval, its giver did not see.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::pushes::Pushes;
use super::stacks::{self, Landing};
use super::timeline::{ForcePush, Timeline};
use super::{GitHub, wire};
use crate::forge::failure::unless_refused;
use crate::forge::{Answer, Pull, Review, Seen};
use crate::git::CommitId;

const UNCLEAR: &str = "GitHub may have moved it at a force-push or a merge, and does not say from where";

pub(super) async fn trace(github: &GitHub, pull: &Pull, mut approvals: Vec<&mut Review>) -> Answer<()> {
    let since = approvals.iter().map(|approval| given(approval)).min().unwrap_or(Timestamp::MAX);
    let (mut timeline, pushes) =
        tokio::try_join!(Timeline::read(github, pull), Pushes::read(github, pull, since))?;
    let landing =
        if timeline.retargets_since(since).is_empty() { None } else { Landing::read(github, pull).await? };
    let mut unclear = Vec::new();
    for (index, approval) in approvals.iter_mut().enumerate() {
        let retargets = timeline.retargets_since(given(approval));
        if !retargets.is_empty() && !landing.is_some_and(|landing| landing.explains(retargets)) {
            approval.seen = Seen::OtherTarget;
        } else if let Seen::Commit(named) = approval.seen {
            match pushes.reviewed(named, given(approval)) {
                Some(commit) => approval.seen = Seen::Commit(commit),
                None => unclear.push((index, named)),
            }
        }
    }
    let is_stacked = pull.below().is_some() || landing.is_some();
    let may_have_moved =
        unclear.iter().any(|&(index, _)| !timeline.around(given(approvals[index])).1.is_empty());
    if may_have_moved || (is_stacked && timeline.first_rewrite_below(since).is_some()) {
        timeline.name_old_heads(github, pull).await?;
    }
    let mut inquiry = Inquiry { github, pull, timeline, merges: BTreeMap::new(), checked: BTreeMap::new() };
    for (index, named) in unclear {
        approvals[index].seen = inquiry.seen(named, given(approvals[index])).await?;
    }
    for approval in approvals.into_iter().filter(|_| is_stacked) {
        if let Seen::Commit(head) = approval.seen {
            let (at, timeline) = (given(approval), &inquiry.timeline);
            let landed_since = landing.filter(|_| !timeline.retargets_since(at).is_empty());
            approval.seen = stacks::seen(head, at, timeline, landed_since);
        }
    }
    Ok(())
}

/// With no time, an approval counts as older than anything else.
fn given(approval: &Review) -> Timestamp {
    approval.at.unwrap_or(Timestamp::MIN)
}

/// Does without the log of pushes. Where an approval may have moved, it counts only for a commit that is shown to
/// have been the head by then.
struct Inquiry<'a> {
    github: &'a GitHub,
    pull: &'a Pull,
    timeline: Timeline,
    /// What has been asked of each commit, since many approvals may name it.
    merges: BTreeMap<CommitId, Option<bool>>,
    checked: BTreeMap<CommitId, Option<Timestamp>>,
}

impl Inquiry<'_> {
    async fn seen(&mut self, named: CommitId, at: Timestamp) -> Answer<Seen> {
        let unclear = Seen::Unknown(UNCLEAR.to_owned());
        let (earlier, later) = self.timeline.around(at);
        let (since, pushed) = earlier.last().map_or((Timestamp::MIN, None), |push| (push.at, push.new_head));
        let forced = later.first().filter(|_| may_have_brought(later, named, self.pull.head));
        let commit = match forced.map(|push| push.old_head) {
            Some(Some(old_head)) => old_head,
            Some(None) => return Ok(unclear),
            None => match self.is_merge(named).await? {
                Some(true) => named,
                Some(false) => return Ok(Seen::Commit(named)),
                None => return Ok(Seen::Unknown(format!("{} cannot be fetched", named.short()))),
            },
        };
        // Between two force-pushes the head only moves forward. So it had reached this commit by the approval if
        // that stretch began with it, or if the commit had its first status within the stretch and before then.
        let was_head = pushed == Some(commit)
            || self.first_checked(commit).await?.is_some_and(|checked| (since..at).contains(&checked));
        Ok(if was_head { Seen::Commit(commit) } else { unclear })
    }

    /// `None` if GitHub does not have it.
    async fn is_merge(&mut self, commit: CommitId) -> Answer<Option<bool>> {
        #[derive(Deserialize)]
        struct Commit {
            parents: Vec<IgnoredAny>,
        }
        if !self.merges.contains_key(&commit) {
            let found =
                self.github.api.get::<Commit>(&self.github.url(&format!("git/commits/{commit}"))).await;
            self.merges.insert(commit, unless_refused(found)?.map(|found| found.parents.len() > 1));
        }
        Ok(self.merges[&commit])
    }

    /// When the commit first got a status that links to this pull request, as opgate's do.
    async fn first_checked(&mut self, commit: CommitId) -> Answer<Option<Timestamp>> {
        if !self.checked.contains_key(&commit) {
            let url = self.github.list_url(&format!("commits/{commit}/statuses"));
            let statuses: Vec<wire::Status> =
                unless_refused(self.github.api.list(url).await)?.unwrap_or_default();
            let link = format!("{}?", self.pull.url);
            let ours = statuses
                .iter()
                .filter(|one| one.target_url.as_ref().is_some_and(|url| url.starts_with(&link)));
            self.checked.insert(commit, ours.filter_map(|status| status.created_at).min());
        }
        Ok(self.checked[&commit])
    }
}

/// Whether the commit may have been a head since the first of these force-pushes.
fn may_have_brought(pushes: &[ForcePush], commit: CommitId, head: CommitId) -> bool {
    let is_new_head = |push: &ForcePush| push.new_head.is_none_or(|new| new == commit);
    commit == head
        || pushes.iter().any(is_new_head)
        || pushes.iter().skip(1).any(|push| push.old_head == Some(commit))
}
