//! The packages that a project's build settings name, as far as the tree has them.

use super::names::{self, Purpose};
use super::package::{Package, Selection, inside};
use super::{guess, linked};
use crate::config::build::{BuildSettings, Content, PROJECT_FILES, Search};
use crate::config::{GlobKind, Globs};
use crate::error::Result;
use crate::git::{Entry, Revision};

pub(super) fn packages(
    revision: &Revision<'_>,
    folder: &Entry,
    settings: &BuildSettings,
    contents: &[Content],
) -> Result<Vec<Package>> {
    let project = Shipped { revision, folder, settings };
    let mut found = Vec::new();
    for content in contents {
        match content {
            Content::At { path, name } => found.extend(project.at(path, name)?),
            Content::Named(name) => found.extend(project.named(name)?),
            Content::Search(search) => found.extend(project.search(search)?),
        }
    }
    for package in &mut found {
        package.selection.excluded_paths = project.excluded_paths(package)?;
    }
    Ok(found)
}

struct Shipped<'a> {
    revision: &'a Revision<'a>,
    /// The project's.
    folder: &'a Entry,
    settings: &'a BuildSettings,
}

impl Shipped<'_> {
    fn entry(&self, path: &str) -> Result<Option<Entry>> {
        self.revision.entry_behind_links(&format!("{}/{path}", self.folder.path))
    }

    fn is_the_project_s_name(&self, module: &str) -> bool {
        self.settings.name.as_deref().is_some_and(|project| names::is_named_like(project, module))
    }

    fn at(&self, path: &str, name: &str) -> Result<Option<Package>> {
        let name = name.trim_end_matches("-stubs");
        let top = name.split('.').next().unwrap_or(name);
        let project = self.settings.name.as_deref().unwrap_or_default();
        let is_offered = (Purpose::of(top) != Purpose::NeverOffered && !names::is_build_script(top))
            || names::is_the_product(project, self.folder, top);
        if !name.split('.').all(names::is_identifier) || !(is_offered || self.is_the_project_s_name(top)) {
            return Ok(None);
        }
        let Some(entry) = self.entry(path)? else { return Ok(None) };
        let package = Package::new(&entry.path, name);
        let has_modules = names::holds_python(self.revision, &entry)?
            || !linked::folders(self.revision, &package)?.is_empty();
        Ok(if has_modules { Some(package) } else { None })
    }

    fn named(&self, name: &str) -> Result<Option<Package>> {
        for name in [name.to_owned(), name.to_lowercase()] {
            let path = name.replace('.', "/");
            for path in
                [format!("{path}/"), format!("src/{path}"), format!("{path}.py"), format!("src/{path}.py")]
            {
                if let Some(package) = self.at(&path, &name)? {
                    return Ok(Some(package));
                }
            }
        }
        Ok(None)
    }

    fn search(&self, search: &Search) -> Result<Vec<Package>> {
        let Some(folder) = self.entry(&search.folder)? else { return Ok(Vec::new()) };
        let is_project_folder = folder.path == self.folder.path;
        let selection = Selection {
            include: globs(&search.include, GlobKind::Names),
            exclude: globs(&search.exclude, GlobKind::Names),
            excluded_paths: None,
        };
        // Beside the project file, every folder with a script in it would pass for a namespace package.
        // But whoever excludes some has looked at what is left.
        let takes_any_folder = is_project_folder && search.takes_namespaces && search.include.is_empty();
        if takes_any_folder && search.exclude.is_empty() {
            return guess::in_project_folder(self.revision, &folder, self.settings.name.as_deref());
        }
        let tops: Vec<&str> = search.include.iter().filter_map(|pattern| pattern.split('.').next()).collect();
        let included_tops = globs(&tops, GlobKind::Names);
        let mut found = Vec::new();
        for child in self.revision.list(&folder)? {
            let Some(name) = names::import_name(&child) else { continue };
            let is_spelled_out =
                tops.iter().any(|top| top.trim_end_matches('*') == name) || self.is_the_project_s_name(name);
            let is_tooling = is_project_folder && Purpose::of(name) == Purpose::Tooling && !is_spelled_out;
            let is_source_folder = takes_any_folder && names::SOURCE_FOLDERS.contains(&name);
            if is_tooling
                || is_source_folder
                || included_tops.as_ref().is_some_and(|tops| !tops.is_match(name))
            {
                continue;
            }
            let Some(package) = self.at(&format!("{}/{}", search.folder, child.name()), name)? else {
                continue;
            };
            if self.is_found_by(search, &package)? {
                found.push(Package { selection: selection.clone(), ..package });
            }
        }
        self.without_excluded(found)
    }

    fn is_found_by(&self, search: &Search, package: &Package) -> Result<bool> {
        let Some(folder) = self.revision.entry(&package.path)?.filter(Entry::is_folder) else {
            return Ok(search.takes_modules);
        };
        let children = self.revision.list(&folder)?;
        let is_another_project = children.iter().any(|child| PROJECT_FILES.contains(&child.name()));
        Ok(names::has_init(&children) || (search.takes_namespaces && !is_another_project))
    }

    /// Excluding a package leaves those inside it, which is how a namespace's own `__init__.py` is kept out.
    fn without_excluded(&self, packages: Vec<Package>) -> Result<Vec<Package>> {
        let mut kept = Vec::new();
        for package in packages {
            let is_excluded =
                |name: &str| package.selection.exclude.as_ref().is_some_and(|globs| globs.is_match(name));
            let mut ships_something = !is_excluded(&package.name);
            if !ships_something && let Some(folder) = self.revision.entry(&package.path)? {
                for inner in self.revision.list(&folder)?.iter().filter(|inner| inner.is_folder()) {
                    let name = format!("{}.{}", package.name, inner.name());
                    ships_something |= !is_excluded(&name) && names::holds_python(self.revision, inner)?;
                }
            }
            if ships_something {
                kept.push(package);
            }
        }
        Ok(kept)
    }

    fn excluded_paths(&self, package: &Package) -> Result<Option<Globs>> {
        let folder = globset::escape(&self.folder.path);
        let mut patterns = Vec::new();
        for pattern in &self.settings.excluded_paths {
            let (sign, pattern) = pattern.split_at(usize::from(pattern.starts_with('!')));
            // With nothing before it to take back, it would read as "all but this".
            if sign.is_empty() || !patterns.is_empty() {
                patterns.push(format!(
                    "{sign}{folder}/{}",
                    pattern.trim_start_matches("./").trim_start_matches('/')
                ));
            }
        }
        // A package that is the project's own folder has the project's tooling in it.
        if inside(&package.path, &self.folder.path).is_some() {
            let is_tooling = |child: &&Entry| match names::module_stem(child.name()) {
                Some(module) => module != "__init__" && names::is_build_script(module),
                None => child.is_folder() && Purpose::of(child.name()) == Purpose::NeverOffered,
            };
            let children = self.revision.list(self.folder)?;
            patterns.extend(children.iter().filter(is_tooling).map(|child| globset::escape(&child.path)));
        }
        Ok(globs(&patterns, GlobKind::Paths))
    }
}

/// `None` for no patterns, and for invalid ones. Either way more modules count, never fewer.
fn globs(patterns: &[impl AsRef<str>], kind: GlobKind) -> Option<Globs> {
    let is_negated = patterns.first()?.as_ref().starts_with('!');
    if is_negated { None } else { Globs::new(patterns, kind).ok() }
}
