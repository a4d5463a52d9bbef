//! One op or function on both sides, and what it pairs with.

use std::collections::{BTreeMap, BTreeSet};

use super::surfaces::Surfaces;
use super::{Comparison, difference, ops};
use crate::error::Result;
use crate::surface::Focus;
use crate::surface::api::{last_part, parent};

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Shown {
    /// `op blur`, or a public name.
    pub name: String,
    pub base: Option<String>,
    pub head: Option<String>,
    /// On either side.
    pub pairs_with: BTreeSet<String>,
}

/// The ops called `name`, then the public names that are `name` or end in it.
pub fn show(comparison: Comparison<'_>, name: &str) -> Result<Vec<Shown>> {
    let mut focus = Focus::default();
    [name, last_part(name), last_part(parent(name))]
        .into_iter()
        .filter(|word| !word.is_empty())
        .for_each(|word| focus.add(word));
    let mut sources = comparison.sources.clone();
    sources.python.reads_all_bindings = true;
    let comparison = Comparison { sources: &sources, ..comparison };
    let surfaces = crate::threads::run(|| Surfaces::read(comparison, focus))?;
    let is_wanted =
        |full: &str| full.strip_suffix(name).is_some_and(|start| start.is_empty() || start.ends_with('.'));
    let mut shown: BTreeMap<(bool, String), Shown> = BTreeMap::new();
    for (pairing, at_head) in surfaces.pairings().iter().zip([false, true]) {
        let mut note = |is_op: bool, name: String, described: Option<String>, partners: Vec<String>| {
            let entry =
                shown.entry((!is_op, name.clone())).or_insert_with(|| Shown { name, ..Shown::default() });
            let side = if at_head { &mut entry.head } else { &mut entry.base };
            *side = described.or(side.take());
            entry.pairs_with.extend(partners);
        };
        // A bare name would otherwise match the methods of whichever classes happen to have been read.
        let is_meant = |full: &str| {
            name.contains('.') || pairing.api.objects.contains_key(full) || pairing.has_function(full)
        };
        for (full, object) in
            pairing.api.flatten().into_iter().filter(|(full, _)| is_wanted(full) && is_meant(full))
        {
            note(false, full, Some(difference::describe(object)), Vec::new());
        }
        for op in pairing.ops.iter() {
            let title = format!("{} {}", op.table.noun(), op.name());
            let functions: Vec<String> =
                pairing.functions_of(op).iter().map(|function| function.name.clone()).collect();
            functions
                .iter()
                .filter(|function| is_wanted(function))
                .for_each(|function| note(false, function.clone(), None, vec![title.clone()]));
            if op.name() == name {
                note(true, title, Some(ops::describe(op)), functions);
            }
        }
    }
    Ok(shown.into_values().collect())
}
