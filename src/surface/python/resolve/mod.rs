//! Following a name through imports and aliases to where it is defined.

mod chain;
mod compiled;
mod conditions;
mod evaluate;
mod exports;
mod follow;
mod identity;
mod memo;
mod mro;
mod patches;
mod scope;
mod seen;
mod served;
mod standard;
mod target;

use std::cell::{Cell, OnceCell, RefCell};
use std::sync::Arc;

use rustc_hash::FxHashMap;

pub use exports::NameList;
pub use identity::Counterpart;
pub use memo::Memo;
pub use mro::Ancestor;
pub use served::module_in;
pub use standard::{gives_plain_values, is_builtin};
pub use target::{BindingId, Branch, Found, Point, Target};

use super::modules::{File, FileId, Module, ModuleId, Modules};
use super::profile::Settings;
use super::summary::Term;
use super::summary::fold::BUDGET;
use crate::error::{Error, Result};
use crate::surface::QualifiedName;
use crate::surface::api::{UnreadGetter, root};
use chain::Chain;
use conditions::Runs;
use exports::{Completeness, StarExports};
use patches::PatchingFiles;
use seen::Seen;
use served::Serving;

/// How many constants or base classes one answer may go through. Each `append` to `__all__` is one.
const MAX_DEPTH: usize = 2000;
/// How many imports and aliases. Each name walks its own chain, so long ones would be quadratic.
const MAX_ALIASES: usize = 64;
/// How many ancestors and members all classes together may have, since inheritance multiplies them.
const MAX_MEMBERS: usize = 2_000_000;
/// How many definitions of one name, for different platforms, are kept.
const MAX_TARGETS: usize = 32;

/// Answers questions about one revision, parsing files as it comes to them.
pub struct Resolver<'a> {
    modules: &'a Modules<'a>,
    settings: &'a Settings,
    counterpart: Option<Counterpart<'a>>,
    has_unreadable_change: bool,
    dunder_alls: Memo<ModuleId, Option<Arc<NameList>>>,
    star_exports: Memo<ModuleId, Arc<StarExports>>,
    generated_names: Memo<BindingId, Arc<StarExports>>,
    completeness: Memo<ModuleId, Completeness>,
    servings: Memo<ModuleId, Arc<Serving<'a>>>,
    unread_getters: Memo<ModuleId, Option<Arc<UnreadGetter>>>,
    /// By top package.
    patching_files: Memo<ModuleId, Arc<PatchingFiles<'a>>>,
    /// The definitions in the values that `locate` has given.
    located: RefCell<FxHashMap<QualifiedName, Found<'a>>>,
    runs: Memo<BindingId, Runs>,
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
            has_unreadable_change: modules.changed_files().iter().any(|file| file.summary().is_err()),
            dunder_alls: Memo::new(),
            star_exports: Memo::new(),
            generated_names: Memo::new(),
            completeness: Memo::new(),
            servings: Memo::new(),
            unread_getters: Memo::new(),
            patching_files: Memo::new(),
            located: RefCell::default(),
            runs: Memo::new(),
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

    pub fn files(&self) -> impl Iterator<Item = &'a File<'a>> + use<'a> {
        self.modules.files()
    }

    pub fn has_unreadable_change(&self) -> bool {
        self.has_unreadable_change
    }

    pub fn is_part_of_a_change(&self) -> bool {
        self.counterpart.is_some()
    }

    /// Whether it reads the old side of a change.
    pub fn is_base(&self) -> bool {
        matches!(self.counterpart, Some(Counterpart::Head(_)))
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

    /// What `module.name` can be and when, the likeliest first. Empty where it surely does not exist.
    pub fn branches(&self, module: &'a Module<'a>, name: &str) -> Vec<Branch<'a>> {
        self.best_first(self.in_module(module, name, &mut Seen::default()))
    }

    /// As [`Self::branches`], for a name or a dotted name at a point.
    pub fn branches_of(&self, term: &Term, point: Point<'a>) -> Vec<Branch<'a>> {
        self.best_first(self.reference(term, point, &mut Seen::default()))
    }

    pub fn attribute(&self, module: &'a Module<'a>, name: &str) -> Vec<Target<'a>> {
        unguarded(self.branches(module, name))
    }

    pub fn resolve(&self, term: &Term, point: Point<'a>) -> Vec<Target<'a>> {
        unguarded(self.branches_of(term, point))
    }

    /// What a binding stands for.
    pub fn targets(&self, found: Found<'a>) -> Vec<Target<'a>> {
        unguarded(self.best_first(self.follow(found, &found.binding.name, &mut Seen::default())))
    }

    pub fn class_of(&self, term: &Term, point: Point<'a>) -> Option<Found<'a>> {
        match self.resolve(term, point).first()? {
            Target::Binding(found) => found.class().map(|_| *found),
            _ => None,
        }
    }

    /// Whether it is another package's. A module whose name starts with `_` may be this one's native part.
    pub fn is_foreign(&self, target: &Target<'a>) -> bool {
        matches!(target, Target::Outside(dotted, _) if self.is_foreign_module(dotted))
    }

    fn is_foreign_module(&self, dotted: &str) -> bool {
        !dotted.starts_with('_') && self.modules.get(root(dotted)).is_none()
    }

    /// Where the likeliest target is out of sight, as a native module is, a definition to fall back on describes it.
    /// A stand-in for another package's object does not: it may have little in common with the real one.
    fn best_first(&self, mut branches: Vec<Branch<'a>>) -> Vec<Branch<'a>> {
        if branches.first().is_some_and(|first| first.target.is_vague() && !self.is_foreign(&first.target))
            && let Some(at) = branches.iter().position(|branch| branch.target.is_definition())
        {
            branches[..=at].rotate_right(1);
        }
        branches
    }
}

fn unguarded(branches: Vec<Branch<'_>>) -> Vec<Target<'_>> {
    branches.into_iter().map(|branch| branch.target).collect()
}
