//! One `macro_rules!` definition: matching a use against its rules, and writing what the rule gives.

use std::collections::BTreeMap;

use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream, TokenTree};
use syn::parse::{Parse, ParseStream, Parser};

/// Each rule's pattern and what it writes.
pub struct Rules(Vec<[Vec<Piece>; 2]>);

enum Piece {
    Token(TokenTree),
    Group(Delimiter, Vec<Piece>),
    /// `$name`, and in a pattern the `ident` of `$name:ident`.
    Variable(String, String),
    /// `$(...),*`
    Repeated {
        inner: Vec<Piece>,
        separator: Vec<TokenTree>,
        is_at_most_once: bool,
    },
}

/// What a pattern has matched.
#[derive(Default)]
struct Matched {
    variables: BTreeMap<String, Vec<TokenTree>>,
    /// For each repetition, the names of its variables, and what each turn matched.
    repetitions: Vec<(Vec<String>, Vec<Matched>)>,
}

/// How many more tokens may be looked at or written. Once it is spent, nothing expands.
pub struct Budget(pub usize);

impl Budget {
    fn spend(&mut self, tokens: usize) -> Option<()> {
        let left = self.0.checked_sub(tokens + 1);
        self.0 = left.unwrap_or(0);
        left.map(drop)
    }
}

impl Rules {
    /// From `(pattern) => { body }; ...`.
    pub fn new(definition: TokenStream) -> Self {
        let groups = definition.into_iter().filter_map(|token| match token {
            TokenTree::Group(group) => Some(group.stream()),
            _ => None,
        });
        let groups = Vec::from_iter(groups);
        Self(groups.chunks_exact(2).map(|rule| [pieces(&rule[0], true), pieces(&rule[1], false)]).collect())
    }

    /// What the definition itself writes gets `span`, which is that of the use.
    pub fn expand(&self, input: TokenStream, span: Span, budget: &mut Budget) -> Option<TokenStream> {
        let input = Vec::from_iter(input);
        for [pattern, body] in &self.0 {
            let mut matched = Matched::default();
            if matched.take(pattern, &input, budget).is_some_and(<[_]>::is_empty) {
                return Some(write(body, &[&matched], span, budget)?.into_iter().collect());
            }
        }
        None
    }
}

fn pieces(tokens: &TokenStream, is_pattern: bool) -> Vec<Piece> {
    let (mut found, mut tokens) = (Vec::new(), tokens.clone().into_iter().peekable());
    while let Some(token) = tokens.next() {
        let is_marked = sign(&token) == Some('$');
        found.push(match if is_marked { tokens.next().unwrap_or(token) } else { token } {
            TokenTree::Ident(name) if is_marked && name != "crate" => {
                let kind = if is_pattern { tokens.nth(1) } else { None };
                Piece::Variable(name.to_string(), kind.map(|kind| kind.to_string()).unwrap_or_default())
            }
            TokenTree::Group(group) if is_marked => {
                let is_count = |token: &TokenTree| matches!(sign(token), Some('*' | '+' | '?'));
                let separator = std::iter::from_fn(|| tokens.next_if(|token| !is_count(token))).collect();
                let is_at_most_once = tokens.next().as_ref().and_then(sign) == Some('?');
                Piece::Repeated { inner: pieces(&group.stream(), is_pattern), separator, is_at_most_once }
            }
            TokenTree::Group(group) => Piece::Group(group.delimiter(), pieces(&group.stream(), is_pattern)),
            other => Piece::Token(other),
        });
    }
    found
}

fn sign(token: &TokenTree) -> Option<char> {
    if let TokenTree::Punct(punct) = token { Some(punct.as_char()) } else { None }
}

fn variables(pieces: &[Piece]) -> Vec<String> {
    let of_piece = |piece: &Piece| match piece {
        Piece::Token(_) => Vec::new(),
        Piece::Variable(name, _) => vec![name.clone()],
        Piece::Group(_, inner) | Piece::Repeated { inner, .. } => variables(inner),
    };
    pieces.iter().flat_map(of_piece).collect()
}

/// What follows `expected` at the start of `input`.
fn after<'i>(expected: &[TokenTree], input: &'i [TokenTree]) -> Option<&'i [TokenTree]> {
    let (start, rest) = input.split_at_checked(expected.len())?;
    let is_same = |(one, other): (&TokenTree, &TokenTree)| {
        !matches!(one, TokenTree::Group(_)) && one.to_string() == other.to_string()
    };
    if start.iter().zip(expected).all(is_same) { Some(rest) } else { None }
}

impl Matched {
    /// Matches the start of `input`, and gives the rest. A repetition takes all that it can.
    fn take<'i>(
        &mut self,
        pattern: &[Piece],
        mut input: &'i [TokenTree],
        budget: &mut Budget,
    ) -> Option<&'i [TokenTree]> {
        for piece in pattern {
            budget.spend(0)?;
            input = match piece {
                Piece::Token(token) => after(std::slice::from_ref(token), input)?,
                Piece::Group(delimiter, inner) => {
                    let (TokenTree::Group(group), rest) = input.split_first()? else { return None };
                    let inside = Vec::from_iter(group.stream());
                    budget.spend(inside.len())?;
                    if group.delimiter() != *delimiter || !self.take(inner, &inside, budget)?.is_empty() {
                        return None;
                    }
                    rest
                }
                Piece::Variable(name, kind) => {
                    let (own, rest) = input.split_at_checked(fragment_length(kind, input, budget)?)?;
                    self.variables.insert(name.clone(), own.to_vec());
                    rest
                }
                Piece::Repeated { inner, separator, is_at_most_once } => {
                    let mut turns = Vec::new();
                    while let Some(start) =
                        if turns.is_empty() { Some(input) } else { after(separator, input) }
                    {
                        let mut turn = Self::default();
                        let Some(rest) =
                            turn.take(inner, start, budget).filter(|rest| rest.len() < start.len())
                        else {
                            break;
                        };
                        turns.push(turn);
                        input = rest;
                        if *is_at_most_once {
                            break;
                        }
                    }
                    self.repetitions.push((variables(inner), turns));
                    input
                }
            };
        }
        Some(input)
    }
}

