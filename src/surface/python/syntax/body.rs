//! The few things inside a function's body that matter to its callers.

use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{self as ast, Expr, ExprContext, Stmt};
use ruff_text_size::{Ranged, TextRange};

use rustc_hash::FxHashSet;

use super::annotation::{LocalNames, local_name};
use crate::surface::api::is_class_name;
use crate::surface::python::profile::OpBuilder;
use crate::surface::python::summary::DUNDER_ALL;

/// What a function calls a parameter that is a class.
pub const CLASS_PARAMS: [&str; 4] = ["cls", "klass", "class_", "kls"];

#[derive(Default)]
pub struct Body<'a> {
    /// The method's first parameter.
    pub receiver: Option<&'a str>,
    names: Option<&'a LocalNames<'a>>,
    op_builder: Option<OpBuilder>,
    pub op_calls: Vec<(&'a str, &'a ast::ExprCall)>,
    /// The ops that it names to the builder.
    pub ops_by_name: Vec<(&'a str, TextRange)>,
    /// What it assigns to the receiver.
    pub attributes: Vec<(&'a str, TextRange)>,
    /// Each parameter with an alias, from `kwargs["real"] = kwargs.pop("alias")`.
    pub keyword_swaps: Vec<(&'a str, &'a str)>,
    /// The names in its `return` statements.
    pub returned: Vec<&'a str>,
    /// What it returns and yields.
    pub results: Vec<&'a Expr>,
    pub own: OwnResults<'a>,
    /// How many functions and classes inside it the scan is in.
    depth: usize,
    /// Whether it defines a function.
    pub has_inner_function: bool,
    /// The variable of each assignment, loop and `with`.
    pub stores: Vec<&'a str>,
    /// Each variable of a `with`, with its manager.
    pub entered: Vec<(&'a str, &'a Expr)>,
    /// The calls that are statements, or that it assigns or returns.
    pub calls: Vec<&'a Expr>,
    /// Whether it has a statement that may give a member to a class.
    pub may_patch: bool,
    /// Each target with its value.
    pub assignments: Vec<(&'a Expr, &'a Expr)>,
    /// Each target with its annotation.
    pub annotations: Vec<(&'a Expr, &'a Expr)>,
    /// The module's names that it binds with `global`.
    pub globals: Vec<&'a ast::Identifier>,
    /// Whether it writes to `globals()`.
    pub makes_globals: bool,
    /// Whether it adds to `__all__`, as an `@export` decorator does.
    pub exports: bool,
    /// Whether it returns `property(...)` or the like.
    pub makes_property: bool,
}

/// The results of a function itself, and not of those inside it.
#[derive(Default)]
pub struct OwnResults<'a> {
    pub returns: Vec<&'a Expr>,
    /// The `yield` and `yield from` expressions.
    pub yields: Vec<&'a Expr>,
}

impl<'a> Body<'a> {
    pub fn scan(
        def: &'a ast::StmtFunctionDef,
        receiver: Option<&'a str>,
        names: &'a LocalNames<'a>,
        op_builder: Option<OpBuilder>,
    ) -> Self {
        let mut found = Self { receiver, op_builder, names: Some(names), ..Self::default() };
        found.visit_body(&def.body);
        if names.imports_ops() {
            let locals = locals(def, names);
            found.op_calls.retain(|(_, call)| {
                !call.func.as_name_expr().is_some_and(|name| locals.contains(name.id.as_str()))
            });
        }
        found
    }

    /// The `name` of `setattr(self, name, value)`, or of `object.__setattr__` with the same arguments.
    fn set_on_receiver(&self, call: &'a ast::ExprCall) -> Option<&'a Expr> {
        let [owner, name, _] = &*call.arguments.args else { return None };
        let is_setter = matches!(last_name(&call.func), Some("setattr" | "__setattr__"));
        if is_setter && is_name(owner, self.receiver?) { Some(name) } else { None }
    }
}

fn attribute_named(name: &Expr) -> Option<(&str, TextRange)> {
    let name = name.as_string_literal_expr()?;
    Some((name.value.to_str(), name.range))
}

/// The names that a function binds, which hide its module's. An op that it imports again is still the op.
pub fn locals<'a>(def: &'a ast::StmtFunctionDef, names: &'a LocalNames<'a>) -> FxHashSet<&'a str> {
    let mut locals = Locals(FxHashSet::default(), names);
    locals.visit_parameters(&def.parameters);
    locals.visit_body(&def.body);
    locals.0
}

