//! What the names of one Python file stand for, as far as registrations need: texts, functions and libraries.

use std::cell::Cell;

use ruff_python_ast::statement_visitor::{self, StatementVisitor};
use ruff_python_ast::{self as ast, Expr, Stmt};
use ruff_text_size::{Ranged, TextSize};
use rustc_hash::FxHashMap;

use crate::surface::python::last_name;
use crate::surface::registry::Namespace;

/// Stands in a text for each part that is computed.
pub(super) const GAP: char = '\u{fffd}';
/// How many names are followed from one expression.
const MAX_HOPS: usize = 8;
/// How many parts of texts are worked out for one file. Any further ones are gaps.
const MAX_STEPS: usize = 100_000;
const MAX_LENGTH: usize = 20_000;

#[derive(Clone, Copy)]
pub(super) enum Bound<'a> {
    Value(&'a Expr),
    Function(&'a ast::StmtFunctionDef),
    /// From this module, where it has this name.
    Imported(&'a str, &'a str),
    /// By a loop, or as a parameter.
    Varying,
}

/// Scopes are not told apart: a name stands for the nearest binding above it.
#[derive(Default)]
pub(super) struct Values<'a> {
    bindings: FxHashMap<&'a str, Vec<(TextSize, Bound<'a>)>>,
    steps: Cell<usize>,
}

impl<'a> Values<'a> {
    pub fn of(body: &'a [Stmt]) -> Self {
        let mut values = Self::default();
        values.visit_body(body);
        values
    }

