//! Sphinx stubs for a Python package, made without importing it.

mod package;
mod pages;
mod rst;

use std::collections::HashSet;
use std::path::PathBuf;

pub use rst::ClassOptions;

use super::plan::{Plan, as_text};
use crate::config::layout::is_identifier;
use crate::error::{Error, Result};
use crate::sources::Folder;
use package::Package;
use pages::Pages;

#[derive(Debug, Clone)]
pub struct Request {
    /// The package's folder.
    pub package: PathBuf,
    /// A folder, or a file for a module on one page.
    pub output: PathBuf,
    /// Without one, the whole package is documented.
    pub selection: Option<Selection>,
    pub class_options: Vec<ClassOptions>,
}

/// One module. A name that is not given is empty.
#[derive(Debug, Clone)]
pub struct Selection {
    /// The module under the package in which `name` and `prefix` are.
    pub parent: String,
    pub name: String,
    /// The module to document the names under, if not their own.
    pub prefix: String,
    /// To document in place of the module's own names.
    pub submodules: Vec<String>,
    pub page_per_name: bool,
}

pub fn plan(request: &Request) -> Result<Plan> {
    let _span = tracing::info_span!("docs").entered();
    let folder = Folder::open(&request.package)?;
    let package = Package::read(&folder, &request.package)?;
    let options = request.class_options.iter().cloned().chain(ClassOptions::built_in(&package.name));
    let plan = Plan::new(|bytes| as_text(bytes).filter(|text| text.starts_with(rst::BANNER)));
    let mut pages = Pages::new(plan, options.collect());
    match &request.selection {
        Some(selection) => selected(&package, selection, request.output.clone(), &mut pages)?,
        None => pages.whole_package(&package.name, package.public_modules()?, &request.output)?,
    }
    if pages.is_empty() {
        let error = Error::new("there is no public function or class to document");
        return Err(error.in_file(request.package.display().to_string()).help("list them in `__all__`"));
    }
    Ok(pages.into_plan())
}

fn selected(package: &Package<'_>, selection: &Selection, output: PathBuf, pages: &mut Pages) -> Result<()> {
    let join =
        |parts: &[&str]| parts.iter().copied().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(".");
    let Selection { parent, name, prefix, submodules, page_per_name } = selection;
    let root = package.name.as_str();
    let parent = if parent == root && package.module(&join(&[root, root])).is_err() { "" } else { parent };
    let module = join(&[root, parent, name]);
    let prefix = if prefix.is_empty() { module.clone() } else { join(&[root, parent, prefix]) };
    if !prefix.split('.').all(is_identifier) {
        return Err(Error::new(format!("`{prefix}` is not a module's name")));
    }

    let own = package.module(&module)?;
    let own_names: HashSet<_> = own.items.iter().map(|item| item.name.as_str()).collect();
    let mut sections = Vec::new();
    for submodule in submodules {
        let mut section = package.module(&join(&[&module, submodule]))?;
        // Sphinx must be able to import each name from where it is documented.
        let passed_on = section.items.iter().all(|item| own_names.contains(&*item.name));
        section.name = if passed_on { prefix.clone() } else { section.name };
        sections.push((submodule.as_str(), section));
    }
    if submodules.is_empty() {
        sections.push(("", package::Module { name: prefix.clone(), ..own }));
    }

    if *page_per_name {
        for (submodule, section) in sections {
            // Several modules may share a prefix and a folder, and then none can tell what is stale.
            let sweep = prefix == module;
            pages.page_per_name(section, &output.join(submodule), sweep)?;
        }
    } else {
        let title =
            [prefix.as_str(), root].iter().find_map(|outer| module.strip_prefix(&format!("{outer}.")));
        pages.one_page(title.unwrap_or(&module), sections, output);
    }
    Ok(())
}
