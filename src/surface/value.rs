//! Defaults and constants by value, whichever language spelled them.
//!
//! Two values are equal only by their structure, or by the identity of the definitions in them.

use std::fmt;

use super::{IgnoreEq, Operator};

#[derive(Debug, Clone, PartialEq)]
pub enum Value {
    None,
    Bool(bool),
    /// `1` and `1.0` are one number. Never NaN, and never an integer that a float would round.
    Number(f64),
    Text(String),
    /// A list, a tuple, or a set in its items' order.
    List(Vec<Value>),
    /// Sorted by key.
    Map(Vec<(Value, Value)>),
    /// Any other single thing, in one spelling: `b'x'`, `...`, `int`, or a C++ expression.
    Atom(String),
    /// A function or class of the packages that are read.
    Definition(QualifiedName),
    /// A module of those packages.
    Module(String),
    /// The dotted name of something out of sight, which could hold any value.
    Unknown(String),
    /// An expression of a compiled module's own language, as it is spelled. Another spelling may have the same value.
    Native(String),
    /// What only running the code would work out, by its form and its parts.
    Computed(Form, Vec<Value>),
}

/// A definition's module, and its name there: `pkg._io` and `Reader.Mode`.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct QualifiedName {
    pub module: String,
    pub name: String,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Form {
    Operator(Operator),
    /// The parts are the callee, the positional arguments, and a value for each of these keywords.
    Call(Vec<String>),
    Attribute(String),
    /// One of the parts, depending on a condition.
    OneOf,
    /// In a list: the items before it are there only if they pass the tests that are its parts.
    Filter,
    /// Syntax that is not modelled. The parts are the values of the names in it.
    Opaque {
        digest: u64,
        text: IgnoreEq<String>,
    },
}

impl Value {
    pub fn number(number: f64) -> Self {
        if number.is_nan() { Self::Atom("nan".to_owned()) } else { Self::Number(number) }
    }

    /// From decimal digits.
    pub fn integer(digits: &str) -> Self {
        match digits.parse::<i64>() {
            Ok(exact) if exact.unsigned_abs() <= 1 << f64::MANTISSA_DIGITS => Self::Number(exact as f64),
            _ => Self::Atom(digits.to_owned()),
        }
    }

    pub fn attribute(self, name: &str) -> Self {
        Self::Computed(Form::Attribute(name.to_owned()), vec![self])
    }

    pub fn as_text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }

    pub fn is_literal(&self) -> bool {
        match self {
            Self::None | Self::Bool(_) | Self::Number(_) | Self::Text(_) => true,
            Self::List(items) => items.iter().all(Self::is_literal),
            Self::Map(pairs) => pairs.iter().all(|(key, value)| key.is_literal() && value.is_literal()),
            Self::Native(_) => false,
            Self::Atom(_) | Self::Definition(_) | Self::Module(_) | Self::Unknown(_) | Self::Computed(..) => {
                false
            }
        }
    }

    /// The items that iterating gives. What cannot be iterated here stands for its own unknown items.
    pub fn into_items(self) -> Vec<Self> {
        match self {
            Self::List(items) => items,
            Self::Map(pairs) => pairs.into_iter().map(|(key, _)| key).collect(),
            other => vec![Self::Computed(Form::Operator(Operator::Unpack), vec![other])],
        }
    }

    /// Roughly the bytes that it takes.
    pub fn size(&self) -> usize {
        size_of::<Self>()
            + match self {
                Self::Text(text) | Self::Atom(text) | Self::Module(text) | Self::Unknown(text) => text.len(),
                Self::Native(text) => text.len(),
                Self::Definition(name) => name.module.len() + name.name.len(),
                Self::List(items) | Self::Computed(_, items) => items.iter().map(Self::size).sum(),
                Self::Map(pairs) => pairs.iter().map(|(key, value)| key.size() + value.size()).sum(),
                Self::None | Self::Bool(_) | Self::Number(_) => 0,
            }
    }
}

impl fmt::Display for QualifiedName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.module, self.name)
    }
}

/// As Python would print it. With `{:#}`, a definition has its module before it.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_qualified = f.alternate();
        let show = |value: &Self| if is_qualified { format!("{value:#}") } else { value.to_string() };
        let all = |values: &[Self]| values.iter().map(show).collect::<Vec<_>>();
        match self {
            Self::None => f.write_str("None"),
            Self::Bool(true) => f.write_str("True"),
            Self::Bool(false) => f.write_str("False"),
            Self::Number(number) => f.write_str(format!("{:?}", number + 0.0).trim_end_matches(".0")),
            Self::Text(text) => write!(f, "'{}'", text.escape_debug().to_string().replace("\\\"", "\"")),
            Self::List(items) => write!(f, "[{}]", all(items).join(", ")),
            Self::Map(pairs) => {
                let pairs: Vec<_> =
                    pairs.iter().map(|(key, value)| format!("{}: {}", show(key), show(value))).collect();
                write!(f, "{{{}}}", pairs.join(", "))
            }
            Self::Atom(text) | Self::Module(text) | Self::Unknown(text) | Self::Native(text) => {
                f.write_str(text)
            }
            Self::Definition(name) if is_qualified => name.fmt(f),
            Self::Definition(name) => f.write_str(&name.name),
            Self::Computed(Form::Opaque { text, .. }, parts) if is_qualified && !parts.is_empty() => {
                write!(f, "{} with {}", **text, all(parts).join(", "))
            }
            Self::Computed(form, parts) => f.write_str(&form.render(&all(parts))),
        }
    }
}

impl Form {
    fn render(&self, parts: &[String]) -> String {
        match (self, parts) {
            (Self::Operator(operator), _) => operator.render(parts),
            (Self::Call(keywords), [callee, arguments @ ..]) => {
                let (positional, values) = arguments.split_at(arguments.len().saturating_sub(keywords.len()));
                let named = keywords.iter().zip(values).map(|(keyword, value)| format!("{keyword}={value}"));
                format!(
                    "{callee}({})",
                    positional.iter().cloned().chain(named).collect::<Vec<_>>().join(", ")
                )
            }
            (Self::Call(_), []) => String::new(),
            (Self::Attribute(name), _) => format!("{}.{name}", parts.concat()),
            (Self::OneOf, _) => format!("one of ({})", parts.join(", ")),
            (Self::Filter, _) => format!("if {}", parts.join(" and ")),
            (Self::Opaque { text, .. }, _) => text.0.clone(),
        }
    }
}
