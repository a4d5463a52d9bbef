//! A GitHub that fails.

use std::io::{Read, Write};
use std::sync::Mutex;
use std::time::Duration;

use serde_json::json;

use super::{Scene, posted, review_command, writes};
use crate::gate::{CAST, Host, OTHER_CAST, POLICY, POLICY_PATH, Posted, assert_has};
use crate::stand_in::github::{GitHub, State};
use crate::stand_in::http::{Fault, Reply};
use crate::support::Run;

/// Most of a faulty run is spent waiting.
const RUNS_AT_ONCE: usize = 12;

fn faults() -> [(&'static str, Fault); 7] {
    [
        ("500", Fault::Instead(Reply::error(500, "Server Error"))),
        ("429", Fault::Instead(Reply::error(429, "Too Many Requests").with("retry-after", 0))),
        ("403", Fault::Instead(Reply::error(403, "Forbidden"))),
        ("timeout", Fault::Hang),
        ("cut", Fault::Cut),
        ("bad JSON", Fault::After(Reply::new(200, "application/json", b"<html>".to_vec()))),
        ("502 after", Fault::After(Reply::error(502, "Bad Gateway"))),
    ]
}

/// What a reader sees, whatever states the status went through and whatever port the links name.
fn visible(mut posted: Posted) -> Posted {
    let port = regex::Regex::new(r"127\.0\.0\.1:\d+").unwrap();
    posted.comments.iter_mut().for_each(|text| *text = port.replace_all(text, "host").into_owned());
    posted.states.drain(..posted.states.len() - 1);
    posted.comments.sort();
    posted
}

/// Which of a run's requests are failed.
#[derive(Clone, Copy, PartialEq)]
enum Target {
    Api,
    Git,
}

/// Fails each request of the scene's next run in turn, each time on a fresh copy of the forge, in as many
/// `ways` as that. The run after it is a sweep, which is the most eager to do nothing.
fn fail_each_request(scene: &Scene, state: &str, target: Target, ways: usize) {
    let start: State = scene.state().clone();
    let workspace = if target == Target::Git { scene.host.runner.path() } else { scene.host.project.root() };
    let requests = scene.requests(|| Run::of(scene.command().current_dir(workspace)));
    let expected = visible(scene.posted());
    assert_eq!(expected.state(), state);
    let mut cases = Vec::new();
    for (index, request) in
        requests.iter().enumerate().filter(|(_, one)| one.is_git() == (target == Target::Git))
    {
        let earlier = requests[..index].iter().filter(|other| other.line() == request.line()).count();
        let faults = faults().into_iter().cycle().skip(index).take(ways);
        cases.extend(faults.map(|(name, fault)| (request.line(), earlier, name, fault)));
    }
    assert!(!cases.is_empty());
    let cases = Mutex::new(cases);
    let try_one = || {
        let (line, earlier, name, fault) = cases.lock().unwrap().pop()?;
        let case = format!("{name} on {line} after {earlier}");
        let (github, mut seen) = (GitHub::with_state(start.clone()), 0);
        github.server.intercept(move |request| {
            seen += usize::from(request.line() == line);
            (request.line() == line && seen == earlier + 1).then(|| fault.clone())
        });
        let timeout = if name == "timeout" { "0.2" } else { "60" };
        let run = Run::of(review_command(&github, workspace).args(["--pr", "1", "--timeout", timeout]));
        let new_statuses = github.state().statuses[start.statuses.len()..].to_vec();
        let is_green = run.code == 0 || new_statuses.iter().any(|status| status.state == "success");
        assert!((0..=2).contains(&run.code) && (state == "success" || !is_green), "{case}: {run:#?}");
        let after = posted(&mut github.state(), 1);
        assert!(after.comments.len() <= expected.comments.len(), "{case}: {after:#?}");
        assert!(
            after.inline.len() <= expected.inline.len() && after.requested.len() <= 1,
            "{case}: {after:#?}"
        );

        github.server.heal();
        Run::of(review_command(&github, workspace).arg("--sweep")).exits(0);
        assert_eq!(visible(posted(&mut github.state(), 1)), expected, "{case}: {run:#?}");
        Some(())
    };
    std::thread::scope(|scope| {
        for _ in 0..RUNS_AT_ONCE {
            scope.spawn(|| while try_one().is_some() {});
        }
    });
}

/// The approval has been moved by GitHub onto a new break, and a command waits.
fn with_everything_to_post() -> Scene {
    let scene = Scene::new(&[CAST, crate::gate::SCHEMA]);
    scene.state().moves_approvals = true;
    scene.approve("bo");
    scene.push(&[OTHER_CAST]);
    scene.rebase();
    scene.host.say(scene.pull, "bo", "/opgate help");
    scene
}

/// The last approval has just come, and a line's comment is to be closed.
fn about_to_turn_green() -> Scene {
    let scene = Scene::new(&[CAST, OTHER_CAST]);
    scene.is("pending");
    scene.push(&[(OTHER_CAST.0, "")]);
    scene.approve("ada");
    scene
}

fn fail_every_run(ways: usize) {
    fail_each_request(&with_everything_to_post(), "pending", Target::Api, ways);
    fail_each_request(&with_everything_to_post(), "pending", Target::Git, ways);
    fail_each_request(&about_to_turn_green(), "success", Target::Api, ways);
}

#[test]
fn no_failed_request_gives_a_wrong_green_or_a_second_comment_and_the_next_run_repairs() {
    fail_every_run(1);
}

#[test]
#[ignore = "some 500 runs of the binary; CI runs it"]
fn nor_does_any_request_failed_in_any_way() {
    fail_every_run(faults().len());
}

#[test]
fn an_old_green_does_not_outlast_a_run_that_fails() {
    for path in ["reviews", "ref/heads", "compare", "info/refs"] {
        let scene = Scene::new(&[CAST]);
        scene.approve("ada");
        scene.is("success");
        scene.host.dismiss(scene.pull, "ada");
        scene.server().fail(path, 1, Fault::Instead(Reply::error(403, "Forbidden")));
        assert_has(&scene.is("error").description, "403");
    }
}

#[test]
fn pending_is_posted_before_a_changed_state_is_fetched() {
    let scene = Scene::new(&[CAST]);
    let requests = scene.requests(|| scene.is("pending"));
    let first = requests.iter().find(|request| request.is_git() || request.is_write()).unwrap();
    assert_eq!(first.json()["state"], json!("pending"));
}

#[test]
fn a_passing_fault_is_tried_again_no_sooner_than_the_server_asks() {
    let scene = Scene::new(&[CAST]);
    let limit = Reply::error(403, "You have exceeded a secondary rate limit").with("retry-after", 1);
    let path = "POST /api/v3/repos/acme/widgets/issues/1/comments";
    scene.server().fail(path, 1, Fault::Instead(limit));
    let requests = scene.requests(|| scene.is("pending").summary().len());
    let times: Vec<_> =
        requests.iter().filter(|request| request.line() == path).map(|request| request.at).collect();
    assert!(times.len() == 2 && times[1] - times[0] >= Duration::from_secs(1));
}

#[test]
fn a_write_that_took_effect_behind_a_502_is_not_sent_again() {
    let scene = Scene::new(&[CAST]);
    scene.server().fail("POST /api", usize::MAX, Fault::After(Reply::error(502, "Bad Gateway")));
    assert_eq!(writes(&scene.requests(|| scene.is("pending"))).len(), 5);
}

#[test]
fn a_server_that_stays_down_is_given_up_on() {
    let scene = Scene::new(&[CAST]);
    scene.server().fail("", usize::MAX, Fault::Instead(Reply::error(503, "Service Unavailable")));
    assert_eq!(scene.requests(|| scene.host.review(scene.pull).exits(2).says("503")).len(), 5);
}

#[test]
fn an_outage_of_three_seconds_is_sat_out() {
    let scene = Scene::new(&[CAST]);
    let mut start = None;
    scene.server().intercept(move |request| {
        let is_down = request.at - *start.get_or_insert(request.at) < Duration::from_secs(3);
        is_down.then(|| Fault::Instead(Reply::error(503, "Service Unavailable")))
    });
    scene.is("pending");
}

#[test]
fn a_diff_that_is_too_big_for_github_costs_only_the_comments_on_lines() {
    let by_message = "  - { name: wip, when: { commit-message: 'WIP' }, require: { users: [bo] } }\n";
    let scene = Scene::with_base(&[(POLICY_PATH, &format!("{POLICY}{by_message}"))], &[CAST]);
    scene.git(&["commit", "-q", "--amend", "-m", "WIP"]);
    scene.host.push(scene.pull, "change");
    scene.server().intercept(|request| {
        let has_diff = request.line().contains("/compare/") || request.line().ends_with("/files");
        has_diff
            .then(|| Fault::Instead(Reply::error(422, "Sorry, this diff is taking too long to generate.")))
    });
    let posted = scene.is("pending");
    assert_eq!((posted.requested, posted.inline.len()), (vec!["ada".to_owned(), "bo".to_owned()], 0));
    scene.sweep().exits(0).says("#1 has not changed");
    scene.approve("ada");
    scene.approve("bo");
    scene.rebase();
    scene.is("success");
}

/// Serves git's list of refs a byte at a time, for ever. Tells when it has begun.
fn trickling_git() -> (String, std::sync::mpsc::Receiver<()>) {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let (url, (begun, begins)) =
        (format!("http://{}", listener.local_addr().unwrap()), std::sync::mpsc::channel());
    std::thread::spawn(move || {
        let (mut stream, _) = listener.accept().unwrap();
        assert!(stream.read(&mut [0; 4096]).unwrap() > 0);
        stream.write_all(b"HTTP/1.1 200 OK\r\ncontent-length: 100000\r\n\r\n").unwrap();
        let _ = begun.send(());
        while stream.write_all(b"0").is_ok() {
            std::thread::sleep(Duration::from_millis(50));
        }
    });
    (url, begins)
}

#[test]
fn a_fetch_that_trickles_is_given_up_on() {
    let scene = Scene::new(&[CAST]);
    let mut command = scene.command();
    command.env("GITHUB_SERVER_URL", trickling_git().0).args(["--timeout", "0.5"]);
    Run::of(&mut command).exits(2).says("took too long");
}

#[cfg(unix)]
#[test]
fn a_run_that_is_cancelled_leaves_no_repository_behind() {
    for (signal, code) in [("-TERM", 143), ("-INT", 130)] {
        let (scene, scratch) = (Scene::new(&[CAST]), tempfile::tempdir().unwrap());
        let (url, begins) = trickling_git();
        let mut run =
            scene.command().env("GITHUB_SERVER_URL", url).env("TMPDIR", scratch.path()).spawn().unwrap();
        begins.recv().unwrap();
        let count = || std::fs::read_dir(scratch.path()).unwrap().count();
        assert_eq!(count(), 1);
        let kill = format!("kill {signal} {}", run.id());
        assert!(std::process::Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        assert_eq!((run.wait().unwrap().code(), count()), (Some(code), 0));
    }
}
