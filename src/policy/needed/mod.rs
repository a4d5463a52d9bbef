//! The fewest people who can still finish a review. This only advises: anyone who is eligible still counts.

mod search;

use std::collections::{BTreeMap, BTreeSet};

use super::results::{Needed, Part, Requirement, Reviewer, Who};
use super::{Directory, Login, Permission, Team};
use search::Seats;

/// With more approvals than this still missing, nobody is singled out.
const MAX_OPEN_SEATS: usize = 100;

/// Among sets of one size, these say which is named. Someone whose approval has lapsed has the least to read.
const COST_OF_LAPSED: usize = 0;
const COST_OF_ASKED: usize = 1_000;
const COST_OF_LISTED: usize = 1_000_000;
const COST_OF_UNNAMED: usize = 10_000_000;

/// A person, or one of several unnamed people who are all alike.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Candidate<'a> {
    Person(&'a Login),
    Member(&'a Team, Option<Permission>, usize),
    Anyone(Option<Permission>, usize),
}

/// `directory` may be incomplete. A listed person whose access is not in it is taken to have enough.
pub fn who_is_needed(requirements: &[Requirement], author: Option<&Login>, directory: &Directory) -> Needed {
    let waiting: Vec<_> = requirements.iter().enumerate().filter(|(_, rule)| rule.is_waiting()).collect();
    let open_seats = waiting.iter().flat_map(|(_, rule)| &rule.parts).map(Part::missing);
    if open_seats.fold(0, usize::saturating_add) > MAX_OPEN_SEATS {
        return Needed::default();
    }
    let (candidates, costs): (Vec<_>, Vec<_>) = candidates(&waiting, author).into_iter().unzip();
    let holds = |rule: &Requirement, candidate: usize| matches!(candidates[candidate], Candidate::Person(login) if rule.held_by.contains(login));
    let holders = (0..candidates.len()).map(|one| waiting.iter().any(|(_, rule)| holds(rule, one))).collect();
    let seats: Vec<_> = waiting.iter().map(|(_, rule)| seats(rule, &candidates, directory)).collect();
    let chosen = search::fewest(&seats, &costs, holders);

    let (mut rules_of, mut stuck) = (BTreeMap::<usize, Vec<usize>>::new(), Vec::new());
    for (&(index, rule), seats) in waiting.iter().zip(&seats) {
        let (filled, taken) = seats.fill(|candidate| chosen[candidate]);
        let holders = (0..candidates.len()).filter(|&one| chosen[one] && holds(rule, one));
        for candidate in taken.into_iter().chain(holders).collect::<BTreeSet<_>>() {
            rules_of.entry(candidate).or_default().push(index);
        }
        if filled < seats.needed.iter().sum() {
            stuck.push(index);
        }
    }
    let mut reviewers = Vec::new();
    for (candidate, rules) in rules_of {
        add(&mut reviewers, &candidates[candidate], rules);
    }
    reviewers.sort_by_key(|one| (!matches!(one.who, Who::Person(_)), std::cmp::Reverse(one.rules.len())));
    Needed { reviewers, stuck }
}

/// Everyone who might be named, with what it costs to name them.
fn candidates<'a>(
    waiting: &[(usize, &'a Requirement)],
    author: Option<&Login>,
) -> BTreeMap<Candidate<'a>, usize> {
    let mut costs = BTreeMap::new();
    let mut offer = |candidate: Candidate<'a>, cost: usize| {
        if !matches!(candidate, Candidate::Person(login) if Some(login) == author) {
            costs.entry(candidate).and_modify(|known: &mut usize| *known = cost.min(*known)).or_insert(cost);
        }
    };
    for (_, rule) in waiting {
        for login in rule.lapsed().chain(&rule.held_by) {
            offer(Candidate::Person(login), COST_OF_LAPSED);
        }
        let open_seats = rule.parts.iter().map(Part::missing).sum();
        for part in &rule.parts {
            for (place, login) in part.ask.iter().enumerate() {
                offer(Candidate::Person(login), COST_OF_ASKED + place);
            }
            for (place, login) in part.users.iter().enumerate() {
                offer(Candidate::Person(login), COST_OF_LISTED + place);
            }
            for copy in 0..open_seats {
                for team in &part.teams {
                    offer(Candidate::Member(team, part.permission, copy), COST_OF_UNNAMED + copy);
                }
                if part.is_open_to_anyone() {
                    offer(Candidate::Anyone(part.permission, copy), COST_OF_UNNAMED + copy);
                }
            }
        }
    }
    costs
}

