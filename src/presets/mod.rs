//! What is particular to each framework. The rest of the core names none, and reaches them only through [`ALL`].

use crate::config::layout::Package;
use crate::error::Result;
use crate::git::Revision;
use crate::surface::ops::OpFormat;
use crate::surface::python::Profile;
use crate::surface::registry::RegistryFormat;

/// Declares each folder as a module, and lists its `PRESET`.
macro_rules! presets {
    ($($folder:ident),*) => {
        $(pub mod $folder;)*

        pub static ALL: &[&Preset] = &[$(&$folder::PRESET),*];
    };
}

presets!(paddle, pytorch);

/// What `sources.preset` takes to switch every preset off.
pub const NONE: &str = "none";

#[derive(Debug)]
pub struct Preset {
    /// Its first name is the preset's too.
    pub ops: &'static OpFormat,
    /// `None` where the framework's Python is like any other package.
    pub python: Option<PythonPreset>,
    /// What libraries register with it in their source files.
    pub registries: &'static [&'static RegistryFormat],
    /// A whole policy for the framework's own repository, which `init` offers there.
    pub policy: Option<&'static str>,
}

#[derive(Debug)]
pub struct PythonPreset {
    /// The name that its package is imported by.
    pub package: &'static str,
    /// Where a checkout has that package. With the op files in their usual places, it is the only Python source.
    pub path: &'static str,
    /// Files and folders of the package. Any of them tells it from another package of the same name.
    pub signs: &'static [&'static str],
    pub profile: &'static Profile,
}

/// The preset, or the op format, that the policy calls `name`.
pub fn find(name: &str) -> Option<&'static Preset> {
    ALL.iter().copied().find(|preset| preset.ops.names.contains(&name))
}

pub fn names() -> impl Iterator<Item = &'static str> {
    ALL.iter().map(|preset| preset.ops.name())
}

/// The preset whose Python package has this name, or holds what has it.
pub fn of_name(dotted: &str) -> Option<&'static Preset> {
    let root = dotted.split('.').next();
    ALL.iter().copied().find(|preset| preset.python.as_ref().map(|python| python.package) == root)
}

/// The preset that a package shows itself to be, by its name and its files.
pub fn of_package(revision: &Revision<'_>, package: &Package) -> Result<Option<&'static Preset>> {
    let Some(preset) = of_name(&package.name) else { return Ok(None) };
    let top = package.whole().unwrap_or_else(|| package.clone());
    for sign in preset.python.iter().flat_map(|python| python.signs) {
        if revision.entry(&format!("{}/{sign}", top.path))?.is_some() {
            return Ok(Some(preset));
        }
    }
    Ok(None)
}
