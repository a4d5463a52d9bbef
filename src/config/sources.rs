//! The policy's `sources` key: what to read, where detection is not enough.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use super::public::Public;

/// What to read. A key that is left out is detected from the tree.
#[derive(Debug, Clone, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct SourceSettings {
    /// The framework whose layout and conventions hold, or `none`.
    pub preset: Option<String>,
    /// Python packages (folders) and single modules (files).
    pub python: Option<Vec<String>>,
    /// Operator definitions.
    pub ops: Option<Vec<OpSourceSettings>>,
    /// Globs of the `.npy` and `.npz` files to compare.
    #[serde(default)]
    pub tensors: Vec<String>,
    /// More decorators that let a function accept other keywords, by name, with the shape of their arguments.
    #[serde(default)]
    pub alias_decorators: BTreeMap<String, AliasShape>,
    /// From the policy's own key of that name, since globs can add to what is read.
    #[serde(skip)]
    pub public: Public,
}

#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct OpSourceSettings {
    /// The format of the files.
    pub format: String,
    /// Globs of the files. Their ops share one namespace.
    pub files: Vec<String>,
}

/// How a decorator's arguments name a parameter and its other keywords.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum AliasShape {
    /// `@decorator(["real", "alias"], ["real2", "alias2"])`
    Lists,
    /// `@decorator({"real": ["alias"]})` or `@decorator(real="alias")`
    RealToAlias,
    /// `@decorator("alias", "real")`, `@decorator({"alias": "real"})` or `@decorator(alias="real")`
    AliasToReal,
}

/// A decorator that lets a function accept other keywords.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct AliasDecorator<'a> {
    pub name: &'a str,
    pub shape: AliasShape,
    /// How many of its arguments name aliases, if not all do.
    pub arguments: Option<usize>,
}

/// The defaults of `alias-decorators`, which hold in every package.
pub const DEFAULT_ALIAS_DECORATORS: [AliasDecorator<'static>; 4] = [
    AliasDecorator { name: "param_one_alias", shape: AliasShape::Lists, arguments: Some(1) },
    AliasDecorator { name: "param_two_alias", shape: AliasShape::Lists, arguments: Some(2) },
    AliasDecorator { name: "ParamAliasDecorator", shape: AliasShape::RealToAlias, arguments: Some(1) },
    AliasDecorator { name: "deprecate_kwarg", shape: AliasShape::AliasToReal, arguments: Some(3) },
];