/// Who may take which part. Fewer people than are eligible come into question, as long as they can finish the rule.
fn seats(rule: &Requirement, candidates: &[Candidate<'_>], directory: &Directory) -> Seats {
    let approvers: Vec<_> = rule.parts.iter().flat_map(|part| &part.approved_by).collect();
    let parts_where = |fits: &dyn Fn(&Part) -> bool| -> Vec<usize> {
        (0..rule.parts.len()).filter(|&part| fits(&rule.parts[part])).collect()
    };
    let among = |is_welcome: &dyn Fn(&Candidate<'_>, &Part) -> bool| {
        let of_approver = |login: &&Login| {
            parts_where(&|part| part.approved_by.contains(login) || directory.admits(login, part) == Ok(true))
        };
        let of_candidate = |candidate: &Candidate<'_>| match candidate {
            Candidate::Person(login) if approvers.contains(login) => Vec::new(),
            _ => parts_where(&|part| fits(candidate, part, directory) && is_welcome(candidate, part)),
        };
        Seats {
            needed: rule.parts.iter().map(|part| part.needed).collect(),
            approvers: approvers.iter().map(of_approver).collect(),
            candidates: candidates
                .iter()
                .map(of_candidate)
                .enumerate()
                .filter(|(_, parts)| !parts.is_empty())
                .collect(),
        }
    };
    let is_involved = |login: &Login| rule.lapsed().chain(&rule.held_by).any(|other| other == login);
    // A forge takes no request for a stranger, such as someone who has left and is still in the policy.
    let is_reachable = |candidate: &Candidate<'_>, part: &Part| match candidate {
        Candidate::Person(login) if !part.ask.contains(login) && !is_involved(login) => {
            directory.permissions.get(login).is_none_or(|has| *has > Permission::Read)
        }
        _ => true,
    };
    let is_asked_first = |candidate: &Candidate<'_>, part: &Part| match candidate {
        _ if part.ask.is_empty() => is_reachable(candidate, part),
        Candidate::Person(login) => part.ask.contains(login) || is_involved(login),
        _ => false,
    };
    let all = among(&|_, _| true);
    let most = all.fill(|_| true).0;
    let narrower = [among(&is_asked_first), among(&is_reachable)];
    narrower.into_iter().find(|seats| seats.fill(|_| true).0 == most).unwrap_or(all)
}

fn fits(candidate: &Candidate<'_>, part: &Part, directory: &Directory) -> bool {
    match *candidate {
        // What is not known is taken from the policy, which names them here.
        Candidate::Person(login) => directory
            .admits(login, part)
            .unwrap_or_else(|_| part.users.binary_search(login).is_ok() || part.ask.contains(login)),
        Candidate::Member(team, permission, _) => {
            (part.teams.contains(team) || part.is_open_to_anyone()) && permission >= part.permission
        }
        Candidate::Anyone(permission, _) => part.is_open_to_anyone() && permission >= part.permission,
    }
}

/// Unnamed people of one kind are counted together.
fn add(reviewers: &mut Vec<Reviewer>, candidate: &Candidate<'_>, rules: Vec<usize>) {
    let who = match *candidate {
        Candidate::Person(login) => Who::Person(login.clone()),
        Candidate::Member(team, permission, _) => Who::Member(team.clone(), permission),
        Candidate::Anyone(permission, _) => Who::Anyone(permission.unwrap_or(Permission::Write)),
    };
    match reviewers.iter_mut().find(|known| known.who == who) {
        None => reviewers.push(Reviewer { who, count: 1, rules }),
        Some(known) => {
            known.count += 1;
            known.rules =
                known.rules.iter().copied().chain(rules).collect::<BTreeSet<_>>().into_iter().collect();
        }
    }
}
