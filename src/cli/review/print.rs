//! What `review` prints of a run: what it did or would do, and the verdicts.

use crate::bot::Run;
use crate::cli::Output;
use crate::cli::output::{print_error, print_log};
use crate::cli::reports::Reports;
use crate::error::Result;
use crate::forge::ci::variable;
use crate::report::{self, Format, escape};

pub(super) fn print(run: &Run, reports: &Reports, dry_run: bool, out: &mut Output) -> Result<()> {
    if let Some(Ok(verdict)) = run.worst() {
        reports.write_files(verdict)?;
    }
    let format = reports.printed().unwrap_or_default();
    let is_text = format == Format::Text;
    let mut account: String = run.notes.iter().map(|note| format!("Nothing to do: {note}.\n")).collect();
    if run.postponed > 0 {
        account += &format!("Left to the next sweep: {}.\n", report::counted(run.postponed, "pull request"));
    }
    for write in &run.writes {
        if dry_run {
            account += &format!("Would {write}\n\n");
        } else {
            tracing::info!("done: {}", write.lines().next().unwrap_or_default());
        }
    }
    if is_text {
        out.write(escape::lines(&account))?;
    } else {
        print_log(&account);
    }
    if run.read_only {
        tracing::warn!(
            "the token may not write everything, so this log and the exit status tell the verdict"
        );
    }
    for (number, verdict) in &run.verdicts {
        if is_text && run.verdicts.len() > 1 {
            out.write(format!("\n#{number}\n"))?;
        }
        match verdict {
            Err(error) => print_error(error),
            Ok(verdict) if is_text => out.write(report::render(verdict, Format::Text, out.wants_colour()))?,
            Ok(_) => {}
        }
    }
    // The other formats hold one verdict.
    let annotates = is_text && run.read_only && variable("GITHUB_EVENT_NAME").is_some();
    if let Some(Ok(verdict)) = run.worst().filter(|_| annotates || !is_text) {
        out.write(report::render(verdict, if annotates { Format::Github } else { format }, false))?;
    }
    run.errors.iter().for_each(print_error);
    Ok(())
}
