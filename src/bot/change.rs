//! Finds what a pull request changes and the policy that it is held to, and fetches both.

use super::Bot;
use super::record::{Basis, digest};
use crate::error::{Error, Result};
use crate::evaluate::Compared;
use crate::forge::{Answer, Forge};
use crate::git::{CommitId, MergeBases};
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
    /// The tip of the branch that the policy is from.
    pub policy_home: CommitId,
    pub bases: MergeBases,
    pub head: CommitId,
    pub compared: Compared,
}

impl Change {
    /// A stretch of this change, under the same policy.
    pub fn part(&self, base: CommitId, head: CommitId) -> Self {
        Self { policy: self.policy.clone(), bases: base.into(), head, compared: Compared::default(), ..*self }
    }

    pub fn basis(&self) -> Basis {
        let bases = self.bases.all().iter().map(CommitId::to_string);
        Basis {
            tips: self.tips.digest(),
            rules: digest([self.policy.digest().to_string()].into_iter().chain(bases)),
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

    pub(super) async fn merge_bases(&self, tip: CommitId, head: CommitId) -> Answer<Option<MergeBases>> {
        let local = self.objects.merge_bases(tip, head);
        if local.is_some() { Ok(local) } else { self.forge.merge_bases(tip, head).await }
    }

    pub(super) async fn bases_of(&self, tips: Tips, head: CommitId) -> Result<MergeBases> {
        self.merge_bases(tips.target, head).await.map_err(|failure| self.trouble(failure))?.ok_or_else(|| {
            Error::new(format!("{} shares no history with the target branch", head.short()))
                .help("rebase the change onto the target branch")
        })
    }

    /// Reads the policy. With `whole`, the change's commits come in the same fetch.
    pub(super) fn change(
        &self,
        tips: Tips,
        bases: MergeBases,
        head: CommitId,
        whole: bool,
    ) -> Result<Change> {
        let path = self.options.policy.as_deref();
        let (policy, policy_home) = self.with_objects(|objects| {
            let mut wanted = vec![tips.target];
            if whole {
                wanted.extend(bases.all().iter().chain([&head]));
            }
            objects.fetch(&wanted)?;
            if let Some(policy) = ActivePolicy::load(objects.repo()?, tips.target, path)? {
                return Ok((policy, tips.target));
            }
            objects.fetch(&[tips.default])?;
            match (ActivePolicy::load(objects.repo()?, tips.default, path)?, path) {
                (None, Some(path)) => Err(Error::new("the target branch has no such policy file")
                    .in_file(path)
                    .help("merge the file first, or correct --policy")),
                (policy, _) => Ok((policy.unwrap_or_default(), tips.default)),
            }
        })?;
        Ok(Change { tips, policy, policy_home, bases, head, compared: Compared::default() })
    }
}
