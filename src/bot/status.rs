//! The commit status: what it says of a verdict, and reading and setting it.

use super::Bot;
use super::record::{Record, says_the_same};
use crate::error::Result;
use crate::forge::{Answer, Forge, State, Status, Write};
use crate::git::CommitId;
use crate::policy::Login;
use crate::report::{self, escape};
use crate::verdict::{Outcome, Verdict};

/// A commit's status, and what has been done to it in this round.
pub(super) struct Slot {
    pub commit: CommitId,
    context: String,
    pub standing: Option<Status>,
    pub by: Option<Login>,
    /// Whether pending has been posted or tried.
    opened: bool,
    pub refused: bool,
}

impl Slot {
    pub fn new(commit: CommitId, target: &str) -> Self {
        Self {
            commit,
            context: format!("opgate/{target}"),
            standing: None,
            by: None,
            opened: false,
            refused: false,
        }
    }

    pub fn status(&self, state: State, description: String, url: Option<String>) -> Status {
        Status { context: self.context.clone(), state, description, url }
    }

    pub fn record(&self) -> Option<Record> {
        self.standing.as_ref().and_then(Record::of)
    }

    pub fn shows(&self, status: &Status) -> bool {
        self.standing.as_ref().is_some_and(|standing| says_the_same(standing, status))
    }
}

impl<F: Forge> Bot<'_, F> {
    /// Reads the status that stands.
    pub(super) async fn look(&self, slot: &mut Slot) -> Answer<()> {
        if let Some((status, by)) = self.forge.status(slot.commit, &slot.context).await? {
            (slot.standing, slot.by) = (Some(status), by);
        }
        self.poster.presume(slot.by.clone());
        Ok(())
    }

    /// Sets the status pending, so that a crash from here on cannot leave an old success.
    pub(super) async fn open(&self, slot: &mut Slot, link: &Option<String>) {
        if std::mem::replace(&mut slot.opened, true) || self.options.dry_run {
            return;
        }
        let pending = slot.status(State::Pending, "Checking the change".to_owned(), link.clone());
        if let Err(failure) = self.set(slot, &pending).await {
            tracing::warn!("{}", escape::line(&failure.message));
        }
    }

    /// Posts a verdict, unless it stands already.
    pub(super) async fn conclude(&self, slot: &mut Slot, status: &Status) {
        if !slot.shows(status) && !self.succeeded(self.set(slot, status).await) {
            self.run.borrow_mut().unposted = true;
        }
    }

    async fn set(&self, slot: &mut Slot, status: &Status) -> Answer<()> {
        let posted = self.poster.post(Write::Status { commit: slot.commit, status }).await;
        match &posted {
            Ok(()) => (slot.standing, slot.by) = (Some(status.clone()), self.poster.login()),
            Err(failure) if failure.is_refusal() => slot.refused = true,
            // Nobody knows what stands now.
            Err(_) => slot.standing = None,
        }
        posted
    }

    /// A token that may not write is expected on a fork. Any other failure fails the run.
    pub(super) fn succeeded(&self, result: Answer<()>) -> bool {
        let Err(failure) = result else { return true };
        if failure.is_refusal() {
            tracing::warn!("{}", escape::line(&failure.message));
        } else {
            let error = self.trouble(failure);
            self.run.borrow_mut().errors.push(error);
        }
        false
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
