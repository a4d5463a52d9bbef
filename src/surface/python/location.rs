//! Which module a file is, from its path alone.

use crate::config::layout::{self, Package};
use crate::config::preset;
use crate::git::Entry;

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
        let rest = entry.path.strip_prefix(&package.path)?;
        if rest.is_empty() {
            return Some(Self { module: package.name.clone(), is_package: false, is_stub });
        }
        if is_stub
            && preset::PADDLE_GENERATED
                .iter()
                .any(|generated| format!("{}{rest}", package.name).starts_with(generated))
        {
            return None;
        }
        let mut folders = rest.strip_prefix('/').or(package.path.is_empty().then_some(rest))?.split('/');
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
}

pub(super) fn may_hold_modules(folder: &str) -> bool {
    layout::is_identifier(folder) && !matches!(folder, "tests" | "__pycache__")
}

pub(super) fn is_private(module: &str) -> bool {
    module.split('.').any(|part| part.starts_with('_'))
}

/// Whether callers are meant to import this module. `django.test` is; `pkg.test_io` is not.
pub(super) fn is_public(module: &str) -> bool {
    let is_for_developers = |part: &str| {
        let is_test = part.starts_with("test_")
            && !["test_util", "test_helper", "test_client"].iter().any(|shipped| part.starts_with(shipped));
        is_test || part.ends_with("_test") || matches!(part, "tests" | "conftest" | "examples" | "benchmarks")
    };
    !is_private(module) && !module.split('.').skip(1).any(is_for_developers)
}

pub(super) fn root(module: &str) -> &str {
    module.split('.').next().unwrap_or(module)
}

/// In Paddle only `__all__` is public, and part of the API is put together at run time.
pub fn is_paddle(name: &str) -> bool {
    root(name) == preset::PADDLE_PACKAGE
}
