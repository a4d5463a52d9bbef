//! `opgate tensor`.

use std::path::{Component, Path, PathBuf};

use super::{Exit, Output};
use crate::error::{Context, Error, Result};
use crate::findings::{Side, tensors};
use crate::git::{CommitId, Repo, Revision};
use crate::report::escape;
use crate::tensor::{self, Operand, Outcome, PrintArgs, Request, Style, Target, TensorFile, Version};

/// Look into a .npy or .npz file, or compare two
#[derive(Debug, clap::Args)]
#[command(
    visible_aliases = ["print_tensor", "pt"],
    group = clap::ArgGroup::new("from_git").args(["number", "diff", "base"]).multiple(true),
    after_help = "Examples:
  opgate tensor 'test/golden/conv.npy[0, :]' -r '[-0.1, 0.1]' -s
  opgate tensor 'weights.npz:bias[::2]' -w half.npy
  opgate tensor test/golden/conv.npy -n 0
  opgate tensor expected.npy actual.npy --atol 1e-5
  opgate tensor test/golden/conv.npy --base main

Exit status of a comparison: 0 the same; 1 different; 2 could not compare."
)]
pub(super) struct Args {
    #[command(flatten)]
    print: PrintArgs,
    /// With -n, --diff or --base: the repository, to which FILE is then relative [default: the current folder]
    #[arg(long, value_name = "DIR", requires = "from_git")]
    repo: Option<PathBuf>,
    /// The target branch. Without -n, it implies --diff [default: the default branch]
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// With -n, --diff or --base: the change [default: the work tree]
    #[arg(long, value_name = "REV", requires = "from_git")]
    head: Option<String>,
}

impl Args {
    pub fn run(mut self, out: &mut Output) -> Result<Exit> {
        if self.base.is_some() {
            self.print.imply_diff();
        }
        let style = Style::Terminal { colour: out.wants_colour() };
        let target = &self.print.target;
        let (old, new) = match self.print.request()? {
            Request::Print => return self.print(style, out),
            Request::CompareWith(other) => {
                (Operand::of_file(target, self.open(target)?), Operand::of_file(other, self.open(other)?))
            }
            Request::CompareRevisions => self.open_base_and_head(target)?,
        };
        let compared = tensor::compare(&self.print, old, new, style)?;
        out.write(escape::lines(&compared.text))?;
        Ok(match compared.outcome {
            Outcome::Same => Exit::Passed,
            Outcome::Different => Exit::Failed,
            Outcome::Undecided => Exit::Undecided,
        })
    }

    fn print(&self, style: Style, out: &mut Output) -> Result<Exit> {
        let target = &self.print.target;
        let real = |path: &Path| path.canonicalize().ok();
        if let Some(saved) = self.print.write_path()
            && real(Path::new(saved))
                .is_some_and(|saved| Some(saved) == real(&self.folder().join(&target.path)))
        {
            let error = Error::new("-w would replace the file that is being read");
            return Err(error.in_file(saved).help("name another file"));
        }
        tensor::print(&self.print, &mut self.open(target)?, style, &mut |piece| match piece {
            tensor::Piece::Names(text) => out.write(escape::lines(text)),
            tensor::Piece::Numbers(text) => out.write(text),
        })?;
        Ok(Exit::Passed)
    }

    /// What paths are relative to.
    fn folder(&self) -> PathBuf {
        Path::new(".").join(self.repo.as_deref().unwrap_or(Path::new("")))
    }

    /// From disk, or in the version that `-n` picks.
    fn open(&self, Target { path, .. }: &Target) -> Result<TensorFile> {
        let version = match (self.print.version()?, &self.head) {
            (None, _) | (Some(Version::Head), None) => {
                return TensorFile::open(&self.folder().join(path)).map_err(|error| error.in_file(path));
            }
            (Some(version), _) => version,
        };
        let repo = Repo::open(&self.folder())?;
        let (commit, side) = match version {
            Version::Head => (self.head_commit(&repo)?, Side::Head),
            Version::Base => (self.merge_base(&repo)?, Side::Base),
        };
        tensors::open(&Revision::commit(&repo, commit)?, &path_in(&repo, &self.folder(), path)?, side)
    }

    fn open_base_and_head<'a>(&self, target: &'a Target) -> Result<(Operand<'a>, Operand<'a>)> {
        let repo = Repo::open(&self.folder())?;
        let path = path_in(&repo, &self.folder(), &target.path)?;
        let in_commit = |commit: CommitId, name: &str| {
            let origin = format!("at {name} ({})", commit.short());
            tensors::operand(&Revision::commit(&repo, commit)?, &path, target, origin)
        };
        let old = in_commit(self.merge_base(&repo)?, "the merge base")?;
        let new = match (&self.head, repo.work_dir()) {
            (None, Some(_)) => self.in_work_tree(target)?,
            // A bare repository has no work tree, in which every file would seem to be removed.
            _ => in_commit(self.head_commit(&repo)?, "head")?,
        };
        Ok((old, new))
    }

    fn in_work_tree<'a>(&self, target: &'a Target) -> Result<Operand<'a>> {
        let mut operand = Operand { target, origin: Some("in the work tree".to_owned()), file: None };
        let path = self.folder().join(&target.path);
        let is_missing =
            path.symlink_metadata().is_err_and(|error| error.kind() == std::io::ErrorKind::NotFound);
        if !is_missing {
            operand.file = Some(TensorFile::open(&path).map_err(|error| error.in_file(operand.name()))?);
        }
        Ok(operand)
    }

    fn head_commit(&self, repo: &Repo) -> Result<CommitId> {
        repo.resolve_branch(self.head.as_deref().unwrap_or("HEAD"))
    }

    fn merge_base(&self, repo: &Repo) -> Result<CommitId> {
        let head = self.head_commit(repo)?;
        let base = self.base.clone().map_or_else(|| repo.default_branch(), Ok)?;
        Ok(repo.merge_bases(super::target::resolve(repo, &base)?, &[head])?.first())
    }
}

/// The path from the top of the repository. The file need not be on disk any more.
fn path_in(repo: &Repo, folder: &Path, path: &str) -> Result<String> {
    let Some(top) = repo.work_dir() else { return Ok(path.to_owned()) };
    let real = |path: &Path| path.canonicalize().context(|| format!("cannot read {}", path.display()));
    let mut whole = PathBuf::new();
    for part in real(folder)?.join(path).components() {
        if part == Component::ParentDir {
            whole.pop();
        } else {
            whole.push(part);
        }
    }
    let outside = |_| {
        Error::new("the file is outside the repository")
            .in_file(path)
            .help("only a file of the repository has a base and a head")
    };
    let parts = whole.strip_prefix(real(top)?).map_err(outside)?.iter().map(|part| part.to_string_lossy());
    Ok(parts.collect::<Vec<_>>().join("/"))
}
