//! Which names a module makes public, and which a star import takes from it.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{Found, Point, Resolver};
use crate::surface::api::root;
use crate::surface::python::modules::{File, Module, is_private};
use crate::surface::python::profile::Exports;
use crate::surface::python::summary::{Binding, Bound, DUNDER_ALL, Purpose, Reach, Term, WILDCARD};
use crate::surface::{Site, Value};

const VERSIONS: [&str; 2] = ["__version__", "__version_info__"];

/// A list of names, such as `__all__`.
#[derive(Debug, Default)]
pub struct NameList {
    /// In order, each once.
    pub names: Vec<String>,
    pub set: FxHashSet<String>,
    /// The parts that cannot be worked out, and where the list is.
    pub uncertain: Option<(Site, String)>,
}

/// The names that a wildcard binds.
#[derive(Debug, Default)]
pub struct StarExports {
    pub names: FxHashSet<String>,
    pub completeness: Completeness,
}

/// Whether a module's statements show all of its names. The later ones say less.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Completeness {
    #[default]
    Complete,
    /// It may have more, as with `__getattr__` or a star import from another package.
    Open,
    /// It may have more, because this changed file cannot be read.
    Unreadable(Site),
}

impl Completeness {
    pub fn is_complete(&self) -> bool {
        *self == Self::Complete
    }
}

impl NameList {
    pub fn new(value: Value, site: &Site) -> Self {
        let (mut listed, mut unknown) = (Self::default(), Vec::new());
        for item in value.into_items() {
            match item {
                Value::Text(name) if listed.set.insert(name.clone()) => listed.names.push(name),
                Value::Text(_) => {}
                other => unknown.push(other.to_string()),
            }
        }
        listed.uncertain = (!unknown.is_empty()).then(|| (site.clone(), unknown.join(", ")));
        listed
    }
}

impl<'a> Resolver<'a> {
    /// The module's `__all__`. The stub's serves where the source has none that can be worked out.
    pub fn dunder_all(&self, module: &'a Module<'a>) -> Option<Arc<NameList>> {
        let of_file = |file: &'a File<'a>| {
            let end = Point::end_of(file)?;
            let last = end.summary.scope.named(DUNDER_ALL).rfind(|binding| binding.reach != Reach::Never)?;
            (last.bound != Bound::Delete)
                .then(|| NameList::new(self.evaluate(&Term::Name(DUNDER_ALL.to_owned()), end), &last.site))
        };
        let compute = || {
            let own = module.files().next().and_then(of_file);
            let is_lazy = own.as_ref().map_or_else(|| self.is_lazy(module), |own| own.uncertain.is_some());
            module.stub.as_deref().filter(|_| is_lazy).and_then(of_file).or(own).map(Arc::new)
        };
        self.dunder_alls.get(module.id, compute).flatten()
    }

    /// The public names of a module, in the order of `__all__` and then of the alphabet.
    pub fn exports(&self, module: &'a Module<'a>) -> Vec<String> {
        let listed = self.dunder_all(module);
        let mut names = listed.as_ref().map(|listed| listed.names.clone()).unwrap_or_default();
        let is_complete = listed
            .as_ref()
            .map_or(module.profile.exports == Exports::OnlyListed, |listed| listed.uncertain.is_none());
        if !is_complete {
            let implicit = self.implicit_exports(module).into_iter();
            names.extend(
                implicit.filter(|name| listed.as_ref().is_none_or(|listed| !listed.set.contains(name))),
            );
        }
        names
    }

    /// Every name that a module is seen to bind, public or not.
    pub fn bound_names(&self, module: &'a Module<'a>) -> BTreeSet<String> {
        module.files().next().and_then(Point::end_of).map(|end| self.names_before(end).0).unwrap_or_default()
    }

    /// The names that are bound at a point of a module, and whether there may be more.
    pub(super) fn names_before(&self, point: Point<'a>) -> (BTreeSet<String>, bool) {
        let (mut names, mut is_open) = (BTreeSet::new(), false);
        for found in (0..point.before.min(point.summary.scope.bindings.len())).map(|at| point.found(at)) {
            match &found.binding.bound {
                _ if found.binding.reach == Reach::Never => {}
                Bound::Star { .. } | Bound::Generated { .. } => {
                    let more = self.star_exports(found);
                    names.extend(more.names.iter().cloned());
                    is_open |= !more.completeness.is_complete();
                }
                Bound::Delete => _ = names.remove(&found.binding.name),
                _ => _ = names.insert(found.binding.name.clone()),
            }
        }
        (names, is_open)
    }

