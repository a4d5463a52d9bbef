//! `pyproject.toml`, and the table that each build backend has in it.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use toml::{Table, Value};

use super::setuptools::{Packages, Setting, Setup};
use super::{BuildSettings, Content, EntryPoint, Offer, PythonVersion, Search, join, module_name, tidy};

pub(super) struct Pyproject {
    top: Value,
    is_valid: bool,
}

/// A value that may be missing, so that a path through tables needs no check at each step.
#[derive(Clone, Copy)]
struct Node<'a>(Option<&'a Value>);

/// What one backend's table says.
#[derive(Default)]
struct Wheel {
    contents: Vec<Content>,
    additions: Vec<Content>,
    excluded_paths: Vec<String>,
}

struct Backend {
    /// How `build-backend` starts.
    module: &'static str,
    /// Reads its table, given `[tool]`.
    read: fn(Node<'_>) -> Wheel,
    /// Whether, with no settings, it ships the package that is named like the project and nothing else.
    ships_the_namesake: bool,
}

const BACKENDS: [Backend; 7] = [
    Backend { module: "hatchling", read: hatch, ships_the_namesake: true },
    Backend { module: "flit", read: flit, ships_the_namesake: true },
    Backend { module: "poetry", read: poetry, ships_the_namesake: true },
    Backend { module: "pdm", read: pdm, ships_the_namesake: false },
    Backend { module: "maturin", read: maturin, ships_the_namesake: false },
    Backend { module: "uv_build", read: uv, ships_the_namesake: true },
    Backend { module: "scikit_build_core.build", read: scikit_build, ships_the_namesake: false },
];

impl Pyproject {
    /// Each table of `hatch.toml` takes the place of its namesake under `[tool.hatch]`.
    pub fn parse(text: &str, hatch_file: &str) -> Self {
        let parsed = text.parse::<Table>();
        let (is_valid, mut top) = (parsed.is_ok(), parsed.unwrap_or_default());
        if let Some(hatch) = table_in(&mut top, "tool").and_then(|tool| table_in(tool, "hatch")) {
            hatch.extend(hatch_file.parse::<Table>().unwrap_or_default());
        }
        Self { top: Value::Table(top), is_valid }
    }

    fn get(&self, path: &str) -> Node<'_> {
        Node(Some(&self.top)).get(path)
    }

    pub fn setuptools(&self) -> Setup {
        let table = self.get("tool.setuptools");
        let find = table.get("packages.find");
        let search = |folder: String| {
            Packages::Found(Search {
                folder,
                include: find.get("include").texts(),
                exclude: find.get("exclude").texts(),
                takes_namespaces: find.get("namespaces").flag() != Some(false),
                takes_modules: false,
            })
        };
        let packages = match (find.exists(), find.get("where").texts()) {
            (false, _) => table.get("packages").texts().into_iter().map(Packages::Named).collect(),
            (true, folders) if folders.is_empty() => vec![search(String::new())],
            (true, folders) => folders.into_iter().map(search).collect(),
        };
        let either =
            |key: &str| self.get("project").get(key).text().or(self.get("tool.poetry").get(key).text());
        Setup {
            name: either("name").map(str::to_owned),
            version: either("version").map(str::to_owned),
            offer: Offer::default(),
            package_dir: Setting::of(table.get("package-dir").0.map(|_| table.get("package-dir").pairs())),
            packages: Setting::of(table.get("packages").0.map(|_| packages)),
            py_modules: Setting::of(table.get("py-modules").0.map(|_| table.get("py-modules").texts())),
        }
    }

