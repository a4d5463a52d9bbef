//! The Paddle preset: pairing, calls, `Tensor`, and functions bound in C++.

use super::ops::{OPS, op};
use super::{Trees, table};

const INIT: &str = "python/paddle/__init__.py";
const INFO: &str = "paddle/phi/ops/yaml/python_api_info.yaml";

fn blur(params: &str, body: &str) -> String {
    format!("__all__ = ['blur']\ndef blur({params}):\n    {body}\n")
}

#[test]
fn conventions_that_are_no_drift() {
    let ops = op("Tensor x, int axis = 0, bool is_test = false, Place place = {}", "")
        + "- op : cast\n  args : (Tensor x, DataType dtype)\n";
    let old = blur("x, axis=0, training=True", "pass");
    table(
        INIT,
        &[(OPS, &ops)],
        &[
            (
                &old,
                &blur("x, axis=0, training=True, name=None, *, out=None", "pass"),
                "api-param-added paddle.blur, api-param-added paddle.blur",
            ),
            (
                &old,
                &blur("x, axis=0, training=True, dtype=None", "_C_ops.cast(x, dtype)"),
                "api-param-added paddle.blur",
            ),
            (
                &old,
                &blur("x, axis=0, training=True, dtype=None", "pass"),
                "api-param-added paddle.blur, drift-params blur",
            ),
            (
                &old,
                &old.replace("def blur(x, axis", "@param_one_alias(['dim', 'axis'])\ndef blur(x, dim"),
                "api-param-widened paddle.blur",
            ),
        ],
    );
}

#[test]
fn each_table_pairs_with_its_own_modules() {
    let drifts = |file: &str, module: &str, body: &str| {
        let (file, module) =
            (format!("paddle/phi/ops/yaml/{file}.yaml"), format!("python/paddle/{module}.py"));
        let trees = Trees::new(
            &[(INIT, ""), (&module, &blur("x", body))],
            &[(&file, &op("Tensor x", ""))],
            &[(&file, &op("Tensor y", ""))],
        );
        trees.found().contains("drift-params")
    };
    assert!(
        drifts("ops", "linalg", "pass")
            && drifts("fused_ops", "incubate", "pass")
            && drifts("ops", "distributed", "_C_ops.blur(x)")
    );
    assert!(
        !drifts("ops", "sparse", "pass")
            && !drifts("sparse_ops", "linalg", "pass")
            && !drifts("fused_ops", "linalg", "pass")
    );
    assert!(!drifts("ops", "distributed", "pass") && !drifts("inconsistent/static_ops", "linalg", "pass"));
}

#[test]
fn direct_calls_must_fit() {
    let caller =
        |call: &str| format!("class _A:\n    def m(self, x, axis, size):\n        return _C_ops.{call}\n");
    let fits = caller("blur(x, axis, size)");
    table(
        "python/paddle/_m.py",
        &[(INIT, ""), (OPS, &op("Tensor x, int axis, int size = 1", ""))],
        &[
            (&fits, &caller("blur_(x, axis)"), "drift-call blur"),
            (&fits, &caller("blur(x, size, axis)"), "drift-call blur"),
            (&fits, &caller("blur(x, *rest)"), ""),
            (&fits, &caller("never_an_op(x)"), ""),
            (
                &fits,
                &format!("from . import _C_ops as C\n{}", caller("blur(x)").replace("_C_ops", "C")),
                "drift-call blur",
            ),
            (
                &fits,
                &format!("from ._C_ops import blur as b\n{}", caller("b(x)").replace("_C_ops.", "")),
                "drift-call blur",
            ),
            (
                &fits,
                &format!(
                    "from ._C_ops import blur\ndef blur(x): ...\n{}",
                    caller("blur(x)").replace("_C_ops.", "")
                ),
                "",
            ),
            (&caller("blur(x)"), &format!("\n{}", caller("blur(y)")), ""),
        ],
    );
    table(
        OPS,
        &[(INIT, &fits)],
        &[(&op("Tensor x, int axis, int size", ""), "", "drift-call blur, op-removed blur")],
    );
}

