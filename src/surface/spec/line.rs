//! One line of a spec: `NAME (ArgSpec(FIELDS), ('document', 'HASH'))`.

use std::sync::Arc;

use crate::error::{Error, Result};
use crate::surface::api::{Doc, Kind, Object, Receiver, last_part, parent};
use crate::surface::python::{annotation_of_repr, value_of_repr};
use crate::surface::{self, Default, IgnoreEq, MAX_PARAMS, Param, Signature, Site, Type, lists};
use crate::text::Span;

#[derive(Debug, Clone, Copy)]
pub(super) struct Line<'a> {
    pub number: u32,
    pub name: &'a str,
    /// All after the name.
    pub rest: &'a str,
}

/// A line's parts, as text.
#[derive(std::default::Default)]
pub(super) struct Fields<'a> {
    args: Option<Vec<&'a str>>,
    varargs: Option<&'a str>,
    varkw: Option<&'a str>,
    defaults: Vec<&'a str>,
    kwonlyargs: Vec<&'a str>,
    kwonlydefaults: Vec<&'a str>,
    annotations: Option<Vec<&'a str>>,
    /// `None` where the spec has asterisks.
    pub hash: Option<&'a str>,
}

impl<'a> Line<'a> {
    /// What is between the brackets of `ArgSpec(...)`, and the hash.
    pub fn frame(self, path: &str) -> Result<(&'a str, &'a str)> {
        let split = || {
            let (spec, document) = self.rest.strip_prefix('(')?.strip_suffix(')')?.trim().rsplit_once('(')?;
            let spec = spec.trim_end().strip_suffix(',')?.strip_prefix("ArgSpec(")?.strip_suffix(')')?;
            Some((spec, unquote(document.strip_suffix(')')?.split_once(',')?.1)?))
        };
        split()
            .filter(|_| !self.name.is_empty() && !self.name.contains(' '))
            .ok_or_else(|| self.malformed(path))
    }

    pub fn fields(self, path: &str) -> Result<Fields<'a>> {
        let (spec, hash) = self.frame(path)?;
        let fields = Self::split(spec, hash).ok_or_else(|| self.malformed(path))?;
        let count = |list: &Option<Vec<&str>>| list.as_ref().map_or(0, Vec::len);
        if (count(&fields.args) + fields.kwonlyargs.len()).max(count(&fields.annotations)) > MAX_PARAMS {
            let error = Error::new(format!("this line has more than {MAX_PARAMS} parameters"));
            return Err(error.at_line(path, self.number));
        }
        Ok(fields)
    }

    fn malformed(self, path: &str) -> Error {
        let help = if self.rest.contains('\r') {
            "its lines end in CR alone: save it with LF or CRLF line ends"
        } else {
            "expected `NAME (ArgSpec(...), ('document', 'HASH'))`; generate the spec again"
        };
        Error::new("this is not a spec line").at_line(path, self.number).help(help)
    }

    fn split(spec: &'a str, hash: &'a str) -> Option<Fields<'a>> {
        let mut fields =
            Fields { hash: Some(hash).filter(|hash| !hash.starts_with('*')), ..Fields::default() };
        for field in lists::items(spec)? {
            let (key, value) = field.split_once('=').map(|(key, value)| (key.trim(), value.trim()))?;
            let list = |open| if value == "None" { Some(Vec::new()) } else { lists::bracketed(value, open) };
            let names = || list('[')?.into_iter().map(unquote).collect::<Option<Vec<_>>>();
            let name = || (value != "None").then(|| unquote(value).unwrap_or(value));
            match key {
                "args" => fields.args = Some(names()?),
                "varargs" => fields.varargs = name(),
                "varkw" | "keywords" => fields.varkw = name(),
                "defaults" => fields.defaults = list('(')?,
                "kwonlyargs" => fields.kwonlyargs = names()?,
                "kwonlydefaults" => fields.kwonlydefaults = list('{')?,
                "annotations" => fields.annotations = Some(list('{')?),
                _ => return None,
            }
        }
        (fields.defaults.len() <= fields.args.as_ref().map_or(0, Vec::len)).then_some(fields)
    }

    pub fn object(self, path: &Arc<str>) -> Result<Object> {
        let fields = self.fields(path)?;
        let site = Site {
            path: path.clone(),
            span: Span { line: self.number, column: 1, width: self.name.chars().count() as u32 },
        };
        let entries = |items: &[&'a str]| {
            items
                .iter()
                .filter_map(|item| item.split_once(':'))
                .filter_map(|(key, value)| Some((unquote(key)?, value.trim())))
                .collect::<Vec<_>>()
        };
        let (annotations, kwonlydefaults) =
            (entries(fields.annotations.as_deref().unwrap_or_default()), entries(&fields.kwonlydefaults));
        let find = |entries: &[(&str, &'a str)], name: &str| {
            entries.iter().find(|(key, _)| *key == name).map(|(_, value)| *value)
        };
        let ty = |name: &str| {
            find(&annotations, name).map(|repr| Type {
                canonical: annotation_of_repr(repr),
                text: IgnoreEq(unquote(repr).unwrap_or(repr).to_owned()),
            })
        };
        let param = |name: &str, kind, default: Option<&str>| {
            let default = default.map(|repr| Default::new(value_of_repr(repr), repr));
            Param { default, ty: ty(name), ..Param::new(name, kind, site.clone()) }
        };

        let mut object = Object::new(last_part(self.name), Kind::Unknown, site.clone());
        object.doc = fields.hash.map(|hash| Doc::Hash(hash.to_owned()));
        object.returns = ty("return");
        let params: Vec<Param> = match &fields.args {
            Some(args) => {
                let defaults = std::iter::repeat_n(None, args.len() - fields.defaults.len())
                    .chain(fields.defaults.iter().copied().map(Some));
                (args
                    .iter()
                    .zip(defaults)
                    .map(|(name, default)| param(name, surface::Kind::PositionalOrKeyword, default)))
                .chain(fields.varargs.map(|name| param(name, surface::Kind::VarPositional, None)))
                .chain(
                    fields
                        .kwonlyargs
                        .iter()
                        .map(|name| param(name, surface::Kind::KeywordOnly, find(&kwonlydefaults, name))),
                )
                .chain(fields.varkw.map(|name| param(name, surface::Kind::VarKeyword, None)))
                .collect()
            }
            None if fields.annotations.is_none() => return Ok(object),
            None => {
                object.annotations_only = true;
                annotations
                    .iter()
                    .filter(|(name, _)| *name != "return")
                    .map(|(name, _)| param(name, surface::Kind::KeywordOnly, None))
                    .collect()
            }
        };
        // A function that is also a method of `Tensor` is printed once, under the method's name and with all its parameters.
        let in_class = last_part(parent(self.name)).starts_with(char::is_uppercase);
        let has_receiver =
            in_class && params.first().is_some_and(|first| matches!(first.name.as_str(), "self" | "cls"));
        let mut signature = Signature { params };
        (object.kind, object.signature) = match has_receiver {
            true => {
                signature.drop_receiver();
                (Kind::Method(Receiver::Instance), Some(signature))
            }
            false => (Kind::Function, Some(signature)),
        };
        Ok(object)
    }
}

fn unquote(text: &str) -> Option<&str> {
    ['\'', '"'].into_iter().find_map(|quote| text.trim().strip_prefix(quote)?.strip_suffix(quote))
}
