//! The name of a registered op or kernel, whose namespace may be known only to the build.

use std::fmt;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Name {
    /// `blur`, or with an overload, `blur.out`.
    pub local: String,
    pub namespace: Namespace,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Namespace {
    /// Empty where the framework has none.
    Known(String),
    /// All that is known is how it ends, which may be nothing.
    EndingIn(String),
}

impl Namespace {
    pub const UNKNOWN: Self = Self::EndingIn(String::new());

    fn may_be(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Known(own), Self::Known(other)) => own == other,
            (Self::Known(whole), Self::EndingIn(end)) | (Self::EndingIn(end), Self::Known(whole)) => {
                whole.ends_with(end)
            }
            (Self::EndingIn(own), Self::EndingIn(other)) => {
                own == other || own.is_empty() || other.is_empty()
            }
        }
    }
}

impl Name {
    /// Of a framework with no namespaces.
    pub fn plain(local: &str) -> Self {
        Self { local: local.to_owned(), namespace: Namespace::Known(String::new()) }
    }

    /// `written` may name its own namespace, as in `acme::blur`.
    pub fn within(namespace: &Namespace, written: &str) -> Self {
        match written.rsplit_once("::") {
            Some((own, local)) => {
                Self { local: local.to_owned(), namespace: Namespace::Known(own.to_owned()) }
            }
            None => Self { local: written.to_owned(), namespace: namespace.clone() },
        }
    }

    /// Without namespace and overload.
    pub fn stem(&self) -> &str {
        self.local.split('.').next().unwrap_or_default()
    }

    pub fn may_be(&self, other: &Self) -> bool {
        self.local == other.local && self.namespace.may_be(&other.namespace)
    }

    /// Whether the two may be overloads of one op.
    pub fn may_be_overload(&self, other: &Self) -> bool {
        self.stem() == other.stem() && self.namespace.may_be(&other.namespace)
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.namespace {
            Namespace::Known(namespace) if !namespace.is_empty() => write!(f, "{namespace}::{}", self.local),
            _ => f.write_str(&self.local),
        }
    }
}
