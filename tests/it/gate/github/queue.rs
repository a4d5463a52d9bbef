//! The merge queue.

use serde_json::json;

use super::Scene;
use crate::gate::{CAST, Host, OTHER_CAST, SCHEMA, assert_has};
use crate::support::Run;

/// Two pull requests, of which only `ada` can approve the first.
fn two() -> Scene {
    let scene = Scene::new(&[CAST]);
    scene.git(&["checkout", "-q", "-b", "second", "main"]);
    scene.host.project.commit(&[SCHEMA]);
    scene.host.project.commit(&[("schema/more.sql", "more;\n")]);
    scene.host.open("second");
    scene.git(&["checkout", "-q", "change"]);
    scene.merge_elsewhere(&[OTHER_CAST]);
    scene.git(&["checkout", "-q", "--detach", "main"]);
    scene
}

/// Puts a pull request on top of what is checked out, and gives the event for the group that it ends.
fn enqueue(scene: &Scene, method: &str, number: u64, keeps_branch: bool) -> serde_json::Value {
    let (base, head) = (scene.git(&["rev-parse", "HEAD"]), format!("refs/pull/{number}/head"));
    match method {
        "merge" => scene.git(&["merge", "-q", "--no-ff", "-m", "Merge", &head]),
        "rebase" => scene.git(&["cherry-pick", &format!("main..{head}")]),
        _ => {
            scene.git(&["merge", "-q", "--squash", &head])
                + &scene.git(&["commit", "-qm", &format!("A change (#{number})")])
        }
    };
    let name = format!("refs/heads/gh-readonly-queue/main/pr-{number}-{base}");
    if keeps_branch {
        scene.git(&["update-ref", &name, "HEAD"]);
    }
    json!({ "merge_group": { "head_ref": name, "head_sha": scene.git(&["rev-parse", "HEAD"]), "base_sha": base } })
}

/// The state and description of the status that the event leaves on the group's commit.
fn check(scene: &Scene, event: &serde_json::Value) -> String {
    Run::of(scene.event("merge_group", event).arg("--exit-zero")).exits(0);
    let state = scene.state();
    let status = state.last_status(event["merge_group"]["head_sha"].as_str().unwrap(), "main").unwrap();
    format!("{} {}", status.state, status.description)
}

#[test]
fn each_pull_request_of_a_group_is_held_to_its_own_approvals() {
    for (method, keeps_branch) in [("merge", false), ("squash", false), ("rebase", true)] {
        let scene = two();
        enqueue(&scene, method, 1, keeps_branch);
        let event = enqueue(&scene, method, 2, true);
        scene.host.approve(2, "ada");
        assert_has(&check(&scene, &event), "failure #1: ");
        scene.host.approve(1, "ada");
        assert_has(&check(&scene, &event), "success");
        assert!(scene.posted().comments.is_empty());
    }
}

#[test]
fn what_the_queue_s_commit_adds_to_the_approved_change_is_not_approved() {
    let scene = two();
    scene.approve("ada");
    let mut event = enqueue(&scene, "merge", 1, true);
    assert_has(&check(&scene, &event), "success");
    event["merge_group"]["head_sha"] = json!(scene.host.project.commit(&[("src/c.cc", OTHER_CAST.1)]));
    scene.git(&["update-ref", event["merge_group"]["head_ref"].as_str().unwrap(), "HEAD"]);
    assert_has(&check(&scene, &event), "failure");
}

#[test]
fn a_relayed_merge_group_is_checked_too() {
    let scene = two();
    let group = enqueue(&scene, "merge", 1, true)["merge_group"].take();
    let branch = group["head_ref"].as_str().unwrap().trim_start_matches("refs/heads/");
    let run = json!({ "event": "merge_group", "head_branch": branch, "head_sha": group["head_sha"] });
    Run::of(&mut scene.event("workflow_run", &json!({ "workflow_run": run }))).exits(1);
    assert_eq!(
        scene.state().last_status(group["head_sha"].as_str().unwrap(), "main").unwrap().state,
        "failure"
    );
}
