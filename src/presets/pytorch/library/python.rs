//! The statements of a Python file that define an op, give it a kernel or a fake, or call it.

use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{self as ast, Expr, Stmt};
use ruff_text_size::{Ranged, TextRange};
use rustc_hash::FxHashMap;

use super::Found;
use super::inferred::Inference;
use super::values::{Bound, GAP, Values};
use crate::error::Result;
use crate::presets::pytorch::dispatch::{self, Key};
use crate::python;
use crate::surface::python::last_name;
use crate::surface::registry::{CallSite, Definition, Fake, Name, Namespace};
use crate::surface::{IgnoreEq, MAX_PARAMS};

const FAKE_REGISTRARS: [&str; 3] = ["register_fake", "impl_abstract", "_register_fake"];
/// A file that cannot be parsed has hidden an interface only if it has one of these.
const DEFINING_WORDS: [&str; 3] = [".define(", "custom_op(", "triton_op("];
/// No repository but PyTorch's own defines these.
const BUILT_IN_NAMESPACES: [&str; 3] = ["aten", "prim", "prims"];

type Function<'a> = &'a ast::StmtFunctionDef;

struct Walk<'f, 't, 'a> {
    found: &'f mut Found<'t>,
    values: &'f Values<'a>,
    /// The classes and functions around the place that is read.
    scopes: Vec<&'a str>,
    /// What the loops around it go through.
    loops: Vec<&'a Expr>,
    /// How many `if` and `try` are around it.
    guards: usize,
    /// The op that each variable holds, as after `@custom_op`.
    held: FxHashMap<&'a str, Name>,
}

pub(super) fn read(found: &mut Found<'_>) -> Result<()> {
    let text = found.text;
    let body = match python::module(&text.file.path, text.text) {
        Ok(body) => body,
        Err(error) if DEFINING_WORDS.iter().any(|word| text.text.contains(word)) => return Err(error),
        Err(_) => return Ok(()),
    };
    let values = &Values::of(&body);
    Walk { found, values, scopes: Vec::new(), loops: Vec::new(), guards: 0, held: FxHashMap::default() }
        .visit_body(&body);
    Ok(())
}

impl<'a> Visitor<'a> for Walk<'_, '_, 'a> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        let outer = (self.scopes.len(), self.loops.len(), self.guards);
        match statement {
            Stmt::FunctionDef(function) => {
                function
                    .decorator_list
                    .iter()
                    .for_each(|decorator| self.decorator(&decorator.expression, function));
                self.scopes.push(&function.name);
            }
            Stmt::ClassDef(class) => self.scopes.push(&class.name),
            Stmt::For(repeat) => self.loops.push(&repeat.iter),
            Stmt::If(_) | Stmt::Try(_) => self.guards += 1,
            _ => {}
        }
        match statement {
            Stmt::FunctionDef(function) => self.visit_body(&function.body),
            Stmt::Assign(ast::StmtAssign { targets, value, .. }) => {
                let known = self.found.registry.definitions.len();
                self.visit_expr(value);
                if let ([Expr::Name(variable)], Some(new)) =
                    (&targets[..], self.found.registry.definitions.get(known))
                {
                    self.held.insert(&variable.id, new.name.clone());
                }
            }
            _ => visitor::walk_stmt(self, statement),
        }
        self.scopes.truncate(outer.0);
        self.loops.truncate(outer.1);
        self.guards = outer.2;
    }

    fn visit_expr(&mut self, expr: &'a Expr) {
        let Expr::Call(call) = expr else { return visitor::walk_expr(self, expr) };
        // A decorator that is applied by hand: `register_fake("acme::blur")(fake)`.
        if let (Expr::Call(_), [function]) = (&*call.func, &*call.arguments.args)
            && let Some(function) = self.values.function(function)
        {
            return self.decorator(&call.func, function);
        }
        if let (Expr::Call(inner), [lambda @ Expr::Lambda(_)]) = (&*call.func, &*call.arguments.args)
            && self.registers_a_fake(&inner.func)
        {
            self.fake(self.op_named(inner.arguments.args.first(), None), None, Some(lambda));
        }
        self.registration(call, None);
        self.op_call(call);
        visitor::walk_expr(self, expr);
    }
}

