//! All of one revision's Python, for listing it.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::describe::{Describer, Names};
use super::modules::{File, FileMaker, Module, Modules, Packages, Placed, Unit, Units, Words};
use super::profile::{Context, Exports, METHOD_TABLES, Settings};
use super::resolve::{Point, Resolver, Target};
use super::summary::Term;
use crate::error::{Error, Result};
use crate::git::Revision;
use crate::surface::api::{Api, Object, OpCall, last_part, parent};
use crate::surface::bindings::{READERS, Search};

pub struct Python<'a> {
    modules: Modules<'a>,
    public: Vec<String>,
    /// The names of the gated packages.
    packages: Vec<String>,
    context: Context<'a>,
    /// What is wrong with each source of a binding that cannot be read.
    binding_faults: Vec<Error>,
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
    pub fn read(revision: &'a Revision<'a>, packages: Packages<'_>, context: Context<'a>) -> Result<Self> {
        let _stage = tracing::info_span!("Python").entered();
        let (mut modules, mut maker) = (Modules::default(), FileMaker::new(context.settings));
        for read in packages.to_read() {
            let listed = read.list(revision)?;
            modules.extend(
                listed.iter().filter_map(|listed| maker.make(revision, &read, listed, false)).collect(),
            );
        }
        let binding_faults = add_compiled(&mut modules, revision, packages, context.settings, &mut maker)?;
        // The other files are parsed when a name leads there.
        let no_ops = Words::new([].into_iter());
        let may_export = |module: &Module<'_>| -> Result<Option<String>> {
            let mut may_export = module.is_public() && module.files().next().is_none();
            for file in module.files().filter(|_| module.is_gated()) {
                if module.profile.exports == Exports::Implicit
                    || file.location().is_package
                    || file.may_list_or_call(&no_ops)?
                {
                    file.needed_summary();
                    may_export = true;
                }
            }
            Ok(if may_export { Some(module.name.to_string()) } else { None })
        };
        let mut public: Vec<String> = modules
            .all()
            .par_iter()
            .filter_map(|module| may_export(module).transpose())
            .collect::<Result<_>>()?;
        public.sort_unstable();
        modules.ensure_all_was_there()?;
        let packages = packages.gated.iter().map(|package| package.name.clone()).collect();
        Ok(Self { modules, public, packages, context, binding_faults })
    }

    /// What is wrong with each file that the answers so far needed and could not read. Its names were of unknown kind.
    pub fn faults(&self) -> Vec<&Error> {
        self.modules
            .files()
            .filter(|file| file.entry.is_file())
            .filter_map(|file| file.needed_fault())
            .chain(&self.binding_faults)
            .collect()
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
        let describer = self.describer();
        let names = describer.public_names(self.public_modules(), &|_| true);
        let mut api = describer.api(&names, &Names::new(), &|_| true);
        for (module, names) in
            names.iter().filter_map(|(module, names)| Some((self.modules.get(module)?, names)))
        {
            for name in names {
                api.objects
                    .entry(format!("{}.{name}", module.name))
                    .or_insert_with(|| describer.promised(module, name));
            }
        }
        self.modules.ensure_all_was_there()?;
        describer.resolver.within_limits(api)
    }

    /// Those of every gated file, public or not. A file that cannot be read has none.
    pub fn op_calls(&self) -> Vec<OpCall> {
        let files: Vec<_> = self.modules.files().filter(|file| file.is_gated).collect();
        files
            .par_iter()
            .filter_map(|file| file.summary().ok())
            .flat_map_iter(|summary| summary.op_calls.clone())
            .collect()
    }

    pub fn packages(&self) -> &[String] {
        &self.packages
    }

    /// For asking what dotted names stand for, public or not.
    pub fn lookup(&self) -> Lookup<'_> {
        let files = self.modules.files().map(|file| (&*file.context.path, file)).collect();
        Lookup { describer: self.describer(), files }
    }

    pub fn has_module(&self, dotted: &str) -> bool {
        module_named(&self.describer().resolver, dotted).is_some()
    }

    /// The exports of each of these modules, which need not be public. `None` where a name is no module's.
    pub fn exports<'s, 'n>(
        &'s self,
        modules: impl IntoIterator<Item = &'n str>,
    ) -> Vec<Option<ModuleExports>> {
        let find = |describer: &mut Describer<'s>, dotted: &str| {
            let module = module_named(&describer.resolver, dotted)?;
            let with_object = |name: String| {
                let object = describer.promised(module, &name);
                (name, object)
            };
            let listed = describer.resolver.dunder_all(module);
            Some(ModuleExports {
                module: dotted.to_owned(),
                names: describer.resolver.exports(module).into_iter().map(with_object).collect(),
                uncertain: listed.and_then(|listed| Some(listed.uncertain.as_ref()?.1.clone())),
            })
        };
        let names: Vec<&str> = modules.into_iter().collect();
        names.into_par_iter().map_init(|| self.describer(), find).collect()
    }

    fn describer(&self) -> Describer<'_> {
        Describer::new(Resolver::new(&self.modules, self.context.settings, None), self.context)
    }
}

