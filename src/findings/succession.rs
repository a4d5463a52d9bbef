//! Which op at head each op at base became.

use std::collections::{BTreeMap, BTreeSet};

use crate::surface::Focus;
use crate::surface::ops::{Op, Ops};

#[derive(Clone, Copy)]
pub(super) enum Fate<'a> {
    Added(&'a Op),
    Removed(&'a Op),
    /// It may have another name or be in another table.
    Kept(&'a Op, &'a Op),
    /// It left a table for one that had it already.
    Merged(&'a Op, &'a Op),
}

type Likeness<'l> = &'l dyn Fn(&Op, &Op) -> bool;

/// The fate of every op in `focus`.
pub(super) fn fates<'a>(base: &'a Ops, head: &'a Ops, focus: &Focus) -> Vec<Fate<'a>> {
    let names: BTreeSet<&str> =
        base.iter().chain(head.iter()).map(Op::name).filter(|name| focus.has(name)).collect();
    let mut fates = Vec::new();
    for name in names {
        let (mut old, mut new): (Vec<&Op>, Vec<&Op>) =
            (base.named(name).collect(), head.named(name).collect());
        let same_file = |old: &Op, new: &Op| old.declaration.site.path == new.declaration.site.path;
        let same_entry = |old: &Op, new: &Op| same_file(old, new) && old == new;
        let same_schema = |old: &Op, new: &Op| same_file(old, new) && old.declaration == new.declaration;
        let same_table = |old: &Op, new: &Op| old.table == new.table;
        let moved = |old: &Op, new: &Op| old.table.may_move_to(new.table);
        let likenesses: [Likeness<'_>; 5] = [&same_entry, &same_schema, &same_file, &same_table, &moved];
        for matches in likenesses {
            old.retain(|&before| {
                let at = new
                    .iter()
                    .position(|after| matches(before, after) && before.is_backward() == after.is_backward());
                fates.extend(at.map(|at| Fate::Kept(before, new.remove(at))));
                at.is_none()
            });
        }
        let survivor = |old: &Op| head.named(name).find(|new| same_table(old, new) || moved(old, new));
        fates.extend(
            old.into_iter().map(|old| survivor(old).map_or(Fate::Removed(old), |new| Fate::Merged(old, new))),
        );
        fates.extend(new.into_iter().map(Fate::Added));
    }
    with_renames(fates)
}

/// Joins a removed op with the only added one of its table that has the same arguments and outputs.
fn with_renames(fates: Vec<Fate<'_>>) -> Vec<Fate<'_>> {
    let mut settled = Vec::new();
    let mut alike: BTreeMap<_, Vec<Fate<'_>>> = BTreeMap::new();
    for fate in fates {
        match fate {
            Fate::Added(op) | Fate::Removed(op) if !op.is_backward() && op.has_schema => {
                alike
                    .entry((op.table, op.declaration.to_string().split_off(op.name().len())))
                    .or_default()
                    .push(fate);
            }
            _ => settled.push(fate),
        }
    }
    for group in alike.into_values() {
        match group[..] {
            [Fate::Removed(old), Fate::Added(new)] | [Fate::Added(new), Fate::Removed(old)] => {
                settled.push(Fate::Kept(old, new))
            }
            _ => settled.extend(group),
        }
    }
    settled
}
