//! The gate on the stand-in GitLab: the common scenarios, and what is GitLab's own.

use std::process::Command;
use std::sync::MutexGuard;

use serde_json::{Value, json};

use super::{CAST, HARMLESS, Host, OTHER_CAST, POLICY_PATH, Posted, SCHEMA, assert_has};
use crate::stand_in::gitlab::{BOT, GitLab, State, TOKEN, user};
use crate::stand_in::http::{Fault, Reply, Request};
use crate::support::{Project, Run, opgate_in};

type Scene = super::Scene<OnGitLab>;

scenarios!(OnGitLab);

pub struct OnGitLab {
    project: Project,
    pub gitlab: GitLab,
    pub runner: tempfile::TempDir,
}

impl OnGitLab {
    fn state(&self) -> MutexGuard<'_, State> {
        self.gitlab.state()
    }

    /// `opgate review` with a token for every forge, in no CI system yet.
    pub fn command(&self) -> Command {
        let mut command = opgate_in(self.runner.path());
        command.arg("review").envs([
            ("GITLAB_TOKEN", TOKEN),
            ("GITHUB_TOKEN", "other"),
            ("GITEA_TOKEN", "other"),
        ]);
        command
    }

    fn job(&self) -> Command {
        let (mut command, url) = (self.command(), &self.gitlab.server.url);
        command.envs([("GITLAB_CI", "true"), ("CI_SERVER_URL", url), ("CI_PROJECT_PATH", "acme/widgets")]);
        command.env("CI_API_V4_URL", format!("{url}/api/v4"));
        command
    }
}

impl Host for OnGitLab {
    fn start(project: Project) -> Self {
        Self { gitlab: GitLab::start(project.root()), project, runner: tempfile::tempdir().unwrap() }
    }

    fn project(&self) -> &Project {
        &self.project
    }

    /// The stand-in serves the project's own repository.
    fn publish(&self, _: &str) {}

    fn open(&self, branch: &str) -> u64 {
        self.state().open(branch)
    }

    fn push(&self, pull: u64, branch: &str) {
        self.state().push(pull, branch);
    }

    fn retarget(&self, pull: u64, branch: &str) {
        self.state().retarget(pull, branch);
    }

    fn approve(&self, pull: u64, login: &str) {
        self.state().approve(pull, login);
    }

    fn request_changes(&self, pull: u64, login: &str) {
        self.state().request_changes(pull, login);
    }

    fn dismiss(&self, pull: u64, login: &str) {
        self.state().unapprove(pull, login);
    }

    fn say(&self, pull: u64, login: &str, text: &str) {
        self.state().note(pull, login, text);
    }

    fn review_command(&self, pull: u64) -> Command {
        let fork = [("CI_PROJECT_PATH", "pat/widgets"), ("CI_MERGE_REQUEST_PROJECT_PATH", "acme/widgets")];
        let mut command = self.job();
        command.envs(fork).env("CI_MERGE_REQUEST_IID", pull.to_string());
        command
    }

    fn posted(&self, pull: u64) -> Posted {
        let mut state = self.state();
        assert_eq!(state.quick_actions, [""; 0]);
        let (statuses, text) = (state.statuses.clone(), |value: &Value| value.as_str().unwrap().to_owned());
        let request = state.request(pull);
        let key = json!([request.head().to_string(), format!("opgate/{}", request.target), request.pipeline]);
        let statuses: Vec<_> = statuses
            .iter()
            .filter(|one| json!([one["sha"], one["name"], one["pipeline_id"]]) == key)
            .collect();
        let state = |status: &&Value| match (&*text(&status["status"]), text(&status["description"])) {
            ("failed", why) if why.starts_with("Could not decide") => "error".to_owned(),
            ("failed", _) => "failure".to_owned(),
            (other, _) => other.to_owned(),
        };
        let ours = request.notes.iter().filter(|note| note["author"]["username"] == BOT);
        let (inline, comments): (Vec<_>, Vec<_>) = ours.partition(|note| note["type"] == "DiffNote");
        let on_line = |note: &Value| {
            let place = &note["position"];
            (text(&place["new_path"]), place["new_line"].as_u64().unwrap_or_default(), text(&note["body"]))
        };
        Posted {
            states: statuses.iter().map(state).collect(),
            description: statuses.last().map(|status| text(&status["description"])).unwrap_or_default(),
            comments: comments.iter().map(|note| text(&note["body"])).collect(),
            inline: inline.into_iter().map(on_line).collect(),
            requested: request.reviewers.iter().map(|user| text(&user["username"])).collect(),
        }
    }
}

#[test]
fn an_approval_is_tied_to_its_version_by_its_note_where_it_has_no_time() {
    let scene = Scene::new(&[CAST]);
    scene.host.state().is_old = true;
    scene.approve("ada");
    scene.push(&[OTHER_CAST]);
    // Anyone can write the words of GitLab's own note.
    scene.host.say(scene.pull, "ada", "approved this merge request");
    let posted = scene.is("pending");
    assert_has(posted.summary(), "does not count");
    assert_eq!(posted.inline.len(), 2);
    scene.approve("ada");
    scene.is("success");
}

#[test]
fn an_approval_with_no_time_at_all_counts_only_for_a_sole_version() {
    let scene = Scene::new(&[CAST]);
    scene.host.state().request(scene.pull).approvals.push(json!({ "user": user("ada") }));
    scene.is("success");
    scene.push(&[HARMLESS]);
    assert_has(scene.is("pending").summary(), "which version");
}

