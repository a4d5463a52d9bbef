//! The literal arguments of the call of `setup` in `setup.py`.

use std::collections::BTreeMap;

use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{Expr, ExprCall, Operator, Stmt};

use super::setuptools::{Packages, Setting, Setup};
use super::{EntryPoint, Offer, Search};
use crate::python;

/// How many constants are followed from one to the next.
const MAX_STEPS: usize = 16;

pub(super) fn read(text: &str) -> Setup {
    let unknown = Setup { packages: Setting::Computed, offer: Offer::UNKNOWN, ..Setup::default() };
    let Ok(suite) = python::module("setup.py", text) else { return unknown };
    let mut script = Script { text, ..Script::default() };
    script.visit_body(&suite);
    match script.calls[..] {
        [] => Setup::default(),
        [call] => script.setup(call),
        // Which of them runs is decided by the script.
        [first, ..] => Setup { name: script.setup(first).name, ..unknown },
    }
}

#[derive(Default)]
struct Script<'a> {
    text: &'a str,
    calls: Vec<&'a ExprCall>,
    /// The real name of what is imported with `as`.
    aliases: BTreeMap<&'a str, &'a str>,
    /// The value of each name that is assigned plainly.
    values: BTreeMap<&'a str, &'a Expr>,
    /// How often each name is assigned, or may be changed in place.
    writes: BTreeMap<&'a str, usize>,
    /// The keys of each `name[key] = ...`.
    added_keys: BTreeMap<&'a str, Vec<&'a Expr>>,
}

impl<'a> Visitor<'a> for Script<'a> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        if let Stmt::Assign(assign) = statement
            && let [Expr::Name(name)] = &assign.targets[..]
        {
            self.values.insert(&name.id, &assign.value);
        }
        if let Stmt::ImportFrom(import) = statement {
            let renamed = import
                .names
                .iter()
                .filter_map(|name| Some((name.asname.as_ref()?.as_str(), name.name.as_str())));
            self.aliases.extend(renamed);
        }
        visitor::walk_stmt(self, statement);
    }

    fn visit_expr(&mut self, expr: &'a Expr) {
        let written = match expr {
            Expr::Name(name) if !name.ctx.is_load() => Some(name),
            // As in `packages.append(...)` and `folders["x"] = ...`.
            Expr::Attribute(attribute) => attribute.value.as_name_expr(),
            Expr::Subscript(subscript) if !subscript.ctx.is_load() => subscript.value.as_name_expr(),
            _ => None,
        };
        if let (Some(name), Expr::Subscript(row)) = (written, expr)
            && row.ctx.is_store()
        {
            self.added_keys.entry(&name.id).or_default().push(&row.slice);
        }
        if let Some(name) = written {
            *self.writes.entry(&name.id).or_default() += 1;
        }
        if let Expr::Call(call) = expr
            && [callee(call), self.real_callee(call)].contains(&"setup")
        {
            self.calls.push(call);
        }
        visitor::walk_expr(self, expr);
    }
}

impl<'a> Script<'a> {
    fn setup(&self, call: &'a ExprCall) -> Setup {
        let unpacked = call.arguments.keywords.iter().filter(|keyword| keyword.arg.is_none());
        let unpacked: Option<Vec<_>> =
            unpacked.map(|keyword| self.rows(self.value(&keyword.value))).collect();
        let argument = |name: &str| {
            let in_unpacked =
                || unpacked.iter().flatten().flatten().find(|(key, _)| key == name).map(|(_, value)| *value);
            call.arguments.find_keyword(name).map(|keyword| &keyword.value).or_else(in_unpacked)
        };
        let mut setup = Setup {
            name: argument("name").and_then(|value| self.text(value)),
            version: argument("version").and_then(|value| self.text(value)),
            offer: Offer {
                python: setting(argument("python_requires"), |value| self.text(value)),
                extras: setting(argument("extras_require"), |value| self.keys(value)),
                entry_points: setting(argument("entry_points"), |value| self.entry_points(value)),
            },
            package_dir: setting(argument("package_dir"), |value| self.folders(value)),
            packages: setting(argument("packages"), |value| self.packages(value, MAX_STEPS)),
            py_modules: setting(argument("py_modules"), |value| self.texts(value)),
        };
        let has_hidden_arguments = unpacked.is_none();
        if has_hidden_arguments && setup.packages == Setting::Absent {
            let is_mentioned =
                ["packages", "package_dir", "py_modules"].iter().any(|key| self.text.contains(key));
            setup.packages = if is_mentioned { Setting::Computed } else { Setting::Unmentioned };
        }
        if has_hidden_arguments {
            setup.offer = setup.offer.or(Offer {
                python: self.computed_if_mentioned("python_requires"),
                extras: self.computed_if_mentioned("extras_require"),
                entry_points: self.computed_if_mentioned("entry_points"),
            });
        }
        setup
    }

    fn computed_if_mentioned<T>(&self, key: &str) -> Setting<T> {
        if self.text.contains(key) { Setting::Computed } else { Setting::Absent }
    }

