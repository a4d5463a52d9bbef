//! What a function's first statements do with its defaults, and whether it does anything but raise.

use ruff_python_ast::{self as ast, BoolOp, CmpOp, Expr, Stmt, UnaryOp};

use super::Reader;
use super::body::{Body, Mentions, is_name, last_name};
use crate::surface::Value;
use crate::surface::python::summary::{Replacement, Term};

/// Each match looks through the rest of the body, so only this many statements are tried.
const MAX_STATEMENTS: usize = 64;

/// A parameter gets `value` where it is `sentinel`, or with no sentinel, where it is false.
struct Pattern<'t> {
    param: &'t str,
    sentinel: Option<&'t Expr>,
    value: &'t Expr,
}

impl Reader<'_> {
    pub fn replacements(&self, def: &ast::StmtFunctionDef, body: &Body<'_>) -> Vec<Replacement> {
        let has_default = |name: &str| def.parameters.find(name).is_some_and(|param| param.default.is_some());
        let mut found = Vec::new();
        for (at, statement) in def.body.iter().enumerate().take(MAX_STATEMENTS) {
            let Some((target, pattern)) = replacement(statement) else {
                found.extend(self.skipped_if_left_out(&def.body, at).filter(|skip| has_default(&skip.param)));
                continue;
            };
            let is_used_in = |statements: &[Stmt]| Mentions::of(statements).names.contains(pattern.param);
            // After `self.size = size or 3`, the parameter itself is as it was.
            let keeps_old_value = !is_name(target, pattern.param);
            if !has_default(pattern.param)
                || is_used_in(&def.body[..at])
                || (keeps_old_value && is_used_in(&def.body[at + 1..]))
            {
                continue;
            }
            let is_local = |name: &str| {
                def.parameters.includes(name)
                    || body.assignments.iter().any(|(target, _)| is_name(target, name))
            };
            let value = self.term(pattern.value);
            if !value.mentions(is_local) {
                let sentinel = pattern.sentinel.map(|sentinel| self.term(sentinel));
                found.push(Replacement { param: pattern.param.to_owned(), sentinel, value });
            }
        }
        found
    }

    /// Whether the statement at `at` is `if size is not UNSET: ...`, and holds every use of the parameter. The sentinel
    /// then means what `None` does as a default: that nothing was given.
    fn skipped_if_left_out(&self, body: &[Stmt], at: usize) -> Option<Replacement> {
        let choice = body[at].as_if_stmt().filter(|choice| choice.elif_else_clauses.is_empty())?;
        let (param, Some(sentinel @ (Expr::Name(_) | Expr::Attribute(_))), false) = test(&choice.test)?
        else {
            return None;
        };
        if [&body[..at], &body[at + 1..]].iter().any(|others| Mentions::of(others).names.contains(param)) {
            return None;
        }
        Some(Replacement {
            param: param.to_owned(),
            sentinel: Some(self.term(sentinel)),
            value: Term::Literal(Value::None),
        })
    }
}

/// The statement's target, and what it does.
fn replacement(statement: &Stmt) -> Option<(&Expr, Pattern<'_>)> {
    if let Stmt::If(choice) = statement {
        let (param, sentinel, true) = test(&choice.test)? else { return None };
        let mut effects = choice.body.iter().filter(|statement| !is_warning(statement));
        let (Some(only), None) = (effects.next(), effects.next()) else { return None };
        let (target, value) = assignment(only)?;
        // Or else `self.size = 3`, with `self.size = size` for every other value.
        let passes_it_on = |clause: &ast::ElifElseClause| match (&clause.test, &clause.body[..]) {
            (None, [only]) => assignment(only)
                .is_some_and(|(other, given)| last_name(other) == last_name(target) && is_name(given, param)),
            _ => false,
        };
        let is_replaced =
            is_name(target, param) || choice.elif_else_clauses.first().is_some_and(passes_it_on);
        return if is_replaced { Some((target, Pattern { param, sentinel, value })) } else { None };
    }
    let (target, value) = assignment(statement)?;
    let pattern = match value {
        Expr::BoolOp(ast::ExprBoolOp { op: BoolOp::Or, values, .. })
            if let [Expr::Name(param), value] = &values[..] =>
        {
            Pattern { param: &param.id, sentinel: None, value }
        }
        Expr::If(choice) => {
            let (param, sentinel, means_default) = test(&choice.test)?;
            let (value, other) =
                if means_default { (&choice.body, &choice.orelse) } else { (&choice.orelse, &choice.body) };
            if !is_name(other, param) {
                return None;
            }
            Pattern { param, sentinel, value }
        }
        _ => return None,
    };
    Some((target, pattern))
}

/// The parameter that a test is about, its sentinel, and whether the test holds for that or for all else.
fn test(expr: &Expr) -> Option<(&str, Option<&Expr>, bool)> {
    match expr {
        Expr::Name(param) => Some((&param.id, None, false)),
        Expr::UnaryOp(ast::ExprUnaryOp { op: UnaryOp::Not, operand, .. }) => {
            Some((&operand.as_name_expr()?.id, None, true))
        }
        Expr::Compare(compare) if let [operator] = &*compare.ops => {
            let holds = match operator {
                CmpOp::Is | CmpOp::Eq => true,
                CmpOp::IsNot | CmpOp::NotEq => false,
                _ => return None,
            };
            Some((&compare.left.as_name_expr()?.id, compare.comparators.first(), holds))
        }
        _ => None,
    }
}

fn assignment(statement: &Stmt) -> Option<(&Expr, &Expr)> {
    match statement {
        Stmt::Assign(assign) if let [target] = &assign.targets[..] => Some((target, &assign.value)),
        Stmt::AnnAssign(assign) => Some((&assign.target, assign.value.as_deref()?)),
        _ => None,
    }
}

fn is_warning(statement: &Stmt) -> bool {
    let call = statement.as_expr_stmt().and_then(|statement| statement.value.as_call_expr());
    call.is_some_and(|call| last_name(&call.func) == Some("warn"))
}

/// Whether it refuses every call: nothing comes before a `raise` but a docstring, and the text of its message.
pub fn only_raises(def: &ast::StmtFunctionDef) -> bool {
    let is_text = |expr: &Expr| matches!(expr, Expr::StringLiteral(_) | Expr::FString(_));
    let does_nothing = |statement: &&Stmt| match statement {
        Stmt::Expr(statement) => is_text(&statement.value),
        other => assignment(other).is_some_and(|(target, value)| target.is_name_expr() && is_text(value)),
    };
    let Some(at) = def.body.iter().position(|statement| !does_nothing(&statement)) else { return false };
    let Stmt::Raise(raise) = &def.body[at] else { return false };
    let error = raise
        .exc
        .as_deref()
        .and_then(|error| last_name(error.as_call_expr().map_or(error, |call| &call.func)));
    // `def abort(code): raise HttpError(code)` does what its callers ask.
    let mentions = Mentions::of(&def.body[..=at]);
    let is_used = |name: &str| !matches!(name, "self" | "cls") && mentions.names.contains(name);
    matches!(error, Some("NotImplementedError" | "TypeError"))
        || !def.parameters.iter().any(|param| is_used(param.name()))
}
