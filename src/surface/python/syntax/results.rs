//! What a call gives back, where the body or the annotation leaves no doubt.

use ruff_python_ast::{self as ast, Expr, Operator, Stmt};

use super::Reader;
use super::body::{Body, is_name, last_name};
use crate::python;
use crate::surface::api::{Access, Shape, is_class_name};
use crate::surface::python::summary::{ResultClass, Term};

/// How many variables and choices are followed from a result to its values.
const MAX_STEPS: usize = 4;
/// Each variable costs a pass over the body's assignments.
const MAX_RESULTS: usize = 64;

pub fn shape(def: &ast::StmtFunctionDef, body: &Body<'_>) -> Shape {
    if !body.own.yields.is_empty() {
        let delegates =
            |given: &&Expr| given.as_yield_from_expr().is_some_and(|from| from.value.is_call_expr());
        return if body.own.yields.iter().all(delegates) { Shape::Delegation } else { Shape::Generator };
    }
    if body.own.returns.is_empty() {
        let is_empty = |statement: &Stmt| match statement {
            Stmt::Expr(statement) => statement.value.is_literal_expr(),
            other => other.is_pass_stmt(),
        };
        let has_no_end =
            def.body.iter().all(is_empty) || matches!(def.body.last(), Some(Stmt::Raise(_) | Stmt::While(_)));
        return if has_no_end { Shape::NoBody } else { Shape::Nothing };
    }
    let values = values(&body.own.returns, def, body);
    let mut shapes = values.iter().map(|value| of_value(value)).filter(|shape| *shape != Shape::Nothing);
    let Some(first) = shapes.next() else {
        return if values.is_empty() { Shape::Computed } else { Shape::Nothing };
    };
    shapes.fold(first, |all, shape| match (all, shape) {
        _ if all == shape => all,
        (Shape::Tuple(_), Shape::Tuple(_)) => Shape::Tuple(None),
        _ => Shape::Computed,
    })
}

/// All that some expressions can be: a variable stands for each value that the body assigns to it. Empty if there
/// are too many.
fn values<'a>(results: &[&'a Expr], def: &ast::StmtFunctionDef, body: &Body<'a>) -> Vec<&'a Expr> {
    let mut values = results.to_vec();
    for _ in 0..MAX_STEPS {
        let expand = |value: &'a Expr| match value {
            Expr::If(choice) => vec![&*choice.body, &*choice.orelse],
            Expr::Name(name) if !def.parameters.includes(&name.id) => {
                let assigned = body.assignments.iter().filter(|(target, _)| is_name(target, &name.id));
                let assigned: Vec<_> = assigned.map(|(_, value)| *value).collect();
                let stores = body.stores.iter().filter(|stored| name.id == **stored).count();
                if stores > 0 && stores == assigned.len() { assigned } else { vec![value] }
            }
            _ => vec![value],
        };
        if values.len() > MAX_RESULTS {
            return Vec::new();
        }
        if !values.iter().any(|value| value.is_name_expr() || value.is_if_expr()) {
            break;
        }
        values = values.into_iter().flat_map(expand).collect();
    }
    values
}

fn of_value(value: &Expr) -> Shape {
    match value {
        Expr::NoneLiteral(_) => Shape::Nothing,
        Expr::NumberLiteral(_) => Shape::Number,
        Expr::BooleanLiteral(_) => Shape::Truth,
        Expr::Name(name) if name.id == "self" => Shape::Receiver,
        Expr::StringLiteral(_) | Expr::FString(_) => Shape::Text,
        Expr::BytesLiteral(_) => Shape::Bytes,
        Expr::List(_) | Expr::ListComp(_) => Shape::List,
        Expr::Dict(_) | Expr::DictComp(_) => Shape::Dict,
        Expr::Set(_) | Expr::SetComp(_) => Shape::Set,
        Expr::Generator(_) => Shape::Iterator,
        // A tuple of names, such as the formats that are supported, is a collection and may grow.
        Expr::Tuple(tuple)
            if tuple.iter().any(Expr::is_starred_expr) || tuple.iter().all(Expr::is_string_literal_expr) =>
        {
            Shape::Tuple(None)
        }
        Expr::Tuple(tuple) => Shape::Tuple(tuple.len().try_into().ok()),
        Expr::Call(call) => match &*call.func {
            Expr::Name(name) => of_builtin(&name.id),
            Expr::Attribute(method) if is_name(&method.value, "itertools") => Shape::Iterator,
            Expr::Attribute(method)
                if method.value.is_string_literal_expr()
                    && matches!(method.attr.as_str(), "join" | "format") =>
            {
                Shape::Text
            }
            _ => Shape::Computed,
        },
        _ => Shape::Computed,
    }
}

