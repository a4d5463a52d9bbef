//! `opgate review` against forges. What holds on all of them is in `scenarios`, behind [`Host`].

#[macro_use]
mod scenarios;
mod busy;
mod ci_systems;
mod gitea;
mod github;
mod gitlab;

use crate::support::{Project, Run};

/// A forge with the repository `acme/widgets`, as its users see it.
///
/// `pat` writes the pull requests and `eve` is a stranger; both may only read. `ada` and `bo` may write.
/// The team `acme/api` is `ada` alone.
pub trait Host {
    /// The repository starts as the project's `main`, which is its default branch.
    fn start(project: Project) -> Self;

    /// Where commits are made. The forge need not see them until they are published, opened or pushed.
    fn project(&self) -> &Project;

    /// Pushes a branch of the project to the repository itself.
    fn publish(&self, branch: &str);

    /// Opens a pull request by `pat` into `main`, with a branch of the project as it is now.
    fn open(&self, branch: &str) -> u64;

    /// Updates a pull request to a branch of the project, by force if need be.
    fn push(&self, pull: u64, branch: &str);

    fn retarget(&self, pull: u64, branch: &str);

    fn approve(&self, pull: u64, login: &str);

    fn request_changes(&self, pull: u64, login: &str);

    /// Dismisses or withdraws this person's last review.
    fn dismiss(&self, pull: u64, login: &str);

    fn say(&self, pull: u64, login: &str, text: &str);

    /// `opgate review` for it, with no clone at hand.
    fn review_command(&self, pull: u64) -> std::process::Command;

    fn review(&self, pull: u64) -> Run {
        Run::of(&mut self.review_command(pull))
    }

    /// What opgate has posted on it.
    fn posted(&self, pull: u64) -> Posted;
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Posted {
    /// Every state that the head's status has had, oldest first, in GitHub's words.
    pub states: Vec<String>,
    pub description: String,
    /// In the conversation.
    pub comments: Vec<String>,
    /// The path, line and text of each comment on a line.
    pub inline: Vec<(String, u64, String)>,
    /// Those whose review is awaited.
    pub requested: Vec<String>,
}

impl Posted {
    pub fn state(&self) -> &str {
        self.states.last().map_or("none", String::as_str)
    }

    /// There must be exactly one.
    #[track_caller]
    pub fn summary(&self) -> &str {
        let summaries: Vec<_> =
            self.comments.iter().filter(|text| text.starts_with("<!-- opgate:1 summary")).collect();
        assert_eq!(summaries.len(), 1, "{:#?}", self.comments);
        summaries[0]
    }

    pub fn replies(&self) -> Vec<&str> {
        self.comments
            .iter()
            .map(String::as_str)
            .filter(|text| text.starts_with("<!-- opgate:1 reply"))
            .collect()
    }
}

pub const POLICY_PATH: &str = ".opgate.yml";
pub const POLICY: &str = "\
rules:
  - name: casts
    why: They hide mistakes.
    when: { paths: ['src/**'], added: 'const_cast<\\w+>' }
    require: { users: [ada] }
  - name: schema
    when: { paths: ['schema/**'] }
    require: { permission: write }
  - name: no-keys
    when: { paths: ['**/*.key'] }
    forbid: true
";
pub const CAST: (&str, &str) = ("src/a.cc", "int a;\nauto b = const_cast<int>(a);\n");
pub const OTHER_CAST: (&str, &str) = ("src/b.cc", "auto c = const_cast<long>(a);\n");
pub const SCHEMA: (&str, &str) = ("schema/table.sql", "create table two;\n");
pub const HARMLESS: (&str, &str) = ("README.md", "More words.\n");

/// A forge with pull request `pull` open from the branch `change`, which the project has checked out.
pub struct Scene<H> {
    pub host: H,
    pub pull: u64,
}

impl<H: Host> Scene<H> {
    pub fn new(change: &[(&str, &str)]) -> Self {
        Self::with_base(&[], change)
    }

    /// `base` is written over the usual files, the policy among them.
    pub fn with_base(base: &[(&str, &str)], change: &[(&str, &str)]) -> Self {
        let usual = [(POLICY_PATH, POLICY), ("src/a.cc", "int a;\n"), (SCHEMA.0, "create table one;\n")];
        Self::of(Project::with_change(&[&usual, base].concat(), change))
    }

    pub fn of(project: Project) -> Self {
        let host = H::start(project);
        Self { pull: host.open("change"), host }
    }

    pub fn push(&self, files: &[(&str, &str)]) {
        self.host.project().commit(files);
        self.host.push(self.pull, "change");
    }

    /// Commits to `main`.
    pub fn merge_elsewhere(&self, files: &[(&str, &str)]) {
        self.host.project().git(&["checkout", "-q", "main"]);
        self.host.project().commit(files);
        self.host.project().git(&["checkout", "-q", "change"]);
        self.host.publish("main");
    }

    pub fn rebase(&self) {
        self.merge_elsewhere(&[("NEWS", &self.host.project().git(&["rev-parse", "main"]))]);
        self.host.project().git(&["rebase", "-q", "main"]);
        self.host.push(self.pull, "change");
    }

    pub fn approve(&self, login: &str) {
        self.host.approve(self.pull, login);
    }

    /// Runs opgate. The status must end in this state, and the exit status must agree.
    #[track_caller]
    pub fn is(&self, state: &str) -> Posted {
        let run = self.host.review(self.pull);
        let posted = self.host.posted(self.pull);
        assert_eq!(posted.state(), state, "{run:#?}\n{posted:#?}");
        run.exits(match state {
            "success" => 0,
            "error" => 2,
            _ => 1,
        });
        posted
    }
}

#[track_caller]
pub fn assert_has(text: &str, wanted: &str) {
    assert!(text.contains(wanted), "no {wanted:?} in\n{text}");
}
