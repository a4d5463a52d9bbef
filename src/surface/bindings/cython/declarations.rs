//! Taking C declarations apart. Of a type, only where it ends matters.

use super::scanner::{Token, TokenKind};

pub type Tokens<'t, 'a> = &'t [Token<'a>];

/// What may stand between `cdef` and a type.
const MODIFIERS: [&str; 10] =
    ["cdef", "cpdef", "ctypedef", "public", "readonly", "api", "inline", "extern", "packed", "static"];

/// A variable, an attribute or a parameter: `const char *name = NULL`.
pub struct Declarator<'t, 'a> {
    pub c_type: Tokens<'t, 'a>,
    pub name: &'t Token<'a>,
    pub annotation: Tokens<'t, 'a>,
    pub refuses_none: bool,
    pub value: Tokens<'t, 'a>,
}

/// `name(...)`, with what stands around it.
pub struct Header<'t, 'a> {
    pub name: &'t Token<'a>,
    /// What is inside the brackets.
    pub inside: Tokens<'t, 'a>,
    pub after: Tokens<'t, 'a>,
}

/// The modifiers that a declaration starts with, and the rest.
pub fn modifiers<'t, 'a>(tokens: Tokens<'t, 'a>) -> (Vec<&'a str>, Tokens<'t, 'a>) {
    let count = tokens.iter().take_while(|token| MODIFIERS.contains(&token.text)).count();
    (tokens[..count].iter().map(|token| token.text).collect(), &tokens[count..])
}

/// The parts between the commas that are in no further brackets.
pub fn split<'t, 'a>(tokens: Tokens<'t, 'a>) -> impl Iterator<Item = Tokens<'t, 'a>> {
    let depth = tokens.first().map_or(0, |first| first.depth);
    tokens.split(move |token| token.text == "," && token.depth == depth).filter(|part| !part.is_empty())
}

/// What stands before and after the first such sign that is in no further brackets.
pub fn around<'t, 'a>(tokens: Tokens<'t, 'a>, sign: &str) -> (Tokens<'t, 'a>, Tokens<'t, 'a>) {
    match tokens.iter().position(|token| token.text == sign && token.depth == tokens[0].depth) {
        Some(at) => (&tokens[..at], &tokens[at + 1..]),
        None => (tokens, &[]),
    }
}

impl<'t, 'a> Declarator<'t, 'a> {
    /// Its name is the last word before `=` or `:`, once `not None`, `or None` and brackets are gone.
    pub fn parse(tokens: Tokens<'t, 'a>) -> Option<Self> {
        let (declared, value) = around(tokens, "=");
        let (declared, annotation) = around(declared, ":");
        let (declared, refuses_none) = match declared {
            [rest @ .., word, none] if none.text == "None" => (rest, word.text == "not"),
            _ => (declared, false),
        };
        let at = declared
            .iter()
            .rposition(|token| token.kind == TokenKind::Name && token.depth == tokens[0].depth)?;
        Some(Self { c_type: &declared[..at], name: &declared[at], annotation, refuses_none, value })
    }
}

impl<'t, 'a> Header<'t, 'a> {
    /// `None` unless it declares a function. A pointer to one, `int (*name)(int)`, is not that.
    pub fn parse(tokens: Tokens<'t, 'a>) -> Option<Self> {
        let (declared, _) = around(tokens, "=");
        let depth = tokens.first()?.depth;
        let open = declared.windows(2).position(|pair| {
            pair[0].kind == TokenKind::Name && pair[0].depth == depth && pair[1].text == "("
        })? + 1;
        let close = open + 1 + tokens[open + 1..].iter().position(|token| token.depth == depth)?;
        let after = &tokens[close + 1..];
        if after.first().is_some_and(|next| next.text == "(") {
            return None;
        }
        Some(Self { name: &tokens[open - 1], inside: &tokens[open + 1..close], after })
    }
}

/// The tokens on one line, the same however they were laid out.
pub fn spelling(tokens: Tokens<'_, '_>) -> String {
    let mut text = String::new();
    for (at, token) in tokens.iter().enumerate() {
        let is_apart = |before: &Token<'_>| before.kind != TokenKind::Sign && token.kind != TokenKind::Sign;
        if tokens[..at].last().is_some_and(is_apart) {
            text.push(' ');
        }
        text.push_str(token.text);
    }
    text
}
