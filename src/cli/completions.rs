//! `opgate completions`.

use super::{Exit, Output};
use crate::error::Result;

/// Print the script that completes opgate's commands in a shell
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  opgate completions bash > ~/.local/share/bash-completion/completions/opgate
  opgate completions fish > ~/.config/fish/completions/opgate.fish")]
pub(super) struct Args {
    /// The shell to complete for
    shell: clap_complete::Shell,
}

impl Args {
    pub fn run(self, out: &mut Output) -> Result<Exit> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut super::definition(), "opgate", &mut script);
        out.write(script)?;
        Ok(Exit::Passed)
    }
}
