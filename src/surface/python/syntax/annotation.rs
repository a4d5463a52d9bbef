//! One spelling for annotations that mean the same, and a file's own names for what it imports.

use std::cell::Cell;
use std::collections::BTreeSet;

use ruff_python_ast::{Alias, Expr, Operator, Stmt, StmtFunctionDef, StmtImportFrom};
use rustc_hash::{FxHashMap, FxHashSet};

use super::body::last_name;
use super::terms;
use crate::python;
use crate::surface::Value;
use crate::surface::api::last_part;
use crate::surface::python::summary::fold;

/// How many parts one annotation may have once its aliases are expanded.
const MAX_PARTS: usize = 400;

/// The names that a file gives to other things. It never looks at another file.
#[derive(Default)]
pub struct LocalNames<'a> {
    /// `import real as local`
    renamed: FxHashMap<&'a str, &'a str>,
    type_aliases: FxHashMap<&'a str, &'a Expr>,
    functions: FxHashMap<&'a str, &'a StmtFunctionDef>,
    op_modules: &'a [&'static str],
    /// What it imports from those.
    ops: FxHashSet<&'a str>,
    /// Whether it defines `cast`, or imports one that is not `typing`'s.
    has_own_cast: bool,
}

impl<'a> LocalNames<'a> {
    pub fn of(body: &'a [Stmt], op_modules: &'a [&'static str]) -> Self {
        let mut names = Self { op_modules, ..Self::default() };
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
                    let is_typing = import.module.as_deref().is_some_and(|module| module.contains("typing"));
                    self.has_own_cast |=
                        !is_typing && import.names.iter().any(|alias| local_name(alias) == "cast");
                    if self.is_of_ops(import) {
                        self.ops.extend(import.names.iter().map(local_name));
                    }
                    continue;
                }
                Stmt::Import(import) => {
                    let of_ops =
                        import.names.iter().filter(|alias| self.op_modules.contains(&last_part(&alias.name)));
                    self.renamed.extend(
                        of_ops.filter_map(|alias| Some((alias.asname.as_deref()?, last_part(&alias.name)))),
                    );
                    continue;
                }
                Stmt::FunctionDef(def) => {
                    self.functions.insert(&def.name, def);
                    self.ops.remove(def.name.as_str());
                    self.has_own_cast |= def.name.as_str() == "cast";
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

    /// The op that `callee` is: one of an op module, under any name, or imported from there.
    pub fn op(&self, callee: &'a Expr) -> Option<&'a str> {
        let original = |name: &'a str| self.renamed.get(name).copied().unwrap_or(name);
        match callee {
            Expr::Name(name) => self.ops.contains(name.id.as_str()).then(|| original(&name.id)),
            Expr::Attribute(access) => {
                let owner = last_name(&access.value)?;
                let is_op = self.op_modules.contains(&owner) || self.op_modules.contains(&original(owner));
                is_op.then_some(access.attr.as_str())
            }
            _ => None,
        }
    }

    /// One that is defined at the top of the file.
    pub fn function(&self, name: &str) -> Option<&'a StmtFunctionDef> {
        self.functions.get(name).copied()
    }

    pub fn has_own_cast(&self) -> bool {
        self.has_own_cast
    }

    pub fn imports_ops(&self) -> bool {
        !self.ops.is_empty()
    }

    pub fn is_of_ops(&self, import: &StmtImportFrom) -> bool {
        import.module.as_deref().is_some_and(|module| self.op_modules.contains(&last_part(module)))
    }

    /// `source` is the text that `annotation` was parsed from.
    pub fn canonical(&self, annotation: &Expr, source: &str) -> String {
        Speller { names: self, file: source, source, fuel: &Cell::new(MAX_PARTS) }.spell(annotation, &[])
    }
}

pub fn local_name(alias: &Alias) -> &str {
    alias.asname.as_ref().unwrap_or(&alias.name)
}

struct Speller<'a> {
    names: &'a LocalNames<'a>,
    file: &'a str,
    /// The text of what is being spelled: the file's, or a string's in it.
    source: &'a str,
    fuel: &'a Cell<usize>,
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
                    Speller { source: self.file, ..*self }.union(
                        alias,
                        &[expanding, &[name.id.as_str()]].concat(),
                        choices,
                    )
                }
                _ => _ = choices.insert(modern(self.names.original(&name.id)).to_owned()),
            },
            Expr::Attribute(access) => _ = choices.insert(modern(&access.attr).to_owned()),
            Expr::BinOp(binary) if binary.op == Operator::BitOr => {
                self.union(&binary.left, expanding, choices);
                self.union(&binary.right, expanding, choices);
            }
            Expr::StringLiteral(string) => match python::expression(string.value.to_str()) {
                Some(inner) => {
                    Speller { source: string.value.to_str(), ..*self }.union(&inner, expanding, choices)
                }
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
                    "Literal" => {
                        choices.extend(arguments.iter().map(|value| match constant(value, self.source) {
                            none if none == "None" => none,
                            value => format!("Literal[{value}]"),
                        }))
                    }
                    _ => _ = choices.insert(format!("{head}[{}]", spell_all(arguments))),
                }
            }
            other => _ = choices.insert(constant(other, self.source)),
        }
    }
}

fn constant(expr: &Expr, source: &str) -> String {
    fold::alone(&terms::term(expr, source, &LocalNames::default())).to_string()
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
        None => python::expression(repr).map_or_else(
            || value_of_repr(repr).to_string(),
            |expr| LocalNames::default().canonical(&expr, repr),
        ),
    }
}

/// The value of a default as Python prints it. An address in it differs from run to run, and is left out.
pub fn value_of_repr(repr: &str) -> Value {
    python::expression(repr)
        .map(|expr| fold::alone(&terms::term(&expr, repr, &LocalNames::default())))
        .unwrap_or_else(|| {
            let mut parts = repr.split(" at 0x");
            let first = parts.next().into_iter();
            Value::Atom(
                first
                    .chain(parts.map(|part| part.trim_start_matches(|digit: char| digit.is_ascii_hexdigit())))
                    .collect(),
            )
        })
}
