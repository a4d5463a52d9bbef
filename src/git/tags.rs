//! Tags and their place in history. No question here walks the history once for each tag.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use rustc_hash::{FxHashMap, FxHashSet};

use super::history::Header;
use super::repo::{CommitId, GitContext, Repo};
use super::revision::Revision;
use crate::error::Result;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Tag {
    pub name: String,
    pub commit: CommitId,
}

/// A repository's tags and commits, whether they are in a clone or have to be fetched.
pub trait History {
    /// The tags that lead to commits.
    fn tags(&self) -> Result<Vec<Tag>>;

    /// `None` for a commit that is not to be had, as beyond the end of a shallow clone.
    fn header(&self, commit: CommitId) -> Result<Option<Header>>;

    /// Those of `tips` that are known to have `commit` in their history.
    fn containing(&self, commit: CommitId, tips: &[CommitId]) -> Result<BTreeSet<CommitId>>;

    fn revision(&self, commit: CommitId) -> Result<Revision<'_>>;
}

impl History for Repo {
    fn tags(&self) -> Result<Vec<Tag>> {
        let cannot = || "cannot list the tags";
        let mut tags = Vec::new();
        for reference in self.handle()?.references_glob("refs/tags/*").git(cannot)? {
            let reference = reference.git(cannot)?;
            let full_name = String::from_utf8_lossy(reference.name_bytes());
            let name = full_name.strip_prefix("refs/tags/").unwrap_or(&full_name).to_owned();
            let target =
                reference.peel(git2::ObjectType::Any).git(|| format!("cannot read the tag {name}"))?;
            if target.kind() == Some(git2::ObjectType::Commit) {
                tags.push(Tag { name, commit: CommitId(target.id()) });
            }
        }
        Ok(tags)
    }

    fn header(&self, commit: CommitId) -> Result<Option<Header>> {
        match self.handle()?.find_commit(commit.0) {
            Err(error) if error.code() == git2::ErrorCode::NotFound => Ok(None),
            found => Header::of(&found.git(|| format!("cannot read commit {}", commit.short()))?).map(Some),
        }
    }

    fn containing(&self, commit: CommitId, tips: &[CommitId]) -> Result<BTreeSet<CommitId>> {
        let handle = self.handle()?;
        let descendants = || {
            let mut walk = handle.revwalk()?;
            walk.set_sorting(git2::Sort::TOPOLOGICAL | git2::Sort::REVERSE)?;
            tips.iter().try_for_each(|tip| walk.push(tip.0))?;
            walk.hide(commit.0)?;
            // Parents come first, so one pass settles each commit.
            let mut found = FxHashSet::from_iter([commit.0]);
            for id in walk {
                let id = id?;
                if handle.find_commit(id)?.parent_ids().any(|parent| found.contains(&parent)) {
                    found.insert(id);
                }
            }
            Ok(found)
        };
        let found = descendants().git(|| format!("cannot read the history since {}", commit.short()))?;
        Ok(tips.iter().copied().filter(|tip| found.contains(&tip.0)).collect())
    }

    fn revision(&self, commit: CommitId) -> Result<Revision<'_>> {
        Revision::commit(self, commit)
    }
}

/// Where a walk back through history came to a stop.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Frontier {
    /// The wanted commits that no other wanted commit follows.
    pub found: Vec<CommitId>,
    /// The commits whose parents are not to be had. Wanted commits may lie behind them.
    pub cut_off: Vec<CommitId>,
}

/// Walks back from `tip`, newest first, until every line of history has reached a wanted commit or an ancestor of one.
pub fn newest_in_history(
    history: &dyn History,
    tip: CommitId,
    is_wanted: impl Fn(CommitId) -> bool,
) -> Result<Frontier> {
    let mut frontier = Frontier::default();
    let mut walk = Walk { history, queue: BinaryHeap::new(), seen: FxHashMap::default(), open: 0 };
    if !walk.reach(tip, State::Open)? {
        frontier.cut_off.push(tip);
    }
    while walk.open > 0
        && let Some((_, _, commit, parents)) = walk.queue.pop()
    {
        let mut state = walk.seen.insert(commit, State::Done).unwrap_or(State::Open);
        if state == State::Open {
            walk.open -= 1;
            if is_wanted(commit) {
                frontier.found.push(commit);
                state = State::Behind;
            }
        }
        // The parents of a commit that is behind matter only to the lines that are still open.
        if state == State::Behind && walk.open == 0 {
            break;
        }
        let mut is_cut_off = false;
        for parent in parents {
            is_cut_off |= !walk.reach(parent, state)?;
        }
        if is_cut_off && state == State::Open {
            frontier.cut_off.push(commit);
        }
    }
    Ok(frontier)
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum State {
    /// In the queue, with no wanted commit between it and the tip.
    Open,
    /// In the queue, as an ancestor of a wanted commit.
    Behind,
    Done,
}

struct Walk<'a> {
    history: &'a dyn History,
    /// By time, and within one second in the order of arrival. Each commit has its parents with it.
    queue: BinaryHeap<(i64, Reverse<usize>, CommitId, Vec<CommitId>)>,
    seen: FxHashMap<CommitId, State>,
    /// How many commits are [`State::Open`].
    open: usize,
}

impl Walk<'_> {
    /// Tells whether the commit is to be had.
    fn reach(&mut self, commit: CommitId, state: State) -> Result<bool> {
        match self.seen.get(&commit) {
            Some(State::Open) if state == State::Behind => self.open -= 1,
            Some(_) => return Ok(true),
            None => {
                let Some(header) = self.history.header(commit)? else { return Ok(false) };
                self.queue.push((header.time, Reverse(self.seen.len()), commit, header.parents));
                self.open += usize::from(state == State::Open);
            }
        }
        self.seen.insert(commit, state);
        Ok(true)
    }
}
