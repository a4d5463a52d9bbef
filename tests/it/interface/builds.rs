//! Taking the sources from a project's build settings.

use super::{Files, Trees};

/// The modules that are gated, among files that each lose a parameter.
fn gated(settings: Files<'_>, modules: &[&str]) -> String {
    let side = |text| modules.iter().map(|path| (*path, text)).collect::<Vec<_>>();
    let found = Trees::new(settings, &side("def f(a): ..."), &side("def f(): ...")).found();
    let subjects = found
        .split_terminator(", ")
        .map(|one| one.trim_start_matches("api-param-removed ").trim_end_matches(".f"));
    let mut modules: Vec<_> = subjects.collect();
    modules.sort_unstable();
    modules.join(", ")
}

const TREE: [&str; 7] = [
    "code/acme/__init__.py",
    "code/acme/lab/__init__.py",
    "code/other/__init__.py",
    "code/single.py",
    "code/tests/__init__.py",
    "utils/__init__.py",
    "examples/__init__.py",
];

#[track_caller]
fn table(file: &str, rows: &[(&str, &str)]) {
    for (text, wanted) in rows {
        assert_eq!(gated(&[(file, text)], &TREE), *wanted, "{text}");
        let saved = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        assert_eq!(gated(&[(file, &saved)], &TREE), *wanted, "{text}, with a byte-order mark and CRLF");
    }
}

#[test]
fn setuptools_in_pyproject() {
    table(
        "pyproject.toml",
        &[
            ("[tool.setuptools.packages.find]\nwhere = ['code']", "acme, acme.lab, other"),
            ("[tool.setuptools.packages.find]\nwhere = ['code']\ninclude = ['acme*']", "acme, acme.lab"),
            ("[tool.setuptools.packages.find]\nwhere = ['code']\ninclude = ['acme.lab']", "acme.lab"),
            ("[tool.setuptools.packages.find]\nwhere = ['code']\nexclude = ['*.lab', 'other']", "acme"),
            ("[tool.setuptools.packages.find]\nwhere = ['code']\nexclude = ['acme']", "acme.lab, other"),
            ("[tool.setuptools]\npackage-dir = { '' = 'code' }", "acme, acme.lab, other, single"),
            ("[tool.setuptools]\npackage-dir = { '' = './code/' }\npy-modules = ['single']", "single"),
            ("[tool.setuptools]\npackages = ['big.a']\npackage-dir = { 'big.a' = 'code/other' }", "big.a"),
        ],
    );
    for useless in ["[tool.setuptools]\npackages = ['made_by_the_build']", "[tool.setuptools"] {
        assert_eq!(gated(&[("pyproject.toml", useless)], &["pkg/__init__.py"]), "pkg", "{useless}");
    }
}

#[test]
fn setuptools_in_setup_cfg() {
    table(
        "setup.cfg",
        &[
            (
                "[options]\npackage_dir =\n    =code\npackages = find:\n\n[options.packages.find]\nwhere = code\nexclude =\n    # Not yet.\n    acme.lab*\n    tests",
                "acme, other",
            ),
            (
                "[options]\npackage_dir = = code\npackages = other, tests\npy_modules =\n\tsingle",
                "other, single",
            ),
            ("[options]\npackage_dir =\n  big = code/other\n  big.b = code/acme/lab", "big, big.b"),
        ],
    );
}

#[test]
fn setuptools_in_setup_py() {
    table(
        "setup.py",
        &[
            ("setup(packages=find_packages('code', ['other']), package_dir={'': 'code'})", "acme, acme.lab"),
            (
                "P = ['other']\nif __name__ == '__main__':\n    st.setup(packages=P, package_dir={'': 'code'})",
                "other",
            ),
            (
                "setup(packages=find_namespace_packages(where='code', include=('o*',)) + ['utils'])",
                "other, utils",
            ),
            ("setup(packages=find_packages())", "utils"),
            // What is computed may be anything, so the usual layouts count too.
            (
                "P = ['other']\nP.append(more())\nsetup(packages=P, package_dir={'big': 'code/other'})",
                "big, utils",
            ),
            (
                "setup(py_modules=['single'], package_dir={'': 'code'}, **more)",
                "acme, acme.lab, other, single, utils",
            ),
        ],
    );
}

