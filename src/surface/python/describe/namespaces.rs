//! Modules that are exported under a name that is not their own, and so bring their members along.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Describer, plain_module};
use crate::surface::api::{Kind, Namespace, Object, Variant, parent};
use crate::surface::python::modules::{Module, is_private};
use crate::surface::python::profile::Exports;
use crate::surface::python::resolve::Target;

impl<'a> Describer<'a> {
    /// A public module that is exported under a second name has its names under both.
    pub(super) fn with_members_of_alias(
        &self,
        module: &'a Module<'a>,
        name: &str,
        object: Arc<Object>,
    ) -> Arc<Object> {
        if !matches!(object.kind, Kind::Module) {
            return object;
        }
        match self.resolver.attribute(module, name).first() {
            // A submodule can be imported whether or not its package does so.
            Some(Target::Module(inner)) if *inner.name == format!("{}.{name}", module.name) => {
                Arc::new(plain_module(inner))
            }
            Some(Target::Module(inner))
                if inner.name.contains('.') && module.profile.exports == Exports::Implicit =>
            {
                let namespace = self.namespace(inner);
                let guards = object.variants.iter().map(|variant| variant.guard.clone());
                let variants = guards.map(|guard| Variant { guard, object: namespace.clone() });
                Object::of_variants(variants.collect()).unwrap_or(namespace)
            }
            _ => object,
        }
    }

    pub(super) fn namespace(&self, module: &'a Module<'a>) -> Arc<Object> {
        let described = match module.profile.exports {
            Exports::Implicit => self.namespaces.get(module.id, || Arc::new(self.with_exports(module))),
            Exports::OnlyListed => None,
        };
        described.unwrap_or_else(|| Arc::new(plain_module(module)))
    }

    fn with_exports(&self, module: &'a Module<'a>) -> Object {
        let member = |name: String| {
            let branches = self.resolver.branches(module, &name);
            // Any other module has a public name of its own, or could lead back here.
            if let Target::Module(inner) = branches.first()?.target
                && !(is_private(&inner.name) && parent(&inner.name) == &*module.name)
            {
                return None;
            }
            let object = self.object(&name, branches)?;
            Some((name, object))
        };
        let members: BTreeMap<_, _> = self.resolver.exports(module).into_iter().filter_map(member).collect();
        let mut unexported = self.resolver.bound_names(module);
        unexported.retain(|name| !members.contains_key(name));
        Object { kind: Kind::Namespace(Namespace { members, unexported }), ..plain_module(module) }
    }
}
