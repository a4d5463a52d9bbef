//! Python expressions without their positions or spelling, small enough to keep after the syntax tree is gone.

use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{self as ast, Expr, Number};

use crate::surface::Value;

/// Deeper parts are kept as a flat list of their leaves.
const MAX_DEPTH: usize = 48;

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Term {
    Literal(Value),
    Name(String),
    Attribute(Box<Term>, String),
    /// A list or a tuple.
    List(Vec<Term>),
    Call {
        callee: Box<Term>,
        args: Vec<Term>,
        keywords: Vec<(String, Term)>,
    },
    /// An operator such as `+`, `not`, `in` or `[]`, or a form such as `if`, `set`, `dict` or `*`.
    Operation(&'static str, Vec<Term>),
    /// The lists that `body` gives for each item, joined: a comprehension, or a loop that appends.
    Each {
        variable: String,
        items: Box<Term>,
        conditions: Vec<Term>,
        body: Box<Term>,
    },
}

impl Term {
    pub fn of(expr: &Expr) -> Self {
        Self::convert(expr, 0)
    }

    pub fn text(text: &str) -> Self {
        Self::Literal(Value::Text(text.replace("\r\n", "\n")))
    }

    /// Something that only running the code would show.
    pub fn opaque() -> Self {
        Self::Operation("computed", Vec::new())
    }

    /// `body` for each value of a loop's target. Of a target such as `name, _` only the first part is followed.
    pub fn each(target: &Expr, items: Self, conditions: Vec<Self>, body: Self) -> Self {
        let (variable, items) = match target {
            Expr::Name(name) => (name.id.to_string(), items),
            Expr::Tuple(tuple) => {
                let first = tuple.elts.first().and_then(Expr::as_name_expr);
                (
                    first.map(|name| name.id.to_string()).unwrap_or_default(),
                    Self::Operation("firsts", vec![items]),
                )
            }
            _ => (String::new(), items),
        };
        Self::Each { variable, items: Box::new(items), conditions, body: Box::new(body) }
    }

    fn convert(expr: &Expr, depth: usize) -> Self {
        if depth > MAX_DEPTH {
            return leaves(expr);
        }
        let one = |expr: &Expr| Self::convert(expr, depth + 1);
        let many = |exprs: &[Expr]| exprs.iter().map(one).collect::<Vec<_>>();
        let comprehension = |element: &Expr, loops: &[ast::Comprehension]| {
            if loops.len() > MAX_DEPTH / 8 {
                return leaves(expr);
            }
            let wrap = |body, one_loop: &ast::Comprehension| {
                Self::each(&one_loop.target, one(&one_loop.iter), many(&one_loop.ifs), body)
            };
            loops.iter().rev().fold(Self::List(vec![one(element)]), wrap)
        };
        match expr {
            Expr::Name(name) => Self::Name(name.id.to_string()),
            Expr::Attribute(access) => Self::Attribute(Box::new(one(&access.value)), access.attr.to_string()),
            Expr::List(list) => Self::List(many(&list.elts)),
            Expr::Tuple(tuple) => Self::List(many(&tuple.elts)),
            Expr::Set(set) => Self::Operation("set", many(&set.elts)),
            Expr::Dict(dict) => {
                let pair = |item: &ast::DictItem| {
                    [item.key.as_ref().map_or_else(Self::opaque, one), one(&item.value)]
                };
                Self::Operation("dict", dict.items.iter().flat_map(pair).collect())
            }
            Expr::Starred(starred) => Self::Operation("unpack", vec![one(&starred.value)]),
            Expr::Call(call) => {
                let keyword = |keyword: &ast::Keyword| {
                    (keyword.arg.as_deref().unwrap_or("**").to_owned(), one(&keyword.value))
                };
                Self::call(
                    one(&call.func),
                    many(&call.arguments.args),
                    call.arguments.keywords.iter().map(keyword).collect(),
                )
            }
            Expr::BinOp(binary) => {
                Self::Operation(binary.op.as_str(), vec![one(&binary.left), one(&binary.right)])
            }
            Expr::UnaryOp(unary) => Self::Operation(unary.op.as_str(), vec![one(&unary.operand)]),
            Expr::BoolOp(chain) => Self::Operation(chain.op.as_str(), many(&chain.values)),
            Expr::Compare(compare) if compare.ops.len() == 1 => Self::Operation(
                compare.ops[0].as_str(),
                vec![one(&compare.left), one(&compare.comparators[0])],
            ),
            Expr::If(choice) => {
                Self::Operation("if", vec![one(&choice.test), one(&choice.body), one(&choice.orelse)])
            }
            Expr::Subscript(index) => Self::Operation("[]", vec![one(&index.value), one(&index.slice)]),
            Expr::Lambda(lambda) => {
                let mut body = one(&lambda.body);
                for (at, param) in
                    lambda.parameters.iter().flat_map(|params| params.iter()).take(MAX_DEPTH).enumerate()
                {
                    body.rename(param.name(), &format!("argument{at}"));
                }
                Self::Operation("lambda", vec![body])
            }
            Expr::Named(named) => one(&named.value),
            Expr::ListComp(list) => comprehension(&list.elt, &list.generators),
            Expr::SetComp(set) => comprehension(&set.elt, &set.generators),
            Expr::Generator(generator) => comprehension(&generator.elt, &generator.generators),
            _ => literal(expr).unwrap_or_else(|| leaves(expr)),
        }
    }

    /// `getattr(x, "name")` is `x.name`, and `cast(T, x)` is `x`.
    fn call(callee: Self, mut args: Vec<Self>, keywords: Vec<(String, Self)>) -> Self {
        match (callee.last_name(), args.as_slice()) {
            (Some("getattr"), [_, Self::Literal(Value::Text(name))]) => {
                let name = name.clone();
                Self::Attribute(Box::new(args.swap_remove(0)), name)
            }
            (Some("cast"), [_, _])
                if matches!(callee.dotted().as_deref(), Some("cast" | "typing.cast" | "t.cast")) =>
            {
                args.swap_remove(1)
            }
            _ => Self::Call { callee: Box::new(callee), args, keywords },
        }
    }

    fn rename(&mut self, from: &str, to: &str) {
        match self {
            Self::Name(name) if name == from => to.clone_into(name),
            Self::Attribute(owner, _) => owner.rename(from, to),
            Self::List(terms) | Self::Operation(_, terms) => {
                terms.iter_mut().for_each(|term| term.rename(from, to))
            }
            Self::Call { callee, args, .. } => {
                args.iter_mut().chain([&mut **callee]).for_each(|term| term.rename(from, to))
            }
            _ => {}
        }
    }

    /// The last name of `a`, `a.b`, `a.b(...)` or `a.b[...]`.
    pub fn last_name(&self) -> Option<&str> {
        match self {
            Self::Name(name) | Self::Attribute(_, name) => Some(name),
            Self::Call { callee, .. } => callee.last_name(),
            Self::Operation("[]", operands) => operands.first()?.last_name(),
            _ => None,
        }
    }

    pub fn dotted(&self) -> Option<String> {
        match self {
            Self::Name(name) => Some(name.clone()),
            Self::Attribute(owner, name) => Some(format!("{}.{name}", owner.dotted()?)),
            _ => None,
        }
    }

    pub fn is_reference(&self) -> bool {
        matches!(self, Self::Name(_) | Self::Attribute(..))
    }

    pub fn keyword(&self, wanted: &str) -> Option<&Self> {
        let Self::Call { keywords, .. } = self else { return None };
        keywords.iter().find(|(name, _)| name == wanted).map(|(_, value)| value)
    }

    pub fn flag(&self, wanted: &str) -> Option<bool> {
        match self.keyword(wanted)? {
            Self::Literal(Value::Bool(flag)) => Some(*flag),
            _ => None,
        }
    }

    pub fn args(&self) -> &[Self] {
        match self {
            Self::Call { args, .. } => args,
            _ => &[],
        }
    }

    /// Whether any variable or attribute in it passes `test`.
    pub fn mentions(&self, test: &impl Fn(&str) -> bool) -> bool {
        let any = |terms: &[Self]| terms.iter().any(|term| term.mentions(test));
        match self {
            Self::Literal(_) => false,
            Self::Name(name) => test(name),
            Self::Attribute(owner, name) => test(name) || owner.mentions(test),
            Self::List(terms) | Self::Operation(_, terms) => any(terms),
            Self::Call { callee, args, keywords } => {
                callee.mentions(test) || any(args) || keywords.iter().any(|(_, value)| value.mentions(test))
            }
            Self::Each { items, conditions, body, .. } => {
                items.mentions(test) || any(conditions) || body.mentions(test)
            }
        }
    }
}

fn literal(expr: &Expr) -> Option<Term> {
    let value = match expr {
        Expr::StringLiteral(string) => return Some(Term::text(string.value.to_str())),
        Expr::NoneLiteral(_) => Value::None,
        Expr::BooleanLiteral(flag) => Value::Bool(flag.value),
        Expr::EllipsisLiteral(_) => Value::Expression("...".to_owned()),
        Expr::BytesLiteral(bytes) => {
            Value::Expression(format!("b'{}'", bytes.value.bytes().collect::<Vec<_>>().escape_ascii()))
        }
        Expr::NumberLiteral(number) => match &number.value {
            Number::Int(integer) => Value::integer(&integer_digits(integer)),
            Number::Float(float) => Value::number(*float),
            Number::Complex { imag, .. } => Value::Expression(format!("{imag}j")),
        },
        _ => return None,
    };
    Some(Term::Literal(value))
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

/// An expression of a form that is not followed, as the names, literals and operators in it.
fn leaves(expr: &Expr) -> Term {
    struct Leaves(Vec<Term>);

    impl<'a> Visitor<'a> for Leaves {
        fn visit_expr(&mut self, expr: &'a Expr) {
            self.0.extend(match expr {
                Expr::Name(name) => Some(Term::Name(name.id.to_string())),
                Expr::Attribute(access) => Some(Term::Name(access.attr.to_string())),
                Expr::BinOp(binary) => Some(Term::Operation(binary.op.as_str(), Vec::new())),
                _ => literal(expr),
            });
            if let Expr::FString(string) = expr {
                // Adjacent literals are one text, however they were split.
                let mut text = String::new();
                for part in string.value.iter() {
                    match part {
                        ast::FStringPart::Literal(literal) => text.push_str(&literal.value),
                        ast::FStringPart::FString(part) => {
                            text.extend(part.elements.literals().map(|literal| &*literal.value))
                        }
                    }
                }
                self.0.push(Term::text(&text));
            }
            visitor::walk_expr(self, expr);
        }
    }

    let mut leaves = Leaves(Vec::new());
    leaves.visit_expr(expr);
    Term::Operation("computed", leaves.0)
}
