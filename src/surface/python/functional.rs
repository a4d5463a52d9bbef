//! Classes that are made by a call: `namedtuple(...)` and `Enum(...)`.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::objects::{attribute, unknown};
use super::resolve::Resolver;
use super::target::Found;
use super::term::Term;
use crate::surface::api::{Callable, Class, Kind, Member, Object};
use crate::surface::{self, Param, Signature, Value};

impl<'a> Resolver<'a> {
    pub fn named_tuple(&self, call: &Term, fields: &Term, found: Found<'a>) -> Object {
        let site = &found.binding.site.0;
        let made = |fields: Vec<(String, Option<Value>)>| {
            let mut params: Vec<_> = fields
                .iter()
                .map(|(field, _)| Param::new(field, surface::Kind::PositionalOrKeyword, site.clone()))
                .collect();
            let defaults =
                call.keyword("defaults").map(|defaults| self.evaluate(defaults, found.point).into_items());
            for (param, value) in params.iter_mut().rev().zip(defaults.into_iter().flatten().rev()) {
                param.default = Some(surface::Default { text: surface::Aside(value.to_string()), value });
            }
            let members = fields.iter().map(|(field, _)| attribute(field, Callable::No, site.clone()));
            Object { signature: Some(Signature { params }), ..class(found, "tuple", members) }
        };
        self.entries(fields, found).map_or_else(|unknown| *unknown, made)
    }

    pub fn enumeration(&self, base: &str, members: &Term, found: Found<'a>) -> Object {
        let member = |((name, value), at): ((String, Option<Value>), i32)| {
            let value = value.unwrap_or_else(|| match base {
                "StrEnum" => Value::Text(name.to_lowercase()),
                "Flag" | "IntFlag" => Value::Number(2f64.powi(at)),
                _ => Value::Number(f64::from(at + 1)),
            });
            Object::new(name, Kind::EnumMember(value), found.binding.site.0.clone())
        };
        self.entries(members, found).map_or_else(
            |unknown| *unknown,
            |entries| class(found, base, entries.into_iter().zip(0..).map(member)),
        )
    }

    /// The names in `"a b"`, `["a", "b"]`, `[("a", 1)]` or `{"a": 1}`, or else the class as unknown.
    fn entries(&self, term: &Term, found: Found<'a>) -> Result<Vec<(String, Option<Value>)>, Box<Object>> {
        let value = self.evaluate(term, found.point);
        let entry = |name: &Value, value: Option<&Value>| Some((name.as_text()?.to_owned(), value.cloned()));
        let entries = match &value {
            Value::Text(text) => {
                Some(text.replace(',', " ").split_whitespace().map(|name| (name.to_owned(), None)).collect())
            }
            Value::Map(pairs) => pairs.iter().map(|(name, value)| entry(name, Some(value))).collect(),
            Value::List(items) => items
                .iter()
                .map(|item| {
                    if let Value::List(pair) = item {
                        entry(pair.first()?, pair.get(1))
                    } else {
                        entry(item, None)
                    }
                })
                .collect(),
            _ => None,
        };
        entries.ok_or_else(|| {
            Box::new(unknown(
                &found.binding.name,
                format!("a class of {value}"),
                found.binding.site.0.clone(),
            ))
        })
    }
}

fn class(found: Found<'_>, base: &str, members: impl Iterator<Item = Object>) -> Object {
    let members = members
        .map(|object| (object.name.clone(), Member { object: Arc::new(object), inherited: false }))
        .collect();
    let class = Class { members, ancestors: BTreeMap::from([(base.to_owned(), true)]), ..Class::default() };
    Object::new(&found.binding.name, Kind::Class(class), found.binding.site.0.clone())
}
