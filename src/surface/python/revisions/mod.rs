//! The APIs of two revisions, as far as they can differ.

mod compiled;
mod loading;
mod unreadable;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rayon::prelude::*;

pub use compiled::ComputedChange;
pub use loading::{ImportFault, ImportFaultKind};
pub use unreadable::Unreadable;

use super::describe::{Describer, Names};
use super::focus::{Affected, Related, Spread};
use super::modules::{File, FileMaker, Listed, Modules, Packages, ReadPackage, is_for_developers};
use super::profile::{Context, Settings};
use super::resolve::{Counterpart, Resolver};
use crate::error::{Error, Result};
use crate::git::{Entry, FileChange, Revision};
use crate::surface::Focus;
use crate::surface::api::{Api, NativeBinding, last_part, parent};
use compiled::{Bindings, Needs};

/// The files of two revisions' packages.
pub struct PythonRevisions<'a> {
    settings: &'a Settings,
    /// The modules at base and at head. There is one pair, and one more for each package that has the same name as
    /// another, since those could not be installed together. There is none if nothing needs reading.
    installations: Vec<[Modules<'a>; 2]>,
    /// Each changed file at base and at head.
    changed: Vec<[Option<Arc<File<'a>>>; 2]>,
    differences: Affected,
    bindings: Bindings,
}

/// One package's files at base and at head, by path. `None` at base means that they are head's.
type Listing<'a> = (ReadPackage<'a>, Option<Vec<Listed>>, Vec<Listed>);

impl<'a> PythonRevisions<'a> {
    /// Reads the changed files. The others are prepared only if those differ in a name, or if `is_needed` anyway.
    pub fn read(
        revisions @ [base, head]: [&'a Revision<'a>; 2],
        changes: &[FileChange],
        packages: Packages<'a>,
        settings: &'a Settings,
        is_needed: bool,
    ) -> Result<Self> {
        let stage = tracing::info_span!("Python files").entered();
        let list = |read: ReadPackage<'a>| {
            let new = read.list(head)?;
            let is_touched = changes.iter().any(|change| read.package.inner_path(change.path()).is_some());
            let may_differ =
                is_touched || new.iter().any(|listed| listed.link_path.is_some() || !listed.entry.is_file());
            let old = if may_differ { Some(read.list(base)?) } else { None };
            Ok((read, old, new))
        };
        let listings: Vec<Listing<'a>> =
            packages.to_read().into_par_iter().map(list).collect::<Result<_>>()?;
        stage.exit();

