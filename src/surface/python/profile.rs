//! The seam for a framework's Python conventions, and all else that the reader is told from outside a package.

use std::collections::BTreeMap;

use crate::config::public::Public;
use crate::config::sources::{AliasDecorator, AliasShape};
use crate::surface::Environments;
use crate::surface::api::{NativeBinding, root, with_owners};

/// The oldest minor version of Python 3 that a package is taken to support, where its build does not say.
const OLDEST_PYTHON: u8 = 10;

/// Stands in the focus for all that is patched onto the native `Tensor`. Its own name is in nearly every file.
pub const NATIVE_TENSOR: &str = "<native Tensor>";

/// The private module that a profile's `method_tables` are read as. Its one class is called [`NATIVE_TENSOR`].
pub const METHOD_TABLES: &str = "_method_tables";

/// How one package is read. Module names and paths start inside the package.
#[derive(Debug, PartialEq)]
pub struct Profile {
    pub exports: Exports,
    /// Whether what a constructor assigns to `self` is public.
    pub has_instance_attributes: bool,
    /// Whether new parameters go before a trailing `name=None`, which nobody passes by position.
    pub has_trailing_name: bool,
    /// Files that the build generates. A checkout has none, so they are left out of a wheel too.
    pub generated_files: &'static [&'static str],
    pub alias_decorators: &'static [AliasDecorator<'static>],
    /// Each module with a list in it that names which of its functions become methods of `Tensor`.
    pub method_lists: &'static [(&'static str, &'static str)],
    /// Each C++ file, by its path in the repository, with a table in it whose rows are members of `Tensor`.
    pub method_tables: &'static [(&'static str, &'static str)],
    /// How the dotted name of `Tensor` ends in the package's native part.
    pub native_tensor: Option<&'static str>,
    pub prototype: Option<Prototype>,
    pub signature_strings: Option<SignatureStrings>,
    pub op_builder: Option<OpBuilder>,
}

/// A stub that describes the members of `Tensor` that are written in C++.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Prototype {
    pub path: &'static str,
    /// The private module that it is read as, since its own name cannot be imported.
    pub module: &'static str,
    pub class: &'static str,
}

/// A method that is given an op by its name, as in `helper.method(keyword="blur")`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct OpBuilder {
    pub method: &'static str,
    pub keyword: &'static str,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Exports {
    /// A module without `__all__` offers what it defines.
    Implicit,
    /// Only what an `__all__` lists is public.
    OnlyListed,
}

/// A module in which `function(name, doc, "def name(...)")` gives a signature to what is written in C++.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct SignatureStrings {
    pub module: &'static str,
    pub function: &'static str,
}

impl Profile {
    pub const PLAIN: Self = Self {
        exports: Exports::Implicit,
        has_instance_attributes: true,
        has_trailing_name: false,
        generated_files: &[],
        alias_decorators: &[],
        method_lists: &[],
        method_tables: &[],
        native_tensor: None,
        prototype: None,
        signature_strings: None,
        op_builder: None,
    };

    pub fn has_method_table(&self, path: &str) -> bool {
        self.method_tables.iter().any(|(known, _)| *known == path)
    }

    pub fn is_native_tensor(&self, dotted: &str) -> bool {
        self.native_tensor.is_some_and(|native| dotted.ends_with(native))
    }
}

/// The same for both revisions of a change.
#[derive(Debug, Clone, Default)]
pub struct Settings {
    /// By the first part of a package's name. The others are plain.
    pub profiles: BTreeMap<String, &'static Profile>,
    /// The policy's own.
    pub alias_decorators: BTreeMap<String, AliasShape>,
    pub public: Public,
    /// The modules through which ops are called.
    pub op_modules: Vec<&'static str>,
    /// By a package's name, the oldest minor version of Python 3 that its build allows.
    pub oldest_pythons: BTreeMap<String, u8>,
    /// Whether compiled modules are read even if the change does not need them.
    pub reads_all_bindings: bool,
}

impl Settings {
    /// Of the package that a dotted name is in.
    pub fn profile(&self, dotted: &str) -> &'static Profile {
        self.profiles.get(root(dotted)).copied().unwrap_or(&Profile::PLAIN)
    }

    /// Where the package that has this dotted name is meant to run.
    pub fn supported_by(&self, dotted: &str) -> Environments {
        let oldest = with_owners(dotted).find_map(|package| self.oldest_pythons.get(package));
        Environments::from_python(oldest.copied().unwrap_or(OLDEST_PYTHON))
    }
}

/// What one revision is read with.
#[derive(Debug, Clone, Copy)]
pub struct Context<'a> {
    pub settings: &'a Settings,
    pub native: &'a [NativeBinding],
}
