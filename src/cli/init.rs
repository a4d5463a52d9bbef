//! `opgate init`.

use std::path::PathBuf;

use super::{Exit, Output};
use crate::adopt::{self, Workflows};
use crate::error::Result;
use crate::git::Repo;

/// Write a first policy and the workflows; no file is overwritten
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  opgate init
  opgate init --workflows private")]
pub(super) struct Args {
    /// The repository
    #[arg(long, value_name = "DIR", default_value = ".")]
    repo: PathBuf,
    /// The GitHub workflows to write [default: forks, or none in a GitLab or Gitea project]
    #[arg(long, value_enum, value_name = "KIND")]
    workflows: Option<Workflows>,
}

impl Args {
    pub fn run(self, out: &mut Output) -> Result<Exit> {
        out.write(adopt::init(&Repo::open(&self.repo)?, self.workflows)?)?;
        Ok(Exit::Passed)
    }
}
