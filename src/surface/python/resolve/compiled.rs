//! Which names a compiled module has, where that differs from a Python module.

use rustc_hash::FxHashSet;

use super::{Point, Resolver};
use crate::surface::python::modules::Module;
use crate::surface::python::summary::{Bound, WILDCARD};

/// The functions and classes of a Cython module that have a docstring. Its users have no source to read, and go by
/// `help()`, so these are public even if `__all__` leaves them out.
pub(super) fn documented(end: Point<'_>) -> impl Iterator<Item = String> {
    let bindings = end.summary.scope.bindings.iter().filter(move |_| end.file.compiled.is_some());
    let documented = bindings.filter(|binding| match &binding.bound {
        Bound::Function(function) => function.doc.is_some(),
        Bound::Class(class) => class.doc.is_some(),
        _ => false,
    });
    documented.map(|binding| binding.name.clone())
}

impl<'a> Resolver<'a> {
    /// Whether the change takes `name` from this module's binding, or from one that it imports everything from.
    /// The module may have names that cannot be seen, but this is not among them.
    pub(super) fn has_lost(&self, start: &'a Module<'a>, name: &str) -> bool {
        if !self.modules.is_lost_anywhere(name) {
            return false;
        }
        let (mut seen, mut pending) = (FxHashSet::from_iter([start.id]), vec![start]);
        while let Some(module) = pending.pop() {
            let Some(file) = &module.source else { continue };
            if file.compiled.as_ref().is_some_and(|compiled| compiled.lost.contains(name)) {
                return true;
            }
            for star in file.summary().into_iter().flat_map(|summary| summary.scope.named(WILDCARD)) {
                if let Bound::Star { module } = &star.bound {
                    pending.extend(self.modules.get(module).filter(|module| seen.insert(module.id)));
                }
            }
        }
        false
    }
}
