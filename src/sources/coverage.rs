//! What one revision has of the sources that a policy names, or that detection finds.

use std::collections::BTreeSet;

use super::presets::{allowed, of_package};
use crate::config::layout::{self, Package};
use crate::config::sources::{OpSourceSettings, SourceSettings};
use crate::config::{GlobKind, Globs};
use crate::error::{Error, Result};
use crate::git::{Entry, FileChange, Revision};
use crate::presets::{self, Preset};
use crate::surface::ops::Table;
use crate::surface::python::top_packages;

#[derive(Debug, Clone, Default)]
pub struct Coverage {
    pub packages: Vec<Package>,
    /// What the packages may import from, beside each other.
    pub context: Vec<Package>,
    pub op_files: Vec<CoveredOpFile>,
    /// The presets that hold, each with the package that follows it, or with none for its op files.
    pub presets: Vec<(Option<String>, &'static Preset)>,
    /// What the settings name and the revision lacks.
    pub unmatched: BTreeSet<Pattern>,
}

#[derive(Debug, Clone)]
pub struct CoveredOpFile {
    pub entry: Entry,
    pub table: Table,
}

/// One item of a list under `sources`.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Pattern {
    Python(String),
    Ops(String),
    Tensors(String),
}

impl Pattern {
    pub fn matches_nothing(&self) -> Error {
        let (kind, pattern) = match self {
            Self::Python(path) => ("Python", path),
            Self::Ops(glob) => ("op", glob),
            Self::Tensors(glob) => ("tensor", glob),
        };
        Error::new(format!("the {kind} source `{pattern}` matches nothing in either revision"))
            .help("correct `sources` in the policy; paths start at the top of the repository")
    }
}

impl Coverage {
    /// What `settings` names, and where it is silent, what the tree shows.
    pub fn of(revision: &Revision<'_>, settings: &SourceSettings) -> Result<Self> {
        let mut this = Self::without_python(revision, settings)?;
        match &settings.python {
            None => this.packages = this.detect_python(revision, settings)?,
            Some(paths) => {
                for path in paths {
                    let mut found = layout::configured(revision, path)?;
                    if found.is_empty() {
                        found = this.detect_python(revision, settings)?;
                        found.retain(|package| {
                            package.is_compiled && layout::inside(path, &package.path).is_some()
                        });
                    }
                    if found.is_empty() {
                        this.unmatched.insert(Pattern::Python(path.clone()));
                    }
                    this.packages.extend(found);
                }
                if !this.packages.is_empty() {
                    this.context = this.detect_python(revision, settings)?;
                }
            }
        }
        this.choose_presets(revision, settings)?;
        Ok(this)
    }

    /// Also adds to the context the whole of each package that is gated only in part.
    pub(super) fn choose_presets(
        &mut self,
        revision: &Revision<'_>,
        settings: &SourceSettings,
    ) -> Result<()> {
        self.context.extend(self.packages.iter().filter_map(Package::whole));
        let mut chosen = Vec::new();
        for package in &self.packages {
            chosen.extend(
                of_package(revision, package, self, settings)?
                    .map(|preset| (Some(package.name.clone()), preset)),
            );
        }
        self.presets.extend(chosen);
        Ok(())
    }

