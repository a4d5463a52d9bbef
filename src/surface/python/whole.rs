//! All of one revision's Python, for listing it.

use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::files::{self, Module, Modules};
use super::listing::{Names, parse_ahead};
use super::resolve::Resolver;
use super::target::Target;
use super::{Settings, lazy, location};
use crate::config::layout::{self, Package};
use crate::error::{Context, Error, Result};
use crate::git::Revision;
use crate::surface::Focus;
use crate::surface::api::{Api, Object};

pub struct Python<'a> {
    modules: Modules,
    public: Vec<String>,
    settings: Settings<'a>,
}

/// A module's public names.
#[derive(Debug, Clone)]
pub struct ModuleExports {
    pub module: String,
    /// In the order of `__all__`, if it has one.
    pub names: Vec<(String, Arc<Object>)>,
    /// The parts of `__all__` that cannot be worked out.
    pub uncertain: Option<String>,
}

impl<'a> Python<'a> {
    pub fn read(revision: &Revision<'_>, packages: &[Package], settings: Settings<'a>) -> Result<Self> {
        let _stage = tracing::info_span!("Python").entered();
        let mut modules = Modules::default();
        for package in packages {
            modules.extend(files::of_package(revision, package, &FxHashMap::default())?);
        }
        // The other files are summarised when a name leads there.
        let is_public = |module: &Module| -> Result<Option<String>> {
            let is_public = module.is_public();
            let mut may_export = is_public && module.files().next().is_none();
            for file in module.files() {
                let is_listed = |text: &[u8]| {
                    !location::is_paddle(&module.name)
                        || file.location.is_package
                        || lazy::may_list_names(text)
                };
                may_export |= file.load(revision, |text| is_public && is_listed(text))?;
            }
            Ok(may_export.then(|| module.name.clone()))
        };
        let mut public: Vec<String> = modules
            .all
            .par_iter()
            .filter_map(|module| is_public(module).transpose())
            .collect::<Result<_>>()?;
        public.sort_unstable();
        Ok(Self { modules, public, settings })
    }

    /// Reads a package or a module on disk, in a repository or not. Paths in the result start at the folder that holds it.
    pub fn read_folder(path: &Path, settings: Settings<'a>) -> Result<Self> {
        let path = path.canonicalize().context(|| format!("cannot open {}", path.display()))?;
        // A part of a package is read with the rest, which its imports need.
        let is_package =
            |folder: &&Path| ["__init__.py", "__init__.pyi"].iter().any(|init| folder.join(init).exists());
        let is_source_folder = |folder: &&Path| {
            folder.file_name().is_some_and(|name| layout::SOURCE_FOLDERS.iter().any(|known| name == *known))
        };
        let top = path
            .ancestors()
            .skip(1)
            .take_while(|folder| is_package(folder) && !is_source_folder(folder))
            .last()
            .unwrap_or(&path);
        let revision = Revision::folder(top.parent().unwrap_or(top));
        let packages = layout::configured(&revision, &top.file_name().unwrap_or_default().to_string_lossy())?;
        if packages.is_empty() {
            return Err(Error::new(format!("{} holds no Python package", path.display()))
                .help("name the folder that has the package's `__init__.py`"));
        }
        Self::read(&revision, &packages, settings)
    }

    /// What is wrong with each file that the answers so far needed and could not read. Its names were of unknown kind.
    pub fn faults(&self) -> Vec<&Error> {
        self.modules.files().filter(|file| file.entry.is_file()).filter_map(|file| file.fault()).collect()
    }

    /// `answer`, unless a file that it needed cannot be read.
    pub fn whole<T>(&self, answer: T) -> Result<T> {
        self.faults().first().map_or(Ok(answer), |&fault| Err(fault.clone()))
    }

    /// The names of the modules that callers are meant to import.
    pub fn public_modules(&self) -> impl Iterator<Item = &str> {
        self.public.iter().map(String::as_str)
    }

    pub fn api(&self) -> Result<Api> {
        let _stage = tracing::info_span!("resolving").entered();
        let resolver = Resolver::new(&self.modules, self.settings);
        let names = resolver.public_names(self.public_modules(), &Focus::Everything);
        parse_ahead(&self.modules, self.settings, &names);
        let mut api = resolver.api(&names, &Names::new(), &Focus::Everything);
        for (module, names) in
            names.iter().filter_map(|(module, names)| Some((self.modules.get(module)?, names)))
        {
            for name in names {
                api.objects
                    .entry(format!("{}.{name}", module.name))
                    .or_insert_with(|| resolver.promised(module, name));
            }
        }
        resolver.within_limits(api)
    }

    pub fn has_module(&self, dotted: &str) -> bool {
        module_named(&Resolver::new(&self.modules, self.settings), dotted).is_some()
    }

    /// The exports of each of these modules, which need not be public. `None` where a name is no module's.
    pub fn exports<'s, 'n>(
        &'s self,
        modules: impl IntoIterator<Item = &'n str>,
    ) -> Vec<Option<ModuleExports>> {
        let find = |resolver: &mut Resolver<'s>, dotted: &str| {
            let module = module_named(resolver, dotted)?;
            let names =
                resolver.exports(module).into_iter().map(|name| (resolver.promised(module, &name), name));
            Some(ModuleExports {
                module: dotted.to_owned(),
                names: names.map(|(object, name)| (name, object)).collect(),
                uncertain: resolver
                    .listed(module)
                    .and_then(|listed| Some(listed.uncertain.as_ref()?.1.clone())),
            })
        };
        let names: Vec<&str> = modules.into_iter().collect();
        names.into_par_iter().map_init(|| Resolver::new(&self.modules, self.settings), find).collect()
    }
}

/// A dotted name may pass through imports, as `pkg.io` does after `from .core import io`.
fn module_named<'a>(resolver: &Resolver<'a>, dotted: &str) -> Option<&'a Module> {
    let mut parts = dotted.split('.');
    let first = resolver.modules.get(parts.next()?);
    let through_imports = || {
        parts.try_fold(first?, |module, part| match resolver.attribute(module, part).first()? {
            Target::Module(inner) => Some(*inner),
            _ => None,
        })
    };
    resolver.modules.get(dotted).or_else(through_imports)
}
