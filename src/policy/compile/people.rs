//! Compiling `groups` and `require`.

use std::collections::{BTreeMap, BTreeSet};

use super::{Compiler, items};
use crate::config;
use crate::config::file::{Group, List, Require};
use crate::policy::assignment::assign;
use crate::policy::results::Part;
use crate::policy::{Login, Permission, Team};
use crate::yaml::Node;

/// The most approvals that one rule can ask for.
const MAX_NEEDED: usize = 100;
/// The most names in all rules, with groups expanded.
const MAX_NAMES: usize = 1_000_000;

#[derive(Default)]
pub(super) struct Groups {
    by_name: BTreeMap<String, (Vec<Login>, Vec<Team>)>,
    names_used: usize,
}

impl Compiler<'_> {
    pub(super) fn define_groups(&mut self, groups: &BTreeMap<String, Group>, at: &Node) {
        for (name, at) in at.entries() {
            let Some((name, group)) = name.scalar().and_then(|name| groups.get_key_value(name)) else {
                continue;
            };
            let users = self.logins(group.users.as_ref(), at.key("users"));
            let teams = self.teams(group.teams.as_ref(), at.key("teams"));
            self.groups.by_name.insert(name.clone(), (users, teams));
        }
    }

    pub(super) fn logins(&mut self, list: Option<&List<String>>, at: &Node) -> Vec<Login> {
        items(list, at).map(|(name, at)| self.login(name, at)).collect()
    }

    fn login(&mut self, name: &str, at: &Node) -> Login {
        let login = Login::new(name);
        if name.contains('/') {
            self.error(at, format!("`{name}` is a team, not a login"), "list it under `teams`");
        } else if !is_one_name(login.as_str()) {
            self.error(at, format!("`{name}` is not a login"), "write a list of account names: `[ada, bo]`");
        }
        login
    }

    /// The users and teams of a group. `None` once the rules name too many people.
    fn expand(&mut self, group: &str, at: &Node) -> Option<(Vec<Login>, Vec<Team>)> {
        let (users, teams) = self.groups.by_name.get(group)?;
        self.groups.names_used += users.len() + teams.len();
        if self.groups.names_used > MAX_NAMES {
            self.error(at, format!("the rules name over {MAX_NAMES} people in all"), "use teams");
            return None;
        }
        Some((users.clone(), teams.clone()))
    }

    fn teams(&mut self, list: Option<&List<String>>, at: &Node) -> Vec<Team> {
        let team = |(name, at): (&String, &Node)| {
            let team = Team::new(name);
            if !team.as_str().split('/').all(is_one_name) {
                self.error(at, format!("`{name}` is not a team"), "write it as `organisation/team`");
            }
            team
        };
        items(list, at).map(team).collect()
    }

    pub(super) fn parts(&mut self, require: &List<Require>, at: &Node) -> Vec<Part> {
        self.refuse_empty(&require.0, at);
        let errors = self.errors.len();
        let parts: Vec<_> = items(Some(require), at).map(|(part, at)| self.part(part, at)).collect();
        if self.errors.len() > errors {
            return parts;
        }
        if parts.iter().map(|part| part.needed).sum::<usize>() > MAX_NEEDED {
            self.error(at, format!("a rule can ask for at most {MAX_NEEDED} approvals"), "lower `count`");
        } else if !can_be_met(&parts) {
            let message = "these parts can never all be met, since each needs different people";
            self.error(at, message, "list more people, or lower a `count`");
        }
        parts
    }

    fn part(&mut self, part: &Require, at: &Node) -> Part {
        let errors = self.errors.len();
        let mut users = self.logins(part.users.as_ref(), at.key("users"));
        let mut teams = self.teams(part.teams.as_ref(), at.key("teams"));
        for (name, at) in items(part.groups.as_ref(), at.key("groups")) {
            if self.has_given_up() {
                break;
            }
            if !self.groups.by_name.contains_key(name) {
                let help = match self.groups.by_name.len() {
                    0 => "define it under `groups`".to_owned(),
                    _ => config::choices(name, self.groups.by_name.keys().map(String::as_str)),
                };
                self.error(at, format!("unknown group `{name}`"), help);
                continue;
            }
            let Some((more_users, more_teams)) = self.expand(name, at) else { break };
            users.extend(more_users);
            teams.extend(more_teams);
        }
        let users: Vec<_> = BTreeSet::from_iter(users).into_iter().collect();
        let teams: Vec<_> = BTreeSet::from_iter(teams).into_iter().collect();

        let needed = part.count.unwrap_or(1) as usize;
        let is_listed = part.users.is_some() || part.teams.is_some() || part.groups.is_some();
        if needed == 0 {
            self.error(at.key("count"), "`count` must be at least 1", "to inform only, remove `require`");
        } else if is_listed && teams.is_empty() && users.len() < needed && self.errors.len() == errors {
            let message = format!("a count of {needed} can never be met by a list of {}", users.len());
            self.error(at.key("count"), message, "list more people, or lower `count`");
        }
        let mut permission = part.permission.map(Permission::from);
        if !is_listed && permission.is_some_and(|permission| permission < Permission::Write) {
            let message = "with no list of people, write access is needed all the same";
            self.warn(at.key("permission"), message, "list `users`, `teams` or `groups`");
        }
        if !is_listed {
            permission = permission.max(Some(Permission::Write));
        }
        let mut compiled =
            Part { needed, users, teams, permission, ask: Vec::new(), approved_by: Vec::new() };
        if let Some(names) = &part.ask {
            compiled.ask = self.ask(names, at.key("ask"), &compiled);
        }
        compiled
    }

    /// Those of `names` who may count for `part`, in order and each once. A group's name stands for its users.
    fn ask(&mut self, names: &List<String>, at: &Node, part: &Part) -> Vec<Login> {
        self.refuse_empty(&names.0, at);
        let (mut ask, mut seen) = (Vec::new(), BTreeSet::new());
        for (name, at) in items(Some(names), at) {
            let logins = if self.groups.by_name.contains_key(name) {
                let Some((users, _)) = self.expand(name, at) else { break };
                users
            } else if name.contains('/') {
                self.error(at, format!("`{name}` is a team, not a login"), "name some of its members");
                continue;
            } else {
                vec![self.login(name, at)]
            };
            if logins.is_empty() {
                self.warn(at, &format!("the group `{name}` has no `users` to ask"), "name people by login");
            }
            let (eligible, others): (Vec<_>, Vec<_>) =
                logins.into_iter().partition(|login| may_count(login, part));
            if let Some(login) = others.first() {
                let message = format!("an approval by `{login}` can never count here, so they are not asked");
                self.warn(at, &message, "add them to `users`, or take them out of `ask`");
            }
            ask.extend(eligible.into_iter().filter(|login| seen.insert(login.clone())));
        }
        ask
    }
}

fn is_one_name(name: &str) -> bool {
    !name.is_empty() && !name.contains(|char: char| char.is_whitespace() || matches!(char, ',' | '@' | '*'))
}

/// Whether the policy names everyone who can meet a part. Only the forge knows a team's members.
fn is_closed(part: &Part) -> bool {
    part.teams.is_empty() && !part.users.is_empty()
}

fn may_count(login: &Login, part: &Part) -> bool {
    !is_closed(part) || part.users.binary_search(login).is_ok()
}

/// A team may have any number of members, so only the parts that list all their people are tried.
fn can_be_met(parts: &[Part]) -> bool {
    let closed: Vec<_> = parts.iter().filter(|part| is_closed(part)).collect();
    let mut fits: BTreeMap<&Login, Vec<usize>> = BTreeMap::new();
    for (index, part) in closed.iter().enumerate() {
        part.users.iter().for_each(|user| fits.entry(user).or_default().push(index));
    }
    let needed: Vec<_> = closed.iter().map(|part| part.needed).collect();
    let seated = assign(&needed, &fits.into_values().collect::<Vec<_>>());
    seated.iter().zip(needed).all(|(people, needed)| people.len() >= needed)
}
