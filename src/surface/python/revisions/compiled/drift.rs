//! The disagreements that a change brings between a binding and its stub, or its documentation.

use std::collections::BTreeSet;

use crate::error::Result;
use crate::surface::api::is_dunder;
use crate::surface::python::modules::{Disagreement, DisagreementKind, File, Module, Modules, disagreements};
use crate::surface::python::resolve::{Ancestor, Found, Point, Resolver, Target};
use crate::surface::python::revisions::Reached;
use crate::surface::python::summary::{Bound, Function, GETTER, Parameter, Reach, WILDCARD};
use crate::surface::{Kind, Site};

impl Reached<'_> {
    /// Those at head that base did not have.
    pub fn new_disagreements(&self) -> Result<Vec<Disagreement>> {
        let mut found = Vec::new();
        for sides @ [base, head] in &self.revisions.installations {
            if !head.has_compiled() {
                continue;
            }
            let [old, new] =
                sides.each_ref().map(|side| all_in(side, Resolver::new(side, self.revisions.settings, None)));
            let key = |one: &Disagreement| (one.name.clone(), one.message.clone());
            let mut known: BTreeSet<_> = old.iter().map(key).collect();
            found.extend(new.into_iter().filter(|one| known.insert(key(one))));
            base.ensure_all_was_there().and(head.ensure_all_was_there())?;
        }
        Ok(found)
    }
}

fn all_in<'a>(modules: &'a Modules<'a>, resolver: Resolver<'a>) -> Vec<Disagreement> {
    let mut check = Check { resolver, found: Vec::new() };
    for module in modules.all() {
        let Some(source) =
            module.source.as_deref().filter(|source| source.is_gated || source.compiled.is_some())
        else {
            continue;
        };
        check.found.extend(source.compiled.iter().flat_map(|compiled| compiled.misadvertised.clone()));
        if let Some(stub) = module.stub.as_deref().and_then(end_of) {
            check.module(module, source, stub);
        }
    }
    check.found
}

/// As [`Point::end_of`], but a file that cannot be read does not count as needed.
fn end_of<'a>(file: &'a File<'a>) -> Option<Point<'a>> {
    file.summary().ok().and_then(|_| Point::end_of(file))
}

struct Check<'a> {
    resolver: Resolver<'a>,
    found: Vec<Disagreement>,
}

impl<'a> Check<'a> {
    fn note(&mut self, name: &str, message: impl Into<String>, site: &Site) {
        let (name, message) = (name.to_owned(), message.into());
        self.found.push(Disagreement { kind: DisagreementKind::Stub, name, message, site: site.clone() });
    }

    /// The stub of a Python module is checked too, for the names that it takes from a compiled one.
    fn module(&mut self, module: &'a Module<'a>, source: &'a File<'a>, stub: Point<'a>) {
        let Some(end) = end_of(source) else { return };
        let is_complete = source.compiled.as_ref().is_some_and(|compiled| !compiled.has_computed);
        for claim in definitions(stub) {
            let (name, dotted) = (&claim.binding.name, format!("{}.{}", module.name, claim.binding.name));
            match self.resolver.attribute(module, name).first() {
                Some(Target::Binding(bound)) if bound.point.file.compiled.is_some() => {
                    self.definition(&dotted, *bound, claim)
                }
                _ if is_complete
                    && end.summary.scope.positions(name).is_empty()
                    && !is_for_checkers(claim) =>
                {
                    self.note(&dotted, "its stub has it, and the binding does not", &claim.binding.site)
                }
                _ => {}
            }
        }
        let described = &stub.summary.scope;
        let is_partial = [WILDCARD, GETTER].iter().any(|name| !described.positions(name).is_empty());
        if source.compiled.is_none() || is_partial {
            return;
        }
        for bound in definitions(end).filter(|bound| described.positions(&bound.binding.name).is_empty()) {
            let dotted = format!("{}.{}", module.name, bound.binding.name);
            self.note(&dotted, "the binding has it, and its stub does not", &bound.binding.site);
        }
    }

    fn definition(&mut self, dotted: &str, bound: Found<'a>, claim: Found<'a>) {
        match (&bound.binding.bound, &claim.binding.bound) {
            (Bound::Function(_), Bound::Function(_)) => self.function(dotted, bound, claim),
            (Bound::Class(_), Bound::Class(_)) if bound.point.class.is_none() => {
                self.class(dotted, bound, claim)
            }
            _ => {}
        }
    }

