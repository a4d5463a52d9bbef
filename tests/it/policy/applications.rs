//! How `opgate init` tells an application from a library.

use super::*;

const NAMED: &str = "[project]\nname = 'pkg'\n";
const BUILT: &str = "[project]\nname = 'pkg'\n[build-system]\nrequires = ['hatchling']\n";
const NEVER_BUILT: &str = "[project]\nname = 'pkg'\n[tool.uv]\npackage = false\n";
const SITE: &str = "os.environ.setdefault('DJANGO_SETTINGS_MODULE', 'pkg.settings')\n";
const TEST_SITE: &str = "os.environ.setdefault('DJANGO_SETTINGS_MODULE', 'tests.settings')\n";

/// What `init` said, and the `sources` that it wrote.
fn init(project: &Project) -> (String, Value) {
    let said = project.opgate(&["init"]).exits(0).stdout;
    let policy: Value = serde_yaml::from_str(&project.read(".github/opgate.yml")).unwrap();
    (said, policy["sources"].clone())
}

#[test]
fn an_application_is_named_with_its_evidence_and_has_no_api_checked() {
    let rows: &[(Files<'_>, &str)] = &[
        (&[WHOLE, ("pyproject.toml", NEVER_BUILT)], "pyproject.toml says"),
        (&[WHOLE, ("pyproject.toml", "[tool.poetry]\npackage-mode = false\n")], "pyproject.toml says"),
        (&[WHOLE, ("manage.py", SITE)], "it has manage.py"),
        (&[WHOLE, ("pyproject.toml", NAMED), ("src/manage.py", SITE)], "it has src/manage.py"),
        (&[("backend/manage.py", SITE), ("backend/pkg/__init__.py", "")], "it has backend/manage.py"),
    ];
    for (files, evidence) in rows {
        let project = Project::new();
        project.commit(files);
        let (said, sources) = init(&project);
        assert!(said.contains(&format!("Found an application: {evidence}")), "{said}");
        assert_eq!(sources, serde_json::json!({ "python": [] }));

        project.commit(&[]);
        project.write(BROKEN.0, BROKEN.1);
        check(&project, &[]).exits(0);
        project.remove(".github/workflows/opgate.yml");
        assert_eq!(fired(&project, &[]), ["gate"]);
    }
}

#[test]
fn without_positive_evidence_for_every_package_it_is_a_library() {
    let workspace = "[tool.uv]\npackage = false\n[tool.uv.workspace]\nmembers = ['libs/*']\n";
    let library = [("libs/a/pyproject.toml", "[project]\nname = 'a'\n"), ("libs/a/a/__init__.py", "")];
    let rows: &[Files<'_>] = &[
        &[WHOLE],
        &[WHOLE, ("requirements.txt", "django"), ("Dockerfile", ""), ("main.py", "")],
        &[WHOLE, ("manage.py", TEST_SITE)],
        &[WHOLE, ("example/manage.py", SITE)],
        &[WHOLE, ("pyproject.toml", NAMED), ("manage.py", "print('release')")],
        &[WHOLE, ("setup.py", ""), ("manage.py", SITE)],
        &[("pyproject.toml", workspace)],
        &[("pyproject.toml", workspace), library[0], library[1]],
        &[WHOLE, ("manage.py", SITE), library[0], library[1]],
    ];
    for files in rows {
        let project = Project::new();
        project.commit(files);
        let (said, sources) = init(&project);
        assert!(!said.contains("Found an application") && sources.is_null(), "{files:?}: {said}");
    }
}

#[test]
fn a_site_that_is_built_as_a_package_is_left_to_the_user() {
    let project = Project::new();
    project.commit(&[WHOLE, ("pyproject.toml", BUILT), ("manage.py", SITE)]);
    let (said, sources) = init(&project);
    assert!(said.contains("Took this for a library: it has manage.py") && sources.is_null(), "{said}");
}
