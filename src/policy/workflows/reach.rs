//! The files of one revision that the gate depends on, found by following calls in both directions.
//!
//! A workflow that calls an action that runs opgate is the gate's workflow, though it never says so. And all that the
//! gate's workflow calls runs with its token, as does all that is called by a workflow that may post a verdict.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound;

use super::file::{CiFile, Power};
use super::{ACTION_FILES, FOLDERS, folders_above};
use crate::config::layout::inside;
use crate::config::{GlobKind, Globs};
use crate::error::Result;
use crate::git::{Entry, Mode, Revision};

/// The most bytes that are read of one revision. Each further file counts as unreadable.
const MAX_BYTES: u64 = 32 << 20;

/// Forgejo runs the workflows of only the first of these that exists. So does Gitea, from the second on.
const PREFERRED_FOLDERS: [&str; 3] = [".forgejo/workflows", ".gitea/workflows", ".github/workflows"];

/// By path.
type Files = BTreeMap<String, CiFile>;

/// The paths of files, and of folders that count with all that is in them.
pub(super) struct Reach(BTreeSet<String>);

impl Reach {
    pub fn of(revision: &Revision<'_>) -> Result<Self> {
        let files = read_all(revision)?;
        let gate = running_the_gate(&files);
        let posting = files.iter().filter(|(_, file)| file.power == Power::PostsVerdicts);
        let mut pending = signals(&files, &gate);
        pending.extend(folders_that_would_hide(&files, &gate));
        pending.extend(gate.into_iter().chain(posting.map(|(path, _)| path.as_str())));

        let mut reached = BTreeSet::new();
        while let Some(path) = pending.pop() {
            if reached.insert(path.to_owned()) {
                let calls = files_at(&files, path).flat_map(|file| &file.calls);
                pending.extend(calls.map(String::as_str));
            }
        }
        // A link in a usual folder's place could lead to anything.
        for folder in FOLDERS.into_iter().flat_map(folders_above) {
            if revision.entry(folder)?.is_some_and(|entry| !entry.is_folder()) {
                reached.insert(folder.to_owned());
            }
        }
        Ok(Self(reached))
    }

    /// Whether it is reached, lies in a folder that is, or is a link or a submodule on the way to what is.
    pub fn includes(&self, path: &str) -> bool {
        let as_folder = format!("{path}/");
        let next = self.0.range::<str, _>((Bound::Included(as_folder.as_str()), Bound::Unbounded)).next();
        let is_on_the_way = next.is_some_and(|reached| reached.starts_with(&as_folder));
        is_on_the_way || folders_above(path).chain([path]).any(|path| self.0.contains(path))
    }
}

/// The files in the usual folders, and all that they call.
fn read_all(revision: &Revision<'_>) -> Result<Files> {
    let (mut files, mut listed, mut room) = (Files::new(), BTreeSet::new(), MAX_BYTES);
    let mut pending = FOLDERS.map(str::to_owned).to_vec();
    while let Some(path) = pending.pop() {
        if !listed.insert(path.clone()) {
            continue;
        }
        for entry in revision.files_at(&path)? {
            if files.contains_key(&entry.path) {
                continue;
            }
            let mut file = read(revision, &entry, &mut room)?;
            file.calls = resolve(revision, file.calls)?;
            pending.extend(file.calls.iter().cloned());
            files.insert(entry.path, file);
        }
    }
    Ok(files)
}

fn read(revision: &Revision<'_>, entry: &Entry, room: &mut u64) -> Result<CiFile> {
    match entry.mode {
        Mode::Symlink => return Ok(CiFile { calls: [entry.path.clone()].into(), ..CiFile::unreadable() }),
        Mode::Submodule => return Ok(CiFile::unreadable()),
        _ => {}
    }
    let Some(left) = room.checked_sub(revision.size(entry)?) else { return Ok(CiFile::unreadable()) };
    *room = left;
    Ok(CiFile::read(&entry.path, &revision.read(entry)?))
}

/// Adds where links lead, and puts the action at the top in the place of the whole repository.
fn resolve(revision: &Revision<'_>, written: BTreeSet<String>) -> Result<BTreeSet<String>> {
    let mut calls = BTreeSet::new();
    for path in written {
        calls.extend(revision.entry_behind_links(&path)?.map(|entry| entry.path));
        calls.insert(path);
    }
    if calls.remove("") {
        calls.extend(ACTION_FILES.map(str::to_owned));
    }
    Ok(calls)
}

/// The files that mention opgate, and those that call them, however indirectly.
fn running_the_gate(files: &Files) -> BTreeSet<&str> {
    let mut callers: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for (path, file) in files {
        for called in &file.calls {
            callers.entry(called).or_default().push(path);
        }
    }
    let mentioning = files.iter().filter(|(_, file)| file.power == Power::RunsTheGate);
    let mut pending: Vec<&str> = mentioning.map(|(path, _)| path.as_str()).collect();
    let mut found = BTreeSet::new();
    while let Some(path) = pending.pop() {
        if found.insert(path) {
            let called_as = folders_above(path).chain([path]);
            pending.extend(called_as.filter_map(|called| callers.remove(called)).flatten());
        }
    }
    found
}

/// The workflows whose end starts one of the gate's.
fn signals<'f>(files: &'f Files, gate: &BTreeSet<&str>) -> Vec<&'f str> {
    let awaited = gate.iter().filter_map(|path| files.get(*path)).flat_map(|file| &file.started_by);
    let mut awaited: BTreeSet<String> = awaited.map(|name| name.to_lowercase()).collect();
    // Beside a signal that has a name, a pattern for every workflow is only a safety net, and depends on none of them.
    let is_for_all = |name: &String| name.chars().all(|letter| letter == '*');
    if !awaited.iter().all(is_for_all) {
        awaited.retain(|name| !is_for_all(name));
    }
    let patterns = Globs::new(awaited.iter().filter(|name| name.contains(['*', '?', '['])), GlobKind::Names);
    let is_awaited = |name: &String| {
        let name = name.to_lowercase();
        match &patterns {
            Ok(patterns) => awaited.contains(&name) || patterns.is_match(&name),
            // A pattern that we cannot read may match any name.
            Err(_) => true,
        }
    };
    let signals = files.iter().filter(|(_, file)| file.name.as_ref().is_some_and(is_awaited));
    signals.map(|(path, _)| path.as_str()).collect()
}

/// The folders that do not exist, and whose first file would keep a forge from running the gate's workflow.
fn folders_that_would_hide(files: &Files, gate: &BTreeSet<&str>) -> Vec<&'static str> {
    let holds_the_gate = |folder: &&str| gate.iter().any(|path| inside(folder, path).is_some());
    let Some(home) = PREFERRED_FOLDERS.iter().position(holds_the_gate) else { return Vec::new() };
    let preferred = PREFERRED_FOLDERS[..home].iter().copied();
    preferred.filter(|folder| files_at(files, folder).next().is_none()).collect()
}

/// The file at `path`, or the files below it.
fn files_at<'f>(files: &'f Files, path: &str) -> impl Iterator<Item = &'f CiFile> {
    let folder = format!("{path}/");
    let below = files.range(folder.clone()..).take_while(move |(path, _)| path.starts_with(&folder));
    files.get(path).into_iter().chain(below.map(|(_, file)| file))
}
