//! The GitHub workflows that run the gate: which set-up they are, and what they lack.

use crate::error::{Error, Result};
use crate::git::Revision;
use crate::text;
use crate::yaml::{self, Dialect, Node};

const FOLDER: &str = ".github/workflows";
const MAX_SIZE: u64 = 1 << 20;
const DIALECT: Dialect = Dialect {
    max_depth: 64,
    max_expansion: 4,
    allows_tags: true,
    help: "GitHub does not run a workflow that it cannot read",
};

/// The events on a pull request that can change its verdict, beside the three that GitHub listens to by default.
const NEEDED_TYPES: [&str; 3] = ["edited", "labeled", "unlabeled"];

/// What the workflows that run `opgate review` do between them.
#[derive(Debug, Default)]
pub(super) struct SetUp {
    /// The first that runs on a pull request's events.
    gate: Option<String>,
    pub takes_forks: bool,
    /// Whether a signal workflow starts the gate.
    pub is_relayed: bool,
    pub has_sweep: bool,
    pub has_watch: bool,
    answers_commands: bool,
    /// For each schedule that is more frequent than daily, the warning that a private repository gets.
    frequent_sweeps: Vec<Error>,
    warnings: Vec<Error>,
}

impl SetUp {
    /// A file that cannot be read gets a warning if it mentions opgate, and is passed over if not.
    pub fn read(tree: &Revision<'_>) -> Result<Self> {
        let mut this = Self::default();
        for entry in tree.files_at(FOLDER)? {
            let is_yaml = entry.path.ends_with(".yml") || entry.path.ends_with(".yaml");
            if !is_yaml || !entry.is_file() || tree.size(&entry)? > MAX_SIZE {
                continue;
            }
            let content = tree.read(&entry)?;
            if let Err(error) = this.add_file(&entry.path, &content)
                && memchr::memmem::find(&content, b"opgate").is_some()
            {
                this.warnings.push(error);
            }
        }
        Ok(this)
    }

    pub fn has_gate(&self) -> bool {
        self.gate.is_some()
    }

    /// What to change, each with its place.
    pub fn warnings(self) -> Vec<Error> {
        let mut warnings = self.warnings;
        let Some(gate) = self.gate else { return warnings };
        let mut lacks =
            |message: &str, help: &str| warnings.push(Error::new(message).in_file(&gate).help(help));
        if !self.answers_commands {
            lacks(
                "no comment starts the gate, so `/opgate recheck` does nothing",
                "add the trigger `issue_comment`",
            );
        }
        if !self.has_sweep {
            lacks(
                "no sweep repairs what a lost event leaves behind",
                "run `opgate init`, which adds opgate-sweep.yml",
            );
        }
        if self.is_relayed && !self.has_watch {
            lacks(
                "a fork that removes the signal workflow can look green until the next sweep",
                "run `opgate init`, which adds opgate-watch.yml",
            );
        }
        if !self.takes_forks {
            warnings.extend(self.frequent_sweeps);
        }
        warnings
    }

    fn add_file(&mut self, path: &str, content: &[u8]) -> Result<()> {
        let file = yaml::File::new(path, text::decode(path, content)?);
        for workflow in &file.parse(0..file.text.len(), DIALECT)?.documents {
            self.add(&file, workflow);
        }
        Ok(())
    }

