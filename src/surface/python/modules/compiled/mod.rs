//! Compiled modules as modules of a package: each has a summary, as a `.py` file does.
//!
//! `place` gives a module its dotted name, `summarize` its summary, and `stub` adds what its stub knows.

mod claims;
mod place;
mod stub;
mod summarize;
mod tensor;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

pub use claims::{Disagreement, DisagreementKind, disagreements};
pub use place::{stated_around, top_packages};

use super::{File, FileMaker, Modules, Packages};
use crate::config::layout::Package;
use crate::error::{Error, Result};
use crate::git::Revision;
use crate::surface::IgnoreEq;
use crate::surface::Site;
use crate::surface::api::parent;
use crate::surface::bindings::model::{Item, ItemKind};
use crate::surface::bindings::{Reader, Reading, Translation};
use crate::surface::python::summary::Uses;
use place::Placer;

/// One compiled module or submodule of one revision.
#[derive(Debug, Clone, PartialEq)]
pub struct Unit {
    pub site: Site,
    body: Body,
}

#[derive(Debug, Clone, PartialEq)]
enum Body {
    Items {
        /// The module that the build makes, which bases are named from.
        top: String,
        items: Vec<Item>,
        /// Whether it may have names that no item shows.
        is_open: bool,
    },
    Translated(Translation),
}

/// The compiled modules of one revision.
#[derive(Default)]
pub struct Units {
    /// By dotted name.
    pub placed: BTreeMap<String, Unit>,
    /// Those whose name only the build knows.
    pub unplaced: Vec<Unit>,
}

/// What is known of a compiled module beside its summary.
#[derive(Debug, Default)]
pub struct Compiled {
    /// Whether one of its statements binds something whose name cannot be read.
    pub has_computed: bool,
    /// The names that it had at base and surely lacks now, even if it may have others that cannot be seen.
    pub lost: BTreeSet<String>,
    /// Where its documentation advertises parameters that it does not have.
    pub misadvertised: Vec<Disagreement>,
}

impl Units {
    /// `modules` are the Python modules of the same revision.
    pub fn place(
        readings: Vec<(&Reader, Reading)>,
        revision: &Revision<'_>,
        packages: &[Package],
        modules: &[&Modules<'_>],
    ) -> Result<Self> {
        let (placer, mut this) = (Placer { revision, packages, modules }, Self::default());
        for (reader, reading) in readings {
            let is_open = !reader.is_exhaustive || !reading.faults.is_empty();
            for translation in reading.translations {
                if let Some(name) = placer.of_file(&translation.site.path)? {
                    let unit = Unit { site: translation.site.clone(), body: Body::Translated(translation) };
                    this.placed.entry(name).or_insert(unit);
                }
            }
            for module in reading.modules {
                match placer.of_module(&module)? {
                    Some(name) => this.add(&name, &name, module.site, module.items, is_open),
                    None => {
                        let body = Body::Items { top: String::new(), items: module.items, is_open };
                        this.unplaced.push(Unit { site: module.site, body });
                    }
                }
            }
        }
        // A Python file of the same name is what is read.
        let has_source =
            |name: &str| modules.iter().any(|all| all.get(name).is_some_and(|one| one.source.is_some()));
        this.placed.retain(|name, _| !has_source(name));
        Ok(this)
    }

    /// Keeps each submodule of `before` that a new computed statement may make, as one whose names cannot be seen.
    pub fn keep_hidden_submodules(&mut self, before: &Self) {
        for name in before.placed.keys() {
            let owners = self.placed.get(parent(name)).zip(before.placed.get(parent(name)));
            if !self.placed.contains_key(name)
                && let Some(computed) = owners.and_then(|(new, old)| new.newly_computed(old))
            {
                self.add(name, name, computed.site.clone(), vec![computed], true);
            }
        }
    }

    /// Adds a module with its submodules. Two of one name, as for two platforms, are one that has the items of both.
    fn add(&mut self, top: &str, name: &str, site: Site, mut items: Vec<Item>, is_open: bool) {
        for item in &mut items {
            if let ItemKind::Submodule(inner) = &mut item.kind {
                self.add(
                    top,
                    &format!("{name}.{}", item.name),
                    item.site.clone(),
                    std::mem::take(inner),
                    is_open,
                );
            }
        }
        let body = Body::Items { top: top.to_owned(), items: Vec::new(), is_open };
        if let Body::Items { items: own, .. } =
            &mut self.placed.entry(name.to_owned()).or_insert(Unit { site, body }).body
        {
            own.extend(items);
        }
    }
}

impl Unit {
    fn items(&self) -> &[Item] {
        match &self.body {
            Body::Items { items, .. } => items,
            Body::Translated(_) => &[],
        }
    }

