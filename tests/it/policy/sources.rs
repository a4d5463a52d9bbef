//! The policy's `sources`, where the tree and the policy change.

use super::*;

const OPS: &str = "- op: f\n  args: (Tensor x)\n  output: Tensor\n";

fn findings(project: &Project) -> String {
    let report = check(project, &[]).json();
    let describe = |finding: &Value| format!("{} {}", finding["rule"], finding["subject"]).replace('"', "");
    report["findings"].as_array().unwrap().iter().map(describe).collect::<Vec<_>>().join(", ")
}

fn on_main(project: &Project, change: impl FnOnce()) {
    project.git(&["checkout", "-q", "main"]);
    change();
    project.commit(&[]);
    project.git(&["checkout", "-q", "change"]);
}

#[test]
fn a_check_with_no_source_and_no_rule_that_could_fire_is_an_error() {
    for (policy, code) in [
        ("version: 1", 2),
        ("rules: [{ name: interface, require: { count: 2 } }]", 2),
        (&rule("{ findings: breaking, title: x }"), 2),
        (&rule("{ paths: docs }"), 0),
        ("sources: { python: [] }", 0),
    ] {
        check(&project(policy, &[], &[("notes", "1")]), &[]).exits(code);
    }
    let project = project("version: 1", &[], &[(POLICY, "sources: { python: [] }")]);
    assert_eq!(fired(&project, &[]), ["gate"]);
}

#[test]
fn a_source_that_the_policy_drops_is_a_finding() {
    let both = "sources: { python: [src/pkg, src/extra], ops: [{ format: paddle, files: [a.yaml] }] }";
    let project = project(both, &[WHOLE, ("src/extra/__init__.py", ""), ("a.yaml", OPS)], &[]);
    project.write(POLICY, "sources: { python: [src/pkg] }");
    assert_eq!(findings(&project), "source-dropped a.yaml, source-dropped extra");
    project.write(POLICY, both.replace("src/pkg, src/extra", "src"));
    assert_eq!(findings(&project), "");
}

#[test]
fn moving_a_configured_source_removes_no_name_and_hides_no_break() {
    let named = |package: &str, ops: &str| {
        format!("sources: {{ python: [{package}], ops: [{{ format: paddle, files: [{ops}] }}] }}")
    };
    let project = project(&named("src/pkg", "a.yaml"), &[WHOLE, ("a.yaml", OPS)], &[]);
    project.git(&["mv", "src/pkg", "pkg"]);
    assert_eq!(findings(&project), "source-dropped pkg");
    project.write("odd/place/.keep", "");
    project.git(&["mv", "pkg", "a.yaml", "odd/place"]);
    project.write(POLICY, named("odd/place/pkg", "odd/place/a.yaml"));
    assert_eq!(findings(&project), "");
    project.write("odd/place/pkg/__init__.py", BROKEN.1);
    assert!(findings(&project).starts_with("api-param-removed pkg.f"));
}

#[test]
fn an_older_branch_is_checked_after_the_target_gains_or_moves_a_source() {
    let project = project("sources: { python: [src/pkg] }", &[WHOLE], &[("notes", "1")]);
    on_main(&project, || {
        project.git(&["mv", "src", "python"]);
        for path in ["python/extra/__init__.py", "a.yaml", "a.npy"] {
            project.write(path, "");
        }
        let ops = "ops: [{ format: paddle, files: [a.yaml] }], tensors: ['*.npy']";
        project.write(POLICY, format!("sources: {{ python: [python/pkg, python/extra], {ops} }}"));
    });
    check(&project, &[]).exits(0);
    project.write(BROKEN.0, BROKEN.1);
    assert_eq!(findings(&project), "api-param-removed pkg.f");
    project.commit(&[]);
    on_main(&project, || project.write(POLICY, "sources: { python: [python/misspelt] }"));
    check(&project, &[]).exits(2).says("matches nothing");
}

#[test]
fn an_older_branch_that_edits_the_policy_does_not_drop_what_the_target_has_named_since() {
    let files = [WHOLE, ("src/extra/__init__.py", ""), ("src/third/__init__.py", "")];
    let project = project(
        "sources: { python: [src/pkg] }",
        &files,
        &[(POLICY, "sources: { python: [src/pkg, src/third] }")],
    );
    on_main(&project, || project.write(POLICY, "sources: { python: [src/extra, src/pkg] }"));
    assert_eq!(findings(&project), "");
}