    /// What a module defines or re-exports, with the same of the modules that it takes everything from.
    fn implicit_exports(&self, start: &'a Module<'a>) -> BTreeSet<String> {
        // An extension such as `_speedups` may stand beside its package.
        let is_compiled = |top: &str| {
            self.modules
                .get(top)
                .and_then(|top| top.source.as_ref())
                .is_some_and(|file| file.compiled.is_some())
        };
        let is_own = |module: &str| {
            root(module) == root(&start.name) || (is_private(root(module)) && is_compiled(root(module)))
        };
        let (mut names, mut seen, mut pending) =
            (BTreeSet::new(), FxHashSet::from_iter([&start.name]), vec![start]);
        while let Some(module) = pending.pop() {
            let is_lazy = self.is_lazy(module);
            for end in module.files().take(if is_lazy { 2 } else { 1 }).filter_map(Point::end_of) {
                let passes_imports_on =
                    end.file.location().is_package || (end.summary.is_facade && !end.file.location().is_stub);
                let found = (0..end.summary.scope.bindings.len()).map(|at| end.found(at));
                for found @ Found { binding, .. } in
                    found.filter(|found| is_lazy || found.binding.reach != Reach::Never)
                {
                    match &binding.bound {
                        _ if self.runs(found).guard.environments.is_empty() || self.is_stand_in(found) => {}
                        Bound::Star { module: from }
                            if is_own(from)
                                && (passes_imports_on || is_private(from) || module.name != start.name) =>
                        {
                            let Some(from) = self.modules.get(from).filter(|from| seen.insert(&from.name))
                            else {
                                continue;
                            };
                            let listed = self.dunder_all(from);
                            names.extend(listed.iter().flat_map(|listed| listed.names.iter().cloned()));
                            pending.extend(
                                listed.is_none_or(|listed| listed.uncertain.is_some()).then_some(from),
                            );
                        }
                        Bound::Generated { .. } => {
                            names.extend(self.star_exports(found).names.iter().cloned())
                        }
                        Bound::From { module: from, purpose, .. }
                            if *purpose == Purpose::Reexport
                                || (*purpose == Purpose::Plain && passes_imports_on && is_own(from)) =>
                        {
                            _ = names.insert(binding.name.clone())
                        }
                        Bound::Import { reexport: true, .. } | Bound::Function(_) | Bound::Class(_) => {
                            _ = names.insert(binding.name.clone())
                        }
                        Bound::Assign { .. } if !is_machinery(binding) => {
                            _ = names.insert(binding.name.clone())
                        }
                        Bound::Delete if self.is_deletion(found) => _ = names.remove(&binding.name),
                        _ => {}
                    }
                }
            }
        }
        names.extend(self.served_names(start));
        names.retain(|name| !name.starts_with('_'));
        names
    }

    /// What callers use although no `__all__` need list it: the version, and what `__getattr__` serves.
    pub fn unlisted_exports(&self, module: &'a Module<'a>) -> BTreeSet<String> {
        let Some(end) = module
            .files()
            .next()
            .and_then(Point::end_of)
            .filter(|_| module.profile.exports == Exports::Implicit)
        else {
            return BTreeSet::new();
        };
        let mut names = self.served_names(module);
        names.extend(super::compiled::documented(end));
        names.retain(|name| !name.starts_with('_') || VERSIONS.contains(&name.as_str()));
        // Any module may import its package's version for its own use.
        let is_top = end.file.location().is_package || !module.name.contains('.');
        let is_offered = |binding: &Binding| {
            let is_assigned = matches!(binding.bound, Bound::Assign { .. });
            (is_top || is_assigned) && (binding.reach != Reach::Never || self.is_lazy(module))
        };
        names.extend(
            VERSIONS
                .into_iter()
                .filter(|name| end.summary.scope.named(name).any(is_offered))
                .map(str::to_owned),
        );
        names.retain(|name| !self.branches(module, name).is_empty());
        names
    }

    /// Whether it only takes the place of another package's object where that cannot be imported, or is imported
    /// only for type checkers. The import would not be an export, so neither is this, except in an `__init__.py`.
    fn is_stand_in(&self, found: Found<'a>) -> bool {
        let is_foreign_import = |other: &Binding| match &other.bound {
            Bound::From { module, purpose, .. } => {
                *purpose != Purpose::Reexport && self.is_foreign_module(module)
            }
            Bound::Import { module, reexport, .. } => !reexport && self.is_foreign_module(module),
            _ => false,
        };
        if found.binding.condition.is_none() || found.point.file.location().is_package {
            return false;
        }
        let is_fallback = self.runs(found).guard.is_fallback();
        let mut others = found.point.summary.scope.named(&found.binding.name);
        others.any(|other| is_foreign_import(other) && (is_fallback || other.reach == Reach::Never))
    }

