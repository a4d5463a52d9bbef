//! The APIs of two revisions, as far as they can differ.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::files::{self, File, Modules};
use super::listing::{Names, parse_ahead};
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
    /// The modules at base and at head, once they are needed.
    worlds: Vec<[Modules; 2]>,
    /// Each with its file at base and at head.
    changed: Vec<(FileChange, [Option<Arc<File>>; 2])>,
    /// Set once a limit has hidden what a name stands for. Any changed file could lie behind it.
    blind_spot: OnceLock<Error>,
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
        let file = |entry: &Option<Entry>| {
            let entry = entry.as_ref()?;
            packages.iter().find_map(|package| {
                Some(File::new(package, entry.clone(), Location::of(package, entry)?, true))
            })
        };
        let changed = changes.iter().map(|change| (change.clone(), [file(&change.old), file(&change.new)]));
        let mut changed: Vec<_> = changed.filter(|(_, files)| files.iter().any(Option::is_some)).collect();
        for (change, files) in &mut changed {
            if let [Some(old), new @ None] = files
                && let Some(entry) = cython_successor(head, old)?
                && let Some(package) =
                    packages.iter().find(|package| package.inner_path(&old.entry.path).is_some())
            {
                *new = Some(File::new(package, entry.clone(), old.location.clone(), true));
                change.new = Some(entry);
            }
        }
        // A new or deleted module can change what any name means, so the files need not be compared one by one.
        let is_structural = changed.iter().any(|(_, files)| files.iter().any(Option::is_none));
        let sides =
            changed.iter().flat_map(|(_, [old, new])| [(old, base, !is_structural), (new, head, true)]);
        sides.collect::<Vec<_>>().into_par_iter().try_for_each(|(file, revision, is_needed)| {
            file.iter().try_for_each(|file| file.load(revision, |_| is_needed).map(drop))
        })?;
        if is_structural {
            *focus = Focus::Everything;
        }
        for (old, new) in changed
            .iter()
            .filter(|_| !is_structural)
            .filter_map(|(_, [old, new])| old.as_ref().zip(new.as_ref()))
        {
            lazy::add_differences(old, new, focus);
        }
        Ok(Self { base, head, packages, worlds: Vec::new(), changed, blind_spot: OnceLock::new() })
    }

    /// The changed files that cannot be read at head, or that were needed at base and cannot be read there.
    pub fn unreadable(&self) -> impl Iterator<Item = Unreadable> {
        self.changed.iter().filter_map(|(change, [old, new])| {
            let fault = |file: &Option<Arc<File>>, at_head| {
                Some(Unreadable { change: change.clone(), at_head, error: file.as_ref()?.fault()?.clone() })
            };
            let hidden = |error: &Error| Unreadable {
                change: change.clone(),
                at_head: new.is_some(),
                error: error.clone(),
            };
            fault(new, true).or_else(|| fault(old, false)).or_else(|| self.blind_spot.get().map(hidden))
        })
    }

    /// Widens `focus` to all that depends on it, and gives that much of the API at base and at head.
    /// There is one pair, and one more for each package that has the same name as another.
    pub fn read_apis(&mut self, settings: [Settings<'_>; 2], focus: &mut Focus) -> Result<Vec<[Api; 2]>> {
        if focus.is_empty() {
            return Ok(Vec::new());
        }
        if self.worlds.is_empty() {
            self.worlds = self.list()?;
        }
        let worlds = &self.worlds;
        let stage = tracing::info_span!("other Python").entered();
        let mut distinct = FxHashSet::default();
        let sides = worlds.iter().flat_map(|[base, head]| [(head, self.head), (base, self.base)]);
        let files =
            sides.flat_map(|(modules, revision)| modules.files().map(move |file| (&**file, revision)));
        let seen = lazy::spread(
            files.filter(|(file, _)| distinct.insert(std::ptr::from_ref(*file))).collect(),
            focus,
        )?;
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
                resolver.within_limits(Api { op_calls, ..resolver.api(names, former, focus) })
            };
            let (mut old, mut new) = (Resolver::new(base, settings[0]), Resolver::new(head, settings[1]));
            let (old_names, new_names) = rayon::join(|| names_of(&mut old), || names_of(&mut new));
            // Each side resolves on one thread, so the files that its names lead to are first parsed on all.
            parse_ahead(base, settings[0], &old_names);
            parse_ahead(head, settings[1], &new_names);
            let (before, after) = rayon::join(
                || api_of(&mut old, &old_names, &Names::new()),
                || api_of(&mut new, &new_names, &old_names),
            );
            if let Some(error) = new.blind_spot().or_else(|| old.blind_spot()) {
                self.blind_spot.get_or_init(|| error);
            }
            Ok([before?, after?])
        };
        worlds.iter().map(read).collect()
    }

    /// The modules at base and at head. Packages that could not be installed together are kept apart.
    fn list(&self) -> Result<Vec<[Modules; 2]>> {
        let _stage = tracing::info_span!("Python files").entered();
        let at_head = self.changed.iter().filter_map(|(_, [_, new])| new.as_ref());
        let known = at_head.map(|file| (file.entry.path.as_str(), file)).collect();
        let mut packages = Vec::new();
        for package in self.packages {
            // Base is head with the changes undone, which saves walking its folders.
            let new = files::of_package(self.head, package, &known)?;
            let mut old: Vec<_> = new.iter().filter(|file| !file.changed).cloned().collect();
            let at_base = self.changed.iter().filter_map(|(_, [old, _])| old.as_ref());
            old.extend(at_base.filter(|file| Location::of(package, &file.entry).is_some()).cloned());
            old.sort_by(|a, b| a.entry.path.cmp(&b.entry.path));
            packages.push([old, new]);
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
            let [base, head] = &mut worlds[free];
            rayon::join(|| base.extend(old), || head.extend(new));
        }
        Ok(worlds)
    }
}

/// The `.pyx` file that took a deleted module's place, unless a stub describes it. Its names are not gone.
fn cython_successor(head: &Revision<'_>, deleted: &File) -> Result<Option<Entry>> {
    let Some(stem) = deleted.entry.path.strip_suffix(".py") else { return Ok(None) };
    let [cython, stub] = ["pyx", "pyi"].map(|ending| head.entry(&format!("{stem}.{ending}")));
    Ok(cython?.filter(|_| matches!(stub, Ok(None))))
}
