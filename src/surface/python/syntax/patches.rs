//! Statements that give members to a class from outside its body.

use ruff_python_ast::{self as ast, Expr, Stmt};
use ruff_text_size::Ranged;

use super::body::{CLASS_PARAMS, is_name};
use super::{Block, Reader};
use crate::surface::api::is_class_name;
use crate::surface::python::summary::{Binding, Class, Patch, Patcher, Reach, Term, spelling};

/// A loop's temporary with more parts than this is not followed, since each use copies it.
const MAX_PARTS: usize = 64;

impl Reader<'_> {
    /// Notes that `owner` gets the member `name`, if it looks like a class.
    pub fn patch(&self, owner: &Expr, name: Term, value: &Expr, block: &mut Block<'_>) {
        let written = self.term(owner);
        let owner = match written.clone() {
            Term::Name(variable) if CLASS_PARAMS.contains(&variable.as_str()) => written.clone(),
            // As in `local = core.Table`.
            Term::Name(variable) if !is_class_name(&variable) => {
                let value = block.scope.named(&variable).next_back().and_then(Binding::value);
                value.cloned().unwrap_or(Term::Unknowable)
            }
            owner => owner,
        };
        let class =
            owner.last_name().map(|name| self.names.original(name)).filter(|_| owner.dotted().is_some());
        let Some(class) = class.filter(|name| {
            (is_class_name(name) || CLASS_PARAMS.contains(name)) && block.reach != Reach::Never
        }) else {
            return;
        };
        let given = block.without_temporaries(self.term(value));
        // `setattr(Table, name, getattr(Table, name))` gives nothing.
        if given.last_name() == Some("getattr") && given.args().first() == Some(&written) {
            return;
        }
        let comes_from_a_loop =
            !matches!(given, Term::Call { .. }) && given.mentions(|name| block.is_loop_variable(name));
        let names = block.without_temporaries(name);
        let values = if comes_from_a_loop { Some(block.repeated(Term::List(vec![given]))) } else { None };
        let member = block.binding("", self.bound_to(value, None), self.site(value.range()));
        let patch = Patch {
            class: class.to_owned(),
            owner,
            names: block.repeated(Term::List(vec![names])),
            values,
            member,
        };
        block.patches.push(patch);
    }

    /// `at_the_top` with the patches in the module's functions.
    pub fn patchers(&self, at_the_top: Vec<Patch>, suite: &[Stmt]) -> Vec<Patcher> {
        if at_the_top.is_empty() && self.patching_functions.is_empty() {
            return Vec::new();
        }
        let spelled = spelling::patched_classes(self.text);
        let functions = suite.iter().filter_map(Stmt::as_function_def_stmt);
        let functions = functions
            .filter(|def| !spelled.is_empty() && self.patching_functions.contains(&def.range().start()));
        let mut patchers = vec![Patcher { locals: None, runs_on_import: true, patches: at_the_top }];
        patchers.extend(functions.filter_map(|def| self.patcher(def, suite)));
        patchers
            .iter_mut()
            .for_each(|patcher| patcher.patches.retain(|patch| spelled.binary_search(&patch.class).is_ok()));
        patchers.retain(|patcher| !patcher.patches.is_empty());
        patchers
    }

    /// What a function does to a class that it is given, or that a function inside it is.
    pub fn installer(&self, def: &ast::StmtFunctionDef) -> Option<Patcher> {
        let class_param = |def: &ast::StmtFunctionDef| {
            let first = def.parameters.iter().next()?;
            CLASS_PARAMS.into_iter().find(|name| *name == first.name().as_str())
        };
        let inner = def.body.iter().filter_map(Stmt::as_function_def_stmt);
        let (def, class) = [def].into_iter().chain(inner).find_map(|def| Some((def, class_param(def)?)))?;
        let mut patcher = self.read_patches(def)?;
        patcher.patches.retain(|patch| patch.class == class);
        if patcher.patches.is_empty() { None } else { Some(patcher) }
    }

    /// `None` inside a function that is being read so already, since each level would double the work.
    fn read_patches(&self, def: &ast::StmtFunctionDef) -> Option<Patcher> {
        let mut block = Block::default();
        // A reader of its own, since all that the function does to its module has been noted.
        self.for_second_reading()?.statements(&def.body, &mut block);
        let locals = Class { name: def.name.to_string(), scope: block.scope, ..Class::default() };
        Some(Patcher { locals: Some(locals), runs_on_import: false, patches: block.patches })
    }

    fn patcher(&self, def: &ast::StmtFunctionDef, suite: &[Stmt]) -> Option<Patcher> {
        let mut patcher = self.read_patches(def)?;
        patcher.patches.retain(|patch| !patch.owner.mentions(|name| def.parameters.includes(name)));
        let calls_it = |statement: &Stmt| {
            let call = statement.as_expr_stmt().and_then(|statement| statement.value.as_call_expr());
            call.is_some_and(|call| is_name(&call.func, &def.name))
        };
        Some(Patcher { runs_on_import: suite.iter().any(calls_it), ..patcher })
    }
}

impl Block<'_> {
    /// Notes `name = value` in a loop.
    pub fn note_temporary(&mut self, name: &str, value: Term) {
        let (value, mut parts) = (self.without_temporaries(value), 0);
        value.walk(&mut |_| parts += 1);
        self.temporaries.insert(name.to_owned(), if parts > MAX_PARTS { Term::Unknowable } else { value });
    }

    fn without_temporaries(&self, mut term: Term) -> Term {
        term.rewrite(&mut |part| match part {
            Term::Name(name) if !self.is_loop_variable(name) => self.temporaries.get(name).cloned(),
            _ => None,
        });
        term
    }

    fn is_loop_variable(&self, name: &str) -> bool {
        let binds_it = |target: &Expr| match target {
            Expr::Tuple(parts) => parts.iter().any(|part| is_name(part, name)),
            whole => is_name(whole, name),
        };
        self.loops.iter().any(|(target, _)| binds_it(target))
    }
}
