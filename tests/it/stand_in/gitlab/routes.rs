//! The stand-in's REST endpoints.

use git2::Oid;
use serde_json::{Value, json};

use super::super::git::Patch;
use super::super::http::{Reply, Request};
use super::{ACCOUNTS, BOT, State, user};

pub fn route(state: &mut State, request: &Request) -> Option<Reply> {
    let parts = request.parts();
    let parts: Vec<&str> = parts.iter().map(String::as_str).collect();
    if let Some(text) = request.json()["body"].as_str() {
        state.quick_actions.extend(text.lines().filter(|line| line.starts_with('/')).map(str::to_owned));
    }
    match *parts.strip_prefix(&["api", "v4"])? {
        ["users"] => {
            let name = request.query("username")?;
            list(request, ACCOUNTS.iter().filter(|account| account.0 == name).map(|account| user(account.0)))
        }
        ["groups", "acme/api", "members"] => list(request, [user("ada")]),
        ["projects", "acme/widgets" | "7", "merge_requests", iid, ref rest @ ..] => {
            let iid = iid.parse().ok().filter(|iid| (1..=state.requests.len() as u64).contains(iid))?;
            match request.method.as_str() {
                "GET" => read(state, request, iid, rest),
                method => write(state, method, iid, rest, &request.json()),
            }
        }
        ["projects", "acme/widgets" | "7", ref rest @ ..] => project(state, request, rest),
        _ => None,
    }
}

fn list(request: &Request, items: impl IntoIterator<Item = Value>) -> Option<Reply> {
    Some(Reply::page(request, items.into_iter().collect(), |page| page))
}

fn ok(value: Value) -> Option<Reply> {
    Some(Reply::json(200, &value))
}

fn project(state: &mut State, request: &Request, path: &[&str]) -> Option<Reply> {
    let git = state.git.clone();
    match (request.method.as_str(), path) {
        ("GET", []) => ok(json!({ "id": 7, "default_branch": "main" })),
        ("GET", ["merge_requests"]) => {
            let all = (1..=state.requests.len() as u64).map(|iid| summary(state, request, iid));
            let target = request.query("target_branch");
            list(
                request,
                all.filter(|one| target.as_ref().is_none_or(|target| one["target_branch"] == *target)),
            )
        }
        ("GET", ["members", "all"]) => {
            let query = request.query("query").unwrap_or_default();
            let members = ACCOUNTS.iter().filter(|(login, level)| *level > 0 && login.contains(&query));
            list(request, members.map(|(login, level)| json!({ "username": login, "access_level": level })))
        }
        ("GET", ["repository", "branches", name]) => {
            ok(json!({ "commit": { "id": git.resolve(&format!("refs/heads/{name}"))?.to_string() } }))
        }
        ("GET", ["repository", "merge_base"]) => {
            let mut refs = request.url.query_pairs().filter(|(name, _)| name == "refs[]");
            let mut next = || git.resolve(&refs.next()?.1);
            ok(json!({ "id": git.merge_base(next()?, next()?)?.to_string() }))
        }
        ("GET", ["repository", "compare"]) => {
            let commits =
                git.commits(git.resolve(&request.query("from")?)?, git.resolve(&request.query("to")?)?);
            let commit = |(id, message): &(Oid, String)| {
                let parents: Vec<_> = git.parents(*id).unwrap().iter().map(Oid::to_string).collect();
                json!({ "id": id.to_string(), "parent_ids": parents, "message": message })
            };
            let commits: Vec<_> = commits.iter().map(commit).collect();
            ok(json!({ "commits": commits }))
        }
        ("GET", ["repository", "commits", sha, "statuses"]) => {
            let mut latest = std::collections::BTreeMap::new();
            for status in state.statuses.iter().filter(|status| status["sha"] == *sha) {
                latest.insert((status["pipeline_id"].as_u64(), status["name"].as_str()), status.clone());
            }
            list(request, latest.into_values())
        }
        ("POST", ["statuses", sha]) => set_status(state, sha.parse().ok()?, &request.json()),
        _ => None,
    }
}

fn set_status(state: &mut State, sha: Oid, body: &Value) -> Option<Reply> {
    let is_long = |name: &str| body[name].as_str().is_some_and(|text| text.chars().count() > 255);
    let is_known =
        matches!(body["state"].as_str()?, "pending" | "running" | "success" | "failed" | "canceled");
    if !is_known || is_long("description") || is_long("target_url") {
        return Some(Reply::json(400, &json!({ "error": "a parameter does not have a valid value" })));
    }
    let pipeline = state.requests.iter().find(|request| request.head() == sha)?.pipeline;
    if pipeline.is_none() && body["ref"].is_null() {
        return Some(Reply::error(404, "404 References for commit Not Found"));
    }
    state.tick();
    let mut status = json!({
        "id": state.clock, "sha": sha.to_string(), "pipeline_id": pipeline, "name": body["name"], "status": body["state"],
        "description": body["description"], "target_url": body["target_url"], "author": user(BOT),
    });
    let same = |other: &&Value| ["sha", "pipeline_id", "name"].iter().all(|key| other[key] == status[key]);
    if let Some(open) = state.statuses.iter().rfind(same).filter(|last| last["status"] == "pending") {
        if body["state"] == "pending" {
            return Some(Reply::error(400, "Cannot transition status via :enqueue from :pending"));
        }
        status["id"] = open["id"].clone();
    }
    Some(Reply::json(201, state.statuses.push_mut(status)))
}