/// Gives what is wrong with each of their sources that cannot be read.
fn add_compiled<'a>(
    modules: &mut Modules<'a>,
    revision: &'a Revision<'a>,
    packages: Packages<'_>,
    settings: &Settings,
    maker: &mut FileMaker<'a>,
) -> Result<Vec<Error>> {
    if packages.gated.is_empty() {
        return Ok(Vec::new());
    }
    let all = packages.all();
    let readings = Search { packages: &all }.read(READERS, revision)?;
    let mut faults = readings.iter().flat_map(|reading| reading.faults.clone()).collect();
    let mut units =
        Units::place(READERS.iter().copied().zip(readings).collect(), revision, &all, &[modules])?;
    for (package, profile) in &settings.profiles {
        let tables = Unit::of_method_tables(revision, profile, &mut faults)?;
        units.placed.extend(tables.map(|unit| (format!("{package}.{METHOD_TABLES}"), unit)));
    }
    for (name, unit) in &units.placed {
        let stub = modules.get(name).and_then(|module| module.stub.as_deref());
        let file =
            maker.make_compiled(revision, packages, Placed { name, unit, stub, before: None }, false)?;
        modules.extend(vec![file]);
    }
    Ok(faults)
}

pub struct Lookup<'a> {
    describer: Describer<'a>,
    /// By path.
    files: FxHashMap<&'a str, &'a File<'a>>,
}

impl Lookup<'_> {
    /// The module's own name, which an import may have changed.
    pub fn module(&self, dotted: &str) -> Option<&str> {
        module_named(&self.describer.resolver, dotted).map(|module| &*module.name)
    }

    pub fn exports(&self, module: &str) -> Vec<String> {
        self.describer
            .resolver
            .module(module)
            .map(|module| self.describer.resolver.exports(module))
            .unwrap_or_default()
    }

    /// What a bare name stands for in a file, for type checkers too. `None` if nothing there is seen to bind it.
    pub fn in_file(&self, path: &str, name: &str) -> Option<Arc<Object>> {
        let end = Point::end_of(self.files.get(path)?)?;
        let branches = self.describer.resolver.branches_of(&Term::Name(name.to_owned()), end);
        let is_unbound = matches!(&branches.first()?.target, Target::Outside(dotted, _) if dotted.starts_with("builtins."));
        if is_unbound { None } else { self.describer.object(name, branches) }
    }

    /// What a name at the top of a module stands for.
    pub fn object(&self, dotted: &str) -> Option<Arc<Object>> {
        self.describer.export(module_named(&self.describer.resolver, parent(dotted))?, last_part(dotted))
    }
}

/// A dotted name may pass through imports, as `pkg.io` does after `from .core import io`.
fn module_named<'a>(resolver: &Resolver<'a>, dotted: &str) -> Option<&'a Module<'a>> {
    let mut parts = dotted.split('.');
    let first = resolver.module(parts.next()?);
    let through_imports = || {
        parts.try_fold(first?, |module, part| match resolver.attribute(module, part).first()? {
            Target::Module(inner) => Some(*inner),
            _ => None,
        })
    };
    resolver.module(dotted).or_else(through_imports)
}
