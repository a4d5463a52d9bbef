//! `opgate review`.

mod print;

use std::path::PathBuf;
use std::time::Duration;

use super::reports::Reports;
use super::{Exit, Output};
use crate::bot::outputs::Step;
use crate::bot::{self, Options, Run, Trigger, event};
use crate::error::{Context, Error, Result};
use crate::forge::ci::{Build, variable};
use crate::forge::gitea::Gitea;
use crate::forge::github::GitHub;
use crate::forge::gitlab::GitLab;
use crate::forge::{Flags, Forge, Kind, Located, locate};
use crate::verdict::Outcome;

/// Check a pull request with its real reviews, and post the status and comments
#[derive(Debug, clap::Args)]
#[command(after_help = "The token is read from OPGATE_TOKEN, or else from the forge's own variable:
GITHUB_TOKEN or GH_TOKEN, GITLAB_TOKEN, GITEA_TOKEN or FORGEJO_TOKEN.

Examples:
  opgate review --exit-zero
  opgate review --repository acme/widgets --pr 12 --dry-run
  opgate review --forge gitlab --server-url https://git.example --repository acme/ops --pr 12")]
pub(super) struct Args {
    /// The pull request [default: the one that the CI build is for]
    #[arg(long, value_name = "N")]
    pr: Option<u64>,
    /// Check every open pull request that has changed since it was last checked
    #[arg(long, conflicts_with = "pr")]
    sweep: bool,
    /// After a `workflow_run` event, do nothing if the commit has a status from opgate already
    #[arg(long, conflicts_with_all = ["pr", "sweep"])]
    if_unchecked: bool,
    /// [default: the CI build's, or $GITHUB_REPOSITORY]
    #[arg(long, value_name = "OWNER/NAME")]
    repository: Option<String>,
    /// The policy file's path in the target branch
    #[arg(long, value_name = "FILE")]
    policy: Option<String>,
    /// A clone whose commits need not be fetched [default: $GITHUB_WORKSPACE, or the current folder]
    #[arg(long, value_name = "DIR")]
    repo: Option<PathBuf>,
    /// Print what would be posted, and post nothing
    #[arg(long)]
    dry_run: bool,
    /// Exit with 0 once the verdict is posted as a status, even if approval is missing
    #[arg(long)]
    exit_zero: bool,
    #[command(flatten)]
    reports: Reports,
    /// `gitea` is for Forgejo too [default: the CI build's, or github]
    #[arg(long, value_enum, help_heading = "Connection")]
    forge: Option<Kind>,
    /// [default: the CI build's, $GITHUB_API_URL, or github.com's]
    #[arg(long, value_name = "URL", help_heading = "Connection")]
    api_url: Option<String>,
    /// [default: $GITHUB_GRAPHQL_URL, or github.com's]
    #[arg(long, value_name = "URL", help_heading = "Connection")]
    graphql_url: Option<String>,
    /// Where commits are fetched from [default: the CI build's, $GITHUB_SERVER_URL, or github.com]
    #[arg(long, value_name = "URL", help_heading = "Connection")]
    server_url: Option<String>,
    /// How long one request may take
    #[arg(long, value_name = "SECONDS", default_value = "15", value_parser = seconds, help_heading = "Connection")]
    timeout: Duration,
}

