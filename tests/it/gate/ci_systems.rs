//! `review` and `check` under the variables of each CI system, and the jobs of docs/other-ci.md.

use super::gitlab::OnGitLab;
use super::{CAST, Host, POLICY, POLICY_PATH, Scene};
use crate::support::{Project, Run, opgate_in};

const PAGE: &str = include_str!("../../../docs/other-ci.md");

fn variables(line: &str) -> Vec<(String, String)> {
    let pairs = line.split(' ').filter_map(|pair| pair.split_once('='));
    pairs.map(|(name, value)| (name.to_owned(), value.to_owned())).collect()
}

#[test]
fn review_finds_the_pull_request_in_each_system() {
    let scene = Scene::<OnGitLab>::new(&[CAST]);
    let url = &scene.host.gitlab.server.url;
    let home = format!("{url}/acme/widgets");
    let head = scene.host.project().git(&["rev-parse", "change"]);
    for (line, flags) in [
        (format!("JENKINS_URL={url} CHANGE_ID=1 CHANGE_URL={home}/-/merge_requests/1"), ""),
        (
            format!(
                "BUILDKITE=true BUILDKITE_PULL_REQUEST=1 BUILDKITE_REPO={home}.git BUILDKITE_PIPELINE_PROVIDER=gitlab_ee"
            ),
            "",
        ),
        (format!("CIRCLECI=true CIRCLE_PULL_REQUEST={home}/-/merge_requests/1"), ""),
        (format!("CIRCLECI=true CIRCLE_SHA1={head} CIRCLE_REPOSITORY_URL={home}.git"), "--forge gitlab"),
        (
            format!("TF_BUILD=True SYSTEM_PULLREQUEST_PULLREQUESTNUMBER=1 BUILD_REPOSITORY_URI={home}"),
            "--forge gitlab",
        ),
        (
            format!(
                "CI=woodpecker CI_FORGE_TYPE=gitlab CI_FORGE_URL={url} CI_REPO=acme/widgets CI_COMMIT_PULL_REQUEST=1"
            ),
            "",
        ),
        (
            format!("JENKINS_URL={url} CHANGE_URL={url}/a/b/-/merge_requests/9"),
            "--pr 1 --repository acme/widgets",
        ),
        (String::new(), &format!("--forge gitlab --server-url {url} --repository acme/widgets --pr 1")),
    ] {
        Run::of(scene.host.command().envs(variables(&line)).args(flags.split_whitespace()))
            .exits(1)
            .says("casts");
    }
    scene.host.posted(scene.pull).summary();
    let requests = scene.host.gitlab.server.take_requests();
    assert!(
        !requests.iter().flat_map(|request| request.headers.values()).any(|value| value.contains("other"))
    );
    let push = format!("BUILDKITE=true BUILDKITE_PULL_REQUEST=false BUILDKITE_REPO={home}.git");
    Run::of(scene.host.command().envs(variables(&push)))
        .exits(2)
        .says("this Buildkite build is not for a pull request");
}

#[test]
fn check_takes_the_target_branch_from_each_system() {
    // Only `stable` has a policy.
    let project = Project::with_change(&[("pkg/__init__.py", "")], &[(POLICY_PATH, POLICY)]);
    project.git(&["update-ref", "refs/remotes/origin/stable", "HEAD"]);
    project.commit(&[CAST]);
    project.git(&["branch", "stable"]);
    let check = |line: &str, flags: &[&str]| {
        Run::of(opgate_in(project.root()).arg("check").args(flags).envs(variables(line)))
    };
    for line in [
        "JENKINS_URL=x CHANGE_ID=1 CHANGE_TARGET=stable",
        "BUILDKITE=true BUILDKITE_PULL_REQUEST=1 BUILDKITE_PULL_REQUEST_BASE_BRANCH=stable",
        "TF_BUILD=True SYSTEM_PULLREQUEST_PULLREQUESTID=1 SYSTEM_PULLREQUEST_TARGETBRANCH=refs/heads/stable",
        "GITLAB_CI=true CI_MERGE_REQUEST_IID=1 CI_MERGE_REQUEST_TARGET_BRANCH_NAME=stable",
        "CI=woodpecker CI_COMMIT_PULL_REQUEST=1 CI_COMMIT_TARGET_BRANCH=stable",
        "GITEA_ACTIONS=true GITHUB_BASE_REF=stable",
        "GITHUB_ACTIONS=true GITHUB_BASE_REF=stable",
    ] {
        check(line, &[]).exits(1).says("rule casts");
    }
    check("JENKINS_URL=x CHANGE_ID=1 CHANGE_TARGET=gone", &["--base", "origin/stable"]).exits(1);
    check("JENKINS_URL=x CHANGE_ID=1 CHANGE_TARGET=gone", &[]).exits(2).says("git fetch origin");
    check("JENKINS_URL=x", &[]).exits(1).says("this Jenkins build is not for a pull request");
    check("CIRCLECI=true CIRCLE_PR_NUMBER=1", &[]).exits(1).says("CircleCI does not name the target branch");
}

