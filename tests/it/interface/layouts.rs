//! Finding the sources.

use super::Trees;

const PROJECT: &str = "[project]\nname = \"acme-tiny\"";

/// The subject of the break that is found when `path` loses a parameter.
fn subject(path: &str, others: super::Files<'_>) -> String {
    let found = Trees::new(others, &[(path, "def f(a): ...")], &[(path, "def f(): ...")]).found();
    found.trim_start_matches("api-param-removed ").to_owned()
}

#[test]
fn packages_are_found_where_projects_keep_them() {
    assert_eq!(subject("python/pkg/__init__.py", &[("python/__init__.py", "")]), "pkg.f");
    assert_eq!(subject("lib/pkg/__init__.py", &[("setup.py", "")]), "pkg.f");
    assert_eq!(subject("libs/one/src/pkg/m.py", &[("libs/one/setup.cfg", "")]), "pkg.m.f");
    assert_eq!(
        subject("libs/one/pkg/__init__.py", &[("libs/one/pyproject.toml", ""), ("pyproject.toml", PROJECT)]),
        "pkg.f"
    );
    assert_eq!(subject("acme/tiny/m.py", &[("pyproject.toml", PROJECT)]), "acme.tiny.m.f");
    assert_eq!(
        subject("google/cloud/x/__init__.py", &[("pyproject.toml", "[project]\nname = 'google-cloud-x'")]),
        "google.cloud.x.f"
    );
    assert_eq!(subject("src/acme_tiny.py", &[("pyproject.toml", PROJECT)]), "acme_tiny.f");
    assert_eq!(subject("six.py", &[("setup.py", "setup(name=\"six\",\n  version='1')")]), "six.f");
    assert_eq!(subject("tiny.py", &[("setup.cfg", "[metadata]\nname = python-tiny\n")]), "tiny.f");
    assert_eq!(subject("pkg/test/client.py", &[("pkg/__init__.py", "")]), "pkg.test.client.f");
}

#[test]
fn tests_and_tooling_are_no_source() {
    let project = [("pyproject.toml", PROJECT), ("pkg/__init__.py", ""), ("examples/demo/setup.py", "")];
    let paths = [
        "tools/x.py",
        "tests/__init__.py",
        "noxfile.py",
        "pkg/tests/util.py",
        "pkg/test_io.py",
        "pkg/conftest.py",
        "examples/demo/demo/__init__.py",
    ];
    assert_eq!(paths.map(|path| subject(path, &project)), [""; 7]);
}

#[test]
fn moving_a_package_neither_hides_a_break_nor_makes_one() {
    let moved = |to: &str, text: &str| {
        Trees::new(&[], &[("pkg/__init__.py", "def f(a): ...")], &[(to, text)]).found()
    };
    assert_eq!(moved("src/pkg/__init__.py", "def f(a): ..."), "");
    assert_eq!(moved("src/pkg/__init__.py", "def f(): ..."), "api-param-removed pkg.f");
    assert_eq!(moved("tools/pkg/__init__.py", "def f(a): ..."), "api-removed pkg.f");
    let without_init = Trees::new(
        &[],
        &[("pkg/__init__.py", ""), ("pkg/m.py", "def f(a): ...")],
        &[("pkg/m.py", "def f(): ...")],
    );
    assert_eq!(without_init.found(), "api-param-removed pkg.m.f, source-dropped pkg.m");
}

#[test]
fn two_projects_may_have_packages_of_one_name() {
    let others = [("a/setup.py", ""), ("a/app/__init__.py", "def f(a): ..."), ("b/setup.py", "")];
    assert_eq!(subject("b/app/__init__.py", &others), "app.f");
}

#[test]
fn configured_sources_replace_detection_and_must_match() {
    let trees = |settings: &str| {
        let shared = [("pkg/__init__.py", ""), ("odd/place/lib1/__init__.py", "")];
        let sides =
            ["def f(a): ...", "def f(): ..."].map(|text| [("pkg/m.py", text), ("odd/place/lib1/m.py", text)]);
        Trees::new(&shared, &sides[0], &sides[1]).with_settings(settings)
    };
    assert_eq!(trees("python: [odd/place/lib1/]").found(), "api-param-removed lib1.m.f");
    assert_eq!(trees("python: [pkg]").compare().unwrap().sources, ["python: pkg"]);
    let error = trees("ops: [{ format: paddle, files: [ops/*.yaml] }]").compare().unwrap_err();
    assert!(error.message.contains("`ops/*.yaml` matches nothing"), "{error}");
}
