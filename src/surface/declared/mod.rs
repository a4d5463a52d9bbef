//! Which of the importable names a project declares to be its API.
//!
//! A name is declared when an `__init__.py` or an `__all__` exports it, or when an API page names it or its module.
//! So are a declared class's members, unless its page lists others, and so is what a declared function hands out.
//! A package without pages declares every name, and so does each package where some page cannot be read.

mod closure;
mod index;
mod mentions;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use super::Site;
use super::api::{Api, Export, Kind, parent, with_owners};
use super::python::Python;
use crate::pages::Pages;
use closure::Closure;
use index::Index;
use mentions::Mentioned;

/// What makes a name declared. A member has the reason of its class.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum DeclaredBy {
    /// The module whose `__all__` has it.
    DunderAll(String),
    /// The package whose `__init__.py` exports it.
    Init(String),
    Page {
        path: String,
        line: u32,
    },
    /// The declared name that gives instances of it.
    HandedOutBy(String),
    /// The declared attribute that holds an instance of it. That declares its members, and not its constructor.
    HeldBy(String),
    /// Its package, which has no API pages.
    NoPages(String),
    /// A page that cannot be read, and so might name anything.
    UnreadPage(String),
}

/// Every importable name of one revision, members included.
#[derive(Debug, Default)]
pub struct Declared {
    names: BTreeMap<String, Status>,
    packages: Vec<String>,
}

#[derive(Debug)]
pub struct Status {
    pub by: Option<DeclaredBy>,
    pub site: Site,
    pub is_module: bool,
    /// Of a class, or of a module under another name.
    pub is_member: bool,
    /// Whether the same object is declared under any name.
    pub is_object_declared: bool,
}

/// How much of one package is declared.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Share {
    pub package: String,
    pub importable: usize,
    pub declared: usize,
    /// Why every name counts, if no pages narrow them.
    pub unnarrowed: Option<DeclaredBy>,
}

impl Declared {
    /// `api` is all of `python`.
    pub fn of(python: &Python<'_>, api: &Api, pages: &Pages) -> Self {
        let _stage = tracing::info_span!("declared").entered();
        let index = Index::new(api);
        let lookup = python.lookup();
        let mentioned = Mentioned::resolve(&pages.mentions, python.packages(), &lookup, &index);
        let mut closure = Closure::new(&index, &mentioned);
        declare_exports(api, &index, &mut closure);
        for (name, by) in &mentioned.objects {
            closure.declare(name, by);
        }
        let mut declared = closure.finish(&lookup);

        let packages = python.packages().to_vec();
        let documented: BTreeSet<_> =
            mentioned.documented.iter().filter_map(|name| package_of(name, &packages)).collect();
        let unread =
            pages.faults.first().map(|fault| fault.location.as_ref().map_or("", |place| &place.path));
        let unnarrowed = |name: &str| match (unread, package_of(name, &packages)) {
            (Some(page), _) => Some(DeclaredBy::UnreadPage(page.to_owned())),
            (None, Some(package)) if documented.contains(package) => None,
            (None, package) => Some(DeclaredBy::NoPages(package.unwrap_or(name).to_owned())),
        };
        let objects: BTreeSet<_> =
            declared.keys().filter_map(|name| index.get(name)).map(index::definition).collect();
        let mut names = BTreeMap::new();
        for (name, object) in index.iter() {
            let by = declared.remove(name).or_else(|| unnarrowed(name));
            let is_object_declared = by.is_some() || objects.contains(&index::definition(object));
            names.insert(
                name.to_owned(),
                Status {
                    by,
                    site: object.site.clone(),
                    is_module: matches!(object.kind, Kind::Module),
                    is_member: !api.objects.contains_key(name),
                    is_object_declared,
                },
            );
        }
        Self { names, packages }
    }

    pub fn get(&self, name: &str) -> Option<&Status> {
        self.names.get(name)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &Status)> + Clone {
        self.names.iter().map(|(name, status)| (name.as_str(), status))
    }

