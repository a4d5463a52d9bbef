//! The plugins in `mkdocs.yml` that generate API pages, or widen those that are written.

use super::{document, is_false, option};
use crate::error::Result;
use crate::pages::generators;
use crate::pages::outline::{Outline, Reference};
use crate::yaml::{File, Node};

pub fn parse(text: &str) -> Result<Outline> {
    let file = File::new("", text);
    let config = document(&file)?;
    let plugins = plugins(&config);
    // A file that inherits from another may get mkdocstrings from there.
    let has_mkdocstrings = config.value("INHERIT").is_some()
        || plugins.iter().any(|(name, _)| name.scalar() == Some("mkdocstrings"));
    let mut outline = Outline::default();
    for (name, settings) in plugins {
        let line = file.lines.span(name.range.clone()).line;
        let found = match name.scalar().unwrap_or_default().trim_start_matches("mkdocs-") {
            "mkdocstrings" => {
                outline.shows_submodules |= shows_submodules(settings);
                continue;
            }
            "gen-files" if has_mkdocstrings => Vec::new(),
            "api-autonav" => folders(settings.value("modules"), line),
            "autoapi" => folders(settings.value("autoapi_dir"), line),
            "mkapi" => config.value("nav").map(|nav| mkapi_packages(nav, line)).unwrap_or_default(),
            "apidoc" | "autodocs" | "mktheapidocs" | "pdoc" => Vec::new(),
            _ => continue,
        };
        if found.is_empty() {
            outline.references.push(generators::every_package(line));
        }
        outline.references.extend(found);
    }
    Ok(outline)
}

/// Each plugin's name and settings. `plugins` is a mapping, or a list of names and mappings.
fn plugins<'n, 'a>(config: &'n Node<'a>) -> Vec<(&'n Node<'a>, &'n Node<'a>)> {
    let Some(plugins) = config.value("plugins") else { return Vec::new() };
    let mut found: Vec<_> = plugins.entries().collect();
    for plugin in plugins.items() {
        if plugin.scalar().is_some() {
            // A bare name has no entries, and so serves as empty settings.
            found.push((plugin, plugin));
        }
        found.extend(plugin.entries());
    }
    found
}

fn shows_submodules(settings: &Node<'_>) -> bool {
    let handlers = settings.value("handlers").into_iter().flat_map(Node::entries);
    handlers.filter_map(|(_, handler)| option(handler, "show_submodules")).any(|shown| !is_false(shown))
}

fn folders(setting: Option<&Node<'_>>, line: u32) -> Vec<Reference> {
    let nodes = setting.into_iter().flat_map(|setting| setting.items().iter().chain([setting]));
    nodes.filter_map(Node::scalar).map(|path| generators::folder(path, line)).collect()
}

/// MkAPI's packages are in the navigation, as `$api/acme.***`.
fn mkapi_packages(nav: &Node<'_>, line: u32) -> Vec<Reference> {
    if let Some(page) = nav.scalar()
        && page.starts_with(['$', '<'])
    {
        let name = page.rsplit('/').next().unwrap_or_default().trim_end_matches(['*', '.']);
        return vec![generators::package(name, line)];
    }
    let children = nav.items().iter().chain(nav.entries().map(|(_, value)| value));
    children.flat_map(|child| mkapi_packages(child, line)).collect()
}