    /// At base and at head. Packages are sought once, unless the change can have made a difference to them.
    pub fn of_change(
        [base, head]: [&Revision<'_>; 2],
        changes: &[FileChange],
        settings: &SourceSettings,
    ) -> Result<[Self; 2]> {
        let new = Self::of(head, settings)?;
        let mut old = Self::without_python(base, settings)?;
        if changes.iter().any(layout::may_alter_layout)
            || new.packages.iter().all(|package| package.is_compiled)
            || old.framework_path(settings) != new.framework_path(settings)
        {
            return Ok([Self::of(base, settings)?, new]);
        }
        old.packages = new.packages.clone();
        old.unmatched
            .extend(new.unmatched.iter().filter(|pattern| matches!(pattern, Pattern::Python(_))).cloned());
        Ok([old, new])
    }

    pub fn extend(&mut self, other: Self) {
        self.packages.extend(other.packages);
        self.context.extend(other.context);
        self.op_files.extend(other.op_files);
        self.presets.extend(other.presets);
    }

    pub fn has_op_file(&self, path: &str) -> bool {
        self.op_files.iter().any(|file| file.entry.path == path)
    }

    fn without_python(revision: &Revision<'_>, settings: &SourceSettings) -> Result<Self> {
        let mut this = Self::default();
        match &settings.ops {
            None => allowed(settings).into_iter().try_for_each(|preset| this.detect_ops(revision, preset))?,
            Some(sources) => {
                for (position, source) in sources.iter().enumerate() {
                    this.add_ops(revision, source, position)?;
                }
            }
        }
        for pattern in settings.tensors.iter().filter(|pattern| !pattern.starts_with('!')) {
            if !has_match(revision, pattern)? {
                this.unmatched.insert(Pattern::Tensors(pattern.clone()));
            }
        }
        Ok(this)
    }

    /// Where the package is, if this is a checkout of a framework itself.
    fn framework_path(&self, settings: &SourceSettings) -> Option<&'static str> {
        let is_checkout = |preset: &&Preset| {
            let is_usual = |path: &str| preset.ops.usual_places.iter().any(|place| path.starts_with(place));
            self.op_files.iter().any(|file| is_usual(&file.entry.path))
        };
        allowed(settings)
            .into_iter()
            .filter(is_checkout)
            .find_map(|preset| Some(preset.python.as_ref()?.path))
    }

    fn detect_python(&self, revision: &Revision<'_>, settings: &SourceSettings) -> Result<Vec<Package>> {
        if let Some(path) = self.framework_path(settings)
            && let Some(package) = layout::package_at(revision, path)?
        {
            return Ok(vec![package]);
        }
        let stated = layout::detect(revision)?;
        if stated.iter().any(|package| !package.is_compiled) || !self.op_files.is_empty() {
            return Ok(stated);
        }
        // With no Python at all, only a module that can be read gives something to check.
        let as_stated =
            |found: Package| stated.iter().find(|one| one.name == found.name).cloned().unwrap_or(found);
        Ok(top_packages(revision)?.into_iter().map(as_stated).collect())
    }

    fn detect_ops(&mut self, revision: &Revision<'_>, preset: &'static Preset) -> Result<()> {
        let (format, known) = (preset.ops, self.op_files.len());
        for place in format.usual_places {
            for entry in revision.files_at(place)? {
                if let Some(kind) = (format.table_of)(&entry.path) {
                    self.op_files.push(CoveredOpFile { entry, table: Table { format, source: 0, kind } });
                }
            }
        }
        if self.op_files.len() > known {
            self.presets.push((None, preset));
        }
        Ok(())
    }

    fn add_ops(&mut self, revision: &Revision<'_>, source: &OpSourceSettings, position: usize) -> Result<()> {
        let unknown = || Error::new(format!("there is no op format `{}`", source.format));
        let preset = presets::find(&source.format).ok_or_else(unknown)?;
        let (wanted, format) = (Globs::new(&source.files, GlobKind::Paths)?, preset.ops);
        self.presets.push((None, preset));
        for pattern in source.files.iter().filter(|pattern| !pattern.starts_with('!')) {
            let own = Globs::new([pattern], GlobKind::Paths)?;
            let mut entries = revision.files_at(&fixed_start(pattern))?;
            entries.retain(|entry| own.is_match(&entry.path) && wanted.is_match(&entry.path));
            if entries.is_empty() {
                self.unmatched.insert(Pattern::Ops(pattern.clone()));
            }
            for entry in entries {
                let kind = (format.table_of)(&entry.path).unwrap_or(format.main_table);
                self.op_files.push(CoveredOpFile { entry, table: Table { format, source: position, kind } });
            }
        }
        Ok(())
    }
}

/// The path that all of a glob's matches start with.
fn fixed_start(glob: &str) -> String {
    let parts = glob.split('/').take_while(|part| !part.contains(['*', '?', '[', '{', '\\']));
    parts.collect::<Vec<_>>().join("/")
}

fn has_match(revision: &Revision<'_>, pattern: &str) -> Result<bool> {
    let glob = Globs::new([pattern], GlobKind::Paths)?;
    let mut pending = Vec::from_iter(revision.entry(&fixed_start(pattern))?);
    while let Some(entry) = pending.pop() {
        if !entry.is_folder() && glob.is_match(&entry.path) {
            return Ok(true);
        }
        pending.extend(revision.list(&entry)?);
    }
    Ok(false)
}
