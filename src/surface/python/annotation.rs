//! One spelling for annotations that mean the same, and a file's own names for what it imports.

use std::cell::Cell;
use std::collections::BTreeSet;

use ruff_python_ast::{Alias, Expr, Operator, Stmt, StmtImportFrom};
use rustc_hash::{FxHashMap, FxHashSet};

use super::body::last_name;
use super::term::Term;
use crate::config::preset;
use crate::python;
use crate::surface::Value;
use crate::surface::api::last_part;

/// How many parts one annotation may have once its aliases are expanded.
const MAX_PARTS: usize = 400;

/// The names that a file gives to other things. It never looks at another file.
#[derive(Default)]
pub(super) struct LocalNames<'a> {
    /// `import real as local`
    renamed: FxHashMap<&'a str, &'a str>,
    type_aliases: FxHashMap<&'a str, &'a Expr>,
    /// What it imports from the module of ops.
    ops: FxHashSet<&'a str>,
}

impl<'a> LocalNames<'a> {
    pub fn of(body: &'a [Stmt]) -> Self {
        let mut names = Self::default();
        names.gather(body);
        names
    }

    fn gather(&mut self, body: &'a [Stmt]) {
        for statement in body {
            let (target, value) = match statement {
                Stmt::Assign(assign) => (&assign.targets[0], Some(&*assign.value)),
                Stmt::AnnAssign(assign) => (&*assign.target, assign.value.as_deref()),
                Stmt::TypeAlias(alias) => (&*alias.name, Some(&*alias.value)),
                Stmt::ImportFrom(import) => {
                    let renamed = import
                        .names
                        .iter()
                        .filter_map(|alias| Some((alias.asname.as_deref()?, alias.name.as_str())));
                    self.renamed.extend(renamed);
                    if is_of_ops(import) {
                        self.ops.extend(import.names.iter().map(local_name));
                    }
                    continue;
                }
                Stmt::Import(import) => {
                    let of_ops =
                        import.names.iter().filter(|alias| last_part(&alias.name) == preset::OP_MODULE);
                    self.renamed.extend(
                        of_ops.filter_map(|alias| Some((alias.asname.as_deref()?, preset::OP_MODULE))),
                    );
                    continue;
                }
                Stmt::FunctionDef(def) => {
                    self.ops.remove(def.name.as_str());
                    continue;
                }
                Stmt::If(choice) => {
                    self.gather(&choice.body);
                    choice.elif_else_clauses.iter().for_each(|clause| self.gather(&clause.body));
                    continue;
                }
                Stmt::Try(attempt) => {
                    self.gather(&attempt.body);
                    continue;
                }
                _ => continue,
            };
            let is_type = |value: &&Expr| {
                matches!(value, Expr::Subscript(_) | Expr::BinOp(_) | Expr::Name(_) | Expr::Attribute(_))
            };
            if let (Expr::Name(name), Some(value)) = (target, value.filter(is_type)) {
                self.type_aliases.entry(name.id.as_str()).or_insert(value);
            }
        }
    }

    /// The name that an imported thing has where it is defined.
    pub fn original<'n>(&'n self, name: &'n str) -> &'n str {
        self.renamed.get(name).copied().unwrap_or(name)
    }

    /// The op that `callee` is: one of `_C_ops`, under any name, or imported from there.
    pub fn op(&self, callee: &'a Expr) -> Option<&'a str> {
        let original = |name: &'a str| self.renamed.get(name).copied().unwrap_or(name);
        match callee {
            Expr::Name(name) => self.ops.contains(name.id.as_str()).then(|| original(&name.id)),
            Expr::Attribute(access) => {
                let owner = last_name(&access.value)?;
                [owner, original(owner)].contains(&preset::OP_MODULE).then_some(access.attr.as_str())
            }
            _ => None,
        }
    }

    pub fn imports_ops(&self) -> bool {
        !self.ops.is_empty()
    }

    pub fn canonical(&self, annotation: &Expr) -> String {
        Speller { names: self, fuel: Cell::new(MAX_PARTS) }.spell(annotation, &[])
    }
}

pub(super) fn is_of_ops(import: &StmtImportFrom) -> bool {
    import.module.as_deref().map(last_part) == Some(preset::OP_MODULE)
}

pub(super) fn local_name(alias: &Alias) -> &str {
    alias.asname.as_ref().unwrap_or(&alias.name)
}

struct Speller<'a> {
    names: &'a LocalNames<'a>,
    fuel: Cell<usize>,
}

