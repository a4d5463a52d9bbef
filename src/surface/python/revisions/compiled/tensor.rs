//! The method tables of a framework's `Tensor`, which are read only if the change could alter what they add to it.

use crate::error::Result;
use crate::git::{FileChange, Revision};
use crate::surface::api::TENSOR_CLASS;

use crate::surface::python::modules::{FileMaker, Packages, Unit};
use crate::surface::python::profile::{METHOD_TABLES, NATIVE_TENSOR, Profile};
use crate::surface::python::revisions::PythonRevisions;

impl<'a> PythonRevisions<'a> {
    pub(in crate::surface::python::revisions) fn install_method_tables(
        &mut self,
        revisions @ [base, head]: [&'a Revision<'a>; 2],
        changes: &[FileChange],
        packages: Packages<'_>,
        maker: &mut FileMaker<'a>,
    ) -> Result<()> {
        if self.installations.is_empty() {
            return Ok(());
        }
        for (package, profile) in &self.settings.profiles {
            let edits: Vec<_> =
                changes.iter().filter(|change| profile.has_method_table(change.path())).collect();
            if edits.is_empty() && !self.may_uncover_a_row(profile) {
                continue;
            }
            let (mut old_faults, mut new_faults) = (Vec::new(), Vec::new());
            let new = Unit::of_method_tables(head, profile, &mut new_faults)?;
            let old = if edits.is_empty() {
                new.clone()
            } else {
                Unit::of_method_tables(base, profile, &mut old_faults)?
            };
            self.bindings.changes.extend(edits.into_iter().cloned());
            let is_unreadable = self.bindings.note_faults([&old_faults, &new_faults]);
            if !is_unreadable && (old.is_some() || new.is_some()) {
                let name = format!("{package}.{METHOD_TABLES}");
                self.install_one(revisions, &name, [old.as_ref(), new.as_ref()], packages, maker)?;
            }
        }
        Ok(())
    }

    /// Whether the change may give `Tensor` a member in Python or take one away, so that a row is hidden or shows.
    fn may_uncover_a_row(&self, profile: &Profile) -> bool {
        let differences = &self.differences;
        let mut classes =
            [TENSOR_CLASS, NATIVE_TENSOR].into_iter().chain(profile.prototype.map(|stub| stub.class));
        self.settings.reads_all_bindings
            || classes.any(|class| differences.has(class))
            || profile.method_lists.iter().any(|(_, list)| differences.lists.contains(*list))
    }
}
