//! Summarising a file: its statements become bindings, in order.

mod annotation;
mod attributes;
mod behaviour;
mod body;
mod branches;
mod definitions;
mod effects;
mod getter;
mod imports;
mod instances;
mod patches;
mod rest;
mod results;
mod served;
mod terms;
mod wrappers;

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::sync::Arc;

use ruff_python_ast::{self as ast, Expr, Stmt};
use ruff_text_size::{Ranged, TextRange, TextSize};

use crate::error::{Error, Result};
use crate::python;
use crate::surface::api::{OpCall, is_dunder, root};
use crate::surface::bindings::Origins;
use crate::surface::python::profile::OpBuilder;
use crate::surface::python::summary::{
    Binding, Bound, Condition, Expression, Function, GETTER, Location, Patch, Reach, Registration, Scope,
    Summary, Term, Uses, spelling,
};
use crate::surface::{IgnoreEq, MAX_PARAMS, Operator, Site};
use crate::text::Lines;
use annotation::LocalNames;
use attributes::Attributes;

pub use annotation::{annotation_of_repr, value_of_repr};
pub use body::last_name;
pub use definitions::says_deprecated;

/// All that a summary depends on beside its file's text.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct FileContext {
    pub path: Arc<str>,
    pub location: Location,
    /// The modules through which ops are called.
    pub op_modules: Arc<[&'static str]>,
    /// The function that takes a signature as a string.
    pub signature_function: Option<&'static str>,
    pub op_builder: Option<OpBuilder>,
    /// Set if the text was rewritten from another language, where its places are.
    pub origins: Option<Arc<Origins>>,
}

pub fn summarize(context: &FileContext, text: &str) -> Result<Summary> {
    let path = &*context.path;
    let suite = python::module(path, text)?;
    let mut reader = Reader::new(context, text, &suite);
    let mut block = Block::default();
    reader.statements(&suite, &mut block);

    let (count, start) = reader.longest_header.get();
    if count > MAX_PARAMS {
        let line = reader.site(TextRange::empty(start)).span.line;
        return Err(
            Error::new(format!("a function has more than {MAX_PARAMS} parameters")).at_line(path, line)
        );
    }

    block.reach = Reach::Unlikely;
    for (name, range) in std::mem::take(&mut reader.globals) {
        if block.scope.positions(&name).is_empty() && !name.starts_with('_') {
            block.bind(&name, Bound::Mutate(Term::Unknowable), reader.site(range));
        }
    }
    if reader.makes_globals {
        reader.generate(&mut block, Term::Unknowable, Term::Unknowable, TextRange::default());
    }
    let mut patchers = reader.patchers(std::mem::take(&mut block.patches), &suite);
    let mut serial = 0;
    block.scope.number(&mut serial);
    patchers.iter_mut().for_each(|patcher| patcher.number(&mut serial));
    let deprecated = body::warns_of_deprecation(&suite)
        || definitions::says_deprecated(definitions::docstring(&suite).as_ref());
    let summary = Summary {
        looks_like_tests: block.scope.bindings.iter().any(belongs_in_a_test),
        has_getter: !block.scope.positions(GETTER).is_empty() && spelling::may_have_getter(text),
        is_facade: is_facade(&suite),
        scope: block.scope,
        patchers,
        registrations: IgnoreEq(block.registrations),
        op_calls: reader.op_calls,
        deprecated,
        deprecated_names: block.deprecated_names,
        uses: IgnoreEq::default(),
    };
    Ok(Summary { uses: IgnoreEq(Uses::of(&summary)), ..summary })
}

fn is_facade(body: &[Stmt]) -> bool {
    body.iter().all(|statement| match statement {
        Stmt::FunctionDef(def) => is_dunder(&def.name),
        Stmt::ClassDef(_) => false,
        Stmt::If(choice) => {
            is_facade(&choice.body) && choice.elif_else_clauses.iter().all(|clause| is_facade(&clause.body))
        }
        Stmt::Try(attempt) => is_facade(&attempt.body),
        _ => true,
    })
}

