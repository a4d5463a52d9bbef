//! What ships beside the binary: `action.yml`, its pinning, the examples, and our own gate.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use serde_json::Value;

use crate::support::{Project, Run, clean_command, opgate_in};

const ACTION: &str = include_str!("../../action.yml");
const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn yaml(path: &str) -> Value {
    serde_yaml::from_str(&std::fs::read_to_string(Path::new(ROOT).join(path)).unwrap()).unwrap()
}

fn pin(project: &Project, image: &str) -> Run {
    Run::of(clean_command("sh", project.root()).arg(format!("{ROOT}/scripts/pin-action.sh")).arg(image))
}

#[test]
fn a_release_changes_only_the_image_of_the_action() {
    let project = Project::new();
    project.write("action.yml", ACTION);
    for digit in ["a", "0"] {
        let image = format!("registry.example/acme/op-gate@sha256:{}", digit.repeat(64));
        pin(&project, &image).exits(0);
        let mut wanted = yaml("action.yml");
        wanted["runs"]["image"] = format!("docker://{image}").into();
        assert_eq!(serde_yaml::from_str::<Value>(&project.read("action.yml")).unwrap(), wanted);
    }
}

#[test]
fn only_a_digest_can_be_pinned() {
    let project = Project::new();
    project.write("action.yml", ACTION);
    let good = format!("registry.example/a@sha256:{}", "a".repeat(64));
    let tag = "registry.example/a:1.0";
    for image in [
        "",
        tag,
        "registry.example/a@null",
        &good[..good.len() - 1],
        &good.to_uppercase(),
        &format!("x\n{good}"),
    ] {
        pin(&project, image).exits(2);
        assert_eq!(project.read("action.yml"), ACTION);
    }
    project.write("action.yml", "runs: { image: Dockerfile }\n");
    pin(&project, &good).exits(2).says("exactly one");
}

#[test]
fn the_action_declares_a_count_for_every_class() {
    let outputs = &yaml("action.yml")["outputs"];
    assert!(opgate::findings::Class::ALL.iter().all(|class| outputs[class.name()].is_object()));
}

fn breaking_change() -> Project {
    Project::with_change(
        &[("src/mylib/__init__.py", "def f(a): ...\n")],
        &[("src/mylib/__init__.py", "def f(b): ...\n")],
    )
}

#[test]
fn the_policy_input_reaches_every_command_that_takes_a_policy() {
    let project = breaking_change();
    project.write("lax.yml", "rules: [{ name: lax, when: { findings: [breaking] }, allow: true }]");
    let step =
        |policy, line| Run::of(opgate_in(project.root()).env("INPUT_POLICY", policy).args(["run", line]));
    step("", "check").exits(1);
    step("lax.yml", "--timings >1h check").exits(0);
    step("missing.yml", "check").exits(2).says("missing.yml");
    step("missing.yml", "check --policy lax.yml").exits(0);
    step("missing.yml", "completions bash").exits(0);
}

#[test]
fn the_manual_s_command_for_the_image_checks_the_mounted_repository() {
    let (project, page) = (breaking_change(), include_str!("../../docs/action.md"));
    let line =
        page.lines().find(|line| line.starts_with("docker run")).unwrap().split_once(" opgate ").unwrap().1;
    let args: Vec<_> = line.split(' ').map(|word| if word == "/repo" { "." } else { word }).collect();
    project.opgate(&args).exits(1).says("breaking[");
}

#[test]
fn the_extra_step_fails_until_the_page_is_generated() {
    let workflow = yaml("examples/extra-step.yml");
    let line = workflow["jobs"]["docs"]["steps"][1]["with"]["command"].as_str().unwrap();
    let project = breaking_change();
    project.opgate(&["run", line]).exits(1);
    project.opgate(&["run", line.strip_suffix("--check").unwrap()]).exits(0);
    project.opgate(&["run", line]).exits(0);
}

#[test]
fn the_pre_push_hook_stops_a_breaking_branch_and_nothing_else() {
    let (project, remote) = (breaking_change(), tempfile::tempdir().unwrap());
    project.git(&["init", "-q", "--bare", remote.path().to_str().unwrap()]);
    project.git(&["remote", "add", "origin", remote.path().to_str().unwrap()]);
    project.write(".git/hooks/pre-push", include_str!("../../examples/pre-push"));
    std::fs::set_permissions(project.path(".git/hooks/pre-push"), PermissionsExt::from_mode(0o755)).unwrap();
    let binaries = Path::new(env!("CARGO_BIN_EXE_opgate")).parent().unwrap();
    let path = format!("{}:{}", binaries.display(), std::env::var("PATH").unwrap());
    let push = |args: &[&str]| {
        Run::of(clean_command("git", project.root()).env("PATH", &path).args(["push", "origin"]).args(args))
    };
    push(&["main"]).exits(0);
    push(&["change"]).exits(1).says("api-param-renamed").says("--no-verify");
    push(&["change", "--no-verify"]).exits(0);
    push(&[":change"]).exits(0);
}

/// It differs in building the Action from this repository, and so in how often it sweeps.
#[test]
fn our_own_gate_is_the_recipe() {
    assert_eq!(yaml(".github/workflows/opgate-signal.yml"), yaml("examples/workflows/opgate-signal.yml"));
    let [ours, recipe] = [".github/workflows/opgate.yml", "examples/workflows/opgate.yml"].map(|path| {
        let mut workflow = yaml(path);
        let steps = &mut workflow["jobs"]["review"]["steps"];
        *steps = steps.as_array().unwrap().last().unwrap()["with"].clone();
        workflow
    });
    assert_eq!(ours, recipe);
    Project::new().opgate(&["validate", &format!("{ROOT}/.github/opgate.yml")]).exits(0);
}
