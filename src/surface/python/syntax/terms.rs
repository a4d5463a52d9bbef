//! An expression of the syntax tree becomes a term.

use std::hash::{DefaultHasher, Hash, Hasher};

use ruff_python_ast::comparable::ComparableExpr;
use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{self as ast, CmpOp, Expr, Number, UnaryOp};
use ruff_text_size::Ranged;

use super::annotation::LocalNames;
use crate::surface::python::summary::{LoopTarget, Term};
use crate::surface::{IgnoreEq, Operator, Value};

/// Deeper parts are opaque.
const MAX_DEPTH: usize = 48;
/// Longer source text is cut, since it is only shown.
const MAX_SHOWN: usize = 2000;

/// `source` is the text that `expr` was parsed from.
pub fn term(expr: &Expr, source: &str, names: &LocalNames<'_>) -> Term {
    Converter { source, names, depth: 0, locals: &[] }.convert(expr)
}

/// The text of an expression, on one line.
pub fn shown(expr: &Expr, source: &str) -> String {
    let text = source.get(std::ops::Range::from(expr.range())).unwrap_or_default();
    let text = &text[..text.floor_char_boundary(MAX_SHOWN)];
    if text.contains('\n') {
        text.lines().map(str::trim).collect::<Vec<_>>().join(" ")
    } else {
        text.to_owned()
    }
}

/// `None` for a target that is neither a name nor a tuple of names.
pub fn loop_target(target: &Expr) -> Option<LoopTarget> {
    let name = |expr: &Expr| Some(expr.as_name_expr()?.id.to_string());
    match target {
        Expr::Tuple(tuple) => tuple.elts.iter().map(name).collect::<Option<_>>().map(LoopTarget::Parts),
        other => name(other).map(LoopTarget::Whole),
    }
}

pub fn binary(operator: ast::Operator) -> Operator {
    match operator {
        ast::Operator::Add => Operator::Add,
        ast::Operator::Sub => Operator::Subtract,
        ast::Operator::Mult => Operator::Multiply,
        ast::Operator::MatMult => Operator::MatrixMultiply,
        ast::Operator::Div => Operator::Divide,
        ast::Operator::Mod => Operator::Modulo,
        ast::Operator::Pow => Operator::Power,
        ast::Operator::LShift => Operator::ShiftLeft,
        ast::Operator::RShift => Operator::ShiftRight,
        ast::Operator::BitOr => Operator::BitOr,
        ast::Operator::BitXor => Operator::BitXor,
        ast::Operator::BitAnd => Operator::BitAnd,
        ast::Operator::FloorDiv => Operator::FloorDivide,
    }
}

fn unary(operator: UnaryOp) -> Operator {
    match operator {
        UnaryOp::Invert => Operator::Invert,
        UnaryOp::Not => Operator::Not,
        UnaryOp::UAdd => Operator::Plus,
        UnaryOp::USub => Operator::Negate,
    }
}

fn comparison(operator: CmpOp) -> Operator {
    match operator {
        CmpOp::Eq => Operator::Equal,
        CmpOp::NotEq => Operator::NotEqual,
        CmpOp::Lt => Operator::Less,
        CmpOp::LtE => Operator::LessOrEqual,
        CmpOp::Gt => Operator::Greater,
        CmpOp::GtE => Operator::GreaterOrEqual,
        CmpOp::Is => Operator::Is,
        CmpOp::IsNot => Operator::IsNot,
        CmpOp::In => Operator::In,
        CmpOp::NotIn => Operator::NotIn,
    }
}

#[derive(Clone, Copy)]
struct Converter<'a> {
    source: &'a str,
    names: &'a LocalNames<'a>,
    depth: usize,
    /// The names that enclosing lambdas and comprehensions bind, innermost last.
    locals: &'a [(&'a str, Local)],
}

#[derive(Clone, Copy)]
enum Local {
    /// A lambda's parameter is known by its position, so that renaming it changes nothing.
    Argument(usize),
    LoopVariable,
}

