//! The second half of a round: the comments, and then the verdict, with a fresh look before and after.
//!
//! Runs may overlap, and may be slow. So a round that has written anything reads the pull request once more, and is
//! followed by another if that has changed. Whichever run writes last has then seen the newest state.
//! The verdict follows the comments, so that a status with a finished record means that nothing is left to do.

use futures_util::future::join_all;

use super::Bot;
use super::judge::Judgement;
use super::observe::{Recheck, Snapshot};
use super::occasion::{Occasion, Talk};
use super::plan::{self, Reach, Topic};
use super::record::Record;
use super::status::{Slot, verdict_status};
use crate::error::Result;
use crate::forge::{Forge, Pull, State, Status};
use crate::verdict::Verdict;

/// What a round has observed and judged, for the pull requests that share a status.
pub(super) struct Round<'a> {
    pub snapshots: &'a [Snapshot],
    /// One for each snapshot.
    pub judgements: Vec<Judgement>,
    pub record: Record,
    pub occasion: Occasion,
    /// Whether an earlier round of this run may have written what is out of date.
    pub is_repeat: bool,
    /// How many writes the run had made before this round.
    pub writes_before: usize,
}

/// How a round ended.
pub(super) enum End {
    Posted(Status),
    /// The pull requests are now like this, and need another round.
    Changed(Vec<Pull>),
}

impl<F: Forge> Bot<'_, F> {
    pub(super) async fn publish(&self, slot: &mut Slot, round: &Round<'_>) -> Result<End> {
        let mut status = round.status(slot, true);
        let awaits_ci = self.awaits_ci(slot, round, &status).await?;
        if awaits_ci {
            status = slot.status(
                State::Pending,
                "Passes, once the merge request has a pipeline".to_owned(),
                slot.link.clone(),
            );
        }
        if plan::status::opens_for_verdict(slot, &status, self.poster.is_confirmed()) {
            self.open(slot).await;
        }
        let stands = slot.shows(&status);
        let reviews = round.judgements.iter().any(Judgement::heeds_reviews);
        let changed = async |twins| {
            self.changed(round.snapshots, Recheck { reviews, twins })
                .await
                .map_err(|failure| self.trouble(failure))
        };

        let topics: Vec<_> = if slot.refused { Vec::new() } else { self.topics(round, stands) };
        let is_event = matches!(round.occasion, Occasion::Event);
        // A slow run should write no comment on what is out of date. A success has a look of its own, further down.
        let look_first = async {
            if is_event && !stands && status.state != State::Success {
                changed(false).await
            } else {
                Ok(None)
            }
        };
        let (extras, now) =
            tokio::join!(join_all(topics.iter().map(|topic| self.read_extras(topic))), look_first);
        if let Some(now) = now? {
            return Ok(End::Changed(now));
        }

        let mut finished = !slot.refused;
        for (topic, extras) in topics.iter().zip(&extras) {
            let is_put_off = round.occasion.talk() == Talk::Later
                && !topic.judged.verdict.as_ref().is_ok_and(plan::is_clean);
            finished &= self.comment(topic, extras).await && !is_put_off && topic.judged.has_sure_names;
        }
        if !awaits_ci {
            status = round.status(slot, finished);
        }
        let turns_green = status.state == State::Success && !slot.shows(&status);
        if turns_green && let Some(now) = changed(true).await? {
            return Ok(End::Changed(now));
        }
        self.conclude(slot, &status).await;

        // A run that began and ended since the last look may have had its verdict or its comments overwritten.
        if !self.options.dry_run && (turns_green || self.poster.count() > round.writes_before) {
            match changed(turns_green && is_event).await {
                Ok(Some(now)) => return Ok(End::Changed(now)),
                Ok(None) => {}
                Err(error) if turns_green => return Err(error),
                Err(error) => self.report(error),
            }
        }
        Ok(End::Posted(status))
    }

    /// A sweep can come before any CI has. A job that names its pull request is itself the CI.
    async fn awaits_ci(&self, slot: &Slot, round: &Round<'_>, status: &Status) -> Result<bool> {
        if status.state != State::Success || slot.is_green() || !self.known.is_sweeping() {
            return Ok(false);
        }
        let pull = &round.snapshots[0].pull;
        self.forge.would_stand_in_for_ci(pull, &slot.context).await.map_err(|failure| self.trouble(failure))
    }

    fn topics<'r>(&self, round: &'r Round<'_>, stands: bool) -> Vec<Topic<'r>> {
        let topic = |(read, judged)| Topic {
            read,
            judged,
            account: self.poster.account(),
            files_url: self.forge.files_url(),
            reach: if round.occasion.talk() == Talk::Now { Reach::Everything } else { Reach::Repairs },
            was_posted: stands && round.record.basis.is_some() && !round.is_repeat,
        };
        round.snapshots.iter().zip(&round.judgements).map(topic).collect()
    }
}

impl Round<'_> {
    pub fn verdicts(&self) -> Vec<(u64, Result<Verdict>)> {
        self.snapshots
            .iter()
            .zip(&self.judgements)
            .map(|(read, judged)| (read.pull.number, judged.verdict.clone()))
            .collect()
    }

    /// It links to the pull request whose verdict is the gravest.
    fn status(&self, slot: &Slot, finished: bool) -> Status {
        let (number, state, description) = verdict_status(&self.verdicts());
        let mut pulls = self.snapshots.iter().map(|read| &read.pull);
        let decisive = pulls.find(|pull| pull.number == number).unwrap_or(&self.snapshots[0].pull);
        slot.status(state, description, Record { finished, ..self.record.clone() }.link(decisive))
    }
}
