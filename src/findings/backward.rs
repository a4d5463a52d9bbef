//! Backward ops whose `forward` no longer repeats their op.

use std::collections::{BTreeMap, BTreeSet};

use super::catalogue::drift;
use super::{Finding, Place, Side, ops};
use crate::surface::ops::{Declaration, Op, Ops};
use crate::surface::{Param, Site};

pub(super) fn compare(base: &Ops, head: &Ops) -> Vec<Finding> {
    let mut had: BTreeMap<&str, BTreeSet<String>> = BTreeMap::new();
    for backward in base.iter() {
        had.entry(backward.name()).or_default().extend(faults(backward, base).into_iter().flatten());
    }
    let mut found = Vec::new();
    for op in head.iter() {
        let old = base.find(op.name(), op.table);
        // What was never there, such as a gradient written in C++, is not missed.
        let is_lost = |name: &str| partner(name, op, head).is_none() && partner(name, op, base).is_some();
        if let Some(name) = op.backward.as_deref().filter(|name| is_lost(name)) {
            found.push(finding(
                op.name(),
                format!("its backward op `{name}` is gone"),
                old,
                op,
                op.site_of("backward"),
            ));
        }
        let Some(forward) = &op.forward else { continue };
        let mut faults = faults(op, head).unwrap_or_else(|| {
            is_lost(&forward.name).then(|| "the op is gone".to_owned()).into_iter().collect()
        });
        faults.retain(|fault| had.get(op.name()).is_none_or(|had| !had.contains(fault)));
        if !faults.is_empty() {
            // The side that changed is the one to point at.
            let changed_op =
                partner(&forward.name, op, head).filter(|_| old.is_some_and(|old| old.forward == op.forward));
            let site = changed_op.map_or(&*forward.site, |op| op.site_of("args"));
            let message = format!("the `forward` of `{}` does not match: {}", op.name(), faults.join("; "));
            let mut finding = finding(
                &forward.name,
                message,
                partner(&forward.name, op, base),
                partner(&forward.name, op, head).unwrap_or(op),
                site,
            );
            finding.names.push(op.name().to_owned());
            found.push(finding);
        }
    }
    found
}

fn finding(subject: &str, message: String, old: Option<&Op>, new: &Op, site: &Site) -> Finding {
    Finding {
        before: old.map(ops::describe),
        after: Some(ops::describe(new)),
        content: Some(message.clone()),
        ..Finding::new(drift::BACKWARD, subject, message, Place::at(site, Side::Head))
    }
}

/// The op that `op` means by `name`: in its own table, or else in one that could be called instead.
fn partner<'a>(name: &str, op: &Op, ops: &'a Ops) -> Option<&'a Op> {
    let is_called_alike = |other: &&Op| {
        other.table.has_same_source(op.table)
            && other.table.kind.call_prefix == Some(op.table.kind.call_prefix.unwrap_or_default())
    };
    ops.find(name, op.table).or_else(|| ops.named(name).find(is_called_alike))
}

/// `None` for a forward op, and where the op is not there.
fn faults(backward: &Op, ops: &Ops) -> Option<Vec<String>> {
    let copy = backward.forward.as_ref()?;
    let op = partner(&copy.name, backward, ops)?;
    // A higher gradient gives other names to the first one's arguments.
    Some(differences(&op.declaration, copy, !op.is_backward()))
}

fn differences(op: &Declaration, copy: &Declaration, with_names: bool) -> Vec<String> {
    let mut faults = Vec::new();
    let labels = |declaration: &'_ Declaration| -> Vec<String> {
        let label = |(at, param): (usize, &Param)| {
            let ty = param.ty.as_ref().map_or("", |ty| ty.canonical.split('(').next().unwrap_or_default());
            if with_names {
                format!("`{ty} {}`", param.name)
            } else {
                format!("`{ty}` as argument {}", at + 1)
            }
        };
        declaration.signature.params.iter().enumerate().map(label).collect()
    };
    let (ours, theirs) = (labels(op), labels(copy));
    let (our_set, their_set): (BTreeSet<_>, BTreeSet<_>) = (ours.iter().collect(), theirs.iter().collect());
    faults.extend(our_set.difference(&their_set).map(|label| format!("only the op has {label}")));
    faults.extend(their_set.difference(&our_set).map(|label| format!("only `forward` has {label}")));
    if !ours
        .iter()
        .filter(|label| their_set.contains(label))
        .eq(theirs.iter().filter(|label| our_set.contains(label)))
    {
        faults.push("the arguments are in another order".to_owned());
    }
    for (ours, theirs) in op
        .signature
        .params
        .iter()
        .zip(&copy.signature.params)
        .filter(|(ours, theirs)| ours.name == theirs.name)
    {
        if let Some((value, other)) =
            ours.default.as_ref().zip(theirs.default.as_ref()).filter(|(ours, theirs)| ours != theirs)
        {
            faults.push(format!(
                "`{}` defaults to `{}` in the op and `{}` in `forward`",
                ours.name, value.value, other.value
            ));
        }
    }
    let outputs = |declaration: &Declaration| {
        declaration.outputs.iter().map(|output| output.ty.clone()).collect::<Vec<_>>().join(", ")
    };
    if outputs(op) != outputs(copy) {
        faults.push(format!("the op gives `({})` and `forward` gives `({})`", outputs(op), outputs(copy)));
    }
    faults
}
