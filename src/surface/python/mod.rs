//! A Python package's public API, read from source. Nothing is built, imported or run.
//!
//! `statements` summarises each file alone. `resolve` follows names across summaries, `objects` describes what it finds,
//! and `lazy` decides which files and names a change can have affected.

mod annotation;
mod body;
mod branches;
mod chain;
mod classes;
mod definitions;
mod effects;
mod evaluate;
mod exports;
mod files;
mod functional;
mod functions;
mod hierarchy;
mod imports;
mod lazy;
mod listing;
mod location;
mod memo;
mod objects;
mod operations;
mod paddle;
mod records;
mod resolve;
mod revisions;
mod statements;
mod summary;
mod target;
mod term;
mod whole;

use std::collections::BTreeMap;

pub use annotation::{annotation_of_repr, value_of_repr};
pub use location::{gated_module, is_paddle};
pub use revisions::{PythonRevisions, Unreadable};
pub use whole::{ModuleExports, Python};

use super::ops::python_info::NativeBinding;
use crate::config::sources::AliasShape;

/// What the reader is told from outside the package.
#[derive(Debug, Clone, Copy)]
pub struct Settings<'a> {
    pub alias_decorators: &'a BTreeMap<String, AliasShape>,
    pub native: &'a [NativeBinding],
}

impl Default for Settings<'_> {
    fn default() -> Self {
        static NONE: BTreeMap<String, AliasShape> = BTreeMap::new();
        Self { alias_decorators: &NONE, native: &[] }
    }
}
