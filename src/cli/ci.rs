//! What `check` takes from the CI system that it runs in.

use crate::error::{Error, Result};
use crate::forge::ci::{Build, variable};
use crate::git::Repo;
use crate::report::escape;

/// The revision of the pull request's target branch, or else of the default branch.
pub(super) fn target(repo: &Repo) -> Result<String> {
    let Some(build) = Build::detect(&variable) else { return repo.default_branch() };
    let Some(name) = &build.target else {
        let why = match build.pull {
            Some(_) => format!("{} does not name the target branch (--base does)", build.system),
            None => build.not_a_pull(),
        };
        let default = repo
            .default_branch()
            .map_err(|error| Error { message: format!("{why}, and opgate {}", error.message), ..error })?;
        tracing::warn!("{why}, so the change is compared with {}", escape::line(&default));
        return Ok(default);
    };
    // By full names, so that no tag stands in. A local branch comes last: a fork's may have the same name.
    let places = ["refs/remotes/upstream", "refs/remotes/origin", "refs/heads"];
    let mut names = places.into_iter().map(|place| format!("{place}/{name}"));
    names.find(|name| repo.resolve(name).is_ok()).ok_or_else(|| {
        Error::new(format!("the target branch `{name}` is not in this clone")).help(format!(
            "run `git fetch origin +refs/heads/{name}:refs/remotes/origin/{name}` first, or use `opgate review`, which fetches"
        ))
    })
}
