//! The registrations of two revisions: those of the changed files, and of the others only what is about a stem that
//! differs.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rayon::prelude::*;

use super::{Name, Registry, RegistryFormat, Unread, Why};
use crate::error::{Error, Result};
use crate::git::{Entry, FileChange, Revision};
use crate::surface::bindings::{Content, Search, content};
use crate::surface::ops::{OpFile, OpText, Table, TableKind};
use crate::surface::{Focus, IgnoreEq, Site, cpp};
use crate::text::Span;

/// With more than this for one stem in one file, the file is not read, since namesakes are matched one by one.
const MAX_NAMESAKES: usize = 200;

static CUSTOM: TableKind =
    TableKind { rank: u8::MAX, name: "custom", successors: &[], call_prefix: None, has_functions: false };

/// A format, and the folders in which its sources are sought.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub format: &'static RegistryFormat,
    pub search: Search<'a>,
}

pub struct RegistryRevisions<'a> {
    pub scope: Scope<'a>,
    /// At base and at head. They have all that is about `stems`, once [`Self::read_rest`] has run.
    pub sides: [Registry; 2],
    /// What could not be read in the changed files, at base and at head.
    pub unread: [Vec<Unread>; 2],
    /// Those that differ, or that were asked for.
    pub stems: BTreeSet<String>,
    /// Whether a changed file offers anything, on either side.
    pub touches_interface: bool,
    /// Whether either revision has a source. It is known once [`Self::read_rest`] has run for some stem.
    pub has_sources: bool,
}

impl<'a> RegistryRevisions<'a> {
    pub fn read_changed(
        scope: Scope<'a>,
        revisions: [&Revision<'_>; 2],
        changes: &[FileChange],
    ) -> Result<Self> {
        let _stage = tracing::info_span!("changed registrations").entered();
        let own: Vec<_> = changes.iter().filter(|change| scope.has_path(change.path())).collect();
        let (mut sides, mut has_sources) = ([Registry::default(), Registry::default()], false);
        for (at, side) in sides.iter_mut().enumerate() {
            let entries = own.iter().filter_map(|change| [&change.old, &change.new][at].as_ref());
            let files = scope.read_each(revisions[at], entries.collect(), |_, _| true)?;
            has_sources |= !files.is_empty();
            files.into_iter().for_each(|file| side.extend(file));
        }
        let touches_interface = sides.iter().any(Registry::has_interface);
        let unread = sides.each_ref().map(|side| side.unread.clone());
        Ok(Self { scope, stems: differing(&sides), sides, unread, touches_interface, has_sources })
    }

    /// Adds what the unchanged files have about `stems`, and about the other halves of their gradients.
    pub fn read_rest(&mut self, head: &Revision<'_>, changes: &[FileChange]) -> Result<()> {
        let mut focus = Focus::default();
        for stem in &self.stems {
            focus.add(stem);
            if let Some(ending) = self.scope.format.gradient_ending {
                focus.add(&format!("{stem}{ending}"));
                stem.strip_suffix(ending).into_iter().for_each(|forward| focus.add(forward));
            }
        }
        self.sides.iter_mut().for_each(|side| side.retain(|stem| focus.has(stem)));
        if focus.is_empty() {
            return Ok(());
        }
        let _stage = tracing::info_span!("other registrations").entered();
        let entries = self.scope.entries(head)?;
        let is_unchanged =
            |entry: &&Entry| changes.binary_search_by(|change| change.path().cmp(&entry.path)).is_err();
        let search = focus.search();
        // A macro can paste a name together.
        let is_wanted =
            |path: &str, text: &str| search.matches(text) || (cpp::is_source(path) && text.contains("##"));
        for mut file in
            self.scope.read_each(head, entries.iter().filter(is_unchanged).collect(), is_wanted)?
        {
            self.has_sources = true;
            file.retain(|stem| focus.has(stem));
            self.sides[0].extend(file.clone());
            self.sides[1].extend(file);
        }
        Ok(())
    }
}

impl Scope<'_> {
    /// All that one revision registers.
    pub fn read(self, revision: &Revision<'_>) -> Result<Registry> {
        let mut all = Registry::default();
        let entries = self.entries(revision)?;
        self.read_each(revision, entries.iter().collect(), |_, _| true)?
            .into_iter()
            .for_each(|file| all.extend(file));
        Ok(all)
    }

