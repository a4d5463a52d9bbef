//! Finding a source in a revision that keeps it somewhere else than the policy says.
//!
//! A policy describes one tree. An older branch, a release, or the head of a change that moves a package has the same
//! source at another path, which its own policy or detection knows.

use super::coverage::Coverage;
use crate::config::layout::{self, Package};
use crate::config::sources::SourceSettings;
use crate::error::Result;
use crate::git::Revision;

/// A revision, and what the policy covers in it.
#[derive(Clone, Copy)]
pub struct Covered<'a> {
    pub revision: &'a Revision<'a>,
    pub coverage: &'a Coverage,
}

/// The sources that `there` covers, where `here` has them at paths that `settings` does not name.
/// `own_settings` gives those of the policy in `here`.
pub fn find(
    here: Covered<'_>,
    there: Covered<'_>,
    settings: &SourceSettings,
    own_settings: impl FnOnce() -> Result<SourceSettings>,
) -> Result<Coverage> {
    // What is detected is found wherever it is.
    let is_covered = |package: &Package| here.coverage.packages.iter().any(|ours| ours.path == package.path);
    let packages =
        there.coverage.packages.iter().filter(|package| settings.python.is_some() && !is_covered(package));
    let op_files = there.coverage.op_files.iter();
    let op_files =
        op_files.filter(|file| settings.ops.is_some() && !here.coverage.has_op_file(&file.entry.path));
    let (packages, op_files): (Vec<_>, Vec<_>) = (packages.collect(), op_files.collect());

    let mut moved = Coverage::default();
    if packages.is_empty() && op_files.is_empty() {
        return Ok(moved);
    }
    for settings in [own_settings()?, SourceSettings::default()] {
        let candidates = Coverage::of(here.revision, &settings)?;
        for (candidate, wanted) in
            candidates.packages.iter().flat_map(|one| packages.iter().map(move |p| (one, p)))
        {
            let namesake = match wanted.has_name(&candidate.name) {
                true => Some(candidate.clone()),
                false => layout::part_named(here.revision, candidate, &wanted.name)?,
            };
            // One that both revisions have is another project's.
            if let Some(namesake) = namesake
                && layout::package_at(there.revision, &namesake.path)?.is_none()
            {
                moved.packages.push(namesake);
            }
        }
        for mut candidate in candidates.op_files {
            // The file that it became has its name, or else just its format.
            let alike = op_files.iter().filter(|wanted| wanted.table.format == candidate.table.format);
            let wanted = alike.min_by_key(|wanted| wanted.entry.name() != candidate.entry.name());
            if let Some(wanted) = wanted
                && there.revision.entry(&candidate.entry.path)?.is_none()
            {
                candidate.table.source = wanted.table.source;
                moved.op_files.push(candidate);
            }
        }
    }
    moved.packages = layout::disjoint(moved.packages);
    Ok(moved)
}
