//! The stand-in's REST and GraphQL endpoints.

use serde_json::{Value, json};

use super::super::http::{Reply, Request};
use super::state::{Comment, Event, State, Status};
use super::{TOKEN, json as render};

const MAX_BODY: usize = 65_536;

pub fn route(state: &mut State, request: &Request, token: &str) -> Reply {
    let who = match token.strip_prefix("as-") {
        Some(login) => login.to_owned(),
        None if token == TOKEN => state.bot.clone(),
        None => return Reply::error(401, "Bad credentials"),
    };
    if state.read_only && token == TOKEN && request.is_write() {
        return Reply::error(403, "Resource not accessible by integration");
    }
    if request.json()["body"].as_str().is_some_and(|body| body.chars().count() > MAX_BODY) {
        return Reply::error(422, "Body is too long");
    }
    let parts = request.parts();
    let parts: Vec<&str> = parts.iter().map(String::as_str).collect();
    let reply = match (request.method.as_str(), &parts[..]) {
        ("POST", ["api", "graphql"]) => {
            graphql(state, &request.json()).map(|data| Reply::json(200, &json!({ "data": data })))
        }
        ("GET", ["api", "v3", "orgs", "acme", "teams", slug, "members"]) => state
            .teams
            .get(*slug)
            .map(|members| list(request, members.iter().map(|login| render::user(login)))),
        ("GET", ["api", "v3", "repos", "pat", "widgets", "activity"]) if !state.hides_fork => {
            activity(state, request)
        }
        ("GET", ["api", "v3", "repos", "acme", "widgets", rest @ ..]) => read(state, request, rest),
        (method, ["api", "v3", "repos", "acme", "widgets", rest @ ..]) => {
            write(state, method, rest, &request.json(), &who)
        }
        _ => None,
    };
    reply.unwrap_or_else(|| Reply::error(404, "Not Found"))
}

fn list(request: &Request, items: impl Iterator<Item = Value>) -> Reply {
    Reply::page(request, items.collect(), |page| page)
}

/// Newest first, and paged by a cursor.
fn activity(state: &State, request: &Request) -> Option<Reply> {
    let number: usize = request.query("ref")?.strip_prefix("refs/heads/change-")?.parse().ok()?;
    let (heads, size) = (&state.pulls.get(number - 1)?.heads, request.query("per_page")?.parse().ok()?);
    let start: usize = request.query("after").map_or(Some(0), |cursor| cursor.parse().ok())?;
    let reply = Reply::json(200, &heads.iter().rev().skip(start).take(size).map(render::push).collect());
    let next =
        format!("<?ref=refs/heads/change-{number}&per_page={size}&after={}>; rel=\"next\"", start + size);
    Some(if start + size < heads.len() { reply.with("link", next) } else { reply })
}

fn read(state: &State, request: &Request, path: &[&str]) -> Option<Reply> {
    let pull = |number: &str| state.pulls.iter().find(|pull| pull.number.to_string() == number);
    Some(match *path {
        [] => Reply::json(200, &render::repository(state)),
        ["pulls"] => {
            let base = request.query("base");
            let open = state
                .pulls
                .iter()
                .rev()
                .filter(|pull| pull.open && base.as_ref().is_none_or(|base| *base == pull.target));
            list(request, open.map(|pull| render::pull(state, pull)))
        }
        ["pulls", number] => Reply::json(200, &render::pull(state, pull(number)?)),
        ["pulls", number, "reviews"] => list(request, pull(number)?.reviews.iter().map(render::review)),
        ["pulls", number, "comments"] => list(request, pull(number)?.inline.iter().map(render::comment)),
        ["pulls", number, "files"] => list(request, state.patches(pull(number)?).iter().map(render::file)),
        ["issues", number, "comments"] => list(request, pull(number)?.comments.iter().map(render::comment)),
        ["issues", number, "timeline"] => list(request, pull(number)?.events.iter().map(render::event)),
        ["commits", commit, "statuses"] => list(
            request,
            state.statuses.iter().rev().filter(|status| status.commit == commit).map(render::status),
        ),
        ["git", "ref", ref name @ ..] => {
            let name = format!("refs/{}", name.join("/"));
            Reply::json(200, &render::reference(&name, state.git.resolve(&name)?))
        }
        ["git", "commits", id] => {
            let id = id.parse().ok()?;
            Reply::json(200, &render::git_commit(id, &state.git.parents(id)?))
        }
        ["compare", range] => {
            let (base, head) = range.split_once("...")?;
            let (base, head) = (state.git.resolve(base)?, state.git.resolve(head)?);
            let merge_base = state.git.merge_base(base, head)?;
            let commits: Vec<_> = state
                .git
                .commits(base, head)
                .iter()
                .map(|(id, text)| render::commit(*id, &state.git.parents(*id).unwrap(), text))
                .collect();
            let total = commits.len();
            Reply::page(request, commits, |page| render::comparison(base, merge_base, total, page))
        }
        ["collaborators", login, "permission"] if !login.ends_with("[bot]") => {
            Reply::json(200, &render::access(login, state.roles.get(login).unwrap_or(&"read")))
        }
        _ => return None,
    })
}

