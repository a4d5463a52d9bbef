//! Finding the Python packages of a tree, in the layouts that projects have.

use std::collections::BTreeSet;

use crate::error::Result;
use crate::git::{Entry, FileChange, Revision};

/// A folder or a single file, and the name that it is imported by.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Package {
    pub path: String,
    /// Dotted, inside a namespace package.
    pub name: String,
}

const PROJECT_FILES: [&str; 3] = ["pyproject.toml", "setup.cfg", "setup.py"];
/// Folders that hold packages without being part of their names.
pub const SOURCE_FOLDERS: [&str; 3] = ["src", "python", "lib"];
/// Folders beside a project's packages that are no part of what it offers.
const TOOLING: &str = "bench benches benchmark benchmarks asv_bench bin build ci demo demos dev devtools dist doc docs docs_src e2e \
    example examples external fixtures fuzz integration misc news node_modules notebooks perf requirements sample samples script \
    scripts site-packages tasks templates test testdata testing tests third_party thirdparty tool tools tutorial tutorials typings \
    vendor venv";

pub fn is_tooling(name: &str) -> bool {
    let name = name.to_ascii_lowercase().replace('-', "_");
    let is_tests =
        ["test_", "tests_"].iter().any(|start| name.starts_with(start)) || name.ends_with("_tests");
    is_tests || name.starts_with('.') || TOOLING.split(' ').any(|word| word.replace('-', "_") == name)
}

pub fn is_identifier(name: &str) -> bool {
    name.starts_with(|first: char| !first.is_numeric())
        && name.chars().all(|letter| letter.is_alphanumeric() || letter == '_')
}

/// The module's name, for a `.py` or `.pyi` file that can be imported.
pub fn module_stem(file_name: &str) -> Option<&str> {
    file_name
        .strip_suffix(".py")
        .or_else(|| file_name.strip_suffix(".pyi"))
        .filter(|stem| is_identifier(stem))
}

/// Whether detection can give another answer after this change.
pub(super) fn may_alter_layout(change: &FileChange) -> bool {
    let name = change.path().rsplit('/').next().unwrap_or_default();
    let same_mode =
        change.old.as_ref().map(|entry| entry.mode) == change.new.as_ref().map(|entry| entry.mode);
    PROJECT_FILES.contains(&name) || (!same_mode && module_stem(name).is_some())
}

/// Leaves out the packages that are inside another.
pub(super) fn outermost(packages: BTreeSet<Package>) -> Vec<Package> {
    let paths: BTreeSet<String> = packages.iter().map(|package| package.path.clone()).collect();
    let is_inner = |path: &str| path.match_indices('/').any(|(at, _)| paths.contains(&path[..at]));
    let mut kept: Vec<Package> = packages.into_iter().filter(|package| !is_inner(&package.path)).collect();
    kept.dedup_by(|a, b| a.path == b.path);
    kept
}

/// The package or module at `path`, or the packages in it if it is a folder such as `src`.
pub fn configured(revision: &Revision<'_>, path: &str) -> Result<Vec<Package>> {
    let Some(entry) = revision.entry(path)? else { return Ok(Vec::new()) };
    let is_package = has_init(&revision.list(&entry)?);
    if entry.is_folder() && !is_package && (entry.path.is_empty() || SOURCE_FOLDERS.contains(&entry.name())) {
        return Finder { revision, project: None }.in_source_folder(&entry, Namespaces::Any, Modules::Any);
    }
    let name = if entry.is_folder() { Some(entry.name()) } else { module_stem(entry.name()) };
    let Some(mut name) = name.map(|name| name.trim_end_matches("-stubs").to_owned()) else {
        return Ok(Vec::new());
    };
    if entry.is_folder() && !holds_python(revision, &entry)? {
        return Ok(Vec::new());
    }
    // A part of a package keeps its whole name.
    let mut below = entry.path.as_str();
    while let Some((folder, _)) = below.rsplit_once('/') {
        let Some(above) = revision.entry(folder)?.filter(|above| !SOURCE_FOLDERS.contains(&above.name()))
        else {
            break;
        };
        if !has_init(&revision.list(&above)?) {
            break;
        }
        (name, below) = (format!("{}.{name}", above.name()), folder);
    }
    Ok(vec![Package { path: entry.path.clone(), name }])
}

/// The packages at the top, and beside every project file.
pub(super) fn detect(revision: &Revision<'_>) -> Result<Vec<Package>> {
    let (mut found, mut pending) = (Vec::new(), vec![revision.root()]);
    while let Some(folder) = pending.pop() {
        let children = revision.list(&folder)?;
        let is_project =
            children.iter().any(|child| child.is_file() && PROJECT_FILES.contains(&child.name()));
        if is_project || folder.path.is_empty() {
            let project = is_project.then(|| project_name(revision, &children)).transpose()?;
            found.extend(Finder { revision, project }.in_project(&folder, &children)?);
        }
        let is_found = |child: &Entry| found.iter().any(|package: &Package| package.path == child.path);
        pending.extend(
            children
                .into_iter()
                .filter(|child| child.is_folder() && !is_tooling(child.name()) && !is_found(child)),
        );
    }
    Ok(found)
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
    /// Beside a project file, its name as a module would spell it. Empty if it states none.
    project: Option<String>,
}

