//! The image, run as GitHub's runner runs `action.yml`. scripts/test-container.sh builds it and starts these.
//!
//! Unlike the runner, this does not mount the engine's socket, and uses the host's network to reach the stand-in.

use std::collections::BTreeMap;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

use crate::gate::assert_has;
use crate::stand_in::github::{GitHub, TOKEN};
use crate::support::{Project, Run, npy};

const MOUNTS: [(&str, &str); 5] = [
    ("temp", "/github/runner_temp"),
    ("temp/_github_home", "/github/home"),
    ("temp/_github_workflow", "/github/workflow"),
    ("temp/_runner_file_commands", "/github/file_commands"),
    ("workspace", "/github/workspace"),
];

fn setting(name: &str) -> String {
    std::env::var(name).unwrap_or_else(|_| panic!("{name} is not set: run scripts/test-container.sh"))
}

fn engine() -> Command {
    let engine = setting("ENGINE");
    let mut words = engine.split_whitespace();
    let mut command = Command::new(words.next().unwrap());
    command.args(words);
    command
}

fn container() -> Command {
    let mut command = engine();
    command.args(["run", "--rm"]).args(std::env::var("RUN_FLAGS").unwrap_or_default().split_whitespace());
    command
}

fn host(program: &str, args: &[&str], folder: &Path) {
    Run::of(Command::new(program).args(args).arg(folder)).exits(0);
}

/// A job of a workflow, for a pull request that renames a parameter.
struct Job {
    project: Project,
    github: GitHub,
    pull: u64,
    runner: tempfile::TempDir,
    action: Value,
}

impl Job {
    fn new() -> Self {
        let policy = "rules: [{ name: own, when: { findings: [breaking] }, forbid: true }]";
        let base = [("pkg/__init__.py", "def blur(x, axis=0): ...\n"), ("ci/strict.yml", policy)];
        let project = Project::with_change(&base, &[("pkg/__init__.py", "def blur(x, dim=0): ...\n")]);
        let github = GitHub::start(project.root());
        let pull = github.state().open("pat", "main", "change");
        let action = serde_yaml::from_str(include_str!("../../action.yml")).unwrap();
        let job = Self { project, github, pull, runner: tempfile::tempdir().unwrap(), action };
        MOUNTS.iter().for_each(|(folder, _)| std::fs::create_dir(job.path(folder)).unwrap());
        let event = json!({ "action": "opened", "pull_request": { "number": pull } });
        std::fs::write(job.path("temp/_github_workflow/event.json"), event.to_string()).unwrap();
        job
    }

    fn path(&self, relative: &str) -> PathBuf {
        self.runner.path().join(relative)
    }

    fn read(&self, relative: &str) -> String {
        std::fs::read_to_string(self.path(relative)).unwrap()
    }

    fn check_out(&self) {
        self.project.git(&["clone", "-q", "--no-hardlinks", ".", self.path("workspace").to_str().unwrap()]);
    }

    /// One `uses:` step with these inputs. `flags` go to the engine.
    fn step(&self, with: &[(&str, &str)], flags: &[&str]) -> Run {
        for file in ["output", "summary"] {
            std::fs::write(self.path("temp/_runner_file_commands").join(file), "").unwrap();
        }
        if flags.contains(&"--user") {
            host("chmod", &["-R", "a+rwX"], self.runner.path());
        }
        // The runner's files are never root's, and the container is root.
        if self.runner.path().metadata().unwrap().uid() == 0 {
            MOUNTS.iter().for_each(|(folder, _)| host("chown", &["-R", "1001:1001"], &self.path(folder)));
        }
        let mut inputs = BTreeMap::new();
        for (name, input) in self.action["inputs"].as_object().unwrap() {
            inputs.insert(
                name.as_str(),
                input["default"].as_str().unwrap().replace("${{ github.token }}", TOKEN),
            );
        }
        for &(name, value) in with {
            assert!(inputs.insert(name, value.to_owned()).is_some(), "there is no input {name}");
        }

        let mut command = container();
        command.args(["--network", "host", "--workdir", "/github/workspace"]).args(flags);
        for (folder, mount) in MOUNTS {
            command.arg("--volume").arg(format!("{}:{mount}", self.path(folder).display()));
        }
        let paths = [
            ("CI", "true"),
            ("GITHUB_ACTIONS", "true"),
            ("GITHUB_EVENT_NAME", "pull_request"),
            ("GITHUB_EVENT_PATH", "/github/workflow/event.json"),
            ("GITHUB_OUTPUT", "/github/file_commands/output"),
            ("GITHUB_STEP_SUMMARY", "/github/file_commands/summary"),
            ("GITHUB_WORKSPACE", "/github/workspace"),
            ("HOME", "/github/home"),
            ("RUNNER_TEMP", "/github/runner_temp"),
        ];
        // A step has the token only as an input.
        let addresses = self.github.variables().into_iter().filter(|(name, _)| *name != "GITHUB_TOKEN");
        let variables = (paths.iter().map(|(name, value)| format!("{name}={value}")))
            .chain(addresses.map(|(name, value)| format!("{name}={value}")))
            .chain(inputs.iter().map(|(name, value)| format!("INPUT_{}={value}", name.to_uppercase())));
        command.args(variables.flat_map(|variable| ["--env".to_owned(), variable])).arg(setting("IMAGE"));

        assert_eq!(
            self.action["runs"].as_object().unwrap().keys().collect::<Vec<_>>(),
            ["using", "image", "args"]
        );
        for arg in self.action["runs"]["args"].as_array().unwrap().iter().map(|arg| arg.as_str().unwrap()) {
            let input = arg.strip_prefix("${{ inputs.").and_then(|rest| rest.strip_suffix(" }}"));
            command.arg(input.map_or(arg, |name| &inputs[name]));
        }
        Run::of(&mut command)
    }

