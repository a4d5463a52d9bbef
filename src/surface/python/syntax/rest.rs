//! What a body does with its `*args` and `**kwargs`.

use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{self as ast, CmpOp, Expr, ExprContext, Stmt, UnaryOp};
use rustc_hash::FxHashSet;

use super::Reader;
use super::body::{self, Body, is_name};
use crate::surface::api::Access;
use crate::surface::python::summary::{Callee, Forward, Handling, Keyword, Rest, Term};

/// With more calls than this that pass them on, the arguments are not followed.
const MAX_FORWARDS: usize = 8;

struct Scan<'r, 'a> {
    reader: &'r Reader<'a>,
    args: Option<&'r str>,
    kwargs: Option<&'r str>,
    receiver: Option<&'r str>,
    def: &'r ast::StmtFunctionDef,
    body: &'r Body<'r>,
    /// Whether no branch has come yet, so that every call gets this far.
    is_certain: bool,
    locals: FxHashSet<&'r str>,
    rest: Rest,
}

impl Reader<'_> {
    /// `None` if it has neither.
    pub fn rest(&self, def: &ast::StmtFunctionDef, body: &Body<'_>) -> Option<Rest> {
        let [args, kwargs] =
            [&def.parameters.vararg, &def.parameters.kwarg].map(|param| Some(param.as_ref()?.name.as_str()));
        args.or(kwargs)?;
        let locals = body::locals(def, &self.names);
        let mut scan = Scan {
            reader: self,
            args,
            kwargs,
            receiver: body.receiver,
            def,
            body,
            is_certain: true,
            locals,
            rest: Rest::default(),
        };
        scan.visit_body(&def.body);
        let mut rest = scan.rest;
        if rest.forwards.len() > MAX_FORWARDS {
            (rest.forwards, rest.args_escape, rest.kwargs_escape) = (Vec::new(), true, true);
        }
        Some(rest)
    }
}

impl<'t> Visitor<'t> for Scan<'_, '_> {
    fn visit_stmt(&mut self, statement: &'t Stmt) {
        self.is_certain &=
            matches!(statement, Stmt::Assign(_) | Stmt::AnnAssign(_) | Stmt::Expr(_) | Stmt::Return(_));
        match statement {
            Stmt::If(choice)
                if self.asks_for_any(&choice.test) && choice.body.last().is_some_and(Stmt::is_raise_stmt) =>
            {
                self.rest.refuses_others = true;
                choice.elif_else_clauses.iter().for_each(|clause| self.visit_elif_else_clause(clause));
            }
            Stmt::Assert(assertion)
                if let Expr::UnaryOp(ast::ExprUnaryOp { op: UnaryOp::Not, operand, .. }) =
                    &*assertion.test
                    && self.asks_for_any(operand) =>
            {
                self.rest.refuses_others = true;
            }
            // An inner function with parameters of these names has its own.
            Stmt::FunctionDef(inner)
                if self.args.iter().chain(&self.kwargs).all(|name| inner.parameters.includes(name)) => {}
            other => visitor::walk_stmt(self, other),
        }
    }

    fn visit_expr(&mut self, expr: &'t Expr) {
        self.is_certain &= !matches!(expr, Expr::If(_) | Expr::BoolOp(_) | Expr::Lambda(_));
        match expr {
            Expr::Name(name) => {
                self.rest.args_escape |= self.args == Some(&name.id);
                self.rest.kwargs_escape |= self.kwargs == Some(&name.id);
            }
            Expr::Call(call) => self.call(call),
            Expr::Subscript(index)
                if self.is_kwargs(&index.value) && index.slice.is_string_literal_expr() =>
            {
                let handling = match index.ctx {
                    ExprContext::Store => Handling::Supplied,
                    ExprContext::Del => Handling::Taken,
                    _ => Handling::Read,
                };
                self.note(&index.slice, handling, None);
            }
            Expr::Compare(test)
                if matches!(*test.ops, [CmpOp::In | CmpOp::NotIn])
                    && self.is_kwargs(&test.comparators[0])
                    && test.left.is_string_literal_expr() =>
            {
                self.note(
                    &test.left,
                    Handling::Read,
                    Some(&Expr::NoneLiteral(ast::ExprNoneLiteral::default())),
                );
            }
            other => visitor::walk_expr(self, other),
        }
    }
}

impl Scan<'_, '_> {
    fn is_kwargs(&self, expr: &Expr) -> bool {
        self.kwargs.is_some_and(|kwargs| is_name(expr, kwargs))
    }

    /// `kwargs`, `len(kwargs)` or `len(kwargs) > 0`.
    fn asks_for_any(&self, test: &Expr) -> bool {
        match test {
            Expr::Call(call) => {
                is_name(&call.func, "len") && call.arguments.args.iter().any(|arg| self.is_kwargs(arg))
            }
            Expr::Compare(test) => {
                let is_zero = |expr: &Expr| {
                    expr.as_number_literal_expr()
                        .is_some_and(|number| number.value.as_int() == Some(&ast::Int::ZERO))
                };
                matches!(*test.ops, [CmpOp::Gt | CmpOp::NotEq])
                    && is_zero(&test.comparators[0])
                    && self.asks_for_any(&test.left)
            }
            other => self.is_kwargs(other),
        }
    }

