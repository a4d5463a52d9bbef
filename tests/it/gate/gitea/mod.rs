//! The gate on a real Gitea. The tests that need it are ignored unless `.ci/gitea` runs them.

mod access;
mod server;
mod story;
mod timeline;

use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};
use server::{ADMIN, act, get, list};

use super::{CAST, HARMLESS, Host, OTHER_CAST, Posted, Scene};
use crate::stand_in::http::{Reply, Server};
use crate::support::{Project, Run, opgate_in};

scenarios!(OnGitea, #[ignore = "needs .ci/gitea"]);

/// The accounts that a repository is made with.
struct Cast {
    organisation: &'static str,
    author: &'static str,
    bot: &'static str,
    token: String,
}

/// Here the bot owns the organisation, so Gitea tells it everything.
static USUAL: LazyLock<Cast> = LazyLock::new(|| {
    server::add_users(&["pat", "eve", "ada", "bo", "gate"]);
    act(ADMIN, "POST orgs", json!({ "username": "acme" }));
    server::join(&list("orgs/acme/teams")[0], "gate");
    server::add_team("acme", "api", "write", &["ada"]);
    server::add_team("acme", "writers", "write", &["bo"]);
    Cast { organisation: "acme", author: "pat", bot: "gate", token: server::token("gate") }
});

struct OnGitea {
    project: Project,
    cast: &'static Cast,
    name: String,
    runner: tempfile::TempDir,
}

impl OnGitea {
    /// Makes the repository, and the author's fork of it.
    fn with(project: Project, cast: &'static Cast) -> Self {
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        let name = format!("widgets-{}", COUNT.fetch_add(1, Ordering::Relaxed));
        let settings = json!({ "name": name, "default_branch": "main" });
        act(ADMIN, &format!("POST orgs/{}/repos", cast.organisation), settings);
        let host = Self { project, cast, name, runner: tempfile::tempdir().unwrap() };
        host.publish("main");
        server::wait_until(|| get(&format!("repos/{}", host.repository()))["empty"] == false);
        host.act(cast.author, "POST", "forks", json!({}));
        host
    }

    fn repository(&self) -> String {
        format!("{}/{}", self.cast.organisation, self.name)
    }

    fn path(&self, rest: &str) -> String {
        format!("repos/{}/{rest}", self.repository())
    }

    #[track_caller]
    fn act(&self, login: &str, method: &str, rest: &str, body: Value) -> Value {
        act(login, &format!("{method} {}", self.path(rest)), body)
    }

    fn push_to_fork(&self, branch: &str) {
        let fork = server::git_url(&format!("{}/{}", self.cast.author, self.name));
        self.project.git(&["push", "-q", "--force", &fork, &format!("{branch}:refs/heads/topic")]);
    }

    fn submit(&self, pull: u64, login: &str, event: &str) {
        self.act(
            login,
            "POST",
            &format!("pulls/{pull}/reviews"),
            json!({ "event": event, "body": "Reviewed." }),
        );
    }

    /// As a step of Gitea Actions.
    fn run_on(&self, name: &str, pull: u64) -> Run {
        Run::of(&mut self.command(name, pull))
    }

    fn command(&self, name: &str, pull: u64) -> std::process::Command {
        let event = self.runner.path().join("event.json");
        std::fs::write(&event, json!({ "pull_request": { "number": pull } }).to_string()).unwrap();
        let mut command = opgate_in(self.runner.path());
        command.envs([
            ("GITEA_ACTIONS", "true"),
            ("GITHUB_ACTIONS", "true"),
            ("GITEA_TOKEN", &self.cast.token),
        ]);
        command.envs([("GITHUB_SERVER_URL", server::url()), ("GITHUB_REPOSITORY", self.repository())]);
        command.env("GITHUB_EVENT_NAME", name).env("GITHUB_EVENT_PATH", event).arg("review");
        command
    }

    fn reviews(&self, pull: u64) -> Vec<Value> {
        list(&self.path(&format!("pulls/{pull}/reviews")))
    }
}

impl Host for OnGitea {
    fn start(project: Project) -> Self {
        Self::with(project, &USUAL)
    }

    fn project(&self) -> &Project {
        &self.project
    }

    fn publish(&self, branch: &str) {
        self.project.git(&["push", "-q", &server::git_url(&self.repository()), branch]);
    }

    fn open(&self, branch: &str) -> u64 {
        self.push_to_fork(branch);
        let pull =
            json!({ "title": "A change", "base": "main", "head": format!("{}:topic", self.cast.author) });
        self.act(self.cast.author, "POST", "pulls", pull)["number"].as_u64().unwrap()
    }

    fn push(&self, pull: u64, branch: &str) {
        self.push_to_fork(branch);
        let head = self.project.git(&["rev-parse", branch]);
        server::wait_until(|| {
            get(&self.path(&format!("git/refs/pull/{pull}/head"))).to_string().contains(&head)
        });
    }

    fn retarget(&self, pull: u64, branch: &str) {
        self.act(self.cast.author, "PATCH", &format!("pulls/{pull}"), json!({ "base": branch }));
    }

    fn approve(&self, pull: u64, login: &str) {
        self.submit(pull, login, "APPROVED");
    }

    fn request_changes(&self, pull: u64, login: &str) {
        self.submit(pull, login, "REQUEST_CHANGES");
    }

    fn dismiss(&self, pull: u64, login: &str) {
        let last = self.reviews(pull).into_iter().rfind(|review| review["user"]["login"] == login).unwrap();
        let path = format!("pulls/{pull}/reviews/{}/dismissals", last["id"]);
        self.act(ADMIN, "POST", &path, json!({ "message": "Dismissed." }));
    }

    fn say(&self, pull: u64, login: &str, text: &str) {
        self.act(login, "POST", &format!("issues/{pull}/comments"), json!({ "body": text }));
    }

    fn review_command(&self, pull: u64) -> std::process::Command {
        self.command("pull_request_target", pull)
    }

    fn posted(&self, number: u64) -> Posted {
        let text = |value: &Value| value.as_str().unwrap().to_owned();
        let pull = get(&self.path(&format!("pulls/{number}")));
        let mut statuses = list(&self.path(&format!("commits/{}/statuses", text(&pull["head"]["sha"]))));
        statuses.retain(|status| status["context"] == format!("opgate/{}", text(&pull["base"]["ref"])));
        statuses.sort_by_key(|status| status["id"].as_u64());
        let is_ours = |one: &&Value| one["user"]["login"] == self.cast.bot;
        let (comments, reviews) =
            (list(&self.path(&format!("issues/{number}/comments"))), self.reviews(number));
        let comments_of =
            |review: &Value| list(&self.path(&format!("pulls/{number}/reviews/{}/comments", review["id"])));
        // Gitea lists the files of a review in no fixed order.
        let mut inline: Vec<_> = reviews.iter().filter(is_ours).flat_map(comments_of).collect();
        inline.sort_by_key(|comment| comment["id"].as_u64());
        let requested = reviews.iter().filter(|review| review["state"] == "REQUEST_REVIEW");
        Posted {
            states: statuses.iter().map(|status| text(&status["status"])).collect(),
            description: statuses.last().map(|status| text(&status["description"])).unwrap_or_default(),
            comments: comments.iter().filter(is_ours).map(|comment| text(&comment["body"])).collect(),
            inline: inline
                .iter()
                .map(|one| (text(&one["path"]), one["position"].as_u64().unwrap(), text(&one["body"])))
                .collect(),
            requested: requested
                .filter_map(|review| review["user"]["login"].as_str())
                .map(str::to_owned)
                .collect(),
        }
    }
}

#[test]
#[ignore = "needs .ci/gitea"]
fn what_was_merged_in_from_the_target_is_no_part_of_the_change() {
    let scene = Scene::<OnGitea>::new(&[HARMLESS]);
    for file in [CAST, OTHER_CAST] {
        scene.merge_elsewhere(&[file]);
        scene.host.project.git(&["merge", "-q", "--no-edit", "main"]);
        scene.host.project.commit(&[]);
    }
    scene.host.push(scene.pull, "change");
    scene.is("success");
}

#[test]
#[ignore = "needs .ci/gitea"]
fn a_schedule_picks_up_an_approval_and_then_has_nothing_to_do() {
    let scene = Scene::<OnGitea>::new(&[CAST]);
    scene.is("pending");
    scene.approve("ada");
    scene.host.run_on("schedule", 0).exits(0);
    assert_eq!(scene.host.posted(scene.pull).state(), "success");
    scene.host.run_on("schedule", 0).exits(0).says("has not changed");
}

#[test]
fn a_pull_request_whose_head_is_lost_does_not_spoil_the_list() {
    let lost = json!({ "number": 1, "state": "open", "head": { "sha": "" }, "base": { "ref": "main" } });
    let server = Server::start(move |_| Reply::json(200, &json!([null, lost])));
    let flags = [
        "review",
        "--sweep",
        "--forge",
        "gitea",
        "--repository",
        "acme/widgets",
        "--server-url",
        &server.url,
    ];
    Project::new().opgate(&flags).exits(0).says("no pull request is open");
}
