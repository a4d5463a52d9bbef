//! `opgate explain`.

use super::{Exit, Output};
use crate::error::Result;
use crate::report::rules;

/// Say what a rule means, with an example and the way out
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  opgate explain api-param-renamed")]
pub(super) struct Args {
    /// A rule id or a class of findings. Without one, every rule is listed
    rule: Option<String>,
    /// Print the whole catalogue as a Markdown page
    #[arg(long, conflicts_with = "rule")]
    markdown: bool,
}

impl Args {
    pub fn run(self, out: &mut Output) -> Result<Exit> {
        out.write(match self.rule {
            Some(name) => rules::explain(&name)?,
            None if self.markdown => rules::page(),
            None => rules::list(),
        })?;
        Ok(Exit::Passed)
    }
}
