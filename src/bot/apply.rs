//! Carrying out what was planned, and clearing up after a run that overlapped with this one.

use super::Bot;
use super::observe::Snapshot;
use super::plan::{self, Extras, Reach, Topic};
use super::status::Slot;
use crate::forge::{Answer, FailureKind, Forge, Pull, Standing, State, Status, Write};
use crate::report::escape;

impl<F: Forge> Bot<'_, F> {
    /// Sets the status pending, once in a round.
    pub(super) async fn open(&self, slot: &mut Slot) {
        if std::mem::replace(&mut slot.opened, true) || self.options.dry_run {
            return;
        }
        let pending = slot.status(State::Pending, "Checking the change".to_owned(), slot.link.clone());
        if let Err(failure) = self.set(slot, pending).await {
            tracing::warn!("{}", escape::line(&failure.message));
        }
    }

    /// Posts a verdict, unless it stands already.
    pub(super) async fn conclude(&self, slot: &mut Slot, status: &Status) {
        if !slot.shows(status) && self.or_reported(self.set(slot, status.clone()).await).is_none() {
            self.run.borrow_mut().unposted = true;
        }
    }

    async fn set(&self, slot: &mut Slot, status: Status) -> Answer<()> {
        let posted = self.poster.post(&Write::Status { commit: slot.commit, status: status.clone() }).await;
        match &posted {
            Ok(()) => slot.standing = Some(Standing { status, by: self.poster.login(), room: None }),
            Err(failure) if failure.is_refusal() => slot.refused = true,
            // Nobody knows what stands now.
            Err(_) => slot.standing = None,
        }
        posted
    }

    /// A token that may not write is expected on a fork. Any other failure fails the run.
    pub(super) fn or_reported<T>(&self, answer: Answer<T>) -> Option<T> {
        match answer {
            Ok(value) => return Some(value),
            Err(failure) if failure.is_refusal() => tracing::warn!("{}", escape::line(&failure.message)),
            Err(failure) => self.report(self.trouble(failure)),
        }
        None
    }

    /// Writes a pull request's comments. Tells whether none is left for a later run.
    pub(super) async fn comment(&self, topic: &Topic<'_>, extras: &Extras) -> bool {
        match self.try_comment(topic, extras).await {
            // Asking again would get the same answer.
            Err(failure) if failure.is_refusal() && topic.read.pull.locked => {
                tracing::warn!("the conversation is locked: {}", escape::line(&failure.message));
                true
            }
            other => self.or_reported(other).is_some() && !extras.is_partial,
        }
    }

    async fn try_comment(&self, topic: &Topic<'_>, extras: &Extras) -> Answer<()> {
        let plan = plan::comments(topic, extras);
        let conversation = async {
            if let Some(request) = &plan.request
                && let Err(failure) = self.request_reviews(request).await
            {
                // The summary is still owed, but must not say that anyone was asked.
                self.post_all(&plan::without_request(topic)).await?;
                return Err(failure);
            }
            self.post_all(&plan.conversation).await
        };
        // In this order, so that a new summary stands above the comments on lines.
        let conversation = conversation.await;
        conversation.and(self.post_all(&plan.lines).await)?;

        let adds = |writes: &[Write<'_>]| {
            writes.iter().any(|write| matches!(write, Write::Comment { .. } | Write::Review { .. }))
        };
        if self.options.dry_run || !(adds(&plan.conversation) || adds(&plan.lines)) {
            return Ok(());
        }
        self.merge_repeats(topic, adds(&plan.lines)).await
    }

    /// Another run may have added the same comments meanwhile. Whichever run added its own last sees both here, keeps
    /// the older and puts it right.
    async fn merge_repeats(&self, topic: &Topic<'_>, on_lines: bool) -> Answer<()> {
        let pull = &topic.read.pull;
        let on_lines =
            async { if on_lines { self.forge.inline_comments(pull).await.map(Some) } else { Ok(None) } };
        let (comments, on_lines) = tokio::try_join!(self.forge.comments(pull), on_lines)?;
        let read = Snapshot { pull: pull.clone(), reviews: topic.read.reviews.clone(), comments };
        let topic =
            Topic { read: &read, account: self.poster.account(), reach: Reach::Repairs, ..topic.clone() };
        let extras = Extras { on_lines, ..Extras::default() };
        let plan = plan::comments(&topic, &extras);
        self.post_all(&[plan.conversation, plan.lines].concat()).await
    }

    /// Posts replies to commands, and deletes those that another run has posted too.
    pub(super) async fn reply(&self, pull: &Pull, replies: &[Write<'_>]) -> Answer<()> {
        self.post_all(replies).await?;
        if replies.is_empty() || self.options.dry_run {
            return Ok(());
        }
        let comments = self.forge.comments(pull).await?;
        self.post_all(&plan::repeats(pull, &comments, &self.poster.account())).await
    }

    async fn post_all(&self, writes: &[Write<'_>]) -> Answer<()> {
        for write in writes {
            match write {
                // The summary has everything that the review would have said.
                Write::Review { .. } => drop(self.is_taken(write).await?),
                _ => self.poster.post(write).await?,
            }
        }
        Ok(())
    }

    /// One name that cannot be asked, such as someone who is no collaborator, sinks the whole request.
    async fn request_reviews(&self, request: &Write<'_>) -> Answer<()> {
        let Write::RequestReviews { pull, users, teams } = request else { return Ok(()) };
        if self.is_taken(request).await? || users.len() + teams.len() == 1 {
            return Ok(());
        }
        for user in users {
            self.is_taken(&Write::RequestReviews { pull, users: vec![user.clone()], teams: Vec::new() })
                .await?;
        }
        for team in teams {
            self.is_taken(&Write::RequestReviews { pull, users: Vec::new(), teams: vec![team.clone()] })
                .await?;
        }
        Ok(())
    }

    /// For a write that the forge may turn down at no cost to the verdict.
    async fn is_taken(&self, write: &Write<'_>) -> Answer<bool> {
        match self.poster.post(write).await {
            Err(failure) if failure.kind == FailureKind::Rejected => {
                tracing::warn!("{}", escape::line(&failure.message));
                Ok(false)
            }
            other => other.map(|()| true),
        }
    }
}
