//! The place of a line in the code, told without line numbers so that a rebase keeps it.
//!
//! It is read from indentation alone, and so is the same for every language:
//!
//! ```text
//! class TestPool:                 a heading of all the lines below
//!     @unittest.skip("slow")      the line in question
//!     @retry                      the line that follows it
//!     def test_large(self):       what it decorates
//!         pool(x)                 no part of its place
//! ```
//!
//! Three things go beyond indentation: open brackets, Python's long strings, and the conditions of C's preprocessor.

use std::ops::RangeInclusive;

use super::Block;
use crate::findings::Fingerprint;

/// How many lines a statement whose brackets are open is followed for.
const MAX_CONTINUED: usize = 200;

pub(in crate::policy) struct Outline {
    lines: Vec<Line>,
}

struct Line {
    role: Role,
    indent: usize,
    /// How many more round and square brackets it opens than it closes.
    opens: isize,
    text: Fingerprint,
    /// Its text, what it decorates, and the same of each heading above it.
    place: Fingerprint,
    /// The index of the line that it decorates.
    decorates: Option<usize>,
    /// The index of the next line that is not blank.
    next: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Blank,
    /// `// note` or `#ifdef X`, which often stands at the margin and yet ends no block.
    Comment,
    /// `#if`, `#else` or `#endif`: like a comment, but a part of the place of the lines that it governs.
    Directive(Directive),
    /// It starts inside a triple-quoted string, so its indentation means nothing.
    Quoted,
    /// `@skip` or `#[ignore]`.
    Decorator,
    /// `):`, `{` or `} else {`, which goes on with the line above that is indented alike.
    Continuation,
    Code,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Directive {
    If,
    Else,
    EndIf,
}

impl Role {
    fn of(trimmed: &str) -> Self {
        match trimmed.split(|char: char| char != '#' && !char.is_ascii_alphabetic()).next() {
            Some("#if" | "#ifdef" | "#ifndef") => return Self::Directive(Directive::If),
            Some("#else" | "#elif") => return Self::Directive(Directive::Else),
            Some("#endif") => return Self::Directive(Directive::EndIf),
            // It is the heading of its body.
            Some("#define") if trimmed.ends_with('\\') => return Self::Code,
            _ => {}
        }
        match trimmed.as_bytes() {
            [] => Self::Blank,
            [b'@', ..] | [b'#', b'[', ..] => Self::Decorator,
            [b'#', ..] | [b'/', b'/' | b'*', ..] => Self::Comment,
            [b')' | b']' | b'}', ..] | [b'{'] => Self::Continuation,
            _ => Self::Code,
        }
    }
}

impl Outline {
    pub fn new(file: &Block) -> Self {
        let line = |text: &str| {
            let (role, indent) = (Role::of(text.trim()), text.len() - text.trim_start().len());
            let opens = text.matches(['(', '[']).count() as isize - text.matches([')', ']']).count() as isize;
            let text = Fingerprint::of([text]);
            Line { role, indent, opens, text, place: text, decorates: None, next: None }
        };
        let mut outline = Self { lines: file.text().split_terminator('\n').map(line).collect() };
        outline.mark_long_strings(file.text());
        outline.link_following_lines();
        outline.add_headings();
        outline
    }

    /// Of these whole lines up to where their brackets close, their place, and the line that follows within their block.
    /// `None` if the file has no such lines.
    pub fn fingerprint(&self, numbers: RangeInclusive<u32>) -> Option<Fingerprint> {
        let (start, mut end) = (*numbers.start() as usize - 1, *numbers.end() as usize);
        let mut open: isize = self.lines.get(start..end)?.iter().map(|line| line.opens).sum();
        // A bracket in a string or a comment may never close, so the indentation has to agree.
        let goes_on = |line: &&Line| line.indent > self.lines[start].indent || line.role != Role::Code;
        for line in self.lines[end..].iter().take(MAX_CONTINUED).take_while(goes_on) {
            if open <= 0 {
                break;
            }
            (open, end) = (open + line.opens, end + 1);
        }
        let lines = &self.lines[start..end];
        let (first, last) = (lines.first()?, lines.last()?);
        let next = last.next.map(|next| &self.lines[next]).filter(|next| next.indent >= first.indent);
        let texts = lines.iter().chain(next).map(|line| line.text);
        Some(Fingerprint::of(texts.chain([first.place, last.place])))
    }

    /// A string that is never closed marks nothing.
    fn mark_long_strings(&mut self, text: &str) {
        let mut open: Option<(&str, usize)> = None;
        for (index, line) in text.split_terminator('\n').enumerate() {
            let is_odd = |quotes: &&str| line.matches(*quotes).count() % 2 == 1;
            match open {
                Some((quotes, first)) if is_odd(&quotes) => {
                    self.lines[first + 1..=index].iter_mut().for_each(|line| line.role = Role::Quoted);
                    open = None;
                }
                Some(_) => {}
                None => open = ["\"\"\"", "'''"].into_iter().find(is_odd).map(|quotes| (quotes, index)),
            }
        }
    }

    fn link_following_lines(&mut self) {
        let mut decorators: Vec<usize> = Vec::new();
        let mut unlinked = 0;
        for index in 0..self.lines.len() {
            let Line { role, indent, .. } = self.lines[index];
            match role {
                Role::Blank => continue,
                Role::Decorator => decorators.push(index),
                // A line that is indented further is one of the decorator's arguments.
                Role::Code => {
                    while let Some(decorator) = decorators.pop_if(|at| self.lines[*at].indent >= indent) {
                        self.lines[decorator].decorates = Some(index);
                    }
                }
                Role::Comment | Role::Directive(_) | Role::Quoted | Role::Continuation => {}
            }
            self.lines[unlinked..index].iter_mut().for_each(|line| line.next = Some(index));
            unlinked = index;
        }
    }

    fn add_headings(&mut self) {
        // The indentation and the place of each open heading, outermost first.
        let mut headings: Vec<(usize, Fingerprint)> = Vec::new();
        // For each open `#if`, all the directives that lead to the present branch.
        let mut conditions: Vec<Fingerprint> = Vec::new();
        for index in 0..self.lines.len() {
            let Line { role, indent, text, decorates, .. } = self.lines[index];
            if let Role::Directive(directive) = role {
                let earlier =
                    if directive == Directive::If { conditions.last().copied() } else { conditions.pop() };
                if directive != Directive::EndIf {
                    conditions.push(Fingerprint::of(earlier.into_iter().chain([text])));
                }
            }
            let outer = headings.partition_point(|&(other, _)| other < indent);
            let depth = match role {
                Role::Continuation => headings.partition_point(|&(other, _)| other <= indent),
                // With no indentation of its own, it belongs to the block that it stands in.
                Role::Blank | Role::Quoted => headings.len(),
                _ => outer,
            };
            let heading = headings[..depth].last().map(|&(_, place)| place);
            let decorated = decorates.map(|at| self.lines[at].text);
            let place = Fingerprint::of(
                [Some(text), decorated, heading, conditions.last().copied()].into_iter().flatten(),
            );
            self.lines[index].place = place;
            if matches!(role, Role::Code | Role::Decorator | Role::Continuation) {
                headings.truncate(outer);
                headings.push((indent, place));
            }
        }
    }
}
