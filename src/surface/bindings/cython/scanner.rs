//! Splitting Cython into statements by its brackets and its indentation. No expression is parsed.

use std::sync::Arc;

use crate::error::{Error, Result};
use crate::python;
use crate::surface::Site;
use crate::surface::bindings::model::NativeFile;
use crate::text::Lines;

/// Python's own limit.
const MAX_INDENTS: usize = 100;

/// The words that may start a statement which has a body.
const COMPOUND: [&str; 19] = [
    "async", "cdef", "class", "cpdef", "ctypedef", "def", "elif", "else", "except", "finally", "for", "if",
    "property", "try", "while", "with", "IF", "ELIF", "ELSE",
];

const LONG_SIGNS: [&str; 7] = ["**", "==", "!=", "<=", ">=", ":=", "->"];

pub struct Source<'a> {
    pub path: Arc<str>,
    pub text: &'a str,
    lines: Lines<'a>,
    pub statements: Vec<Statement<'a>>,
}

pub struct Statement<'a> {
    /// Never empty. Without the colon before a body.
    pub tokens: Vec<Token<'a>>,
    /// `None` if it has no such colon.
    pub body: Option<Vec<Statement<'a>>>,
}

#[derive(Debug, Clone, Copy)]
pub struct Token<'a> {
    pub kind: TokenKind,
    pub text: &'a str,
    pub start: usize,
    /// How many brackets it is in. A bracket is not in itself.
    pub depth: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TokenKind {
    Name,
    Number,
    /// With its prefix and its quotes.
    String,
    Sign,
}

/// A logical line.
struct Line<'a> {
    indent: usize,
    tokens: Vec<Token<'a>>,
}

/// What is wrong, and at which byte.
type Fault = (&'static str, usize);

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }
}

impl<'a> Statement<'a> {
    pub fn first(&self) -> &'a str {
        self.tokens[0].text
    }

    pub fn body(&self) -> &[Statement<'a>] {
        self.body.as_deref().unwrap_or_default()
    }
}

impl<'a> Source<'a> {
    pub fn scan(NativeFile { path, text }: NativeFile<'a>) -> Result<Self> {
        python::check_size(path, text.len() as u64)?;
        let lines = Lines::new(text);
        let statements = logical_lines(text)
            .and_then(|all| block(&mut all.into_iter().peekable(), None, 0))
            .map_err(|(message, at)| lines.place(Error::new(message), path, at))?;
        Ok(Self { path: path.into(), text, lines, statements })
    }

    pub fn site(&self, token: &Token<'_>) -> Site {
        Site { path: self.path.clone(), span: self.lines.span(token.start..token.end()) }
    }

