//! As much of a C and C++ lexer as it takes to find doc comments, classes and enums.

use memchr::{memchr, memmem};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Token<'a> {
    /// With its delimiters.
    Comment(&'a str),
    /// A name or a number.
    Word(&'a str),
    Sign(u8),
}

/// Each token with its line. String literals and preprocessor lines are left out.
pub(super) fn tokens(text: &str) -> impl Iterator<Item = (u32, Token<'_>)> {
    let bytes = text.as_bytes();
    let (mut at, mut line, mut in_directive) = (0, 1, false);
    let comment_end = memmem::Finder::new("*/");
    std::iter::from_fn(move || {
        loop {
            let (start, first_line, rest) = (at, line, &bytes[at..]);
            let (length, token) = match *rest {
                [] => return None,
                [b'\n', ..] => {
                    in_directive &= text[..at].trim_end_matches([' ', '\t', '\r']).ends_with('\\');
                    line += 1;
                    (1, None)
                }
                [b' ' | b'\t' | b'\r', ..] => (1, None),
                [b'/', b'*', ..] => {
                    let length = comment_end.find(&rest[2..]).map_or(rest.len(), |end| end + 4);
                    line += memchr::memchr_iter(b'\n', &rest[..length]).count() as u32;
                    (length, Some(Token::Comment(&text[start..start + length])))
                }
                [b'/', b'/', ..] => {
                    let length = memchr(b'\n', rest).unwrap_or(rest.len());
                    (length, Some(Token::Comment(&text[start..start + length])))
                }
                [b'"' | b'\'', ..] => (literal_length(rest), None),
                [byte, ..] if is_word(byte) => {
                    // A number may have digit separators: 1'000.
                    let inside = |&&next: &&u8| is_word(next) || (next == b'\'' && byte.is_ascii_digit());
                    let length = rest.iter().take_while(inside).count();
                    (length, Some(Token::Word(&text[start..start + length])))
                }
                [byte, ..] => {
                    in_directive |= byte == b'#';
                    (1, Some(Token::Sign(byte)))
                }
            };
            at += length;
            if let Some(token) = token.filter(|_| !in_directive) {
                return Some((first_line, token));
            }
        }
    })
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

pub(super) fn is_identifier(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii() && is_word(byte))
}

/// Up to the closing quote, or the end of the line if there is none.
fn literal_length(rest: &[u8]) -> usize {
    let mut escaped = false;
    for (at, &byte) in rest.iter().enumerate().skip(1) {
        match byte {
            b'\n' => return at,
            _ if byte == rest[0] && !escaped => return at + 1,
            _ => escaped = byte == b'\\' && !escaped,
        }
    }
    rest.len()
}

/// The trimmed lines of a comment, without its delimiters and its margin of stars.
pub(super) fn comment_lines(comment: &str) -> impl Iterator<Item = &str> {
    let inside = match comment.strip_prefix("/*") {
        Some(block) => block.strip_suffix("*/").unwrap_or(block).trim_start_matches(['*', '!']),
        None => comment.trim_start_matches(['/', '!']),
    };
    let inside = inside.strip_prefix('<').unwrap_or(inside);
    inside.split('\n').map(str::trim).map(|line| line.strip_prefix('*').unwrap_or(line).trim_start())
}

#[cfg(test)]
mod tests {
    use super::Token::{Comment, Sign, Word};
    use super::*;

    #[test]
    fn literals_and_directives_hide_what_is_in_them() {
        let source = "#define A { \\\r\n } /* x\n */\nf(\"\\\"/*\", '{', 1'0) // é\n/** a\n * b */";
        let expected = [
            (4, Word("f")),
            (4, Sign(b'(')),
            (4, Sign(b',')),
            (4, Sign(b',')),
            (4, Word("1'0")),
            (4, Sign(b')')),
            (4, Comment("// é")),
            (5, Comment("/** a\n * b */")),
        ];
        assert_eq!(tokens(source).collect::<Vec<_>>(), expected);
        assert_eq!(comment_lines("/** a\r\n * b */").collect::<Vec<_>>(), ["a", "b"]);
    }
}
