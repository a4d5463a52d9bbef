//! Functions that are bound in C++ and have no one signature: they are overloaded, or their parameters are out of sight.
//!
//! A stub's overloads only describe a function. These are all that it accepts, so a call that fits none is a break.

use super::catalogue::api;
use super::difference::Difference;
use super::object::{Pair, overloads};
use super::signature::{self, Call, Event, ParamChange};
use crate::surface::api::Object;
use crate::surface::{Kind, Signature, cpp};

/// With more pairs of an old and a new form than this, only the forms that are kept as they were are matched.
const MAX_PAIRS: usize = 10_000;

impl Pair<'_> {
    /// Whether [`Self::bound_forms`] is the way to compare the two.
    pub(super) fn has_bound_forms(&self) -> bool {
        let sides = [self.old, self.new];
        self.old.origin == self.new.origin
            && sides.iter().any(|side| side.signature.is_none())
            && sides.iter().all(|side| side.signature.is_some() || is_bound_in_forms(side))
    }

    pub(super) fn bound_forms(&self) -> Vec<Difference> {
        let (before, after) = (forms(self.old), forms(self.new));
        let may_match = before.len() * after.len() <= MAX_PAIRS;
        let mut found = Vec::new();
        // Nothing was known of a form that was out of sight, so nothing can be missed of it.
        for old in before.iter().filter(|old| !is_unseen(old) && !after.contains(old)) {
            match if may_match { self.breaks_of(old, &after) } else { None } {
                Some(breaks) => found.extend(breaks),
                None => {
                    let message = "what it accepts has changed, and cannot be worked out from source";
                    let difference = self.difference(api::SIGNATURE_UNVERIFIED, message);
                    found.push(Difference { content: overloads(self.new), ..difference });
                    break;
                }
            }
        }
        found
    }

    /// What breaks for the callers of one old form, by the new one that is nearest to it. `None` if that is unknown.
    fn breaks_of(&self, old: &Signature, after: &[&Signature]) -> Option<Vec<Difference>> {
        let breaks = |new| {
            let mut changes = signature::compare(old, new, self.convention);
            changes.retain(|change| change.breaks() || is_of_a_default(change));
            (new, changes)
        };
        let nearest =
            after.iter().copied().filter(|new| !is_unseen(new)).map(breaks).min_by_key(|(_, changes)| {
                (changes.iter().filter(|change| !is_of_a_default(change)).count(), changes.len())
            });
        let is_kept = nearest.as_ref().is_some_and(|(_, changes)| changes.is_empty());
        if !is_kept && after.iter().any(|new| is_unseen(new)) {
            // Only the number of its arguments has gone out of sight, as when a lambda becomes a named function.
            let is_plain =
                old.params.iter().all(|param| param.kind == Kind::PositionalOnly && param.default.is_none());
            return if is_plain { Some(Vec::new()) } else { None };
        }
        let (new, changes) = nearest?;
        let fits_another = |change: &ParamChange| {
            let call = Call::broken_by(change, [old, new]);
            !is_of_a_default(change) && !call.fits(new) && after.iter().any(|other| call.fits(other))
        };
        if changes.iter().any(fits_another) {
            return None;
        }
        Some(changes.into_iter().map(|change| self.of_param(change, [old, new])).collect())
    }
}

/// Whether all that it has is one form whose parameters are out of sight, which is no overload to its callers.
pub(super) fn is_out_of_sight(object: &Object) -> bool {
    is_bound_in_forms(object) && matches!(&object.overloads[..], [(only, _)] if is_unseen(only))
}

fn is_bound_in_forms(object: &Object) -> bool {
    object.signature.is_none() && !object.overloads.is_empty() && cpp::is_source(&object.site.path)
}

fn forms(object: &Object) -> Vec<&Signature> {
    match &object.signature {
        Some(own) => vec![own],
        None => object.overloads.iter().map(|(form, _)| form).collect(),
    }
}

/// A binding's reader gives `(*args, **kwargs)` for it.
fn is_unseen(form: &Signature) -> bool {
    form.params.iter().map(|param| param.kind).eq([Kind::VarPositional, Kind::VarKeyword])
}

fn is_of_a_default(change: &ParamChange) -> bool {
    matches!(change.event, Event::DefaultChanged | Event::DefaultUnknown | Event::DefaultMadeNone)
}
