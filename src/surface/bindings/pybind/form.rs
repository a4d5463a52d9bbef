//! The parameters of one `def`, from its `arg`s and from the C++ function that it binds.

use super::literal;
use super::owners::OwnerId;
use super::program::Place;
use super::syntax::{Parameter, Path, Tokens, after};
use super::value::{Value, spelled_list};
use super::walk::{Frame, Tool, Walker};
use crate::error::Result;
use crate::surface::bindings::model::{Form, NativeParam};
use crate::surface::{Kind, MAX_PARAMS};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Function,
    /// The instance is passed first.
    Method,
}

/// What Python passes to one parameter of a C++ function.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Takes {
    One,
    /// `py::args`
    Positional,
    /// `py::kwargs`
    Keywords,
}

/// The parameters of a C++ function, without the instance.
struct Callable {
    params: Vec<Takes>,
    /// Whether the first one may be the instance after all.
    is_count_uncertain: bool,
}

impl<'a> Walker<'a> {
    /// `extras` are the arguments after the function.
    pub fn form(
        &mut self,
        frame: &Frame<'a>,
        owner: OwnerId,
        role: Role,
        function: &Value<'a>,
        extras: &[Value<'a>],
        place: Place<'a>,
    ) -> Result<Form> {
        let advertised = extras.iter().find_map(|extra| extra.call_of("sig")?.arguments.first()?.text());
        let callable = self.callable(frame, role, function)?;
        let params = self.annotated(extras).and_then(|named| merged(named, callable, frame.tool, place));
        let is_unread = |extra: &Value<'_>| matches!(extra, Value::Arg(_) | Value::Other(_));
        if params.is_none() && extras.iter().any(|extra| matches!(extra, Value::Arg(_))) {
            let unread: Vec<_> = extras.iter().filter(|extra| is_unread(extra)).cloned().collect();
            self.owners.add_computed(
                owner,
                format!("def({})", spelled_list(&unread, &self.owners)),
                place.site(),
            );
        }
        self.spend(frame, 16 * params.as_ref().map_or(1, Vec::len))?;
        Ok(Form { params, advertised: advertised.map(str::to_owned), is_async: false })
    }

    /// One parameter for each `arg`. `None` if a name cannot be read.
    fn annotated(&self, extras: &[Value<'a>]) -> Option<Vec<NativeParam>> {
        let (mut params, mut kind, mut positional_only) = (Vec::new(), Kind::PositionalOrKeyword, 0);
        for extra in extras {
            if extra.call_of("kw_only").is_some() {
                kind = Kind::KeywordOnly;
            } else if extra.call_of("pos_only").is_some() {
                positional_only = params.len();
            }
            let Value::Arg(arg) = extra else { continue };
            let name = match &arg.name {
                Some(name) => name.text()?,
                None => "",
            };
            if name.is_empty() && kind != Kind::KeywordOnly {
                positional_only = params.len() + 1;
            }
            params.push(NativeParam {
                name: if name.is_empty() { format!("arg{}", params.len()) } else { name.to_owned() },
                kind,
                default: arg.default.as_ref().map(|default| literal::default(default, &self.owners)),
                site: arg.place.site(),
            });
        }
        params[..positional_only].iter_mut().for_each(|param| param.kind = Kind::PositionalOnly);
        Some(params)
    }

    /// `None` where the function is not in sight.
    fn callable(&mut self, frame: &Frame<'a>, role: Role, function: &Value<'a>) -> Result<Option<Callable>> {
        let instances = usize::from(role == Role::Method);
        let certain =
            |params: Option<Vec<Takes>>| Some(Callable { params: params?, is_count_uncertain: false });
        match function {
            Value::Lambda(lambda) => Ok(certain(takes(&Parameter::list(lambda.params), instances))),
            Value::Library(call) => match (call.name, call.arguments.first()) {
                ("init" | "init_alias" | "init_implicit", None) => {
                    Ok(certain(takes(&Parameter::list(call.template), 0)))
                }
                ("init" | "new_" | "cpp_function", Some(inner)) => self.callable(frame, role, inner),
                _ => Ok(None),
            },
            Value::Other(code) => self.named_callable(frame, role, code.tokens),
            _ => Ok(None),
        }
    }

    /// For `&spin` or `&Wheel::spin`, if one of the files defines it and nothing else has its name.
    fn named_callable(
        &mut self,
        frame: &Frame<'a>,
        role: Role,
        tokens: Tokens<'a>,
    ) -> Result<Option<Callable>> {
        let Some((path, [])) = Path::parse(after("&", tokens).unwrap_or(tokens)) else { return Ok(None) };
        let mut found = self.functions(frame, &path, |_| true)?;
        // A function of another scope only shares the name.
        found.retain(|function| {
            let scope = &function.definition.scope;
            scope
                .strip_suffix(&path.qualifiers[..])
                .is_some_and(|around| frame.function.definition.scope.starts_with(around))
        });
        let [function] = found[..] else { return Ok(None) };
        let params = Parameter::list(function.definition.params);
        let first_type = params.first().and_then(Parameter::type_path);
        let class = path.qualifiers.last().filter(|class| class.contains(char::is_uppercase));
        // A static member takes the instance first, and only its class's body tells it from any other member.
        let may_be_static = |class: &&str| {
            params.first().is_some_and(|first| first.declaration.iter().any(|token| token.is(class)))
                || first_type.as_ref().is_some_and(|path| path.name.is("object") || path.name.is("handle"))
        };
        let is_static =
            path.qualifiers.last().and_then(|class| self.program.is_static.get(&(class, &path.name.text)));
        let (instances, is_count_uncertain) = match (role, class) {
            (Role::Function, _) => (0, false),
            (Role::Method, _) if let Some(is_static) = is_static => (usize::from(*is_static), false),
            (Role::Method, Some(class)) => (0, may_be_static(class)),
            (Role::Method, None) if path.qualifiers.is_empty() => (1, false),
            (Role::Method, None) => (0, true),
        };
        Ok(takes(&params, instances).map(|params| Callable { params, is_count_uncertain }))
    }
}

/// Leaves out the first `instances`, unless `py::args` takes them. `None` with a parameter pack.
fn takes(params: &[Parameter<'_>], instances: usize) -> Option<Vec<Takes>> {
    if params.iter().any(Parameter::is_pack) {
        return None;
    }
    let of_parameter = |parameter: &Parameter<'_>| match parameter.type_path() {
        Some(path) if path.name.is("args") => Takes::Positional,
        Some(path) if path.name.is("kwargs") => Takes::Keywords,
        _ => Takes::One,
    };
    let all = params.iter().map(of_parameter).enumerate();
    Some(all.filter(|(at, takes)| *at >= instances || *takes != Takes::One).map(|(_, takes)| takes).collect())
}

/// Pairs the `arg`s with the function's parameters. `None` if neither is in sight, or if they do not agree.
fn merged(
    named: Vec<NativeParam>,
    callable: Option<Callable>,
    tool: Tool,
    place: Place<'_>,
) -> Option<Vec<NativeParam>> {
    let Some(Callable { params: mut all, is_count_uncertain }) = callable else {
        return if named.is_empty() || named.len() > MAX_PARAMS { None } else { Some(named) };
    };
    let has_arg = |takes: &Takes| !named.is_empty() && (tool == Tool::Nanobind || *takes == Takes::One);
    let needed = all.iter().filter(|takes| has_arg(takes)).count();
    if is_count_uncertain && needed == named.len() + 1 {
        all.remove(0);
    } else if needed != named.len() || (is_count_uncertain && named.is_empty()) || all.len() > MAX_PARAMS {
        return None;
    }
    let (mut given, mut params, mut is_after_rest) = (named.iter(), Vec::new(), false);
    for takes in all {
        let unnamed = |name: String| NativeParam {
            name,
            kind: Kind::PositionalOnly,
            default: None,
            site: place.site(),
        };
        let param = match takes {
            _ if has_arg(&takes) => given.next()?.clone(),
            Takes::One => unnamed(format!("arg{}", params.len())),
            Takes::Positional => unnamed("args".to_owned()),
            Takes::Keywords => unnamed("kwargs".to_owned()),
        };
        params.push(match takes {
            Takes::One if is_after_rest => NativeParam { kind: Kind::KeywordOnly, ..param },
            Takes::One => param,
            Takes::Positional => NativeParam { kind: Kind::VarPositional, default: None, ..param },
            Takes::Keywords => NativeParam { kind: Kind::VarKeyword, default: None, ..param },
        });
        is_after_rest |= takes == Takes::Positional;
    }
    Some(params)
}
