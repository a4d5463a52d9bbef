//! Following the code that fills a module: `m.add_class::<T>()`, `#[pymodule_export]`, and helpers that are given `m`.
//!
//! Every branch counts. A call that is given the module and cannot be followed may add anything.

use std::collections::{BTreeMap, BTreeSet};

use proc_macro2::{Span, TokenStream};
use quote::ToTokens;
use syn::visit::{self, Visit};
use syn::{Expr, Item, Pat};

use super::attributes::{Attributes, last_name, plain, spelling, split};
use super::index::{Defined, Definition, DefinitionId, Index, ScopeId, imports, segments};
use crate::error::{Error, Result};
use crate::surface::Site;

/// How many expressions are looked at, counting those of a helper each time that it is called.
const MAX_STEPS: usize = 1_000_000;
/// How deep helpers and submodules may call each other.
const MAX_CALLS: usize = 16;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct ModuleId(usize);

/// What an expression is seen to be.
#[derive(Debug, Clone)]
pub enum Value {
    Module(ModuleId),
    /// A class or a function.
    Definition(DefinitionId),
    /// Something whose Python name cannot be read, as it is spelled.
    Unread(String),
    Other,
}

pub struct Entry {
    /// Empty if it cannot be read.
    pub name: String,
    pub value: Value,
    pub site: Site,
}

/// Each module's own name, with what is added to it.
#[derive(Default)]
pub struct Registrations(Vec<(String, Vec<Entry>)>);

impl Registrations {
    /// Also gives the `#[pymodule]`s that no other uses.
    pub fn of(index: &Index<'_>) -> Result<(Self, Vec<(DefinitionId, ModuleId)>)> {
        let mut run =
            Run { index, made: Self::default(), used: BTreeSet::new(), calls: Vec::new(), steps: 0 };
        let modules = index.ids().filter(|id| index.get(*id).is_module());
        let mut tops: Vec<_> = modules.map(|id| (id, run.module(id))).collect();
        if run.steps > MAX_STEPS {
            return Err(Error::new(format!("registering its modules takes more than {MAX_STEPS} steps")));
        }
        tops.retain(|(id, _)| !run.used.contains(id));
        Ok((run.made, tops))
    }

    pub fn entries(&self, module: ModuleId) -> &[Entry] {
        &self.0[module.0].1
    }
}

struct Run<'r, 'a> {
    index: &'r Index<'a>,
    made: Registrations,
    /// What other code has called or exported.
    used: BTreeSet<DefinitionId>,
    /// What is being followed, from the outermost.
    calls: Vec<DefinitionId>,
    steps: usize,
}

impl<'r, 'a> Run<'r, 'a> {
    fn create(&mut self, name: String) -> ModuleId {
        self.made.0.push((name, Vec::new()));
        ModuleId(self.made.0.len() - 1)
    }

    fn module(&mut self, id: DefinitionId) -> ModuleId {
        let module = self.create(self.index.get(id).python_name());
        self.initialize(id, module);
        module
    }

    /// Runs a `#[pymodule]` or a `#[pymodule_init]`, whose last parameter is the module.
    fn initialize(&mut self, id: DefinitionId, module: ModuleId) {
        let count =
            if let Defined::Function(header, _) = self.index.get(id).what { header.inputs.len() } else { 1 };
        let mut arguments = vec![Value::Other; count.saturating_sub(1)];
        arguments.push(Value::Module(module));
        self.call(id, arguments);
    }

    /// Gives the first module that it creates, which a helper may return. `None` if it is not followed.
    fn call(&mut self, id: DefinitionId, arguments: Vec<Value>) -> Option<Value> {
        self.steps += 1;
        if self.calls.contains(&id) || self.calls.len() > MAX_CALLS || self.steps > MAX_STEPS {
            return None;
        }
        if !self.calls.is_empty() {
            self.used.insert(id);
        }
        self.calls.push(id);
        let own = self.index.get(id);
        let mut body = Body { run: self, scope: own.scope, variables: BTreeMap::new(), result: Value::Other };
        match (&own.what, arguments.last()) {
            (Defined::Function(header, block), _) => {
                for (input, value) in header.inputs.iter().zip(arguments) {
                    if let syn::FnArg::Typed(input) = input {
                        body.assign(&input.pat, value);
                    }
                }
                body.visit_block(block);
            }
            (Defined::Module(items, scope), Some(Value::Module(module))) => {
                body.scope = *scope;
                items.iter().for_each(|item| body.export(*module, item));
            }
            _ => {}
        }
        let result = body.result;
        self.calls.pop();
        Some(result)
    }
}

/// A function or a `mod` while it is followed.
struct Body<'b, 'r, 'a> {
    run: &'b mut Run<'r, 'a>,
    scope: ScopeId,
    variables: BTreeMap<String, Value>,
    /// The first module that it creates.
    result: Value,
}

