//! One status, from start to end: observe, judge and publish, and again if the pull request has changed meanwhile.

use std::collections::BTreeMap;

use super::Bot;
use super::change::{Change, Rules, Tips, commits_to_read};
use super::grounds::{Grounds, Questions};
use super::judge::{Judgement, may_pass};
use super::observe::Snapshot;
use super::occasion::{Occasion, Talk};
use super::plan;
use super::publish::{End, Round};
use super::record::{Basis, Record};
use super::status::Slot;
use crate::error::{Error, ErrorKind, Result};
use crate::forge::{Forge, Pull, State};
use crate::git::MergeBases;
use crate::report;

/// How often a run starts again when the pull request changes under it.
const MAX_ROUNDS: usize = 3;

impl<F: Forge> Bot<'_, F> {
    /// Settles the status that these pull requests share. The first is followed if they part.
    pub(super) async fn gate(&self, mut group: Vec<Pull>, mut occasion: Occasion) {
        for round in 1..=MAX_ROUNDS {
            let mut slot = Slot::new(group[0].head, &group[0].target);
            let error = match self.round(&mut slot, &group, occasion, round > 1).await {
                Ok(End::Posted(_)) => return,
                Ok(End::Changed(now)) if !now[0].open => {
                    return self.note(format!("#{} is closed", now[0].number));
                }
                Ok(End::Changed(now)) if round < MAX_ROUNDS => {
                    (group, occasion) = (now, Occasion::Event);
                    continue;
                }
                Ok(End::Changed(_)) => Error::new("the pull request kept changing while it was checked")
                    .help("comment `/opgate recheck`"),
                Err(error) => error,
            };
            if !(occasion.keeps_status() && !slot.opened && may_pass(&error)) {
                let status = slot.status(State::Error, report::error_status(&error), slot.link.clone());
                self.conclude(&mut slot, &status).await;
            }
            return self.run.borrow_mut().verdicts.push((group[0].number, Err(error)));
        }
    }

    async fn round(
        &self,
        slot: &mut Slot,
        group: &[Pull],
        occasion: Occasion,
        is_repeat: bool,
    ) -> Result<End> {
        let writes_before = self.poster.count();
        let (snapshots, tips) =
            self.observe(slot, group, occasion).await.map_err(|failure| self.trouble(failure))?;
        if slot.is_nearly_full() {
            return Err(Error::new("this commit has had nearly all the statuses that it can take")
                .help("push a new commit"));
        }
        let mut record = self.record(snapshots.iter().map(|read| (&read.pull, &read.reviews[..])));
        slot.link = record.link(&snapshots[0].pull);

        let fetched = self.fetch(slot, &snapshots, &tips, &record, occasion).await;
        let changes = fetched.as_ref().map(|(rules, bases)| {
            let change = |(read, bases): (&Snapshot, &MergeBases)| {
                Change::new(rules, &tips, &read.pull, bases.clone(), read.pull.head)
            };
            snapshots.iter().zip(bases).map(change).collect::<Vec<_>>()
        });
        let mut judgements = Vec::new();
        for (index, read) in snapshots.iter().enumerate() {
            judgements.push(match &changes {
                Ok(changes) => self.judge(&changes[index], &read.pull, &read.reviews).await,
                Err(error) => Judgement::failed((*error).clone()),
            });
        }
        let unsure = judgements.iter().find(|judged| !judged.is_final);
        match (&fetched, unsure) {
            (Ok((rules, bases)), None) => {
                let grounds = self.grounds(&snapshots, &judgements, rules).await?;
                record.basis = Some(Basis { tips: tips.digest(), rules: rules.digest(bases), grounds });
            }
            (_, Some(unsure))
                if occasion.keeps_status()
                    && slot.record_like(&record).is_some_and(|old| old.basis.is_some()) =>
            {
                let unread = || Error::new("an approved commit cannot be read").of_kind(ErrorKind::Remote);
                return Err(unsure.verdict.clone().err().unwrap_or_else(unread));
            }
            _ => {}
        }

        let round = Round { snapshots: &snapshots, judgements, record, occasion, is_repeat, writes_before };
        let status = match self.publish(slot, &round).await? {
            End::Posted(status) => status,
            changed => return Ok(changed),
        };
        if let (Ok(changes), false, Talk::Now) = (&changes, slot.refused, occasion.talk()) {
            for ((read, change), judged) in snapshots.iter().zip(changes).zip(&round.judgements) {
                self.or_reported(self.answer_commands(read, change, judged).await);
            }
        }
        let poster_of_status = slot.standing.as_ref().and_then(|standing| standing.by.clone());
        if poster_of_status.is_some() && poster_of_status != self.poster.login() && !slot.refused {
            // The token is another's now. The next run knows our comments by the name on the status.
            slot.standing = None;
            self.conclude(slot, &status).await;
        }
        self.run.borrow_mut().verdicts.extend(round.verdicts());
        Ok(End::Posted(status))
    }

    /// The policy, and each pull request's merge bases. The status is pending from when either is known to be new.
    async fn fetch(
        &self,
        slot: &mut Slot,
        snapshots: &[Snapshot],
        tips: &Tips,
        record: &Record,
        occasion: Occasion,
    ) -> Result<(Rules, Vec<MergeBases>)> {
        let head = slot.commit;
        let pairs: Vec<_> = snapshots.iter().map(|read| (tips.onto(&read.pull), head)).collect();
        let open_if_new = async {
            if plan::status::opens_for_state(slot, record, occasion) {
                self.open(slot).await;
            }
        };
        let bases = self.bases_of(&pairs, open_if_new).await;
        let fetched = bases.and_then(|bases| Ok((self.rules(tips, &commits_to_read(&bases, head))?, bases)));
        let digest = fetched.as_ref().ok().map(|(rules, bases)| rules.digest(bases));
        if plan::status::opens_for_rules(slot, record, digest.as_deref(), occasion) {
            self.open(slot).await;
        }
        fetched
    }

    /// Every answer is known from the evaluation, so this costs no request for one pull request.
    async fn grounds(
        &self,
        snapshots: &[Snapshot],
        judgements: &[Judgement],
        rules: &Rules,
    ) -> Result<Option<Grounds>> {
        let mut questions = Questions::default();
        judgements.iter().for_each(|judged| questions.include(&judged.questions));
        if questions == Questions::default() {
            return Ok(None);
        }
        let group: Vec<_> = snapshots.iter().map(|read| (&read.pull, &read.reviews[..])).collect();
        let answers = self.answers(&questions, &group, &rules.policy.needs().teams, &BTreeMap::new()).await?;
        Ok(Some(Grounds { questions, answers }))
    }
}