/// Whether it is a test, or imports a test framework.
fn belongs_in_a_test(binding: &Binding) -> bool {
    let name = &binding.name;
    let module: &str = match &binding.bound {
        Bound::Function(function) => return name.starts_with("test_") && function.doc.is_none(),
        Bound::Class(class) => {
            return class.bases.iter().filter_map(Term::last_name).any(|base| base.ends_with("TestCase"))
                || (name.starts_with("Test") && class.scope.bindings.iter().any(belongs_in_a_test));
        }
        Bound::Import { module, .. } => module,
        Bound::From { module, .. } | Bound::Star { module } => module,
        _ => return false,
    };
    matches!(root(module), "unittest" | "pytest" | "nose" | "testtools")
        || module.split('.').any(|part| matches!(part, "testing" | "absltest" | "googletest" | "test_util"))
        || matches!(binding.name.as_str(), "absltest" | "googletest" | "test_util" | "TestCase")
}

struct Reader<'a> {
    pub context: &'a FileContext,
    pub location: &'a Location,
    text: &'a str,
    lines: Rc<Lines<'a>>,
    pub names: Rc<LocalNames<'a>>,
    /// In a file that may pass its imports on, the variables that it uses.
    pub used: rustc_hash::FxHashSet<&'a str>,
    pub op_calls: Vec<OpCall>,
    /// The names that functions bind with `global`.
    pub globals: Vec<(String, TextRange)>,
    pub makes_globals: bool,
    /// The functions that add to `__all__`.
    pub exporters: Vec<String>,
    /// Where the functions start that may give members to classes.
    pub patching_functions: BTreeSet<TextSize>,
    is_second_reading: bool,
    /// The most parameters that a function has, and where.
    pub longest_header: Cell<(usize, TextSize)>,
}

/// A module or a class body while it is read.
struct Block<'t> {
    pub scope: Scope,
    pub patches: Vec<Patch>,
    pub registrations: Vec<Registration>,
    pub deprecated_names: BTreeSet<String>,
    /// Only a class has them.
    pub attributes: Option<Attributes>,
    pub reach: Reach,
    /// The innermost test that the current statement stands under.
    pub condition: Option<Arc<Condition>>,
    /// The target and the items of each loop that the current statement is in.
    pub loops: Vec<(&'t Expr, Term)>,
    /// The tests of the `if`s inside those loops.
    pub loop_tests: Vec<Term>,
    /// What those loops have assigned so far.
    pub temporaries: BTreeMap<String, Term>,
}

impl Default for Block<'_> {
    fn default() -> Self {
        Self {
            scope: Scope::default(),
            attributes: None,
            reach: Reach::Always,
            loops: Vec::new(),
            loop_tests: Vec::new(),
            temporaries: BTreeMap::new(),
            patches: Vec::new(),
            registrations: Vec::new(),
            deprecated_names: BTreeSet::new(),
            condition: None,
        }
    }
}

impl Block<'_> {
    pub fn of_class() -> Self {
        Self { attributes: Some(Attributes::default()), ..Self::default() }
    }

    pub fn bind(&mut self, name: &str, bound: Bound, site: Site) {
        self.scope.push(self.binding(name, bound, site));
    }

    pub fn binding(&self, name: &str, bound: Bound, site: Site) -> Binding {
        Binding {
            name: name.to_owned(),
            bound,
            reach: self.reach,
            condition: self.condition.clone(),
            serial: IgnoreEq(0),
            site: IgnoreEq(site),
        }
    }

    /// The statements that follow stand under one more test.
    fn assume(&mut self, test: &Term, holds: bool) {
        if !self.condition.as_ref().is_some_and(|outer| outer.is_deepest()) {
            let depth = self.condition.as_ref().map_or(0, |outer| outer.depth + 1);
            self.condition =
                Some(Arc::new(Condition { test: test.clone(), holds, outer: self.condition.take(), depth }));
        }
    }

    /// What a list that is written once gives over all turns of the loops around it.
    pub fn repeated(&self, list: Term) -> Term {
        let mut conditions = self.loop_tests.clone();
        let wrap = |body, (target, items): &(&Expr, Term)| match terms::loop_target(target) {
            Some(target) => Term::Each {
                target,
                items: Box::new(items.clone()),
                conditions: std::mem::take(&mut conditions),
                body: Box::new(body),
            },
            None => Term::Unknowable,
        };
        self.loops.iter().rev().fold(list, wrap)
    }
}

