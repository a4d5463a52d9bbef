//! A regex for lines, and how much of a file it has to see.

use regex::Regex;
use regex_syntax::hir::{Class, Hir, HirKind};

#[derive(Debug, Clone)]
pub(in crate::policy) struct Pattern {
    pub regex: Regex,
    pub extent: Extent,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::policy) enum Extent {
    /// It cannot match a line break, so the changed lines tell all, and the rest of the file need not be read.
    OneLine,
    ManyLines,
    /// It has `\A` or `\z`, which hold only at the ends of the file.
    WholeFile,
}

impl Pattern {
    pub fn new(regex: Regex) -> Self {
        let parsed =
            regex_syntax::ParserBuilder::new().multi_line(true).crlf(true).build().parse(regex.as_str());
        let extent = match parsed {
            Ok(hir) if hir.properties().look_set().contains_anchor_haystack() => Extent::WholeFile,
            Ok(hir) if !has_line_break(&hir) => Extent::OneLine,
            _ => Extent::ManyLines,
        };
        Self { regex, extent }
    }
}

fn has_line_break(hir: &Hir) -> bool {
    match hir.kind() {
        HirKind::Literal(literal) => literal.0.contains(&b'\n'),
        HirKind::Class(Class::Unicode(class)) => {
            class.iter().any(|range| (range.start()..=range.end()).contains(&'\n'))
        }
        HirKind::Class(Class::Bytes(class)) => {
            class.iter().any(|range| (range.start()..=range.end()).contains(&b'\n'))
        }
        other => other.subs().iter().any(has_line_break),
    }
}