/// As a list has it.
fn summary(state: &State, request: &Request, iid: u64) -> Value {
    let one = &state.requests[iid as usize - 1];
    json!({
        "iid": iid, "project_id": 7, "state": "opened", "draft": false, "author": user("pat"), "title": "A change",
        "description": null, "labels": [], "sha": one.head().to_string(), "target_branch": one.target,
        "reviewers": one.reviewers,
        "web_url": request.url.join(&format!("/acme/widgets/-/merge_requests/{iid}")).unwrap().as_str(),
    })
}

fn diff(state: &State, iid: u64) -> (Value, Vec<Patch>) {
    let one = &state.requests[iid as usize - 1];
    let (start, head) = (state.git.resolve(&one.target).unwrap(), one.head());
    let [base_sha, start_sha, head_sha] =
        [state.git.merge_base(start, head).unwrap(), start, head].map(|id| id.to_string());
    (
        json!({ "base_sha": base_sha, "start_sha": start_sha, "head_sha": head_sha }),
        state.git.patches(start, head),
    )
}

fn read(state: &State, request: &Request, iid: u64, path: &[&str]) -> Option<Reply> {
    let one = &state.requests[iid as usize - 1];
    let files = || {
        let file =
            |patch: Patch| json!({ "new_path": patch.path, "old_path": patch.old_path, "diff": patch.hunks });
        diff(state, iid).1.into_iter().map(file).collect::<Vec<_>>()
    };
    match path {
        [] => {
            let mut whole = summary(state, request, iid);
            whole["diff_refs"] = diff(state, iid).0;
            whole["head_pipeline"] =
                json!(one.pipeline.map(|id| json!({ "id": id, "sha": whole["sha"], "project_id": 7 })));
            ok(whole)
        }
        ["approvals"] => ok(json!({ "approved_by": one.approvals })),
        ["reviewers"] => list(
            request,
            one.unreviewed.iter().map(|login| json!({ "user": user(login), "state": "unreviewed" })),
        ),
        ["versions"] => {
            let versions = one.versions.iter().rev();
            list(
                request,
                versions.map(|(at, head)| json!({ "created_at": at, "head_commit_sha": head.to_string() })),
            )
        }
        ["notes"] if request.query("sort").as_deref() == Some("asc") => list(request, one.notes.clone()),
        ["notes"] => list(request, one.notes.iter().rev().cloned()),
        ["discussions"] => list(
            request,
            one.notes.iter().map(|note| json!({ "id": format!("d{}", note["id"]), "notes": [note] })),
        ),
        ["diffs"] if !state.is_old => list(request, files()),
        ["changes"] => ok(json!({ "changes": files() })),
        _ => None,
    }
}

fn write(state: &mut State, method: &str, iid: u64, path: &[&str], body: &Value) -> Option<Reply> {
    let index = |state: &mut State, id: &str| {
        let id: u64 = id.trim_start_matches('d').parse().ok()?;
        state.request(iid).notes.iter().position(|note| note["id"] == id)
    };
    match (method, path) {
        ("PUT", []) => {
            // The free tier has one reviewer.
            let first = body["reviewer_ids"].as_array()?.iter().take(1);
            state.request(iid).reviewers =
                first.map(|id| user(ACCOUNTS[id.as_u64().unwrap() as usize].0)).collect();
            ok(json!({ "iid": iid }))
        }
        ("POST", ["notes"]) => Some(Reply::json(201, state.note(iid, BOT, body["body"].as_str()?.trim()))),
        ("POST", ["discussions"]) => {
            let ((refs, patches), position) = (diff(state, iid), &body["position"]);
            let line = |side: &str| position[side].as_u64().map(|line| line as u32);
            let shows = |patch: &Patch| {
                position["new_path"] == patch.path
                    && position["old_path"] == patch.old_path
                    && patch.lines.contains(&(line("old_line"), line("new_line")))
            };
            if refs.as_object()?.iter().any(|(name, sha)| position[name] != *sha)
                || !patches.iter().any(shows)
            {
                return Some(Reply::error(400, "400 Bad request - Note {:line_code=>[\"can't be blank\"]}"));
            }
            let note = state.note(iid, BOT, body["body"].as_str()?.trim());
            (note["type"], note["position"], note["resolved"]) =
                (json!("DiffNote"), position.clone(), json!(false));
            Some(Reply::json(201, &json!({ "id": format!("d{}", note["id"]), "notes": [note] })))
        }
        ("PUT", ["notes", id] | ["discussions", _, "notes", id] | ["discussions", id]) => {
            let (index, now) = (index(state, id)?, state.tick());
            let note = &mut state.request(iid).notes[index];
            note.as_object_mut()?.extend(body.as_object()?.clone());
            note["updated_at"] = now;
            ok(note.clone())
        }
        ("DELETE", ["notes", id]) => {
            let index = index(state, id)?;
            Some(Reply::json(204, &state.request(iid).notes.remove(index)))
        }
        _ => None,
    }
}
