//! Why a request failed, in the terms that decide what is done next.

use std::time::Duration;

use serde_json::Value;

use crate::error::{Error, ErrorKind};
use crate::net;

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
    /// Another request is at work on the same thing. Nothing was done.
    Busy,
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

    /// For a request that got no whole reply.
    pub(super) fn unanswered(error: &(dyn std::error::Error + 'static)) -> Self {
        let mut causes = std::iter::successors(Some(error), |error| error.source());
        let kind = match causes.find_map(|cause| cause.downcast_ref::<reqwest::Error>()) {
            Some(error) if error.is_connect() => FailureKind::Unreachable,
            Some(error) if error.is_timeout() => return Self::new(FailureKind::TimedOut, "timed out"),
            _ => FailureKind::Broken,
        };
        Self::new(kind, net::cause(error))
    }

    /// For a reply whose status is not a success.
    pub(super) fn turned_down(reply: &http::Response<String>) -> Self {
        let body: Value = serde_json::from_str(reply.body()).unwrap_or_default();
        let said = body["message"].as_str().unwrap_or_default();
        let mut message = reply.status().to_string();
        if !said.is_empty() && !message.ends_with(said) {
            message += &format!(": {said}");
        }
        // GitLab gives details under the other two names.
        let details = [&body["errors"], &body["error"]].into_iter().find(|details| !details.is_null());
        if let Some(errors) = details.or(body.get("message").filter(|message| !message.is_string())) {
            message += &format!(" {errors}");
        }
        let pause = net::asked_pause(reply.status(), reply.headers());
        let kind = match reply.status().as_u16() {
            429 => return Self::limited(message, reply),
            403 if pause.is_some() || tells_of_a_limit(said) => return Self::limited(message, reply),
            401 | 403 => FailureKind::Refused,
            404 | 410 => FailureKind::Missing,
            409 => FailureKind::Busy,
            408 | 500.. => FailureKind::Broken,
            _ => FailureKind::Rejected,
        };
        Self { kind, message, pause }
    }

    /// For a reply that tells of a rate limit, whatever its status.
    pub(super) fn limited(message: String, reply: &http::Response<String>) -> Self {
        let pause = net::asked_pause(http::StatusCode::TOO_MANY_REQUESTS, reply.headers());
        Self { kind: FailureKind::Limited, message, pause }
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

/// GitHub marks a secondary rate limit by nothing but its words.
pub(super) fn tells_of_a_limit(message: &str) -> bool {
    message.to_lowercase().contains("rate limit")
}

/// `None` where the token may not ask.
pub(super) fn unless_refused<T>(answer: Answer<T>) -> Answer<Option<T>> {
    match answer {
        Err(failure) if failure.is_refusal() => Ok(None),
        other => other.map(Some),
    }
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        Self::new(failure.message).of_kind(ErrorKind::Remote).help(match failure.kind {
            FailureKind::Refused => "check the token and its permissions",
            FailureKind::Missing => "check the repository and the number, and that the token may read them",
            FailureKind::Rejected => "check that the address is the root of the forge's API",
            FailureKind::Limited => "run again when the rate limit is lifted",
            FailureKind::Unreachable => "check the forge's address and the proxy settings",
            FailureKind::Busy | FailureKind::Broken | FailureKind::TimedOut => {
                "run again, or comment `/opgate recheck`"
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rate_limit_is_waited_out_for_as_long_as_its_forge_says() {
        let pause = |status: u16, said: &str, headers: &[(&str, &str)]| {
            let reply = headers.iter().fold(http::Response::builder(), |all, one| all.header(one.0, one.1));
            let failure = Failure::turned_down(
                &reply.status(status).body(format!(r#"{{"message":"{said}"}}"#)).unwrap(),
            );
            (failure.kind == FailureKind::Limited).then(|| failure.pause.unwrap().as_secs())
        };
        let soon = &(jiff::Timestamp::now().as_second() + 30).to_string();
        assert_eq!(pause(429, "", &[("retry-after", "7")]), Some(7));
        assert_eq!(pause(429, "", &[]), Some(60));
        assert_eq!(pause(403, "You have exceeded a secondary rate limit", &[]), Some(60));
        assert_eq!(pause(403, "", &[("x-ratelimit-remaining", "9"), ("x-ratelimit-reset", soon)]), None);
        for [left, reset] in
            [["x-ratelimit-remaining", "x-ratelimit-reset"], ["ratelimit-remaining", "ratelimit-reset"]]
        {
            assert!(matches!(pause(429, "", &[(left, "0"), (reset, soon)]), Some(20..=30)), "{reset}");
        }
        // The server's clock is at 1,000,000,000, far from ours.
        let date = ("date", "Sun, 09 Sep 2001 01:46:40 GMT");
        let spent = [date, ("x-ratelimit-remaining", "0"), ("x-ratelimit-reset", "1000000012")];
        assert_eq!(pause(403, "", &spent), Some(12));
    }
}
