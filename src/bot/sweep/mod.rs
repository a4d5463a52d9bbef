//! The sweep: a glance at every open pull request, and a round for each that needs one, the most urgent first.
//!
//! It keeps no place in a list. A round leaves a record in its status, and so the next sweep finds only what is left.

mod budget;
mod triage;

use std::collections::BTreeMap;

use futures_util::future::join_all;
use jiff::SignedDuration;

use super::change::commits_to_read;
use super::judge::may_pass;
use super::occasion::{Absent, Occasion, Talk, Visit};
use super::status::Slot;
use super::{Bot, by_status};
use crate::error::{Error, Result};
use crate::forge::{Answer, Forge, Glance, Pull, Pulls, Survey};
use crate::git::CommitId;
use crate::report::escape;
use triage::{Need, Task, in_order};

/// How many changes come in one fetch. The tips and the tags are read again for each such batch.
/// With more than this many merge bases to find, the history is fetched, and no comparison is requested.
const BATCH: usize = 16;
/// After this many faults of the network in a row, the forge is taken to be down.
const MAX_FAULTS: usize = 5;
/// A pull request on which nothing has happened for so long gets a status, and no new comment.
const IDLE: SignedDuration = SignedDuration::from_hours(30 * 24);

/// The pull requests that share one status.
struct Group(Vec<Glance>);

impl Group {
    fn first(&self) -> &Pull {
        &self.0[0].pull
    }

    fn pulls(&self) -> impl Iterator<Item = &Pull> {
        self.0.iter().map(|glance| &glance.pull)
    }

    /// With the status that was seen to stand.
    fn slot(&self) -> Slot {
        let mut slot = Slot::new(self.first().head, &self.first().target);
        let mut statuses = self.0[0].statuses.iter().flatten();
        slot.standing = statuses.find(|one| one.status.context.eq_ignore_ascii_case(&slot.context)).cloned();
        slot
    }
}

/// Counts faults of the network in a row.
#[derive(Default)]
struct Faults(usize);

impl Faults {
    fn add(&mut self, is_fault: bool) {
        self.0 = if is_fault { self.0 + 1 } else { 0 };
    }

    fn are_too_many(&self) -> bool {
        self.0 >= MAX_FAULTS
    }
}

