//! What the name of a file or folder says about it.

use crate::error::Result;
use crate::git::{Entry, Revision};

/// Folders that hold packages without being part of their names.
pub const SOURCE_FOLDERS: [&str; 3] = ["src", "python", "lib"];

const NEVER_OFFERED: &str = "3rd_party 3rdparty _vendor _vendored asv_bench bench benches benchmark benchmarks build demo demos dist doc docs \
    docs_src e2e example examples extern external fixture fixtures fuzz node_modules notebooks sample samples site_packages \
    test test_data testdata tests third_party thirdparty tutorial tutorials vendor vendored vendors venv";
const USUALLY_TOOLING: &str = "bin ci dev devtools integration misc news perf requirements script scripts tasks templates testing tool tools typings";

/// What a folder is likely to be for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    Library,
    /// It serves the project's developers, unless the build says that it ships: `tools`, `testing`.
    Tooling,
    /// Tests, examples, docs and other people's code. These are no interface even when they ship.
    NeverOffered,
}

impl Purpose {
    pub fn of(name: &str) -> Self {
        let name = name.to_ascii_lowercase().replace('-', "_");
        // As in `__fixtures__` and `__tests__`.
        let name = name.strip_prefix("__").and_then(|rest| rest.strip_suffix("__")).unwrap_or(&name);
        let is_among = |words: &str| words.split_whitespace().any(|word| word == name);
        let has_ending = |endings: &[&str]| endings.iter().any(|ending| name.ends_with(ending));
        if name.starts_with('.')
            || is_among(NEVER_OFFERED)
            || has_ending(&["_example", "_examples", "_fixtures"])
        {
            return Self::NeverOffered;
        }
        let is_about_tests =
            name.starts_with("test_") || name.starts_with("tests_") || name.ends_with("_tests");
        if is_about_tests || is_among(USUALLY_TOOLING) { Self::Tooling } else { Self::Library }
    }
}

/// Whether a folder of this name is neither for the project's developers nor other people's code.
pub fn may_hold_a_library(name: &str) -> bool {
    Purpose::of(name) == Purpose::Library
}

/// Whether a name that is otherwise never offered may be that of a distribution, as in `packages/build`.
pub(super) fn may_be_a_product(name: &str) -> bool {
    matches!(name, "build" | "dist" | "fuzz")
}

/// Whether a package such as `tools` is what its project is about, as in `acme-tools` or in `packages/tools`.
pub(super) fn is_the_product(project: &str, folder: &Entry, module: &str) -> bool {
    let is_last_word = project.to_lowercase().rsplit(['-', '_', '.']).next() == Some(module);
    (Purpose::of(module) == Purpose::Tooling || may_be_a_product(module))
        && (is_last_word || folder.name() == module)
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

/// The name that a folder or a file would be imported by.
pub(super) fn import_name(entry: &Entry) -> Option<&str> {
    let folder_name = Some(entry.name().trim_end_matches("-stubs")).filter(|name| is_identifier(name));
    if entry.is_file() { module_stem(entry.name()) } else { module_stem(entry.name()).or(folder_name) }
}

/// The files beside a project's packages that are for building and testing it.
pub(super) fn is_build_script(module: &str) -> bool {
    matches!(module, "setup" | "conftest" | "noxfile" | "__init__")
}

/// `yaml` is named like `pyyaml`, `python-yaml` and `yaml-python`.
pub(super) fn is_named_like(project: &str, module: &str) -> bool {
    let (project, module) = (project.to_lowercase().replace(['-', '.'], "_"), module.to_lowercase());
    project.split_once(&module).is_some_and(|affixes| {
        matches!(affixes, ("" | "py" | "py_" | "python_", "") | ("", "py" | "_py" | "_python"))
    })
}

pub(super) fn has_init(children: &[Entry]) -> bool {
    children.iter().any(|child| module_stem(child.name()) == Some("__init__"))
}

/// Whether an entry is a module, or a folder with one at any depth.
pub(super) fn holds_python(revision: &Revision<'_>, entry: &Entry) -> Result<bool> {
    let mut pending = vec![entry.clone()];
    while let Some(entry) = pending.pop() {
        if !entry.is_folder() && module_stem(entry.name()).is_some() {
            return Ok(true);
        }
        let mut children = revision.list(&entry)?;
        children.retain(|child| !child.is_folder() || is_identifier(child.name()));
        // Files are looked at first.
        children.sort_by_key(|child| !child.is_folder());
        pending.extend(children);
    }
    Ok(false)
}
