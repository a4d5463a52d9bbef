//! The commit that is meant by the name of a target branch.

use crate::error::{Error, Result};
use crate::forge::ci::{Build, variable};
use crate::git::{CommitId, Repo};
use crate::policy::Version;

/// A clone may lack the branch, and whoever can push a tag of its name would then choose the base and the policy.
/// So a tag's short name serves only if it is plainly a release's.
pub(super) fn resolve(repo: &Repo, revision: &str) -> Result<CommitId> {
    if let Some(tag) = repo.tag_in_place_of_branch(revision)?
        && !is_plainly_a_release(tag)
    {
        return Err(Error::new(format!("`{tag}` is a tag, and this clone has no branch of that name"))
            .help(format!("fetch the branch, or write `refs/tags/{tag}` if you mean the tag")));
    }
    repo.resolve_branch(revision)
}

/// `origin/1.2` and `release/1.2` are shaped like versions, but are usual names of branches.
fn is_plainly_a_release(tag: &str) -> bool {
    let target_in_ci = Build::detect(&variable).and_then(|build| build.target);
    Version::of_tag(tag).is_some() && !tag.contains('/') && target_in_ci.as_deref() != Some(tag)
}
