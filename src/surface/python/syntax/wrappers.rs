//! What a decorator does for the callers of what it decorates.

use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{self as ast, Expr, Stmt};
use rustc_hash::FxHashSet;

use super::Reader;
use super::body::{Mentions, is_name, last_name};
use crate::surface::python::summary::{Shim, Term};

/// What the wrappers inside one decorator do.
#[derive(Default)]
struct Wrappers<'a> {
    /// The `*args` and `**kwargs` of the function that is being visited.
    rest: [Option<&'a str>; 2],
    /// The keys that are taken out of `kwargs`.
    taken: Vec<&'a Expr>,
    /// Each target of an assignment or a loop, with where its value comes from.
    flows: Vec<(&'a Expr, &'a Expr)>,
    zips_args: bool,
    /// Whether some call unpacks keywords, and leaves out `*args`.
    calls_by_keyword: bool,
}

/// `None` unless a function inside `def` takes arguments that it does not pass on as they are.
pub fn shim(def: &ast::StmtFunctionDef) -> Option<Shim> {
    let mut found = Wrappers::default();
    found.visit_body(&def.body);
    let keywords = found.taken.iter().filter_map(|key| Some(key.as_string_literal_expr()?.value.to_string()));
    let mut sources: FxHashSet<&str> =
        found.taken.iter().flat_map(|key| Mentions::in_expr(key).names).collect();
    // A value is assigned before it is used, so one pass from the end follows it back.
    for (target, value) in found.flows.iter().rev() {
        if !Mentions::in_expr(target).names.is_disjoint(&sources) {
            sources.extend(Mentions::in_expr(value).names);
        }
    }
    let params = def.parameters.iter().map(|param| param.name().as_str());
    let shim = Shim {
        keywords: keywords.collect(),
        naming_params: params.filter(|name| sources.contains(name)).map(str::to_owned).collect(),
        names_positions: found.zips_args && found.calls_by_keyword,
    };
    if shim == Shim::default() { None } else { Some(shim) }
}

impl Reader<'_> {
    /// The `dataclass` of `dataclass(cls)`, or the first call of `dataclass(frozen=True)(cls)`.
    pub fn record_maker(&self, values: &[&Expr]) -> Option<Term> {
        let maker = |value: &&Expr| {
            let maker = &*value.as_call_expr()?.func;
            let name = self.names.original(last_name(maker.as_call_expr().map_or(maker, |call| &call.func))?);
            let has_options = value.as_call_expr().is_some_and(|call| !call.arguments.keywords.is_empty());
            let is_maker = matches!(name, "dataclass" | "define" | "frozen" | "mutable" | "attrs" | "s");
            if is_maker { Some(self.term(if has_options { value } else { maker })) } else { None }
        };
        values.iter().find_map(maker)
    }
}

impl<'a> Visitor<'a> for Wrappers<'a> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        let outer = self.rest;
        match statement {
            Stmt::FunctionDef(def) => {
                let rest = [&def.parameters.vararg, &def.parameters.kwarg];
                self.rest = rest.map(|param| Some(param.as_ref()?.name.as_str()));
            }
            Stmt::Assign(assign) => {
                self.flows.extend(assign.targets.iter().map(|target| (target, &*assign.value)))
            }
            Stmt::For(repeat) => self.flows.push((&repeat.target, &repeat.iter)),
            _ => {}
        }
        visitor::walk_stmt(self, statement);
        self.rest = outer;
    }

    fn visit_expr(&mut self, expr: &'a Expr) {
        let [args, kwargs] = self.rest.map(Option::unwrap_or_default);
        match expr {
            Expr::Subscript(index) if index.ctx.is_del() && is_name(&index.value, kwargs) => {
                self.taken.push(&index.slice)
            }
            Expr::Call(call) => {
                let given = &call.arguments;
                if let Expr::Attribute(method) = &*call.func
                    && method.attr.as_str() == "pop"
                    && is_name(&method.value, kwargs)
                {
                    self.taken.extend(given.args.first());
                }
                self.zips_args |= is_name(&call.func, "zip")
                    && given.args.iter().any(|arg| Mentions::in_expr(arg).names.contains(args));
                let passes_args = given
                    .args
                    .iter()
                    .any(|arg| arg.as_starred_expr().is_some_and(|arg| is_name(&arg.value, args)));
                self.calls_by_keyword |=
                    !passes_args && given.keywords.iter().any(|keyword| keyword.arg.is_none());
            }
            _ => {}
        }
        visitor::walk_expr(self, expr);
    }
}
