//! The whole path, from operators and Python to the pull request.

use super::{Scene, writes};
use crate::gate::{HARMLESS, Host, POLICY_PATH, assert_has};
use crate::support::{Project, Run};

const OPS: &str = "paddle/phi/ops/yaml/ops.yaml";
const MODULE: &str = "python/paddle/__init__.py";

fn ops(parameter: &str) -> String {
    format!(
        "- op : blur\n  args : (Tensor x, int {parameter})\n  output : Tensor(out)\n  kernel :\n    func : k\n"
    )
}

fn module(blur: &str, other: &str) -> String {
    format!("__all__ = ['blur', 'other']\n\n\ndef blur(x, {blur}): ...\n\n\ndef other({other}): ...\n")
}

/// With no policy at all.
fn library(change: &[(&str, &str)]) -> Scene {
    Scene::of(Project::with_change(&[(OPS, &ops("axis")), (MODULE, &module("axis", "a"))], change))
}

#[test]
fn an_approved_break_stays_approved_until_there_is_another() {
    let scene = library(&[(MODULE, &module("dim", "a"))]);
    let posted = scene.is("pending");
    assert_has(posted.summary(), "api-param-renamed");
    assert!(posted.inline.iter().any(|(path, line, _)| path == MODULE && *line == 4), "{posted:#?}");
    scene.approve("bo");
    scene.rebase();
    scene.push(&[(MODULE, &format!("# Lower.\n{}", module("dim", "a, b=1")))]);
    assert_eq!(scene.is("success").inline, posted.inline);
    scene.push(&[(MODULE, &module("dim", ""))]);
    assert_has(scene.is("pending").summary().split_once("does not count").unwrap().1, "paddle.other");
}

#[test]
fn an_addition_gets_no_comment() {
    assert!(library(&[(MODULE, &module("axis", "a, b=1"))]).is("success").comments.is_empty());
}

#[test]
fn binary_bytes_in_op_yaml_block_with_a_reason_and_are_not_reported_twice() {
    let scene = library(&[HARMLESS]);
    scene.host.project.write(OPS, b"- op : blur\n\xff\xfe\0");
    scene.push(&[]);
    let posted = scene.is("error");
    assert_has(&posted.description, "ops.yaml:2");
    assert_has(posted.summary(), "not UTF-8");
    assert!(writes(&scene.requests(|| scene.is("error"))).is_empty());
}

#[test]
fn five_thousand_findings_fit_one_comment_with_their_total() {
    let functions: String = (0..5000).map(|number| format!("def function_{number}(a): ...\n")).collect();
    let scene =
        Scene::of(Project::with_change(&[("pkg/__init__.py", &functions)], &[("pkg/__init__.py", "")]));
    let posted = scene.is("pending");
    assert_has(&posted.summary().replace(',', ""), "5000 breaking");
    assert_eq!(posted.inline.len(), 30);
}

#[test]
fn a_finding_in_an_untouched_file_goes_to_the_summary() {
    let base = [("pkg/__init__.py", "from ._d import N\n\ndef f(a=N): ...\n"), ("pkg/_d.py", "N = 1\n")];
    let posted = Scene::of(Project::with_change(&base, &[("pkg/_d.py", "N = 2\n")])).is("pending");
    assert_has(posted.summary(), "pkg/__init__.py:3");
    assert!(posted.inline.iter().all(|(path, ..)| path == "pkg/_d.py"));
}

#[test]
fn the_release_is_found_among_the_forge_s_tags_and_fetched() {
    let project = Project::new();
    project.commit(&[(POLICY_PATH, "released: 'v*'"), ("pkg/__init__.py", "def old(a): ...\n")]);
    project.git(&["tag", "-a", "-m", "First", "v1.0"]);
    project.commit(&[("pkg/__init__.py", "def old(a): ...\ndef new(b, c): ...\n")]);
    project.git(&["checkout", "-q", "-b", "change"]);
    project.commit(&[("pkg/__init__.py", "def old(a): ...\n")]);
    let scene = Scene::of(project);
    assert_has(scene.is("success").summary(), "v1.0");
    // A ref's name need not be UTF-8.
    let latin_1 =
        [scene.git(&["rev-parse", "main"]).trim().as_bytes(), b" refs/heads/gr\xf6\xdfe\n"].concat();
    scene.host.project.write(".git/packed-refs", latin_1);
    scene.is("success");
    scene.git(&["tag", "v1.1", "main"]);
    scene.is("pending");
}

#[test]
fn show_gives_an_op_and_its_function_on_both_sides() {
    let scene = library(&[(OPS, &ops("dim"))]);
    scene.host.say(scene.pull, "pat", "/opgate show blur\n/opgate show absent");
    let posted = scene.is("pending");
    for fact in ["op blur", "int axis", "int dim", "pairs with: paddle.blur", "called `absent`"] {
        assert_has(posted.replies()[0], fact);
    }
}

#[test]
fn the_revisions_are_compared_once_however_often_the_rules_are_run() {
    let scene = library(&[(MODULE, &module("dim", "a"))]);
    scene.approve("bo");
    let run = Run::of(scene.command().args(["--timings", ">=0ms"])).exits(0).says("rules (2 times)");
    run.says("  comparing\n");
}

#[test]
fn a_backport_counts_against_its_own_branch_s_release_however_far_back_that_is() {
    const WITH_OLD: &str = "def old(a): ...\ndef kept(): ...\n";
    let project = Project::new();
    project.commit(&[(POLICY_PATH, "released: 'v*'"), ("pkg/__init__.py", WITH_OLD)]);
    project.git(&["tag", "v1.0"]);
    project.commit(&[]);
    project.git(&["checkout", "-q", "-b", "next"]);
    project.commit(&[("pkg/__init__.py", "def kept(): ...\n")]);
    project.git(&["tag", "v2.0"]);
    project.git(&["checkout", "-q", "main"]);
    project.commit(&[("pkg/new.py", "def new(a): ...\n")]);
    for _ in 0..300 {
        project.git(&["commit", "-q", "--allow-empty", "-m", "more"]);
    }
    project.git(&["checkout", "-q", "-b", "change"]);
    project.commit(&[("pkg/new.py", "def new(): ...\n")]);
    let scene = Scene::of(project);
    scene.is("success");
    scene.push(&[("pkg/__init__.py", "def kept(): ...\n")]);
    assert_has(scene.is("pending").summary(), "pkg.old");
}
