//! What every HTTP client shares: TLS, proxies, the program's name, and when to try again.
//!
//! Roots come from the system (or `SSL_CERT_FILE`), and proxies from `HTTPS_PROXY`, `HTTP_PROXY` and `NO_PROXY`.

use std::time::Duration;

use jiff::Timestamp;
use reqwest::redirect::Policy;

use crate::error::{Error, Result};

pub const USER_AGENT: &str = concat!("opgate/", env!("CARGO_PKG_VERSION"));

const MAX_REDIRECTS: usize = 10;
/// A server that asks for a longer wait is given up on: a later run does the work.
const MAX_PAUSE: Duration = Duration::from_secs(90);
/// GitHub's advice for a rate limit that names no time.
const LIMIT_PAUSE: Duration = Duration::from_secs(60);

/// Where a client may be sent on to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Redirects {
    Anywhere,
    /// For requests that carry a token.
    SameOrigin,
}

/// An asynchronous client. `timeout` bounds each whole request.
pub fn client(timeout: Duration, redirects: Redirects) -> Result<reqwest::Client> {
    builder(redirects).timeout(timeout).build().map_err(unusable)
}

/// A blocking client. `timeout` bounds the wait for a reply and each read of it, so a long download can finish.
pub fn blocking_client(timeout: Duration, redirects: Redirects) -> Result<reqwest::blocking::Client> {
    reqwest::blocking::ClientBuilder::from(builder(redirects)).timeout(timeout).build().map_err(unusable)
}

/// The innermost cause, which is the one that says what happened: `connection refused`.
pub fn cause(error: &(dyn std::error::Error + 'static)) -> String {
    std::iter::successors(Some(error), |error| error.source()).last().unwrap_or(error).to_string()
}

fn builder(redirects: Redirects) -> reqwest::ClientBuilder {
    // This fails only when a provider is installed already.
    #[expect(deprecated, reason = "the other provider is a long C build")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let policy = match redirects {
        Redirects::Anywhere => Policy::limited(MAX_REDIRECTS),
        Redirects::SameOrigin => Policy::custom(|attempt| {
            let stays = attempt.previous().iter().all(|from| from.origin() == attempt.url().origin());
            if stays && attempt.previous().len() <= MAX_REDIRECTS { attempt.follow() } else { attempt.stop() }
        }),
    };
    reqwest::Client::builder().user_agent(USER_AGENT).redirect(policy)
}

fn unusable(error: reqwest::Error) -> Error {
    Error::new(format!("cannot set up HTTPS: {}", cause(&error)))
        .help("install the system's CA certificates, or name a bundle in SSL_CERT_FILE")
}

/// Four more tries, after 0.2, 0.6, 1.8 and 5.4 seconds.
pub fn backoff() -> backon::ExponentialBuilder {
    let first = Duration::from_millis(200);
    backon::ExponentialBuilder::new().with_min_delay(first).with_factor(3.0).with_max_times(4)
}

/// The pause before the next try: the planned one, or longer if the server asked. `None` gives up.
pub fn pause(planned: Option<Duration>, asked: Option<Duration>) -> Option<Duration> {
    planned.map(|planned| planned.max(asked.unwrap_or_default())).filter(|pause| *pause <= MAX_PAUSE)
}

/// The time by the server's own clock.
pub fn date(headers: &http::HeaderMap) -> Option<Timestamp> {
    http_date(headers.get(http::header::DATE)?.to_str().ok()?)
}

fn http_date(text: &str) -> Option<Timestamp> {
    jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(text).ok()
}

/// How long a reply asks to be left alone: its `retry-after`, else the time until a spent quota is renewed.
pub fn asked_pause(status: http::StatusCode, headers: &http::HeaderMap) -> Option<Duration> {
    let header = |name: &str| headers.get(name)?.to_str().ok();
    // The times in a reply are the server's, and our clock may be minutes away from its.
    let now = date(headers).unwrap_or_else(Timestamp::now);
    let until = |time: Timestamp| now.duration_until(time).try_into().unwrap_or_default();
    let retry_after = header("retry-after").and_then(|after| {
        after.parse().ok().map(Duration::from_secs).or_else(|| http_date(after).map(until))
    });
    let renewal = |prefix: &str| {
        header(&format!("{prefix}-remaining")).filter(|left| *left == "0")?;
        Timestamp::from_second(header(&format!("{prefix}-reset"))?.parse().ok()?).ok().map(until)
    };
    // GitHub's names, then GitLab's.
    let named = retry_after.or_else(|| renewal("x-ratelimit")).or_else(|| renewal("ratelimit"));
    named.or((status == http::StatusCode::TOO_MANY_REQUESTS).then_some(LIMIT_PAUSE))
}
