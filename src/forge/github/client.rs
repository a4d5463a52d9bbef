//! octocrab as the transport, without its retries, which would repeat a POST. And GraphQL on top of it.

use std::time::Duration;

use http::Method;
use http::header::{ACCEPT, AUTHORIZATION, USER_AGENT};
use octocrab::Octocrab;
use secrecy::{ExposeSecret, SecretString};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use url::{Position, Url};

use super::GitHub;
use crate::error::{Error, Result};
use crate::forge::api::{self, Repeat, Transport, TransportError};
use crate::forge::failure::tells_of_a_limit;
use crate::forge::{Answer, Failure, FailureKind};
use crate::net;

pub(super) fn octocrab(root: &Url, token: Option<&SecretString>, timeout: Duration) -> Result<Octocrab> {
    let unusable = |error| Error::new(format!("cannot set up the GitHub client: {}", net::cause(&error)));
    // Given the root's path too, octocrab would put it in front of the GraphQL address.
    let mut builder = Octocrab::builder()
        .base_uri(&root[..Position::BeforePath])
        .map_err(unusable)?
        .add_header(ACCEPT, "application/vnd.github+json".to_owned())
        .add_header(USER_AGENT, net::USER_AGENT.to_owned());
    if let Some(token) = token {
        builder = builder.add_header(AUTHORIZATION, format!("Bearer {}", token.expose_secret()));
    }
    builder.build_with_reqwest(net::client(timeout, net::Redirects::SameOrigin)?).map_err(unusable)
}

impl Transport for Octocrab {
    async fn send(
        &self,
        method: &Method,
        url: &Url,
        body: Option<&Value>,
    ) -> Result<http::Response<String>, TransportError> {
        let request = self.build_request(http::Request::builder().method(method).uri(url.as_str()), body)?;
        let (head, body) = self.execute(request).await?.into_parts();
        let text = self.body_to_string(http::Response::new(body)).await?;
        Ok(http::Response::from_parts(head, text))
    }
}

impl GitHub {
    /// The `data` of a query, or of a mutation that does no harm when repeated.
    pub(super) async fn graphql(&self, query: &str, variables: Value) -> Answer<Value> {
        let Some(url) = &self.graphql else {
            return Err(Failure::new(FailureKind::Missing, "GITHUB_GRAPHQL_URL is not set"));
        };
        let body = json!({ "query": query, "variables": variables });
        self.api.request(&Method::POST, url, Some(&body), Repeat::Harmless, data).await
    }

    /// All nodes of a pull request's `connection`. The query takes `$owner`, `$name`, `$number` and `$after`.
    pub(super) async fn nodes<N: DeserializeOwned>(
        &self,
        query: &str,
        number: u64,
        connection: &str,
    ) -> Answer<Vec<N>> {
        let (mut nodes, mut after) = (Vec::new(), Value::Null);
        for _ in 0..api::MAX_PAGES {
            let variables =
                json!({ "owner": self.owner, "name": self.name, "number": number, "after": after });
            let data = self.graphql(query, variables).await?;
            let page = &data["repository"]["pullRequest"][connection];
            let read: Vec<N> = serde_json::from_value(page["nodes"].clone()).map_err(|error| {
                Failure::new(
                    FailureKind::Rejected,
                    format!("GraphQL: `{connection}` cannot be read: {error}"),
                )
            })?;
            nodes.extend(read);
            if page["pageInfo"]["hasNextPage"] != true {
                return Ok(nodes);
            }
            if page["pageInfo"]["endCursor"] == after {
                break;
            }
            after = page["pageInfo"]["endCursor"].clone();
        }
        Err(Failure::new(FailureKind::Broken, format!("GraphQL: `{connection}` does not end")))
    }
}

/// GraphQL reports a failure, a rate limit too, with status 200 and perhaps half an answer.
fn data(reply: &http::Response<String>) -> Answer<Value> {
    let mut body: serde_json::Map<String, Value> = api::json(reply)?;
    let Some(error) = body.get("errors").and_then(|errors| errors.get(0)) else {
        return Ok(body.remove("data").unwrap_or_default());
    };
    let message = format!("GraphQL: {}", error["message"].as_str().unwrap_or("no answer"));
    if error["type"] == "RATE_LIMITED" || tells_of_a_limit(&message) {
        return Err(Failure::limited(message, reply));
    }
    // A query that runs out of time is told only by these words.
    let is_passing = message.contains("timeout") || message.contains("Something went wrong");
    Err(Failure::new(if is_passing { FailureKind::Broken } else { FailureKind::Rejected }, message))
}
