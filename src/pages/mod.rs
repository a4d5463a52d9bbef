//! Which Python names a repository's API pages name. Nothing is built or run, and no name is resolved.
//!
//! [`Pages::read`] reads a revision, and [`differ`] says whether a change alters what it would give.
//!
//! There are two steps. Each file is first parsed alone into an `Outline`, which is cached by the file's content.
//! The outlines are then read together, since a page depends on its `conf.py` and on the files that it includes.
//!
//! Where a page leaves room for doubt, it is taken to name more: a name that is left out lets a break pass.

mod difference;
mod doc_builder;
mod files;
mod generators;
mod lines;
mod load;
mod markdown;
mod mkdocs;
mod outline;
mod site;
mod sphinx;

pub use difference::differ;

use crate::error::{Error, Result};
use crate::git::Revision;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Pages {
    /// In the order of their paths and lines.
    pub mentions: Vec<Mention>,
    /// Pages and settings that could not be read, and directives whose target cannot be known.
    pub faults: Vec<Error>,
}

/// One place where a page names an object.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Mention {
    /// The dotted names that it may mean, best first. There is at least one.
    pub names: Vec<String>,
    /// Whether a name may start inside its package, as in Hugging Face's pages.
    pub may_omit_package: bool,
    pub covers: Covers,
    pub path: String,
    pub line: u32,
}

/// How much of an object a mention declares. Lists are sorted.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Covers {
    /// The object and all its members. For a module, its names but not its submodules.
    Members,
    /// The object and only these members.
    Listed(Vec<String>),
    /// As `Members`, without these.
    AllBut(Vec<String>),
    /// The object and everything below it. An empty name means every package.
    Tree,
}

impl Pages {
    /// Fails only if git does. A file that cannot be understood is among the `faults`.
    pub fn read(revision: &Revision<'_>) -> Result<Self> {
        let _stage = tracing::info_span!("pages").entered();
        site::read(revision)
    }
}

impl Covers {
    fn listed(names: impl IntoIterator<Item = String>) -> Self {
        Self::Listed(sorted(names))
    }

    fn all_but(names: impl IntoIterator<Item = String>) -> Self {
        let names = sorted(names);
        if names.is_empty() { Self::Members } else { Self::AllBut(names) }
    }
}

fn sorted(names: impl IntoIterator<Item = String>) -> Vec<String> {
    let mut names: Vec<String> = names.into_iter().collect();
    names.sort();
    names.dedup();
    names
}
