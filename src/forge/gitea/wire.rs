//! Gitea's replies, where they differ from GitHub's.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::Value;

use crate::forge::github::wire as github;
pub use crate::forge::github::wire::{Comment, Commit, Created, Repository, Sha, Status, User};
use crate::forge::{self, Diff, Seen};
use crate::policy::{self, Login, Permission, ReviewState};

#[derive(Deserialize)]
pub struct Pull {
    #[serde(flatten)]
    common: github::Pull,
    /// Older versions list a team as null.
    requested_reviewers: Option<Vec<Option<User>>>,
    requested_reviewers_teams: Option<Vec<Team>>,
}

impl Pull {
    pub fn into_neutral(self, home: &str, owner: &str) -> forge::Pull {
        let users = self.requested_reviewers.into_iter().flatten().flatten();
        let teams = self.requested_reviewers_teams.into_iter().flatten();
        forge::Pull {
            requested_users: users.map(|user| Login::new(&user.login)).collect(),
            requested_teams: teams.map(|team| policy::Team::new(&format!("{owner}/{}", team.name))).collect(),
            ..self.common.into_neutral(home, owner)
        }
    }
}

/// An entry of a list of pull requests. Where Gitea cannot find one's head, it lists null or an empty id.
#[derive(Deserialize)]
#[serde(try_from = "Value")]
pub struct Listed(pub Option<Pull>);

impl TryFrom<Value> for Listed {
    type Error = serde_json::Error;

    fn try_from(entry: Value) -> Result<Self, Self::Error> {
        if entry["head"]["sha"] == "" { Ok(Self(None)) } else { serde_json::from_value(entry).map(Self) }
    }
}

#[derive(Deserialize)]
pub struct Branch {
    pub commit: Tip,
}

#[derive(Deserialize)]
pub struct Tip {
    pub id: Sha,
}

#[derive(Deserialize)]
pub struct Review {
    pub id: u64,
    user: Option<User>,
    pub state: String,
    /// Empty when it is unknown.
    commit_id: Option<String>,
    submitted_at: Option<Timestamp>,
    #[serde(default)]
    dismissed: bool,
    #[serde(default)]
    pub comments_count: u64,
}

impl Review {
    pub fn into_neutral(self) -> Option<forge::Review> {
        let state = match self.state.as_str() {
            "APPROVED" | "REQUEST_CHANGES" if self.dismissed => ReviewState::Dismissed,
            "APPROVED" => ReviewState::Approved,
            "REQUEST_CHANGES" => ReviewState::ChangesRequested,
            _ => return None,
        };
        let commit = self.commit_id.and_then(|digits| digits.parse().ok());
        let seen =
            commit.map_or_else(|| Seen::Unknown("the review names no commit".to_owned()), Seen::Commit);
        Some(forge::Review {
            id: self.id,
            by: Login::new(&self.user?.login),
            state,
            at: self.submitted_at,
            seen,
        })
    }
}

/// An entry of the timeline. Ids rise with time.
#[derive(Deserialize)]
pub struct Event {
    pub id: u64,
    #[serde(rename = "type")]
    pub kind: String,
    pub review_id: Option<u64>,
}

#[derive(Deserialize)]
pub struct Team {
    pub id: u64,
    pub name: String,
    permission: Option<String>,
    units_map: Option<BTreeMap<String, String>>,
}

impl Team {
    /// Its access as a whole, which is all that a member's `permission` reflects.
    pub fn level(&self) -> Permission {
        level(self.permission.as_deref().unwrap_or_default())
    }

    pub fn may_push(&self) -> bool {
        let code = self.units_map.as_ref().and_then(|units| units.get("repo.code"));
        self.level() == Permission::Admin || code.is_some_and(|name| level(name) >= Permission::Write)
    }
}

#[derive(Deserialize)]
pub struct Access {
    pub permission: String,
}

/// Gitea has nothing between write and admin.
pub fn level(name: &str) -> Permission {
    match name {
        "owner" | "admin" => Permission::Admin,
        "write" => Permission::Write,
        "read" => Permission::Read,
        _ => Permission::None,
    }
}

/// The accounts behind the tokens of workflows. Nobody can take these names.
pub fn comment(comment: Comment) -> Option<forge::Comment> {
    let comment = comment.into_neutral()?;
    let by_bot = matches!(comment.author.as_str(), "gitea-actions" | "forgejo-actions");
    Some(forge::Comment { by_bot, ..comment })
}

/// Reads the output of `git diff`. A file whose name git has to quote is left out, and so gets no comment.
pub fn diff(text: &str) -> Diff {
    let mut diff = Diff::default();
    for file in text.split("\ndiff --git ") {
        let Some(start) = file.find("\n@@") else { continue };
        let name = |prefix| {
            file[..start].lines().find_map(|line| Some(line.strip_prefix(prefix)?.trim_end_matches('\t')))
        };
        let (old, new): (Option<&str>, _) = (name("--- a/"), name("+++ b/"));
        if let Some(path) = new.or(old) {
            diff.add(path, old, Some(&file[start..]));
        }
    }
    diff
}
