//! Which workflows and actions the built-in rule `gate` takes.

use opgate::policy::{self, Change};

use super::*;
use crate::support::blocks;

const CI: &str = ".github/workflows/ci.yml";
const PLAIN: &str = "jobs: { a: { steps: [{ uses: actions/checkout@v4 }] } }\n";
const GATE: &str = "jobs: { a: { steps: [{ uses: acme/opgate@v0 }] } }\n";
const ACTION: &str = "runs: { using: composite, steps: [] }\n";

/// The files that `gate` fired on.
fn taken(project: &Project) -> Vec<String> {
    let report = check(project, &[]).json();
    let gate = report["requirements"].as_array().unwrap().iter().filter(|rule| rule["name"] == "gate");
    let triggers = gate.flat_map(|rule| rule["triggers"].as_array().unwrap());
    triggers.map(|trigger| trigger["path"].as_str().unwrap().to_owned()).collect()
}

/// Those of `files` that `gate` takes when each of them gains a comment.
fn taken_of(files: Files<'_>) -> Vec<String> {
    let project = Project::with_change(&[&[WHOLE], files].concat(), &[]);
    for (path, text) in files {
        project.write(path, format!("{text}\n# edited\n"));
    }
    taken(&project)
}

#[test]
fn a_workflow_counts_if_either_side_mentions_opgate_or_may_post_a_verdict() {
    for text in [
        GATE,
        "jobs: { a: { name: OPGATE/main } }",
        r#"jobs: { a: { name: "op\x67ate/main" } }"#,
        "permissions: write-all",
        "permissions: { statuses: write }",
        "jobs: { a: { permissions: { contents: read, checks: write } } }",
        "env: &all { checks: write }\npermissions: *all",
        "env: &all { checks: write }\npermissions: { <<: *all }",
        "permissions: ${{ vars.SCOPES }}",
        "jobs: { a: { steps: [{ with: { permission-statuses: write } }] } }",
    ] {
        for (base, head) in [(text, PLAIN), (PLAIN, text)] {
            let project = Project::with_change(&[WHOLE, (CI, base)], &[(CI, head)]);
            assert_eq!(taken(&project), [CI], "{text}");
        }
    }
}

#[test]
fn any_other_workflow_or_action_passes_beside_the_gate() {
    let taken = taken_of(&[
        (".github/workflows/review.yml", GATE),
        (CI, "jobs: { a: { steps: [{ uses: ./.github/actions/setup }, { uses: ./tools/lint }] } }"),
        (".github/workflows/read.yml", "permissions: { statuses: read, checks: none, contents: write }"),
        (".github/workflows/all.yml", "permissions: read-all\nname: Run the checks"),
        (".github/workflows/none.yml", "permissions: {}"),
        (".github/actions/setup/action.yml", ACTION),
        (".github/actions/setup/run.sh", "echo ["),
        (".gitea/workflows/ci.yml", PLAIN),
        (".forgejo/workflows/ci.yml", PLAIN),
        ("tools/lint/action.yml", ACTION),
    ]);
    assert_eq!(taken, [".github/workflows/review.yml"]);
}

#[test]
fn a_workflow_that_cannot_be_read_counts() {
    let utf16: Vec<u8> = PLAIN.bytes().flat_map(|byte| [byte, 0]).collect();
    let texts: [&[u8]; 5] =
        [b"jobs: [", b"name: \xff", b"name: !!binary YQ==", "# a\u{85}on: push".as_bytes(), &utf16];
    for text in texts {
        let project = Project::with_change(&[WHOLE, (CI, PLAIN)], &[]);
        project.write(CI, text);
        assert_eq!(taken(&project), [CI], "{text:?}");
    }
    let calling = [(CI, "jobs: [\n  - uses: ./tools/a"), ("tools/a/action.yml", ACTION)];
    assert_eq!(taken_of(&calling), [CI, "tools/a/action.yml"]);
}

