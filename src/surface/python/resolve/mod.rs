//! Following a name through imports and aliases to where it is defined.

mod availability;
mod chain;
mod evaluate;
mod exports;
mod identity;
mod memo;
mod mro;
mod standard;
mod target;

use std::cell::{Cell, OnceCell};
use std::ops::Range;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

pub use exports::NameList;
pub use identity::Counterpart;
pub use memo::Memo;
pub use mro::{Ancestor, own_bindings, own_member};
pub use standard::gives_plain_values;
pub use target::{BindingId, Found, Point, Target};

use super::modules::{FileId, Module, ModuleId, Modules};
use super::profile::Settings;
use super::summary::fold::BUDGET;
use super::summary::{Binding, Bound, DUNDER_ALL, Reach, Term, WILDCARD};
use crate::error::{Error, Result};
use crate::surface::api::last_part;
use crate::surface::{Operator, QualifiedName};
use chain::Chain;
use exports::{Completeness, StarExports};

/// How many constants or base classes one answer may go through. Each `append` to `__all__` is one.
const MAX_DEPTH: usize = 2000;
/// How many imports and aliases. Each name walks its own chain, so long ones would be quadratic.
const MAX_ALIASES: usize = 64;
/// How many ancestors and members all classes together may have, since inheritance multiplies them.
const MAX_MEMBERS: usize = 2_000_000;
/// How many definitions of one name, for different platforms, are kept.
const MAX_TARGETS: usize = 32;
const FEW_WILDCARDS: usize = 32;

/// Answers questions about one revision, parsing files as it comes to them.
pub struct Resolver<'a> {
    modules: &'a Modules<'a>,
    settings: &'a Settings,
    counterpart: Option<Counterpart<'a>>,
    dunder_alls: Memo<ModuleId, Option<Arc<NameList>>>,
    star_exports: Memo<ModuleId, Arc<StarExports>>,
    generated_names: Memo<BindingId, Arc<StarExports>>,
    completeness: Memo<ModuleId, Completeness>,
    mros: Memo<BindingId, Arc<[Ancestor<'a>]>>,
    identities: Memo<BindingId, Option<QualifiedName>>,
    /// For the top of a file, the positions of the wildcards that bind each name.
    wildcards: Memo<FileId, Arc<FxHashMap<String, Vec<usize>>>>,
    /// Of constants and base classes.
    depth: Chain,
    aliases: Chain,
    inherited: Cell<usize>,
    /// Set once some of a name's definitions were left out.
    overflow: OnceCell<Error>,
}

/// The bindings that one chain of aliases has been through, each with the name that it was asked for.
type Seen = FxHashSet<(BindingId, String)>;

impl<'a> Resolver<'a> {
    pub fn new(
        modules: &'a Modules<'a>,
        settings: &'a Settings,
        counterpart: Option<Counterpart<'a>>,
    ) -> Self {
        Self {
            modules,
            settings,
            counterpart,
            dunder_alls: Memo::new(),
            star_exports: Memo::new(),
            generated_names: Memo::new(),
            completeness: Memo::new(),
            mros: Memo::new(),
            identities: Memo::new(),
            wildcards: Memo::new(),
            depth: Chain::new(MAX_DEPTH),
            aliases: Chain::new(MAX_ALIASES),
            inherited: Cell::new(0),
            overflow: OnceCell::new(),
        }
    }

    pub fn module(&self, name: &str) -> Option<&'a Module<'a>> {
        self.modules.get(name)
    }

    /// Runs a step from one definition to another. `None` past the limit of such steps.
    pub fn through<T>(&self, found: Found<'a>, step: impl FnOnce() -> T) -> Option<T> {
        self.depth.through(found.id(), step)
    }

    /// Why some answer so far is unknown only because of a limit, so that a change behind it would not show.
    pub fn blind_spot(&self) -> Option<Error> {
        let limit = match (self.aliases.is_cut(), self.depth.is_cut()) {
            (true, _) => format!("{MAX_ALIASES} imports and aliases"),
            (_, true) => format!("{MAX_DEPTH} constants or bases, or {} MiB of values", BUDGET >> 20),
            _ => return None,
        };
        Some(Error::new(format!("a name that may depend on it goes past the limit of {limit}")))
    }