impl<'a> Walk<'_, '_, 'a> {
    fn decorator(&mut self, decorator: &'a Expr, function: Function<'a>) {
        match decorator {
            Expr::Call(call) => self.registration(call, Some(function)),
            Expr::Attribute(method) if method.attr.as_str() == "register_fake" => {
                let name = self.held_by(&method.value);
                self.fake(name, Some(function), None);
            }
            _ => {}
        }
    }

    fn registration(&mut self, call: &'a ast::ExprCall, decorated: Option<Function<'a>>) {
        let values = self.values;
        let argument = |keyword, position| call.arguments.find_argument_value(keyword, position);
        let function =
            |keyword, position| decorated.or_else(|| values.function(argument(keyword, position)?));
        let receiver = call.func.as_attribute_expr().map(|method| &*method.value);
        let held = receiver.and_then(|receiver| self.held_by(receiver));
        match values.real_name(&call.func) {
            "define" => self.define(call, receiver),
            "custom_op" | "triton_op" => self.custom_op(call, function("fn", 1)),
            "direct_register_custom_op" => self.directly_registered(call),
            "register_fake" if held.is_some() => self.fake(held, decorated, argument("fn", 0)),
            "register_kernel" if let Some(name) = held => {
                self.kernels(call, name, argument("device_types", 0), None)
            }
            "register_kernel" if let Some(name) = self.op_named(argument("op", 0), None) => {
                self.kernels(call, name, argument("device_types", 1), None)
            }
            "impl" => self.implementation(call, receiver, decorated),
            _ if self.registers_a_fake(&call.func) => {
                let name = self.op_named(call.arguments.args.first().or_else(|| argument("op", 0)), receiver);
                self.fake(name, decorated, argument("func", 1));
            }
            _ => {}
        }
    }

    /// `lib.define("blur(...) -> ...")`, or `torch.library.define("acme::blur", "(...) -> ...")`.
    fn define(&mut self, call: &'a ast::ExprCall, receiver: Option<&'a Expr>) {
        let arguments = &call.arguments;
        let Some(first) = arguments
            .find_argument_value("qualname", 0)
            .or_else(|| arguments.find_argument_value("schema", 0))
        else {
            return;
        };
        let mut written = self.values.text(first);
        let mut range = first.range();
        if !written.contains('(')
            && let Some(schema) = arguments.find_argument_value("schema", 1).filter(|schema| *schema != first)
        {
            written += &self.values.text(schema);
            range = range.cover(schema.range());
        }
        let library = receiver.and_then(|receiver| self.values.library(receiver));
        let is_a_library = library.is_some()
            || receiver.and_then(last_name).is_some_and(|name| name.to_lowercase().contains("lib"));
        if is_a_library || written.contains("->") {
            let namespace = library.map_or(Namespace::UNKNOWN, |(namespace, _)| namespace);
            self.define_as(call, &namespace, &written, range.into());
        }
    }

    fn define_as(
        &mut self,
        call: &ast::ExprCall,
        namespace: &Namespace,
        written: &str,
        range: std::ops::Range<usize>,
    ) {
        let (namespace, written) = without_computed_namespace(namespace, written);
        match written.split_once(GAP) {
            None => _ = self.found.define(&namespace, written, range, String::new()),
            Some((start, _)) => self.computed(call, start),
        }
    }

    fn computed(&mut self, call: &ast::ExprCall, start: &str) {
        let written = |range: TextRange| self.found.text.text[range].split_whitespace().collect::<String>();
        let loops = self.loops.iter().map(|items| self.values.behind(items).range());
        let spelling = loops.chain([call.range()]).map(written).collect::<Vec<_>>().join(" ");
        self.found.computed(start, spelling, call.range().into());
    }

    /// `@custom_op("acme::blur", mutates_args=["out"])`
    fn custom_op(&mut self, call: &'a ast::ExprCall, function: Option<Function<'a>>) {
        let Some(written) = call.arguments.find_argument_value("name", 0).map(|name| self.values.text(name))
        else {
            return;
        };
        let keyword = |name| call.arguments.find_keyword(name).map(|keyword| &keyword.value);
        if !written.contains("::") && keyword("mutates_args").is_none() {
            return;
        }
        let name = self.inferred(call, &Namespace::UNKNOWN, &written, function, keyword("mutates_args"));
        let Some(name) = name else { return };
        self.held.extend(function.map(|function| (function.name.as_str(), name.clone())));
        self.kernels(call, name, keyword("device_types"), None);
    }

