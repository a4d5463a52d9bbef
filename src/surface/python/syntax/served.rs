//! Names that a module keeps for old callers: by a branch of its `__getattr__`, or in a table of deprecations.

use ruff_python_ast::{self as ast, CmpOp, Expr, Stmt};
use ruff_text_size::Ranged;

use super::annotation::local_name;
use super::body::{self, Mentions, is_name, last_name};
use super::{Block, Reader};
use crate::config::layout::is_identifier;
use crate::surface::python::summary::{Bound, ModulePath, Purpose};

impl Reader<'_> {
    /// Each `if name == "old": ... return new` of a module's `__getattr__`.
    pub fn served_by_branches(&self, getter: &ast::StmtFunctionDef, block: &mut Block<'_>) {
        let Some(asked) = getter.parameters.iter().next() else { return };
        for choice in getter.body.iter().filter_map(Stmt::as_if_stmt) {
            let later = choice
                .elif_else_clauses
                .iter()
                .filter_map(|clause| Some((clause.test.as_ref()?, &clause.body)));
            for (test, branch) in [(&*choice.test, &choice.body)].into_iter().chain(later) {
                let Some(name) = Self::compared_with(test, asked.name()) else { continue };
                let Some(value) = branch.last().and_then(|last| last.as_return_stmt()?.value.as_deref())
                else {
                    continue;
                };
                if body::warns_of_deprecation(branch) {
                    block.deprecated_names.insert(name.value.to_string());
                }
                if block.scope.positions(name.value.to_str()).is_empty() {
                    block.bind(name.value.to_str(), self.served(value, getter), self.site(name.range));
                }
            }
        }
    }

    fn compared_with<'t>(test: &'t Expr, asked: &str) -> Option<&'t ast::ExprStringLiteral> {
        let compare = test
            .as_compare_expr()
            .filter(|compare| *compare.ops == [CmpOp::Eq] && is_name(&compare.left, asked))?;
        plain_name(&compare.comparators[0])
    }

    /// What is returned may have been imported just before.
    fn served(&self, value: &Expr, getter: &ast::StmtFunctionDef) -> Bound {
        for import in Mentions::of(&getter.body).imports {
            if let Some(alias) = import.names.iter().find(|alias| is_name(value, local_name(alias))) {
                let module = ModulePath::new(self.imported_module(import), self.location);
                return Bound::From { module, name: alias.name.to_string(), purpose: Purpose::Reexport };
            }
        }
        Bound::Assign { value: Some(self.expression(value)), annotation: None }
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
                    Bound::Assign { value: Some(self.expression(value)), annotation: None }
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
