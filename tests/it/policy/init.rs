//! `opgate init`.

use super::*;

const WRITTEN: &str = ".github/opgate.yml";

#[test]
fn a_new_user_gets_a_valid_policy_that_catches_a_break() {
    let project = Project::new();
    project.commit(&[WHOLE]);
    project.git(&["tag", "v1.0"]);
    project.opgate(&["init"]).exits(0).says("python: src/pkg").says("require the status `opgate/main`");
    assert!(project.read(WRITTEN).contains("\nreleased: \"v*\"\n"));
    assert!(project.read(".github/workflows/opgate.yml").contains("workflow_run"));
    assert!(project.path(".github/workflows/opgate-signal.yml").exists());
    assert_eq!(project.opgate(&["validate"]).exits(0).stdout, ".github/opgate.yml is valid\n");

    project.commit(&[]);
    check(&project, &[]).exits(0);
    project.write(BROKEN.0, BROKEN.1);
    assert_eq!(fired(&project, &[]), ["interface"]);
}

#[test]
fn nothing_is_overwritten() {
    let project = Project::new();
    project.commit(&[WHOLE, (POLICY, "# mine"), (".github/workflows/opgate.yml", "# mine")]);
    project.opgate(&["init"]).exits(0).says("Kept .opgate.yml").says("Kept .github/workflows/opgate.yml");
    assert_eq!(project.git(&["status", "--porcelain"]), "");
}