    /// What `[project]` or Poetry's table states. A key under `dynamic` is computed.
    fn offer(&self) -> Offer {
        if !self.is_valid {
            return Offer::UNKNOWN;
        }
        let (project, poetry) = (self.get("project"), self.get("tool.poetry"));
        let dynamic = project.get("dynamic").texts();
        fn setting<T>(stated: Option<T>, is_dynamic: bool) -> Setting<T> {
            match (stated, is_dynamic) {
                (None, true) => Setting::Computed,
                (stated, _) => Setting::of(stated),
            }
        }
        let is_dynamic = |keys: &[&str]| keys.iter().any(|key| dynamic.iter().any(|listed| listed == key));
        let python = project.get("requires-python").or(poetry.get("dependencies.python")).text();
        let extras = project
            .get("optional-dependencies")
            .or(poetry.get("extras"))
            .or(self.get("tool.setuptools.dynamic.optional-dependencies"));
        let commands = [project.get("scripts"), project.get("gui-scripts"), poetry.get("scripts")]
            .map(|table| ("console_scripts", table));
        let plugins =
            [project.get("entry-points"), poetry.get("plugins")].into_iter().flat_map(Node::entries);
        let points = commands
            .into_iter()
            .chain(plugins)
            .flat_map(|(group, table)| table.entries().map(move |(name, _)| EntryPoint::new(group, name)));
        let points: Vec<_> = points.collect();
        let has_dynamic_points = is_dynamic(&["scripts", "gui-scripts", "entry-points"]);
        Offer {
            python: setting(python.map(str::to_owned), is_dynamic(&["requires-python"])),
            extras: setting(
                extras.0.map(|_| extras.entries().map(|(name, _)| name.to_owned()).collect()),
                is_dynamic(&["optional-dependencies"]),
            ),
            entry_points: match points.is_empty() {
                false if has_dynamic_points => Setting::Partly(points),
                is_empty => setting(Some(points).filter(|_| !is_empty), has_dynamic_points),
            },
        }
    }

    /// `setup` holds setuptools' settings from all three files.
    pub fn settings(&self, setup: &Setup) -> BuildSettings {
        let stated = self.get("build-system.build-backend").text().unwrap_or_default();
        let is_setuptools = stated.starts_with("setuptools");
        let mut wheel = Wheel::default();
        let (mut is_partial, mut listed_packages) = (false, None);
        let is_explicit;
        // The tables of other backends may be left over. But a backend that is not known here may wrap any of them.
        if let Some(backend) = BACKENDS.iter().find(|backend| stated.starts_with(backend.module)) {
            wheel = (backend.read)(self.get("tool"));
            is_explicit = !wheel.contents.is_empty();
            if wheel.contents.is_empty() && backend.ships_the_namesake {
                wheel.contents.extend(setup.name.iter().map(|name| Content::Named(module_name(name))));
            }
        } else {
            (wheel.contents, is_partial) = (setup.contents(), setup.is_partial());
            listed_packages = setup.listed_packages();
            for backend in BACKENDS.iter().filter(|_| !is_setuptools) {
                let Wheel { contents, additions, .. } = (backend.read)(self.get("tool"));
                if !contents.is_empty() {
                    listed_packages = None;
                }
                wheel.contents.extend(contents);
                wheel.additions.extend(additions);
            }
            is_explicit = !wheel.contents.is_empty() && !is_partial;
        }
        if wheel.contents.is_empty() && (is_setuptools || stated.starts_with("pdm")) {
            wheel.contents.push(Content::Search(Search::everything_in("src")));
        }
        let opt_outs = ["tool.uv.package", "tool.poetry.package-mode", "tool.pdm.distribution"];
        let offer = self.offer().completed_by(setup.offer.clone());
        BuildSettings {
            name: setup.name.clone(),
            version: setup.version.clone(),
            oldest_python: offer
                .python
                .stated()
                .map(|python| PythonVersion::oldest_of(python).minor_of_three()),
            offer,
            contents: wheel.contents,
            additions: wheel.additions,
            is_partial,
            is_explicit,
            listed_packages,
            excluded_paths: wheel.excluded_paths,
            members: self.get("tool.uv.workspace.members").texts(),
            is_virtual: opt_outs.iter().any(|key| self.get(key).flag() == Some(false)),
            has_build_system: self.get("build-system").exists(),
            extensions: self.extensions(),
        }
    }

