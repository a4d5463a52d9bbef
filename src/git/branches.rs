//! Which commit a name means, when the name is that of a branch.
//!
//! Git looks among the tags first. Whoever can push a tag called `main` would so choose both the base and the policy,
//! so here a branch always wins.

use git2::Repository;

use super::repo::{CommitId, GitContext, Repo};
use crate::error::{Error, Result};

/// The remotes that are taken for the project's own, in this order.
const USUAL_REMOTES: [&str; 2] = ["upstream", "origin"];
const USUAL_BRANCHES: [&str; 4] = ["main", "master", "develop", "trunk"];

impl Repo {
    /// As [`Self::resolve`], for a name that is most likely a branch's, perhaps with a suffix such as `~2`.
    pub fn resolve_branch(&self, revision: &str) -> Result<CommitId> {
        self.resolve(&self.spelled_out(revision)?)
    }

    /// The tag that [`Self::resolve_branch`] would take for a short name, since no branch has that name.
    pub fn tag_in_place_of_branch<'n>(&self, revision: &'n str) -> Result<Option<&'n str>> {
        let (name, _) = split_suffix(revision);
        let is_tag = self.spelled_out(revision)? == revision
            && !is_unambiguous(name)
            && full_name(self.handle()?, &format!("refs/tags/{name}")).is_some();
        Ok(if is_tag { Some(name) } else { None })
    }

    /// The branch that a revision such as `origin/main` names, without the remote.
    pub fn branch_name(&self, revision: &str) -> Option<String> {
        let revision = self.spelled_out(revision).ok()?;
        let reference = self.handle().ok()?.revparse_ext(&revision).ok()?.1?.resolve().ok()?;
        let name = reference.name().ok()?;
        let remote = || Some(name.strip_prefix("refs/remotes/")?.split_once('/')?.1);
        name.strip_prefix("refs/heads/").or_else(remote).map(str::to_owned)
    }

    /// The full name of the project's branch `name`. A local branch comes last: a fork's may have the same name.
    pub fn project_branch(&self, name: &str) -> Result<Option<String>> {
        let handle = self.handle()?;
        Ok(self.branch_folders()?.iter().find_map(|folder| full_name(handle, &format!("{folder}/{name}"))))
    }

    /// The full name of the default branch of the project's remote, or else of the local one.
    pub fn default_branch(&self) -> Result<String> {
        let handle = self.handle()?;
        let configured = handle.config().and_then(|config| config.get_string("init.defaultBranch")).ok();
        for folder in self.branch_folders()? {
            // A bare repository has nothing checked out, so its own `HEAD` names the default branch.
            let stated = match folder.as_str() {
                "refs/heads" if self.work_dir().is_none() => Some("HEAD".to_owned()),
                "refs/heads" => None,
                remote => Some(format!("{remote}/HEAD")),
            };
            let usual = USUAL_BRANCHES.into_iter().chain(configured.as_deref());
            let mut names = stated.into_iter().chain(usual.map(|branch| format!("{folder}/{branch}")));
            if let Some(found) = names.find_map(|name| full_name(handle, &name)) {
                return Ok(found);
            }
        }
        Err(Error::new("cannot tell which branch is the default").help("name the target with --base"))
    }

    /// The remote to fetch the project's branches from.
    pub fn project_remote(&self) -> Result<String> {
        let remotes = self.remotes()?;
        let usual = USUAL_REMOTES.into_iter().find(|usual| remotes.iter().any(|remote| remote == usual));
        Ok(match (usual, &remotes[..]) {
            (None, [sole]) => sole.clone(),
            (usual, _) => usual.unwrap_or("origin").to_owned(),
        })
    }

    fn remotes(&self) -> Result<Vec<String>> {
        let names = self.handle()?.remotes().git(|| "cannot list the remotes")?;
        Ok(names.iter_bytes().map(|name| String::from_utf8_lossy(name).into_owned()).collect())
    }

    /// Where the project's branches may be, the most trusted place first.
    fn branch_folders(&self) -> Result<Vec<String>> {
        let own = self.project_remote()?;
        let other = Some(own.as_str()).filter(|remote| !USUAL_REMOTES.contains(remote));
        let remotes = USUAL_REMOTES.into_iter().chain(other);
        Ok(remotes.map(|remote| format!("refs/remotes/{remote}")).chain(["refs/heads".to_owned()]).collect())
    }

    /// `revision` with its branch's full name, or unchanged if it starts with no branch.
    fn spelled_out(&self, revision: &str) -> Result<String> {
        let (name, suffix) = split_suffix(revision);
        if is_unambiguous(name) {
            return Ok(revision.to_owned());
        }
        let handle = self.handle()?;
        let exact = [
            format!("refs/remotes/{name}"),
            format!("refs/heads/{name}"),
            format!("refs/remotes/{name}/HEAD"),
        ];
        let branch = match exact.iter().find_map(|name| full_name(handle, name)) {
            Some(branch) => Some(branch),
            None => self.project_branch(name)?,
        };
        Ok(branch.map_or_else(|| revision.to_owned(), |branch| branch + suffix))
    }
}

/// `main` and `~2`, for `main~2`.
fn split_suffix(revision: &str) -> (&str, &str) {
    let starts = ["^", "~", "@{"].into_iter().filter_map(|sign| revision.find(sign));
    revision.split_at(starts.min().unwrap_or(revision.len()))
}

fn is_unambiguous(name: &str) -> bool {
    name == "HEAD" || name.starts_with("refs/") || name.parse::<CommitId>().is_ok()
}

/// The name of the ref that `name` leads to, if there is one.
fn full_name(handle: &Repository, name: &str) -> Option<String> {
    Some(handle.find_reference(name).ok()?.resolve().ok()?.name().ok()?.to_owned())
}
