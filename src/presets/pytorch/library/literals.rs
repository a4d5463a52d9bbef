//! The strings of a C++ file that may reach `def` by way of a variable.

use rustc_hash::FxHashMap;
use sha2::{Digest, Sha256};

use crate::surface::cpp::Token;

pub(super) struct Literals<'t> {
    /// Of each `name = "...";`. `None` if the name has several.
    constants: FxHashMap<&'t str, Option<&'t Token<'t>>>,
    /// A digest of those that look like a schema, and that no `def` is given directly.
    pub loose_schemas: String,
}

impl<'t> Literals<'t> {
    pub fn of(tokens: &'t [Token<'t>]) -> Self {
        let (mut constants, mut loose) = (FxHashMap::default(), Sha256::new());
        for (at, token) in tokens.iter().enumerate() {
            let Some(text) = token.string() else { continue };
            let (before, ends_a_statement) =
                (&tokens[..at], tokens.get(at + 1).is_some_and(|next| next.is(";")));
            let name = match before {
                [.., name, open, _, equals] if open.is("[") && equals.is("=") => Some(name),
                [.., name, equals] if equals.is("=") => Some(name),
                _ => None,
            };
            if let Some(name) = name.filter(|_| ends_a_statement) {
                constants.entry(&*name.text).and_modify(|value| *value = None).or_insert(Some(token));
            }
            let is_given =
                matches!(before, [.., callee, _] if callee.is("def") || callee.is("TORCH_SELECTIVE_SCHEMA"));
            if text.contains("->") && !is_given {
                loose.update(text);
            }
        }
        Self { constants, loose_schemas: loose.finalize().iter().map(|byte| format!("{byte:02x}")).collect() }
    }

    /// The literal that a lone name stands for.
    pub fn behind(&self, tokens: &[Token<'_>]) -> Option<&'t [Token<'t>]> {
        let [name] = tokens else { return None };
        self.constants.get(name.name()?)?.map(std::slice::from_ref)
    }
}
