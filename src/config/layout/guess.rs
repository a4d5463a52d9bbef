//! Finding packages by their shape and their names, where no build setting says which there are.

use super::names::{self, Purpose, SOURCE_FOLDERS, has_init, holds_python};
use super::package::Package;
use crate::config::build::{self, BuildSettings, PROJECT_FILES};
use crate::error::Result;
use crate::git::{Entry, Revision};

/// The packages in a folder, and under its `src`, `python` or `lib`.
pub(super) fn packages(
    revision: &Revision<'_>,
    folder: &Entry,
    settings: Option<&BuildSettings>,
) -> Result<Vec<Package>> {
    let finder =
        Finder { revision, project: settings.map(|settings| settings.name.as_deref().unwrap_or_default()) };
    let mut found = finder.in_folder(folder, Namespaces::Likely, Modules::NamedLikeTheProject)?;
    let is_source_folder =
        |child: &Entry| child.is_folder() && SOURCE_FOLDERS.contains(&child.name().to_lowercase().as_str());
    for child in revision.list(folder)?.into_iter().filter(is_source_folder) {
        let is_src = child.name() == "src" && settings.is_some();
        let namespaces = if is_src { Namespaces::Any } else { Namespaces::Likely };
        let inside = finder.in_folder(&child, namespaces, Modules::NamedLikeTheProject)?;
        if !inside.is_empty() {
            found.extend(inside);
        } else if has_init(&revision.list(&child)?) {
            found.push(Package::new(&child.path, child.name()));
        } else if is_src {
            found.extend(finder.in_folder(&child, Namespaces::Any, Modules::Any)?);
        }
    }
    if let Some(project) = finder.project
        && found.is_empty()
    {
        return named_like_tooling(revision, folder, project);
    }
    Ok(found)
}

/// The package of a project that has no other, where its name would otherwise rule it out: `tools` in `acme-tools`.
fn named_like_tooling(revision: &Revision<'_>, folder: &Entry, project: &str) -> Result<Vec<Package>> {
    let mut candidates = revision.list(folder)?;
    for child in candidates.clone().iter().filter(|child| SOURCE_FOLDERS.contains(&child.name())) {
        candidates.extend(revision.list(child)?);
    }
    let mut found = Vec::new();
    for candidate in candidates {
        let Some(name) = names::import_name(&candidate) else { continue };
        if names::is_the_product(project, folder, name) && holds_python(revision, &candidate)? {
            found.push(Package::new(&candidate.path, name));
        }
    }
    Ok(found)
}

/// The packages that stand beside a project file.
pub(super) fn in_project_folder(
    revision: &Revision<'_>,
    folder: &Entry,
    name: Option<&str>,
) -> Result<Vec<Package>> {
    let finder = Finder { revision, project: Some(name.unwrap_or_default()) };
    finder.in_folder(folder, Namespaces::Likely, Modules::NamedLikeTheProject)
}

/// The packages and modules of a folder that is known to hold such.
pub(super) fn in_source_folder(revision: &Revision<'_>, folder: &Entry) -> Result<Vec<Package>> {
    Finder { revision, project: None }.in_folder(folder, Namespaces::Any, Modules::Any)
}

/// Which folders without `__init__.py` count.
#[derive(Clone, Copy)]
enum Namespaces {
    Any,
    /// Those that the project's name starts with, or that hold a regular package.
    Likely,
}

/// Which single files count.
#[derive(Clone, Copy, PartialEq)]
enum Modules {
    Any,
    NamedLikeTheProject,
}

struct Finder<'a> {
    revision: &'a Revision<'a>,
    /// Beside a project file, the project's name. Empty if it states none.
    project: Option<&'a str>,
}

impl Finder<'_> {
    fn in_folder(&self, folder: &Entry, namespaces: Namespaces, modules: Modules) -> Result<Vec<Package>> {
        let mut found = Vec::new();
        for child in self.revision.list(folder)? {
            let name =
                if child.is_folder() { names::import_name(&child) } else { names::module_stem(child.name()) };
            let Some(name) = name else { continue };
            let is_project = self.project.is_some_and(|project| names::is_named_like(project, name));
            let is_other = Purpose::of(name) != Purpose::Library
                || SOURCE_FOLDERS.contains(&name.to_lowercase().as_str())
                || names::is_build_script(name);
            let counts = if is_other && !is_project {
                false
            } else if !child.is_folder() {
                is_project || modules == Modules::Any
            } else {
                self.is_package(&child, namespaces, is_project)?
            };
            if counts {
                found.push(Package::new(&child.path, name));
            }
        }
        Ok(found)
    }

    fn is_package(&self, folder: &Entry, namespaces: Namespaces, is_project: bool) -> Result<bool> {
        let has_project_file =
            |children: &[Entry]| children.iter().any(|child| PROJECT_FILES.contains(&child.name()));
        let children = self.revision.list(folder)?;
        // A project of its own has its packages inside it, unless it is a package with a `setup.py` in it.
        if has_init(&children) {
            return Ok(true);
        }
        if has_project_file(&children) {
            return Ok(false);
        }
        let project = match (namespaces, self.project) {
            (Namespaces::Any, _) => return holds_python(self.revision, folder),
            (Namespaces::Likely, None) => return Ok(false),
            (Namespaces::Likely, Some(project)) => build::module_name(project).to_lowercase(),
        };
        if is_project || project.starts_with(&format!("{}_", folder.name().to_lowercase())) {
            return holds_python(self.revision, folder);
        }
        for child in children {
            if child.is_folder()
                && names::is_identifier(child.name())
                && Purpose::of(child.name()) == Purpose::Library
            {
                let inner = self.revision.list(&child)?;
                if has_init(&inner) && !has_project_file(&inner) {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }
}
