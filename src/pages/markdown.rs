//! The blocks of a Markdown page: which are code or comments, and which go to MyST, mkdocstrings or doc-builder.
//!
//! A CommonMark parser would not do. It knows no colon fences, and takes the body of an admonition for code.

use super::lines::{self, Line, MAX_DEPTH};
use super::outline::{Fault, Outline};
use super::sphinx::{self, Directive};
use super::{doc_builder, mkdocs};

/// A page that has none of these names nothing.
pub const SIGNS: [&str; 7] = ["```{", "``` {", "~~~{", "~~~ {", ":::", "[[autodoc]]", "eval_rst"];

const CODE_INDENT: usize = 4;

#[derive(Default)]
struct Parser {
    outline: Outline,
    mkdocstrings: mkdocs::Blocks,
}

/// The line that opens a fenced block.
struct Fence<'a> {
    /// Its backticks, tildes or colons.
    marker: &'a str,
    /// MyST's directive, as in `{py:function} send(data)`. `None` for code.
    directive: Option<&'a str>,
    argument: Line<'a>,
}

pub fn parse(text: &str) -> Outline {
    let mut parser = Parser::default();
    let directives = parser.blocks(&lines::split(text, CODE_INDENT), 0, 0);
    let mut outline = Outline { directives, ..parser.outline };
    outline.references.extend(parser.mkdocstrings.into_references());
    outline
}

impl Parser {
    /// Reads lines whose text starts at the column `margin`.
    fn blocks(&mut self, mut rest: &[Line<'_>], margin: usize, depth: usize) -> Vec<Directive> {
        let mut directives = Vec::new();
        let (mut is_in_container, mut is_in_paragraph) = (false, false);
        while let Some((&whole, following)) = rest.split_first() {
            rest = following;
            // A list item's paragraph may go on without indentation, so only a new paragraph ends the item.
            if !is_in_paragraph && !whole.is_blank() && whole.indent <= margin {
                is_in_container = false;
            }
            is_in_paragraph = !whole.is_blank();
            let is_code = !is_in_container && whole.indent >= margin + CODE_INDENT;
            if whole.is_blank() || is_code {
                continue;
            }
            is_in_container |= opens_container(whole);
            let line = whole.without_bullets();
            if line.text.starts_with("<!--") {
                if !line.text.contains("-->") {
                    rest = split_at_end(rest, |line| line.text.contains("-->")).1;
                }
            } else if let Some(fence) = Fence::opened_by(line) {
                let (body, after) = split_at_end(rest, |line| fence.is_closed_by(line));
                directives.extend(self.fenced(&fence, body, depth));
                rest = after;
            } else {
                rest = self.mkdocstrings.read(line, rest, &mut self.outline.faults);
                doc_builder::read(line, rest, &mut self.outline);
            }
        }
        directives
    }

    fn fenced(&mut self, fence: &Fence<'_>, body: &[Line<'_>], depth: usize) -> Vec<Directive> {
        let Some(name) = fence.directive else { return Vec::new() };
        if sphinx::is_literal(name) {
            return Vec::new();
        }
        if depth == MAX_DEPTH {
            self.outline.faults.push(Fault::too_deep(fence.argument.number));
            return Vec::new();
        }
        if name == "eval-rst" {
            return sphinx::rst_directives(body, depth + 1, &mut self.outline.faults);
        }
        // Authors indent a directive's content as they would in reStructuredText.
        let margin = body.iter().filter(|line| !line.is_blank()).map(|line| line.indent).min().unwrap_or(0);
        let children = self.blocks(body, margin, depth + 1);
        match sphinx::myst_directive(name, fence.argument, body) {
            Some(directive) => vec![Directive { children, ..directive }],
            None => children,
        }
    }
}

/// Whether what is indented under a line is its content and not code: a list item, an admonition, a tab, a
/// definition or an HTML element.
fn opens_container(line: Line<'_>) -> bool {
    line.without_bullets().indent > line.indent
        || ["!!!", "???", "=== ", "===!", "===+", ": ", "<"].iter().any(|start| line.text.starts_with(start))
}

/// The lines before and after the one that ends a block. A block that is never ended takes them all.
fn split_at_end<'l, 'a>(
    lines: &'l [Line<'a>],
    is_end: impl Fn(&Line<'a>) -> bool,
) -> (&'l [Line<'a>], &'l [Line<'a>]) {
    match lines.iter().position(is_end) {
        Some(end) => (&lines[..end], &lines[end + 1..]),
        None => (lines, &[]),
    }
}

impl<'a> Fence<'a> {
    fn opened_by(line: Line<'a>) -> Option<Self> {
        let sign = line.text.chars().next().filter(|sign| "`~:".contains(*sign))?;
        let (marker, info) = line.text.split_at(line.text.len() - line.text.trim_start_matches(sign).len());
        let info = info.trim_start();
        // recommonmark's spelling.
        let info = if info == "eval_rst" { "{eval-rst}" } else { info };
        let braced = info.strip_prefix('{').and_then(|info| info.split_once('}'));
        let (directive, argument) = match braced {
            Some((name, argument)) if sphinx::is_directive_name(name) => (Some(name), argument.trim()),
            _ => (None, ""),
        };
        let is_inline_code = sign == '`' && directive.is_none() && info.contains('`');
        if marker.len() < 3 || is_inline_code || (sign == ':' && directive.is_none()) {
            return None;
        }
        Some(Self { marker, directive, argument: Line { text: argument, ..line } })
    }

    fn is_closed_by(&self, line: &Line<'_>) -> bool {
        line.text.starts_with(self.marker)
            && line.text.trim_start_matches(&self.marker[..1]).is_empty()
            && line.indent < self.argument.indent + CODE_INDENT
    }
}
