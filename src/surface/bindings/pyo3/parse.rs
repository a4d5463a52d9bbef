//! `syn`, behind limits that keep a hostile file from exhausting the stack or the memory.

use proc_macro2::{Delimiter, Span, TokenStream, TokenTree};

use crate::error::{Error, Result};
use crate::surface::bindings::model::NativeFile;

const MAX_FILE_SIZE: usize = 2 << 20;
/// How many tokens of one expression or type may be open at once.
const MAX_DEPTH: usize = 4096;
/// What a bracket counts as, which allows 128 levels.
const BRACKET_WEIGHT: usize = 32;

pub fn file(file: &NativeFile<'_>) -> Result<syn::File> {
    if file.text.len() > MAX_FILE_SIZE {
        let message = format!("the file is over the limit of {} MiB for Rust", MAX_FILE_SIZE >> 20);
        return Err(Error::new(message).in_file(file.path));
    }
    let invalid = |what: &dyn std::fmt::Display, span: Span| {
        let start = span.start();
        Error::new(format!("invalid Rust: {what}")).at(
            file.path,
            start.line.max(1) as u32,
            start.column as u32 + 1,
        )
    };
    let tokens: TokenStream = file.text.parse().map_err(|error: proc_macro2::LexError| {
        invalid(&"a bracket, a string or a comment is not closed", error.span())
    })?;
    if may_nest_too_deeply(tokens.clone()) {
        return Err(Error::new("an expression or a type may nest too deeply to be read").in_file(file.path));
    }
    syn::parse2(tokens).map_err(|error| invalid(&error, error.span()))
}

/// What a macro has written.
pub fn items(tokens: TokenStream) -> Option<Vec<syn::Item>> {
    if may_nest_too_deeply(tokens.clone()) {
        return None;
    }
    Some(syn::parse2::<syn::File>(tokens).ok()?.items)
}

/// Bounds the depth by the tokens since the start of the statement, the item or the list's element, at each level.
fn may_nest_too_deeply(tokens: TokenStream) -> bool {
    let mut pending = vec![(tokens, 0)];
    while let Some((tokens, outer)) = pending.pop() {
        // A comma between `<` and `>`, or in a closure's `|a, b|`, ends nothing that is open. So they raise the floor.
        let (mut depth, mut floor) = (outer, outer);
        let mut previous = ' ';
        for token in tokens {
            let sign = match &token {
                TokenTree::Punct(punct) => punct.as_char(),
                TokenTree::Group(group) if group.delimiter() == Delimiter::Brace => '}',
                _ => ' ',
            };
            let starts_anew = match &token {
                TokenTree::Ident(word) => previous == '}' && word != "else" && word != "as" && word != "in",
                _ => sign == ';' || matches!((previous, sign), ('=', '>') | ('}', '#')),
            };
            let is_attribute = sign == '#' || previous == '#';
            match sign {
                _ if starts_anew => (depth, floor) = (outer, outer),
                _ if is_attribute => {}
                ',' => depth = floor,
                '<' | '|' => (depth, floor) = (depth + 4, depth + 4),
                _ => depth += 1,
            }
            if depth > MAX_DEPTH {
                return true;
            }
            if let TokenTree::Group(group) = token {
                pending.push((group.stream(), depth + BRACKET_WEIGHT));
            }
            previous = if is_attribute && sign == '!' { '#' } else { sign };
        }
    }
    false
}
