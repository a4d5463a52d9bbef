//! Which module a file is, and whether callers are meant to import it, from its path alone.

use crate::config::layout::{self, Package};
use crate::git::Entry;
use crate::surface::api::parent;
use crate::surface::python::summary::Location;

/// `None` for a file that is no module of `package`.
pub(super) fn of(package: &Package, path: &str, is_file: bool) -> Option<Location> {
    let is_stub = path.ends_with(".pyi");
    let rest = package.inner_path(path)?;
    if rest.is_empty() {
        return Some(Location { module: package.name.as_str().into(), is_package: false, is_stub });
    }
    let mut folders = rest.split('/');
    let file = folders.next_back()?;
    // A submodule or a broken link without an ending may be a package.
    let stem = match layout::module_stem(file) {
        Some(stem) => stem,
        None if !is_file && may_hold_modules(file) => file,
        None => return None,
    };
    if !folders.clone().all(may_hold_modules) {
        return None;
    }
    let mut module = package.name.clone();
    for part in folders.chain([stem]).filter(|part| *part != "__init__") {
        module.extend([".", part]);
    }
    Some(Location { module: module.into(), is_package: stem == "__init__" || stem == file, is_stub })
}

/// Whether `package` has this file, and its build ships it.
pub(super) fn is_shipped(package: &Package, path: &str, location: &Location) -> bool {
    let is_own_package = location.is_package || path == package.path;
    package.inner_path(path).is_some()
        && package.ships(path, if is_own_package { &location.module } else { parent(&location.module) })
}

/// The name of the module that a file is, if `package` ships it and it is no test or example.
pub fn gated_module(package: &Package, entry: &Entry) -> Option<String> {
    let location = of(package, &entry.path, true)?;
    let is_gated = is_shipped(package, &entry.path, &location) && !is_for_developers(&location.module);
    if is_gated { Some(location.module.to_string()) } else { None }
}

pub(super) fn may_hold_modules(folder: &str) -> bool {
    layout::is_identifier(folder) && !matches!(folder, "tests" | "__pycache__")
}

pub fn is_private(module: &str) -> bool {
    module.split('.').any(|part| part.starts_with('_'))
}

/// `pkg.test_io` is; `django.test` is not.
pub fn is_for_developers(module: &str) -> bool {
    module.split('.').skip(1).any(|part| {
        let is_test = part.starts_with("test_")
            && !["test_util", "test_helper", "test_client"].iter().any(|shipped| part.starts_with(shipped));
        is_test || matches!(part, "tests" | "conftest" | "examples" | "benchmarks")
    })
}
