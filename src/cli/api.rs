//! `opgate api`.

use std::path::{Path, PathBuf};

use super::{Exit, Output};
use crate::adopt;
use crate::config::layout;
use crate::config::sources::SourceSettings;
use crate::error::{Context, Error, Result};
use crate::git::{Repo, Revision};
use crate::pages::Pages;
use crate::report::api::{self, Format};
use crate::sources::{Folder, Sources};
use crate::surface::declared::Declared;
use crate::surface::python::{self, Python};
use crate::surface::registry::Registry;

/// List a package's public API, without importing it
///
/// In a repository, each name says whether it is declared, and by what, and the ops and kernels that its source files register follow. A file that it needs and cannot parse is named on stderr, and the exit status is then 2.
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  opgate api src/mylib --rev v1.2.0 --format jsonl")]
pub(super) struct Args {
    /// The package's folder, or a single module
    package_dir: PathBuf,
    /// Read it at this git revision instead of from disk
    #[arg(long)]
    rev: Option<String>,
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
}

impl Args {
    pub fn run(self, out: &mut Output) -> Result<Exit> {
        let (folder, repo, revision, sources, native);
        let (python, around) = match &self.rev {
            None => {
                folder = Folder::open(&self.package_dir)?;
                (folder.python()?, self.around(|| checkout_around(&self.package_dir))?)
            }
            Some(rev) => {
                let path;
                (repo, path) = locate(&self.package_dir)?;
                revision = Revision::commit(&repo, repo.resolve(rev)?)?;
                let packages = layout::configured(&revision, &path)?;
                if packages.is_empty() {
                    return Err(Error::new(format!("`{path}` holds no Python package at {rev}"))
                        .help("check the path and the revision"));
                }
                sources = Sources::of_packages(&revision, packages)?;
                native = sources.native_bindings(&revision)?;
                let context = python::Context { settings: &sources.python, native: &native };
                (
                    Python::read(&revision, sources.scope(), context)?,
                    self.around(|| Around::read(&revision).map(Some))?,
                )
            }
        };
        let api = python.api()?;
        let declared = around.as_ref().map(|around| Declared::of(&python, &api, &around.pages));
        out.write(api::render(&api, declared.as_ref(), self.format))?;
        if let Some(around) = around {
            out.write(api::render_registered(&around.registry, self.format))?;
        }
        let faults = python.faults();
        faults.iter().for_each(|fault| super::output::print_error(fault));
        Ok(if faults.is_empty() { Exit::Passed } else { Exit::Undecided })
    }

    /// A spec has no place for what is declared or registered.
    fn around(&self, read: impl FnOnce() -> Result<Option<Around>>) -> Result<Option<Around>> {
        if self.format == Format::Spec { Ok(None) } else { read() }
    }
}

/// What a repository has beside its package.
struct Around {
    pages: Pages,
    registry: Registry,
}

impl Around {
    fn read(revision: &Revision<'_>) -> Result<Self> {
        let sources =
            Sources::of(revision, &SourceSettings { python: Some(Vec::new()), ..SourceSettings::default() })?;
        Ok(Self { pages: Pages::read(revision)?, registry: sources.registered(revision)? })
    }
}

/// Of the checkout that tracks a package. An installed package has none, even inside some checkout.
fn checkout_around(package: &Path) -> Result<Option<Around>> {
    let Ok((repo, path)) = locate(package) else { return Ok(None) };
    let Some(root) = repo.work_dir() else { return Ok(None) };
    let tree = adopt::work_tree(&repo, root)?;
    if tree.entry(&path)?.is_none() {
        return Ok(None);
    }
    Around::read(&tree).map(Some)
}

/// The repository that holds `path`, and the path from its top. It need not exist on disk today.
fn locate(path: &Path) -> Result<(Repo, String)> {
    let cannot = || format!("cannot open {}", path.display());
    let absolute = std::path::absolute(path).context(cannot)?;
    let existing = absolute.ancestors().find(|folder| folder.is_dir()).unwrap_or(&absolute);
    let real =
        existing.canonicalize().context(cannot)?.join(absolute.strip_prefix(existing).context(cannot)?);
    let repo = Repo::open(existing)?;
    let top = repo.work_dir().unwrap_or(repo.git_dir()).canonicalize().context(cannot)?;
    let inside = real
        .strip_prefix(top)
        .context(cannot)?
        .iter()
        .map(|part| part.to_string_lossy())
        .collect::<Vec<_>>()
        .join("/");
    Ok((repo, inside))
}
