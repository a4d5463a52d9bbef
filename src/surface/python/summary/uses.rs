//! What a summary depends on. This is the one definition of that: the focus spreads along it, and the prefilter is
//! checked against it.
//!
//! Every struct is taken apart here without `..`, so a new field does not compile until its uses are stated.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::{Binding, Bound, Class, Condition, Decorator, Function, Patch, Replacement, Summary, Term};
use crate::surface::Value;

pub const DUNDER_ALL: &str = "__all__";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Use<'a> {
    /// A variable, an attribute or an op, by its bare name.
    Name(&'a str),
    /// A part of an imported module's path. Only a module that comes or goes changes what it means.
    Module(&'a str),
    /// A string, which a list such as `__all__` may turn into a name.
    Text(&'a str),
    /// Names that are not written in the file.
    AllOf(Enumerator),
    /// The reverse edge: this file changes the class of this name, which is defined elsewhere.
    Patches(&'a str),
}

/// The ways in which a file gets at names that it does not spell.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Enumerator {
    /// `from m import *`
    StarImport,
    /// `dir(m)`
    Dir,
    /// `m.__all__`
    ListOfAnother,
    /// A table of names in a module with `__getattr__`, whose strings may be computed.
    LazyTable,
    /// `globals()` and its like. These reach no further than the file's own bindings and star imports.
    OwnNames,
}

/// A summary's uses and bound names, in a form that is quick to ask.
#[derive(Debug, Default)]
pub struct Uses {
    /// Hashes, sorted. A collision only makes a file look relevant.
    words: Box<[u64]>,
    enumerates: bool,
}

impl Uses {
    pub fn of(summary: &Summary) -> Self {
        let (mut words, mut enumerates) = (Vec::new(), false);
        summary.visit_uses(&mut |found| match found {
            Use::Name(word) | Use::Module(word) | Use::Patches(word) => words.push(Self::hash(word)),
            Use::Text(text) => {
                let parts = text.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
                words.extend(parts.map(Self::hash));
            }
            Use::AllOf(enumerator) => enumerates |= enumerator != Enumerator::OwnNames,
        });
        words.sort_unstable();
        words.dedup();
        Self { words: words.into(), enumerates }
    }

    pub fn hash(word: &str) -> u64 {
        FxBuildHasher.hash_one(word)
    }

    pub fn has(&self, hash: u64) -> bool {
        self.words.binary_search(&hash).is_ok()
    }

    /// Whether it can depend on a name of another module that it does not spell.
    pub fn enumerates(&self) -> bool {
        self.enumerates
    }
}

type Visit<'v, 'a> = &'v mut dyn FnMut(Use<'a>);

impl Summary {
    /// All that the file uses, with the names that it binds.
    pub fn visit_uses<'a>(&'a self, visit: Visit<'_, 'a>) {
        let Self {
            scope,
            patches,
            op_calls,
            has_lazy_table,
            deprecated: _,
            deprecated_names: _,
            looks_like_tests: _,
            registrations: _,
            uses: _,
        } = self;
        for binding in scope.bindings.iter() {
            if !binding.is_wildcard() {
                visit(Use::Name(&binding.name));
            }
            binding.visit_uses(visit);
        }
        patches.iter().for_each(|patch| patch.visit_uses(visit));
        op_calls.iter().for_each(|call| visit(Use::Name(&call.op)));
        if *has_lazy_table {
            visit(Use::AllOf(Enumerator::LazyTable));
        }
    }
}

impl Patch {
    pub fn visit_uses<'a>(&'a self, visit: Visit<'_, 'a>) {
        let Self { class, owner, member, value } = self;
        visit(Use::Patches(class));
        [owner, member, value].into_iter().for_each(|term| in_term(term, visit));
    }
}

impl Binding {
    /// All that can change what this binding stands for, or where it exists.
    pub fn visit_uses<'a>(&'a self, visit: Visit<'_, 'a>) {
        let Self { bound, condition, name: _, reach: _, serial: _, site: _ } = self;
        for Condition { test, holds: _, outer: _, depth: _ } in Condition::chain(condition) {
            in_term(test, visit);
        }
        match bound {
            Bound::Function(function) => in_function(function, visit),
            Bound::Class(class) => {
                let Class { bases, keywords, decorators, scope, name: _, doc: _, attributes: _ } = &**class;
                bases
                    .iter()
                    .chain(keywords.iter().map(|(_, value)| value))
                    .for_each(|term| in_term(term, visit));
                in_decorators(decorators, visit);
                scope.bindings.iter().for_each(|member| member.visit_uses(visit));
            }
            Bound::Import { module, loaded, reexport: _ } => {
                module.split('.').for_each(|part| visit(Use::Name(part)));
                loaded.split('.').for_each(|part| visit(Use::Module(part)));
            }
            Bound::From { module, name, purpose: _ } => {
                module.written().for_each(|part| visit(Use::Module(part)));
                visit(if name == DUNDER_ALL {
                    Use::AllOf(Enumerator::ListOfAnother)
                } else {
                    Use::Name(name)
                });
            }
            Bound::Star { module } => {
                module.written().for_each(|part| visit(Use::Module(part)));
                visit(Use::AllOf(Enumerator::StarImport));
            }
            Bound::Assign { value, annotation: _ } => {
                value.iter().for_each(|value| in_term(&value.term, visit))
            }
            Bound::Mutate(term) => in_term(term, visit),
            Bound::Generated { names, value } => {
                [names, value].into_iter().for_each(|term| in_term(term, visit))
            }
            Bound::Delete => {}
        }
    }
}

fn in_function<'a>(function: &'a Function, visit: Visit<'_, 'a>) {
    let Function {
        params,
        decorators,
        overloads,
        op_calls,
        returned,
        replacements,
        // Annotations are compared by their spelling, within the file.
        returns: _,
        is_async: _,
        doc: _,
        warns: _,
        settable: _,
        makes_property: _,
        returns_its_argument: _,
        keyword_swaps: _,
        gives_instances_of: _,
        only_raises: _,
        yields: _,
    } = function;
    params.iter().flat_map(|param| &param.default).for_each(|default| in_term(&default.term, visit));
    in_decorators(decorators, visit);
    for Replacement { sentinel, value, param: _ } in replacements {
        sentinel.iter().chain([value]).for_each(|term| in_term(term, visit));
    }
    op_calls.iter().for_each(|op| visit(Use::Name(op)));
    overloads.iter().chain(returned.as_deref()).for_each(|inner| in_function(inner, visit));
}

fn in_decorators<'a>(decorators: &'a [Decorator], visit: Visit<'_, 'a>) {
    decorators.iter().for_each(|Decorator { term, name: _ }| in_term(term, visit));
}

fn in_term<'a>(term: &'a Term, visit: Visit<'_, 'a>) {
    term.walk(&mut |term| match term {
        Term::Attribute(_, name) if name == DUNDER_ALL => visit(Use::AllOf(Enumerator::ListOfAnother)),
        Term::Name(name) | Term::Attribute(_, name) => visit(Use::Name(name)),
        Term::Literal(Value::Text(text)) => visit(Use::Text(text)),
        call if call.is_dir_call() => visit(Use::AllOf(Enumerator::Dir)),
        call if call.is_own_names_call() => visit(Use::AllOf(Enumerator::OwnNames)),
        _ => {}
    });
}
