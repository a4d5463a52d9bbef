//! What an expression stands for, as far as bindings depend on it.

use std::rc::Rc;

use super::owners::{OwnerId, Owners};
use super::program::{Place, Source};
use super::syntax::Tokens;
use crate::surface::cpp;

#[derive(Clone)]
pub enum Value<'a> {
    /// A module, a class or an enum.
    Owner(OwnerId),
    /// `m.attr("spin")`
    Attribute(OwnerId, Rc<Value<'a>>),
    /// `"spin"`
    Text(Rc<str>, Place<'a>),
    /// `{"spin", "turn"}`, or the arguments that a parameter pack took.
    List(Rc<[Value<'a>]>),
    Lambda(Lambda<'a>),
    /// `py::arg("turns") = 1`
    Arg(Rc<Arg<'a>>),
    /// A call of one of the libraries' own functions, such as `py::init<int>()` or `py::kw_only()`.
    Library(Rc<LibraryCall<'a>>),
    Other(Rc<Code<'a>>),
}

#[derive(Clone, Copy)]
pub struct Lambda<'a> {
    pub source: &'a Source<'a>,
    pub params: Tokens<'a>,
    pub body: Tokens<'a>,
}

#[derive(Clone)]
pub struct Arg<'a> {
    pub name: Option<Value<'a>>,
    pub default: Option<Value<'a>>,
    pub place: Place<'a>,
}

pub struct LibraryCall<'a> {
    pub name: &'a str,
    pub template: Tokens<'a>,
    pub arguments: Vec<Value<'a>>,
    /// The call as it is written.
    pub tokens: Tokens<'a>,
}

pub struct Code<'a> {
    pub tokens: Tokens<'a>,
    /// With the values of its variables in their place, so that it changes when they do.
    pub spelled: String,
}

impl<'a> Value<'a> {
    pub fn other(tokens: Tokens<'a>, spelled: String) -> Self {
        Self::Other(Rc::new(Code { tokens, spelled }))
    }

    pub fn text(&self) -> Option<&str> {
        if let Self::Text(text, _) = self { Some(text) } else { None }
    }

    /// The call, if it is one of this function of the libraries.
    pub fn call_of(&self, name: &str) -> Option<&LibraryCall<'a>> {
        match self {
            Self::Library(call) if call.name == name => Some(call),
            _ => None,
        }
    }

    /// The values directly inside it.
    pub fn parts(&self) -> Vec<&Self> {
        match self {
            Self::Attribute(_, name) => vec![name],
            Self::List(items) => items.iter().collect(),
            Self::Arg(arg) => arg.name.iter().chain(&arg.default).collect(),
            Self::Library(call) => call.arguments.iter().collect(),
            Self::Owner(_) | Self::Text(..) | Self::Lambda(_) | Self::Other(_) => Vec::new(),
        }
    }

    /// About how much work it is to spell it, without its parts.
    pub fn own_weight(&self) -> usize {
        1 + match self {
            Self::Text(text, _) => text.len() / 16,
            Self::Other(code) => code.spelled.len() / 16,
            Self::Lambda(lambda) => lambda.params.len(),
            Self::Library(call) => call.template.len(),
            Self::Owner(_) | Self::Attribute(..) | Self::List(_) | Self::Arg(_) => 0,
        }
    }

    /// For comparing what cannot be read. A lambda's body is left out, since it changes no interface.
    pub fn spelled(&self, owners: &Owners) -> String {
        match self {
            Self::Owner(owner) => owners.label(*owner).to_owned(),
            Self::Attribute(owner, name) => {
                format!("{}.attr({})", owners.label(*owner), name.spelled(owners))
            }
            Self::Text(text, _) => format!("{text:?}"),
            Self::List(items) => format!("{{{}}}", spelled_list(items, owners)),
            Self::Lambda(lambda) => format!("[]({})", cpp::spelling(lambda.params)),
            Self::Arg(arg) => {
                let default = arg.default.as_ref().map(|default| format!(" = {}", default.spelled(owners)));
                format!("arg({}){}", spelled_list(arg.name.as_slice(), owners), default.unwrap_or_default())
            }
            Self::Library(call) if call.template.is_empty() => {
                format!("{}({})", call.name, spelled_list(&call.arguments, owners))
            }
            Self::Library(call) => {
                let (template, arguments) =
                    (cpp::spelling(call.template), spelled_list(&call.arguments, owners));
                format!("{}<{template}>({arguments})", call.name)
            }
            Self::Other(code) => code.spelled.clone(),
        }
    }
}

pub fn spelled_list(values: &[Value<'_>], owners: &Owners) -> String {
    values.iter().map(|value| value.spelled(owners)).collect::<Vec<_>>().join(", ")
}
