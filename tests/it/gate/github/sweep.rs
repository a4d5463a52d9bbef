//! What a sweep notices, and what it leaves alone.

use super::{Scene, writes};
use crate::gate::{CAST, HARMLESS, Host, POLICY, POLICY_PATH, SCHEMA, assert_has};
use crate::stand_in::http::{Fault, Reply};
use crate::support::Run;

const MODULE: &str = "pkg/__init__.py";

fn is_passed_over(scene: &Scene) {
    assert!(writes(&scene.requests(|| scene.sweep().exits(0).says("#1 has not changed"))).is_empty());
}

#[test]
fn a_sweep_passes_over_what_has_not_changed() {
    let scene = Scene::new(&[CAST]);
    scene.host.say(scene.pull, "eve", "Nice.");
    scene.sweep().exits(0);
    assert_eq!(scene.posted().state(), "pending");
    let requests = scene.requests(|| scene.sweep().exits(0).says("#1 has not changed"));
    assert!(requests.len() <= 5 && requests.iter().all(|request| !request.is_git() && !request.is_write()));
    scene.merge_elsewhere(&[HARMLESS]);
    assert!(writes(&scene.requests(|| scene.sweep().exits(0).says("#1 has not changed"))).is_empty());
}

#[test]
fn a_sweep_makes_up_for_each_kind_of_lost_event() {
    let scene = Scene::new(&[CAST]);
    let swept = || (scene.sweep().exits(0), scene.posted()).1;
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
fn it_works_with_no_graphql_and_with_one_that_knows_no_stacks() {
    for has_graphql in [true, false] {
        let scene = Scene::new(&[SCHEMA]);
        scene.state().has_stacks = false;
        let sweep = || {
            let mut command = scene.event("schedule", &serde_json::json!({}));
            Run::of(if has_graphql { &mut command } else { command.env_remove("GITHUB_GRAPHQL_URL") })
                .exits(0)
        };
        scene.approve("ada");
        sweep();
        assert_eq!(scene.posted().state(), "success");
        let requests = scene.requests(|| sweep().says("#1 has not changed"));
        assert_eq!(requests.iter().all(|request| request.line().ends_with("graphql")), has_graphql);
        scene.state().roles.remove("ada");
        sweep();
        assert_eq!(scene.posted().state(), "pending");
    }
}

#[test]
fn it_notices_an_approver_s_access_and_team_change_either_way() {
    let scene_with = |require: &str| {
        let policy = format!(
            "rules: [{{ name: a, when: {{ paths: [other] }}, require: {{ teams: [acme/aaa] }} }},
                     {{ name: b, when: {{ paths: ['schema/**'] }}, require: {require} }}]"
        );
        Scene::with_base(&[(POLICY_PATH, &policy)], &[SCHEMA])
    };
    let cases = [
        ("{ permission: write }", "triage"),
        ("{ permission: maintain }", "write"),
        ("{ teams: [acme/api] }", "write"),
    ];
    for (require, lesser) in cases {
        let scene = scene_with(require);
        let set = |role: &'static str, members: &[&str]| {
            scene.state().roles.insert("ada".to_owned(), role);
            scene
                .state()
                .teams
                .insert("api".to_owned(), members.iter().map(|name| name.to_string()).collect());
        };
        set("maintain", &["ada"]);
        scene.approve("ada");
        scene.is("success");
        set("maintain", &["ada", "newcomer"]);
        is_passed_over(&scene);
        set(lesser, &[]);
        scene.sweep().exits(0);
        assert_eq!(scene.posted().state(), "pending", "{require}");
        set("maintain", &["ada"]);
        scene.sweep().exits(0);
        assert_eq!(scene.posted().state(), "success", "{require}");
    }
}

