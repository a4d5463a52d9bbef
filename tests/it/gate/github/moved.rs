//! Approvals that GitHub moves to a later head, with the log of pushes and without.

use super::Scene;
use crate::gate::{CAST, HARMLESS, Host, OTHER_CAST, assert_has};
use crate::stand_in::http::{Fault, Reply};

fn moving(hides_fork: bool) -> Scene {
    let scene = Scene::new(&[CAST]);
    scene.state().moves_approvals = true;
    scene.state().hides_fork = hides_fork;
    scene
}

fn amend(scene: &Scene, (path, text): (&str, &str)) {
    scene.host.project.write(path, text);
    scene.git(&["add", "-A"]);
    scene.git(&["commit", "-q", "--amend", "--no-edit"]);
    scene.host.push(scene.pull, "change");
}

/// As the button "Update branch" does.
fn merge_target(scene: &Scene) {
    scene.merge_elsewhere(&[("NEWS", &scene.git(&["rev-parse", "main"]))]);
    scene.git(&["merge", "-q", "--no-edit", "main"]);
    scene.host.push(scene.pull, "change");
}

#[test]
fn an_approval_that_github_moved_is_judged_on_the_commit_that_was_reviewed() {
    for hides_fork in [false, true] {
        let scene = moving(hides_fork);
        scene.is("pending");
        scene.approve("ada");
        (0..3).for_each(|_| scene.rebase());
        scene.is("success");
        amend(&scene, OTHER_CAST);
        scene.is("pending");
        scene.push(&[HARMLESS]);
        scene.is("pending");
        scene.approve("ada");
        scene.rebase();
        scene.is("success");
    }
}

#[test]
fn a_break_pushed_between_an_approval_and_a_rebase_or_a_merge_is_not_approved() {
    for (moves, hides_fork) in [(true, false), (true, true), (false, false), (false, true)] {
        for update in [Scene::rebase, merge_target] {
            let scene = moving(hides_fork);
            scene.state().moves_approvals = moves;
            scene.is("pending");
            scene.approve("ada");
            scene.push(&[OTHER_CAST]);
            scene.is("pending");
            update(&scene);
            assert_has(scene.is("pending").summary(), "does not count");
            scene.approve("ada");
            scene.is("success");
        }
    }
}

#[test]
fn a_break_that_was_taken_out_for_the_approval_and_put_back_is_not_approved() {
    for hides_fork in [false, true] {
        let scene = moving(hides_fork);
        scene.push(&[OTHER_CAST]);
        scene.is("pending");
        scene.host.push(scene.pull, "change^");
        scene.approve("ada");
        scene.host.push(scene.pull, "change");
        scene.rebase();
        scene.is("pending");
    }
}

#[test]
fn a_status_from_another_pull_request_does_not_show_what_was_reviewed() {
    let scene = moving(true);
    scene.host.project.commit(&[OTHER_CAST]);
    let other = scene.host.open("change");
    scene.host.review(other).exits(1);
    scene.state().pull(other).open = false;
    scene.approve("ada");
    scene.host.push(scene.pull, "change");
    scene.rebase();
    scene.is("pending");
}

#[test]
fn a_moved_approval_lasts_through_any_number_of_harmless_pushes_though_nothing_was_checked_before() {
    let scene = moving(false);
    scene.approve("ada");
    scene.push(&[HARMLESS]);
    merge_target(&scene);
    scene.is("success");
    for _ in 0..60 {
        scene.host.push(scene.pull, "change^");
        scene.host.push(scene.pull, "change");
    }
    scene.is("success");
}

#[test]
fn a_log_that_lacks_the_last_push_is_not_believed() {
    let scene = moving(false);
    scene.push(&[OTHER_CAST]);
    scene.git(&["branch", "worse"]);
    scene.git(&["reset", "-q", "--hard", "change^"]);
    scene.push(&[HARMLESS]);
    scene.approve("ada");
    scene.host.push(scene.pull, "worse");
    scene.state().pull(scene.pull).heads.pop();
    scene.is("pending");
}

#[test]
fn without_the_log_or_graphql_only_an_approval_that_may_have_moved_is_lost() {
    let scene = moving(true);
    scene.state().moves_approvals = false;
    scene.server().fail("graphql", usize::MAX, Fault::Instead(Reply::error(404, "Not Found")));
    scene.approve("ada");
    scene.is("success");
    scene.rebase();
    scene.is("success");
    scene.state().moves_approvals = true;
    scene.rebase();
    assert_has(scene.is("pending").summary(), "force-push");
    scene.approve("ada");
    scene.is("success");
}

#[test]
fn a_rate_limit_that_graphql_sends_as_a_success_is_waited_out() {
    let scene = moving(true);
    scene.is("pending");
    scene.approve("ada");
    scene.rebase();
    let errors = serde_json::json!({ "errors": [{ "message": "You have exceeded a secondary rate limit" }] });
    scene.server().fail("graphql", 1, Fault::Instead(Reply::json(200, &errors).with("retry-after", 0)));
    scene.is("success");
}

#[test]
fn without_the_timeline_graphql_tells_of_a_change_of_target() {
    let scene = Scene::new(&[CAST]);
    scene.server().fail("timeline", usize::MAX, Fault::Instead(Reply::error(403, "Forbidden")));
    scene.approve("ada");
    scene.is("success");
    scene.host.retarget(scene.pull, "main");
    scene.is("pending");
}