    /// Counts what a class inherits, and tells whether there is room for it.
    pub fn may_inherit(&self, count: usize) -> bool {
        self.inherited.set(self.inherited.get() + count);
        self.inherited.get() <= MAX_MEMBERS
    }

    /// `answer`, unless classes or definitions were left incomplete.
    pub fn within_limits<T>(&self, answer: T) -> Result<T> {
        self.overflow.get().cloned().map_or(Ok(()), Err)?;
        let error = || {
            Error::new(format!(
                "the package's classes have more than {MAX_MEMBERS} ancestors and members in all"
            ))
        };
        if self.may_inherit(0) {
            Ok(answer)
        } else {
            Err(error().help("name fewer packages under `sources`"))
        }
    }

    /// What `module.name` can be, the likeliest first. Empty where it surely does not exist.
    pub fn attribute(&self, module: &'a Module<'a>, name: &str) -> Vec<Target<'a>> {
        best_first(self.in_module(module, name, &mut Seen::default()))
    }

    /// What a name or a dotted name can be at a point.
    pub fn resolve(&self, term: &Term, point: Point<'a>) -> Vec<Target<'a>> {
        best_first(self.reference(term, point, &mut Seen::default()))
    }

    /// What a binding stands for.
    pub fn targets(&self, found: Found<'a>) -> Vec<Target<'a>> {
        best_first(self.follow(found, &found.binding.name, &mut Seen::default()))
    }

    fn in_module(&self, module: &'a Module<'a>, name: &str, seen: &mut Seen) -> Vec<Target<'a>> {
        let Some(file) = module.files().next() else {
            return self.submodule(module, name).into_iter().collect();
        };
        let unseen = || Target::Unseen(format!("{}.{name}", module.name), file.site());
        let Some(end) = Point::end_of(file) else {
            return vec![self.submodule(module, name).unwrap_or_else(|| {
                if file.is_changed { Target::Unreadable(file.site()) } else { unseen() }
            })];
        };
        // An op module's stub describes the ops themselves, not the functions that the build makes of them.
        if self.settings.op_modules.contains(&last_part(&module.name)) {
            return vec![Target::Outside(format!("{}.{name}", module.name), file.site())];
        }
        let mut found = self.in_scope(end, name, Reach::Unlikely, seen);
        let stub = module.stub.as_deref().filter(|_| module.source.is_some()).and_then(Point::end_of);
        let has_hints = stub.is_some() || end.summary.scope.has_hints;
        let is_vague = !found.iter().any(Target::is_definition) && found.iter().any(Target::is_vague);
        if has_hints && (is_vague || (found.is_empty() && !self.completeness(module).is_complete())) {
            let hints: Vec<_> = [Some(end), stub]
                .into_iter()
                .flatten()
                .flat_map(|end| self.in_scope(end, name, Reach::Never, seen))
                .collect();
            if found.is_empty() || hints.iter().any(Target::is_definition) {
                found = hints;
            }
        }
        if found.is_empty() {
            let by_star = || {
                let mut stars = end.summary.scope.named(WILDCARD).rev();
                stars
                    .find_map(|star| match &star.bound {
                        Bound::Star { module }
                            if self.modules.get(module).is_none() && !module.starts_with("typing") =>
                        {
                            Some(Target::Unseen(format!("{}.{name}", &**module), star.site.0.clone()))
                        }
                        _ => None,
                    })
                    .unwrap_or_else(unseen)
            };
            found.extend(self.submodule(module, name).or_else(|| match self.completeness(module) {
                Completeness::Complete => None,
                Completeness::Open => Some(by_star()),
                Completeness::Unreadable(site) => Some(Target::Unreadable(site)),
            }));
        }
        found
    }

    fn submodule(&self, module: &Module<'_>, name: &str) -> Option<Target<'a>> {
        self.modules.get(&format!("{}.{name}", module.name)).map(Target::Module)
    }

    /// Follows the bindings of `name` that can be in force at `point` and are no less sure than `least`.
    fn in_scope(&self, point: Point<'a>, name: &str, least: Reach, seen: &mut Seen) -> Vec<Target<'a>> {
        let (scope, before) = point.scope();
        let visible = |positions: &'a [usize]| &positions[..positions.partition_point(|&at| at < before)];
        let own = visible(scope.positions(name));
        let is_final = |binding: &Binding| {
            binding.reach == Reach::Always
                || (binding.reach == Reach::Likely && binding.bound == Bound::Delete)
        };
        let floor = own.iter().rposition(|&at| {
            is_final(&scope.bindings[at]) && least != Reach::Never
                || scope.bindings[at].reach == Reach::Always && point.file.location().is_stub
        });
        let mut candidates = own[floor.unwrap_or(0)..].to_vec();
        if name != DUNDER_ALL {
            candidates.extend(self.wildcards_binding(
                point,
                name,
                floor.map_or(0, |floor| own[floor])..before,
            ));
        }
        candidates.sort_unstable();

        let mut found: Vec<(Reach, Vec<Target<'a>>)> = Vec::new();
        for candidate in candidates
            .into_iter()
            .rev()
            .map(|at| point.found(at))
            .filter(|found| found.binding.reach <= least)
        {
            let targets = self.follow(candidate, name, seen);
            let settled = candidate.binding.reach == Reach::Always && !targets.is_empty();
            found.push((candidate.binding.reach.max(Reach::Likely), targets));
            if settled || found.len() > MAX_TARGETS {
                break;
            }
        }
        found.sort_by_key(|(reach, _)| *reach);
        let mut targets: Vec<_> = found.into_iter().flat_map(|(_, targets)| targets).collect();
        // Of a variable's values only the likeliest is used anyway.
        if targets.len() > MAX_TARGETS && targets.iter().any(Target::is_definition) {
            let error =
                Error::new(format!("`{name}` has more than {MAX_TARGETS} definitions under conditions"));
            self.overflow.get_or_init(|| error.in_file(&point.file.entry.path).help("merge some of them"));
        }
        targets.truncate(MAX_TARGETS);
        targets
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

    fn follow(&self, found: Found<'a>, name: &str, seen: &mut Seen) -> Vec<Target<'a>> {
        let outside = |dotted: String| vec![Target::Outside(dotted, found.binding.site.0.clone())];
        let import = |module: &str, name: &str, seen: &mut Seen| match self.modules.get(module) {
            Some(module) => self.in_module(module, name, seen),
            None => outside(format!("{module}.{name}")),
        };
        let step = || match &found.binding.bound {
            Bound::Import { module, .. } => self
                .modules
                .get(module)
                .map_or_else(|| outside(module.clone()), |module| vec![Target::Module(module)]),
            Bound::Delete => Vec::new(),
            Bound::Function(_) | Bound::Class(_) => vec![Target::Binding(found)],
            _ if !seen.insert((found.id(), name.to_owned())) => Vec::new(),
            // `from . import x` in a package sees the package only as far as it has run.
            Bound::From { module, name, .. }
                if **module == *found.point.file.location().module
                    && self.in_scope(found.point, name, Reach::Unlikely, seen).is_empty()
                    && let Some(inner) = self.modules.get(&format!("{}.{name}", &**module)) =>
            {
                vec![Target::Module(inner)]
            }
            Bound::From { module, name, .. } => import(module, name, seen),
            Bound::Star { module } => import(module, name, seen),
            Bound::Assign { value: Some(value), .. } => match &value.term {
                term if term.is_reference() => {
                    let targets = self.reference(term, found.point, seen);
                    let here = |target| match target {
                        Target::Outside(dotted, _) => Target::Outside(dotted, found.binding.site.0.clone()),
                        Target::Unseen(dotted, _) => Target::Unseen(dotted, found.binding.site.0.clone()),
                        other => other,
                    };
                    if targets.is_empty() {
                        outside(term.dotted().unwrap_or_default())
                    } else {
                        targets.into_iter().map(here).collect()
                    }
                }
                Term::Operation(Operator::Choice, parts) if parts[1..].iter().all(Term::is_reference) => {
                    let targets: Vec<_> = parts[1..]
                        .iter()
                        .flat_map(|choice| self.reference(choice, found.point, seen))
                        .collect();
                    if targets.iter().any(Target::is_definition) {
                        targets
                    } else {
                        vec![Target::Binding(found)]
                    }
                }
                _ => vec![Target::Binding(found)],
            },
            _ => vec![Target::Binding(found)],
        };
        self.aliases
            .through(found.id(), step)
            .unwrap_or_else(|| outside(format!("{name}, through too many aliases")))
    }

    fn reference(&self, term: &Term, point: Point<'a>, seen: &mut Seen) -> Vec<Target<'a>> {
        match term {
            Term::Name(name) => {
                let in_module = Point { class: None, ..point };
                let at_end = Point { before: usize::MAX, ..in_module };
                let mut tries =
                    vec![(point, Reach::Unlikely), (in_module, Reach::Unlikely), (in_module, Reach::Never)];
                // In a stub, order does not matter. A class may have been given a member after its body.
                tries.extend(
                    (point.file.location().is_stub || point.class.is_some())
                        .then_some((at_end, Reach::Never)),
                );
                let found = tries
                    .into_iter()
                    .map(|(point, least)| self.in_scope(point, name, least, seen))
                    .find(|found| !found.is_empty());
                // Importing a submodule binds its name in the package.
                let submodule = || {
                    let inner = self.modules.get(&format!("{}.{name}", point.file.location().module))?;
                    Some(vec![Target::Module(inner)])
                };
                found
                    .or_else(submodule)
                    .unwrap_or_else(|| vec![Target::Outside(format!("builtins.{name}"), point.file.site())])
            }
            Term::Attribute(owner, name) => {
                // The same chain may rightly pass the owner again, but a cycle through it must end.
                let owners = best_first(self.reference(owner, point, &mut seen.clone()));
                let outside = || {
                    vec![Target::Outside(
                        term.dotted().unwrap_or_else(|| format!("(...).{name}")),
                        point.file.site(),
                    )]
                };
                match owners.into_iter().next() {
                    Some(Target::Module(module)) => self.in_module(module, name, seen),
                    Some(Target::Outside(dotted, site)) => {
                        vec![Target::Outside(format!("{dotted}.{name}"), site)]
                    }
                    Some(Target::Unseen(dotted, site)) => {
                        vec![Target::Unseen(format!("{dotted}.{name}"), site)]
                    }
                    Some(Target::Binding(owner)) => self.member_of(owner, name).unwrap_or_else(outside),
                    Some(unreadable @ Target::Unreadable(_)) => vec![unreadable],
                    _ => outside(),
                }
            }
            _ => Vec::new(),
        }
    }

    /// A member of a class, or of an instance that is made by calling one.
    fn member_of(&self, owner: Found<'a>, name: &str) -> Option<Vec<Target<'a>>> {
        let (class, is_instance) = match owner.binding.value() {
            Some(Term::Call { callee, .. }) => (self.class_of(callee, owner.point)?, true),
            _ => (owner, false),
        };
        let member = self.member(class, name)?;
        let bind = |target| match target {
            Target::Binding(found) => match &found.binding.bound {
                Bound::Function(method) if is_instance || method.has_decorator(&["classmethod"]) => {
                    Target::BoundMethod(found)
                }
                _ => Target::Binding(found),
            },
            other => other,
        };
        Some(self.targets(member).into_iter().map(bind).collect())
    }

    pub fn class_of(&self, term: &Term, point: Point<'a>) -> Option<Found<'a>> {
        match self.resolve(term, point).first()? {
            Target::Binding(found) => found.class().map(|_| *found),
            _ => None,
        }
    }
}

/// Where the likeliest target is out of sight, as a native module is, a definition to fall back on describes it.
fn best_first(mut targets: Vec<Target<'_>>) -> Vec<Target<'_>> {
    if targets.first().is_some_and(Target::is_vague)
        && let Some(at) = targets.iter().position(Target::is_definition)
    {
        targets[..=at].rotate_right(1);
    }
    targets
}
