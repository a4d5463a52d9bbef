//! Reads the error enums of C source, with each member's comment.

use std::collections::HashMap;

use super::library::{Enum, Member, following, integer, unreadable_value};
use crate::error::{Error, Result};
use crate::generate::c_source::{Token, comment_lines, tokens};

/// In all the enums of one source.
const MAX_MEMBERS: usize = 100_000;

pub(super) fn enums(path: &str, text: &str) -> Result<Vec<Enum>> {
    let (mut enums, mut tokens) = (Vec::new(), tokens(text).peekable());
    let (mut name, mut room) = (None, MAX_MEMBERS);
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
                    if body.members.len() > room {
                        let error = Error::new(format!("the enums have more than {MAX_MEMBERS} members"));
                        return Err(error
                            .at_line(path, line)
                            .help("give only the header with the error codes"));
                    }
                }
                room -= body.members.len();
                let found = Enum { name: found.to_owned(), members: body.members };
                let found = found.library().map(|_| found);
                if !closed && found.is_some() {
                    return Err(Error::new("this enum is never closed")
                        .at_line(path, line)
                        .help("is the file cut short?"));
                }
                enums.extend(found);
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
    words: String,
    /// The next member's, which may come before the comma that ends this one.
    next_words: String,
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
        let words = comment_lines(comment).flat_map(|line| [line, " "]);
        match self.members.last_mut() {
            Some(last) if trails && self.current.is_none() => {
                append(&mut last.description, &plain(&words.collect::<String>()));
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
                let code = integer(&value).or_else(|| self.codes.get(&*value).copied());
                code.map(Some).ok_or_else(|| unreadable_value(name, &value).at_line(self.path, line))
            },
        );
        if let Ok(Some(code)) = code {
            self.codes.insert(name, code);
        }
        self.members.push(Member { name: name.to_owned(), code, description: plain(&self.words) });
    }
}

/// The words of a Doxygen comment as its page would show them.
fn plain(text: &str) -> String {
    let (mut plain, mut words) = (String::new(), text.split_whitespace().peekable());
    let mut in_link_text = false;
    while let Some(word) = words.next() {
        let shown = match word.strip_prefix(['\\', '@']) {
            Some("deprecated" | "brief" | "note" | "p" | "a" | "b" | "c" | "e" | "em" | "n") => continue,
            // `\ref target "text"` shows the text, and without one the target.
            Some("ref") => {
                let target = words.next();
                in_link_text = words.peek().is_some_and(|next| next.starts_with('"'));
                target.filter(|_| !in_link_text).map(unlinked).unwrap_or_default()
            }
            _ if in_link_text => {
                in_link_text = !word.strip_prefix('"').unwrap_or(word).contains('"') && word != "\"";
                word.replace('"', "")
            }
            _ => unlinked(word),
        };
        append(&mut plain, &shown);
    }
    plain
}

fn append(text: &mut String, words: &str) {
    text.extend([if text.is_empty() || words.is_empty() { "" } else { " " }, words]);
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
