//! `opgate replay`.

use serde_json::json;

use super::*;

const DRAFT: &str = "released: 'v*'
rules:
  - { name: docs, when: { paths: docs }, require: { users: [ada, bo] } }
  - { name: api, when: { findings: breaking }, require: { users: [Ada], teams: [acme/api] } }
  - { name: idle, when: { paths: nowhere }, forbid: true }
  - { name: titled, when: { title: x } }
";

/// A release, a break, a merge of two commits to the docs, a plain commit and another release.
fn history() -> Project {
    let project = Project::new();
    project.commit(&[WHOLE]);
    project.git(&["tag", "v1.0"]);
    project.commit(&[BROKEN]);
    project.git(&["checkout", "-q", "-b", "side"]);
    project.commit(&[("docs/a", "1")]);
    project.commit(&[("docs/b", "2")]);
    project.git(&["checkout", "-q", "main"]);
    project.git(&["merge", "-q", "--no-ff", "side", "-m", "Merge \u{1b}[31mdocs"]);
    project.commit(&[("other", "1")]);
    project.git(&["tag", "v2.0"]);
    project.write(POLICY, DRAFT);
    project
}

#[test]
fn it_shows_what_fired_on_whom_the_load_falls_and_what_never_fired() {
    let project = history();
    let report = project.opgate(&["replay", "--format", "json"]).exits(0).json();
    assert_eq!(
        report["totals"],
        json!({ "commits": 3, "pass": 1, "needs-approval": 2, "forbidden": 0, "error": 0 })
    );
    assert_eq!(report["never_fired"], json!(["idle", "interface", "gate"]));
    assert_eq!(report["load"][0], json!({ "who": "@ada", "commits": 2 }));

    let text = project.opgate(&["replay", "v1.0..main"]).exits(0).says("breaking[api-param-removed]: pkg.f");
    let text =
        text.says("1   33%  docs (requires)").says("3  100%  titled (informs)").says("Never fired:\n  idle");
    assert!(!text.stdout.contains('\u{1b}'));
    project.opgate(&["replay", "-n", "1"]).exits(0).says("Replayed 1 commit under .opgate.yml: 1 passed");
}

#[test]
fn it_agrees_with_check_on_every_commit() {
    let project = history();
    let mut report = project.opgate(&["replay", "--format", "json"]).json();
    for replayed in report["commits"].as_array_mut().unwrap() {
        let [commit, _] =
            ["commit", "title"].map(|key| replayed.as_object_mut().unwrap().remove(key).unwrap());
        let (head, base) = (commit.as_str().unwrap(), format!("{}^", commit.as_str().unwrap()));
        let checked = project
            .opgate(&["check", "--base", &base, "--head", head, "--policy", POLICY, "--format", "json"]);
        assert_eq!(*replayed, checked.json());
    }
}

#[test]
fn a_commit_that_cannot_be_evaluated_is_listed_and_the_rest_go_on() {
    let project = Project::new();
    for files in [("a", "1"), ("a", "2"), WHOLE, BROKEN] {
        project.commit(&[files]);
    }
    project
        .opgate(&["replay"])
        .exits(2)
        .says("nothing to check")
        .says("1 needed approval, 0 forbidden, 1 could not");
    project.opgate(&["replay", "main..main~1"]).exits(2).says("older end first");
    project.opgate(&["replay", "nope"]).exits(2).says("`nope`");
}
