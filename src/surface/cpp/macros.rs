//! Expanding the macros that a file defines itself.

use std::borrow::Cow;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::conditions::OpenChoices;
use super::lexer::{Item, Lexer};
use super::{Condition, MAX_TOKENS, Token, TokenKind, group, spelling};

/// A macro that is reached through more others than this stays as it is written.
const MAX_DEPTH: usize = 16;
/// How many definitions of one macro, for different builds, are kept.
const MAX_DEFINITIONS: usize = 8;
const REST: &str = "__VA_ARGS__";

struct Macro<'a> {
    /// `None` for one that takes no brackets. `...` is called `__VA_ARGS__`.
    params: Option<Vec<Cow<'a, str>>>,
    is_variadic: bool,
    body: Vec<Token<'a>>,
    condition: Arc<Condition>,
}

#[derive(Default)]
struct Macros<'a>(FxHashMap<Cow<'a, str>, Vec<Macro<'a>>>);

/// One run of expansion, over the tokens between two changes to the macros.
struct Expansion<'m, 'a> {
    macros: &'m Macros<'a>,
    /// The macros that are being expanded, which stay as they are in their own bodies.
    open: Vec<&'m str>,
    depth: usize,
    /// How many more tokens may be looked at or made.
    budget: &'m mut usize,
}

/// A `#define` of one file, for use in others.
pub struct Define<'a>(Vec<Token<'a>>);

impl<'a> Define<'a> {
    /// Those of a file, whichever branch of an `#if` they are in.
    pub fn all_in(text: &'a str) -> Vec<Self> {
        let define = |item| match item {
            Item::Directive(words) if words.len() > 2 && words[0].is("define") => Some(Self(words)),
            _ => None,
        };
        Lexer::new(text).filter_map(define).collect()
    }

    pub fn name(&self) -> &str {
        &self.0[1].text
    }

    /// Its parameters and its body.
    pub fn tokens(&self) -> &[Token<'a>] {
        &self.0[2..]
    }
}

