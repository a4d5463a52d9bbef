//! What a stub adds to a compiled module: annotations, docstrings, and the parameters that the binding does not show.

use crate::surface::Kind;
use crate::surface::python::summary::{Bound, Function, Scope};

/// Gives each binding of `scope` what the stub says of its name. The stub adds no name.
pub(super) fn describe(scope: &mut Scope, mut stub: Scope) {
    for binding in &mut scope.bindings {
        let is_constructor = binding.name == "__init__" && stub.positions("__init__").is_empty();
        let Some(described) = stub.last_mut(if is_constructor { "__new__" } else { &binding.name }) else {
            continue;
        };
        match (&mut binding.bound, &mut described.bound) {
            (Bound::Function(function), Bound::Function(described)) if !function.only_raises => {
                describe_function(function, described)
            }
            (Bound::Function(property), Bound::Assign { annotation, .. }) => {
                property.returns = annotation.clone()
            }
            (Bound::Class(class), Bound::Class(described)) => {
                class.doc = class.doc.take().or(described.doc.take());
                describe(&mut class.scope, std::mem::take(&mut described.scope));
            }
            (Bound::Assign { annotation, .. }, Bound::Assign { annotation: described, .. }) => {
                *annotation = described.clone().or(annotation.take())
            }
            _ => {}
        }
    }
}

fn describe_function(function: &mut Function, described: &mut Function) {
    if has_unknown_params(function) && !described.has_decorator(&["property"]) {
        *function = std::mem::take(described);
        return;
    }
    function.doc = function.doc.take().or(described.doc.take());
    if function.is_overload() {
        return;
    }
    if described.is_overload() {
        function.overloads = std::mem::take(&mut described.overloads);
        function.overloads.push(std::mem::take(described));
        return;
    }
    function.returns = described.returns.clone().or(function.returns.take());
    function.decorators.extend(described.decorators.iter().filter(|one| one.name == "deprecated").cloned());
    for (at, param) in function.params.iter_mut().enumerate() {
        let by_name = described.params.iter().find(|other| other.name == param.name);
        let by_position =
            described.params.get(at).filter(|other| other.kind.by_position() && param.kind.by_position());
        if let Some(other) = by_name.or(by_position).filter(|other| other.ty.is_some()) {
            param.ty = other.ty.clone();
        }
    }
}

/// Whether it is one form that takes anything, which stands for parameters that cannot be seen.
fn has_unknown_params(function: &Function) -> bool {
    let takes = |kind: Kind| function.params.iter().any(|param| param.kind == kind);
    function.is_overload()
        && function.overloads.is_empty()
        && takes(Kind::VarPositional)
        && takes(Kind::VarKeyword)
}
