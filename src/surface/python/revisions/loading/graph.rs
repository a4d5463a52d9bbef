//! Which modules importing one loads.

use std::collections::BTreeSet;

use rayon::prelude::*;

use crate::surface::api::{parent, with_owners};
use crate::surface::python::modules::Module;
use crate::surface::python::resolve::{Found, Point, Resolver, Target, module_in};
use crate::surface::python::summary::{Bound, Reach};

pub struct Graph<'r, 'a> {
    pub resolver: &'r Resolver<'a>,
}

/// The statements at the top of a module's source.
pub fn statements<'a>(module: &'a Module<'a>) -> impl Iterator<Item = Found<'a>> {
    let end = module.source.as_deref().filter(|file| file.summary().is_ok()).and_then(Point::end_of);
    end.into_iter().flat_map(|end| (0..end.summary.scope.bindings.len()).map(move |at| end.found(at)))
}

impl<'r, 'a> Graph<'r, 'a> {
    pub fn new(resolver: &'r Resolver<'a>) -> Self {
        Self { resolver }
    }

    /// The modules that one imports, each with its statement, where that is no less sure to run than `least`.
    pub fn imports(&self, module: &'a Module<'a>, least: Reach) -> Vec<(&'a Module<'a>, Found<'a>)> {
        let mut imports = Vec::new();
        for found in statements(module).filter(|found| found.binding.reach <= least) {
            if let Bound::Generated { value, .. } = &found.binding.bound {
                let names = self.resolver.locate(value, found.point, &[]).into_items();
                for name in names.iter().filter_map(|item| module_in(item, found.point)) {
                    imports.extend(
                        with_owners(&name)
                            .filter_map(|name| self.resolver.module(name))
                            .map(|module| (module, found)),
                    );
                }
            }
            let Some(dotted) = found.binding.imported() else { continue };
            if found.point.summary.deprecated_names.contains(&found.binding.name)
                || self.resolver.runs(found).guard.environments.is_empty()
            {
                continue;
            }
            imports.extend(
                with_owners(&dotted)
                    .filter_map(|name| self.resolver.module(name))
                    .map(|module| (module, found)),
            );
            // A lazy package loads the home of the name that is taken from it.
            let source = self.resolver.module(parent(&dotted)).and_then(|module| module.source.as_deref());
            if source.is_some_and(|file| {
                file.location().is_package && file.summary().is_ok_and(|summary| summary.has_getter)
            }) && let Some(Target::Binding(home)) = self.resolver.targets(found).first()
            {
                imports.extend(
                    self.resolver.module(&home.point.file.location().module).map(|module| (module, found)),
                );
            }
        }
        imports
    }

    /// The modules that are loaded once `start` is imported. It stops early when `is_enough` holds for them.
    pub fn loaded(
        &self,
        start: &str,
        least: Reach,
        is_enough: impl Fn(&BTreeSet<&str>) -> bool,
    ) -> BTreeSet<&'a str> {
        let mut next: Vec<&Module<'_>> =
            with_owners(start).filter_map(|name| self.resolver.module(name)).collect();
        let mut loaded: BTreeSet<&str> = next.iter().map(|module| &*module.name).collect();
        while !next.is_empty() && !is_enough(&loaded) {
            next.par_iter().filter_map(|module| module.source.as_deref()).for_each(|file| _ = file.summary());
            let imports =
                next.iter().flat_map(|module| self.imports(module, least)).map(|(module, _)| module);
            next = imports.filter(|module| loaded.insert(&module.name)).collect();
        }
        loaded
    }
}
