//! A stand-in for GitHub Enterprise Server with one repository, `acme/widgets`.
//!
//! It has GitHub's limits and its known surprises. With `OPGATE_EXCHANGE_LOG` set, it appends each API
//! request and reply to that file, for `.ci/github-contract`.

mod graphql;
mod json;
mod quota;
mod routes;
pub mod state;

use std::io::Write;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard};

use serde_json::{Value, json};
pub use state::State;

use super::git::Hosted;
use super::http::{Reply, Request, Server};

pub const REPOSITORY: &str = "acme/widgets";
/// The workflow's token. The token `as-LOGIN` acts as that person.
pub const TOKEN: &str = "ghs_standin";
/// `x-access-token:` and the token, in base 64.
const GIT_CREDENTIALS: &str = "Basic eC1hY2Nlc3MtdG9rZW46Z2hzX3N0YW5kaW4=";

pub struct GitHub {
    pub server: Server,
    pub shared: Arc<Mutex<State>>,
}

impl GitHub {
    /// Serves the git repository at `path` as it is, and adds `refs/pull/*` to it.
    pub fn start(path: &Path) -> Self {
        Self::with_state(State::new(Hosted(path.to_owned())))
    }

    pub fn with_state(state: State) -> Self {
        let shared = Arc::new(Mutex::new(state));
        let state = Arc::clone(&shared);
        Self { server: Server::start(move |request| Self::handle(&state, request)), shared }
    }

    pub fn handle(state: &Mutex<State>, request: &Request) -> Reply {
        let authorization = request.headers.get("authorization").map_or("", String::as_str);
        if request.url.path().starts_with(&format!("/{REPOSITORY}.git/")) {
            let git = state.lock().unwrap().git.clone();
            return if authorization == GIT_CREDENTIALS {
                git.serve(request)
            } else {
                Reply::error(401, "Unauthorized")
            };
        }
        let reply = answer(&mut state.lock().unwrap(), request, authorization.trim_start_matches("Bearer "));
        log_exchange(request, &reply);
        reply
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.shared.lock().unwrap()
    }

    /// The variables by which a workflow's step finds it.
    pub fn variables(&self) -> [(&'static str, String); 5] {
        let url = &self.server.url;
        [
            ("GITHUB_API_URL", format!("{url}/api/v3")),
            ("GITHUB_GRAPHQL_URL", format!("{url}/api/graphql")),
            ("GITHUB_SERVER_URL", url.clone()),
            ("GITHUB_REPOSITORY", REPOSITORY.to_owned()),
            ("GITHUB_TOKEN", TOKEN.to_owned()),
        ]
    }
}

fn answer(state: &mut State, request: &Request, token: &str) -> Reply {
    let refusal = if token == TOKEN { state.quota.spend(request) } else { None };
    let reply = refusal.unwrap_or_else(|| routes::route(state, request, token));
    let date =
        jiff::fmt::rfc2822::DateTimePrinter::new().timestamp_to_rfc9110_string(&json::timestamp(state.clock));
    state.quota.add_headers(request, reply.with("date", date.unwrap()), state.clock)
}

fn log_exchange(request: &Request, reply: &Reply) {
    let Some(path) = std::env::var_os("OPGATE_EXCHANGE_LOG") else { return };
    let exchange = json!({
        "method": request.method,
        "url": request.url.as_str(),
        "request": request.json(),
        "status": reply.status,
        "reply": serde_json::from_slice::<Value>(&reply.body).unwrap_or_default(),
    });
    let mut log = std::fs::OpenOptions::new().create(true).append(true).open(path).unwrap();
    log.write_all(format!("{exchange}\n").as_bytes()).unwrap();
}
