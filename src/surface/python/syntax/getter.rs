//! Reading a module's `__getattr__`: each path through it that ends in a `return` becomes an answer.

use std::collections::BTreeMap;

use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{self as ast, Expr, Pattern, Stmt};
use ruff_text_size::Ranged;

use super::annotation::local_name;
use super::body::last_name;
use super::{Reader, terms};
use crate::surface::python::summary::{ASKED, Answer, Getter, LoopTarget, Term};
use crate::surface::{IgnoreEq, Operator, Value};

/// A variable whose value has more parts than this is unknown, since each use copies it.
const MAX_PARTS: usize = 200;
/// Past this many tests on one path, further ones are left out. More names then count as served, not fewer.
const MAX_CONDITIONS: usize = 64;
/// A getter with more statements than this is not read.
const MAX_STATEMENTS: usize = 4000;

/// What is known at one place in the getter.
#[derive(Clone, Default)]
struct Path {
    variables: BTreeMap<String, Term>,
    conditions: Vec<Term>,
    loops: Vec<(LoopTarget, Term)>,
    warns: bool,
}

struct Walk<'r, 'a> {
    reader: &'r Reader<'a>,
    getter: Getter,
    statements: usize,
}

impl Reader<'_> {
    /// `None` if it cannot be read.
    pub fn getter(&self, def: &ast::StmtFunctionDef) -> Option<Getter> {
        let asked = def.parameters.iter().next().filter(|_| !self.location.is_stub)?;
        let variables = BTreeMap::from([(asked.name().to_string(), Term::name(ASKED))]);
        let mut walk = Walk { reader: self, getter: Getter::default(), statements: 0 };
        let reaches_its_end = walk.block(&def.body, Path { variables, ..Path::default() }).is_some();
        let is_placeholder = reaches_its_end && walk.getter.answers.is_empty();
        if walk.statements <= MAX_STATEMENTS && !is_placeholder { Some(walk.getter) } else { None }
    }
}

impl Walk<'_, '_> {
    /// Gives what is known after the statements. `None` if no path gets there.
    fn block(&mut self, body: &[Stmt], path: Path) -> Option<Path> {
        body.iter().try_fold(path, |path, statement| self.statement(statement, path))
    }

    fn statement(&mut self, statement: &Stmt, mut path: Path) -> Option<Path> {
        self.statements += 1;
        match statement {
            _ if self.statements > MAX_STATEMENTS => return None,
            Stmt::Raise(_) | Stmt::Continue(_) => return None,
            Stmt::Return(result) => {
                self.answer(result, path);
                return None;
            }
            Stmt::If(choice) => {
                let later =
                    choice.elif_else_clauses.iter().map(|clause| (clause.test.as_ref(), &clause.body[..]));
                let clauses = [(Some(&*choice.test), &choice.body[..])].into_iter().chain(later);
                let tested =
                    |this: &mut Self, test: Option<&Expr>, path: &mut Path| Some(this.value(test?, path));
                return self.choose(clauses, tested, path);
            }
            Stmt::Match(choice) => {
                let subject = self.value(&choice.subject, &mut path);
                let clauses = choice.cases.iter().map(|case| (case, &case.body[..]));
                let tested = |this: &mut Self, case: &ast::MatchCase, _: &mut Path| this.case(&subject, case);
                return self.choose(clauses, tested, path);
            }
            Stmt::Try(attempt) => {
                let succeeded = self.block(&attempt.body, path.clone());
                let mut after = succeeded.and_then(|path| self.block(&attempt.orelse, path));
                for ast::ExceptHandler::ExceptHandler(handler) in &attempt.handlers {
                    after = joined(&Term::Unknowable, after, self.block(&handler.body, path.clone()));
                }
                return self.block(&attempt.finalbody, after?);
            }
            Stmt::With(with) => return self.block(&with.body, path),
            Stmt::For(repeat) => return self.repeat(repeat, path),
            Stmt::While(repeat) => {
                let inside = self.block(&repeat.body, path.clone());
                return joined(&Term::Unknowable, inside, Some(path));
            }
            other => self.simple(other, &mut path),
        }
        Some(path)
    }

