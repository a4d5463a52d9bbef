//! The schema grammar, `name.overload(arguments) -> returns`, wherever its text is written.

use std::ops::Range;

use super::arguments::{is_name_letter, type_and_name};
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
        let (ty, name) = type_and_name(item).ok_or_else(invalid)?;
        let name = if name.is_empty() { None } else { Some(name.to_owned()) };
        Ok(Output { ty: canonical_type(ty), name, optional: false, intermediate: false })
    };
    let outputs = lists::bracketed(returns, '(').unwrap_or_else(|| vec![returns]);
    Ok(Declaration {
        name: name.to_owned(),
        signature: text.arguments(range, args, canonical_type)?,
        outputs: outputs.into_iter().map(output).collect::<Result<_>>()?,
        site: IgnoreEq(text.site(range.start..range.start + name.len())),
    })
}

/// Without spaces. In `Tensor(b!)` the letter is arbitrary, so every one becomes `a`.
fn canonical_type(ty: &str) -> String {
    let mut in_alias_set = false;
    let letters = ty.chars().filter(|letter| !letter.is_whitespace()).map(|letter| {
        in_alias_set = letter == '(' || (in_alias_set && letter != ')');
        if in_alias_set && letter.is_alphabetic() { 'a' } else { letter }
    });
    letters.collect()
}
