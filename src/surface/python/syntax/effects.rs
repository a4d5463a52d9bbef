//! Statements that bind names without naming them: growing `__all__`, writing to `globals()`, and signatures in strings.

use ruff_python_ast::{self as ast, Expr};
use ruff_text_size::{Ranged, TextRange};

use super::body::{is_globals, is_name, last_name};
use super::{Block, Reader};
use crate::python;
use crate::surface::api::Doc;
use crate::surface::python::summary::{
    Binding, Bound, DUNDER_ALL, Function, REGISTRATIONS, Reach, Registration, Term, WILDCARD,
};
use crate::surface::{IgnoreEq, Operator};

impl Reader<'_> {
    /// `target OPERATOR= operand`. A change under a condition counts as made.
    pub fn mutate(&self, target: &Expr, operator: Operator, operand: Term, block: &mut Block<'_>) {
        if let Expr::Name(name) = target {
            self.mutate_name(&name.id, operator, operand, name.range, block);
        }
    }

    fn mutate_name(
        &self,
        name: &str,
        operator: Operator,
        operand: Term,
        range: TextRange,
        block: &mut Block<'_>,
    ) {
        let result = Term::Operation(operator, vec![Term::name(name), block.repeated(operand)]);
        self.rebind(name, result, range, block);
    }

    fn rebind(&self, name: &str, result: Term, range: TextRange, block: &mut Block<'_>) {
        let outer = block.reach;
        block.reach = if outer == Reach::Never { outer } else { Reach::Always };
        block.bind(name, Bound::Mutate(result), self.site(range));
        block.reach = outer;
    }

    pub fn export_if_decorated(
        &self,
        name: &ast::Identifier,
        decorators: &[ast::Decorator],
        block: &mut Block<'_>,
    ) {
        let exports = |decorator: &str| {
            matches!(decorator, "export" | "public") || self.exporters.iter().any(|known| known == decorator)
        };
        let is_exported =
            decorators.iter().filter_map(|decorator| last_name(&decorator.expression)).any(exports);
        if is_exported && !block.scope.positions(DUNDER_ALL).is_empty() {
            self.mutate_name(
                DUNDER_ALL,
                Operator::Add,
                Term::List(vec![Term::text(name)]),
                name.range(),
                block,
            );
        }
    }

    pub fn generate(&self, block: &mut Block<'_>, names: Term, value: Term, range: TextRange) {
        let names = block.repeated(names);
        block.bind(
            WILDCARD,
            Bound::Generated { names: Box::new(names), value: Box::new(value) },
            self.site(range),
        );
    }

    /// `Class.member = value`, `globals()[name] = value`, or a module that replaces itself or its class.
    pub fn assign_elsewhere(&self, target: &Expr, value: &Expr, block: &mut Block<'_>) {
        match target {
            Expr::Attribute(access)
                if let Some(owner) = access.value.as_name_expr()
                    && let Some(Binding { bound: Bound::Class(_), .. }) = block.scope.last_mut(&owner.id) =>
            {
                let member =
                    block.binding(&access.attr, self.bound_to(value, None), self.site(access.attr.range()));
                if let Some(Binding { bound: Bound::Class(class), .. }) = block.scope.last_mut(&owner.id) {
                    class.scope.push(member);
                }
            }
            Expr::Subscript(index) if is_namespace(&index.value) => {
                self.generate(
                    block,
                    Term::List(vec![self.term(&index.slice)]),
                    self.term(value),
                    target.range(),
                );
            }
            _ if is_this_module(target.as_attribute_expr().map_or(target, |access| &access.value)) => {
                self.generate(block, Term::Unknowable, self.term(value), target.range());
            }
            Expr::Attribute(access) => self.patch(&access.value, Term::text(&access.attr), value, block),
            Expr::Subscript(index) => {
                let row = || Term::List(vec![Term::List(vec![self.term(&index.slice), self.term(value)])]);
                self.add_rows(
                    &index.value,
                    |block| Term::builtin("dict", vec![block.repeated(row())]),
                    block,
                );
            }
            _ => {}
        }
    }

    /// `table[key] = value` or `table.update(rows)`, where the file makes that dictionary itself.
    fn add_rows(&self, table: &Expr, rows: impl FnOnce(&Block<'_>) -> Term, block: &mut Block<'_>) {
        let Expr::Name(name) = table else { return };
        let first = block.scope.named(&name.id).next().and_then(Binding::value);
        if matches!(first, Some(Term::Operation(Operator::Dict, _))) && block.attributes.is_none() {
            let table = Term::Operation(Operator::BitOr, vec![Term::name(&name.id), rows(block)]);
            self.rebind(&name.id, table, name.range, block);
        }
    }

    /// A call that is a statement of its own.
    pub fn call(&self, call: &ast::ExprCall, block: &mut Block<'_>) {
        self.served_by_table(call, block);
        let owner = call.func.as_attribute_expr().map(|method| &*method.value);
        let one = |item: &Expr| Term::List(vec![self.term(item)]);
        match (owner, last_name(&call.func).unwrap_or_default(), &*call.arguments.args) {
            (Some(list @ Expr::Name(_)), "append", [item])
            | (Some(list @ Expr::Name(_)), "insert", [_, item]) => {
                self.mutate(list, Operator::Add, one(item), block)
            }
            (Some(list @ Expr::Name(_)), "extend", [items]) => {
                self.mutate(list, Operator::Add, self.term(items), block)
            }
            (Some(list), "remove", [item]) if is_name(list, DUNDER_ALL) => {
                self.mutate(list, Operator::Subtract, one(item), block)
            }
            (None, "setattr", [module, name, value]) if is_this_module(module) => {
                self.generate(block, one(name), self.term(value), call.range())
            }
            (None, "setattr", [owner, name, value]) => self.patch(owner, self.term(name), value, block),
            (Some(namespace), "update", [names]) if is_namespace(namespace) => {
                self.generate(block, self.term(names), Term::Unknowable, call.range())
            }
            (Some(table), "update", [rows]) => self.add_rows(table, |_| self.term(rows), block),
            // What the row becomes is not worked out, but its names are kept.
            (Some(Expr::Subscript(row)), "append" | "extend", [items]) => {
                let extended =
                    |block: &Block<'_>| Term::builtin("extended", vec![block.repeated(one(items))]);
                self.add_rows(&row.value, extended, block)
            }
            (None, "", [function]) if self.is_registration(&call.func) => block
                .registrations
                .push(Registration { decorator: self.term(&call.func), function: self.term(function) }),
            (None, name, [_, doc, signature]) if Some(name) == self.context.signature_function => {
                self.native_signature(call, doc, signature, block)
            }
            (None, name, [item]) if self.exporters.iter().any(|known| known == name) => {
                let names = if item.is_string_literal_expr() {
                    one(item)
                } else {
                    Term::Attribute(Box::new(self.term(item)), DUNDER_ALL.to_owned())
                };
                self.mutate_name(DUNDER_ALL, Operator::Add, names, call.range(), block);
            }
            (_, "import_module" | "__import__", [_, ..]) => {
                let imports = block.repeated(Term::List(vec![self.term(&Expr::Call(call.clone()))]));
                block.bind(
                    WILDCARD,
                    Bound::Generated { names: Box::new(Term::List(Vec::new())), value: Box::new(imports) },
                    self.site(call.range()),
                );
            }
            (_, _, [Expr::Name(given)])
                if let Some(Binding { bound: Bound::Class(class), .. }) = block.scope.last_mut(&given.id) =>
            {
                class.installers.push(self.term(&call.func))
            }
            (_, name, args)
                if name == "exec" || args.iter().any(|arg| is_globals(arg) || is_this_module(arg)) =>
            {
                self.generate(block, Term::Unknowable, self.term(&call.func), call.range());
            }
            _ => {}
        }
    }

    fn is_registration(&self, callee: &Expr) -> bool {
        let spelling = self.text.get(std::ops::Range::from(callee.range())).unwrap_or_default();
        callee.is_call_expr() && REGISTRATIONS.iter().any(|known| spelling.contains(known))
    }

    /// Binds the function that `signature_function(name, doc, "def name(...)")` describes.
    fn native_signature(&self, call: &ast::ExprCall, doc: &Expr, signature: &Expr, block: &mut Block<'_>) {
        let text = |expr: &Expr| expr.as_string_literal_expr().map(|string| string.value.to_str().to_owned());
        let Some(name) = text(&call.arguments.args[0]) else { return };
        let site = self.site(call.arguments.args[0].range());
        let header = text(signature).unwrap_or_default();
        let source = format!("{}: ...", header.trim().trim_end_matches(':'));
        let suite = python::module(&self.context.path, &source).unwrap_or_default();
        let Some(def) = suite.first().and_then(|statement| statement.as_function_def_stmt()) else {
            return self.generate(
                block,
                Term::List(vec![Term::text(&name)]),
                self.term(signature),
                signature.range(),
            );
        };
        let mut function = Reader::new(self.context, &source, &suite).header(def, &[], 0);
        // Positions are in the string. Where it has lines of its own, they are also the file's.
        let start = self.site(signature.range());
        let skipped = header.len() - header.trim_start().len();
        let first_line = start.span.line + header[..skipped].matches('\n').count() as u32;
        for param in &mut function.params {
            if first_line > start.span.line {
                param.site.0.span.line += first_line - 1;
            } else {
                param.site = IgnoreEq(start.clone());
            }
        }
        let doc = text(doc).map(|doc| Doc::Text(doc.into()));
        block.bind(&name, Bound::Function(Box::new(Function { doc, ..function })), site);
    }
}

/// `globals()`, `vars()` or `locals()`.
fn is_namespace(expr: &Expr) -> bool {
    let call = expr.as_call_expr().filter(|call| call.arguments.is_empty());
    call.is_some_and(|call| ["globals", "vars", "locals"].iter().any(|name| is_name(&call.func, name)))
}

/// `sys.modules[__name__]`.
fn is_this_module(expr: &Expr) -> bool {
    expr.as_subscript_expr()
        .is_some_and(|index| last_name(&index.value) == Some("modules") && is_name(&index.slice, "__name__"))
}
