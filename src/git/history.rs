//! Commits: their headers, their messages, and first-parent history.

use git2::{Oid, Repository, Revwalk};

use super::repo::{CommitId, GitContext, Repo};
use crate::error::{Error, Result};

/// A commit and its first parent.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Step {
    pub commit: CommitId,
    pub parent: CommitId,
    /// The first line of its message.
    pub summary: String,
}

/// What a commit says of itself, whether its parents are here or not.
#[derive(Debug, Clone)]
pub struct Header {
    pub parents: Vec<CommitId>,
    pub subject: String,
    /// In seconds since 1970, as the committer's clock had it.
    pub time: i64,
}

impl Header {
    pub(super) fn of(commit: &git2::Commit<'_>) -> Result<Self> {
        // libgit2 hides the parents of a shallow commit everywhere but in its text.
        let text = String::from_utf8_lossy(commit.raw_header_bytes());
        let parents = text.lines().filter_map(|line| line.strip_prefix("parent ")).map(str::parse);
        Ok(Self {
            parents: parents.collect::<Result<_>>()?,
            subject: String::from_utf8_lossy(commit.summary_bytes().unwrap_or_default()).into_owned(),
            time: commit.time().seconds(),
        })
    }
}

impl Repo {
    /// The messages of the commits that `head` has and `base` has not. `None` if a shallow clone lacks some.
    pub fn commit_messages(&self, base: CommitId, head: CommitId) -> Result<Option<Vec<String>>> {
        let handle = self.handle()?;
        let cannot = || format!("cannot read the history of {}", head.short());
        let mut messages = Vec::new();
        for id in walk(handle, Some(base.0), head.0).git(cannot)? {
            let commit = id.and_then(|id| handle.find_commit(id)).git(cannot)?;
            if commit.parent_count() == 0 && handle.is_shallow() {
                return Ok(None);
            }
            messages.push(String::from_utf8_lossy(commit.message_bytes()).into_owned());
        }
        Ok(Some(messages))
    }

    /// The first-parent commits of `A..B`, or of all that leads to one revision, newest first.
    /// A commit with no parent is left out.
    pub fn first_parents(&self, range: &str, limit: usize) -> Result<Vec<Step>> {
        if range.contains("...") {
            return Err(Error::new(format!("`{range}` is not a line of commits")).help("write `A..B`"));
        }
        let resolve = |name: &str| self.resolve(if name.is_empty() { "HEAD" } else { name });
        let (from, to) = match range.split_once("..") {
            Some((from, to)) => (Some(resolve(from)?.0), resolve(to)?),
            None => (None, resolve(range)?),
        };
        let handle = self.handle()?;
        let cannot = || format!("cannot read the history of {range}");
        let mut walk = walk(handle, from, to.0).git(cannot)?;
        walk.simplify_first_parent().git(cannot)?;
        let mut steps = Vec::new();
        for id in walk.take(limit) {
            let commit = id.and_then(|id| handle.find_commit(id)).git(cannot)?;
            let summary = String::from_utf8_lossy(commit.summary_bytes().unwrap_or_default()).into_owned();
            let parent = commit.parent_ids().next().map(CommitId);
            steps.extend(parent.map(|parent| Step { commit: CommitId(commit.id()), parent, summary }));
        }
        Ok(steps)
    }
}

fn walk(handle: &Repository, from: Option<Oid>, to: Oid) -> Result<Revwalk<'_>, git2::Error> {
    let mut walk = handle.revwalk()?;
    walk.push(to)?;
    from.map(|from| walk.hide(from)).transpose()?;
    Ok(walk)
}
