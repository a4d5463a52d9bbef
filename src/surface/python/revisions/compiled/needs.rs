//! Whether a change needs compiled modules to be read, and which readers that takes.

use std::sync::Arc;

use crate::config::build::PROJECT_FILES;
use crate::config::layout::{self, Package};
use crate::error::Result;
use crate::git::{FileChange, Revision};
use crate::surface::api::{parent, root};
use crate::surface::bindings::{READERS, Reader, Search};
use crate::surface::python::modules::{File, Modules, Packages, stated_around};
use crate::surface::python::summary::{Binding, Bound, Reach};

pub struct Needs {
    pub readers: Vec<&'static Reader>,
    /// The changes to those readers' sources.
    pub changes: Vec<FileChange>,
    pub packages: Vec<Package>,
}

impl Needs {
    /// The readers whose sources the change touches. It takes all of them if the build names its modules anew.
    pub fn of_sources(
        revisions: [&Revision<'_>; 2],
        changes: &[FileChange],
        packages: Packages<'_>,
    ) -> Result<Self> {
        let mut this = Self { readers: Vec::new(), changes: Vec::new(), packages: packages.all() };
        if packages.gated.is_empty() {
            return Ok(this);
        }
        let search = Search { packages: &this.packages };
        for reader in READERS {
            let known = this.changes.len();
            for change in changes {
                if search.is_for(reader, change, revisions)? {
                    this.changes.push(change.clone());
                }
            }
            if this.changes.len() > known {
                this.readers.push(reader);
            }
        }
        for path in changes.iter().map(FileChange::path) {
            if PROJECT_FILES.contains(&path.rsplit('/').next().unwrap_or(path))
                && stated_around(revisions[0], path)? != stated_around(revisions[1], path)?
            {
                this.take_all();
            }
        }
        Ok(this)
    }

    pub fn take_all(&mut self) {
        self.readers = READERS.to_vec();
    }

    /// Takes all readers if what a changed Python file means depends on a module that has no Python source.
    pub fn add_python(
        &mut self,
        head: &Revision<'_>,
        changed: &[[Option<Arc<File<'_>>>; 2]],
        installations: &[[Modules<'_>; 2]],
    ) -> Result<()> {
        let python = PythonModules(installations);
        for [old, new] in changed {
            let Some(file) = new.as_ref().or(old.as_ref()) else { continue };
            let is_needed = match file.location().is_stub {
                true => python.may_describe_a_binding(head, file)?,
                false => old.as_ref().zip(new.as_ref()).is_some_and(|(old, new)| python.rebinds([old, new])),
            };
            if is_needed {
                self.take_all();
                break;
            }
        }
        Ok(())
    }
}

struct PythonModules<'p, 'a>(&'p [[Modules<'a>; 2]]);

impl PythonModules<'_, '_> {
    fn has_source(&self, name: &str) -> bool {
        self.0.iter().flatten().any(|side| side.get(name).is_some_and(|module| module.source.is_some()))
    }

    /// Whether a module that is imported may be one of the project's compiled ones.
    fn may_be_compiled(&self, name: &str) -> bool {
        let is_own = self.0.iter().flatten().any(|side| side.get(root(name)).is_some());
        let is_private_top = name.starts_with('_') && !name.starts_with("__") && parent(name).is_empty();
        (is_own || is_private_top) && !self.has_source(name)
    }

    /// It does if it has no source, if its source takes names from a compiled module, or if it is that of a package
    /// whose build makes one.
    fn may_describe_a_binding(&self, head: &Revision<'_>, stub: &File<'_>) -> Result<bool> {
        let module = &*stub.location().module;
        if layout::module_stem(stub.entry.name()).is_none() {
            return Ok(false);
        }
        let is_in_its_package = |stated: &String| root(stated) == root(module);
        Ok(!self.has_source(module)
            || self.takes_from_compiled(module)
            || stated_around(head, &stub.entry.path)?.iter().any(is_in_its_package))
    }

    fn takes_from_compiled(&self, module: &str) -> bool {
        let sources = self.0.iter().flatten().filter_map(|side| side.get(module)?.source.as_ref());
        let mut bindings =
            sources.filter_map(|source| source.summary().ok()).flat_map(|summary| &summary.scope.bindings);
        bindings.any(|binding| self.is_from_compiled(binding))
    }

    fn is_from_compiled(&self, binding: &Binding) -> bool {
        match &binding.bound {
            Bound::From { module, .. } | Bound::Star { module } => {
                binding.reach != Reach::Never && self.may_be_compiled(module)
            }
            _ => false,
        }
    }

    /// Whether a star import from a compiled module goes, or a name that is taken from one is bound anew.
    fn rebinds(&self, [old, new]: [&File<'_>; 2]) -> bool {
        let (Ok(old), Ok(new)) = (old.summary(), new.summary()) else { return false };
        let takes = |binding: &&Binding| self.is_from_compiled(binding);
        let differs = |binding: &Binding| {
            let [before, after] =
                [old, new].map(|side| side.scope.named(&binding.name).map(|one| &one.bound));
            let is_on_both = [old, new].iter().all(|side| !side.scope.positions(&binding.name).is_empty());
            (is_on_both || binding.is_wildcard()) && !before.eq(after)
        };
        old.scope.bindings.iter().chain(&new.scope.bindings).filter(takes).any(differs)
    }
}
