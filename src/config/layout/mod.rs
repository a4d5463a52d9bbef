//! Finding the Python packages of a tree.
//!
//! [`detect`] finds all of them, and [`configured`] those at a path that someone has named. Both go by each project's
//! build settings (`shipped`), and by the usual layouts (`guess`) where those say nothing.

mod guess;
mod linked;
mod names;
mod package;
mod shipped;

pub use names::{SOURCE_FOLDERS, is_identifier, may_hold_a_library, module_stem};
pub use package::{Package, Project, disjoint, inside};

use super::build::{BuildSettings, HATCH_FILE, PROJECT_FILES};
use super::{GlobKind, Globs};
use crate::error::Result;
use crate::git::{Entry, FileChange, Mode, Revision};
use names::Purpose;
use package::Listed;

/// Whether the packages that are found can differ after this change.
pub fn may_alter_layout(change: &FileChange) -> bool {
    let name = change.path().rsplit('/').next().unwrap_or_default();
    let is_link = [&change.old, &change.new].into_iter().flatten().any(|entry| entry.mode == Mode::Symlink);
    let has_settings = PROJECT_FILES.contains(&name) || name == HATCH_FILE;
    is_link || has_settings || (!change.has_same_mode() && module_stem(name).is_some())
}

/// The packages at the top, and those of every project that is no example, fixture or vendored code.
pub fn detect(revision: &Revision<'_>) -> Result<Vec<Package>> {
    let (mut found, mut members) = (Vec::<Package>::new(), Vec::<Globs>::new());
    let mut pending = vec![(revision.root(), Place::Top)];
    while let Some((folder, place)) = pending.pop() {
        let children = revision.list(&folder)?;
        let settings = BuildSettings::read(revision, &children)?;
        let is_named = settings.as_ref().is_some_and(|settings| settings.name.is_some());
        let is_member = members.iter().any(|members| members.is_match(&folder.path));
        let is_tooling = Purpose::of(folder.name()) != Purpose::Library;
        let counts = match place {
            Place::Top => true,
            _ if names::may_be_a_product(folder.name()) && !is_named => false,
            Place::InProject if is_tooling => is_member,
            Place::AtTopWithoutProject if is_tooling => is_named,
            _ => true,
        };
        if !counts {
            continue;
        }
        let is_virtual = settings.as_ref().is_some_and(|settings| settings.is_virtual);
        if place == Place::Top || (settings.is_some() && !is_virtual) {
            found.extend(of_project(revision, &folder, settings.as_ref())?);
        }
        if let Some(settings) = settings.as_ref().filter(|settings| !settings.members.is_empty()) {
            let patterns =
                settings.members.iter().map(|glob| format!("{}/{glob}", globset::escape(&folder.path)));
            members.extend(Globs::new(patterns, GlobKind::Paths));
        }
        let inner_place = match place {
            _ if settings.is_some() => Place::InProject,
            Place::Top => Place::AtTopWithoutProject,
            _ => Place::Deeper,
        };
        for child in children.into_iter().filter(Entry::is_folder) {
            let is_found = found.iter().any(|package| package.path == child.path);
            let may_be_offered =
                Purpose::of(child.name()) != Purpose::NeverOffered || names::may_be_a_product(child.name());
            if !is_found && may_be_offered {
                pending.push((child, inner_place));
            }
        }
    }
    Ok(found)
}

/// Where a folder stands. That tells whether one called `tools` is a project's tooling or a project.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Place {
    Top,
    /// Beside a project file.
    InProject,
    /// In the top folder, which has no project file.
    AtTopWithoutProject,
    /// In a folder such as `packages`.
    Deeper,
}

fn of_project(
    revision: &Revision<'_>,
    folder: &Entry,
    settings: Option<&BuildSettings>,
) -> Result<Vec<Package>> {
    let mut found = match settings {
        Some(settings) => shipped::packages(revision, folder, settings, &settings.contents)?,
        None => Vec::new(),
    };
    let listed = match settings {
        Some(settings) if settings.is_explicit && found.is_empty() => Listed::only(&[]),
        Some(BuildSettings { listed_packages: Some(patterns), .. }) => Listed::only(patterns),
        _ => Listed::All,
    };
    // Settings that name nothing in the tree are about files that the build makes first.
    if found.is_empty() || settings.is_some_and(|settings| settings.is_partial) {
        let mut guessed = guess::packages(revision, folder, settings)?;
        guessed.retain(|guess| !found.iter().any(|stated| stated.overlaps(guess)));
        found.extend(guessed);
    }
    found.iter_mut().for_each(|package| package.listed = listed.clone());
    if let Some(settings) = settings {
        found.extend(shipped::packages(revision, folder, settings, &settings.additions)?);
        found.extend(only_compiled(folder, settings, &found));
    }
    let project =
        settings.map(|settings| Project { folder: folder.path.clone(), name: settings.name.clone() });
    for package in &mut found {
        package.project = project.clone();
        package.oldest_python = settings.and_then(|settings| settings.oldest_python);
    }
    linked::with_linked_folders(revision, disjoint(found))
}

