//! Stacked pull requests. The first goes into `main` from `change`, and the second into `change` from `top`.

use super::Scene;
use crate::gate::{CAST, HARMLESS, Host, OTHER_CAST, POLICY_PATH, assert_has};

const TOP: u64 = 2;

fn stack(low: &[(&str, &str)], top: &[(&str, &str)]) -> Scene {
    let scene = Scene::new(low);
    scene.git(&["checkout", "-q", "-b", "top"]);
    scene.host.project.commit(top);
    scene.state().open("pat", "change", "top");
    scene.state().stack = vec![1, TOP];
    scene
}

/// The state and the description of the status that the stack's base requires of the top.
fn check(scene: &Scene) -> String {
    scene.host.review(TOP);
    let mut state = scene.state();
    let head = state.pull(TOP).head.to_string();
    let status = state.last_status(&head, "main").unwrap();
    format!("{} {}", status.state, status.description)
}

/// Writes a branch anew on top of another, and force-pushes it.
fn rewrite(scene: &Scene, pull: u64, [branch, onto]: [&str; 2], files: &[(&str, &str)]) {
    scene.git(&["checkout", "-q", "-B", branch, onto]);
    scene.host.project.commit(files);
    scene.host.push(pull, branch);
}

/// Squashes the lower one into `main`, at which GitHub retargets the top.
fn land(scene: &Scene) {
    scene.git(&["checkout", "-q", "main"]);
    scene.git(&["merge", "-q", "--squash", "change"]);
    scene.git(&["commit", "-qm", "Landed"]);
    let now = scene.state().tick();
    scene.state().pull(1).merged = Some(now);
    scene.state().pull(1).open = false;
    scene.host.retarget(TOP, "main");
}

#[test]
fn a_layer_gets_the_status_and_the_policy_of_the_stack_s_base() {
    let scene = stack(&[(POLICY_PATH, "rules: []\n")], &[CAST]);
    assert_has(&check(&scene), "pending Needs approval: @ada (rule casts)");
    assert!(scene.state().statuses.iter().all(|status| status.context == "opgate/main"));
    scene.sweep().exits(0).says("#2 has not changed");
}

#[test]
fn a_layer_answers_only_for_what_it_adds_unless_its_head_goes_straight_into_the_base_too() {
    let scene = stack(&[CAST], &[HARMLESS]);
    assert_has(&check(&scene), "success");
    let straight = scene.host.open("top");
    scene.host.review(straight).exits(1);
    assert_has(&check(&scene), "pending #3");
}

#[test]
fn an_approval_lasts_through_a_rebase_of_the_stack_and_the_landing_of_the_layer_below() {
    let scene = stack(&[HARMLESS], &[CAST]);
    scene.host.approve(TOP, "ada");
    rewrite(&scene, 1, ["change", "main"], &[(HARMLESS.0, "Other words.\n")]);
    rewrite(&scene, TOP, ["top", "change"], &[CAST]);
    assert_has(&check(&scene), "success");
    land(&scene);
    rewrite(&scene, TOP, ["top", "main"], &[CAST]);
    assert_has(&check(&scene), "success");
    scene.host.retarget(TOP, "main");
    assert_has(&check(&scene), "pending");
}

#[test]
fn an_approval_of_a_layer_does_not_cover_what_moves_up_from_below() {
    for moves_head in [true, false] {
        let scene = stack(&[OTHER_CAST], &[CAST]);
        scene.host.approve(TOP, "ada");
        assert_has(&check(&scene), "success");
        rewrite(&scene, 1, ["change", "main"], &[HARMLESS]);
        if moves_head {
            rewrite(&scene, TOP, ["top", "change"], &[CAST, OTHER_CAST]);
        }
        assert_has(&check(&scene), "pending");
    }

    let scene = stack(&[OTHER_CAST, HARMLESS], &[CAST]);
    scene.host.approve(TOP, "ada");
    scene.git(&["checkout", "-q", "change"]);
    scene.push(&[(OTHER_CAST.0, "")]);
    land(&scene);
    rewrite(&scene, TOP, ["top", "main"], &[CAST, OTHER_CAST]);
    assert_has(&check(&scene), "pending");
}
