//! The signature that a docstring starts with, as `inspect.signature` reads it:
//!
//! ```text
//! spin($self, turns=1, /, *, fast=False)
//! --
//! ```

use crate::config::layout::is_identifier;
use crate::surface::bindings::model::{NativeDefault, NativeParam};
use crate::surface::{Kind, Site};

/// A signature that is longer than this is not read.
const MAX_LENGTH: usize = 2000;
/// Nor is one with more parts. Every row of a table could name the same docstring.
const MAX_PARTS: usize = 40;

/// Without the receiver. `None` if the docstring does not start with a valid signature of this function.
pub fn params(name: &str, doc: &str, site: &Site) -> Option<Vec<NativeParam>> {
    let doc = doc[..doc.floor_char_boundary(MAX_LENGTH)].strip_prefix(name)?.strip_prefix('(')?;
    let (parts, rest) = parts(doc).filter(|(parts, _)| parts.len() <= MAX_PARTS)?;
    // Any other line that looks like a call is prose, where brackets and dots are free to mean anything.
    let has_receiver = parts.first().is_some_and(|first| first.starts_with('$'));
    if !has_receiver && !rest.starts_with("\n--") {
        return None;
    }
    let (mut params, mut kind) = (Vec::<NativeParam>::new(), Kind::PositionalOrKeyword);
    let receivers = usize::from(has_receiver || parts.first() == Some(&"self"));
    for part in &parts[receivers..] {
        let (name, default) =
            part.split_once('=').map_or((*part, None), |(name, value)| (name, Some(value.trim())));
        let name = name.split(':').next().unwrap_or(name).trim();
        let own_kind = match name.as_bytes() {
            b"/" => {
                params.iter_mut().for_each(|param| param.kind = Kind::PositionalOnly);
                continue;
            }
            [b'*', b'*', ..] => Kind::VarKeyword,
            [b'*', ..] => Kind::VarPositional,
            _ => kind,
        };
        if own_kind == Kind::VarPositional {
            kind = Kind::KeywordOnly;
        }
        if name == "*" {
            continue;
        }
        let name = Some(name.trim_start_matches('*')).filter(|name| is_identifier(name))?;
        params.push(NativeParam {
            name: name.to_owned(),
            kind: own_kind,
            default: default.map(value),
            site: site.clone(),
        });
    }
    Some(params)
}

/// What stands between the commas, up to the bracket that closes the list, and what follows that.
fn parts(text: &str) -> Option<(Vec<&str>, &str)> {
    let (mut parts, mut start, mut depth, mut quote) = (Vec::new(), 0, 0_usize, None);
    for (at, letter) in text.char_indices() {
        match letter {
            _ if quote == Some(letter) => quote = None,
            _ if quote.is_some() => {}
            '"' | '\'' => quote = Some(letter),
            '(' | '[' | '{' => depth += 1,
            ',' | ')' if depth == 0 => {
                parts.extend(Some(text[start..at].trim()).filter(|part| !part.is_empty()));
                start = at + 1;
                if letter == ')' {
                    return Some((parts, &text[start..]));
                }
            }
            ')' | ']' | '}' => depth = depth.checked_sub(1)?,
            _ => {}
        }
    }
    None
}

/// Argument Clinic writes `<unrepresentable>` where there is no literal.
fn value(text: &str) -> NativeDefault {
    let is_number = text.trim_start_matches('-').starts_with(|first: char| first.is_ascii_digit())
        && text.parse::<f64>().is_ok();
    let is_string = ['"', '\''].into_iter().any(|quote| {
        let inside = text.strip_prefix(quote).and_then(|rest| rest.strip_suffix(quote));
        inside.is_some_and(|inside| !inside.contains([quote, '\\', '\n']))
    });
    if is_number || is_string || matches!(text, "None" | "True" | "False" | "()" | "[]" | "{}") {
        NativeDefault::Python(text.to_owned())
    } else {
        NativeDefault::Native(text.to_owned())
    }
}
