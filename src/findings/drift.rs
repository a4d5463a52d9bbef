//! Ops and their functions that disagree in a way they did not before.

use std::collections::{BTreeMap, BTreeSet};

use super::catalogue::{Rule, drift};
use super::pairing::{Function, Mismatch, Pairing};
use super::succession::Fate;
use super::{Finding, Place, Side, difference, ops};
use crate::surface::api::last_part;
use crate::surface::ops::Op;
use crate::surface::{Param, Site};

/// How many mismatches one message spells out.
const MAX_SHOWN: usize = 6;

pub(super) struct Drift<'a> {
    pub base: &'a Pairing<'a>,
    pub head: &'a Pairing<'a>,
}

impl<'a> Drift<'a> {
    pub fn findings(&self, fates: &[Fate<'a>]) -> Vec<Finding> {
        let mut found = Vec::new();
        for fate in fates {
            match *fate {
                Fate::Added(new) => found.extend(self.disagreements(None, new)),
                Fate::Removed(old) => found.extend(self.orphaned_functions(old, None)),
                Fate::Kept(old, new) => {
                    found.extend(self.disagreements(Some(old), new));
                    // A function keeps its name when its op takes that of the in-place form.
                    let keeps_its_name =
                        old.name() == new.name() || new.name().strip_suffix('_') == Some(old.name());
                    found.extend(if keeps_its_name {
                        self.orphaned_op(old, new)
                    } else {
                        self.orphaned_functions(old, Some(new))
                    });
                }
                Fate::Merged(..) => {}
            }
        }
        found.extend(self.differently_named(fates));
        found
    }

    fn disagreements(&self, old: Option<&Op>, new: &Op) -> Vec<Finding> {
        // An op that moved is paired as if it had always been where it is now.
        let before = self.base.functions_as(old.unwrap_or(new), new.table);
        let mut groups: BTreeMap<_, (Rule, Vec<&Function<'_>>, BTreeSet<Mismatch>)> = BTreeMap::new();
        for function in self.head.functions_of(new) {
            // A name that is new inherits the differences that the op's other functions had.
            let same_name: Vec<_> = before.iter().filter(|earlier| earlier.name == function.name).collect();
            // With both signatures as they were, only a body can have changed.
            let is_as_before =
                |earlier: &&&Function<'_>| earlier.object.signature == function.object.signature;
            if old.is_some_and(|old| old.signature() == new.signature()) && same_name.iter().any(is_as_before)
            {
                continue;
            }
            let Some(mut mismatches) = self.head.mismatches(new, function) else { continue };
            let earlier = if same_name.is_empty() { before.iter().collect() } else { same_name.clone() };
            for had in old
                .into_iter()
                .flat_map(|old| earlier.iter().map(|function| self.base.mismatches(old, function)))
            {
                match had {
                    Some(had) => mismatches.retain(|mismatch| {
                        !had.contains(mismatch) && !had.iter().any(|old| is_renamed(old, mismatch, new))
                    }),
                    None if !same_name.is_empty() => mismatches.clear(),
                    None => {}
                }
            }
            for mismatch in mismatches {
                let rule =
                    if old.is_none() && !same_name.is_empty() { drift::OP_DECLARED } else { mismatch.rule() };
                let (_, functions, mismatches) = groups
                    .entry((&function.object.site, rule.id))
                    .or_insert_with(|| (rule, Vec::new(), BTreeSet::new()));
                functions.extend(
                    functions.last().is_none_or(|last| last.name != function.name).then_some(function),
                );
                mismatches.insert(mismatch);
            }
        }
        let describe = |(rule, functions, mismatches): (Rule, Vec<&Function<'_>>, BTreeSet<Mismatch>)| {
            let (function, first) = (functions[0], mismatches.first()?);
            let mut parts: Vec<String> = mismatches.iter().map(Mismatch::to_string).collect();
            let content = parts.join("; ");
            if parts.len() > MAX_SHOWN {
                parts.splice(MAX_SHOWN.., [format!("and {} more", mismatches.len() - MAX_SHOWN)]);
            }
            // The side that changed is the one to point at.
            let op_changed = old.is_none_or(|old| old.signature() != new.signature());
            let params = if op_changed { Some(new.signature()) } else { function.object.signature.as_ref() };
            let param = mismatches
                .iter()
                .find_map(|mismatch| params?.get(mismatch.param()))
                .or_else(|| params?.get(first.param()));
            let site = param
                .map_or(if op_changed { new.site_of("args") } else { &function.object.site }, |param| {
                    &param.site
                });
            let message =
                format!("the {} and `{}` disagree: {}", new.table.noun(), function.name, parts.join("; "));
            let earlier = before.iter().find(|earlier| earlier.name == function.name);
            Some(Finding {
                before: old.map(|old| both(Some(old), earlier.copied())),
                after: Some(both(Some(new), Some(function))),
                content: Some(content),
                ..finding(rule, new, &functions, message, Place::at(site, Side::Head))
            })
        };
        groups.into_values().filter_map(describe).collect()
    }

    /// The op is gone or has another name, and functions of the old name remain.
    fn orphaned_functions(&self, old: &Op, successor: Option<&Op>) -> Option<Finding> {
        let had = self.base.functions_of(old);
        let adopted = successor.map(|new| self.head.functions_of(new)).unwrap_or_default();
        let remains = |function: &&Function<'_>| {
            self.head.has_function(&function.name) && !adopted.iter().any(|other| other.name == function.name)
        };
        let remaining: Vec<&Function<'_>> = had.into_iter().filter(remains).collect();
        let function = remaining.first()?;
        let (event, place) = match successor {
            Some(new) => {
                (format!("is now called `{}`", new.name()), Place::at(&new.declaration.site, Side::Head))
            }
            None => ("is gone".to_owned(), Place::at(&old.declaration.site, Side::Base)),
        };
        Some(Finding {
            before: Some(both(Some(old), Some(function))),
            after: Some(both(successor, Some(function))),
            ..finding(
                drift::OP_REMOVED,
                old,
                &remaining,
                format!("the {} {event}, and `{}` stays", old.table.noun(), function.name),
                place,
            )
        })
    }

    /// The op stays, and none of its functions does.
    fn orphaned_op(&self, old: &Op, new: &Op) -> Option<Finding> {
        let had = self.base.functions_of(old);
        let remains = |function: &&Function<'_>| self.head.api.objects.contains_key(&function.name);
        let function =
            had.first().filter(|_| self.head.functions_of(new).is_empty() && !had.iter().any(remains))?;
        let message = format!("`{}` is gone, and the {} stays", function.name, new.table.noun());
        Some(Finding {
            before: Some(both(Some(old), Some(function))),
            after: Some(both(Some(new), None)),
            ..finding(
                drift::FUNCTION_REMOVED,
                new,
                &had,
                message,
                Place::at(&function.object.site, Side::Base),
            )
        })
    }

    /// A new op that has no function, and a new function that has no op but calls it, or takes exactly its parameters.
    fn differently_named(&self, fates: &[Fate<'a>]) -> Vec<Finding> {
        let is_alone = |op: &&Op| {
            !op.is_backward() && op.table.kind.has_functions && self.head.functions_of(op).is_empty()
        };
        let new_ops: Vec<&Op> = fates
            .iter()
            .filter_map(|fate| if let Fate::Added(op) = fate { Some(*op) } else { None })
            .filter(is_alone)
            .collect();
        if new_ops.is_empty() {
            return Vec::new();
        }
        let existing: BTreeSet<&str> = self
            .base
            .functions()
            .flat_map(|function| [last_part(&function.name), &function.object.name])
            .collect();
        let unpaired: BTreeSet<&str> =
            new_ops.iter().flat_map(|op| op.table.format.unpaired_params).copied().collect();
        let names = |params: &'a [Param]| {
            params
                .iter()
                .map(|param| param.name.as_str())
                .filter(|name| !unpaired.contains(name))
                .collect::<Vec<_>>()
        };
        let mut by_call: BTreeMap<(&Site, &str), Vec<&Function<'_>>> = BTreeMap::new();
        let mut by_params: BTreeMap<Vec<&str>, Vec<&Function<'_>>> = BTreeMap::new();
        let is_new = |function: &&Function<'_>| {
            !existing.contains(function.object.name.as_str()) && !existing.contains(last_part(&function.name))
        };
        for function in self
            .head
            .functions()
            .filter(is_new)
            .filter(|function| self.head.called(last_part(&function.name)).is_none())
        {
            for op in function.object.op_calls.iter().filter_map(|name| self.head.called(name)) {
                by_call.entry((&op.declaration.site, op.name())).or_default().push(function);
            }
            if let Some(signature) =
                function.object.signature.as_ref().filter(|_| function.object.op_calls.is_empty())
            {
                by_params.entry(names(&signature.params)).or_default().push(function);
            }
        }
        let describe = |op: &'a Op| {
            let alike = || {
                Some(names(&op.signature().params))
                    .filter(|names| !names.is_empty())
                    .and_then(|names| by_params.get(&names))
            };
            let mut functions = by_call.get(&(&op.declaration.site, op.name())).or_else(alike)?.clone();
            functions.sort_by_key(|function| (function.name.len(), &function.name));
            let message = format!(
                "the new {} and its new function `{}` have different names",
                op.table.noun(),
                functions[0].name
            );
            let after = Some(both(Some(op), Some(functions[0])));
            Some(Finding {
                after,
                ..finding(drift::NAMES, op, &functions, message, Place::at(&op.declaration.site, Side::Head))
            })
        };
        new_ops.into_iter().filter_map(describe).collect()
    }
}

/// Whether two differing defaults are the same two as before, under a name that both sides changed together.
fn is_renamed(old: &Mismatch, new: &Mismatch, op: &Op) -> bool {
    match (old, new) {
        (
            Mismatch::Default { param, op: ours, function: theirs },
            Mismatch::Default { op: our_new, function: their_new, .. },
        ) => op.signature().get(param).is_none() && (ours, theirs) == (our_new, their_new),
        _ => false,
    }
}

fn finding(rule: Rule, op: &Op, functions: &[&Function<'_>], message: String, place: Place) -> Finding {
    let mut finding = Finding::new(rule, op.name(), message, place);
    finding.names.extend(functions.iter().map(|function| function.name.clone()));
    finding
}

fn both(op: Option<&Op>, function: Option<&Function<'_>>) -> String {
    let parts = op
        .map(ops::describe)
        .into_iter()
        .chain(function.map(|function| difference::describe(function.object)));
    parts.collect::<Vec<_>>().join("; ")
}
