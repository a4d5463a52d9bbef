//! Each write as GitHub takes it.

use http::Method;
use serde_json::{Value, json};

use super::{GitHub, threads, wire};
use crate::forge::api::Repeat;
use crate::forge::{Answer, InlineComment, Write};
use crate::policy::{Login, Team};
use crate::report::escape;

pub(super) async fn carry_out(github: &GitHub, write: &Write<'_>) -> Answer<Option<Login>> {
    match write {
        Write::Status { commit, status } => {
            let mut body = json!({ "state": status.state.name(), "context": status.context, "description": status.description });
            if let Some(url) = &status.url {
                body["target_url"] = json!(url);
            }
            return create(github, &format!("statuses/{commit}"), &body).await;
        }
        Write::Comment { pull, body } => {
            return create(github, &format!("issues/{}/comments", pull.number), &json!({ "body": body }))
                .await;
        }
        Write::Review { pull, body, comments } => {
            let comments: Vec<_> = comments.iter().map(on_line).collect();
            let body = json!({ "commit_id": pull.head.to_string(), "event": "COMMENT", "body": body, "comments": comments });
            return create(github, &format!("pulls/{}/reviews", pull.number), &body).await;
        }
        Write::Edit { comment, body, .. } => {
            edit(github, &format!("issues/comments/{}", comment.id), body).await?
        }
        Write::Delete { comment, .. } => {
            github.api.delete(&github.url(&format!("issues/comments/{}", comment.id))).await?
        }
        Write::DeleteInline { comment, .. } => {
            github.api.delete(&github.url(&format!("pulls/comments/{}", comment.id))).await?
        }
        Write::EditInline { pull, comment, body, resolve } => {
            edit(github, &format!("pulls/comments/{}", comment.id), body).await?;
            // The comment now says how things stand. Folding its thread takes more than some tokens may do.
            if let Some(resolved) = *resolve
                && let Err(failure) = threads::set_resolved(github, pull, comment, resolved).await
            {
                tracing::info!("the thread is left as it is: {}", escape::line(&failure.message));
            }
        }
        Write::RequestReviews { pull, users, teams } => {
            // Only the owner's teams can be asked, and by their last name alone.
            let prefix = format!("{}/", github.owner.to_lowercase());
            let teams: Vec<_> =
                teams.iter().map(Team::as_str).filter_map(|team| team.strip_prefix(&prefix)).collect();
            let users: Vec<_> = users.iter().map(Login::as_str).collect();
            if !users.is_empty() || !teams.is_empty() {
                let body = json!({ "reviewers": users, "team_reviewers": teams });
                create(github, &format!("pulls/{}/requested_reviewers", pull.number), &body).await?;
            }
        }
    }
    Ok(None)
}

async fn create(github: &GitHub, path: &str, body: &Value) -> Answer<Option<Login>> {
    let created: wire::Created =
        github.api.send(Method::POST, &github.url(path), Some(body), Repeat::Never).await?;
    Ok(created.by())
}

async fn edit(github: &GitHub, path: &str, body: &str) -> Answer<()> {
    github.api.update(Method::PATCH, &github.url(path), &json!({ "body": body })).await
}

fn on_line(InlineComment { anchor, body }: &InlineComment) -> Value {
    let side = if anchor.new_line.is_some() { "RIGHT" } else { "LEFT" };
    json!({ "path": anchor.path, "side": side, "line": anchor.new_line.or(anchor.old_line), "body": body })
}
