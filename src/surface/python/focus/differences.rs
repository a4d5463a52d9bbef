//! The names that differ between the two versions of one file.

use std::collections::{BTreeMap, BTreeSet};

use super::{Affected, is_listing};
use crate::surface::Value;
use crate::surface::api::last_part;
use crate::surface::python::modules::File;
use crate::surface::python::summary::{Reach, Scope, Summary, Term};

impl Affected {
    /// Adds what a change does to one file, which it may also add or delete.
    pub fn add_change(&mut self, old: Option<&File<'_>>, new: Option<&File<'_>>) {
        let Some(file) = new.or(old) else { return };
        let (module, nothing) = (last_part(&file.location().module), Summary::default());
        let [Ok(before), Ok(after)] = [old, new].map(|side| side.map_or(Ok(&nothing), File::summary)) else {
            self.is_everything = true;
            self.names.insert(module.to_owned());
            return;
        };
        let is_same_module = old.zip(new).is_some_and(|(old, new)| old.location() == new.location());
        if is_same_module && before == after {
            return;
        }
        if !is_same_module {
            self.names.insert(module.to_owned());
            self.modules.insert(module.to_owned());
            // These decide what a whole folder, or another file, means.
            self.is_everything |= file.location().is_package || file.location().is_stub;
        }
        let is_or_was_a_test = module.ends_with("_test") && before.looks_like_tests != after.looks_like_tests;
        self.is_everything |= is_same_module && is_or_was_a_test;
        self.add_bindings(file, [&before.scope, &after.scope], is_same_module);
        self.add_op_calls(before, after);
        // All that it imports has become public, or has stopped being so.
        if is_same_module && before.is_facade != after.is_facade && !file.location().is_package {
            before
                .scope
                .bindings
                .iter()
                .chain(&after.scope.bindings)
                .for_each(|binding| self.add_binding(file, &binding.name));
        }
        self.names.extend(before.deprecated_names.symmetric_difference(&after.deprecated_names).cloned());
        for (summary, other) in [(before, after), (after, before)] {
            let own = summary.patchers.iter().filter(|patcher| !other.patchers.contains(patcher));
            own.for_each(|patcher| self.add_patched_classes(file, patcher));
        }
        self.add_module_of(file);
    }

    fn add_bindings(&mut self, file: &File<'_>, [old, new]: [&Scope; 2], is_same_module: bool) {
        let names: BTreeSet<&str> =
            old.bindings.iter().chain(&new.bindings).map(|binding| binding.name.as_str()).collect();
        let differing: BTreeSet<&str> =
            names.into_iter().filter(|name| !old.named(name).eq(new.named(name))).collect();
        for &name in &differing {
            // In a plain list each name is public or not on its own. A module that is not there lists none.
            let listed = |scope| match plain_list(file, scope, name) {
                None if !is_same_module && Scope::is_empty(scope) && is_listing(file, name) => {
                    Some(BTreeSet::new())
                }
                listed => listed,
            };
            match (listed(old), listed(new)) {
                (Some(old), Some(new)) => {
                    self.names.extend(old.symmetric_difference(&new).map(|name| (*name).to_owned()));
                    self.lists.insert(name.to_owned());
                }
                _ => self.add_binding(file, name),
            }
        }
        moved(old, new, &differing).into_iter().for_each(|name| self.add_binding(file, name));
    }

    fn add_op_calls(&mut self, before: &Summary, after: &Summary) {
        let mut balance = BTreeMap::new();
        for (summary, step) in [(before, -1), (after, 1)] {
            for call in &summary.op_calls {
                *balance.entry((&call.op, &call.caller, &call.arguments, call.is_by_name)).or_insert(0) +=
                    step;
            }
        }
        self.names
            .extend(balance.into_iter().filter(|(_, balance)| *balance != 0).map(|((op, ..), _)| op.clone()));
    }
}

/// The names in a listing such as `__all__`, if it is bound once, to a list of strings.
fn plain_list<'a>(file: &File<'_>, scope: &'a Scope, name: &str) -> Option<BTreeSet<&'a str>> {
    let (&[at], true) = (scope.positions(name), is_listing(file, name)) else { return None };
    let binding = &scope.bindings[at];
    let (Some(Term::List(items)), Reach::Always) = (binding.value(), binding.reach) else { return None };
    let text =
        |item: &'a Term| if let Term::Literal(Value::Text(text)) = item { Some(text.as_str()) } else { None };
    items.iter().map(text).collect()
}

/// The names, other than those that differ anyway, whose bindings may have changed places.
fn moved<'a>(old: &'a Scope, new: &'a Scope, differing: &BTreeSet<&str>) -> Vec<&'a str> {
    let order = |scope: &'a Scope| {
        let names = scope.bindings.iter().map(|binding| binding.name.as_str());
        names.filter(|name| !differing.contains(name)).collect::<Vec<_>>()
    };
    let (old, new) = (order(old), order(new));
    let differs = |at: &usize| old[*at] != new[*at];
    match ((0..old.len()).find(differs), (0..old.len()).rfind(differs)) {
        (Some(first), Some(last)) => old[first..=last].to_vec(),
        _ => Vec::new(),
    }
}