/// The public top packages that the build compiles, and that have no Python file.
fn only_compiled(folder: &Entry, settings: &BuildSettings, found: &[Package]) -> Vec<Package> {
    let tops = settings.extensions.iter().filter_map(|dotted| dotted.split('.').next());
    let is_found = |top: &str| found.iter().any(|package| package.name.split('.').next() == Some(top));
    let is_offered = |top: &&str| !top.starts_with('_') && may_hold_a_library(top) && !is_found(top);
    tops.filter(is_offered).map(|top| Package::compiled(&folder.path, top)).collect()
}

/// The package or module at `path`, or the packages in it if it is a project or a folder such as `src`.
pub fn configured(revision: &Revision<'_>, path: &str) -> Result<Vec<Package>> {
    let Some(entry) = revision.entry_behind_links(path)? else { return Ok(Vec::new()) };
    let shipped = shipped_around(revision, &entry)?;
    if let Some(part) = shipped.iter().rev().find_map(|package| package.part_at(&entry.path)) {
        // Whoever names a source means all of it.
        let part =
            Package { selection: Default::default(), listed: Listed::All, skipped: Vec::new(), ..part };
        let linked = linked::with_linked_folders(revision, vec![part])?;
        return Ok(if linked.len() > 1 || names::holds_python(revision, &entry)? {
            linked
        } else {
            Vec::new()
        });
    }
    let children = revision.list(&entry)?;
    let mut within = shipped.clone();
    within.retain(|package| inside(&entry.path, &package.path).is_some());
    let is_project = children.iter().any(|child| PROJECT_FILES.contains(&child.name()));
    let is_source_folder = entry.path.is_empty() || SOURCE_FOLDERS.contains(&entry.name());
    let mut found = if names::has_init(&children) || !entry.is_folder() {
        Vec::from_iter(under_own_name(revision, &entry)?)
    } else if is_project && !entry.path.is_empty() && !within.is_empty() {
        return Ok(shipped);
    } else if is_source_folder {
        within.extend(guess::in_source_folder(revision, &entry)?);
        within
    } else if within.iter().any(|package| !package.name.contains('.')) {
        within
    } else {
        Vec::from_iter(under_own_name(revision, &entry)?)
    };
    for package in &mut found {
        package.project = shipped.first().and_then(|package| package.project.clone());
        package.oldest_python = shipped.first().and_then(|package| package.oldest_python);
    }
    linked::with_linked_folders(revision, disjoint(found))
}

/// The packages of the nearest project at or above `entry` that ships anything of it.
fn shipped_around(revision: &Revision<'_>, entry: &Entry) -> Result<Vec<Package>> {
    let path = entry.path.as_str();
    let above = path.rmatch_indices('/').map(|(end, _)| &path[..end]);
    for folder in [path].into_iter().chain(above).chain([""]) {
        let Some(folder) = revision.entry(folder)? else { continue };
        let Some(settings) = BuildSettings::read(revision, &revision.list(&folder)?)? else { continue };
        let packages = of_project(revision, &folder, Some(&settings))?;
        if packages
            .iter()
            .any(|package| inside(&package.path, path).or(inside(path, &package.path)).is_some())
        {
            return Ok(packages);
        }
    }
    Ok(Vec::new())
}

/// The package or module at exactly this path, named after its folders whatever the build calls it.
pub fn package_at(revision: &Revision<'_>, path: &str) -> Result<Option<Package>> {
    revision.entry(path)?.map_or(Ok(None), |entry| under_own_name(revision, &entry))
}

fn under_own_name(revision: &Revision<'_>, entry: &Entry) -> Result<Option<Package>> {
    let name = if entry.is_folder() { Some(entry.name()) } else { module_stem(entry.name()) };
    let Some(mut name) = name.map(|name| name.trim_end_matches("-stubs").to_owned()) else { return Ok(None) };
    if !names::holds_python(revision, entry)? {
        return Ok(None);
    }
    // A part of a package keeps its whole name.
    let mut below = entry.path.as_str();
    while let Some((folder, _)) = below.rsplit_once('/')
        && let Some(above) = revision.entry(folder)?
        && !SOURCE_FOLDERS.contains(&above.name())
        && names::has_init(&revision.list(&above)?)
    {
        (name, below) = (format!("{}.{name}", above.name()), folder);
    }
    Ok(Some(Package::new(&entry.path, &name)))
}

/// The part of `package` that is imported as `name`, if the tree has it.
pub fn part_named(revision: &Revision<'_>, package: &Package, name: &str) -> Result<Option<Package>> {
    let Some(rest) = name.strip_prefix(&package.name).filter(|_| package.has_name(name)) else {
        return Ok(None);
    };
    for ending in ["", ".py", ".pyi"] {
        if let Some(entry) = revision.entry(&format!("{}{}{ending}", package.path, rest.replace('.', "/")))? {
            return Ok(package.part_at(&entry.path));
        }
    }
    Ok(None)
}