    fn simple(&mut self, statement: &Stmt, path: &mut Path) {
        match statement {
            Stmt::Assign(assign) => {
                let value = self.value(&assign.value, path);
                assign.targets.iter().for_each(|target| path.assign(target, value.clone()));
            }
            Stmt::AnnAssign(ast::StmtAnnAssign { target, value: Some(value), .. }) => {
                let value = self.value(value, path);
                path.assign(target, value);
            }
            Stmt::AugAssign(assign) => path.assign(&assign.target, Term::Unknowable),
            Stmt::Import(import) => {
                for alias in &import.names {
                    let top = alias.name.split('.').next().unwrap_or_default();
                    let (name, module) =
                        alias.asname.as_deref().map_or((top, top), |local| (local, &alias.name));
                    path.variables.insert(name.to_owned(), Term::imported(Term::text(module)));
                }
            }
            Stmt::ImportFrom(import) => {
                let module = Term::imported(Term::text(&self.reader.imported_module(import)));
                for alias in &import.names {
                    let value = Term::Attribute(Box::new(module.clone()), alias.name.to_string());
                    path.variables.insert(local_name(alias).to_owned(), value);
                }
            }
            Stmt::FunctionDef(ast::StmtFunctionDef { name, .. })
            | Stmt::ClassDef(ast::StmtClassDef { name, .. }) => {
                path.variables.insert(name.to_string(), Term::Unknowable);
            }
            Stmt::Expr(statement) => {
                let callee = statement.value.as_call_expr().and_then(|call| last_name(&call.func));
                path.warns |= callee.is_some_and(|name| name.contains("warn") || name.contains("deprecat"));
            }
            _ => {}
        }
    }

    /// The clauses of an `if` or a `match`. `tested` gives a clause's test, or `None` if it takes all that is left.
    fn choose<'s, T>(
        &mut self,
        clauses: impl Iterator<Item = (T, &'s [Stmt])>,
        tested: impl Fn(&mut Self, T, &mut Path) -> Option<Term>,
        mut path: Path,
    ) -> Option<Path> {
        let (mut taken, mut rest) = (Vec::new(), None);
        for (clause, body) in clauses {
            let Some(test) = tested(self, clause, &mut path) else {
                rest = Some(self.block(body, path.clone()));
                break;
            };
            let mut inside = path.clone();
            inside.assume(&test, true);
            let (answers, conditions) = (self.getter.answers.len(), path.conditions.len());
            let after = self.block(body, inside);
            path.assume(&test, false);
            // An earlier answer comes first anyway, so a long row of them need not be repeated as conditions.
            let is_answered = after.is_none() && self.getter.answers.len() > answers;
            if is_answered && limit(&path.conditions[conditions..]).is_none() {
                path.conditions.truncate(conditions);
            }
            taken.push((test, after));
        }
        taken
            .into_iter()
            .rfold(rest.unwrap_or(Some(path)), |other, (test, after)| joined(&test, after, other))
    }

    fn case(&self, subject: &Term, case: &ast::MatchCase) -> Option<Term> {
        let value = |pattern: &Pattern| Some(self.reader.term(&pattern.as_match_value()?.value));
        let values: Option<Vec<Term>> = match &case.pattern {
            pattern if pattern.is_irrefutable() && case.guard.is_none() => return None,
            Pattern::MatchOr(choices) => choices.patterns.iter().map(value).collect(),
            pattern => value(pattern).map(|value| vec![value]),
        };
        Some(values.map_or(Term::Unknowable, |values| is_in(subject.clone(), Term::List(values))))
    }

