//! One Python source: where it is, what it is called, and which of its modules ship.

use crate::config::{GlobKind, Globs};

/// A folder or a single file, and the name that it is imported by.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Package {
    pub path: String,
    /// Dotted, inside a namespace package.
    pub name: String,
    /// The distribution that it is part of, if there is a project file.
    pub project: Option<Project>,
    /// The minor version of the oldest Python 3 that `requires-python` allows.
    pub oldest_python: Option<u8>,
    /// Whether it has only compiled modules. Then nothing need be at `path`.
    pub is_compiled: bool,
    pub(super) selection: Selection,
    pub(super) listed: Listed,
    /// What the build listed before a change. Empty except in [`Self::without_what_was_unlisted`].
    pub(super) formerly_listed: Vec<Listed>,
    /// The paths in it that are packages of their own, or links to such.
    pub(super) skipped: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Project {
    pub folder: String,
    pub name: Option<String>,
}

/// Which modules of a package the build ships. By default, all of them.
#[derive(Debug, Clone, Default, PartialEq)]
pub(super) struct Selection {
    /// Patterns of packages' dotted names. What is inside an included package is included too.
    pub include: Option<Globs>,
    pub exclude: Option<Globs>,
    /// From the top of the repository.
    pub excluded_paths: Option<Globs>,
}

/// The packages that the build's settings ask for.
///
/// Others are read all the same, since they often ship as data files or by a step of the build. But one that a change
/// takes off the list has most likely left the wheel.
#[derive(Debug, Clone, Default, PartialEq)]
pub(super) enum Listed {
    #[default]
    All,
    /// Patterns of dotted names. A package does not stand for those inside it.
    Only(Globs),
}

impl Listed {
    pub fn only(patterns: &[String]) -> Self {
        Globs::new(patterns, GlobKind::Names).map_or(Self::All, Self::Only)
    }

    fn has(&self, package: &str) -> bool {
        match self {
            Self::All => true,
            Self::Only(globs) => globs.is_match(package),
        }
    }
}

impl Package {
    pub(super) fn new(path: &str, name: &str) -> Self {
        Self { path: path.to_owned(), name: name.to_owned(), ..Self::default() }
    }

    /// One with no Python file, of the project in `folder`.
    pub fn compiled(folder: &str, name: &str) -> Self {
        let path = if folder.is_empty() { name.to_owned() } else { format!("{folder}/{name}") };
        Self { is_compiled: true, ..Self::new(&path, name) }
    }

    /// The rest of `path`, if it is this package or in it.
    pub fn inner_path<'p>(&self, path: &'p str) -> Option<&'p str> {
        let rest = inside(&self.path, path)?;
        if self.skipped.iter().any(|skipped| inside(skipped, path).is_some()) { None } else { Some(rest) }
    }

    /// Whether the wheel has the file at `path`, which is in the package called `parent`.
    pub fn ships(&self, path: &str, parent: &str) -> bool {
        let Selection { include, exclude, excluded_paths } = &self.selection;
        let mut packages = parent.match_indices('.').map(|(end, _)| &parent[..end]).chain([parent]);
        let was_unlisted =
            !self.listed.has(parent) && self.formerly_listed.iter().any(|list| list.has(parent));
        !was_unlisted
            && include.as_ref().is_none_or(|include| packages.any(|package| include.is_match(package)))
            && !exclude.as_ref().is_some_and(|exclude| exclude.is_match(parent))
            && !excluded_paths.as_ref().is_some_and(|excluded| excluded.is_match(path))
    }

    /// This package, but not shipping what was listed in `before` and is no longer.
    pub fn without_what_was_unlisted(&self, before: &[Self]) -> Self {
        let earlier = before.iter().filter(|earlier| earlier.overlaps(self));
        Self { formerly_listed: earlier.map(|earlier| earlier.listed.clone()).collect(), ..self.clone() }
    }

    pub(super) fn overlaps(&self, other: &Self) -> bool {
        inside(&self.path, &other.path).or(inside(&other.path, &self.path)).is_some()
    }

    /// Whether a dotted name is this package's, or that of something in it.
    pub fn has_name(&self, name: &str) -> bool {
        name.strip_prefix(&self.name).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
    }

    /// The top package that this one is a part of, where its folders are named as its name says.
    pub fn whole(&self) -> Option<Self> {
        let (top, inner) = self.name.split_once('.')?;
        let path = self.path.strip_suffix(".py").or(self.path.strip_suffix(".pyi")).unwrap_or(&self.path);
        let path = path.strip_suffix(&format!("/{}", inner.replace('.', "/")))?;
        Some(Self { project: self.project.clone(), ..Self::new(path, top) })
    }

    /// The part of this package that is at `path`, under its whole name.
    pub(super) fn part_at(&self, path: &str) -> Option<Self> {
        let rest = self.inner_path(path)?;
        let rest = rest.strip_suffix(".py").or(rest.strip_suffix(".pyi")).unwrap_or(rest);
        let parts = rest.split('/').filter(|part| !matches!(*part, "" | "__init__"));
        let name = [self.name.as_str()].into_iter().chain(parts).collect::<Vec<_>>().join(".");
        Some(Self { path: path.to_owned(), name, ..self.clone() })
    }
}

/// The rest of `path`, if it is `folder` or below it.
pub fn inside<'p>(folder: &str, path: &'p str) -> Option<&'p str> {
    let rest = path.strip_prefix(folder)?;
    if folder.is_empty() || rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
}

/// The packages by path, with no file in two of them. Of two at one path, the first stays.
pub fn disjoint(mut packages: Vec<Package>) -> Vec<Package> {
    packages.sort_by(|a, b| a.path.split('/').cmp(b.path.split('/')));
    packages.dedup_by(|a, b| a.path == b.path);
    let mut kept: Vec<Package> = Vec::new();
    // The positions in `kept` of the packages around the current one, outermost first.
    let mut around: Vec<usize> = Vec::new();
    for package in packages {
        around.retain(|&at| inside(&kept[at].path, &package.path).is_some());
        if let Some(outer) = around.last().map(|&at| &mut kept[at]) {
            let is_part = outer.part_at(&package.path).is_some_and(|part| part.name == package.name);
            if is_part && (outer.selection == package.selection || outer.selection == Selection::default()) {
                continue;
            }
            outer.skipped.push(package.path.clone());
        }
        around.push(kept.len());
        kept.push(package);
    }
    kept
}
