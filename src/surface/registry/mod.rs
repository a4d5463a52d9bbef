//! What a library registers with its framework in ordinary source files: operators, kernels, and what must fit them.
//!
//! Such a statement may stand in any file, and often moves. So a [`RegistryFormat`] reads one file at a time, and
//! what the files say is matched by [`Name`].

mod name;
mod revisions;
mod support;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

pub use name::{Name, Namespace};
pub use revisions::{RegistryRevisions, Scope};
pub use support::Support;

use super::ops::{Op, OpFormat, OpText};
use super::{IgnoreEq, Signature, Site};
use crate::error::Result;

/// How one kind of registration is found and read.
pub struct RegistryFormat {
    /// What it reads, for people: `torch.library ops`.
    pub title: &'static str,
    /// The framework's op format, whose types and tables it shares.
    pub ops: &'static OpFormat,
    /// Whether a file at this path may be one of its sources.
    pub is_source: fn(&str) -> bool,
    /// A source that has none of these texts is not read.
    pub markers: &'static [&'static str],
    /// In a tree that has any of these folders, unchanged sources are sought only there.
    pub homes: &'static [&'static str],
    /// How a gradient's kernel is named after the forward one.
    pub gradient_ending: Option<&'static str>,
    /// How a kernel that stands in for another, and that op files do not name, is named after it.
    pub variant_endings: &'static [&'static str],
    /// An error means that the file defines an interface, and that none of it could be read.
    pub read: fn(&OpText<'_>) -> Result<Registry>,
}

/// What some files register.
#[derive(Debug, Clone, Default)]
pub struct Registry {
    pub definitions: Vec<Definition>,
    pub kernels: Vec<Kernel>,
    pub fakes: Vec<Fake>,
    pub calls: Vec<CallSite>,
    pub saved: Vec<Saved>,
    pub unread: Vec<Unread>,
}

