//! Approvals, where GitHub has surprises.

use super::{Scene, writes};
use crate::gate::{CAST, HARMLESS, Host, OTHER_CAST, POLICY_PATH, SCHEMA, assert_has};
use crate::support::{Project, Run, clean_command};

#[test]
fn a_backdated_commit_with_a_new_break_is_not_approved() {
    let scene = Scene::new(&[CAST]);
    scene.approve("ada");
    scene.host.project.write(OTHER_CAST.0, OTHER_CAST.1);
    scene.git(&["add", "-A"]);
    let mut git = clean_command("git", scene.host.project.root());
    git.env("GIT_COMMITTER_DATE", "2001-01-01T00:00:00Z").env("GIT_AUTHOR_DATE", "2001-01-01T00:00:00Z");
    Run::of(git.args([
        "-c",
        "user.name=pat",
        "-c",
        "user.email=pat@example.invalid",
        "commit",
        "-qm",
        "old",
    ]))
    .exits(0);
    scene.host.push(scene.pull, "change");
    scene.is("pending");
}

#[test]
fn dismissing_a_rejection_does_not_revive_the_approval() {
    let scene = Scene::new(&[CAST]);
    scene.approve("ada");
    scene.host.request_changes(scene.pull, "ada");
    scene.host.dismiss(scene.pull, "ada");
    scene.is("pending");
}

#[test]
fn an_owner_cannot_approve_their_own_change_unless_the_policy_says_so() {
    let scene = Scene::new(&[SCHEMA]);
    scene.state().pull(scene.pull).author = "Ada".to_owned();
    scene.state().roles.insert("Ada".to_owned(), "write");
    scene.approve("ada");
    scene.is("pending");
    scene.host.dismiss(scene.pull, "ada");
    scene.merge_elsewhere(&[(POLICY_PATH, &format!("self-approve: [ada]\n{}", crate::gate::POLICY))]);
    scene.is("success");
}

#[test]
fn an_approval_counts_as_review_101_and_after_a_later_comment() {
    let scene = Scene::new(&[CAST]);
    for _ in 0..100 {
        scene.state().review(scene.pull, "eve", "COMMENTED");
    }
    scene.approve("ada");
    scene.state().review(scene.pull, "ada", "COMMENTED");
    scene.state().review(scene.pull, "ada", "PENDING");
    scene.is("success");
}

#[test]
fn an_approval_of_a_commit_that_is_gone_does_not_count() {
    let scene = Scene::new(&[CAST]);
    scene.approve("ada");
    scene.state().pull(scene.pull).reviews[0].commit = "1".repeat(40).parse().unwrap();
    assert_has(scene.is("pending").summary(), "cannot be fetched");
}

#[test]
fn roles_are_told_apart_and_a_custom_one_counts_as_what_it_grants() {
    let policy =
        "rules: [{ name: schema, when: { paths: ['schema/**'] }, require: { permission: maintain } }]";
    let scene =
        Scene::with_base(&[(POLICY_PATH, policy)], &[SCHEMA, (".github/workflows/opgate.yml", "on: push\n")]);
    scene.state().roles.extend([("tia".to_owned(), "triage"), ("cus".to_owned(), "release-manager")]);
    scene.approve("tia");
    scene.approve("dependabot[bot]");
    assert_has(scene.is("pending").summary(), "| `gate` | ⏳ Waiting |  | 1 person with write access |");
    scene.approve("cus");
    assert!(!scene.is("pending").description.contains("gate"));
    scene.approve("mae");
    scene.is("success");
}

#[test]
fn a_workflow_that_may_post_a_status_needs_approval_with_no_policy_at_all() {
    let base = [("pkg/__init__.py", "def f(): ...\n")];
    let scene =
        Scene::of(Project::with_change(&base, &[(".github/workflows/fake.yml", "permissions: write-all\n")]));
    assert_has(&scene.is("pending").description, "gate");
}

#[test]
fn deleting_a_gated_file_or_renaming_it_away_fires_its_rule() {
    for command in [&["rm", "-q", SCHEMA.0][..], &["mv", SCHEMA.0, "table.sql"]] {
        let scene = Scene::new(&[HARMLESS]);
        scene.git(command);
        scene.push(&[]);
        assert_has(&scene.is("pending").description, "schema");
    }
}

#[test]
fn two_pull_requests_on_one_commit_share_the_worse_verdict() {
    let scene = Scene::new(&[CAST]);
    let other = scene.host.open("change");
    scene.approve("ada");
    let posted = scene.is("pending");
    assert!(!posted.states.contains(&"success".to_owned()));
    assert_has(&posted.description, "#2");
    assert!(writes(&scene.requests(|| (scene.host.review(other), scene.is("pending")))).is_empty());
    scene.host.approve(other, "ada");
    scene.is("success");
    scene.host.dismiss(other, "ada");
    scene.is("pending");
    scene.state().pull(other).open = false;
    scene.is("success");
}

