//! Every error and warning of a policy, and what the gate's workflows lack, in words.

use std::fmt;
use std::path::Path;

use super::workflows::SetUp;
use crate::error::{Error, Result};
use crate::git::{Repo, Revision};
use crate::policy::{ActivePolicy, POLICY_PATHS};
use crate::report::{counted, escape};

pub struct Validation {
    policy: ActivePolicy,
    warnings: Vec<Error>,
}

/// Checks `file`, or else the policy of the repository at `dir`, as it is on disk or at `revision`.
pub fn validate(dir: &Path, revision: Option<&str>, file: Option<&Path>) -> Result<Validation> {
    let repo = match (Repo::open(dir), file) {
        // With no repository, there is no tree to try the globs on.
        (Err(_), Some(file)) if revision.is_none() => {
            return Validation::new(ActivePolicy::from_file(file)?, None);
        }
        (repo, _) => repo?,
    };
    let on_disk = repo.work_dir().filter(|_| revision.is_none()).map(Revision::folder);
    let tree = match repo.work_dir().filter(|_| revision.is_none()) {
        Some(root) => super::work_tree(&repo, root)?,
        None => Revision::commit(&repo, repo.resolve(revision.unwrap_or("HEAD"))?)?,
    };
    let policy = match file {
        Some(file) => ActivePolicy::from_file(file)?,
        None => ActivePolicy::find(on_disk.as_ref().unwrap_or(&tree), None)?.ok_or_else(|| {
            let error = Error::new(format!("there is no {} and no {}", POLICY_PATHS[0], POLICY_PATHS[1]));
            error.help("write a policy with `opgate init`, or name a file")
        })?,
    };
    let mut validation = Validation::new(policy, Some(&tree))?;
    if file.is_none() {
        validation.warnings.extend(SetUp::read(&tree)?.warnings());
    }
    Ok(validation)
}

impl Validation {
    fn new(policy: ActivePolicy, tree: Option<&Revision<'_>>) -> Result<Self> {
        Ok(Self { warnings: policy.warnings(tree)?, policy })
    }

    pub fn is_valid(&self) -> bool {
        self.policy.errors().is_empty()
    }
}

impl fmt::Display for Validation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let errors = self.policy.errors();
        for (level, problems) in [("error", errors), ("warning", &self.warnings)] {
            for problem in problems {
                writeln!(f, "{level}: {}", escape::line(&problem.to_string()))?;
                problem.help.iter().try_for_each(|help| writeln!(f, "  help: {}", escape::line(help)))?;
            }
        }
        let path = escape::line(self.policy.path().unwrap_or_default());
        match (errors.len(), self.warnings.len()) {
            (0, 0) => writeln!(f, "{path} is valid"),
            (0, warnings) => writeln!(f, "{path} is valid, with {}", counted(warnings, "warning")),
            (errors, _) => writeln!(f, "{path} has {}", counted(errors, "error")),
        }
    }
}
