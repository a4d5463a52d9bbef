//! One status, from start to end: read, set pending, judge, comment, read again, post the verdict.
//!
//! The verdict comes last, so that a status with a finished record means that nothing is left to do.

use futures_util::future::try_join_all;

use super::Bot;
use super::change::{Change, Tips};
use super::judge::Judgement;
use super::record::Record;
use super::status::{Slot, verdict_status};
use crate::error::{Error, Result};
use crate::forge::{Answer, Comment, Forge, Pull, Pulls, Review, State};
use crate::report;

/// How often a run starts again when the pull request changes under it.
const MAX_ROUNDS: usize = 3;

#[derive(Debug, Clone, Copy)]
pub(super) enum Occasion {
    Event,
    /// With the tips as they were at the start of the sweep.
    Sweep(Option<Tips>),
}

/// A pull request as it was read.
pub(super) struct Snapshot {
    pub pull: Pull,
    pub reviews: Vec<Review>,
    pub comments: Vec<Comment>,
}

impl<F: Forge> Bot<'_, F> {
    /// Settles the status that these pull requests share. The first is followed if they part.
    pub(super) async fn gate(&self, mut group: Vec<Pull>, mut occasion: Occasion) {
        for round in 1..=MAX_ROUNDS {
            let mut slot = Slot::new(group[0].head, &group[0].target);
            let is_listed = round > 1 || matches!(occasion, Occasion::Sweep(_));
            let error = match self.round(&mut slot, &group, occasion, is_listed).await {
                Ok(None) => return,
                Ok(Some(now)) if !now[0].open => return self.note(format!("#{} is closed", now[0].number)),
                Ok(Some(now)) if round < MAX_ROUNDS => {
                    (group, occasion) = (now, Occasion::Event);
                    continue;
                }
                Ok(Some(_)) => Error::new("the pull request kept changing while it was checked")
                    .help("comment `/opgate recheck`"),
                Err(error) => error,
            };
            let status = slot.status(State::Error, report::error_status(&error), None);
            self.conclude(&mut slot, &status).await;
            return self.run.borrow_mut().verdicts.push((group[0].number, Err(error)));
        }
    }

    /// Gives the pull requests as they are now if they have changed meanwhile, and need another round.
    async fn round(
        &self,
        slot: &mut Slot,
        group: &[Pull],
        occasion: Occasion,
        is_listed: bool,
    ) -> Result<Option<Vec<Pull>>> {
        let (snapshots, tips) =
            self.read(slot, group, occasion, is_listed).await.map_err(|f| self.trouble(f))?;
        let (first, head) = (&snapshots[0].pull, slot.commit);
        let mut record = self.record(snapshots.iter().map(|read| (&read.pull, &read.reviews[..])));
        let recorded = slot.record().filter(|recorded| recorded.state == record.state);
        let tips = match occasion {
            Occasion::Event => tips,
            Occasion::Sweep(_) if self.is_settled(recorded.as_ref(), &snapshots, tips).await? => {
                self.note(format!("#{} has not changed", first.number));
                return Ok(None);
            }
            Occasion::Sweep(_) => self.tips(&first.target).await.map_err(|failure| self.trouble(failure))?,
        };

        let link = record.link(first);
        let open_if_new = async {
            if recorded.is_none() {
                self.open(slot, &link).await;
            }
        };
        let (base, ()) = tokio::join!(self.bases_of(tips, head), open_if_new);
        let change = base.and_then(|base| self.change(tips, base, head, true));
        let basis = change.as_ref().ok().map(Change::basis);
        let is_green = slot.standing.as_ref().is_some_and(|status| status.state == State::Success);
        let old_rules = recorded.as_ref().and_then(Record::rules);
        if (is_green || old_rules.is_some()) && old_rules != basis.as_ref().map(|basis| basis.rules.as_str())
        {
            self.open(slot, &link).await;
        }

        let mut judgements = Vec::new();
        for Snapshot { pull, reviews, .. } in &snapshots {
            judgements.push(match &change {
                Ok(change) => self.judge(change, pull, reviews).await,
                Err(error) => Judgement::failed(error.clone()),
            });
        }
        let verdicts: Vec<_> = snapshots
            .iter()
            .zip(&judgements)
            .map(|(read, judged)| (read.pull.number, judged.verdict.clone()))
            .collect();
        let (number, state, description) = verdict_status(&verdicts);
        let decisive =
            snapshots.iter().map(|read| &read.pull).find(|pull| pull.number == number).unwrap_or(first);
        record.finished = basis.filter(|_| judgements.iter().all(|judged| judged.is_final));
        let mut status = slot.status(state, description, record.link(decisive));

        // Posting also tells us our own name, which must be sure before any comment is written.
        let stands = slot.shows(&status);
        if !stands && (is_green || !self.poster.is_confirmed()) {
            self.open(slot, &link).await;
        }
        let is_settled = stands && record.finished.is_some();
        for (read, judged) in snapshots.iter().zip(&judgements) {
            if slot.refused || !self.succeeded(self.reconcile(read, judged, is_settled).await) {
                status.url = Record { finished: None, ..record.clone() }.link(decisive);
            }
        }

        let turns_green = state == State::Success && !slot.shows(&status);
        if turns_green && let Some(now) = self.changed(&snapshots, &record, true).await? {
            return Ok(Some(now));
        }
        self.conclude(slot, &status).await;
        // A run that began and ended between that look and our write has had its verdict overwritten.
        if turns_green && let Some(now) = self.changed(&snapshots, &record, false).await? {
            return Ok(Some(now));
        }
        for (read, judged) in snapshots.iter().zip(&judgements) {
            if let (Ok(change), false) = (&change, slot.refused) {
                self.succeeded(self.answer_commands(read, change, judged).await);
            }
        }
        if slot.by.is_some() && slot.by != self.poster.login() && !slot.refused {
            // The token is another's now. The next run knows our comments by the name on the status.
            slot.standing = None;
            self.conclude(slot, &status).await;
        }
        self.run.borrow_mut().verdicts.extend(verdicts);
        Ok(None)
    }

    async fn read(
        &self,
        slot: &mut Slot,
        group: &[Pull],
        occasion: Occasion,
        is_listed: bool,
    ) -> Answer<(Vec<Snapshot>, Tips)> {
        let snapshot = async |pull: &Pull| {
            let (reviews, comments) = tokio::try_join!(self.forge.reviews(pull), self.forge.comments(pull))?;
            Answer::Ok(Snapshot { pull: pull.clone(), reviews, comments })
        };
        let tips = async {
            match occasion {
                Occasion::Sweep(Some(tips)) => Ok(tips),
                _ => self.tips(&group[0].target).await,
            }
        };
        let (standing, snapshots, tips) =
            tokio::join!(self.look(slot), try_join_all(group.iter().map(snapshot)), tips);
        let ((), mut snapshots, tips) = (standing?, snapshots?, tips?);
        // Listing a busy repository is dear, so others with this head are sought only on a sign of them,
        // and before the status turns green.
        let ours = self.record(group.iter().map(|pull| (pull, &[][..]))).pulls;
        if !is_listed && slot.record().is_some_and(|recorded| recorded.pulls != ours) {
            let listed = self.forge.open_pulls(Pulls::Into(&group[0].target)).await?;
            let is_new = |pull: &&Pull| {
                pull.head == slot.commit && group.iter().all(|known| known.number != pull.number)
            };
            snapshots.extend(try_join_all(listed.iter().filter(is_new).map(snapshot)).await?);
        }
        Ok((snapshots, tips))
    }

    fn record<'p>(&self, group: impl IntoIterator<Item = (&'p Pull, &'p [Review])>) -> Record {
        Record::new(group, self.options.policy.as_deref())
    }

    /// Whether a sweep can pass over these. `recorded` is the standing record, if it is of their present state.
    async fn is_settled(
        &self,
        recorded: Option<&Record>,
        snapshots: &[Snapshot],
        tips: Tips,
    ) -> Result<bool> {
        let Some(basis) = recorded.and_then(|record| record.finished.as_ref()) else { return Ok(false) };
        for read in snapshots {
            if !self.unanswered(read).await.map_err(|failure| self.trouble(failure))?.is_empty() {
                return Ok(false);
            }
        }
        let head = snapshots[0].pull.head;
        Ok(basis.tips == tips.digest()
            || basis.rules == self.change(tips, self.bases_of(tips, head).await?, head, false)?.basis().rules)
    }

    /// The pull requests as they are now, if that is not how they were. With `seek`, others with this head count.
    async fn changed(
        &self,
        snapshots: &[Snapshot],
        record: &Record,
        seek: bool,
    ) -> Result<Option<Vec<Pull>>> {
        let reread = async |read: &Snapshot| {
            tokio::try_join!(self.forge.pull(read.pull.number), self.forge.reviews(&read.pull))
        };
        let list = async {
            if seek {
                self.forge.open_pulls(Pulls::Into(&snapshots[0].pull.target)).await
            } else {
                Ok(Vec::new())
            }
        };
        let (now, listed) = tokio::try_join!(try_join_all(snapshots.iter().map(reread)), list)
            .map_err(|failure| self.trouble(failure))?;
        let is_same =
            self.record(now.iter().map(|(pull, reviews)| (pull, &reviews[..]))).state == record.state;
        let mut pulls = now.into_iter().map(|(pull, _)| pull).chain(listed);
        let mut group: Vec<_> = pulls.next().into_iter().collect();
        for pull in pulls {
            let shares = pull.open && (pull.head, &pull.target) == (group[0].head, &group[0].target);
            if shares && group.iter().all(|known| known.number != pull.number) {
                group.push(pull);
            }
        }
        Ok((!is_same || group.len() != snapshots.len()).then_some(group))
    }
}