    /// The text from the first of some tokens to the last.
    pub fn text_of(&self, tokens: &[Token<'_>]) -> &'a str {
        tokens.first().zip(tokens.last()).map_or("", |(first, last)| &self.text[first.start..last.end()])
    }
}

fn logical_lines(text: &str) -> Result<Vec<Line<'_>>, Fault> {
    let (mut lines, mut tokens, mut open) = (Vec::new(), Vec::<Token<'_>>::new(), Vec::new());
    let (mut at, mut line_start) = (0, 0);
    let mut end_line = |tokens: &mut Vec<_>, line_start: usize| {
        if !tokens.is_empty() {
            lines.push(Line { indent: indent_of(&text[line_start..]), tokens: std::mem::take(tokens) });
        }
    };
    while let Some(letter) = text[at..].chars().next() {
        let rest = &text[at..];
        if letter == '#' {
            at += rest.find('\n').unwrap_or(rest.len());
        } else if let Some(joint) = ["\\\n", "\\\r\n"].iter().find(|joint| rest.starts_with(**joint)) {
            at += joint.len();
        } else if letter.is_whitespace() {
            at += letter.len_utf8();
            if letter == '\n' && open.is_empty() {
                end_line(&mut tokens, line_start);
                line_start = at;
            }
        } else {
            let (kind, length) = token_at(rest, letter).ok_or(("this string is not closed", at))?;
            if matches!(letter, ')' | ']' | '}') {
                open.pop().ok_or(("this bracket closes nothing", at))?;
            }
            tokens.push(Token { kind, text: &rest[..length], start: at, depth: open.len() });
            if matches!(letter, '(' | '[' | '{') {
                open.push(at);
            }
            at += length;
        }
    }
    if let Some(&at) = open.first() {
        return Err(("this bracket is not closed", at));
    }
    end_line(&mut tokens, line_start);
    Ok(lines)
}

fn indent_of(line: &str) -> usize {
    let blanks = line.bytes().take_while(|byte| matches!(byte, b' ' | b'\t'));
    blanks.fold(0, |column, byte| if byte == b'\t' { column / 8 * 8 + 8 } else { column + 1 })
}

/// The kind and the length of the token that `text` starts with. `None` for a string that is left open.
fn token_at(text: &str, first: char) -> Option<(TokenKind, usize)> {
    let word = text.find(|letter: char| !letter.is_alphanumeric() && letter != '_').unwrap_or(text.len());
    let is_prefix = word <= 2 && text[..word].chars().all(|letter| "rbufctRBUFT".contains(letter));
    if is_prefix && text[word..].starts_with(['"', '\'']) {
        return Some((TokenKind::String, word + string_length(&text[word..])?));
    }
    if word > 0 {
        return Some((if first.is_numeric() { TokenKind::Number } else { TokenKind::Name }, word));
    }
    let long = LONG_SIGNS.iter().find(|sign| text.starts_with(**sign));
    Some((TokenKind::Sign, long.map_or(first.len_utf8(), |sign| sign.len())))
}

fn string_length(text: &str) -> Option<usize> {
    let bytes = text.as_bytes();
    let quotes = if bytes.starts_with(&[bytes[0]; 3]) { &bytes[..3] } else { &bytes[..1] };
    let mut at = quotes.len();
    loop {
        let rest = bytes.get(at..)?;
        if rest.starts_with(quotes) {
            return Some(at + quotes.len());
        }
        at += match rest {
            [b'\\', b'\r', b'\n', ..] => 3,
            [b'\\', ..] => 2,
            [b'\n', ..] if quotes.len() == 1 => return None,
            _ => 1,
        };
    }
}

type LineStream<'a> = std::iter::Peekable<std::vec::IntoIter<Line<'a>>>;

/// The statements that are indented further than `outer`.
fn block<'a>(
    lines: &mut LineStream<'a>,
    outer: Option<usize>,
    depth: usize,
) -> Result<Vec<Statement<'a>>, Fault> {
    let mut statements = Vec::new();
    while let Some(Line { indent, mut tokens }) =
        lines.next_if(|line| outer.is_none_or(|outer| line.indent > outer))
    {
        if depth > MAX_INDENTS {
            return Err(("it has more than 100 levels of indentation", tokens[0].start));
        }
        let Some(colon) = colon_before_body(&tokens) else {
            statements.extend(simple_statements(&tokens));
            continue;
        };
        let mut body = simple_statements(&tokens[colon + 1..]);
        body.extend(block(lines, Some(indent), depth + 1)?);
        tokens.truncate(colon);
        statements.push(Statement { tokens, body: Some(body) });
    }
    Ok(statements)
}

fn colon_before_body(tokens: &[Token<'_>]) -> Option<usize> {
    if tokens.len() > 1 && tokens.last()?.text == ":" {
        return Some(tokens.len() - 1);
    }
    if !COMPOUND.contains(&tokens.first()?.text) {
        return None;
    }
    let at = tokens.iter().position(|token| token.depth == 0 && matches!(token.text, ":" | "lambda"))?;
    if tokens[at].text == ":" { Some(at) } else { None }
}

fn simple_statements<'a>(tokens: &[Token<'a>]) -> Vec<Statement<'a>> {
    let parts = tokens.split(|token| token.text == ";" && token.depth == 0).filter(|part| !part.is_empty());
    parts.map(|part| Statement { tokens: part.to_vec(), body: None }).collect()
}