    fn class(&mut self, dotted: &str, bound: Found<'a>, claim: Found<'a>) {
        let (Some((_, bound_end)), Some((_, claim_end))) = (bound.class(), claim.class()) else { return };
        let constructors = [bound, claim].map(|class| {
            ["__init__", "__new__"].iter().find_map(|name| self.resolver.own_member(class, name))
        });
        if let [Some(bound), Some(claim)] = constructors {
            self.function(dotted, bound, claim);
        }
        let is_complete = bound.point.file.compiled.as_ref().is_some_and(|compiled| !compiled.has_computed);
        for member in definitions(claim_end) {
            let dotted = format!("{dotted}.{}", member.binding.name);
            match self.resolver.member(bound, &member.binding.name) {
                Some(own) => self.definition(&dotted, own, member),
                None if is_complete && self.lacks(bound, &member.binding.name) => {
                    self.note(&dotted, "its stub has it, and the binding does not", &member.binding.site)
                }
                None => {}
            }
        }
        for member in definitions(bound_end) {
            if self.lacks(claim, &member.binding.name) {
                let dotted = format!("{dotted}.{}", member.binding.name);
                self.note(&dotted, "the binding has it, and its stub does not", &member.binding.site);
            }
        }
    }

    /// Whether a class surely has no member of this name.
    fn lacks(&self, class: Found<'a>, name: &str) -> bool {
        let may_have_it = |ancestor: &Ancestor<'a>| match ancestor.class() {
            Some(own) => [name, GETTER].iter().any(|name| self.resolver.own_member(own, name).is_some()),
            None => ancestor.may_have_members() || ancestor.standard_attributes().contains(&name),
        };
        !self.resolver.mro(class).iter().any(may_have_it)
    }

    /// A stub may split one form into several, or join several into one. So with overloads, only a keyword that no
    /// form of the binding takes is a disagreement.
    fn overloads(&mut self, dotted: &str, bound: Found<'a>, claim: Found<'a>) {
        let taken: Vec<&Parameter> = forms(bound).into_iter().flat_map(|form| passed(form, bound)).collect();
        let name = &bound.binding.name;
        let takes_operands = is_dunder(name) && !matches!(&**name, "__init__" | "__new__" | "__call__");
        if takes_operands || taken.iter().any(|param| param.kind == Kind::VarKeyword) {
            return;
        }
        let keywords: BTreeSet<&str> =
            taken.iter().filter(|param| param.kind.by_keyword()).map(|param| &*param.name).collect();
        for offered in forms(claim).into_iter().flat_map(|form| passed(form, claim)) {
            if offered.kind.by_keyword() && !keywords.contains(&*offered.name) {
                let message = format!(
                    "its stub offers `{}` as a keyword, which the binding does not take",
                    offered.name
                );
                self.note(dotted, message, &bound.binding.site);
            }
        }
    }

    fn function(&mut self, dotted: &str, bound: Found<'a>, claim: Found<'a>) {
        if bound.function().is_some_and(Function::is_overload) {
            return self.overloads(dotted, bound, claim);
        }
        let is_plain = |function: &&Function| {
            !function.is_overload() && !function.only_raises && !function.has_decorator(&["property"])
        };
        let (Some(real), Some(said)) = (bound.function().filter(is_plain), claim.function().filter(is_plain))
        else {
            return;
        };
        let [real, said] = [(real, bound), (said, claim)].map(|(function, found)| passed(function, found));
        for message in disagreements(&bound.binding.name, real, said, DisagreementKind::Stub) {
            self.note(dotted, message, &bound.binding.site);
        }
    }
}

fn forms<'a>(found: Found<'a>) -> Vec<&'a Function> {
    found.function().into_iter().flat_map(|last| last.overloads.iter().chain([last])).collect()
}

/// The parameters that a caller passes.
fn passed<'f>(function: &'f Function, found: Found<'_>) -> &'f [Parameter] {
    let has_receiver = found.point.class.is_some()
        && !function.has_decorator(&["staticmethod"])
        && function.params.first().is_some_and(|first| first.kind.by_position());
    &function.params[usize::from(has_receiver)..]
}

/// The public functions and classes that a module or a class ends with.
fn definitions<'a>(end: Point<'a>) -> impl Iterator<Item = Found<'a>> {
    let scope = end.scope().0;
    let last =
        (0..scope.bindings.len()).filter(|at| scope.positions(&scope.bindings[*at].name).last() == Some(at));
    last.map(move |at| end.found(at)).filter(|Found { binding, .. }| {
        matches!(binding.bound, Bound::Function(_) | Bound::Class(_))
            && binding.reach != Reach::Never
            && (!binding.name.starts_with('_') || binding.name == "__call__")
    })
}

/// Whether a stub's definition may be there only to annotate others, as a `TypedDict` or a `Protocol` is.
fn is_for_checkers(claim: Found<'_>) -> bool {
    match &claim.binding.bound {
        Bound::Class(class) => {
            !class.bases.is_empty() || class.decorators.iter().any(|one| one.name == "type_check_only")
        }
        _ => claim.function().is_some_and(|function| function.has_decorator(&["type_check_only"])),
    }
}