struct Locals<'a>(FxHashSet<&'a str>, &'a LocalNames<'a>);

impl<'a> Visitor<'a> for Locals<'a> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        match statement {
            Stmt::ImportFrom(import) if self.1.is_of_ops(import) => return,
            Stmt::FunctionDef(ast::StmtFunctionDef { name, .. })
            | Stmt::ClassDef(ast::StmtClassDef { name, .. }) => {
                self.0.insert(name);
            }
            _ => {}
        }
        visitor::walk_stmt(self, statement);
    }

    fn visit_expr(&mut self, expr: &'a Expr) {
        self.0.extend(expr.as_name_expr().filter(|name| name.ctx.is_store()).map(|name| name.id.as_str()));
        visitor::walk_expr(self, expr);
    }

    fn visit_alias(&mut self, alias: &'a ast::Alias) {
        self.0.insert(local_name(alias));
    }

    fn visit_parameter(&mut self, parameter: &'a ast::Parameter) {
        self.0.insert(&parameter.name);
    }
}

impl<'a> Visitor<'a> for Body<'a> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        match statement {
            Stmt::Expr(statement) if statement.value.is_call_expr() => self.calls.push(&statement.value),
            Stmt::FunctionDef(_) => {
                self.has_inner_function = true;
                self.depth += 1;
                visitor::walk_stmt(self, statement);
                self.depth -= 1;
                return;
            }
            Stmt::Assign(assign) => {
                self.calls.extend(Some(&*assign.value).filter(|value| value.is_call_expr()));
                self.keyword_swaps.extend(keyword_swap(assign));
                self.assignments.extend(assign.targets.iter().map(|target| (target, &*assign.value)));
            }
            Stmt::AnnAssign(assign) => {
                self.annotations.push((&assign.target, &assign.annotation));
                self.assignments.extend(assign.value.as_deref().map(|value| (&*assign.target, value)));
            }
            Stmt::With(with) => {
                let variable = |item: &'a ast::WithItem| {
                    Some((item.optional_vars.as_ref()?.as_name_expr()?.id.as_str(), &item.context_expr))
                };
                self.entered.extend(with.items.iter().filter_map(variable));
            }
            // `for name in ("a", "b"): setattr(self, name, ...)`
            Stmt::For(repeat) if let Some(variable) = repeat.target.as_name_expr() => {
                let calls =
                    repeat.body.iter().filter_map(|statement| statement.as_expr_stmt()?.value.as_call_expr());
                if calls.filter_map(|call| self.set_on_receiver(call)).any(|name| is_name(name, &variable.id))
                {
                    let names = match &*repeat.iter {
                        Expr::Tuple(ast::ExprTuple { elts, .. }) | Expr::List(ast::ExprList { elts, .. }) => {
                            &elts[..]
                        }
                        _ => &[],
                    };
                    self.attributes.extend(names.iter().filter_map(attribute_named));
                }
            }
            Stmt::Global(global) => self.globals.extend(&global.names),
            Stmt::Return(ast::StmtReturn { value: Some(value), .. }) => {
                let maker = value.as_call_expr().and_then(|call| last_name(&call.func));
                self.makes_property |= maker.is_some_and(|maker| maker.to_lowercase().ends_with("property"));
                self.results.push(value);
                self.calls.push(value);
                if self.depth == 0 {
                    self.own.returns.push(value);
                }
                let wrapped =
                    value.as_call_expr().map_or(std::slice::from_ref(&**value), |call| &call.arguments.args);
                self.returned
                    .extend(wrapped.iter().filter_map(|name| Some(name.as_name_expr()?.id.as_str())));
            }
            // An inner class has a receiver of its own.
            Stmt::ClassDef(_) => {
                let receiver = self.receiver.take();
                visitor::walk_stmt(self, statement);
                self.receiver = receiver;
                return;
            }
            _ => {}
        }
        visitor::walk_stmt(self, statement);
    }

    fn visit_expr(&mut self, expr: &'a Expr) {
        match expr {
            Expr::Call(call) => match &*call.func {
                callee if let Some(op) = self.names.and_then(|names| names.op(callee)) => {
                    self.op_calls.push((op, call))
                }
                Expr::Attribute(method)
                    if let Some(builder) = self.op_builder
                        && method.attr.as_str() == builder.method =>
                {
                    let op = call
                        .arguments
                        .find_argument_value(builder.keyword, 0)
                        .and_then(Expr::as_string_literal_expr);
                    // Only where the name is written as it is, so that a search of the text finds it.
                    let op = op.filter(|op| {
                        op.range.len().to_usize() == op.value.len() + 2 && op.value.to_str().is_ascii()
                    });
                    self.ops_by_name.extend(op.map(|op| (op.value.to_str(), op.range)));
                }
                _ if let Some(name) = self.set_on_receiver(call) => {
                    self.attributes.extend(attribute_named(name))
                }
                callee if is_name(callee, "setattr") => self.may_patch = true,
                Expr::Attribute(method) if is_name(&method.value, DUNDER_ALL) => {
                    self.exports |= method.attr.as_str() == "append"
                }
                Expr::Attribute(method) if is_globals(&method.value) => {
                    self.makes_globals |= method.attr.as_str() == "update"
                }
                _ => {}
            },
            Expr::Attribute(access)
                if access.ctx == ExprContext::Store
                    && self.receiver.is_some_and(|receiver| is_name(&access.value, receiver)) =>
            {
                self.attributes.push((access.attr.as_str(), access.attr.range()));
            }
            Expr::Attribute(access) if access.ctx == ExprContext::Store => {
                self.may_patch |= last_name(&access.value)
                    .is_some_and(|owner| is_class_name(owner) || CLASS_PARAMS.contains(&owner))
            }
            Expr::Name(name) if name.ctx.is_store() => self.stores.push(&name.id),
            Expr::Yield(_) | Expr::YieldFrom(_) => {
                self.results.extend(expr.as_yield_expr().and_then(|given| given.value.as_deref()));
                if self.depth == 0 {
                    self.own.yields.push(expr);
                }
            }
            Expr::Subscript(index) if index.ctx == ExprContext::Store => {
                self.makes_globals |= is_globals(&index.value)
            }
            _ => {}
        }
        visitor::walk_expr(self, expr);
    }
}

