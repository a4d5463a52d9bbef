//! Who is named as needed, who is asked, and what each is shown.

use super::Scene;
use crate::gate::{CAST, HARMLESS, Host, OTHER_CAST, POLICY, POLICY_PATH, SCHEMA, assert_has, busy};

/// With a rule `rN` for each `require`, which all fire.
fn requiring(requires: &[&str]) -> Scene {
    let rule = |(index, require)| {
        format!("  - {{ name: r{index}, when: {{ paths: ['src/**'] }}, require: {require} }}\n")
    };
    let policy = format!("rules:\n{}", requires.iter().enumerate().map(rule).collect::<String>());
    let scene = Scene::with_base(&[(POLICY_PATH, &policy)], &[CAST]);
    scene.state().roles.insert("cy".to_owned(), "write");
    scene
}

/// The people in the heading, and those whose review is awaited.
#[track_caller]
fn assert_needs(scene: &Scene, named: &str, requested: &[&str]) {
    let posted = scene.is("pending");
    let heading = posted.summary().lines().nth(1).unwrap().replace('`', "");
    assert_eq!(heading, format!("### ⏳ This change needs approval from {named}"));
    assert_eq!(posted.requested, requested);
}

#[test]
fn a_busy_review_names_the_few_who_can_finish_it_and_asks_again_those_who_lapsed() {
    let scene = Scene::of(busy::project());
    scene.state().roles.extend(busy::APPROVERS.map(|login| (login.to_owned(), "write")));
    let mut requested = busy::play(&scene).requested;
    requested.sort();
    assert_eq!(requested, ["api-lead", "core-dev", "core-lead", "test-lead"]);
}

#[test]
fn the_fewest_are_named_and_only_they_are_asked() {
    let cases: [(&[&str], &str, &[&str]); 8] = [
        (&["{ users: [ada, cy] }", "{ users: [bo, cy] }", "{ permission: write }"], "@cy", &["cy"]),
        (&["{ count: 2, users: [ada, bo, cy] }", "{ users: [cy] }"], "@cy and @ada", &["cy", "ada"]),
        (&["{ users: [ada, bo, cy], ask: [cy, bo] }"], "@cy", &["cy"]),
        (&["{ users: [ada, bo, cy], ask: [cy, bo] }", "{ users: [bo] }"], "@bo", &["bo"]),
        (&["{ permission: write, ask: [pat, bo] }"], "@bo", &["bo"]),
        (&["{ teams: [acme/api] }", "{ users: [ada] }"], "@ada", &["ada"]),
        (&["{ teams: [acme/api] }", "{ users: [bo] }"], "@bo and someone in @acme/api", &["bo", "acme/api"]),
        (
            &["{ count: 2, permission: maintain }", "{ users: [bo] }"],
            "@bo and 2 people with maintain access",
            &["bo"],
        ),
    ];
    for (requires, named, requested) in cases {
        assert_needs(&requiring(requires), named, requested);
    }
}

#[test]
fn an_approver_makes_room_in_a_part_that_someone_else_can_fill() {
    let scene = requiring(&["[{ users: [ada, bo] }, { users: [ada, pat] }]"]);
    scene.approve("ada");
    assert_needs(&scene, "@bo", &["bo"]);
}

#[test]
fn whoever_requested_changes_is_needed_and_is_not_asked_again() {
    let scene = requiring(&["{ users: [ada, bo] }"]);
    scene.host.request_changes(scene.pull, "bo");
    assert_needs(&scene, "@bo", &[]);
}

#[test]
fn a_rule_that_only_the_author_could_approve_says_so() {
    assert_has(
        requiring(&["{ users: [pat] }"]).is("pending").summary(),
        "Too few people other than the author may approve `r0`",
    );
}

#[test]
fn each_lapse_is_requested_once_and_shows_only_what_is_new() {
    let scene = Scene::new(&[CAST]);
    scene.is("pending");
    for path in ["src/b.cc", "src/c.cc"] {
        scene.approve("ada");
        scene.push(&[(path, OTHER_CAST.1)]);
        let posted = scene.is("pending");
        assert_eq!(posted.requested, ["ada"]);
        let asked = posted.summary().split_once("<details>").unwrap().0;
        assert!(asked.contains(path) && asked.matches("added at").count() == 1, "{asked}");
        scene.state().pull(scene.pull).requested.clear();
        scene.push(&[(HARMLESS.0, path)]);
        assert!(scene.is("pending").requested.is_empty());
    }
}

