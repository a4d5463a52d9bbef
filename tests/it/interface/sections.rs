//! Where an op of PyTorch's YAML runs, and the YAML of ExecuTorch and Ascend.

use super::{table, table_of};

#[test]
fn a_dispatch_key_may_go_only_if_another_covers_it() {
    let entry = |keys: &str| format!("- func: blur(Tensor self) -> Tensor\n  {keys}\n");
    let (both, internal) = ("dispatch: {'CPU, CUDA': blur}", "op-implementation-changed blur");
    let lost = "kernel-backend-removed blur, op-implementation-changed blur";
    table_of(
        "aten/src/ATen/native/native_functions.yaml",
        &[],
        entry,
        &[
            (both, "dispatch: {CPU: blur}", lost),
            (both, "dispatch: {CUDA: a, CPU: b, MPS: c}", internal),
            (both, "dispatch: {CompositeExplicitAutograd: blur}", internal),
            (both, "structured_delegate: blur.out", internal),
            (both, "", internal),
            ("", both, lost),
            ("dispatch: {'CPU, Meta': blur}", "dispatch: {CPU: blur}", internal),
            ("dispatch: {SparseCPU: blur}", "structured_delegate: blur.out", lost),
        ],
    );
}

#[test]
fn an_op_entry_says_only_that_there_is_a_kernel() {
    let (blur, smooth) = ("- op: blur.out\n  kernels: []\n", "- op: smooth.out\n  kernels: []\n");
    table(
        "kernels/portable/functions.yaml",
        &[],
        &[
            (blur, &format!("{blur}{smooth}"), "op-added smooth.out"),
            (blur, smooth, "op-added smooth.out, op-removed blur.out"),
            (blur, "- func: blur.out(Tensor x) -> Tensor\n  kernels: []\n", ""),
        ],
    );
}

#[test]
fn ascend_s_sections_are_read_with_their_versions() {
    let file = "all_version: [v2.1, v2.9, v2.10]\nofficial:\n  - func: blur(Tensor x) -> Tensor\n    acl_op: v2.1\n  - func: blur(Tensor x, int k) -> Tensor\n    op_api: [v2.9, newest]\nautograd:\ncustom:\n  - func: smooth(Tensor x) -> Tensor\n    op_api: all_version\n    exposed: all_version\n";
    let edits = [
        ("smooth(Tensor x)", "smooth(Tensor y)", "op-param-renamed smooth"),
        ("[v2.9, newest]", "[v2.10, newest]", "kernel-backend-removed blur, op-implementation-changed blur"),
        ("op_api: all_version", "op_api: [v2.1, newest]", "op-implementation-changed smooth"),
        ("[v2.1, v2.9, v2.10]", "[v2.9, v2.10, v2.11]", ""),
        ("official:\n", "official:\n  - func: blur(Tensor y) -> ()\n", "op-added blur"),
        ("    exposed: all_version\n", "", "op-implementation-changed smooth, op-variant-removed smooth"),
    ];
    for (from, to, wanted) in edits {
        table("op_plugin/config/op_plugin_functions.yaml", &[], &[(file, &file.replace(from, to), wanted)]);
    }
}
