//! Ruff's parser, behind limits that keep a hostile file from exhausting the stack or the memory.

use ruff_python_ast::token::TokenKind;
use ruff_python_ast::{Expr, PySourceType, Suite};
use ruff_python_parser::{Mode, lexer};

use crate::error::{Error, ErrorKind, Result};
use crate::text::Lines;

const MAX_FILE_SIZE: u64 = 6 << 20;
const MAX_DEPTH: usize = 20_000;
/// The parser grows its stack as it needs, and text of this length cannot make it need too much.
const SAFE_TO_PARSE: usize = 256 << 10;

pub fn check_size(path: &str, size: u64) -> Result<()> {
    let error = || {
        Error::new(format!("the file is over the limit of {} MiB for Python", MAX_FILE_SIZE >> 20))
            .in_file(path)
    };
    if size > MAX_FILE_SIZE { Err(error()) } else { Ok(()) }
}

pub fn module(path: &str, text: &str) -> Result<Suite> {
    check_size(path, text.len() as u64)?;
    let too_deep =
        || Err(Error::new(format!("an expression may nest more than {MAX_DEPTH} levels deep")).in_file(path));
    let mut lexer = lexer::lex(text, Mode::Module);
    if text.len() > SAFE_TO_PARSE && may_nest_too_deeply(std::iter::repeat_with(|| lexer.next_token())) {
        return too_deep();
    }
    let parsed = ruff_python_parser::parse_unchecked_source(text, PySourceType::Python);
    if text.len() > MAX_DEPTH && may_nest_too_deeply(parsed.tokens().iter().map(|token| token.kind())) {
        return too_deep();
    }
    let Some(error) = parsed.errors().first() else { return Ok(parsed.into_suite()) };
    let span = Lines::new(text).span(error.location.into());
    Err(Error::new(format!("invalid Python: {}", error.error)).of_kind(ErrorKind::Syntax).at(
        path,
        span.line,
        span.column,
    ))
}

pub fn expression(text: &str) -> Option<Expr> {
    let text = format!("({text}\n)");
    (text.len() < MAX_DEPTH)
        .then(|| ruff_python_parser::parse_expression(&text).ok())
        .flatten()
        .map(|parsed| parsed.into_expr())
}

/// Bounds the depth by the operators and open brackets since the last comma at each level.
fn may_nest_too_deeply(mut tokens: impl Iterator<Item = TokenKind>) -> bool {
    // The depth at each open bracket, and at each `lambda`, whose parameters have commas of their own.
    let (mut floors, mut depth): (Vec<(usize, usize)>, usize) = (Vec::new(), 0);
    let mut floor = 0;
    loop {
        match tokens.next().unwrap_or(TokenKind::EndOfFile) {
            TokenKind::EndOfFile => return false,
            TokenKind::Newline if floors.is_empty() => (floor, depth) = (0, 0),
            TokenKind::Comma => depth = floor,
            TokenKind::Lpar | TokenKind::Lsqb | TokenKind::Lbrace => {
                floors.push((floor, depth + 1));
                (floor, depth) = (depth + 1, depth + 1);
            }
            TokenKind::Rpar | TokenKind::Rsqb | TokenKind::Rbrace => {
                (floor, depth) = floors.pop().unwrap_or((floor, depth))
            }
            TokenKind::Lambda => (floor, depth) = (floor + 1, depth + 1),
            TokenKind::String | TokenKind::Comment | TokenKind::NonLogicalNewline => {}
            _ => depth += 1,
        }
        if depth > MAX_DEPTH {
            return true;
        }
    }
}