#[test]
fn a_call_of_an_in_place_form_that_is_gone_is_drift() {
    let ops = [op("Tensor x", "inplace : (x -> out)"), op("Tensor x", "")];
    table(
        OPS,
        &[(INIT, "def _f(x): _C_ops.blur_(x)")],
        &[(&ops[0], &ops[1], "drift-call blur, op-inplace-removed blur")],
    );
}

#[test]
fn an_old_difference_stays_old_through_a_refactoring() {
    let ops = op("Tensor x", "") + "- op : mul\n  args : (Tensor x, float scale)\n";
    table(
        INIT,
        &[(OPS, &ops)],
        &[(&blur("x, scale", "_C_ops.mul(x, scale)"), &blur("x, scale", "_helper(x, scale)"), "")],
    );
    let [a, b] =
        ["a", "b"].map(|name| (op(&format!("int {name} = 1"), ""), blur(&format!("{name}=2"), "pass")));
    let renamed = Trees::new(&[], &[(OPS, &a.0), (INIT, &a.1)], &[(OPS, &b.0), (INIT, &b.1)]);
    assert_eq!(renamed.found(), "api-param-renamed paddle.blur, op-param-renamed blur");
}

#[test]
fn tensor_methods_come_from_a_list() {
    let tensor = |names: &str| format!("from .math import blur\ntensor_method_func = [{names}]");
    let (math, list) = ("python/paddle/tensor/math.py", "python/paddle/tensor/__init__.py");
    let init = (INIT, "from .tensor import blur\n__all__ = ['blur']");
    let shared = [init, (list, &tensor("'blur'"))];
    let findings =
        Trees::new(&shared, &[(math, "def blur(x, axis): ...")], &[(math, "def blur(x, dim): ...")])
            .findings();
    assert_eq!(
        findings.iter().map(|finding| finding.names.join(" ")).collect::<Vec<_>>(),
        ["paddle.blur paddle.Tensor.blur"]
    );
    // Only Paddle's build makes `Tensor`, so this witness cannot be run.
    let trees =
        Trees::new(&[init, (math, "def blur(x): ...")], &[(list, &tensor("'blur'"))], &[(list, &tensor(""))]);
    assert_eq!(trees.found(), "api-removed paddle.Tensor.blur");
}

#[test]
fn a_function_that_moves_into_cpp_keeps_its_signature_and_aliases() {
    let written = "__all__ = ['blur']\n@param_one_alias(['x', 'input'])\ndef blur(x, axis=0): ...";
    let info =
        |aliases: &str| format!("- op : blur\n  name : [paddle.blur]\n  args_alias : {{ {aliases} }}\n");
    let moved = |signature: &str, aliases: &str| {
        let docs = format!("add_doc_and_signature('blur', '', '''\ndef blur({signature}) -> Tensor\n''')");
        let head = [
            (INIT, "__all__ = ['blur']\nfrom paddle._C_ops import blur"),
            ("python/paddle/_paddle_docs.py", &docs),
            (INFO, &info(aliases)),
        ];
        let findings =
            Trees::new(&[(OPS, &op("Tensor x, int axis = 0", ""))], &[(INIT, written)], &head).findings();
        findings
            .iter()
            .filter(|finding| finding.class().needs_approval())
            .map(|finding| finding.rule.id)
            .collect::<Vec<_>>()
            .join(" ")
    };
    assert_eq!(moved("x, axis=0", "use_default_mapping : True"), "");
    assert_eq!(moved("x, axis=0", "axis : [dim]"), "api-alias-removed");
    assert_eq!(moved("x, axis=1", "x : [input]"), "api-default-changed drift-default");
    assert_eq!(moved("x, axis=", "x : [input]"), "api-signature-unverified");
}

#[test]
fn show_gives_both_sides_and_the_partners() {
    let trees = Trees::new(
        &[(OPS, &op("Tensor x", ""))],
        &[(INIT, &blur("x", "pass"))],
        &[(INIT, &blur("y", "pass"))],
    );
    let shown = trees.with([0, 1], |comparison| opgate::findings::show(comparison, "blur")).unwrap();
    let lines: Vec<_> = shown
        .iter()
        .map(|one| format!("{}: {:?} {:?}", one.name, one.head.as_deref().unwrap(), one.pairs_with))
        .collect();
    assert_eq!(
        lines,
        [
            r#"op blur: "blur(Tensor x) -> (Tensor out)" {"paddle.blur"}"#,
            r#"paddle.blur: "def blur(y)" {"op blur"}"#
        ]
    );
}