fn write(state: &mut State, method: &str, path: &[&str], body: &Value, who: &str) -> Option<Reply> {
    let text = |key: &str| body[key].as_str().unwrap_or_default().to_owned();
    let count = state.pulls.len() as u64;
    let number = |text: &str| text.parse().ok().filter(|number| (1..=count).contains(number));
    Some(match (method, path) {
        ("POST", ["statuses", _]) if text("description").chars().count() > 140 => {
            Reply::error(422, "description is too long")
        }
        ("POST", ["statuses", commit]) => {
            let status = Status {
                id: state.tick(),
                by: who.to_owned(),
                commit: (*commit).to_owned(),
                context: text("context"),
                state: text("state"),
                description: text("description"),
                url: body["target_url"].as_str().map(str::to_owned),
            };
            state.statuses.push(status.clone());
            Reply::json(201, &render::status(&status))
        }
        ("POST", ["issues", pull, "comments"]) => {
            Reply::json(201, &render::comment(&state.comment(number(pull)?, who, &text("body"))))
        }
        ("PATCH", ["issues" | "pulls", "comments", id]) => {
            Reply::json(200, &render::comment(&state.edit(id.parse().ok()?, &text("body"))?))
        }
        ("DELETE", ["issues", "comments", id]) => {
            let id = state.find_comment(id.parse().ok()?)?.id;
            state.pulls.iter_mut().for_each(|pull| pull.comments.retain(|comment| comment.id != id));
            Reply::json(204, &Value::Null)
        }
        ("POST", ["pulls", pull, "reviews"]) => review(state, number(pull)?, body, who)?,
        ("POST", ["pulls", pull, "requested_reviewers"]) => {
            let names =
                |key: &str| serde_json::from_value::<Vec<String>>(body[key].clone()).unwrap_or_default();
            let number = number(pull)?;
            let author = state.pull(number).author.clone();
            if names("reviewers").iter().any(|login| *login == author || !state.roles.contains_key(login)) {
                return Some(Reply::error(422, "Reviews may only be requested from collaborators."));
            }
            let teams = names("team_reviewers").into_iter().map(|slug| format!("acme/{slug}"));
            state.pull(number).requested.extend(names("reviewers").into_iter().chain(teams));
            let pull = state.pull(number).clone();
            Reply::json(201, &render::pull(state, &pull))
        }
        _ => return None,
    })
}

/// One comment outside the diff sinks the whole review.
fn review(state: &mut State, number: u64, body: &Value, who: &str) -> Option<Reply> {
    let pull = state.pull(number).clone();
    let (patches, mut comments) = (state.patches(&pull), Vec::new());
    for comment in body["comments"].as_array().into_iter().flatten() {
        let (path, side, line) =
            (comment["path"].as_str()?, comment["side"].as_str()?, comment["line"].as_u64()?);
        let mut lines = patches.iter().filter(|patch| patch.path == path).flat_map(|patch| &patch.lines);
        if !lines.any(|&(old, new)| (if side == "LEFT" { old } else { new }) == Some(line as u32)) {
            return Some(Reply::error(422, "Line could not be resolved"));
        }
        let (id, place) = (state.tick(), Some((path.to_owned(), side.to_owned(), line)));
        let body = comment["body"].as_str()?.to_owned();
        comments.push(Comment { id, by: who.to_owned(), body, updated: id, place, resolved: false });
    }
    state.pull(number).inline.extend(comments);
    let position = match body["event"].as_str() {
        Some("APPROVE") => "APPROVED",
        Some("REQUEST_CHANGES") => "CHANGES_REQUESTED",
        Some("COMMENT") => "COMMENTED",
        _ => "PENDING",
    };
    Some(Reply::json(200, &render::review(&state.review(number, who, position))))
}

/// Knows the queries that opgate sends by a word in each, and answers two nodes to a page.
fn graphql(state: &mut State, request: &Value) -> Option<Value> {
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
    let event = |(at, event): &(u64, Event)| match event {
        Event::Retarget => json!({ "__typename": "BaseRefChangedEvent", "createdAt": render::time(*at) }),
        Event::ForcePush { before, after } => json!({
            "__typename": "HeadRefForcePushedEvent",
            "createdAt": render::time(*at),
            "beforeCommit": { "oid": before.to_string() },
            "afterCommit": { "oid": after.to_string() },
        }),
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