#[test]
fn an_approval_is_said_not_to_count_only_if_it_counts_for_no_rule() {
    let scene = requiring(&["{ users: [ada] }", "{ users: [bo] }", "{ users: [cy] }"]);
    scene.approve("ada");
    scene.approve("eve");
    let (run, posted) = (scene.host.review(scene.pull), scene.posted());
    for text in [posted.summary(), &run.stdout] {
        let lines: Vec<_> = text.lines().filter(|line| line.contains("does not count")).collect();
        assert!(lines.len() == 1 && lines[0].contains("@eve"), "{text}");
    }
}

#[test]
fn a_line_gets_one_comment_and_a_subject_one_entry_whatever_fires() {
    let policy = "rules:
      - { name: breaks, when: { findings: [breaking] }, require: { users: [ada] } }
      - { name: defaults, when: { findings: [api-default-changed] }, require: { users: [bo] } }
      - { name: words, when: { added: ['size', 'TODO'] }, require: { users: [bo] } }";
    let base = [(POLICY_PATH, policy), ("pkg/__init__.py", "def f(a, b=1): ...\n")];
    let scene = Scene::with_base(&base, &[("pkg/__init__.py", "def f(size, b=2): ...  # TODO\n")]);
    let posted = scene.is("pending");
    assert_eq!(posted.summary().matches("`pkg.f`").count(), 1);
    let [(.., text)] = &posted.inline[..] else { panic!("{posted:#?}") };
    assert!(text.contains("`a` is now `size`") && text.contains("This adds `size`, `TODO`"), "{text}");

    scene.push(&[("pkg/__init__.py", "def f(a, b=1): ...  # TODO\n")]);
    let [(.., text)] = &scene.is("pending").inline[..] else { panic!() };
    assert!(text.contains("This adds `TODO`") && !text.contains("size"), "{text}");
}

#[test]
fn requests_and_line_comments_can_each_be_switched_off() {
    for (switch, counts) in [("requests", (0, 1)), ("line-comments", (1, 0))] {
        let policy = format!("review: {{ {switch}: false }}\n{POLICY}");
        let posted = Scene::with_base(&[(POLICY_PATH, &policy)], &[CAST, SCHEMA]).is("pending");
        assert_has(posted.summary(), "from `@ada`");
        assert_eq!((posted.requested.len(), posted.inline.len()), counts);
    }
}

#[test]
fn a_rule_with_no_condition_has_its_section_too() {
    let policy = "rules: [{ name: all, why: Two pairs of eyes., require: { users: [ada] } }]";
    let posted = Scene::with_base(&[(POLICY_PATH, policy)], &[HARMLESS]).is("pending");
    assert_has(posted.summary().split_once("#### For `@ada`").unwrap().1, "Two pairs of eyes.");
}

#[test]
fn a_team_with_nobody_left_is_not_named() {
    let scene =
        requiring(&["{ count: 2, teams: [acme/api], users: [cy] }", "{ count: 2, teams: [acme/api] }"]);
    scene.approve("ada");
    assert_needs(&scene, "@cy", &["cy"]);
    assert_has(scene.posted().summary(), "Too few people other than the author may approve `r1`");
}

#[test]
fn what_has_grown_since_an_approval_is_not_shown_as_approved() {
    let policy = "rules: [{ name: large, when: { lines-added: '>=2' }, require: { users: [ada] } }]";
    let scene = Scene::with_base(&[(POLICY_PATH, policy)], &[("a.txt", "1\n2\n")]);
    scene.approve("ada");
    scene.push(&[("b.txt", "3\n")]);
    assert_has(scene.is("pending").summary().split("<details>").next().unwrap(), "3 lines added");
}

#[test]
fn what_is_forbidden_of_a_subject_stands_apart_from_what_can_be_approved() {
    let policy = "rules:
      - { name: names, when: { findings: [api-param-renamed] }, forbid: true }
      - { name: defaults, when: { findings: [api-default-changed] }, require: { users: [bo] } }";
    let base = [(POLICY_PATH, policy), ("pkg/__init__.py", "def f(a, b=1): ...\n")];
    let posted = Scene::with_base(&base, &[("pkg/__init__.py", "def f(size, b=2): ...\n")]).is("failure");
    let (to_take_out, to_approve) = posted.summary().split_once("#### For `@bo`").unwrap();
    assert!(!to_take_out.contains("the default of") && to_approve.contains("the default of"), "{posted:#?}");
}
