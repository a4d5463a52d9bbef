//! What a pull request says of itself, apart from its files.

use std::collections::BTreeMap;

use super::Login;
use crate::git::CommitId;

/// `None` is unknown, which is not the same as empty.
#[derive(Debug, Clone, Default)]
pub struct Metadata {
    pub title: Option<String>,
    pub body: Option<String>,
    pub labels: Option<Vec<String>>,
    pub author: Option<Login>,
    /// The name of the target branch.
    pub branch: Option<String>,
    /// The messages of the change's commits, by the commit that it ended in: head, or one that was approved.
    /// Those left out are read from git, and are unknown if the history is cut short.
    pub commit_messages: BTreeMap<CommitId, Vec<String>>,
}
