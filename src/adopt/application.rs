//! Telling an application, which nobody imports, from a library.
//!
//! To take a library for an application would leave its API unchecked. So it needs positive evidence for every
//! package, and a mere lack of packaging is none.

use crate::config::build::BuildSettings;
use crate::config::layout::Package;
use crate::error::Result;
use crate::git::{Entry, Revision};
use crate::sources::Sources;

/// In the name of a folder or of a settings module, these show that a site only tests or shows off a library.
const TRIAL_WORDS: [&str; 7] = ["test", "example", "demo", "sample", "sandbox", "docs", "benchmark"];

pub(super) enum ProjectKind {
    Library,
    /// A project that is built as a package, and has this `manage.py` for a site of its own. It may be either.
    PackagedSite(String),
    Application(Evidence),
}

/// Each with the path of its file.
pub(super) enum Evidence {
    /// `package = false`, `package-mode = false` or `distribution = false`.
    NeverBuilt(String),
    ManageScript(String),
}

impl ProjectKind {
    pub fn describe(&self) -> Option<String> {
        let because = match self {
            Self::Library => return None,
            Self::PackagedSite(script) => {
                return Some(format!(
                    "Took this for a library: it has {script}, but is built as a package. \
                     If nobody imports it, write `sources: {{ python: [] }}` in the policy"
                ));
            }
            Self::Application(Evidence::NeverBuilt(file)) => format!("{file} says that it is not a package"),
            Self::Application(Evidence::ManageScript(script)) => {
                format!("it has {script}, and is not built as a package")
            }
        };
        Some(format!("Found an application: {because}. No Python API will be checked"))
    }
}

pub(super) fn recognise(tree: &Revision<'_>, sources: &Sources) -> Result<ProjectKind> {
    if !sources.op_files.is_empty() {
        return Ok(ProjectKind::Library);
    }
    let mut found = None;
    for package in &sources.packages {
        match of_package(tree, package)? {
            ProjectKind::Application(evidence) => found = found.or(Some(evidence)),
            other => return Ok(other),
        }
    }
    match found {
        Some(evidence) => Ok(ProjectKind::Application(evidence)),
        None => without_packages(tree),
    }
}

/// `manage.py` stands in the project's folder, or beside the package.
fn of_package(tree: &Revision<'_>, package: &Package) -> Result<ProjectKind> {
    let project = package.project.as_ref().map_or("", |project| &project.folder);
    let beside = package.path.rsplit_once('/').map_or("", |(folder, _)| folder);
    of_project(tree, project, &[project, beside])
}

/// A site in a folder such as `backend` has no package that detection would find.
fn without_packages(tree: &Revision<'_>) -> Result<ProjectKind> {
    let children = tree.list(&tree.root())?;
    let folders = children.iter().filter(|child| child.is_folder()).map(|child| child.path.as_str());
    let places: Vec<&str> = [""].into_iter().chain(folders.filter(|folder| !is_trial(folder))).collect();
    of_project(tree, "", &places)
}

/// `places` are the folders in which a `manage.py` would be the project's own.
fn of_project(tree: &Revision<'_>, folder: &str, places: &[&str]) -> Result<ProjectKind> {
    let Some(folder) = tree.entry(folder)? else { return Ok(ProjectKind::Library) };
    let children = tree.list(&folder)?;
    let build = BuildSettings::read(tree, &children)?.unwrap_or_default();
    let child = |name: &str| children.iter().find(|child| child.name() == name);
    // The top of a workspace is seldom built, whatever its members are.
    if build.is_virtual
        && build.members.is_empty()
        && let Some(file) = child("pyproject.toml")
    {
        return Ok(ProjectKind::Application(Evidence::NeverBuilt(file.path.clone())));
    }
    for place in places {
        let Some(script) = tree.entry(&format!("{place}/manage.py"))?.filter(Entry::is_file) else {
            continue;
        };
        let runs_own_site = match settings_module(&tree.read_text(&script).unwrap_or_default()) {
            Some(module) => !is_trial(module),
            // A project that has a name can be built without saying how, so the script has to show more.
            None => build.name.is_none(),
        };
        if !runs_own_site {
            continue;
        }
        if build.has_build_system || child("setup.py").is_some() {
            return Ok(ProjectKind::PackagedSite(script.path));
        }
        return Ok(ProjectKind::Application(Evidence::ManageScript(script.path)));
    }
    Ok(ProjectKind::Library)
}

/// The `site.settings` of `os.environ.setdefault("DJANGO_SETTINGS_MODULE", "site.settings")`.
fn settings_module(script: &str) -> Option<&str> {
    let (_, rest) = script.split_once("DJANGO_SETTINGS_MODULE")?;
    // The first quote closes the variable's name.
    rest.split(['"', '\'']).nth(2)
}

/// As in `tests.settings`, `pkg.test_settings` and `exampleproject`.
fn is_trial(name: &str) -> bool {
    let name = name.to_lowercase();
    TRIAL_WORDS.iter().any(|word| name.contains(word))
}
