//! Many open pull requests, under GitHub's hourly quota and its cap on statuses.

use serde_json::json;

use super::Scene;
use crate::gate::{CAST, HARMLESS, Host, SCHEMA, assert_has};
use crate::support::Run;

/// As the relay of a fork's push starts it. Gives the number of requests to the API.
fn push_event(scene: &Scene, pull: u64) -> usize {
    let run = json!({ "workflow_run": { "head_sha": scene.state().pull(pull).head.to_string() } });
    let requests = scene.requests(|| Run::of(scene.event("workflow_run", &run).arg("--exit-zero")).exits(0));
    requests.iter().filter(|request| !request.is_git()).count()
}

/// Of ten pull requests, two need approval and one has it, each from a person of its own.
fn backlog(count: u64, limit: usize) -> Scene {
    let scene = Scene::new(&[HARMLESS]);
    scene.state().quota.limit = limit;
    for number in 2..=count {
        let path = match number % 10 {
            0 | 1 => CAST.0,
            2 => SCHEMA.0,
            _ => "notes.md",
        };
        scene.open_with((path, &format!("{}// {number}\n", CAST.1)));
        scene.host.say(number, "helper[bot]", "Thanks for your pull request.");
        if path == SCHEMA.0 {
            let login = format!("person-{number}");
            scene.state().roles.insert(login.clone(), "write");
            scene.host.approve(number, &login);
        }
    }
    scene
}

fn holds_at(count: u64, limit: usize) {
    let scene = backlog(count, limit);
    let expected = |number: u64| if number > 1 && number % 10 < 2 { "pending" } else { "success" };
    let mut decided_after = None;
    for hour in 1..=20 {
        scene.state().pass_hours(1);
        let is_done = !scene.sweep().exits(0).stdout.contains("Left to the next sweep");
        assert!(scene.state().quota.requests <= limit * 4 / 5);
        let new = scene.open_with(("new.md", &hour.to_string()));
        assert!(push_event(&scene, new) <= 12);
        assert_eq!((scene.state_of(new).as_str(), scene.state().quota.refused), ("success", 0));
        if (1..=count).all(|number| scene.state_of(number) == expected(number)) {
            decided_after.get_or_insert(hour);
        }
        if is_done {
            break;
        }
    }
    assert!(decided_after.is_some_and(|hours| hours <= 12), "{decided_after:?}");
    for number in (1..=count).filter(|&number| expected(number) == "pending") {
        let posted = scene.host.posted(number);
        assert_has(posted.summary(), "needs approval");
        assert_eq!((posted.inline.len(), posted.requested.len()), (1, 1));
    }

    // In pages of 50, and a few for git.
    let most = count as usize / 50 + 8;
    assert!(scene.requests(|| scene.sweep().exits(0).says("have not changed")).len() <= most);
    scene.merge_elsewhere(&[("NEWS", "More.")]);
    let requests = scene.requests(|| scene.sweep().exits(0).says("have not changed"));
    assert!(
        requests.len() <= most && !requests.iter().any(|request| request.is_write()),
        "{}",
        requests.len()
    );
}

#[test]
fn a_backlog_is_worked_off_within_the_quota_while_new_pull_requests_are_decided() {
    holds_at(60, 150);
}

#[test]
#[ignore = "takes minutes; CI runs it"]
fn so_is_one_of_a_thousand() {
    holds_at(1000, 1000);
}

#[test]
fn a_wrong_green_comes_before_any_backlog() {
    let scene = Scene::new(&[CAST]);
    scene.approve("ada");
    scene.is("success");
    scene.host.dismiss(scene.pull, "ada");
    for number in 0..30 {
        scene.open_with(("notes.md", &number.to_string()));
    }
    scene.state().quota.limit = 50;
    scene.state().pass_hours(1);
    scene.sweep().exits(0).says("Left to the next sweep");
    assert_eq!([1, 2].map(|pull| scene.state_of(pull)), ["pending", "none"]);
}

#[test]
fn a_clean_push_costs_the_same_among_many_pull_requests() {
    let scene = Scene::new(&[HARMLESS]);
    let alone = push_event(&scene, 1);
    for _ in 0..250 {
        scene.host.open("main");
    }
    scene.push(&[("NEWS", "More.")]);
    assert_eq!((push_event(&scene, 1), scene.posted().state()), (alone, "success"));
    assert!(alone <= 12, "{alone}");
}

#[test]
fn the_last_status_that_a_commit_can_take_is_never_a_success() {
    let scene = Scene::new(&[HARMLESS]);
    scene.is("success");
    let green = scene.state().statuses[1].clone();
    scene.state().statuses.extend(vec![green; 990]);
    assert_has(&scene.is("error").description, "nearly all the statuses");
    let count = scene.is("error").states.len();
    scene.sweep();
    assert_eq!(scene.posted().states.len(), count);
    scene.push(&[("NEWS", "More.")]);
    scene.is("success");
}

#[test]
fn a_clean_push_that_has_a_summary_to_edit_costs_twelve() {
    let scene = Scene::new(&[SCHEMA]);
    scene.is("pending");
    scene.push(&[(SCHEMA.0, "create table one;\n"), HARMLESS]);
    assert_eq!(push_event(&scene, 1), 12);
}
