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

use std::ops::RangeInclusive;

use super::Block;
use crate::findings::Fingerprint;

pub(in crate::policy) struct Outline {
    lines: Vec<Line>,
}

struct Line {
    role: Role,
    indent: usize,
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
    /// `@skip` or `#[ignore]`.
    Decorator,
    /// `):`, `{` or `} else {`, which goes on with the line above that is indented alike.
    Continuation,
    Code,
}

impl Role {
    fn of(trimmed: &str) -> Self {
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
            let text = Fingerprint::of([text]);
            Line { role, indent, text, place: text, decorates: None, next: None }
        };
        let mut outline = Self { lines: file.text().split_terminator('\n').map(line).collect() };
        outline.link_following_lines();
        outline.add_headings();
        outline
    }

    /// Of these whole lines, their place, and the line that follows them within their block.
    /// `None` if the file has no such lines.
    pub fn fingerprint(&self, numbers: RangeInclusive<u32>) -> Option<Fingerprint> {
        let lines = self.lines.get(*numbers.start() as usize - 1..*numbers.end() as usize)?;
        let (first, last) = (lines.first()?, lines.last()?);
        let next = last.next.map(|next| &self.lines[next]).filter(|next| next.indent >= first.indent);
        let texts = lines.iter().chain(next).map(|line| line.text);
        Some(Fingerprint::of(texts.chain([first.place, last.place])))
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
                Role::Comment | Role::Continuation => {}
            }
            self.lines[unlinked..index].iter_mut().for_each(|line| line.next = Some(index));
            unlinked = index;
        }
    }

    fn add_headings(&mut self) {
        // The indentation and the place of each open heading, outermost first.
        let mut headings: Vec<(usize, Fingerprint)> = Vec::new();
        for index in 0..self.lines.len() {
            let Line { role, indent, text, decorates, .. } = self.lines[index];
            let outer = headings.partition_point(|&(other, _)| other < indent);
            let depth = match role {
                Role::Continuation => headings.partition_point(|&(other, _)| other <= indent),
                // With no indentation of its own, it belongs to the block that it stands in.
                Role::Blank => headings.len(),
                _ => outer,
            };
            let heading = headings[..depth].last().map(|&(_, place)| place);
            let decorated = decorates.map(|at| self.lines[at].text);
            let place = Fingerprint::of([Some(text), decorated, heading].into_iter().flatten());
            self.lines[index].place = place;
            if !matches!(role, Role::Blank | Role::Comment) {
                headings.truncate(outer);
                headings.push((indent, place));
            }
        }
    }
}
