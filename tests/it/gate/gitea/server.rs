//! The real Gitea that `.ci/gitea` has started, driven through its API as its users.

use std::time::{Duration, Instant};

use opgate::net;
use serde_json::{Value, json};

pub const ADMIN: &str = "site-admin";
const PASSWORD: &str = "only-for-this-test";

pub fn url() -> String {
    let url = std::env::var("OPGATE_TEST_GITEA").expect("run these tests through .ci/gitea");
    assert!(url.starts_with("http://127.0.0.1:"), "{url} is not a Gitea of the tests' own");
    url
}

fn admin_token() -> String {
    std::env::var("OPGATE_TEST_GITEA_TOKEN").unwrap()
}

/// For pushing.
pub fn git_url(repository: &str) -> String {
    format!("{}/{repository}.git", url().replace("//", &format!("//{ADMIN}:{}@", admin_token())))
}

fn request(line: &str, body: &Value) -> reqwest::blocking::RequestBuilder {
    let (method, path) = line.split_once(' ').unwrap();
    let client = net::blocking_client(Duration::from_secs(120), net::Redirects::SameOrigin).unwrap();
    client.request(method.parse().unwrap(), format!("{}/api/v1/{path}", url())).json(body)
}

/// The status and reply of a request such as `GET version`, made as `login`.
pub fn try_as(login: &str, line: &str, body: Value) -> (u16, Value) {
    let reply = request(line, &body).bearer_auth(admin_token()).header("sudo", login).send().unwrap();
    (reply.status().as_u16(), reply.json().unwrap_or_default())
}

#[track_caller]
pub fn act(login: &str, line: &str, body: Value) -> Value {
    let (status, reply) = try_as(login, line, body);
    assert!(status < 300, "{line}: {status} {reply}");
    reply
}

#[track_caller]
pub fn get(path: &str) -> Value {
    act(ADMIN, &format!("GET {path}"), json!({}))
}

/// For the lists that come whole when no page is named.
pub fn list(path: &str) -> Vec<Value> {
    get(path).as_array().unwrap().clone()
}

pub fn add_users(logins: &[&str]) {
    for login in logins {
        let email = format!("{login}@example.invalid");
        let user =
            json!({ "username": login, "email": email, "password": PASSWORD, "must_change_password": false });
        act(ADMIN, "POST admin/users", user);
    }
}

/// With `access` to all of the organisation's repositories, given unit by unit as Gitea's own form gives it.
pub fn add_team(organisation: &str, name: &str, access: &str, members: &[&str]) -> Value {
    let units = json!({ "repo.code": access, "repo.pulls": access });
    let team =
        json!({ "name": name, "permission": "read", "units_map": units, "includes_all_repositories": true });
    let team = act(ADMIN, &format!("POST orgs/{organisation}/teams"), team);
    members.iter().for_each(|login| join(&team, login));
    team
}

pub fn join(team: &Value, login: &str) {
    act(ADMIN, &format!("PUT teams/{}/members/{login}", team["id"]), json!({}));
}

/// With the scopes that the manual names.
pub fn token(login: &str) -> String {
    let body =
        json!({ "name": "opgate", "scopes": ["write:repository", "write:issue", "read:organization"] });
    let reply =
        request(&format!("POST users/{login}/tokens"), &body).basic_auth(login, Some(PASSWORD)).send();
    reply.unwrap().json::<Value>().unwrap()["sha1"].as_str().unwrap().to_owned()
}

/// Gitea takes up a push in the background.
#[track_caller]
pub fn wait_until(mut is_done: impl FnMut() -> bool) {
    let start = Instant::now();
    while !is_done() {
        assert!(start.elapsed() < Duration::from_secs(120), "Gitea did not get there");
        std::thread::sleep(Duration::from_millis(200));
    }
}
