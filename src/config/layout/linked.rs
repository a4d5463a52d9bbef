//! Packages that are put together from links to other folders of the repository, as in `src/pkg/io -> ../../io`.

use super::names::{self, Purpose};
use super::package::{Package, inside};
use crate::error::Result;
use crate::git::{Entry, Mode, Revision};

/// `packages`, and then each folder that they link to as a package under the link's name.
pub(super) fn with_linked_folders(
    revision: &Revision<'_>,
    mut packages: Vec<Package>,
) -> Result<Vec<Package>> {
    let mut linked = Vec::new();
    for package in &mut packages {
        for (link, target) in folders(revision, package)? {
            let Some(part) = package.part_at(&link.path) else { continue };
            if part.name.split('.').skip(1).all(|name| Purpose::of(name) != Purpose::NeverOffered) {
                linked.push(Package { path: target.path, skipped: Vec::new(), ..part });
                package.skipped.push(link.path);
            }
        }
    }
    packages.extend(linked);
    Ok(packages)
}

/// The links at the top of a package, or in its namespace packages, that lead out of it to a folder of Python.
/// Each comes with that folder.
pub(super) fn folders(revision: &Revision<'_>, package: &Package) -> Result<Vec<(Entry, Entry)>> {
    let (mut found, mut pending) = (Vec::new(), Vec::from_iter(revision.entry(&package.path)?));
    while let Some(folder) = pending.pop() {
        let children = revision.list(&folder)?;
        let is_namespace = !names::has_init(&children);
        for child in children.into_iter().filter(|child| names::is_identifier(child.name())) {
            if child.is_folder() && is_namespace {
                pending.push(child);
            } else if child.mode == Mode::Symlink
                && let Some(target) = revision.entry_behind_links(&child.path)?
                && target.is_folder()
                && inside(&package.path, &target.path).or(inside(&target.path, &package.path)).is_none()
                && names::holds_python(revision, &target)?
            {
                found.push((child, target));
            }
        }
    }
    Ok(found)
}
