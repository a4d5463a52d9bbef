//! Everything that a round reads from the forge, apart from what an evaluation asks for.

use futures_util::future::try_join_all;

use super::Bot;
use super::change::Tips;
use super::occasion::{Absent, Occasion};
use super::plan::{self, Extras, Topic};
use super::record::Record;
use super::status::Slot;
use crate::forge::{Answer, Comment, Diff, FailureKind, Forge, Pull, Pulls, Review};
use crate::report::escape;

/// A pull request as it was read.
pub(super) struct Snapshot {
    pub pull: Pull,
    pub reviews: Vec<Review>,
    pub comments: Vec<Comment>,
}

/// What is read again to tell whether a round's view still holds, beside the pull requests themselves.
#[derive(Debug, Clone, Copy)]
pub(super) struct Recheck {
    pub reviews: bool,
    /// Whether to look for others with this head among the recently updated.
    pub twins: bool,
}

impl<F: Forge> Bot<'_, F> {
    /// Reads the status that stands, and all the pull requests that are known to share it.
    pub(super) async fn observe(
        &self,
        slot: &mut Slot,
        group: &[Pull],
        occasion: Occasion,
    ) -> Answer<(Vec<Snapshot>, Tips)> {
        let absent = occasion.absent();
        let status = async { if absent.status { Ok(()) } else { self.read_status(slot).await } };
        let snapshots = try_join_all(group.iter().map(|pull| self.snapshot(pull.clone(), absent)));
        let (status, snapshots, tips) = tokio::join!(status, snapshots, self.tips(&group[0].target, group));
        let ((), mut snapshots, mut tips) = (status?, snapshots?, tips?);

        let recorded = slot.record().map(|record| record.pulls).unwrap_or_default();
        let others = recorded.into_iter().filter(|&number| group.iter().all(|pull| pull.number != number));
        let twins = others.map(async |number| match self.forge.pull(number).await {
            Ok(pull) if is_twin(&pull, &group[0]) => self.snapshot(pull, Absent::default()).await.map(Some),
            Err(failure) if failure.kind != FailureKind::Missing => Err(failure),
            _ => Ok(None),
        });
        snapshots.extend(try_join_all(twins).await?.into_iter().flatten());
        if snapshots[group.len()..].iter().any(|twin| twin.pull.below().is_some()) {
            tips = self.tips(&group[0].target, snapshots.iter().map(|read| &read.pull)).await?;
        }
        Ok((snapshots, tips))
    }

    async fn snapshot(&self, pull: Pull, absent: Absent) -> Answer<Snapshot> {
        let reviews = async { if absent.reviews { Ok(Vec::new()) } else { self.forge.reviews(&pull).await } };
        let comments =
            async { if absent.comments { Ok(Vec::new()) } else { self.forge.comments(&pull).await } };
        let (reviews, comments) = tokio::try_join!(reviews, comments)?;
        Ok(Snapshot { pull, reviews, comments })
    }

    pub(super) async fn read_status(&self, slot: &mut Slot) -> Answer<()> {
        slot.standing = self.forge.status(slot.commit, &slot.context).await?;
        self.poster.presume(slot.standing.as_ref().and_then(|standing| standing.by.clone()));
        Ok(())
    }

    pub(super) fn record<'p>(&self, group: impl IntoIterator<Item = (&'p Pull, &'p [Review])>) -> Record {
        Record::new(group, self.options.policy.as_deref())
    }

    /// What the plan of comments needs beyond the snapshot. What cannot be read is left out, and the plan with it.
    pub(super) async fn read_extras(&self, topic: &Topic<'_>) -> Extras {
        let Some(verdict) = topic.verdict_to_show() else { return Extras::default() };
        let pull = &topic.read.pull;
        let extras = async {
            if topic.is_settled() {
                return Ok(Extras::default());
            }
            let comments = self.forge.inline_comments(pull).await?;
            if !plan::lines::may_add(topic, verdict, &comments) {
                return Ok(Extras { on_lines: Some(comments), ..Extras::default() });
            }
            let diff = match self.forge.diff(pull).await {
                // GitHub will not show a diff that is too big. The summary has all that the lines would have had.
                Err(failure) if failure.kind == FailureKind::Rejected => {
                    tracing::warn!("{}", escape::line(&failure.message));
                    Diff::default()
                }
                other => other?,
            };
            Ok(Extras { on_lines: Some(comments), diff: Some(diff), is_partial: false })
        };
        self.or_reported(extras.await).unwrap_or(Extras { is_partial: true, ..Extras::default() })
    }

    /// The pull requests as they are now, if that is not how they were.
    pub(super) async fn changed(
        &self,
        snapshots: &[Snapshot],
        recheck: Recheck,
    ) -> Answer<Option<Vec<Pull>>> {
        let pulls = async {
            let recent = if recheck.twins { self.forge.open_pulls(Pulls::Recent).await? } else { Vec::new() };
            let own = snapshots.iter().map(async |read| {
                match recent.iter().find(|pull| pull.number == read.pull.number) {
                    Some(pull) => Ok(pull.clone()),
                    None => self.forge.pull(read.pull.number).await,
                }
            });
            Answer::Ok((try_join_all(own).await?, recent))
        };
        let reviews = snapshots.iter().map(async |read| {
            if recheck.reviews { self.forge.reviews(&read.pull).await } else { Ok(read.reviews.clone()) }
        });
        let ((own, recent), reviews) = tokio::try_join!(pulls, try_join_all(reviews))?;
        let then = self.record(snapshots.iter().map(|read| (&read.pull, &read.reviews[..])));
        let is_same = self.record(own.iter().zip(reviews.iter().map(Vec::as_slice))).state == then.state;

        let mut group = own[..1].to_vec();
        for pull in own.into_iter().chain(recent) {
            if is_twin(&pull, &group[0]) && group.iter().all(|known| known.number != pull.number) {
                group.push(pull);
            }
        }
        Ok(if is_same && group.len() == snapshots.len() { None } else { Some(group) })
    }
}

fn is_twin(pull: &Pull, of: &Pull) -> bool {
    pull.open && (pull.head, &pull.target) == (of.head, &of.target)
}
