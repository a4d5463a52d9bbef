//! `opgate api` and `opgate check-api-yaml`.

use serde_json::json;

use super::ops::{OPS, op};
use crate::support::Project;

const SOURCE: &str = "class A:\n    def __init__(self, n: int = 2 * 3): ...\n    def m(this, /, *rest, k=(1, 'a')) -> str:\n        '''Doc.'''\nB = A\n";

#[test]
fn api_lists_every_alias_and_method() {
    let project = Project::with_change(
        &[("src/pkg/__init__.py", SOURCE)],
        &[("src/pkg/__init__.py", "def other(): ...")],
    );
    let listed = project.opgate(&["api", "src/pkg", "--rev", "main"]).exits(0).stdout;
    let method = "m(*rest, k=(1, 'a')) -> str  # method; declared by pkg.__init__";
    let class = "(n: int = 2 * 3)  # class; declared by pkg.__init__";
    assert_eq!(
        listed,
        format!(
            "pkg  # module; counts, as pkg has no API pages\npkg.A{class}\npkg.A.{method}\npkg.B{class}\npkg.B.{method}\n"
        )
    );

    let rows = project.opgate(&["api", "src/pkg", "--rev", "main", "--format", "jsonl"]).exits(0).stdout;
    let row: serde_json::Value = serde_json::from_str(rows.lines().nth(1).unwrap()).unwrap();
    assert_eq!(
        (&row["name"], &row["path"], &row["line"]),
        (&json!("pkg.A"), &json!("src/pkg/__init__.py"), &json!(1))
    );
    assert_eq!(
        row["params"],
        json!([{ "name": "n", "kind": "positional-or-keyword", "default": "2 * 3", "annotation": "int", "aliases": [] }])
    );

    project.opgate(&["api", "src/pkg"]).exits(0).says("pkg.other()");
    project.opgate(&["api", "src/none", "--rev", "main"]).exits(2).says("holds no Python package");
    project.write("src/pkg/bad.py", "def f(:");
    project.opgate(&["api", "src/pkg"]).exits(2).says("pkg/bad.py:1:").says("pkg.other()");
}

#[test]
fn the_specs_that_api_writes_can_be_checked() {
    let project = Project::with_change(
        &[("pkg/__init__.py", SOURCE)],
        &[("pkg/__init__.py", &SOURCE.replace("k=", "key="))],
    );
    for rev in ["main", "change"] {
        project.write(rev, project.opgate(&["api", "pkg", "--rev", rev, "--format", "spec"]).exits(0).stdout);
    }
    assert!(project.read("main").contains("kwonlydefaults={'k': [1, 'a']}, annotations={'return': 'str'}), ('document', '9c3bf4ba41e72f42b50be5144f7d8f67'))"));
    project
        .opgate(&["check", "--base-spec", "main", "--head-spec", "change"])
        .exits(1)
        .says("`k` is now `key`");
}

#[test]
fn check_api_yaml_reads_uncommitted_edits_and_prints_errors_on_stdout() {
    let spec =
        "paddle.blur (ArgSpec(args=['x'], varargs=None, varkw=None, defaults=None), ('document', 'aa'))";
    let project = Project::with_change(&[(OPS, &op("Tensor x", "")), ("API.spec", spec)], &[]);
    project.git(&["update-ref", "refs/remotes/upstream/develop", "main"]);
    let run = |spec: &str| project.opgate(&["check-api-yaml", "API.spec", spec, "develop", "."]);
    assert_eq!(run("API.spec").exits(0).stdout, "");
    project.write(OPS, op("Tensor y", ""));
    let drift = "blur: the op and `paddle.blur` disagree: only the op has `y`; only the function has `x`";
    assert_eq!(
        run("API.spec").exits(0).stdout,
        format!("The Yaml File you changed are as follows:\n{drift} ({OPS}:2)\n")
    );
    assert!(run("absent.spec").exits(2).stdout.contains("cannot read absent.spec"));
}

#[test]
fn a_missing_blob_is_an_error_and_no_deletion() {
    for (path, old, new) in
        [("pkg/__init__.py", "def f(): ...", "def g(): ..."), (OPS, &op("Tensor x", ""), &op("Tensor y", ""))]
    {
        let project = Project::with_change(&[(path, old)], &[(path, new)]);
        let id = project.git(&["rev-parse", &format!("main:{path}")]);
        project.remove(&format!(".git/objects/{}/{}", &id[..2], &id[2..]));
        project.opgate(&["check", "--head", "change"]).exits(2).says(path).says("git fetch --refetch");
    }
}
