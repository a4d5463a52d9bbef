//! Statements that now raise on import, because they need a name that the package does not have.

use std::collections::{BTreeMap, BTreeSet};

use super::graph::{Graph, statements};
use super::{ImportFault, ImportFaultKind, Loading};
use crate::error::Result;
use crate::surface::Operator;
use crate::surface::api::{is_dunder, last_part, parent, root, with_owners};
use crate::surface::python::modules::{File, Module};
use crate::surface::python::profile::Exports;
use crate::surface::python::resolve::{Found, Point, Resolver, Target, is_builtin};
use crate::surface::python::summary::{Binding, Bound, DUNDER_ALL, Reach, Term, Use};

impl<'a> Loading<'_, 'a> {
    /// `mentioning` gives the files that have one of some words.
    pub(super) fn failures(
        &self,
        mentioning: impl Fn(&[&str]) -> Result<Vec<&'a File<'a>>>,
    ) -> Result<Vec<ImportFault>> {
        let lost: BTreeSet<String> = self.changed.iter().flat_map(|sides| self.lost_names(*sides)).collect();
        let mut suspects: BTreeMap<&str, &Module<'_>> =
            self.changed.iter().filter_map(|[_, new]| *new).map(|new| (&*new.name, new)).collect();
        if !lost.is_empty() {
            let files = mentioning(&Vec::from_iter(lost.iter().map(String::as_str)))?;
            let modules =
                files.into_iter().filter_map(|file| self.head.resolver.module(&file.location().module));
            suspects.extend(modules.map(|module| (&*module.name, module)));
        }
        let mut faults = Vec::new();
        for module in suspects.into_values() {
            faults.extend(self.failure_in(module, &lost));
            faults.extend(self.missing_from_all(module));
        }
        Ok(faults)
    }

    /// The names that others could take from a changed module, and no longer can.
    fn lost_names(&self, [old, new]: [Option<&'a Module<'a>>; 2]) -> BTreeSet<String> {
        let Some(old) = old else { return BTreeSet::new() };
        let Some(new) = new else { return BTreeSet::from([last_part(&old.name).to_owned()]) };
        let outline = |module| {
            statements(module).map(|Found { binding, point }| {
                let decides_names =
                    binding.is_wildcard() || binding.name == DUNDER_ALL || point.summary.has_getter;
                (&binding.name, binding.reach, Some(binding).filter(|_| decides_names))
            })
        };
        if outline(old).eq(outline(new)) {
            return BTreeSet::new();
        }
        let offered = |resolver: &Resolver<'a>, module| {
            let listed = resolver.dunder_all(module).map(|listed| listed.names.clone()).unwrap_or_default();
            [resolver.bound_names(module), resolver.served_names(module), listed.into_iter().collect()]
        };
        let (before, after) = (offered(self.base.resolver, old), offered(self.head.resolver, new));
        let mut lost: BTreeSet<String> =
            before.iter().zip(&after).flat_map(|(before, after)| before - after).collect();
        // Where little is parsed, seeking each `import os` that goes would parse everything.
        if old.profile.exports == Exports::OnlyListed && !old.files().any(|file| file.location().is_package) {
            statements(old)
                .filter(|found| found.binding.imported().is_some())
                .for_each(|found| _ = lost.remove(&found.binding.name));
        }
        lost
    }

    fn failure_in(&self, module: &'a Module<'a>, lost: &BTreeSet<String>) -> Option<ImportFault> {
        let old = self.base.resolver.module(&module.name);
        let old_end = old
            .and_then(|old| old.source.as_deref())
            .filter(|file| file.summary().is_ok())
            .and_then(Point::end_of);
        let is_suspect = |Found { binding, point }: &Found<'a>| {
            let mut uses_a_lost_name = false;
            if !lost.is_empty() {
                binding.visit_uses(&mut |found| {
                    uses_a_lost_name |=
                        matches!(found, Use::Name(name) | Use::Module(name) if lost.contains(name))
                });
            }
            let is_old = || {
                old_end.is_some_and(|end| end.summary.scope.named(&binding.name).any(|old| old == *binding))
            };
            uses_a_lost_name || (point.file.is_changed && !is_old())
        };
        let (found, name) = statements(module)
            .filter(is_suspect)
            .find_map(|found| Some((found, self.missing_name(found, old_end)?)))?;
        let failed_before = |found| {
            imports_what_is_missing(self.base.resolver, found).is_some()
                && !takes_from_a_package(self.base.resolver, found)
        };
        if old.is_some_and(|old| statements(old).filter(runs_on_import).any(failed_before)) {
            return None;
        }
        let modules = self.public_importers(module);
        let kind = ImportFaultKind::Fails { module: module.name.to_string(), name };
        if modules.is_empty() {
            None
        } else {
            Some(ImportFault { kind, modules, site: found.binding.site.0.clone() })
        }
    }

    /// The name that a statement of head needs and does not find. `old_end` is the end of its file at base.
    fn missing_name(&self, found: Found<'a>, old_end: Option<Point<'a>>) -> Option<String> {
        let (base, head) = (self.base.resolver, self.head.resolver);
        if !runs_on_import(&found) {
            return None;
        }
        if let Some(dotted) = found.binding.imported() {
            // The build may make a module, most of all one with the version.
            let is_gone = |name: &&str| {
                head.module(name).is_none()
                    && base.module(name).is_some()
                    && !last_part(name).contains("version")
            };
            let whole =
                if matches!(found.binding.bound, Bound::From { .. }) { parent(&dotted) } else { &dotted };
            if let Some(module) =
                with_owners(whole).filter(is_gone).last().filter(|module| head.module(root(module)).is_some())
            {
                return Some(module.to_owned());
            }
            let missing = imports_what_is_missing(head, found)?;
            let existed = base
                .module(parent(&missing))
                .is_some_and(|module| !base.attribute(module, last_part(&missing)).is_empty());
            let may_be_made = takes_from_a_package(head, found) || is_dunder(last_part(&missing));
            let is_version = base.module(&missing).is_some() && last_part(&missing).contains("version");
            return if (existed && !is_version) || !may_be_made { Some(missing) } else { None };
        }
        let mut needed = Vec::new();
        gather_needed(found, &mut needed);
        if let Bound::Class(class) = &found.binding.bound {
            let is_its_own = |dotted: String| class.type_variables.iter().any(|name| name == root(&dotted));
            needed.retain(|(reference, _)| !reference.dotted().is_some_and(is_its_own));
        }
        let is_missing = |(reference, point): &(&Term, Point<'a>)| {
            let was_there = old_end.is_some_and(|end| !is_undefined(base, reference, end));
            was_there && is_undefined(head, reference, *point)
        };
        needed.into_iter().find(is_missing)?.0.dotted()
    }

    /// The outermost public modules of both revisions that cannot be imported without `failing`.
    fn public_importers(&self, failing: &'a Module<'a>) -> Vec<String> {
        let head: &Graph<'_, 'a> = &self.head;
        let top = root(&failing.name);
        let files = head.resolver.files().filter(|file| root(&file.location().module) == top);
        let mut importers: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
        for module in files.filter_map(|file| head.resolver.module(&file.location().module)) {
            for (imported, _) in head.imports(module, Reach::Always) {
                importers.entry(&imported.name).or_default().push(&module.name);
            }
        }
        let (mut all, mut pending) = (BTreeSet::from([&*failing.name]), vec![&*failing.name]);
        while let Some(module) = pending.pop() {
            pending.extend(
                importers.remove(module).into_iter().flatten().filter(|importer| all.insert(importer)),
            );
        }
        let had_callers = |name: &str| self.base.resolver.module(name).is_some_and(Module::is_gated);
        let is_outermost = |name: &str| with_owners(name).skip(1).all(|owner| !all.contains(owner));
        let mut modules: Vec<&str> =
            all.iter().copied().filter(|name| had_callers(name) && is_outermost(name)).collect();
        modules.sort_by_key(|name| *name != &*failing.name);
        modules.into_iter().map(str::to_owned).collect()
    }

    /// The names that a changed `__all__` gains although nothing binds them.
    fn missing_from_all(&self, new: &'a Module<'a>) -> Option<ImportFault> {
        let old = self.base.resolver.module(&new.name).filter(|old| old.is_gated())?;
        let lists = |module| {
            statements(module).filter(|found| found.binding.name == DUNDER_ALL).map(|found| found.binding)
        };
        if lists(old).eq(lists(new)) {
            return None;
        }
        let (base, head) = (self.base.resolver, self.head.resolver);
        let before = base.dunder_all(old).map(|listed| listed.names.clone()).unwrap_or_default();
        // A name that was public and is gone has a finding of its own.
        let had: BTreeSet<String> = base.exports(old).into_iter().collect();
        let listed = head.dunder_all(new)?;
        let is_missing = |name: &&String| !had.contains(*name) && head.branches(new, name).is_empty();
        let missing: Vec<String> = listed.names.iter().filter(is_missing).cloned().collect();
        if missing.is_empty() || before.iter().any(|name| base.branches(old, name).is_empty()) {
            return None;
        }
        let site = lists(new).last()?.site.0.clone();
        Some(ImportFault {
            kind: ImportFaultKind::ListsMissing(missing),
            modules: vec![new.name.to_string()],
            site,
        })
    }
}