#[test]
fn the_built_in_gate_rule_covers_each_system_s_files() {
    let project = Project::with_change(&[("pkg/__init__.py", "")], &[]);
    for path in [
        "Jenkinsfile",
        "ci/Jenkinsfile.release",
        ".buildkite/pipeline.yml",
        ".buildkite/hooks/pre-command",
        ".circleci/config.yml",
        "azure-pipelines.yml",
        ".gitlab-ci.yml",
        ".woodpecker.yaml",
        ".woodpecker/opgate.yaml",
        ".gitea/workflows/opgate.yml",
        ".forgejo/workflows/opgate.yml",
    ] {
        project.write(path, "x\n");
        project.opgate(&["check"]).exits(1).says("rule gate");
        project.remove(path);
    }
    project.opgate(&["check"]).exits(0);
}

#[test]
fn the_manual_s_jobs_are_yaml_and_their_commands_run() {
    let jobs: Vec<_> =
        PAGE.split("```yaml\n").skip(1).map(|rest| rest.split("```").next().unwrap()).collect();
    assert_eq!(jobs.len(), 6);
    for job in jobs {
        assert!(serde_yaml::from_str::<serde_yaml::Value>(job).unwrap().is_mapping(), "{job}");
    }
    let scene = Scene::<OnGitLab>::new(&[CAST]);
    let url = &scene.host.gitlab.server.url;
    let build = format!("CI_API_V4_URL={url}/api/v4 CI_PROJECT_PATH=acme/widgets CI_MERGE_REQUEST_IID=1");
    let in_blocks = PAGE.split("```").skip(1).step_by(2).flat_map(str::lines);
    for flags in in_blocks.filter_map(|line| Some(line.split_once("opgate review")?.1.trim_end_matches('\'')))
    {
        let run = Run::of(scene.host.command().envs(variables(&build)).args(flags.split_whitespace()));
        run.exits(i32::from(!flags.contains("--exit-zero") && !flags.contains("--sweep")));
    }
    assert!(scene.host.runner.path().join("opgate.json").exists());
}

#[test]
fn a_pull_request_s_build_that_has_only_the_target_checked_out_is_an_error() {
    let project = Project::new();
    project.commit(&[("pkg/__init__.py", "def f(a): ...")]);
    project.write("build.log", "");
    let check = |line: &str, flags: &[&str]| {
        Run::of(opgate_in(project.root()).arg("check").args(flags).envs(variables(line)))
    };
    for line in [
        "GITHUB_EVENT_NAME=pull_request_target GITHUB_BASE_REF=main",
        "GITHUB_EVENT_NAME=pull_request_review",
        "CIRCLECI=true CIRCLE_PR_NUMBER=1",
    ] {
        check(line, &[]).exits(2).says("--head");
        check(line, &["--base", "main", "--head", "HEAD"]).exits(2);
    }
    check("GITHUB_EVENT_NAME=push", &[]).exits(0);
    // The pull request may have been applied as a patch.
    project.write("pkg/__init__.py", "def f(): ...");
    check("GITHUB_EVENT_NAME=pull_request_target GITHUB_BASE_REF=main", &[]).exits(1);
    // But an edit that passes may be a build step's.
    project.write("pkg/__init__.py", "def f(a): ...\n# Stamped.\n");
    check("GITHUB_EVENT_NAME=pull_request_target GITHUB_BASE_REF=main", &[]).exits(2).says("--head");
    // A merge in progress names the pull request's commit.
    project.git(&["checkout", "-q", "-b", "change"]);
    project.commit(&[]);
    project.git(&["checkout", "-q", "main"]);
    project.git(&["merge", "-q", "--no-ff", "--no-commit", "change"]);
    check("GITHUB_EVENT_NAME=pull_request_target GITHUB_BASE_REF=main", &[]).exits(0);
}

/// Without `workflow:rules`, GitLab leaves every job that has no rules out of a merge request's pipeline.
#[test]
fn the_manual_s_gitlab_job_brings_the_project_s_other_jobs_into_its_pipeline() {
    let file = PAGE.split("```yaml\n").find(|block| block.starts_with("# .gitlab-ci.yml")).unwrap();
    let file: serde_yaml::Value = serde_yaml::from_str(file.split("```").next().unwrap()).unwrap();
    let first = &file["workflow"]["rules"][0];
    assert_eq!(first["if"], r#"$CI_PIPELINE_SOURCE == "merge_request_event""#);
    assert!(first["when"].is_null());
}
