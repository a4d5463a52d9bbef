//! A call that a signature accepts, to show what a change to it breaks.

use std::fmt;

use rustc_hash::FxHashSet;

use super::{Event, ParamChange};
use crate::surface::{Kind, Param, Signature};

/// Its arguments are named after the parameters that they are for: `(x, upper=...)`.
pub struct Call<'a> {
    arguments: Vec<(&'a Param, Passing<'a>)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Passing<'a> {
    /// For `*args` and `**kwargs`, with at least one item.
    Position,
    Keyword(&'a str),
}

impl<'a> Call<'a> {
    /// With the required arguments alone.
    pub fn plain(signature: &'a Signature) -> Self {
        Self::new(signature, None)
    }

    /// One that `old` accepts and the change affects. Where it can, one that `new` refuses.
    pub fn broken_by(change: &'a ParamChange, [old, new]: [&'a Signature; 2]) -> Self {
        let Some(param) = &change.old else { return Self::plain(old) };
        let by_name = Passing::Keyword(&param.name);
        let has_lost_its_keyword = change.new.as_ref().is_some_and(|new| !new.kind.by_keyword());
        let ways = match &change.event {
            Event::AliasRemoved(alias) => vec![Passing::Keyword(alias)],
            Event::Renamed => vec![by_name],
            Event::Narrowed if has_lost_its_keyword => vec![by_name],
            Event::Removed if param.kind == Kind::PositionalOrKeyword => vec![by_name, Passing::Position],
            Event::Retyped if param.is_required() && param.kind.by_position() => Vec::new(),
            Event::Removed | Event::Retyped if param.kind.by_keyword() => vec![by_name],
            Event::Removed | Event::Moved(_) | Event::Narrowed => vec![Passing::Position],
            _ => Vec::new(),
        };
        let calls = ways.into_iter().map(|way| Self::new(old, Some((param, way))));
        calls.min_by_key(|call| call.fits(new)).unwrap_or_else(|| Self::plain(old))
    }

    /// The required arguments, and one more in the given way.
    fn new(signature: &'a Signature, also: Option<(&Param, Passing<'a>)>) -> Self {
        let wanted =
            also.and_then(|(wanted, _)| signature.params.iter().position(|param| param.name == wanted.name));
        let by_position = matches!(also, Some((param, Passing::Position)) if param.kind != Kind::VarKeyword);
        let passing = |at: usize, param: &'a Param| match also {
            Some((_, way)) if Some(at) == wanted => Some(way),
            _ if by_position && Some(at) < wanted => Some(Passing::Position),
            _ if !param.is_required() => None,
            _ if param.kind.by_position() && (by_position || wanted.is_none_or(|wanted| at < wanted)) => {
                Some(Passing::Position)
            }
            _ => Some(Passing::Keyword(&param.name)),
        };
        let params = signature.params.iter().enumerate();
        Self { arguments: params.filter_map(|(at, param)| Some((param, passing(at, param)?))).collect() }
    }

    /// Whether Python would bind it to these parameters.
    pub fn fits(&self, signature: &Signature) -> bool {
        let mut places = signature.params.iter().filter(|param| param.kind.by_position());
        let mut given = FxHashSet::default();
        for (own, way) in &self.arguments {
            let (param, rest) = match way {
                Passing::Position if own.kind == Kind::VarKeyword => (None, Kind::VarKeyword),
                Passing::Position => (places.next(), Kind::VarPositional),
                Passing::Keyword(keyword) => {
                    let takes_it = |param: &&Param| {
                        param.kind.by_keyword() && param.keywords().any(|one| one == *keyword)
                    };
                    (signature.params.iter().find(takes_it), Kind::VarKeyword)
                }
            };
            match param {
                Some(param) if given.insert(param.name.as_str()) => {}
                None if signature.has(rest) => {}
                _ => return false,
            }
        }
        signature.params.iter().all(|param| !param.is_required() || given.contains(param.name.as_str()))
    }
}

impl fmt::Display for Call<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let show = |(param, way): &(&Param, Passing<'_>)| match way {
            Passing::Position => param.starred(),
            Passing::Keyword(keyword) => format!("{keyword}=..."),
        };
        write!(f, "({})", self.arguments.iter().map(show).collect::<Vec<_>>().join(", "))
    }
}
