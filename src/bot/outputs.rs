//! What a run leaves for the later steps of a workflow: outputs, the JSON report and the step summary.

use std::fs::OpenOptions;
use std::io::Write;
use std::path::{Path, PathBuf};

use crate::error::{Context, Error, Result};
use crate::findings::Class;
use crate::report::{self, Format, Summary};
use crate::verdict::Verdict;

/// The runner turns down a summary of over 1 MiB.
const MAX_SUMMARY: usize = 1_000_000;
/// Where a container action sees the workspace. Later steps see it elsewhere, as their current folder.
const MOUNTED_WORKSPACE: &str = "/github/workspace";

/// The files and folders that the runner names in the environment.
#[derive(Debug, Clone, Default)]
pub struct Step {
    pub outputs: Option<PathBuf>,
    pub summary: Option<PathBuf>,
    pub temporary: Option<PathBuf>,
    pub workspace: PathBuf,
}

impl Step {
    /// `None` is a run that had nothing to evaluate.
    pub fn publish(&self, result: Option<Result<&Verdict, &Error>>, files_url: Option<&str>) -> Result<()> {
        if let (Some(path), Some(result)) = (&self.summary, result) {
            let options = Summary { limit: Some(MAX_SUMMARY), files_url, footer: None };
            append(
                path,
                &result.map_or_else(report::error_comment, |verdict| report::summary(verdict, &options)),
            )?;
        }
        let Some(path) = &self.outputs else { return Ok(()) };
        let verdict = match result {
            Some(Ok(verdict)) => verdict,
            Some(Err(_)) => return append(path, "verdict=error\n"),
            None => return append(path, "verdict=none\n"),
        };
        let mut lines = format!("verdict={}\nfindings={}\n", verdict.outcome.name(), verdict.findings.len());
        for class in Class::ALL {
            let count = verdict.findings.iter().filter(|judged| judged.finding.class() == class).count();
            lines += &format!("{class}={count}\n");
        }
        match self.save(&report::render(verdict, Format::Json, false)) {
            Ok(report) => lines += &format!("report={}\n", report.display()),
            Err(error) => tracing::warn!("cannot save the JSON report: {error}"),
        }
        append(path, &lines)
    }

    /// Under a new name each time: a change that is checked out could have put a link where we would write.
    fn save(&self, json: &str) -> std::io::Result<PathBuf> {
        let save_in = |folder: &Path| {
            let create = |path: &Path| OpenOptions::new().write(true).create_new(true).open(path);
            let mut file =
                tempfile::Builder::new().prefix("opgate-report-").suffix(".json").make_in(folder, create)?;
            file.as_file_mut().write_all(json.as_bytes())?;
            Ok(file.keep()?.1)
        };
        if self.workspace == Path::new(MOUNTED_WORKSPACE) {
            return save_in(&self.workspace).map(|path| path.file_name().unwrap_or_default().into());
        }
        save_in(&self.temporary.clone().unwrap_or_else(std::env::temp_dir))
    }
}

fn append(path: &Path, text: &str) -> Result<()> {
    let file = OpenOptions::new().create(true).append(true).open(path);
    file.and_then(|mut file| file.write_all(text.as_bytes()))
        .context(|| format!("cannot write {}", path.display()))
}
