//! The policy file's types, and the Python packages of a tree.

pub mod build;
mod document;
pub mod file;
mod glob_index;
mod globs;
pub mod layout;
mod outline;
pub mod public;
mod schema;
pub mod sources;

pub use document::{Document, parse};
pub use glob_index::GlobIndex;
pub use globs::{GlobKind, Globs};
pub use schema::{choices, json_schema};