impl Finder<'_> {
    fn in_project(&self, folder: &Entry, children: &[Entry]) -> Result<Vec<Package>> {
        let mut found = self.in_source_folder(folder, Namespaces::Likely, Modules::NamedLikeTheProject)?;
        for child in children.iter().filter(|child| {
            child.is_folder() && SOURCE_FOLDERS.contains(&child.name().to_lowercase().as_str())
        }) {
            let is_src = child.name() == "src" && self.project.is_some();
            let inside = self.in_source_folder(
                child,
                if is_src { Namespaces::Any } else { Namespaces::Likely },
                Modules::NamedLikeTheProject,
            )?;
            if !inside.is_empty() {
                found.extend(inside);
            } else if has_init(&self.revision.list(child)?) {
                found.push(Package { path: child.path.clone(), name: child.name().to_owned() });
            } else if is_src {
                found.extend(self.in_source_folder(child, Namespaces::Any, Modules::Any)?);
            }
        }
        Ok(found)
    }

    fn in_source_folder(
        &self,
        folder: &Entry,
        namespaces: Namespaces,
        modules: Modules,
    ) -> Result<Vec<Package>> {
        let mut found = Vec::new();
        for child in self.revision.list(folder)? {
            let name = if child.is_folder() {
                Some(child.name().trim_end_matches("-stubs"))
            } else {
                module_stem(child.name())
            };
            let Some(name) = name.filter(|name| is_identifier(name)) else { continue };
            let is_project = self.project.as_deref().is_some_and(|project| is_named_like(project, name));
            let is_other = is_tooling(name)
                || SOURCE_FOLDERS.contains(&name.to_lowercase().as_str())
                || matches!(name, "setup" | "conftest" | "__init__");
            let counts = if is_other && !is_project {
                false
            } else if !child.is_folder() {
                is_project || modules == Modules::Any
            } else {
                self.is_package(&child, namespaces, is_project)?
            };
            if counts {
                found.push(Package { path: child.path.clone(), name: name.to_owned() });
            }
        }
        Ok(found)
    }

    fn is_package(&self, folder: &Entry, namespaces: Namespaces, is_project: bool) -> Result<bool> {
        let children = self.revision.list(folder)?;
        // A project of its own has its packages inside it, unless it is a package with a `setup.py` in it.
        if has_init(&children) {
            return Ok(true);
        }
        if children.iter().any(|child| PROJECT_FILES.contains(&child.name())) {
            return Ok(false);
        }
        let starts_the_name =
            |project: &str| project.starts_with(&format!("{}_", folder.name().to_lowercase()));
        match (namespaces, self.project.as_deref()) {
            (Namespaces::Any, _) => holds_python(self.revision, folder),
            (Namespaces::Likely, None) => Ok(false),
            (Namespaces::Likely, Some(project)) if is_project || starts_the_name(project) => {
                holds_python(self.revision, folder)
            }
            (Namespaces::Likely, Some(_)) => {
                let mut inner = children.iter().filter(|child| {
                    child.is_folder() && is_identifier(child.name()) && !is_tooling(child.name())
                });
                let is_regular = |inner: Vec<Entry>| {
                    has_init(&inner) && !inner.iter().any(|child| PROJECT_FILES.contains(&child.name()))
                };
                inner.try_fold(false, |any, child| Ok(any || is_regular(self.revision.list(child)?)))
            }
        }
    }
}

/// `yaml` is named like `pyyaml`, `python-yaml` and `yaml-python`.
fn is_named_like(project: &str, module: &str) -> bool {
    let module = module.to_lowercase();
    let affixes = project.split_once(&module);
    affixes.is_some_and(|affixes| {
        matches!(affixes, ("" | "py" | "py_" | "python_", "") | ("", "py" | "_py" | "_python"))
    })
}

fn has_init(children: &[Entry]) -> bool {
    children.iter().any(|child| module_stem(child.name()) == Some("__init__"))
}

fn holds_python(revision: &Revision<'_>, folder: &Entry) -> Result<bool> {
    let children = revision.list(folder)?;
    let mut inner = children.iter().filter(|child| child.is_folder() && is_identifier(child.name()));
    let here = children.iter().any(|child| module_stem(child.name()).is_some());
    inner.try_fold(here, |any, child| Ok(any || holds_python(revision, child)?))
}

/// From `name = "..."` in the first project file that has it. `setup.py` is searched, never run.
fn project_name(revision: &Revision<'_>, children: &[Entry]) -> Result<String> {
    for file in PROJECT_FILES
        .iter()
        .filter_map(|name| children.iter().find(|child| child.is_file() && child.name() == *name))
    {
        let bytes = revision.read(file)?;
        let Ok(text) = crate::text::decode(&file.path, &bytes) else { continue };
        let name = match file.name() {
            "pyproject.toml" => text.parse::<toml::Table>().ok().and_then(|table| {
                let project = table.get("project").or_else(|| table.get("tool")?.get("poetry"));
                Some(project?.get("name")?.as_str()?.to_owned())
            }),
            "setup.cfg" => text.split_once("[metadata]").and_then(|(_, section)| assigned_name(section)),
            _ => text.rsplit_once("setup(").and_then(|(_, call)| assigned_name(call)),
        };
        if let Some(name) = name {
            return Ok(name.to_lowercase().replace(['-', '.'], "_"));
        }
    }
    Ok(String::new())
}

fn assigned_name(text: &str) -> Option<String> {
    let value = text
        .split([',', '\n'])
        .find_map(|part| part.trim().strip_prefix("name")?.trim_start().strip_prefix(['=', ':']))?;
    Some(value.trim().trim_end_matches(')').trim_matches(['"', '\'']).to_owned())
}
