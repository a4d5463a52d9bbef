//! Sorts what the rules fired on by who has to look at it, so that each thing is shown once.

use std::collections::{BTreeMap, BTreeSet};

use crate::findings::Side;
use crate::policy::Login;
use crate::verdict::{IgnoredBecause, Requirement, Trigger, Verdict, Who};

/// What a rule with no condition fires on.
static EVERYTHING: Trigger = Trigger::Fact(String::new());

/// Whose business an item is, the most pressing first.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Audience {
    /// It is forbidden.
    Author,
    /// These of the verdict's reviewers, by index.
    Reviewers(BTreeSet<usize>),
    /// It needs approval, and nobody can be named.
    Unassigned,
    /// Its rule is met, or those who are needed for it have approved this much.
    Nobody,
}

/// The items of one audience under the same rules.
pub(super) struct Group<'v> {
    /// Indexes into the requirements.
    pub rules: BTreeSet<usize>,
    /// Those whose approval was given before these items came.
    pub new_to: BTreeSet<&'v Login>,
    /// Each is the triggers of one subject, line, file or fact.
    pub items: Vec<Vec<&'v Trigger>>,
}

/// What makes triggers one item.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Key<'v> {
    /// What is forbidden of it stands apart from the rest.
    Subject {
        name: &'v str,
        is_forbidden: bool,
    },
    Line(&'v str, bool, u32),
    File(&'v str),
    /// With its rule, since it is no place that two people could both look at.
    Fact(usize, &'v str),
}

struct Item<'v> {
    triggers: Vec<&'v Trigger>,
    audience: Audience,
    rules: BTreeSet<usize>,
    new_to: BTreeSet<&'v Login>,
}

/// Groups, and the items in them, keep the verdict's order. Under one rule, what is new to someone comes first.
pub(super) fn of(verdict: &Verdict) -> BTreeMap<Audience, Vec<Group<'_>>> {
    let keys = Keys::new(verdict);
    let (mut items, mut places) = (Vec::<Item<'_>>::new(), BTreeMap::new());
    for (index, requirement) in verdict.requirements.iter().enumerate() {
        let lapses = lapses(&keys, index, requirement);
        // Many approvals may have lapsed over the same things.
        let new: BTreeMap<_, _> = lapses.values().flatten().map(|(key, trigger)| (key, *trigger)).collect();
        let triggers = match &requirement.rule.triggers[..] {
            [] => std::slice::from_ref(&EVERYTHING),
            triggers => triggers,
        };
        for trigger in triggers.iter().chain(new.into_values()) {
            let key = keys.of(index, trigger);
            let audience = audience(verdict, index, |login| {
                // A fact, such as a number of lines, is of the change as it is now.
                matches!(key, Key::Fact(..)) || lapses.get(login).is_none_or(|new| new.contains_key(&key))
            });
            let new_to =
                lapses.iter().filter(|(_, new)| new.contains_key(&key)).map(|(login, _)| *login).collect();
            let item = Item { triggers: vec![trigger], audience, rules: [index].into(), new_to };
            match places.get(&key) {
                Some(&place) => Item::merge(&mut items[place], item),
                None => {
                    places.insert(key, items.len());
                    items.push(item);
                }
            }
        }
    }

    let mut grouped: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for Item { triggers, audience, rules, new_to } in items {
        grouped.entry((audience, rules, new_to)).or_default().push(triggers);
    }
    let mut agenda: BTreeMap<Audience, Vec<Group<'_>>> = BTreeMap::new();
    for ((audience, rules, new_to), items) in grouped {
        agenda.entry(audience).or_default().push(Group { rules, new_to, items });
    }
    for groups in agenda.values_mut() {
        groups.sort_by_key(|group| (group.rules.first().copied(), group.new_to.is_empty()));
    }
    agenda
}

/// For each person whose approval of an unmet rule has lapsed, what has come since, where that can be told.
fn lapses<'v>(
    keys: &Keys<'v>,
    index: usize,
    requirement: &'v Requirement,
) -> BTreeMap<&'v Login, BTreeMap<Key<'v>, &'v Trigger>> {
    let mut lapses = BTreeMap::new();
    for ignored in requirement.ignored.iter().filter(|_| requirement.is_waiting()) {
        if let IgnoredBecause::Outdated { new, .. } = &ignored.reason
            && !new.is_empty()
        {
            lapses.insert(
                &ignored.login,
                new.iter().map(|trigger| (keys.of(index, trigger), trigger)).collect(),
            );
        }
    }
    lapses
}

fn audience(verdict: &Verdict, index: usize, is_unseen_by: impl Fn(&Login) -> bool) -> Audience {
    let requirement = &verdict.requirements[index];
    if !requirement.is_waiting() {
        return if requirement.forbidden { Audience::Author } else { Audience::Nobody };
    }
    let needed: Vec<_> =
        verdict.needed.reviewers.iter().enumerate().filter(|(_, one)| one.rules.contains(&index)).collect();
    let has_to_look = |who: &Who| if let Who::Person(login) = who { is_unseen_by(login) } else { true };
    let readers: BTreeSet<_> =
        needed.iter().filter(|(_, one)| has_to_look(&one.who)).map(|(place, _)| *place).collect();
    match (needed.is_empty(), readers.is_empty()) {
        (true, _) => Audience::Unassigned,
        (false, true) => Audience::Nobody,
        (false, false) => Audience::Reviewers(readers),
    }
}

struct Keys<'v> {
    verdict: &'v Verdict,
    forbidden: BTreeSet<usize>,
}

impl<'v> Keys<'v> {
    fn new(verdict: &'v Verdict) -> Self {
        let triggers =
            verdict.requirements.iter().filter(|rule| rule.forbidden).flat_map(|rule| &rule.rule.triggers);
        let finding =
            |trigger: &Trigger| if let Trigger::Finding(index) = trigger { Some(*index) } else { None };
        Self { verdict, forbidden: triggers.filter_map(finding).collect() }
    }

    fn of(&self, rule: usize, trigger: &'v Trigger) -> Key<'v> {
        match trigger {
            Trigger::Finding(index) => Key::Subject {
                name: &self.verdict.findings[*index].finding.subject,
                is_forbidden: self.forbidden.contains(index),
            },
            Trigger::Lines { place, .. } => Key::Line(&place.path, place.side == Side::Head, place.span.line),
            Trigger::File { path } => Key::File(path),
            Trigger::Fact(fact) => Key::Fact(rule, fact),
        }
    }
}

impl<'v> Item<'v> {
    /// It goes to the more pressing audience, or to all the reviewers of both.
    fn merge(&mut self, other: Self) {
        for trigger in other.triggers {
            if !self.triggers.contains(&trigger) {
                self.triggers.push(trigger);
            }
        }
        match (&mut self.audience, other.audience) {
            (Audience::Reviewers(ours), Audience::Reviewers(theirs)) => ours.extend(theirs),
            (ours, theirs) if *ours == theirs => {}
            (ours, theirs) => {
                if theirs < *ours {
                    (*ours, self.rules, self.new_to) = (theirs, other.rules, other.new_to);
                }
                return;
            }
        }
        self.rules.extend(other.rules);
        self.new_to.extend(other.new_to);
    }
}
