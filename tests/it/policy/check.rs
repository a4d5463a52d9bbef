//! The flags of `opgate check`.

use super::*;

#[test]
fn the_policy_comes_from_the_targets_tip_and_the_change_from_the_merge_base() {
    let project = project("", &[WHOLE], &[("a", "1")]);
    project.git(&["checkout", "-q", "main"]);
    project.commit(&[BROKEN, (POLICY, &rule("{ paths: a }"))]);
    assert_eq!(fired(&project, &["--head", "change"]), ["r"]);
}

#[test]
fn a_policy_on_disk_replaces_the_targets_and_must_be_valid() {
    let project = project("", &[], &[("a", "1")]);
    project.write(".git/draft.yml", rule("{ paths: a }"));
    assert_eq!(fired(&project, &["--policy", ".git/draft.yml"]), ["r"]);
    project.write(".git/draft.yml", "rulse: []");
    check(&project, &["--policy", ".git/draft.yml"]).exits(2).says("draft.yml:1:1");
    check(&project, &["--policy", "missing.yml"]).exits(2).says("missing.yml");
}

#[test]
fn a_bare_repository_needs_a_head() {
    let project = project(&rule("{ branch: main }"), &[], &[("a", "1")]);
    project.git(&["clone", "-q", "--bare", ".", "bare.git"]);
    check(&project, &["--repo", "bare.git"]).exits(2).says("--head");
    assert_eq!(fired(&project, &["--repo", "bare.git", "--head", "change"]), ["r"]);
}

#[test]
fn the_target_branch_is_named_without_its_remote() {
    let project = project(&rule("{ branch: 'release/*' }"), &[], &[("a", "1")]);
    project.git(&["update-ref", "refs/remotes/origin/release/2.0", "main"]);
    let report = |args: &[&str]| project.opgate(&[&["check", "--format", "json"], args].concat()).json();
    assert_eq!(names(&report(&["--base", "origin/release/2.0"])["requirements"]), ["r"]);
    assert_eq!(names(&report(&["--base", "HEAD^"])["not_evaluated"]), ["r"]);
    assert_eq!(names(&report(&["--base", "HEAD^", "--branch", "release/3"])["requirements"]), ["r"]);
}

#[test]
fn several_reports_come_from_one_run() {
    let project = project("", &[WHOLE], &[BROKEN]);
    let run =
        |line: &str| project.opgate(&format!("check --head change {line}").split(' ').collect::<Vec<_>>());
    run("--format junit --output out/a --format text --format sarif=out/b --format json -o out/c")
        .exits(1)
        .says("Needs approval");
    assert!(project.read("out/a").contains("<testsuites"));
    assert!(project.read("out/b").contains("2.1.0"));
    assert!(project.read("out/c").contains("needs-approval"));
    assert_eq!(run("--output out/d --format json").exits(1).stdout, "");
    assert_eq!(project.read("out/d"), project.read("out/c"));

    run("--format json --format text").exits(2).says("one place");
    run("--format json=x --format text=x").exits(2).says("one place");
    run("--output x --output y").exits(2).says("needs a --format");
    run("--format jsno").exits(2).says("sarif");
    assert_eq!(run("--format text --format json=src").exits(2).says("cannot write src").stdout, "");
}

#[test]
fn a_missing_object_is_no_verdict() {
    let project = project(&rule("{ added: cast }"), &[], &[("a", "cast\n")]);
    let id = project.git(&["rev-parse", "HEAD:a"]);
    project.remove(&format!(".git/objects/{}/{}", &id[..2], &id[2..]));
    check(&project, &["--head", "change"]).exits(2).says("fetch");
}
