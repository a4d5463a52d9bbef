//! What a change does to `import` statements themselves: a module that no longer loads, or no longer loads another.

mod failures;
mod graph;
mod submodules;

use super::Reached;
use crate::error::Result;
use crate::surface::Site;
use crate::surface::python::modules::Module;
use crate::surface::python::resolve::Resolver;
use graph::Graph;

pub(super) use submodules::drops_an_import;

/// An import that worked at base, and now fails or gives less.
#[derive(Debug)]
pub struct ImportFault {
    pub kind: ImportFaultKind,
    /// The public modules that it is about.
    pub modules: Vec<String>,
    pub site: Site,
}

#[derive(Debug)]
pub enum ImportFaultKind {
    /// Importing them runs a statement of `module` that needs `name`, which does not exist. The site is at head.
    Fails { module: String, name: String },
    /// Its `__all__` has these names, which do not exist. The site is at head.
    ListsMissing(Vec<String>),
    /// Importing its package no longer loads it. The site is at base.
    NotLoaded,
    /// The same, unless the package's `__getattr__` serves it.
    PerhapsNotLoaded,
    /// Importing it no longer runs `module`, which gives members to `class`. The site is at base.
    NotPatched { module: String, class: String },
}

/// The two revisions of one installation.
struct Loading<'r, 'a> {
    base: Graph<'r, 'a>,
    head: Graph<'r, 'a>,
    /// The modules whose source the change touches, as they are at base and at head.
    changed: Vec<[Option<&'a Module<'a>>; 2]>,
}

impl Reached<'_> {
    /// It depends on the changed files alone, and not on what is in focus.
    pub fn import_faults(&self) -> Result<Vec<ImportFault>> {
        let _stage = tracing::info_span!("imports").entered();
        let mut faults = Vec::new();
        for sides @ [base, head] in &self.revisions.installations {
            let files = base.changed_files().iter().chain(head.changed_files());
            let mut names: Vec<&str> = files.map(|file| &*file.location().module).collect();
            names.sort_unstable();
            names.dedup();
            let changed = names.into_iter().map(|name| [base.get(name), head.get(name)]).collect();
            let [old, new] =
                sides.each_ref().map(|modules| Resolver::new(modules, self.revisions.settings, None));
            let loading = Loading { base: Graph::new(&old), head: Graph::new(&new), changed };
            faults.extend(loading.failures(|names| self.spread.with_any(names))?);
            faults.extend(loading.lost_submodules());
            base.ensure_all_was_there().and(head.ensure_all_was_there())?;
        }
        Ok(faults)
    }
}
