//! What an approval of one layer of a stack was given on. Its reviewer saw what the layer added to the branch below,
//! and that branch is the author's to rewrite.

use jiff::Timestamp;
use serde::Deserialize;

use super::timeline::Timeline;
use super::{GitHub, wire};
use crate::forge::failure::unless_refused;
use crate::forge::{Answer, Pull, Seen};
use crate::git::CommitId;

#[derive(Deserialize)]
struct Stack {
    /// Lowest first, the merged ones too.
    pull_requests: Vec<Layer>,
}

#[derive(Deserialize)]
struct Layer {
    number: u64,
    merged_at: Option<Timestamp>,
    head: wire::Object,
}

/// The merge of the pull request below, at which GitHub points this one at the stack's base.
#[derive(Clone, Copy)]
pub(super) struct Landing {
    at: Timestamp,
    head: CommitId,
}

impl Landing {
    pub async fn read(github: &GitHub, pull: &Pull) -> Answer<Option<Self>> {
        let lowest = pull.stack.as_ref().filter(|stack| stack.below.is_none());
        let Some(number) = lowest.and_then(|stack| stack.number) else { return Ok(None) };
        let stack = github.api.get::<Stack>(&github.url(&format!("stacks/{number}"))).await;
        let layers = unless_refused(stack)?.map(|stack| stack.pull_requests).unwrap_or_default();
        let below = layers.windows(2).find(|pair| pair[1].number == pull.number).map(|pair| &pair[0]);
        Ok(below.and_then(|layer| Some(Self { at: layer.merged_at?, head: layer.head.sha.0 })))
    }

    /// Whether it accounts for these changes of target, which came after an approval.
    pub fn explains(self, retargets: &[Timestamp]) -> bool {
        matches!(retargets, [only] if *only >= self.at)
    }
}

/// `head` was approved at this time. `landing` is given if the branch below has been merged since.
pub(super) fn seen(head: CommitId, at: Timestamp, timeline: &Timeline, landing: Option<Landing>) -> Seen {
    match (timeline.first_rewrite_below(at), landing) {
        (Some(rewrite), _) => match rewrite.old_head {
            Some(below) => Seen::Layer { head, below },
            None => {
                Seen::Unknown("the branch below was rewritten, and GitHub does not say from where".to_owned())
            }
        },
        (None, Some(landing)) => Seen::Layer { head, below: landing.head },
        (None, None) => Seen::Commit(head),
    }
}
