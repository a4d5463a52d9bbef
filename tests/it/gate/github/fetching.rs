//! Where commits come from, and where the token goes.

use std::path::{Path, PathBuf};

use super::Scene;
use crate::gate::{CAST, HARMLESS, OTHER_CAST, assert_has};
use crate::stand_in::github::TOKEN;
use crate::stand_in::http::{Fault, Reply, Request, Server};
use crate::support::{Run, clean_command};

fn clone(scene: &Scene, options: &[&str]) -> PathBuf {
    let (source, clone) =
        (format!("file://{}", scene.host.project.root().display()), scene.host.runner.path().join("clone"));
    scene.git(&["config", "uploadpack.allowFilter", "true"]);
    scene.git(&[&["clone", "-q"], options, &[&source, clone.to_str().unwrap()]].concat());
    clone
}

fn review_in(scene: &Scene, workspace: &Path) -> Run {
    Run::of(scene.command().env("GITHUB_WORKSPACE", workspace))
}

fn listing(folder: &Path) -> String {
    Run::of(clean_command("find", folder).args([".", "-type", "f"])).stdout
}

#[test]
fn a_clone_that_has_the_commits_saves_the_fetch_whoever_owns_it() {
    let scene = Scene::new(&[CAST]);
    let workspace = clone(&scene, &[]);
    // Only root can give the clone away, and only root meets such a clone: in a container.
    Run::of(clean_command("chown", &workspace).args(["-R", "1001:1001", "."]));
    assert!(
        !scene.requests(|| review_in(&scene, &workspace).exits(1).says("casts")).iter().any(Request::is_git)
    );
}

#[test]
fn shallow_and_partial_clones_give_the_right_diff_after_the_target_has_moved_on() {
    for options in
        [&["--depth=1"][..], &["--filter=blob:none", "--no-checkout"], &["--depth=1", "--filter=tree:0"], &[]]
    {
        let scene = Scene::new(&[CAST]);
        scene.merge_elsewhere(&[("schema/merged.sql", "one;\n")]);
        scene.git(&["merge", "-q", "main", "-m", "Merge"]);
        scene.push(&[HARMLESS]);
        let workspace = clone(&scene, options);
        scene.merge_elsewhere(&[OTHER_CAST]);
        let before = listing(&workspace);
        let run = review_in(&scene, &workspace).exits(1).says("src/a.cc");
        assert!(
            !run.stdout.contains("merged.sql") && !run.stdout.contains(OTHER_CAST.0),
            "{options:?}: {}",
            run.stdout
        );
        assert_eq!(listing(&workspace), before);
    }
}

#[test]
fn a_fork_s_commits_come_from_the_base_repository_and_nothing_is_left_on_disk() {
    let scene = Scene::new(&[CAST]);
    scene.git(&["checkout", "-q", "main"]);
    scene.git(&["branch", "-q", "-D", "change"]);
    Run::of(scene.command().env("TMPDIR", scene.host.runner.path())).exits(1).says("casts");
    assert_eq!(std::fs::read_dir(scene.host.runner.path()).unwrap().count(), 0);
}

#[test]
fn a_sha_256_repository_is_fetched() {
    let project = crate::support::Project::new();
    std::fs::remove_dir_all(project.path(".git")).unwrap();
    project.git(&["init", "-q", "-b", "main", "--object-format=sha256"]);
    project.commit(&[(crate::gate::POLICY_PATH, crate::gate::POLICY)]);
    project.git(&["checkout", "-q", "-b", "change"]);
    project.commit(&[CAST]);
    assert_has(&Scene::of(project).is("pending").description, "casts");
}

#[test]
fn the_token_follows_no_redirect_or_link_to_another_host_and_is_never_logged() {
    let scene = Scene::new(&[CAST]);
    let elsewhere = Server::start(|_| Reply::error(404, "Not Found"));
    let redirect = Reply::error(302, TOKEN).with("location", &elsewhere.url);
    let link = Reply::json(200, &serde_json::json!([]))
        .with("link", format!("<{}/?page=2>; rel=\"next\"", elsewhere.url));
    for (path, reply, code) in [("pulls/1", &redirect, 2), ("info/refs", &redirect, 2), ("reviews", &link, 1)]
    {
        scene.server().fail(path, 1, Fault::Instead(reply.clone()));
        let run = Run::of(scene.command().arg("--verbose")).exits(code);
        assert!(!run.stdout.contains(TOKEN) && !run.stderr.contains(TOKEN), "{run:?}");
    }
    assert!(elsewhere.take_requests().is_empty());
}

#[test]
fn the_action_s_token_input_comes_before_the_environment_s() {
    let scene = Scene::new(&[HARMLESS]);
    Run::of(scene.command().env("GITHUB_TOKEN", "wrong")).exits(2).says("401");
    Run::of(scene.command().env("GITHUB_TOKEN", "wrong").env("INPUT_TOKEN", TOKEN)).exits(0);
    Run::of(scene.command().env("INPUT_TOKEN", "")).exits(0);
}

#[test]
fn the_api_and_git_both_go_through_a_proxy() {
    let scene = Scene::new(&[CAST]);
    // The stand-in answers as a proxy too, and notes that it was addressed as one.
    let requests =
        scene.requests(|| Run::of(scene.command().env("HTTP_PROXY", &scene.server().url)).exits(1));
    assert!(requests.iter().any(Request::is_git) && requests.iter().all(|request| request.proxied));
}

#[test]
fn a_repository_that_has_moved_on_the_same_host_is_fetched_from_its_new_address() {
    let scene = Scene::new(&[CAST]);
    scene.server().intercept(|request| {
        let (_, rest) =
            request.url.as_str().split_once(".git/").filter(|(_, rest)| !rest.starts_with("new/"))?;
        Some(Fault::Instead(
            Reply::error(301, "Moved").with("location", format!("/acme/widgets.git/new/{rest}")),
        ))
    });
    scene.is("pending");
}

#[test]
fn the_commits_of_many_approvals_come_in_one_fetch() {
    let scene = Scene::new(&[CAST]);
    for number in 0..20 {
        scene.approve(if number == 0 { "ada" } else { "eve" });
        scene.approve(&format!("fan-{number}"));
        scene.push(&[(HARMLESS.0, &number.to_string())]);
    }
    let requests = scene.requests(|| scene.is("success"));
    assert_eq!(requests.iter().filter(|request| request.line().ends_with("/info/refs")).count(), 2);
}
