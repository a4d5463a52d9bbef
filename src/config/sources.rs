//! The policy's `sources` key: what to read, where detection is not enough.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

/// What to read. A key that is left out is detected from the tree.
#[derive(Debug, Clone, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct SourceSettings {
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
}

#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct OpSourceSettings {
    pub format: OpFormat,
    /// Globs of the YAML files.
    pub files: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum OpFormat {
    /// Entries with `op`, `args` and `output`.
    Paddle,
    /// Entries with `func`, as in `native_functions.yaml`.
    #[serde(alias = "aten")]
    Pytorch,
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