    pub fn uses_maturin(&self) -> bool {
        self.get("tool.maturin").exists() || self.get("build-system.build-backend").text() == Some("maturin")
    }

    fn extensions(&self) -> Vec<String> {
        let rust = self.get("tool.setuptools-rust.ext-modules").items().map(|module| module.get("target"));
        let others = self.get("tool.setuptools.ext-modules").items().map(|module| module.get("name"));
        rust.chain(others).chain([self.get("tool.maturin.module-name")]).flat_map(Node::texts).collect()
    }
}

fn hatch(tool: Node<'_>) -> Wheel {
    let get = |key: &str| tool.get("hatch.build.targets.wheel").get(key).or(tool.get("hatch.build").get(key));
    // Each folder that is taken off the start of a path, with what is put in its place.
    let mut rewrites = get("sources").pairs();
    rewrites.extend(get("sources").texts().into_iter().map(|folder| (folder, String::new())));
    let mut contents: Vec<_> = get("packages").texts().iter().map(|path| under_own_name(path)).collect();
    let content = |pattern: &String| {
        let path = fixed_start(pattern);
        let rewritten = rewrites.iter().find_map(|(from, to)| Some(join(to, within(&path, from)?)));
        matched_by(pattern, &path, rewritten.as_deref().unwrap_or(&path))
    };
    contents.extend(get("only-include").texts().iter().chain(&get("include").texts()).flat_map(content));
    if contents.is_empty() {
        contents.extend(rewrites.iter().map(|(from, to)| installed_as(from, to)));
    }

    let mut excluded_paths: Vec<_> = get("exclude").texts().iter().map(|line| of_gitignore(line)).collect();
    let mut artifacts = get("artifacts").texts();
    artifacts.retain(|line| !line.starts_with('!'));
    excluded_paths.extend(artifacts.iter().flat_map(|line| taken_back(&of_gitignore(line))));
    let mut additions = Vec::new();
    // Otherwise Hatch looks for artifacts only in the folders that it ships.
    if get("include").exists() && !get("packages").exists() && !get("only-include").exists() {
        additions.extend(artifacts.iter().flat_map(content));
    }
    for (from, to) in get("force-include").pairs() {
        additions.push(installed_as(&from, &to));
        excluded_paths.extend(taken_back(&globset::escape(&tidy(&from))));
    }
    Wheel { contents, additions, excluded_paths }
}

fn flit(tool: Node<'_>) -> Wheel {
    let name = tool.get("flit.module.name").or(tool.get("flit.metadata.module")).text();
    Wheel { contents: Vec::from_iter(name.map(|name| Content::Named(name.to_owned()))), ..Wheel::default() }
}

fn poetry(tool: Node<'_>) -> Wheel {
    let content = |package: Node<'_>| {
        if !may_be_for_wheel(package) {
            return None;
        }
        let pattern = package.get("include").text()?;
        let path = fixed_start(pattern);
        let under = |key| join(package.get(key).text().unwrap_or_default(), &path);
        Some(matched_by(pattern, &under("from"), &under("to")))
    };
    let mut wheel = Wheel {
        contents: tool.get("poetry.packages").items().filter_map(content).flatten().collect(),
        additions: Vec::new(),
        excluded_paths: tool.get("poetry.exclude").texts(),
    };
    for item in tool.get("poetry.include").items().filter(|item| may_be_for_wheel(*item)) {
        let Some(pattern) = item.get("path").or(item).text() else { continue };
        wheel.excluded_paths.extend(taken_back(pattern));
        // With no format, what is outside the packages is for the source distribution.
        if item.get("format").exists() {
            let path = fixed_start(pattern);
            wheel.additions.extend(matched_by(pattern, &path, within(&path, "src").unwrap_or(&path)));
        }
    }
    wheel
}

