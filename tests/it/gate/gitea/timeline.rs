//! What Gitea 1.26 does differently: it pages the timeline, and can resolve a conversation.

use std::time::Duration;

use opgate::net;
use serde_json::json;

use super::{OnGitea, server};
use crate::gate::{CAST, Host, Scene};
use crate::stand_in::http::{Reply, Server};
use crate::support::Run;

/// From 1.26 on, a request that names no page gets the first. This proxy makes that one change.
fn paging_proxy() -> Server {
    Server::start(|request| {
        let mut url: url::Url = format!("{}{}", server::url(), request.url.path()).parse().unwrap();
        url.set_query(request.url.query());
        if request.query("page").is_none() {
            url.query_pairs_mut().append_pair("page", "1");
        }
        let client = net::blocking_client(Duration::from_secs(120), net::Redirects::SameOrigin).unwrap();
        let forwarded = client.request(request.method.parse().unwrap(), url).body(request.body.clone());
        let forwarded = forwarded.header("authorization", &request.headers["authorization"]);
        let reply = forwarded.header("content-type", "application/json").send().unwrap();
        let total = reply.headers().get("x-total-count").map(|total| total.to_str().unwrap().to_owned());
        let answer = Reply::new(reply.status().as_u16(), "application/json", reply.bytes().unwrap().to_vec());
        total.into_iter().fold(answer, |answer, total| answer.with("x-total-count", total))
    })
}

#[test]
#[ignore = "needs .ci/gitea"]
fn a_change_of_target_is_seen_behind_pages_of_comments_and_of_hidden_line_comments() {
    let (scene, proxy) = (Scene::<OnGitea>::new(&[CAST]), paging_proxy());
    let review = || {
        let mut command = scene.host.command("pull_request_target", scene.pull);
        Run::of(command.env("GITHUB_API_URL", format!("{}/api/v1", proxy.url)))
    };
    scene.host.project.git(&["branch", "stable", "main"]);
    scene.host.publish("stable");
    scene.approve("ada");
    for _ in 0..5 {
        scene.host.say(scene.pull, "pat", "Words.");
    }
    // This server's pages hold two entries, so these leave ten in a row empty.
    let comments = vec![json!({ "path": CAST.0, "new_position": 2, "body": "Why?" }); 20];
    let body = json!({ "event": "COMMENT", "body": "", "comments": comments });
    scene.host.act("eve", "POST", &format!("pulls/{}/reviews", scene.pull), body);
    review().exits(0);

    scene.host.retarget(scene.pull, "stable");
    review().exits(1);
    scene.approve("ada");
    review().exits(0);
    assert!(proxy.take_requests().iter().any(|request| request.url.path().ends_with("/timeline")));
}

#[test]
#[ignore = "needs .ci/gitea"]
fn a_conversation_is_resolved_where_the_server_can_and_reworded_where_it_cannot() {
    let (scene, proxy) = (Scene::<OnGitea>::new(&[CAST]), paging_proxy());
    scene.is("pending");
    scene.push(&[(CAST.0, "int b;\n")]);
    let mut command = scene.host.review_command(scene.pull);
    Run::of(command.env("GITHUB_API_URL", format!("{}/api/v1", proxy.url))).exits(0);
    let resolve = regex::Regex::new(r"^POST .*/pulls/comments/\d+/resolve$").unwrap();
    assert_eq!(proxy.take_requests().iter().filter(|request| resolve.is_match(&request.line())).count(), 1);
    assert!(scene.host.posted(scene.pull).inline[0].2.contains("Resolved"));
}
