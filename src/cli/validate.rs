//! `opgate validate`.

use std::path::PathBuf;

use super::{Exit, Output};
use crate::adopt;
use crate::error::Result;
use crate::policy;

/// List the policy's mistakes
#[derive(Debug, clap::Args)]
#[command(after_help = "Exit status: 0 valid, perhaps with warnings; 2 invalid.

Examples:
  opgate validate
  opgate validate draft.yml
  opgate validate --schema > opgate.schema.json")]
pub(super) struct Args {
    /// A policy on disk [default: the repository's]
    #[arg(value_name = "FILE")]
    file: Option<PathBuf>,
    /// The same as FILE
    #[arg(long, value_name = "FILE", conflicts_with = "file")]
    policy: Option<PathBuf>,
    /// The repository whose files the globs are tried on
    #[arg(long, value_name = "DIR", default_value = ".")]
    repo: PathBuf,
    /// Use this commit in place of the work tree
    #[arg(long, value_name = "REV")]
    rev: Option<String>,
    /// Print the policy's JSON Schema, for editors
    #[arg(long, conflicts_with_all = ["file", "policy", "rev"])]
    schema: bool,
}

impl Args {
    pub fn run(self, out: &mut Output) -> Result<Exit> {
        if self.schema {
            return out.write(policy::json_schema()).map(|()| Exit::Passed);
        }
        let validation =
            adopt::validate(&self.repo, self.rev.as_deref(), self.file.or(self.policy).as_deref())?;
        out.write(validation.to_string())?;
        Ok(if validation.is_valid() { Exit::Passed } else { Exit::Undecided })
    }
}