fn runs_on_import(Found { binding, point }: &Found<'_>) -> bool {
    binding.reach == Reach::Always
        && !matches!(binding.bound, Bound::Mutate(_))
        && !point.summary.deprecated_names.contains(&binding.name)
}

/// The dotted name of what `from module import name` takes, if the module's source surely lacks it.
fn imports_what_is_missing<'a>(resolver: &Resolver<'a>, found: Found<'a>) -> Option<String> {
    let Bound::From { module, .. } = &found.binding.bound else { return None };
    resolver.module(module)?.source.as_ref()?;
    if resolver.targets(found).is_empty() { found.binding.imported() } else { None }
}

/// A package may have submodules that only its build makes.
fn takes_from_a_package<'a>(resolver: &Resolver<'a>, found: Found<'a>) -> bool {
    let Bound::From { module, .. } = &found.binding.bound else { return false };
    resolver.module(module).is_some_and(|module| module.files().any(|file| file.location().is_package))
}

/// Whether evaluating a dotted name surely raises.
fn is_undefined<'a>(resolver: &Resolver<'a>, reference: &Term, point: Point<'a>) -> bool {
    let Some(dotted) = reference.dotted() else { return false };
    let first = root(&dotted);
    let is_hint = |binding: &Binding| binding.reach == Reach::Never && binding.imported().is_some();
    let mut bindings = point.summary.scope.named(first).peekable();
    let is_only_hinted =
        bindings.peek().is_some() && bindings.all(is_hint) && point.scope().0.named(first).all(is_hint);
    let is_unbound = || matches!(&resolver.resolve(&Term::name(first), point)[..], [Target::Outside(name, _)] if name.strip_prefix("builtins.") == Some(first));
    if is_only_hinted || is_unbound() {
        let has_wildcard = point.summary.scope.bindings.iter().any(Binding::is_wildcard);
        let module = resolver.module(&point.file.location().module);
        return !is_builtin(first)
            && !(has_wildcard
                && (is_only_hinted || !module.is_some_and(|module| resolver.is_complete(module))));
    }
    // As in `_base.Gone`, where `_base` is a module of the package.
    let Term::Attribute(owner, name) = reference else { return false };
    matches!(resolver.resolve(owner, point)[..], [Target::Module(module)] if module.source.is_some() && resolver.attribute(module, name).is_empty())
}

