//! Operator definitions, whichever format they were written in.

mod arguments;
mod aten;
mod entries;
mod paddle;
pub mod python_info;
mod revisions;

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

pub use revisions::{OpRevisions, Ops};

use super::signature::{Aside, Signature, Site};
use crate::config::detect::OpFile;
use crate::config::preset::Table;
use crate::config::sources::OpFormat;
use crate::error::Result;
use crate::yaml::{self, Node};

const MAX_OPS: usize = 100_000;
/// A name repeats by mistake now and then. Its entries are matched with each other one by one.
const MAX_NAMESAKES: usize = 8;

#[derive(Debug, Clone, PartialEq)]
pub struct Op {
    pub declaration: Declaration,
    pub format: OpFormat,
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
    /// Every other key, in one spelling.
    pub implementation: BTreeMap<String, String>,
    /// Where each key's value is.
    pub keys: Aside<BTreeMap<String, Site>>,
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
    pub site: Aside<Site>,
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
    fn new(declaration: Declaration, file: &OpFile) -> Self {
        Self {
            declaration,
            format: file.format,
            table: file.table,
            role: Role::Forward,
            forward: None,
            backward: None,
            inplace: BTreeSet::new(),
            view: BTreeSet::new(),
            variants: BTreeSet::new(),
            implementation: BTreeMap::new(),
            keys: Aside::default(),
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
    let yaml = yaml::File::new(&file.path, text);
    read(file, &yaml, &entries::all(&yaml)?)
}

fn read(file: &OpFile, yaml: &yaml::File<'_>, entries: &[Node<'_>]) -> Result<Vec<Op>> {
    let source = arguments::Source { yaml, path: file.path.as_str().into(), format: file.format };
    let read = match file.format {
        OpFormat::Paddle => paddle::read,
        OpFormat::Pytorch => aten::read,
    };
    if let Some(extra) = entries.get(MAX_OPS) {
        return Err(source
            .error(extra, format!("the file has more than {MAX_OPS} entries"))
            .help("split the file"));
    }
    let mut counts: FxHashMap<String, usize> = FxHashMap::default();
    let read_one = |entry| {
        let op = read(&source, file, entry)?;
        if *counts.entry(op.name().to_owned()).and_modify(|count| *count += 1).or_insert(1) > MAX_NAMESAKES {
            let message = format!("more than {MAX_NAMESAKES} entries are called `{}`", op.name());
            return Err(source.error(entry, message).help("remove the repeats"));
        }
        Ok(op)
    };
    entries.iter().map(read_one).collect()
}