impl<F: Forge> Bot<'_, F> {
    pub(super) async fn sweep(&self) -> Result<()> {
        let Survey { glances, tips, may_push } = match self.forge.survey().await? {
            Some(survey) => survey,
            None => self.survey_one_by_one().await?,
        };
        if glances.is_empty() {
            self.note("no pull request is open".to_owned());
        }
        let mut groups: Vec<_> = by_status(glances, |glance| &glance.pull).into_iter().map(Group).collect();
        let unread = self.complete(&mut groups).await;
        let (mut tasks, same) = self.sort_out(groups);
        tasks.extend(unread.into_iter().map(|group| (Need::Unread, group)));

        // What is known to be wrongly green waits for nothing. Its rounds drop the tips, which the triage needs.
        let (urgent, mut tasks): (Vec<_>, Vec<_>) =
            tasks.into_iter().partition(|(need, _)| *need <= Need::WronglyGreen);
        if let Err(error) = self.work_through(&in_order(urgent)).await {
            self.postpone(tasks.iter().map(|(_, group)| group).chain(same.iter().map(|(_, group)| group)));
            return Err(error);
        }
        self.known.tips.replace(Some(tips));
        tasks.extend(self.triage(same, &may_push).await);
        self.work_through(&in_order(tasks)).await
    }

    /// The list alone. The rest of each glance is left to [`Self::complete`].
    async fn survey_one_by_one(&self) -> Answer<Survey> {
        let pulls = self.forge.open_pulls(Pulls::All).await?;
        let bare = |pull| Glance { pull, reviews: None, comments: None, statuses: None };
        Ok(Survey { glances: pulls.into_iter().map(bare).collect(), ..Survey::default() })
    }

    /// Reads what the glances lack. Takes out the groups that cannot be read, and gives those that never will be.
    async fn complete(&self, groups: &mut Vec<Group>) -> Vec<Group> {
        let is_whole = |glance: &Glance| {
            glance.reviews.is_some() && glance.comments.is_some() && glance.statuses.is_some()
        };
        let (whole, mut partial): (Vec<_>, Vec<_>) =
            groups.drain(..).partition(|group| group.0.iter().all(is_whole));
        *groups = whole;
        // Where the quota does not reach, half of it goes to the newest, and the rest to a sample of the others.
        if let Some(count) = self.budget().affordable_glances().filter(|&count| count < partial.len()) {
            fastrand::shuffle(&mut partial[count / 2..]);
            self.postpone(&partial.split_off(count));
        }
        let (mut refused, mut faults) = (Vec::new(), Faults::default());
        while !partial.is_empty() && !faults.are_too_many() && !self.poster.is_limited() {
            let mut batch: Vec<_> = partial.drain(..partial.len().min(BATCH)).collect();
            let answers = join_all(batch.iter_mut().map(|group| self.complete_one(group))).await;
            for (group, answer) in batch.into_iter().zip(answers) {
                faults.add(answer.as_ref().is_err_and(|failure| !failure.is_lasting()));
                match answer {
                    Ok(()) => groups.push(group),
                    Err(failure) if failure.is_lasting() => refused.push(group),
                    Err(failure) => self.report(self.trouble(failure)),
                }
            }
        }
        self.postpone(&partial);
        refused
    }

    async fn complete_one(&self, group: &mut Group) -> Answer<()> {
        let slot = group.slot();
        if group.0[0].statuses.is_none() {
            group.0[0].statuses = Some(Vec::from_iter(self.forge.status(slot.commit, &slot.context).await?));
        }
        for glance in &mut group.0 {
            if glance.reviews.is_none() {
                glance.reviews = Some(self.forge.reviews(&glance.pull).await?);
            }
            if glance.comments.is_none() {
                glance.comments = Some(self.forge.comments(&glance.pull).await?);
            }
        }
        Ok(())
    }

    async fn work_through(&self, tasks: &[Task]) -> Result<()> {
        let mut faults = Faults::default();
        for (index, (need, group)) in tasks.iter().enumerate() {
            let left = &tasks[index..];
            if index % BATCH == 0 {
                self.known.tips.replace(Some(BTreeMap::new()));
                self.objects.start_afresh();
                // This also tells the quota, which a survey does not.
                let batch = || left.iter().take(BATCH).map(|(_, group)| group);
                let has_tips = self.pairs(batch()).await.is_ok();
                if has_tips && tasks.len() > BATCH && self.budget().affords_a_round() {
                    self.fetch_history(left.iter().map(|(_, group)| group)).await;
                    self.fetch_changes(batch()).await;
                }
            }
            let fault = if self.poster.is_limited() {
                Some("the sweep stopped at the forge's rate limit")
            } else if faults.are_too_many() {
                Some("the sweep stopped, since the forge keeps failing")
            } else {
                None
            };
            if fault.is_some() || !self.budget().affords_a_round() {
                self.postpone(left.iter().map(|(_, group)| group));
                return fault
                    .map_or(Ok(()), |fault| Err(Error::new(fault).help("the next sweep goes on from here")));
            }

            let undecided = left.iter().take_while(|(need, _)| *need == Need::Undecided).count();
            let talk = if self.is_idle(group) {
                Talk::Never
            } else if undecided > 0 && !self.budget().affords_comments_on(undecided) {
                Talk::Later
            } else {
                Talk::Now
            };
            let faults_before = self.network_faults();
            self.visit(group, *need, talk).await;
            faults.add(self.network_faults() > faults_before);
        }
        Ok(())
    }

    /// The glance may be minutes old, so the pull requests are read again.
    async fn visit(&self, group: &Group, need: Need, talk: Talk) {
        let mut pulls = Vec::new();
        for seen in group.pulls() {
            match self.forge.pull(seen.number).await {
                Ok(pull) => pulls.push(pull),
                // The round fails closed, on what was seen.
                Err(_) if !need.keeps_status() => pulls.push(seen.clone()),
                Err(failure) => return self.report(self.trouble(failure)),
            }
        }
        let is_untouched = group.pulls().zip(&pulls).all(|(seen, now)| {
            seen.updated.is_some()
                && (seen.updated, seen.head, &seen.target) == (now.updated, now.head, &now.target)
        });
        let absent = Absent {
            status: is_untouched && need == Need::Undecided,
            reviews: is_untouched
                && group.0.iter().all(|glance| glance.reviews.as_ref().is_some_and(Vec::is_empty)),
            comments: is_untouched
                && group.0.iter().all(|glance| glance.comments.as_ref().is_some_and(Vec::is_empty)),
        };
        pulls.retain(|pull| pull.open);
        for pulls in by_status(pulls, |pull| pull) {
            self.gate(pulls, Occasion::Sweep(Visit { keeps_status: need.keeps_status(), talk, absent }))
                .await;
        }
    }

    fn is_idle(&self, group: &Group) -> bool {
        group
            .pulls()
            .all(|pull| pull.updated.is_some_and(|updated| updated.duration_until(self.forge.now()) > IDLE))
    }

    fn network_faults(&self) -> usize {
        let run = self.run.borrow();
        let failed = run.verdicts.iter().filter_map(|(_, verdict)| verdict.as_ref().err());
        failed.chain(&run.errors).filter(|error| may_pass(error)).count()
    }

    fn postpone<'g>(&self, groups: impl IntoIterator<Item = &'g Group>) {
        self.run.borrow_mut().postponed += groups.into_iter().map(|group| group.0.len()).sum::<usize>();
    }

    /// For each pull request, the tip that it is measured from, and its head.
    async fn pairs<'g>(&self, groups: impl Iterator<Item = &'g Group>) -> Answer<Vec<(CommitId, CommitId)>> {
        let mut pairs = Vec::new();
        for group in groups {
            let tips = self.tips(&group.first().target, group.pulls()).await?;
            pairs.extend(group.pulls().map(|pull| (tips.onto(pull), pull.head)));
        }
        Ok(pairs)
    }

    /// Lets git tell the merge bases of all these. If that fails, the forge is asked for each.
    async fn fetch_history<'g>(&self, groups: impl Iterator<Item = &'g Group>) {
        let mut commits = Vec::new();
        for group in groups {
            let known = self.known.tips.borrow();
            let branches = [Some(group.first().target.as_str()), group.first().below()].into_iter().flatten();
            commits.extend(branches.filter_map(|branch| known.as_ref()?.get(branch)));
            commits.push(group.first().head);
        }
        if commits.iter().all(|&commit| self.objects.has_history(commit)) {
            return;
        }
        if let Err(error) = self.with_objects(|objects| objects.fetch_history(&commits)) {
            tracing::warn!("{}", escape::line(&error.message));
        }
    }

    /// Each fetch lists all the forge's refs, so these are fetched together. A failure shows again in their rounds.
    async fn fetch_changes<'g>(&self, groups: impl Iterator<Item = &'g Group>) {
        let mut commits = Vec::new();
        for (tip, head) in self.pairs(groups).await.unwrap_or_default() {
            let bases = self.with_objects(|objects| objects.merge_bases(tip, head));
            commits.extend(commits_to_read(bases.as_slice(), head));
            commits.push(tip);
        }
        let _ = self.with_objects(|objects| objects.fetch(&commits));
    }
}
