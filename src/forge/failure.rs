//! Why a request failed, in the terms that decide what is done next.

use std::time::Duration;

use crate::error::Error;

pub type Answer<T> = Result<T, Failure>;

#[derive(Debug, Clone)]
pub struct Failure {
    pub kind: FailureKind,
    pub message: String,
    /// How long the server asked us to wait.
    pub pause: Option<Duration>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FailureKind {
    /// The token may not do this.
    Refused,
    /// There is no such thing, or the token may not see it.
    Missing,
    /// The forge will not take the request as it is.
    Rejected,
    /// Over a rate limit. Nothing was done.
    Limited,
    /// No connection was made. Nothing was done.
    Unreachable,
    /// A server error, a cut connection or a garbled reply. It may have been done.
    Broken,
    /// It may have been done, or be done yet.
    TimedOut,
}

impl Failure {
    pub fn new(kind: FailureKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), pause: None }
    }

    /// Whether asking again would get the same answer.
    pub fn is_lasting(&self) -> bool {
        matches!(self.kind, FailureKind::Refused | FailureKind::Missing | FailureKind::Rejected)
    }

    pub fn may_have_taken_effect(&self) -> bool {
        matches!(self.kind, FailureKind::Broken | FailureKind::TimedOut)
    }

    /// Forges answer "not found" where a token lacks access, so both read as a refusal.
    pub fn is_refusal(&self) -> bool {
        matches!(self.kind, FailureKind::Refused | FailureKind::Missing)
    }
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        Self::new(failure.message).help(match failure.kind {
            FailureKind::Refused => "check the token and its permissions",
            FailureKind::Missing => "check the repository and the number, and that the token may read them",
            FailureKind::Rejected => "check that the address is the root of the forge's API",
            FailureKind::Limited => "run again when the rate limit is lifted",
            FailureKind::Unreachable => "check the forge's address and the proxy settings",
            FailureKind::Broken | FailureKind::TimedOut => "run again, or comment `/opgate recheck`",
        })
    }
}
