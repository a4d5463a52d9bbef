//! C, C++ and CUDA as tokens, for the readers of registrations and bindings. Nothing is parsed, and no other file is
//! included.
//!
//! [`tokens`] reads every branch of each `#if`, and expands the macros that the file itself defines. [`group`] and
//! [`split`] take the result apart.

mod conditions;
mod lexer;
mod macros;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

pub use conditions::Condition;
pub use macros::Define;

use crate::error::{Error, Result};

/// How many tokens a file may have once its macros are expanded.
pub const MAX_TOKENS: usize = 2_000_000;

const ENDINGS: [&str; 12] = ["c", "cc", "cpp", "cxx", "cu", "cuh", "h", "hh", "hpp", "hip", "kps", "mm"];

#[derive(Debug, Clone)]
pub struct Token<'a> {
    pub kind: TokenKind,
    /// Of a string, its value, with adjacent literals joined.
    pub text: Cow<'a, str>,
    /// Its bytes in the file. What a macro's body gives has the place of the macro's use.
    pub range: Range<usize>,
    pub condition: Arc<Condition>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TokenKind {
    Name,
    Number,
    String,
    Character,
    /// One character, or `::`, `->`, `##` or `...`.
    Sign,
}

/// Whether `<` and `>` are brackets, as in a list of types.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Angles {
    Brackets,
    Operators,
}

impl Token<'_> {
    /// Whether it is this name or sign.
    pub fn is(&self, text: &str) -> bool {
        matches!(self.kind, TokenKind::Name | TokenKind::Sign) && self.text == text
    }

    pub fn name(&self) -> Option<&str> {
        if self.kind == TokenKind::Name { Some(&self.text) } else { None }
    }

    pub fn string(&self) -> Option<&str> {
        if self.kind == TokenKind::String { Some(&self.text) } else { None }
    }

    /// 1 for an opening bracket, -1 for a closing one, and else 0.
    pub fn nesting(&self) -> isize {
        match (self.kind, &*self.text) {
            (TokenKind::Sign, "(" | "[" | "{") => 1,
            (TokenKind::Sign, ")" | "]" | "}") => -1,
            _ => 0,
        }
    }
}

pub fn is_source(path: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(_, ending)| ENDINGS.contains(&ending))
}

/// Fails only past [`MAX_TOKENS`]. A literal or a comment that is left open ends with its line or its file.
pub fn tokens<'a>(path: &str, text: &'a str) -> Result<Vec<Token<'a>>> {
    tokens_with(path, text, &[])
}

/// As [`tokens`], for a file that also has these macros of other files.
pub fn tokens_with<'a>(path: &str, text: &'a str, included: &[Define<'a>]) -> Result<Vec<Token<'a>>> {
    let too_many = || {
        Error::new(format!("with its macros expanded, it has more than {MAX_TOKENS} tokens")).in_file(path)
    };
    let expanded = macros::expanded(text, included).ok_or_else(too_many)?;
    let mut joined: Vec<Token<'a>> = Vec::with_capacity(expanded.len());
    for token in expanded {
        match joined.last_mut() {
            Some(last)
                if last.kind == TokenKind::String
                    && token.kind == TokenKind::String
                    && last.condition == token.condition =>
            {
                last.text.to_mut().push_str(&token.text);
                last.range.end = last.range.end.max(token.range.end);
            }
            _ => joined.push(token),
        }
    }
    Ok(joined)
}

/// What is inside the brackets that `tokens` start with, and what follows them. `None` if they are not closed.
pub fn group<'t, 'a>(tokens: &'t [Token<'a>]) -> Option<(&'t [Token<'a>], &'t [Token<'a>])> {
    if tokens.first()?.nesting() != 1 {
        return None;
    }
    let mut depth = 0;
    let end = tokens.iter().position(|token| {
        depth += token.nesting();
        depth == 0
    })?;
    Some((&tokens[1..end], &tokens[end + 1..]))
}

/// The parts between the commas that are in no brackets. Empty parts are left out.
pub fn split<'t, 'a>(tokens: &'t [Token<'a>], angles: Angles) -> Vec<&'t [Token<'a>]> {
    let (mut depth, mut open_angles) = (0, 0_usize);
    let is_separator = |token: &Token<'_>| {
        depth += token.nesting();
        if angles == Angles::Brackets && depth == 0 {
            open_angles =
                (open_angles + usize::from(token.is("<"))).saturating_sub(usize::from(token.is(">")));
        }
        depth == 0 && open_angles == 0 && token.is(",")
    };
    tokens.split(is_separator).filter(|part| !part.is_empty()).collect()
}

/// The tokens on one line, the same however they were laid out.
pub fn spelling(tokens: &[Token<'_>]) -> String {
    let mut text = String::new();
    let mut follows_a_word = false;
    for token in tokens {
        let is_word = token.kind != TokenKind::Sign;
        if (follows_a_word && is_word) || text.ends_with(',') {
            text.push(' ');
        }
        match token.kind {
            TokenKind::String => text.push_str(&format!("{:?}", token.text)),
            _ => text.push_str(&token.text),
        }
        follows_a_word = is_word;
    }
    text
}