impl Speller<'_> {
    /// `expanding` holds the aliases that this is inside of, since an alias may name itself.
    fn spell(&self, expr: &Expr, expanding: &[&str]) -> String {
        let mut choices = BTreeSet::new();
        self.union(expr, expanding, &mut choices);
        let none = choices.take("None");
        choices.into_iter().chain(none).collect::<Vec<_>>().join(" | ")
    }

    fn union(&self, expr: &Expr, expanding: &[&str], choices: &mut BTreeSet<String>) {
        let Some(fuel) = self.fuel.get().checked_sub(1) else { return };
        self.fuel.set(fuel);
        let spell_all = |items: &[Expr]| {
            items.iter().map(|item| self.spell(item, expanding)).collect::<Vec<_>>().join(", ")
        };
        match expr {
            Expr::Name(name) => match self.names.type_aliases.get(name.id.as_str()) {
                Some(alias) if !expanding.contains(&name.id.as_str()) => {
                    self.union(alias, &[expanding, &[name.id.as_str()]].concat(), choices)
                }
                _ => _ = choices.insert(modern(self.names.original(&name.id)).to_owned()),
            },
            Expr::Attribute(access) => _ = choices.insert(modern(&access.attr).to_owned()),
            Expr::BinOp(binary) if binary.op == Operator::BitOr => {
                self.union(&binary.left, expanding, choices);
                self.union(&binary.right, expanding, choices);
            }
            Expr::StringLiteral(string) => match python::expression(string.value.to_str()) {
                Some(inner) => self.union(&inner, expanding, choices),
                None => _ = choices.insert(string.value.to_str().to_owned()),
            },
            Expr::List(list) => _ = choices.insert(format!("[{}]", spell_all(&list.elts))),
            Expr::Subscript(generic) => {
                let arguments = generic
                    .slice
                    .as_tuple_expr()
                    .map_or(std::slice::from_ref(&*generic.slice), |tuple| &tuple.elts);
                let head = self.spell(&generic.value, expanding);
                match head.as_str() {
                    "Union" | "Optional" => {
                        arguments.iter().for_each(|argument| self.union(argument, expanding, choices));
                        choices.extend((head == "Optional").then(|| "None".to_owned()));
                    }
                    "Annotated" => {
                        arguments.iter().take(1).for_each(|argument| self.union(argument, expanding, choices))
                    }
                    "Literal" => choices.extend(arguments.iter().map(|value| match constant(value) {
                        none if none == "None" => none,
                        value => format!("Literal[{value}]"),
                    })),
                    _ => _ = choices.insert(format!("{head}[{}]", spell_all(arguments))),
                }
            }
            other => _ = choices.insert(constant(other)),
        }
    }
}

fn constant(expr: &Expr) -> String {
    super::evaluate::alone(&Term::of(expr)).to_string()
}

fn modern(name: &str) -> &str {
    match name {
        "List" => "list",
        "Dict" => "dict",
        "Tuple" => "tuple",
        "Set" => "set",
        "FrozenSet" => "frozenset",
        "Type" => "type",
        "Text" => "str",
        "Deque" => "deque",
        "DefaultDict" => "defaultdict",
        "NoneType" => "None",
        other => other,
    }
}

/// The canonical form of an annotation as Python prints it: `'int | None'`, `<class 'int'>` or `typing.List[int]`.
pub fn annotation_of_repr(repr: &str) -> String {
    match repr.strip_prefix("<class '").and_then(|rest| rest.strip_suffix("'>")) {
        Some(class) => modern(last_part(class)).to_owned(),
        None => python::expression(repr)
            .map_or_else(|| value_of_repr(repr).to_string(), |expr| LocalNames::default().canonical(&expr)),
    }
}

/// The value of a default as Python prints it. An address in it differs from run to run, and is left out.
pub fn value_of_repr(repr: &str) -> Value {
    python::expression(repr).map(|expr| super::evaluate::alone(&Term::of(&expr))).unwrap_or_else(|| {
        let mut parts = repr.split(" at 0x");
        let first = parts.next().into_iter();
        Value::Expression(
            first
                .chain(parts.map(|part| part.trim_start_matches(|digit: char| digit.is_ascii_hexdigit())))
                .collect(),
        )
    })
}
