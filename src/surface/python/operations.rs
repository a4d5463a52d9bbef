//! Python's operators and built-in functions, as far as constants and `__all__` use them.

use rustc_hash::FxHashSet;

use crate::surface::Value::{self, Bool, Expression, List, Map, Number, Text, Unknown};
use crate::surface::api::last_part;

pub(super) const METHODS: [&str; 8] =
    ["split", "copy", "keys", "items", "startswith", "endswith", "lower", "upper"];

/// The value of a dotted name outside the package.
pub(super) fn outside(dotted: String) -> Value {
    let is_numeric =
        ["math.", "numpy."].iter().any(|module| dotted.starts_with(module)) || !dotted.contains('.');
    match last_part(&dotted) {
        "inf" if is_numeric => Number(f64::INFINITY),
        "nan" if is_numeric => Value::number(f64::NAN),
        "pi" if is_numeric => Number(std::f64::consts::PI),
        _ => dotted
            .strip_prefix("builtins.")
            .map(|name| Expression(name.to_owned()))
            .unwrap_or(Unknown(dotted)),
    }
}

pub(super) fn apply(operator: &str, mut operands: Vec<Value>) -> Value {
    let is_list = |value: &Value| matches!(value, List(_));
    let is_false = |value: &Value| *value == Bool(false);
    let folded = match (operator, operands.as_mut_slice()) {
        ("-", [Number(number)]) => Some(Number(-*number)),
        ("+", [Number(number)]) => Some(Number(*number)),
        (_, [Number(left), Number(right)]) if !matches!(operator, "set" | "dict") => {
            arithmetic(operator, *left, *right)
        }
        ("+", [Text(left), Text(right)]) => Some(Text(std::mem::take(left) + right)),
        ("+" | "|", [left, right]) if is_list(left) || is_list(right) => {
            return List(operands.into_iter().flat_map(Value::into_items).collect());
        }
        ("-", [List(items), List(unwanted)]) if unwanted.iter().all(Value::is_literal) => {
            let unwanted: FxHashSet<_> = unwanted.iter().filter_map(Value::as_text).collect();
            Some(List(
                items
                    .drain(..)
                    .filter(|item| item.as_text().is_none_or(|text| !unwanted.contains(text)))
                    .collect(),
            ))
        }
        ("not", [Bool(flag)]) => Some(Bool(!*flag)),
        ("and", tests) if tests.iter().any(is_false) => Some(Bool(false)),
        ("or", tests) if tests.contains(&Bool(true)) => Some(Bool(true)),
        ("and" | "or", tests) if tests.iter().all(|test| matches!(test, Bool(_))) => Some(tests[0].clone()),
        ("==" | "!=", [left, right]) if left.is_literal() && right.is_literal() => {
            Some(Bool((left == right) == (operator == "==")))
        }
        ("in" | "not in", [item @ Text(_), List(items)]) if items.iter().all(Value::is_literal) => {
            Some(Bool(items.contains(item) == (operator == "in")))
        }
        ("if", [Bool(test), yes, no]) => Some(std::mem::replace(if *test { yes } else { no }, Value::None)),
        ("[]", [List(items), Number(index)]) if *index >= 0.0 => items.get(*index as usize).cloned(),
        ("[]", [Text(text), Number(index)]) if *index >= 0.0 => {
            text.chars().nth(*index as usize).map(|letter| Text(letter.into()))
        }
        ("[]", [Map(pairs), key]) => {
            pairs.iter().find(|(known, _)| known == key).map(|(_, value)| value.clone())
        }
        ("firsts", [List(rows)]) => {
            Some(List(rows.drain(..).filter_map(|row| row.into_items().into_iter().next()).collect()))
        }
        ("set", _) => {
            operands.sort_by_cached_key(Value::to_string);
            return List(operands);
        }
        ("dict", _) => {
            return map(operands.chunks_exact(2).map(|pair| (pair[0].clone(), pair[1].clone())).collect());
        }
        _ => None,
    };
    folded.unwrap_or_else(|| {
        Expression(match (operator, operands.as_slice()) {
            ("[]", [left, right]) => format!("{left}[{right}]"),
            ("computed" | "if" | "firsts", _) => format!("{operator}({})", join(&operands)),
            (_, [left, right]) => format!("({left} {operator} {right})"),
            _ => format!("{operator} {}", join(&operands)),
        })
    })
}

