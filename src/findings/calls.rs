//! Direct calls of an op, through its format's op module, that no longer fit their op.

use std::collections::BTreeMap;

use super::catalogue::drift;
use super::pairing::Pairing;
use super::{Finding, Place, Side, ops};
use crate::surface::api::OpCall;

pub(super) fn compare(base: &Pairing<'_>, head: &Pairing<'_>) -> Vec<Finding> {
    let mut old_faults: BTreeMap<_, usize> = BTreeMap::new();
    for call in base.api.op_calls.iter().filter(|call| !call.is_by_name) {
        misfit(base, call)
            .into_iter()
            .for_each(|fault| *old_faults.entry((&call.op, fault)).or_default() += 1);
    }
    let mut found = Vec::new();
    for call in head.api.op_calls.iter().filter(|call| !call.is_by_name) {
        let (old, new) = (base.called(&call.op), head.called(&call.op));
        let Some(op) = new.or(old) else { continue };
        let was_in_place = call.op.ends_with('_')
            && !op.name().ends_with('_')
            && old.is_some_and(|old| !old.inplace.is_empty());
        let fault = match new {
            None => Some("its op is gone".to_owned()),
            Some(new) if was_in_place && new.inplace.is_empty() => {
                Some("its op has no in-place form any more".to_owned())
            }
            Some(_) => misfit(head, call),
        };
        let Some(fault) = fault else { continue };
        if let Some(count @ 1..) = old_faults.get_mut(&(&call.op, fault.clone())) {
            *count -= 1;
            continue;
        }
        let message = format!(
            "`{}` calls `{}.{}`, but {fault}",
            call.caller,
            op.table.format.op_module.unwrap_or_default(),
            call.op
        );
        found.push(Finding {
            before: old.map(ops::describe),
            after: new.map(ops::describe),
            content: Some(message.clone()),
            ..Finding::new(drift::CALL, op.name(), message, Place::at(&call.site, Side::Head))
        });
    }
    found
}

/// Such a call passes every argument by position, unless the op is bound in C++ as a function with defaults.
fn misfit(pairing: &Pairing<'_>, call: &OpCall) -> Option<String> {
    let (op, given) = (pairing.called(&call.op)?, call.arguments.as_ref()?);
    let params = &op.signature().params;
    let has_defaults = pairing.native.iter().any(|binding| binding.op == op.name());
    let least =
        if has_defaults { params.iter().filter(|param| param.is_required()).count() } else { params.len() };
    if given.len() < least || (given.len() > params.len() && !has_defaults) {
        return Some(format!(
            "the op's argument count is {} and the call's is {}",
            params.len(),
            given.len()
        ));
    }
    // Two variables that are each named after the other's place are swapped. One alone may be meant, as in `op(y, y)`.
    let place_of =
        |variable: &Option<String>| params.iter().position(|param| Some(&param.name) == variable.as_ref());
    let mut misplaced = given.iter().zip(params).enumerate().filter(|(at, (variable, _))| {
        place_of(variable).is_some_and(|own| own != *at && given.get(own) != Some(variable))
    });
    let (_, (variable, param)) = misplaced.next()?;
    // Tensors are often passed the other way round on purpose, as in `subtract(y, x)`.
    let is_tensor = param.ty.as_ref().is_some_and(|ty| ty.canonical.starts_with("Tensor"));
    misplaced.next().filter(|_| !is_tensor || given.len() > 3).map(|_| {
        format!("it passes `{}` where the op takes `{}`", variable.as_deref().unwrap_or_default(), param.name)
    })
}
