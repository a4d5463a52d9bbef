//! Events, and what each has opgate look at.

use serde_json::json;

use super::{Scene, writes};
use crate::gate::{CAST, HARMLESS, Host};
use crate::support::Run;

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
        include_str!("../../../../examples/workflows/opgate-sweep.yml"),
        include_str!("../../../../examples/workflows/opgate-sweep-private.yml"),
        include_str!("../../../../examples/workflows/opgate-watch.yml"),
    ];
    let steps = workflows.map(|text| {
        text.split_once("command: review ").unwrap().1.lines().next().unwrap().trim_end_matches(" }")
    });
    let lines: Vec<_> = manual.chain(steps).collect();
    assert_eq!(lines.len(), 9);
    for line in lines {
        Run::of(scene.event("workflow_dispatch", &json!({})).args(line.split(' '))).exits(0);
    }
    assert_eq!(scene.posted().states, ["pending", "success"]);
}

#[test]
fn the_end_of_any_workflow_checks_a_commit_that_has_no_status_and_otherwise_spends_no_quota() {
    let scene = Scene::new(&[CAST]);
    let run =
        json!({ "workflow_run": { "name": "opgate/main", "head_sha": scene.git(&["rev-parse", "change"]) } });
    let watch =
        || Run::of(scene.event("workflow_run", &run).args(["--exit-zero", "--if-unchecked"])).exits(0);
    watch();
    assert_eq!(scene.posted().state(), "pending");
    scene.state().pass_hours(1);
    watch().says("has been checked");
    assert_eq!(scene.state().quota.requests, 0);
    scene.git(&["branch", "stable", "main"]);
    let second = scene.state().open("pat", "stable", "change");
    watch();
    assert_eq!(scene.state_of(second), "pending");
}

#[test]
fn the_search_for_a_head_that_has_moved_stops_at_pull_requests_older_than_the_event() {
    let scene = Scene::new(&[CAST]);
    for _ in 0..250 {
        scene.host.open("main");
    }
    let run = json!({ "workflow_run": { "head_sha": "1".repeat(40), "created_at": "2030-01-01T00:00:00Z" } });
    assert_eq!(scene.requests(|| Run::of(&mut scene.event("workflow_run", &run)).exits(0)).len(), 1);
}
