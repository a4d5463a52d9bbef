//! The files that keep a change from being understood.

use std::sync::Arc;

use super::Reached;
use crate::error::{Error, ErrorKind, Result};
use crate::git::FileChange;
use crate::surface::api::{last_part, with_owners};
use crate::surface::python::modules::{File, is_for_developers, is_private};

/// A file that hides what the change does.
#[derive(Debug, Clone)]
pub struct Unreadable {
    pub path: String,
    pub at_head: bool,
    pub message: String,
    pub error: Error,
}

impl Reached<'_> {
    /// The files that keep the change from being understood.
    pub fn unreadable(&self) -> Result<Vec<Unreadable>> {
        let mut found = self.revisions.bindings.unreadable.clone();
        for files in &self.revisions.changed {
            if let Some((at_head, message, error)) = self.fault_of(files)? {
                let Some(file) = files.iter().flatten().next_back() else { continue };
                found.push(Unreadable { path: file.entry.path.clone(), at_head, message, error });
            }
        }
        for file in &self.blind {
            let Some(error) = file.summary().err() else { continue };
            if !self.can_be_reached(file)? {
                continue;
            }
            found.push(Unreadable {
                path: file.entry.path.clone(),
                at_head: true,
                message: format!(
                    "it mentions a name that the change affects, and it cannot be read: {}",
                    error.message
                ),
                error: error.clone(),
            });
        }
        Ok(found)
    }

    /// The changes to Python files and bindings. One that cannot be read may hide what any of them does.
    pub fn changes(&self) -> Vec<FileChange> {
        let entry = |file: &Option<Arc<File<'_>>>| file.as_ref().map(|file| file.entry.clone());
        self.revisions
            .changed
            .iter()
            .map(|[old, new]| FileChange { old: entry(old), new: entry(new) })
            .chain(self.revisions.bindings.changes.iter().cloned())
            .collect()
    }

    /// What is wrong with a changed file, and whether that is at head.
    fn fault_of(&self, [old, new]: &[Option<Arc<File<'_>>>; 2]) -> Result<Option<(bool, String, Error)>> {
        if let Some(error) = self.fault_that_matters(new.as_deref())? {
            return Ok(Some((true, format!("it cannot be read: {}", error.message), error)));
        }
        // Nothing is lost with a file that could not be read, unless something was taken from it.
        let is_deleted_unused = |file: &File<'_>| new.is_none() && file.needed_fault().is_none();
        if let Some(error) =
            self.fault_that_matters(old.as_deref().filter(|file| !is_deleted_unused(file)))?
        {
            // Python could not import it either, so no call worked that the repair could break.
            let is_repaired = error.kind == ErrorKind::Syntax && new.is_some();
            if !is_repaired {
                return Ok(Some((
                    false,
                    format!("it cannot be read before the change: {}", error.message),
                    error,
                )));
            }
        }
        if let (Some(old), None) = (old, new)
            && self.is_left_as_a_stub(old)
        {
            let message = "it is gone and only its stub is left, so the module may not exist any more";
            return Ok(Some((false, message.to_owned(), Error::new(message))));
        }
        let behind_a_limit =
            |error: &Error| (new.is_some(), format!("it cannot be read: {}", error.message), error.clone());
        Ok(self.blind_spot.as_ref().map(behind_a_limit))
    }

    fn fault_that_matters(&self, file: Option<&File<'_>>) -> Result<Option<Error>> {
        let Some((file, error)) = file.and_then(|file| Some((file, file.summary().err()?))) else {
            return Ok(None);
        };
        let matters = file.needed_fault().is_some() || (file.is_gated && self.can_be_reached(file)?);
        Ok(if matters { Some(error.clone()) } else { None })
    }

    /// Whether a caller can get to a file. A private one that nothing imports, such as a template, is only data.
    fn can_be_reached(&self, file: &File<'_>) -> Result<bool> {
        let module = &*file.location().module;
        if !is_private(module) || file.is_named_by_policy || file.needed_fault().is_some() {
            return Ok(true);
        }
        let imports_it = |other: &File<'_>| match other.summary() {
            Ok(summary) => {
                summary.imported_modules().any(|imported| with_owners(&imported).any(|one| one == module))
            }
            Err(_) => !is_private(&other.location().module),
        };
        let mentioning = self.spread.with_any(&[last_part(module)])?;
        Ok(mentioning
            .into_iter()
            .any(|other| !is_for_developers(&other.location().module) && imports_it(other)))
    }

    fn is_left_as_a_stub(&self, deleted: &File<'_>) -> bool {
        if deleted.location().is_stub || !deleted.is_gated {
            return false;
        }
        let at_head =
            self.revisions.installations.iter().filter_map(|[_, head]| head.get(&deleted.location().module));
        at_head.into_iter().any(|module| module.source.is_none() && module.stub.is_some())
    }
}
