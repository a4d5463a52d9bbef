//! Which dotted name a compiled module has. Its source gives at most the last part.
//!
//! The rest comes from the first of these that has it: the build's settings, a stub with no source, an import of a
//! module with no source, the package that the source file is in, and the only package of its project.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use crate::config::build::BuildSettings;
use crate::config::layout::{self, Package};
use crate::error::Result;
use crate::git::Revision;
use crate::surface::api::{last_part, parent, root, with_owners};
use crate::surface::bindings::model::NativeModule;
use crate::surface::bindings::{READERS, Search};
use crate::surface::python::modules::{File, Module, Modules, Words, is_for_developers, location};
use crate::surface::python::summary::Bound;

pub(super) struct Placer<'p, 'a> {
    pub revision: &'p Revision<'p>,
    pub packages: &'p [Package],
    /// The Python modules of each installation.
    pub modules: &'p [&'p Modules<'a>],
}

impl<'a> Placer<'_, 'a> {
    /// For a module that is named after its file.
    pub fn of_file(&self, path: &str) -> Result<Option<String>> {
        let stem = path.rsplit_once('.').map_or(path, |(stem, _)| stem);
        let name = stem.rsplit('/').next().unwrap_or(stem);
        match self.beside(path, name) {
            Some(dotted) => Ok(Some(dotted)),
            None if layout::is_identifier(name) && name != "__init__" => self.named(name, path).map(Some),
            None => Ok(None),
        }
    }

    pub fn of_module(&self, module: &NativeModule) -> Result<Option<String>> {
        match &module.name {
            Some(name) => self.named(name, &module.site.path).map(Some),
            None => self.unnamed(module),
        }
    }

    fn named(&self, name: &str, path: &str) -> Result<String> {
        let stated = stated_around(self.revision, path)?;
        if let Some(dotted) = stated.iter().find(|dotted| last_part(dotted) == name) {
            // maturin puts the module `gadget` inside the package `gadget`.
            return Ok(if self.has_source(dotted) { format!("{dotted}.{name}") } else { dotted.clone() });
        }
        let stubs = self.lone_stubs().filter(|(module, _)| last_part(&module.name) == name);
        if let Some((module, _)) =
            stubs.min_by_key(|(_, stub)| Reverse(shared_folders(&stub.entry.path, path)))
        {
            return Ok(module.name.to_string());
        }
        if let Some(dotted) = self.imported_as(name)?.or_else(|| self.beside(path, name)) {
            return Ok(dotted);
        }
        let is_around = |package: &&Package| {
            package.project.as_ref().is_none_or(|project| layout::inside(&project.folder, path).is_some())
        };
        let around: Vec<&Package> = self.packages.iter().filter(is_around).collect();
        Ok(match around[..] {
            [only] if !only.is_compiled && !only.path.contains(".py") => format!("{}.{name}", only.name),
            _ => name.to_owned(),
        })
    }

    /// The build gives it its name, so it goes by the names that it binds.
    fn unnamed(&self, module: &NativeModule) -> Result<Option<String>> {
        let names = module.items.iter().map(|item| item.name.as_str()).filter(|name| !name.is_empty());
        let names: BTreeSet<&str> = names.filter(|name| !name.starts_with("__")).collect();
        let described = |stub: &File<'_>| {
            let scope = stub.summary().ok().map(|summary| &summary.scope);
            names.iter().filter(|name| scope.is_some_and(|scope| !scope.positions(name).is_empty())).count()
        };
        let stubs = self.lone_stubs().map(|(module, stub)| (described(stub), &module.name));
        if let Some((_, name)) = stubs.filter(|(count, _)| count * 2 >= names.len().max(1)).max() {
            return Ok(Some(name.to_string()));
        }
        let importer = self.find_in_files(&Words::new(names.iter().copied()), |file| {
            file.summary().ok()?.scope.bindings.iter().find_map(|binding| match &binding.bound {
                Bound::From { module, name, .. }
                    if names.contains(name.as_str()) && self.is_inner(module) =>
                {
                    Some(module.to_string())
                }
                _ => None,
            })
        })?;
        let mut stated = stated_around(self.revision, &module.site.path)?;
        stated.retain(|dotted| !self.has_source(dotted));
        Ok(importer.or(if stated.len() == 1 { stated.pop() } else { None }))
    }

    /// A module with no source that some file imports, and whose last part is `name`.
    fn imported_as(&self, name: &str) -> Result<Option<String>> {
        let words = Words::new([name].into_iter());
        let find = |is_wanted: &dyn Fn(&str) -> bool| {
            self.find_in_files(&words, |file| {
                file.summary().ok()?.imported_modules().find_map(|imported| {
                    with_owners(&imported).find(|dotted| is_wanted(dotted)).map(str::to_owned)
                })
            })
        };
        match find(&|dotted| last_part(dotted) == name && self.is_inner(dotted))? {
            Some(inner) => Ok(Some(inner)),
            None => find(&|dotted| dotted == name && self.get(name).is_none()),
        }
    }

    /// The first answer from a Python file that has one of some words.
    fn find_in_files(
        &self,
        words: &Words,
        answer: impl Fn(&File<'a>) -> Option<String>,
    ) -> Result<Option<String>> {
        let mut files: Vec<&File<'a>> = self.modules.iter().flat_map(|all| all.files()).collect();
        files.sort_by_key(|file| (file.entry.path.matches('/').count(), &file.entry.path));
        for file in files {
            if file.may_use(words)?
                && let Some(found) = answer(file)
            {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    /// Whether a dotted name could be that of a compiled module inside one of the packages.
    fn is_inner(&self, dotted: &str) -> bool {
        let is_package = |module: &Module<'_>| module.files().all(|file| file.location().is_package);
        !self.has_source(dotted) && self.get(parent(dotted)).is_some_and(is_package)
    }

    /// The name of a module in the same folder as the file at `path`, if that is in a package.
    fn beside(&self, path: &str, name: &str) -> Option<String> {
        let as_python = format!("{}/{name}.py", path.rsplit_once('/')?.0);
        let mut packages = self.packages.iter().filter(|package| !package.is_compiled);
        Some(packages.find_map(|package| location::of(package, &as_python, true))?.module.to_string())
    }

    fn lone_stubs(&self) -> impl Iterator<Item = (&Module<'a>, &File<'a>)> {
        let modules = self.modules.iter().flat_map(|all| all.all()).filter(|module| module.source.is_none());
        modules.filter_map(|module| Some((module, module.stub.as_deref()?)))
    }

    fn get(&self, dotted: &str) -> Option<&Module<'a>> {
        self.modules.iter().find_map(|all| all.get(dotted))
    }

    fn has_source(&self, dotted: &str) -> bool {
        self.get(dotted).is_some_and(|module| module.source.is_some())
    }
}

/// The compiled modules that the nearest project above a file says that it builds.
pub fn stated_around(revision: &Revision<'_>, path: &str) -> Result<Vec<String>> {
    for folder in path.rmatch_indices('/').map(|(end, _)| &path[..end]).chain([""]) {
        let Some(folder) = revision.entry(folder)? else { continue };
        if let Some(settings) = BuildSettings::read(revision, &revision.list(&folder)?)? {
            return Ok(settings.extensions);
        }
    }
    Ok(Vec::new())
}

/// Whether a package has the module `name`, whose source is at `path`.
pub(super) fn is_shipped(package: &Package, name: &str, path: &str) -> bool {
    let is_left_out = package.inner_path(path).is_some() && !package.ships(path, parent(name));
    package.has_name(name) && !is_left_out && !is_for_developers(name)
}

/// The packages of a revision that has no Python at all: one for each compiled module.
pub fn top_packages(revision: &Revision<'_>) -> Result<Vec<Package>> {
    let placer = Placer { revision, packages: &[], modules: &[] };
    let mut names = BTreeSet::new();
    for reading in (Search { packages: &[] }).read(READERS, revision)? {
        for module in &reading.modules {
            names.extend(placer.of_module(module)?);
        }
        for translation in &reading.translations {
            names.extend(placer.of_file(&translation.site.path)?);
        }
    }
    let tops: BTreeSet<&str> = names.iter().map(|name| root(name)).collect();
    Ok(tops.into_iter().map(|name| Package::compiled("", name)).collect())
}

fn shared_folders(one: &str, other: &str) -> usize {
    one.split('/').zip(other.split('/')).take_while(|(one, other)| one == other).count()
}
