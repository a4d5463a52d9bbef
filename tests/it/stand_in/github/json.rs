//! The stand-in's state as GitHub would send it, with every field that GitHub's API description requires.

use git2::Oid;
use serde_json::{Value, json};

use super::super::git::Patch;
use super::state::{Comment, Event, Pull, Review, State, Status};

const SOMEWHERE: &str = "https://github.example/unused";

/// Adds the fields that nothing reads: `#number`, `?flag`, `-null`, `~links`, or text that fits the name.
fn padded(mut object: Value, names: &str) -> Value {
    for name in names.split_whitespace() {
        object[name.trim_start_matches(['#', '?', '-', '~'])] = match name.as_bytes()[0] {
            b'#' => json!(0),
            b'?' => json!(false),
            b'-' => Value::Null,
            b'~' => links(),
            _ if name.ends_with("url") => json!(SOMEWHERE),
            _ if name.ends_with("_at") => json!(time(0)),
            _ if name == "author_association" => json!("CONTRIBUTOR"),
            _ => json!("unused"),
        };
    }
    object
}

fn links() -> Value {
    let names = "self html issue comments review_comments review_comment commits statuses pull_request";
    Value::Object(names.split(' ').map(|name| (name.to_owned(), json!({ "href": SOMEWHERE }))).collect())
}

pub fn timestamp(clock: u64) -> jiff::Timestamp {
    jiff::Timestamp::from_second(1_800_000_000 + clock as i64).unwrap()
}

pub fn time(clock: u64) -> String {
    timestamp(clock).to_string()
}

pub fn page_of(pull: &Pull) -> String {
    format!("https://github.example/acme/widgets/pull/{}", pull.number)
}

pub fn user(login: &str) -> Value {
    padded(
        json!({ "login": login, "type": if login.ends_with("[bot]") { "Bot" } else { "User" } }),
        "#id node_id -gravatar_id ?site_admin url html_url avatar_url events_url followers_url following_url \
         gists_url organizations_url received_events_url repos_url starred_url subscriptions_url",
    )
}

pub fn repository(state: &State) -> Value {
    let known = json!({
        "name": "widgets",
        "full_name": super::REPOSITORY,
        "owner": user("acme"),
        "default_branch": state.default_branch,
    });
    let urls = "archive assignees blobs branches clone collaborators comments commits compare contents contributors \
        deployments downloads events forks git git_commits git_refs git_tags hooks html issue_comment issue_events \
        issues keys labels languages merges milestones mirror notifications pulls releases ssh stargazers statuses \
        subscribers subscription svn tags teams trees ";
    let others = "#id node_id url -description -homepage -language -license ?private ?fork ?archived ?disabled \
        ?has_downloads ?has_issues ?has_pages ?has_projects ?has_wiki ?has_discussions #forks #forks_count #size \
        #open_issues #open_issues_count #watchers #watchers_count #stargazers_count #subscribers_count \
        #network_count created_at updated_at pushed_at";
    padded(known, &(urls.replace(' ', "_url ") + others))
}

pub fn pull(state: &State, pull: &Pull) -> Value {
    // Two of these are most of a list's bytes.
    let repository = repository(state);
    let branch = |name: &str, commit: Oid| {
        let mut branch =
            json!({ "ref": name, "label": name, "sha": commit.to_string(), "user": user("acme") });
        branch["repo"] = repository.clone();
        branch
    };
    let label = |name: &String| {
        padded(
            json!({ "name": name }),
            "#id node_id url description color ?default -archived_at -archived_by",
        )
    };
    let team = |slug: &str| {
        let names =
            "#id node_id url html_url members_url repositories_url name permission -description -parent";
        padded(json!({ "slug": slug, "type": "organization" }), names)
    };
    let (teams, users): (Vec<_>, Vec<_>) = pull.requested.iter().partition(|name| name.contains('/'));
    let mut head = branch(&format!("change-{}", pull.number), pull.head);
    head["repo"]["full_name"] = json!("pat/widgets");
    let known = json!({
        "number": pull.number,
        "html_url": page_of(pull),
        "locked": pull.locked,
        "updated_at": time(pull.updated),
        "stack": state.stack_base(pull).map(|base| json!({ "number": 1, "base": { "ref": base, "sha": "unused" } })),
        "state": if pull.open { "open" } else { "closed" },
        "draft": pull.draft,
        "user": user(&pull.author),
        "title": pull.title,
        "labels": pull.labels.iter().map(label).collect::<Vec<_>>(),
        "head": head,
        "base": branch(&pull.target, pull.stale_base),
        "requested_reviewers": users.iter().map(|login| user(login)).collect::<Vec<_>>(),
        "requested_teams": teams.iter().map(|name| team(&name["acme/".len()..])).collect::<Vec<_>>(),
    });
    padded(
        known,
        "#id node_id url ~_links -body -assignee -milestone -closed_at -merged_at -merged_by -merge_commit_sha \
         -auto_merge -mergeable mergeable_state ?merged ?maintainer_can_modify #additions #deletions \
         #changed_files #comments #commits #review_comments created_at author_association comments_url \
         commits_url diff_url issue_url patch_url review_comment_url review_comments_url statuses_url",
    )
}

