//! The command line: one small file per command, with flags and wiring and no logic.

mod api;
mod check;
mod check_api_yaml;
mod ci;
mod completions;
mod docs;
mod error_table;
mod explain;
mod generated;
mod init;
mod log;
mod op_table;
mod output;
mod replay;
mod reports;
mod review;
mod run;
mod target;
mod tensor;
mod validate;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use crate::error::{Error, Result};
use output::Output;

/// An approval gate for the public interface of operator libraries and Python packages.
#[derive(Debug, Parser)]
#[command(
    name = "opgate",
    version,
    after_help = "Example:
  opgate check --base main

Exit status: 0 passed; 1 approval missing, change forbidden or file out of date; 2 could not decide."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    log: log::Args,
}

#[derive(Debug, Subcommand)]
enum Command {
    Check(Box<check::Args>),
    Review(review::Args),
    Api(api::Args),
    Init(init::Args),
    Validate(validate::Args),
    Explain(explain::Args),
    Replay(replay::Args),
    Docs(docs::Args),
    OpTable(op_table::Args),
    ErrorTable(error_table::Args),
    Tensor(Box<tensor::Args>),
    Run(run::Args),
    CheckApiYaml(check_api_yaml::Args),
    Completions(completions::Args),
}

/// How a command that ran to its end came out.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Exit {
    Passed = 0,
    Failed = 1,
    Undecided = 2,
}

impl Command {
    fn run(self, out: &mut Output) -> Result<Exit> {
        match self {
            Self::Check(args) => args.run(out),
            Self::Review(args) => args.run(out),
            Self::Api(args) => args.run(out),
            Self::Init(args) => args.run(out),
            Self::Validate(args) => args.run(out),
            Self::Explain(args) => args.run(out),
            Self::Replay(args) => args.run(out),
            Self::Docs(args) => args.run(out),
            Self::OpTable(args) => args.run(out),
            Self::ErrorTable(args) => args.run(out),
            Self::Tensor(args) => args.run(out),
            Self::Run(_) => Err(Error::new("`run` cannot run itself").help("give it the inner command")),
            Self::CheckApiYaml(args) => args.run(out),
            Self::Completions(args) => args.run(out),
        }
    }
}

/// Every command and flag.
pub fn definition() -> clap::Command {
    Cli::command()
}

pub fn main() -> ExitCode {
    // A panic's message can quote the text that caused it.
    std::panic::set_hook(Box::new(|panic| output::print_log(&format!("error: a bug in opgate: {panic}\n"))));
    let exit = match parse() {
        Ok((Ok(cli), out)) => execute(cli, out),
        Ok((Err(usage), out)) => report(show_usage(&usage, out)),
        Err(error) => report(Err(error)),
    };
    ExitCode::from(exit as u8)
}

/// The command and where its results go. `opgate run` is replaced by the line that it holds.
fn parse() -> Result<(clap::error::Result<Cli>, Output)> {
    match Cli::try_parse() {
        Ok(Cli { command: Command::Run(args), log }) => {
            let line = args.line()?;
            let inner = Cli::try_parse_from(line.words).map(|cli| Cli { log: cli.log.or(log), ..cli });
            Ok((inner, Output::new(line.redirect)))
        }
        outer => Ok((outer, Output::Stdout)),
    }
}

/// A mistake in the command line, or the help or version that was asked for.
fn show_usage(usage: &clap::Error, mut out: Output) -> Result<Exit> {
    let text = usage.render();
    if usage.use_stderr() {
        output::print_log(&text.to_string());
        return Ok(Exit::Undecided);
    }
    out.write(if out.wants_colour() { text.ansi().to_string() } else { text.to_string() })?;
    out.finish(true).map(|()| Exit::Passed)
}

fn execute(Cli { command, log }: Cli, mut out: Output) -> Exit {
    log.start();
    let run = std::panic::AssertUnwindSafe(|| {
        let _stage = tracing::info_span!("total").entered();
        crate::threads::run(|| command.run(&mut out))
    });
    // A panic has printed its message.
    let exit = std::panic::catch_unwind(run).map_or(Exit::Undecided, report);
    let exit = report(out.finish(exit != Exit::Undecided).map(|()| exit));
    log.finish();
    exit
}

fn report(result: Result<Exit>) -> Exit {
    result.inspect_err(output::print_error).unwrap_or(Exit::Undecided)
}