fn of_builtin(name: &str) -> Shape {
    match name {
        "list" | "sorted" => Shape::List,
        "dict" => Shape::Dict,
        "set" => Shape::Set,
        "tuple" => Shape::Tuple(None),
        "str" | "repr" => Shape::Text,
        "bytes" => Shape::Bytes,
        "len" | "int" | "float" => Shape::Number,
        "bool" => Shape::Truth,
        "iter" | "map" | "filter" | "zip" | "enumerate" | "reversed" | "chain" | "islice" => Shape::Iterator,
        _ => Shape::Computed,
    }
}

impl Reader<'_> {
    /// By what its body makes, or else by its annotation. `self.name` stands for the class of that attribute.
    pub fn result_class(&self, def: &ast::StmtFunctionDef, body: &Body<'_>) -> Option<ResultClass> {
        let yielded: Vec<_> =
            body.own.yields.iter().filter_map(|given| given.as_yield_expr()?.value.as_deref()).collect();
        let by_body = || match body.own.yields.is_empty() {
            true => self.class_of_values(&body.own.returns, def, body),
            false => Some(ResultClass { access: Access::Item, ..self.class_of_values(&yielded, def, body)? }),
        };
        let found = match by_body() {
            Some(made) if !made.class.mentions(|name| name == "self") => made,
            held => {
                def.returns.as_deref().and_then(|annotation| self.annotated_class(annotation)).or(held)?
            }
        };
        let is_manager = |decorator: &ast::Decorator| {
            last_name(&decorator.expression).is_some_and(|name| name.ends_with("contextmanager"))
        };
        let access = if def.decorator_list.iter().any(is_manager) { Access::Entered } else { found.access };
        Some(ResultClass { access, ..found })
    }

    /// The class that each of some expressions makes an instance of, unless it is `None`.
    pub fn class_of_values<'a>(
        &self,
        results: &[&'a Expr],
        def: &ast::StmtFunctionDef,
        body: &Body<'a>,
    ) -> Option<ResultClass> {
        let of_value = |value: &Expr| {
            let (value, access) = match value {
                Expr::ListComp(list) => (&*list.elt, Access::Item),
                Expr::Generator(items) => (&*items.elt, Access::Item),
                Expr::List(list) => (list.elts.first()?, Access::Item),
                other => (other, Access::Itself),
            };
            let class = match value {
                Expr::Call(call) if last_name(&call.func).is_some_and(is_class_name) => {
                    self.outer_reference(&call.func, def)?
                }
                Expr::Attribute(own) if is_name(&own.value, "self") && access == Access::Itself => {
                    self.term(value)
                }
                _ => return None,
            };
            Some(ResultClass { class, access })
        };
        let values = values(results, def, body);
        let mut classes = values.into_iter().filter(|value| !value.is_none_literal_expr()).map(of_value);
        let first = classes.next()??;
        if classes.all(|other| other.as_ref() == Some(&first)) { Some(first) } else { None }
    }

    /// Of `Row`, `"Row"`, `Row | None`, `Row[int]`, `list[Row]` and `ContextManager[Row]`.
    pub fn annotated_class(&self, annotation: &Expr) -> Option<ResultClass> {
        match annotation {
            // Only where it is written as it is, so that a search of the text finds its names.
            Expr::StringLiteral(text) if text.range.len().to_usize() == text.value.len() + 2 => {
                self.annotated_class(&python::expression(text.value.to_str())?)
            }
            Expr::BinOp(union) if union.op == Operator::BitOr && union.right.is_none_literal_expr() => {
                self.annotated_class(&union.left)
            }
            Expr::Subscript(generic) => {
                let first =
                    generic.slice.as_tuple_expr().map_or(Some(&*generic.slice), |all| all.elts.first())?;
                let access = match last_name(&generic.value)?.trim_start_matches("Abstract") {
                    "Optional" | "Annotated" | "Final" | "ClassVar" => return self.annotated_class(first),
                    "list" | "List" | "Sequence" | "Iterable" | "Iterator" | "Generator"
                    | "AsyncIterator" | "AsyncGenerator" => Access::Item,
                    "ContextManager" => Access::Entered,
                    _ => return self.annotated_class(&generic.value),
                };
                let inner = self.annotated_class(first)?;
                if inner.access == Access::Itself { Some(ResultClass { access, ..inner }) } else { None }
            }
            _ if last_name(annotation)
                .is_some_and(|name| is_class_name(name) && !matches!(name, "Any" | "Self")) =>
            {
                let class = dotted_term(annotation)?;
                Some(ResultClass { class, access: Access::Itself })
            }
            _ => None,
        }
    }
}

fn dotted_term(expr: &Expr) -> Option<Term> {
    let name = ast::name::UnqualifiedName::from_expr(expr)?;
    let (first, rest) = name.segments().split_first().filter(|(_, rest)| rest.len() < 16)?;
    Some(
        rest.iter()
            .fold(Term::name(first), |owner, name| Term::Attribute(Box::new(owner), (*name).to_owned())),
    )
}