    pub fn bound(&self, expr: &Expr) -> Option<Bound<'a>> {
        let all = self.bindings.get(expr.as_name_expr()?.id.as_str())?;
        let above = all.partition_point(|(at, _)| *at <= expr.start());
        all.get(above.saturating_sub(1)).map(|(_, bound)| *bound)
    }

    /// The expression that a name was assigned, or else the expression itself.
    pub fn behind(&self, mut expr: &'a Expr) -> &'a Expr {
        for _ in 0..MAX_HOPS {
            let Some(Bound::Value(value)) = self.bound(expr) else { break };
            expr = value;
        }
        expr
    }

    pub fn function(&self, expr: &'a Expr) -> Option<&'a ast::StmtFunctionDef> {
        if let Some(Bound::Function(function)) = self.bound(self.behind(expr)) {
            Some(function)
        } else {
            None
        }
    }

    /// With a [`GAP`] for whatever is not a constant.
    pub fn text(&self, expr: &'a Expr) -> String {
        self.text_within(expr, MAX_HOPS)
    }

    fn text_within(&self, expr: &'a Expr, hops: usize) -> String {
        self.steps.set(self.steps.get() + 1);
        let inner = |expr| self.text_within(expr, hops.saturating_sub(usize::from(Expr::is_name_expr(expr))));
        let text = match self.behind(expr) {
            _ if hops == 0 || self.steps.get() > MAX_STEPS => GAP.to_string(),
            Expr::StringLiteral(string) => string.value.to_str().to_owned(),
            Expr::BinOp(sum) if sum.op.is_add() => inner(&sum.left) + &inner(&sum.right),
            Expr::FString(string) => {
                let element = |element: &'a ast::InterpolatedStringElement| match element {
                    ast::InterpolatedStringElement::Literal(literal) => literal.value.to_string(),
                    ast::InterpolatedStringElement::Interpolation(part) => inner(&part.expression),
                };
                let part = |part: &'a ast::FStringPart| match part {
                    ast::FStringPart::Literal(literal) => literal.value.to_string(),
                    ast::FStringPart::FString(string) => string.elements.iter().map(element).collect(),
                };
                string.value.iter().map(part).collect()
            }
            _ => GAP.to_string(),
        };
        if text.len() > MAX_LENGTH { GAP.to_string() } else { text }
    }

    /// The texts of a list, tuple or set, or of one text. `None` unless all are constants.
    pub fn texts(&self, expr: &'a Expr) -> Option<Vec<String>> {
        let texts: Vec<String> = match self.behind(expr) {
            Expr::List(ast::ExprList { elts, .. })
            | Expr::Tuple(ast::ExprTuple { elts, .. })
            | Expr::Set(ast::ExprSet { elts, .. }) => elts.iter().map(|item| self.text(item)).collect(),
            Expr::Dict(dict) if dict.is_empty() => Vec::new(),
            Expr::NoneLiteral(_) => Vec::new(),
            other => vec![self.text(other)],
        };
        Some(texts).filter(|texts| texts.iter().all(|text| !text.contains(GAP)))
    }

    /// The namespace and the dispatch key of `Library("acme", "IMPL", "CPU")`.
    pub fn library(&self, expr: &'a Expr) -> Option<(Namespace, String)> {
        let call = self
            .behind(expr)
            .as_call_expr()
            .filter(|call| self.real_name(&call.func).ends_with("Library"))?;
        let namespace = self.text(call.arguments.find_argument_value("ns", 0)?);
        let key = call.arguments.find_argument_value("dispatch_key", 2).map(|key| self.text(key));
        Some((
            if namespace.contains(GAP) { Namespace::UNKNOWN } else { Namespace::Known(namespace) },
            key.unwrap_or_default(),
        ))
    }

    /// The parts of `a.b.c`, where `a` may be a name for a longer path.
    pub fn path(&self, expr: &'a Expr) -> Option<Vec<&'a str>> {
        let (mut parts, mut rest) = (Vec::new(), expr);
        for _ in 0..MAX_HOPS {
            let Expr::Attribute(attribute) = self.behind(rest) else { break };
            parts.insert(0, attribute.attr.as_str());
            rest = &attribute.value;
        }
        let start = self.behind(rest);
        let start: Vec<&str> = match self.bound(start) {
            Some(Bound::Imported(module, name)) => {
                [module, name].into_iter().flat_map(|dotted| dotted.split_terminator('.')).collect()
            }
            _ => vec![start.as_name_expr()?.id.as_str()],
        };
        Some([start, parts].concat())
    }

    /// What a function is called where it is defined.
    pub fn real_name(&self, callee: &'a Expr) -> &'a str {
        let callee = self.behind(callee);
        if let Some(Bound::Imported(_, name)) = self.bound(callee) {
            name
        } else {
            last_name(callee).unwrap_or_default()
        }
    }

    fn bind(&mut self, name: &'a str, at: TextSize, bound: Bound<'a>) {
        self.bindings.entry(name).or_default().push((at, bound));
    }

    fn bind_target(&mut self, target: &'a Expr, at: TextSize, bound: Bound<'a>) {
        match target {
            Expr::Name(name) => self.bind(name.id.as_str(), at, bound),
            Expr::Tuple(parts) => parts.iter().for_each(|part| self.bind_target(part, at, Bound::Varying)),
            _ => {}
        }
    }
}

impl<'a> StatementVisitor<'a> for Values<'a> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        match statement {
            Stmt::Assign(assign) => assign
                .targets
                .iter()
                .for_each(|target| self.bind_target(target, assign.end(), Bound::Value(&assign.value))),
            Stmt::AnnAssign(ast::StmtAnnAssign { target, value: Some(value), .. }) => {
                self.bind_target(target, statement.end(), Bound::Value(value))
            }
            Stmt::AugAssign(assign) => self.bind_target(&assign.target, assign.end(), Bound::Varying),
            Stmt::For(repeat) => self.bind_target(&repeat.target, repeat.start(), Bound::Varying),
            Stmt::ImportFrom(import) => {
                let module = import.module.as_deref().filter(|_| import.level == 0).unwrap_or_default();
                for alias in &import.names {
                    self.bind(
                        alias.asname.as_ref().unwrap_or(&alias.name),
                        import.start(),
                        Bound::Imported(module, &alias.name),
                    );
                }
            }
            Stmt::Import(import) => {
                for (alias, local) in
                    import.names.iter().filter_map(|alias| Some((alias, alias.asname.as_ref()?)))
                {
                    self.bind(local, import.start(), Bound::Imported("", &alias.name));
                }
            }
            Stmt::FunctionDef(function) => return self.visit_function(function),
            _ => {}
        }
        statement_visitor::walk_stmt(self, statement);
    }
}

impl<'a> Values<'a> {
    /// A parameter hides what its name stood for until the function ends.
    fn visit_function(&mut self, function: &'a ast::StmtFunctionDef) {
        self.bind(&function.name, function.start(), Bound::Function(function));
        let mut hidden = Vec::new();
        for name in function.parameters.iter().map(|parameter| parameter.name().as_str()) {
            hidden.extend(self.bindings.get(name).and_then(|all| Some((name, all.last()?.1))));
            self.bind(name, function.parameters.start(), Bound::Varying);
        }
        self.visit_body(&function.body);
        hidden.into_iter().for_each(|(name, bound)| self.bind(name, function.end(), bound));
    }
}
