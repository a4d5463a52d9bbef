//! Names that are defined under conditions: which definitions to compare, and where the name stops existing.

use std::sync::Arc;

use super::presence::noun;
use crate::findings::catalogue::api;
use crate::findings::difference::Difference;
use crate::surface::api::{Object, Origin};
use crate::surface::{Assumption, Environments, Guard, Platform, Test};

/// How many tests are split into their two outcomes, to tell whether some branches leave no case out.
const MAX_SPLITS: usize = 256;

#[derive(Clone, Copy)]
struct Definition<'a> {
    guard: &'a Guard,
    object: &'a Arc<Object>,
}

fn definitions(object: &Arc<Object>) -> Vec<Definition<'_>> {
    static ALWAYS: Guard = Guard::ALWAYS;
    if object.variants.is_empty() {
        return vec![Definition { guard: &ALWAYS, object }];
    }
    object
        .variants
        .iter()
        .map(|variant| Definition { guard: &variant.guard, object: &variant.object })
        .collect()
}

/// Each old definition with each new one that a caller of it may get. Windows is never compared with Linux, nor one
/// branch of a test with the other.
pub fn counterparts<'a>(old: &'a Arc<Object>, new: &'a Arc<Object>) -> Vec<[&'a Arc<Object>; 2]> {
    if old.variants.is_empty() && new.variants.is_empty() {
        return vec![[old, new]];
    }
    let (old, new) = (definitions(old), definitions(new));
    let mut pairs: Vec<[usize; 2]> = Vec::new();
    let is_paired = |pairs: &[[usize; 2]], side: usize, at: usize| pairs.iter().any(|pair| pair[side] == at);
    for (to, after) in new.iter().enumerate() {
        let same = (0..old.len()).find(|&at| old[at].guard == after.guard && !is_paired(&pairs, 0, at));
        pairs.extend(same.map(|at| [at, to]));
    }
    for (to, after) in new.iter().enumerate() {
        if is_paired(&pairs, 1, to) {
            continue;
        }
        let found = overlapping(after.guard, &old, |at| is_paired(&pairs, 0, at));
        let matters = |&at: &usize| !(after.guard.is_fallback() && is_still_imported(old[at], &new));
        pairs.extend(found.into_iter().filter(matters).map(|at| [at, to]));
    }
    // A stand-in for a missing import may go: the import has then become required.
    for (at, before) in old.iter().enumerate() {
        if !is_paired(&pairs, 0, at) && !before.guard.is_fallback() {
            let found = overlapping(before.guard, &new, |to| is_paired(&pairs, 1, to));
            pairs.extend(found.into_iter().map(|to| [at, to]));
        }
    }
    pairs.into_iter().map(|[at, to]| [old[at].object, new[to].object]).collect()
}

/// Whether another package's object is still imported. A new stand-in for it runs only where the import used to fail.
fn is_still_imported(old: Definition<'_>, new: &[Definition<'_>]) -> bool {
    matches!(old.object.origin, Some(Origin::Outside(_)))
        && new.iter().any(|new| new.object.origin == old.object.origin)
}

/// The positions of those of `others` that stand for `guard` on the other side, one for each of its environments.
fn overlapping(guard: &Guard, others: &[Definition<'_>], is_paired: impl Fn(usize) -> bool) -> Vec<usize> {
    let mut candidates: Vec<usize> =
        (0..others.len()).filter(|&at| guard.and(others[at].guard).is_some()).collect();
    candidates.sort_by_key(|&at| {
        let other = others[at].guard;
        (other.assumptions != guard.assumptions, other.is_fallback() != guard.is_fallback(), is_paired(at))
    });
    let mut uncovered = guard.environments;
    candidates.retain(|&at| {
        let covered = uncovered & others[at].guard.environments;
        uncovered = uncovered & !covered;
        !covered.is_empty()
    });
    candidates
}

/// Whether some who had the name no longer do. `supported` is where its package is meant to run.
pub fn lost_somewhere(old: &Arc<Object>, new: &Arc<Object>, supported: Environments) -> Option<Difference> {
    if new.variants.is_empty() {
        return None;
    }
    let difference = |rule, message| Some(Difference::new(rule, message, Some(old), Some(new), &new.site));
    let (before, after) = (definitions(old), definitions(new));
    let lost = environments(&before) & supported & !environments(&after);
    if !lost.is_empty() {
        let message = format!("this {} no longer exists on {}", noun(old), lost.within(supported));
        return difference(api::MADE_CONDITIONAL, message);
    }
    let has_a_new_gap = [Platform::Linux, Platform::MacOs, Platform::Windows].into_iter().any(|platform| {
        let there = supported & Environments::on(platform);
        always_exists(&before, there) && !always_exists(&after, there)
    });
    let has_no_successor = |old: &Definition<'_>| after.iter().all(|new| old.guard.and(new.guard).is_none());
    if !has_a_new_gap && !before.iter().any(has_no_successor) {
        return None;
    }
    let condition = after.iter().flat_map(|new| tests(new.guard)).next()?;
    difference(api::PRESENCE_UNVERIFIED, format!("whether it exists now depends on whether {condition}"))
}

fn environments(definitions: &[Definition<'_>]) -> Environments {
    definitions.iter().fold(Environments::NONE, |all, one| all | one.guard.environments)
}

/// A `try` is taken to succeed, since what it guards used to run without one.
fn tests(guard: &Guard) -> impl Iterator<Item = &Assumption> {
    guard.assumptions.iter().filter(|assumption| assumption.test != Test::Attempt)
}

fn always_exists(definitions: &[Definition<'_>], there: Environments) -> bool {
    let relevant = definitions.iter().filter(|one| !(one.guard.environments & there).is_empty());
    let is_decided = |guard: &Guard| (*guard.undecided & there).is_empty();
    let branches: Vec<Vec<&Assumption>> = relevant
        .map(|one| if is_decided(one.guard) { Vec::new() } else { tests(one.guard).collect() })
        .collect();
    is_exhaustive(&branches, &mut { MAX_SPLITS })
}

/// Whether, however the tests go, all the assumptions of one of the branches hold.
fn is_exhaustive(branches: &[Vec<&Assumption>], splits_left: &mut usize) -> bool {
    if branches.iter().any(Vec::is_empty) {
        return true;
    }
    let (Some(first), 1..) = (branches.first(), *splits_left) else { return false };
    *splits_left -= 1;
    let test = &first[0].test;
    [true, false].into_iter().all(|holds| {
        let mut remaining = branches.to_vec();
        remaining.retain(|branch| branch.iter().all(|one| one.test != *test || one.holds == holds));
        for branch in &mut remaining {
            branch.retain(|one| one.test != *test);
        }
        is_exhaustive(&remaining, splits_left)
    })
}
