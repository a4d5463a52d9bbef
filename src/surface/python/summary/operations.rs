//! Python's operators and built-in functions, as far as constants and `__all__` use them.
//!
//! What is not worked out here keeps its form and its parts, so that it equals only what has the same.

use std::cmp::Ordering;

use rustc_hash::FxHashSet;

use crate::surface::Value::{self, Atom, Bool, Computed, List, Map, Number, Text, Unknown};
use crate::surface::api::last_part;
use crate::surface::{Form, Operator};

pub const METHODS: [&str; 8] = ["split", "copy", "keys", "items", "startswith", "endswith", "lower", "upper"];

/// The value of a dotted name outside the package.
pub fn outside(dotted: String) -> Value {
    let name = last_part(&dotted);
    let is_numeric = matches!(&dotted[..dotted.len() - name.len()], "" | "math." | "numpy.");
    match name {
        "inf" if is_numeric => Number(f64::INFINITY),
        "nan" if is_numeric => Value::number(f64::NAN),
        "pi" if is_numeric => Number(std::f64::consts::PI),
        _ => dotted.strip_prefix("builtins.").map(|name| Atom(name.to_owned())).unwrap_or(Unknown(dotted)),
    }
}

/// Whether a value passes an `if`, where that can be told.
pub fn truth(value: &Value) -> Option<bool> {
    let (is_any, tests) = match value {
        Bool(flag) => return Some(*flag),
        Computed(Form::Operator(Operator::Not), inner) => return truth(inner.first()?).map(|inner| !inner),
        Computed(Form::Operator(Operator::And), tests) => (false, tests),
        Computed(Form::Operator(Operator::Or), tests) => (true, tests),
        _ => return None,
    };
    let outcomes: Vec<_> = tests.iter().map(truth).collect();
    if outcomes.contains(&Some(is_any)) {
        return Some(is_any);
    }
    if outcomes.contains(&None) { None } else { Some(!is_any) }
}

pub fn apply(operator: Operator, mut operands: Vec<Value>) -> Value {
    use Operator::{
        Add, BitOr, Choice, Dict, Equal, Format, In, Index, Negate, Not, NotEqual, NotIn, Plus, Subtract,
    };
    let is_list = |value: &Value| matches!(value, List(_));
    let are_texts = |items: &[Value]| items.iter().all(|item| item.as_text().is_some());
    let folded = match (operator, operands.as_mut_slice()) {
        (Dict, parts) => dictionary(parts),
        (BitOr, [Map(left), Map(right)]) if has_text_keys(left) && has_text_keys(right) => {
            Some(merged([std::mem::take(left), std::mem::take(right)].into_iter().flatten().collect()))
        }
        (Negate, [Number(number)]) => Some(Number(-*number)),
        (Plus, [Number(number)]) => Some(Number(*number)),
        (_, [Number(left), Number(right)]) => arithmetic(operator, *left, *right),
        (Add, [Text(left), Text(right)]) => Some(Text(std::mem::take(left) + right)),
        (Format, pieces) if are_texts(pieces) => {
            Some(Text(pieces.iter().filter_map(Value::as_text).collect()))
        }
        (Add, [left, right]) if is_list(left) || is_list(right) => {
            return List(operands.into_iter().flat_map(Value::into_items).collect());
        }
        (BitOr, [left, right]) if is_list(left) || is_list(right) => {
            return set(operands.into_iter().flat_map(Value::into_items).collect());
        }
        (Subtract, [List(items), List(unwanted)]) if are_texts(unwanted) => Some(without(items, unwanted)),
        (Not, [Bool(flag)]) => Some(Bool(!*flag)),
        (Equal | NotEqual, [Text(left), Text(right)]) => Some(Bool((left == right) == (operator == Equal))),
        (In | NotIn, [item @ Text(_), List(items)]) if items.iter().all(Value::is_literal) => {
            Some(Bool(items.contains(item) == (operator == In)))
        }
        (Choice, [Bool(test), yes, no]) => Some(std::mem::replace(if *test { yes } else { no }, Value::None)),
        (Index, [List(items), Number(index)]) if *index >= 0.0 && index.fract() == 0.0 => items
            .get(..=*index as usize)
            .filter(|items| has_known_length(items))
            .and_then(<[_]>::last)
            .cloned(),
        (Index, [Text(text), Number(index)]) if *index >= 0.0 => {
            text.chars().nth(*index as usize).map(|letter| Text(letter.into()))
        }
        (Index, [Map(pairs), key]) => {
            pairs.iter().find(|(known, _)| known == key).map(|(_, value)| value.clone())
        }
        _ => None,
    };
    folded.unwrap_or(Computed(Form::Operator(operator), operands))
}

