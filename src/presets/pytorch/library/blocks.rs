//! `TORCH_LIBRARY(namespace, m) { m.def("schema"); m.impl("name", key, function); }` and its relatives.

use std::ops::Range;

use super::Found;
use super::literals::Literals;
use crate::error::Result;
use crate::surface::cpp::{self, Angles, Token, TokenKind};
use crate::surface::registry::{Name, Namespace, Why};

/// What the opening macro states.
struct Block<'t> {
    namespace: Namespace,
    variable: &'t str,
    /// The dispatch key of an `_IMPL` block.
    key: &'t str,
    literals: &'t Literals<'t>,
}

pub(super) fn read(found: &mut Found<'_>) -> Result<()> {
    let text = found.text;
    let tokens = cpp::tokens(&text.file.path, text.text)?;
    let (mut rest, literals) = (&tokens[..], &Literals::of(&tokens));
    while let Some((token, after)) = rest.split_first() {
        rest = after;
        if let Some((variable, body, after)) = helper(token, after) {
            Block { namespace: Namespace::UNKNOWN, variable, key: "", literals }.read(found, body, token);
            rest = after;
            continue;
        }
        let Some((arguments, after)) =
            token.name().filter(|name| is_of_interest(name)).and_then(|_| cpp::group(after))
        else {
            continue;
        };
        let arguments = cpp::split(arguments, Angles::Operators);
        if token.text.ends_with("_OP_DISPATCH") {
            dispatch_outside_a_block(found, &arguments);
        } else if after.first().is_some_and(|next| next.is("{"))
            && let Some(block) = Block::opened_by(&token.text, &arguments, literals)
        {
            let unclosed =
                || text.error(&token.range, format!("the block of `{}` is not closed", token.text));
            let body;
            (body, rest) = cpp::group(after).ok_or_else(unclosed)?;
            block.read(found, body, token);
        }
    }
    Ok(())
}

/// The variable and the body of `void add_ops(torch::Library& m) { ... }`, and what follows it.
fn helper<'t, 'a>(
    token: &Token<'_>,
    after: &'t [Token<'a>],
) -> Option<(&'t str, &'t [Token<'a>], &'t [Token<'a>])> {
    const MAX_HEADER: usize = 64;
    let [reference, variable, rest @ ..] = after else { return None };
    if !token.is("Library") || !reference.is("&") {
        return None;
    }
    let end = rest.iter().take(MAX_HEADER).position(|token| token.is("{") || token.is(";"))?;
    let (body, after) = cpp::group(&rest[end..])?;
    Some((variable.name()?, body, after))
}

fn is_of_interest(name: &str) -> bool {
    name.contains("TORCH_LIBRARY") || name.ends_with("_OP_DISPATCH")
}

/// FBGEMM's `FBGEMM_OP_DISPATCH(CUDA, "name", function)`.
fn dispatch_outside_a_block(found: &mut Found<'_>, arguments: &[&[Token<'_>]]) {
    if let [[key], [name], ..] = arguments
        && let Some(written) = name.string()
    {
        found.implement(Name::within(&Namespace::UNKNOWN, written), &key.text, name.range.clone());
    }
}

impl<'t> Block<'t> {
    fn opened_by(opening: &str, arguments: &[&'t [Token<'_>]], literals: &'t Literals<'t>) -> Option<Self> {
        let (namespace, between, variable) = match *arguments {
            [[variable]] => (Namespace::UNKNOWN, &[][..], variable),
            [namespace, ref between @ .., [variable]] => (self::namespace(namespace), between, variable),
            _ => return None,
        };
        let key = between.first().and_then(|key| key.last()).filter(|_| opening.contains("_IMPL"));
        Some(Self { namespace, variable: variable.name()?, key: key.map_or("", |key| &key.text), literals })
    }

    fn read(&self, found: &mut Found<'_>, body: &[Token<'_>], opening: &Token<'_>) {
        if is_a_template(body) {
            let why = Why::InvalidStatement("it is a template, which only the build fills in".to_owned());
            return found.unread(None, why, cpp::spelling(body), opening.range.clone());
        }
        let (mut rest, mut continues_a_chain) = (body, false);
        while let Some((token, after)) = rest.split_first() {
            let call = match rest {
                [variable, dot, method, after @ ..] if variable.is(self.variable) && dot.is(".") => {
                    Some((method, after))
                }
                [dot, method, after @ ..] if continues_a_chain && dot.is(".") => Some((method, after)),
                _ => None,
            };
            continues_a_chain = call.is_some();
            let (callee, after) = call.unwrap_or((token, after));
            rest = after;
            let Some((inside, after)) = cpp::group(after).filter(|_| after[0].is("(")) else { continue };
            let arguments = cpp::split(inside, Angles::Operators);
            match callee.name() {
                Some("def") if call.is_some() => self.definition(found, &arguments),
                Some("impl") if call.is_some() => self.kernel(found, &arguments, None),
                Some(name) if let Some(key) = name.strip_prefix("DISPATCH_TO_") => {
                    self.kernel(found, &arguments, Some(key_of_macro(key)))
                }
                // A helper that is handed the library may define anything.
                Some(_)
                    if arguments
                        .iter()
                        .any(|argument| matches!(argument, [only] if only.is(self.variable))) =>
                {
                    found.computed(
                        "",
                        format!("{}({})", callee.text, cpp::spelling(inside)),
                        callee.range.clone(),
                    )
                }
                _ if call.is_some() => {}
                _ => continue,
            }
            rest = after;
        }
    }

    fn definition(&self, found: &mut Found<'_>, arguments: &[&[Token<'_>]]) {
        let Some(schema) = arguments.first().map(|tokens| unwrapped(tokens)) else { return };
        let schema = self.literals.behind(schema).unwrap_or(schema);
        let Some(first) = schema.first() else { return };
        let Some(written) = joined(schema) else {
            let spelling = format!("{} {}", cpp::spelling(schema), self.literals.loose_schemas);
            return found.computed(first.string().unwrap_or_default(), spelling, range_of(schema));
        };
        let name = found.define(&self.namespace, &written, range_of(schema), first.condition.to_string());
        let is_tags =
            |tokens: &[Token<'_>]| tokens[0].is("{") || cpp::spelling(tokens).to_lowercase().contains("tag");
        if let Some(function) = arguments.get(1).filter(|tokens| !is_tags(tokens)) {
            found.implement(name, key_in(&[function]).unwrap_or_default(), range_of(schema));
        }
    }

    fn kernel(&self, found: &mut Found<'_>, arguments: &[&[Token<'_>]], key: Option<&str>) {
        let Some((name, others)) = arguments.split_first() else { return };
        let Some(written) = joined(unwrapped(name)) else { return };
        let key = key.or_else(|| key_in(others)).unwrap_or(self.key);
        found.implement(Name::within(&self.namespace, &written), key, range_of(name));
    }
}

