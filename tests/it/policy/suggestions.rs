//! The modules that `opgate replay` blames, and the rules that it suggests.

use serde_json::json;

use super::*;

const CORE: &str = "src/pkg/core.py";
const SIX: &str = "src/pkg/vendor/six.py";
const TOML: &str = "src/pkg/vendor/toml.py";

/// A commit for each list of files, in which each of those files loses a parameter.
fn history(init: &str, commits: &[&[&str]]) -> Project {
    let method = |count: usize| {
        let parameters: String = (0..count).map(|number| format!(", p{number}")).collect();
        format!("class C:\n    def f(self{parameters}): ...\n")
    };
    let project = Project::new();
    for path in [CORE, SIX, TOML] {
        project.write(path, method(commits.len()));
    }
    project.commit(&[(MODULE, init), ("src/pkg/vendor/__init__.py", "")]);
    for (done, paths) in commits.iter().enumerate() {
        for path in *paths {
            project.write(path, method(commits.len() - done - 1));
        }
        project.commit(&[]);
    }
    // It is a draft, so no later commit has it.
    project.write(".git/info/exclude", POLICY);
    project.write(POLICY, "rules:\n");
    project
}

fn replay(project: &Project) -> Value {
    project.opgate(&["replay", "--format", "json"]).exits(0).json()
}

/// Pastes the printed rules into the policy, and checks that they free as many commits as was said.
fn apply(project: &Project, frees: u64, blocked: u64) -> Vec<Value> {
    let before = replay(project);
    let said = format!("would free {frees} of the {blocked} blocked commit");
    let text = project.opgate(&["replay"]).exits(0).says(&said).stdout;
    let rules: Vec<_> = text.lines().filter(|line| line.starts_with("  - {")).collect();
    project.write(POLICY, project.read(POLICY) + &rules.join("\n"));
    project.opgate(&["validate"]).exits(0);
    assert_eq!(replay(project)["totals"]["needs-approval"], blocked - frees);
    before["suggested_allows"].as_array().unwrap().iter().map(|rule| rule["subjects"].clone()).collect()
}

#[test]
fn blocks_are_grouped_by_module_with_the_busiest_first() {
    let project = history("", &[&[SIX], &[SIX, CORE], &[SIX]]);
    let modules = &replay(&project)["modules"];
    assert_eq!(names(modules), ["pkg.vendor.six", "pkg.core"]);
    assert_eq!(modules[1]["commits"], json!([project.git(&["rev-parse", "HEAD~1"])]));
    project.opgate(&["replay"]).says("3  100%  pkg.vendor.six (");
}

#[test]
fn the_narrowest_rule_that_frees_most_commits_is_suggested() {
    let one_module = history("", &[&[SIX], &[SIX], &[CORE]]);
    assert_eq!(apply(&one_module, 2, 3), [json!(["pkg.vendor.six.*"])]);
    let a_package = history("", &[&[SIX], &[TOML], &[SIX, TOML], &[CORE]]);
    assert_eq!(apply(&a_package, 3, 4), [json!(["pkg.vendor.*"])]);
    let two_rules = history("", &[&[SIX], &[SIX], &[CORE], &[CORE]]);
    assert_eq!(apply(&two_rules, 4, 4).len(), 2);
}

#[test]
fn a_rule_covers_every_name_of_a_finding_and_a_module_that_was_removed() {
    let project = history("", &[]);
    project.commit(&[("src/pkg/compat.py", "from .vendor.six import C\n__all__ = ['C']\n")]);
    project.commit(&[(SIX, "class C: ...\n")]);
    assert_eq!(apply(&project, 1, 1), [json!(["pkg.compat.*", "pkg.vendor.six.*"])]);

    let project = history("", &[]);
    project.remove(TOML);
    project.commit(&[]);
    apply(&project, 1, 1);
}

#[test]
fn a_suggestion_fits_a_policy_with_rules_of_its_own() {
    let project = history("", &[&[CORE], &[CORE]]);
    let own = "rules:\n  - { name: allow-core, when: { findings: breaking }, require: { users: [ada] } }\n";
    project.write(POLICY, own);
    assert_eq!(apply(&project, 2, 2), [json!(["pkg.core.*"])]);
}

#[test]
fn nothing_is_suggested_for_a_top_level_export_or_a_commit_that_would_stay_blocked() {
    for (init, rule) in [
        ("from .core import C\n", ""),
        ("", "- { name: r, when: { paths: src }, require: { users: [ada] } }"),
        (
            "",
            "- { name: r, when: { any: [{ findings: breaking }, { not: { paths: docs } }] }, require: { users: [ada] } }",
        ),
        ("", "- { name: r, when: { findings: breaking }, forbid: true }"),
    ] {
        let project = history(init, &[&[CORE], &[CORE]]);
        project.write(POLICY, format!("rules:\n{rule}\n"));
        let report = replay(&project);
        assert_eq!(
            (&report["totals"]["pass"], &report["suggested_allows"]),
            (&json!(0), &json!([])),
            "{rule}"
        );
    }
}
