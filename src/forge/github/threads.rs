//! Folding and unfolding the thread of a comment on a line, which only GraphQL can do.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::GitHub;
use crate::forge::{Answer, Comment, Pull};

const THREADS: &str = "query($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) {
    pullRequest(number: $number) {
      reviewThreads(first: 100, after: $after) {
        pageInfo { hasNextPage endCursor }
        nodes { id isResolved comments(first: 1) { nodes { fullDatabaseId } } }
      }
    }
  }
}";
const RESOLVE: &str = "mutation($id: ID!) { resolveReviewThread(input: {threadId: $id}) { thread { id } } }";
const REOPEN: &str = "mutation($id: ID!) { unresolveReviewThread(input: {threadId: $id}) { thread { id } } }";

/// The threads that have been listed, so that a pull request's are listed once however many are folded.
#[derive(Default)]
pub(super) struct Threads {
    pulls: RefCell<BTreeSet<u64>>,
    /// By the id of the first comment.
    by_comment: RefCell<BTreeMap<u64, Value>>,
}

pub(super) async fn set_resolved(
    github: &GitHub,
    pull: &Pull,
    comment: &Comment,
    resolved: bool,
) -> Answer<()> {
    let Threads { pulls, by_comment } = &github.threads;
    if pulls.borrow_mut().insert(pull.number) {
        let threads: Vec<Value> = github.nodes(THREADS, pull.number, "reviewThreads").await?;
        // Comments' ids have outgrown GraphQL's 32-bit integers, so they come as text.
        let first = |thread: &Value| thread["comments"]["nodes"][0]["fullDatabaseId"].as_str()?.parse().ok();
        by_comment
            .borrow_mut()
            .extend(threads.into_iter().filter_map(|thread| Some((first(&thread)?, thread))));
    }
    let mut thread = by_comment.borrow().get(&comment.id).cloned().unwrap_or_default();
    if thread["isResolved"] == !resolved {
        github.graphql(if resolved { RESOLVE } else { REOPEN }, json!({ "id": thread["id"] })).await?;
        thread["isResolved"] = json!(resolved);
        by_comment.borrow_mut().insert(comment.id, thread);
    }
    Ok(())
}
