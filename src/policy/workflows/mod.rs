//! Which workflows and actions of GitHub, Gitea and Forgejo the rule `gate` takes.
//!
//! These forges run each workflow by itself, and give a fork's run a read-only token. So only a workflow that has to do
//! with opgate, or that may write a status, can switch the gate off. `file` says what one file does, and `reach`
//! follows the calls between the files of one revision.

mod file;
mod reach;

use std::collections::BTreeSet;

use super::change::Change;
use super::evidence::{Evidence, Item};
use crate::config::layout::inside;
use crate::error::Result;
use crate::git::{FileChange, Revision};
use reach::Reach;

const FOLDERS: [&str; 6] = [
    ".github/workflows",
    ".github/actions",
    ".gitea/workflows",
    ".gitea/actions",
    ".forgejo/workflows",
    ".forgejo/actions",
];

const ACTION_FILES: [&str; 2] = ["action.yml", "action.yaml"];

/// The changed files that could switch the gate off, on either side of the change.
pub(super) fn edits(change: &Change<'_>) -> Result<Evidence> {
    let target = change.target()?;
    let before: Vec<_> = [change.base].into_iter().chain(&target).collect();
    let candidates = candidates(change.changes, &before)?;
    // Most changes end here, before any workflow is read.
    if candidates.is_empty() {
        return Ok(Evidence::default());
    }
    let mut items = Vec::new();
    for revision in before.into_iter().chain([change.head]) {
        let reach = Reach::of(revision)?;
        for path in candidates.iter().filter(|path| reach.includes(path)) {
            items.extend(change.file_at(path)?.map(Item::File));
        }
    }
    Ok(Evidence::of(items))
}

/// The changed paths that may be part of a workflow or an action, as far as names and modes tell.
fn candidates<'c>(changes: &'c [FileChange], before: &[&Revision<'_>]) -> Result<Vec<&'c str>> {
    let actions = action_folders(changes, before)?;
    let is_candidate = |change: &&FileChange| {
        let is_link = [&change.old, &change.new].into_iter().flatten().any(|entry| !entry.is_file());
        let is_in_an_action = folders_above(change.path()).any(|folder| actions.contains(folder));
        is_link || is_in_an_action || is_in_a_usual_folder(change.path())
    };
    Ok(changes.iter().filter(is_candidate).map(FileChange::path).collect())
}

/// The folders around the changed files that hold an action. What only head has is among the changes.
fn action_folders<'c>(changes: &'c [FileChange], before: &[&Revision<'_>]) -> Result<BTreeSet<&'c str>> {
    let changed: BTreeSet<&str> = changes.iter().map(FileChange::path).collect();
    let folders: BTreeSet<&str> = changed.iter().flat_map(|path| folders_above(path)).collect();
    let mut actions = BTreeSet::new();
    for folder in folders {
        for path in action_files_in(folder) {
            let mut exists = changed.contains(path.as_str());
            for revision in before {
                exists = exists || revision.entry(&path)?.is_some();
            }
            if exists {
                actions.insert(folder);
            }
        }
    }
    Ok(actions)
}

/// The paths of the files that would each make the folder an action.
fn action_files_in(folder: &str) -> Vec<String> {
    if folder.is_empty() {
        return ACTION_FILES.map(str::to_owned).to_vec();
    }
    // A Dockerfile alone makes an action too, but one at the top is the project's own.
    ACTION_FILES.iter().chain(&["Dockerfile"]).map(|name| format!("{folder}/{name}")).collect()
}

fn is_in_a_usual_folder(path: &str) -> bool {
    FOLDERS.iter().any(|folder| inside(folder, path).is_some())
}

/// `a/b`, `a` and the top, for `a/b/c`.
fn folders_above(path: &str) -> impl Iterator<Item = &str> {
    path.rmatch_indices('/').map(|(end, _)| &path[..end]).chain([""])
}
