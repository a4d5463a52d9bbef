//! The sources of a change under a policy, which may have been written for another layout than the change has.

use super::ActivePolicy;
use crate::config::sources::SourceSettings;
use crate::error::{Error, Result};
use crate::git::{FileChange, Revision};
use crate::sources::coverage::Coverage;
use crate::sources::moved::{self, Covered};
use crate::sources::{Dropped, Sources};

/// What is read of a change.
#[derive(Debug, Clone)]
pub struct ChangeSources {
    pub sources: Sources,
    settings: SourceSettings,
    /// At base and at head.
    pub coverage: [Coverage; 2],
}

impl ActivePolicy {
    /// `home` is the tree that this policy was written for, which is the target branch's.
    pub fn sources_of(
        &self,
        home: &Revision<'_>,
        [base, head]: [&Revision<'_>; 2],
        changes: &[FileChange],
    ) -> Result<ChangeSources> {
        let _stage = tracing::info_span!("sources").entered();
        let edited = self.edited(head, changes)?.filter(|edited| edited.errors().is_empty());
        // A source that matches nothing stops every check, so the change that corrects it must get through.
        let is_faulty =
            || Ok::<_, Error>(!self.errors().is_empty() || !self.missing_sources(home)?.is_empty());
        let settings = match &edited {
            Some(edited) if is_faulty()? => edited.sources(),
            _ => self.sources(),
        };
        let [mut old, mut new] = Coverage::of_change([base, head], changes, settings)?;
        if !old.unmatched.is_disjoint(&new.unmatched) {
            // The branch is older than the source, or than its present place.
            let at_home = Coverage::of(home, settings)?;
            let mut absent = old.unmatched.intersection(&new.unmatched);
            if let Some(pattern) = absent.find(|pattern| at_home.unmatched.contains(pattern)) {
                return Err(pattern.matches_nothing());
            }
            old.extend(self.find_moved((base, &old), (home, &at_home), settings)?);
            new.extend(self.find_moved((head, &new), (home, &at_home), settings)?);
        }

        let moved_at_head = self.find_moved((head, &new), (base, &old), settings)?;
        let mut owed = old.clone();
        owed.extend(moved_at_head.clone());
        let dropped = match &edited {
            Some(edited) => self.dropped_by_edit(edited, [base, head], owed, &new)?,
            None => Dropped::between(&owed, &new),
        };
        old.extend(self.find_moved((base, &old), (head, &new), settings)?);
        new.extend(moved_at_head);
        let sources = Sources { dropped, ..Sources::join(&old, &new, settings) };
        Ok(ChangeSources { sources, settings: settings.clone(), coverage: [old, new] })
    }

    /// What a release has of a change's sources, and what to read in order to compare it with head.
    pub fn sources_since(
        &self,
        release: &Revision<'_>,
        [base, head]: [&Revision<'_>; 2],
        change: &ChangeSources,
    ) -> Result<(Coverage, Sources)> {
        let settings = SourceSettings { tensors: Vec::new(), ..change.settings.clone() };
        let [at_base, at_head] = &change.coverage;
        let mut released = Coverage::of(release, &settings)?;
        for today in [(base, at_base), (head, at_head)] {
            released.extend(self.find_moved((release, &released), today, &settings)?);
        }
        let sources = Sources::join(&released, at_head, &settings);
        Ok((released, sources))
    }

    /// What a change to the policy's own `sources` leaves out. `unedited` is what head has under this policy.
    fn dropped_by_edit(
        &self,
        edited: &Self,
        [base, head]: [&Revision<'_>; 2],
        mut owed: Coverage,
        unedited: &Coverage,
    ) -> Result<Dropped> {
        let before_edit = self.sources_in(base)?;
        if before_edit == *edited.sources() {
            return Ok(Dropped::between(&owed, unedited));
        }
        // What the target has named since the branch left it, the merge keeps.
        let named = Coverage::of(base, &before_edit)?;
        owed.packages.retain(|package| {
            named.packages.iter().any(|other| other.has_name(&package.name) || package.has_name(&other.name))
        });
        owed.op_files.retain(|file| named.has_op_file(&file.entry.path));
        Ok(Dropped::between(&owed, &Coverage::of(head, edited.sources())?))
    }

    fn find_moved(
        &self,
        here: (&Revision<'_>, &Coverage),
        there: (&Revision<'_>, &Coverage),
        settings: &SourceSettings,
    ) -> Result<Coverage> {
        let own_settings = || self.sources_in(here.0);
        let [here, there] = [here, there].map(|(revision, coverage)| Covered { revision, coverage });
        moved::find(here, there, settings, own_settings)
    }
}
