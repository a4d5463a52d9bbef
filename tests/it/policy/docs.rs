//! The examples of docs/policy.md and docs/adopting.md, and docs/paddle-policy.yml.

use std::collections::BTreeSet;

use super::*;
use crate::support::{blocks, clean_command};

const PADDLE: &str = include_str!("../../../docs/paddle-policy.yml");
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

const OPS: &str = "paddle/phi/ops/yaml/ops.yaml";
const API: &str = "python/paddle/__init__.py";
const INCUBATE: &str = "python/paddle/incubate/__init__.py";

fn ops(blur: &str, pool: &str, kernel: &str) -> String {
    let op = |name, args| format!("- op : {name}\n  args : ({args})\n  output : Tensor(out)\n");
    format!("{}{}  kernel :\n    func : {kernel}\n", op("blur", blur), op("pool", pool))
}

fn module(blur: &str, load: &str) -> String {
    format!("__all__ = ['blur', 'load']\ndef blur({blur}): ...\ndef load({load}): ...\n")
}

/// Each row is a change, and all the rules that it fires. Beside each rule's own stands a near miss.
#[test]
fn each_rule_of_the_paddle_policy_fires_and_does_not_fire() {
    let (blur, pool) = ("Tensor x, int axis", "Tensor x, int size");
    let incubate = |params: &str| format!("__all__ = ['f']\ndef f({params}): ...\n");
    let base = [
        (OPS, &*ops(blur, pool, "pool")),
        (API, &module("x, axis", "path")),
        (INCUBATE, &incubate("a")),
        ("paddle/fluid/operators/old.cc", "1\n"),
        ("paddle/phi/kernels/old.cc", "2\n"),
        ("paddle/flags.cc", "PHI_DEFINE_bool(fast, true);\n"),
    ];
    let project = project(PADDLE, &base, &[]);
    let names_of = |count: usize| (0..count).map(|index| format!("docs/{index}")).collect::<Vec<_>>();
    let many = names_of(20);
    let many: Vec<_> = many.iter().map(|path| (path.as_str(), "x")).collect();
    let fluid = "#include \"paddle/fluid/a.h\"\n";
    let rows: &[(Files<'_>, &[&str])] = &[
        (&[(INCUBATE, &incubate(""))], &["incubating"]),
        (&[(API, &module("x, axis", "file"))], &["api-break"]),
        (&[(API, &module("x, axis", "path, safe=True"))], &["api-addition"]),
        (&[(API, &module("x, axis", "path: str"))], &["annotations"]),
        (&[(API, &module("x,axis,", "path  "))], &[]),
        (&[(OPS, &ops("Tensor x, int dim", pool, "pool"))], &["drift", "op-break"]),
        (&[(OPS, &ops(blur, "Tensor x", "pool"))], &["op-break"]),
        (&[(OPS, &ops(blur, "Tensor x, int size, int step = 1", "pool"))], &["op-addition"]),
        (&[(OPS, &ops(blur, pool, "pool2d"))], &["op-implementation"]),
        (&[("paddle/phi/core/tensor.h", "x")], &["core-headers"]),
        (&[("paddle/phi/core/tensor.cc", "x")], &[]),
        (&[("cmake/external/zlib.cmake", "x")], &["dependencies"]),
        (&[("paddle/CMakeLists.txt", "x")], &[]),
        (&[("setup.py", "x")], &["setup-in-step"]),
        (&[("python/setup.py.in", "x")], &["setup-in-step"]),
        (&[("setup.py", "x"), ("python/setup.py.in", "x")], &[]),
        (&[("paddle/fluid/operators/new.cc", "x")], &["legacy-operators-grow"]),
        (&[("paddle/fluid/operators/old.cc", "x")], &[]),
        (&[("model.bin", &"\0".repeat((1 << 20) + 1))], &["no-large-files"]),
        (&[("model.bin", &"\0".repeat(1 << 20))], &[]),
        (&[("paddle/a.cu", "const_cast<T>(a);")], &["const-cast"]),
        (&[("paddle/testing/a.cu", "const_cast<T>(a);")], &[]),
        (&[("paddle/flags.cc", "")], &["flags"]),
        (&[("paddle/flags.cc", "PHI_DEFINE_bool(fast, true);\n// x\n")], &[]),
        (&[("paddle/a.h", "PADDLE_ENFORCE_EQ(a, b,\n  errors::Invalid(\"bad\"));")], &["enforce-message"]),
        (
            &[(
                "paddle/a.h",
                "PADDLE_ENFORCE_EQ(a, b,\n  errors::Invalid(\n\"Bad; the sizes must be equal.\"));",
            )],
            &[],
        ),
        (&[("paddle/phi/kernels/new.cc", fluid)], &["new-kernel-uses-fluid"]),
        (&[("paddle/phi/kernels/old.cc", fluid)], &[]),
        (&[("test/test_a.py", "@unittest.skipIf(x)\n")], &["skipped-test"]),
        (&[("test/test_a.py", "import unittest\n")], &[]),
        (&many, &["large"]),
        (&many[..19], &[]),
        (&[("a", &lines("a", 1000))], &["large"]),
        (&[("a", &lines("a", 999))], &[]),
    ];
    let mut seen = BTreeSet::new();
    let mut expect = |author: &str, expected: &[&str]| {
        let report = check(&project, &["--author", author]).json();
        let waivers = report["findings"]
            .as_array()
            .unwrap()
            .iter()
            .filter_map(|found| found["waiver"]["rule"].as_str());
        let fired =
            [names(&report["requirements"]), names(&report["notices"]), waivers.map(str::to_owned).collect()]
                .concat();
        assert_eq!(fired, expected, "{}", project.git(&["status", "--short"]));
        seen.extend(fired);
    };
    for (files, expected) in rows {
        files.iter().for_each(|(path, content)| project.write(path, content));
        expect("ada", expected);
        project.git(&["checkout", "-q", "."]);
        project.git(&["clean", "-qfd"]);
    }
    expect("dependabot[bot]", &["automation"]);
    project.git(&["commit", "-q", "--allow-empty", "-m", "Fix a typo; test=document_fix"]);
    expect("ada", &["skips-ci"]);

    let written = PADDLE.lines().filter_map(|line| line.strip_prefix("  - name: "));
    assert_eq!(seen, written.map(str::to_owned).collect());
}
