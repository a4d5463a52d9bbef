//! The stand-in's REST endpoints.

use serde_json::{Value, json};

use super::super::http::{Reply, Request};
use super::state::{Comment, State, Status};
use super::{TOKEN, graphql, json as render};

const MAX_BODY: usize = 65_536;
/// For one commit and one name.
const MAX_STATUSES: usize = 1000;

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
            graphql::answer(state, &request.json()).map(|body| Reply::json(200, &body))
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
    let pull = |number: &str| state.pulls.get(number.parse::<usize>().ok()?.checked_sub(1)?);
    Some(match *path {
        [] => Reply::json(200, &render::repository(state)),
        ["pulls"] => {
            let base = request.query("base");
            let mut open: Vec<_> = state.pulls.iter().rev().filter(|pull| pull.open).collect();
            open.retain(|pull| base.as_ref().is_none_or(|base| *base == pull.target));
            if request.query("sort").as_deref() == Some("updated") {
                open.sort_by_key(|pull| std::cmp::Reverse(pull.updated));
            }
            let numbers = open.iter().map(|pull| json!(pull.number)).collect();
            let whole =
                |number: &Value| render::pull(state, &state.pulls[number.as_u64().unwrap() as usize - 1]);
            Reply::page(request, numbers, |page| page.as_array().unwrap().iter().map(whole).collect())
        }
        ["stacks", "1"] => Reply::json(200, &render::stack(state)),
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
        ("POST", ["issues" | "pulls", pull, "comments" | "reviews"])
            if state.pulls[number(pull)? as usize - 1].locked =>
        {
            Reply::error(403, "Unable to create comment because issue is locked")
        }
        ("POST", ["statuses", commit]) => {
            let context = text("context");
            let earlier = state.statuses.iter().filter(|one| one.commit == *commit && one.context == context);
            if earlier.count() >= MAX_STATUSES {
                return Some(Reply::error(
                    422,
                    "This SHA and context has reached the maximum number of statuses.",
                ));
            }
            let status = Status {
                id: state.tick(),
                by: who.to_owned(),
                commit: (*commit).to_owned(),
                context,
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
        ("DELETE", [kind @ ("issues" | "pulls"), "comments", id]) => {
            let id = state.find_comment(id.parse().ok()?)?.id;
            for pull in &mut state.pulls {
                let comments = if *kind == "issues" { &mut pull.comments } else { &mut pull.inline };
                comments.retain(|comment| comment.id != id);
            }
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
        comments.push(Comment { id, by: who.to_owned(), body, updated: id, place, ..Comment::default() });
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
