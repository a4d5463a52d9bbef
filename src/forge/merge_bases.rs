//! All the merge bases of a change. A forge names one, but there are several once each side has merged the other.

use std::collections::BTreeSet;

use super::{Answer, Commit, Forge};
use crate::git::{CommitId, MergeBases};

/// `own` are the commits that `head` has and the target has not, and `shared` is any commit that both have.
pub(super) async fn all(
    forge: &impl Forge,
    head: CommitId,
    own: &[Commit],
    shared: CommitId,
) -> Answer<Option<MergeBases>> {
    if built_on(own).all(|commit| commit == shared) {
        return Ok(Some(shared.into()));
    }
    // Whatever else head has beyond `shared`, the target has too. The merge bases are the newest of all those.
    let own: BTreeSet<_> = own.iter().map(|commit| commit.id).collect();
    let mut others = forge.commits(shared, head).await?;
    others.retain(|commit| !own.contains(&commit.id));
    let followed: BTreeSet<_> = others.iter().flat_map(|commit| &commit.parents).collect();
    let common = others.iter().map(|commit| commit.id).chain([shared]);
    Ok(MergeBases::of(common.filter(|commit| !followed.contains(commit))))
}

/// The parents of these commits that are not among them, those of the newest first.
pub(super) fn built_on(commits: &[Commit]) -> impl Iterator<Item = CommitId> {
    let own: BTreeSet<_> = commits.iter().map(|commit| commit.id).collect();
    let parents = commits.iter().rev().flat_map(|commit| &commit.parents).copied();
    parents.filter(move |parent| !own.contains(parent))
}
