//! All that is kept of a Python file. Two summaries are equal when no caller could tell the files apart.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::term::Term;
use crate::surface::api::{Doc, OpCall};
use crate::surface::{Aside, Param, Site, Type};

/// The name of the bindings that can bind any name: star imports and assignments to `globals()`.
pub(super) const WILDCARD: &str = "*";

#[derive(Debug, Default, PartialEq)]
pub(super) struct Summary {
    pub scope: Scope,
    pub deprecated: bool,
    pub op_calls: Vec<OpCall>,
}

/// What a module or a class body binds, in order.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Scope {
    pub bindings: Vec<Binding>,
    /// Whether any binding is for type checkers only.
    pub has_hints: bool,
    positions: Aside<FxHashMap<String, Vec<usize>>>,
}

#[derive(Debug, PartialEq)]
pub(super) struct Binding {
    pub name: String,
    pub bound: Bound,
    pub reach: Reach,
    pub site: Aside<Site>,
}

/// Whether a statement runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Reach {
    Always,
    /// In the branch that a current Python on Linux takes, or else the first.
    Likely,
    Unlikely,
    /// Only type checkers see it.
    Never,
}

#[derive(Debug, PartialEq)]
pub(super) enum Bound {
    Function(Box<Function>),
    Class(Box<Class>),
    /// `import a.b` binds the module `a`; `import a.b as c` binds `a.b`.
    Import {
        module: String,
        reexport: bool,
    },
    /// The module is absolute.
    From {
        module: String,
        name: String,
        purpose: Purpose,
    },
    Assign {
        value: Option<Expression>,
        annotation: Option<Type>,
    },
    /// `+=`, `.append()` and the like, as the value that results.
    Mutate(Term),
    Delete,
    Star {
        module: String,
    },
    /// Each of `names` is bound to `value`, by way of `globals()` or `setattr`.
    Generated {
        names: Term,
        value: Term,
    },
}

/// Why a name is imported.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    /// `import x as x`
    Reexport,
    Plain,
    /// An `__init__.py` takes it from outside its own folder, and uses it.
    OwnUse,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Expression {
    pub term: Term,
    pub text: Aside<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Decorator {
    /// Its last name, with `import ... as` undone.
    pub name: String,
    pub term: Term,
}

#[derive(Debug, Default, PartialEq)]
pub(super) struct Function {
    /// Each without its default, which needs resolving, and that default.
    pub params: Vec<(Param, Option<Box<Expression>>)>,
    pub returns: Option<Type>,
    pub is_async: bool,
    pub decorators: Vec<Decorator>,
    pub doc: Option<Doc>,
    /// Whether it warns of deprecation on every call.
    pub warns: bool,
    pub overloads: Vec<Function>,
    /// Whether it is a property with a setter.
    pub settable: bool,
    pub op_calls: Vec<String>,
    /// Each parameter with an alias, from `kwargs["real"] = kwargs.pop("alias")` in a function inside it.
    pub keyword_swaps: Vec<(String, String)>,
    /// The function defined inside it that it returns, as a decorator or a factory does.
    pub returned: Option<Box<Function>>,
}

#[derive(Debug, PartialEq)]
pub(super) struct Class {
    pub bases: Vec<Term>,
    pub keywords: Vec<(String, Term)>,
    pub decorators: Vec<Decorator>,
    pub doc: Option<Doc>,
    pub scope: Scope,
    /// What its methods assign to `self`, each with where the constructor does, if it does.
    pub attributes: BTreeMap<String, Option<Aside<Site>>>,
}

impl Scope {
    pub fn push(&mut self, binding: Binding) {
        self.positions.0.entry(binding.name.clone()).or_default().push(self.bindings.len());
        self.has_hints |= binding.reach == Reach::Never;
        self.bindings.push(binding);
    }

    /// The positions of the bindings of a name, ascending.
    pub fn positions(&self, name: &str) -> &[usize] {
        self.positions.get(name).map_or(&[], Vec::as_slice)
    }

    pub fn named(&self, name: &str) -> impl DoubleEndedIterator<Item = &Binding> {
        self.positions(name).iter().map(|&at| &self.bindings[at])
    }

    pub fn last_mut(&mut self, name: &str) -> Option<&mut Binding> {
        let at = *self.positions(name).last()?;
        self.bindings.get_mut(at)
    }
}

impl Binding {
    /// Whether what it stands for can depend on a name that passes `test`.
    pub fn depends_on(&self, test: &impl Fn(&str) -> bool) -> bool {
        let decorated =
            |decorators: &[Decorator]| decorators.iter().any(|decorator| decorator.term.mentions(test));
        match &self.bound {
            Bound::Function(function) => {
                std::iter::once(&**function).chain(&function.overloads).any(|function| {
                    let mut defaults = function.params.iter().filter_map(|(_, default)| default.as_ref());
                    decorated(&function.decorators)
                        || defaults.any(|default| default.term.mentions(test))
                        || function.op_calls.iter().any(|op| test(op))
                })
            }
            Bound::Class(class) => {
                decorated(&class.decorators)
                    || class.bases.iter().any(|base| base.mentions(test))
                    || class.scope.bindings.iter().any(|member| member.depends_on(test))
            }
            Bound::Import { module, .. } => test(crate::surface::api::last_part(module)),
            Bound::From { name, .. } => test(name),
            Bound::Assign { value, .. } => value.as_ref().is_some_and(|value| value.term.mentions(test)),
            Bound::Mutate(term) | Bound::Generated { names: term, .. } => term.mentions(test),
            Bound::Delete | Bound::Star { .. } => false,
        }
    }

    pub fn value(&self) -> Option<&Term> {
        match &self.bound {
            Bound::Assign { value, .. } => value.as_ref().map(|value| &value.term),
            Bound::Mutate(term) => Some(term),
            _ => None,
        }
    }
}

impl Function {
    pub fn has_decorator(&self, names: &[&str]) -> bool {
        self.decorators.iter().any(|decorator| names.contains(&decorator.name.as_str()))
    }

    /// Whether it is declared by overloads alone, as in a stub.
    pub fn is_overload(&self) -> bool {
        self.has_decorator(&["overload"])
    }
}