    /// Of a dictionary, also one that is filled in with `extras["gpu"] = ...`. A key `:marker` is no extra.
    fn keys(&self, expr: &'a Expr) -> Option<Vec<String>> {
        let mut table = self.value(expr);
        let mut keys = Vec::new();
        if let Expr::Name(name) = table {
            let added = self.added_keys.get(name.id.as_str())?;
            table = self
                .values
                .get(name.id.as_str())
                .filter(|_| self.writes.get(name.id.as_str()) == Some(&(added.len() + 1)))?;
            keys = added.iter().map(|key| self.text(key)).collect::<Option<_>>()?;
        }
        keys.extend(self.rows(table)?.into_iter().map(|(key, _)| key));
        let names = keys.iter().filter_map(|key| key.split(':').next()).filter(|name| !name.is_empty());
        Some(names.map(str::to_owned).collect())
    }

    /// Of `{"key": value}` or `dict(key=value)`.
    fn rows(&self, table: &'a Expr) -> Option<Vec<(String, &'a Expr)>> {
        match table {
            Expr::Dict(table) => {
                table.items.iter().map(|item| Some((self.text(item.key.as_ref()?)?, &item.value))).collect()
            }
            Expr::Call(call) if callee(call) == "dict" && call.arguments.args.is_empty() => call
                .arguments
                .keywords
                .iter()
                .map(|row| Some((row.arg.as_ref()?.to_string(), &row.value)))
                .collect(),
            _ => None,
        }
    }

    /// By group, as lists or as lines, or all in one text with `[group]` lines.
    fn entry_points(&self, expr: &'a Expr) -> Option<Vec<EntryPoint>> {
        if let Some(text) = self.text(expr) {
            return Some(EntryPoint::all_in("", &text));
        }
        let mut points = Vec::new();
        for (group, lines) in self.rows(self.value(expr))? {
            points.extend(EntryPoint::all_in(
                &group,
                &self.text(lines).or_else(|| Some(self.texts(lines)?.join("\n")))?,
            ));
        }
        Some(points)
    }

    fn real_callee(&self, call: &'a ExprCall) -> &'a str {
        self.aliases.get(callee(call)).copied().unwrap_or(callee(call))
    }

    /// What a name that never changes stands for. Any other expression stands for itself.
    fn value(&self, mut expr: &'a Expr) -> &'a Expr {
        for _ in 0..MAX_STEPS {
            let Expr::Name(name) = expr else { break };
            match (self.values.get(name.id.as_str()), self.writes.get(name.id.as_str())) {
                (Some(value), Some(1)) => expr = value,
                _ => break,
            }
        }
        expr
    }

    fn text(&self, expr: &'a Expr) -> Option<String> {
        Some(self.value(expr).as_string_literal_expr()?.value.to_str().to_owned())
    }

    fn texts(&self, expr: &'a Expr) -> Option<Vec<String>> {
        let items = match self.value(expr) {
            Expr::List(list) => &list.elts,
            Expr::Tuple(tuple) => &tuple.elts,
            _ => return None,
        };
        items.iter().map(|item| self.text(item)).collect()
    }

    fn folders(&self, expr: &'a Expr) -> Option<BTreeMap<String, String>> {
        self.rows(self.value(expr))?
            .into_iter()
            .map(|(name, folder)| Some((name, self.text(folder)?)))
            .collect()
    }

    fn packages(&self, expr: &'a Expr, steps: usize) -> Option<Vec<Packages>> {
        match self.value(expr) {
            Expr::BinOp(sum) if sum.op == Operator::Add => {
                let steps = steps.checked_sub(1)?;
                Some([self.packages(&sum.left, steps)?, self.packages(&sum.right, steps / 2)?].concat())
            }
            Expr::Call(call) => Some(vec![Packages::Found(self.search(call)?)]),
            other => Some(self.texts(other)?.into_iter().map(Packages::Named).collect()),
        }
    }

    /// `find_packages(where=".", exclude=(), include=("*",))`
    fn search(&self, call: &'a ExprCall) -> Option<Search> {
        let takes_namespaces = match self.real_callee(call) {
            "find_packages" => false,
            "find_namespace_packages" => true,
            _ => return None,
        };
        let argument = |name, position| call.arguments.find_argument_value(name, position);
        let patterns =
            |name, position| argument(name, position).map_or(Some(Vec::new()), |value| self.texts(value));
        Some(Search {
            folder: argument("where", 0).map_or(Some(String::new()), |value| self.text(value))?,
            exclude: patterns("exclude", 1)?,
            include: patterns("include", 2)?,
            takes_namespaces,
            takes_modules: false,
        })
    }
}

fn setting<'a, T>(argument: Option<&'a Expr>, read: impl FnOnce(&'a Expr) -> Option<T>) -> Setting<T> {
    match argument.map(read) {
        None => Setting::Absent,
        Some(Some(value)) => Setting::Stated(value),
        Some(None) => Setting::Computed,
    }
}

/// `setup`, for both `setup(...)` and `setuptools.setup(...)`.
fn callee(call: &ExprCall) -> &str {
    match &*call.func {
        Expr::Name(name) => &name.id,
        Expr::Attribute(attribute) => &attribute.attr,
        _ => "",
    }
}