fn may_be_for_wheel(item: Node<'_>) -> bool {
    let formats = item.get("format").texts();
    formats.is_empty() || formats.iter().any(|format| format == "wheel")
}

fn pdm(tool: Node<'_>) -> Wheel {
    let table = tool.get("pdm.build").or(tool.get("pdm"));
    let folder = table.get("package-dir").text();
    let content = |pattern: &String| {
        let path = fixed_start(pattern);
        matched_by(pattern, &path, within(&path, folder.unwrap_or("src")).unwrap_or(&path))
    };
    let mut contents: Vec<_> = table.get("includes").texts().iter().flat_map(content).collect();
    if contents.is_empty() {
        contents.extend(folder.map(|folder| installed_as(folder, "")));
    }
    // Of two patterns that match a file, the more particular decides, and in a tie the one that excludes.
    let mut patterns = Vec::new();
    for pattern in table.get("includes").texts() {
        patterns.extend(taken_back(&pattern).map(|glob| (particularity(&pattern), glob)));
    }
    for pattern in [table.get("excludes").texts(), table.get("source-includes").texts()].concat() {
        patterns.push((particularity(&pattern), pattern));
    }
    patterns.sort_by_key(|(particularity, _)| *particularity);
    Wheel {
        contents,
        excluded_paths: patterns.into_iter().map(|(_, glob)| glob).collect(),
        ..Wheel::default()
    }
}

/// To PDM, a glob with more parts is more particular, and then one with fewer wildcards.
fn particularity(glob: &str) -> (usize, Reverse<usize>) {
    let glob = tidy(glob);
    (glob.split('/').count(), Reverse(glob.matches(['*', '?', '[']).count()))
}

fn maturin(tool: Node<'_>) -> Wheel {
    let folder = tool.get("maturin.python-source").text();
    let excluded = tool.get("maturin.exclude").items().filter_map(|item| match item.get("format").texts() {
        formats if formats.iter().any(|format| format == "wheel") => item.get("path").text(),
        _ => item.text(),
    });
    let search = |folder| Content::Search(Search { takes_modules: false, ..Search::everything_in(folder) });
    Wheel {
        contents: Vec::from_iter(folder.map(search)),
        excluded_paths: excluded.map(str::to_owned).collect(),
        ..Wheel::default()
    }
}

fn uv(tool: Node<'_>) -> Wheel {
    let table = tool.get("uv.build-backend");
    let root = table.get("module-root").text();
    let content = |name: &String| {
        let path = name.replace('.', "/");
        installed_as(&join(root.unwrap_or("src"), &path), &path)
    };
    let mut contents: Vec<_> = table.get("module-name").texts().iter().map(content).collect();
    if contents.is_empty() {
        contents.extend(root.map(|root| installed_as(root, "")));
    }
    Wheel { contents, ..Wheel::default() }
}

fn scikit_build(tool: Node<'_>) -> Wheel {
    let packages = tool.get("scikit-build.wheel.packages");
    let mut contents: Vec<_> = packages.texts().iter().map(|path| under_own_name(path)).collect();
    contents.extend(packages.pairs().iter().map(|(to, from)| installed_as(from, to)));
    Wheel { contents, ..Wheel::default() }
}

/// What is at `path` goes to `destination` in the wheel.
fn installed_as(path: &str, destination: &str) -> Content {
    let destination = tidy(destination);
    let module = destination.strip_suffix(".py").or(destination.strip_suffix(".pyi")).unwrap_or(&destination);
    match module.strip_suffix("/__init__") {
        Some(package) => installed_as(path.rsplit_once('/').map_or("", |(folder, _)| folder), package),
        None if module.is_empty() => Content::Search(Search::everything_in(path)),
        // A name with a dot of its own, such as `py.typed`, is a data file's.
        None => Content::At { path: tidy(path), name: module.replace('.', "-").replace('/', ".") },
    }
}