/// One op may have several, for different platforms.
#[derive(Debug, Clone, PartialEq)]
pub struct Definition {
    pub name: Name,
    pub op: Op,
    /// The preprocessor's tests around it.
    pub condition: IgnoreEq<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Kernel {
    pub name: Name,
    /// Whose tensors it serves. `None` if it serves every backend.
    pub backend: Option<String>,
    pub types: Types,
    pub site: IgnoreEq<Site>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Types {
    All,
    /// Each in one spelling, such as `float32`.
    Listed(BTreeSet<String>),
}

/// The function that stands for an op while a program is traced.
#[derive(Debug, Clone, PartialEq)]
pub struct Fake {
    pub name: Name,
    pub signature: Signature,
    /// Whether it may be left out where its op is missing.
    pub is_guarded: bool,
    pub site: IgnoreEq<Site>,
}

/// A call of an op from Python.
#[derive(Debug, Clone, PartialEq)]
pub struct CallSite {
    pub name: Name,
    /// If not, it may fit any of the op's overloads.
    pub has_overload: bool,
    /// The function that makes the call, after its class. Empty at the top of a module.
    pub caller: String,
    /// How many it passes by position, and its keywords. `None` with unpacking.
    pub arguments: Option<(usize, BTreeSet<String>)>,
    pub site: IgnoreEq<Site>,
}

/// Something that saved programs have recorded about an op, and need again to be loaded.
#[derive(Debug, Clone, PartialEq)]
pub struct Saved {
    /// As saved programs call the op.
    pub name: Name,
    /// As today's source calls it.
    pub op: String,
    pub kind: SavedKind,
    /// Today's name for it, or the position of a version.
    pub key: String,
    pub value: String,
    pub site: IgnoreEq<Site>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SavedKind {
    /// The name of this kind of thing, such as an `input`.
    Name(&'static str),
    Version,
}

/// A statement, or a whole file, that registers something that cannot be told.
#[derive(Debug, Clone, PartialEq)]
pub struct Unread {
    /// The stem of the op or kernel, if that much is known.
    pub stem: Option<String>,
    pub why: Why,
    /// The same however it is laid out.
    pub spelling: String,
    pub site: IgnoreEq<Site>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Why {
    /// Only a build or a run would work it out.
    Computed,
    InvalidStatement(String),
    InvalidFile(String),
}

impl Registry {
    pub fn extend(&mut self, other: Self) {
        self.definitions.extend(other.definitions);
        self.kernels.extend(other.kernels);
        self.fakes.extend(other.fakes);
        self.calls.extend(other.calls);
        self.saved.extend(other.saved);
        self.unread.extend(other.unread);
    }

    /// Keeps what is about a wanted stem.
    pub fn retain(&mut self, is_wanted: impl Fn(&str) -> bool) {
        self.definitions.retain(|definition| is_wanted(definition.name.stem()));
        self.kernels.retain(|kernel| is_wanted(kernel.name.stem()));
        self.fakes.retain(|fake| is_wanted(fake.name.stem()));
        self.calls.retain(|call| is_wanted(call.name.stem()));
        self.saved.retain(|saved| is_wanted(saved.name.stem()));
        self.unread.retain(|unread| unread.stem.as_deref().is_some_and(&is_wanted));
    }

    pub fn by_stem(&self) -> BTreeMap<String, Self> {
        let mut groups: BTreeMap<String, Self> = BTreeMap::new();
        let Self { definitions, kernels, fakes, calls, saved, unread } = self.clone();
        definitions
            .into_iter()
            .for_each(|item| groups.entry(item.name.stem().to_owned()).or_default().definitions.push(item));
        kernels
            .into_iter()
            .for_each(|item| groups.entry(item.name.stem().to_owned()).or_default().kernels.push(item));
        fakes
            .into_iter()
            .for_each(|item| groups.entry(item.name.stem().to_owned()).or_default().fakes.push(item));
        calls
            .into_iter()
            .for_each(|item| groups.entry(item.name.stem().to_owned()).or_default().calls.push(item));
        saved
            .into_iter()
            .for_each(|item| groups.entry(item.name.stem().to_owned()).or_default().saved.push(item));
        unread.into_iter().for_each(|item| {
            groups.entry(item.stem.clone().unwrap_or_default()).or_default().unread.push(item)
        });
        groups
    }

    /// Whether it offers anything. Calls and fakes alone are only uses.
    pub fn has_interface(&self) -> bool {
        !(self.definitions.is_empty()
            && self.kernels.is_empty()
            && self.saved.is_empty()
            && self.unread.is_empty())
    }

    pub fn definitions_of<'s>(&'s self, name: &Name) -> impl Iterator<Item = &'s Definition> {
        self.definitions.iter().filter(|definition| definition.name.may_be(name))
    }

    pub fn kernels_of<'s>(&'s self, name: &Name) -> impl Iterator<Item = &'s Kernel> {
        self.kernels.iter().filter(|kernel| kernel.name.may_be(name))
    }
}

impl Definition {
    /// Its op, under a whole name.
    pub fn op_called(&self, name: &Name) -> Op {
        let mut op = self.op.clone();
        op.declaration.name = name.to_string();
        op
    }
}

impl fmt::Display for Saved {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let noun = if let SavedKind::Name(noun) = self.kind { noun } else { "version" };
        write!(f, "{noun} {}: {}", self.key, self.value)
    }
}

impl CallSite {
    /// `pkg/filters.py: blur`
    pub fn origin(&self) -> String {
        if self.caller.is_empty() {
            self.site.path.to_string()
        } else {
            format!("{}: {}", self.site.path, self.caller)
        }
    }

    pub fn may_reach(&self, op: &Name) -> bool {
        if self.has_overload { self.name.may_be(op) } else { self.name.may_be_overload(op) }
    }
}

impl fmt::Display for Types {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::All => f.write_str("all types"),
            Self::Listed(types) => f.write_str(&Vec::from_iter(types.iter().map(String::as_str)).join(", ")),
        }
    }
}

impl fmt::Display for Why {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Computed => f.write_str("what it registers cannot be worked out from source"),
            Self::InvalidStatement(reason) | Self::InvalidFile(reason) => f.write_str(reason),
        }
    }
}

impl fmt::Debug for RegistryFormat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.title)
    }
}
