//! `opgate check-api-yaml`: drift alone, in the protocol of Paddle's `check_api_yaml_same.py`.

use std::path::PathBuf;

use super::{Exit, Output};
use crate::config::sources::SourceSettings;
use crate::error::{Error, Result};
use crate::findings::{self, Class, Comparison, Finding};
use crate::git::{self, Repo, Revision, Scope};
use crate::presets::paddle;
use crate::report::escape;
use crate::sources::Sources;
use crate::surface::spec::SpecRevisions;

const NOT_PADDLE: &str = "give the Paddle checkout as the last argument";

/// Stand in for Paddle's check_api_yaml_same.py
///
/// Compares the work tree with its merge base with upstream/BRANCH. Prints nothing when no op and function have
/// drifted apart, and otherwise a line for each drift; either way it exits 0. An error goes to stdout too, and exits 2.
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  opgate check-api-yaml API_DEV.spec API_PR.spec develop .")]
pub(super) struct Args {
    /// The API.spec of the target branch
    dev_spec: PathBuf,
    /// The API.spec of the change
    pr_spec: PathBuf,
    /// The target branch, on the remote called upstream
    branch: String,
    /// The Paddle checkout
    root: PathBuf,
}

impl Args {
    pub fn run(self, out: &mut Output) -> Result<Exit> {
        // The script's caller takes an empty stdout for a pass, whatever the exit status.
        let crashed = |_| Err(Error::new("opgate failed; see stderr"));
        match std::panic::catch_unwind(|| self.drift()).unwrap_or_else(crashed) {
            Ok(drift) => out.write(render(&drift)).map(|()| Exit::Passed),
            Err(error) => out.write(escape::lines(&super::output::describe_error(&error))).and(Err(error)),
        }
    }

    fn drift(&self) -> Result<Vec<Finding>> {
        let repo = Repo::open(&self.root).map_err(|error| error.help(NOT_PADDLE))?;
        let head = || Revision::work_tree(&repo, Scope::Paths(&paddle::OP_FOLDERS));
        let (head, specs) = rayon::join(head, || SpecRevisions::read(&self.dev_spec, &self.pr_spec));
        let (head, specs) = (&head?, Some(&specs?));
        let target = super::target::resolve(&repo, &format!("upstream/{}", self.branch))?;
        let settings = SourceSettings { python: Some(Vec::new()), ..SourceSettings::default() };
        let mut drift: Vec<Finding> = Vec::new();
        for &base in repo.merge_bases(target, &repo.work_tree_parents()?)?.all() {
            let base = &Revision::commit(&repo, base)?;
            let changes = &git::changes(base, head)?;
            let sources = &mut Sources::detect(base, head, changes, &settings)?;
            sources.use_specs();
            sources.registries.clear();
            if sources.is_empty() {
                let error = Error::new(format!("there is no op YAML under {}", paddle::OP_FOLDERS[0]));
                return Err(error.help(NOT_PADDLE));
            }
            let mut found = findings::compare(Comparison { base, head, changes, sources, specs })?.findings;
            found.retain(|finding| finding.class() == Class::Drift && !drift.contains(finding));
            drift.append(&mut found);
        }
        Ok(drift)
    }
}

fn render(drift: &[Finding]) -> String {
    let (in_yaml, in_api): (Vec<_>, Vec<_>) =
        drift.iter().partition(|finding| finding.place.path.ends_with(".yaml"));
    let mut text = String::new();
    for (heading, findings) in [
        ("The APIs you changed are as follows:", in_api),
        ("The Yaml File you changed are as follows:", in_yaml),
    ] {
        let line = |finding: &&Finding| {
            format!(
                "{}: {} ({}:{})",
                finding.subject, finding.message, finding.place.path, finding.place.span.line
            )
        };
        let lines =
            (!findings.is_empty()).then(|| heading.to_owned()).into_iter().chain(findings.iter().map(line));
        text.extend(lines.map(|line| format!("{}\n", escape::line(&line))));
    }
    text
}