impl Converter<'_> {
    fn convert(self, expr: &Expr) -> Term {
        if self.depth > MAX_DEPTH {
            return self.opaque(expr);
        }
        Self { depth: self.depth + 1, ..self }.modelled(expr).unwrap_or_else(|| self.opaque(expr))
    }

    fn all(self, exprs: &[Expr]) -> Vec<Term> {
        exprs.iter().map(|expr| self.convert(expr)).collect()
    }

    fn modelled(self, expr: &Expr) -> Option<Term> {
        let operation = |operator, operands: &[&Expr]| {
            Term::Operation(operator, operands.iter().map(|operand| self.convert(operand)).collect())
        };
        Some(match expr {
            Expr::Name(name) => self.name(&name.id),
            Expr::Attribute(access) => {
                Term::Attribute(Box::new(self.convert(&access.value)), access.attr.to_string())
            }
            Expr::List(list) => Term::List(self.all(&list.elts)),
            Expr::Tuple(tuple) => Term::List(self.all(&tuple.elts)),
            Expr::Set(set) => Term::Operation(Operator::Set, self.all(&set.elts)),
            Expr::Dict(dict) => {
                let pair = |item: &ast::DictItem| {
                    let unpacked = || Term::Operation(Operator::Unpack, Vec::new());
                    [
                        item.key.as_ref().map_or_else(unpacked, |key| self.convert(key)),
                        self.convert(&item.value),
                    ]
                };
                Term::Operation(Operator::Dict, dict.items.iter().flat_map(pair).collect())
            }
            Expr::Starred(starred) => operation(Operator::Unpack, &[&starred.value]),
            Expr::Call(call) => self.call(call),
            Expr::BinOp(pair) => operation(binary(pair.op), &[&pair.left, &pair.right]),
            Expr::UnaryOp(one) => operation(unary(one.op), &[&one.operand]),
            Expr::BoolOp(chain) => Term::Operation(
                if chain.op.is_and() { Operator::And } else { Operator::Or },
                self.all(&chain.values),
            ),
            Expr::Compare(compare) if compare.ops.len() == 1 => {
                operation(comparison(compare.ops[0]), &[&compare.left, &compare.comparators[0]])
            }
            Expr::If(choice) => operation(Operator::Choice, &[&choice.test, &choice.body, &choice.orelse]),
            Expr::Subscript(index) => operation(Operator::Index, &[&index.value, &index.slice]),
            Expr::Slice(slice) => {
                let part = |part: &Option<Box<Expr>>| {
                    part.as_ref().map_or(Term::Literal(Value::None), |part| self.convert(part))
                };
                Term::Operation(Operator::Slice, [&slice.lower, &slice.upper, &slice.step].map(part).into())
            }
            Expr::Lambda(lambda) => self.lambda(lambda)?,
            Expr::FString(string) => self.format(string)?,
            Expr::Named(named) => self.convert(&named.value),
            Expr::ListComp(list) => self.comprehension(&[&list.elt], &list.generators)?,
            Expr::Generator(generator) => self.comprehension(&[&generator.elt], &generator.generators)?,
            Expr::SetComp(set) => {
                let items = Term::Operation(
                    Operator::Unpack,
                    vec![self.comprehension(&[&set.elt], &set.generators)?],
                );
                Term::Operation(Operator::Set, vec![items])
            }
            Expr::DictComp(dict) => Term::builtin(
                "dict",
                vec![self.comprehension(&[dict.key.as_ref()?, &dict.value], &dict.generators)?],
            ),
            _ => Term::Literal(literal(expr)?),
        })
    }

    fn name(self, name: &str) -> Term {
        match self.locals.iter().rev().find(|(local, _)| *local == name) {
            Some((_, Local::Argument(position))) => {
                Term::Literal(Value::Atom(format!("<argument {position}>")))
            }
            _ => Term::Name(name.to_owned()),
        }
    }

    /// `getattr(x, "name")` is `x.name`, and `typing.cast(T, x)` is `x`.
    fn call(self, call: &ast::ExprCall) -> Term {
        let callee = self.convert(&call.func);
        match (callee.dotted().as_deref(), &*call.arguments.args) {
            // Only where the name is written as it is, so that a search of the text finds it.
            (Some("getattr"), [owner, Expr::StringLiteral(name)])
                if name.range.len().to_usize() == name.value.len() + 2 && name.value.to_str().is_ascii() =>
            {
                return Term::Attribute(Box::new(self.convert(owner)), name.value.to_str().to_owned());
            }
            (Some("typing.cast" | "t.cast"), [_, value]) => return self.convert(value),
            (Some("cast"), [_, value]) if !self.names.has_own_cast() => return self.convert(value),
            _ => {}
        }
        let keyword = |keyword: &ast::Keyword| {
            (keyword.arg.as_deref().unwrap_or("**").to_owned(), self.convert(&keyword.value))
        };
        Term::Call {
            callee: Box::new(callee),
            args: self.all(&call.arguments.args),
            keywords: call.arguments.keywords.iter().map(keyword).collect(),
        }
    }

    fn lambda(self, lambda: &ast::ExprLambda) -> Option<Term> {
        let params: Vec<_> = lambda.parameters.iter().flat_map(|params| params.iter()).collect();
        if params.len() > MAX_DEPTH {
            return None;
        }
        let positional = lambda.parameters.as_ref().map_or(0, |all| all.posonlyargs.len() + all.args.len());
        let keywords = lambda.parameters.as_ref().and_then(|all| all.kwarg.as_ref());
        let (mut locals, mut shape) = (self.locals.to_vec(), Vec::new());
        for (at, param) in params.iter().enumerate() {
            let known_as = format!("<argument {}>", locals.len());
            locals.push((param.name(), Local::Argument(locals.len())));
            let written = match param.is_variadic() {
                true if keywords.is_some() && at + 1 == params.len() => format!("**{known_as}"),
                true => format!("*{known_as}"),
                false if at < positional => known_as,
                false => format!("{} as {known_as}", param.name()),
            };
            shape.push(if param.default().is_some() { written + "=" } else { written });
        }
        let mut operands = vec![Term::Literal(Value::Atom(shape.join(", ")))];
        operands
            .extend(params.iter().filter_map(|param| param.default()).map(|default| self.convert(default)));
        operands.push(Converter { locals: &locals, ..self }.convert(&lambda.body));
        Some(Term::Operation(Operator::Lambda, operands))
    }

    /// Adjacent literals are one text, however they were split. `None` with a conversion or a format.
    fn format(self, string: &ast::ExprFString) -> Option<Term> {
        let mut pieces = Vec::new();
        let add_text = |pieces: &mut Vec<Term>, text: &str| match pieces.last_mut() {
            Some(Term::Literal(Value::Text(last))) => last.push_str(&text.replace("\r\n", "\n")),
            _ if text.is_empty() => {}
            _ => pieces.push(Term::text(text)),
        };
        for part in string.value.iter() {
            let elements = match part {
                ast::FStringPart::Literal(literal) => {
                    add_text(&mut pieces, &literal.value);
                    continue;
                }
                ast::FStringPart::FString(part) => &part.elements,
            };
            for element in elements {
                match element {
                    ast::InterpolatedStringElement::Literal(literal) => add_text(&mut pieces, &literal.value),
                    ast::InterpolatedStringElement::Interpolation(field) => {
                        if field.debug_text.is_some()
                            || field.format_spec.is_some()
                            || !field.conversion.is_none()
                        {
                            return None;
                        }
                        pieces.push(self.convert(&field.expression));
                    }
                }
            }
        }
        Some(Term::Operation(Operator::Format, pieces))
    }

    /// `element` is an item, or a key and its value.
    fn comprehension(self, element: &[&Expr], loops: &[ast::Comprehension]) -> Option<Term> {
        let Some((first, rest)) = loops.split_first() else {
            let parts: Vec<_> = element.iter().map(|part| self.convert(part)).collect();
            return Some(Term::List(if parts.len() == 1 { parts } else { vec![Term::List(parts)] }));
        };
        if loops.len() > MAX_DEPTH / 8 || first.is_async {
            return None;
        }
        let target = loop_target(&first.target)?;
        let variables = target.names().iter().map(|name| (name.as_str(), Local::LoopVariable));
        let locals: Vec<_> = self.locals.iter().copied().chain(variables).collect();
        let inner = Converter { locals: &locals, ..self };
        let (conditions, body) = (inner.all(&first.ifs), Box::new(inner.comprehension(element, rest)?));
        Some(Term::Each { items: Box::new(self.convert(&first.iter)), conditions, body, target })
    }

    fn opaque(self, expr: &Expr) -> Term {
        let mut hasher = DefaultHasher::new();
        ComparableExpr::from(expr).hash(&mut hasher);
        let mut references = References { converter: self, found: Vec::new() };
        references.visit_expr(expr);
        Term::Opaque {
            digest: hasher.finish(),
            text: IgnoreEq(shown(expr, self.source)),
            references: references.found,
        }
    }
}

