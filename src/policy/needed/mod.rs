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
    let seats: Vec<_> = waiting.iter().map(|(_, rule)| seats(rule, &candidates, author, directory)).collect();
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
fn seats(
    rule: &Requirement,
    candidates: &[Candidate<'_>],
    author: Option<&Login>,
    directory: &Directory,
) -> Seats {
    let pool = Pool::new(rule, candidates, author, directory);
    let parts = 0..rule.parts.len();
    let among = |is_welcome: &dyn Fn(&Candidate<'_>, usize) -> bool| {
        let of_approver = |login: &&Login| {
            let fits =
                |part: &Part| part.approved_by.contains(login) || directory.admits(login, part) == Ok(true);
            parts.clone().filter(|&part| fits(&rule.parts[part])).collect()
        };
        let of_candidate = |candidate: &Candidate<'_>| -> Vec<usize> {
            parts.clone().filter(|&part| pool.fits(candidate, part) && is_welcome(candidate, part)).collect()
        };
        Seats {
            needed: rule.parts.iter().map(|part| part.needed).collect(),
            approvers: pool.approvers.iter().map(of_approver).collect(),
            candidates: candidates
                .iter()
                .map(of_candidate)
                .enumerate()
                .filter(|(_, parts)| !parts.is_empty())
                .collect(),
        }
    };
    let all = among(&|_, _| true);
    let most = all.fill(|_| true).0;
    let narrower = [
        among(&|one, part| pool.is_asked_first(one, part)),
        among(&|one, part| pool.is_reachable(one, part)),
    ];
    narrower.into_iter().find(|seats| seats.fill(|_| true).0 == most).unwrap_or(all)
}

/// What tells, for one rule, whether a candidate comes into question for a part, which is given by its index.
struct Pool<'a> {
    parts: &'a [Part],
    directory: &'a Directory,
    approvers: BTreeSet<&'a Login>,
    /// Those whose approval has lapsed, or who have requested changes.
    involved: BTreeSet<&'a Login>,
    /// Each part's `ask`.
    asked: Vec<BTreeSet<&'a Login>>,
    /// How many members each known team has who are not the author, have not approved, and are no candidate by name.
    spare_members: BTreeMap<&'a Team, usize>,
}

impl<'a> Pool<'a> {
    fn new(
        rule: &'a Requirement,
        candidates: &[Candidate<'_>],
        author: Option<&Login>,
        directory: &'a Directory,
    ) -> Self {
        let approvers: BTreeSet<_> = rule.parts.iter().flat_map(|part| &part.approved_by).collect();
        let is_spare = |login: &&Login| {
            Some(*login) != author
                && !approvers.contains(login)
                && candidates.binary_search(&Candidate::Person(login)).is_err()
        };
        let spare_members = directory
            .teams
            .iter()
            .map(|(team, members)| (team, members.iter().filter(is_spare).count()))
            .collect();
        Self {
            parts: &rule.parts,
            directory,
            involved: rule.lapsed().chain(&rule.held_by).collect(),
            asked: rule.parts.iter().map(|part| part.ask.iter().collect()).collect(),
            approvers,
            spare_members,
        }
    }

    fn fits(&self, candidate: &Candidate<'_>, index: usize) -> bool {
        let part = &self.parts[index];
        match *candidate {
            Candidate::Person(login) if self.approvers.contains(login) => false,
            // What is not known is taken from the policy, which names them here.
            Candidate::Person(login) => self.directory.admits(login, part).unwrap_or_else(|_| {
                part.users.binary_search(login).is_ok() || self.asked[index].contains(login)
            }),
            Candidate::Member(team, permission, copy) => {
                let exists = self.spare_members.get(team).is_none_or(|spare| copy < *spare);
                exists
                    && (part.teams.contains(team) || part.is_open_to_anyone())
                    && permission >= part.permission
            }
            Candidate::Anyone(permission, _) => part.is_open_to_anyone() && permission >= part.permission,
        }
    }

    /// A forge takes no request for a stranger, such as someone who has left and is still in the policy.
    fn is_reachable(&self, candidate: &Candidate<'_>, part: usize) -> bool {
        match *candidate {
            Candidate::Person(login)
                if !self.asked[part].contains(login) && !self.involved.contains(login) =>
            {
                self.directory.permissions.get(login).is_none_or(|has| *has > Permission::Read)
            }
            _ => true,
        }
    }

    fn is_asked_first(&self, candidate: &Candidate<'_>, part: usize) -> bool {
        match *candidate {
            _ if self.asked[part].is_empty() => self.is_reachable(candidate, part),
            Candidate::Person(login) => self.asked[part].contains(login) || self.involved.contains(login),
            _ => false,
        }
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