impl<'a> Reader<'a> {
    pub fn new(context: &'a FileContext, text: &'a str, suite: &'a [Stmt]) -> Self {
        let (lines, names) = (Lines::new(text), LocalNames::of(suite, &context.op_modules));
        let passes_imports_on = context.location.is_package || is_facade(suite) || text.contains("F401");
        let used = body::Mentions::of(if passes_imports_on { suite } else { &[] }).names;
        Self { used, ..Self::with(context, text, Rc::new(lines), Rc::new(names)) }
    }

    /// Of the same file, with nothing noted yet.
    fn for_second_reading(&self) -> Option<Self> {
        let again = || Self::with(self.context, self.text, self.lines.clone(), self.names.clone());
        if self.is_second_reading { None } else { Some(Self { is_second_reading: true, ..again() }) }
    }

    fn with(
        context: &'a FileContext,
        text: &'a str,
        lines: Rc<Lines<'a>>,
        names: Rc<LocalNames<'a>>,
    ) -> Self {
        Self {
            context,
            location: &context.location,
            text,
            lines,
            names,
            used: rustc_hash::FxHashSet::default(),
            op_calls: Vec::new(),
            globals: Vec::new(),
            makes_globals: false,
            exporters: Vec::new(),
            patching_functions: BTreeSet::new(),
            is_second_reading: false,
            longest_header: Cell::default(),
        }
    }

    pub fn site(&self, range: TextRange) -> Site {
        if let Some(origin) = self.context.origins.as_ref().and_then(|all| all.at(range.start().to_usize())) {
            return origin.clone();
        }
        Site { path: self.context.path.clone(), span: self.lines.span(range.into()) }
    }

    /// The text of an expression, on one line.
    pub fn source(&self, expr: &Expr) -> String {
        terms::shown(expr, self.text)
    }

    pub fn term(&self, expr: &Expr) -> Term {
        terms::term(expr, self.text, &self.names)
    }

