//! Setuptools' settings in `setup.cfg`.

use std::collections::BTreeMap;

use configparser::ini::Ini;

use super::setuptools::{Packages, Setting, Setup};
use super::{EntryPoint, Offer, Search};

pub(super) fn read(text: &str) -> Setup {
    let mut file = Ini::new();
    file.set_multiline(true);
    if file.read(text.to_owned()).is_err() {
        return Setup { offer: Offer::UNKNOWN, ..Setup::default() };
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
    let section = |name: &str| {
        file.get_map_ref().get(name).map(|keys| {
            keys.iter()
                .map(|(key, value)| (key.clone(), value.clone().unwrap_or_default()))
                .collect::<BTreeMap<_, _>>()
        })
    };
    Setup {
        name: get("metadata", "name"),
        // `attr:` and `file:` say where the version is.
        version: get("metadata", "version").filter(|version| !version.contains(':')),
        offer: Offer {
            python: Setting::of(get("options", "python_requires")),
            extras: Setting::of(
                section("options.extras_require").map(|extras| extras.keys().cloned().collect()),
            ),
            entry_points: match get("options", "entry_points") {
                // `file: entry_points.cfg`
                Some(_) => Setting::Computed,
                None => Setting::of(section("options.entry_points").map(entry_points)),
            },
        },
        package_dir: Setting::of(package_dir),
        packages: Setting::of(packages),
        py_modules: Setting::of(get("options", "py_modules").as_deref().map(list)),
    }
}

fn entry_points(groups: BTreeMap<String, String>) -> Vec<EntryPoint> {
    groups.iter().flat_map(|(group, lines)| EntryPoint::all_in(group, lines)).collect()
}

fn list(value: &str) -> Vec<String> {
    value.split(['\n', ',']).map(str::trim).filter(|item| !item.is_empty()).map(str::to_owned).collect()
}