fn arithmetic(operator: &str, left: f64, right: f64) -> Option<Value> {
    let whole = (left.fract() == 0.0 && right.fract() == 0.0).then_some((left as i64, right as i64));
    let result = match operator {
        "+" => left + right,
        "-" => left - right,
        "*" => left * right,
        "/" => left / right,
        "//" => (left / right).floor(),
        "**" => left.powf(right),
        "<<" => left * right.exp2(),
        "|" => whole.map(|(left, right)| left | right)? as f64,
        "&" => whole.map(|(left, right)| left & right)? as f64,
        _ => return None,
    };
    // A float would round a larger integer, and two different ones could then compare equal.
    (result.abs() <= 2f64.powi(f64::MANTISSA_DIGITS as i32)).then_some(Number(result))
}

pub(super) fn method(owner: Value, name: &str, args: Vec<Value>) -> Value {
    let affixes =
        |affixes: &Value| if let List(many) = affixes { many.clone() } else { vec![affixes.clone()] };
    let texts = |parts: Vec<&str>| List(parts.into_iter().map(|part| Text(part.to_owned())).collect());
    match (&owner, name, args.as_slice()) {
        (Text(text), "split", []) => texts(text.split_whitespace().collect()),
        (Text(text), "split", [Text(separator)]) if !separator.is_empty() => {
            texts(text.split(separator).collect())
        }
        (Text(text), "lower", []) => Text(text.to_lowercase()),
        (Text(text), "upper", []) => Text(text.to_uppercase()),
        (Text(text), "startswith" | "endswith", [wanted]) if wanted.is_literal() => {
            let fits = |affix: &str| {
                if name == "startswith" { text.starts_with(affix) } else { text.ends_with(affix) }
            };
            Bool(affixes(wanted).iter().filter_map(Value::as_text).any(fits))
        }
        (List(_) | Map(_), "copy", []) => owner,
        (List(_) | Map(_), "keys", []) => List(owner.into_items()),
        (Map(pairs), "items", []) => {
            List(pairs.iter().map(|(key, value)| List(vec![key.clone(), value.clone()])).collect())
        }
        // `globals()` is known only as its names.
        (List(names), "items", []) => List(names.iter().map(|name| List(vec![name.clone()])).collect()),
        _ => Expression(format!("{owner}.{name}({})", join(&args))),
    }
}

pub(super) fn call(callee: &Value, mut args: Vec<Value>, mut keywords: Vec<(&str, Value)>) -> Value {
    let name = callee.to_string();
    match (name.as_str(), args.as_slice()) {
        ("list" | "tuple" | "set" | "frozenset" | "sorted", [] | [List(_) | Map(_)]) => {
            List(args.pop().map(Value::into_items).unwrap_or_default())
        }
        ("dict", []) => map(keywords.into_iter().map(|(key, value)| (Text(key.to_owned()), value)).collect()),
        ("float", [Text(text)]) if let Ok(number) = text.trim().parse() => Value::number(number),
        ("float", [Number(number)]) => Number(*number),
        ("int", [Number(number)]) => Number(number.trunc()),
        _ => {
            keywords.sort_by_key(|(key, _)| *key);
            args.extend(keywords.into_iter().map(|(key, value)| Expression(format!("{key}={value}"))));
            Expression(format!("{name}({})", join(&args)))
        }
    }
}

fn map(mut pairs: Vec<(Value, Value)>) -> Value {
    pairs.sort_by_cached_key(|(key, _)| key.to_string());
    Map(pairs)
}

fn join(values: &[Value]) -> String {
    values.iter().map(Value::to_string).collect::<Vec<_>>().join(", ")
}
