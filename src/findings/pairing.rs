//! Which public functions belong to an op, and where the two disagree.

use std::collections::{BTreeMap, BTreeSet};

use super::Rule;
use super::catalogue::drift;
use crate::surface::api::{Api, Kind, NativeBinding, Object, OpCall, TENSOR_CLASS, last_part, parent};
use crate::surface::ops::{Op, Ops, Table};
use crate::surface::{Param, Value};

/// A module-level function or a `Tensor` method, under one of its public names.
#[derive(Debug, Clone)]
pub struct Function<'a> {
    pub name: String,
    pub object: &'a Object,
}

/// One revision's functions and ops.
pub struct Pairing<'a> {
    pub api: &'a Api,
    pub ops: &'a Ops,
    pub native: &'a [NativeBinding],
    by_last_name: BTreeMap<String, Vec<Function<'a>>>,
}

/// One way in which an op and its function disagree.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mismatch {
    OnlyInOp(String),
    OnlyInFunction(String),
    /// The op takes the first before the second, and the function after it.
    Order(String, String),
    Default {
        param: String,
        op: String,
        function: String,
    },
}

impl<'a> Pairing<'a> {
    pub fn new(api: &'a Api, ops: &'a Ops, native: &'a [NativeBinding]) -> Self {
        let mut by_last_name: BTreeMap<String, Vec<Function<'a>>> = BTreeMap::new();
        for (name, object) in &api.objects {
            let methods = object
                .members()
                .into_iter()
                .filter(|(_, member, _)| last_part(name) == TENSOR_CLASS && !member.is_patched_on);
            let methods = methods.map(|(method, object, _)| (format!("{name}.{method}"), object));
            for (name, object) in std::iter::once((name.clone(), object)).chain(methods) {
                let owner = last_part(parent(&name));
                let may_be_function = matches!(
                    object.kind,
                    Kind::Function | Kind::Method(_) | Kind::Unknown | Kind::Unreadable
                );
                if may_be_function && (owner == TENSOR_CLASS || !owner.starts_with(char::is_uppercase)) {
                    by_last_name
                        .entry(last_part(&name).to_owned())
                        .or_default()
                        .push(Function { name, object });
                }
            }
        }
        Self { api, ops, native, by_last_name }
    }

