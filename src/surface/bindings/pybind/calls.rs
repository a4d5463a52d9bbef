//! Follows a call into a project's own helper. Only a call that is given an owner can bind something.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::owners::OwnerId;
use super::program::Function;
use super::syntax::{self, Parameter, Path, Tokens};
use super::value::{Arg, Lambda, LibraryCall, Value, spelled_list};
use super::walk::{Frame, Walker};
use crate::error::Result;

/// Functions and types whose result stands for their one argument.
const CONVERSIONS: [&str; 19] = [
    "static_cast",
    "reinterpret_cast",
    "const_cast",
    "move",
    "forward",
    "ref",
    "string",
    "string_view",
    "str",
    "cast",
    "reinterpret_borrow",
    "reinterpret_steal",
    "borrow",
    "steal",
    "module",
    "module_",
    "handle",
    "object",
    "Py_NewRef",
];

/// Methods whose result stands for their receiver.
const CONVERTING_METHODS: [&str; 7] = ["c_str", "data", "ptr", "get", "cast", "release", "inc_ref"];

/// The libraries' functions that are also met after `using namespace`.
const UNQUALIFIED: [&str; 7] = ["init", "init_alias", "kw_only", "pos_only", "sig", "cpp_function", "pickle"];

impl<'a> Walker<'a> {
    /// `tokens` are the whole call.
    pub fn call(
        &mut self,
        frame: &mut Frame<'a>,
        path: &Path<'a>,
        arguments: Vec<Value<'a>>,
        tokens: Tokens<'a>,
    ) -> Result<Option<Value<'a>>> {
        let name = &*path.name.text;
        let is_any_name = path.is_in_library() || path.qualifiers.is_empty();
        if is_any_name && matches!(name, "arg" | "arg_v") {
            let mut arguments = arguments.into_iter();
            let arg =
                Arg { name: arguments.next(), default: arguments.next(), place: frame.place(path.name) };
            return Ok(Some(Value::Arg(Rc::new(arg))));
        }
        if let [only] = &arguments[..]
            && CONVERSIONS.contains(&name)
            && !matches!(only, Value::Other(_))
        {
            return Ok(Some(only.clone()));
        }
        // After `using Wheel = py::class_<...>`, `Wheel(m, "Wheel")` makes a class.
        let alias = self.variable(frame, name)?;
        let aliased = if let Some(Value::Other(code)) = &alias { Path::parse(code.tokens) } else { None };
        if let Some(class) =
            self.add_class(frame, aliased.as_ref().map_or(path, |(path, _)| path), &arguments)?
        {
            return Ok(Some(Value::Owner(class)));
        }
        if self.add_by_function(frame, path, &arguments, tokens)? {
            return Ok(None);
        }
        let is_unqualified = is_any_name && UNQUALIFIED.contains(&name) && first_owner(&arguments).is_none();
        if path.is_in_library() || is_unqualified {
            return Ok(Some(Value::Library(Rc::new(LibraryCall {
                name,
                template: path.template,
                arguments,
                tokens,
            }))));
        }
        self.call_helper(frame, path, arguments)
    }

    pub fn call_method(
        &mut self,
        frame: &mut Frame<'a>,
        receiver: Option<Value<'a>>,
        path: &Path<'a>,
        arguments: Vec<Value<'a>>,
    ) -> Result<Option<Value<'a>>> {
        let name = &*path.name.text;
        if matches!(receiver, Some(Value::Arg(_)))
            || (CONVERTING_METHODS.contains(&name) && arguments.is_empty())
        {
            // `.none()` and `.noconvert()` change which values a parameter takes, which is not read.
            return Ok(receiver.filter(|value| !matches!(value, Value::Other(_))));
        }
        let is_def = name == "def" || name.starts_with("def_");
        let owner = match receiver.as_ref().and_then(|receiver| self.as_owner(receiver)) {
            Some(owner) => owner,
            None if is_def => self.unknown_owner(frame, frame.place(path.name))?,
            None if receiver.is_some_and(|value| matches!(value, Value::Library(_))) => return Ok(None),
            None => return self.call_helper(frame, path, arguments),
        };
        frame.chained = Some(owner);
        self.call_on_owner(frame, owner, path.name, &arguments)
    }

    /// `m.attr("Wheel")` is an owner too.
    pub fn as_owner(&self, value: &Value<'a>) -> Option<OwnerId> {
        match value {
            Value::Owner(owner) => Some(*owner),
            Value::Attribute(owner, name) => self.owners.child(*owner, name.text()?),
            _ => None,
        }
    }

    fn call_helper(
        &mut self,
        frame: &mut Frame<'a>,
        path: &Path<'a>,
        arguments: Vec<Value<'a>>,
    ) -> Result<Option<Value<'a>>> {
        let name = &*path.name.text;
        let is_of_python = ["Py_", "PyType_", "PyErr_"].iter().any(|start| name.starts_with(start));
        let Some(owner) = first_owner(&arguments).filter(|_| !is_of_python) else {
            // A lambda can bind through what it captures, as in `for_each_type([&](auto type) { m.def(...); })`.
            for argument in &arguments {
                if let Value::Lambda(lambda) = argument {
                    self.call_lambda(frame, *lambda, Vec::new())?;
                }
            }
            return Ok(None);
        };
        let mut helpers = self.functions(frame, path, |function| takes(function, arguments.len()))?;
        helpers.retain(|helper| !self.open.contains(&helper.id));
        if helpers.is_empty() {
            let spelled = format!("{name}({})", spelled_list(&arguments, &self.owners));
            self.owners.add_computed(owner, spelled, frame.place(path.name).site());
        }
        let mut returned = None;
        for helper in helpers {
            let mut inner = Frame::new(helper, frame.module, frame.tool);
            self.pass(&mut inner, helper.definition.params, arguments.clone())?;
            self.run(&mut inner)?;
            returned = returned.or(inner.returned);
        }
        Ok(returned)
    }

    /// The functions that a name may mean here.
    pub fn functions(
        &mut self,
        frame: &Frame<'a>,
        path: &Path<'a>,
        fits: impl Fn(&Function<'a>) -> bool,
    ) -> Result<Vec<&'a Function<'a>>> {
        let size =
            |function: &Function<'_>| 1 + function.definition.params.len() + function.definition.scope.len();
        self.spend(frame, self.program.named(&path.name.text).map(size).sum())?;
        Ok(self.program.resolve(path, frame.function, fits))
    }

    /// It sees the caller's variables, which are those that it captured unless it was passed on.
    pub fn call_lambda(
        &mut self,
        frame: &mut Frame<'a>,
        lambda: Lambda<'a>,
        arguments: Vec<Value<'a>>,
    ) -> Result<Option<Value<'a>>> {
        let (source, returned) = (std::mem::replace(&mut frame.source, lambda.source), frame.returned.take());
        frame.scopes.push(FxHashMap::default());
        self.pass(frame, lambda.params, arguments)?;
        self.block(frame, lambda.body)?;
        frame.scopes.pop();
        frame.source = source;
        Ok(std::mem::replace(&mut frame.returned, returned))
    }

    fn pass(&mut self, frame: &mut Frame<'a>, params: Tokens<'a>, arguments: Vec<Value<'a>>) -> Result<()> {
        self.spend(frame, params.len() + arguments.len())?;
        let mut arguments = arguments.into_iter();
        for parameter in Parameter::list(params) {
            let given = if parameter.is_pack() {
                Some(Value::List(arguments.by_ref().collect()))
            } else {
                arguments.next()
            };
            let Some(name) = syntax::declared_name(parameter.declaration) else { continue };
            let value = match (given, parameter.default) {
                (Some(value), _) => value,
                (None, Some(default)) => self.expression(frame, default)?,
                (None, None) => Value::other(&[], name.text.to_string()),
            };
            frame.declare(name, value);
        }
        Ok(())
    }
}

fn first_owner(arguments: &[Value<'_>]) -> Option<OwnerId> {
    arguments.iter().find_map(|value| if let Value::Owner(owner) = value { Some(*owner) } else { None })
}

/// A declaration in a header may have defaults that the definition does not repeat, so fewer arguments fit too.
fn takes(function: &Function<'_>, count: usize) -> bool {
    let params = Parameter::list(function.definition.params);
    count <= params.len() || params.iter().any(Parameter::is_pack)
}