    /// The helper of vLLM and SGLang, whose namespace is the package that it comes from.
    fn directly_registered(&mut self, call: &'a ast::ExprCall) {
        let argument = |keyword, position| call.arguments.find_argument_value(keyword, position);
        let Some(written) = argument("op_name", 0).map(|name| self.values.text(name)) else { return };
        let namespace = match (argument("target_lib", 4), self.values.bound(&call.func)) {
            (Some(library), _) => {
                self.values.library(library).map_or(Namespace::UNKNOWN, |(namespace, _)| namespace)
            }
            (None, Some(Bound::Imported(module, _))) if !module.is_empty() => {
                Namespace::Known(module.split('.').next().unwrap_or_default().to_owned())
            }
            _ => Namespace::UNKNOWN,
        };
        let own = argument("op_func", 1).and_then(|function| self.values.function(function));
        let name = self.inferred(call, &namespace, &written, own, argument("mutates_args", 2));
        self.fake(name, None, argument("fake_impl", 3));
    }

    /// Defines an op by a function. `None` if its name is computed.
    fn inferred(
        &mut self,
        call: &'a ast::ExprCall,
        namespace: &Namespace,
        written: &str,
        function: Option<Function<'a>>,
        mutated: Option<&'a Expr>,
    ) -> Option<Name> {
        let schema = call.arguments.find_keyword("schema").map(|schema| self.values.text(&schema.value));
        let (namespace, local) = without_computed_namespace(namespace, written);
        let name = Some(Name::within(&namespace, local)).filter(|_| !local.contains(GAP));
        let function =
            function.filter(|function| schema.is_none() && function.parameters.len() <= MAX_PARAMS);
        let (Some(name), Some(function)) = (name.clone(), function) else {
            self.define_as(
                call,
                &namespace,
                &format!("{local}{}", schema.unwrap_or_default()),
                call.range().into(),
            );
            return name;
        };
        let mutated = mutated.and_then(|names| self.values.texts(names)).unwrap_or_default();
        let is_written = |param: &str| mutated.iter().any(|name| name == param || name == "unknown");
        let op = self.found.text.op(self.inference().declaration(&name.local, function, is_written));
        self.found.registry.definitions.push(Definition {
            name: name.clone(),
            op,
            condition: IgnoreEq::default(),
        });
        Some(name)
    }

    /// `lib.impl("blur", function, "CPU")`, `@impl(lib, "blur", "CPU")` or `@impl("acme::blur", "cpu")`.
    fn implementation(
        &mut self,
        call: &'a ast::ExprCall,
        receiver: Option<&'a Expr>,
        decorated: Option<Function<'a>>,
    ) {
        let values = self.values;
        let argument = |keyword, position| call.arguments.find_argument_value(keyword, position);
        let is_a_method = receiver.is_some_and(|receiver| last_name(receiver) != Some("library"));
        let is_given_a_library =
            argument("qualname", 0).is_some_and(|first| !values.text(first).contains("::"));
        let (library, name, function, key) = match (is_a_method, is_given_a_library) {
            (true, _) => (receiver, argument("op_name", 0), argument("fn", 1), argument("dispatch_key", 2)),
            (false, true) => (argument("lib", 0), argument("name", 1), None, argument("dispatch_key", 2)),
            (false, false) => (None, argument("qualname", 0), argument("func", 2), argument("types", 1)),
        };
        let Some(name) = self.op_named(name, library) else { return };
        let of_library = library.and_then(|library| values.library(library)).map(|(_, key)| key);
        let written = key.map(|key| values.text(key)).or(of_library.clone()).unwrap_or_default();
        if dispatch::key(&written) == Key::Tracing {
            self.fake(Some(name), decorated, function);
        } else {
            self.kernels(call, name, key, of_library);
        }
    }

    /// With no keys that can be told, it may serve any backend.
    fn kernels(&mut self, call: &ast::ExprCall, name: Name, keys: Option<&'a Expr>, usual: Option<String>) {
        let keys = keys.and_then(|keys| self.values.texts(keys)).filter(|keys| !keys.is_empty());
        for key in keys.unwrap_or_else(|| vec![usual.unwrap_or_default()]) {
            let key = if key == "default" || key.contains(GAP) { "" } else { &key };
            self.found.implement(name.clone(), key, call.range().into());
        }
    }

