//! Runs that overlap, or arrive late.

use std::sync::mpsc;

use super::Scene;
use crate::gate::{CAST, Host, OTHER_CAST, Posted, assert_has};
use crate::stand_in::github::GitHub;
use crate::stand_in::http::{Reply, Server};
use crate::support::Run;

/// Holds a run back before its request number `at`, does something meanwhile, and lets it go on.
/// Tells whether the run had that many requests.
fn interrupt(scene: &Scene, at: usize, meanwhile: impl FnOnce()) -> bool {
    let (arrived, arrivals) = mpsc::channel();
    let (release, released) = mpsc::channel::<()>();
    let gate = std::sync::Mutex::new((0, released));
    let github = scene.host.github.shared.clone();
    // The slow run has a door of its own to the same forge. All its requests wait behind the one that is held.
    let door = Server::start(move |request| -> Reply {
        let mut gate = gate.lock().unwrap();
        gate.0 += 1;
        if gate.0 == at {
            arrived.send(true).unwrap();
            let _ = gate.1.recv();
        }
        GitHub::handle(&github, request)
    });
    let mut slow = scene.command();
    slow.env("GITHUB_API_URL", format!("{}/api/v3", door.url)).args(["--timeout", "120"]);
    std::thread::scope(|scope| {
        let run = scope.spawn(|| Run::of(&mut slow));
        let mut is_held = false;
        while !is_held && !run.is_finished() {
            is_held = arrivals.recv_timeout(std::time::Duration::from_millis(20)).is_ok();
        }
        if is_held {
            meanwhile();
        }
        drop(release);
        assert_ne!(run.join().unwrap().code, 2, "held at {at}");
        is_held
    })
}

/// Tries it at each request of the run in turn.
fn at_each_request(start: fn() -> Scene, meanwhile: fn(&Scene), check: fn(&Posted)) {
    for at in 1.. {
        let scene = start();
        if !interrupt(&scene, at, || meanwhile(&scene)) {
            return assert!(at > 10);
        }
        check(&scene.posted());
    }
}

fn with_a_command() -> Scene {
    let scene = Scene::new(&[CAST]);
    scene.host.say(scene.pull, "pat", "/opgate help");
    scene
}

#[test]
fn two_runs_at_once_leave_one_of_each_comment() {
    at_each_request(
        with_a_command,
        |scene| drop(scene.is("pending")),
        |posted| {
            assert_has(posted.summary(), "needs approval");
            assert_has(&posted.description, "ada");
            assert_eq!((posted.inline.len(), posted.replies().len()), (1, 1));
        },
    );
}

#[test]
fn a_slow_run_for_an_old_head_leaves_the_new_head_s_comments() {
    at_each_request(
        || Scene::new(&[CAST]),
        |scene| {
            scene.push(&[(CAST.0, "int a;\n"), OTHER_CAST]);
            scene.is("pending");
        },
        |posted| {
            assert!(posted.summary().contains(OTHER_CAST.0) && !posted.summary().contains(CAST.0));
            let open = posted.inline.iter().filter(|(.., text)| !text.contains("Resolved"));
            assert_eq!(open.map(|(path, ..)| path).collect::<Vec<_>>(), [OTHER_CAST.0]);
        },
    );
}

#[test]
fn a_slow_run_does_not_undo_an_approval_that_came_meanwhile() {
    at_each_request(
        || Scene::new(&[CAST]),
        |scene| {
            scene.approve("ada");
            scene.is("success");
        },
        |posted| {
            assert_eq!(posted.state(), "success");
            assert_has(posted.summary(), "has the approvals");
        },
    );
}

#[test]
fn a_slow_green_does_not_hide_a_twin_that_was_opened_meanwhile() {
    let approved = || {
        let scene = Scene::new(&[CAST]);
        scene.approve("ada");
        scene
    };
    at_each_request(
        approved,
        |scene| drop(scene.host.review(scene.host.open("change")).exits(1)),
        |posted| assert_eq!(posted.state(), "pending"),
    );
}
