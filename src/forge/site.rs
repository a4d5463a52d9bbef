//! What the GitLab and Gitea clients share: where the repository is, and plain HTTP with a token.

use std::time::Duration;

use http::header::{ACCEPT, HeaderName};
use http::{HeaderValue, Method};
use secrecy::{ExposeSecret, SecretString};
use serde_json::Value;
use url::Url;

use super::api::{Api, Transport, TransportError};
use crate::error::{Context, Error, Result};
use crate::git::Remote;
use crate::net;

/// A repository on a forge, and the token for that forge.
#[derive(Debug, Clone)]
pub struct Site {
    pub api: Url,
    /// The address that a repository's path is added to.
    pub server: Option<Url>,
    /// `OWNER/NAME`. On GitLab it may have more parts, or be the project's number.
    pub repository: String,
    pub token: Option<SecretString>,
    pub timeout: Duration,
}

impl Site {
    /// The token is sent in the header `name`, after `scheme`.
    pub(super) fn connect(&self, name: &'static str, scheme: &str) -> Result<Api<Plain>> {
        let value = |token: &SecretString| {
            let mut value = HeaderValue::try_from(format!("{scheme}{}", token.expose_secret()))
                .context(|| "the token cannot be sent")?;
            value.set_sensitive(true);
            Ok::<_, Error>((HeaderName::from_static(name), value))
        };
        let transport = Plain {
            client: net::client(self.timeout, net::Redirects::SameOrigin)?,
            credentials: self.token.as_ref().map(value).transpose()?,
        };
        Ok(Api::new(transport, self.api.clone(), self.token.clone()))
    }

    /// The repository's page.
    pub(super) fn home(&self) -> Option<String> {
        let server = self.server.as_ref().filter(|_| self.repository.contains('/'))?;
        Some(format!("{}/{}", server.as_str().trim_end_matches('/'), self.repository))
    }

    pub(super) fn remote(&self) -> Result<Remote> {
        let url = self.home().and_then(|home| format!("{home}.git").parse().ok()).ok_or_else(|| {
            Error::new("the repository's address is unknown")
                .help("pass --server-url and --repository OWNER/NAME")
        })?;
        Ok(Remote { url, user: "oauth2", token: self.token.clone(), timeout: self.timeout * 4 })
    }
}

pub(super) struct Plain {
    client: reqwest::Client,
    credentials: Option<(HeaderName, HeaderValue)>,
}

impl Transport for Plain {
    async fn send(
        &self,
        method: &Method,
        url: &Url,
        body: Option<&Value>,
    ) -> Result<http::Response<String>, TransportError> {
        let request = self.client.request(method.clone(), url.clone()).header(ACCEPT, "application/json");
        let request = request.headers(self.credentials.clone().into_iter().collect());
        let reply = if let Some(body) = body { request.json(body) } else { request }.send().await?;
        let mut response = http::Response::new(String::new());
        (*response.status_mut(), *response.headers_mut()) = (reply.status(), reply.headers().clone());
        *response.body_mut() = reply.text().await?;
        Ok(response)
    }
}