impl<'a> Body<'_, '_, 'a> {
    fn assign(&mut self, pattern: &Pat, value: Value) {
        match pattern {
            Pat::Ident(own) => _ = self.variables.insert(plain(&own.ident), value),
            Pat::Type(own) => self.assign(&own.pat, value),
            _ => {}
        }
    }

    /// Adds a value under the name that it has itself, unless one is `stated`.
    fn add(&mut self, module: ModuleId, stated: Option<String>, value: Value, written: &dyn ToTokens) {
        let (name, value) = match (stated, value) {
            (Some(name), Value::Unread(_)) => (name, Value::Other),
            (Some(name), value) => (name, value),
            (None, Value::Definition(id)) => (self.run.index.get(id).python_name(), Value::Definition(id)),
            (None, Value::Module(inner)) => (self.run.made.0[inner.0].0.clone(), Value::Module(inner)),
            (None, Value::Unread(spelling)) => (String::new(), Value::Unread(spelling)),
            (None, Value::Other) => (String::new(), Value::Unread(spelling(written.to_token_stream()))),
        };
        let start =
            written.to_token_stream().into_iter().next().map_or_else(Span::call_site, |first| first.span());
        let site = self.run.index.site(self.scope, start);
        self.run.made.0[module.0].1.push(Entry { name, value, site });
    }

    /// What a path names, among the definitions that are wanted.
    fn named(&mut self, path: &[String], is_wanted: impl Fn(&Definition<'a>) -> bool) -> Value {
        match self.run.index.find(self.scope, path, is_wanted) {
            Some(id) if self.run.index.get(id).is_module() => Value::Module(self.run.module(id)),
            Some(id) => Value::Definition(id),
            None => Value::Unread(path.last().cloned().unwrap_or_default()),
        }
    }

    /// An item of a `#[pymodule] mod`.
    fn export(&mut self, module: ModuleId, item: &Item) {
        let is_bound = |one: &Definition<'_>| one.is_class() || one.is_module() || one.is_bound_function();
        let (name, attributes) = match item {
            Item::Use(own) if Attributes::of(&own.attrs).has("pymodule_export") => {
                for (_, path) in imports(&own.tree) {
                    let value = self.named(&path, is_bound);
                    self.add(module, None, value, &own.use_token);
                }
                return;
            }
            Item::Fn(own) => (&own.sig.ident, Attributes::of(&own.attrs)),
            Item::Struct(own) => (&own.ident, Attributes::of(&own.attrs)),
            Item::Enum(own) => (&own.ident, Attributes::of(&own.attrs)),
            Item::Mod(own) => (&own.ident, Attributes::of(&own.attrs)),
            Item::Const(own) => (&own.ident, Attributes::of(&own.attrs)),
            _ => return,
        };
        if attributes.has("pymodule_export") {
            self.add(module, Some(plain(name)), Value::Other, name);
        } else if attributes.has("pymodule_init") {
            let init =
                self.run.index.find(self.scope, &[plain(name)], |one| one.attributes.has("pymodule_init"));
            init.into_iter().for_each(|init| self.run.initialize(init, module));
        } else if ["pyclass", "pyfunction", "pymodule"].iter().any(|mark| attributes.has(mark)) {
            let value = self.named(&[plain(name)], is_bound);
            self.add(module, None, value, name);
        }
    }

    fn evaluate(&mut self, expr: &Expr) -> Value {
        self.run.steps += 1;
        match expr {
            Expr::Try(own) => self.evaluate(&own.expr),
            Expr::Reference(own) => self.evaluate(&own.expr),
            Expr::Paren(own) => self.evaluate(&own.expr),
            Expr::Path(own) => own
                .path
                .get_ident()
                .and_then(|name| self.variables.get(&plain(name)))
                .cloned()
                .unwrap_or(Value::Other),
            Expr::Macro(own) => self.expansion(&own.mac),
            Expr::MethodCall(call) => self.method_call(call),
            Expr::Call(call) => self.function_call(call),
            other => {
                visit::visit_expr(self, other);
                Value::Other
            }
        }
    }

    fn expansion(&mut self, call: &syn::Macro) -> Value {
        let name = last_name(&call.path);
        let mut arguments = split(call.tokens.clone()).into_iter().map(TokenStream::from_iter);
        if name.starts_with("wrap_py")
            && let Some(path) = arguments.next().and_then(|first| syn::parse2(first).ok())
        {
            let is_wanted =
                if name == "wrap_pymodule" { Definition::is_module } else { Definition::is_bound_function };
            return self.named(&segments(&path), is_wanted);
        }
        let given =
            arguments.filter_map(|argument| self.variables.get(spelling(argument).trim_start_matches('&')));
        self.pass_out_of_sight(&Vec::from_iter(given.cloned()), call);
        Value::Other
    }

    fn pass_out_of_sight(&mut self, arguments: &[Value], written: &dyn ToTokens) {
        for argument in arguments {
            if let Value::Module(module) = argument {
                self.add(*module, None, Value::Other, written);
            }
        }
    }

    /// The class in `add_class::<T>` or `get_type::<T>`.
    fn type_argument(&mut self, call: &syn::ExprMethodCall) -> Value {
        match call.turbofish.as_ref().and_then(|list| list.args.first()) {
            Some(syn::GenericArgument::Type(syn::Type::Path(own))) => {
                self.named(&segments(&own.path), Definition::is_class)
            }
            _ => Value::Other,
        }
    }

    fn method_call(&mut self, call: &syn::ExprMethodCall) -> Value {
        let owner = self.evaluate(&call.receiver);
        let mut arguments: Vec<Value> = call.args.iter().map(|argument| self.evaluate(argument)).collect();
        let last = arguments.pop().unwrap_or(Value::Other);
        match (&owner, call.method.to_string().as_str()) {
            (_, "get_type" | "get_type_bound") => return self.type_argument(call),
            (_, "clone" | "unwrap" | "expect" | "as_ref" | "as_borrowed" | "bind" | "into" | "into_any") => {
                return owner;
            }
            (Value::Module(module), "add_class") => {
                let class = self.type_argument(call);
                self.add(*module, None, class, &call.turbofish);
            }
            (Value::Module(module), "add_function" | "add_wrapped" | "add_submodule") => {
                self.add(*module, None, last, &call.args)
            }
            (Value::Module(module), "add" | "setattr") => match call.args.first().and_then(text) {
                Some(name) => self.add(*module, Some(name), last, &call.args),
                None => self.add(*module, None, Value::Other, &call.args),
            },
            _ => {}
        }
        Value::Other
    }

    fn function_call(&mut self, call: &syn::ExprCall) -> Value {
        let Expr::Path(callee) = &*call.func else { return self.evaluate(&call.func) };
        let path = segments(&callee.path);
        let arguments: Vec<Value> = call.args.iter().map(|argument| self.evaluate(argument)).collect();
        match &Vec::from_iter(path.iter().map(String::as_str))[..] {
            [.., "PyModule", "new" | "new_bound"] => {
                let Some(name) = call.args.last().and_then(text) else { return Value::Other };
                let module =
                    Value::Module(self.run.create(name.rsplit('.').next().unwrap_or_default().to_owned()));
                if matches!(self.result, Value::Other) {
                    self.result = module.clone();
                }
                return module;
            }
            [.., "type_object" | "type_object_bound"] => {
                return self.named(&path[..path.len() - 1], Definition::is_class);
            }
            ["Ok" | "Some"] => return arguments.into_iter().next().unwrap_or(Value::Other),
            _ => {}
        }
        let helper = self.run.index.find(self.scope, &path, handles_a_module);
        let result = helper.and_then(|helper| self.run.call(helper, arguments.clone()));
        if result.is_none() {
            self.pass_out_of_sight(&arguments, call);
        }
        result.unwrap_or(Value::Other)
    }
}

impl<'ast> Visit<'ast> for Body<'_, '_, '_> {
    fn visit_expr(&mut self, expr: &'ast Expr) {
        self.evaluate(expr);
    }

