//! How much of the forge's hourly quota a sweep may spend. The rest is kept for events, and for other workflows.

use crate::bot::Bot;
use crate::forge::{Forge, Quota};

/// One part in so many of the quota is kept.
const RESERVE: usize = 5;
/// GitHub allows 500 writes an hour, and tells of that limit only once it is reached.
const MAX_WRITES: usize = 400;
/// The requests and writes of a round that has comments to post, and the requests of a glance.
const ROUND_REQUESTS: usize = 15;
const ROUND_WRITES: usize = 4;
const GLANCE_REQUESTS: usize = 3;

/// What is left to spend. `None` where the forge has no quota.
pub(super) struct Budget(Option<Left>);

struct Left {
    requests: usize,
    writes: usize,
}

impl Budget {
    pub fn affords_a_round(&self) -> bool {
        self.affords_comments_on(1)
    }

    pub fn affords_comments_on(&self, pulls: usize) -> bool {
        self.0
            .as_ref()
            .is_none_or(|left| left.requests >= pulls * ROUND_REQUESTS && left.writes >= pulls * ROUND_WRITES)
    }

    /// A survey does not tell the quota, so it is unknown until the first other request.
    pub fn is_known(&self) -> bool {
        self.0.is_some()
    }

    /// Whether half of what an earlier budget had is gone.
    pub fn is_half_of(&self, earlier: &Self) -> bool {
        self.0
            .as_ref()
            .zip(earlier.0.as_ref())
            .is_some_and(|(now, then)| now.requests < then.requests.div_ceil(2) || now.requests == 0)
    }

    /// How many pull requests may be read one by one, with half of the requests.
    pub fn affordable_glances(&self) -> Option<usize> {
        self.0.as_ref().map(|left| left.requests / 2 / GLANCE_REQUESTS)
    }
}

impl<F: Forge> Bot<'_, F> {
    pub(super) fn budget(&self) -> Budget {
        Budget(self.forge.quota().map(|Quota { limit, remaining }| Left {
            requests: remaining.saturating_sub(limit / RESERVE),
            writes: MAX_WRITES.saturating_sub(self.poster.count()),
        }))
    }
}
