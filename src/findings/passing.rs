//! How arguments are really passed, where Python's syntax or a convention says more than a signature does.

use std::borrow::Cow;

use crate::surface::api::{self, Object};
use crate::surface::{Kind, Param, Signature};

/// A parameter whose name starts with two underscores is positional-only, if those before it are (PEP 484).
pub(super) fn by_convention(signature: &Signature) -> Cow<'_, Signature> {
    let is_marked =
        |param: &Param| param.kind == Kind::PositionalOrKeyword && api::is_class_private(&param.name);
    let marked =
        signature.params.iter().take_while(|param| is_marked(param) || param.kind == Kind::PositionalOnly);
    let count = marked.count();
    if !signature.params[..count].iter().any(is_marked) {
        return Cow::Borrowed(signature);
    }
    let mut signature = signature.clone();
    signature.params[..count].iter_mut().for_each(|param| param.kind = Kind::PositionalOnly);
    Cow::Owned(signature)
}

/// Whether both are a special method, and both accept the arguments that its syntax always passes.
pub(super) fn takes_the_same_operands(old: &Object, new: &Object) -> bool {
    let Some(count) = operand_count(&old.name).filter(|_| matches!(old.kind, api::Kind::Method(_))) else {
        return false;
    };
    [old, new]
        .iter()
        .all(|method| method.signature.as_ref().is_some_and(|signature| accepts(signature, count)))
}

/// `None` where callers choose the arguments.
fn operand_count(method: &str) -> Option<usize> {
    match method.strip_prefix("__")?.strip_suffix("__")? {
        "exit" | "aexit" => Some(3),
        "setitem" => Some(2),
        "getitem" | "delitem" | "contains" | "eq" | "lt" | "le" | "gt" | "ge" => Some(1),
        "neg" | "pos" | "abs" | "invert" | "bool" | "int" | "float" | "index" | "str" => Some(0),
        word if api::is_operator(word) && word != "pow" => Some(1),
        "enter" | "aenter" | "await" | "iter" | "next" | "aiter" | "anext" | "len" | "reversed" => Some(0),
        _ => None,
    }
}

fn accepts(signature: &Signature, count: usize) -> bool {
    let positional = signature.params.iter().filter(|param| param.kind.by_position()).count();
    let has_room = positional >= count || signature.has(Kind::VarPositional);
    has_room && !signature.params.iter().skip(count.min(positional)).any(Param::is_required)
}
