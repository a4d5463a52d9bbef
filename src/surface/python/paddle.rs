//! The parts of Paddle's API that are put together at run time: `Tensor`'s methods, and functions bound in C++.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::exports::Listed;
use super::files::File;
use super::functions::{add_aliases, as_member};
use super::location::is_paddle;
use super::objects::unknown;
use super::resolve::Resolver;
use super::target::{Point, Target};
use super::term::Term;
use crate::config::preset;
use crate::surface::api::{Kind, Member, Object, last_part, parent};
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
        let class_name = format!("{}.{}", preset::PADDLE_PACKAGE, preset::TENSOR_CLASS);
        let mut class = written.and_then(|written| written.class().cloned()).unwrap_or_default();
        let mut site = written.map(|written| written.site.clone());
        let mut homes = BTreeMap::new();
        for (module, list) in preset::TENSOR_METHODS
            .iter()
            .filter_map(|(module, list)| Some((self.modules.get(module)?, *list)))
        {
            // A file that the search passed over lists no name in focus.
            let may_matter = |file: &&Arc<File>| {
                site.is_none()
                    || *focus == Focus::Everything
                    || file.is_summarised()
                    || list == preset::TENSOR_METHODS[0].1
            };
            let Some(file) = module.files().next().filter(may_matter) else { continue };
            // With a list unreadable, no method can be called removed.
            class.dynamic |= file.summary().is_err();
            let Some(end) = Point::end_of(file) else { continue };
            let Some(binding) = end.summary.scope.named(list).next() else { continue };
            let listed = Listed::new(self.evaluate(&Term::Name(list.to_owned()), end), &binding.site);
            class.dynamic |= listed.uncertain.is_some();
            site.get_or_insert_with(|| binding.site.0.clone());
            homes.extend(listed.names.into_iter().map(|name| (name, Some(module))));
        }
        let site = site?;
        for declared in self
            .settings
            .native
            .iter()
            .flat_map(|binding| &binding.names)
            .filter(|name| parent(name) == class_name)
        {
            homes.entry(last_part(declared).to_owned()).or_default();
        }
        for (name, home) in homes.into_iter().filter(|(name, _)| focus.has(name) && !name.starts_with('_')) {
            let function = home.and_then(|module| self.object(&name, &self.attribute(module, &name)));
            let Some(mut object) =
                function.or_else(|| self.patched_in(&format!("{class_name}.{name}"), || site.clone()))
            else {
                continue;
            };
            if matches!(object.kind, Kind::Function) {
                object = Arc::new(as_member(Object::clone(&object), &[], false));
            }
            class.members.entry(name).or_insert(Member { object, inherited: false });
        }
        let written = written.filter(|written| written.class().is_some());
        let native = || Object::new(preset::TENSOR_CLASS, Kind::Unknown, site);
        Some(Object {
            kind: Kind::Class(class),
            ..written.map_or_else(native, |written| Object::clone(written))
        })
    }
}
