//! One op or function on both sides, and what it pairs with.

use std::collections::{BTreeMap, BTreeSet};

use super::surfaces::Surfaces;
use super::{Comparison, difference, ops, registered};
use crate::error::Result;
use crate::surface::Focus;
use crate::surface::api::{last_part, parent};
use crate::surface::registry::{CallSite, Name, Namespace, Registry, Support};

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
    let wanted = Name::within(&Namespace::UNKNOWN, name);
    let mut focus = Focus::default();
    [name, last_part(name), last_part(parent(name)), wanted.stem()]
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
        for registry in surfaces.registries.iter().map(|revisions| &revisions.sides[usize::from(at_head)]) {
            for (title, described, partners) in registrations(registry, &wanted) {
                note(true, title, Some(described), partners);
            }
        }
    }
    Ok(shown.into_values().collect())
}

/// A title, a description and the partners of each op, kernel and saved form of a name.
fn registrations(registry: &Registry, wanted: &Name) -> Vec<(String, String, Vec<String>)> {
    let is_wanted = |name: &Name| {
        if wanted.local.contains('.') { name.may_be(wanted) } else { name.may_be_overload(wanted) }
    };
    let mut lines: BTreeMap<String, (Vec<String>, Vec<String>)> = BTreeMap::new();
    for definition in registry.definitions.iter().filter(|definition| is_wanted(&definition.name)) {
        let (described, partners) = lines.entry(format!("custom op {}", definition.name.local)).or_default();
        described.push(registered::describe(definition));
        let fakes = registry.fakes.iter().filter(|fake| fake.name.may_be(&definition.name));
        partners.extend(fakes.map(|fake| format!("a fake in {}", fake.site.path)));
        partners.extend(
            registry.calls.iter().filter(|call| call.may_reach(&definition.name)).map(CallSite::origin),
        );
    }
    for kernel in registry.kernels.iter().filter(|kernel| is_wanted(&kernel.name)) {
        lines.entry(format!("kernel {}", kernel.name.local)).or_default().0 =
            Support::of(registry.kernels_of(&kernel.name)).lines();
    }
    for saved in registry.saved.iter().filter(|saved| is_wanted(&saved.name)) {
        lines.entry(format!("saved op {}", saved.name)).or_default().0.push(saved.to_string());
    }
    lines.into_iter().map(|(title, (described, partners))| (title, described.join("\n"), partners)).collect()
}
