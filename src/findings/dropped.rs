//! Sources that leave the gate's sight. Without a finding, one change could hide a source and the next could break it.

use super::catalogue::source;
use super::{Comparison, Finding, Fingerprint, Place, Side};
use crate::config::build::PROJECT_FILES;
use crate::config::layout::{self, Package};
use crate::error::Result;
use crate::surface::python::gated_module;

pub(super) fn findings(comparison: Comparison<'_>) -> Result<Vec<Finding>> {
    let dropped = &comparison.sources.dropped;
    let mut findings = Vec::new();
    for package in &dropped.packages {
        findings.extend(of_package(comparison, package)?);
    }
    for path in &dropped.op_files {
        // The ops of a deleted file have findings of their own.
        if comparison.head.entry(path)?.is_some() {
            let message = "this op file is no longer among the sources";
            findings.push(Finding::new(source::DROPPED, path, message, Place::file(path, Side::Head)));
        }
    }
    Ok(findings)
}

/// A finding for the modules that head still has, and that no package will have under the same name.
fn of_package(comparison: Comparison<'_>, package: &Package) -> Result<Option<Finding>> {
    let remaining = &comparison.sources.dropped.remaining;
    let (mut lost, mut new_name, mut first_path) = (Vec::new(), None, None);
    for entry in comparison.head.files_at(&package.path)? {
        let Some(module) = gated_module(package, &entry) else { continue };
        let names: Vec<_> = remaining.iter().filter_map(|other| gated_module(other, &entry)).collect();
        if names.contains(&module) {
            continue;
        }
        if lost.is_empty() {
            (new_name, first_path) = (names.into_iter().next(), Some(entry.path));
        }
        lost.push(module);
    }
    let Some(first_path) = first_path else { return Ok(None) };
    let message = match new_name {
        Some(name) => format!("`{}` is now imported as `{name}`", lost[0]),
        None => format!("`{first_path}` is still in the tree, but is no longer among the sources"),
    };
    lost.sort_unstable();
    lost.dedup();
    let others = match lost.len() - 1 {
        0 => String::new(),
        1 => ", and the same goes for 1 more module".to_owned(),
        more => format!(", and the same goes for {more} more modules"),
    };
    let place = project_file(comparison, package).unwrap_or_else(|| Place::file(first_path, Side::Head));
    Ok(Some(Finding {
        content: Some(Fingerprint::of(&lost).to_string()),
        names: lost.clone(),
        ..Finding::new(source::DROPPED, &lost[0], message + &others, place)
    }))
}

/// The changed file of the package's project, which is the likely cause.
fn project_file(comparison: Comparison<'_>, package: &Package) -> Option<Place> {
    let folder = &package.project.as_ref()?.folder;
    let is_project_file =
        |path: &str| layout::inside(folder, path).is_some_and(|name| PROJECT_FILES.contains(&name));
    let change = comparison.changes.iter().find(|change| is_project_file(change.path()))?;
    Some(Place::file(change.path(), if change.new.is_some() { Side::Head } else { Side::Base }))
}
