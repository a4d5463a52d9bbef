//! Events, and the sweep that makes up for lost ones.

use serde_json::json;

use super::{Scene, writes};
use crate::gate::{CAST, HARMLESS, Host, POLICY_PATH};
use crate::stand_in::http::{Fault, Reply};
use crate::support::Run;

fn sweep(scene: &Scene) -> Run {
    Run::of(&mut scene.event("schedule", &json!({ "schedule": "17 * * * *" })))
}

#[test]
fn an_event_only_says_where_to_look() {
    let stale = json!({ "number": 1, "head": { "sha": "0".repeat(40) } });
    let payload =
        json!({ "pull_request": stale, "review": { "state": "approved", "user": { "login": "ada" } } });
    let comment = json!({ "issue": { "number": 1, "pull_request": {} } });
    let events = ["pull_request", "pull_request_target", "pull_request_review"].map(|name| (name, &payload));
    for (name, payload) in events.into_iter().chain([("issue_comment", &comment)]) {
        let scene = Scene::new(&[CAST]);
        Run::of(scene.event(name, payload).arg("--exit-zero")).exits(0);
        assert_eq!(scene.posted().states, ["pending", "pending"], "{name}");
    }
}

#[test]
fn a_relayed_run_finds_a_fork_s_pull_request_by_its_head_on_any_page() {
    let scene = Scene::new(&[CAST]);
    for _ in 0..100 {
        scene.host.open("main");
    }
    let relay = |head: String| {
        Run::of(
            &mut scene
                .event("workflow_run", &json!({ "workflow_run": { "head_sha": head, "pull_requests": [] } })),
        )
    };
    relay(scene.git(&["rev-parse", "change"])).exits(1);
    assert_eq!((scene.posted().state(), scene.state().statuses.len()), ("pending", 2));
    relay("1".repeat(40)).exits(0).says("no open pull request");
}

#[test]
fn what_is_not_an_open_pull_request_is_left_alone_and_says_so() {
    let scene = Scene::new(&[CAST]);
    scene.state().pull(scene.pull).open = false;
    let requests = scene.requests(|| {
        scene.host.review(scene.pull).exits(0).says("#1 is closed");
        scene.host.review(7).exits(2).says("404 Not Found");
        Run::of(&mut scene.event("issue_comment", &json!({ "issue": { "number": 1 } })))
            .exits(0)
            .says("not on a pull request");
        Run::of(&mut scene.event("push", &json!({}))).exits(2).says("not about a pull request");
        Run::of(&mut scene.event("pull_request", &json!([]))).exits(2).says("pull_request.number");
        Run::of(scene.event("", &json!({})).env_remove("GITHUB_EVENT_NAME")).exits(2).says("--pr");
        Run::of(scene.command().args(["--repository", "acme/../x"])).exits(2).says("OWNER/NAME");
    });
    assert!(writes(&requests).is_empty());
}

#[test]
fn a_sweep_passes_over_what_has_not_changed() {
    let scene = Scene::new(&[CAST]);
    scene.host.say(scene.pull, "eve", "Nice.");
    sweep(&scene).exits(0);
    assert_eq!(scene.posted().state(), "pending");
    let requests = scene.requests(|| sweep(&scene).exits(0).says("#1 has not changed"));
    assert!(requests.len() <= 5 && requests.iter().all(|request| !request.is_git() && !request.is_write()));
    scene.merge_elsewhere(&[HARMLESS]);
    assert!(writes(&scene.requests(|| sweep(&scene).exits(0).says("#1 has not changed"))).is_empty());
}

#[test]
fn a_sweep_makes_up_for_each_kind_of_lost_event() {
    let scene = Scene::new(&[CAST]);
    let swept = || (sweep(&scene).exits(0), scene.posted()).1;
    scene.is("pending");
    scene.approve("ada");
    assert_eq!(swept().state(), "success");
    scene.host.dismiss(scene.pull, "ada");
    assert_eq!(swept().state(), "pending");
    scene.host.say(scene.pull, "pat", "/opgate help");
    assert_eq!(swept().replies().len(), 1);
    scene
        .merge_elsewhere(&[(POLICY_PATH, "rules: [{ name: held, when: { labels: [hold] }, forbid: true }]")]);
    assert_eq!(swept().state(), "success");
    scene.push(&[HARMLESS]);
    assert_eq!(swept().state(), "success");
    scene.state().pull(scene.pull).labels.push("hold".to_owned());
    assert_eq!(swept().state(), "failure");
}

#[test]
fn a_sweep_goes_on_past_one_failure_and_stops_at_the_rate_limit() {
    let scene = Scene::new(&[CAST]);
    scene.host.project.commit(&[HARMLESS]);
    let newer = scene.host.open("change");
    let spent = Reply::error(403, "API rate limit exceeded").with("x-ratelimit-remaining", 0);
    scene.server().fail(
        "pulls/2/reviews",
        1,
        Fault::Instead(spent.with("x-ratelimit-reset", 9_000_000_000_u64)),
    );
    sweep(&scene).exits(2).says("stopped at the forge's rate limit");
    assert_eq!(scene.posted().state(), "none");
    scene.server().fail("pulls/2/reviews", 1, Fault::Instead(Reply::error(403, "Forbidden")));
    sweep(&scene).exits(2);
    assert_eq!((scene.host.posted(newer).state(), scene.posted().state()), ("error", "pending"));
}

#[test]
fn the_commands_of_the_manual_and_of_the_workflows_run() {
    let scene = Scene::new(&[HARMLESS]);
    let manual = include_str!("../../../../docs/github.md")
        .lines()
        .filter_map(|line| line.strip_prefix("opgate review "));
    let workflows = [
        include_str!("../../../../README.md"),
        include_str!("../../../../docs/github.md"),
        include_str!("../../../../examples/workflows/opgate.yml"),
        include_str!("../../../../examples/workflows/opgate-private.yml"),
    ];
    let steps = workflows.map(|text| {
        text.split_once("command: review ").unwrap().1.lines().next().unwrap().trim_end_matches(" }")
    });
    let lines: Vec<_> = manual.chain(steps).collect();
    assert_eq!(lines.len(), 6);
    for line in lines {
        Run::of(scene.event("workflow_dispatch", &json!({})).args(line.split(' '))).exits(0);
    }
    assert_eq!(scene.posted().states, ["pending", "success"]);
}
