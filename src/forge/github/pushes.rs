//! Every push to a pull request's branch, timed by GitHub's own clock: the activity of the repository it is in.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::Deserialize;

use super::GitHub;
use super::wire::Sha;
use crate::forge::api::with_query;
use crate::forge::{Answer, Pull, Source};
use crate::git::CommitId;

#[derive(Deserialize)]
struct Push {
    timestamp: Timestamp,
    after: Sha,
}

#[derive(Default)]
pub(super) struct Pushes {
    /// Newest first.
    log: Vec<Push>,
    last_pushed: BTreeMap<CommitId, Timestamp>,
}

impl Pushes {
    /// Back to the push before `since`. There are none where the token cannot read the fork, or the log lags.
    pub async fn read(github: &GitHub, pull: &Pull, since: Timestamp) -> Answer<Self> {
        let Some(Source { repository, branch }) = &pull.source else { return Ok(Self::default()) };
        let url = github.api.url(["repos"].into_iter().chain(repository.split('/')).chain(["activity"]));
        let url = with_query(url, &[("ref", &format!("refs/heads/{branch}")), ("per_page", "100")]);
        let enough = |page: &Vec<Push>| page.iter().any(|push| push.timestamp < since);
        let mut log: Vec<_> = match github.api.pages(url, enough).await {
            Err(failure) if failure.is_lasting() => return Ok(Self::default()),
            pages => pages?.into_iter().flatten().collect(),
        };
        log.sort_by_key(|push| std::cmp::Reverse(push.timestamp));
        if log.first().is_none_or(|newest| newest.after.0 != pull.head) {
            return Ok(Self::default());
        }
        Ok(Self { last_pushed: log.iter().rev().map(|push| (push.after.0, push.timestamp)).collect(), log })
    }

    /// The commit of a review that was given `at` this time and now names this one. `None` if the log does not tell.
    pub fn reviewed(&self, named: CommitId, at: Timestamp) -> Option<CommitId> {
        if *self.last_pushed.get(&named)? < at {
            return Some(named);
        }
        self.log.get(self.log.partition_point(|push| push.timestamp >= at)).map(|push| push.after.0)
    }
}