    /// Whether it is known to be only importable. Nothing is known of a name that is not there.
    pub fn is_undeclared(&self, name: &str) -> bool {
        self.get(name).is_some_and(|status| status.by.is_none())
    }

    /// Whether it is known that neither a module nor any name in it is declared.
    pub fn is_module_undeclared(&self, module: &str) -> bool {
        // `/` is the character after `.`.
        let mut inside = self.names.range(format!("{module}.")..format!("{module}/"));
        self.is_undeclared(module) && inside.all(|(_, status)| status.by.is_none())
    }

    /// The same for calling it.
    pub fn is_call_undeclared(&self, name: &str) -> bool {
        let is_only_held =
            |status: &Status| matches!(status.by, Some(DeclaredBy::HeldBy(_))) && !status.is_member;
        self.is_undeclared(name) || self.get(name).is_some_and(is_only_held)
    }

    pub fn shares(&self) -> Vec<Share> {
        let mut shares: BTreeMap<&str, Share> = BTreeMap::new();
        for (name, status) in self.iter().filter(|(_, status)| !status.is_module) {
            let Some(package) = package_of(name, &self.packages) else { continue };
            let empty =
                || Share { package: package.to_owned(), importable: 0, declared: 0, unnarrowed: None };
            let share = shares.entry(package).or_insert_with(empty);
            share.importable += 1;
            share.declared += usize::from(status.by.is_some());
            if matches!(status.by, Some(DeclaredBy::NoPages(_) | DeclaredBy::UnreadPage(_))) {
                share.unnarrowed = status.by.clone();
            }
        }
        shares.into_values().collect()
    }
}

fn declare_exports(api: &Api, index: &Index<'_>, closure: &mut Closure<'_>) {
    for (name, export) in &api.exported {
        let module = parent(name).to_owned();
        let by =
            if *export == Export::Init { DeclaredBy::Init(module) } else { DeclaredBy::DunderAll(module) };
        closure.declare(name, &by);
        match index.get(name).map(|object| &object.kind) {
            Some(Kind::Module) => index.inside(name).for_each(|inner| closure.declare(inner, &by)),
            // What it stands for cannot be seen, so it may be any of its namesakes.
            Some(Kind::Unknown) => index.namesakes(name).for_each(|other| closure.declare(other, &by)),
            _ => {}
        }
    }
}

fn package_of<'n>(name: &'n str, packages: &[String]) -> Option<&'n str> {
    with_owners(name).find(|owner| packages.iter().any(|package| package == owner))
}

impl DeclaredBy {
    /// For programs.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::DunderAll(_) => "all",
            Self::Init(_) => "init",
            Self::Page { .. } => "page",
            Self::HandedOutBy(_) => "handed-out",
            Self::HeldBy(_) => "held",
            Self::NoPages(_) => "no-pages",
            Self::UnreadPage(_) => "unread-page",
        }
    }

    /// The module, page or name that declares.
    pub fn source(&self) -> &str {
        match self {
            Self::DunderAll(source)
            | Self::Init(source)
            | Self::Page { path: source, .. }
            | Self::HandedOutBy(source)
            | Self::HeldBy(source)
            | Self::NoPages(source)
            | Self::UnreadPage(source) => source,
        }
    }
}

impl fmt::Display for DeclaredBy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::DunderAll(module) => write!(f, "declared by {module}.__all__"),
            Self::Init(package) => write!(f, "declared by {package}.__init__"),
            Self::Page { path, line } => write!(f, "declared by {path}:{line}"),
            Self::HandedOutBy(name) => write!(f, "declared as a result of {name}"),
            Self::HeldBy(name) => write!(f, "declared as the value of {name}"),
            Self::NoPages(package) => write!(f, "counts, as {package} has no API pages"),
            Self::UnreadPage(path) => write!(f, "counts, as {path} cannot be read"),
        }
    }
}
