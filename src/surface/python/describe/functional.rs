//! Classes that are made by a call: `namedtuple(...)` and `Enum(...)`.

use std::sync::Arc;

use super::{Describer, attribute, unknown};
use crate::surface::api::{Callable, Class, Kind, Member, Object, Origin};
use crate::surface::python::resolve::{Ancestor, Found, Target};
use crate::surface::python::summary::Term;
use crate::surface::{self, Param, Signature, Value};

impl<'a> Describer<'a> {
    pub(super) fn named_tuple(&self, call: &Term, fields: &Term, found: Found<'a>) -> Object {
        let site = &found.binding.site.0;
        let made = |fields: Vec<(String, Option<Value>)>| {
            let mut params: Vec<_> = fields
                .iter()
                .map(|(field, _)| Param::new(field, surface::Kind::PositionalOrKeyword, site.clone()))
                .collect();
            let defaults = call
                .keyword("defaults")
                .map(|defaults| self.resolver.evaluate(defaults, found.point).into_items());
            for (param, value) in params.iter_mut().rev().zip(defaults.into_iter().flatten().rev()) {
                param.default = Some(surface::Default::of_value(value));
            }
            let members = fields.iter().map(|(field, _)| attribute(field, Callable::No, site.clone()));
            let mut object = self.made_class(found, "builtins.tuple", members);
            if let Kind::Class(class) = &mut object.kind {
                class.tuple_length = Some(fields.len());
            }
            Object { signature: Some(Signature { params }), ..object }
        };
        self.entries(fields, found).map_or_else(|unknown| *unknown, made)
    }

    /// Of a base that is a call of `namedtuple`, or a name for one.
    pub(super) fn made_tuple_length(&self, base: &Term, class: Found<'a>) -> Option<usize> {
        let (call, found) = match self.resolver.resolve(base, class.point).first() {
            Some(Target::Binding(named)) => (named.binding.value()?, *named),
            _ => (base, class),
        };
        Some(self.entries(call.tuple_fields()?, found).ok()?.len())
    }

    pub(super) fn enumeration(&self, base: &str, members: &Term, found: Found<'a>) -> Object {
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
            |entries| {
                self.made_class(found, &format!("enum.{base}"), entries.into_iter().zip(0..).map(member))
            },
        )
    }

    /// The names in `"a b"`, `["a", "b"]`, `[("a", 1)]` or `{"a": 1}`, or else the class as unknown.
    fn entries(&self, term: &Term, found: Found<'a>) -> Result<Vec<(String, Option<Value>)>, Box<Object>> {
        let value = self.resolver.evaluate(term, found.point);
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
                Origin::ClassOf(value.clone()),
                found.binding.site.0.clone(),
            ))
        })
    }

    fn made_class(&self, found: Found<'a>, base: &str, members: impl Iterator<Item = Object>) -> Object {
        let members = members.map(|object| (object.name.clone(), Member::own(Arc::new(object)))).collect();
        let mut class = Class { members, ..Class::default() };
        self.add_ancestor(&mut class, &Ancestor::Outside(base.to_owned()));
        Object::new(&found.binding.name, Kind::Class(class), found.binding.site.0.clone())
    }
}
