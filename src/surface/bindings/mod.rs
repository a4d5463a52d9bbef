//! Modules that are written in another language, read from their source.
//!
//! Each tool has one [`Reader`] in [`READERS`]. [`Search`] finds the files that a reader asks for, and the Python
//! reader places the modules that it gives in their packages.

pub mod cython;
pub mod method_table;
pub mod model;
pub mod pybind;
pub mod pyo3;
mod search;
mod translation;

pub use search::Search;
pub use translation::{Origins, Translation};

use crate::error::Error;
use model::{NativeFile, NativeModule};

pub static READERS: &[&Reader] = &[&cython::READER, &pyo3::READER, &pybind::READER, &method_table::READER];

/// How one tool's bindings are found and read.
pub struct Reader {
    /// Whether a file at this path may be one of its sources.
    pub is_source: fn(&str) -> bool,
    /// A source that has none of these texts is not given to it, and a change to such a file reads nothing else.
    pub markers: &'static [&'static str],
    /// Whether it sees every name of a module, or else says so with `ItemKind::Computed`. If not, a name that it has
    /// not seen may exist all the same, and the module's stub may describe it.
    pub is_exhaustive: bool,
    /// It is given all such files of one revision, by path, other than tests, examples and vendored code.
    pub read: fn(&[NativeFile<'_>]) -> Reading,
}

/// What one reader finds in one revision.
#[derive(Debug, Clone, Default)]
pub struct Reading {
    pub modules: Vec<NativeModule>,
    /// The modules whose language is close enough to Python to be rewritten as Python.
    pub translations: Vec<Translation>,
    /// Each names a file that could not be read.
    pub faults: Vec<Error>,
    /// Each names a file that only the build can read. That hides nothing of the other files.
    pub templates: Vec<Error>,
}

impl Reading {
    /// For a fault in following several files together. A change to any of them is then out of sight.
    fn of_shared_fault(files: &[NativeFile<'_>], error: &Error) -> Self {
        let fault = |file: &NativeFile<'_>| match &error.location {
            Some(location) if location.path != file.path => {
                Error::new(format!("in {}, {}", location.path, error.message)).in_file(file.path)
            }
            _ => error.clone(),
        };
        Self { faults: files.iter().map(fault).collect(), ..Self::default() }
    }
}