#[cfg(unix)]
#[test]
fn nothing_is_written_through_a_link() {
    for link in [".github", ".github/workflows"] {
        let (project, outside) = (Project::new(), tempfile::tempdir().unwrap());
        project.commit(&[WHOLE]);
        std::fs::create_dir_all(project.path(link).parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(outside.path(), project.path(link)).unwrap();
        project.opgate(&["init"]).exits(2).says(&format!("{link} is a link"));
        assert_eq!(std::fs::read_dir(outside.path()).unwrap().count(), 0);
        assert!(!project.path(WRITTEN).exists());
    }
}

#[test]
fn it_works_before_the_first_commit_and_says_when_there_is_no_source() {
    let project = Project::new();
    project.write(".gitlab-ci.yml", "");
    project.opgate(&["init"]).exits(0).says("No Python package").says("Wrote .opgate.yml");
    assert!(!project.path(".github").exists());
    project.opgate(&["validate"]).exits(0);
}

#[test]
fn only_the_owners_of_the_sources_become_groups() {
    let owners = "# Owners\r\n*  @acme/Core\r\n/src/pkg/ @ada @123 a@example.invalid # and not @zed\r\n\
                  docs/ @null\r\n/other/docs/** @cy\r\n/free\r\n[Section] @di\r\n*.md\r\n";
    let project = Project::new();
    project.commit(&[WHOLE, (".github/CODEOWNERS", owners)]);
    project.opgate(&["init", "--workflows", "private"]).exits(0);
    let groups = "\ngroups:\n  pkg: { users: [\"123\", ada] }\n\n";
    assert!(project.read(WRITTEN).contains(groups), "{}", project.read(WRITTEN));

    project.commit(&[]);
    project.write(BROKEN.0, BROKEN.1);
    check(&project, &["--approved-by", "cy"]).exits(1);
    check(&project, &["--approved-by", "123"]).exits(0);
}

#[test]
fn a_group_is_a_comment_while_the_rule_that_uses_it_is() {
    for (owners, group) in [("* @acme/Core", "teams: [acme/Core]"), ("* @null", "users: [\"null\"]")] {
        let project = Project::new();
        project.commit(&[WHOLE, ("CODEOWNERS", owners)]);
        let said = project.opgate(&["init"]).exits(0).stdout;
        assert_eq!(said.contains("token"), owners.contains('/'));
        let policy = project.read(WRITTEN);
        assert!(policy.contains(group), "{policy}");
        assert_eq!(serde_yaml::from_str::<Value>(&policy).unwrap().get("groups"), None);
    }
}

#[test]
fn it_says_how_many_recent_commits_would_have_been_asked_for_approval() {
    let project = Project::new();
    for file in [WHOLE, BROKEN, ("Jenkinsfile", "x"), ("a", "1")] {
        project.commit(&[file]);
    }
    project
        .opgate(&["init"])
        .exits(0)
        .says("Replayed the last 3 commits: 2 would have been asked for approval.")
        .says("1  by the rule `gate`")
        .says("1  by the rule `interface`")
        .says("To see them: opgate replay -n 3\n");
    project.opgate(&["init", "--replay", "1"]).exits(0).says("Replayed the last 1 commit: 0 would");
    assert!(!project.opgate(&["init", "--replay", "0"]).exits(0).stdout.contains("Replayed"));
}

#[test]
fn it_replays_no_more_than_200_commits_unless_asked() {
    let project = Project::new();
    project.commit(&[WHOLE]);
    for _ in 0..201 {
        project.git(&["commit", "-q", "--allow-empty", "-m", "x"]);
    }
    let said = project.opgate(&["init"]).exits(0).stdout;
    assert!(said.contains("the last 200 commits") || said.contains("It stopped after"), "{said}");
    project.opgate(&["init", "--replay", "500"]).exits(0).says("the last 201 commits");
}

#[test]
fn a_replay_that_fails_does_not_fail_it() {
    let project = Project::new();
    project.commit(&[WHOLE]);
    project.opgate(&["init"]).exits(0).says("Replayed nothing: this clone has only one commit");

    let blob = project.git(&["rev-parse", &format!("HEAD:{MODULE}")]);
    project.commit(&[BROKEN]);
    project.remove(&format!(".git/objects/{}/{}", &blob[..2], &blob[2..]));
    project.opgate(&["init"]).exits(0).says("1  could not be evaluated").says("Left to do:");

    project.write(WRITTEN, "rules: 1");
    project.opgate(&["init"]).exits(0).says("Replayed nothing: ").says("Left to do:");
}

#[test]
fn each_line_of_codeowners_speaks_for_its_own_files_alone() {
    let project = Project::new();
    let owners = "[All] @ada @bo\n*\n/a-4 @cy\n/x/a @di\n/y/a @ed\n/mail a@example.invalid\n!/vendor/a.c\n";
    project.commit(&[WHOLE, ("CODEOWNERS", owners)]);
    project.opgate(&["init"]).exits(0);
    assert!(project.read(WRITTEN).contains("\n    require: { groups: [maintainers] }\n"));
    project.opgate(&["validate"]).exits(0);
}

/// What `init` writes as `released`, after each of these tags was put on a commit of 1 January of its year.
fn released_after(files: Files<'_>, tags: &[(&str, u32)]) -> String {
    let project = Project::new();
    files.iter().for_each(|(path, text)| project.write(path, text));
    project.git(&["add", "-A"]);
    for (tag, year) in tags {
        let mut git = crate::support::clean_command("git", project.root());
        git.env("GIT_COMMITTER_DATE", format!("{year}-01-01T00:00:00Z"));
        Run::of(
            git.args("-c user.name=t -c user.email=t@example.invalid commit --allow-empty -m x".split(' ')),
        )
        .exits(0);
        project.git(&["tag", tag]);
    }
    project.opgate(&["init"]).exits(0);
    project.opgate(&["validate"]).exits(0).says("is valid\n");
    let policy: Value = serde_yaml::from_str(&project.read(WRITTEN)).unwrap();
    policy["released"].to_string()
}

#[test]
fn released_is_set_only_to_the_tag_scheme_that_is_in_use() {
    for (tags, wanted) in [
        (&[("1.0", 2020), ("1.1", 2021)][..], r#""[0-9]*""#),
        (&[("v1.0", 2020), ("vendor-2024", 2021)], r#""v[0-9]*""#),
        (&[("v1.0", 2020), ("plugin-3.0", 2021), ("v1.1", 2022)], r#""v*""#),
        (&[("v1.0", 2020), ("1.1", 2021)], r#"["[0-9]*","v*"]"#),
        (&[("pkg-1.0", 2020)], r#""pkg-*""#),
        (&[("vendor-sync-2021.03", 2021)], "null"),
        (&[("before-py3.8-drop", 2021)], "null"),
        (&[("js-v1.0.0", 2021)], "null"),
        (&[("v1.0", 2015), ("pkg-2.0", 2021)], r#""pkg-*""#),
        (&[("v1.0", 2015), ("release/2.0", 2021)], r#""release/*""#),
        (&[("v1.0", 2020), ("renamed-2.0", 2021)], "null"),
        (&[("v1.0", 2015), ("build-77", 2021)], "null"),
        (&[("one-1.0", 2020), ("two-2.0", 2020)], "null"),
        (&[("nightly", 2020)], "null"),
    ] {
        assert_eq!(released_after(&[WHOLE], tags), wanted, "{tags:?}");
    }
}

#[test]
fn each_project_of_a_monorepo_gets_its_own_tags() {
    let files = [
        ("libs/core/pyproject.toml", "[project]\nname = 'acme'\nversion = '1.0'"),
        ("libs/core/acme/__init__.py", ""),
        ("libs/sdk-py/pyproject.toml", "[project]\nname = 'acme-sdk'"),
        ("libs/sdk-py/acme_sdk/__init__.py", ""),
        ("libs/lab/pyproject.toml", "[project]\nname = 'acme-lab'\nversion = '0.3'"),
        ("libs/lab/acme_lab/__init__.py", ""),
    ];
    let apart = released_after(&files, &[("v1.0", 2020), ("sdk==0.2", 2021)]);
    assert_eq!(apart, r#"{"libs/core":"v*","libs/sdk-py":"sdk==*"}"#);
    assert_eq!(released_after(&files[..4], &[("v1.0", 2020)]), r#""v*""#);
}

#[test]
fn in_paddle_s_tree_it_offers_paddle_s_policy_and_replaces_only_its_own_draft() {
    let paddle = include_str!("../../../docs/paddle-policy.yml");
    let project = Project::new();
    project.commit(&[WHOLE]);
    assert!(!project.opgate(&["init", "--workflows", "none"]).exits(0).stdout.contains("--template"));
    project.opgate(&["init", "--template", "padle"]).exits(2).says("paddle");

    let project = Project::new();
    project.commit(&[("python/paddle/__init__.py", ""), ("python/paddle/_C_ops.py", "")]);
    project.opgate(&["init"]).exits(0).says("opgate init --template paddle");
    let draft = project.read(WRITTEN);
    project.write(WRITTEN, format!("{draft}# mine\n"));
    project.opgate(&["init", "--template", "paddle"]).exits(0).says("Kept .github/opgate.yml");
    project.write(WRITTEN, draft);
    project.opgate(&["init", "--template", "paddle"]).exits(0).says("fill in the groups");
    assert_eq!(project.read(WRITTEN), paddle);
}
