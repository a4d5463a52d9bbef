//! The set-up that every HTTP client shares: TLS, proxies and the program's name.
//!
//! Roots come from the system (or `SSL_CERT_FILE`), and proxies from `HTTPS_PROXY`, `HTTP_PROXY` and `NO_PROXY`.

use std::time::Duration;

use reqwest::redirect::Policy;

use crate::error::{Error, Result};

pub const USER_AGENT: &str = concat!("opgate/", env!("CARGO_PKG_VERSION"));

const MAX_REDIRECTS: usize = 10;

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
