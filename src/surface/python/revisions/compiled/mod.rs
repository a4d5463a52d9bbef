//! The compiled modules of two revisions.
//!
//! Their sources may be anywhere in a large tree, so they are read only if the change needs them (`needs`). That
//! depends on the change alone, and not on what is in focus. Where they are not read, a stub stands for its module.

mod drift;
mod needs;
mod tensor;

use std::collections::BTreeSet;

pub(super) use needs::Needs;

use super::{PythonRevisions, Reached, Unreadable};
use crate::error::{Error, Result};
use crate::git::{FileChange, Revision};
use crate::surface::Site;
use crate::surface::api::root;
use crate::surface::bindings::{Reader, Reading, Search};
use crate::surface::python::modules::{File, FileMaker, Modules, Packages, Placed, Unit, Units};

/// What a change does to bindings, beside what their summaries show.
#[derive(Default)]
pub(super) struct Bindings {
    /// The changes to their sources.
    pub changes: Vec<FileChange>,
    pub unreadable: Vec<Unreadable>,
    computed: Vec<ComputedChange>,
}

/// A statement that bound something whose name cannot be read, and that is gone or has changed.
#[derive(Debug)]
pub struct ComputedChange {
    pub module: String,
    pub spelling: String,
    /// At base.
    pub site: Site,
    /// The statements of that kind that head has in its place.
    pub successors: Vec<String>,
}

impl<'a> PythonRevisions<'a> {
    /// Adds the compiled modules to the Python ones, which must be installed.
    pub(super) fn install_compiled(
        &mut self,
        revisions @ [base, head]: [&'a Revision<'a>; 2],
        needs: Needs,
        packages: Packages<'_>,
        maker: &mut FileMaker<'a>,
    ) -> Result<()> {
        if needs.readers.is_empty() || self.installations.is_empty() {
            return Ok(());
        }
        let (all, search) = (&needs.packages, Search { packages: &needs.packages });
        let [old, new] = search.read_both(&needs.readers, revisions)?;
        self.bindings.changes = needs.changes;
        let mut readings: [Vec<(&Reader, Reading)>; 2] = Default::default();
        for (reader, (old, new)) in needs.readers.into_iter().zip(old.into_iter().zip(new)) {
            self.bindings.note_faults([&old.templates, &new.templates]);
            // What is left of its modules would look as if names had gone.
            if !self.bindings.note_faults([&old.faults, &new.faults]) {
                readings[0].push((reader, old));
                readings[1].push((reader, new));
            }
        }
        let [old, new] = readings;
        let side = |at: usize| Vec::from_iter(self.installations.iter().map(|sides| &sides[at]));
        let mut units = [Units::place(old, base, all, &side(0))?, Units::place(new, head, all, &side(1))?];
        let [before, after] = &mut units;
        after.keep_hidden_submodules(before);
        self.bindings.note_unplaced(&units);
        for name in units.iter().flat_map(|side| side.placed.keys()).collect::<BTreeSet<_>>() {
            self.install_one(
                revisions,
                name,
                units.each_ref().map(|side| side.placed.get(name)),
                packages,
                maker,
            )?;
        }
        Ok(())
    }

    fn install_one(
        &mut self,
        [base, head]: [&'a Revision<'a>; 2],
        name: &str,
        [old, new]: [Option<&Unit>; 2],
        packages: Packages<'_>,
        maker: &mut FileMaker<'a>,
    ) -> Result<()> {
        let has_package = |sides: &[Modules<'_>; 2]| sides.iter().any(|side| side.get(root(name)).is_some());
        let home = self.installations.iter().position(has_package).unwrap_or(0);
        let sides = &mut self.installations[home];
        let stubs = sides.each_ref().map(|side| side.get(name).and_then(|module| module.stub.clone()));
        let is_changed = old != new || stubs.iter().flatten().any(|stub| stub.is_changed);
        let mut make = |revision, unit: Option<&Unit>, stub: Option<&File<'a>>, before| {
            unit.map(|unit| {
                maker.make_compiled(revision, packages, Placed { name, unit, stub, before }, is_changed)
            })
            .transpose()
        };
        let after = make(head, new, stubs[1].as_deref(), old)?;
        let before = if is_changed { make(base, old, stubs[0].as_deref(), None)? } else { after.clone() };
        sides[0].extend(Vec::from_iter(before.clone()));
        sides[1].extend(Vec::from_iter(after.clone()));
        if is_changed {
            self.differences.add_change(before.as_deref(), after.as_deref());
            // Where one side has no binding, its stub gave the names.
            self.differences.is_everything |=
                old.is_none() != new.is_none() && stubs.iter().any(Option::is_some);
            if let (Some(old), Some(new)) = (old, new) {
                self.bindings.note_computed(name, [old, new]);
            }
            self.changed.push([before, after]);
        }
        Ok(())
    }
}

impl Bindings {
    fn is_changed(&self, path: &str) -> bool {
        self.changes.iter().any(|change| change.path() == path)
    }

    /// Tells whether a changed file cannot be read.
    fn note_faults(&mut self, [old, new]: [&[Error]; 2]) -> bool {
        let known = self.unreadable.len();
        for (errors, at_head, when) in [(new, true, ""), (old, false, " before the change")] {
            for error in errors {
                let Some(path) = error.location.as_ref().map(|location| &location.path) else { continue };
                if self.is_changed(path) && !self.unreadable[known..].iter().any(|other| other.path == *path)
                {
                    let message = format!("it cannot be read{when}: {}", error.message);
                    self.unreadable.push(Unreadable {
                        path: path.clone(),
                        at_head,
                        message,
                        error: error.clone(),
                    });
                }
            }
        }
        self.unreadable.len() > known
    }

    /// A module that has no name cannot be compared. One that only gains something breaks nobody.
    fn note_unplaced(&mut self, [old, new]: &[Units; 2]) {
        if old.unplaced.is_empty() {
            return;
        }
        let kept: BTreeSet<String> =
            new.unplaced.iter().chain(new.placed.values()).flat_map(Unit::outline).collect();
        for unit in old.unplaced.iter().filter(|unit| !unit.outline().is_subset(&kept)) {
            let message = "its module has changed, and only the build knows what that module is called";
            let error = Error::new(message).at(&*unit.site.path, unit.site.span.line, unit.site.span.column);
            let path = unit.site.path.to_string();
            self.unreadable.push(Unreadable { path, at_head: false, message: message.to_owned(), error });
        }
    }

    fn note_computed(&mut self, module: &str, units: [&Unit; 2]) {
        let [old, new] = units.map(Unit::computed);
        let successors = new.keys().filter(|spelling| !old.contains_key(*spelling));
        let successors: Vec<String> = successors.map(|spelling| (*spelling).to_owned()).collect();
        for (spelling, site) in old.into_iter().filter(|(spelling, _)| !new.contains_key(spelling)) {
            self.computed.push(ComputedChange {
                module: module.to_owned(),
                spelling: spelling.to_owned(),
                site: site.clone(),
                successors: successors.clone(),
            });
        }
    }
}

impl Reached<'_> {
    pub fn computed_changes(&self) -> &[ComputedChange] {
        &self.revisions.bindings.computed
    }
}