impl Args {
    pub fn run(self, out: &mut Output) -> Result<Exit> {
        let step = Step {
            outputs: variable("GITHUB_OUTPUT").map(Into::into),
            summary: variable("GITHUB_STEP_SUMMARY").map(Into::into),
            temporary: variable("RUNNER_TEMP").map(Into::into),
            workspace: variable("GITHUB_WORKSPACE").unwrap_or_else(|| ".".to_owned()).into(),
        };
        let options = Options {
            workspace: self.repo.clone().unwrap_or_else(|| step.workspace.clone()),
            policy: self.policy.clone().or_else(|| variable("INPUT_POLICY")),
            dry_run: self.dry_run,
            if_unchecked: self.if_unchecked,
        };
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build();
        let started = runtime.context(|| "cannot start threads")?.block_on(async {
            #[cfg(unix)]
            clean_up_on_signals().context(|| "cannot listen for signals")?;
            let build = Build::detect(&variable);
            let trigger = self.trigger(build.as_ref())?;
            Ok(match locate(&self.flags(), build.as_ref(), &variable)? {
                Located::GitHub { addresses, repository, token } => {
                    run_on(GitHub::new(addresses, &repository, token, self.timeout)?, trigger, &options).await
                }
                Located::GitLab(site) => run_on(GitLab::new(site)?, trigger, &options).await,
                Located::Gitea(site) => run_on(Gitea::new(site)?, trigger, &options).await,
            })
        });
        let (run, is_sweep, files_url) =
            started.unwrap_or_else(|error| (Run { errors: vec![error], ..Run::default() }, false, None));
        let result = run.worst().map(Result::as_ref).or_else(|| run.errors.first().map(Err));
        print::print(&run, &self.reports, self.dry_run, out)?;
        step.publish(result, files_url.as_deref())?;
        Ok(match result {
            Some(Err(_)) => Exit::Undecided,
            _ if !run.errors.is_empty() => Exit::Undecided,
            // A sweep is about no one pull request, so only their statuses can tell their verdicts.
            _ if (self.exit_zero || is_sweep) && !run.unposted => Exit::Passed,
            Some(Ok(verdict)) if verdict.outcome != Outcome::Pass => Exit::Failed,
            _ => Exit::Passed,
        })
    }

    fn trigger(&self, build: Option<&Build>) -> Result<Trigger> {
        match (self.pr, variable("GITHUB_EVENT_NAME")) {
            (Some(number), _) => Ok(Trigger::Pull(number)),
            _ if self.sweep => Ok(Trigger::Sweep),
            (None, Some(name)) => {
                event::read(&name, variable("GITHUB_EVENT_PATH").map(PathBuf::from).as_deref())
            }
            (None, None) => match build {
                Some(&Build { pull: Some(number), .. }) => Ok(Trigger::Pull(number)),
                Some(Build { scheduled: true, .. }) => Ok(Trigger::Sweep),
                Some(&Build { commit: Some(head), .. }) => Ok(Trigger::Head { head, since: None }),
                Some(build) => Err(Error::new(build.not_a_pull()).help(
                    "run this step only for those, name one with --pr, or check them all with --sweep",
                )),
                None => Err(Error::new("this is not a run for a pull request")
                    .help("name one with --pr and --repository, or use `opgate check` offline")),
            },
        }
    }

    fn flags(&self) -> Flags {
        Flags {
            forge: self.forge,
            repository: self.repository.clone(),
            api: self.api_url.clone(),
            graphql: self.graphql_url.clone(),
            server: self.server_url.clone(),
            timeout: self.timeout,
        }
    }
}

/// The run, whether it was a sweep, and where its files are shown.
async fn run_on(forge: impl Forge, trigger: Trigger, options: &Options) -> (Run, bool, Option<String>) {
    let is_sweep = trigger == Trigger::Sweep;
    (bot::run(&forge, trigger, options).await, is_sweep, forge.files_url())
}

/// A cancelled job is sent one of these. The thread of the run may be deep in a fetch, so a worker ends the process.
#[cfg(unix)]
fn clean_up_on_signals() -> std::io::Result<()> {
    use tokio::signal::unix::{SignalKind, signal};

    for kind in [SignalKind::terminate(), SignalKind::interrupt()] {
        let mut signals = signal(kind)?;
        tokio::spawn(async move {
            if signals.recv().await.is_some() {
                crate::git::remove_temporary_repositories();
                // As a shell reports a process that the signal has ended.
                std::process::exit(128 + kind.as_raw_value());
            }
        });
    }
    Ok(())
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| (0.001..=3600.0).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("expected a number of seconds, up to 3600")
}
