//! Modules that pybind11 or nanobind binds.
//!
//! Such a module is built by ordinary C++ that runs on import, so which class or submodule a `def` belongs to depends
//! on variables and calls. This reader follows that code from `PYBIND11_MODULE` or `NB_MODULE`, and knows only the
//! values that matter: owners, strings, lists, lambdas and `arg`s.
//!
//! | File | Job |
//! |---|---|
//! | `syntax` | Names, template lists and arguments |
//! | `outline` | The functions and variables of one file |
//! | `program` | All files together: which function a name means |
//! | `value` | What an expression stands for |
//! | `walk`, `expression`, `calls` | Following statements, expressions and calls |
//! | `library` | What the two libraries' own functions do |
//! | `form`, `literal`, `operators` | A `def`'s parameters, their defaults, and `py::self + py::self` |
//! | `owners` | The modules and classes so far, with their items |

mod calls;
mod expression;
mod form;
mod library;
mod literal;
mod operators;
mod outline;
mod owners;
mod program;
mod syntax;
mod value;
mod walk;

use super::model::NativeFile;
use super::{Reader, Reading};
use crate::surface::cpp;
use program::{Program, Source};
use walk::Walker;

pub static READER: Reader = Reader {
    is_source: cpp::is_source,
    markers: &[
        "pybind11",
        "PYBIND11_",
        "nanobind",
        "NB_MODULE",
        "py::",
        "nb::",
        "class_<",
        "\"_a,",
        "\"_a)",
        "\"_a =",
    ],
    is_exhaustive: true,
    read,
};

fn read(files: &[NativeFile<'_>]) -> Reading {
    if !files.iter().any(|file| file.text.contains("PYBIND11_MODULE") || file.text.contains("NB_MODULE")) {
        return Reading::default();
    }
    let mut faults = Vec::new();
    let modules = Source::lex_all(files, &mut faults)
        .and_then(|sources| Walker::new(&Program::new(&sources, &mut faults)).modules());
    match modules {
        Ok(modules) => Reading { modules, faults, ..Reading::default() },
        Err(error) => Reading::of_shared_fault(files, &error),
    }
}
