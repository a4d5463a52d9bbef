//! The examples of docs/policy.md and docs/adopting.md.

use super::*;
use crate::support::{blocks, clean_command};

const ADOPTING: &str = include_str!("../../../docs/adopting.md");

#[test]
fn every_policy_in_the_manual_fires_the_rules_that_it_should() {
    let pages = [
        include_str!("../../../README.md"),
        include_str!("../../../docs/findings.md"),
        include_str!("../../../docs/policy.md"),
    ];
    let policies =
        pages.into_iter().flat_map(|page| blocks(page, "yaml")).filter(|text| !text.contains("jobs:"));
    let library = "python/mylib/__init__.py";
    let base = [WHOLE, (library, WHOLE.1), ("ops/all.yaml", ""), ("test/golden/a.npy", "")];
    let head = [
        BROKEN,
        (library, BROKEN.1),
        ("src/a.cc", "const_cast // TODO"),
        (".github/workflows/opgate.yml", ""),
    ];
    let rules_of = |policy| {
        let project = project(policy, &base, &head);
        project.opgate(&["validate"]).exits(0);
        let report = check(&project, &["--label", "", "--team", "acme/api-owners=cy"]).exits(1).json();
        [names(&report["requirements"]), names(&report["notices"])].concat().join(" ")
    };
    assert_eq!(
        policies.map(rules_of).collect::<Vec<_>>(),
        [
            "api-break gate",
            "interface gate",
            "api-break const-cast gate",
            "bare-todo interface gate changelog",
            "interface gate",
            "gate interface",
            "interface gate",
            "interface gate"
        ]
    );
}

#[test]
fn every_command_of_the_adoption_guide_succeeds_in_turn() {
    let project = Project::new();
    project.commit(&[WHOLE]);
    project.git(&["tag", "v1.0"]);
    project.commit(&[BROKEN]);
    let commands: Vec<_> =
        blocks(ADOPTING, "sh").flat_map(str::lines).filter_map(|line| line.strip_prefix("opgate ")).collect();
    assert!(commands.len() >= 7);
    for command in commands {
        let script = ["-c", &format!("\"$0\" {command}"), env!("CARGO_BIN_EXE_opgate")];
        Run::of(clean_command("sh", project.root()).args(script)).exits(0);
    }
    project.write(".github/opgate.yml", "rules:\n  - name: a\n    when: { pahts: [a] }\n");
    project.opgate(&["validate"]).says(blocks(ADOPTING, "text").next().unwrap().trim());
}