/// The row of a dictionary, or the item of a list, that `key` finds. `None` if that cannot be told.
pub fn row<'v>(table: &'v Value, key: &str) -> Option<Option<&'v Value>> {
    let (found, is_known) = match table {
        Map(pairs) => {
            let found = pairs.iter().find(|(known, _)| known.as_text() == Some(key)).map(|(_, value)| value);
            (found, found.is_some() || has_text_keys(pairs))
        }
        List(items) => {
            let found = items.iter().find(|item| item.as_text() == Some(key));
            (found, found.is_some() || items.iter().all(Value::is_literal))
        }
        _ => (None, false),
    };
    if is_known { Some(found) } else { None }
}

fn has_text_keys(pairs: &[(Value, Value)]) -> bool {
    pairs.iter().all(|(key, _)| key.as_text().is_some())
}

/// From keys and values in turn. `**other` is taken apart if all keys are texts.
fn dictionary(parts: &[Value]) -> Option<Value> {
    let mut pairs = Vec::new();
    for pair in parts.chunks_exact(2) {
        match pair {
            [Computed(Form::Operator(Operator::Unpack), _), Map(other)] => {
                pairs.extend(other.iter().cloned())
            }
            _ => pairs.push((pair[0].clone(), pair[1].clone())),
        }
    }
    map(pairs)
}

/// A dictionary of texts. Of two rows with one key, the later stays.
fn merged(mut pairs: Vec<(Value, Value)>) -> Value {
    pairs.reverse();
    pairs.sort_by(|(a, _), (b, _)| order(a, b));
    pairs.dedup_by(|(a, _), (b, _)| a == b);
    Map(pairs)
}

/// Whether each item is one item, and not `*more` or a filter.
pub fn has_known_length(items: &[Value]) -> bool {
    !items.iter().any(|item| matches!(item, Computed(Form::Operator(Operator::Unpack) | Form::Filter, _)))
}

/// An item that is not known may be one of the unwanted, so it keeps them as a filter.
fn without(items: &mut Vec<Value>, unwanted: &[Value]) -> Value {
    let names: FxHashSet<_> = unwanted.iter().filter_map(Value::as_text).collect();
    items.retain(|item| item.as_text().is_none_or(|text| !names.contains(text)));
    if !items.iter().all(Value::is_literal) {
        let test =
            Computed(Form::Operator(Operator::NotIn), vec![Atom("item".to_owned()), List(unwanted.to_vec())]);
        items.push(Computed(Form::Filter, vec![test]));
    }
    List(std::mem::take(items))
}

fn arithmetic(operator: Operator, left: f64, right: f64) -> Option<Value> {
    let whole =
        if left.fract() == 0.0 && right.fract() == 0.0 { Some((left as i64, right as i64)) } else { None };
    let result = match operator {
        Operator::Add => left + right,
        Operator::Subtract => left - right,
        Operator::Multiply => left * right,
        Operator::Divide => left / right,
        Operator::FloorDivide => (left / right).floor(),
        Operator::Power => left.powf(right),
        Operator::ShiftLeft => left * right.exp2(),
        Operator::BitOr => whole.map(|(left, right)| left | right)? as f64,
        Operator::BitAnd => whole.map(|(left, right)| left & right)? as f64,
        _ => return None,
    };
    // A float would round a larger integer, and two different ones could then compare equal.
    if result.abs() < 2f64.powi(f64::MANTISSA_DIGITS as i32) { Some(Number(result)) } else { None }
}

pub fn method(owner: Value, name: &str, args: Vec<Value>, keywords: Vec<(&str, Value)>) -> Value {
    let affixes =
        |affixes: &Value| if let List(many) = affixes { many.clone() } else { vec![affixes.clone()] };
    let texts = |parts: Vec<&str>| List(parts.into_iter().map(|part| Text(part.to_owned())).collect());
    match (&owner, name, args.as_slice()) {
        _ if !keywords.is_empty() => call(owner.attribute(name), args, keywords),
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
        (List(names), "items", []) => {
            List(names.iter().map(|name| List(vec![name.clone(), Atom("its value".to_owned())])).collect())
        }
        _ => call(owner.attribute(name), args, keywords),
    }
}