    fn repeat(&mut self, repeat: &ast::StmtFor, mut path: Path) -> Option<Path> {
        let mut items = self.value(&repeat.iter, &mut path);
        self.hoist(&mut items, &path);
        let mut inside = path.clone();
        inside.assign(&repeat.target, Term::Unknowable);
        if let Some(target) = terms::loop_target(&repeat.target) {
            inside.variables.retain(|name, _| !target.names().contains(name));
            inside.loops.push((target, items));
        }
        if let Some(after) = self.block(&repeat.body, inside) {
            for (name, _) in after
                .variables
                .iter()
                .filter(|(name, value)| path.variables.get(*name) != Some(value))
                .collect::<Vec<_>>()
            {
                path.variables.insert(name.clone(), Term::Unknowable);
            }
        }
        // After a `break`, the `else` does not run.
        let finished = self.block(&repeat.orelse, path.clone());
        if has_break(&repeat.body) { joined(&Term::Unknowable, finished, Some(path)) } else { finished }
    }

    fn answer(&mut self, result: &ast::StmtReturn, mut path: Path) {
        let value =
            result.value.as_deref().map_or(Term::Literal(Value::None), |value| self.value(value, &mut path));
        let names = limit(&path.conditions);
        // Python asks only for what the module does not have.
        if names.is_none() && value == own_name(Term::name(ASKED)) {
            return;
        }
        let is_constant = value.dotted().is_some() && !path.varies(&value);
        let reference = if is_constant { Some(value.clone()) } else { None };
        let conditions = std::mem::take(&mut path.conditions);
        let once = (LoopTarget::Parts(Vec::new()), Term::List(vec![Term::Literal(Value::None)]));
        let values = each(&[&path.loops[..], &[once]].concat(), conditions, Term::List(vec![value]));
        let names = names.map(|names| each(&path.loops, Vec::new(), names));
        let site = IgnoreEq(self.reader.site(result.range()));
        self.getter.answers.push(Answer { names, values, reference, warns: path.warns, site });
    }

    /// An expression in terms of the asked name and of the module's names.
    fn value(&mut self, expr: &Expr, path: &mut Path) -> Term {
        let mut named = NamedValues(Vec::new());
        named.visit_expr(expr);
        for assignment in named.0 {
            let value = self.value(&assignment.value, path);
            path.assign(&assignment.target, value);
        }
        let mut term = self.reader.term(expr);
        term.rewrite(&mut |part| match part {
            Term::Operation(Operator::Index, parts) if parts[0].is_own_names_call() => {
                Some(own_name(parts[1].clone()))
            }
            _ => None,
        });
        term.rewrite(&mut |part| {
            if let Term::Name(name) = part { path.variables.get(name).cloned() } else { None }
        });
        self.hoist_tables(&mut term, path);
        if matches!(term, Term::List(_) | Term::Operation(Operator::Dict | Operator::Set, _)) {
            self.hoist(&mut term, path);
        }
        path.assume_rows_exist(&term);
        term
    }

    /// Hoists each collection that the asked name is looked up in.
    fn hoist_tables(&mut self, term: &mut Term, path: &Path) {
        let mut tables = Vec::new();
        term.walk(&mut |part| tables.extend(table_of(part).cloned()));
        for table in tables {
            let mut hoisted = table.clone();
            self.hoist(&mut hoisted, path);
            term.rewrite(&mut |part| if *part == table { Some(hoisted.clone()) } else { None });
        }
    }

    /// Moves a collection to the getter's tables, if it is the same for every name.
    fn hoist(&mut self, table: &mut Term, path: &Path) {
        if path.varies(table) {
            return;
        }
        let tables = &mut self.getter.tables;
        let position = tables.iter().position(|known| known == table).unwrap_or(tables.len());
        let table = std::mem::replace(table, Term::Name(Getter::table_name(position)));
        if position == tables.len() {
            tables.push(table);
        }
    }
}

impl Path {
    /// Whether a term depends on the asked name, on a loop, or on a table that was hoisted.
    fn varies(&self, term: &Term) -> bool {
        let is_of_a_loop =
            |name: &str| self.loops.iter().any(|(target, _)| target.names().iter().any(|own| own == name));
        term.mentions(|name| name.starts_with('<') || is_of_a_loop(name))
    }

