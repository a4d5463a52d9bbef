//! Teams and access. Gitea tells less of them to a token with less access.

use std::collections::BTreeSet;

use futures_util::future::try_join_all;

use super::{Gitea, wire};
use crate::forge::{Answer, Failure, FailureKind};
use crate::policy::{Login, Permission, Team};

pub(super) async fn team_members(gitea: &Gitea, team: &Team) -> Answer<BTreeSet<Login>> {
    let (organisation, name) = team.as_str().split_once('/').unwrap_or((&gitea.owner, team.as_str()));
    let teams: Vec<wire::Team> = gitea.list(gitea.api.url(["orgs", organisation, "teams"])).await?;
    let found = teams.iter().find(|team| team.name.eq_ignore_ascii_case(name));
    members(gitea, found.ok_or_else(|| Failure::new(FailureKind::Missing, "there is no such team"))?).await
}

async fn members(gitea: &Gitea, team: &wire::Team) -> Answer<BTreeSet<Login>> {
    logins(gitea, gitea.api.url(["teams", &team.id.to_string(), "members"])).await
}

async fn logins(gitea: &Gitea, url: url::Url) -> Answer<BTreeSet<Login>> {
    Ok(gitea.list::<wire::User>(url).await?.iter().map(|user| Login::new(&user.login)).collect())
}

pub(super) async fn permission(gitea: &Gitea, login: &Login) -> Answer<Permission> {
    match exact_permission(gitea, login).await {
        // Gitea marks a review official if its author could push, or is on the branch's list of approvers.
        // That is how things stood then, so they must also still be among those who can be assigned.
        Err(failure) if failure.is_refusal() => {
            let is_official = gitea.official.borrow().contains(login);
            let may_write = is_official && logins(gitea, gitea.url("assignees")).await?.contains(login);
            Ok(if may_write { Permission::Write } else { Permission::None })
        }
        other => other,
    }
}

/// Only the repository's administrators may ask, and only a team's members or owners may list it.
async fn exact_permission(gitea: &Gitea, login: &Login) -> Answer<Permission> {
    let access: wire::Access =
        gitea.api.get(&gitea.url(&format!("collaborators/{login}/permission"))).await?;
    let level = wire::level(&access.permission);
    if level >= Permission::Write {
        return Ok(level);
    }
    // That answer leaves out a team whose access is set unit by unit.
    let teams: Vec<wire::Team> = match gitea.list(gitea.url("teams")).await {
        // The owner is a person, and so has none.
        Err(failure) if failure.kind == FailureKind::Rejected => Vec::new(),
        other => other?,
    };
    let writers =
        try_join_all(teams.iter().filter(|team| team.may_push()).map(|team| members(gitea, team))).await?;
    Ok(if writers.iter().any(|team| team.contains(login)) { Permission::Write } else { level })
}
