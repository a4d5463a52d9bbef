//! Each write as GitLab takes it.

use futures_util::future::try_join_all;
use http::Method;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use super::{GitLab, wire};
use crate::forge::api::{Repeat, with_query};
use crate::forge::{Answer, Failure, FailureKind, InlineComment, Pull, State, Status, Write};
use crate::git::CommitId;
use crate::policy::Login;
use crate::report::escape;

/// GitLab refuses a status with a longer link.
const MAX_LINK: usize = 255;

pub(super) async fn carry_out(gitlab: &GitLab, write: &Write<'_>) -> Answer<Option<Login>> {
    let note_url = |pull: &Pull, id| gitlab.pull_url(pull.number, &format!("notes/{id}"));
    match write {
        Write::Status { commit, status } => return set_status(gitlab, *commit, status).await,
        Write::Comment { pull, body } => {
            let url = gitlab.pull_url(pull.number, "notes");
            let created: wire::Created =
                gitlab.api.send(Method::POST, &url, Some(&note(body)), Repeat::Never).await?;
            return Ok(created.author.map(|user| user.login()));
        }
        Write::Edit { pull, comment, body } => {
            gitlab.api.update(Method::PUT, &note_url(pull, comment.id), &note(body)).await?;
        }
        Write::Delete { pull, comment } | Write::DeleteInline { pull, comment } => {
            gitlab.api.delete(&note_url(pull, comment.id)).await?
        }
        Write::Review { pull, comments, .. } => start_threads(gitlab, pull, comments).await?,
        Write::EditInline { pull, comment, body, resolve } => {
            let thread = format!("discussions/{}", comment.thread.as_deref().unwrap_or_default());
            // The text comes last, since it is what tells the next run that this is done.
            if let Some(resolved) = resolve {
                let (url, body) = (gitlab.pull_url(pull.number, &thread), json!({ "resolved": resolved }));
                match gitlab.api.update(Method::PUT, &url, &body).await {
                    Err(failure) if failure.is_lasting() => {
                        tracing::info!("the thread is left as it is: {}", escape::line(&failure.message));
                    }
                    other => other?,
                }
            }
            let url = gitlab.pull_url(pull.number, &format!("{thread}/notes/{}", comment.id));
            gitlab.api.update(Method::PUT, &url, &note(body)).await?;
        }
        // A group cannot be a reviewer.
        Write::RequestReviews { pull, users, .. } => add_reviewers(gitlab, pull, users).await?,
    }
    Ok(None)
}

/// GitLab runs a line that starts with `/` as a quick action, in our name, and `/approve` is one. The reports
/// write no such line; this holds even if one did. GitLab drops carriage returns before it looks.
fn note(text: &str) -> Value {
    let text = text.replace('\r', "");
    let inert = |line: &str| if line.starts_with('/') { format!(" {line}") } else { line.to_owned() };
    json!({ "body": text.split('\n').map(inert).collect::<Vec<_>>().join("\n") })
}

async fn set_status(gitlab: &GitLab, commit: CommitId, status: &Status) -> Answer<Option<Login>> {
    let url = gitlab.url(&format!("statuses/{commit}"));
    let post = async |body: &Value, state: &str| {
        let mut body = body.clone();
        body["state"] = json!(state);
        gitlab.api.send::<wire::Created>(Method::POST, &url, Some(&body), Repeat::Never).await
    };
    let state = match status.state {
        State::Success => "success",
        State::Pending => "pending",
        State::Failure | State::Error => "failed",
    };
    let mut body = json!({ "name": status.context, "description": status.description });
    if let Some(link) = status.url.as_deref().and_then(short_enough) {
        body["target_url"] = json!(link);
    }
    let head = gitlab.head(commit);
    if let Some(pipeline) = head.and_then(|head| head.pipeline) {
        body["pipeline_id"] = json!(pipeline);
    }
    let mut posted = post(&body, state).await;
    // A fork's commit is on no branch here, and may have no pipeline here either.
    if let (Err(Failure { kind: FailureKind::Missing, .. }), Some(head)) = (&posted, head) {
        body["ref"] = json!(format!("refs/merge-requests/{}/head", head.number));
        posted = post(&body, state).await;
    }
    // A pending status cannot be made pending again, even to reword it. It has to end first.
    if posted.as_ref().is_err_and(|failure| failure.message.contains("Cannot transition")) {
        post(&body, "canceled").await?;
        posted = post(&body, state).await;
    }
    Ok(gitlab.or_own_login(posted?.author).await)
}

/// The query is what tells a later run that nothing has changed, so the path goes first.
fn short_enough(link: &str) -> Option<String> {
    let mut url: url::Url = link.parse().ok()?;
    if link.len() > MAX_LINK {
        url.set_path("");
    }
    Some(String::from(url)).filter(|link| link.len() <= MAX_LINK)
}

/// There is no review to hold them, so each comment is a thread of its own.
async fn start_threads(gitlab: &GitLab, pull: &Pull, comments: &[InlineComment]) -> Answer<()> {
    let refs = gitlab.merge_request(pull.number).await?.diff_refs;
    let Some(refs) = refs.filter(|refs| refs.head_sha.is_some_and(|head| head.0 == pull.head)) else {
        return Err(Failure::new(FailureKind::Rejected, "GitLab's diff is of another commit"));
    };
    let (url, mut rejection) = (gitlab.pull_url(pull.number, "discussions"), Ok(()));
    for InlineComment { anchor, body } in comments {
        let mut thread = note(body);
        thread["position"] = json!({
            "position_type": "text",
            "base_sha": refs.base_sha,
            "start_sha": refs.start_sha,
            "head_sha": pull.head.to_string(),
            "old_path": anchor.old_path,
            "new_path": anchor.path,
        });
        for (side, line) in [("old_line", anchor.old_line), ("new_line", anchor.new_line)] {
            if let Some(line) = line {
                thread["position"][side] = json!(line);
            }
        }
        match gitlab.api.send::<IgnoredAny>(Method::POST, &url, Some(&thread), Repeat::Never).await {
            Err(failure) if failure.kind == FailureKind::Rejected => rejection = Err(failure),
            other => drop(other?),
        }
    }
    rejection
}

/// The list is replaced as a whole. Those on it stay first, since the free tier keeps only the first.
async fn add_reviewers(gitlab: &GitLab, pull: &Pull, logins: &[Login]) -> Answer<()> {
    let accounts = try_join_all(logins.iter().map(async |login| {
        let url = with_query(gitlab.api.url(["users"]), &[("username", login.as_str())]);
        let found: Vec<wire::User> = gitlab.api.get(&url).await?;
        Answer::Ok(found.into_iter().find(|user| user.login() == *login))
    }));
    let new: Vec<_> = accounts.await?.into_iter().filter_map(|user| user?.id).collect();
    if new.is_empty() {
        return Ok(());
    }
    let present = gitlab.merge_request(pull.number).await?.reviewers;
    let mut ids: Vec<_> = present.iter().flatten().filter_map(|user| user.id).collect();
    ids.retain(|id| !new.contains(id));
    ids.extend(new);
    gitlab.api.update(Method::PUT, &gitlab.pull_url(pull.number, ""), &json!({ "reviewer_ids": ids })).await
}

#[cfg(test)]
mod tests {
    #[test]
    fn no_line_of_a_note_is_a_quick_action() {
        assert_eq!(super::note("/approve\na/b\r\n\r/merge")["body"], " /approve\na/b\n /merge");
    }
}
