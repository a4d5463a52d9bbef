//! The functions behind the commands of click and typer.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::Describer;
use crate::surface::api::{last_part, root};
use crate::surface::python::modules::{File, Module};
use crate::surface::python::resolve::{BindingId, Found, Point, Target};
use crate::surface::python::summary::{Function, Term};

const FRAMEWORKS: [&str; 5] = ["click", "typer", "rich_click", "asyncclick", "cloup"];

impl<'a> Describer<'a> {
    pub(super) fn is_command(&self, function: &Function, found: Found<'a>) -> bool {
        function.decorators.iter().any(|decorator| self.makes_a_command(&decorator.term, found.point))
            || self.is_registered(found)
    }

    /// Whether it is one of a framework's own decorators, or `app.command` where `app` comes from a framework.
    fn makes_a_command(&self, decorator: &Term, point: Point<'a>) -> bool {
        let callee = decorator.callee();
        if let Term::Attribute(owner, method) = callee
            && matches!(method.as_str(), "command" | "group" | "callback" | "result_callback")
        {
            if !imports_a_framework(point) {
                return self.comes_from_a_framework(owner, point);
            }
            // Much else has a `callback`, and click has none.
            return method != "callback"
                || point.summary.imported_modules().any(|module| root(&module) == "typer");
        }
        match self.resolver.resolve(callee, point).first() {
            Some(Target::Outside(dotted, _)) => {
                FRAMEWORKS.contains(&root(dotted))
                    && matches!(last_part(dotted), "command" | "group" | "option" | "argument")
            }
            _ => false,
        }
    }

    /// Whether the file that makes `app` imports a framework, or the file of the factory that is called for it.
    fn comes_from_a_framework(&self, app: &Term, point: Point<'a>) -> bool {
        let definition = |term: &Term, point| match self.resolver.resolve(term, point).first()? {
            Target::Binding(found) => Some(*found),
            _ => None,
        };
        let Some(app) = definition(app, point) else { return false };
        let factory = app.binding.value().and_then(|made| definition(made.callee(), app.point));
        imports_a_framework(app.point) || factory.is_some_and(|factory| imports_a_framework(factory.point))
    }

    /// Whether some file of its package has `app.command()(function)`. Only what was so at base excuses a change.
    fn is_registered(&self, function: Found<'a>) -> bool {
        if !self.resolver.is_base() || function.point.class.is_some() {
            return false;
        }
        let Some(package) = self.resolver.module(root(&function.point.file.location().module)) else {
            return false;
        };
        let registered = self.registered.get(package.id, || Arc::new(self.registered_in(package)));
        registered.is_some_and(|registered| registered.contains(&function.id()))
    }

    fn registered_in(&self, package: &Module<'a>) -> FxHashSet<BindingId> {
        let files: Vec<&File<'_>> =
            self.resolver.files().filter(|file| root(&file.location().module) == &*package.name).collect();
        let may_register = |file: &&File<'_>| file.may_register() == Ok(true) && file.summary().is_ok();
        let files: Vec<_> = files.into_par_iter().filter(may_register).collect();
        let mut registered = FxHashSet::default();
        for end in files.into_iter().filter_map(Point::end_of) {
            for registration in end.summary.registrations.iter() {
                if let Some(Target::Binding(function)) =
                    self.resolver.resolve(&registration.function, end).first()
                    && self.makes_a_command(&registration.decorator, end)
                {
                    registered.insert(function.id());
                }
            }
        }
        registered
    }
}

fn imports_a_framework(point: Point<'_>) -> bool {
    point.summary.imported_modules().any(|module| FRAMEWORKS.contains(&root(&module)))
}