pub fn stack(state: &State) -> Value {
    let layer = |number: &u64| {
        let pull = &state.pulls[*number as usize - 1];
        let branch = |commit: Oid| {
            padded(json!({ "sha": commit.to_string(), "repo": padded(json!({}), "#id url name") }), "ref")
        };
        let known = json!({
            "number": number,
            "state": if pull.open { "open" } else { "closed" },
            "merged_at": pull.merged.map(time),
            "head": branch(pull.head),
            "base": branch(pull.stale_base),
        });
        padded(known, "#id node_id url html_url title ?draft -user")
    };
    let layers: Vec<_> = state.stack.iter().map(layer).collect();
    padded(
        json!({ "base": { "ref": state.default_branch }, "pull_requests": layers }),
        "#id #number node_id url ?open created_at",
    )
}

pub fn review(review: &Review) -> Value {
    let known = json!({
        "id": review.id,
        "user": user(&review.by),
        "state": review.state,
        "commit_id": review.commit.to_string(),
        "submitted_at": time(review.id),
    });
    padded(known, "node_id body html_url pull_request_url ~_links author_association")
}

pub fn comment(comment: &Comment) -> Value {
    let mut known = json!({
        "id": comment.id,
        "user": user(&comment.by),
        "body": comment.body,
        "created_at": time(comment.id),
        "updated_at": time(comment.updated),
        "reactions": padded(json!({ "total_count": comment.reactions }), "url #+1 #laugh #confused #heart #hooray #eyes #rocket"),
    });
    known["reactions"]["-1"] = json!(0);
    let Some((path, side, line)) = &comment.place else {
        return padded(known, "node_id url html_url issue_url author_association");
    };
    (known["path"], known["side"], known["line"]) = (json!(path), json!(side), json!(line));
    padded(
        known,
        "node_id url html_url pull_request_url #pull_request_review_id diff_hunk commit_id original_commit_id \
         ~_links author_association",
    )
}

pub fn event((at, event): &(u64, Event)) -> Value {
    let (name, commit) = match event {
        Event::ForcePush { after, .. } => ("head_ref_force_pushed", Some(after.to_string())),
        Event::ForcePushBelow { after, .. } => ("base_ref_force_pushed", Some(after.to_string())),
        Event::Retarget => ("base_ref_changed", None),
    };
    let known = json!({ "id": at, "event": name, "commit_id": commit, "created_at": time(*at), "actor": user("pat") });
    padded(known, "node_id url -commit_url -performed_via_github_app")
}

pub fn push(&(at, head): &(u64, Oid)) -> Value {
    let known =
        json!({ "id": at, "after": head.to_string(), "timestamp": time(at), "activity_type": "push" });
    padded(known, "node_id before ref -actor")
}

pub fn git_commit(id: Oid, parents: &[Oid]) -> Value {
    let link = |id: &Oid| padded(json!({ "sha": id.to_string() }), "url html_url");
    let person = padded(json!({ "date": time(0) }), "name email");
    let known = json!({
        "sha": id.to_string(),
        "parents": parents.iter().map(link).collect::<Vec<_>>(),
        "author": person,
        "committer": person,
        "tree": padded(json!({}), "sha url"),
        "verification": padded(json!({}), "?verified reason -signature -payload -verified_at"),
    });
    padded(known, "node_id url html_url message")
}

pub fn status(status: &Status) -> Value {
    let known = json!({
        "id": status.id,
        "creator": user(&status.by),
        "context": status.context,
        "state": status.state,
        "description": status.description,
        "target_url": status.url,
        "created_at": time(status.id),
    });
    padded(known, "node_id url avatar_url updated_at")
}

pub fn file(patch: &Patch) -> Value {
    let mut known = json!({ "filename": patch.path, "status": "modified" });
    if patch.old_path != patch.path {
        (known["status"], known["previous_filename"]) = (json!("renamed"), json!(patch.old_path));
    }
    if let Some(hunks) = &patch.hunks {
        known["patch"] = json!(hunks);
    }
    padded(known, "sha #additions #deletions #changes blob_url raw_url contents_url")
}

pub fn reference(name: &str, commit: Oid) -> Value {
    let object = padded(json!({ "type": "commit", "sha": commit.to_string() }), "url");
    padded(json!({ "ref": name, "object": object }), "node_id url")
}

pub fn commit(id: Oid, parents: &[Oid], message: &str) -> Value {
    let parent = |id: &Oid| padded(json!({ "sha": id.to_string() }), "url");
    let parents: Vec<_> = parents.iter().map(parent).collect();
    let inner = json!({ "message": message, "tree": padded(json!({}), "sha url") });
    let known = json!({ "sha": id.to_string(), "parents": parents, "commit": padded(inner, "url -author -committer #comment_count") });
    padded(known, "node_id url html_url comments_url -author -committer")
}

pub fn comparison(base: Oid, merge_base: Oid, total: usize, commits: Value) -> Value {
    let known = json!({
        "base_commit": commit(base, &[], ""),
        "merge_base_commit": commit(merge_base, &[], ""),
        "status": if base == merge_base { "ahead" } else { "diverged" },
        "ahead_by": total,
        "total_commits": total,
        "commits": commits,
    });
    padded(known, "#behind_by url html_url permalink_url diff_url patch_url")
}

pub fn access(login: &str, role: &str) -> Value {
    let permission = match role {
        "admin" | "read" => role,
        "triage" => "read",
        _ => "write",
    };
    let mut user = user(login);
    user["role_name"] = json!(role);
    json!({ "permission": permission, "role_name": role, "user": user })
}
