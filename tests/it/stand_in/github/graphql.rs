//! The stand-in's GraphQL endpoint. It knows the queries that opgate sends by a word in each.

use std::collections::BTreeMap;

use git2::Oid;
use serde_json::{Value, json};

use super::json as render;
use super::state::{Comment, Event, Pull, State};

pub fn answer(state: &mut State, request: &Value) -> Option<Value> {
    let (query, variables) = (request["query"].as_str()?, &request["variables"]);
    if query.contains("stack {") && !state.has_stacks {
        return Some(
            json!({ "errors": [{ "message": "Field 'stack' doesn't exist on type 'PullRequest'" }] }),
        );
    }
    let data = if query.contains("object(") {
        let mut open: Vec<_> = state.pulls.iter().filter(|pull| pull.open).collect();
        open.sort_by_key(|pull| std::cmp::Reverse(pull.updated));
        let node = |pull: &&Pull| json!({ "headRefOid": pull.head.to_string(), "baseRefName": pull.target, "isCrossRepository": true });
        json!({ "repository": {
            "object": { "status": statuses(state, variables["commit"].as_str()?) },
            "pullRequests": { "nodes": Vec::from_iter(open.iter().take(100).map(node)) },
        } })
    } else if query.contains("pullRequests(") {
        survey(state, variables)?
    } else {
        about_one(state, request)?
    };
    Some(json!({ "data": data }))
}

/// GraphQL leaves `[bot]` out of a name.
fn actor(login: &str) -> Value {
    match login.strip_suffix("[bot]") {
        Some(name) => json!({ "__typename": "Bot", "login": name }),
        None => json!({ "__typename": "User", "login": login }),
    }
}

fn statuses(state: &State, commit: &str) -> Value {
    let mut newest = BTreeMap::new();
    for status in state.statuses.iter().filter(|status| status.commit == commit) {
        let node = json!({
            "context": status.context,
            "state": status.state.to_uppercase(),
            "description": status.description,
            "targetUrl": status.url,
            "creator": actor(&status.by),
        });
        newest.insert(&status.context, node);
    }
    if newest.is_empty() { Value::Null } else { json!({ "contexts": Vec::from_iter(newest.into_values()) }) }
}

fn survey(state: &State, variables: &Value) -> Option<Value> {
    let before: u64 = variables["after"].as_str().map_or(Some(u64::MAX), |cursor| cursor.parse().ok())?;
    let mut open = state.pulls.iter().rev().filter(|pull| pull.open && pull.number < before);
    let page: Vec<_> = open.by_ref().take(variables["first"].as_u64()? as usize).collect();
    let mut branches = BTreeMap::new();
    for name in page.iter().map(|pull| &pull.target).chain([&state.default_branch]) {
        let branch = || {
            state.git.resolve(name).map(|tip| json!({ "name": name, "target": { "oid": tip.to_string() } }))
        };
        branches.entry(name).or_insert_with(branch);
    }
    let nodes: Vec<_> = page.iter().map(|pull| glance(state, pull, &branches[&pull.target])).collect();
    let info = json!({ "hasNextPage": open.next().is_some(), "endCursor": page.last().map(|pull| pull.number.to_string()) });
    let pulls = json!({ "pageInfo": info, "nodes": nodes });
    Some(
        json!({ "repository": { "defaultBranchRef": branches[&state.default_branch], "pullRequests": pulls } }),
    )
}

fn glance(state: &State, pull: &Pull, base: &Option<Value>) -> Value {
    let positions = pull.reviews.iter().filter(|review| !matches!(review.state, "COMMENTED" | "PENDING"));
    let reviews = positions.clone().take(50).map(|review| {
        json!({
            "fullDatabaseId": review.id.to_string(),
            "state": review.state,
            "submittedAt": render::time(review.id),
            "authorCanPushToRepository": state.roles.get(&review.by).is_some_and(|role| !["read", "triage"].contains(role)),
            "author": actor(&review.by),
        })
    });
    let comments = pull.comments[pull.comments.len().saturating_sub(20)..].iter().map(|comment| {
        json!({
            "fullDatabaseId": comment.id.to_string(),
            "body": comment.body,
            "lastEditedAt": comment.edited.then(|| render::time(comment.updated)),
            "author": actor(&comment.by),
        })
    });
    let head = pull.head.to_string();
    json!({
        "number": pull.number,
        "url": render::page_of(pull),
        "isDraft": pull.draft,
        "locked": pull.locked,
        "title": pull.title,
        "body": "",
        "updatedAt": render::time(pull.updated),
        "headRefOid": head,
        "baseRefName": pull.target,
        "author": actor(&pull.author),
        "baseRef": base,
        "stack": state.stack_base(pull).map(|base| json!({ "number": 1, "baseRefName": base })),
        "labels": { "nodes": Vec::from_iter(pull.labels.iter().map(|name| json!({ "name": name }))) },
        "reviews": { "pageInfo": { "hasNextPage": positions.count() > 50 }, "nodes": Vec::from_iter(reviews) },
        "comments": { "nodes": Vec::from_iter(comments) },
        "commits": { "nodes": [{ "commit": { "oid": head, "status": statuses(state, &head) } }] },
    })
}

/// What is asked of one pull request, two nodes to a page.
fn about_one(state: &mut State, request: &Value) -> Option<Value> {
    let (query, variables) = (request["query"].as_str()?, &request["variables"]);
    if query.starts_with("mutation") {
        let name = if query.contains("unresolve") { "unresolveReviewThread" } else { "resolveReviewThread" };
        state.find_comment(variables["id"].as_str()?.parse().ok()?)?.resolved = name == "resolveReviewThread";
        return Some(json!({ name: { "thread": { "id": variables["id"] } } }));
    }
    let pull = state.pull(variables["number"].as_u64()?);
    let thread = |comment: &Comment| {
        json!({
            "id": comment.id.to_string(),
            "isResolved": comment.resolved,
            "comments": { "nodes": [{ "fullDatabaseId": comment.id.to_string() }] },
        })
    };
    let push = |kind: &str, at: u64, before: &Oid, after: &Oid| {
        json!({
            "__typename": kind,
            "createdAt": render::time(at),
            "beforeCommit": { "oid": before.to_string() },
            "afterCommit": { "oid": after.to_string() },
        })
    };
    let event = |(at, event): &(u64, Event)| match event {
        Event::Retarget => json!({ "__typename": "BaseRefChangedEvent", "createdAt": render::time(*at) }),
        Event::ForcePush { before, after } => push("HeadRefForcePushedEvent", *at, before, after),
        Event::ForcePushBelow { before, after } => push("BaseRefForcePushedEvent", *at, before, after),
    };
    let (name, nodes): (_, Vec<_>) = if query.contains("reviewThreads") {
        ("reviewThreads", pull.inline.iter().map(thread).collect())
    } else {
        ("timelineItems", pull.events.iter().map(event).collect())
    };
    let start: usize = variables["after"].as_str().map_or(Some(0), |cursor| cursor.parse().ok())?;
    let end = nodes.len().min(start + 2);
    let info = json!({ "hasNextPage": end < nodes.len(), "endCursor": end.to_string() });
    Some(
        json!({ "repository": { "pullRequest": { name: { "pageInfo": info, "nodes": nodes[start..end] } } } }),
    )
}