    fn note(&mut self, key: &Expr, handling: Handling, default: Option<&Expr>) {
        let Some(name) = key.as_string_literal_expr().map(|key| key.value.to_str()) else { return };
        let is_required = default.is_none()
            && handling != Handling::Supplied
            && self.is_certain
            && !self.rest.kwargs_escape;
        let default = default.map(|default| self.reader.term(default));
        let default = default.filter(|default| !default.mentions(|name| self.locals.contains(name)));
        match self.rest.keywords.iter_mut().find(|known| known.name == name) {
            Some(known) => known.handling = known.handling.max(handling),
            None => {
                self.rest.keywords.push(Keyword { name: name.to_owned(), handling, default, is_required })
            }
        }
    }

    fn call(&mut self, call: &ast::ExprCall) {
        let arguments = &call.arguments;
        if let Expr::Attribute(method) = &*call.func
            && self.is_kwargs(&method.value)
            && matches!(method.attr.as_str(), "pop" | "get" | "setdefault")
            && let [key @ Expr::StringLiteral(_), default @ ..] = &*arguments.args
        {
            let handling = if method.attr.as_str() == "pop" { Handling::Taken } else { Handling::Read };
            let none = Expr::NoneLiteral(ast::ExprNoneLiteral::default());
            self.note(key, handling, default.first().or(Some(&none).filter(|_| handling == Handling::Read)));
            default.iter().for_each(|default| self.visit_expr(default));
            return;
        }
        self.visit_expr(&call.func);
        let is_args = |arg: &Expr| {
            arg.as_starred_expr().zip(self.args).is_some_and(|(arg, args)| is_name(&arg.value, args))
        };
        let has_args = arguments.args.last().is_some_and(is_args);
        let own = &arguments.args[..arguments.args.len() - usize::from(has_args)];
        own.iter().for_each(|arg| self.visit_expr(arg));
        let (passed, others): (Vec<_>, Vec<_>) = arguments
            .keywords
            .iter()
            .partition(|keyword| keyword.arg.is_none() && self.is_kwargs(&keyword.value));
        others.iter().for_each(|keyword| self.visit_expr(&keyword.value));
        if has_args || !passed.is_empty() {
            self.rest.forwards.push(Forward {
                callee: self.callee(&call.func),
                positional: if own.iter().any(Expr::is_starred_expr) { None } else { Some(own.len()) },
                keywords: others
                    .iter()
                    .filter_map(|keyword| Some(keyword.arg.as_ref()?.to_string()))
                    .collect(),
                has_args,
                has_kwargs: !passed.is_empty(),
                has_other_keywords: others.iter().any(|keyword| keyword.arg.is_none()),
            });
        }
    }

    fn callee(&self, callee: &Expr) -> Callee {
        let is_receiver = |expr: &Expr| self.receiver.is_some_and(|receiver| is_name(expr, receiver));
        let is_super = |expr: &Expr| expr.as_call_expr().is_some_and(|call| is_name(&call.func, "super"));
        match callee {
            Expr::Attribute(method) if is_receiver(&method.value) => {
                Callee::OwnMember(method.attr.to_string())
            }
            Expr::Attribute(method) if is_super(&method.value) => Callee::Inherited(method.attr.to_string()),
            _ if is_receiver(callee) && is_name(callee, "cls") => Callee::OwnClass,
            Expr::Attribute(method)
                if let Expr::Attribute(held) = &*method.value
                    && is_receiver(&held.value) =>
            {
                Callee::MethodOfAttribute { attribute: held.attr.to_string(), name: method.attr.to_string() }
            }
            Expr::Attribute(method) if let Some(class) = self.class_of(&method.value) => {
                Callee::MethodOf { class, name: method.attr.to_string() }
            }
            _ => self
                .reader
                .outer_reference(callee, self.def)
                .filter(|term| self.is_outer(term))
                .map_or(Callee::Unknown, Callee::Named),
        }
    }

    fn is_outer(&self, term: &Term) -> bool {
        !term.mentions(|name| self.locals.contains(name))
    }

    /// Of `Session()`, or of a variable that holds one. `with Session() as session` is taken to give the session.
    fn class_of(&self, instance: &Expr) -> Option<Term> {
        let entered = self.body.entered.iter().find(|(name, _)| is_name(instance, name));
        let made = self.reader.class_of_values(
            &[entered.map_or(instance, |(_, manager)| manager)],
            self.def,
            self.body,
        )?;
        if made.access == Access::Itself && self.is_outer(&made.class) { Some(made.class) } else { None }
    }
}
