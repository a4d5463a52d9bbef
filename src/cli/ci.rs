//! What `check` takes from the CI system that it runs in.

use crate::error::{Error, Result};
use crate::forge::ci::{Build, variable};
use crate::git::{CommitId, MergeBases, Repo};
use crate::report::escape;

/// The revision of the pull request's target branch, or else of the default branch.
pub(super) fn target(repo: &Repo) -> Result<String> {
    let Some(build) = Build::detect(&variable) else { return repo.default_branch() };
    let Some(name) = &build.target else {
        let why = match build.is_for_pull {
            true => format!("{} does not name the target branch (--base does)", build.system),
            false => build.not_a_pull(),
        };
        let default = repo
            .default_branch()
            .map_err(|error| Error { message: format!("{why}, and opgate {}", error.message), ..error })?;
        let shown = repo.branch_name(&default).unwrap_or_else(|| default.clone());
        tracing::warn!("{why}, so the change is compared with {}", escape::line(&shown));
        return Ok(default);
    };
    let remote = repo.project_remote()?;
    repo.project_branch(name)?.ok_or_else(|| {
        Error::new(format!("the target branch `{name}` is not in this clone")).help(format!(
            "run `git fetch {remote} +refs/heads/{name}:refs/remotes/{remote}/{name}` first, or use `opgate review`, which fetches"
        ))
    })
}

/// Some events check out the target branch, not the pull request. Comparing that with itself would pass every change.
///
/// This gives the error for such a build. `commits` are head, or the parents of the work tree.
pub(super) fn missing_change(bases: &MergeBases, commits: &[CommitId]) -> Option<Error> {
    let build = Build::detect(&variable)?;
    if !build.is_for_pull || !commits.iter().all(|commit| bases.all().contains(commit)) {
        return None;
    }
    let error = Error::new(format!(
        "this {} build is for a pull request, but the target branch already has the commit to be checked",
        build.system
    ));
    Some(error.help(
        "fetch the pull request's commit and name it with --head, or use `opgate review`, which fetches",
    ))
}