        let _stage = tracing::info_span!("changed Python").entered();
        let mut maker = FileMaker::new(settings);
        let mut changed_by_package = Vec::new();
        for listing in &listings {
            changed_by_package.push(changed_files(revisions, changes, listing, &mut maker));
        }
        let changed: Vec<_> = changed_by_package.iter().flat_map(BTreeMap::values).cloned().collect();
        let files: Vec<_> = changed.iter().flatten().flatten().collect();
        files.par_iter().for_each(|file| _ = file.summary());
        if let Some(error) = files.iter().find_map(|file| file.repository_fault()) {
            return Err(error.clone());
        }
        let mut differences = Affected::default();
        for [old, new] in &changed {
            differences.add_change(old.as_deref(), new.as_deref());
        }
        let mut this =
            Self { settings, installations: Vec::new(), changed, differences, bindings: Bindings::default() };
        let drops_an_import = |files: &[Option<Arc<File<'_>>>; 2]| {
            loading::drops_an_import(files.each_ref().map(Option::as_deref))
        };
        let mut needs = Needs::of_sources(revisions, changes, packages)?;
        if settings.reads_all_bindings {
            needs.take_all();
        }
        let has_table =
            |change: &FileChange| settings.profiles.values().any(|one| one.has_method_table(change.path()));
        let is_needed = is_needed || !needs.readers.is_empty() || changes.iter().any(has_table);
        if is_needed || !this.differences.is_empty() || this.changed.iter().any(drops_an_import) {
            this.install(head, listings, changed_by_package, &mut maker);
        }
        if !this.differences.is_empty() {
            needs.add_python(head, &this.changed, &this.installations)?;
        }
        this.install_compiled(revisions, needs, packages, &mut maker)?;
        this.install_method_tables(revisions, changes, packages, &mut maker)?;
        Ok(this)
    }

    fn install(
        &mut self,
        head: &'a Revision<'a>,
        listings: Vec<Listing<'a>>,
        changed: Vec<BTreeMap<String, [Option<Arc<File<'a>>>; 2]>>,
        maker: &mut FileMaker<'a>,
    ) {
        let mut packages = Vec::new();
        for ((read, _, at_head), changed) in listings.into_iter().zip(changed) {
            let unchanged = at_head.iter().filter(|listed| !changed.contains_key(listed.path()));
            let shared: Vec<_> =
                unchanged.filter_map(|listed| maker.make(head, &read, listed, false)).collect();
            let side = |at: usize| {
                shared.iter().chain(changed.values().flat_map(|sides| &sides[at])).cloned().collect()
            };
            packages.push((read.gated.is_empty(), [side(0), side(1)]));
        }
        // Gated packages go first, and among them those on both sides, so that a new namesake displaces nothing.
        packages.sort_by_key(|(is_context, sides): &(bool, [Vec<_>; 2])| {
            (*is_context, sides.iter().any(Vec::is_empty))
        });
        for (_, [old, new]) in packages {
            let has_room = |[base, head]: &[Modules<'a>; 2]| !base.clashes(&old) && !head.clashes(&new);
            let free = self.installations.iter().position(has_room).unwrap_or(self.installations.len());
            self.installations.resize_with(self.installations.len().max(free + 1), Default::default);
            let [base, head] = &mut self.installations[free];
            base.extend(old);
            head.extend(new);
        }
    }

    /// Whether the changed files differ in anything that a caller could notice.
    pub fn has_differences(&self) -> bool {
        !self.differences.is_empty()
    }

    /// Spreads what differs, which puts the names that it reaches in `focus`.
    pub fn reach<'s>(&'s self, focus: &mut Focus, related: Related<'s>) -> Result<Reached<'s>> {
        let _stage = tracing::info_span!("other Python").entered();
        let files = self.installations.iter().flat_map(|[base, head]| head.files().chain(base.files()));
        let mut spread = Spread::new(files, &self.settings.op_modules, related)?;
        let mut affected = self.differences.clone();
        self.spread_fully(&mut spread, &mut affected)?;
        // How far the names got before everything was in focus depends on the order of the files.
        let names = if affected.is_everything { &self.differences.names } else { &affected.names };
        let mut blind = if names.is_empty() {
            Vec::new()
        } else {
            spread.with_any(&Vec::from_iter(names.iter().map(String::as_str)))?
        };
        blind.retain(|file| {
            !file.is_changed && !is_for_developers(&file.location().module) && file.summary().is_err()
        });
        let mut reached = Reached { revisions: self, spread, affected, blind, blind_spot: None };
        reached.widen(focus)?;
        Ok(reached)
    }

    /// Also takes in the names that a `__getattr__` serves for an affected one. Strings may be all that connects
    /// the two, so only the resolver can tell.
    fn spread_fully(&self, spread: &mut Spread<'_>, affected: &mut Affected) -> Result<()> {
        loop {
            spread.widen(affected)?;
            if affected.is_everything {
                return Ok(());
            }
            let has_getter = |file: &&&File<'_>| file.summary().is_ok_and(|summary| summary.has_getter);
            let lazy: BTreeSet<&str> =
                spread.seen().iter().filter(has_getter).map(|file| &*file.location().module).collect();
            let mut aliases = Vec::new();
            for modules in self.installations.iter().flatten() {
                let resolver = Resolver::new(modules, self.settings, None);
                aliases.extend(
                    lazy.iter()
                        .filter_map(|name| modules.get(name))
                        .flat_map(|module| resolver.served_aliases(module)),
                );
            }
            aliases
                .retain(|(alias, target)| affected.names.contains(target) && !affected.names.contains(alias));
            if aliases.is_empty() {
                return Ok(());
            }
            affected.names.extend(aliases.into_iter().map(|(alias, _)| alias));
        }
    }
}

/// By their paths in the package.
fn changed_files<'a>(
    [base, head]: [&'a Revision<'a>; 2],
    changes: &[FileChange],
    (read, old, new): &Listing<'a>,
    maker: &mut FileMaker<'a>,
) -> BTreeMap<String, [Option<Arc<File<'a>>>; 2]> {
    let Some(old) = old else { return BTreeMap::new() };
    let find = |all: &[Listed], path: &str| {
        all.binary_search_by(|one| one.path().cmp(path)).ok().map(|at| all[at].clone())
    };
    let is_edited = |entry: &Entry| changes.binary_search_by(|change| change.path().cmp(&entry.path)).is_ok();
    let is_in = |all: &[Listed], listed: &Listed| {
        all.binary_search_by(|one| one.path().cmp(listed.path()))
            .is_ok_and(|at| all[at].entry.path == listed.entry.path)
    };
    let differing = [(old, new), (new, old)].into_iter().flat_map(|(these, those)| {
        these.iter().filter(move |listed| is_edited(&listed.entry) || !is_in(those, listed)).map(Listed::path)
    });
    let mut changed = BTreeMap::new();
    for path in differing.collect::<BTreeSet<_>>() {
        let files = [(base, find(old, path)), (head, find(new, path))]
            .map(|(revision, listed)| maker.make(revision, read, &listed?, true));
        if files.iter().any(Option::is_some) {
            changed.insert(path.to_owned(), files);
        }
    }
    changed
}