/// How many tokens at the start of `input` are an `expr`, a `ty` or the like.
fn fragment_length(kind: &str, input: &[TokenTree], budget: &mut Budget) -> Option<usize> {
    fn length<T>(input: &[TokenTree], parse: fn(ParseStream<'_>) -> syn::Result<T>) -> Option<usize> {
        let rest = |stream: ParseStream<'_>| parse(stream).and_then(|_| stream.parse::<TokenStream>());
        input.len().checked_sub(rest.parse2(input.iter().cloned().collect()).ok()?.into_iter().count())
    }
    match (kind, input.first()) {
        ("tt", Some(_)) | ("ident", Some(TokenTree::Ident(_))) | ("block", Some(TokenTree::Group(_))) => {
            return Some(1);
        }
        _ => budget.spend(input.iter().map(size).sum())?,
    }
    match kind {
        "expr" => length(input, syn::Expr::parse),
        "item" => length(input, syn::Item::parse),
        "lifetime" => length(input, syn::Lifetime::parse),
        "literal" => length(input, syn::Lit::parse),
        "meta" => length(input, syn::Meta::parse),
        "pat" => length(input, syn::Pat::parse_multi_with_leading_vert),
        "pat_param" => length(input, syn::Pat::parse_single),
        "path" => length(input, syn::Path::parse),
        "ty" => length(input, syn::Type::parse),
        "vis" => length(input, syn::Visibility::parse),
        _ => None,
    }
}

/// How many tokens it is, with those inside it.
fn size(token: &TokenTree) -> usize {
    match token {
        TokenTree::Group(group) => 1 + group.stream().into_iter().map(|inner| size(&inner)).sum::<usize>(),
        _ => 1,
    }
}

/// `turns` has what the whole pattern matched, and then the current turn of each repetition around `body`.
fn write(body: &[Piece], turns: &[&Matched], span: Span, budget: &mut Budget) -> Option<Vec<TokenTree>> {
    let mut written = Vec::new();
    let placed = |mut token: TokenTree| {
        token.set_span(span);
        token
    };
    for piece in body {
        budget.spend(0)?;
        match piece {
            Piece::Token(token) => written.push(placed(token.clone())),
            Piece::Group(delimiter, inner) => {
                let inside = write(inner, turns, span, budget)?.into_iter().collect();
                written.push(placed(Group::new(*delimiter, inside).into()));
            }
            Piece::Variable(name, _) => {
                let value = turns.iter().rev().find_map(|turn| turn.variables.get(name))?;
                budget.spend(value.iter().map(size).sum())?;
                written.extend_from_slice(value);
            }
            Piece::Repeated { inner, separator, .. } => {
                let used = variables(inner);
                let is_open = |name: &String| used.contains(name) && !is_entered(turns, name);
                let all = turns.iter().flat_map(|turn| &turn.repetitions);
                let driving =
                    all.filter(|(names, own)| names.iter().any(is_open) && !has_entered(turns, own));
                let driving: Vec<&Vec<Matched>> = driving.map(|(_, own)| own).collect();
                for at in 0..driving.iter().map(|own| own.len()).min()? {
                    budget.spend(used.len())?;
                    written.extend(separator.iter().filter(|_| at > 0).cloned().map(placed));
                    let deeper =
                        Vec::from_iter(turns.iter().copied().chain(driving.iter().map(|own| &own[at])));
                    written.extend(write(inner, &deeper, span, budget)?);
                }
            }
        }
    }
    Some(written)
}

/// Whether a variable has one value here, and so repeats no further.
fn is_entered(turns: &[&Matched], name: &str) -> bool {
    turns.iter().any(|turn| turn.variables.contains_key(name))
}

/// Whether one of a repetition's turns is among the current ones.
fn has_entered(turns: &[&Matched], repetition: &[Matched]) -> bool {
    turns.iter().any(|turn| repetition.as_ptr_range().contains(&std::ptr::from_ref(*turn)))
}

/// What the `paste!` macro writes: `[<set_ name>]` becomes `set_name`. `None` with a modifier such as `:upper`.
pub fn pasted(tokens: TokenStream) -> Option<TokenStream> {
    let of_token = |token: TokenTree| {
        let TokenTree::Group(group) = token else { return Some(token) };
        match &Vec::from_iter(group.stream())[..] {
            [open, parts @ .., close]
                if group.delimiter() == Delimiter::Bracket
                    && (sign(open), sign(close)) == (Some('<'), Some('>')) =>
            {
                let name: String = parts.iter().map(|part| part.to_string().replace('"', "")).collect();
                let mut name = syn::parse_str::<Ident>(&name).ok()?;
                name.set_span(group.span());
                Some(name.into())
            }
            _ => {
                let mut whole = Group::new(group.delimiter(), pasted(group.stream())?);
                whole.set_span(group.span());
                Some(whole.into())
            }
        }
    };
    tokens.into_iter().map(of_token).collect()
}
