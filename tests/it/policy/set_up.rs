//! The workflows that `init` writes, and what `validate` says of older ones.

use serde_json::Value;

use super::*;

const GATE: &str = ".github/workflows/opgate.yml";
const SWEEP: &str = ".github/workflows/opgate-sweep.yml";
const FIRST_FORKS: &str = include_str!("../../data/first-workflows/opgate.yml");
const FIRST_SIGNAL: &str = include_str!("../../data/first-workflows/opgate-signal.yml");
const FIRST_PRIVATE: &str = include_str!("../../data/first-workflows/opgate-private.yml");

fn with_workflows(files: Files<'_>) -> Project {
    let project = Project::new();
    project.commit(&[&[WHOLE, (POLICY, "rules: []\n")], files].concat());
    project
}

fn warnings(project: &Project) -> Vec<String> {
    let said = project.opgate(&["validate"]).exits(0).stdout;
    said.lines()
        .filter_map(|line| line.strip_prefix("warning: .github/workflows/"))
        .map(str::to_owned)
        .collect()
}

#[track_caller]
fn assert_warns(project: &Project, expected: &[&str]) {
    let found = warnings(project);
    assert_eq!(found.len(), expected.len(), "{found:#?}");
    assert!(found.iter().zip(expected).all(|(found, start)| found.starts_with(start)), "{found:#?}");
}

fn triggers(project: &Project, path: &str) -> Value {
    serde_yaml::from_str::<Value>(&project.read(path)).unwrap()["on"].take()
}

#[test]
fn the_sweep_has_a_file_of_its_own_hourly_for_forks_and_daily_otherwise() {
    for (kind, cron) in [("forks", "17 * * * *"), ("private", "17 3 * * *")] {
        let project = with_workflows(&[]);
        project.opgate(&["init", "--workflows", kind]).exits(0);
        assert_eq!(triggers(&project, SWEEP)["schedule"][0]["cron"], cron);
        assert_eq!(triggers(&project, GATE).get("schedule"), None);
        assert_warns(&project, &[]);
    }
}

#[test]
fn following_validate_brings_the_first_set_up_for_forks_up_to_date() {
    let project =
        with_workflows(&[(GATE, FIRST_FORKS), (".github/workflows/opgate-signal.yml", FIRST_SIGNAL)]);
    assert_warns(&project, &["opgate.yml:11:3: with a schedule here", "opgate.yml: a fork that removes"]);
    let (before, after) = FIRST_FORKS.split_once("  schedule:").unwrap();
    project.write(GATE, format!("{before}{}", after.split_once("workflow_dispatch:").unwrap().1));
    project.opgate(&["init"]).exits(0).says("Kept .github/workflows/opgate.yml");
    assert_eq!(triggers(&project, SWEEP)["schedule"][0]["cron"], "17 * * * *");
    assert_warns(&project, &[]);
}

#[test]
fn the_first_private_set_up_is_told_of_its_minutes() {
    let project = with_workflows(&[(GATE, &format!("\u{feff}{}", FIRST_PRIVATE.replace('\n', "\r\n")))]);
    assert_warns(
        &project,
        &["opgate.yml:12:3: with a schedule here", "opgate.yml:14:13: a sweep this frequent"],
    );
}

#[test]
fn a_shared_concurrency_group_and_a_token_that_starts_runs_are_pointed_out() {
    let edited = FIRST_FORKS
        .replace("  merge_group:", "  pull_request_target:")
        .replace("github.token", "steps.app.outputs.token");
    let found = warnings(&with_workflows(&[(GATE, &edited)])).join("\n");
    assert!(found.contains("cancel each other") && found.contains("own comments start"), "{found}");
}

#[test]
fn the_readme_s_workflow_lacks_only_the_sweep_and_a_shorter_one_lacks_more() {
    let readme = include_str!("../../../README.md");
    let workflow = readme.split_once("```yaml\n").unwrap().1.split_once("```").unwrap().0;
    assert_warns(&with_workflows(&[(GATE, workflow)]), &["opgate.yml: no sweep"]);
    let short =
        format!("on: [pull_request]\npermissions:{}", workflow.split_once("\npermissions:").unwrap().1);
    let expected = ["opgate.yml:1:6: a new title", "opgate.yml: no comment", "opgate.yml: no sweep"];
    assert_warns(&with_workflows(&[(GATE, &short)]), &expected);
}

#[test]
fn watching_every_workflow_does_not_put_them_all_under_the_gate() {
    let project = with_workflows(&[(".github/workflows/ci.yml", "name: ci\non: push\n")]);
    project.opgate(&["init"]).exits(0);
    project.commit(&[]);
    project.write(".github/workflows/ci.yml", "name: ci\non: pull_request\n");
    check(&project, &[]).exits(0);
    project.remove(".github/workflows/opgate-watch.yml");
    assert_eq!(fired(&project, &[]), ["gate"]);
}

#[test]
fn a_gate_that_is_not_yaml_is_pointed_out() {
    let files = [(GATE, &*FIRST_PRIVATE.replace("\n  ", "\n\t")), (".github/workflows/ci.yml", "on: [")];
    let found = warnings(&with_workflows(&files));
    assert!(found.len() == 1 && found[0].contains("invalid YAML"), "{found:#?}");
}
