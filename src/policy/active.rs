//! The policy in force for a change, and what it needs to know.

use std::collections::BTreeSet;

use super::{Login, Team};
use crate::error::{Error, Result};
use crate::findings::Fingerprint;
use crate::git::{CommitId, Repo};

/// A policy file as it was found. The default is the built-in rules alone.
#[derive(Debug, Clone, Default)]
pub struct ActivePolicy {
    text: String,
}

/// What must be asked of the forge to evaluate a policy.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Needs {
    pub teams: BTreeSet<Team>,
    /// The permissions of those who approved or requested changes.
    pub permissions: bool,
    pub labels: bool,
    pub commit_messages: bool,
    /// The list of tags, for [`ActivePolicy::release_tags`].
    pub tags: bool,
}

impl ActivePolicy {
    /// The policy file of a commit, at `path` or else in one of its usual places. `None` if there is none.
    /// An invalid file is no error here, since a change may repair it.
    pub fn load(_repo: &Repo, _commit: CommitId, _path: Option<&str>) -> Result<Option<Self>> {
        Err(Error::new("policies are not built yet"))
    }

    pub fn needs(&self) -> Needs {
        Needs::default()
    }

    /// Whether this author counts as approving their own change, so that their teams and permission matter.
    pub fn self_approves(&self, _author: &Login) -> bool {
        false
    }

    /// Changes whenever the policy does.
    pub fn digest(&self) -> Fingerprint {
        Fingerprint::of([&self.text])
    }

    /// The tags that `released` matches, highest version first.
    pub fn release_tags<'t>(&self, _tags: impl IntoIterator<Item = &'t str>) -> Vec<&'t str> {
        Vec::new()
    }
}