    /// The statements that bind something whose name cannot be read, as they are spelled, those of classes included.
    pub fn computed(&self) -> BTreeMap<&str, &Site> {
        let (mut found, mut pending) = (BTreeMap::new(), Vec::from_iter(self.items()));
        while let Some(item) = pending.pop() {
            match &item.kind {
                ItemKind::Computed(spelling) => _ = found.insert(spelling.as_str(), &item.site),
                ItemKind::Class { items, .. } => pending.extend(items),
                _ => {}
            }
        }
        found
    }

    /// One line for each way to use it, without places.
    pub fn outline(&self) -> BTreeSet<String> {
        summarize::outline(self.items())
    }

    /// A statement that `before` does not have, and that may bind any name.
    fn newly_computed(&self, before: &Self) -> Option<Item> {
        let known = before.computed();
        let (spelling, site) =
            self.computed().into_iter().find(|(spelling, _)| !known.contains_key(spelling))?;
        Some(Item { name: String::new(), site: site.clone(), kind: ItemKind::Computed(spelling.to_owned()) })
    }

    /// The names that `before` binds and that this surely does not.
    fn lost_since(&self, before: &Self) -> BTreeSet<String> {
        if self.newly_computed(before).is_some() {
            return BTreeSet::new();
        }
        let names = |unit: &Self| unit.items().iter().map(|item| item.name.clone()).collect::<BTreeSet<_>>();
        &names(before) - &names(self)
    }
}

/// A unit at its place in one revision.
#[derive(Clone, Copy)]
pub struct Placed<'p, 'a> {
    pub name: &'p str,
    pub unit: &'p Unit,
    pub stub: Option<&'p File<'a>>,
    /// The same module at base, if this is head's.
    pub before: Option<&'p Unit>,
}

impl<'a> FileMaker<'a> {
    pub fn make_compiled(
        &mut self,
        revision: &'a Revision<'a>,
        packages: Packages<'_>,
        Placed { name, unit, stub, before }: Placed<'_, 'a>,
        is_changed: bool,
    ) -> Result<Arc<File<'a>>> {
        let path = &*unit.site.path;
        let entry = revision
            .entry(path)?
            .ok_or_else(|| Error::new("it is no file of this revision").in_file(path))?;
        let is_package = path.contains("__init__.") || stub.is_some_and(|stub| stub.location().is_package);
        let mut context = self.context(path, summarize::location(name, is_package));
        let mut compiled = Compiled {
            has_computed: !unit.computed().is_empty(),
            lost: before.map(|before| unit.lost_since(before)).unwrap_or_default(),
            misadvertised: Vec::new(),
        };
        let summary = match &unit.body {
            Body::Items { top, items, is_open } => {
                let maker = summarize::Maker { context: &context, top };
                Ok(maker.module(&unit.site, items, *is_open, &mut compiled.misadvertised))
            }
            Body::Translated(translation) => {
                context.origins = Some(translation.origins.clone());
                compiled.has_computed = translation.text.contains(Translation::UNREAD_MODULE);
                summarize::translated(&context, translation)
            }
        };
        let described = stub.map(File::fresh_summary).transpose()?.flatten();
        let summary = summary.map(|mut summary| {
            if let Some(described) = described {
                stub::describe(&mut summary.scope, described.scope);
            }
            summary.scope.number(&mut 0);
            summary.uses = IgnoreEq(Uses::of(&summary));
            summary
        });
        let is_gated = packages.gated.iter().any(|package| place::is_shipped(package, name, path));
        let mut file = self.file(revision, entry, context, is_gated, is_changed);
        file.compiled = Some(compiled);
        file.set_summary(summary);
        Ok(Arc::new(file))
    }
}