#[test]
fn other_backends() {
    table(
        "pyproject.toml",
        &[
            ("[tool.hatch.build.targets.wheel]\npackages = ['code/acme']", "acme, acme.lab"),
            (
                "[tool.hatch.build]\nonly-include = ['code/other', 'code/single.py']\nsources = ['code']",
                "other, single",
            ),
            (
                "[tool.hatch.build]\ninclude = ['/code/other/**/*.py']\nsources = { 'code' = 'big' }",
                "big.other",
            ),
            (
                "build-system.build-backend = 'hatchling.build'\n[tool.hatch.build]\npackages = ['code/acme']\nexclude = ['lab/']",
                "acme",
            ),
            (
                "[tool.poetry]\npackages = [{ include = 'other', from = 'code' }, { include = 'utils', format = 'sdist' }]",
                "other",
            ),
            (
                "build-system.build-backend = 'poetry.core.masonry.api'\n[tool.poetry]\npackages = [{ include = 'acme/**/*.py', from = 'code', to = 'big' }]\nexclude = ['code/acme/lab']",
                "big.acme",
            ),
            (
                "build-system.build-backend = 'pdm.backend'\n[tool.pdm.build]\npackage-dir = 'code'\nexcludes = ['code/acme']",
                "other, single",
            ),
            ("[tool.pdm.build]\npackage-dir = 'code'\nincludes = ['code/other']", "other"),
            ("[tool.maturin]\npython-source = 'code'", "acme, acme.lab, other"),
            ("[tool.uv.build-backend]\nmodule-root = 'code'\nmodule-name = 'acme.lab'", "acme.lab"),
            ("[tool.scikit-build]\nwheel.packages = ['code/other']", "other"),
        ],
    );
    let tree = ["src/my_lib/__init__.py", "src/acme/__init__.py", "utils/__init__.py"];
    let flit = "build-system.build-backend = 'flit_core.buildapi'\nproject.name = 'My-Lib'\ntool.setuptools.packages = ['utils']\n";
    assert_eq!(gated(&[("pyproject.toml", flit)], &tree), "my_lib");
    assert_eq!(gated(&[("pyproject.toml", &format!("{flit}tool.flit.module.name = 'acme'"))], &tree), "acme");
}

const HATCH: &str = "build-system.build-backend = 'hatchling.build'\nproject.name = 'utils'\n";
const POETRY: &str = "build-system.build-backend = 'poetry.core.masonry.api'\nproject.name = 'utils'\n";

#[test]
fn what_one_setting_adds_to_another_or_takes_back_from_it_ships() {
    let hatch = |rest: &str| format!("{HATCH}[tool.hatch.build]\n{rest}");
    let poetry = |include: &str| {
        let rest = "packages = [{ include = 'acme', from = 'code' }]\nexclude = ['code/acme/lab']";
        format!("{POETRY}[tool.poetry]\n{rest}\ninclude = [{include}]")
    };
    let pdm = |rest: &str| {
        format!("build-system.build-backend = 'pdm.backend'\n[tool.pdm.build]\npackage-dir = 'code'\n{rest}")
    };
    table(
        "pyproject.toml",
        &[
            (&hatch("force-include = { 'code/other' = 'other' }"), "other, utils"),
            (&hatch("exclude = ['code']\nforce-include = { 'code/other' = 'other' }"), "other, utils"),
            (&hatch("packages = ['code/acme']\nexclude = ['lab']\nartifacts = ['*.py']"), "acme, acme.lab"),
            (&hatch("packages = ['code/acme']\nexclude = ['lab']\nartifacts = ['*.so']"), "acme"),
            (&hatch("include = ['utils']\nsources = ['code']\nartifacts = ['code/other']"), "other, utils"),
            (&poetry("'code/acme/lab/*.py'"), "acme, acme.lab"),
            (&poetry("{ path = 'code/acme/lab', format = 'sdist' }"), "acme"),
            (&poetry("{ path = 'utils', format = ['wheel'] }"), "acme, utils"),
            (
                &pdm("includes = ['code/acme', 'code/acme/lab/*.py']\nexcludes = ['code/acme/lab']"),
                "acme, acme.lab",
            ),
            (&pdm("includes = ['code/acme']\nexcludes = ['code/acme/lab']"), "acme"),
        ],
    );
}

#[test]
fn a_namespace_package_beside_the_project_file_counts_once_the_search_is_narrowed() {
    let tree = ["pkg/__init__.py", "ns/m.py", "lab/m.py", "scripts/m.py"];
    let find = "[tool.setuptools.packages.find]\n";
    assert_eq!(gated(&[("pyproject.toml", find)], &tree), "pkg");
    assert_eq!(gated(&[("pyproject.toml", &format!("{find}exclude = ['lab*']"))], &tree), "ns.m, pkg");
    let script = "from setuptools import find_namespace_packages as find_packages, setup as run\n\
                  run(packages=find_packages(include=['pkg*', 'ns*']))";
    assert_eq!(gated(&[("setup.py", script)], &tree), "ns.m, pkg");
}

