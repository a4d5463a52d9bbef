//! Operator definitions, whichever format they were written in.

mod arguments;
mod backends;
mod format;
mod revisions;
pub mod schema;
mod table;
mod yaml_list;

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

pub use arguments::is_name_letter;
pub use backends::{Backends, Unlisted};
pub use format::{BindingsFile, OpFormat, OpSource, OpText};
pub use revisions::{OpRevisions, Ops};
pub use table::{Table, TableKind};
pub use yaml_list::{YamlList, yaml_documents, yaml_entries};

use super::signature::{IgnoreEq, Signature, Site};
use crate::error::{Error, Result};
use crate::git::Entry;

const MAX_OPS: usize = 100_000;
/// A name repeats by mistake now and then. Its entries are matched with each other one by one.
const MAX_NAMESAKES: usize = 8;

#[derive(Debug, Clone)]
pub struct OpFile {
    pub path: String,
    pub table: Table,
    /// At base and at head.
    pub entries: (Option<Entry>, Option<Entry>),
}

#[derive(Debug, Clone, PartialEq)]
pub struct Op {
    pub declaration: Declaration,
    pub table: Table,
    pub role: Role,
    /// For a backward op, the op that it differentiates, if it says.
    pub forward: Option<Declaration>,
    pub backward: Option<String>,
    /// Each input with the output that overwrites it.
    pub inplace: BTreeSet<(String, String)>,
    /// Each input with the output that shares its memory.
    pub view: BTreeSet<(String, String)>,
    /// Where it appears in Python, such as `method` or `module linalg`.
    pub variants: BTreeSet<String>,
    /// If not, its name is all that the entry declares.
    pub has_schema: bool,
    pub backends: Backends,
    /// The kernels that must be registered for it to run.
    pub kernels: Vec<String>,
    /// Every other key, in one spelling.
    pub implementation: BTreeMap<String, String>,
    /// Where each key's value is.
    pub keys: IgnoreEq<BTreeMap<String, Site>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Forward,
    Backward,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Declaration {
    pub name: String,
    pub signature: Signature,
    pub outputs: Vec<Output>,
    pub site: IgnoreEq<Site>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Output {
    pub ty: String,
    pub name: Option<String>,
    pub optional: bool,
    /// Callers do not get it.
    pub intermediate: bool,
}

impl Op {
    fn new(declaration: Declaration, table: Table) -> Self {
        Self {
            declaration,
            table,
            role: Role::Forward,
            forward: None,
            backward: None,
            inplace: BTreeSet::new(),
            view: BTreeSet::new(),
            variants: BTreeSet::new(),
            has_schema: true,
            backends: Backends::default(),
            kernels: Vec::new(),
            implementation: BTreeMap::new(),
            keys: IgnoreEq::default(),
        }
    }

    pub fn name(&self) -> &str {
        &self.declaration.name
    }

    pub fn signature(&self) -> &Signature {
        &self.declaration.signature
    }

    pub fn is_backward(&self) -> bool {
        self.role == Role::Backward
    }

    /// Where `key` is written, or else the op's name.
    pub fn site_of(&self, key: &str) -> &Site {
        self.keys.get(key).unwrap_or(&self.declaration.site)
    }

    /// As its declaration prints. With no schema, that is the name and `(...)`.
    pub fn written(&self) -> String {
        if self.has_schema { self.declaration.to_string() } else { format!("{}(...)", self.name()) }
    }

    /// The outputs that callers get.
    pub fn results(&self) -> impl Iterator<Item = &Output> {
        self.declaration.outputs.iter().filter(|output| !output.intermediate)
    }
}

impl std::fmt::Display for Output {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}{}", self.ty, if self.optional { "?" } else { "" })?;
        self.name.iter().try_for_each(|name| write!(f, " {name}"))
    }
}

/// The name, arguments and outputs on one line, with defaults by value.
impl std::fmt::Display for Declaration {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let params = self.signature.render(|param| {
            let ty = param.ty.as_ref().map_or("", |ty| &ty.canonical);
            let default = param.default.as_ref().map(|default| format!("={}", default.value));
            format!("{ty} {}{}", param.name, default.unwrap_or_default())
        });
        let outputs: Vec<_> =
            self.outputs.iter().filter(|output| !output.intermediate).map(Output::to_string).collect();
        write!(f, "{}{params} -> ({})", self.name, outputs.join(", "))
    }
}

/// Reads every op of a file's text.
pub fn parse(file: &OpFile, text: &str) -> Result<Vec<Op>> {
    within_limits(file.table.format.source.read(&OpText::new(file, text))?)
}

fn within_limits(ops: Vec<Op>) -> Result<Vec<Op>> {
    let error = |op: &Op, message: String| {
        let Site { path, span } = &*op.declaration.site;
        Error::new(message).at(&**path, span.line, span.column)
    };
    if let Some(extra) = ops.get(MAX_OPS) {
        return Err(error(extra, format!("the file has more than {MAX_OPS} entries")).help("split the file"));
    }
    let mut counts: FxHashMap<&str, usize> = FxHashMap::default();
    for op in &ops {
        let count = counts.entry(op.name()).or_default();
        *count += 1;
        if *count > MAX_NAMESAKES {
            let message = format!("more than {MAX_NAMESAKES} entries are called `{}`", op.name());
            return Err(error(op, message).help("remove the repeats"));
        }
    }
    Ok(ops)
}
