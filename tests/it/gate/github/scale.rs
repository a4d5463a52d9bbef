//! A pull request with ten times as much of everything.

use super::Scene;
use crate::gate::Host;
use crate::support::Project;

const MODULE: &str = "pkg/__init__.py";

/// The requests of a run on `size` reviews and comments. Everyone has approved a commit with half of the findings.
fn requests(size: usize) -> usize {
    let functions = |count| (0..count).map(|at| format!("def function_{at}(a): ...\n")).collect::<String>();
    let scene =
        Scene::of(Project::with_change(&[(MODULE, &functions(size * 2))], &[(MODULE, &functions(size))]));
    for number in 0..size {
        let login = format!("person-{number}");
        scene.state().roles.insert(login.clone(), "write");
        scene.approve(&login);
        scene.host.say(scene.pull, &login, "Looks fine. Is `/opgate` content?");
    }
    scene.push(&[(MODULE, "")]);
    scene.requests(|| scene.is("pending")).len()
}

#[test]
fn each_further_reviewer_costs_about_one_request() {
    let (few, many) = (requests(20), requests(200));
    assert!(many - few <= 180 + 10, "{few}, then {many}");
}