#[test]
fn it_notices_a_new_release() {
    let scene = Scene::with_base(&[(POLICY_PATH, "released: 'v*'"), (MODULE, "")], &[]);
    scene.git(&["tag", "v1.0", "main"]);
    scene.merge_elsewhere(&[(MODULE, "def f(a): ...\n")]);
    scene.git(&["rebase", "-q", "main"]);
    scene.push(&[(MODULE, "def f(): ...\n")]);
    scene.is("success");
    scene.git(&["tag", "nightly", "main"]);
    is_passed_over(&scene);
    scene.git(&["tag", "v1.1", "main"]);
    scene.sweep().exits(0);
    assert_eq!(scene.posted().state(), "pending");
}

#[test]
fn it_notices_that_the_target_has_taken_part_of_a_change() {
    // With many pull requests the merge bases come from git, and with few from the forge.
    for others in [0, 20] {
        let scene = Scene::with_base(&[(MODULE, "")], &[(MODULE, "def f(a): ...\n")]);
        let first = scene.git(&["rev-parse", "change"]);
        scene.push(&[(MODULE, "")]);
        for number in 0..others {
            scene.open_with(("notes.md", &number.to_string()));
        }
        scene.sweep().exits(0);
        assert_eq!(scene.posted().state(), "success");
        scene.git(&["branch", "-f", "main", &first]);
        let requests = scene.requests(|| scene.sweep().exits(0));
        assert_has(scene.posted().summary(), "pkg.f");
        assert_eq!(requests.iter().any(|request| request.line().contains("/compare/")), others == 0);
    }
}

#[test]
fn a_head_that_git_no_longer_has_does_not_cost_the_others_their_history() {
    let scene = Scene::new(&[HARMLESS]);
    for number in 0..20 {
        scene.open_with(("notes.md", &number.to_string()));
    }
    scene.state().pull(1).head = "1".repeat(40).parse().unwrap();
    let requests = scene.requests(|| scene.sweep().exits(2));
    assert_eq!(requests.iter().filter(|request| request.line().contains("/compare/")).count(), 1);
    assert_eq!([1, 2].map(|pull| scene.state_of(pull)), ["error", "success"]);
}

#[test]
fn a_passing_fault_leaves_an_unchanged_green_and_takes_a_changed_one() {
    let down = || Fault::Instead(Reply::error(502, "Bad Gateway").with("retry-after", 1000));
    for path in ["graphql", "compare", "info/refs", "pulls/1", "reviews", "timeline"] {
        let scene = Scene::new(&[CAST]);
        scene.approve("ada");
        let green = scene.is("success");
        scene.merge_elsewhere(&[HARMLESS]);
        scene.host.say(scene.pull, "pat", "/opgate recheck");
        let path = path.to_owned();
        scene.server().intercept(move |request| {
            let is_down = request.line().contains(&path) || (path == "compare" && request.is_git());
            is_down.then(down)
        });
        scene.sweep().exits(2);
        assert_eq!(scene.posted(), green);
    }
    let scene = Scene::new(&[CAST]);
    scene.approve("ada");
    scene.is("success");
    scene.host.dismiss(scene.pull, "ada");
    scene.server().fail("reviews", usize::MAX, down());
    scene.sweep().exits(2);
    assert_eq!(scene.posted().state(), "error");
}

#[test]
fn it_goes_on_past_one_failure_and_stops_at_the_rate_limit() {
    let scene = Scene::new(&[CAST]);
    let newer = scene.open_with(SCHEMA);
    scene.host.approve(newer, "ada");
    let spent = Reply::error(403, "API rate limit exceeded").with("retry-after", 1000);
    scene.server().fail("pulls/2/reviews", 1, Fault::Instead(spent));
    scene.sweep().exits(2).says("stopped at the forge's rate limit");
    assert_eq!(scene.posted().state(), "none");
    scene.server().fail("pulls/2/reviews", 1, Fault::Instead(Reply::error(403, "Forbidden")));
    scene.sweep().exits(2);
    assert_eq!([newer, 1].map(|pull| scene.state_of(pull)), ["error", "pending"]);
}

