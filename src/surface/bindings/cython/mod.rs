//! Cython modules, rewritten as Python with the same interface.
//!
//! `scanner` splits a file into statements, `declarations` takes C declarations apart, and `translate` writes what
//! Python can see of them.

mod declarations;
mod functions;
mod scanner;
mod translate;
mod writer;

pub use functions::refuses_more;

use std::collections::BTreeMap;

use super::model::NativeFile;
use super::{Reader, Reading};
use crate::error::Error;
use scanner::Source;

const ENDINGS: [&str; 3] = [".pyx", ".pxi", ".pxd"];
/// The build fills these in with Tempita.
const TEMPLATE_ENDINGS: [&str; 4] = [".pyx.in", ".pxi.in", ".pyx.tp", ".pxi.tp"];

pub static READER: Reader = Reader {
    is_source: |path| ENDINGS.iter().any(|ending| path.ends_with(ending)) || is_template(path),
    markers: &[""],
    is_exhaustive: true,
    read,
};

fn is_template(path: &str) -> bool {
    TEMPLATE_ENDINGS.iter().any(|ending| path.ends_with(ending))
}

fn read(files: &[NativeFile<'_>]) -> Reading {
    let mut reading = Reading::default();
    let mut sources = BTreeMap::new();
    for file in files {
        if !is_template(file.path) {
            sources.insert(file.path, Source::scan(*file));
        } else if defines_something(file.text) {
            reading
                .templates
                .push(Error::new("it is a template, which the build fills in").in_file(file.path));
        }
    }
    for path in sources.keys().filter(|path| path.ends_with(".pyx")) {
        let (translation, used) = translate::module(path, &sources);
        match translation {
            Ok(translation) => reading.translations.push(translation),
            Err(error) => reading.faults.extend(used.into_iter().map(|part| fault_in(part, &error))),
        }
    }
    reading
}

fn defines_something(template: &str) -> bool {
    let starts = ["def ", "cpdef ", "class ", "cdef class "];
    template.lines().any(|line| starts.iter().any(|start| line.trim_start().starts_with(start)))
}

/// A fault in one file of a module hides what a change to any of its other files does.
fn fault_in(path: &str, error: &Error) -> Error {
    if error.location.as_ref().is_some_and(|location| location.path == path) {
        return error.clone();
    }
    Error::new(format!("its module has a fault at {error}")).in_file(path)
}
