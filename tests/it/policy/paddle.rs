//! Each rule of docs/paddle-policy.yml, on a change that it is for and on near misses.

use std::collections::BTreeSet;

use super::*;

const PADDLE: &str = include_str!("../../../docs/paddle-policy.yml");

const OPS: &str = "paddle/phi/ops/yaml/ops.yaml";
const API: &str = "python/paddle/__init__.py";
const KERNEL: &str = "paddle/phi/kernels/cpu/pool_kernel.cc";
const FLAGS: &str = "paddle/common/flags.cc";
const CPP: &str = "paddle/fluid/a.cc";
const TEST: &str = "test/test_a.py";

/// A file's path and new text, and all the rules that this fires.
type Row<'a> = (&'a str, &'a str, &'a [&'a str]);

const PATHS: &[Row<'_>] = &[
    ("paddle/phi/ops/yaml/op_compat.yaml", "- op : pool\n", &["op-compat"]),
    ("paddle/fluid/primitive/primitive/primitive.yaml", "- add\n", &["primitives"]),
    ("paddle/phi/api/generator/a.py", "", &["api-generator"]),
    ("paddle/fluid/eager/auto_code_generator/a.py", "", &["eager-generator"]),
    ("paddle/fluid/operators/generator/a.py", "", &["op-maker-generator"]),
    ("paddle/fluid/framework/new_executor/a.cc", "", &["executor"]),
    ("paddle/fluid/framework/new_executor/interpreter/static_build.cc", "", &["executor", "static-build"]),
    ("paddle/fluid/pir/serialize_deserialize/a.cc", "", &["serialization"]),
    ("paddle/pir/include/a.h", "", &["ir-headers"]),
    ("paddle/pir/src/a.cc", "", &[]),
    ("paddle/fluid/distributed/collective/deep/a.cc", "", &["collectives"]),
    ("python/paddle/distributed/collective.py", "", &["collectives"]),
    ("tools/auto_parallel/target_path_lists.sh", "", &["auto-parallel-ci"]),
    ("python/paddle/fluid/README", "", &["python-fluid"]),
    ("setup.py", "", &["setup"]),
    ("python/setup.py.in", "", &["wheel-contents", "setup"]),
    ("paddle/fluid/operators/unity_build_rule.cmake", "", &["unity-build"]),
    ("paddle/fluid/inference/api/demo_ci/CMakeLists.txt", "", &["inference-demo"]),
    ("test/deprecated/test_a.py", "", &["deprecated-test"]),
    ("test/dygraph_to_static/test_tensor_attr_consistency.py", "", &["tensor-attributes"]),
];

const CPP_LINES: &[Row<'_>] = &[
    (CPP, "const_cast<T>(a);", &["const-cast"]),
    ("tools/a.cc", "const_cast<T>(a);", &[]),
    (CPP, "paddle::get<int>(a);", &["variant-get"]),
    (CPP, "std::fesetround(mode);", &["rounding-mode"]),
    (CPP, "a.mutable_data<T>();", &["mutable-data"]),
    (CPP, "REGISTER_OP_CPU_KERNEL(a, K);", &["legacy-kernel"]),
    (CPP, "using M = EmptyGradOpMaker<T>;", &["no-gradient"]),
    (CPP, "using M = DefaultGradOpMaker<T, true>;", &["default-gradient"]),
    (CPP, "class A : public framework::OperatorBase {};", &["operator-base"]),
    (CPP, "#include \"paddle/pir/include/pass/pass.h\"", &["pass"]),
    (CPP, "#include \"paddle/phi/kernels/declarations.h\"", &["all-kernel-declarations"]),
    (CPP, "PD_DEFINE_bool(fast, true, \"\");", &["flag"]),
    (CPP, "if (FLAGS_auto_parallel_align_mode) {}", &["align-mode"]),
    (CPP, "  std::cout << a;", &["print"]),
    (CPP, "  // std::cout << a;\n  snprintf(a, 1, b);", &[]),
    ("paddle/fluid/operators/a.cc", "AddInput(\"S\", \"\").AsQuant();", &["op-quant-argument"]),
    ("paddle/fluid/a_op.cc", "out->ShareDataWith(x);", &["shared-buffer"]),
    (CPP, "out->ShareDataWith(x);", &[]),
    ("paddle/fluid/a_op.cc", "K GetExpectedKernelType(C c) {\n  return F32;\n}", &["kernel-type-choice"]),
    ("paddle/fluid/a_op.cc", "K GetExpectedKernelType(C c) {\n  return IndicateVarDataType(c);\n}", &[]),
    ("paddle/phi/a.cc", "#include \"paddle/fluid/a.h\"", &["phi-includes-fluid"]),
    ("paddle/phi/a.h", "#include \"glog/logging.h\"", &["phi-header-includes-logging"]),
    ("paddle/phi/a.cc", "#include \"glog/logging.h\"", &[]),
    ("paddle/phi/a.h", "PADDLE_API void f();", &["exported-symbol"]),
    (FLAGS, "PHI_DEFINE_EXPORTED_bool(\n    quick,\n    true);\n", &["exported-flag"]),
    (FLAGS, "// Speed.\nPHI_DEFINE_EXPORTED_bool(\n    fast,\n    true);\n", &[]),
];

const CHECKS: &[Row<'_>] = &[
    (CPP, "PADDLE_ENFORCE_EQ(a, b,\n  errors::Invalid(\"bad\"));", &["enforce-message"]),
    (CPP, "PADDLE_THROW(\"This message is long, and names no kind.\");", &["enforce-message"]),
    (CPP, "PADDLE_ENFORCE_NOT_NULL(a);", &["enforce-message"]),
    (CPP, "PADDLE_ENFORCE(a, errors::Invalid(\"The sizes must be equal.\"));", &["bare-enforce"]),
    (CPP, "PADDLE_ENFORCE_EQ(a, b,\n  errors::Invalid(\n\"Bad; the sizes must be equal.\"));", &[]),
    (CPP, "PADDLE_THROW(errors::Invalid(\"The sizes \"\n  \"must be equal.\"));", &[]),
    (CPP, "PADDLE_THROW(errors::Invalid( \\\n  \"Function \" #name \" got a bad type\"));", &[]),
    (CPP, "PADDLE_ENFORCE_GPU_SUCCESS(f());\nPADDLE_ENFORCE_XDNN_SUCCESS(r, \"add\");", &[]),
    (CPP, "PADDLE_THROW(errors::Invalid([&] {\n  Text text;\n  return text;\n}()));", &[]),
    (CPP, "#define PADDLE_ENFORCE(a) f(a);\n// PADDLE_THROW(a);", &[]),
];

const OTHER_LINES: &[Row<'_>] = &[
    ("paddle/a.yaml", "  composite : pool_grad(x)\n", &["composite"]),
    ("paddle/a.yaml", "# Not composite yet.\n", &[]),
    ("paddle/pir/CMakeLists.txt", "cc_library(pir DEPS phi)", &["ir-depends-on-phi"]),
    ("cmake/flags.cmake", "set(F -Wno-error=unused)", &["warnings-as-errors"]),
    ("test/CMakeLists.txt", "cc_test(a SRCS a.cc)", &["cc-test"]),
    ("test/CMakeLists.txt", "paddle_test(a SRCS a.cc)", &[]),
    ("test/CMakeLists.txt", "set_tests_properties(a PROPERTIES TIMEOUT 90)", &["test-scheduling"]),
    ("python/a.py", "subprocess.run(a)", &["subprocess"]),
    ("python/a.py", "a = eval(text)", &["eval"]),
    ("python/a.py", "model.eval()\nast.literal_eval(a)\ndef eval(self): ...", &[]),
    (TEST, "print(a)", &["print"]),
    (TEST, "    >>> print(a)\n# print(a)\ncode = 'print(a)'\nblock.print()\npprint(a)", &[]),
    (TEST, "@unittest.skipIf(a)", &["skipped-test"]),
    (TEST, "# @unittest.skipIf(a)", &[]),
    (TEST, "self.check_output(check_dygraph=False)", &["dynamic-mode-unchecked"]),
    (TEST, "@skip_check_grad_ci(reason='')", &["gradient-unchecked"]),
    (TEST, "self.inplace_atol = 1e-7", &["inplace-tolerance"]),
    (TEST, "self.check_output_with_place(\n    place(0),\n    atol=1e-2,\n)", &["tolerance"]),
    (TEST, "self.check_grad(['X'], 'Out', max_relative_error=0.1)", &["tolerance"]),
    (TEST, "self.check_output()\nnp.testing.assert_allclose(a, b, atol=1e-2)", &[]),
    (TEST, "self.assertTrue(\n    np.allclose(a, b))", &["array-assertion"]),
    (TEST, "paddle.jit.enable_to_static(True)", &["to-static-switch"]),
    ("test/dygraph_to_static/test_a.py", "class TestA(unittest.TestCase): ...", &["to-static-test-style"]),
    ("test/dygraph_to_static/test_a.py", "@paddle.jit.to_static", &["to-static-test-style"]),
    ("test/dygraph_to_static/test_error.py", "@to_static\nclass TestA(TestCase): ...", &[]),
];

fn ops(blur: &str, pool: &str) -> String {
    let op = |name, args| {
        format!("- op : {name}\n  args : ({args})\n  output : Tensor(out)\n  kernel :\n    func : {name}\n")
    };
    op("blur", blur) + &op("pool", pool)
}

fn module(load: &str) -> String {
    format!("__all__ = ['blur', 'load']\ndef blur(x, axis): ...\ndef load({load}): ...\n")
}

fn kernel(name: &str, backend: &str, types: &str) -> String {
    format!("PD_REGISTER_KERNEL({name}, {backend}, ALL_LAYOUT, phi::K, {types}) {{}}\n")
}

fn kernels(forward: &str, gradient: &str) -> String {
    kernel("pool", "CPU", forward) + &kernel("pool_grad", "CPU", gradient)
}

#[test]
fn each_rule_of_the_paddle_policy_fires_and_does_not_fire() {
    let (blur, pool, both) = ("Tensor x, int axis", "Tensor x, int size", "float, double");
    let base = [
        (OPS, &*ops(blur, pool)),
        (API, &module("path")),
        (KERNEL, &kernels(both, both)),
        (FLAGS, "PHI_DEFINE_EXPORTED_bool(\n    fast,\n    true);\n"),
    ];
    let project = project(PADDLE, &base, &[]);
    let new_kernel = "paddle/phi/kernels/gpu/new_kernel.cu";
    let interface: &[Row<'_>] = &[
        (API, &module("file"), &["api-break"]),
        (API, &module("path, safe=True"), &["api-addition"]),
        (API, &module("path: str"), &["annotations"]),
        (API, &module("path,  "), &[]),
        (OPS, &ops("Tensor x, int dim", pool), &["drift", "op-signature", "op-yaml"]),
        (
            OPS,
            &ops(blur, "Tensor x, int size, int step = 1"),
            &["op-signature", "op-argument-added", "op-yaml"],
        ),
        (KERNEL, &kernels("float", "float"), &["interface"]),
        (KERNEL, &kernels("float, double, phi::dtype::float16", both), &["gradient-types"]),
        (new_kernel, &kernel("blur", "GPU", "float, phi::dtype::float16"), &["paired-types"]),
        (new_kernel, &kernel("blur", "GPU", "float, double, int64_t"), &["paired-types"]),
        (new_kernel, &kernel("blur", "GPU", "float, double, int, int64_t"), &[]),
        (new_kernel, &kernel("pool", "GPU", "float"), &[]),
        ("a", &lines("a", 1000), &["large"]),
        ("a", &lines("a", 999), &[]),
    ];

    let policy = ActivePolicy::from_file(&project.path(POLICY)).unwrap().valid().unwrap();
    let pull = PullRequest { policy: Some(policy), ..PullRequest::default() };
    let (mut seen, mut wrong) = (BTreeSet::new(), Vec::new());
    let mut expect = |change: &str, expected: &[&str]| {
        let fired = pull.unmet(&project);
        if fired != expected {
            wrong.push(format!("{change}\nfires {fired:?} and not {expected:?}"));
        }
        seen.extend(fired);
        project.git(&["reset", "-q", "--hard", "main"]);
    };
    for (path, text, expected) in [interface, PATHS, CPP_LINES, CHECKS, OTHER_LINES].concat() {
        project.commit(&[(path, text)]);
        expect(&format!("{path}: {text}"), expected);
    }
    for (message, expected) in
        [("Fix\n\n* test=document_fix", &[][..]), ("Fix; test=document_fix", &["skips-ci"])]
    {
        project.git(&["commit", "-q", "--allow-empty", "-m", message]);
        expect(message, expected);
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));

    let written = PADDLE.lines().filter_map(|line| line.strip_prefix("  - name: "));
    assert_eq!(seen, written.map(str::to_owned).collect());
}
