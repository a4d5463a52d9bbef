//! Setuptools' settings, which mean the same in `pyproject.toml`, `setup.cfg` and `setup.py`.

use std::collections::BTreeMap;

use super::{Content, Offer, Search, join, tidy};

#[derive(Debug, Clone, Default)]
pub(super) struct Setup {
    pub name: Option<String>,
    pub version: Option<String>,
    pub offer: Offer,
    /// From a dotted name to its folder. The empty name stands for all the others.
    pub package_dir: Setting<BTreeMap<String, String>>,
    pub packages: Setting<Vec<Packages>>,
    pub py_modules: Setting<Vec<String>>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub enum Setting<T> {
    #[default]
    Absent,
    Stated(T),
    /// Only running the build would tell.
    Computed,
    /// It is computed, and `setup.cfg` states it too. Either may be what counts.
    Partly(T),
    /// `setup.py` never mentions it, but passes arguments that cannot be seen.
    Unmentioned,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Packages {
    Named(String),
    /// By `find_packages` or one of its equals.
    Found(Search),
}

impl<T> Setting<T> {
    pub fn of(value: Option<T>) -> Self {
        value.map_or(Self::Absent, Self::Stated)
    }

    pub(super) fn or(self, other: Self) -> Self {
        match (self, other) {
            (Self::Absent, other) | (Self::Unmentioned, other @ Self::Stated(_)) => other,
            (Self::Computed, Self::Stated(value)) => Self::Partly(value),
            (this, _) => this,
        }
    }

    pub fn is_known(&self) -> bool {
        matches!(self, Self::Absent | Self::Stated(_))
    }

    pub fn stated(&self) -> Option<&T> {
        if let Self::Stated(value) | Self::Partly(value) = self { Some(value) } else { None }
    }
}

impl Setup {
    pub fn or(self, other: Self) -> Self {
        Self {
            name: self.name.or(other.name),
            version: self.version.or(other.version),
            offer: self.offer.or(other.offer),
            package_dir: self.package_dir.or(other.package_dir),
            packages: self.packages.or(other.packages),
            py_modules: self.py_modules.or(other.py_modules),
        }
    }

    pub fn is_partial(&self) -> bool {
        !(self.package_dir.is_known() && self.packages.is_known() && self.py_modules.is_known())
    }

    pub fn contents(&self) -> Vec<Content> {
        let mut contents = Vec::new();
        for packages in self.packages.stated().into_iter().flatten() {
            contents.push(match packages {
                Packages::Named(name) => Content::At { path: self.path_of(name), name: dotted(name) },
                Packages::Found(search) if tidy(&search.folder).is_empty() => {
                    Content::Search(Search { folder: self.path_of(""), ..search.clone() })
                }
                Packages::Found(search) => Content::Search(search.clone()),
            });
        }
        for name in self.py_modules.stated().into_iter().flatten() {
            contents.push(Content::At { path: format!("{}.py", self.path_of(name)), name: dotted(name) });
        }
        // With no list to go by, setuptools takes all that is in the folders of `package_dir`.
        let has_list = matches!(self.packages, Setting::Stated(_))
            || (self.packages == Setting::Absent && self.py_modules.stated().is_some());
        for (name, folder) in self.package_dir.stated().into_iter().flatten() {
            if !name.is_empty() {
                contents.push(Content::At { path: tidy(folder), name: name.clone() });
            } else if !has_list {
                contents.push(Content::Search(Search::everything_in(folder)));
            }
        }
        contents
    }

    /// `None` where any package may be among them.
    pub fn listed_packages(&self) -> Option<Vec<String>> {
        let Setting::Stated(list) = &self.packages else { return None };
        if self.is_partial() {
            return None;
        }
        let mut patterns: Vec<_> =
            self.py_modules.stated().into_iter().flatten().map(|name| dotted(name)).collect();
        for packages in list {
            match packages {
                Packages::Named(name) => patterns.push(dotted(name)),
                Packages::Found(search) if search.include.is_empty() => return None,
                Packages::Found(search) => patterns.extend(search.include.iter().cloned()),
            }
        }
        // A package of stubs is known by the name of what it describes.
        Some(patterns.iter().map(|pattern| pattern.replace("-stubs", "")).collect())
    }

    /// The longest start of the name that `package_dir` has decides.
    fn path_of(&self, name: &str) -> String {
        let name = dotted(name);
        let parts: Vec<&str> = name.split('.').collect();
        for length in (0..=parts.len()).rev() {
            let (start, rest) = parts.split_at(length);
            if let Some(folder) = self.package_dir.stated().and_then(|folders| folders.get(&start.join(".")))
            {
                return join(folder, &rest.join("/"));
            }
        }
        parts.join("/")
    }
}

/// Setuptools takes `pkg/sub` for `pkg.sub`.
fn dotted(name: &str) -> String {
    tidy(name).replace('/', ".")
}
