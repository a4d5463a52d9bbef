//! What a change takes from those who install a package.

use super::table;

const INIT: (&str, &str) = ("pkg/__init__.py", "");
const RAISED: &str = "package-python-raised pkg";

#[test]
fn pyproject_s_settings_are_compared() {
    let with = |rest: &str| format!("[project]\nname = 'pkg'\n{rest}");
    let python = |requirement: &str| with(&format!("requires-python = '{requirement}'"));
    let extras = |rows: &str| with(&format!("[project.optional-dependencies]\n{rows}"));
    let command = with("[project.scripts]\nrun = 'pkg:main'");
    table(
        "pyproject.toml",
        &[INIT],
        &[
            (&python(">=3.9"), &python(">=3.9.2"), RAISED),
            (&with(""), &python(">=3.12"), RAISED),
            (&with(""), &python(">=3.9"), ""),
            (&python(">=3.10"), &python(">=3.9"), ""),
            (&python(">=3.4, !=3.4.*, !=3.5.*"), &python(">=3.6"), ""),
            (
                &python(">=3.9"),
                "[tool.poetry]\nname = 'pkg'\n[tool.poetry.dependencies]\npython = '^3.9'",
                "",
            ),
            (&extras("gpu = []"), &with(""), "package-extra-removed pkg[gpu]"),
            (&extras("fast_io = []"), &extras("Fast-IO = []"), ""),
            (&extras("dev = []\ntest-all = []"), &with(""), ""),
            (&command, &with(""), "package-entry-point-removed pkg:run"),
            (&command, &command.replace("scripts", "gui-scripts").replace("main", "cli"), ""),
            (
                &with("[project.entry-points.pytest11]\nx = 'pkg'"),
                &with(""),
                "package-entry-point-removed pkg:x",
            ),
            (&command, &with("dynamic = ['scripts']"), "package-setting-unverified pkg"),
        ],
    );
}

#[test]
fn setuptools_own_files_are_compared() {
    let script = |arguments: &str| format!("from setuptools import setup\nsetup(name='pkg', {arguments})");
    let filled = |rows: &str| format!("extras = {{'a': []}}\n{rows}\n{}", script("extras_require=extras"));
    table(
        "setup.py",
        &[INIT],
        &[
            (&script("**dict(python_requires='>=3.8')"), &script("python_requires='>=3.9'"), RAISED),
            (&filled("extras['b'] = []"), &filled(""), "package-extra-removed pkg[b]"),
            (&filled(""), &script("extras_require=read()"), "package-setting-unverified pkg"),
            (
                &script("entry_points={'console_scripts': ['run = pkg:main']}"),
                &script("entry_points='[console_scripts]\\nrun=pkg:main'"),
                "",
            ),
        ],
    );
    let cfg = "[metadata]\nname = pkg\n[options.extras_require]\ngpu = cupy\n[options.entry_points]\nconsole_scripts =\n    run = pkg:main\n";
    table(
        "setup.cfg",
        &[INIT],
        &[(
            cfg,
            "[metadata]\nname = pkg\n",
            "package-entry-point-removed pkg:run, package-extra-removed pkg[gpu]",
        )],
    );
    let moved = "[project]\nname = 'pkg'\noptional-dependencies.gpu = []\nscripts.run = 'pkg:main'";
    assert_eq!(super::Trees::new(&[INIT], &[("setup.cfg", cfg)], &[("pyproject.toml", moved)]).found(), "");
}
