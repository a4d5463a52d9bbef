//! `opgate init`.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::{Exit, Output, replay};
use crate::adopt::{self, Trial, Workflows};
use crate::error::Result;
use crate::git::Repo;
use crate::policy::Metadata;
use crate::report::escape;

const USUAL_COMMITS: usize = 200;
/// Unless a count was asked for, no commit is begun after this long.
const USUAL_TIME: Duration = Duration::from_secs(10);

/// Write a first policy and the workflows, and try it on recent commits; no file is overwritten
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  opgate init
  opgate init --workflows private --replay 0")]
pub(super) struct Args {
    /// The repository
    #[arg(long, value_name = "DIR", default_value = ".")]
    repo: PathBuf,
    /// The GitHub workflows to write [default: forks, or none in a GitLab or Gitea project]
    #[arg(long, value_enum, value_name = "KIND")]
    workflows: Option<Workflows>,
    /// Write the whole policy of this framework's own repository, in place of a short one
    #[arg(long, value_name = "NAME")]
    template: Option<String>,
    /// How many recent commits to try the policy on; 0 skips that [default: 200, or as many as 10 seconds allow]
    #[arg(long, value_name = "COUNT")]
    replay: Option<usize>,
}

impl Args {
    pub fn run(self, out: &mut Output) -> Result<Exit> {
        let repo = Repo::open(&self.repo)?;
        let adopted = adopt::init(&repo, self.workflows, self.template.as_deref())?;
        out.write(escaped(&adopted.done))?;

        if self.replay != Some(0) && !adopted.lacks_sources {
            // The files are written by now, so nothing that goes wrong in the history is a failure.
            let lines = match catch_unwind(AssertUnwindSafe(|| self.replay(&repo))) {
                Ok(Ok(lines)) => lines,
                Ok(Err(error)) => vec![format!("Replayed nothing: {error}")],
                // A panic has printed its message.
                Err(_) => vec!["Replayed nothing, because of a bug in opgate.".to_owned()],
            };
            out.write(format!("\n{}", escaped(&lines)))?;
        }
        let steps = adopted.left_to_do.iter().zip(1..).map(|(step, number)| format!("  {number}. {step}"));
        out.write(format!("\nLeft to do:\n{}", escaped(&steps.collect::<Vec<_>>())))?;
        Ok(Exit::Passed)
    }

    fn replay(&self, repo: &Repo) -> Result<Vec<String>> {
        let Ok(head) = repo.resolve("HEAD") else {
            return Ok(vec!["Replayed nothing: there is no commit yet.".to_owned()]);
        };
        let steps = repo.first_parents("HEAD", self.replay.unwrap_or(USUAL_COMMITS))?;
        if steps.is_empty() {
            return Ok(vec!["Replayed nothing: this clone has only one commit.".to_owned()]);
        }
        let policy = adopt::draft_policy(repo, head, None)?.unwrap_or_default().valid()?;
        let deadline = if self.replay.is_none() { Some(Instant::now() + USUAL_TIME) } else { None };
        let trial =
            Trial { repo, policy: &policy, policy_home: head, metadata: &Metadata::default(), deadline };
        let wanted = steps.len();
        let replay = replay::with_progress(trial, steps)?;

        let mut lines = replay.summary();
        if replay.commits() < wanted {
            lines.push(format!(
                "It stopped after {} seconds. `--replay {wanted}` has no limit.",
                USUAL_TIME.as_secs()
            ));
        }
        if replay.blocked() + replay.errors() > 0 {
            lines.push(format!("To see them: opgate replay -n {}{}", replay.commits(), self.repo_flag()));
        }
        Ok(lines)
    }

    /// `--repo` as it must be typed again, if it was given.
    fn repo_flag(&self) -> String {
        if self.repo == Path::new(".") {
            return String::new();
        }
        format!(" --repo '{}'", self.repo.display().to_string().replace('\'', r"'\''"))
    }
}

fn escaped(lines: &[String]) -> String {
    lines.iter().map(|line| format!("{}\n", escape::line(line))).collect()
}