    fn outputs(&self) -> BTreeMap<String, String> {
        let lines = self.read("temp/_runner_file_commands/output");
        lines
            .lines()
            .map(|line| line.split_once('=').unwrap())
            .map(|(name, value)| (name.into(), value.into()))
            .collect()
    }

    fn status(&self) -> String {
        self.github.state().statuses.last().unwrap().state.clone()
    }
}

#[test]
#[ignore = "needs the image"]
fn the_action_gates_a_pull_request_with_no_checkout() {
    let job = Job::new();
    let done = job.step(&[], &[]).exits(1).says("api-param-renamed");
    assert!(!done.stdout.contains(TOKEN) && !done.stderr.contains(TOKEN));
    assert_eq!(job.status(), "pending");
    assert_has(&job.github.state().pull(job.pull).comments[0].body, "pkg.blur");
    assert_has(&job.read("temp/_runner_file_commands/summary"), "pkg.blur");

    let outputs = job.outputs();
    let mut declared: Vec<_> = job.action["outputs"].as_object().unwrap().keys().collect();
    declared.sort();
    assert_eq!(outputs.keys().collect::<Vec<_>>(), declared);
    assert_eq!([&outputs["verdict"], &outputs["breaking"]], ["needs-approval", "1"]);
    let report = format!("workspace/{}", outputs["report"]);
    assert_eq!(job.path(&report).metadata().unwrap().mode() & 0o004, 0o004, "later steps are not root");
    assert_eq!(serde_json::from_str::<Value>(&job.read(&report)).unwrap()["verdict"], "needs-approval");

    job.step(&[("command", "review --exit-zero")], &[]).exits(0);
    job.github.state().review(job.pull, "ada", "APPROVED");
    job.step(&[], &[]).exits(0);
    assert_eq!([job.status(), job.outputs()["verdict"].clone()], ["success", "pass"]);
    assert_eq!(job.github.state().pull(job.pull).comments.len(), 1);
}

#[test]
#[ignore = "needs the image"]
fn the_policy_and_token_inputs_are_used() {
    let job = Job::new();
    job.step(&[("policy", "ci/strict.yml")], &[]).exits(1);
    assert_eq!([job.status(), job.outputs()["verdict"].clone()], ["failure", "forbidden"]);
    job.step(&[("token", "wrong")], &[]).exits(2);
    assert_eq!(job.outputs()["verdict"], "error");
}

#[test]
#[ignore = "needs the image"]
fn any_other_command_is_an_extra_step_in_another_user_s_checkout() {
    let job = Job::new();
    job.project.write("my data.npy", npy::counting(&[2, 3]));
    job.project.commit(&[]);
    job.check_out();
    job.step(&[("command", "check --base origin/main --format json > found.json")], &[]).exits(1);
    assert_has(&job.read("workspace/found.json"), "api-param-renamed");
    job.step(&[("command", "tensor \"my data.npy[1, :]\"")], &[]).exits(0).says("[3, 4, 5]");
    job.step(&[("command", "docs --package pkg --output api.rst --check")], &[]).exits(1);
    job.step(&[("command", "docs --package pkg --output api.rst")], &[]).exits(0);
    assert!(job.github.state().statuses.is_empty());
}

#[test]
#[ignore = "needs the image"]
fn it_works_as_any_user_with_a_read_only_root() {
    let job = Job::new();
    let mut flags = vec!["--user", "23456:23456", "--read-only", "--cap-drop", "ALL"];
    if setting("ENGINE").contains("podman") {
        // Docker gives no writable /tmp either.
        flags.push("--read-only-tmpfs=false");
    }
    job.check_out();
    job.step(&[("command", "check --base origin/main")], &flags).exits(1).says("api-param-renamed");
    job.step(&[], &flags).exits(1);
    assert_eq!(job.status(), "pending");
}

#[test]
#[ignore = "needs the image"]
fn the_image_has_a_shell_and_roots_and_is_small() {
    let image = setting("IMAGE");
    let script = "opgate --version && cat /etc/ssl/certs/ca-certificates.crt";
    Run::of(container().args(["--network", "none", "--entrypoint", "sh", &image, "-c", script]))
        .exits(0)
        .says(env!("CARGO_PKG_VERSION"))
        .says("BEGIN CERTIFICATE");
    let size = |image: &str| -> u64 {
        Run::of(engine().args(["image", "inspect", "--format", "{{.Size}}", image]))
            .exits(0)
            .stdout
            .trim()
            .parse()
            .unwrap()
    };
    let added = size(&image) - size(&setting("BASE_IMAGE"));
    assert!(added <= 30_000_000, "the image adds {added} bytes to its base");
}
