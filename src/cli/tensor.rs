//! `opgate tensor`.

use std::path::{Component, Path, PathBuf};

use super::{Exit, Output};
use crate::error::{Context, Error, Result};
use crate::findings::{Side, tensors};
use crate::git::{Repo, Revision};
use crate::report::escape;
use crate::tensor::{self, PrintArgs, Style, TensorFile, Version};

/// Look into a .npy or .npz file
#[derive(Debug, clap::Args)]
#[command(
    visible_aliases = ["print_tensor", "pt"],
    after_help = "Examples:
  opgate tensor 'test/golden/conv.npy[0, :]' -r '[-0.1, 0.1]' -s
  opgate tensor 'weights.npz:bias[::2]' -w half.npy
  opgate tensor test/golden/conv.npy -n 0"
)]
pub(super) struct Args {
    #[command(flatten)]
    print: PrintArgs,
    /// With -n: the repository, to which FILE is then relative [default: the current folder]
    #[arg(long, value_name = "DIR", requires = "number")]
    repo: Option<PathBuf>,
    /// With -n: the target branch [default: the default branch]
    #[arg(long, value_name = "REV", requires = "number")]
    base: Option<String>,
    /// With -n: the change [default: the work tree]
    #[arg(long, value_name = "REV", requires = "number")]
    head: Option<String>,
}

impl Args {
    pub fn run(self, out: &mut Output) -> Result<Exit> {
        let path = &self.print.target.path;
        let folder = self.repo.as_deref().unwrap_or(Path::new(""));
        let real = |path: &Path| path.canonicalize().ok();
        if let Some(saved) = self.print.write_path()
            && real(Path::new(saved)).is_some_and(|saved| Some(saved) == real(&folder.join(path)))
        {
            let error = Error::new("-w would replace the file that is being read");
            return Err(error.in_file(saved).help("name another file"));
        }
        let mut file = match (self.print.version()?, &self.head) {
            (None, _) | (Some(Version::Head), None) => {
                TensorFile::open(&folder.join(path)).map_err(|error| error.in_file(path))?
            }
            (Some(version), _) => self.open_in_git(&Path::new(".").join(folder), version)?,
        };
        let style = Style::Terminal { colour: out.wants_colour() };
        tensor::print(&self.print, &mut file, style, &mut |piece| match piece {
            tensor::Piece::Names(text) => out.write(escape::lines(text)),
            tensor::Piece::Numbers(text) => out.write(text),
        })?;
        Ok(Exit::Passed)
    }

    fn open_in_git(&self, folder: &Path, version: Version) -> Result<TensorFile> {
        let repo = Repo::open(folder)?;
        let head = repo.resolve_branch(self.head.as_deref().unwrap_or("HEAD"))?;
        let (commit, side) = match version {
            Version::Head => (head, Side::Head),
            Version::Base => {
                let base = self.base.clone().map_or_else(|| repo.default_branch(), Ok)?;
                (repo.merge_bases(super::target::resolve(&repo, &base)?, &[head])?.first(), Side::Base)
            }
        };
        tensors::open(
            &Revision::commit(&repo, commit)?,
            &path_in(&repo, folder, &self.print.target.path)?,
            side,
        )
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
    let outside = |_| Error::new("the file is outside the repository").in_file(path).help("leave -n out");
    let parts = whole.strip_prefix(real(top)?).map_err(outside)?.iter().map(|part| part.to_string_lossy());
    Ok(parts.collect::<Vec<_>>().join("/"))
}
