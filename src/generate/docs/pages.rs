//! Lays out a package's names as files, so that no two collide and none is left behind.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::package::{Item, Module};
use super::rst::{self, BANNER, ClassOptions};
use crate::error::{Context, Result};
use crate::files;
use crate::generate::plan::{Plan, as_text};

/// Page names that mean something to Sphinx.
const RESERVED: [&str; 5] = ["index", "self", "genindex", "modindex", "search"];

pub(super) struct Pages {
    plan: Plan,
    options: Vec<ClassOptions>,
    labels: Names,
    paths: HashSet<PathBuf>,
}

/// Hands out names that differ in more than case, as Sphinx's labels and many disks need.
#[derive(Default)]
struct Names(HashMap<String, usize>);

impl Names {
    /// No Python name has a hyphen, so the numbered ones are free.
    fn unique(&mut self, name: &str) -> String {
        match self.0.entry(name.to_lowercase()).and_modify(|count| *count += 1).or_insert(1) {
            1 => name.to_owned(),
            count => format!("{name}-{count}"),
        }
    }
}

/// An item's text, and the name of its file.
struct Entry {
    name: String,
    stem: String,
    text: String,
}

impl Pages {
    pub fn new(plan: Plan, options: Vec<ClassOptions>) -> Self {
        Self { plan, options, labels: Names::default(), paths: HashSet::new() }
    }

    /// Whether no item has been documented.
    pub fn is_empty(&self) -> bool {
        self.labels.0.is_empty()
    }

    pub fn into_plan(self) -> Plan {
        self.plan
    }

    /// A section with no name has no heading.
    pub fn one_page(&mut self, title: &str, sections: Vec<(&str, Module)>, path: PathBuf) {
        let mut page = rst::title(title);
        for (name, module) in sections {
            page.extend((!name.is_empty()).then(|| rst::heading(name, '=')));
            page.extend(self.entries(module, &[]).into_iter().map(|entry| entry.text));
        }
        self.put(path, &page);
    }

    pub fn page_per_name(&mut self, module: Module, folder: &Path, sweep: bool) -> Result<()> {
        let name = module.name.clone();
        for entry in self.entries(module, &[]) {
            self.put(folder.join(entry.stem + ".rst"), &entry.text);
        }
        if sweep { self.sweep(folder, &name, false) } else { Ok(()) }
    }

    /// A folder per module, each with an index page.
    pub fn whole_package(&mut self, root: &str, modules: Vec<Module>, output: &Path) -> Result<()> {
        let mut tree = Tree::default();
        for module in
            modules.into_iter().filter(|module| !module.items.is_empty() || !module.warnings.is_empty())
        {
            let parts = module.name[root.len()..].split('.').skip(1);
            let node = parts.fold(&mut tree, |tree, part| tree.children.entry(part.to_owned()).or_default());
            node.module = Some(module);
        }
        self.folder(root, tree, output);
        self.sweep(output, root, true)
    }

    /// Tells whether there was anything to document.
    fn folder(&mut self, name: &str, tree: Tree, folder: &Path) -> bool {
        let entries = tree.module.map(|module| self.entries(module, &RESERVED)).unwrap_or_default();
        let (mut listed, mut folders) = (Vec::new(), Names::default());
        for (child, tree) in tree.children.into_iter().rev() {
            let stem = folders.unique(&child);
            if self.folder(&format!("{name}.{child}"), tree, &folder.join(&stem)) {
                listed.push(format!("{stem}/index"));
            }
        }
        listed.reverse();
        for entry in entries {
            self.put(folder.join(format!("{}.rst", entry.stem)), &entry.text);
            listed.push(entry.stem);
        }
        let any = !listed.is_empty();
        if any {
            self.put(folder.join("index.rst"), &(rst::title(name) + &rst::toctree(listed.into_iter())));
        }
        any
    }

    /// In order of their names, whatever the case.
    fn entries(&mut self, module: Module, reserved: &[&str]) -> Vec<Entry> {
        let Module { name: module, items, warnings } = module;
        self.plan.warnings.extend(warnings);
        let mut stems = Names(reserved.iter().map(|&name| (name.to_owned(), 1)).collect());
        let scope = module.split_once('.').map_or(&*module, |(_, inner)| inner).replace('.', "_");
        // Of `conv` and `Conv` the first keeps its name, in whichever order they are listed.
        let mut items: Vec<_> = items.into_iter().enumerate().collect();
        items.sort_by(|(_, a), (_, b)| b.name.cmp(&a.name));
        items.dedup_by(|(_, a), (_, b)| a.name == b.name);
        let entry = |(index, Item { name, kind })| {
            let label = self.labels.unique(&format!("api_{scope}_{name}"));
            let text = rst::item(&label, &module, &name, kind, &self.options);
            (index, Entry { stem: stems.unique(&name), name, text })
        };
        let mut entries: Vec<_> = items.into_iter().map(entry).collect();
        entries.sort_by_cached_key(|(index, entry)| (entry.name.to_lowercase(), *index));
        entries.into_iter().map(|(_, entry)| entry).collect()
    }

    fn put(&mut self, path: PathBuf, text: &str) {
        self.paths.insert(path.clone());
        self.plan.put(Some(path), format!("{BANNER}{text}"));
    }

    /// Marks as stale the pages that an earlier run wrote here for `module`. The banner is not enough to
    /// tell: pages of other packages and modules may share the folder.
    fn sweep(&mut self, folder: &Path, module: &str, whole_package: bool) -> Result<()> {
        if !folder.is_dir() {
            return Ok(());
        }
        let cannot = || format!("cannot list {}", folder.display());
        for entry in std::fs::read_dir(folder).context(cannot)? {
            let entry = entry.context(cannot)?;
            let (path, kind) = (entry.path(), entry.file_type().context(cannot)?);
            let name = entry.file_name().to_string_lossy().into_owned();
            if kind.is_dir() && whole_package {
                self.sweep(&path, &format!("{module}.{}", name.split('-').next().unwrap_or_default()), true)?;
            } else if kind.is_file() && name.ends_with(".rst") && !self.paths.contains(&path) {
                let written_for = files::current(&path)?.and_then(|page| rst::module_of(&as_text(&page)?));
                if written_for.as_deref() == Some(module) && (whole_package || name != "index.rst") {
                    self.plan.remove(path);
                }
            }
        }
        Ok(())
    }
}

#[derive(Default)]
struct Tree {
    module: Option<Module>,
    children: BTreeMap<String, Tree>,
}
