//! GitHub's hourly limits on a workflow's token.

use serde_json::json;

use super::super::http::{Reply, Request};
use super::json as render;

/// The secondary limit on writes.
const MAX_WRITES: usize = 500;

#[derive(Debug, Clone)]
pub struct Quota {
    /// Of REST's requests, and of GraphQL's points.
    pub limit: usize,
    pub requests: usize,
    pub queries: usize,
    pub points: usize,
    pub writes: usize,
    /// How many requests were turned down for being over a limit.
    pub refused: usize,
}

impl Default for Quota {
    fn default() -> Self {
        Self { limit: 1000, requests: 0, queries: 0, points: 0, writes: 0, refused: 0 }
    }
}

impl Quota {
    /// Counts a request. Gives the reply for one that is over a limit.
    pub fn spend(&mut self, request: &Request) -> Option<Reply> {
        let refusal = if is_graphql(request) && self.points >= self.limit {
            Reply::json(
                200,
                &json!({ "errors": [{ "type": "RATE_LIMITED", "message": "API rate limit exceeded" }] }),
            )
        } else if !is_graphql(request) && self.requests >= self.limit {
            Reply::error(403, "API rate limit exceeded for installation")
        } else if request.is_write() && self.writes >= MAX_WRITES {
            Reply::error(403, "You have exceeded a secondary rate limit").with("retry-after", 3600)
        } else {
            if is_graphql(request) {
                self.queries += 1;
                self.points += points(request)
            } else {
                self.requests += 1
            }
            self.writes += usize::from(request.is_write());
            return None;
        };
        self.refused += 1;
        Some(refusal)
    }

    pub fn add_headers(&self, request: &Request, reply: Reply, clock: u64) -> Reply {
        let (resource, used) =
            if is_graphql(request) { ("graphql", self.points) } else { ("core", self.requests) };
        reply
            .with("x-ratelimit-resource", resource)
            .with("x-ratelimit-limit", self.limit)
            .with("x-ratelimit-remaining", self.limit.saturating_sub(used))
            .with("x-ratelimit-reset", render::timestamp(clock + 3600).as_second())
    }
}

fn is_graphql(request: &Request) -> bool {
    request.url.path().ends_with("/graphql")
}

/// A point for each 100 lists that a query may read: one, and those inside each of its nodes.
fn points(request: &Request) -> usize {
    let body = request.json();
    let lists = body["query"].as_str().unwrap_or_default();
    let inner = (lists.matches("first:").count() + lists.matches("last:").count()).saturating_sub(1);
    (1 + inner * body["variables"]["first"].as_u64().unwrap_or(100) as usize).div_ceil(100)
}
