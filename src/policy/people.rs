//! People, what is known of them, and their reviews.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use super::results::Part;
use crate::config::file::Access;
use crate::git::{CommitId, MergeBases};

/// An account's name, without `@`. Case is kept for display and ignored in comparisons.
#[derive(Debug, Clone)]
pub struct Login(String);

impl Login {
    pub fn new(name: &str) -> Self {
        Self(name.trim().trim_start_matches('@').to_owned())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    fn folded(&self) -> impl Iterator<Item = u8> {
        self.0.bytes().map(|byte| byte.to_ascii_lowercase())
    }
}

impl Ord for Login {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        self.folded().cmp(other.folded())
    }
}

impl PartialOrd for Login {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Login {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Login {}

impl fmt::Display for Login {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

/// A forge's team or group, as `organisation/team` in lower case.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Team(String);

impl Team {
    pub fn new(name: &str) -> Self {
        Self(name.trim().trim_start_matches('@').to_lowercase())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Team {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

/// Access to the repository, lowest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Permission {
    None,
    Read,
    Triage,
    Write,
    Maintain,
    Admin,
}

impl From<Access> for Permission {
    fn from(access: Access) -> Self {
        match access {
            Access::Read => Self::Read,
            Access::Triage => Self::Triage,
            Access::Write => Self::Write,
            Access::Maintain => Self::Maintain,
            Access::Admin => Self::Admin,
        }
    }
}

impl fmt::Display for Permission {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

/// What the forge says of people. A team or login that is left out is unknown, not empty.
#[derive(Debug, Clone, Default)]
pub struct Directory {
    /// Each team's members. It is enough to list those who reviewed.
    pub teams: BTreeMap<Team, BTreeSet<Login>>,
    pub permissions: BTreeMap<Login, Permission>,
}

impl Directory {
    /// Whether this person's approval can count for a part. The error says what is not known.
    pub(super) fn admits(&self, login: &Login, part: &Part) -> Result<bool, String> {
        self.admits_with(login, self.permissions.get(login).copied(), part)
    }

    pub(super) fn admits_with(
        &self,
        login: &Login,
        permission: Option<Permission>,
        part: &Part,
    ) -> Result<bool, String> {
        let members = |team| self.teams.get(team);
        let is_listed = part.is_open_to_anyone()
            || part.users.binary_search(login).is_ok()
            || part.teams.iter().any(|team| members(team).is_some_and(|members| members.contains(login)));
        let unknown_team = part.teams.iter().find(|team| members(team).is_none()).filter(|_| !is_listed);
        match (part.permission, permission, unknown_team) {
            _ if !is_listed && unknown_team.is_none() => Ok(false),
            (Some(needed), Some(has), _) if has < needed => Ok(false),
            (_, _, Some(team)) => Err(format!("whether `{login}` is in the team `{team}`")),
            (Some(_), None, _) => Err(format!("the permission of `{login}`")),
            _ => Ok(true),
        }
    }
}

/// A review that takes a position. Lists of them are oldest first; mere comments are left out.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Review {
    pub by: Login,
    pub state: ReviewState,
    pub reviewed: Reviewed,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ReviewState {
    Approved,
    ChangesRequested,
    Dismissed,
}

/// What the reviewer had before them.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Reviewed {
    /// The revision under evaluation.
    Head,
    /// An earlier commit, and its merge bases with the target branch.
    Commit { head: CommitId, bases: MergeBases },
    /// A change to another target branch.
    OtherTarget,
    /// A commit that cannot be named or fetched, and why.
    Unavailable(String),
}
