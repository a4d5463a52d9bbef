//! Which files a revision's packages have, with links followed inside the tree.

use std::sync::atomic::AtomicBool;
use std::sync::{Arc, OnceLock};

use super::file::{File, FileId};
use super::location;
use crate::config::layout::{self, Package};
use crate::error::Result;
use crate::git::{Entry, Mode, Revision};
use crate::surface::python::profile::Settings;
use crate::surface::python::summary::Location;
use crate::surface::python::syntax::FileContext;

/// How many links to folders are followed in one package. Past that, a link is a module that cannot be read.
const MAX_LINKED_FOLDERS: usize = 256;

/// What is gated and what is read are two things: a gated module may import from any of these.
#[derive(Debug, Clone, Copy)]
pub struct Packages<'a> {
    pub gated: &'a [Package],
    pub context: &'a [Package],
}

/// A package whose files are read, and those of its parts that are gated.
pub struct ReadPackage<'a> {
    pub package: Package,
    pub gated: Vec<&'a Package>,
}

/// A file at its place in a package. With a link on the way, `entry` is somewhere else.
#[derive(Debug, Clone, PartialEq)]
pub struct Listed {
    pub link_path: Option<String>,
    pub entry: Entry,
}

impl Listed {
    pub fn path(&self) -> &str {
        self.link_path.as_deref().unwrap_or(&self.entry.path)
    }
}

impl<'a> Packages<'a> {
    /// By path.
    pub fn all(self) -> Vec<Package> {
        layout::disjoint([self.gated, self.context].concat())
    }

    /// Those with a gated part come first.
    pub fn to_read(self) -> Vec<ReadPackage<'a>> {
        let with_parts = |package: Package| {
            let gated = self.gated.iter().filter(|gated| package.inner_path(&gated.path).is_some()).collect();
            ReadPackage { package, gated }
        };
        let mut all: Vec<_> = self.all().into_iter().map(with_parts).collect();
        all.sort_by_key(|read| read.gated.is_empty());
        all
    }
}

impl ReadPackage<'_> {
    /// All that may be a module, by path.
    pub fn list(&self, revision: &Revision<'_>) -> Result<Vec<Listed>> {
        if self.package.is_compiled {
            return Ok(Vec::new());
        }
        let top = revision.entry(&self.package.path)?.map(|entry| Listed { link_path: None, entry });
        let (mut found, mut pending, mut linked_folders) = (Vec::new(), Vec::from_iter(top), 0);
        while let Some(mut listed) = pending.pop() {
            if self.package.inner_path(listed.path()).is_none() {
                continue;
            }
            if listed.entry.mode == Mode::Symlink
                && let Some(target) = revision.entry_behind_links(&listed.entry.path)?
            {
                linked_folders += usize::from(target.is_folder());
                let is_loop = layout::inside(&target.path, &listed.entry.path).is_some();
                if !target.is_folder() || (!is_loop && linked_folders <= MAX_LINKED_FOLDERS) {
                    listed = Listed { link_path: Some(listed.path().to_owned()), entry: target };
                }
            }
            if !listed.entry.is_folder() {
                found.push(listed);
                continue;
            }
            for entry in revision.list(&listed.entry)? {
                let may_matter = layout::module_stem(entry.name()).is_some()
                    || entry.name().ends_with(".pyi")
                    || (!entry.is_file() && location::may_hold_modules(entry.name()));
                if may_matter {
                    let link_path =
                        listed.link_path.as_ref().map(|folder| format!("{folder}/{}", entry.name()));
                    pending.push(Listed { link_path, entry });
                }
            }
        }
        found.sort_unstable_by(|a, b| a.path().cmp(b.path()));
        Ok(found)
    }
}

/// Makes the files of one comparison, each with an id of its own.
pub struct FileMaker<'a> {
    settings: &'a Settings,
    op_modules: Arc<[&'static str]>,
    made: usize,
}

impl<'a> FileMaker<'a> {
    pub fn new(settings: &'a Settings) -> Self {
        Self { settings, op_modules: settings.op_modules.as_slice().into(), made: 0 }
    }

    /// `None` for a file that is no module.
    pub fn make(
        &mut self,
        revision: &'a Revision<'a>,
        read: &ReadPackage<'_>,
        listed: &Listed,
        is_changed: bool,
    ) -> Option<Arc<File<'a>>> {
        let (path, profile) = (listed.path(), self.settings.profile(&read.package.name));
        let inner = read.package.inner_path(path)?;
        let location = match profile.prototype.filter(|stub| stub.path == inner) {
            Some(stub) => Location {
                module: format!("{}.{}", read.package.name, stub.module).into(),
                is_package: false,
                is_stub: true,
            },
            None => location::of(&read.package, path, listed.entry.is_file())?,
        };
        if profile.generated_files.iter().any(|generated| inner.starts_with(generated)) {
            return None;
        }
        let is_gated = read.gated.iter().any(|gated| location::is_shipped(gated, path, &location));
        let context = self.context(&listed.entry.path, location);
        Some(Arc::new(self.file(revision, listed.entry.clone(), context, is_gated, is_changed)))
    }

    pub(super) fn context(&self, path: &str, location: Location) -> FileContext {
        let profile = self.settings.profile(&location.module);
        FileContext {
            path: path.into(),
            location,
            op_modules: self.op_modules.clone(),
            signature_function: profile.signature_strings.map(|strings| strings.function),
            op_builder: profile.op_builder,
            origins: None,
        }
    }

    pub(super) fn file(
        &mut self,
        revision: &'a Revision<'a>,
        entry: Entry,
        context: FileContext,
        is_gated: bool,
        is_changed: bool,
    ) -> File<'a> {
        let module = &context.location.module;
        self.made += 1;
        File {
            id: FileId(self.made),
            profile: self.settings.profile(module),
            is_named_by_policy: self
                .settings
                .public
                .globs()
                .is_some_and(|globs| globs.names_something_in(module)),
            context,
            entry,
            is_gated,
            is_changed,
            compiled: None,
            revision,
            blob: OnceLock::new(),
            was_needed: AtomicBool::new(false),
        }
    }
}
