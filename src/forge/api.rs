//! A JSON API over HTTP, as every forge has one: retries and paging.

use std::cell::Cell;

use backon::Retryable;
use http::{Method, StatusCode};
use jiff::{SignedDuration, Timestamp};
use secrecy::{ExposeSecret, SecretString};
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::Value;
use tokio::sync::Semaphore;
use url::Url;

use super::{Answer, Failure, FailureKind, Quota};
use crate::net;
use crate::report::escape;

/// Requests in flight at once. Forges count more as abuse.
const MAX_IN_FLIGHT: usize = 8;
/// A list with more pages than this is taken for a loop.
pub(super) const MAX_PAGES: usize = 1000;

pub(super) type TransportError = Box<dyn std::error::Error + Send + Sync>;

/// Sends one request with the token, once, and reads the whole reply.
pub(super) trait Transport {
    async fn send(
        &self,
        method: &Method,
        url: &Url,
        body: Option<&Value>,
    ) -> Result<http::Response<String>, TransportError>;
}

/// Whether a request that may have taken effect can be sent again.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Repeat {
    Harmless,
    Never,
}

pub(super) struct Api<T> {
    transport: T,
    root: Url,
    /// Only so that it can be kept out of messages.
    token: Option<SecretString>,
    slots: Semaphore,
    quota: Cell<Option<Quota>>,
    /// How far the forge's clock is ahead of ours.
    skew: Cell<SignedDuration>,
}

impl<T: Transport> Api<T> {
    pub fn new(transport: T, root: Url, token: Option<SecretString>) -> Self {
        let (quota, skew) = Default::default();
        Self { transport, root, token, slots: Semaphore::new(MAX_IN_FLIGHT), quota, skew }
    }

    pub fn quota(&self) -> Option<Quota> {
        self.quota.get()
    }

    pub fn now(&self) -> Timestamp {
        Timestamp::now().saturating_add(self.skew.get()).unwrap_or(Timestamp::MAX)
    }

    /// An address below the root. Each part is encoded, so none can add to the path or start a query.
    pub fn url<'a>(&self, parts: impl IntoIterator<Item = &'a str>) -> Url {
        let mut url = self.root.clone();
        if let Ok(mut path) = url.path_segments_mut() {
            path.pop_if_empty().extend(parts);
        }
        url
    }

    pub async fn get<R: DeserializeOwned>(&self, url: &Url) -> Answer<R> {
        self.send(Method::GET, url, None, Repeat::Harmless).await
    }

    pub async fn list<R: DeserializeOwned>(&self, url: Url) -> Answer<Vec<R>> {
        let pages: Vec<Vec<R>> = self.pages(url, |_| false).await?;
        Ok(pages.into_iter().flatten().collect())
    }

    /// Follows the `Link` header to the last page, or to the first that is `enough`.
    pub async fn pages<P: DeserializeOwned>(
        &self,
        mut url: Url,
        enough: impl Fn(&P) -> bool,
    ) -> Answer<Vec<P>> {
        let mut pages = Vec::new();
        while pages.len() < MAX_PAGES {
            let (page, next) =
                self.read(&url, |reply| Ok((json(reply)?, next_page(&url, reply.headers())))).await?;
            let next = next.filter(|_| !enough(&page));
            pages.push(page);
            // Only the query is taken, so that no link can lead the token to another host.
            let Some(next) = next else { return Ok(pages) };
            url.set_query(next.query());
        }
        Err(endless(&url))
    }

    pub async fn send<R: DeserializeOwned>(
        &self,
        method: Method,
        url: &Url,
        body: Option<&Value>,
        repeat: Repeat,
    ) -> Answer<R> {
        self.request(&method, url, body, repeat, json).await
    }

    /// A change that does no harm when it is repeated.
    pub async fn update(&self, method: Method, url: &Url, body: &Value) -> Answer<()> {
        self.send::<IgnoredAny>(method, url, Some(body), Repeat::Harmless).await.map(drop)
    }

    /// What is gone already counts as deleted.
    pub async fn delete(&self, url: &Url) -> Answer<()> {
        match self.send::<IgnoredAny>(Method::DELETE, url, None, Repeat::Harmless).await {
            Err(failure) if failure.kind != FailureKind::Missing => Err(failure),
            _ => Ok(()),
        }
    }

    /// For a reply that is not JSON, or whose headers matter.
    pub async fn read<R>(&self, url: &Url, read: impl Fn(&http::Response<String>) -> Answer<R>) -> Answer<R> {
        self.request(&Method::GET, url, None, Repeat::Harmless, read).await
    }

    /// A failure that `read` finds in a successful reply is tried again like any other.
    pub async fn request<R>(
        &self,
        method: &Method,
        url: &Url,
        body: Option<&Value>,
        repeat: Repeat,
        read: impl Fn(&http::Response<String>) -> Answer<R>,
    ) -> Answer<R> {
        let attempt = || async {
            self.attempt(method, url, body).await.and_then(|reply| read(&reply)).map_err(|failure| {
                let cause = match &self.token {
                    Some(token) => failure.message.replace(token.expose_secret(), "***"),
                    None => failure.message,
                };
                Failure {
                    message: format!("{}, on {method} {}", escape::clip(&cause, 300), url.path()),
                    ..failure
                }
            })
        };
        attempt
            .retry(net::backoff())
            .when(|failure| {
                !failure.is_lasting() && (repeat == Repeat::Harmless || !failure.may_have_taken_effect())
            })
            .adjust(|failure, planned| net::pause(planned, failure.pause))
            .notify(|failure, pause| {
                tracing::warn!("{}; trying again in {pause:.1?}", escape::line(&failure.message));
            })
            .await
    }

    async fn attempt(
        &self,
        method: &Method,
        url: &Url,
        body: Option<&Value>,
    ) -> Answer<http::Response<String>> {
        let _slot = self.slots.acquire().await;
        let reply =
            self.transport.send(method, url, body).await.map_err(|error| Failure::unanswered(&*error))?;
        if let Some(date) = net::date(reply.headers()) {
            self.skew.set(Timestamp::now().duration_until(date));
        }
        self.quota.set(hourly_quota(reply.headers()).or(self.quota.get()));
        if !reply.status().is_success() {
            return Err(Failure::turned_down(&reply));
        }
        Ok(reply)
    }
}

