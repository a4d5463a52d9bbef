//! What an event of GitHub Actions says there is to look at. Nothing else is taken from it.

use std::path::Path;

use jiff::{SignedDuration, Timestamp};
use serde_json::Value;

use super::{QueueBranch, QueueGroup, Trigger};
use crate::error::{Context, Error, Result};
use crate::git::CommitId;
use crate::text;

/// How long before the start of a workflow its pull request may have been updated.
const EVENT_DELAY: SignedDuration = SignedDuration::from_hours(24);

pub fn read(name: &str, payload: Option<&Path>) -> Result<Trigger> {
    if matches!(name, "schedule" | "workflow_dispatch") {
        return Ok(Trigger::Sweep);
    }
    let path = payload
        .ok_or_else(|| Error::new("GITHUB_EVENT_PATH is not set").help("name a pull request with --pr"))?;
    let located =
        |error: Error| Error { help: error.help.clone(), ..error.in_file(path.display().to_string()) };
    let payload =
        serde_json::from_str(&text::read_file(path)?).context(|| "the event is not JSON").map_err(located)?;
    trigger(name, &payload)
}

fn trigger(name: &str, payload: &Value) -> Result<Trigger> {
    let lacks = |pointer: &str| {
        Error::new(format!("the {name} event has no usable {}", pointer[1..].replace('/', ".")))
            .help("check GITHUB_EVENT_PATH, or name a pull request with --pr")
    };
    let text = |pointer| payload.pointer(pointer).and_then(Value::as_str).ok_or_else(|| lacks(pointer));
    let commit = |pointer| text(pointer)?.parse::<CommitId>().map_err(|_| lacks(pointer));
    let pull = |pointer| {
        payload.pointer(pointer).and_then(Value::as_u64).map(Trigger::Pull).ok_or_else(|| lacks(pointer))
    };
    let queue = |branch, head, base| {
        let branch = QueueBranch::parse(text(branch)?).ok_or_else(|| lacks(branch))?;
        Ok(Trigger::Queue(QueueGroup { branch, head: commit(head)?, base }))
    };
    match name {
        // Gitea has more of these than GitHub, such as `pull_request_approved`.
        _ if name.starts_with("pull_request") => pull("/pull_request/number"),
        "issue_comment" if payload["issue"].is_object() && payload["issue"]["pull_request"].is_null() => {
            Ok(Trigger::Nothing("the comment is not on a pull request".to_owned()))
        }
        "issue_comment" => pull("/issue/number"),
        "workflow_run" if payload["workflow_run"]["event"] == "merge_group" => {
            queue("/workflow_run/head_branch", "/workflow_run/head_sha", None)
        }
        // Its list of pull requests is empty for a fork.
        "workflow_run" => {
            let started =
                text("/workflow_run/created_at").ok().and_then(|time| time.parse::<Timestamp>().ok());
            let since = started.and_then(|time| time.checked_sub(EVENT_DELAY).ok());
            Ok(Trigger::Head { head: commit("/workflow_run/head_sha")?, since })
        }
        "merge_group" if payload["action"] == "destroyed" => {
            Ok(Trigger::Nothing("the group has left the merge queue".to_owned()))
        }
        "merge_group" => {
            queue("/merge_group/head_ref", "/merge_group/head_sha", commit("/merge_group/base_sha").ok())
        }
        _ => Err(Error::new(format!("a `{name}` event is not about a pull request"))
            .help("name one with --pr, or use `opgate check` here")),
    }
}

impl QueueBranch {
    /// Reads `refs/heads/gh-readonly-queue/main/pr-104-<commit>`, with or without `refs/heads/`.
    pub fn parse(name: &str) -> Option<Self> {
        let name = name.strip_prefix("refs/heads/").unwrap_or(name).strip_prefix("gh-readonly-queue/")?;
        let (target, entry) = name.rsplit_once("/pr-")?;
        Some(Self { target: target.to_owned(), number: entry.split('-').next()?.parse().ok()? })
    }
}
