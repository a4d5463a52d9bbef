//! What a summary depends on. This is the one definition of that: the focus spreads along it, and the prefilter is
//! checked against it.
//!
//! Every struct is taken apart here without `..`, so a new field does not compile until its uses are stated.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::{
    Answer, Attribute, Binding, Bound, Callee, Class, Condition, Decorator, Forward, Function, Getter,
    Keyword, Patch, Patcher, Replacement, Rest, ResultClass, Summary, Term,
};
use crate::surface::Value;
use crate::surface::api::class_names_in;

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
    /// A class that it gives instances of. That matters only if callers cannot name the class.
    Result(&'a str),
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
    /// A module's `__getattr__`, whose names may be computed.
    Getter,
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
            Use::Name(word) | Use::Module(word) | Use::Patches(word) | Use::Result(word) => {
                words.push(Self::hash(word))
            }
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
            patchers,
            op_calls,
            has_getter,
            is_facade: _,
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
        patchers.iter().for_each(|patcher| patcher.visit_uses(visit));
        op_calls.iter().for_each(|call| visit(Use::Name(&call.op)));
        if *has_getter {
            visit(Use::AllOf(Enumerator::Getter));
        }
    }
}

impl Patcher {
    pub fn visit_uses<'a>(&'a self, visit: Visit<'_, 'a>) {
        let Self { locals, patches, runs_on_import: _ } = self;
        locals.iter().for_each(|locals| in_class(locals, visit));
        for Patch { class, owner, names, values, member } in patches {
            visit(Use::Patches(class));
            [owner, names].into_iter().chain(values).for_each(|term| in_term(term, visit));
            member.visit_uses(visit);
        }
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
            Bound::Class(class) => in_class(class, visit),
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
            Bound::Assign { value, annotation } => {
                value.iter().for_each(|value| in_term(&value.term, visit));
                let classes = annotation.iter().flat_map(|ty| class_names_in(&ty.text));
                classes.for_each(|class| visit(Use::Result(class)));
            }
            Bound::Mutate(term) => in_term(term, visit),
            Bound::Generated { names, value } => {
                [names, value].into_iter().for_each(|term| in_term(term, visit))
            }
            Bound::Delete => {}
        }
    }
}

fn in_class<'a>(class: &'a Class, visit: Visit<'_, 'a>) {
    let Class {
        bases,
        keywords,
        installers,
        decorators,
        scope,
        attributes,
        name: _,
        doc: _,
        helpers: _,
        type_params: _,
        type_variables: _,
    } = class;
    bases
        .iter()
        .chain(installers)
        .chain(keywords.iter().map(|(_, value)| value))
        .for_each(|term| in_term(term, visit));
    in_decorators(decorators, visit);
    scope.bindings.iter().for_each(|member| member.visit_uses(visit));
    for (_, Attribute { class, site: _, methods: _, classes: _ }) in attributes {
        class.iter().for_each(|class| in_result(class, visit));
    }
}

fn in_result<'a>(ResultClass { class, access: _ }: &'a ResultClass, visit: Visit<'_, 'a>) {
    class.walk(&mut |term| term.last_name().into_iter().for_each(|name| visit(Use::Result(name))));
}

fn in_rest<'a>(rest: &'a Rest, visit: Visit<'_, 'a>) {
    let Rest { keywords, forwards, args_escape: _, kwargs_escape: _, refuses_others: _ } = rest;
    for Keyword { default, name: _, handling: _, is_required: _ } in keywords {
        default.iter().for_each(|default| in_term(default, visit));
    }
    for forward in forwards {
        let Forward { callee, positional: _, keywords: _, has_args: _, has_kwargs: _, has_other_keywords: _ } =
            forward;
        // The others are found in its own class and the bases.
        if let Callee::Named(term) | Callee::MethodOf { class: term, name: _ } = callee {
            in_term(term, visit);
        }
    }
}

fn in_getter<'a>(Getter { tables, answers }: &'a Getter, visit: Visit<'_, 'a>) {
    tables.iter().for_each(|table| in_term(table, visit));
    for Answer { names, values, reference, warns: _, site: _ } in answers {
        [values].into_iter().chain(names).chain(reference).for_each(|term| in_term(term, visit));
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
        result_class,
        rest,
        record_maker,
        getter,
        installs,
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
        returns_inner_itself: _,
        result: _,
        shim: _,
    } = function;
    result_class.iter().for_each(|class| in_result(class, visit));
    rest.iter().for_each(|rest| in_rest(rest, visit));
    record_maker.iter().for_each(|maker| in_term(maker, visit));
    installs.iter().for_each(|installs| installs.visit_uses(visit));
    getter.iter().for_each(|getter| in_getter(getter, visit));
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