    /// Whether the module makes up names when asked, so that its stub and its `TYPE_CHECKING` imports tell which.
    fn is_lazy(&self, module: &'a Module<'a>) -> bool {
        let Some(end) = module.source.as_deref().and_then(Point::end_of) else {
            return module.source.is_none();
        };
        let scope = &end.summary.scope;
        let is_unlimited = |binding: &Binding| matches!(&binding.bound, Bound::Generated { names, .. } if **names == Term::Unknowable);
        let is_native = |binding: &Binding| matches!(&binding.bound, Bound::Star { module } if self.modules.get(module).is_none());
        self.has_open_getter(module)
            || scope.named(WILDCARD).any(|binding| is_unlimited(binding) || is_native(binding))
    }

    fn has_open_getter(&self, module: &'a Module<'a>) -> bool {
        self.serving(module).is_some_and(|serving| serving.is_open())
    }

    /// Whether its statements and its `__getattr__` show all of its names.
    pub fn is_complete(&self, module: &'a Module<'a>) -> bool {
        self.completeness(module).is_complete()
    }

    pub(super) fn completeness(&self, module: &'a Module<'a>) -> Completeness {
        let Some(end) = module.files().next().and_then(Point::end_of) else { return Completeness::Complete };
        let scope = &end.summary.scope;
        let wildcards = scope.positions(WILDCARD).iter().map(|&at| end.found(at));
        let running = wildcards.filter(|found| found.binding.reach != Reach::Never);
        let each = running.map(|found| self.star_exports(found).completeness.clone());
        let of_getter =
            if self.has_open_getter(module) { Completeness::Open } else { Completeness::Complete };
        let least = || each.fold(of_getter, Completeness::max);
        self.completeness.get(module.id, least).unwrap_or_default()
    }

    pub(super) fn star_exports(&self, wildcard: Found<'a>) -> Arc<StarExports> {
        let exports = match &wildcard.binding.bound {
            Bound::Star { module } => match self.modules.get(module) {
                Some(module) => self.star_exports.get(module.id, || Arc::new(self.search_stars(module))),
                // The standard library's typing names are no package's lost function.
                None if module.starts_with("typing") => None,
                None => {
                    Some(Arc::new(StarExports { completeness: Completeness::Open, ..StarExports::default() }))
                }
            },
            Bound::Generated { names, .. } => self.generated_names.get(wildcard.id(), || {
                let listed = NameList::new(self.evaluate(names, wildcard.point), &wildcard.binding.site);
                let completeness =
                    if listed.uncertain.is_some() { Completeness::Open } else { Completeness::Complete };
                Arc::new(StarExports { names: listed.set, completeness })
            }),
            _ => None,
        };
        exports.unwrap_or_default()
    }

    /// A search and not a recursion, so that a circle of star imports gives one answer wherever it is entered.
    fn search_stars(&self, start: &'a Module<'a>) -> StarExports {
        let (mut exports, mut seen, mut pending) =
            (StarExports::default(), FxHashSet::from_iter([&start.name]), vec![start]);
        while let Some(module) = pending.pop() {
            if let Some(listed) = self.dunder_all(module) {
                exports.names.extend(listed.names.iter().cloned());
                if listed.uncertain.is_none() {
                    continue;
                }
                exports.completeness = exports.completeness.max(Completeness::Open);
            }
            let Some(file) = module.files().next() else { continue };
            let Some(end) = Point::end_of(file) else {
                let unseen =
                    if file.is_changed { Completeness::Unreadable(file.site()) } else { Completeness::Open };
                exports.completeness = exports.completeness.max(unseen);
                continue;
            };
            for found in (0..end.summary.scope.bindings.len()).map(|at| end.found(at)) {
                match &found.binding.bound {
                    Bound::Star { module } if let Some(module) = self.modules.get(module) => {
                        pending.extend(seen.insert(&module.name).then_some(module))
                    }
                    Bound::Star { .. } | Bound::Generated { .. } => {
                        let more = self.star_exports(found);
                        exports.names.extend(more.names.iter().cloned());
                        exports.completeness = exports.completeness.max(more.completeness.clone());
                    }
                    _ if found.binding.name.starts_with('_') || found.binding.reach == Reach::Never => {}
                    _ => _ = exports.names.insert(found.binding.name.clone()),
                }
            }
        }
        exports
    }
}

/// Loggers and type variables are defined at the top of a module without being offered to anyone.
fn is_machinery(binding: &Binding) -> bool {
    let Some(call @ Term::Call { .. }) = binding.value() else { return binding.name == "TYPE_CHECKING" };
    let maker = call.last_name().unwrap_or_default();
    let is_logger_factory =
        maker.starts_with(|first: char| !first.is_uppercase()) && maker.to_lowercase().ends_with("logger");
    let is_module_s_logger = matches!(binding.name.to_lowercase().as_str(), "log" | "logger")
        && call.args().contains(&Term::Name("__name__".to_owned()));
    is_logger_factory
        || is_module_s_logger
        || matches!(maker, "TypeVar" | "ParamSpec" | "TypeVarTuple")
        || binding.name == "TYPE_CHECKING"
}
