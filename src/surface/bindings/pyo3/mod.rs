//! Rust modules that are bound with PyO3.
//!
//! `parse` gives syntax trees, `macros` expands them,
//! `index` finds what they define, and `registrations` follows each `#[pymodule]` to what it
//! adds. `modules`, `classes` and `functions` say what Python sees of that.

mod attributes;
mod classes;
mod defaults;
mod functions;
mod index;
mod macros;
mod manifests;
mod modules;
mod parse;
mod registrations;

use super::model::NativeFile;
use super::{Reader, Reading};
use index::Index;
use macros::Macros;
use manifests::Manifests;

pub static READER: Reader = Reader {
    is_source: |path| path.ends_with(".rs") || manifests::is_manifest(path),
    markers: &["pyo3", "pyclass", "pyfunction", "pymethods", "pymodule", "PyModule"],
    is_exhaustive: true,
    read,
};

fn read(files: &[NativeFile<'_>]) -> Reading {
    let (mut reading, mut trees) = (Reading::default(), Vec::new());
    for file in files.iter().filter(|file| !manifests::is_manifest(file.path)) {
        match parse::file(file) {
            Ok(tree) => trees.push((file.path, tree)),
            Err(error) => reading.faults.push(error),
        }
    }
    let manifests = Manifests::new(files);
    let macros = Macros::expand(&mut trees, &manifests);
    match modules::all(&Index::new(&trees, &manifests), &macros) {
        Ok(modules) => reading.modules = modules,
        Err(error) => reading.faults.extend(trees.iter().map(|(path, _)| error.clone().in_file(*path))),
    }
    // The lexer keeps each text for the thread's lifetime, to give positions.
    proc_macro2::extra::invalidate_current_thread_spans();
    reading
}
