//! Defaults and constants by value, whichever language spelled them.

use std::fmt;

#[derive(Debug, Clone, PartialEq)]
pub enum Value {
    None,
    Bool(bool),
    /// `1` and `1.0` are one number. Never NaN, and never an integer that a float would round.
    Number(f64),
    Text(String),
    /// A list or a tuple.
    List(Vec<Value>),
    /// Sorted by key.
    Map(Vec<(Value, Value)>),
    /// Any other expression, in one spelling.
    Expression(String),
    /// The dotted name of something out of sight, which could hold any value.
    Unknown(String),
}

impl Value {
    pub fn number(number: f64) -> Self {
        if number.is_nan() { Self::Expression("nan".to_owned()) } else { Self::Number(number) }
    }

    /// From decimal digits.
    pub fn integer(digits: &str) -> Self {
        match digits.parse::<i64>() {
            Ok(exact) if exact.unsigned_abs() <= 1 << f64::MANTISSA_DIGITS => Self::Number(exact as f64),
            _ => Self::Expression(digits.to_owned()),
        }
    }

    pub fn as_text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }

    pub fn is_literal(&self) -> bool {
        match self {
            Self::Expression(_) | Self::Unknown(_) => false,
            Self::List(items) => items.iter().all(Self::is_literal),
            Self::Map(pairs) => pairs.iter().all(|(key, value)| key.is_literal() && value.is_literal()),
            _ => true,
        }
    }

    /// The items that iterating gives. What cannot be iterated here stands for its own unknown items.
    pub fn into_items(self) -> Vec<Self> {
        match self {
            Self::List(items) => items,
            Self::Map(pairs) => pairs.into_iter().map(|(key, _)| key).collect(),
            other => vec![Self::Expression(format!("*{other}"))],
        }
    }

    /// Roughly the bytes that it takes.
    pub fn size(&self) -> usize {
        size_of::<Self>()
            + match self {
                Self::Text(text) | Self::Expression(text) | Self::Unknown(text) => text.len(),
                Self::List(items) => items.iter().map(Self::size).sum(),
                Self::Map(pairs) => pairs.iter().map(|(key, value)| key.size() + value.size()).sum(),
                _ => 0,
            }
    }
}

/// As Python would print it.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let join = |parts: Vec<String>| parts.join(", ");
        match self {
            Self::None => f.write_str("None"),
            Self::Bool(true) => f.write_str("True"),
            Self::Bool(false) => f.write_str("False"),
            Self::Number(number) => f.write_str(format!("{:?}", number + 0.0).trim_end_matches(".0")),
            Self::Text(text) => write!(f, "'{}'", text.escape_debug().to_string().replace("\\\"", "\"")),
            Self::List(items) => write!(f, "[{}]", join(items.iter().map(Self::to_string).collect())),
            Self::Map(pairs) => {
                write!(
                    f,
                    "{{{}}}",
                    join(pairs.iter().map(|(key, value)| format!("{key}: {value}")).collect())
                )
            }
            Self::Expression(text) | Self::Unknown(text) => f.write_str(text),
        }
    }
}