    pub fn statements<'t>(&mut self, body: &'t [Stmt], block: &mut Block<'t>) {
        for statement in body {
            match statement {
                Stmt::FunctionDef(def) => self.define_function(def, block),
                Stmt::ClassDef(def) => {
                    let class = self.class(def);
                    self.export_if_decorated(&def.name, &def.decorator_list, block);
                    let bound = match def.name.as_str() {
                        GETTER => served::served_by_properties(&class),
                        _ => Bound::Class(Box::new(class)),
                    };
                    block.bind(&def.name, bound, self.site(def.name.range()));
                }
                Stmt::Import(import) => self.import(import, block),
                Stmt::ImportFrom(import) => self.import_from(import, block),
                Stmt::Assign(assign) => assign
                    .targets
                    .iter()
                    .for_each(|target| self.assign(target, Some(&assign.value), None, block)),
                Stmt::AnnAssign(assign) => {
                    self.assign(&assign.target, assign.value.as_deref(), Some(&assign.annotation), block)
                }
                Stmt::TypeAlias(alias) if let Expr::Name(name) = &*alias.name => {
                    let value = Some(Expression { is_deferred: true, ..self.expression(&alias.value) });
                    block.bind(
                        &name.id,
                        Bound::Assign { value: value.map(Box::new), annotation: None },
                        self.site(name.range),
                    );
                }
                Stmt::AugAssign(assign) => {
                    self.mutate(&assign.target, terms::binary(assign.op), self.term(&assign.value), block)
                }
                Stmt::Expr(statement) => {
                    statement.value.as_call_expr().into_iter().for_each(|call| self.call(call, block))
                }
                Stmt::Delete(delete) => {
                    let targets = delete.targets.iter().flat_map(|target| {
                        target.as_tuple_expr().map_or(std::slice::from_ref(target), |tuple| &tuple.elts)
                    });
                    targets
                        .filter_map(Expr::as_name_expr)
                        .for_each(|name| block.bind(&name.id, Bound::Delete, self.site(name.range)));
                }
                Stmt::If(choice) => self.choice(choice, block),
                Stmt::Try(attempt) => self.attempt(attempt, block),
                Stmt::For(repeat) => {
                    block.loops.push((&repeat.target, self.term(&repeat.iter)));
                    self.perhaps(Reach::Likely, &repeat.body, block);
                    block.loops.pop();
                    if block.loops.is_empty() {
                        block.temporaries.clear();
                    }
                    self.perhaps(Reach::Likely, &repeat.orelse, block);
                }
                Stmt::While(repeat) => self.perhaps(Reach::Likely, &repeat.body, block),
                Stmt::With(with) => self.perhaps(Reach::Likely, &with.body, block),
                Stmt::Match(choice) => {
                    choice.cases.iter().for_each(|case| self.perhaps(Reach::Unlikely, &case.body, block))
                }
                _ => {}
            }
        }
    }

    fn under<'t>(&mut self, reach: Reach, body: &'t [Stmt], block: &mut Block<'t>) {
        let outer = block.reach;
        block.reach = outer.max(reach);
        self.statements(body, block);
        block.reach = outer;
    }

    /// Statements that no test of their own says when they run.
    fn perhaps<'t>(&mut self, reach: Reach, body: &'t [Stmt], block: &mut Block<'t>) {
        let outer = block.condition.clone();
        block.assume(&Term::Unknowable, reach == Reach::Likely);
        self.under(reach, body, block);
        block.condition = outer;
    }

    fn attempt<'t>(&mut self, attempt: &'t ast::StmtTry, block: &mut Block<'t>) {
        let handlers =
            attempt.handlers.iter().map(|ast::ExceptHandler::ExceptHandler(handler)| &handler.body);
        // If each handler raises, a module that could be imported has run the whole body.
        if handlers.clone().all(|body| body.last().is_some_and(Stmt::is_raise_stmt)) {
            self.statements(&attempt.body, block);
            self.statements(&attempt.orelse, block);
        } else {
            self.perhaps(Reach::Likely, &attempt.body, block);
            handlers.for_each(|body| self.perhaps(Reach::Unlikely, body, block));
            self.perhaps(Reach::Likely, &attempt.orelse, block);
        }
        self.statements(&attempt.finalbody, block);
    }

    fn choice<'t>(&mut self, choice: &'t ast::StmtIf, block: &mut Block<'t>) {
        let later = choice.elif_else_clauses.iter().map(|clause| (clause.test.as_ref(), &clause.body[..]));
        let (mut remaining, outer) = (Reach::Always, block.condition.clone());
        for (index, (test, body)) in
            std::iter::once((Some(&*choice.test), &choice.body[..])).chain(later).enumerate()
        {
            let test = test.map(|test| self.term(test));
            let (taken, rest) = test.as_ref().map_or((Some(Reach::Always), None), branches::of);
            let (loop_tests, earlier_failed) = (block.loop_tests.len(), block.condition.clone());
            if !block.loops.is_empty() {
                block.loop_tests.push(test.clone().filter(|_| index == 0).unwrap_or(Term::Unknowable));
            }
            test.iter().for_each(|test| block.assume(test, true));
            taken.into_iter().for_each(|taken| self.under(taken.max(remaining), body, block));
            block.loop_tests.truncate(loop_tests);
            block.condition = earlier_failed;
            test.iter().for_each(|test| block.assume(test, false));
            let Some(rest) = rest else { break };
            remaining = remaining.max(rest);
        }
        block.condition = outer;
    }

    /// Overloads and a property's setter go into one binding with the function that they belong to.
    fn define_function(&mut self, def: &ast::StmtFunctionDef, block: &mut Block<'_>) {
        let mut function = self.function(def, block.attributes.as_mut());
        self.export_if_decorated(&def.name, &def.decorator_list, block);
        if let Some(Binding { bound: Bound::Function(earlier), reach, condition, site, .. }) =
            block.scope.last_mut(&def.name)
        {
            if function.has_decorator(&["setter", "deleter", "getter"]) {
                earlier.settable |= function.has_decorator(&["setter"]);
                return;
            }
            if earlier.is_overload() && (function.is_overload() || *reach == block.reach) {
                let mut previous = std::mem::take(&mut **earlier);
                function.overloads = std::mem::take(&mut previous.overloads);
                function.overloads.push(previous);
                // Overloads under conditions are forms of one function.
                condition.take_if(|own| Some(&*own) != block.condition.as_ref());
                (**earlier, *site) = (function, IgnoreEq(self.site(def.name.range())));
                return;
            }
        }
        block.bind(&def.name, Bound::Function(Box::new(function)), self.site(def.name.range()));
    }

    fn assign(&self, target: &Expr, value: Option<&Expr>, annotation: Option<&Expr>, block: &mut Block<'_>) {
        match (target, value) {
            // A loop's temporaries are no interface.
            (Expr::Name(name), _) if !block.loops.is_empty() && !value.is_some_and(Expr::is_lambda_expr) => {
                block.note_temporary(&name.id, value.map_or(Term::Unknowable, |value| self.term(value)));
                block.bind(&name.id, Bound::Mutate(Term::Unknowable), self.site(name.range))
            }
            (Expr::Name(name), _) => {
                let outer = block.reach;
                if value.is_none() && block.attributes.is_none() && !self.location.is_stub {
                    block.reach = Reach::Never;
                }
                let bound = match value {
                    Some(value) => self.bound_to(value, annotation),
                    None => Bound::Assign {
                        value: None,
                        annotation: annotation.map(|expr| self.annotation(expr)),
                    },
                };
                block.bind(&name.id, bound, self.site(name.range));
                block.reach = outer;
            }
            (
                Expr::Tuple(ast::ExprTuple { elts: targets, .. })
                | Expr::List(ast::ExprList { elts: targets, .. }),
                Some(value),
            ) => {
                self.unpack(targets, value, block);
            }
            (_, Some(value)) => self.assign_elsewhere(target, value, block),
            _ => {}
        }
    }

    fn bound_to(&self, value: &Expr, annotation: Option<&Expr>) -> Bound {
        let Expr::Lambda(lambda) = value else {
            let annotation = annotation.map(|expr| self.annotation(expr));
            return Bound::Assign { value: Some(Box::new(self.expression(value))), annotation };
        };
        let params = lambda.parameters.as_deref().map(|params| self.params(params)).unwrap_or_default();
        Bound::Function(Box::new(Function { params, ..Function::default() }))
    }

    fn unpack(&self, targets: &[Expr], value: &Expr, block: &mut Block<'_>) {
        if self.served_by_loader(targets, value, block) {
            return;
        }
        if let Some(values) = value.as_tuple_expr().filter(|values| values.len() == targets.len()) {
            return targets
                .iter()
                .zip(values)
                .for_each(|(target, value)| self.assign(target, Some(value), None, block));
        }
        let whole = self.expression(value);
        for (index, name) in
            targets.iter().enumerate().filter_map(|(index, target)| Some((index, target.as_name_expr()?)))
        {
            let index = Term::Literal(crate::surface::Value::Number(index as f64));
            let value = Some(Expression {
                term: Term::Operation(Operator::Index, vec![whole.term.clone(), index]),
                ..whole.clone()
            });
            block.bind(
                &name.id,
                Bound::Assign { value: value.map(Box::new), annotation: None },
                self.site(name.range),
            );
        }
    }
}
