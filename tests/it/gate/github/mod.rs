//! The gate on the stand-in GitHub: the common scenarios, and what is GitHub's own.

mod approvals;
mod commands;
mod comments;
mod events;
mod faults;
mod fetching;
mod findings;
mod moved;
mod overlap;
mod queue;
mod quota;
mod reviewers;
mod scale;
mod stacks;
mod sweep;
mod upgrade;

use std::process::Command;

use serde_json::Value;

use super::{Host, Posted};
use crate::stand_in::github::{GitHub, State};
use crate::stand_in::http::Request;
use crate::support::{Project, Run, opgate_in};

type Scene = super::Scene<OnGitHub>;

scenarios!(OnGitHub);

struct OnGitHub {
    project: Project,
    github: GitHub,
    /// The runner's folder, which holds no clone.
    runner: tempfile::TempDir,
}

/// `opgate review`, pointed at a stand-in and nowhere else.
fn review_command(github: &GitHub, folder: &std::path::Path) -> Command {
    let mut command = opgate_in(folder);
    command.envs(github.variables()).arg("review");
    command
}

fn posted(state: &mut State, number: u64) -> Posted {
    let pull = state.pull(number).clone();
    let (head, context) = (pull.head.to_string(), format!("opgate/{}", pull.target));
    let statuses: Vec<_> =
        state.statuses.iter().filter(|one| one.commit == head && one.context == context).collect();
    let ours = pull.comments.into_iter().filter(|comment| comment.by == state.bot);
    let inline =
        pull.inline.into_iter().filter_map(|one| one.place.map(|(path, _, line)| (path, line, one.body)));
    Posted {
        states: statuses.iter().map(|status| status.state.clone()).collect(),
        description: statuses.last().map(|status| status.description.clone()).unwrap_or_default(),
        comments: ours.map(|comment| comment.body).collect(),
        inline: inline.collect(),
        requested: pull.requested,
    }
}

impl Host for OnGitHub {
    fn start(project: Project) -> Self {
        Self { github: GitHub::start(project.root()), project, runner: tempfile::tempdir().unwrap() }
    }

    fn project(&self) -> &Project {
        &self.project
    }

    /// The stand-in serves the project's own repository.
    fn publish(&self, _: &str) {}

    fn open(&self, branch: &str) -> u64 {
        self.github.state().open("pat", "main", branch)
    }

    fn push(&self, pull: u64, branch: &str) {
        self.github.state().push(pull, branch);
    }

    fn retarget(&self, pull: u64, branch: &str) {
        self.github.state().retarget(pull, branch);
    }

    fn approve(&self, pull: u64, login: &str) {
        self.github.state().review(pull, login, "APPROVED");
    }

    fn request_changes(&self, pull: u64, login: &str) {
        self.github.state().review(pull, login, "CHANGES_REQUESTED");
    }

    fn dismiss(&self, pull: u64, login: &str) {
        self.github.state().dismiss(pull, login);
    }

    fn say(&self, pull: u64, login: &str, text: &str) {
        self.github.state().comment(pull, login, text);
    }

    fn review_command(&self, pull: u64) -> Command {
        let mut command = review_command(&self.github, self.runner.path());
        command.args(["--pr", &pull.to_string()]);
        command
    }

    fn posted(&self, pull: u64) -> Posted {
        posted(&mut self.github.state(), pull)
    }
}

impl Scene {
    fn state(&self) -> std::sync::MutexGuard<'_, State> {
        self.host.github.state()
    }

    fn server(&self) -> &crate::stand_in::http::Server {
        &self.host.github.server
    }

    fn git(&self, args: &[&str]) -> String {
        self.host.project.git(args)
    }

    fn posted(&self) -> Posted {
        self.host.posted(self.pull)
    }

    /// For the scene's pull request.
    fn command(&self) -> Command {
        self.host.review_command(self.pull)
    }

    /// As a workflow runs it.
    fn event(&self, name: &str, payload: &Value) -> Command {
        let path = self.host.runner.path().join("event.json");
        std::fs::write(&path, payload.to_string()).unwrap();
        let mut command = review_command(&self.host.github, self.host.runner.path());
        command.env("GITHUB_EVENT_NAME", name).env("GITHUB_EVENT_PATH", path);
        command
    }

    fn sweep(&self) -> Run {
        Run::of(&mut self.event("schedule", &serde_json::json!({ "schedule": "17 * * * *" })))
    }

    /// Opens a pull request that writes one file on top of `main`.
    fn open_with(&self, (path, text): (&str, &str)) -> u64 {
        let mut state = self.state();
        let head = state.git.commit(state.git.resolve("main").unwrap(), path, text);
        state.open("pat", "main", &head.to_string())
    }

    fn state_of(&self, pull: u64) -> String {
        self.host.posted(pull).state().to_owned()
    }

    /// The requests that something makes.
    fn requests<T>(&self, action: impl FnOnce() -> T) -> Vec<Request> {
        self.server().take_requests();
        action();
        self.server().take_requests()
    }
}

fn writes(requests: &[Request]) -> Vec<String> {
    requests.iter().filter(|request| request.is_write()).map(Request::line).collect()
}
