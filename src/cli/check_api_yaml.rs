//! `opgate check-api-yaml`.

use super::{Exit, Output};
use crate::error::{Error, Result};

#[derive(Debug, clap::Args)]
pub(super) struct Args {}

impl Args {
    pub fn run(self, _out: &mut Output) -> Result<Exit> {
        Err(Error::new("this command is not built yet"))
    }
}
