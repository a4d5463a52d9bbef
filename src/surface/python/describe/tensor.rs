//! A framework's `Tensor`, which is written in C++ and gets most of its members at run time.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::listing::Wanted;
use super::members::as_member;
use super::{Describer, special};
use crate::surface::api::{Class, Kind, Member, Object, TENSOR_CLASS, last_part, parent};
use crate::surface::python::modules::Module;
use crate::surface::python::profile::{METHOD_TABLES, NATIVE_TENSOR};
use crate::surface::python::resolve::{Found, Point, Target};
use crate::surface::python::summary::Term;
use crate::surface::{Site, Value};

/// Where a member of `Tensor` comes from.
enum Source<'a> {
    /// A list of this module names this function for it.
    Listed(&'a Module<'a>, String),
    /// The build binds an op to it.
    Bound,
    Patched(Found<'a>),
    /// A row of a method table, and what the prototype stub says of it.
    Row(Found<'a>, Option<Found<'a>>),
    /// Only the prototype stub describes it.
    Prototype(Found<'a>),
}

/// By the member's name.
type Sources<'a> = BTreeMap<String, Source<'a>>;

impl<'a> Describer<'a> {
    /// A package's `Tensor` with those of its members that are `wanted`, added to what is written of the class.
    pub(super) fn tensor(&self, package: &'a Module<'a>, wanted: Wanted<'_>) -> Option<Object> {
        let class_name = format!("{}.{TENSOR_CLASS}", package.name);
        let written = self.export(package, TENSOR_CLASS);
        let mut class = written.as_ref().and_then(|written| written.class().cloned()).unwrap_or_default();
        let mut sources = Sources::new();
        let of_lists = self.add_listed(package, &mut sources, &mut class);
        let site = written.as_ref().map(|written| written.site.clone()).or(of_lists)?;
        let declared = self.context.native.iter().flat_map(|binding| &binding.names);
        for name in declared.filter(|name| parent(name) == class_name) {
            sources.entry(last_part(name).to_owned()).or_insert(Source::Bound);
        }
        self.add_patched(package, &mut sources);
        self.add_rows(package, &mut sources);
        self.add_prototype(package, &mut sources);

        let is_any_wanted = wanted(TENSOR_CLASS)
            || wanted(NATIVE_TENSOR)
            || package.profile.prototype.is_some_and(|stub| wanted(stub.class));
        for (name, source) in sources.into_iter().filter(|(name, _)| special::may_be_public(name)) {
            let object = match source {
                Source::Listed(_, ref function) if !(wanted(&name) || wanted(function) || is_any_wanted) => {
                    continue;
                }
                Source::Bound | Source::Patched(_) | Source::Row(..) | Source::Prototype(_)
                    if !(wanted(&name) || is_any_wanted) =>
                {
                    continue;
                }
                Source::Listed(module, function) => {
                    let written = self.object(&function, self.resolver.branches(module, &function));
                    written
                        .or_else(|| self.patched_in(&format!("{class_name}.{function}"), || site.clone()))
                        .and_then(|found| as_method(&name, found))
                }
                Source::Bound => self
                    .patched_in(&format!("{class_name}.{name}"), || site.clone())
                    .and_then(|found| as_method(&name, found)),
                Source::Row(row, hint) => {
                    let hint = hint.and_then(|hint| self.public_member(&name, hint));
                    self.public_member(&name, row).map(|row| with_hint(&row, hint.as_deref()))
                }
                Source::Patched(found) | Source::Prototype(found) => {
                    self.public_member(&name, found).map(|member| {
                        let is_only_hinted = matches!(source, Source::Prototype(_));
                        Arc::new(Object { is_patched_on: true, is_only_hinted, ..Object::clone(&member) })
                    })
                }
            };
            if let Some(object) = object {
                class.members.entry(name).or_insert(Member::own(object));
            }
        }
        let native = || Object::new(TENSOR_CLASS, Kind::Unknown, site);
        let object = written
            .filter(|written| written.class().is_some())
            .map_or_else(native, |written| Object::clone(&written));
        Some(Object { kind: Kind::Class(class), ..object })
    }

    /// A list has names of functions, or pairs of a member and a function. Gives the place of the first list.
    fn add_listed(
        &self,
        package: &'a Module<'a>,
        sources: &mut Sources<'a>,
        class: &mut Class,
    ) -> Option<Site> {
        let mut site = None;
        for (module, list) in package.profile.method_lists {
            let Some(module) = self.resolver.module(&format!("{}.{module}", package.name)) else { continue };
            let Some(file) = module.files().next() else { continue };
            let Some(end) = Point::end_of(file) else {
                // With a list unreadable, no method can be called removed.
                class.dynamic = true;
                continue;
            };
            let Some(binding) = end.summary.scope.named(list).next() else { continue };
            site.get_or_insert_with(|| binding.site.0.clone());
            for item in self.resolver.evaluate(&Term::name(list), end).into_items() {
                let (member, function) = match &item {
                    Value::Text(name) => (name.clone(), name.clone()),
                    Value::List(pair) if let [Value::Text(member), Value::Text(function)] = &pair[..] => {
                        (member.clone(), function.clone())
                    }
                    _ => {
                        class.dynamic = true;
                        continue;
                    }
                };
                sources.insert(member, Source::Listed(module, function));
            }
        }
        site
    }

    /// Each `setattr(core.eager.Tensor, ...)` and its like, also in a function: the package calls those on import.
    fn add_patched(&self, package: &'a Module<'a>, sources: &mut Sources<'a>) {
        let is_listing = |name: &str| package.profile.method_lists.iter().any(|(_, list)| *list == name);
        let public_name = format!("{}.{TENSOR_CLASS}", package.name);
        for at in self.resolver.patches_named(&package.name, TENSOR_CLASS) {
            let mut uses_a_list = false;
            at.patch.names.walk(&mut |term| uses_a_list |= term.last_name().is_some_and(is_listing));
            let owner = at.patch.owner.dotted().unwrap_or_default();
            let is_the_class = package.profile.is_native_tensor(&owner)
                || owner == public_name
                || (owner == TENSOR_CLASS
                    && at.point.summary.imported_modules().any(|name| name == public_name));
            if is_the_class && !uses_a_list {
                sources.extend(
                    self.resolver
                        .members_of_patch(at, &[])
                        .into_iter()
                        .map(|(name, value)| (name, Source::Patched(value))),
                );
            }
        }
    }

    fn add_rows(&self, package: &'a Module<'a>, sources: &mut Sources<'a>) {
        for row in self.members_in(package, METHOD_TABLES, &[NATIVE_TENSOR]) {
            sources.entry(row.binding.name.clone()).or_insert(Source::Row(row, None));
        }
    }

    fn add_prototype(&self, package: &'a Module<'a>, sources: &mut Sources<'a>) {
        let Some(stub) = package.profile.prototype else { return };
        for member in self.members_in(package, stub.module, &[stub.class, TENSOR_CLASS]) {
            let source = sources.entry(member.binding.name.clone()).or_insert(Source::Prototype(member));
            if let Source::Row(_, hint) = source {
                hint.get_or_insert(member);
            }
        }
    }

    /// The own members of some classes of one of the package's modules.
    fn members_in(&self, package: &'a Module<'a>, module: &str, classes: &[&str]) -> Vec<Found<'a>> {
        let Some(module) = self.resolver.module(&format!("{}.{module}", package.name)) else {
            return Vec::new();
        };
        let mut members = Vec::new();
        for class in classes.iter().flat_map(|name| self.resolver.attribute(module, name)) {
            let Target::Binding(class) = class else { continue };
            let names = class.class().into_iter().flat_map(|(body, _)| &body.scope.bindings);
            members.extend(names.filter_map(|binding| self.resolver.own_member(class, &binding.name)));
        }
        members
    }
}

/// The stub gives a row its result's type, and its parameters if the row shows none.
fn with_hint(row: &Object, hint: Option<&Object>) -> Arc<Object> {
    let described = if row.signature.is_some() { row } else { hint.unwrap_or(row) };
    let returns = hint.and_then(|hint| hint.returns.clone());
    Arc::new(Object { is_patched_on: true, returns, ..described.clone() })
}

fn as_method(name: &str, function: Arc<Object>) -> Option<Arc<Object>> {
    if !matches!(function.kind, Kind::Function) {
        return special::as_public(name, function);
    }
    special::as_public(name, Arc::new(as_member(Object::clone(&function), &[], false)))
}
