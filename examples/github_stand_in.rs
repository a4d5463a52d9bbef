//! The tests' stand-in GitHub as a process, for scripts and for trying `opgate review` by hand.
//!
//!     cargo run --example github_stand_in -- REPOSITORY TARGET HEAD [LATENCY_MS]
//!
//! It serves the git repository at that path as `acme/widgets`, on a free port of 127.0.0.1, and opens pull
//! request 1 by `pat` from the revision HEAD into the branch TARGET. That adds `refs/pull/1/head` to the
//! repository. It prints the five `GITHUB_*=value` lines that point opgate at it, and serves until it is killed.
//!
//! `ada` and `bo` have write access. To act as someone, or to look, use the REST API with the token `as-LOGIN`:
//!
//!     api() { curl -sS -H 'Authorization: Bearer as-ada' "$GITHUB_API_URL/repos/acme/widgets/$@"; }
//!     api pulls/1/reviews -d '{"event": "APPROVE"}'
//!     api issues/1/comments
//!     api commits/$HEAD_SHA/statuses     # newest first
//!
//! What GitHub's API cannot do is done by a POST to `$GITHUB_SERVER_URL/control`, with any of these in its JSON:
//! `"open": [REVISION...]`, `"push": [NUMBER, REVISION]` and `"hours": N`, which lets time pass and renews the quota.
//! The answer has each pull request's state, and what the token has spent in this hour, git's requests included.

#![allow(clippy::unwrap_used, clippy::print_stdout, clippy::print_stderr, reason = "a tool for tests")]

#[path = "../tests/it/stand_in/mod.rs"]
mod stand_in;

use std::process::ExitCode;
use std::time::Duration;

use serde_json::{Value, json};
use stand_in::github::State;
use stand_in::http::{Fault, Reply};

fn main() -> ExitCode {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let [repository, target, head, latency @ ..] = &args[..] else {
        eprintln!("usage: github_stand_in REPOSITORY TARGET HEAD [LATENCY_MS]");
        return ExitCode::from(2);
    };
    let github = stand_in::github::GitHub::start(&std::path::absolute(repository).unwrap());
    github.state().default_branch.clone_from(target);
    github.state().open("pat", target, head);
    github.server.delay(Duration::from_millis(latency.first().map_or(0, |text| text.parse().unwrap())));
    let (state, mut git_requests) = (github.shared.clone(), 0);
    github.server.intercept(move |request| {
        git_requests += usize::from(request.is_git());
        if request.url.path() != "/control" {
            return None;
        }
        if request.json()["hours"].is_u64() {
            git_requests = 0;
        }
        let mut report = control(&mut state.lock().unwrap(), &request.json());
        report["git"] = json!(git_requests);
        Some(Fault::Instead(Reply::json(200, &report)))
    });
    for (name, value) in github.variables() {
        println!("{name}={value}");
    }
    loop {
        std::thread::park();
    }
}

fn control(state: &mut State, orders: &Value) -> Value {
    if let Some(hours) = orders["hours"].as_u64() {
        state.pass_hours(hours);
    }
    let target = state.default_branch.clone();
    for revision in orders["open"].as_array().into_iter().flatten() {
        state.open("pat", &target, revision.as_str().unwrap());
    }
    if let Some(number) = orders["push"][0].as_u64() {
        state.push(number, orders["push"][1].as_str().unwrap());
    }
    let states = state.pulls.iter().map(|pull| {
        state.last_status(&pull.head.to_string(), &target).map_or("none", |status| &status.state)
    });
    let quota = &state.quota;
    json!({
        "states": Vec::from_iter(states),
        "rest": quota.requests,
        "graphql": quota.queries,
        "points": quota.points,
        "writes": quota.writes,
        "refused": quota.refused,
    })
}
