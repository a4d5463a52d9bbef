//! The names that a compiled module has lost. It may have names that cannot be seen, but these are not among them.

use rustc_hash::FxHashSet;

use super::Resolver;
use crate::surface::python::modules::Module;
use crate::surface::python::summary::{Bound, WILDCARD};

impl<'a> Resolver<'a> {
    /// Whether the change takes `name` from this module's binding, or from one that it imports everything from.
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
