//! Submodules that `import package` used to load, so that `package.submodule` worked.

use std::collections::{BTreeMap, BTreeSet};

use super::graph::statements;
use super::{ImportFault, ImportFaultKind, Loading};
use crate::surface::api::{last_part, parent, root};
use crate::surface::python::modules::{File, Module};
use crate::surface::python::resolve::{Found, Target};
use crate::surface::python::summary::Reach;

/// Whether a changed file no longer has some import. `import a.b` and `import a.c` bind the same, so nothing else
/// about the two files need differ.
pub fn drops_an_import([old, new]: [Option<&File<'_>>; 2]) -> bool {
    let imports = |file: Option<&File<'_>>| -> BTreeSet<String> {
        file.and_then(|file| file.summary().ok())
            .into_iter()
            .flat_map(|summary| summary.imported_modules())
            .collect()
    };
    !imports(old).is_subset(&imports(new))
}

/// What importing each package loads, at base and at head.
type Loaded<'a> = BTreeMap<&'a str, [BTreeSet<&'a str>; 2]>;

impl<'a> Loading<'_, 'a> {
    pub(super) fn lost_submodules(&self) -> Vec<ImportFault> {
        let mut by_top: BTreeMap<&str, Vec<(&str, Found<'a>)>> = BTreeMap::new();
        for (module, statement) in self.dropped_imports() {
            by_top.entry(root(module)).or_default().push((module, statement));
        }
        let (mut faults, mut loaded, mut judged) = (Vec::new(), Loaded::new(), BTreeSet::new());
        for (top, dropped) in by_top {
            // Nearly always something else still loads them, and then all that they load is loaded too.
            let is_enough =
                |loaded: &BTreeSet<&str>| dropped.iter().all(|(module, _)| loaded.contains(module));
            let kept = self.head.loaded(top, Reach::Unlikely, is_enough);
            for (module, statement) in dropped.iter().filter(|(module, _)| !kept.contains(module)) {
                for lost in self.base.loaded(module, Reach::Likely, |_| false) {
                    if !kept.contains(lost)
                        && judged.insert(lost)
                        && let Some((kind, module)) = self.loss(lost, &mut loaded)
                    {
                        faults.push(ImportFault {
                            kind,
                            modules: vec![module.to_owned()],
                            site: statement.binding.site.0.clone(),
                        });
                    }
                }
            }
        }
        faults
    }

    /// The modules that still exist and that a changed file no longer imports, each with the statement that did.
    fn dropped_imports(&self) -> Vec<(&'a str, Found<'a>)> {
        let mut dropped = Vec::new();
        for [old, new] in &self.changed {
            let is_readable = |module: &Module<'_>| module.files().all(|file| file.summary().is_ok());
            let Some(old) = old.filter(|_| new.is_none_or(is_readable)) else { continue };
            let imports = |module: &'a Module<'a>| {
                let bindings = statements(module).map(|found| found.binding);
                bindings
                    .filter(|one| one.imported().is_some() || one.is_wildcard())
                    .map(|one| (one.imported(), one))
            };
            if new.is_some_and(|new| imports(old).eq(imports(new))) {
                continue;
            }
            let kept = new.iter().flat_map(|new| self.head.imports(new, Reach::Unlikely));
            let kept: BTreeSet<&str> = kept.map(|(module, _)| &*module.name).collect();
            let is_dropped = |name: &&str| !kept.contains(name) && self.head.resolver.module(name).is_some();
            let imports = self.base.imports(old, Reach::Likely).into_iter();
            dropped.extend(
                imports.map(|(module, found)| (&*module.name, found)).filter(|(name, _)| is_dropped(name)),
            );
        }
        dropped
    }

    /// What callers lose if a module is no longer loaded, and which module that is about.
    fn loss(&self, name: &'a str, loaded: &mut Loaded<'a>) -> Option<(ImportFaultKind, &'a str)> {
        let [old, new] = [&self.base, &self.head].map(|side| side.resolver.module(name));
        let (old, new) = old.zip(new)?;
        let mut is_lost_from = |package: &'a str| {
            let sides = || {
                [
                    self.base.loaded(package, Reach::Likely, |_| false),
                    self.head.loaded(package, Reach::Unlikely, |_| false),
                ]
            };
            let [before, after] = loaded.entry(package).or_insert_with(sides);
            before.contains(name) && !after.contains(name)
        };
        if !old.is_public() {
            let summary = new.source.as_deref()?.summary().ok()?;
            let patchers = summary.patchers.iter().filter(|patcher| patcher.runs_on_import);
            let class = patchers.flat_map(|patcher| &patcher.patches).next()?.class.clone();
            let is_lost = self.base.resolver.module(root(name))?.is_gated() && is_lost_from(root(name));
            return if is_lost {
                Some((ImportFaultKind::NotPatched { module: name.to_owned(), class }, root(name)))
            } else {
                None
            };
        }
        let [old_package, new_package] =
            [&self.base, &self.head].map(|side| side.resolver.module(parent(name)));
        let (old_package, new_package) = old_package.zip(new_package)?;
        if !old.is_gated() || self.base.resolver.exports(old).is_empty() || !is_lost_from(parent(name)) {
            return None;
        }
        // A function of the module's name may hide it, and is compared like any other name.
        let is_module = |targets: Vec<Target<'_>>| matches!(targets.first(), Some(Target::Module(module)) if *module.name == *name);
        let own = last_part(name);
        if !is_module(self.base.resolver.attribute(old_package, own))
            || !is_module(self.head.resolver.attribute(new_package, own))
        {
            return None;
        }
        match self.head.resolver.serves(new_package, own) {
            Some(true) => None,
            Some(false) if self.head.resolver.is_complete(new_package) => {
                Some((ImportFaultKind::NotLoaded, name))
            }
            _ => Some((ImportFaultKind::PerhapsNotLoaded, name)),
        }
    }
}
