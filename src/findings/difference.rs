//! A finding before it has its names, and how it shows an object.

use super::catalogue::{Class, Rule};
use super::signature::{Call, ParamChange};
use super::{Place, Side};
use crate::surface::api::{Kind, Object, Receiver};
use crate::surface::{Param, Signature, Site};

/// Several public names may share one.
#[derive(Debug, Clone)]
pub(super) struct Difference {
    pub rule: Rule,
    pub message: String,
    pub place: Place,
    /// The object before and after, as it is written.
    pub written: [Option<String>; 2],
    /// The same with its defaults by value and no annotations, for the fingerprint.
    pub by_value: [Option<String>; 2],
    pub usage: Option<Usage>,
    pub witness_may_run: bool,
    /// What differs, where `by_value` does not show it.
    pub content: String,
    pub parameter: Option<ParamChange>,
    pub lost_base: Vec<String>,
}

/// A use of the name that breaks.
#[derive(Debug, Clone)]
pub(super) enum Usage {
    /// What follows the name, such as `(x, upper=...)`.
    Suffix(String),
    /// It is taken with `from module import *`.
    StarImport,
    /// An instance is unpacked into this many variables.
    Unpacked(usize),
}

impl Difference {
    pub fn new(
        rule: Rule,
        message: impl Into<String>,
        old: Option<&Object>,
        new: Option<&Object>,
        site: &Site,
    ) -> Self {
        let by_value = [old, new].map(|object| object.map(describe));
        let mut written = [old, new].map(|object| Some(as_written(object?, rule.class == Class::Typing)));
        // The change may be in a constant that a default names.
        if written[0] == written[1] {
            written = by_value.clone();
        }
        Self {
            rule,
            message: message.into(),
            place: Place::at(site, if new.is_some() { Side::Head } else { Side::Base }),
            written,
            by_value,
            usage: old.filter(|_| rule.class == Class::Breaking).map(plain_usage),
            witness_may_run: false,
            content: String::new(),
            parameter: None,
            lost_base: Vec::new(),
        }
    }

    pub fn used_with(self, suffix: impl Into<String>) -> Self {
        Self { usage: Some(Usage::Suffix(suffix.into())), ..self }
    }
}

/// One line that shows what an object is to its callers, with defaults by value.
pub fn describe(object: &Object) -> String {
    with_origin(object, header(object, Signature::to_string))
}

fn as_written(object: &Object, has_types: bool) -> String {
    if !has_types {
        return with_origin(object, header(object, |signature| signature.render(Param::written)));
    }
    let mut line = header(object, |signature| signature.render(Param::written_with_type));
    if let Some(ty) = &object.returns {
        line += if matches!(object.kind, Kind::Function | Kind::Method(_)) { " -> " } else { ": " };
        line += &ty.text;
    }
    with_origin(object, line)
}

fn header(object: &Object, show: impl Fn(&Signature) -> String) -> String {
    let (name, signature) =
        (&object.name, object.signature.as_ref().map_or_else(|| "(...)".to_owned(), show));
    match &object.kind {
        Kind::Function | Kind::Method(Receiver::Instance) => {
            format!("{}def {name}{signature}", if object.is_async { "async " } else { "" })
        }
        Kind::Method(_) => format!("@{} def {name}{signature}", object.kind.name()),
        Kind::Class(_) => format!("class {name}{signature}"),
        Kind::EnumMember(value) => format!("{name} = {value}"),
        Kind::Unknown | Kind::Unreadable => name.clone(),
        other => format!("{} {name}", other.name()),
    }
}

fn with_origin(object: &Object, header: String) -> String {
    match &object.origin {
        Some(origin) => format!("{header}, from {origin}"),
        None => header,
    }
}

fn plain_usage(object: &Object) -> Usage {
    Usage::Suffix(
        object.signature.as_ref().map(|signature| Call::plain(signature).to_string()).unwrap_or_default(),
    )
}
