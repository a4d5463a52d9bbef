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

#[test]
fn it_works_before_the_first_commit_and_says_when_there_is_no_source() {
    let project = Project::new();
    project.write(".gitlab-ci.yml", "");
    project.opgate(&["init"]).exits(0).says("No Python package").says("Wrote .opgate.yml");
    assert!(!project.path(".github").exists());
    project.opgate(&["validate"]).exits(0);
}

#[test]
fn groups_come_from_codeowners() {
    let owners = "# Owners\r\n*  @acme/Core\r\n/src/pkg/ @ada @123 a@example.invalid # and not @zed\r\n\
                  docs/ @null\r\n/other/docs/** @cy\r\n/free\r\n[Section] @di\r\n*.md\r\n";
    let project = Project::new();
    project.commit(&[WHOLE, (".github/CODEOWNERS", owners)]);
    project.opgate(&["init", "--workflows", "private"]).exits(0).says("token");
    let groups = "groups:\n  pkg: { users: [\"123\", ada] }\n  core: { teams: [acme/Core] }\n  \
                  docs: { users: [\"null\"] }\n  docs-4: { users: [cy] }\n  md: { users: [di] }\n";
    assert!(project.read(WRITTEN).contains(groups), "{}", project.read(WRITTEN));

    project.commit(&[]);
    project.write(BROKEN.0, BROKEN.1);
    check(&project, &["--approved-by", "cy"]).exits(1);
    check(&project, &["--approved-by", "123"]).exits(0);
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

#[test]
fn released_is_set_only_when_the_highest_tag_is_the_current_release() {
    for (tags, line) in [
        (&["1.0", "20240101"][..], r#"released: "[0-9]*.*""#),
        (&["v1.0", "vendor-2024", "plugin-3.0"], r#"released: "v[0-9]*.*""#),
        (&["v1.0", "1.1"], r#"released: "{v,}[0-9]*.*""#),
        (&["mylib-1.0"], r#"released: "mylib-*""#),
        (&["v1.0b1", "v0.9"], r#"released: ["v*","!v1.0b1"]"#),
        (&["v2019.1", "v1.0"], r#"# released: "v*""#),
        (&["one-1.0", "two-2.0"], r#"# released: "v*""#),
        (&["nightly"], r#"# released: "v*""#),
    ] {
        let project = Project::new();
        for (tag, day) in tags.iter().zip(1..) {
            let mut git = crate::support::clean_command("git", project.root());
            git.env("GIT_COMMITTER_DATE", format!("2024-01-0{day}T00:00:00Z"));
            Run::of(
                git.args(
                    "-c user.name=t -c user.email=t@example.invalid commit --allow-empty -m x".split(' '),
                ),
            )
            .exits(0);
            project.git(&["tag", tag]);
        }
        project.opgate(&["init"]).exits(0);
        assert!(
            project.read(WRITTEN).lines().any(|written| written == line),
            "{tags:?}: {}",
            project.read(WRITTEN)
        );
        project.opgate(&["validate"]).exits(0);
    }
}
