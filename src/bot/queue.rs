//! The merge queue. A group may hold several pull requests and be checked only on its last commit, so each
//! one's part is compared with what it was put on top of, under that pull request's approvals.

use std::collections::BTreeMap;

use super::Bot;
use super::change::{Change, commits_to_read};
use super::status::{Slot, verdict_status};
use crate::error::{Error, Result};
use crate::forge::{Forge, Pulls, State};
use crate::git::{CommitId, Header, MergeBases};
use crate::verdict::Verdict;

/// The longest line of commits in a group.
const MAX_COMMITS: usize = 5000;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct QueueGroup {
    pub branch: QueueBranch,
    pub head: CommitId,
    /// What the forge put the last pull request on top of, if the event says.
    pub base: Option<CommitId>,
}

/// What the name of a queue's branch says.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct QueueBranch {
    pub target: String,
    /// The last pull request on it.
    pub number: u64,
}

/// One pull request's part of a group.
struct Entry {
    number: u64,
    base: CommitId,
    head: CommitId,
}

impl<F: Forge> Bot<'_, F> {
    pub(super) async fn gate_queue(&self, group: &QueueGroup) {
        let mut slot = Slot::new(group.head, &group.branch.target);
        let verdicts = match self.judge_queue(&mut slot, group).await {
            Ok(verdicts) => verdicts,
            Err(error) => vec![(group.branch.number, Err(error))],
        };
        let (_, state, description) = verdict_status(&verdicts);
        // Pending would hold up the queue until it timed out.
        let state = if state == State::Pending { State::Failure } else { state };
        let status = slot.status(state, description, None);
        self.conclude(&mut slot, &status).await;
        self.run.borrow_mut().verdicts.extend(verdicts);
    }

    async fn judge_queue(&self, slot: &mut Slot, group: &QueueGroup) -> Result<Vec<(u64, Result<Verdict>)>> {
        let target = &group.branch.target;
        let ((), tips) = tokio::try_join!(self.read_status(slot), self.tips(target, []))?;
        if slot.standing.is_none() {
            self.open(slot).await;
        }
        let bottom = self.bases_of(&[(tips.target, group.head)], async {}).await?;
        let rules = self.rules(&tips, &commits_to_read(&bottom, group.head))?;
        let mut judged = Vec::new();
        for Entry { number, base, head } in self.entries(group, &bottom[0]).await? {
            let pull = self.forge.pull(number).await?;
            let reviews = self.forge.reviews(&pull).await?;
            let mut change = Change::new(&rules, &tips, &pull, base.into(), head);
            if let Some(branch) = pull.below() {
                change.onto = self.forge.branch_tip(branch).await?;
            }
            let verdict = self.judge(&change, &pull, &reviews).await.verdict;
            judged.push((pull, reviews, verdict));
        }
        for (pull, reviews, verdict) in judged.iter_mut().filter(|(.., verdict)| verdict.is_ok()) {
            if self.forge.reviews(pull).await? != *reviews {
                let message = format!("the reviews of #{} changed while it was checked", pull.number);
                *verdict = Err(Error::new(message).help("add it to the queue again"));
            }
        }
        Ok(judged.into_iter().map(|(pull, _, verdict)| (pull.number, verdict)).collect())
    }

    /// Splits the line of commits from the group's head down to `bottom`, which is on the target branch.
    /// A commit that cannot be told to be an earlier pull request's counts as the later one's, whose
    /// approvals will not cover it.
    async fn entries(&self, group: &QueueGroup, bottom: &MergeBases) -> Result<Vec<Entry>> {
        let mut line: Vec<(CommitId, Header)> = Vec::new();
        let mut next = group.head;
        while !bottom.all().contains(&next) {
            let header = self.with_objects(|objects| objects.fetch_header(next))?;
            let Some(&parent) = header.parents.first().filter(|_| line.len() < MAX_COMMITS) else {
                return Err(Error::new(format!("{} was not built on the target branch", group.head.short()))
                    .help("add the pull request to the queue again"));
            };
            line.push((std::mem::replace(&mut next, parent), header));
        }

        let bottom = next;
        let mut entries = vec![Entry { number: group.branch.number, base: bottom, head: group.head }];
        let Some(below) = line.get(1..).filter(|below| !below.is_empty()) else { return Ok(entries) };
        let queued: BTreeMap<CommitId, u64> = self.with_objects(|objects| {
            let refs = objects.refs(group.head)?;
            let branches =
                refs.iter().filter_map(|(name, &commit)| Some((commit, QueueBranch::parse(name)?)));
            let ours = branches.filter(|(_, branch)| branch.target == group.branch.target);
            Ok::<_, Error>(ours.map(|(commit, branch)| (commit, branch.number)).collect())
        })?;
        let mut heads = BTreeMap::new();
        if below.iter().any(|(commit, header)| header.parents.len() > 1 && !queued.contains_key(commit)) {
            let pulls = self.forge.open_pulls(Pulls::Into(&group.branch.target)).await?;
            heads.extend(pulls.iter().map(|pull| (pull.head, pull.number)));
        }
        for (commit, header) in below {
            let merged = || heads.get(header.parents.get(1)?).copied();
            // An author writes commit messages, so one is believed only where the forge itself drew a line.
            let squashed = || squashed_number(&header.subject).filter(|_| group.base == Some(*commit));
            if let Some(number) = queued.get(commit).copied().or_else(merged).or_else(squashed) {
                let later = entries.len() - 1;
                entries[later].base = *commit;
                entries.push(Entry { number, base: bottom, head: *commit });
            }
        }
        Ok(entries)
    }
}

/// The number in `Add a thing (#12)`.
fn squashed_number(subject: &str) -> Option<u64> {
    subject.strip_suffix(')')?.rsplit_once("(#")?.1.parse().ok()
}
