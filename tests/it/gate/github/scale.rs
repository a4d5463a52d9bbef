//! A pull request with ten times as much of everything.

use super::Scene;
use crate::gate::Host;
use crate::support::{Project, Run, clean_command};

const MODULE: &str = "pkg/__init__.py";

/// The requests and the seconds of processor time of a run on `size` reviews and comments and ten times as many
/// findings. Ten of the reviewers may write, and all have approved an earlier commit with half of the findings.
fn cost(size: usize) -> (usize, f64) {
    let functions = |count| (0..count).map(|at| format!("def function_{at}(a): ...\n")).collect::<String>();
    let scene = Scene::of(Project::with_change(
        &[(MODULE, &functions(size * 10))],
        &[(MODULE, &functions(size * 5))],
    ));
    for number in 0..size {
        let login = format!("person-{number}");
        scene.state().roles.insert(login.clone(), if number < 10 { "write" } else { "read" });
        scene.approve(&login);
        scene.host.say(scene.pull, &login, "Looks fine. Is `/opgate` content?");
    }
    scene.push(&[(MODULE, "")]);
    let mut shell = clean_command("bash", scene.host.runner.path());
    shell.envs(scene.host.github.variables()).env("TIMEFORMAT", "%U %S");
    shell.args(["-c", r#"time "$0" review --pr 1"#, env!("CARGO_BIN_EXE_opgate")]);
    let run = Run::of(&mut shell).exits(1);
    let seconds =
        run.stderr.lines().last().unwrap().split(' ').map(|part| part.parse::<f64>().unwrap()).sum();
    (scene.server().take_requests().len(), seconds)
}

#[test]
#[ignore = "it measures processor time; CI runs it"]
fn ten_times_the_reviews_findings_and_comments_cost_about_ten_times_as_much() {
    let (small, large) = (cost(100), cost(1000));
    assert!(large.0 <= small.0 * 10 && large.1 <= small.1 * 15.0, "{small:?}, then {large:?}");
}