#[test]
fn an_approval_that_was_reset_does_not_live_on_in_its_note() {
    let scene = Scene::new(&[CAST]);
    scene.approve("ada");
    scene.host.state().request(scene.pull).approvals.clear();
    scene.is("pending");
}

#[test]
fn no_text_of_a_change_or_a_policy_starts_a_quick_action() {
    let policy = r#"rules: [{ name: r, why: "See\n/merge\r/close", when: { added: '(?s)/approve.*' }, require: { users: [ada] } }]"#;
    let scene = Scene::with_base(&[(POLICY_PATH, policy)], &[("a\n/approve", "x\n/approve\n/merge\n")]);
    scene.host.say(scene.pull, "pat", "/opgate help\n/opgate explain '/approve'");
    let posted = scene.is("pending");
    assert_has(posted.summary(), "/approve");
    assert_eq!((posted.inline.len(), posted.replies().len()), (1, 1));
    assert_eq!(scene.is("pending"), posted);
}

#[test]
fn a_thread_is_resolved_when_its_line_goes() {
    let scene = Scene::new(&[CAST]);
    scene.is("pending");
    scene.push(&[(CAST.0, "int b;\n")]);
    scene.is("success");
    assert!(scene.host.state().request(scene.pull).notes.iter().any(|note| note["resolved"] == true));
}

#[test]
fn a_reviewer_is_not_displaced() {
    let scene = Scene::new(&[CAST]);
    scene.host.state().request(scene.pull).reviewers.push(user("bo"));
    assert_eq!(scene.is("pending").requested, ["bo"]);
}

#[test]
fn the_status_reaches_a_new_pipeline_and_a_head_that_has_none() {
    let scene = Scene::new(&[CAST]);
    scene.is("pending");
    for pipeline in [Some(1000), None] {
        scene.host.state().request(scene.pull).pipeline = pipeline;
        scene.host.state().statuses.retain(|_| pipeline.is_some());
        scene.is("pending").summary();
    }
}

#[test]
fn what_is_past_the_first_page_of_notes_is_read() {
    let scene = Scene::new(&[CAST]);
    (0..120).for_each(|_| scene.host.say(scene.pull, "eve", "+1"));
    scene.is("pending");
    scene.approve("ada");
    scene.host.request_changes(scene.pull, "ada");
    assert_has(scene.is("pending").summary(), "requested changes");
}

#[test]
fn a_scheduled_pipeline_sweeps_and_any_other_says_that_it_has_no_merge_request() {
    let scene = Scene::new(&[CAST]);
    Run::of(&mut scene.host.job()).exits(2).says("this GitLab CI build is not for a merge request");
    scene.approve("ada");
    let sweep = || Run::of(scene.host.job().env("CI_PIPELINE_SOURCE", "schedule")).exits(0);
    sweep();
    assert_eq!(scene.host.posted(scene.pull).state(), "success");
    scene.host.gitlab.server.take_requests();
    sweep().says("has not changed");
    assert!(!scene.host.gitlab.server.take_requests().iter().any(Request::is_write));
}

#[test]
fn a_list_that_cannot_be_read_is_never_green() {
    let scene = Scene::new(&[CAST]);
    scene.approve("ada");
    for list in ["/approvals", "/versions", "/notes"] {
        scene.host.gitlab.server.fail(list, usize::MAX, Fault::Instead(Reply::error(403, "403 Forbidden")));
        scene.is("error");
    }
    scene.host.gitlab.server.heal();
    scene.is("success").summary();
}

#[test]
fn a_status_that_meets_another_update_is_sent_again() {
    let scene = Scene::new(&[HARMLESS]);
    let busy = Reply::error(409, "Another update to this commit status is in progress");
    scene.host.gitlab.server.fail("POST /api", 2, Fault::Instead(busy));
    assert_eq!(scene.is("success").states, ["pending", "success"]);
}

#[test]
fn a_sweep_does_not_make_a_green_pipeline_of_its_own() {
    let scene = Scene::new(&[HARMLESS]);
    let sweep = || Run::of(scene.host.job().env("CI_PIPELINE_SOURCE", "schedule")).exits(0);
    scene.host.state().request(scene.pull).pipeline = None;
    sweep();
    let waiting = scene.host.posted(scene.pull);
    assert!(waiting.state() == "pending" && waiting.description.contains("pipeline"), "{waiting:?}");
    sweep();
    assert_eq!(scene.host.posted(scene.pull), waiting);
    scene.host.state().request(scene.pull).pipeline = Some(1000);
    sweep();
    assert_eq!(scene.host.posted(scene.pull).state(), "success");
}

#[test]
fn a_command_is_answered_after_an_emoji_has_touched_it() {
    let scene = Scene::new(&[HARMLESS]);
    scene.host.state().note(scene.pull, "pat", "/opgate help")["updated_at"] = json!("2030-01-01T00:00:00Z");
    assert_eq!(scene.is("success").replies().len(), 1);
}

#[test]
fn a_request_for_changes_ends_when_it_is_removed_or_bypassed_but_not_when_the_author_asks_again() {
    let held = || {
        let scene = Scene::new(&[SCHEMA]);
        scene.approve("ada");
        scene.host.request_changes(scene.pull, "bo");
        scene.is("pending");
        scene
    };
    let scene = held();
    scene.host.state().request(scene.pull).unreviewed.push("bo");
    scene.is("success");
    scene.host.state().record(scene.pull, "pat", "requested review from @ada and @bo");
    scene.is("pending");

    let scene = held();
    scene.host.state().record(scene.pull, "ada", "bypassed reviews on this merge request");
    scene.is("success");
    scene.host.state().record(scene.pull, "ada", "removed the bypass on this merge request");
    scene.is("pending");
}