    fn assign(&mut self, target: &Expr, value: Term) {
        let mut parts = 0;
        value.walk(&mut |_| parts += 1);
        let value = if parts > MAX_PARTS { Term::Unknowable } else { value };
        match target {
            Expr::Name(name) => _ = self.variables.insert(name.id.to_string(), value),
            Expr::Tuple(targets) => {
                for (at, target) in targets.iter().enumerate() {
                    let index = Term::Literal(Value::Number(at as f64));
                    self.assign(target, Term::Operation(Operator::Index, vec![value.clone(), index]));
                }
            }
            _ => {}
        }
    }

    fn assume(&mut self, test: &Term, holds: bool) {
        use Operator::{And, Equal, In, Is, IsNot, Not, NotEqual, NotIn, Or};
        let opposite = |operator, parts: &[Term]| Term::Operation(operator, parts.to_vec());
        match test {
            Term::Operation(Not, inner) => self.assume(&inner[0], !holds),
            Term::Operation(operator @ (And | Or), tests) if holds == (*operator == And) => {
                tests.iter().for_each(|test| self.assume(test, holds))
            }
            // `name != "a" and name != "b"` failed, so the name is one of them.
            Term::Operation(And, tests)
                if let Some(matches) = tests.iter().map(match_unless).collect::<Option<_>>() =>
            {
                self.assume(&Term::Operation(Or, matches), true)
            }
            Term::Operation(NotIn, parts) => self.assume(&opposite(In, parts), !holds),
            Term::Operation(NotEqual, parts) => self.assume(&opposite(Equal, parts), !holds),
            Term::Operation(IsNot, parts) => self.assume(&opposite(Is, parts), !holds),
            // `table.get(name) is None`, or the same with a sentinel.
            Term::Operation(Is, parts) if let Some(table) = fetched_from(&parts[0]) => {
                self.assume(&is_in(Term::name(ASKED), table.clone()), !holds)
            }
            _ if let Some(table) = fetched_from(test) => {
                self.assume(&is_in(Term::name(ASKED), table.clone()), holds)
            }
            _ if self.conditions.len() >= MAX_CONDITIONS => {}
            _ if holds => self.conditions.push(test.clone()),
            _ => self.conditions.push(Term::Operation(Not, vec![test.clone()])),
        }
    }

    /// `table[name]` raises unless the table has the name.
    fn assume_rows_exist(&mut self, term: &Term) {
        let (mut tables, mut is_certain) = (Vec::new(), true);
        term.walk(&mut |part| match part {
            Term::Operation(Operator::Choice | Operator::And | Operator::Or, _) => is_certain = false,
            Term::Operation(Operator::Index, _) => tables.extend(table_of(part)),
            _ => {}
        });
        for table in tables.into_iter().filter(|_| is_certain) {
            let test = is_in(Term::name(ASKED), table.clone());
            if !self.conditions.contains(&test) {
                self.assume(&test, true);
            }
        }
    }
}

/// What is known after two branches. The first was taken if `test` holds.
fn joined(test: &Term, first: Option<Path>, second: Option<Path>) -> Option<Path> {
    let (mut first, mut second) = match (first, second) {
        (Some(first), Some(second)) => (first, second),
        (first, second) => return first.or(second),
    };
    let shared = first.conditions.iter().zip(&second.conditions).take_while(|(a, b)| a == b).count();
    let limits = limit(&first.conditions[shared..]).zip(limit(&second.conditions[shared..]));
    first.conditions.truncate(shared);
    first.conditions.extend(limits.map(|(one, other)| is_in(Term::name(ASKED), union(vec![one, other]))));
    first.warns &= second.warns;
    for (name, other) in std::mem::take(&mut second.variables) {
        let own = first.variables.entry(name).or_insert_with(|| other.clone());
        if *own != other {
            let (choice, mut parts) =
                (Term::Operation(Operator::Choice, vec![test.clone(), own.clone(), other]), 0);
            choice.walk(&mut |_| parts += 1);
            *own = if parts > MAX_PARTS { Term::Unknowable } else { choice };
        }
    }
    Some(first)
}