/// `acme`, or what the build fills in: `TORCH_EXTENSION_NAME`, or `CONCAT(TORCH_EXTENSION_NAME, _io)`.
fn namespace(tokens: &[Token<'_>]) -> Namespace {
    const FROM_THE_BUILD: &str = "TORCH_EXTENSION_NAME";
    let is_a_macro =
        |name: &str| !name.starts_with('_') && name.contains('_') && !name.contains(char::is_lowercase);
    let names: Vec<&str> = tokens.iter().filter_map(Token::name).collect();
    match names[..] {
        [name] if let Some(ending) = name.strip_prefix(FROM_THE_BUILD) => {
            Namespace::EndingIn(ending.to_owned())
        }
        [name] if name != "_" && !is_a_macro(name) => Namespace::Known(name.to_owned()),
        [_, _, ending] if !is_a_macro(ending) => Namespace::EndingIn(ending.to_owned()),
        _ => Namespace::UNKNOWN,
    }
}

/// Whether it has Jinja's `{%`, or its `{{` in a string.
fn is_a_template(body: &[Token<'_>]) -> bool {
    body.windows(2).any(|pair| pair[0].is("{") && pair[1].is("%"))
        || body.iter().filter_map(Token::string).any(|text| text.contains("{{") || text.contains("{%"))
}

/// What is inside `TORCH_SELECTIVE_SCHEMA(...)`, `torch::schema(...)` and their like.
fn unwrapped<'t, 'a>(mut tokens: &'t [Token<'a>]) -> &'t [Token<'a>] {
    const WRAPPERS: [&str; 3] = ["TORCH_SELECTIVE_SCHEMA", "TORCH_SELECTIVE_NAME", "schema"];
    for _ in WRAPPERS {
        let path = tokens.iter().take_while(|token| token.kind == TokenKind::Name || token.is("::")).count();
        if let Some((inside, [])) = cpp::group(&tokens[path..])
            && tokens[..path].last().is_none_or(|last| WRAPPERS.contains(&&*last.text))
        {
            tokens = cpp::split(inside, Angles::Operators).first().copied().unwrap_or_default();
        }
    }
    tokens
}

/// The text of some literals. A macro that quotes its argument gives that argument, as it is written.
fn joined(mut tokens: &[Token<'_>]) -> Option<String> {
    let mut text = String::new();
    while let Some((token, after)) = tokens.split_first() {
        tokens = after;
        match token.name() {
            Some(name) if name.contains("STRING") => {
                let inside;
                (inside, tokens) = cpp::group(after)?;
                text += &cpp::spelling(inside);
            }
            _ => text += token.string()?,
        }
    }
    Some(text)
}

fn range_of(tokens: &[Token<'_>]) -> Range<usize> {
    let ranges = || tokens.iter().map(|token| &token.range);
    ranges().map(|range| range.start).min().unwrap_or(0)..ranges().map(|range| range.end).max().unwrap_or(0)
}

/// The key in `torch::kCUDA, &function`, or in `torch::dispatch(DispatchKey::CPU, function)`.
fn key_in<'t>(arguments: &[&'t [Token<'_>]]) -> Option<&'t str> {
    let key = match *arguments {
        [key, _, ..] => key,
        [function] => {
            let at = function.iter().take(3).position(|token| token.is("dispatch"))?;
            *cpp::split(cpp::group(&function[at + 1..])?.0, Angles::Operators).first()?
        }
        [] => return None,
    };
    key.last()?.name()
}

/// Of `DISPATCH_TO_CUDA`, `DISPATCH_TO_QUANTIZED_CPU` or `DISPATCH_TO_ALL`.
fn key_of_macro(ending: &str) -> &str {
    match ending {
        "ALL" => "",
        "META" => "Meta",
        _ if ending.starts_with("AUTOGRAD") => "Autograd",
        other => other,
    }
}