/// `None` past the limit of tokens.
pub(super) fn expanded<'a>(text: &'a str, included: &[Define<'a>]) -> Option<Vec<Token<'a>>> {
    let (mut choices, mut tokens, mut changes) = (OpenChoices::default(), Vec::new(), Vec::new());
    for item in Lexer::new(text) {
        match item {
            Item::Token(_) if tokens.len() >= MAX_TOKENS => return None,
            Item::Token(token) if !choices.is_dead() => {
                tokens.push(Token { condition: choices.current.clone(), ..token })
            }
            Item::Token(_) => {}
            Item::Directive(words) => match words.first() {
                Some(word) if word.is("define") || word.is("undef") => changes.extend(
                    Some((word.range.start, choices.current.clone(), words)).filter(|_| !choices.is_dead()),
                ),
                _ => choices.follow(&words, &mut tokens),
            },
        }
    }
    if changes.is_empty() && included.is_empty() {
        return Some(tokens);
    }
    let (mut macros, mut budget, mut done, mut rest) =
        (Macros::default(), 4 * MAX_TOKENS, Vec::new(), &tokens[..]);
    for define in included {
        macros.change(&define.0, Arc::default());
    }
    for (place, condition, words) in changes {
        let before;
        (before, rest) = rest.split_at(rest.partition_point(|token| token.range.start < place));
        macros.expand(before, &mut budget, &mut done)?;
        macros.change(&words, condition);
    }
    macros.expand(rest, &mut budget, &mut done)?;
    Some(done)
}

impl<'a> Macros<'a> {
    fn expand(&self, tokens: &[Token<'a>], budget: &mut usize, done: &mut Vec<Token<'a>>) -> Option<()> {
        Expansion { macros: self, open: Vec::new(), depth: 0, budget }.all(tokens, true, done)
    }

    /// Follows a `#define` or an `#undef`.
    fn change(&mut self, words: &[Token<'a>], condition: Arc<Condition>) {
        let [word, name, rest @ ..] = words else { return };
        let definitions = self.0.entry(name.text.clone()).or_default();
        definitions.retain(|known| known.condition.excludes(&condition));
        if word.is("undef") || definitions.len() == MAX_DEFINITIONS {
            return;
        }
        let takes_brackets =
            rest.first().is_some_and(|open| open.is("(") && open.range.start == name.range.end);
        let Some((header, body)) = group(rest).filter(|_| takes_brackets) else {
            return definitions.push(Macro {
                params: None,
                is_variadic: false,
                body: rest.to_vec(),
                condition,
            });
        };
        let param = |part: &[Token<'a>]| {
            Some(if part.first()?.is("...") { Cow::Borrowed(REST) } else { part[0].text.clone() })
        };
        let params = Some(header.split(|token| token.is(",")).filter_map(param).collect());
        let is_variadic = header.last().is_some_and(|last| last.is("..."));
        definitions.push(Macro { params, is_variadic, body: body.to_vec(), condition });
    }
}

impl<'m, 'a> Expansion<'m, 'a> {
    /// `are_statements` is false inside an argument of a macro.
    fn all(
        &mut self,
        mut tokens: &[Token<'a>],
        are_statements: bool,
        done: &mut Vec<Token<'a>>,
    ) -> Option<()> {
        let mut parentheses = 0_usize;
        while let Some((token, rest)) = tokens.split_first() {
            self.spend(1)?;
            parentheses =
                (parentheses + usize::from(token.is("("))).saturating_sub(usize::from(token.is(")")));
            tokens = match self.one(token, rest, are_statements && parentheses == 0, done)? {
                Some(after) => after,
                None if done.len() >= MAX_TOKENS => return None,
                None => {
                    done.push(token.clone());
                    rest
                }
            };
        }
        Some(())
    }

    /// Gives what follows the use of a macro, or `Some(None)` if `token` starts none.
    fn one<'t>(
        &mut self,
        token: &Token<'a>,
        rest: &'t [Token<'a>],
        is_statement: bool,
        done: &mut Vec<Token<'a>>,
    ) -> Option<Option<&'t [Token<'a>]>> {
        let Some((name, definitions)) = token.name().and_then(|name| self.macros.0.get_key_value(name))
        else {
            return Some(None);
        };
        let mut possible: Vec<&Macro<'_>> =
            definitions.iter().filter(|one| !one.condition.excludes(&token.condition)).collect();
        let Some(last) = possible.last().filter(|_| self.depth < MAX_DEPTH && !self.open.contains(&&**name))
        else {
            return Some(None);
        };
        let (inside, after) = match last.params {
            None => (&[][..], rest),
            Some(_) if rest.first().is_some_and(|open| open.is("(")) => {
                let Some(parts) = group(rest) else { return self.spend(rest.len()).map(|()| None) };
                parts
            }
            Some(_) => return Some(None),
        };
        // A statement can be there once for each build. A part of one cannot, so it is what was defined last.
        if !is_statement || last.params.is_none() {
            possible.drain(..possible.len() - 1);
        }
        self.depth += 1;
        for definition in &possible {
            let mut body = self.substituted(definition, token, inside)?;
            if possible.len() > 1 && !token.condition.implies(&definition.condition) {
                let condition = Arc::new(token.condition.and(&definition.condition));
                body.iter_mut().for_each(|token| token.condition = condition.clone());
            }
            self.open.push(name);
            self.all(&body, is_statement, done)?;
            self.open.pop();
        }
        self.depth -= 1;
        Some(Some(after))
    }

    /// A macro's body, with the arguments in the place of its parameters.
    fn substituted(
        &mut self,
        definition: &Macro<'a>,
        used: &Token<'a>,
        inside: &[Token<'a>],
    ) -> Option<Vec<Token<'a>>> {
        let params = definition.params.as_deref().unwrap_or_default();
        let mut depth = 0;
        let is_separator = |token: &Token<'_>| {
            depth += isize::from(token.is("(")) - isize::from(token.is(")"));
            depth == 0 && token.is(",")
        };
        let arguments: Vec<&[Token<'a>]> = inside
            .splitn(if definition.is_variadic { params.len() } else { usize::MAX }, is_separator)
            .collect();
        let argument = |token: &Token<'a>| {
            let at = params.iter().position(|param| token.is(param))?;
            Some(arguments.get(at).copied().unwrap_or_default())
        };
        let here =
            |kind, text| Token { kind, text, range: used.range.clone(), condition: used.condition.clone() };
        let (mut result, body) = (Vec::<Token<'a>>::new(), &definition.body);
        self.spend(inside.len() + body.len() * params.len().max(1))?;
        // Where the tokens start that the last part of the body gave.
        let mut last_start = 0;
        for (at, token) in body.iter().enumerate().filter(|(_, token)| !token.is("##") && !token.is("#")) {
            let follows = |sign| at > 0 && body[at - 1].is(sign);
            let is_pasted = follows("##") || body.get(at + 1).is_some_and(|next| next.is("##"));
            let mut given = Vec::new();
            match argument(token) {
                None => given.push(here(token.kind, token.text.clone())),
                Some(argument) if follows("#") => {
                    given.push(here(TokenKind::String, Cow::Owned(spelling(argument))))
                }
                Some(argument) if is_pasted => given.extend_from_slice(argument),
                Some(argument) => self.all(argument, false, &mut given)?,
            }
            self.spend(given.iter().map(|token| 1 + token.text.len() / 16).sum())?;
            let has_left_part = follows("##") && result.len() > last_start;
            match (result.last_mut().filter(|_| has_left_part), given.first()) {
                // `, ##__VA_ARGS__` drops its comma if there is no more.
                (Some(comma), None) if comma.is(",") => _ = result.pop(),
                (Some(left), Some(right))
                    if left.kind != TokenKind::Sign && right.kind != TokenKind::Sign =>
                {
                    left.text.to_mut().push_str(&given.remove(0).text);
                }
                (None, _) => last_start = result.len(),
                _ => {}
            }
            result.append(&mut given);
        }
        Some(result)
    }

    fn spend(&mut self, tokens: usize) -> Option<()> {
        *self.budget = self.budget.checked_sub(tokens)?;
        Some(())
    }
}
