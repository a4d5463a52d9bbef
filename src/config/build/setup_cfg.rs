//! Setuptools' settings in `setup.cfg`.

use configparser::ini::Ini;

use super::Search;
use super::setuptools::{Packages, Setting, Setup};

pub(super) fn read(text: &str) -> Setup {
    let mut file = Ini::new();
    file.set_multiline(true);
    if file.read(text.to_owned()).is_err() {
        return Setup::default();
    }
    let get = |section: &str, key: &str| {
        file.get(section, key).or_else(|| file.get(section, &key.replace('_', "-")))
    };
    let find = |key: &str| list(&get("options.packages.find", key).unwrap_or_default());
    let search = |takes_namespaces| {
        vec![Packages::Found(Search {
            folder: find("where").into_iter().next().unwrap_or_default(),
            include: find("include"),
            exclude: find("exclude"),
            takes_namespaces,
            takes_modules: false,
        })]
    };
    let packages = get("options", "packages").map(|value| match value.trim() {
        "find:" => search(false),
        "find_namespace:" => search(true),
        names => list(names).into_iter().map(Packages::Named).collect(),
    });
    let package_dir = get("options", "package_dir").map(|value| {
        let pair = |item: &String| {
            item.split_once('=').map(|(name, folder)| (name.trim().to_owned(), folder.trim().to_owned()))
        };
        list(&value).iter().filter_map(pair).collect()
    });
    Setup {
        name: get("metadata", "name"),
        // `attr:` and `file:` say where the version is.
        version: get("metadata", "version").filter(|version| !version.contains(':')),
        requires_python: get("options", "python_requires"),
        package_dir: Setting::of(package_dir),
        packages: Setting::of(packages),
        py_modules: Setting::of(get("options", "py_modules").as_deref().map(list)),
    }
}

fn list(value: &str) -> Vec<String> {
    value.split(['\n', ',']).map(str::trim).filter(|item| !item.is_empty()).map(str::to_owned).collect()
}
