//! Teams and access. Gitea tells less of them to a token with less access.

use std::collections::BTreeSet;

use futures_util::future::try_join_all;
use tokio::sync::OnceCell;

use super::{Gitea, wire};
use crate::forge::failure::unless_refused;
use crate::forge::{Answer, Failure, FailureKind};
use crate::policy::{Login, Permission, Team};
use crate::report::escape;

/// The lists that everyone's access is worked out from, each read once.
#[derive(Default)]
pub(super) struct Roster {
    assignable: OnceCell<BTreeSet<Login>>,
    teams: OnceCell<Option<Vec<Listed>>>,
}

/// A team that has the repository.
struct Listed {
    team: wire::Team,
    /// Only a team's members and the organisation's owners may list them.
    members: Option<BTreeSet<Login>>,
}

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

/// Whether Gitea calls a review official is no help: a branch's list of approvers may hold readers, and leave
/// out writers.
pub(super) async fn permission(gitea: &Gitea, login: &Login) -> Answer<Option<Permission>> {
    // Only the repository's administrators may ask, and the answer leaves out a team whose access is set unit by unit.
    let access =
        gitea.api.get::<wire::Access>(&gitea.url(&format!("collaborators/{login}/permission"))).await;
    let told = unless_refused(access)?.map(|access| wire::level(&access.permission));
    if told >= Some(Permission::Write) {
        return Ok(told);
    }
    // Those who can be assigned are the writers, and the members of teams that may do less.
    let Roster { assignable, teams } = &gitea.roster;
    if !assignable.get_or_try_init(|| logins(gitea, gitea.url("assignees"))).await?.contains(login) {
        return Ok(told.or(Some(Permission::None)));
    }
    let level = teams
        .get_or_try_init(|| listed_teams(gitea))
        .await?
        .as_ref()
        .and_then(|all| by_teams(login, told, all));
    if level.is_none() {
        tracing::warn!(
            "Gitea does not tell this token whether {} may write: add its account to the repository's teams, or to the owners",
            escape::line(login.as_str())
        );
    }
    Ok(level)
}

/// The access of someone who can be assigned.
fn by_teams(login: &Login, told: Option<Permission>, teams: &[Listed]) -> Option<Permission> {
    let has = |listed: &Listed| listed.members.as_ref().map(|members| members.contains(login));
    let (writers, others): (Vec<_>, Vec<_>) = teams.iter().partition(|listed| listed.team.may_push());
    if writers.iter().any(|team| has(team) == Some(true))
        || others.iter().all(|team| has(team) == Some(false))
    {
        return Some(Permission::Write);
    }
    told.filter(|_| {
        writers.iter().all(|listed| listed.members.is_some() || listed.team.level() >= Permission::Write)
    })
}

async fn listed_teams(gitea: &Gitea) -> Answer<Option<Vec<Listed>>> {
    let teams: Vec<wire::Team> = match gitea.list(gitea.url("teams")).await {
        // The owner is a person, and so has none.
        Err(failure) if failure.kind == FailureKind::Rejected => Vec::new(),
        Err(failure) if failure.is_refusal() => return Ok(None),
        other => other?,
    };
    let with_members =
        async |team| Ok(Listed { members: unless_refused(members(gitea, &team).await)?, team });
    try_join_all(teams.into_iter().map(with_members)).await.map(Some)
}