#[test]
fn setup_cfg_counts_beside_a_script_whose_arguments_cannot_be_seen() {
    let tree = ["pkg/__init__.py", "tools/__init__.py", "lab/__init__.py"];
    for (script, wanted) in [
        ("setup(**extensions())", "pkg, tools"),
        ("more['packages'] = found()\nsetup(**more)", "lab, pkg, tools"),
        ("setup(packages=found())", "lab, pkg, tools"),
    ] {
        let settings = [("setup.cfg", "[options]\npackages = pkg, tools"), ("setup.py", script)];
        assert_eq!(gated(&settings, &tree), wanted, "{script}");
    }
}

#[test]
fn a_glob_ships_the_modules_beside_the_project_file_that_it_matches() {
    let tree = ["pkg/__init__.py", "one.py", "two.py", "noxfile.py"];
    for (text, wanted) in [
        (format!("{HATCH}tool.hatch.build.include = ['pkg', 'on*.py']"), "one, pkg"),
        (
            format!("{POETRY}tool.poetry.packages = [{{ include = 'pkg' }}, {{ include = '*.py' }}]"),
            "one, pkg, two",
        ),
    ] {
        assert_eq!(gated(&[("pyproject.toml", &text)], &tree), wanted, "{text}");
    }
}

#[test]
fn a_glob_of_data_files_ships_no_package() {
    for (glob, wanted) in
        [("*.md", "pkg"), ("**/py.typed", "pkg"), ("lab/*.json", "pkg"), ("lab/*.py*", "lab, pkg")]
    {
        let text = format!("{HATCH}tool.hatch.build.include = ['pkg', '{glob}']");
        assert_eq!(
            gated(&[("pyproject.toml", &text)], &["pkg/__init__.py", "lab/__init__.py"]),
            wanted,
            "{glob}"
        );
    }
}

#[test]
fn hatch_s_own_file_is_read() {
    let settings =
        [("pyproject.toml", HATCH), ("hatch.toml", "[build.targets.wheel]\npackages = ['code/other']")];
    assert_eq!(gated(&settings, &TREE), "other");
    let tree = [settings[0], ("code/other/__init__.py", ""), ("utils/__init__.py", "")];
    assert_eq!(Trees::new(&tree, &[settings[1]], &[]).found(), "source-dropped other");
}

#[test]
fn a_slash_in_a_listed_name_is_a_dot() {
    let script = "setup(packages=['other', 'acme/lab'], package_dir={'': 'code'})";
    table("setup.py", &[(script, "acme.lab, other")]);
}

#[test]
fn a_distribution_is_a_source_whatever_its_folder_unless_it_is_an_example_a_fixture_or_vendored() {
    let is_source = |top: &str, folder: &str| {
        let settings =
            [("pyproject.toml", top), (&*format!("{folder}/pyproject.toml"), "project.name = 'acme-x'")];
        gated(&settings[usize::from(top.is_empty())..], &[&format!("{folder}/src/x/__init__.py")]) == "x"
    };
    for folder in ["packages/testing", "packages/tools", "packages/tools/cli", "libs/standard-tests", "tools"]
    {
        assert!(is_source("", folder), "{folder}");
    }
    for folder in
        ["examples/a", "packages/examples", "vendored/a", "third-party/a", "a/tests/fixtures/b", "tools/a"]
    {
        assert!(!is_source("", folder), "{folder}");
    }
    for folder in ["vendors/a", "3rd_party/a", "__fixtures__/a", "web/__tests__/a"] {
        assert!(!is_source("", folder), "{folder}");
    }
    assert!(!is_source("project.name = 'acme'", "tools"));
    assert!(is_source("tool.uv.workspace.members = ['tools']", "tools"));
}

#[test]
fn a_distribution_s_only_package_may_have_a_name_like_tooling() {
    for (name, module, wanted) in [
        ("tools", "src/tools", "tools"),
        ("testing", "testing", "testing"),
        ("build", "src/acme_build", "acme_build"),
        ("build", "src/build", "build"),
        ("fuzz", "acme_fuzz", "acme_fuzz"),
        ("tools", "scripts", ""),
    ] {
        let (file, text) =
            (format!("packages/{name}/pyproject.toml"), format!("project.name = 'acme-{name}'"));
        assert_eq!(gated(&[(&file, &text)], &[&format!("packages/{name}/{module}/__init__.py")]), wanted);
    }
    let beside_another = ["acme_tools/__init__.py", "tools/__init__.py"];
    assert_eq!(gated(&[("pyproject.toml", "project.name = 'acme-tools'")], &beside_another), "acme_tools");
    assert_eq!(gated(&[("packages/build/setup.py", "")], &["packages/build/x/__init__.py"]), "");
}

