//! When the status is set to pending ahead of the verdict, so that a crash cannot leave an old success.
//!
//! A sweep does so only to take a success away, since it has no writes to spare.

use crate::bot::occasion::Occasion;
use crate::bot::record::Record;
use crate::bot::status::Slot;
use crate::forge::{State, Status};

/// Once the pull requests have been read, and before anything is fetched.
pub(in crate::bot) fn opens_for_state(slot: &Slot, now: &Record, occasion: Occasion) -> bool {
    slot.record_like(now).is_none() && (slot.is_green() || matches!(occasion, Occasion::Event))
}

/// Once the policy has been read. `rules` is `None` if that failed.
pub(in crate::bot) fn opens_for_rules(
    slot: &Slot,
    now: &Record,
    rules: Option<&str>,
    occasion: Occasion,
) -> bool {
    let recorded = slot.record_like(now);
    let old_rules = recorded.as_ref().and_then(Record::rules);
    let is_at_stake = match occasion {
        Occasion::Event => slot.is_green() || old_rules.is_some(),
        Occasion::Sweep(visit) => slot.is_green() && !visit.keeps_status,
    };
    is_at_stake && old_rules != rules
}

/// Once the verdict is known, and before any comment is written. Posting also tells us our own name, which must be
/// sure by then: a status that says something else may be anybody's.
pub(in crate::bot) fn opens_for_verdict(slot: &Slot, verdict: &Status, knows_own_name: bool) -> bool {
    let standing =
        slot.standing.as_ref().map(|standing| (standing.status.state, &standing.status.description));
    let loses_green = slot.is_green() && verdict.state != State::Success;
    standing != Some((verdict.state, &verdict.description)) && (loses_green || !knows_own_name)
}