/// The dotted names in an expression.
struct References<'a> {
    converter: Converter<'a>,
    found: Vec<Term>,
}

impl<'a> Visitor<'a> for References<'_> {
    fn visit_expr(&mut self, expr: &'a Expr) {
        let owners = std::iter::successors(Some(expr), |expr| Some(&expr.as_attribute_expr()?.value));
        if owners.take(MAX_DEPTH / 2).any(Expr::is_name_expr) {
            self.found.push(Converter { depth: 0, ..self.converter }.convert(expr));
        } else {
            visitor::walk_expr(self, expr);
        }
    }
}

fn literal(expr: &Expr) -> Option<Value> {
    Some(match expr {
        Expr::StringLiteral(string) => Value::Text(string.value.to_str().replace("\r\n", "\n")),
        Expr::NoneLiteral(_) => Value::None,
        Expr::BooleanLiteral(flag) => Value::Bool(flag.value),
        Expr::EllipsisLiteral(_) => Value::Atom("...".to_owned()),
        Expr::BytesLiteral(bytes) => {
            Value::Atom(format!("b'{}'", bytes.value.bytes().collect::<Vec<_>>().escape_ascii()))
        }
        Expr::NumberLiteral(number) => match &number.value {
            Number::Int(integer) => Value::integer(&integer_digits(integer)),
            Number::Float(float) => Value::number(*float),
            Number::Complex { imag, .. } => Value::Atom(format!("{imag}j")),
        },
        _ => return None,
    })
}

/// The parser keeps an integer of over 64 bits as it was written.
fn integer_digits(integer: &ast::Int) -> String {
    let written = integer.to_string().to_lowercase().replace('_', "");
    let radixes = [("0x", 16), ("0o", 8), ("0b", 2)];
    let parsed = radixes
        .into_iter()
        .find_map(|(prefix, radix)| u128::from_str_radix(written.strip_prefix(prefix)?, radix).ok());
    parsed.map_or(written, |number| number.to_string())
}
