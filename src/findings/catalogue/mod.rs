//! Every rule, with its explanation beside it. `opgate explain` and `docs/rules.md` are made from this.

use std::fmt;

/// Declares a family's rules, and `ALL`, which lists them.
macro_rules! rules {
    (@witness) => { super::Witness::IsAffected };
    (@witness $witness:ident) => { super::Witness::$witness };
    ($family:ident; $($name:ident $id:literal $class:ident $(($witness:ident))? { $($field:ident: $text:literal),+ $(,)? })*) => {
        $(pub const $name: super::Rule = &super::RuleInfo { id: $id, family: super::Family::$family, class: super::Class::$class, witness: rules!(@witness $($witness)?), $($field: $text),+ };)*
        pub(super) const ALL: &[super::Rule] = &[$($name),*];
    };
}

pub mod api;
pub mod drift;
pub mod kernel;
pub mod op;
pub mod package;
pub mod source;
pub mod tensor;

pub type Rule = &'static RuleInfo;

#[derive(Debug, PartialEq, Eq)]
pub struct RuleInfo {
    /// Subject first, then event.
    pub id: &'static str,
    pub family: Family,
    pub class: Class,
    pub witness: Witness,
    pub meaning: &'static str,
    /// An example, before and after.
    pub before: &'static str,
    pub after: &'static str,
    /// The way out.
    pub help: &'static str,
}

/// What becomes of the call that a finding gives as its witness.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Witness {
    Fails,
    /// It may still run, as it does with a new default.
    IsAffected,
}

/// What a rule is about.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Family {
    Api,
    Op,
    Kernel,
    Drift,
    Package,
    Source,
    Tensor,
}

/// In order of gravity.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Class {
    Breaking,
    Drift,
    Unverified,
    Data,
    Compatible,
    Typing,
    Docs,
    Internal,
}

impl Class {
    pub const ALL: [Self; 8] = [
        Self::Breaking,
        Self::Drift,
        Self::Unverified,
        Self::Data,
        Self::Compatible,
        Self::Typing,
        Self::Docs,
        Self::Internal,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Breaking => "breaking",
            Self::Drift => "drift",
            Self::Unverified => "unverified",
            Self::Data => "data",
            Self::Compatible => "compatible",
            Self::Typing => "typing",
            Self::Docs => "docs",
            Self::Internal => "internal",
        }
    }

    pub fn meaning(self) -> &'static str {
        match self {
            Self::Breaking => "A call that worked now fails or behaves differently.",
            Self::Drift => "An operator and its Python function disagree in a way they did not before.",
            Self::Unverified => "Something public changed and cannot be worked out from source.",
            Self::Data => "A tracked tensor file changed.",
            Self::Compatible => "Additions, new optional parameters and deprecations.",
            Self::Typing => "Annotations or overloads changed.",
            Self::Docs => "A docstring changed.",
            Self::Internal => "An operator's kernel, shape inference or gradient changed.",
        }
    }

    /// Whether the built-in `interface` rule asks for approval of it.
    pub fn needs_approval(self) -> bool {
        matches!(self, Self::Breaking | Self::Drift | Self::Unverified)
    }
}

impl fmt::Display for Class {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

pub fn all() -> impl Iterator<Item = Rule> {
    [api::ALL, op::ALL, kernel::ALL, drift::ALL, package::ALL, source::ALL, tensor::ALL]
        .into_iter()
        .flatten()
        .copied()
}

pub fn find(id: &str) -> Option<Rule> {
    all().find(|rule| rule.id == id)
}
