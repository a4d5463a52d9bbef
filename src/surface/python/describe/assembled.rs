//! Functions that a framework binds in C++, as its profile describes them.

use std::sync::Arc;

use super::functions::add_aliases;
use super::{Describer, unknown};
use crate::surface::Site;
use crate::surface::api::{Object, Origin, last_part, root};
use crate::surface::python::resolve::{Point, Target};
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
}
