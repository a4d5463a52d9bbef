//! The policy language, approvals, and the commands that adopt a policy.

mod applications;
mod approvals;
mod check;
mod checkouts;
mod conditions;
mod docs;
mod init;
mod lapses;
mod paddle;
mod properties;
mod regexes;
mod releases;
mod replay;
mod set_up;
mod settings;
mod sources;
mod suggestions;
mod validation;
mod workflows;

use opgate::error::Result;
use opgate::evaluate::{Request, Unknowns, evaluate};
use opgate::git::{Repo, Revision};
use opgate::policy::{ActivePolicy, Directory, Login, Metadata, Permission, Review, ReviewState, Reviewed};
use opgate::verdict::Verdict;
use serde_json::Value;

use crate::support::{Project, Run};

type Files<'a> = &'a [(&'a str, &'a str)];

const POLICY: &str = ".opgate.yml";
const MODULE: &str = "src/pkg/__init__.py";
const WHOLE: (&str, &str) = (MODULE, "def f(a, b): ...\ndef g(a, b): ...\n");
const BROKEN: (&str, &str) = (MODULE, "def f(a): ...\ndef g(a, b): ...\n");

/// The policy and `base` on `main`, and `head` on the branch `change`.
fn project(policy: &str, base: Files<'_>, head: Files<'_>) -> Project {
    Project::with_change(&[&[(POLICY, policy)], base].concat(), head)
}

/// A policy of one rule, `r`, that asks for `ada`.
fn rule(when: &str) -> String {
    format!("rules:\n  - {{ name: r, when: {when}, require: {{ users: [ada] }} }}\n")
}

/// Checks the work tree against `main`.
fn check(project: &Project, args: &[&str]) -> Run {
    project.opgate(&[&["check", "--base", "main", "--format", "json"], args].concat())
}

fn names(list: &Value) -> Vec<String> {
    list.as_array().unwrap().iter().map(|item| item["name"].as_str().unwrap().to_owned()).collect()
}

/// The rules that fired and require or forbid.
fn fired(project: &Project, args: &[&str]) -> Vec<String> {
    names(&check(project, args).json()["requirements"])
}

/// Numbered lines that no other stem shares.
fn lines(stem: &str, count: usize) -> String {
    (0..count).map(|number| format!("{stem} line {number}\n")).collect()
}

/// What the bot would know about the branch that is checked out.
#[derive(Clone, Default)]
struct PullRequest {
    policy: Option<ActivePolicy>,
    metadata: Metadata,
    reviews: Vec<Review>,
    directory: Directory,
}

impl PullRequest {
    /// The reviewer has write access, unless the directory already says otherwise.
    fn review(&mut self, by: &str, state: ReviewState, reviewed: Reviewed) -> &mut Self {
        self.directory.permissions.entry(Login::new(by)).or_insert(Permission::Write);
        self.reviews.push(Review { by: Login::new(by), state, reviewed });
        self
    }

    fn approve(&mut self, by: &str) -> &mut Self {
        self.review(by, ReviewState::Approved, Reviewed::Head)
    }

    fn evaluate(&self, project: &Project) -> Result<Verdict> {
        let repo = Repo::open(project.root())?;
        let (target, head) = (repo.resolve("main")?, repo.resolve("HEAD")?);
        let on_target = || ActivePolicy::load(&repo, target, None).unwrap().unwrap_or_default();
        evaluate(Request {
            repo: &repo,
            policy: &self.policy.clone().unwrap_or_else(on_target),
            policy_home: target,
            target,
            bases: &repo.merge_bases(target, &[head])?,
            head: &Revision::commit(&repo, head)?,
            metadata: &self.metadata,
            reviews: &self.reviews,
            directory: &self.directory,
            specs: None,
            history: &repo,
            unknowns: Unknowns::Refused,
        })
    }

    /// The rules that are not satisfied.
    fn unmet(&self, project: &Project) -> Vec<String> {
        let requirements = self.evaluate(project).unwrap().requirements.into_iter();
        requirements.filter(|rule| !rule.satisfied).map(|rule| rule.rule.name).collect()
    }
}

/// The commit that is checked out, as a later run would find it in a review.
fn this_commit(project: &Project) -> Reviewed {
    let id = |args: &[&str]| project.git(args).parse::<opgate::git::CommitId>().unwrap();
    Reviewed::Commit { head: id(&["rev-parse", "HEAD"]), bases: id(&["merge-base", "main", "HEAD"]).into() }
}

/// Moves `main` on, and rebases `change` onto it.
fn rebase_over(project: &Project, files: Files<'_>) {
    project.git(&["checkout", "-q", "main"]);
    project.commit(files);
    project.git(&["rebase", "-q", "main", "change"]);
}
