//! Which crate a file is in, and which PyO3 that crate is built with.

use std::collections::BTreeMap;

use toml::{Table, Value};

use crate::surface::bindings::model::NativeFile;

/// From this minor version on, a trailing `Option<T>` parameter is required unless a signature gives it a default.
const REQUIRES_OPTIONS: u32 = 24;

pub fn is_manifest(path: &str) -> bool {
    path.rsplit('/').next() == Some("Cargo.toml")
}

/// By its folder, the version of PyO3 that each manifest states, as its first two numbers.
pub struct Manifests<'a>(BTreeMap<&'a str, Option<(u32, u32)>>);

impl<'a> Manifests<'a> {
    pub fn new(files: &[NativeFile<'a>]) -> Self {
        let manifests = files.iter().filter(|file| is_manifest(file.path));
        Self(
            manifests
                .map(|file| (folders(file.path).next().unwrap_or_default(), version(file.text)))
                .collect(),
        )
    }

    /// The folder of the nearest manifest, or else the one above `src`.
    pub fn crate_of<'p>(&self, path: &'p str) -> &'p str {
        let above_sources = || path.find("/src/").map_or("", |end| &path[..end]);
        folders(path).find(|folder| self.0.contains_key(folder)).unwrap_or_else(above_sources)
    }

    /// Whether trailing `Option<T>` parameters default to `None`. A workspace's manifest may have the version.
    pub fn has_implicit_defaults(&self, path: &str) -> bool {
        folders(path)
            .find_map(|folder| *self.0.get(folder)?)
            .is_some_and(|version| version < (0, REQUIRES_OPTIONS))
    }
}

/// Those that a file is in, from the nearest.
fn folders(path: &str) -> impl Iterator<Item = &str> {
    path.rmatch_indices('/').map(|(end, _)| &path[..end]).chain([""])
}

fn version(manifest: &str) -> Option<(u32, u32)> {
    let top = Value::Table(manifest.parse::<Table>().ok()?);
    let stated = [Some(&top), top.get("workspace")].into_iter().find_map(|table| {
        let dependency = table?.get("dependencies")?.get("pyo3")?;
        dependency.get("version").unwrap_or(dependency).as_str()
    })?;
    let mut numbers =
        stated.split(|letter: char| !letter.is_ascii_digit()).filter_map(|part| part.parse().ok());
    Some((numbers.next()?, numbers.next()?))
}