    fn visit_local(&mut self, local: &'ast syn::Local) {
        let value = local.init.as_ref().map_or(Value::Other, |init| self.evaluate(&init.expr));
        self.assign(&local.pat, value);
    }

    fn visit_stmt_macro(&mut self, statement: &'ast syn::StmtMacro) {
        self.expansion(&statement.mac);
    }

    /// `#[pyfn(m)]` adds a function where it is defined.
    fn visit_item(&mut self, item: &'ast Item) {
        let Item::Fn(function) = item else { return };
        let owner = Attributes::of(&function.attrs).arguments("pyfn").map(|owner| spelling(owner.clone()));
        if let Some(&Value::Module(module)) = owner.and_then(|owner| self.variables.get(&owner)) {
            let value = self.named(&[plain(&function.sig.ident)], Definition::is_bound_function);
            self.add(module, None, value, &function.sig.ident);
        }
    }
}

/// Whether it is a function that takes or returns a module.
fn handles_a_module(definition: &Definition<'_>) -> bool {
    matches!(definition.what, Defined::Function(header, _) if spelling(header.to_token_stream()).contains("PyModule"))
}

/// The value of `"name"` or of `intern!(py, "name")`.
fn text(expr: &Expr) -> Option<String> {
    let tokens = match expr {
        Expr::Macro(own) if last_name(&own.mac.path) == "intern" => {
            split(own.mac.tokens.clone()).pop()?.into_iter().collect()
        }
        other => other.to_token_stream(),
    };
    Some(syn::parse2::<syn::LitStr>(tokens).ok()?.value())
}
