//! The little of C++'s grammar that the reader needs: names, template lists and arguments.

use crate::surface::cpp::{self, Token, TokenKind};

pub type Tokens<'a> = &'a [Token<'a>];

/// A `<` that is not closed within this many tokens is a comparison.
const MAX_TEMPLATE_LIST: usize = 400;
/// So is one with more brackets than this open inside it.
const MAX_TEMPLATE_DEPTH: isize = 12;

/// The namespaces of the two libraries, and what nearly everybody calls them.
pub const LIBRARY_NAMESPACES: [&str; 4] = ["py", "pybind11", "nb", "nanobind"];

/// A name such as `py::class_<Wheel>`.
pub struct Path<'a> {
    pub qualifiers: Vec<&'a str>,
    pub name: &'a Token<'a>,
    /// What is between the `<` and `>` after `name`.
    pub template: Tokens<'a>,
}

impl<'a> Path<'a> {
    /// The path that `tokens` start with, and what follows it.
    pub fn parse(tokens: Tokens<'a>) -> Option<(Self, Tokens<'a>)> {
        let mut rest = after("::", tokens).unwrap_or(tokens);
        let mut qualifiers = Vec::new();
        loop {
            let name = rest.first().filter(|token| token.kind == TokenKind::Name)?;
            let template;
            (template, rest) = template_list(&rest[1..]).unwrap_or((&[], &rest[1..]));
            match after("::", rest) {
                Some(further @ [next, ..]) if next.kind == TokenKind::Name => rest = further,
                _ => return Some((Self { qualifiers, name, template }, rest)),
            }
            qualifiers.push(&*name.text);
        }
    }

    pub fn is_in_library(&self) -> bool {
        self.qualifiers.first().is_some_and(|first| LIBRARY_NAMESPACES.contains(first))
    }
}

/// What follows this name or sign, if `tokens` start with it.
pub fn after<'a>(word: &str, tokens: Tokens<'a>) -> Option<Tokens<'a>> {
    let (first, rest) = tokens.split_first()?;
    if first.is(word) { Some(rest) } else { None }
}

/// As [`cpp::group`], for one kind of bracket.
pub fn bracketed<'a>(open: &str, tokens: Tokens<'a>) -> Option<(Tokens<'a>, Tokens<'a>)> {
    after(open, tokens)?;
    cpp::group(tokens)
}

/// What is inside the `<...>` that `tokens` start with, and what follows.
fn template_list<'a>(tokens: Tokens<'a>) -> Option<(Tokens<'a>, Tokens<'a>)> {
    if after("<", tokens)?.first().is_some_and(|next| next.is("<") || next.is("=")) {
        return None;
    }
    let (mut angles, mut depth) = (0, 0);
    for (at, token) in tokens.iter().enumerate().take(MAX_TEMPLATE_LIST) {
        depth += token.nesting();
        if depth < 0
            || depth + angles > MAX_TEMPLATE_DEPTH
            || token.kind == TokenKind::String
            || [";", "{", "?"].iter().any(|sign| token.is(sign))
        {
            return None;
        }
        if depth == 0 {
            angles += isize::from(token.is("<")) - isize::from(token.is(">"));
        }
        if angles == 0 {
            return Some((&tokens[1..at], &tokens[at + 1..]));
        }
    }
    None
}

/// The positions of the tokens that are in no brackets and no template list. An opening bracket is one of them.
pub fn outermost(tokens: Tokens<'_>) -> impl Iterator<Item = usize> {
    let next = move |&at: &usize| {
        let skipped = match tokens[at].kind {
            TokenKind::Name => template_list(&tokens[at + 1..]),
            _ if tokens[at].nesting() == 1 => Some(cpp::group(&tokens[at..])?),
            _ => None,
        };
        let next = skipped.map_or(at + 1, |(_, rest)| tokens.len() - rest.len());
        if next < tokens.len() { Some(next) } else { None }
    };
    std::iter::successors(if tokens.is_empty() { None } else { Some(0) }, next)
}

/// What is before and after the first outermost `sign`.
pub fn split_once<'a>(tokens: Tokens<'a>, sign: &str) -> Option<(Tokens<'a>, Tokens<'a>)> {
    let at = outermost(tokens).find(|&at| tokens[at].is(sign))?;
    Some((&tokens[..at], &tokens[at + 1..]))
}

/// The two sides of an assignment. The left one of `a += b` ends with the `+`.
pub fn assignment<'a>(tokens: Tokens<'a>) -> Option<(Tokens<'a>, Tokens<'a>)> {
    let is_assigning = |&at: &usize| {
        let ends_a_comparison = at > 0 && ["=", "!", "<", ">"].iter().any(|sign| tokens[at - 1].is(sign));
        tokens[at].is("=") && !ends_a_comparison && after("=", &tokens[at + 1..]).is_none()
    };
    let at = outermost(tokens).find(is_assigning)?;
    Some((&tokens[..at], &tokens[at + 1..]))
}

/// The parts between commas, where `f<a, b>()` is one part and `1 << 2, b` are two.
pub fn arguments<'a>(mut tokens: Tokens<'a>) -> Vec<Tokens<'a>> {
    let mut parts = Vec::new();
    while !tokens.is_empty() {
        let part;
        (part, tokens) = split_once(tokens, ",").unwrap_or((tokens, &[]));
        if !part.is_empty() {
            parts.push(part);
        }
    }
    parts
}

/// The name that a parameter or a variable is declared with, as `names` in `const char* names[3]`.
pub fn declared_name<'a>(declaration: Tokens<'a>) -> Option<&'a Token<'a>> {
    let at = outermost(declaration).filter(|&at| !declaration[at].is("[")).last()?;
    let is_member = at > 0 && [".", "->"].iter().any(|sign| declaration[at - 1].is(sign));
    if declaration[at].kind == TokenKind::Name && !is_member { Some(&declaration[at]) } else { None }
}

/// One parameter of a C++ function.
#[derive(Clone, Copy)]
pub struct Parameter<'a> {
    pub declaration: Tokens<'a>,
    pub default: Option<Tokens<'a>>,
}

impl<'a> Parameter<'a> {
    pub fn list(tokens: Tokens<'a>) -> Vec<Self> {
        if matches!(tokens, [only] if only.is("void")) {
            return Vec::new();
        }
        let parameter = |part| match assignment(part) {
            Some((declaration, default)) => Self { declaration, default: Some(default) },
            None => Self { declaration: part, default: None },
        };
        arguments(tokens).into_iter().map(parameter).collect()
    }

    pub fn is_pack(&self) -> bool {
        outermost(self.declaration).any(|at| self.declaration[at].is("..."))
    }

    /// Its type's name, without `const` and `&`.
    pub fn type_path(&self) -> Option<Path<'a>> {
        let start = self.declaration.iter().position(|token| !token.is("const") && !token.is("typename"))?;
        Some(Path::parse(&self.declaration[start..])?.0)
    }
}
