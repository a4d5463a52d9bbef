//! Statements that bind names without naming them: growing `__all__`, writing to `globals()`, and signatures in strings.

use ruff_python_ast::{self as ast, Expr};
use ruff_text_size::{Ranged, TextRange};

use super::annotation::local_name;
use super::body::{Mentions, is_globals, is_name, last_name};
use super::{Block, Reader};
use crate::python;
use crate::surface::api::{Doc, parent, root};
use crate::surface::python::summary::{
    Binding, Bound, DUNDER_ALL, Function, ModulePath, Patch, Purpose, REGISTRATIONS, Reach, Registration,
    Term, WILDCARD, fold,
};
use crate::surface::{IgnoreEq, Operator, Value};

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
        let outer = block.reach;
        block.reach = if outer == Reach::Never { outer } else { Reach::Always };
        let result = Term::Operation(operator, vec![Term::Name(name.to_owned()), block.repeated(operand)]);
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
        block.bind(WILDCARD, Bound::Generated { names, value }, self.site(range));
    }

    /// `Class.member = value`, `globals()[name] = value`, or a module that replaces itself or its class.
    pub fn assign_elsewhere(&self, target: &Expr, value: &Expr, block: &mut Block<'_>) {
        match target {
            Expr::Attribute(access)
                if let Some(owner) = access.value.as_name_expr()
                    && let Some(Binding { bound: Bound::Class(_), .. }) = block.scope.last_mut(&owner.id) =>
            {
                let bound = Bound::Assign { value: Some(self.expression(value)), annotation: None };
                let member = block.binding(&access.attr, bound, self.site(access.attr.range()));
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
            _ => {}
        }
    }

    /// Notes that a class from another file is given a member.
    fn patch(&self, owner: &Expr, member: Term, value: &Expr, block: &mut Block<'_>) {
        let class = last_name(owner).map(|name| self.names.original(name));
        if let Some(class) = class.filter(|name| name.trim_start_matches('_').starts_with(char::is_uppercase))
        {
            block.patches.push(Patch {
                class: class.to_owned(),
                owner: self.term(owner),
                member,
                value: self.term(value),
            });
        }
    }

    /// What a module's `__getattr__` imports, by a statement or from a table of names and their modules, tells what
    /// it gives. Tells whether it has such a table.
    pub fn lazy_imports(&self, getter: &ast::StmtFunctionDef, block: &mut Block<'_>) -> bool {
        let (outer, uses) = (std::mem::replace(&mut block.reach, Reach::Never), Mentions::of(&getter.body));
        self.served_by_branches(getter, block);
        let mentioned = |name: &str| uses.texts.contains(name);
        for import in
            uses.imports.iter().filter(|import| import.names.iter().any(|alias| mentioned(local_name(alias))))
        {
            self.import_from(import, block);
        }
        let mut hints = Vec::new();
        for table in block.scope.bindings.iter().filter(|binding| uses.names.contains(binding.name.as_str()))
        {
            let Some(Value::Map(rows)) = table.value().map(fold::alone) else { continue };
            for (name, home) in rows.iter().filter_map(|(name, home)| name.as_text().zip(home.as_text())) {
                let package = if self.location.is_package {
                    &*self.location.module
                } else {
                    parent(&self.location.module)
                };
                let is_absolute = root(home) == root(package);
                let module = if is_absolute {
                    home.to_owned()
                } else {
                    format!("{package}.{}", home.trim_start_matches('.'))
                };
                if module.split('.').all(crate::config::layout::is_identifier) {
                    hints.push((name.to_owned(), module, table.site.0.clone()));
                }
            }
        }
        let has_table = !hints.is_empty();
        for (name, module, site) in hints {
            let module = ModulePath::new(module, self.location);
            block.bind(&name, Bound::From { module, name: name.clone(), purpose: Purpose::Plain }, site);
        }
        block.reach = outer;
        has_table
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
