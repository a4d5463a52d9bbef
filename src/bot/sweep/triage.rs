//! Which statuses need a round, and how urgently, told from their records with next to no requests.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use super::{BATCH, Faults, Group};
use crate::bot::Bot;
use crate::bot::change::{Change, Tips, commits_to_read};
use crate::bot::grounds::Grounds;
use crate::bot::judge::{last_positions, may_pass};
use crate::bot::marker::Account;
use crate::bot::plan;
use crate::bot::record::{Basis, Record};
use crate::error::Result;
use crate::forge::{Forge, Pull, Review};
use crate::policy::Login;
use crate::verdict::Outcome;

/// How long may be spent on trying a new policy on green pull requests, only to put them in order.
const MAX_TRIAL: Duration = Duration::from_secs(180);
/// Up to this many unchanged pull requests are named.
const MAX_NAMED: usize = 10;

/// Why a status needs a round, the most urgent first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Need {
    /// The token was refused something of it.
    Unread,
    /// It is green, and what that rested on has changed.
    WronglyGreen,
    Changed,
    /// A command has had no answer.
    Asked,
    /// It is green under an earlier policy or merge base.
    Doubtful,
    /// There is none.
    Undecided,
    /// The policy or the merge base has changed, and it is not green, or would still be.
    Outdated,
    /// Comments are owed, or the last run could not decide.
    Unfinished,
}

/// A group, and why it needs a round.
pub(super) type Task = (Need, Group);

impl Need {
    /// Whether nothing is known against the status that stands.
    pub fn keeps_status(self) -> bool {
        matches!(self, Self::Asked | Self::Outdated | Self::Unfinished)
    }
}

/// By need, and within one need the most recently updated first.
pub(super) fn in_order(mut tasks: Vec<Task>) -> Vec<Task> {
    tasks.sort_by_key(|(need, group)| (*need, std::cmp::Reverse(group.first().updated)));
    // Some of these fail every time, and must not always be the ones that use up the quota.
    let unfinished = tasks.partition_point(|(need, _)| *need < Need::Unfinished);
    fastrand::shuffle(&mut tasks[unfinished..]);
    tasks
}

impl Group {
    fn with_reviews(&self) -> Vec<(&Pull, &[Review])> {
        self.0.iter().map(|glance| (&glance.pull, glance.reviews.as_deref().unwrap_or_default())).collect()
    }
}