pub fn call(callee: Value, mut args: Vec<Value>, mut keywords: Vec<(&str, Value)>) -> Value {
    let builtin = if let Atom(name) | Unknown(name) = &callee { name.as_str() } else { "" };
    let folded = match (builtin, args.as_mut_slice(), keywords.is_empty()) {
        ("list" | "tuple" | "set" | "frozenset", [], true) => Some(List(Vec::new())),
        ("list" | "tuple" | "set" | "frozenset" | "sorted", [items @ (List(_) | Map(_))], true) => {
            let items = std::mem::replace(items, Value::None).into_items();
            Some(match builtin {
                "list" | "tuple" => List(items),
                "sorted" => sorted(items),
                _ => set(items),
            })
        }
        ("dict", [], _) if keywords.iter().all(|(key, _)| *key != "**") => {
            map(keywords.iter().map(|(key, value)| (Text((*key).to_owned()), value.clone())).collect())
        }
        ("dict" | "types.MappingProxyType", [rows @ Map(_)], true) => {
            Some(std::mem::replace(rows, Value::None))
        }
        ("dict", [List(items)], true) => items.iter().map(key_and_value).collect::<Option<_>>().and_then(map),
        (
            "typing.get_args" | "typing_extensions.get_args",
            [Computed(Form::Operator(Operator::Index), parts)],
            true,
        ) => choices_of_literal(parts),
        // Like `object()`, it is only unlike all else.
        ("typing_extensions.Sentinel" | "typing_extensions.sentinel" | "sentinel", [Text(_)], _) => {
            Some(call(Atom("object".to_owned()), Vec::new(), Vec::new()))
        }
        ("float", [Text(text)], true) => text.trim().parse().ok().map(Value::number),
        ("float", [Number(number)], true) => Some(Number(*number)),
        ("int", [Number(number)], true) => Some(Number(number.trunc())),
        _ => None,
    };
    folded.unwrap_or_else(|| {
        keywords.sort_by_key(|(key, _)| *key);
        let (names, values): (Vec<_>, Vec<_>) =
            keywords.into_iter().map(|(key, value)| (key.to_owned(), value)).unzip();
        Computed(Form::Call(names), [callee].into_iter().chain(args).chain(values).collect())
    })
}

fn key_and_value(item: &Value) -> Option<(Value, Value)> {
    match item {
        List(pair)
            if let [key, value] = &pair[..]
                && key.is_literal() =>
        {
            Some((key.clone(), value.clone()))
        }
        _ => None,
    }
}

/// What `Literal["a", "b"]` lists, given the two parts of that subscript.
fn choices_of_literal(parts: &[Value]) -> Option<Value> {
    match parts {
        [Unknown(generic), choices] if generic.ends_with(".Literal") && choices.is_literal() => {
            Some(if let List(_) = choices { choices.clone() } else { List(vec![choices.clone()]) })
        }
        _ => None,
    }
}

pub fn set(mut items: Vec<Value>) -> Value {
    items.sort_by(order);
    items.dedup();
    if !has_known_length(&items) {
        items.push(Atom("each once".to_owned()));
    }
    List(items)
}

/// The place of an item that is not known cannot be told, so such a list says that it is sorted.
fn sorted(mut items: Vec<Value>) -> Value {
    items.sort_by(order);
    let is_known = items.iter().all(|item| matches!(item, Text(_) | Number(_)));
    if !is_known {
        items.push(Atom("in order".to_owned()));
    }
    List(items)
}

/// `None` if a key that is no text repeats, or is `**more`, since the order then matters.
fn map(mut pairs: Vec<(Value, Value)>) -> Option<Value> {
    if has_text_keys(&pairs) {
        return Some(merged(pairs));
    }
    pairs.sort_by(|(a, _), (b, _)| order(a, b));
    let is_unpacked = |key: &Value| matches!(key, Computed(Form::Operator(Operator::Unpack), _));
    let is_plain =
        !pairs.iter().any(|(key, _)| is_unpacked(key)) && pairs.windows(2).all(|two| two[0].0 != two[1].0);
    if is_plain { Some(Map(pairs)) } else { None }
}

/// Numbers, then texts, each in Python's order. The rest follows by its spelling.
fn order(one: &Value, other: &Value) -> Ordering {
    match (one, other) {
        (Number(one), Number(other)) => one.total_cmp(other),
        (Number(_), _) => Ordering::Less,
        (_, Number(_)) => Ordering::Greater,
        (Text(one), Text(other)) => one.cmp(other),
        (Text(_), _) => Ordering::Less,
        (_, Text(_)) => Ordering::Greater,
        _ => one.to_string().cmp(&other.to_string()),
    }
}
