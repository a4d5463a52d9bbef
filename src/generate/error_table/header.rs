//! Reads the enums of C source, with each member's comment.

use std::collections::HashMap;

use super::library::{Enum, Member, following, integer};
use crate::error::{Error, Result};
use crate::generate::c_source::{Token, comment_lines, tokens};

pub(super) fn enums(path: &str, text: &str) -> Result<Vec<Enum>> {
    let (mut enums, mut tokens) = (Vec::new(), tokens(text).peekable());
    let mut name = None;
    while let Some((line, token)) = tokens.next() {
        match (token, name) {
            (Token::Word("enum"), _) => name = Some(""),
            (Token::Word(word), Some(_)) => name = Some(word),
            (Token::Sign(b'{'), Some(found)) => {
                let mut body = Body { path, ..Body::default() };
                let mut closed = false;
                while !closed && let Some((line, token)) = tokens.next() {
                    let before_name = matches!(tokens.peek(), Some(&(next, Token::Word(_))) if next == line);
                    match token {
                        Token::Comment(comment) => {
                            body.comment(comment, line == body.last_line && !before_name)
                        }
                        _ => closed = body.read(line, token),
                    }
                }
                let found = Enum { name: found.to_owned(), members: body.members };
                if !closed && found.library().is_some() {
                    return Err(Error::new("this enum is never closed")
                        .at_line(path, line)
                        .help("is the file cut short?"));
                }
                enums.push(found);
                name = None;
            }
            (Token::Sign(b';' | b',' | b'=' | b'(' | b')'), _) => name = None,
            _ => {}
        }
    }
    Ok(enums)
}

#[derive(Default)]
struct Body<'a> {
    path: &'a str,
    members: Vec<Member>,
    codes: HashMap<&'a str, i32>,
    /// The member being read: its name, its line, and what follows `=`.
    current: Option<(&'a str, u32, Option<String>)>,
    /// Its description so far.
    words: Vec<&'a str>,
    /// The next member's, which may come before the comma that ends this one.
    next_words: Vec<&'a str>,
    /// The line of the last token that was not a comment.
    last_line: u32,
    parentheses: usize,
}

impl<'a> Body<'a> {
    /// Tells whether the enum has ended.
    fn read(&mut self, line: u32, token: Token<'a>) -> bool {
        match (token, &mut self.current) {
            (Token::Sign(b'}'), _) => {
                self.end_member();
                return true;
            }
            (Token::Sign(b'('), _) => self.parentheses += 1,
            (Token::Sign(b')'), _) => self.parentheses = self.parentheses.saturating_sub(1),
            (Token::Sign(b','), _) if self.parentheses == 0 => self.end_member(),
            (Token::Word(name), None) => {
                self.current = Some((name, line, None));
                self.words = std::mem::take(&mut self.next_words);
            }
            (Token::Sign(b'='), Some((_, _, value @ None))) => *value = Some(String::new()),
            (Token::Word(word), Some((_, _, Some(value)))) => value.push_str(word),
            (Token::Sign(sign), Some((_, _, Some(value)))) => value.push(sign.into()),
            // An attribute, such as a deprecation macro.
            _ => {}
        }
        self.last_line = line;
        false
    }

    /// A comment after a member's comma still belongs to it, at the end of its line or when marked with `<`.
    fn comment(&mut self, comment: &'a str, ends_line: bool) {
        let trails = ends_line || comment.get(3..4) == Some("<");
        let words = comment_lines(comment).flat_map(str::split_whitespace);
        match self.members.last_mut() {
            Some(last) if trails && self.current.is_none() => {
                let more = plain(&words.collect::<Vec<_>>());
                last.description += if last.description.is_empty() || more.is_empty() { "" } else { " " };
                last.description += &more;
            }
            _ if trails && self.current.is_some() => self.words.extend(words),
            _ => {
                // Of two blocks above a member, the first is a section's heading.
                if comment.starts_with("/*") {
                    self.next_words.clear();
                }
                self.next_words.extend(words);
            }
        }
    }

    fn end_member(&mut self) {
        let Some((name, line, value)) = self.current.take() else { return };
        let code = value.map_or_else(
            || following(&self.members),
            |value| {
                integer(&value).or_else(|| self.codes.get(&*value).copied()).map(Some).ok_or_else(|| {
                    Error::new(format!(
                        "the value of `{name}`, `{value}`, is not a 32-bit number or an earlier member"
                    ))
                    .at_line(self.path, line)
                })
            },
        );
        if let Ok(Some(code)) = code {
            self.codes.insert(name, code);
        }
        self.members.push(Member { name: name.to_owned(), code, description: plain(&self.words) });
    }
}

/// The words of a Doxygen comment as its page would show them.
fn plain(words: &[&str]) -> String {
    let (mut plain, mut words) = (Vec::new(), words.iter().copied().peekable());
    let mut in_link_text = false;
    while let Some(word) = words.next() {
        match word.strip_prefix(['\\', '@']) {
            Some("deprecated" | "brief" | "note" | "p" | "a" | "b" | "c" | "e" | "em" | "n") => {}
            // `\ref target "text"` shows the text, and without one the target.
            Some("ref") => {
                let target = words.next();
                in_link_text = words.peek().is_some_and(|next| next.starts_with('"'));
                plain.extend(target.filter(|_| !in_link_text).map(unlinked));
            }
            _ if in_link_text => {
                in_link_text = !word.strip_prefix('"').unwrap_or(word).contains('"') && word != "\"";
                plain.push(word.replace('"', ""));
            }
            _ => plain.push(unlinked(word)),
        }
    }
    plain.retain(|word| !word.is_empty());
    plain.join(" ")
}

/// `::name` asks for a link; in `type::member` the colons are text.
fn unlinked(word: &str) -> String {
    let mut pieces = word.split("::");
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        text += if text.ends_with(|c: char| c.is_alphanumeric() || c == '_') { "::" } else { "" };
        text += piece;
    }
    text
}