#[test]
fn a_name_in_quotes_carries_a_break_through_getattr() {
    let shared = [
        (OPS, &*op("Tensor x", "")),
        (INIT, "from .middle import bar\n__all__ = ['bar']"),
        ("python/paddle/middle.py", "from . import inner\nbar = getattr(inner, 'foo')"),
    ];
    table(
        "python/paddle/inner.py",
        &shared,
        &[("def foo(x, y=1): ...", "def foo(x): ...", "api-param-removed paddle.bar")],
    );
}

#[test]
fn a_call_is_of_an_op_by_what_its_name_stands_for() {
    let imported = "from paddle._C_ops import blur\n";
    for (top, function, found) in [
        ("import paddle._C_ops as ops\n", "(x):\n    ops.blur(x, 1)", "drift-call blur"),
        ("from paddle import _legacy_C_ops as _C_ops\n", "(x):\n    _C_ops.blur(x, 1)", "drift-call blur"),
        (imported, "(x):\n    from paddle._C_ops import blur\n    blur(x, 1)", "drift-call blur"),
        (imported, "(x):\n    from paddle.nn import blur\n    blur(x, 1)", ""),
        (imported, "(x, blur):\n    blur(x, 1)", ""),
        (imported, "(x):\n    blur = x.method\n    blur(x, 1)", ""),
        (imported, "(x):\n    def blur(x, y): ...\n    blur(x, 1)", ""),
    ] {
        table(INIT, &[(OPS, &op("Tensor x", ""))], &[(top, &format!("{top}def f{function}"), found)]);
    }
}

#[test]
fn every_member_of_tensor_that_python_gives_it_counts() {
    const PATCHES: &str = "python/paddle/base/math_op_patch.py";
    const LISTS: &str = "python/paddle/tensor/__init__.py";
    const PROTOTYPE: &str = "python/paddle/tensor/tensor.prototype.pyi";
    let patches = |params: &str, rows: &str| {
        format!(
            "def patch():\n    def _dim(x{params}): ...\n    methods = [{rows}]\n    local = core.eager.Tensor\n    \
             for method in methods:\n        name = method[0]\n        setattr(local, name, method[1])"
        )
    };
    let lists = |rows: &str| {
        format!("def both(x, y, name=None): ...\ntensor_method_func = []\nmagic_method_func = [{rows}]")
    };
    let prototype = |members: &str| format!("class AbstractTensor:\n    {members}");
    let (with_dim, with_and) = (patches("", "('dim', _dim)"), lists("('__and__', 'both')"));
    let shared = [
        (
            "python/paddle/__init__.py",
            "from .base import core\nTensor = core.eager.Tensor\n__all__ = ['Tensor']",
        ),
        (PATCHES, &with_dim),
        (LISTS, &with_and),
        (PROTOTYPE, &prototype("def numpy(self): ...")),
    ];
    let found = |head: &[(&str, &str)]| super::Trees::new(&shared, &[], head).found();
    assert_eq!(
        found(&[(PATCHES, &patches(", axis", "('dim', _dim)"))]),
        "api-param-added-required paddle.Tensor.dim"
    );
    assert_eq!(found(&[(PATCHES, &patches("", ""))]), "api-removed paddle.Tensor.dim");
    assert_eq!(found(&[(LISTS, &lists(""))]), "api-removed paddle.Tensor.__and__");
    assert_eq!(found(&[(PROTOTYPE, &prototype("..."))]), "api-removed paddle.Tensor.numpy");
    let left_behind = prototype("def numpy(self): ...\n    def dim(self): ...");
    assert_eq!(
        found(&[(PATCHES, &patches("", "")), (PROTOTYPE, &left_behind)]),
        "api-presence-unverified paddle.Tensor.dim"
    );
    assert_eq!(found(&[(PROTOTYPE, &left_behind)]), "");
}
