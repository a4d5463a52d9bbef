//! A default's value in Python's spelling, where its C++ leaves no doubt.

use super::owners::Owners;
use super::syntax::{Path, Tokens, bracketed};
use super::value::Value;
use crate::surface::bindings::model::NativeDefault;
use crate::surface::cpp::{self, TokenKind};

/// A longer expression is not reduced.
const MAX_TOKENS: usize = 32;

pub fn default(value: &Value<'_>, owners: &Owners) -> NativeDefault {
    python(value).map_or_else(|| NativeDefault::Native(value.spelled(owners)), NativeDefault::Python)
}

fn python(value: &Value<'_>) -> Option<String> {
    match value {
        Value::Text(text, _) => string(text),
        Value::List(items) => {
            Some(format!("[{}]", items.iter().map(python).collect::<Option<Vec<_>>>()?.join(", ")))
        }
        Value::Library(call) => match (call.name, &call.arguments[..]) {
            ("none", []) => Some("None".to_owned()),
            ("cast" | "int_" | "float_" | "bool_", [inner]) => python(inner),
            (name, []) => empty(name),
            _ => None,
        },
        Value::Other(code) => of_tokens(code.tokens),
        Value::Owner(_) | Value::Attribute(..) | Value::Lambda(_) | Value::Arg(_) => None,
    }
}

/// The lexer keeps an escape by number as it is written, so a backslash is ambiguous.
fn string(text: &str) -> Option<String> {
    if text.contains('\\') { None } else { serde_json::to_string(text).ok() }
}

fn of_tokens(tokens: Tokens<'_>) -> Option<String> {
    if tokens.len() > MAX_TOKENS {
        return None;
    }
    let Some((path, rest)) = Path::parse(tokens) else { return arithmetic(tokens) };
    let name = &*path.name.text;
    if rest.is_empty() {
        return match name {
            "true" | "Py_True" => Some("True".to_owned()),
            "false" | "Py_False" => Some("False".to_owned()),
            "nullptr" | "nullopt" | "Py_None" => Some("None".to_owned()),
            _ => None,
        };
    }
    match bracketed("(", rest).or_else(|| bracketed("{", rest))? {
        ([], []) if path.qualifiers == ["std"] => empty(name),
        ([null], []) if name == "static_cast" && null.is("nullptr") => Some("None".to_owned()),
        _ => None,
    }
}

/// What a type of the standard library, or a wrapper of a Python type, is without arguments.
fn empty(name: &str) -> Option<String> {
    let text = match name {
        "string" | "str" => "\"\"",
        "vector" | "list" => "[]",
        "map" | "unordered_map" | "dict" => "{}",
        "tuple" => "()",
        "optional" => "None",
        _ => return None,
    };
    Some(text.to_owned())
}

/// Numbers, with the operators that mean the same in both languages.
fn arithmetic(tokens: Tokens<'_>) -> Option<String> {
    let mut text = String::new();
    let mut signs = 0;
    for (at, token) in tokens.iter().enumerate() {
        if token.kind == TokenKind::Number {
            let operator = cpp::spelling(&tokens[at - signs..at]);
            let allowed: &[&str] = if text.is_empty() { &["", "-", "+"] } else { &["+", "-", "*", "<<"] };
            if !allowed.contains(&operator.as_str()) {
                return None;
            }
            text.extend([operator, number(&token.text)?]);
            signs = 0;
        } else {
            signs += 1;
        }
    }
    if signs == 0 && !text.is_empty() { Some(text) } else { None }
}

/// Without separators, and without the suffix that gives its type.
fn number(text: &str) -> Option<String> {
    let text = text.replace('\'', "").to_ascii_lowercase();
    let whole = text.trim_end_matches(['u', 'l', 'z']);
    let (digits, radix) = match whole.as_bytes() {
        [b'0', b'x', ..] => (&whole[2..], 16),
        [b'0', b'b', ..] => (&whole[2..], 2),
        [b'0', ..] => (whole, 8),
        _ => (whole, 10),
    };
    if let Ok(value) = u64::from_str_radix(digits, radix) {
        return Some(value.to_string());
    }
    let real = text.trim_end_matches(['f', 'l']);
    if real.contains(['.', 'e']) && real.parse::<f64>().is_ok() { Some(real.to_owned()) } else { None }
}
