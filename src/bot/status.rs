//! The commit status: what stands, and what it says of a verdict.

use super::record::{Record, says_the_same};
use crate::error::Result;
use crate::forge::{Standing, State, Status};
use crate::git::CommitId;
use crate::report::{self, escape};
use crate::verdict::{Outcome, Verdict};

/// The target branch's name follows.
pub(super) const PREFIX: &str = "opgate/";

/// A commit takes only so many statuses, and the last stays for good. No verdict is posted within this many of the
/// end, so that the last cannot be a success, however many runs overlap.
const SPARE_STATUSES: usize = 20;

/// A commit's status, and what has been done to it in this round.
pub(super) struct Slot {
    pub commit: CommitId,
    pub context: String,
    pub standing: Option<Standing>,
    /// The link of a status that is no verdict, once the pull requests have been read.
    pub link: Option<String>,
    /// Whether pending has been posted or tried.
    pub opened: bool,
    pub refused: bool,
}

impl Slot {
    pub fn new(commit: CommitId, target: &str) -> Self {
        Self {
            commit,
            context: format!("{PREFIX}{target}"),
            standing: None,
            link: None,
            opened: false,
            refused: false,
        }
    }

    pub fn status(&self, state: State, description: String, url: Option<String>) -> Status {
        Status { context: self.context.clone(), state, description, url }
    }

    pub fn record(&self) -> Option<Record> {
        Record::of(&self.standing.as_ref()?.status)
    }

    /// The record that stands, if it is of the same state as this one.
    pub fn record_like(&self, now: &Record) -> Option<Record> {
        self.record().filter(|recorded| recorded.state == now.state)
    }

    pub fn shows(&self, status: &Status) -> bool {
        self.standing.as_ref().is_some_and(|standing| says_the_same(&standing.status, status))
    }

    pub fn is_green(&self) -> bool {
        self.standing.as_ref().is_some_and(|standing| standing.status.state == State::Success)
    }

    pub fn is_nearly_full(&self) -> bool {
        self.standing.as_ref().and_then(|standing| standing.room).is_some_and(|room| room <= SPARE_STATUSES)
    }
}

/// The gravest, and among equals the oldest pull request's, so that every run picks the same.
pub(super) fn worst(verdicts: &[(u64, Result<Verdict>)]) -> Option<&(u64, Result<Verdict>)> {
    verdicts.iter().max_by_key(|(number, verdict)| (state(verdict), std::cmp::Reverse(*number)))
}

fn state(verdict: &Result<Verdict>) -> State {
    match verdict.as_ref().map(|verdict| verdict.outcome) {
        Ok(Outcome::Pass) => State::Success,
        Ok(Outcome::NeedsApproval) => State::Pending,
        Ok(Outcome::Forbidden) => State::Failure,
        Err(_) => State::Error,
    }
}

pub(super) fn describe(verdict: &Result<Verdict>) -> String {
    verdict.as_ref().map_or_else(report::error_status, report::status_description)
}

/// The pull request that decides a shared status, and what the status says.
pub(super) fn verdict_status(verdicts: &[(u64, Result<Verdict>)]) -> (u64, State, String) {
    let Some((number, verdict)) = worst(verdicts) else {
        return (0, State::Error, "Nothing was checked".to_owned());
    };
    let whose = if verdicts.len() > 1 { format!("#{number}: ") } else { String::new() };
    let description = whose + &describe(verdict);
    (*number, state(verdict), escape::clip(&description, report::MAX_STATUS_LENGTH).trim().to_owned())
}
