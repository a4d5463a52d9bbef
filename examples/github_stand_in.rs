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

#![allow(clippy::unwrap_used, clippy::print_stdout, clippy::print_stderr, reason = "a tool for tests")]

#[path = "../tests/it/stand_in/mod.rs"]
mod stand_in;

use std::process::ExitCode;
use std::time::Duration;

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
    for (name, value) in github.variables() {
        println!("{name}={value}");
    }
    loop {
        std::thread::park();
    }
}
