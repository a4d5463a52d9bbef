//! The changes to what a function or a constructor takes, behind `*args`, `**kwargs` and decorators too.

use std::borrow::Cow;

use super::passing;
use super::signature::{self, Call, Convention, Event, ParamChange};
use crate::surface::api::{Accepted, Object, Sight};
use crate::surface::{Kind, Param, Signature, Value};

/// Some changes, and the two signatures that they are between.
pub(super) struct Changes {
    pub signatures: [Signature; 2],
    pub changes: Vec<ParamChange>,
}

/// One revision of the function.
struct Side<'a> {
    written: Signature,
    accepted: Cow<'a, Accepted>,
}

pub(super) fn compare(old: &Object, new: &Object, convention: Convention) -> Vec<Changes> {
    let [before, after] = [old, new].map(Side::of);
    let mut written = between(before.written.clone(), after.written.clone(), convention);
    if old.accepted.is_none() && new.accepted.is_none() {
        return vec![written];
    }
    // What callers gain is told by the header. What they lose is told by all that a call must fit.
    written.changes.retain(|change| !change.breaks());
    let mut whole = between(before.promised(&after), after.kept_from(&before), convention);
    whole.changes.retain(|change| change.breaks() && counts(change, &before, &after));
    let by_new = of_new(&before, &after, &whole, convention);
    [written, whole].into_iter().chain(by_new).collect()
}

/// Whether only a name, or a base that is out of sight, says that the change matters.
pub(super) fn is_guessed(change: &ParamChange, objects: [&Object; 2]) -> bool {
    let params = [&change.old, &change.new].into_iter().zip(objects);
    let mut guesses = params.filter_map(|(param, object)| {
        Some(object.accepted.as_ref()?.guessed.contains(&param.as_ref()?.name))
    });
    guesses.any(|is_guessed| is_guessed)
}

fn between(old: Signature, new: Signature, convention: Convention) -> Changes {
    Changes { changes: signature::compare(&old, &new, convention), signatures: [old, new] }
}

impl<'a> Side<'a> {
    fn of(object: &'a Object) -> Self {
        let written =
            object.signature.as_ref().map(|own| passing::by_convention(own).into_owned()).unwrap_or_default();
        let exactly = || Cow::Owned(Accepted::exactly(written.clone()));
        Self { accepted: object.accepted.as_deref().map_or_else(exactly, Cow::Borrowed), written }
    }

    fn is_hidden(&self, param: &Param) -> bool {
        !self
            .written
            .params
            .iter()
            .any(|own| own.name == param.name && own.kind.is_variadic() == param.kind.is_variadic())
    }

    /// What callers could rely on at base, as far as head can be held to it.
    fn promised(&self, new: &Self) -> Signature {
        let mut signature = self.offered(new);
        // The keyword may now be read wherever `kwargs` goes.
        let has_gone_into_body =
            new.accepted.sight == Sight::EndsInBody && self.accepted.sight != Sight::EndsInBody;
        signature.params.retain(|param| {
            let is_listed = new
                .accepted
                .signature
                .params
                .iter()
                .any(|other| other.keywords().any(|name| name == param.name));
            let is_excused = param.name.starts_with('_')
                || has_gone_into_body
                || new.accepted.tolerated.contains(&param.name);
            !(param.kind == Kind::KeywordOnly && self.is_hidden(param) && !is_listed && is_excused)
        });
        signature
    }

    /// What head is seen to take. Where `*args` cannot be followed, a keyword behind `**kwargs` does not show what
    /// becomes of a parameter's position.
    fn kept_from(&self, old: &Self) -> Signature {
        let mut signature = self.offered(old);
        if signature.has(Kind::VarPositional) {
            let had_a_position =
                |name: &str| old.accepted.signature.get(name).is_some_and(|param| param.kind.by_position());
            let is_doubtful = |param: &mut Param| {
                param.kind == Kind::KeywordOnly && self.is_hidden(param) && had_a_position(&param.name)
            };
            if signature.params.extract_if(.., is_doubtful).count() > 0 && !signature.has(Kind::VarKeyword) {
                signature.params.extend(
                    self.written.params.iter().filter(|param| param.kind == Kind::VarKeyword).cloned(),
                );
            }
        }
        signature
    }

    /// Where both sides have a grace period for positions, the keywords are taken to be free to move.
    fn offered(&self, other: &Self) -> Signature {
        let mut signature = passing::by_convention(&self.accepted.signature).into_owned();
        if self.accepted.takes_keywords_by_position
            && !other.accepted.takes_keywords_by_position
            && !signature.has(Kind::VarPositional)
        {
            let is_own_keyword =
                |param: &&mut Param| param.kind == Kind::KeywordOnly && !self.is_hidden(param);
            signature
                .params
                .iter_mut()
                .filter(is_own_keyword)
                .for_each(|param| param.kind = Kind::PositionalOrKeyword);
        }
        signature
    }
}

/// Whether a break is evident. One about a hidden parameter may only show that less of it can be seen.
fn counts(change: &ParamChange, old: &Side<'_>, new: &Side<'_>) -> bool {
    let was_hidden = change.old.as_ref().is_some_and(|param| old.is_hidden(param));
    let is_hidden = change.new.as_ref().is_some_and(|param| new.is_hidden(param));
    match (&change.event, &change.old) {
        (Event::Removed, Some(param)) if param.kind.is_variadic() => {
            !new.written.has(param.kind) && old.written.has(param.kind)
        }
        _ if !was_hidden && !is_hidden => true,
        (Event::AddedRequired, _) => old.accepted.sight == Sight::Whole || !new.accepted.guessed.is_empty(),
        (Event::MadeRequired, Some(param)) => {
            !was_hidden || param.default.as_ref().is_some_and(|default| !default.is_unknown())
        }
        (Event::DefaultChanged, _) => [&change.old, &change.new].into_iter().all(|param| {
            let value = param.as_ref().and_then(|param| Some(&param.default.as_ref()?.value));
            value.is_some_and(|value| value.is_literal() && *value != Value::None)
        }),
        (Event::DefaultMadeNone | Event::DefaultUnknown, _) => false,
        _ => true,
    }
}

/// The calls that `__init__` still takes, and that `__new__` no longer does.
fn of_new(old: &Side<'_>, new: &Side<'_>, known: &Changes, convention: Convention) -> Option<Changes> {
    let (had_one, after) = (old.accepted.by_new.as_ref(), new.accepted.by_new.as_ref()?);
    let mut found = between(had_one.unwrap_or(&old.accepted.signature).clone(), after.clone(), convention);
    found.changes.retain(|change| {
        let is_about_a_default =
            matches!(change.event, Event::DefaultChanged | Event::DefaultMadeNone | Event::DefaultUnknown);
        let still_fits = Call::broken_by(change, [&found.signatures[0], after]).fits(after);
        let is_known = known.changes.iter().any(|known| known.message() == change.message());
        change.breaks() && !is_known && if is_about_a_default { had_one.is_some() } else { !still_fits }
    });
    Some(found)
}