fn keyword_swap(assign: &ast::StmtAssign) -> Option<(&str, &str)> {
    let real = assign.targets.first()?.as_subscript_expr()?.slice.as_string_literal_expr()?;
    let call = assign.value.as_call_expr().filter(|call| last_name(&call.func) == Some("pop"))?;
    Some((real.value.to_str(), call.arguments.args.first()?.as_string_literal_expr()?.value.to_str()))
}

pub fn last_name(expr: &Expr) -> Option<&str> {
    match expr {
        Expr::Name(name) => Some(&name.id),
        Expr::Attribute(access) => Some(&access.attr),
        _ => None,
    }
}

pub fn is_name(expr: &Expr, wanted: &str) -> bool {
    expr.as_name_expr().is_some_and(|name| name.id == wanted)
}

pub fn is_globals(expr: &Expr) -> bool {
    expr.as_call_expr().is_some_and(|call| is_name(&call.func, "globals"))
}

/// Whether one of these statements, under no condition, warns of a deprecation.
pub fn warns_of_deprecation(body: &[Stmt]) -> bool {
    let is_category = |expr: &Expr| {
        let name = last_name(expr.as_call_expr().map_or(expr, |call| &call.func)).unwrap_or_default();
        name.ends_with("Warning")
            && (name.contains("Deprecat") || name.starts_with("RemovedIn") || name == "FutureWarning")
    };
    let calls = body.iter().filter_map(|statement| statement.as_expr_stmt()?.value.as_call_expr());
    let mut warnings = calls.filter(|call| last_name(&call.func) == Some("warn")).map(|call| &call.arguments);
    warnings.any(|arguments| {
        arguments.args.iter().chain(arguments.keywords.iter().map(|keyword| &keyword.value)).any(is_category)
    })
}

/// The variables anywhere in some statements.
#[derive(Default)]
pub struct Mentions<'a> {
    pub names: FxHashSet<&'a str>,
}

impl<'a> Mentions<'a> {
    pub fn of(body: &'a [Stmt]) -> Self {
        let mut found = Self::default();
        found.visit_body(body);
        found
    }

    pub fn in_expr(expr: &'a Expr) -> Self {
        let mut found = Self::default();
        found.visit_expr(expr);
        found
    }
}

impl<'a> Visitor<'a> for Mentions<'a> {
    fn visit_expr(&mut self, expr: &'a Expr) {
        self.names.extend(expr.as_name_expr().map(|name| name.id.as_str()));
        visitor::walk_expr(self, expr);
    }
}
