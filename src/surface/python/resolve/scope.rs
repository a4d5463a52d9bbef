//! Which bindings of a name are in force at a point, in a module or in a class body.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::exports::Completeness;
use super::{Branch, Found, MAX_TARGETS, Point, Resolver, Seen, Target};
use crate::error::Error;
use crate::surface::api::last_part;
use crate::surface::python::modules::Module;
use crate::surface::python::summary::{Binding, Bound, DUNDER_ALL, Reach, WILDCARD};
use crate::surface::{Environments, Guard};

const FEW_WILDCARDS: usize = 32;

impl<'a> Resolver<'a> {
    pub(super) fn in_module(&self, module: &'a Module<'a>, name: &str, seen: &mut Seen) -> Vec<Branch<'a>> {
        let Some(file) = module.files().next() else {
            return self.submodule(module, name).map(Target::alone).unwrap_or_default();
        };
        let unseen = || Target::Unseen(format!("{}.{name}", module.name), file.site());
        let Some(end) = Point::end_of(file) else {
            let hidden = || if file.is_changed { Target::Unreadable(file.site()) } else { unseen() };
            return self.submodule(module, name).unwrap_or_else(hidden).alone();
        };
        // An op module's stub describes the ops themselves, not the functions that the build makes of them.
        if self.settings.op_modules.contains(&last_part(&module.name)) {
            return Target::Outside(format!("{}.{name}", module.name), file.site()).alone();
        }
        if self.has_lost(module, name)
            && self.in_scope(end, name, Reach::Unlikely, &mut seen.clone()).is_empty()
        {
            return self.submodule(module, name).map(Target::alone).unwrap_or_default();
        }
        let found = self.with_hints(module, end, name, seen);
        if !found.is_empty() {
            return found;
        }
        let from_a_foreign_star = |star: &Binding| match &star.bound {
            Bound::Star { module } if self.modules.get(module).is_none() && !module.starts_with("typing") => {
                Some(Target::Unseen(format!("{}.{name}", &**module), star.site.0.clone()))
            }
            _ => None,
        };
        let unbound = self.submodule(module, name).or_else(|| match self.completeness(module) {
            Completeness::Complete => None,
            Completeness::Open => Some(
                end.summary.scope.named(WILDCARD).rev().find_map(from_a_foreign_star).unwrap_or_else(unseen),
            ),
            Completeness::Unreadable(site) => Some(Target::Unreadable(site)),
        });
        unbound.map(Target::alone).unwrap_or_default()
    }

    /// What the source binds or serves. Where that is vague, the stub and the `TYPE_CHECKING` imports may say more.
    fn with_hints(
        &self,
        module: &'a Module<'a>,
        end: Point<'a>,
        name: &str,
        seen: &mut Seen,
    ) -> Vec<Branch<'a>> {
        let has_definition = |branches: &[Branch<'a>]| branches.iter().any(|one| one.target.is_definition());
        let mut found = self.in_scope(end, name, Reach::Unlikely, seen);
        if found.is_empty()
            && let Some(served) = self.given_by_getter(module, name, seen)
        {
            if served.is_empty() {
                return served;
            }
            found = served;
        }
        let stub = module.stub.as_deref().filter(|_| module.source.is_some()).and_then(Point::end_of);
        let has_hints = stub.is_some() || end.summary.scope.has_hints;
        let is_vague = !has_definition(&found) && found.iter().any(|one| one.target.is_vague());
        if !has_hints || !(is_vague || (found.is_empty() && !self.completeness(module).is_complete())) {
            return found;
        }
        let mut hints = self.in_scope(end, name, Reach::Never, seen);
        hints.extend(stub.into_iter().flat_map(|end| self.in_scope(end, name, Reach::Never, seen)));
        if !found.is_empty() && !has_definition(&hints) {
            return found;
        }
        // They describe what the source binds, and do not add to it.
        if has_definition(&hints) {
            hints.retain(|hint| !hint.target.is_vague());
        }
        hints
    }

    fn submodule(&self, module: &Module<'_>, name: &str) -> Option<Target<'a>> {
        self.modules.get(&format!("{}.{name}", module.name)).map(Target::Module)
    }

    /// Follows the bindings of `name` that can be in force at `point` and are no less sure than `least`.
    pub(super) fn in_scope(
        &self,
        point: Point<'a>,
        name: &str,
        least: Reach,
        seen: &mut Seen,
    ) -> Vec<Branch<'a>> {
        // The environments in which no later binding has surely run.
        let mut open = Environments::ALL;
        let mut found: Vec<(Reach, Branch<'a>)> = Vec::new();
        for candidate in self.candidates(point, name, least) {
            let runs = self.runs(candidate);
            let Some(guard) = Guard::within(open).and(&runs.guard) else { continue };
            let is_deletion = candidate.binding.bound == Bound::Delete;
            let mut bound = if is_deletion { Environments::ALL } else { Environments::NONE };
            for branch in self.follow(candidate, name, seen).into_iter().filter_map(|one| one.under(&guard)) {
                bound = bound | branch.guard.environments;
                found.push((candidate.binding.reach.max(Reach::Likely), branch));
            }
            // A hint describes a name whatever the source does to it afterwards.
            if !(is_deletion && least == Reach::Never) {
                open = open & !(runs.surely & bound);
            }
            if open.is_empty() || (self.supported(point) & open).is_empty() || found.len() > MAX_TARGETS {
                break;
            }
        }
        found.sort_by_key(|(reach, branch)| (!branch.guard.environments.has_the_usual_one(), *reach));
        // Of a variable's values only the likeliest is used anyway.
        if found.len() > MAX_TARGETS && found.iter().any(|(_, branch)| branch.target.is_definition()) {
            let error =
                Error::new(format!("`{name}` has more than {MAX_TARGETS} definitions under conditions"));
            self.overflow.get_or_init(|| error.in_file(&point.file.entry.path).help("merge some of them"));
        }
        found.into_iter().take(MAX_TARGETS).map(|(_, branch)| branch).collect()
    }

    /// The bindings of `name` before `point`, wildcards included, from the last back to one that always runs.
    fn candidates(&self, point: Point<'a>, name: &str, least: Reach) -> impl Iterator<Item = Found<'a>> {
        let (scope, before) = point.scope();
        let own = scope.positions(name);
        let own = &own[..own.partition_point(|&at| at < before)];
        let is_final = |&at: &usize| {
            let always_runs = scope.bindings[at].reach == Reach::Always;
            match least {
                Reach::Never => always_runs && point.file.location().is_stub,
                _ => always_runs || self.is_deletion(point.found(at)),
            }
        };
        let floor = own.iter().rposition(is_final);
        let mut positions = own[floor.unwrap_or(0)..].to_vec();
        if name != DUNDER_ALL {
            positions.extend(self.wildcards_binding(
                point,
                name,
                floor.map_or(0, |floor| own[floor])..before,
            ));
        }
        positions.sort_unstable();
        positions
            .into_iter()
            .rev()
            .map(move |at| point.found(at))
            .filter(move |found| found.binding.reach <= least)
    }

    /// The positions in `range` of the wildcards that bind `name`. Asking each would be quadratic in a long list of them.
    fn wildcards_binding(&self, point: Point<'a>, name: &str, range: Range<usize>) -> Vec<usize> {
        let scope = point.scope().0;
        let all = scope.positions(WILDCARD);
        let within =
            &all[all.partition_point(|&at| at < range.start)..all.partition_point(|&at| at < range.end)];
        let index = || {
            let mut index: FxHashMap<String, Vec<usize>> = FxHashMap::default();
            for &at in all {
                self.star_exports(point.found(at))
                    .names
                    .iter()
                    .for_each(|name| index.entry(name.clone()).or_default().push(at));
            }
            Arc::new(index)
        };
        let is_worth_an_index = within.len() > FEW_WILDCARDS && point.class.is_none();
        match is_worth_an_index.then(|| self.wildcards.get(point.file.id, index)).flatten() {
            Some(index) => {
                index.get(name).into_iter().flatten().copied().filter(|at| range.contains(at)).collect()
            }
            None => within
                .iter()
                .copied()
                .filter(|&at| self.star_exports(point.found(at)).names.contains(name))
                .collect(),
        }
    }
}