#[test]
fn a_package_that_is_made_of_links_is_read_where_they_lead() {
    let settings = [
        ("pyproject.toml", "[tool.setuptools.package-dir]\nbig = 'src/big'"),
        ("src/big/io", "-> ../../io"),
        ("src/big/kernels/cpu", "-> ../../../native/cpu"),
        ("src/big/away", "-> ../../../outside"),
        ("src/big/circle", "-> circle"),
        ("io/__init__.py", "from big.io._impl import f"),
    ];
    assert_eq!(
        gated(&settings, &["io/_impl.py", "native/cpu/ops.py", "native/gpu/__init__.py"]),
        "big.io, big.kernels.cpu.ops"
    );
    let module = [settings[0], settings[2], ("native/cpu/ops.py", ""), ("io/__init__.py", "")];
    assert_eq!(Trees::new(&module, &[settings[1]], &[]).found(), "source-dropped big.io");
}

#[test]
fn a_package_that_is_the_project_s_folder_does_not_offer_its_tooling() {
    let settings = [("setup.cfg", "[options]\npackages = flat\npackage_dir = flat = .")];
    assert_eq!(
        gated(&settings, &["__init__.py", "core.py", "noxfile.py", "docs/conf.py"]),
        "flat, flat.core"
    );
}

#[test]
fn a_configured_path_has_the_name_that_the_build_gives_it() {
    let settings = [("libs/a/pyproject.toml", "[tool.setuptools.package-dir]\n'acme.lower' = 'lower'")];
    for path in ["libs/a", "libs/a/lower", "libs/a/lower/m.py"] {
        let trees = Trees::new(
            &settings,
            &[("libs/a/lower/m.py", "def f(a): ...")],
            &[("libs/a/lower/m.py", "def f(): ...")],
        );
        assert_eq!(
            trees.with_settings(&format!("python: [{path}]")).found(),
            "api-param-removed acme.lower.m.f"
        );
    }
}

#[test]
fn what_a_change_of_the_settings_takes_out_of_sight_is_a_finding() {
    let tree = [("a/pkg/__init__.py", ""), ("a/pkg/lab/__init__.py", ""), ("a/pkg/tests/__init__.py", "")];
    let after = |head: Files<'_>| {
        Trees::new(&tree, &[("a/setup.py", "setup(packages=find_packages())")], head).found()
    };
    assert_eq!(after(&[]), "source-dropped pkg");
    assert_eq!(
        after(&[("a/setup.py", "setup(packages=find_packages(exclude=['*.lab']))")]),
        "source-dropped pkg.lab"
    );
    assert_eq!(
        after(&[("a/setup.py", "setup(packages=['new'], package_dir={'new': 'pkg'})")]),
        "source-dropped pkg"
    );
    assert_eq!(after(&[("a/setup.py", "setup(packages=find_packages(exclude=['*.tests']))")]), "");
    assert_eq!(after(&[("a/pyproject.toml", "project.name = 'pkg'")]), "");
}

#[test]
fn a_package_that_leaves_the_build_s_list_is_a_finding() {
    let tree = [("pkg/__init__.py", ""), ("pkg/lab/__init__.py", ""), ("pkg/tests/__init__.py", "")];
    let list = |names: &str| format!("[tool.setuptools]\npackages = [{names}]");
    let find = |patterns: &str| format!("[tool.setuptools.packages.find]\ninclude = [{patterns}]");
    let hatch = |path: &str| format!("{HATCH}[tool.hatch.build]\npackages = [{path}]");
    for (before, after, wanted) in [
        (list("'pkg', 'pkg.lab'"), list("'pkg'"), "source-dropped pkg.lab"),
        (find("'pkg*'"), find("'pkg'"), "source-dropped pkg.lab"),
        (String::new(), list("'pkg'"), "source-dropped pkg.lab"),
        (find("'pkg*'"), find("'pgk*'"), "source-dropped pkg"),
        (hatch("'pkg'"), hatch("'pgk'"), "source-dropped pkg"),
        (find("'pkg*'"), list("'pkg', 'pkg.lab'"), ""),
        (list("'pkg'"), list("'pkg', 'pkg.lab'"), ""),
        (list("'pkg', 'gone'"), list("'pkg'"), ""),
        (list("'made'"), list("'made', 'made.too'"), ""),
        (list("'pkg', 'pkg.lab'"), "build-system.build-backend = 'setuptools.build_meta'".to_owned(), ""),
    ] {
        let trees = Trees::new(&tree, &[("pyproject.toml", &before)], &[("pyproject.toml", &after)]);
        assert_eq!(trees.found(), wanted, "{before}, then {after}");
    }
}
