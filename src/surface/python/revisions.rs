//! The APIs of two revisions, as far as they can differ.

use std::collections::BTreeSet;
use std::sync::Arc;

use rayon::prelude::*;

use super::files::{File, Modules, Store};
use super::listing::Names;
use super::location::Location;
use super::resolve::Resolver;
use super::{Settings, lazy};
use crate::config::layout::Package;
use crate::error::{Error, Result};
use crate::git::{Entry, FileChange, Revision};
use crate::surface::Focus;
use crate::surface::api::Api;

/// A changed file that cannot be read on one side.
#[derive(Debug)]
pub struct Unreadable {
    pub change: FileChange,
    pub at_head: bool,
    pub error: Error,
}

pub struct PythonRevisions<'a> {
    base: &'a Revision<'a>,
    head: &'a Revision<'a>,
    packages: &'a [Package],
    store: Store,
    pub unreadable: Vec<Unreadable>,
}

impl<'a> PythonRevisions<'a> {
    /// Reads the changed files, and adds the names that differ in them to `focus`.
    pub fn read_changed(
        base: &'a Revision<'a>,
        head: &'a Revision<'a>,
        changes: &[FileChange],
        packages: &'a [Package],
        focus: &mut Focus,
    ) -> Result<Self> {
        let _stage = tracing::info_span!("changed Python").entered();
        let read = |revision: &Revision<'_>, entry: &Option<Entry>| -> Result<Option<Arc<File>>> {
            let Some(entry) = entry else { return Ok(None) };
            let Some(location) = packages.iter().find_map(|package| Location::of(package, entry)) else {
                return Ok(None);
            };
            let file = File::new(entry.clone(), location, true);
            file.load(revision, |_| true)?;
            Ok(Some(file))
        };
        let both = |change: &FileChange| {
            let (old, new) = rayon::join(|| read(base, &change.old), || read(head, &change.new));
            Ok((change.clone(), old?, new?))
        };
        let candidates: Vec<&FileChange> = changes
            .iter()
            .filter(|change| packages.iter().any(|package| change.path().starts_with(&package.path)))
            .collect();
        let mut this = Self { base, head, packages, store: Store::default(), unreadable: Vec::new() };
        for (change, old, new) in candidates.into_par_iter().map(both).collect::<Result<Vec<_>>>()? {
            if old.is_none() && new.is_none() {
                continue;
            }
            lazy::add_differences(old.as_ref(), new.as_ref(), focus);
            let fault = |file: &Option<Arc<File>>, at_head| {
                Some(Unreadable {
                    change: change.clone(),
                    at_head,
                    error: file.as_ref()?.summary().err()?.clone(),
                })
            };
            this.unreadable.extend(fault(&new, true).or_else(|| fault(&old, false)));
            this.store.0.extend(old.into_iter().chain(new).map(|file| (file.entry.clone(), file)));
        }
        Ok(this)
    }

    /// Widens `focus` to all that depends on it, and gives that much of the API at base and at head.
    /// There is one pair, and one more for each package that has the same name as another.
    pub fn read_apis(&mut self, settings: [Settings<'_>; 2], focus: &mut Focus) -> Result<Vec<[Api; 2]>> {
        if focus.is_empty() {
            return Ok(Vec::new());
        }
        let worlds = self.worlds()?;
        let stage = tracing::info_span!("other Python").entered();
        let mut distinct = rustc_hash::FxHashSet::default();
        let sides = worlds.iter().flat_map(|[base, head]| [(head, self.head), (base, self.base)]);
        let files =
            sides.flat_map(|(modules, revision)| modules.files().map(move |file| (&**file, revision)));
        let seen = lazy::spread(files.filter(|(file, _)| distinct.insert(&file.entry)).collect(), focus)?;
        let modules: BTreeSet<&str> = seen.iter().map(|file| file.location.module.as_str()).collect();
        stage.exit();

        let _stage = tracing::info_span!("resolving").entered();
        let focus = &*focus;
        let read = |[base, head]: &[Modules; 2]| {
            let names_of =
                |resolver: &mut Resolver<'_>| resolver.public_names(modules.iter().copied(), focus);
            let api_of = |resolver: &mut Resolver<'_>, names: &Names, former: &Names| {
                let files = modules
                    .iter()
                    .filter_map(|name| resolver.modules.get(name)?.source.as_ref()?.summary().ok());
                let op_calls = files
                    .flat_map(|summary| &summary.op_calls)
                    .filter(|call| focus.has(&call.op))
                    .cloned()
                    .collect();
                Api { op_calls, ..resolver.api(names, former, focus) }
            };
            let (mut old, mut new) = (Resolver::new(base, settings[0]), Resolver::new(head, settings[1]));
            let (old_names, new_names) = rayon::join(|| names_of(&mut old), || names_of(&mut new));
            let (old, new) = rayon::join(
                || api_of(&mut old, &old_names, &Names::new()),
                || api_of(&mut new, &new_names, &old_names),
            );
            [old, new]
        };
        Ok(worlds.iter().map(read).collect())
    }

    /// The modules at base and at head. Packages that could not be installed together are kept apart.
    fn worlds(&mut self) -> Result<Vec<[Modules; 2]>> {
        let _stage = tracing::info_span!("Python files").entered();
        let mut packages = Vec::new();
        for package in self.packages {
            packages.push([self.store.package(self.base, package)?, self.store.package(self.head, package)?]);
        }
        // Those on both sides go first, so that a new namesake does not displace one.
        packages.sort_by_key(|sides| sides.iter().any(Vec::is_empty));
        let mut worlds: Vec<[Modules; 2]> = Vec::new();
        for [old, new] in packages {
            let free = worlds
                .iter()
                .position(|[base, head]| !base.clashes(&old) && !head.clashes(&new))
                .unwrap_or(worlds.len());
            worlds.resize_with(worlds.len().max(free + 1), Default::default);
            worlds[free][0].extend(old);
            worlds[free][1].extend(new);
        }
        Ok(worlds)
    }
}

/// Freeing the summaries of a large package takes as long as comparing them, and nothing has to wait for it.
impl Drop for PythonRevisions<'_> {
    fn drop(&mut self) {
        let store = std::mem::take(&mut self.store);
        rayon::spawn(move || drop(store));
    }
}
