//! The seam for op formats: how a file's text becomes ops, and how those ops meet Python.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use super::{Declaration, Op, OpFile, TableKind};
use crate::error::{Error, Result};
use crate::surface::api::{NativeBinding, Object};
use crate::surface::{IgnoreEq, Signature, Site};
use crate::text::Lines;

/// Reads the ops of one format. Only [`Self::read`] is needed; the rest lets a large file be read in part.
pub trait OpSource: Sync {
    /// Every op of a file.
    fn read(&self, text: &OpText<'_>) -> Result<Vec<Op>>;

    /// Cuts a file into pieces that cover it, each with whole ops. An op's piece must have its name in it.
    fn split(&self, text: &str) -> Vec<Range<usize>> {
        std::iter::once(0..text.len()).collect()
    }

    /// The ops of some pieces. `None` if one of them means something else without the rest of the file.
    fn read_pieces(&self, _text: &OpText<'_>, _pieces: &[Range<usize>]) -> Option<Result<Vec<Op>>> {
        None
    }

    /// Whether a glance shows that a piece can have no effect on the others, as an open bracket could.
    fn stands_alone(&self, _piece: &str) -> bool {
        true
    }

    /// Whether a glance shows that a piece has only backward ops.
    fn is_backward(&self, _piece: &str) -> bool {
        false
    }
}

/// One op format. Start from [`Self::new`], and state what differs.
pub struct OpFormat {
    /// What the policy may call it. The first is its own name.
    pub names: &'static [&'static str],
    pub source: &'static dyn OpSource,
    /// The files and folders that are read when the policy names none.
    pub usual_places: &'static [&'static str],
    /// The table of a file. With none, a file in a usual place is no op file, and one that the policy names is in
    /// `main_table`.
    pub table_of: fn(path: &str) -> Option<&'static TableKind>,
    pub main_table: &'static TableKind,
    /// Each type with one that accepts all of its values.
    pub wider_types: &'static [(&'static str, &'static str)],
    /// Whether a public function that has an op's name is about that op, were the op in this table.
    pub belongs: fn(dotted_name: &str, function: &Object, op: &Op, table: &TableKind) -> bool,
    /// Parameters that need no counterpart between an op and its function.
    pub unpaired_params: &'static [&'static str],
    /// An op's parameter, and the function's that stands for it.
    pub paired_params: &'static [(&'static str, &'static str)],
    /// The module through which Python calls the ops. With none, it cannot be seen which of them are in use.
    pub op_module: Option<&'static str>,
    /// Each [`TableKind::call_prefix`] of its tables that is not empty.
    pub call_prefixes: &'static [&'static str],
    pub bindings: Option<BindingsFile>,
}

/// A file that says which Python names the build gives to ops.
#[derive(Debug)]
pub struct BindingsFile {
    pub path: &'static str,
    pub read: fn(path: &str, text: &str) -> Result<Vec<NativeBinding>>,
}

impl OpFormat {
    /// A format with one table, whose ops pair with every function of their name.
    pub const fn new(names: &'static [&'static str], source: &'static dyn OpSource) -> Self {
        Self {
            names,
            source,
            usual_places: &[],
            table_of: |_| Some(&TableKind::MAIN),
            main_table: &TableKind::MAIN,
            wider_types: &[],
            belongs: |_, _, _, _| true,
            unpaired_params: &[],
            paired_params: &[],
            op_module: None,
            call_prefixes: &[],
            bindings: None,
        }
    }

    pub fn name(&self) -> &'static str {
        self.names[0]
    }

    /// The names that may stand for the same op as `name`: its in-place form, and how each table's is called.
    pub fn related_names(&self, name: &str) -> Vec<String> {
        let stem = self.call_prefixes.iter().find_map(|prefix| name.strip_prefix(prefix)).unwrap_or(name);
        let stem = stem.strip_suffix('_').filter(|stem| !stem.ends_with('_')).unwrap_or(stem);
        let prefixes = [""].iter().chain(self.call_prefixes).filter(|_| !stem.is_empty());
        prefixes.flat_map(|prefix| [format!("{prefix}{stem}"), format!("{prefix}{stem}_")]).collect()
    }
}

impl PartialEq for OpFormat {
    fn eq(&self, other: &Self) -> bool {
        self.name() == other.name()
    }
}

impl fmt::Debug for OpFormat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// A file that ops are being read from. Ranges are of bytes in its text.
pub struct OpText<'a> {
    pub file: &'a OpFile,
    pub text: &'a str,
    path: Arc<str>,
    lines: Lines<'a>,
    pub(super) allows_repeated_names: bool,
}

impl<'a> OpText<'a> {
    pub fn new(file: &'a OpFile, text: &'a str) -> Self {
        Self {
            file,
            text,
            path: file.path.as_str().into(),
            lines: Lines::new(text),
            allows_repeated_names: false,
        }
    }

    /// For schemas in which two arguments may have one name. The second gets a `'`.
    pub fn with_repeated_names(self) -> Self {
        Self { allows_repeated_names: true, ..self }
    }

    /// A forward op of this file, with nothing but its declaration.
    pub fn op(&self, declaration: Declaration) -> Op {
        Op::new(declaration, self.file.table)
    }

    /// An op whose arguments and outputs are declared out of sight.
    pub fn op_without_schema(&self, name: &str, range: Range<usize>) -> Op {
        let (signature, site) = (Signature::default(), IgnoreEq(self.site(range)));
        let declaration = Declaration { name: name.to_owned(), signature, outputs: Vec::new(), site };
        Op { has_schema: false, ..self.op(declaration) }
    }

    pub fn site(&self, range: Range<usize>) -> Site {
        Site { path: self.path.clone(), span: self.lines.span(range) }
    }

    pub fn error(&self, range: &Range<usize>, message: impl Into<String>) -> Error {
        self.lines.place(Error::new(message), &self.file.path, range.start)
    }
}
