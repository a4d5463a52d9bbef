//! A stand-in for GitLab's free tier with one project, `acme/widgets`, and the surprises of its API.

mod routes;

use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard};

use git2::Oid;
use serde_json::{Value, json};

use super::git::Hosted;
use super::http::{Reply, Server};

pub const TOKEN: &str = "glpat-standin";
/// The account of the project's token.
pub const BOT: &str = "project_7_bot_1f2e";
/// `oauth2:` and the token, in base 64.
const GIT_CREDENTIALS: &str = "Basic b2F1dGgyOmdscGF0LXN0YW5kaW4=";
/// Each account with its access level. Its id is its index.
const ACCOUNTS: [(&str, u32); 6] =
    [(BOT, 30), ("pat", 0), ("eve", 20), ("ada", 40), ("bo", 30), ("steve", 50)];

pub struct GitLab {
    pub server: Server,
    shared: Arc<Mutex<State>>,
}

impl GitLab {
    /// Serves the git repository at `path` as it is, and adds `refs/merge-requests/*` to it.
    pub fn start(path: &Path) -> Self {
        let git = Hosted(path.to_owned());
        let shared = Arc::new(Mutex::new(State {
            git: git.clone(),
            clock: 0,
            requests: Vec::new(),
            statuses: Vec::new(),
            quick_actions: Vec::new(),
            is_old: false,
        }));
        let state = Arc::clone(&shared);
        let server = Server::start(move |request| {
            let has = |name, wanted: &str| request.headers.get(name).is_some_and(|value| value == wanted);
            if request.url.path().starts_with("/acme/widgets.git/") && has("authorization", GIT_CREDENTIALS) {
                git.serve(request)
            } else if has("private-token", TOKEN) {
                routes::route(&mut state.lock().unwrap(), request)
                    .unwrap_or_else(|| Reply::error(404, "404 Not Found"))
            } else {
                Reply::error(401, "401 Unauthorized")
            }
        });
        Self { server, shared }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.shared.lock().unwrap()
    }
}

pub struct State {
    git: Hosted,
    /// Gives ids and times.
    clock: u64,
    requests: Vec<MergeRequest>,
    /// Every state that a status has had, oldest first. One that ends keeps its id.
    pub statuses: Vec<Value>,
    /// The lines of notes that GitLab would have run.
    pub quick_actions: Vec<String>,
    /// As GitLab 15.0: no `approved_at`, and no `diffs`.
    pub is_old: bool,
}

#[derive(Default)]
pub struct MergeRequest {
    pub target: String,
    /// The time and head of each, oldest first.
    versions: Vec<(Value, Oid)>,
    pub approvals: Vec<Value>,
    /// Oldest first. Each is a thread of its own.
    pub notes: Vec<Value>,
    pub reviewers: Vec<Value>,
    /// The reviewers whose state is `unreviewed`.
    pub unreviewed: Vec<&'static str>,
    /// `None` as for a fork whose pipelines run in the fork.
    pub pipeline: Option<u64>,
}

impl MergeRequest {
    pub fn head(&self) -> Oid {
        self.versions.last().unwrap().1
    }
}

pub fn user(login: &str) -> Value {
    let id = ACCOUNTS.iter().position(|account| account.0 == login).unwrap();
    json!({ "id": id, "username": login, "state": "active" })
}

impl State {
    pub fn request(&mut self, iid: u64) -> &mut MergeRequest {
        &mut self.requests[iid as usize - 1]
    }

    fn tick(&mut self) -> Value {
        self.clock += 1;
        json!(jiff::Timestamp::from_second(1_700_000_000 + self.clock as i64).unwrap())
    }

    pub fn open(&mut self, branch: &str) -> u64 {
        self.requests.push(MergeRequest { target: "main".to_owned(), ..MergeRequest::default() });
        let iid = self.requests.len() as u64;
        self.push(iid, branch);
        iid
    }

    /// Each push makes a version and starts a pipeline. Approvals stay.
    pub fn push(&mut self, iid: u64, branch: &str) {
        let version = (self.tick(), self.git.resolve(branch).unwrap());
        self.git.set_ref(&format!("refs/merge-requests/{iid}/head"), version.1);
        self.request(iid).versions.push(version);
        self.request(iid).pipeline = Some(self.clock);
    }

    pub fn retarget(&mut self, iid: u64, branch: &str) {
        let old = std::mem::replace(&mut self.request(iid).target, branch.to_owned());
        self.record(iid, "pat", &format!("changed target branch from `{old}` to `{branch}`"));
    }

    /// Someone who approves already has to revoke that first.
    pub fn approve(&mut self, iid: u64, login: &str) {
        self.unapprove(iid, login);
        let mut approval = json!({ "user": user(login) });
        if !self.is_old {
            approval["approved_at"] = self.tick();
        }
        self.request(iid).approvals.push(approval);
        self.record(iid, login, "approved this merge request");
    }

    pub fn unapprove(&mut self, iid: u64, login: &str) {
        let approvals = &mut self.request(iid).approvals;
        if approvals.extract_if(.., |approval| approval["user"]["username"] == login).count() > 0 {
            self.record(iid, login, "unapproved this merge request");
        }
    }

    pub fn request_changes(&mut self, iid: u64, login: &str) {
        self.record(iid, login, "requested changes");
        self.unapprove(iid, login);
    }

    pub fn record(&mut self, iid: u64, login: &str, text: &str) {
        self.note(iid, login, text)["system"] = json!(true);
    }

    pub fn note(&mut self, iid: u64, login: &str, text: &str) -> &mut Value {
        let at = self.tick();
        let note = json!({
            "id": self.clock, "type": null, "body": text, "author": user(login), "system": false,
            "created_at": at, "updated_at": at,
        });
        self.request(iid).notes.push_mut(note)
    }
}
