//! A pull request with 10 rules and 6 approvers, on which a push has made 3 approvals lapse.

use super::{Host, POLICY_PATH, Posted, Scene, assert_has};
use crate::support::Project;

/// Each may write.
pub const APPROVERS: [&str; 6] =
    ["api-lead", "build-lead", "core-dev", "core-lead", "data-lead", "test-lead"];

const POLICY: &str = r#"
groups:
  leads: { users: [api-lead, core-lead] }
  core: { users: [core-dev, core-lead] }
rules:
  - name: api-break
    why: Callers' code stops working.
    when: { findings: [breaking] }
    require: { groups: [leads] }
  - name: api-addition
    when: { findings: [api-added] }
    require: { users: [api-lead] }
  - name: const-cast
    why: A cast can hide a write to shared data.
    when: { paths: ['csrc/**'], added: 'const_cast<[^>]*>' }
    require: { groups: [core] }
  - name: allocator
    when: { paths: ['csrc/memory/**'] }
    require: { count: 2, groups: [core], users: [build-lead] }
  - name: skipped-test
    why: A skipped test guards nothing.
    when: { paths: ['tests/**'], added: '@unittest\.skip' }
    require: { users: [test-lead] }
  - name: tolerance
    when: { paths: ['tests/**'], added: '\brtol=[0-9e.-]+' }
    require: { users: [test-lead, data-lead] }
  - name: build
    when: { paths: [CMakeLists.txt] }
    require: { users: [build-lead] }
  - name: schema
    when: { paths: ['schema/**'] }
    require: { users: [data-lead] }
  - name: dependencies
    when: { paths: [requirements.txt] }
    require: { users: [build-lead, core-lead] }
  - name: large
    when: { files: '>=7' }
    lasts: rule
    require: { groups: [leads] }
"#;

const MODULE: &str = "widgets/__init__.py";
const KERNEL: &str = "csrc/norm.cc";
const TEST: &str = "tests/test_norm.py";

fn module(upper: &str, axis: &str, more: &str) -> String {
    format!("def cholesky(x, {upper}=False): ...\n\n\ndef norm(x, {axis}=None): ...\n{more}")
}

fn test(decorator: &str, tolerance: &str) -> String {
    format!(
        "class TestNorm:\n{decorator}    def test_large(self):\n        run()\n\n    def test_small(self):\n        check(rtol={tolerance})\n"
    )
}

pub fn project() -> Project {
    let base = [(POLICY_PATH, POLICY), (MODULE, &module("upper", "axis", "")), (TEST, &test("", "1e-6"))];
    Project::with_change(
        &base,
        &[
            (MODULE, &module("is_upper", "axis", "\n\ndef trace(x): ...\n")),
            (TEST, &test("    @unittest.skip('slow')\n", "1e-3")),
            (KERNEL, "auto* a = const_cast<float*>(x);\nint size;\n"),
            ("csrc/memory/pool.cc", "int pool_size = 64;\n"),
            ("CMakeLists.txt", "add_library(norm norm.cc)\n"),
            ("schema/tensor.proto", "message Tensor {}\n"),
            ("requirements.txt", "numpy>=2\n"),
        ],
    )
}

/// Five of the six approve. Then comes a small push, which the last post follows.
pub fn play<H: Host>(scene: &Scene<H>) -> Posted {
    assert_has(scene.is("pending").summary(), "needs approval from");
    for login in APPROVERS.into_iter().filter(|login| *login != "core-lead") {
        scene.approve(login);
    }
    scene.is("success");
    scene.push(&[
        (MODULE, &module("is_upper", "dim", "\n\ndef trace(x): ...\n")),
        (TEST, &test("    @unittest.skip('flaky')\n", "1e-3")),
        (KERNEL, "auto* a = const_cast<float*>(x);\nint size;\nauto* b = const_cast<int*>(y);\n"),
    ]);
    let posted = scene.is("pending");

    let summary = posted.summary();
    let (top, rest) = summary.split_once("\n#### ").unwrap();
    assert_has(top, "needs approval from `@core-lead` and `@test-lead`\n");
    assert_eq!(
        [top.matches("✅").count(), top.matches("🔁").count(), top.matches("does not count").count()],
        [7, 3, 3]
    );
    assert!(top.lines().count() <= 22, "{top}");
    let (asked, folded) = rest.split_once("<details>").unwrap();
    let (for_core, for_test) = asked.split_once("#### For `@test-lead`").unwrap();
    assert!(
        for_core.contains("`widgets.norm`")
            && for_core.contains("const_cast<int*>")
            && !for_core.contains(TEST)
    );
    assert!(for_test.contains("**new** since `@test-lead` approved") && !for_test.contains("rtol"));
    assert_has(folded, "rtol=1e-3");
    assert_eq!(summary.matches("`widgets.cholesky`").count(), 1);
    assert!(!summary.contains("not among those"));
    posted
}
