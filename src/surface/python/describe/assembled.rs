//! The parts of an API that a framework puts together at run time, as its profile describes them: the methods of
//! `Tensor`, and functions that are bound in C++.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::functions::add_aliases;
use super::members::as_member;
use super::{Describer, unknown};
use crate::surface::Site;
use crate::surface::api::{Kind, Member, Object, Origin, TENSOR_CLASS, last_part, parent, root};
use crate::surface::python::modules::Module;
use crate::surface::python::resolve::{NameList, Point, Target};
use crate::surface::python::summary::Term;

impl<'a> Describer<'a> {
    /// The function that a dotted name stands for when no `def` does, if a string gives its signature.
    pub(super) fn native(&self, dotted: &str) -> Option<Arc<Object>> {
        let (name, strings) = (last_part(dotted), self.context.settings.profile(dotted).signature_strings?);
        let module = self.resolver.module(&format!("{}.{}", root(dotted), strings.module))?;
        let end = Point::end_of(module.files().next()?)?;
        let branches = self.resolver.branches_of(&Term::Name(name.to_owned()), end);
        if !matches!(branches.first()?.target, Target::Binding(found) if found.point.file.id == end.file.id) {
            return None;
        }
        let mut object = Object::clone(&*self.object(name, branches)?);
        let mut bindings = self.context.native.iter();
        let binding = bindings.find(|binding| {
            binding.op == name || binding.names.iter().any(|public| last_part(public) == name)
        });
        add_aliases(&mut object, binding.iter().flat_map(|binding| binding.aliases.clone()));
        object.op_calls = vec![binding.map_or(name, |binding| &binding.op).to_owned()];
        Some(Arc::new(object))
    }

    /// A name that no statement binds, but that the build patches in from C++.
    pub(super) fn patched_in(&self, dotted: &str, site: impl FnOnce() -> Site) -> Option<Arc<Object>> {
        if let Some(described) = self.native(dotted) {
            return Some(described);
        }
        self.context.native.iter().find(|binding| binding.names.iter().any(|name| name == dotted))?;
        let (name, op_module) = (last_part(dotted), self.context.settings.op_modules.first()?);
        Some(Arc::new(unknown(name, Origin::Outside(format!("{}.{op_module}.{name}", root(dotted))), site())))
    }

    /// A package's `Tensor` with those of its listed methods that are `wanted`, added to what is written of the class.
    pub(super) fn tensor(&self, package: &'a Module<'a>, wanted: &dyn Fn(&str) -> bool) -> Option<Object> {
        let class_name = format!("{}.{TENSOR_CLASS}", package.name);
        let written = self.export(package, TENSOR_CLASS);
        let mut class = written.as_ref().and_then(|written| written.class().cloned()).unwrap_or_default();
        let mut site = written.as_ref().map(|written| written.site.clone());
        let mut homes = BTreeMap::new();
        for (module, list) in package.profile.method_lists {
            let Some(module) = self.resolver.module(&format!("{}.{module}", package.name)) else { continue };
            let Some(file) = module.files().next() else { continue };
            let Some(end) = Point::end_of(file) else {
                // With a list unreadable, no method can be called removed.
                class.dynamic = true;
                continue;
            };
            let Some(binding) = end.summary.scope.named(list).next() else { continue };
            let listed =
                NameList::new(self.resolver.evaluate(&Term::Name((*list).to_owned()), end), &binding.site);
            class.dynamic |= listed.uncertain.is_some();
            site.get_or_insert_with(|| binding.site.0.clone());
            homes.extend(listed.names.into_iter().map(|name| (name, Some(module))));
        }
        let site = site?;
        let declared = self.context.native.iter().flat_map(|binding| &binding.names);
        for name in declared.filter(|name| parent(name) == class_name) {
            homes.entry(last_part(name).to_owned()).or_default();
        }
        for (name, home) in homes.into_iter().filter(|(name, _)| wanted(name) && !name.starts_with('_')) {
            let function = home.and_then(|module| self.object(&name, self.resolver.branches(module, &name)));
            let Some(mut object) =
                function.or_else(|| self.patched_in(&format!("{class_name}.{name}"), || site.clone()))
            else {
                continue;
            };
            if matches!(object.kind, Kind::Function) {
                object = Arc::new(as_member(Object::clone(&object), &[], false));
            }
            class.members.entry(name).or_insert(Member::own(object));
        }
        let native = || Object::new(TENSOR_CLASS, Kind::Unknown, site);
        let object = written
            .filter(|written| written.class().is_some())
            .map_or_else(native, |written| Object::clone(&written));
        Some(Object { kind: Kind::Class(class), ..object })
    }
}
