//! The one comparer of signatures, for operators and Python functions alike.

mod call;
mod words;

use rustc_hash::FxHashMap;

pub(super) use call::Call;

use crate::surface::api::last_part;
use crate::surface::{Default, Form, Kind, Param, Signature, Value};

/// Each finding holds both whole signatures, so those past this many add nothing but size.
const MAX_OF_A_KIND: usize = 64;

/// What happened to one parameter.
#[derive(Debug, Clone, PartialEq)]
pub struct ParamChange {
    pub event: Event,
    pub old: Option<Param>,
    pub new: Option<Param>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Event {
    Removed,
    /// Removed, but `*args` or `**kwargs` takes whatever was passed for it. With how many more went the same way.
    Absorbed(usize),
    Renamed,
    /// With how many more parameters moved too.
    Moved(usize),
    Added,
    AddedRequired,
    MadeRequired,
    MadeOptional,
    Narrowed,
    Widened,
    AliasRemoved(String),
    AliasAdded(String),
    DefaultChanged,
    DefaultMadeNone,
    /// One of the two defaults is out of sight.
    DefaultUnknown,
    Retyped,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Convention {
    Plain,
    /// New parameters go before a trailing `name=None`, which nobody passes by position.
    TrailingName,
}

pub(super) fn compare(old: &Signature, new: &Signature, convention: Convention) -> Vec<ParamChange> {
    if old == new {
        return Vec::new();
    }
    let successors = successors(old, new);
    let mut changes = Vec::new();
    for (at, (before, successor)) in old.params.iter().zip(&successors).enumerate() {
        let after = successor.map(|to| &new.params[to]);
        let events = after.map_or_else(|| vec![loss(at, before, new)], |after| events(before, after));
        // An alias may have become a parameter of its own.
        let is_lost = |event: &Event| !matches!(event, Event::AliasRemoved(alias) if new.get(alias).is_some_and(|own| own.kind.by_keyword()));
        changes.extend(events.into_iter().filter(is_lost).map(|event| ParamChange {
            event,
            old: Some(before.clone()),
            new: after.cloned(),
        }));
    }
    let absorbed: Vec<_> = changes.extract_if(.., |change| change.event == Event::Absorbed(0)).collect();
    changes.extend(
        absorbed
            .first()
            .map(|first| ParamChange { event: Event::Absorbed(absorbed.len() - 1), ..first.clone() }),
    );
    let mut is_new = vec![true; new.params.len()];
    successors.iter().flatten().for_each(|&to| is_new[to] = false);
    for (after, _) in new.params.iter().zip(&is_new).filter(|(_, is_new)| **is_new) {
        changes.push(ParamChange {
            event: if after.is_required() { Event::AddedRequired } else { Event::Added },
            old: None,
            new: Some(after.clone()),
        });
    }
    changes.extend(moves(old, new, &successors, &is_new, convention));
    let mut counts: FxHashMap<_, usize> = FxHashMap::default();
    changes.retain(|change| {
        *counts.entry(std::mem::discriminant(&change.event)).and_modify(|count| *count += 1).or_insert(1)
            <= MAX_OF_A_KIND
    });
    changes
}

/// For each old parameter, the new one that takes its place.
fn successors(old: &Signature, new: &Signature) -> Vec<Option<usize>> {
    let named = || new.params.iter().enumerate().filter(|(_, param)| !param.kind.is_variadic());
    let by_keyword: FxHashMap<&str, usize> =
        named().flat_map(|(at, param)| param.keywords().map(move |keyword| (keyword, at))).collect();
    let (mut successors, mut taken) = (vec![None; old.params.len()], vec![false; new.params.len()]);
    let mut assign = |choose: &dyn Fn(usize, &Param) -> Option<usize>| {
        for (at, param) in old.params.iter().enumerate() {
            if successors[at].is_none()
                && let Some(to) = choose(at, param).filter(|&to| !taken[to])
            {
                (successors[at], taken[to]) = (Some(to), true);
            }
        }
    };
    assign(&|_, param| match param.kind.is_variadic() {
        true => new.params.iter().position(|other| other.kind == param.kind),
        false => by_keyword.get(param.name.as_str()).copied(),
    });
    assign(&|_, param| param.aliases.iter().find_map(|alias| by_keyword.get(alias.as_str()).copied()));
    assign(&|at, param| {
        new.params.get(at).filter(|other| param.kind.by_position() && other.kind.by_position()).map(|_| at)
    });
    // A keyword has no position to go by, so it must be the same in all but its name.
    assign(&|at, param| {
        let is_alike = |other: &&Param| {
            other.kind == param.kind && other.default == param.default && other.ty == param.ty
        };
        new.params.get(at).filter(|other| param.kind == Kind::KeywordOnly && is_alike(other)).map(|_| at)
    });
    successors
}

fn loss(at: usize, param: &Param, new: &Signature) -> Event {
    let by_position = new
        .params
        .iter()
        .position(|other| other.kind == Kind::VarPositional)
        .is_some_and(|start| start <= at);
    let absorbed =
        (by_position || !param.kind.by_position()) && (new.has(Kind::VarKeyword) || !param.kind.by_keyword());
    if absorbed && !param.kind.is_variadic() { Event::Absorbed(0) } else { Event::Removed }
}

fn events(old: &Param, new: &Param) -> Vec<Event> {
    let mut events = Vec::new();
    if (old.kind.by_position() && !new.kind.by_position())
        || (old.kind.by_keyword() && !new.kind.by_keyword())
    {
        events.push(Event::Narrowed);
    } else if old.kind != new.kind {
        events.push(Event::Widened);
    }
    if old.kind.by_keyword() && new.kind.by_keyword() {
        let lost = old.keywords().filter(|keyword| !new.keywords().any(|kept| kept == *keyword));
        events.extend(lost.map(|keyword| {
            if keyword == old.name { Event::Renamed } else { Event::AliasRemoved(keyword.to_owned()) }
        }));
        let is_renamed = events.contains(&Event::Renamed);
        let gained = new.keywords().filter(|keyword| {
            !(old.keywords().any(|had| had == *keyword) || (is_renamed && *keyword == new.name))
        });
        events.extend(gained.map(|keyword| Event::AliasAdded(keyword.to_owned())));
    }
    events.extend(match (&old.default, &new.default) {
        (Some(_), None) => Some(Event::MadeRequired),
        (None, Some(_)) => Some(Event::MadeOptional),
        (Some(old), Some(new)) => default_event(old, new),
        _ => None,
    });
    events.extend((old.ty != new.ty).then_some(Event::Retyped));
    events
}

fn default_event(old: &Default, new: &Default) -> Option<Event> {
    if old.value == new.value {
        // The body's own default counts where it is a plain value on both sides. Any other is a matter for the body.
        let (before, after) = old.replaced_by.as_ref().zip(new.replaced_by.as_ref())?;
        return if before != after && before.is_literal() && after.is_literal() {
            Some(Event::DefaultChanged)
        } else {
            None
        };
    }
    // What moves from the body into the header is made once for all calls, and no longer for each.
    let is_made_once = new.replaced_by.is_none()
        && matches!(new.value, Value::List(_) | Value::Map(_) | Value::Computed(Form::Call(_), _));
    if old.in_effect() == new.in_effect() && !is_made_once {
        return None;
    }
    Some(match &new.value {
        Value::None => Event::DefaultMadeNone,
        _ if may_be_equal(&old.value, &new.value) => Event::DefaultUnknown,
        _ => Event::DefaultChanged,
    })
}

/// Whether two values differ only where one of them is out of sight.
fn may_be_equal(old: &Value, new: &Value) -> bool {
    let all = |old: &[Value], new: &[Value]| {
        old.len() == new.len() && old.iter().zip(new).all(|(old, new)| may_be_equal(old, new))
    };
    match (old, new) {
        // `numpy.float32` is not `numpy.float64`, but it may be `jax.numpy.float32`.
        (Value::Unknown(old), Value::Unknown(new)) => last_part(old) == last_part(new),
        (Value::Unknown(_) | Value::Native(_), _) | (_, Value::Unknown(_) | Value::Native(_)) => true,
        (Value::List(old), Value::List(new)) => all(old, new),
        (Value::Computed(old_form, old), Value::Computed(new_form, new)) => {
            old_form == new_form && all(old, new)
        }
        _ => old == new,
    }
}

/// One change for all that moved. A shift that a removed or newly required parameter causes is that one's break.
fn moves(
    old: &Signature,
    new: &Signature,
    successors: &[Option<usize>],
    is_new: &[bool],
    convention: Convention,
) -> Option<ParamChange> {
    let has_position = |param: &Param| param.kind.by_position() || param.kind == Kind::VarPositional;
    let last = old.params.iter().rposition(has_position);
    let is_trailing_name = |at: usize| {
        let is_name = old.params[at].name == "name"
            && old.params[at].default.as_ref().is_some_and(|default| default.value == Value::None);
        convention == Convention::TrailingName && Some(at) == last && is_name
    };
    // Such as the `_cache: dict = field(...)` of a dataclass, which is not for callers to pass.
    let is_private = |at: usize| {
        let param = &old.params[at];
        param.name.starts_with('_') && param.kind == Kind::PositionalOrKeyword && param.default.is_some()
    };
    let kept = successors.iter().enumerate().filter_map(|(at, to)| Some((at, (*to)?)));
    let kept: Vec<(usize, usize)> = kept
        .filter(|&(at, to)| {
            has_position(&old.params[at])
                && has_position(&new.params[to])
                && !is_trailing_name(at)
                && !is_private(at)
        })
        .collect();
    let moved: Vec<&(usize, usize)> = kept.iter().filter(|(at, to)| at != to).collect();
    let (&(at, to), furthest) = (*moved.first()?, moved.iter().map(|(_, to)| *to).max()?);
    let in_order = kept.is_sorted_by_key(|(_, to)| to);
    let optional_inserted = (0..furthest).any(|at| is_new[at] && !new.params[at].is_required());
    let is_explained = (0..new.params.len()).any(|at| is_new[at] && new.params[at].is_required())
        || moved.iter().all(|(at, to)| to < at);
    (!in_order || optional_inserted || !is_explained).then(|| ParamChange {
        event: Event::Moved(moved.len() - 1),
        old: Some(old.params[at].clone()),
        new: Some(new.params[to].clone()),
    })
}

impl ParamChange {
    /// Whether a call that worked can stop working, types aside.
    pub fn breaks(&self) -> bool {
        use Event::{Added, AliasAdded, MadeOptional, Retyped, Widened};
        !matches!(self.event, Added | MadeOptional | Widened | AliasAdded(_) | Retyped)
    }
}
