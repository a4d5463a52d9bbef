//! Comparing two APIs name by name. One change to an object with many names is one finding.

mod bases;
mod branches;
mod compared;
mod doubts;
mod handed_out;
mod imports;
mod names;
mod presence;
mod witness;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

pub(super) use bases::{PublicClasses, names_to_read};
pub(super) use doubts::unreadable;
pub(super) use imports::finding as of_import;

use super::catalogue::api;
use super::difference::Difference;
use super::signature::ParamChange;
use super::{Finding, Place};
use crate::sources::Sources;
use crate::surface::api::{Api, parent};
use crate::text::Span;
use compared::Comparer;
use handed_out::Routes;
use names::NamePair;

pub(super) fn compare(base: &Api, head: &Api, sources: &Sources) -> Vec<Finding> {
    let public_classes = PublicClasses::of(base, head);
    let comparer = Comparer::new(&sources.python, &public_classes);
    let mut pairs = names::pairs(base, head, &comparer);
    pairs.extend(
        Routes { apis: [base, head], comparer: &comparer, public_classes: &public_classes }.members(&pairs),
    );
    let renames = presence::renames(&pairs);
    let successors: BTreeSet<&str> = renames.values().map(|pair| pair.name.as_str()).collect();
    let mut found = Vec::new();
    for pair in &pairs {
        let mut own = Vec::new();
        match (pair.old, pair.new) {
            (Some(old), Some(new)) => {
                for [old, new] in branches::counterparts(old, new) {
                    let differences = comparer.differences(&pair.name, old, new);
                    found.extend(differences.into_iter().map(|difference| (pair, difference)));
                }
                own.extend(branches::lost_somewhere(old, new, sources.python.supported_by(&pair.name)));
                own.extend(presence::no_longer_public(pair, [old, new], head));
                own.extend(presence::only_hinted([old, new]));
                own.extend(presence::left_to_getter(pair, old, [base, head]));
            }
            (Some(old), None) => own.extend(presence::removal(
                pair,
                old,
                renames.get(pair.name.as_str()).copied(),
                [base, head],
            )),
            (None, Some(new)) if !successors.contains(pair.name.as_str()) => {
                own.extend(presence::addition(pair, new, head))
            }
            _ => {}
        }
        found.extend(own.into_iter().map(|difference| (pair, Arc::new(difference))));
    }
    found.retain(|(pair, difference)| handed_out::matters(pair, difference.rule));
    let has_export = |names: &[String]| names.iter().any(|name| base.exported.contains_key(name));
    let with_export = |finding: Finding| {
        let is_exported = (has_export(&finding.names) || has_export(&finding.handed_out_by))
            && (finding.lost_base.is_empty() || has_export(&finding.lost_base));
        Finding { is_exported, ..finding }
    };
    let mut findings: Vec<Finding> = merged(found).map(with_export).collect();
    findings.extend(doubts::unread_getters(base, head, &findings));
    findings.extend(doubts::uncertain_exports(base, head));
    findings
}

/// One finding for all the names that have the same difference at the same place.
fn merged(found: Vec<(&NamePair<'_>, Arc<Difference>)>) -> impl Iterator<Item = Finding> {
    let mut groups: BTreeMap<_, (Vec<&NamePair<'_>>, Arc<Difference>)> = BTreeMap::new();
    for (pair, difference) in found {
        let key = (cause(pair, &difference), difference.rule.id, difference.message.clone());
        let (names, best) = groups.entry(key).or_insert_with(|| (Vec::new(), difference.clone()));
        names.push(pair);
        if pair.rank() < names[0].rank() {
            let last = names.len() - 1;
            names.swap(0, last);
            *best = difference;
        }
    }
    groups.into_values().map(|(pairs, difference)| finding(pairs, Arc::unwrap_or_clone(difference)))
}

/// Where a difference comes from.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Cause<'a> {
    /// Several objects can be written at one place, such as the top of a module that makes them up.
    Definition { path: String, span: Span, object: Option<&'a str> },
    /// One `if` can stand around all the names of a module.
    Condition { owner: &'a str },
}

fn cause<'a>(pair: &'a NamePair<'_>, difference: &Difference) -> Cause<'a> {
    if difference.rule == api::PRESENCE_UNVERIFIED {
        return Cause::Condition { owner: parent(&pair.name) };
    }
    let object =
        pair.old.or(pair.new).filter(|object| object.signature.is_none() || object.site.span.width == 0);
    let Place { path, span, .. } = difference.place.clone();
    Cause::Definition { path, span, object: object.map(|object| object.name.as_str()) }
}

fn finding(pairs: Vec<&NamePair<'_>>, difference: Difference) -> Finding {
    let best = pairs[0];
    let others: BTreeSet<&String> =
        pairs.iter().map(|pair| &pair.name).filter(|name| **name != best.name).collect();
    let starts: BTreeSet<&String> =
        pairs.iter().filter_map(|pair| Some(&pair.route.as_ref()?.start)).collect();
    let meaning = difference
        .parameter
        .as_ref()
        .map_or_else(|| difference.message.clone(), ParamChange::message_by_value);
    let [before, after] = difference.written;
    Finding {
        names: std::iter::once(&best.name).chain(others).cloned().collect(),
        handed_out_by: Vec::from_iter(starts.into_iter().cloned()),
        parameter: difference.parameter,
        lost_base: difference.lost_base,
        before,
        after,
        by_value: Some(difference.by_value),
        witness: difference.usage.map(|usage| witness::of(best, &usage)),
        witness_may_run: difference.witness_may_run,
        content: Some(format!("{meaning}{}", difference.content)),
        ..Finding::new(difference.rule, &best.name, difference.message, difference.place)
    }
}
