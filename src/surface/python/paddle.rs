//! The parts of Paddle's API that are put together at run time: `Tensor`'s methods, and functions bound in C++.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::exports::Listed;
use super::functions::{add_aliases, as_member};
use super::location::is_paddle;
use super::objects::unknown;
use super::resolve::{Point, Resolver, Target};
use super::term::Term;
use crate::config::preset;
use crate::surface::api::{Class, Kind, Member, Object, last_part, parent};
use crate::surface::{Focus, Site};

impl<'a> Resolver<'a> {
    /// The function that a name of Paddle's stands for when no `def` does, if a string gives its signature.
    pub fn native(&self, dotted: &str) -> Option<Arc<Object>> {
        let name = last_part(dotted);
        let end = Point::end_of(
            self.modules.get(preset::NATIVE_SIGNATURES.0).filter(|_| is_paddle(dotted))?.files().next()?,
        )?;
        let targets = self.resolve(&Term::Name(name.to_owned()), end);
        let described = targets.first().is_some_and(
            |first| matches!(first, Target::Binding(found) if std::ptr::eq(found.point.file, end.file)),
        );
        let mut object = Object::clone(&*self.object(name, &targets).filter(|_| described)?);
        let mut bindings = self.settings.native.iter();
        let binding = bindings.find(|binding| {
            binding.op == name || binding.names.iter().any(|public| last_part(public) == name)
        });
        add_aliases(&mut object, binding.iter().flat_map(|binding| binding.aliases.clone()));
        object.op_calls = vec![binding.map_or(name, |binding| &binding.op).to_owned()];
        Some(Arc::new(object))
    }

    /// A name that no statement binds, but that Paddle patches in from C++.
    pub fn patched_in(&self, dotted: &str, site: impl FnOnce() -> Site) -> Option<Arc<Object>> {
        let is_declared =
            || self.settings.native.iter().any(|binding| binding.names.iter().any(|name| name == dotted));
        let name = last_part(dotted);
        self.native(dotted).or_else(|| {
            is_declared()
                .then(|| Arc::new(unknown(name, format!("paddle.{}.{name}", preset::OP_MODULE), site())))
        })
    }

    /// `paddle.Tensor` with the methods in `focus`, added to what is `written` of the class.
    pub fn tensor(&self, written: Option<&Arc<Object>>, focus: &Focus) -> Option<Object> {
        let module = self.modules.get(preset::TENSOR_METHODS.0);
        let end = module.and_then(|module| Point::end_of(module.files().next()?));
        let list = end
            .and_then(|end| Some((end, &end.summary.scope.named(preset::TENSOR_METHODS.1).next()?.site.0)));
        let site = list.map(|(_, site)| site).or(written.map(|written| &written.site))?;
        let listed = list.map(|(end, site)| {
            Listed::new(self.evaluate(&Term::Name(preset::TENSOR_METHODS.1.to_owned()), end), site)
        });

        let class_name = format!("{}.{}", preset::PADDLE_PACKAGE, preset::TENSOR_CLASS);
        let declared = self
            .settings
            .native
            .iter()
            .flat_map(|binding| &binding.names)
            .filter(|name| parent(name) == class_name);
        let mut names: BTreeSet<&str> = declared.map(|name| last_part(name)).collect();
        names.extend(listed.iter().flat_map(|listed| &listed.names).map(String::as_str));

        let written = written.filter(|written| written.class().is_some());
        let mut class = written.and_then(|written| written.class().cloned()).unwrap_or_else(Class::default);
        // With the list unreadable, no method can be called removed.
        class.dynamic |= module.is_some()
            && (end.is_none() || listed.as_ref().is_some_and(|listed| listed.uncertain.is_some()));
        for name in names.into_iter().filter(|name| focus.has(name) && !name.starts_with('_')) {
            let function = module.and_then(|module| self.object(name, &self.attribute(module, name)));
            let Some(mut object) =
                function.or_else(|| self.patched_in(&format!("{class_name}.{name}"), || site.clone()))
            else {
                continue;
            };
            if matches!(object.kind, Kind::Function) {
                object = Arc::new(as_member(Object::clone(&object), &[], false));
            }
            class.members.entry(name.to_owned()).or_insert(Member { object, inherited: false });
        }
        let native = || Object::new(preset::TENSOR_CLASS, Kind::Unknown, site.clone());
        Some(Object {
            kind: Kind::Class(class),
            ..written.map_or_else(native, |written| Object::clone(written))
        })
    }
}