    pub fn functions(&self) -> impl Iterator<Item = &Function<'a>> {
        self.by_last_name.values().flatten()
    }

    pub fn has_function(&self, name: &str) -> bool {
        self.by_last_name
            .get(last_part(name))
            .is_some_and(|functions| functions.iter().any(|function| function.name == name))
    }

    pub fn functions_of(&self, op: &Op) -> Vec<&Function<'a>> {
        self.functions_as(op, op.table)
    }

    /// The functions that `op` would pair with if it were in `table`.
    pub(super) fn functions_as(&self, op: &Op, table: Table) -> Vec<&Function<'a>> {
        if op.is_backward() || !table.kind.has_functions {
            return Vec::new();
        }
        let named = |name: &str| self.by_last_name.get(name).into_iter().flatten();
        let inplace = Some(format!("{}_", op.name())).filter(|name| self.ops.find(name, table).is_none());
        let namesakes = named(op.name()).chain(inplace.iter().flat_map(|name| named(name)));
        let mut functions: Vec<&Function<'a>> = namesakes
            .filter(|function| (table.format.belongs)(&function.name, function.object, op, table.kind))
            .collect();
        let mapped = self
            .native
            .iter()
            .filter(|binding| table.is_main() && table.format.bindings.is_some() && binding.op == op.name())
            .flat_map(|binding| &binding.names);
        functions
            .extend(mapped.filter_map(|name| named(last_part(name)).find(|function| function.name == *name)));
        functions.sort_by_key(|function| {
            (matches!(function.object.kind, Kind::Method(_)), function.name.len(), &function.name)
        });
        functions.dedup_by_key(|function| &function.name);
        functions
    }

    /// The op that `name` is in the op module. With a trailing `_`, it may be the op's in-place form.
    pub fn called(&self, name: &str) -> Option<&'a Op> {
        let with_prefix = |prefix: &str, name: &str| {
            let is_called_so =
                |op: &&Op| op.table.format.op_module.is_some() && op.table.kind.call_prefix == Some(prefix);
            self.ops
                .named(name)
                .find(is_called_so)
                .or_else(|| self.ops.named(name.strip_suffix('_')?).find(is_called_so))
        };
        let prefix_ends = [0].into_iter().chain(name.match_indices('_').map(|(at, _)| at + 1));
        prefix_ends.map(|end| name.split_at(end)).find_map(|(prefix, name)| with_prefix(prefix, name))
    }

    /// An op that is only named may be that of any table.
    pub fn reached_by(&self, call: &OpCall) -> Vec<&'a Op> {
        if call.is_by_name {
            self.ops.named(&call.op).collect()
        } else {
            Vec::from_iter(self.called(&call.op))
        }
    }

    /// `None` where the function's parameters are unknown.
    pub fn mismatches(&self, op: &Op, function: &Function<'_>) -> Option<BTreeSet<Mismatch>> {
        let theirs =
            &function.object.signature.as_ref().filter(|_| !function.object.annotations_only)?.params;
        let mut theirs: Vec<&Param> = theirs.iter().filter(|param| !param.kind.is_variadic()).collect();
        let mut ours: Vec<&Param> = op.signature().params.iter().collect();
        // An op's `self` is a function's first parameter, whatever that is called.
        let is_method = matches!(function.object.kind, Kind::Method(_));
        if let Some(receiver) = ours
            .iter()
            .position(|param| param.name == "self")
            .or(is_method.then_some(0))
            .filter(|at| *at < ours.len())
        {
            ours.remove(receiver);
            if !is_method && receiver < theirs.len() {
                theirs.remove(receiver);
            }
        }
        let stands_for = |ours: &Param, theirs: &Param| {
            theirs.keywords().any(|keyword| {
                keyword == ours.name || op.table.format.paired_params.contains(&(&ours.name, keyword))
            })
        };
        let needs_partner = |param: &Param| !op.table.format.unpaired_params.contains(&param.name.as_str());
        let others: Vec<&Op> = function
            .object
            .op_calls
            .iter()
            .filter_map(|name| self.called(name))
            .filter(|other| other.name() != op.name())
            .collect();

        let (mut found, mut positions) = (BTreeSet::new(), Vec::new());
        for &param in ours.iter().filter(|param| needs_partner(param)) {
            let Some(at) = theirs.iter().position(|other| stands_for(param, other)) else {
                found.insert(Mismatch::OnlyInOp(param.name.clone()));
                continue;
            };
            positions.extend(
                (param.kind.by_position() && theirs[at].kind.by_position()).then_some((at, &param.name)),
            );
            // A parameter that only stands for another may be its opposite.
            let defaults = param
                .default
                .as_ref()
                .zip(theirs[at].default.as_ref())
                .filter(|_| theirs[at].keywords().any(|keyword| keyword == param.name));
            if let Some((ours, theirs)) = defaults.filter(|(ours, theirs)| !agree(&ours.value, &theirs.value))
            {
                found.insert(Mismatch::Default {
                    param: param.name.clone(),
                    op: ours.value.to_string(),
                    function: theirs.value.to_string(),
                });
            }
        }
        let is_explained = |theirs: &Param| {
            ours.iter()
                .copied()
                .chain(others.iter().flat_map(|other| &other.signature().params))
                .any(|ours| stands_for(ours, theirs))
        };
        found.extend(
            theirs
                .iter()
                .filter(|param| needs_partner(param) && !is_explained(param))
                .map(|param| Mismatch::OnlyInFunction(param.name.clone())),
        );
        for (index, (at, first)) in positions.iter().enumerate().take(MAX_ORDERED) {
            let before_it = positions[index..].iter().take(MAX_ORDERED).filter(|(other, _)| other < at);
            found.extend(before_it.map(|(_, second)| Mismatch::Order((*first).clone(), (*second).clone())));
        }
        Some(found)
    }
}

/// Orders are compared pair by pair, so only for this many parameters. Real ops have under 50.
const MAX_ORDERED: usize = 255;

/// `None` and expressions agree with anything, a number with its truth value, and one value with a list of it.
fn agree(op: &Value, function: &Value) -> bool {
    match (op, function) {
        (Value::None, _) | (_, Value::None) => true,
        _ if !op.is_literal() || !function.is_literal() => true,
        (Value::Bool(flag), Value::Number(number)) | (Value::Number(number), Value::Bool(flag)) => {
            *number == f64::from(*flag)
        }
        (Value::List(ours), Value::List(theirs)) => {
            ours.len() == theirs.len() && ours.iter().zip(theirs).all(|(ours, theirs)| agree(ours, theirs))
        }
        (Value::List(items), one) | (one, Value::List(items)) => {
            !items.is_empty() && items.iter().all(|item| agree(item, one))
        }
        _ => op == function,
    }
}

impl Mismatch {
    pub(super) fn rule(&self) -> Rule {
        match self {
            Self::OnlyInOp(_) | Self::OnlyInFunction(_) => drift::PARAMS,
            Self::Order(..) => drift::ORDER,
            Self::Default { .. } => drift::DEFAULT,
        }
    }

    pub(super) fn param(&self) -> &str {
        match self {
            Self::OnlyInOp(param)
            | Self::OnlyInFunction(param)
            | Self::Order(param, _)
            | Self::Default { param, .. } => param,
        }
    }
}

impl std::fmt::Display for Mismatch {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::OnlyInOp(name) => write!(f, "only the op has `{name}`"),
            Self::OnlyInFunction(name) => write!(f, "only the function has `{name}`"),
            Self::Order(first, second) => {
                write!(f, "the op takes `{first}` before `{second}`, the function after")
            }
            Self::Default { param, op, function } => {
                write!(f, "`{param}` defaults to `{op}` in the op and `{function}` in the function")
            }
        }
    }
}
