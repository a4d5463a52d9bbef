//! `opgate check`.

use std::path::PathBuf;

use clap::ValueEnum;

use super::reports::Reports;
use super::{Exit, Output};
use crate::config::file::Access;
use crate::error::{Error, Result};
use crate::evaluate::{Request, Unknowns, evaluate};
use crate::git::{Repo, Revision, Scope};
use crate::policy::{
    ActivePolicy, Directory, Login, Metadata, Permission, Review, ReviewState, Reviewed, Team,
};
use crate::surface::spec::SpecRevisions;
use crate::text;
use crate::verdict::Outcome;

/// Say what a change does to the interface, and who must approve it
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  opgate check
  opgate check --base main --head topic --author ada --approved-by bo
  opgate check --format text --format sarif=opgate.sarif")]
pub(super) struct Args {
    /// The repository; a bare one needs --head
    #[arg(long, value_name = "DIR", default_value = ".")]
    repo: PathBuf,
    /// The target branch [default: the pull request's in CI, else the default branch of upstream, of origin or of the only remote, else the local one]
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// The change [default: the work tree, with uncommitted edits]
    #[arg(long, value_name = "REV")]
    head: Option<String>,
    /// A policy on disk, in place of the target branch's
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,
    /// Take the Python API at base from this API.spec
    #[arg(long, value_name = "FILE", requires = "head_spec")]
    base_spec: Option<PathBuf>,
    /// Take the Python API at head from this API.spec
    #[arg(long, value_name = "FILE", requires = "base_spec")]
    head_spec: Option<PathBuf>,
    #[command(flatten)]
    reports: Reports,
    #[command(flatten)]
    pull_request: PullRequest,
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "The pull request (a rule that needs what is left out is not evaluated)")]
struct PullRequest {
    /// Who made the change
    #[arg(long, value_name = "LOGIN")]
    author: Option<String>,
    /// Someone who approved head, and who has write access
    #[arg(long, value_name = "LOGIN", value_delimiter = ',')]
    approved_by: Vec<String>,
    /// A team's members
    #[arg(long, value_name = "TEAM=LOGIN,...", value_parser = team)]
    team: Vec<(Team, Vec<Login>)>,
    /// Someone's access, where it is not `write`
    #[arg(long, value_name = "LOGIN=LEVEL", value_parser = permission)]
    permission: Vec<(Login, Permission)>,
    /// Its title
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    title: Option<String>,
    /// Its description
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    body: Option<String>,
    /// Read its description from a file
    #[arg(long, value_name = "FILE", conflicts_with = "body")]
    body_file: Option<PathBuf>,
    /// Its labels; `--label ''` says that it has none
    #[arg(long, visible_alias = "labels", value_name = "LABEL", value_delimiter = ',')]
    label: Option<Vec<String>>,
    /// The name of the target branch [default: from --base]
    #[arg(long, value_name = "NAME")]
    branch: Option<String>,
}

fn team(text: &str) -> Result<(Team, Vec<Login>), &'static str> {
    let (team, members) = text.split_once('=').ok_or("write it as acme/api=ada,bo")?;
    Ok((Team::new(team), members.split(',').map(Login::new).collect()))
}

fn permission(text: &str) -> Result<(Login, Permission), &'static str> {
    const HOW: &str = "write it as ada=maintain; the levels are read, triage, write, maintain and admin";
    let (login, level) = text.split_once('=').ok_or(HOW)?;
    Ok((Login::new(login), Access::from_str(level, true).map_err(|_| HOW)?.into()))
}

impl Args {
    pub fn run(self, out: &mut Output) -> Result<Exit> {
        let repo = Repo::open(&self.repo)?;
        let target_name = self.base.map_or_else(|| super::ci::target(&repo), Ok)?;
        let target = super::target::resolve(&repo, &target_name)?;
        if self.head.is_none() && repo.work_dir().is_none() {
            return Err(Error::new("a bare repository has no work tree").help("name the change with --head"));
        }
        let (head, parents) = match &self.head {
            Some(name) => {
                let commit = repo.resolve_branch(name)?;
                (Revision::commit(&repo, commit)?, vec![commit])
            }
            None => (Revision::work_tree(&repo, Scope::Everything)?, repo.work_tree_parents()?),
        };
        let bases = repo.merge_bases(target, &parents)?;
        let missing_change = super::ci::missing_change(&bases, &parents);
        if let Some(error) = &missing_change
            && !head.has_tracked_changes()
        {
            return Err(error.clone());
        }
        let policy = match &self.policy {
            Some(path) => ActivePolicy::from_file(path)?.valid()?,
            None => ActivePolicy::load(&repo, target, None)?.unwrap_or_default(),
        };
        let specs = self.base_spec.as_deref().zip(self.head_spec.as_deref());
        let specs = specs.map(|(base, head)| SpecRevisions::read(base, head)).transpose()?;
        let reviews = self.pull_request.reviews();
        let verdict = evaluate(Request {
            repo: &repo,
            policy: &policy,
            policy_home: target,
            target,
            bases: &bases,
            head: &head,
            metadata: &self.pull_request.metadata(repo.branch_name(&target_name))?,
            reviews: &reviews,
            directory: &self.pull_request.directory(&reviews),
            specs: specs.as_ref(),
            history: &repo,
            unknowns: Unknowns::Listed,
        })?;
        // Edits may be the pull request as a patch, or only a build step's doing. So they can fail, but never pass.
        if let Some(error) = missing_change
            && verdict.outcome == Outcome::Pass
        {
            return Err(error);
        }
        self.reports.write(&verdict, out)?;
        Ok(if verdict.outcome == Outcome::Pass { Exit::Passed } else { Exit::Failed })
    }
}

impl PullRequest {
    fn metadata(&self, target_branch: Option<String>) -> Result<Metadata> {
        let trimmed = |labels: &Vec<String>| labels.iter().map(|label| label.trim().to_owned()).collect();
        Ok(Metadata {
            title: self.title.clone(),
            body: self.body_file.as_deref().map(text::read_file).transpose()?.or_else(|| self.body.clone()),
            labels: self.label.as_ref().map(trimmed),
            author: self.author.as_deref().map(Login::new),
            branch: self.branch.clone().or(target_branch),
            ..Metadata::default()
        })
    }

    fn reviews(&self) -> Vec<Review> {
        // A script's empty variable is nobody.
        let approvers =
            self.approved_by.iter().map(|name| Login::new(name)).filter(|by| !by.as_str().is_empty());
        approvers.map(|by| Review { by, state: ReviewState::Approved, reviewed: Reviewed::Head }).collect()
    }

    fn directory(&self, reviews: &[Review]) -> Directory {
        let mut directory = Directory::default();
        directory.permissions.extend(reviews.iter().map(|review| (review.by.clone(), Permission::Write)));
        directory.permissions.extend(self.permission.iter().cloned());
        for (team, members) in &self.team {
            directory.teams.entry(team.clone()).or_default().extend(members.iter().cloned());
        }
        directory
    }
}
