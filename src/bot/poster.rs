//! The one way to the forge for writes: never twice, not at all in a dry run, and under a name that we learn.

use std::cell::{Cell, RefCell};

use backon::BackoffBuilder;

use super::marker::{Account, same_body};
use crate::forge::{Answer, Comment, Failure, FailureKind, Forge, Write};
use crate::net;
use crate::policy::Login;

/// Whose name our comments bear. A workflow's token cannot ask, but a status says who posted it.
#[derive(Debug, Clone, Default)]
enum Identity {
    #[default]
    Unknown,
    /// From the status that stands.
    Presumed(Login),
    /// From the reply to a write of this run.
    Confirmed(Login),
}

pub(super) struct Poster<'a, F> {
    forge: &'a F,
    dry_run: bool,
    identity: RefCell<Identity>,
    written: RefCell<Vec<String>>,
    refused: Cell<bool>,
    limited: Cell<bool>,
}

impl<'a, F: Forge> Poster<'a, F> {
    pub fn new(forge: &'a F, dry_run: bool) -> Self {
        let (identity, written) = Default::default();
        Self { forge, dry_run, identity, written, refused: Cell::new(false), limited: Cell::new(false) }
    }

    /// What was written, and whether the token was refused anything.
    pub fn finish(self) -> (Vec<String>, bool) {
        (self.written.into_inner(), self.refused.get())
    }

    pub fn is_limited(&self) -> bool {
        self.limited.get()
    }

    /// Takes note of a request that failed for good.
    pub fn saw(&self, failure: &Failure) {
        self.limited.set(self.limited.get() || failure.kind == FailureKind::Limited);
    }

    pub fn presume(&self, login: Option<Login>) {
        if !self.is_confirmed() {
            self.identity.replace(login.map_or(Identity::Unknown, Identity::Presumed));
        }
    }

    pub fn is_confirmed(&self) -> bool {
        matches!(*self.identity.borrow(), Identity::Confirmed(_))
    }

    pub fn login(&self) -> Option<Login> {
        match &*self.identity.borrow() {
            Identity::Unknown => None,
            Identity::Presumed(login) | Identity::Confirmed(login) => Some(login.clone()),
        }
    }

    pub fn account(&self) -> Account {
        Account(self.login())
    }

    /// How many writes this run has made.
    pub fn count(&self) -> usize {
        self.written.borrow().len()
    }

    pub async fn post(&self, write: &Write<'_>) -> Answer<()> {
        if !self.dry_run {
            let by = self.write_once(write).await.inspect_err(|failure| {
                self.saw(failure);
                self.refused.set(self.refused.get() || failure.is_refusal());
            })?;
            if let Some(login) = by {
                self.identity.replace(Identity::Confirmed(login));
            }
        }
        self.written.borrow_mut().push(write.to_string());
        Ok(())
    }

    async fn write_once(&self, write: &Write<'_>) -> Answer<Option<Login>> {
        let mut pauses = net::backoff().build();
        loop {
            let failure = match self.forge.write(write).await {
                Err(failure) if failure.may_have_taken_effect() => failure,
                done => return done,
            };
            let Some(pause) = net::pause(pauses.next(), failure.pause) else { return Err(failure) };
            tokio::time::sleep(pause).await;
            match self.find(write).await {
                Ok(Arrival::Arrived { by }) => return Ok(by),
                // A comment that is not there may still arrive, so it is left to the next run. A status
                // that arrives twice reads the same.
                Ok(Arrival::NotSeen) if matches!(write, Write::Status { .. }) => {}
                _ => return Err(failure),
            }
        }
    }

    /// Looks whether a write took effect, and if so under whose name.
    async fn find(&self, write: &Write<'_>) -> Answer<Arrival> {
        let holds = |comments: Vec<Comment>, body: &str| {
            comments
                .iter()
                .any(|comment| self.account().marker(comment).is_some() && same_body(&comment.body, body))
        };
        let found = match write {
            Write::Status { commit, status } => {
                return Ok(match self.forge.status(*commit, &status.context).await? {
                    Some(standing) if standing.status == *status => Arrival::Arrived { by: standing.by },
                    _ => Arrival::NotSeen,
                });
            }
            Write::Comment { pull, body } => holds(self.forge.comments(pull).await?, body),
            Write::Review { pull, comments, .. } => {
                let last = comments.last().map_or("", |comment| &comment.body);
                holds(self.forge.inline_comments(pull).await?, last)
            }
            Write::RequestReviews { pull, users, teams } => {
                let pull = self.forge.pull(pull.number).await?;
                users.iter().all(|user| pull.requested_users.contains(user))
                    && teams.iter().all(|team| pull.requested_teams.contains(team))
            }
            // The client has tried these again itself.
            _ => false,
        };
        Ok(if found { Arrival::Arrived { by: None } } else { Arrival::NotSeen })
    }
}

/// What became of a write whose answer was lost.
enum Arrival {
    /// Under this name, where the forge tells.
    Arrived {
        by: Option<Login>,
    },
    NotSeen,
}
