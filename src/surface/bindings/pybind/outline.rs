//! The functions and variables that one file defines outside any function.

use super::syntax::{self, Tokens};
use crate::surface::cpp::{self, Token, TokenKind};

/// Namespaces and classes that are nested deeper than this are not looked into.
const MAX_SCOPES: usize = 32;

/// Words that take brackets in a function's header, and are not its name.
const SPECIFIERS: [&str; 6] = ["noexcept", "throw", "requires", "decltype", "__attribute__", "__declspec"];

#[derive(Default)]
pub struct Outline<'a> {
    pub functions: Vec<Definition<'a>>,
    /// Each with its initializer. `using Name = Type;` is one of them.
    pub variables: Vec<(&'a Token<'a>, Tokens<'a>)>,
    /// The functions that classes declare, by the names of class and function, and whether each is static.
    pub members: Vec<((&'a str, &'a str), bool)>,
    /// The rest of the file, from a bracket that is never closed.
    pub unclosed: Tokens<'a>,
}

/// A function, or a macro that is followed by a block.
pub struct Definition<'a> {
    /// The namespaces and classes that it is in.
    pub scope: Vec<&'a str>,
    pub name: &'a Token<'a>,
    /// Whether it is `static` or in a namespace without a name.
    pub is_internal: bool,
    pub params: Tokens<'a>,
    pub body: Tokens<'a>,
}

enum Scope<'a> {
    /// `a::b` has two names, an `extern "C"` block none, and a namespace without a name "".
    Namespace(Vec<&'a str>),
    Class(&'a str),
}

impl<'a> Scope<'a> {
    fn names(&self) -> &[&'a str] {
        match self {
            Self::Namespace(names) => names,
            Self::Class(name) => std::slice::from_ref(name),
        }
    }
}

impl<'a> Outline<'a> {
    pub fn of(tokens: Tokens<'a>) -> Self {
        let mut outline = Self::default();
        let mut scopes: Vec<Scope<'a>> = Vec::new();
        let (mut start, mut at) = (0, 0);
        while let Some(token) = tokens.get(at) {
            let header = &tokens[start..at];
            let is_label = token.is(":") && matches!(header, [_]);
            if token.is(";") || token.is("}") || is_label {
                outline.add_variable(header);
                outline.add_member(header, &scopes);
                scopes.truncate(scopes.len().saturating_sub(usize::from(token.is("}"))));
                (start, at) = (at + 1, at + 1);
                continue;
            }
            if token.nesting() != 1 {
                at += 1;
                continue;
            }
            let is_initializer = token.is("{") && header.last().is_some_and(|last| last.is("="));
            if token.is("{")
                && !is_initializer
                && scopes.len() < MAX_SCOPES
                && let Some(scope) = opened_scope(header)
            {
                scopes.push(scope);
                (start, at) = (at + 1, at + 1);
                continue;
            }
            let Some((inside, rest)) = cpp::group(&tokens[at..]) else {
                outline.unclosed = &tokens[at..];
                break;
            };
            at = tokens.len() - rest.len();
            if is_initializer {
                outline.add_variable(&tokens[start..at]);
            } else if token.is("{") {
                outline.add_member(header, &scopes);
                outline.functions.extend(definition(header, inside, &scopes));
            }
            if token.is("{") {
                start = at;
            }
        }
        outline
    }

    fn add_member(&mut self, header: Tokens<'a>, scopes: &[Scope<'a>]) {
        let Some(Scope::Class(class)) = scopes.last() else { return };
        if let Some(member) = definition(header, &[], &[]).filter(|member| member.scope.is_empty()) {
            self.members.push(((class, &member.name.text), member.is_internal));
        }
    }

    fn add_variable(&mut self, statement: Tokens<'a>) {
        if let Some((left, value)) = syntax::assignment(statement)
            && let Some(name) = syntax::declared_name(left)
        {
            self.variables.push((name, value));
        }
    }
}

/// What a brace after `header` opens. `None` for a function's body, an enum or an initializer.
fn opened_scope<'a>(header: Tokens<'a>) -> Option<Scope<'a>> {
    if header.last()?.kind == TokenKind::String {
        return Some(Scope::Namespace(Vec::new()));
    }
    let is_keyword = |token: &Token<'_>| ["namespace", "class", "struct"].iter().any(|word| token.is(word));
    let keyword = syntax::outermost(header).filter(|&at| is_keyword(&header[at])).last()?;
    let rest = &header[keyword + 1..];
    let named = syntax::split_once(rest, ":").map_or(rest, |(before, _)| before);
    if named.last().is_some_and(|last| last.is(")")) {
        return None;
    }
    let names = syntax::outermost(named).filter_map(|at| named[at].name()).filter(|name| *name != "final");
    if !header[keyword].is("namespace") {
        return Some(Scope::Class(names.last().unwrap_or_default()));
    }
    Some(Scope::Namespace(if named.is_empty() { vec![""] } else { names.take(MAX_SCOPES).collect() }))
}

fn definition<'a>(header: Tokens<'a>, body: Tokens<'a>, scopes: &[Scope<'a>]) -> Option<Definition<'a>> {
    // Macros without a semicolon may come before the name, and a constructor's initializers after it.
    let is_end = |at: usize| header[at].is(":") || header[at].is("->");
    let is_named = |&at: &usize| {
        at > 0 && header[at].is("(") && header[at - 1].name().is_some_and(|name| !SPECIFIERS.contains(&name))
    };
    let open = syntax::outermost(header).take_while(|&at| !is_end(at)).filter(is_named).last()?;
    let (mut before, mut qualifiers) = (&header[..open - 1], Vec::new());
    while let [rest @ .., qualifier, sign] = before
        && sign.is("::")
    {
        qualifiers.extend(qualifier.name());
        before = rest;
    }
    let around = scopes.iter().flat_map(Scope::names).copied();
    Some(Definition {
        scope: around.clone().filter(|name| !name.is_empty()).chain(qualifiers.into_iter().rev()).collect(),
        name: &header[open - 1],
        is_internal: before.iter().any(|token| token.is("static")) || around.clone().any(str::is_empty),
        params: cpp::group(&header[open..])?.0,
        body,
    })
}