#[test]
fn a_page_that_takes_github_too_long_is_asked_for_in_halves() {
    let scene = Scene::new(&[HARMLESS]);
    let slow = Reply::error(502, "Bad Gateway").with("retry-after", 1000);
    scene.server().intercept(move |request| {
        (request.json()["variables"]["first"].as_u64() > Some(25)).then(|| Fault::Instead(slow.clone()))
    });
    scene.sweep().exits(0);
    assert_eq!(scene.posted().state(), "success");
}

#[test]
fn a_long_idle_pull_request_gets_its_status_and_no_comment_until_something_happens() {
    let scene = Scene::new(&[CAST]);
    scene.host.say(scene.pull, "pat", "/opgate help");
    scene.state().pass_hours(31 * 24);
    scene.sweep().exits(0);
    let posted = scene.posted();
    assert_has(&posted.description, "ada");
    assert!(posted.comments.is_empty() && posted.inline.is_empty() && posted.requested.is_empty());
    is_passed_over(&scene);
    assert_has(scene.is("pending").summary(), "needs approval");
}

#[test]
fn a_comment_that_is_refused_costs_no_further_status() {
    for is_locked in [true, false] {
        let scene = Scene::new(&[CAST]);
        scene.state().pull(scene.pull).locked = is_locked;
        scene.server().intercept(|request| {
            let is_comment = request.is_write() && request.line().ends_with("/comments");
            is_comment.then(|| Fault::Instead(Reply::error(403, "Forbidden")))
        });
        scene.approve("ada");
        scene.host.say(scene.pull, "ada", "/opgate help");
        scene.is("success");
        for _ in 0..3 {
            scene.sweep().exits(0);
        }
        assert_eq!(scene.is("success").states, ["pending", "success"]);
        if is_locked {
            is_passed_over(&scene);
        }
    }
}

#[test]
fn a_forged_green_and_a_second_summary_are_put_right() {
    let scene = Scene::new(&[CAST]);
    let first = scene.is("pending");
    scene.host.say(scene.pull, "github-actions[bot]", first.summary());
    scene.sweep().exits(0);
    assert_eq!(scene.posted(), first);
    let mut forged = scene.state().statuses.last().unwrap().clone();
    (forged.id, forged.state, forged.url) = (scene.state().tick(), "success".to_owned(), None);
    scene.state().statuses.push(forged);
    scene.sweep().exits(0);
    assert_eq!(scene.posted().description, first.description);
}

#[test]
fn after_a_change_of_policy_it_starts_with_the_greens_that_are_now_wrong() {
    let scene = Scene::new(&[("frozen.md", "x")]);
    for number in 0..40 {
        scene.open_with(("notes.md", &number.to_string()));
    }
    scene.sweep().exits(0);
    let frozen = "  - { name: frozen, when: { paths: [frozen.md] }, forbid: true }\n";
    scene.merge_elsewhere(&[(POLICY_PATH, &format!("{POLICY}{frozen}"))]);
    scene.state().quota.limit = 50;
    scene.state().pass_hours(1);
    scene.sweep().exits(0).says("Left to the next sweep");
    assert_eq!(scene.posted().state(), "failure");
    assert_eq!(scene.host.posted(41).states.iter().filter(|state| *state == "pending").count(), 1);
}

#[test]
fn without_the_history_it_still_starts_with_a_wrong_green_and_keeps_requests_for_new_work() {
    let scene = Scene::new(&[CAST]);
    scene.approve("ada");
    for number in 0..60 {
        scene.open_with(("notes.md", &number.to_string()));
    }
    scene.sweep().exits(0);
    scene.merge_elsewhere(&[HARMLESS]);
    scene.host.dismiss(scene.pull, "ada");
    let new = scene.open_with(("new.md", "x"));
    scene.server().intercept(|request| {
        let is_history = String::from_utf8_lossy(&request.body).contains("filter tree:0");
        is_history.then(|| Fault::Instead(Reply::error(403, "Forbidden")))
    });
    scene.state().quota.limit = 80;
    scene.state().pass_hours(1);
    scene.sweep().exits(0).says("Left to the next sweep");
    assert_eq!([1, new].map(|pull| scene.state_of(pull)), ["pending", "success"]);
}
