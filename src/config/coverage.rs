//! What one revision has of the sources that a policy names, or that detection finds.

use std::collections::BTreeSet;

use super::layout::{self, Package};
use super::preset::{self, Table};
use super::sources::{OpFormat, OpSourceSettings, SourceSettings};
use super::{GlobKind, Globs};
use crate::error::{Error, Result};
use crate::git::{Entry, FileChange, Revision};

#[derive(Debug, Clone, Default)]
pub struct Coverage {
    pub packages: Vec<Package>,
    pub op_files: Vec<CoveredOpFile>,
    /// What the settings name and the revision lacks.
    pub unmatched: BTreeSet<Pattern>,
}

#[derive(Debug, Clone)]
pub struct CoveredOpFile {
    pub entry: Entry,
    pub format: OpFormat,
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
            None => this.packages = this.detect_python(revision)?,
            Some(paths) => {
                for path in paths {
                    let found = layout::configured(revision, path)?;
                    if found.is_empty() {
                        this.unmatched.insert(Pattern::Python(path.clone()));
                    }
                    this.packages.extend(found);
                }
            }
        }
        Ok(this)
    }

    /// At base and at head. Packages are sought once, unless the change can have made a difference to them.
    pub fn of_change(
        [base, head]: [&Revision<'_>; 2],
        changes: &[FileChange],
        settings: &SourceSettings,
    ) -> Result<[Self; 2]> {
        let new = Self::of(head, settings)?;
        let mut old = Self::without_python(base, settings)?;
        if changes.iter().any(layout::may_alter_layout) || old.is_paddle() != new.is_paddle() {
            return Ok([Self::of(base, settings)?, new]);
        }
        old.packages = new.packages.clone();
        old.unmatched
            .extend(new.unmatched.iter().filter(|pattern| matches!(pattern, Pattern::Python(_))).cloned());
        Ok([old, new])
    }

    pub fn extend(&mut self, other: Self) {
        self.packages.extend(other.packages);
        self.op_files.extend(other.op_files);
    }

    pub fn has_op_file(&self, path: &str) -> bool {
        self.op_files.iter().any(|file| file.entry.path == path)
    }

    fn without_python(revision: &Revision<'_>, settings: &SourceSettings) -> Result<Self> {
        let mut this = Self::default();
        match &settings.ops {
            None => this.detect_ops(revision)?,
            Some(sources) => sources.iter().try_for_each(|source| this.add_ops(revision, source))?,
        }
        for pattern in settings.tensors.iter().filter(|pattern| !pattern.starts_with('!')) {
            if !has_match(revision, pattern)? {
                this.unmatched.insert(Pattern::Tensors(pattern.clone()));
            }
        }
        Ok(this)
    }

    fn is_paddle(&self) -> bool {
        let is_paddle_s =
            |path: &str| preset::PADDLE_OP_FOLDERS.iter().any(|folder| path.starts_with(folder));
        self.op_files.iter().any(|file| is_paddle_s(&file.entry.path))
    }

    fn detect_python(&self, revision: &Revision<'_>) -> Result<Vec<Package>> {
        let paddle =
            if self.is_paddle() { layout::package_at(revision, preset::PADDLE_PYTHON)? } else { None };
        paddle.map_or_else(|| layout::detect(revision), |paddle| Ok(vec![paddle]))
    }

    fn detect_ops(&mut self, revision: &Revision<'_>) -> Result<()> {
        for folder in preset::PADDLE_OP_FOLDERS {
            for entry in revision.files_at(folder)? {
                if let Some(table) = Table::of_paddle_file(&entry.path) {
                    self.op_files.push(CoveredOpFile { entry, format: OpFormat::Paddle, table });
                }
            }
        }
        for entry in revision.files_at(preset::PYTORCH_OPS)? {
            self.op_files.push(CoveredOpFile { entry, format: OpFormat::Pytorch, table: Table::Main });
        }
        Ok(())
    }

    fn add_ops(&mut self, revision: &Revision<'_>, source: &OpSourceSettings) -> Result<()> {
        let (wanted, format) = (Globs::new(&source.files, GlobKind::Paths)?, source.format);
        for pattern in source.files.iter().filter(|pattern| !pattern.starts_with('!')) {
            let own = Globs::new([pattern], GlobKind::Paths)?;
            let mut entries = revision.files_at(&fixed_start(pattern))?;
            entries.retain(|entry| own.is_match(&entry.path) && wanted.is_match(&entry.path));
            if entries.is_empty() {
                self.unmatched.insert(Pattern::Ops(pattern.clone()));
            }
            for entry in entries {
                let table = Table::of_paddle_file(&entry.path).filter(|_| format == OpFormat::Paddle);
                self.op_files.push(CoveredOpFile { entry, format, table: table.unwrap_or(Table::Main) });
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
