//! `opgate replay`.

use std::path::PathBuf;

use indicatif::{ProgressBar, ProgressStyle};

use super::{Exit, Output};
use crate::adopt::{self, Replay, Trial};
use crate::error::{Context, Error, Result};
use crate::git::{Repo, Step};
use crate::policy::Metadata;

/// Show what the policy would have asked of past commits
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Exit status: 0 every commit was evaluated, whatever its verdict; 2 some could not be.

Examples:
  opgate replay -n 200
  opgate replay v1.0..main --policy draft.yml --format json"
)]
pub(super) struct Args {
    /// `A..B`, or one revision for all its history; each commit is compared with its first parent
    #[arg(default_value = "HEAD")]
    range: String,
    /// Only the newest COUNT commits
    #[arg(short = 'n', long, value_name = "COUNT")]
    max_count: Option<usize>,
    /// The repository
    #[arg(long, value_name = "DIR", default_value = ".")]
    repo: PathBuf,
    /// A policy on disk [default: the work tree's, or in a bare repository the newest commit's]
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,
    /// The name of the target branch, for rules that ask
    #[arg(long, value_name = "NAME")]
    branch: Option<String>,
    /// `json` lists each commit's findings
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Debug, Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
}

impl Args {
    pub fn run(self, out: &mut Output) -> Result<Exit> {
        let repo = Repo::open(&self.repo)?;
        let steps = repo.first_parents(&self.range, self.max_count.unwrap_or(usize::MAX))?;
        let Some(newest) = steps.first() else {
            let error = Error::new(format!("`{}` has no commit with a parent", self.range));
            return Err(error.help("write the older end first, and deepen a shallow clone"));
        };
        let policy =
            adopt::draft_policy(&repo, newest.commit, self.policy.as_deref())?.unwrap_or_default().valid()?;
        let metadata = Metadata { branch: self.branch, ..Metadata::default() };

        // A policy that is being worked on describes what is checked out.
        let policy_home = repo.work_dir().and_then(|_| repo.resolve("HEAD").ok()).unwrap_or(newest.commit);

        let trial = Trial { repo: &repo, policy: &policy, policy_home, metadata: &metadata, deadline: None };
        let replay = with_progress(trial, steps)?;
        out.write(match self.format {
            Format::Text => replay.text(),
            Format::Json => replay.json(),
        })?;
        Ok(if replay.errors() == 0 { Exit::Passed } else { Exit::Undecided })
    }
}

/// The bar is drawn only if stderr is a terminal.
pub(super) fn with_progress(trial: Trial<'_>, steps: Vec<Step>) -> Result<Replay<'_>> {
    let style = ProgressStyle::with_template("Replaying {bar:40} {pos}/{len} commits, {eta} left");
    let bar = ProgressBar::new(steps.len() as u64).with_style(style.context(|| "cannot show progress")?);
    let replay = Replay::run(trial, steps, || bar.inc(1));
    bar.finish_and_clear();
    Ok(replay)
}
