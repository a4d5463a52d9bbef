//! The command line: one small file per command, with flags and wiring and no logic.

mod api;
mod check;
mod check_api_yaml;
mod completions;
mod docs;
mod error_table;
mod explain;
mod generated;
mod init;
mod op_table;
mod output;
mod replay;
mod review;
mod run;
mod tensor;
mod validate;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::error::Result;
use output::Output;

/// Syntax trees are walked and dropped recursively, so every thread gets this much room.
const STACK_SIZE: usize = 64 << 20;

/// An approval gate for the public interface of operator libraries and Python packages.
#[derive(Debug, Parser)]
#[command(
    name = "opgate",
    version,
    after_help = "Exit status: 0 passed; 1 approval missing, change forbidden or file out of date; 2 could not decide."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, Subcommand)]
enum Command {
    Check(check::Args),
    Review(review::Args),
    Api(api::Args),
    Init(init::Args),
    Validate(validate::Args),
    Explain(explain::Args),
    Replay(replay::Args),
    Docs(docs::Args),
    OpTable(op_table::Args),
    ErrorTable(error_table::Args),
    Tensor(tensor::Args),
    Run(run::Args),
    CheckApiYaml(check_api_yaml::Args),
    Completions(completions::Args),
}

/// How a command that ran to its end came out.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Exit {
    #[allow(dead_code)]
    Passed = 0,
    #[allow(dead_code)]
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
            Self::Run(args) => args.run(out),
            Self::CheckApiYaml(args) => args.run(out),
            Self::Completions(args) => args.run(out),
        }
    }
}

pub fn main() -> ExitCode {
    let cli = Cli::parse();
    // The work runs inside the pool, so that no part of it has the main thread's smaller stack.
    let pool = rayon::ThreadPoolBuilder::new().stack_size(STACK_SIZE).build_global();
    let run = std::panic::AssertUnwindSafe(|| {
        crate::error::Context::context(pool, || "cannot start threads")?;
        rayon::scope(|_| cli.command.run(&mut Output::stdout()))
    });
    let exit = match std::panic::catch_unwind(run) {
        Ok(Ok(exit)) => exit,
        Ok(Err(error)) => {
            output::print_error(&error);
            Exit::Undecided
        }
        // The panic has printed its message.
        Err(_) => Exit::Undecided,
    };
    ExitCode::from(exit as u8)
}
