//! The directives of reStructuredText, without those in comments and literal blocks.

use memchr::memmem;

use super::directive::{Directive, Role, is_directive_name, is_literal, split_options};
use crate::pages::lines::{self, Line, MAX_DEPTH, split_block};
use crate::pages::outline::{Fault, Outline};

const TAB_WIDTH: usize = 8;

/// Whether some `::` follows the name of a directive that matters.
pub fn may_have_directive(bytes: &[u8]) -> bool {
    let is_in_name = |byte: &&u8| byte.is_ascii_alphanumeric() || b"-_".contains(byte);
    memmem::find_iter(bytes, "::").any(|colons| {
        let before = bytes[..colons].trim_ascii_end();
        let name = &before[before.len() - before.iter().rev().take_while(is_in_name).count()..];
        str::from_utf8(name).is_ok_and(|name| Role::of(name).is_some())
    })
}

pub fn parse(text: &str) -> Outline {
    let mut outline = Outline::default();
    outline.directives = directives(&lines::split(text, TAB_WIDTH), 0, &mut outline.faults);
    outline
}

pub fn directives(mut rest: &[Line<'_>], depth: usize, faults: &mut Vec<Fault>) -> Vec<Directive> {
    let mut found = Vec::new();
    while let Some((line, following)) = rest.split_first() {
        let line = line.without_bullets();
        rest = following;
        if let Some((name, argument)) = opening(line) {
            let (block, after) = split_block(rest, line.indent);
            rest = after;
            if depth == MAX_DEPTH {
                faults.push(Fault::too_deep(line.number));
            } else if !is_literal(name) {
                let children = directives(block, depth + 1, faults);
                match directive(name, argument, block) {
                    Some(directive) => found.push(Directive { children, ..directive }),
                    None => found.extend(children),
                }
            }
        } else if hides_block(line, rest.first()) {
            rest = split_block(rest, line.indent).1;
        }
    }
    found
}

/// What follows the two dots of a directive, a comment, a label or a footnote.
fn explicit_markup(text: &str) -> Option<&str> {
    let rest = text.strip_prefix("..")?;
    if rest.is_empty() || rest.starts_with(char::is_whitespace) { Some(rest.trim_start()) } else { None }
}

/// The name and the argument in `.. name:: argument`.
fn opening(line: Line<'_>) -> Option<(&str, Line<'_>)> {
    let (name, argument) = explicit_markup(line.text)?.split_once("::")?;
    let name = name.trim_end();
    if !is_directive_name(name) || argument.starts_with(|letter: char| !letter.is_whitespace()) {
        return None;
    }
    Some((name, Line { text: argument.trim_start(), ..line }))
}

/// Whether the lines indented under this one are a comment or a literal block.
fn hides_block(line: Line<'_>, next: Option<&Line<'_>>) -> bool {
    let is_before_blank = next.is_some_and(Line::is_blank);
    match explicit_markup(line.text) {
        // Two dots before a blank line are a whole comment.
        Some("") => !is_before_blank,
        Some(markup) => !markup.starts_with(['_', '[']),
        // A row of colons underlines a title.
        None => is_before_blank && line.text.ends_with("::") && !line.text.ends_with(":::"),
    }
}

fn directive(name: &str, argument: Line<'_>, block: &[Line<'_>]) -> Option<Directive> {
    let is_argument = |line: &&Line<'_>| {
        !line.is_blank() && !line.text.starts_with(':') && explicit_markup(line.text).is_none()
    };
    let (more, rest) = block.split_at(block.iter().take_while(is_argument).count());
    let mut head = [&[argument], more].concat();
    let (mut options, content) = split_options(rest);
    // The first option may be on the opening line: `.. autosummary:: :recursive:`.
    if argument.text.starts_with(':') {
        options.extend(split_options(&[head.remove(0)]).0);
    }
    Directive::new(name, &head, options, content)
}
