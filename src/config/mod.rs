//! The policy file's types, and which sources a repository has.

pub mod build;
pub mod coverage;
pub mod detect;
mod document;
pub mod file;
mod glob_index;
mod globs;
pub mod layout;
pub mod moved;
mod outline;
pub mod preset;
mod schema;
pub mod sources;

pub use document::{Document, parse};
pub use glob_index::GlobIndex;
pub use globs::{GlobKind, Globs};
pub use schema::{choices, json_schema};
