//! Summarising `def` and `class` statements.

use std::collections::BTreeSet;

use ruff_python_ast::{self as ast, Expr, Stmt};
use ruff_text_size::Ranged;

use super::attributes::Attributes;
use super::body::{self, Body};
use super::{Block, Reader, behaviour, results, wrappers};
use crate::surface::api::{Doc, OpCall};
use crate::surface::python::summary::{Class, Decorator, Expression, Function, GETTER, Parameter, spelling};
use crate::surface::{IgnoreEq, Kind, Type};

/// A decorator's wrapper is at most two functions down.
const MAX_INNER_FUNCTIONS: usize = 2;

impl Reader<'_> {
    pub fn function(&mut self, def: &ast::StmtFunctionDef, attributes: Option<&mut Attributes>) -> Function {
        let receiver =
            attributes.as_ref().and(def.parameters.iter().next()).map(|first| first.name().as_str());
        let body = Body::scan(def, receiver, &self.names, self.context.op_builder);
        if let Some(attributes) = attributes {
            self.note_attributes(def, &body, attributes);
        }
        for (op, call) in &body.op_calls {
            let plain =
                call.arguments.keywords.is_empty() && !call.arguments.args.iter().any(Expr::is_starred_expr);
            let names =
                call.arguments.args.iter().map(|argument| Some(argument.as_name_expr()?.id.to_string()));
            let (op, caller) = ((*op).to_owned(), def.name.to_string());
            self.op_calls.push(OpCall {
                op,
                arguments: plain.then(|| names.collect()),
                is_by_name: false,
                caller,
                site: IgnoreEq(self.site(call.func.range())),
            });
        }
        for (op, range) in &body.ops_by_name {
            let (op, caller, site) = ((*op).to_owned(), def.name.to_string(), IgnoreEq(self.site(*range)));
            self.op_calls.push(OpCall { op, arguments: None, is_by_name: true, caller, site });
        }
        // What `__getattr__` binds in the module is what it serves.
        if def.name.as_str() != GETTER {
            self.makes_globals |= body.makes_globals;
            self.globals.extend(body.globals.iter().map(|name| (name.to_string(), name.range())));
        }
        if body.may_patch {
            self.patching_functions.insert(def.range().start());
        }
        self.exporters.extend(body.exports.then(|| def.name.to_string()));

        let mut op_calls: Vec<String> = body.op_calls.iter().map(|(op, _)| (*op).to_owned()).collect();
        op_calls.sort();
        op_calls.dedup();
        let function = self.header(def, &body.returned, MAX_INNER_FUNCTIONS);
        let is_decorator = body.has_inner_function && function.returned.is_some();
        let takes_a_class = receiver.is_none() && !def.parameters.is_empty();
        let swaps = body.keyword_swaps.iter().filter(|_| function.returned.is_some());
        Function {
            doc: docstring(&def.body),
            warns: body::warns_of_deprecation(&def.body),
            op_calls,
            makes_property: body.makes_property,
            gives_instances_of: self.given_classes(def, &body),
            replacements: self.replacements(def, &body),
            only_raises: behaviour::only_raises(def),
            installs: if body.may_patch && takes_a_class { self.installer(def).map(Box::new) } else { None },
            result: results::shape(def, &body),
            result_class: self.result_class(def, &body).map(Box::new),
            rest: self.rest(def, &body).map(Box::new),
            shim: if is_decorator { wrappers::shim(def).map(Box::new) } else { None },
            record_maker: if takes_a_class || is_decorator {
                self.record_maker(&body.calls).map(Box::new)
            } else {
                None
            },
            returns_its_argument: def
                .parameters
                .iter()
                .next()
                .is_some_and(|first| returns_name(&def.body, first.name())),
            keyword_swaps: swaps.map(|(real, alias)| ((*real).to_owned(), (*alias).to_owned())).collect(),
            ..function
        }
    }

    /// The classes that a function returns or yields instances of.
    fn given_classes(&self, def: &ast::StmtFunctionDef, body: &Body<'_>) -> Vec<String> {
        if body.results.is_empty() {
            return Vec::new();
        }
        let variables = self.variables(def, body, false);
        let classes: BTreeSet<_> =
            body.results.iter().flat_map(|result| self.classes_of(result, &variables)).collect();
        classes.into_iter().collect()
    }

    pub fn header(&self, def: &ast::StmtFunctionDef, returned: &[&str], inner_levels: usize) -> Function {
        let mut inner = def.body.iter().filter_map(Stmt::as_function_def_stmt).filter(|_| inner_levels > 0);
        let inner = inner.rfind(|inner| returned.contains(&inner.name.as_str()));
        let is_getter =
            def.name.as_str() == GETTER && def.parameters.len() == 1 && spelling::may_have_getter(self.text);
        Function {
            params: self.params(&def.parameters),
            returns: def.returns.as_deref().map(|annotation| self.annotation(annotation)),
            is_async: def.is_async,
            decorators: self.decorators(&def.decorator_list),
            returned: inner.map(|inner| Box::new(self.header(inner, returned, inner_levels - 1))),
            returns_inner_itself: inner.is_some_and(|inner| returns_name(&def.body, &inner.name)),
            getter: if is_getter { self.getter(def).map(Box::new) } else { None },
            ..Function::default()
        }
    }

    pub fn params(&self, all: &ast::Parameters) -> Vec<Parameter> {
        let one = |parameter: &ast::Parameter, kind, default: Option<&Expr>| Parameter {
            name: parameter.name.to_string(),
            kind,
            ty: parameter.annotation.as_deref().map(|annotation| Box::new(self.annotation(annotation))),
            default: default.map(|default| Box::new(self.expression(default))),
            site: IgnoreEq(self.site(parameter.name.range())),
        };
        self.longest_header.set(self.longest_header.get().max((all.len(), all.start())));
        let mut params = Vec::with_capacity(all.len());
        for (group, kind, then) in [
            (&all.posonlyargs, Kind::PositionalOnly, None),
            (&all.args, Kind::PositionalOrKeyword, all.vararg.as_deref().zip(Some(Kind::VarPositional))),
            (&all.kwonlyargs, Kind::KeywordOnly, all.kwarg.as_deref().zip(Some(Kind::VarKeyword))),
        ] {
            params.extend(group.iter().map(|param| one(&param.parameter, kind, param.default.as_deref())));
            params.extend(then.map(|(variadic, kind)| one(variadic, kind, None)));
        }
        params
    }

    pub fn class(&mut self, def: &ast::StmtClassDef) -> Class {
        let mut block = Block::of_class();
        self.statements(&def.body, &mut block);
        let keyword =
            |keyword: &ast::Keyword| Some((keyword.arg.as_ref()?.to_string(), self.term(&keyword.value)));
        let (attributes, helpers) = block.attributes.unwrap_or_default().finish(&mut block.scope);
        let type_params = || def.type_params.iter().flat_map(|params| params.iter());
        let has_default = |param: &ast::TypeParam| Some(param.as_type_var()?.default.is_some());
        Class {
            name: def.name.to_string(),
            bases: def.bases().iter().map(|base| self.term(base)).collect(),
            keywords: def.keywords().iter().filter_map(keyword).collect(),
            decorators: self.decorators(&def.decorator_list),
            installers: Vec::new(),
            doc: docstring(&def.body),
            scope: block.scope,
            attributes,
            helpers,
            type_params: type_params().map(has_default).collect(),
            type_variables: type_params().map(|param| param.name().to_string()).collect(),
        }
    }

    fn decorators(&self, list: &[ast::Decorator]) -> Vec<Decorator> {
        let one = |decorator: &ast::Decorator| {
            let term = self.term(&decorator.expression);
            Decorator { name: self.names.original(term.last_name().unwrap_or_default()).to_owned(), term }
        };
        list.iter().map(one).collect()
    }

    pub fn annotation(&self, expr: &Expr) -> Type {
        Type { canonical: self.names.canonical(expr, self.text), text: IgnoreEq(self.source(expr)) }
    }

    pub fn expression(&self, expr: &Expr) -> Expression {
        Expression { term: self.term(expr), text: IgnoreEq(self.source(expr)), is_deferred: false }
    }
}

fn returns_name(body: &[Stmt], name: &str) -> bool {
    let returned = body.last().and_then(|last| last.as_return_stmt()?.value.as_deref());
    returned.is_some_and(|value| body::is_name(value, name))
}

pub fn docstring(body: &[Stmt]) -> Option<Doc> {
    let string = body.first()?.as_expr_stmt()?.value.as_string_literal_expr()?;
    Some(Doc::Text(string.value.to_str().into()))
}

/// Whether a docstring deprecates the whole. A more deeply indented note is about one parameter.
pub fn says_deprecated(doc: Option<&Doc>) -> bool {
    const MARK: &str = ".. deprecated::";
    let Some(text) =
        doc.map(Doc::text).filter(|text| memchr::memmem::find(text.as_bytes(), MARK.as_bytes()).is_some())
    else {
        return false;
    };
    let indent = |line: &str| line.len() - line.trim_start().len();
    let lines = text.lines().skip(1).filter(|line| !line.trim().is_empty());
    let margin = lines.clone().map(indent).min();
    text.starts_with(MARK)
        || lines.into_iter().any(|line| line.trim_start().starts_with(MARK) && Some(indent(line)) == margin)
}
