//! A pull request from a fork into a protected branch, from its opening to its merge.

use std::sync::LazyLock;

use serde_json::json;

use super::server::{self, ADMIN, act};
use super::{Cast, OnGitea};
use crate::gate::{Host, POLICY_PATH, Scene, assert_has, busy};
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
    let posted = scene.is("pending");
    let (to_review, approved) = posted.summary().split_once("<details>").unwrap();
    assert_has(to_review.split_once("**new** since `@api-owner` approved").unwrap().1, "`widgets.norm`");
    assert_has(approved, "`widgets.cholesky`");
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

/// With `OPGATE_TEST_PAUSE` set to a file, the server stays up while that exists, so that the page can be looked at.
#[test]
#[ignore = "needs .ci/gitea"]
fn a_busy_review_shows_what_to_do_and_asks_again_those_who_lapsed() {
    static BUSY: LazyLock<Cast> = LazyLock::new(|| {
        server::add_users(&[&busy::APPROVERS[..], &["author", "opgate-bot"]].concat());
        act(ADMIN, "POST orgs", json!({ "username": "library" }));
        server::join(&server::list("orgs/library/teams")[0], "opgate-bot");
        server::add_team("library", "writers", "write", &busy::APPROVERS);
        Cast {
            organisation: "library",
            author: "author",
            bot: "opgate-bot",
            token: server::token("opgate-bot"),
        }
    });
    let host = OnGitea::with(busy::project(), &BUSY);
    let scene = Scene { pull: host.open("change"), host };
    let posted = busy::play(&scene);
    let last_review = |login: &str| {
        let mut reviews = scene.host.reviews(scene.pull);
        reviews.retain(|review| review["user"]["login"] == login);
        reviews.into_iter().max_by_key(|review| review["id"].as_u64()).unwrap()["state"].clone()
    };
    assert_eq!(["test-lead", "data-lead"].map(last_review), ["REQUEST_REVIEW", "APPROVED"]);
    // Being asked again takes nothing from their approvals of the other rules.
    assert_eq!(scene.is("pending"), posted);

    if let Some(path) = std::env::var_os("OPGATE_TEST_PAUSE") {
        std::fs::write(&path, format!("{}/{}/pulls/{}", server::url(), scene.host.repository(), scene.pull))
            .unwrap();
        server::wait_until(|| !std::path::Path::new(&path).exists());
    }
}
