//! What changed for callers between two revisions.

pub mod catalogue;
mod finding;
pub mod tensors;

pub use catalogue::{Class, Rule};
pub use finding::{Finding, Fingerprint, Place, Side};

use std::path::Path;

use crate::config::sources::SourceSettings;
use crate::error::Result;
use crate::git::{FileChange, Revision};

/// Two revisions and what to read of them.
#[derive(Clone, Copy)]
pub struct Comparison<'a> {
    pub base: &'a Revision<'a>,
    pub head: &'a Revision<'a>,
    /// As [`crate::git::changes`] gives them.
    pub changes: &'a [FileChange],
    pub settings: &'a SourceSettings,
    /// When given, the Python side comes from these instead of the source.
    pub specs: Option<SpecFiles<'a>>,
}

/// The `API.spec` files of both sides.
#[derive(Debug, Clone, Copy)]
pub struct SpecFiles<'a> {
    pub base: &'a Path,
    pub head: &'a Path,
}

#[derive(Debug, Clone, Default)]
pub struct Findings {
    /// What was read, for people: `python: src/pkg`. Empty when the repository has no source.
    pub sources: Vec<String>,
    /// Gravest class first, then by place.
    pub findings: Vec<Finding>,
}

pub fn compare(comparison: Comparison<'_>) -> Result<Findings> {
    let sources = comparison.settings.tensors.iter().map(|glob| format!("tensors: {glob}")).collect();
    Ok(Findings { sources, findings: tensors::compare(&comparison)? })
}
