//! `opgate run`.

use crate::error::{Error, Result};
use crate::syntax::Line;

/// Run one command given as a line of text, where there is no shell
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  opgate run 'check --format sarif > opgate.sarif'
  opgate run 'tensor conv.npy[0, :] -r [-0.1, 0.1] --timings >1ms'")]
pub(super) struct Args {
    /// Split at spaces outside quotes and brackets. A trailing `> FILE` takes the results
    #[arg(allow_hyphen_values = true)]
    line: String,
}

impl Args {
    /// The line, with the program's name as its first word whether or not it was written.
    pub fn line(&self) -> Result<Line> {
        let mut line: Line = self.line.parse()?;
        if line.words.is_empty() {
            return Err(Error::new("the line has no command").help("see `opgate --help` for the commands"));
        }
        if line.words[0] != "opgate" {
            line.words.insert(0, "opgate".to_owned());
        }
        if let Some(policy) = std::env::var("INPUT_POLICY").ok().filter(|policy| !policy.trim().is_empty()) {
            add_policy(&mut line.words, policy.trim());
        }
        Ok(line)
    }
}

/// The Action's `policy` input stands for `--policy`, where the command has that flag and the line does not.
fn add_policy(words: &mut Vec<String>, policy: &str) {
    let root = super::definition();
    let command = words.iter().enumerate().find_map(|(at, word)| Some((at, root.find_subcommand(word)?)));
    if let Some((at, command)) = command
        && command.get_arguments().any(|arg| arg.get_long() == Some("policy"))
        && !words.iter().any(|word| word.split('=').next() == Some("--policy"))
    {
        words.insert(at + 1, format!("--policy={policy}"));
    }
}