    fn has_path(self, path: &str) -> bool {
        (self.format.is_source)(path) && self.search.reaches(path)
    }

    fn entries(self, revision: &Revision<'_>) -> Result<Vec<Entry>> {
        let mut tops = Vec::new();
        for home in self.format.homes {
            tops.extend(revision.entry(home)?);
        }
        if tops.is_empty() {
            tops.push(revision.root());
        }
        let mut entries = Vec::new();
        for top in tops {
            entries.extend(revision.walk(&top, |folder| self.search.enters(&folder.path))?);
        }
        entries.retain(|entry| (self.format.is_source)(&entry.path));
        Ok(entries)
    }

    /// One for each file that has a marker. It is empty if the file's path and text are not wanted.
    fn read_each(
        self,
        revision: &Revision<'_>,
        entries: Vec<&Entry>,
        is_wanted: impl Fn(&str, &str) -> bool + Sync,
    ) -> Result<Vec<Registry>> {
        let read = |entry: &Entry| {
            let read = match &*content(self.format.markers, revision, entry)? {
                Content::Unmarked => return Ok(None),
                Content::Marked(text) if is_wanted(&entry.path, text) => self.read_text(&entry.path, text),
                Content::Marked(_) => Ok(Registry::default()),
                Content::TooLarge(error) => Err(error.clone()),
            };
            read.or_else(|error| unreadable(revision, entry, &error)).map(Some)
        };
        let files = entries.into_par_iter().filter(|entry| entry.is_file());
        files.filter_map(|entry| read(entry).transpose()).collect()
    }

    fn read_text(self, path: &str, text: &str) -> Result<Registry> {
        let table = Table { format: self.format.ops, source: 0, kind: &CUSTOM };
        let file = OpFile { path: path.to_owned(), table, entries: (None, None) };
        let registry = (self.format.read)(&OpText::new(&file, text).with_repeated_names())?;
        let stems = by_stem(&registry.definitions, |definition| &definition.name);
        if let Some((stem, _)) = stems.iter().find(|(_, namesakes)| namesakes.len() > MAX_NAMESAKES) {
            return Err(Error::new(format!("it defines `{stem}` more than {MAX_NAMESAKES} times")));
        }
        Ok(registry)
    }
}

fn unreadable(revision: &Revision<'_>, entry: &Entry, error: &Error) -> Result<Registry> {
    let line = error.location.as_ref().and_then(|location| location.line).unwrap_or(1);
    let unread = Unread {
        stem: None,
        why: Why::InvalidFile(error.message.clone()),
        spelling: revision.id(entry)?.to_string(),
        site: IgnoreEq(Site {
            path: Arc::from(entry.path.as_str()),
            span: Span { line, column: 1, width: 0 },
        }),
    };
    Ok(Registry { unread: vec![unread], ..Registry::default() })
}

fn by_stem<T>(items: &[T], name: fn(&T) -> &Name) -> BTreeMap<&str, Vec<&T>> {
    let mut groups: BTreeMap<&str, Vec<&T>> = BTreeMap::new();
    items.iter().for_each(|item| groups.entry(name(item).stem()).or_default().push(item));
    groups
}

/// The stems that the two sides say different things about.
fn differing([old, new]: &[Registry; 2]) -> BTreeSet<String> {
    fn of<'r, T: PartialEq>(old: &'r [T], new: &'r [T], name: fn(&T) -> &Name) -> Vec<&'r str> {
        let (old, new) = (by_stem(old, name), by_stem(new, name));
        old.keys().chain(new.keys()).copied().filter(|stem| old.get(stem) != new.get(stem)).collect()
    }
    // Only a call that was there before, and still is, can stop fitting.
    let called = [old, new].map(|side| by_stem(&side.calls, |call| &call.name));
    let mut calls = of(&old.calls, &new.calls, |call| &call.name);
    calls.retain(|stem| called.iter().all(|side| side.contains_key(stem)));
    let stems = [
        of(&old.definitions, &new.definitions, |definition| &definition.name),
        of(&old.kernels, &new.kernels, |kernel| &kernel.name),
        of(&old.fakes, &new.fakes, |fake| &fake.name),
        of(&old.saved, &new.saved, |saved| &saved.name),
        calls,
    ];
    stems.into_iter().flatten().map(str::to_owned).collect()
}