#[test]
fn the_last_of_3500_files_and_the_last_of_300_commits_are_read() {
    let policy = "rules:
      - { name: last-file, when: { paths: [zz] }, require: { users: [ada] } }
      - { name: last-commit, when: { commit-message: 'number 299' }, require: { users: [bo] } }";
    let scene = Scene::with_base(&[(POLICY_PATH, policy)], &[]);
    let mut script = "blob\nmark :1\ndata 2\nx\n".to_owned();
    for number in 0..300 {
        script += &format!("commit refs/heads/big\ncommitter pat <p@example.invalid> {number} +0000\n");
        script +=
            &format!("data <<END\nnumber {number}\nEND\n{}", if number == 0 { "from main\n" } else { "" });
    }
    script.extend(
        (0..3499).map(|number| format!("M 644 :1 many/{number}\n")).chain(["M 644 :1 zz\n".to_owned()]),
    );
    let path = scene.host.runner.path().join("import");
    std::fs::write(&path, script).unwrap();
    let mut git = clean_command("git", scene.host.project.root());
    Run::of(git.args(["fast-import", "--quiet"]).stdin(std::fs::File::open(path).unwrap())).exits(0);
    scene.host.push(scene.pull, "big");
    assert_eq!(scene.is("pending").requested, ["ada", "bo"]);
}

#[test]
fn a_dismissal_during_the_run_is_seen_before_the_status_turns_green() {
    let scene = Scene::new(&[CAST]);
    scene.approve("ada");
    let state = scene.host.github.shared.clone();
    scene.server().intercept(move |request| {
        if request.line().ends_with("/timeline") {
            state.lock().unwrap().dismiss(1, "ada");
        }
        None
    });
    let posted = scene.is("pending");
    assert!(!posted.states.contains(&"success".to_owned()));
    assert_has(posted.summary(), "needs approval");
}

#[test]
fn a_dismissal_that_crosses_the_green_on_its_way_takes_it_back() {
    let scene = Scene::new(&[CAST]);
    scene.approve("ada");
    let state = scene.host.github.shared.clone();
    scene.server().intercept(move |request| {
        if request.json()["state"] == "success" {
            state.lock().unwrap().dismiss(1, "ada");
        }
        None
    });
    scene.is("pending");
}

#[test]
fn a_push_during_the_run_is_followed() {
    let scene = Scene::new(&[HARMLESS]);
    let (state, mut pushed) = (scene.host.github.shared.clone(), Some(scene.host.project.commit(&[CAST])));
    scene.server().intercept(move |request| {
        if let Some(commit) = pushed.take_if(|_| request.is_write()) {
            state.lock().unwrap().push(1, &commit);
        }
        None
    });
    scene.is("pending");
    assert!(scene.state().statuses.iter().all(|status| status.state == "pending"));
}

#[test]
fn a_title_and_labels_are_read_afresh() {
    let policy =
        "rules: [{ name: wip, when: { any: [{ title: '^WIP' }, { labels: [hold] }] }, forbid: true }]";
    let scene = Scene::with_base(&[(POLICY_PATH, policy)], &[HARMLESS]);
    scene.state().pull(scene.pull).title = "WIP: words".to_owned();
    scene.is("failure");
    scene.state().pull(scene.pull).title = "Words".to_owned();
    scene.is("success");
    scene.state().pull(scene.pull).labels.push("hold".to_owned());
    scene.is("failure");
}

#[test]
fn a_target_with_no_policy_uses_the_default_branch_s() {
    let scene = Scene::new(&[CAST]);
    scene.git(&["checkout", "-q", "-b", "release/1.0", "main"]);
    scene.git(&["rm", "-q", POLICY_PATH]);
    scene.host.project.commit(&[]);
    scene.host.retarget(scene.pull, "release/1.0");
    assert_has(&scene.is("pending").description, "casts");
}

#[test]
fn the_policy_flag_is_a_path_in_the_target_branch() {
    let strict = "rules: [{ name: frozen, when: { paths: ['*.md'] }, forbid: true }]";
    let scene = Scene::with_base(&[("ci/strict.yml", strict)], &[HARMLESS, ("ci/lax.yml", "rules: []\n")]);
    Run::of(scene.command().env("INPUT_POLICY", "ci/strict.yml")).exits(1).says("frozen");
    Run::of(scene.command().args(["--policy", "ci/lax.yml"])).exits(2).says("ci/lax.yml");
    assert_eq!(scene.posted().state(), "error");
    Run::of(scene.command().env("INPUT_POLICY", "")).exits(0);
}

#[test]
fn a_re_run_takes_few_requests_and_no_write() {
    let scene = Scene::new(&[CAST, SCHEMA]);
    let check = |state, most| {
        scene.is(state);
        let requests = scene.requests(|| scene.is(state));
        let lines: Vec<_> =
            requests.iter().filter(|request| !request.is_git()).map(|request| request.line()).collect();
        assert!(lines.len() <= most && writes(&requests).is_empty(), "{lines:#?}");
    };
    // One is for the access of the person who is named as needed.
    check("pending", 7);
    scene.approve("ada");
    scene.approve("bo");
    check("success", 10);
    // The approved commit has a merge base of its own.
    scene.rebase();
    check("success", 11);
}
