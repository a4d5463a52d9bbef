//! A pull request from a fork into a protected branch, from its opening to its merge.

use std::sync::LazyLock;

use serde_json::json;

use super::server::{self, ADMIN, act};
use super::{Cast, OnGitea};
use crate::gate::{Host, POLICY_PATH, Scene, assert_has};
use crate::support::Project;

const POLICY: &str = "\
rules:
  - name: api-break
    why: Callers' code stops working.
    when: { findings: [breaking] }
    require: { teams: [numerics/api-owners] }
";
const MODULE: &str = "widgets/__init__.py";

/// Here the bot may only write, and is in the team so that it can list it.
static CAST: LazyLock<Cast> = LazyLock::new(|| {
    server::add_users(&["contributor", "outsider", "api-owner", "opgate"]);
    act(ADMIN, "POST orgs", json!({ "username": "numerics" }));
    server::add_team("numerics", "api-owners", "write", &["api-owner", "opgate"]);
    Cast { organisation: "numerics", author: "contributor", bot: "opgate", token: server::token("opgate") }
});

fn source(upper: &str, axis: &str) -> String {
    format!("def cholesky(x, {upper}=False): ...\n\n\ndef norm(x, {axis}=None): ...\n")
}

fn open(change: &[(&str, &str)]) -> Scene<OnGitea> {
    let project = Project::with_change(&[(POLICY_PATH, POLICY), (MODULE, &source("upper", "axis"))], change);
    let host = OnGitea::with(project, &CAST);
    let protection = json!({
        "rule_name": "main",
        "enable_status_check": true,
        "status_check_contexts": ["opgate/main"],
        // So that the test can move the branch on.
        "enable_push": true,
    });
    host.act(ADMIN, "POST", "branch_protections", protection);
    Scene { pull: host.open("change"), host }
}

/// Gitea's reason for refusing the merge, if it does.
fn merge(scene: &Scene<OnGitea>) -> Result<(), String> {
    let line = format!("POST {}", scene.host.path(&format!("pulls/{}/merge", scene.pull)));
    let mut reply = Default::default();
    server::wait_until(|| {
        reply = server::try_as("api-owner", &line, json!({ "Do": "merge" }));
        !reply.1.to_string().contains("try again later")
    });
    if reply.0 == 200 { Ok(()) } else { Err(reply.1["message"].to_string().to_lowercase()) }
}

#[test]
#[ignore = "needs .ci/gitea"]
fn a_protected_branch_takes_a_break_only_with_its_owner_s_approval() {
    let scene = open(&[(MODULE, &source("is_upper", "axis"))]);
    let is_refused = || assert_has(&merge(&scene).unwrap_err(), "status checks");
    // `summary` fails unless there is exactly one.
    assert_has(scene.is("pending").summary(), "is_upper");
    is_refused();

    scene.approve("outsider");
    assert_has(scene.is("pending").summary(), "outsider");
    is_refused();

    scene.approve("api-owner");
    assert_has(scene.is("success").summary(), "api-owner");

    scene.rebase();
    scene.is("success").summary();

    scene.push(&[(MODULE, &source("is_upper", "dim"))]);
    assert_has(scene.is("pending").summary(), "this came later: `widgets.norm`");
    is_refused();

    scene.host.say(scene.pull, "contributor", "/opgate explain api-param-renamed");
    let posted = scene.is("pending");
    assert_has(posted.replies()[0], "api-param-renamed");
    assert_eq!((posted.comments.len(), posted.inline.len()), (2, 2));

    scene.approve("api-owner");
    scene.is("success").summary();
    scene.rebase();
    scene.is("success").summary();
    assert_eq!(merge(&scene), Ok(()));
}

#[test]
#[ignore = "needs .ci/gitea"]
fn write_access_is_worked_out_where_the_token_may_not_ask() {
    let scene = open(&[(".gitea/workflows/opgate.yml", "on: push\n")]);
    scene.approve("outsider");
    assert_has(&scene.is("pending").description, "rule gate");
    scene.approve("api-owner");
    scene.is("success");
}