    /// It is the function that is `decorated`, or else the function or the lambda that is `given`.
    fn fake(&mut self, name: Option<Name>, decorated: Option<Function<'a>>, given: Option<&'a Expr>) {
        let Some(name) = name else { return };
        let function = decorated.or_else(|| self.values.function(given?));
        let (parameters, range) = match (function, given.map(|given| self.values.behind(given))) {
            (Some(function), _) => (Some(&*function.parameters), function.name.range()),
            (None, Some(Expr::Lambda(lambda))) => (lambda.parameters.as_deref(), lambda.range()),
            _ => return,
        };
        let signature =
            parameters.map(|parameters| self.inference().signature(parameters)).unwrap_or_default();
        let site = IgnoreEq(self.found.text.site(range.into()));
        self.found.registry.fakes.push(Fake { name, signature, is_guarded: self.guards > 0, site });
    }

    /// PyTorch's own function, or one of this file that calls it.
    fn registers_a_fake(&self, callee: &'a Expr) -> bool {
        let wraps_one = |function: Function<'a>| {
            let is_short = function.range().len().to_usize() < 2000;
            is_short
                && FAKE_REGISTRARS.iter().any(|name| self.found.text.text[function.range()].contains(name))
        };
        [last_name(callee).unwrap_or_default(), self.values.real_name(callee)]
            .iter()
            .any(|name| FAKE_REGISTRARS.contains(name))
            || self.values.function(callee).is_some_and(wraps_one)
    }

    fn op_call(&mut self, call: &'a ast::ExprCall) {
        let Some((name, has_overload)) = self.op_at(&call.func) else { return };
        let keywords = call.arguments.keywords.iter().map(|keyword| Some(keyword.arg.as_ref()?.to_string()));
        let positional = Some(call.arguments.args.len())
            .filter(|_| !call.arguments.args.iter().any(Expr::is_starred_expr));
        self.found.registry.calls.push(CallSite {
            name,
            has_overload,
            caller: self.scopes.join("."),
            arguments: positional.zip(keywords.collect()),
            site: IgnoreEq(self.found.text.site(call.func.range().into())),
        });
    }

    /// The op in `torch.ops.acme.blur.out`, and whether an overload is named.
    fn op_at(&self, expr: &'a Expr) -> Option<(Name, bool)> {
        let path = self.values.path(expr)?;
        let ["torch", "ops", namespace, stem, ref overload @ ..] = path[..] else { return None };
        let local = match overload {
            _ if BUILT_IN_NAMESPACES.contains(&namespace) => return None,
            [] | ["default"] => stem.to_owned(),
            [overload] => format!("{stem}.{overload}"),
            _ => return None,
        };
        Some((Name { local, namespace: Namespace::Known(namespace.to_owned()) }, !overload.is_empty()))
    }

    /// The op that an argument stands for. Without its namespace, a text needs a library.
    fn op_named(&self, expr: Option<&'a Expr>, library: Option<&'a Expr>) -> Option<Name> {
        let expr = expr?;
        if let Some(name) = self.op_at(expr).map(|(name, _)| name).or_else(|| self.held_by(expr)) {
            return Some(name);
        }
        let written = self.values.text(expr);
        let of_library =
            library.and_then(|library| self.values.library(library)).map(|(namespace, _)| namespace);
        let (namespace, local) =
            without_computed_namespace(&of_library.unwrap_or(Namespace::UNKNOWN), &written);
        let is_known = !local.contains(GAP) && (library.is_some() || written.contains("::"));
        is_known.then(|| Name::within(&namespace, local.trim_end_matches(".default")))
    }

    fn held_by(&self, variable: &Expr) -> Option<Name> {
        self.held.get(variable.as_name_expr()?.id.as_str()).cloned()
    }

    fn inference(&self) -> Inference<'_, 'a> {
        Inference { text: self.found.text, values: self.values }
    }
}

/// Takes the start off `f"{namespace}::blur"`.
fn without_computed_namespace<'w>(namespace: &Namespace, written: &'w str) -> (Namespace, &'w str) {
    match written.split_once("::") {
        Some((start, rest)) if start.contains(GAP) && !start.contains('(') => (Namespace::UNKNOWN, rest),
        _ => (namespace.clone(), written),
    }
}
