//! Which names a module makes public, and which a star import takes from it.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::files::{File, Module};
use super::location;
use super::resolve::Resolver;
use super::summary::{Binding, Bound, Purpose, Reach, WILDCARD};
use super::target::{Found, Point};
use super::term::Term;
use crate::surface::{Site, Value};

/// A list of names, such as `__all__`.
#[derive(Debug, Default)]
pub(super) struct Listed {
    /// In order, each once.
    pub names: Vec<String>,
    pub set: FxHashSet<String>,
    /// The parts that cannot be worked out, and where the list is.
    pub uncertain: Option<(Site, String)>,
}

/// The names that a wildcard binds.
#[derive(Debug, Default)]
pub(super) struct Offer {
    pub names: FxHashSet<String>,
    pub gap: Option<Gap>,
}

/// There may be more names than can be seen. With a site, that is because a changed file cannot be read.
pub(super) type Gap = Option<Site>;

impl Listed {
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
    pub fn listed(&self, module: &'a Module) -> Option<Arc<Listed>> {
        let of_file = |file: &'a Arc<File>| {
            let end = Point::end_of(file)?;
            let last = end.summary.scope.named("__all__").rfind(|binding| binding.reach != Reach::Never)?;
            (last.bound != Bound::Delete)
                .then(|| Listed::new(self.evaluate(&Term::Name("__all__".to_owned()), end), &last.site))
        };
        let compute = || {
            let own = module.files().next().and_then(of_file);
            let is_lazy = own.as_ref().map_or_else(|| self.is_lazy(module), |own| own.uncertain.is_some());
            module.stub.as_ref().filter(|_| is_lazy).and_then(of_file).or(own).map(Arc::new)
        };
        self.listed.get(module, compute).flatten()
    }

    /// The public names of a module, in the order of `__all__` and then of the alphabet.
    pub fn exports(&self, module: &'a Module) -> Vec<String> {
        let listed = self.listed(module);
        let mut names = listed.as_ref().map(|listed| listed.names.clone()).unwrap_or_default();
        let is_complete =
            listed.as_ref().map_or(location::is_paddle(&module.name), |listed| listed.uncertain.is_none());
        if !is_complete {
            let implicit = self.implicit_exports(module).into_iter();
            names.extend(
                implicit.filter(|name| listed.as_ref().is_none_or(|listed| !listed.set.contains(name))),
            );
        }
        names
    }

    /// What a module defines or re-exports, with the same of the modules that it takes everything from.
    fn implicit_exports(&self, start: &'a Module) -> BTreeSet<String> {
        let is_own = |module: &str| location::root(module) == location::root(&start.name);
        let (mut names, mut seen, mut pending) =
            (BTreeSet::new(), FxHashSet::from_iter([&start.name]), vec![start]);
        while let Some(module) = pending.pop() {
            let is_lazy = self.is_lazy(module);
            for end in module.files().take(if is_lazy { 2 } else { 1 }).filter_map(|file| Point::end_of(file))
            {
                let is_package = end.file.location.is_package;
                let found = (0..end.summary.scope.bindings.len()).map(|at| end.found(at));
                for found @ Found { binding, .. } in
                    found.filter(|found| is_lazy || found.binding.reach != Reach::Never)
                {
                    match &binding.bound {
                        Bound::Star { module: from }
                            if is_own(from)
                                && (is_package
                                    || location::is_private(from)
                                    || module.name != start.name) =>
                        {
                            let Some(from) = self.modules.get(from).filter(|from| seen.insert(&from.name))
                            else {
                                continue;
                            };
                            let listed = self.listed(from);
                            names.extend(listed.iter().flat_map(|listed| listed.names.iter().cloned()));
                            pending.extend(
                                listed.is_none_or(|listed| listed.uncertain.is_some()).then_some(from),
                            );
                        }
                        Bound::Generated { .. } => names.extend(self.offer(found).names.iter().cloned()),
                        Bound::From { module: from, purpose, .. }
                            if *purpose == Purpose::Reexport
                                || (*purpose == Purpose::Plain && is_package && is_own(from)) =>
                        {
                            _ = names.insert(binding.name.clone())
                        }
                        Bound::Import { reexport: true, .. } | Bound::Function(_) | Bound::Class(_) => {
                            _ = names.insert(binding.name.clone())
                        }
                        Bound::Assign { .. } if !is_machinery(binding) => {
                            _ = names.insert(binding.name.clone())
                        }
                        Bound::Delete if binding.reach <= Reach::Likely => _ = names.remove(&binding.name),
                        _ => {}
                    }
                }
            }
        }
        names.retain(|name| !name.starts_with('_'));
        names
    }

    /// Whether the module makes up names when asked, so that its stub and its `TYPE_CHECKING` imports tell which.
    fn is_lazy(&self, module: &'a Module) -> bool {
        let Some(end) = module.source.as_deref().and_then(Point::end_of) else {
            return module.source.is_none();
        };
        let scope = &end.summary.scope;
        let is_unlimited = |binding: &Binding| matches!(&binding.bound, Bound::Generated { names, .. } if *names == Term::opaque());
        let is_native = |binding: &Binding| matches!(&binding.bound, Bound::Star { module } if self.modules.get(module).is_none());
        !scope.positions("__getattr__").is_empty()
            || scope.named(WILDCARD).any(|binding| is_unlimited(binding) || is_native(binding))
    }

    /// Whether the module may have names that no statement shows.
    pub fn gap(&self, module: &'a Module) -> Option<Gap> {
        let end = Point::end_of(module.files().next()?)?;
        let scope = &end.summary.scope;
        let wildcards = scope.positions(WILDCARD).iter().map(|&at| end.found(at));
        let wildcards = wildcards
            .filter(|found| found.binding.reach != Reach::Never)
            .filter_map(|found| self.offer(found).gap.clone());
        self.gaps.get(module, || wildcards.chain(scope.named("__getattr__").map(|_| None)).max()).flatten()
    }

    pub fn offer(&self, wildcard: Found<'a>) -> Arc<Offer> {
        let offer = match &wildcard.binding.bound {
            Bound::Star { module } => match self.modules.get(module) {
                Some(module) => self.offers.get(module, || Arc::new(self.star_offer(module))),
                // The standard library's typing names are no package's lost function.
                None if module.starts_with("typing") => None,
                None => Some(Arc::new(Offer { gap: Some(None), ..Offer::default() })),
            },
            Bound::Generated { names, .. } => self.offers.get(wildcard.binding, || {
                let listed = Listed::new(self.evaluate(names, wildcard.point), &wildcard.binding.site);
                Arc::new(Offer { names: listed.set, gap: listed.uncertain.map(|_| None) })
            }),
            _ => None,
        };
        offer.unwrap_or_default()
    }

    /// A search and not a recursion, so that a circle of star imports gives one answer wherever it is entered.
    fn star_offer(&self, start: &'a Module) -> Offer {
        let (mut offer, mut seen, mut pending) =
            (Offer::default(), FxHashSet::from_iter([&start.name]), vec![start]);
        while let Some(module) = pending.pop() {
            if let Some(listed) = self.listed(module) {
                offer.names.extend(listed.names.iter().cloned());
                if listed.uncertain.is_none() {
                    continue;
                }
                offer.gap = offer.gap.max(Some(None));
            }
            let Some(file) = module.files().next() else { continue };
            let Some(end) = Point::end_of(file) else {
                offer.gap = offer.gap.max(Some(file.changed.then(|| file.site())));
                continue;
            };
            for found in (0..end.summary.scope.bindings.len()).map(|at| end.found(at)) {
                match &found.binding.bound {
                    Bound::Star { module } if let Some(module) = self.modules.get(module) => {
                        pending.extend(seen.insert(&module.name).then_some(module))
                    }
                    Bound::Star { .. } | Bound::Generated { .. } => {
                        let more = self.offer(found);
                        offer.names.extend(more.names.iter().cloned());
                        offer.gap = offer.gap.max(more.gap.clone());
                    }
                    _ if found.binding.name.starts_with('_') || found.binding.reach == Reach::Never => {}
                    _ => _ = offer.names.insert(found.binding.name.clone()),
                }
            }
        }
        offer
    }
}

/// Loggers and type variables are defined at the top of a module without being offered to anyone.
fn is_machinery(binding: &Binding) -> bool {
    let makers = ["getLogger", "get_logger", "TypeVar", "ParamSpec", "TypeVarTuple"];
    let maker = binding.value().filter(|value| matches!(value, Term::Call { .. })).and_then(Term::last_name);
    maker.is_some_and(|maker| makers.contains(&maker)) || binding.name == "TYPE_CHECKING"
}
