//! A package or a module on disk, in a repository or not.

use std::path::Path;

use super::Sources;
use crate::config::build::{BuildSettings, PROJECT_FILES};
use crate::config::layout;
use crate::error::{Context as _, Error, Result};
use crate::git::Revision;
use crate::surface::python::{Context, Python};

pub struct Folder {
    /// The folder that holds the top package, or its project's if that has bindings. Paths start there.
    revision: Revision<'static>,
    sources: Sources,
}

impl Folder {
    pub fn open(path: &Path) -> Result<Self> {
        let path = path.canonicalize().context(|| format!("cannot open {}", path.display()))?;
        // A part of a package is read with the rest, which its imports need.
        let is_package =
            |folder: &&Path| ["__init__.py", "__init__.pyi"].iter().any(|init| folder.join(init).exists());
        let is_source_folder = |folder: &&Path| {
            folder.file_name().is_some_and(|name| layout::SOURCE_FOLDERS.iter().any(|known| name == *known))
        };
        let above =
            path.ancestors().skip(1).take_while(|folder| is_package(folder) && !is_source_folder(folder));
        let top = above.last().unwrap_or(&path);
        let mut root = top.parent().unwrap_or(top);
        if let Some(project) = project_with_bindings(root)? {
            root = project;
        }
        let revision = Revision::folder(root);
        let inner = top.strip_prefix(root).unwrap_or(top).iter().map(|part| part.to_string_lossy());
        let packages = layout::configured(&revision, &Vec::from_iter(inner).join("/"))?;
        if packages.is_empty() {
            return Err(Error::new(format!("{} holds no Python package", path.display()))
                .help("name the folder that has the package's `__init__.py`"));
        }
        Ok(Self { sources: Sources::of_packages(&revision, packages)?, revision })
    }

    pub fn python(&self) -> Result<Python<'_>> {
        Python::read(
            &self.revision,
            self.sources.scope(),
            Context { settings: &self.sources.python, native: &[] },
        )
    }
}

/// The project just above a folder such as `python`, if it builds compiled modules, whose sources are then beside it.
fn project_with_bindings(folder: &Path) -> Result<Option<&Path>> {
    let has_project_file = |folder: &Path| PROJECT_FILES.iter().any(|name| folder.join(name).is_file());
    let Some(above) = folder.parent().filter(|above| has_project_file(above) && !has_project_file(folder))
    else {
        return Ok(None);
    };
    let project = Revision::folder(above);
    let settings = BuildSettings::read(&project, &project.list(&project.root())?)?;
    Ok(if settings.is_some_and(|settings| !settings.extensions.is_empty()) { Some(above) } else { None })
}