/// GitHub's quota for REST. Its GraphQL has another, and GitLab's is for a minute, which can be waited out.
fn hourly_quota(headers: &http::HeaderMap) -> Option<Quota> {
    let header = |name: &str| headers.get(format!("x-ratelimit-{name}"))?.to_str().ok();
    if header("resource").is_some_and(|resource| resource != "core") {
        return None;
    }
    Some(Quota { limit: header("limit")?.parse().ok()?, remaining: header("remaining")?.parse().ok()? })
}

pub(super) fn json<R: DeserializeOwned>(reply: &http::Response<String>) -> Answer<R> {
    let text = if reply.status() == StatusCode::NO_CONTENT { "null" } else { reply.body() };
    serde_json::from_str(text)
        .map_err(|error| Failure::new(FailureKind::Broken, format!("the reply cannot be read: {error}")))
}

pub(super) fn endless(url: &Url) -> Failure {
    Failure::new(FailureKind::Broken, format!("{} has over {MAX_PAGES} pages", url.path()))
}

pub(super) fn with_query(mut url: Url, pairs: &[(&str, &str)]) -> Url {
    url.query_pairs_mut().extend_pairs(pairs);
    url
}

fn next_page(current: &Url, headers: &http::HeaderMap) -> Option<Url> {
    let values = headers.get_all(http::header::LINK).into_iter().filter_map(|value| value.to_str().ok());
    let mut links = values.flat_map(|value| value.split('<')).filter_map(|link| link.split_once('>'));
    if let Some((target, _)) = links.find(|(_, about)| about.replace('"', "").contains("rel=next")) {
        return current.join(target).ok();
    }
    // GitLab's other way to say it.
    let page = headers.get("x-next-page")?.to_str().ok().filter(|page| !page.is_empty())?;
    let mut next = current.clone();
    let kept = current.query_pairs().filter(|(name, _)| name != "page");
    next.query_pairs_mut().clear().extend_pairs(kept).append_pair("page", page);
    Some(next)
}