impl<F: Forge> Bot<'_, F> {
    /// Tells apart, with no request, the groups that need a round anyway and those that are as their record says.
    pub(super) fn sort_out(&self, groups: Vec<Group>) -> (Vec<Task>, Vec<(Record, Group)>) {
        let (mut tasks, mut same) = (Vec::new(), Vec::new());
        for group in groups {
            let slot = group.slot();
            match slot.record_like(&self.record(group.with_reviews())) {
                Some(record) => same.push((record, group)),
                None if slot.is_green() => tasks.push((Need::WronglyGreen, group)),
                None if slot.standing.is_none() => tasks.push((Need::Undecided, group)),
                None if slot.record().is_some() => tasks.push((Need::Changed, group)),
                None => tasks.push((Need::Unfinished, group)),
            }
        }
        (tasks, same)
    }

    /// Those of the unchanged groups that need a round all the same, for something around them.
    pub(super) async fn triage(
        &self,
        mut same: Vec<(Record, Group)>,
        may_push: &BTreeMap<Login, bool>,
    ) -> Vec<Task> {
        self.fetch_what_has_moved(&same).await;
        // If git fails, each of these costs a request. Half of the quota then goes to a sample, the greens first.
        fastrand::shuffle(&mut same);
        same.sort_by_cached_key(|(_, group)| !group.slot().is_green());
        let mut start = self.budget();
        let (mut tasks, mut unchanged, mut faults) = (Vec::new(), Vec::new(), Faults::default());
        for (record, group) in same {
            if !start.is_known() {
                start = self.budget();
            }
            if faults.are_too_many() || self.poster.is_limited() || self.budget().is_half_of(&start) {
                self.postpone([&group]);
                continue;
            }
            let need = self.need(&group, &record, may_push).await;
            faults.add(need.as_ref().is_err_and(may_pass));
            match need {
                Ok(Some(need)) => tasks.push((need, group)),
                Ok(None) => unchanged.push(group.first().number),
                Err(error) if may_pass(&error) => self.report(error),
                // The round meets the same error, and posts it.
                Err(_) if group.slot().is_green() => tasks.push((Need::WronglyGreen, group)),
                Err(_) => tasks.push((Need::Changed, group)),
            }
        }
        unchanged.sort_unstable();
        match unchanged.len() {
            ..=MAX_NAMED => {
                unchanged.iter().for_each(|number| self.note(format!("#{number} has not changed")))
            }
            count => self.note(format!("{count} pull requests have not changed")),
        }

        self.try_new_rules(&mut tasks).await;
        tasks
    }

    /// After a merge every record is of an earlier tip. Two fetches then bring all that is needed to check them.
    async fn fetch_what_has_moved(&self, same: &[(Record, Group)]) {
        let (mut moved, mut targets) = (Vec::new(), BTreeSet::new());
        for (record, group) in same {
            let Some(basis) = &record.basis else { continue };
            // A failure shows again when the group's turn comes.
            let Ok(tips) = self.tips(&group.first().target, group.pulls()).await else { return };
            if tips.digest() != basis.tips {
                moved.push(group);
                targets.insert(tips.target);
            }
        }
        if moved.len() > BATCH {
            self.fetch_history(moved.into_iter()).await;
            let _ = self.with_objects(|objects| objects.fetch(&Vec::from_iter(targets)));
        }
    }

    /// For pull requests that are as their record says.
    async fn need(
        &self,
        group: &Group,
        record: &Record,
        may_push: &BTreeMap<Login, bool>,
    ) -> Result<Option<Need>> {
        let is_green = group.slot().is_green();
        let mut need = if record.finished { None } else { Some(Need::Unfinished) };
        match &record.basis {
            None if is_green => return Ok(Some(Need::Doubtful)),
            None => {}
            Some(basis) => {
                let tips = self
                    .tips(&group.first().target, group.pulls())
                    .await
                    .map_err(|failure| self.trouble(failure))?;
                if !self.has_same_rules(group, basis, &tips).await? {
                    if is_green {
                        return Ok(Some(Need::Doubtful));
                    }
                    need = Some(Need::Outdated);
                } else if !self.has_same_grounds(group, basis.grounds.as_ref(), &tips, may_push).await? {
                    return Ok(Some(if is_green { Need::WronglyGreen } else { Need::Changed }));
                }
            }
        }

        let account = Account(group.slot().standing.and_then(|standing| standing.by));
        for glance in &group.0 {
            let (pull, comments) = (&glance.pull, glance.comments.as_deref().unwrap_or_default());
            if !pull.locked && !self.is_idle(group) {
                let unanswered = self.unanswered(pull, comments, &account).await;
                if !unanswered.map_err(|failure| self.trouble(failure))?.is_empty() {
                    return Ok(Some(Need::Asked));
                }
            }
            if !plan::repeats(pull, comments, &account).is_empty() {
                need = need.or(Some(Need::Unfinished));
            }
        }
        Ok(need)
    }

    async fn has_same_rules(&self, group: &Group, basis: &Basis, tips: &Tips) -> Result<bool> {
        if basis.tips == tips.digest() {
            return Ok(true);
        }
        let pairs: Vec<_> = group.pulls().map(|pull| (tips.onto(pull), pull.head)).collect();
        let rules = self.rules(tips, &[])?;
        Ok(basis.rules == rules.digest(&self.bases_of(&pairs, async {}).await?))
    }

    async fn has_same_grounds(
        &self,
        group: &Group,
        grounds: Option<&Grounds>,
        tips: &Tips,
        may_push: &BTreeMap<Login, bool>,
    ) -> Result<bool> {
        let Some(Grounds { questions, answers }) = grounds else { return Ok(true) };
        let group = group.with_reviews();
        let teams = if questions.teams.is_empty() {
            BTreeSet::new()
        } else {
            self.rules(tips, &[])?.policy.needs().teams
        };
        // The survey's word on access spares requests. Where it differs, the forge is asked as a round would ask.
        Ok(*answers == self.answers(questions, &group, &teams, may_push).await?
            || *answers == self.answers(questions, &group, &teams, &BTreeMap::new()).await?)
    }

    /// A new policy puts every success in doubt, and renewing them all can take several sweeps. Evaluating costs no
    /// request, so this finds the ones that it takes away.
    async fn try_new_rules(&self, tasks: &mut [Task]) {
        let mut doubtful: Vec<_> = tasks.iter_mut().filter(|(need, _)| *need == Need::Doubtful).collect();
        if doubtful.len() <= BATCH {
            return;
        }
        let start = Instant::now();
        for batch in doubtful.chunks_mut(BATCH * 4) {
            self.fetch_changes(batch.iter().map(|(_, group)| group)).await;
            for (need, group) in batch {
                if start.elapsed() > MAX_TRIAL {
                    return;
                }
                match self.need_under_new_rules(group).await {
                    Ok(found) => *need = found,
                    Err(error) if may_pass(&error) => return,
                    Err(_) => {}
                }
            }
        }
    }

    async fn need_under_new_rules(&self, group: &Group) -> Result<Need> {
        let tips = self.tips(&group.first().target, group.pulls()).await?;
        let mut need = Need::Outdated;
        for (pull, reviews) in group.with_reviews() {
            let bases = self.with_objects(|objects| objects.merge_bases(tips.onto(pull), pull.head));
            let Some(bases) = bases else { return Ok(Need::Doubtful) };
            let rules = self.rules(&tips, &commits_to_read(std::slice::from_ref(&bases), pull.head))?;
            let judged = self.judge(&Change::new(&rules, &tips, pull, bases, pull.head), pull, &[]).await;
            let is_reviewed = !last_positions(reviews).is_empty();
            need = need.min(match judged.verdict.as_ref().map_err(Clone::clone)?.outcome {
                Outcome::Pass if !judged.heeds_reviews() => Need::Outdated,
                Outcome::Pass => Need::Doubtful,
                Outcome::NeedsApproval if is_reviewed => Need::Doubtful,
                Outcome::NeedsApproval | Outcome::Forbidden => Need::WronglyGreen,
            });
        }
        Ok(need)
    }
}