/// What a glob ships. `path` is its fixed start, which goes to `destination`.
fn matched_by(glob: &str, path: &str, destination: &str) -> Vec<Content> {
    let glob = tidy(glob);
    if matches_only_data(&glob) {
        return Vec::new();
    }
    let mut contents = vec![installed_as(path, destination)];
    // Beside the project file, a single module counts only where a pattern asks for it.
    let file_pattern = glob.trim_start_matches("**/");
    if path.is_empty()
        && tidy(destination).is_empty()
        && !file_pattern.is_empty()
        && !file_pattern.contains('/')
    {
        let module = file_pattern.split_once('.').map_or(file_pattern, |(stem, _)| stem);
        let include = vec![module.to_owned()];
        contents.push(Content::Search(Search { include, takes_modules: true, ..Search::default() }));
    }
    contents
}

/// As `*.md` and `**/py.typed` do.
fn matches_only_data(glob: &str) -> bool {
    let Some((_, ending)) = glob.rsplit_once('.') else { return false };
    fixed_start(glob) != glob && ending.chars().all(char::is_alphanumeric) && !matches!(ending, "py" | "pyi")
}

fn under_own_name(path: &str) -> Content {
    installed_as(path, tidy(path).rsplit('/').next().unwrap_or_default())
}

/// The folders before a glob's first wildcard. All that is in them is taken to match.
fn fixed_start(glob: &str) -> String {
    tidy(&glob.split('/').take_while(|part| !part.contains(['*', '?', '['])).collect::<Vec<_>>().join("/"))
}

/// The rest of `path`, if it starts with `folder`.
fn within<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    let folder = tidy(folder);
    let rest = path.strip_prefix(&folder)?;
    if folder.is_empty() || rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
}

/// In a `.gitignore`, a pattern with no slash before its end holds in every folder.
fn of_gitignore(line: &str) -> String {
    let (sign, pattern) = line.split_at(usize::from(line.starts_with('!')));
    if pattern.trim_end_matches('/').contains('/') { line.to_owned() } else { format!("{sign}**/{pattern}") }
}

/// The excluded paths that undo earlier ones, for what `glob` matches and for all that is in it.
fn taken_back(glob: &str) -> [String; 2] {
    let glob = glob.trim_end_matches('/');
    [format!("!{glob}"), format!("!{glob}/**")]
}

/// It is added if it is missing. `None` if the key has another kind of value.
fn table_in<'a>(table: &'a mut Table, key: &str) -> Option<&'a mut Table> {
    table.entry(key).or_insert_with(|| Value::Table(Table::new())).as_table_mut()
}

impl<'a> Node<'a> {
    fn get(self, path: &str) -> Self {
        Self(self.0.and_then(|top| path.split('.').try_fold(top, |table, key| table.get(key))))
    }

    fn or(self, other: Self) -> Self {
        Self(self.0.or(other.0))
    }

    fn exists(self) -> bool {
        self.0.is_some()
    }

    fn text(self) -> Option<&'a str> {
        self.0?.as_str()
    }

    fn flag(self) -> Option<bool> {
        self.0?.as_bool()
    }

    fn items(self) -> impl Iterator<Item = Self> {
        self.0.and_then(Value::as_array).into_iter().flatten().map(|item| Self(Some(item)))
    }

    /// Of a list, or of a single text.
    fn texts(self) -> Vec<String> {
        self.items().chain([self]).filter_map(Self::text).map(str::to_owned).collect()
    }

    fn entries(self) -> impl Iterator<Item = (&'a str, Self)> {
        self.0
            .and_then(Value::as_table)
            .into_iter()
            .flatten()
            .map(|(key, value)| (key.as_str(), Self(Some(value))))
    }

    fn pairs(self) -> BTreeMap<String, String> {
        self.entries().filter_map(|(key, value)| Some((key.to_owned(), value.text()?.to_owned()))).collect()
    }
}