/// The dotted names that running a statement evaluates, each with its place.
fn gather_needed<'a>(found: Found<'a>, needed: &mut Vec<(&'a Term, Point<'a>)>) {
    let mut pending: Vec<&Term> = match &found.binding.bound {
        Bound::Function(function) => {
            let defaults =
                function.params.iter().flat_map(|param| &param.default).map(|default| &default.term);
            function.decorators.iter().map(|decorator| &decorator.term).chain(defaults).collect()
        }
        Bound::Class(class) => {
            class.decorators.iter().map(|decorator| &decorator.term).chain(&class.bases).collect()
        }
        Bound::Assign { value: Some(value), .. } if !value.is_deferred => vec![&value.term],
        _ => Vec::new(),
    };
    while let Some(term) = pending.pop() {
        match term {
            Term::Name(_) | Term::Attribute(..) => needed.push((term, found.point)),
            Term::Call { callee, args, keywords } => pending
                .extend([&**callee].into_iter().chain(args).chain(keywords.iter().map(|(_, value)| value))),
            Term::List(parts) | Term::Operation(Operator::Index | Operator::Dict | Operator::Set, parts) => {
                pending.extend(parts)
            }
            _ => {}
        }
    }
    if let Some((class, end)) = found.class().filter(|_| found.point.class.is_none()) {
        let members = (0..class.scope.bindings.len()).map(|at| end.found(at));
        members.filter(runs_on_import).for_each(|member| gather_needed(member, needed));
    }
}
