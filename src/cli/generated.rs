//! What the generators' commands share: `--check`, and saying what was done.

use super::output::print_log;
use super::{Exit, Output};
use crate::error::{Error, Result};
use crate::generate::{Change, Plan};
use crate::report::escape;

#[derive(Debug, clap::Args)]
pub(super) struct Mode {
    /// Write nothing: show a diff, and exit 1 if the output is out of date
    #[arg(long)]
    pub check: bool,
}

impl Mode {
    pub fn carry_out(&self, plan: &Plan, out: &mut Output) -> Result<Exit> {
        for warning in &plan.warnings {
            log(&format!("warning: {warning}"));
            warning.help.iter().for_each(|help| log(&format!("  help: {help}")));
        }
        if self.check && plan.file_count() == 0 {
            return Err(Error::new("there is no file to check").help("name the committed file with --output"));
        }
        let changes = plan.changes()?;
        out.write(&plan.printed)?;
        if self.check {
            changes.iter().try_for_each(|change| out.write(change.diff()))?;
        } else {
            Change::apply_all(&changes)?;
        }
        let removed = changes.iter().filter(|change| change.is_removal()).count();
        let files = match &changes[..] {
            [only] => only.path.display().to_string(),
            _ => format!("{} files", changes.len()),
        };
        match changes.len() {
            0 if plan.file_count() == 0 => {}
            0 => log("Up to date."),
            _ if self.check => {
                log(&format!(
                    "Out of date: {files}. Run the same command without --check, and commit the result."
                ));
                return Ok(Exit::Failed);
            }
            all if removed > 0 => log(&format!("Wrote {} and removed {removed} stale.", all - removed)),
            _ => log(&format!("Wrote {files}.")),
        }
        Ok(Exit::Passed)
    }
}

pub(super) fn log(text: &str) {
    print_log(&format!("{}\n", escape::line(text)));
}

/// A switch as the Python scripts took it: bare, or followed by `True` or `False`.
pub(super) fn switch(arg: clap::Arg) -> clap::Arg {
    arg.action(clap::ArgAction::Set)
        .value_parser(clap::builder::BoolishValueParser::new())
        .value_name("BOOL")
        .num_args(0..=1)
        .default_value("false")
        .default_missing_value("true")
        .hide_default_value(true)
        .hide_possible_values(true)
}
