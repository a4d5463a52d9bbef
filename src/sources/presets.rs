//! Which presets hold in a repository. They are chosen here, once, and the rest of the core is given only their data.

use crate::config::layout::Package;
use crate::config::sources::SourceSettings;
use crate::error::Result;
use crate::git::Revision;
use crate::presets::{self, Preset};
use crate::surface::api::{NativeBinding, root};
use crate::surface::ops::OpFile;
use crate::surface::python::Settings;
use crate::surface::registry::RegistryFormat;

use super::Sources;
use super::coverage::Coverage;

/// The presets that detection may choose from.
pub(super) fn allowed(settings: &SourceSettings) -> Vec<&'static Preset> {
    match &settings.preset {
        Some(name) => Vec::from_iter(presets::find(name)),
        None => presets::ALL.to_vec(),
    }
}

/// A tree with one framework's op files registers nothing with another. `ops: []` says that there are no ops at all.
pub(super) fn registries(op_files: &[OpFile], settings: &SourceSettings) -> Vec<&'static RegistryFormat> {
    let has_its_files = |preset: &Preset| op_files.iter().any(|file| file.table.format == preset.ops);
    let has_none = settings.ops.as_ref().is_some_and(Vec::is_empty);
    let presets = allowed(settings)
        .into_iter()
        .filter(|preset| !has_none && (op_files.is_empty() || has_its_files(preset)));
    presets.flat_map(|preset| preset.registries).copied().collect()
}

/// The preset whose conventions a package follows: the policy's, or else the one whose name and files it has.
pub(super) fn of_package(
    revision: &Revision<'_>,
    package: &Package,
    coverage: &Coverage,
    settings: &SourceSettings,
) -> Result<Option<&'static Preset>> {
    if let Some(name) = &settings.preset {
        return Ok(presets::find(name));
    }
    let has_its_ops = |preset: &&Preset| coverage.op_files.iter().any(|file| file.table.format == preset.ops);
    match presets::of_name(&package.name).filter(has_its_ops) {
        Some(preset) => Ok(Some(preset)),
        None => presets::of_package(revision, package),
    }
}

impl Sources {
    /// Some packages alone, with the presets that they show themselves to be.
    pub fn of_packages(revision: &Revision<'_>, packages: Vec<Package>) -> Result<Self> {
        let (mut coverage, settings) =
            (Coverage { packages, ..Coverage::default() }, SourceSettings::default());
        coverage.choose_presets(revision, &settings)?;
        Ok(Self::join(&coverage, &coverage, &settings))
    }

    /// Gives a package, and the reader as a whole, a preset's conventions.
    pub(super) fn apply(&mut self, package: Option<&str>, preset: &'static Preset) {
        if let Some((package, python)) = package.zip(preset.python.as_ref()) {
            self.python.profiles.insert(root(package).to_owned(), python.profile);
        }
        if !self.formats.contains(&preset.ops) {
            self.formats.push(preset.ops);
            self.python.op_modules.extend(preset.ops.op_module);
        }
    }

    /// For when the Python side comes from specs. Those have only names to tell a framework by.
    pub fn use_specs(&mut self) {
        self.packages.clear();
        self.context.clear();
        self.dropped.packages.clear();
        self.python = Settings { profiles: Default::default(), ..std::mem::take(&mut self.python) };
        for &preset in presets::ALL {
            if let Some(python) = &preset.python {
                self.apply(Some(python.package), preset);
            }
        }
    }

    /// The Python names that a revision's build gives to ops.
    pub fn native_bindings(&self, revision: &Revision<'_>) -> Result<Vec<NativeBinding>> {
        let mut bindings = Vec::new();
        for file in self.formats.iter().filter_map(|format| format.bindings.as_ref()) {
            if let Some(entry) = revision.entry(file.path)? {
                bindings.extend((file.read)(file.path, &revision.read_text(&entry)?)?);
            }
        }
        Ok(bindings)
    }
}
