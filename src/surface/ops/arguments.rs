//! `(TYPE NAME [= DEFAULT], ...)`, the argument list that op formats share.

use std::ops::Range;

use super::OpText;
use crate::error::Result;
use crate::surface::{Default, IgnoreEq, Kind, MAX_PARAMS, Param, Signature, Type, Value, lists};

impl OpText<'_> {
    /// Reads `list`, which is written within `place`. `canonical_type` gives one spelling for a type.
    pub fn arguments(
        &self,
        place: &Range<usize>,
        list: &str,
        canonical_type: fn(&str) -> String,
    ) -> Result<Signature> {
        let invalid = |message: String| {
            self.error(place, message).help("write arguments as `(TYPE NAME = DEFAULT, ...)`")
        };
        let items = lists::bracketed(list, '(')
            .ok_or_else(|| invalid("the arguments' brackets or quotes do not match".into()))?;
        if items.len() > MAX_PARAMS {
            return Err(invalid(format!("there are more than {MAX_PARAMS} arguments")));
        }
        let (mut params, mut kind) = (Vec::new(), Kind::PositionalOrKeyword);
        // The list may have been folded or unquoted, so each name is looked for in the file, after the one before it.
        let written = &self.text[place.clone()];
        let mut cursor = written.find('(').unwrap_or(0);
        for item in items {
            if item == "*" {
                kind = Kind::KeywordOnly;
                continue;
            }
            if item == "..." {
                params.push(Param::new("args", Kind::VarPositional, self.site(place.clone())));
                continue;
            }
            let (declared, default) =
                lists::split_once(item, b'=').map_or((item, None), |(a, b)| (a, Some(b)));
            let (ty, name) = type_and_name(declared)
                .filter(|(_, name)| !name.is_empty() && default != Some(""))
                .ok_or_else(|| invalid(format!("`{item}` is not a type and a name")))?;
            let repeats =
                params.iter().filter(|param: &&Param| param.name.trim_end_matches('\'') == name).count();
            if repeats > 0 && !self.allows_repeated_names {
                return Err(invalid(format!("two arguments are called `{name}`")));
            }
            let found = find_word(written, name, cursor);
            cursor = found.map_or(cursor, |at| at + name.len());
            let range = found.map_or(place.clone(), |at| place.start + at..place.start + cursor);
            let canonical = canonical_type(ty);
            params.push(Param {
                default: default.map(|text| Default::new(value(text, &canonical), text)),
                ty: Some(Type { canonical, text: IgnoreEq(ty.to_owned()) }),
                ..Param::new(name.to_owned() + &"'".repeat(repeats), kind, self.site(range))
            });
        }
        Ok(Signature { params })
    }
}

pub fn is_name_letter(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

/// Splits off the last word. It is empty where there is only a type.
pub(super) fn type_and_name(declared: &str) -> Option<(&str, &str)> {
    let ty = declared.trim_end_matches(is_name_letter);
    let (ty, name) = if ty.is_empty() { (declared, "") } else { (ty.trim_end(), &declared[ty.len()..]) };
    // Two words in a type are a missing comma.
    let outside = ty.split('(').next().unwrap_or_default().to_owned()
        + ty.rsplit_once(')').map_or("", |(_, rest)| rest);
    let words = outside.split_whitespace().filter(|word| word.starts_with(is_name_letter)).count();
    let is_tuple = ty.starts_with('(') && words == 0;
    (is_tuple || (ty.starts_with(is_name_letter) && words == 1)).then_some((ty, name))
}

pub(super) fn find_word(text: &str, word: &str, from: usize) -> Option<usize> {
    let stands_alone = |&at: &usize| {
        !text[..at].ends_with(is_name_letter) && !text[at + word.len()..].starts_with(is_name_letter)
    };
    text[from..].match_indices(word).map(|(at, _)| from + at).find(stands_alone)
}

/// A C++ or Python-like default, by value.
fn value(text: &str, ty: &str) -> Value {
    let items = lists::bracketed(text, '{').or_else(|| lists::bracketed(text, '['));
    match items {
        Some(items) if items.iter().all(|item| !item.starts_with(['{', '['])) => {
            Value::List(items.iter().map(|item| scalar(item, ty)).collect())
        }
        _ => scalar(text, ty),
    }
}

fn scalar(text: &str, ty: &str) -> Value {
    let quoted = ['"', '\''].into_iter().find_map(|quote| text.strip_prefix(quote)?.strip_suffix(quote));
    match (text, quoted) {
        // A `Scalar` may be given as the text of its number.
        (_, Some(inner)) => {
            number(inner).filter(|_| !ty.starts_with("str")).unwrap_or_else(|| Value::Text(inner.to_owned()))
        }
        ("true" | "True", _) => Value::Bool(true),
        ("false" | "False", _) => Value::Bool(false),
        ("None", _) => Value::None,
        _ => number(text).unwrap_or_else(|| Value::Atom(text.split_whitespace().collect())),
    }
}

fn number(text: &str) -> Option<Value> {
    let digits = text.trim_end_matches(['f', 'F', 'l', 'L', 'u', 'U']);
    match digits.parse::<i128>() {
        Ok(integer) => Some(Value::integer(&integer.to_string())),
        Err(_) => digits
            .parse()
            .ok()
            .filter(|_| digits.contains(|letter: char| letter.is_ascii_digit()))
            .map(Value::number),
    }
}
