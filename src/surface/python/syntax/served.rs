//! The conventional ways to serve names without writing a `__getattr__`: a lazy loader, a class of properties, and a
//! table of deprecations.

use ruff_python_ast::{self as ast, Expr};
use ruff_text_size::Ranged;

use super::body::{is_name, last_name};
use super::getter::is_in;
use super::{Block, Reader};
use crate::config::layout::is_identifier;
use crate::surface::python::summary::{
    ASKED, Answer, Binding, Bound, Class, DUNDER_ALL, Expression, Function, GETTER, Getter, LoopTarget,
    ModulePath, Purpose, Term,
};
use crate::surface::{IgnoreEq, Operator, Site, Value};

impl Reader<'_> {
    /// `__getattr__, __dir__, __all__ = attach(__name__, submodules, {"module": ["name"]})`, as in `lazy_loader`.
    /// Tells whether the assignment is that.
    pub fn served_by_loader(&self, targets: &[Expr], value: &Expr, block: &mut Block<'_>) -> bool {
        let ([getter, _, all], Expr::Call(call)) = (targets, value) else { return false };
        let callee = last_name(&call.func).map(|name| self.names.original(name).trim_start_matches('_'));
        if !is_name(getter, GETTER) || !matches!(callee, Some("attach" | "attach_stub")) {
            return false;
        }
        // Its `__all__` is what the stub imports.
        if callee == Some("attach_stub") {
            block.bind(GETTER, self.bound_to(value, None), self.site(getter.range()));
            return true;
        }
        let argument =
            |name, position| call.arguments.find_argument_value(name, position).map(|value| self.term(value));
        let submodules = argument("submodules", 1).unwrap_or(Term::List(Vec::new()));
        let homes =
            homes_by_name(argument("submod_attrs", 2).unwrap_or(Term::Operation(Operator::Dict, Vec::new())));

        let site = self.site(getter.range());
        let [in_submodules, in_homes] = [0, 1].map(|position| Term::Name(Getter::table_name(position)));
        let inside = |module| Term::imported(Term::Operation(Operator::Add, vec![Term::text("."), module]));
        let home = inside(Term::Operation(Operator::Index, vec![in_homes.clone(), Term::name(ASKED)]));
        let answers = vec![
            answer(in_submodules, inside(Term::name(ASKED)), false, &site),
            answer(in_homes, Term::builtin("getattr", vec![home, Term::name(ASKED)]), false, &site),
        ];
        let tables = vec![submodules, homes];
        if is_name(all, DUNDER_ALL) {
            let names = tables.iter().map(|table| Term::Operation(Operator::Unpack, vec![table.clone()]));
            let value = Expression { term: Term::List(names.collect()), ..self.expression(value) };
            block.bind(
                DUNDER_ALL,
                Bound::Assign { value: Some(Box::new(value)), annotation: None },
                self.site(all.range()),
            );
        }
        block.bind(GETTER, function_of(Getter { tables, answers }), site);
        true
    }

    /// `deprecate_names({"old": new, "older": "pkg.newer", "oldest": Note(newest, ...)})`, by whatever such name.
    pub fn served_by_table(&self, call: &ast::ExprCall, block: &mut Block<'_>) {
        if !last_name(&call.func).is_some_and(|callee| callee.contains("deprecat")) {
            return;
        }
        for row in call.arguments.args.iter().filter_map(Expr::as_dict_expr).flat_map(|table| &table.items) {
            let Some(name) = row.key.as_ref().and_then(plain_name) else { continue };
            let value =
                row.value.as_call_expr().and_then(|note| note.arguments.args.first()).unwrap_or(&row.value);
            let bound = match value {
                Expr::Name(_) | Expr::Attribute(_) => {
                    Bound::Assign { value: Some(Box::new(self.expression(value))), annotation: None }
                }
                Expr::StringLiteral(dotted)
                    if self.source(value).contains(dotted.value.to_str())
                        && dotted.value.to_str().split('.').all(is_identifier)
                        && let Some((module, name)) = dotted.value.to_str().rsplit_once('.') =>
                {
                    let module = ModulePath::new(module.to_owned(), self.location);
                    Bound::From { module, name: name.to_owned(), purpose: Purpose::Reexport }
                }
                _ => continue,
            };
            block.deprecated_names.insert(name.value.to_string());
            if block.scope.positions(name.value.to_str()).is_empty() {
                block.bind(name.value.to_str(), bound, self.site(name.range()));
            }
        }
    }
}

/// A string that is a name, written as it is, so that a search of the text finds it.
fn plain_name(expr: &Expr) -> Option<&ast::ExprStringLiteral> {
    let string = expr.as_string_literal_expr()?;
    let name = string.value.to_str();
    let is_plain = name.is_ascii() && is_identifier(name) && string.range.len().to_usize() == name.len() + 2;
    if is_plain { Some(string) } else { None }
}

/// A decorated `class __getattr__`, whose properties are the module's, as in matplotlib.
pub fn served_by_properties(class: &Class) -> Bound {
    let of_property = |member: &Binding| {
        let is_deprecated = match &member.bound {
            Bound::Function(function) => function.decorators.iter().any(|one| one.name.contains("deprecat")),
            _ => member.value().and_then(Term::last_name).is_some_and(|name| name.contains("deprecat")),
        };
        answer(Term::List(vec![Term::text(&member.name)]), Term::Unknowable, is_deprecated, &member.site)
    };
    function_of(Getter {
        tables: Vec::new(),
        answers: class.scope.bindings.iter().map(of_property).collect(),
    })
}

fn function_of(getter: Getter) -> Bound {
    Bound::Function(Box::new(Function { getter: Some(Box::new(getter)), ..Function::default() }))
}

/// `if name in names: return value`
fn answer(names: Term, value: Term, warns: bool, site: &Site) -> Answer {
    let values = Term::Each {
        target: LoopTarget::Parts(Vec::new()),
        items: Box::new(Term::List(vec![Term::Literal(Value::None)])),
        conditions: vec![is_in(Term::name(ASKED), names.clone())],
        body: Box::new(Term::List(vec![value])),
    };
    Answer { names: Some(names), values, reference: None, warns, site: IgnoreEq(site.clone()) }
}

/// `{name: module for module, names in table.items() for name in names}`
fn homes_by_name(table: Term) -> Term {
    let each = |target, items, body| Term::Each {
        target,
        items: Box::new(items),
        conditions: Vec::new(),
        body: Box::new(body),
    };
    let row = Term::List(vec![Term::List(vec![Term::name("<name>"), Term::name("<module>")])]);
    let of_module = each(LoopTarget::Whole("<name>".to_owned()), Term::name("<names>"), row);
    let callee = Box::new(Term::Attribute(Box::new(table), "items".to_owned()));
    let rows = Term::Call { callee, args: Vec::new(), keywords: Vec::new() };
    let target = LoopTarget::Parts(vec!["<module>".to_owned(), "<names>".to_owned()]);
    Term::builtin("dict", vec![each(target, rows, of_module)])
}
