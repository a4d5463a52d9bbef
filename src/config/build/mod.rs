//! What a Python project's own files say that its wheel holds. Nothing is run, so what they compute is unknown.
//!
//! Paths here are as they were written: they start at the project's folder.

mod extensions;
mod offer;
mod pyproject;
mod setup_cfg;
mod setup_py;
mod setuptools;

pub use offer::{EntryPoint, Offer, PythonVersion, normalized};
pub use setuptools::Setting;

use crate::error::Result;
use crate::git::{Entry, Revision};
use crate::text;

pub const PROJECT_FILES: [&str; 3] = ["pyproject.toml", "setup.cfg", "setup.py"];
/// It holds settings, but makes no project by itself.
pub const HATCH_FILE: &str = "hatch.toml";

#[derive(Debug, Clone, Default)]
pub struct BuildSettings {
    /// The distribution's name.
    pub name: Option<String>,
    pub version: Option<String>,
    /// The minor version of the oldest Python 3 that it supports, if it says.
    pub oldest_python: Option<u8>,
    pub offer: Offer,
    pub contents: Vec<Content>,
    /// What it holds besides. These do not take the place of a backend's default, as `contents` do.
    pub additions: Vec<Content>,
    /// Whether the wheel may hold more than `contents`, because a setting is computed.
    pub is_partial: bool,
    /// Whether `contents` are all written out in the settings, so neither computed nor a backend's default.
    pub is_explicit: bool,
    /// Patterns of dotted names, where the build takes each subpackage only if one of them matches it.
    pub listed_packages: Option<Vec<String>>,
    /// Globs of files that the wheel leaves out. A later one with `!` takes files back.
    pub excluded_paths: Vec<String>,
    /// Globs of the folders of the other projects in its workspace.
    pub members: Vec<String>,
    /// Whether it says that it is never built as a package.
    pub is_virtual: bool,
    /// Whether `pyproject.toml` says how it is built.
    pub has_build_system: bool,
    /// The dotted names of the compiled modules that it is seen to build.
    pub extensions: Vec<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Content {
    /// A folder or a file, and the dotted name that it is imported by.
    At {
        path: String,
        name: String,
    },
    /// The package or module of this dotted name, in the project's folder or else under `src`.
    Named(String),
    Search(Search),
}

/// The packages that a folder holds.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Search {
    pub folder: String,
    /// Patterns of dotted names. With none, every package is included.
    pub include: Vec<String>,
    pub exclude: Vec<String>,
    /// Whether a folder without `__init__.py` counts.
    pub takes_namespaces: bool,
    /// Whether a single `.py` file counts.
    pub takes_modules: bool,
}

impl Search {
    fn everything_in(folder: &str) -> Self {
        Self { folder: folder.to_owned(), takes_namespaces: true, takes_modules: true, ..Self::default() }
    }
}

impl BuildSettings {
    /// `None` unless a project file is among a folder's `children`. A file that cannot be parsed says nothing.
    pub fn read(revision: &Revision<'_>, children: &[Entry]) -> Result<Option<Self>> {
        let file = |name: &str| children.iter().find(|child| child.is_file() && child.name() == name);
        let files = PROJECT_FILES.map(file);
        if files.iter().all(Option::is_none) {
            return Ok(None);
        }
        let [pyproject, cfg, script] = files.map(|file| text_of(revision, file));
        let pyproject = pyproject::Pyproject::parse(&pyproject?, &text_of(revision, file(HATCH_FILE))?);
        let script = script?;
        // Where several files state one setting, setuptools takes the first of these.
        let setup = pyproject.setuptools().or(setup_py::read(&script)).or(setup_cfg::read(&cfg?));
        let mut settings = pyproject.settings(&setup);
        if settings.extensions.is_empty() && pyproject.uses_maturin() {
            let of_crate = extensions::of_crate(&text_of(revision, file("Cargo.toml"))?);
            settings.extensions.extend(of_crate.or(settings.name.as_deref().map(module_name)));
        }
        settings.extensions.extend(extensions::of_script(&script));
        Ok(Some(settings))
    }
}

fn text_of(revision: &Revision<'_>, file: Option<&Entry>) -> Result<String> {
    let Some(file) = file else { return Ok(String::new()) };
    if text::check_size(&file.path, revision.size(file)?).is_err() {
        return Ok(String::new());
    }
    // Only names and paths are read, so an author's name in another encoding does no harm.
    Ok(String::from_utf8_lossy(&revision.read(file)?).trim_start_matches('\u{feff}').to_owned())
}

/// `./src/pkg/` as `src/pkg`.
fn tidy(path: &str) -> String {
    path.split('/').filter(|part| !matches!(*part, "" | ".")).collect::<Vec<_>>().join("/")
}

fn join(folder: &str, path: &str) -> String {
    tidy(&format!("{folder}/{path}"))
}

/// The name that a distribution gives to its package by default.
pub fn module_name(distribution: &str) -> String {
    distribution.replace(['-', '.'], "_")
}
