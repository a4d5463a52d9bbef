//! A file's text as tokens and directives, with comments left out.

use std::borrow::Cow;
use std::sync::Arc;

use super::{Condition, Token, TokenKind};

pub(super) enum Item<'a> {
    Token(Token<'a>),
    /// The tokens of a line that starts with `#`, without that.
    Directive(Vec<Token<'a>>),
}

pub(super) struct Lexer<'a> {
    text: &'a str,
    at: usize,
    /// Whether no token has come since the last line ended.
    is_at_line_start: bool,
    unconditional: Arc<Condition>,
}

impl<'a> Iterator for Lexer<'a> {
    type Item = Item<'a>;

    fn next(&mut self) -> Option<Item<'a>> {
        self.skip_gap();
        let starts_a_line = self.is_at_line_start;
        let token = self.token()?;
        if !(starts_a_line && token.is("#")) {
            return Some(Item::Token(token));
        }
        let mut tokens = Vec::new();
        loop {
            self.skip_gap();
            if self.is_at_line_start {
                break;
            }
            let Some(token) = self.token() else { break };
            tokens.push(token);
        }
        Some(Item::Directive(tokens))
    }
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, at: 0, is_at_line_start: true, unconditional: Arc::default() }
    }

    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    /// Spaces, comments, and line ends with a backslash before them.
    fn skip_gap(&mut self) {
        loop {
            let rest = self.rest();
            self.at += match rest.as_bytes() {
                [b'\n', ..] => {
                    self.is_at_line_start = true;
                    1
                }
                [byte, ..] if byte.is_ascii_whitespace() => 1,
                [b'\\', ..] if let Some(length) = continuation(rest) => length,
                [b'/', b'*', ..] => rest[2..].find("*/").map_or(rest.len(), |end| end + 4),
                [b'/', b'/', ..] => {
                    let is_continued = |end: &usize| rest[..*end].trim_end_matches('\r').ends_with('\\');
                    memchr::memchr_iter(b'\n', rest.as_bytes())
                        .find(|end| !is_continued(end))
                        .unwrap_or(rest.len())
                }
                _ => return,
            };
        }
    }

    fn token(&mut self) -> Option<Token<'a>> {
        let (start, rest) = (self.at, self.rest());
        let word = rest.bytes().take_while(|&byte| is_in_word(byte)).count();
        let prefix = &rest[..word];
        let (kind, text, length) = match &rest.as_bytes()[word..] {
            [b'"', ..] if matches!(prefix, "R" | "LR" | "uR" | "UR" | "u8R") => {
                let (text, length) = raw_string(&rest[word..]);
                (TokenKind::String, text, word + length)
            }
            [b'"', ..] if matches!(prefix, "" | "L" | "u" | "U" | "u8") => {
                let (inside, length) = quoted(&rest[word..], b'"');
                (TokenKind::String, unescaped(inside), word + length)
            }
            after => {
                let (kind, length) = match (rest.as_bytes(), after) {
                    ([], _) => return None,
                    ([b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..], _) => {
                        (TokenKind::Number, number_length(rest.as_bytes()))
                    }
                    _ if word > 0 => (TokenKind::Name, word),
                    (_, [b'\'', ..]) => (TokenKind::Character, quoted(rest, b'\'').1),
                    (_, [b'.', b'.', b'.', ..]) => (TokenKind::Sign, 3),
                    (_, [b':', b':', ..] | [b'-', b'>', ..] | [b'#', b'#', ..]) => (TokenKind::Sign, 2),
                    _ => (TokenKind::Sign, 1),
                };
                (kind, Cow::Borrowed(&rest[..length]), length)
            }
        };
        (self.at, self.is_at_line_start) = (start + length, false);
        Some(Token { kind, text, range: start..self.at, condition: self.unconditional.clone() })
    }
}

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$' || !byte.is_ascii()
}

/// The length of a backslash and the line end after it.
fn continuation(text: &str) -> Option<usize> {
    let after = text[1..].trim_start_matches([' ', '\t', '\r']).strip_prefix('\n')?;
    Some(text.len() - after.len())
}

/// With `'` between its digits, and a sign after its exponent's letter.
fn number_length(bytes: &[u8]) -> usize {
    let continues = |at: &usize| match bytes[*at] {
        b'\'' => bytes.get(at + 1).is_some_and(u8::is_ascii_alphanumeric),
        b'+' | b'-' => matches!(bytes[at - 1], b'e' | b'E' | b'p' | b'P'),
        byte => byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'_'),
    };
    1 + (1..bytes.len()).take_while(continues).count()
}

/// What is between the quotes that `text` starts with, and the length with them.
fn quoted(text: &str, quote: u8) -> (&str, usize) {
    let bytes = text.as_bytes();
    let mut at = 1;
    while let Some(&byte) = bytes.get(at) {
        match byte {
            b'\n' => return (&text[1..at], at),
            b'\\' => at += continuation(&text[at..]).unwrap_or(2),
            _ if byte == quote => return (&text[1..at], at + 1),
            _ => at += 1,
        }
    }
    (&text[1..], text.len())
}

/// Of `"mark(...)mark"`.
fn raw_string(text: &str) -> (Cow<'_, str>, usize) {
    const MAX_MARK: usize = 16;
    let Some(open) = text.bytes().take(MAX_MARK + 2).position(|byte| byte == b'(') else {
        let (inside, length) = quoted(text, b'"');
        return (Cow::Borrowed(inside), length);
    };
    let (close, rest) = (format!("){}\"", &text[1..open]), &text[open + 1..]);
    let (inside, length) =
        rest.find(&close).map_or((rest, text.len()), |end| (&rest[..end], open + 1 + end + close.len()));
    (
        if inside.contains('\r') { Cow::Owned(inside.replace("\r\n", "\n")) } else { Cow::Borrowed(inside) },
        length,
    )
}

/// An escape by number is kept as it is written.
fn unescaped(text: &str) -> Cow<'_, str> {
    let Some(first) = text.find('\\') else { return Cow::Borrowed(text) };
    let (mut value, mut rest) = (text[..first].to_owned(), &text[first..]);
    while let Some(letter) = rest.chars().next() {
        let (meant, length) = match (letter, rest.as_bytes().get(1)) {
            ('\\', _) if let Some(length) = continuation(rest) => (None, length),
            ('\\', Some(b'n')) => (Some('\n'), 2),
            ('\\', Some(b't')) => (Some('\t'), 2),
            ('\\', Some(&sign @ (b'\\' | b'"' | b'\'' | b'?'))) => (Some(char::from(sign)), 2),
            _ => (Some(letter), letter.len_utf8()),
        };
        value.extend(meant);
        rest = &rest[length..];
    }
    Cow::Owned(value)
}