#[test]
fn all_that_the_gates_workflow_calls_counts() {
    let counted = [
        (".github/actions/a/action.yml", "runs: { steps: [{ uses: ./tools/b/ }] }"),
        (".github/actions/a/run.sh", "true"),
        (".github/workflows/called.yml", "jobs: { a: { steps: [{ uses: ./.github/actions/a }] } }"),
        (".github/workflows/opgate.yml", "jobs: { a: { uses: ./.github/workflows/called.yml } }"),
        ("tools/b/action.yaml", "runs: { steps: [{ uses: ./.github/actions/a }, { uses: ./ }] }"),
        ("tools/b/dist/index.js", "1"),
        ("action.yml", "runs: { using: node20, main: main.js }"),
        ("main.js", "1"),
    ];
    let others = [(".github/actions/ab/action.yml", ACTION), ("tools/c.sh", "true"), (CI, PLAIN)];
    let mut wanted = counted.map(|(path, _)| path);
    wanted.sort_unstable();
    assert_eq!(taken_of(&[&counted[..], &others].concat()), wanted);
}

#[test]
fn a_workflow_that_runs_the_gate_through_an_action_or_starts_it_counts() {
    let files = [
        (".github/actions/a/action.yml", ACTION),
        (".github/actions/a/run.sh", "opgate review"),
        (".github/workflows/bell.yml", "name: Bell"),
        (
            CI,
            "on: { workflow_run: { workflows: [Bell] } }\njobs: { a: { steps: [{ uses: ./.github/actions/a }] } }",
        ),
    ];
    assert_eq!(taken_of(&files), files.map(|(path, _)| path));
}

#[test]
fn the_gates_workflow_cannot_be_deleted_moved_or_hidden() {
    for command in [&["rm", "-q", CI][..], &["mv", CI, "ci.yml"]] {
        let project = Project::with_change(&[WHOLE, (CI, GATE)], &[]);
        project.git(command);
        assert_eq!(fired(&project, &[]), ["gate"]);
    }
    let preferred = ".gitea/workflows/a.yml";
    assert_eq!(taken(&Project::with_change(&[WHOLE, (CI, GATE)], &[(preferred, PLAIN)])), [preferred]);
    check(&Project::with_change(&[WHOLE, (CI, PLAIN)], &[(preferred, PLAIN)]), &[]).exits(0);
}

#[cfg(unix)]
#[test]
fn a_link_in_the_place_of_a_workflow_or_its_folder_counts() {
    for link in [CI, ".github/workflows", ".forgejo"] {
        let project = Project::with_change(&[WHOLE, ("elsewhere/a.yml", PLAIN)], &[]);
        std::fs::create_dir_all(project.path(link).parent().unwrap()).unwrap();
        std::os::unix::fs::symlink("elsewhere", project.path(link)).unwrap();
        project.commit(&[]);
        assert_eq!(taken(&project), [link]);
    }
}

#[test]
fn a_workflow_counts_if_it_has_become_the_gates_on_the_target_branch() {
    let project = Project::with_change(&[WHOLE, (CI, PLAIN)], &[(CI, "on: []")]);
    project.git(&["checkout", "-q", "main"]);
    project.commit(&[(CI, GATE)]);

    let repo = Repo::open(project.root()).unwrap();
    let revision = |name| Revision::commit(&repo, repo.resolve(name).unwrap()).unwrap();
    let (base, head) = (revision("main~1"), revision("change"));
    let (changes, metadata) = (opgate::git::changes(&base, &head).unwrap(), Metadata::default());
    let change = Change::new(&repo, [&base, &head], &changes, &[], &metadata);
    let change = change.merging_into(repo.resolve("main").unwrap());
    let built_in = ActivePolicy::default();
    assert_eq!(policy::fire(built_in.rules(), &change, Vec::new()).unwrap().fired[0].0.name, "gate");
}

#[test]
fn the_changelogs_rule_takes_every_ci_file_again() {
    let mut restoring = blocks(include_str!("../../../CHANGELOG.md"), "yaml");
    let policy = restoring.find(|text| text.contains("name: gate")).unwrap();
    let mut paths = vec![
        CI,
        ".gitea/actions/a/run.sh",
        ".gitlab-ci.yml",
        ".gitlab/ci/a.yml",
        "ci/Jenkinsfile.gpu",
        ".circleci/config.yml",
        "buildkite.json",
        ".woodpecker.yml",
        "azure-pipelines.yml",
    ];
    let head: Vec<_> = paths.iter().chain(&["a.yml"]).map(|path| (*path, PLAIN)).collect();
    let project = project(policy, &[WHOLE], &head);
    project.write(POLICY, format!("{policy}# edited\n"));
    paths.push(POLICY);
    paths.sort_unstable();
    assert_eq!(taken(&project), paths);
}
