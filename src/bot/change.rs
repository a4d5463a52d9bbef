//! Finds what a pull request changes and the policy that it is held to, and fetches both.

use super::Bot;
use super::record::{Basis, digest};
use crate::error::{Error, Result};
use crate::evaluate::Compared;
use crate::forge::{Answer, Forge};
use crate::git::CommitId;
use crate::policy::ActivePolicy;

/// Where the target branch and the default branch are.
#[derive(Debug, Clone, Copy)]
pub(super) struct Tips {
    pub target: CommitId,
    default: CommitId,
}

impl Tips {
    pub fn digest(self) -> String {
        digest([self.target.to_string(), self.default.to_string()])
    }
}

/// A change, and the policy that it is held to.
pub(super) struct Change {
    pub tips: Tips,
    pub policy: ActivePolicy,
    pub base: CommitId,
    pub head: CommitId,
    pub compared: Compared,
}

impl Change {
    pub fn new(tips: Tips, policy: ActivePolicy, base: CommitId, head: CommitId) -> Self {
        Self { tips, policy, base, head, compared: Compared::default() }
    }

    pub fn basis(&self) -> Basis {
        Basis {
            tips: self.tips.digest(),
            rules: digest([self.policy.digest().to_string(), self.base.to_string()]),
        }
    }
}

impl<F: Forge> Bot<'_, F> {
    /// A pull request's own idea of its base commit is neither the tip nor the merge base.
    pub(super) async fn tips(&self, target: &str) -> Answer<Tips> {
        let default = async {
            let name = self.forge.default_branch().await?;
            if name == target { Ok(None) } else { self.forge.branch_tip(&name).await.map(Some) }
        };
        let (target, default) = tokio::try_join!(self.forge.branch_tip(target), default)?;
        Ok(Tips { target, default: default.unwrap_or(target) })
    }

    pub(super) async fn merge_base(&self, tip: CommitId, head: CommitId) -> Answer<Option<CommitId>> {
        let local = self.objects.borrow().merge_base(tip, head);
        if local.is_some() { Ok(local) } else { self.forge.merge_base(tip, head).await }
    }

    pub(super) async fn base_of(&self, tips: Tips, head: CommitId) -> Result<CommitId> {
        self.merge_base(tips.target, head).await.map_err(|failure| self.trouble(failure))?.ok_or_else(|| {
            Error::new(format!("{} shares no history with the target branch", head.short()))
                .help("rebase the change onto the target branch")
        })
    }

    /// Reads the policy. With `whole`, the change's commits come in the same fetch.
    pub(super) fn change(&self, tips: Tips, base: CommitId, head: CommitId, whole: bool) -> Result<Change> {
        let path = self.options.policy.as_deref();
        let policy = self.with_objects(|objects| {
            objects.fetch(&[tips.target, base, head][..if whole { 3 } else { 1 }])?;
            if let Some(policy) = ActivePolicy::load(objects.repo()?, tips.target, path)? {
                return Ok(policy);
            }
            objects.fetch(&[tips.default])?;
            match (ActivePolicy::load(objects.repo()?, tips.default, path)?, path) {
                (None, Some(path)) => Err(Error::new("the target branch has no such policy file")
                    .in_file(path)
                    .help("merge the file first, or correct --policy")),
                (policy, _) => Ok(policy.unwrap_or_default()),
            }
        })?;
        Ok(Change::new(tips, policy, base, head))
    }
}