/// A collection of all the names that can pass these tests.
fn limit(conditions: &[Term]) -> Option<Term> {
    let is_asked = |term: &Term| *term == Term::name(ASKED);
    let is_fixed = |term: &Term| !term.mentions(|name| name == ASKED);
    conditions.iter().find_map(|condition| match condition {
        Term::Operation(Operator::In, parts) if is_asked(&parts[0]) && is_fixed(&parts[1]) => {
            Some(parts[1].clone())
        }
        Term::Operation(Operator::Equal, parts) if parts.iter().any(is_asked) => {
            Some(Term::List(vec![parts.iter().find(|part| is_fixed(part))?.clone()]))
        }
        Term::Operation(Operator::And, tests) => limit(tests),
        Term::Operation(Operator::Or, tests) => tests.chunks(1).map(limit).collect::<Option<_>>().map(union),
        _ => None,
    })
}

/// What holds where `a != b` or `a not in b` fails.
fn match_unless(test: &Term) -> Option<Term> {
    match test {
        Term::Operation(Operator::NotEqual, parts) => Some(Term::Operation(Operator::Equal, parts.clone())),
        Term::Operation(Operator::NotIn, parts) => Some(Term::Operation(Operator::In, parts.clone())),
        _ => None,
    }
}

fn union(collections: Vec<Term>) -> Term {
    Term::List(collections.into_iter().map(|one| Term::Operation(Operator::Unpack, vec![one])).collect())
}

/// The `table` of `name in table`, `table[name]` or `table.get(name)`.
fn table_of(term: &Term) -> Option<&Term> {
    let asked = Term::name(ASKED);
    match term {
        Term::Operation(Operator::In | Operator::NotIn, parts) if parts[0] == asked => Some(&parts[1]),
        Term::Operation(Operator::Index, parts) if parts[1] == asked => Some(&parts[0]),
        other => fetched_from(other),
    }
}

/// The `table` of `table.get(name)`.
fn fetched_from(term: &Term) -> Option<&Term> {
    let Term::Attribute(table, method) = term.callee() else { return None };
    if method == "get" && term.args().first() == Some(&Term::name(ASKED)) { Some(table) } else { None }
}

pub fn is_in(item: Term, collection: Term) -> Term {
    Term::Operation(Operator::In, vec![item, collection])
}

/// `globals()[name]`
fn own_name(name: Term) -> Term {
    Term::builtin("getattr", vec![Term::imported(Term::name("__name__")), name])
}

/// What `body` gives over all turns of some loops, where it passes the conditions.
fn each(loops: &[(LoopTarget, Term)], mut conditions: Vec<Term>, body: Term) -> Term {
    loops.iter().rfold(body, |body, (target, items)| Term::Each {
        target: target.clone(),
        items: Box::new(items.clone()),
        conditions: std::mem::take(&mut conditions),
        body: Box::new(body),
    })
}

fn has_break(body: &[Stmt]) -> bool {
    struct Finder(bool);
    impl Visitor<'_> for Finder {
        fn visit_stmt(&mut self, statement: &Stmt) {
            self.0 |= statement.is_break_stmt();
            visitor::walk_stmt(self, statement);
        }
    }
    let mut finder = Finder(false);
    finder.visit_body(body);
    finder.0
}

/// The outermost `name := value` in an expression.
struct NamedValues<'a>(Vec<&'a ast::ExprNamed>);

impl<'a> Visitor<'a> for NamedValues<'a> {
    fn visit_expr(&mut self, expr: &'a Expr) {
        match expr {
            Expr::Named(named) => self.0.push(named),
            other => visitor::walk_expr(self, other),
        }
    }
}