/// What a change reaches, and the files that may have such a name.
pub struct Reached<'a> {
    revisions: &'a PythonRevisions<'a>,
    spread: Spread<'a>,
    affected: Affected,
    /// The unchanged files that cannot be read, and that mention a name which the change affects.
    blind: Vec<&'a File<'a>>,
    /// Set once a limit has hidden what a name stands for. Any changed file could lie behind it.
    blind_spot: Option<Error>,
}

impl<'a> Reached<'a> {
    /// Takes in the names of `focus`, and gives it all that depends on them.
    pub fn widen(&mut self, focus: &mut Focus) -> Result<()> {
        let has_more = *focus == Focus::Everything && !self.affected.is_everything;
        if has_more || focus.names().any(|name| !self.affected.names.contains(name)) {
            self.spread.reach_all_packages();
        }
        self.affected.share_with(focus);
        self.revisions.spread_fully(&mut self.spread, &mut self.affected)?;
        self.affected.share_with(focus);
        Ok(())
    }

    /// As much of the API at base and at head as is in focus, for each installation.
    pub fn apis(&mut self, native: [&[NativeBinding]; 2]) -> Result<Vec<[Api; 2]>> {
        let _stage = tracing::info_span!("resolving").entered();
        let mut modules: BTreeSet<&str> =
            self.spread.seen().iter().map(|file| &*file.location().module).collect();
        // A package may list a module that comes or goes, under a name that it computes.
        let changed = self.revisions.changed.iter().flatten().flatten().map(|file| &*file.location().module);
        modules
            .extend(changed.filter(|module| self.affected.modules.contains(last_part(module))).map(parent));
        let (settings, affected) = (self.revisions.settings, &self.affected);
        let wanted = |name: &str| affected.has(name);
        let mut apis = Vec::new();
        for [base, head] in &self.revisions.installations {
            let resolver = |modules| Resolver::new(modules, settings, None);
            let describer = |modules, counterpart, native| {
                Describer::new(
                    Resolver::new(modules, settings, Some(counterpart)),
                    Context { settings, native },
                )
            };
            let mut old = describer(base, Counterpart::Head(Box::new(resolver(head))), native[0]);
            let mut new = describer(head, Counterpart::Base(Box::new(resolver(base))), native[1]);
            let names_of = |side: &mut Describer<'_>| side.public_names(modules.iter().copied(), &wanted);
            let api_of = |side: &mut Describer<'_>, names: &Names, former: &Names| {
                let files = modules.iter().filter_map(|name| side.resolver.module(name)?.source.as_ref());
                let summaries = files.filter(|file| file.is_gated).filter_map(|file| file.summary().ok());
                let calls = summaries.flat_map(|summary| &summary.op_calls);
                let op_calls = calls
                    .filter(|call| affected.is_everything || affected.names.contains(&call.op))
                    .cloned()
                    .collect();
                side.resolver.within_limits(Api { op_calls, ..side.api(names, former, &wanted) })
            };
            let (old_names, new_names) = rayon::join(|| names_of(&mut old), || names_of(&mut new));
            let (before, after) = rayon::join(
                || api_of(&mut old, &old_names, &Names::new()),
                || api_of(&mut new, &new_names, &old_names),
            );
            base.ensure_all_was_there().and(head.ensure_all_was_there())?;
            self.blind_spot =
                self.blind_spot.take().or(new.resolver.blind_spot()).or(old.resolver.blind_spot());
            apis.push([before?, after?]);
        }
        Ok(apis)
    }
}
