//! Which module a file is, from its path alone.

use crate::config::layout::{self, Package};
use crate::config::preset;
use crate::git::Entry;
use crate::surface::api::parent;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) struct Location {
    pub module: String,
    pub is_package: bool,
    pub is_stub: bool,
}

impl Location {
    /// `None` for a file that is no module of `package`.
    pub fn of(package: &Package, entry: &Entry) -> Option<Self> {
        let is_stub = entry.path.ends_with(".pyi");
        let rest = package.inner_path(&entry.path)?;
        if rest.is_empty() {
            return Some(Self { module: package.name.clone(), is_package: false, is_stub });
        }
        if is_stub
            && preset::PADDLE_GENERATED
                .iter()
                .any(|generated| format!("{}/{rest}", package.name).starts_with(generated))
        {
            return None;
        }
        let mut folders = rest.split('/');
        let file = folders.next_back()?;
        // A link or a submodule without an ending may be a package, which is never looked into.
        let stem =
            layout::module_stem(file).or((!entry.is_file() && may_hold_modules(file)).then_some(file))?;
        if !folders.clone().all(may_hold_modules) {
            return None;
        }
        let is_package = stem == "__init__" || stem == file;
        let mut module = String::with_capacity(package.name.len() + rest.len()) + &package.name;
        module.extend(folders.chain((stem != "__init__").then_some(stem)).flat_map(|part| [".", part]));
        Some(Self { module, is_package, is_stub })
    }

    /// Whether the package's build ships this file.
    pub fn is_shipped(&self, package: &Package, entry: &Entry) -> bool {
        let is_own_package = self.is_package || entry.path == package.path;
        package.ships(&entry.path, if is_own_package { &self.module } else { parent(&self.module) })
    }
}

pub(super) fn may_hold_modules(folder: &str) -> bool {
    layout::is_identifier(folder) && !matches!(folder, "tests" | "__pycache__")
}

pub(super) fn is_private(module: &str) -> bool {
    module.split('.').any(|part| part.starts_with('_'))
}

/// The name of the module that a file is, if `package` ships it and it is no test or example.
pub fn gated_module(package: &Package, entry: &Entry) -> Option<String> {
    let location = Location::of(package, entry)?;
    let is_gated =
        entry.is_file() && location.is_shipped(package, entry) && !is_for_developers(&location.module);
    if is_gated { Some(location.module) } else { None }
}

/// Whether callers are meant to import this module.
pub(super) fn is_public(module: &str) -> bool {
    !is_private(module) && !is_for_developers(module)
}

/// `pkg.test_io` is; `django.test` is not.
fn is_for_developers(module: &str) -> bool {
    module.split('.').skip(1).any(|part| {
        let is_test = part.starts_with("test_")
            && !["test_util", "test_helper", "test_client"].iter().any(|shipped| part.starts_with(shipped));
        is_test || part.ends_with("_test") || matches!(part, "tests" | "conftest" | "examples" | "benchmarks")
    })
}

pub(super) fn root(module: &str) -> &str {
    module.split('.').next().unwrap_or(module)
}

/// In Paddle only `__all__` is public, and part of the API is put together at run time.
pub fn is_paddle(name: &str) -> bool {
    root(name) == preset::PADDLE_PACKAGE
}