    fn add(&mut self, file: &yaml::File<'_>, workflow: &Node<'_>) {
        let jobs = workflow.value("jobs").into_iter().flat_map(Node::entries);
        let Some((job, command)) = jobs.filter_map(|(_, job)| Some((job, review_command(job)?))).next()
        else {
            return;
        };
        let Some(on) = workflow.value("on") else { return };
        let mut warn =
            |node, message: &str, help: &str| self.warnings.push(file.error(node, message).help(help));

        let direct = ["pull_request", "pull_request_target"].into_iter().find_map(|name| trigger(on, name));
        let is_watch = command.contains("--if-unchecked");
        let is_relayed = trigger(on, "workflow_run").is_some() && !is_watch;
        let is_gate = direct.is_some() || is_relayed;
        if let Some(schedule) = trigger(on, "schedule").filter(|_| is_gate) {
            warn(
                schedule,
                "with a schedule here, GitHub disables the whole gate once a public repository has been quiet for 60 days",
                "remove `schedule` and `workflow_dispatch`, and run `opgate init`, which adds opgate-sweep.yml",
            );
        }
        if let Some(event) = direct.filter(|_| !is_relayed) {
            let types =
                on.value(event.scalar().unwrap_or_default()).and_then(|settings| settings.value("types"));
            let is_listed = |name: &str| types.is_some_and(|types| trigger(types, name).is_some());
            if !NEEDED_TYPES.into_iter().all(is_listed) {
                warn(
                    event,
                    "a new title, label or target branch leaves the old verdict standing",
                    "set `types: [opened, reopened, synchronize, edited, ready_for_review, labeled, unlabeled]`",
                );
            }
        }
        let group = [job, workflow].into_iter().find_map(|owner| owner.value("concurrency")?.value("group"));
        if let Some(group) = group
            .filter(|group| trigger(on, "pull_request_target").is_some() && !names_the_pull_request(group))
        {
            warn(
                group,
                "runs for different pull requests share this group, and cancel each other",
                "start its expression with `github.event.pull_request.number ||`",
            );
        }
        let condition = job.value("if").filter(|_| trigger(on, "issue_comment").is_some());
        if let Some(condition) = condition.filter(|_| has_own_token(job))
            && !condition.scalar().unwrap_or_default().contains("comment.user")
        {
            warn(
                condition,
                "with this token, opgate's own comments start another run",
                "add `github.event.comment.user.type != 'Bot'` to the condition on comments",
            );
        }

        let crons =
            on.value("schedule").into_iter().flat_map(Node::items).filter_map(|item| item.value("cron"));
        for cron in crons.filter(|cron| !is_daily_at_most(cron.scalar().unwrap_or_default())) {
            let warning = file.error(cron, "a sweep this frequent uses up a private repository's minutes");
            self.frequent_sweeps.push(warning.help("make it daily, as `17 3 * * *`"));
        }
        if is_gate {
            self.gate.get_or_insert_with(|| file.path.to_owned());
        }
        self.is_relayed |= is_relayed;
        self.takes_forks |= is_relayed || trigger(on, "pull_request_target").is_some();
        self.has_sweep |= trigger(on, "schedule").is_some();
        self.has_watch |= is_watch;
        self.answers_commands |= trigger(on, "issue_comment").is_some();
    }
}

/// The name where it is written, in any of the three forms: alone, in a list, or as a key.
fn trigger<'n, 'a>(on: &'n Node<'a>, name: &str) -> Option<&'n Node<'a>> {
    let mut names = on.entries().map(|(key, _)| key).chain(on.items()).chain([on]);
    names.find(|node| node.scalar() == Some(name))
}

fn steps<'n, 'a>(job: &'n Node<'a>) -> &'n [Node<'a>] {
    job.value("steps").map_or(&[], Node::items)
}

/// What the job tells opgate to do, if that is `review`.
fn review_command<'n>(job: &'n Node<'_>) -> Option<&'n str> {
    steps(job).iter().find_map(|step| {
        if let Some(script) = step.value("run").and_then(Node::scalar) {
            return script.find("opgate review").map(|start| &script[start..]);
        }
        let action = step.value("uses")?.scalar()?;
        let command = step.value("with").and_then(|with| with.value("command")?.scalar()).unwrap_or("review");
        let is_review =
            action.to_lowercase().contains("opgate") && command.split_whitespace().next() == Some("review");
        if is_review { Some(command) } else { None }
    })
}

/// What is done with the workflow's own token starts no run.
fn has_own_token(job: &Node<'_>) -> bool {
    let mut tokens = steps(job).iter().filter_map(|step| step.value("with")?.value("token")?.scalar());
    tokens.any(|token| !token.contains("github.token") && !token.contains("GITHUB_TOKEN"))
}

fn names_the_pull_request(group: &Node<'_>) -> bool {
    let text = group.scalar().unwrap_or_default();
    ["github.event.pull_request.", "github.event.number", "github.head_ref"]
        .iter()
        .any(|name| text.contains(name))
}

fn is_daily_at_most(cron: &str) -> bool {
    cron.split_whitespace().take(2).all(|field| field.parse::<u8>().is_ok())
}
