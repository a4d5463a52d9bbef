//! The schema grammar, `name.overload(arguments) -> returns`, wherever its text is written.

use std::ops::Range;

use super::arguments::{find_word, is_name_letter, type_and_name};
use super::{Declaration, OpText, Output};
use crate::error::Result;
use crate::surface::{IgnoreEq, lists};

/// `schema` is written at `range` of the file, perhaps between quotes or over several lines.
pub fn parse(text: &OpText<'_>, range: &Range<usize>, schema: &str) -> Result<Declaration> {
    let invalid =
        || text.error(range, "this schema is malformed").help("write `name.overload(arguments) -> returns`");
    let (name, rest) = schema.split_at(schema.find('(').ok_or_else(invalid)?);
    let (name, (args, rest)) = (name.trim(), lists::leading_group(rest).ok_or_else(invalid)?);
    let returns = rest.strip_prefix("->").ok_or_else(invalid)?.trim();
    if name.is_empty() || !name.chars().all(|letter| is_name_letter(letter) || matches!(letter, '.' | ':')) {
        return Err(invalid());
    }
    let output = |item: &str| {
        let (ty, name) = if item == "..." { (item, "") } else { type_and_name(item).ok_or_else(invalid)? };
        let name = if name.is_empty() { None } else { Some(name.to_owned()) };
        Ok(Output { ty: canonical_type(ty), name, optional: false, intermediate: false })
    };
    let outputs = lists::bracketed(returns, '(').unwrap_or_else(|| vec![returns]);
    let found = find_word(&text.text[range.clone()], name, 0).map(|at| range.start + at);
    Ok(Declaration {
        name: name.to_owned(),
        signature: text.arguments(range, args, canonical_type)?,
        outputs: outputs.into_iter().map(output).collect::<Result<_>>()?,
        site: IgnoreEq(text.site(found.map_or(range.clone(), |start| start..start + name.len()))),
    })
}

/// Without spaces. In `Tensor(b!)` the name is arbitrary, so every one becomes `a`. `Tensor!` is short for that.
pub fn canonical_type(ty: &str) -> String {
    const GENERICS: [&str; 5] = ["Dict", "Union", "Future", "RRef", "Await"];
    let (mut canonical, mut in_alias_set) = (String::new(), false);
    for letter in ty.chars().filter(|letter| !letter.is_whitespace()) {
        match letter {
            '(' => {
                let follows_a_type = canonical.ends_with(|last| is_name_letter(last) || last == ']');
                in_alias_set = follows_a_type && !GENERICS.iter().any(|generic| canonical.ends_with(generic));
                canonical.push(letter);
            }
            '!' if !in_alias_set => canonical.push_str("(a!)"),
            _ if in_alias_set && is_name_letter(letter) => {
                canonical.extend((!canonical.ends_with('a')).then_some('a'))
            }
            _ => {
                in_alias_set &= letter != ')';
                canonical.push(letter);
            }
        }
    }
    canonical
}
