//! Who may write, for a token that Gitea does not tell.

use serde_json::{Value, json};

use super::server::{self, ADMIN, act};
use super::{Cast, OnGitea};
use crate::gate::{Host, POLICY, POLICY_PATH, SCHEMA, Scene, assert_has};
use crate::support::Project;

/// Everyone's name starts with the organisation's. The bot is a collaborator with this access and in no team, and
/// the branch's only approver may only read. Also gives the teams of the reader and of the writer.
fn open(organisation: &'static str, access: &str) -> (Scene<OnGitea>, [Value; 2]) {
    let [author, bot, reader, writer] =
        ["author", "bot", "reader", "writer"].map(|role| &*format!("{organisation}-{role}").leak());
    server::add_users(&[author, bot, reader, writer]);
    act(ADMIN, "POST orgs", json!({ "username": organisation }));
    let readers = server::add_team(organisation, "readers", "read", &[reader]);
    let writers = server::add_team(organisation, "writers", "write", &[writer]);
    let cast = Box::leak(Box::new(Cast { organisation, author, bot, token: server::token(bot) }));
    let host = OnGitea::with(Project::with_change(&[(POLICY_PATH, POLICY)], &[SCHEMA]), cast);
    host.act(ADMIN, "PUT", &format!("collaborators/{bot}"), json!({ "permission": access }));
    let protection = json!({ "rule_name": "main", "enable_approvals_whitelist": true, "approvals_whitelist_teams": ["readers"] });
    host.act(ADMIN, "POST", "branch_protections", protection);
    (Scene { pull: host.open("change"), host }, [readers, writers])
}

#[test]
#[ignore = "needs .ci/gitea"]
fn a_reader_on_the_list_of_approvers_does_not_count_and_a_writer_off_it_does() {
    let (scene, [readers, _]) = open("listed", "write");
    scene.approve("listed-reader");
    assert_eq!(scene.host.reviews(scene.pull)[0]["official"], true);
    assert_has(scene.is("error").summary(), "listed-reader");
    scene.host.review(scene.pull).says("add its account to the repository's teams");
    server::join(&readers, "listed-bot");
    scene.is("error");
    scene.approve("listed-writer");
    scene.is("success");
    scene.approve("listed-reader");
    scene.host.request_changes(scene.pull, "listed-writer");
    scene.is("pending");
}

#[test]
#[ignore = "needs .ci/gitea"]
fn an_administrator_who_can_list_the_writers_knows_a_reader_for_one() {
    let (scene, [_, writers]) = open("known", "admin");
    server::join(&writers, "known-bot");
    scene.approve("known-reader");
    assert_has(scene.is("pending").summary(), "known-reader");
    scene.approve("known-writer");
    scene.is("success");
}
