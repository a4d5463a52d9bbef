//! Ops that are registered with `torch.library`, with their kernels, fakes and calls.

use super::{Trees, table, table_of};

const BINDINGS: &str = "csrc/bindings.cpp";
const PYTHON: &str = "acme/_ops.py";
const PACKAGE: (&str, &str) = ("acme/__init__.py", "");

fn block(body: &str) -> String {
    format!("TORCH_LIBRARY(acme, m) {{\n{body}\n}}\n")
}

fn defined(schema: &str) -> String {
    block(&format!("m.def(\"{schema}\");"))
}

#[test]
fn schemas_go_through_the_comparer() {
    table_of(
        BINDINGS,
        &[PACKAGE],
        defined,
        &[
            ("f(Tensor x) -> Tensor", "f(Tensor x, Tensor? m) -> Tensor", "op-param-added-required acme::f"),
            ("f(Tensor x) -> Tensor", "f(Tensor x, int k = 2) -> (Tensor)", "op-param-added acme::f"),
            ("f(Tensor x) -> ()", "f(Tensor? x) ->()", "op-param-widened acme::f"),
            ("f(Tensor x) -> ()", "f(Tensor! x) -> ()", "op-mutation-changed acme::f"),
            ("f(Tensor! x) -> Tensor", "f(Tensor(a!) x) -> Tensor(a!)", "op-mutation-changed acme::f"),
            ("f((int, int)? p) -> ()", "f(int[]? p) -> ()", "op-param-widened acme::f"),
            ("f(Tensor! x, Tensor!? y) -> ()", "f(Tensor (b!) x, Tensor(out1!)? y) -> ()", ""),
            ("f(Dict(str, Tensor) d) -> ()", "f(Dict(str, int) d) -> ()", "op-param-retyped acme::f"),
            ("f((int, int) p) -> ()", "f((int, float) p) -> ()", "op-param-retyped acme::f"),
            ("f(Tensor x, ...) -> ...", "f(Tensor x) -> ...", "op-param-removed acme::f"),
            (
                "f(Tensor x, Tensor x) -> ()",
                "f(Tensor x, Tensor x, str s='a,b') -> ()",
                "op-param-added acme::f",
            ),
            ("f(int[2] k=1) -> ()", "f(int[2] k=[1, 1]) -> ()", ""),
            ("f(int[2] k=1) -> ()", "f(int[2] k=[1, 2]) -> ()", "op-default-changed acme::f"),
            ("f(Tensor x) -> ()", "acme::f(Tensor x) -> ()", ""),
            ("f(Tensor x) -> ()", "other::f(Tensor x) -> ()", "op-added other::f, op-removed acme::f"),
            ("f.out(Tensor x) -> ()", "f(Tensor x) -> ()", "op-added acme::f, op-removed acme::f.out"),
            ("f(Tensor x) -> ()", "f(Tensor x)", "op-registration-unverified f"),
            ("f(Tensor x) -> ()", "f(Tensor x,) -> ()", "op-registration-unverified f"),
            ("f(Tensor x) -> ()", "f(Tensor x, bool b=false) -> ()", "op-registration-unverified f"),
            ("f(Tensor!? x) -> ()", "f(Tensor?! x) -> ()", "op-registration-unverified f"),
            ("f(int a, int b) -> ()", "f(int a=0, int b) -> ()", "op-registration-unverified f"),
            (
                "f(int a, int[] b, *, int c) -> ()",
                "f(int a=0, int[] b, *, int c) -> ()",
                "op-param-widened acme::f",
            ),
        ],
    );
}

#[test]
fn each_spelling_of_a_definition_is_the_same_op() {
    let spellings = [
        "TORCH_LIBRARY_FRAGMENT(acme, lib) { lib.def(\"f(Tensor x, \" /* a */ \"int k=2) -> ()\", {TAG}); }",
        "STABLE_TORCH_LIBRARY(acme, m) { m.def(TORCH_SELECTIVE_SCHEMA(\"acme::f(Tensor x, int k=2) -> ()\")); }",
        "TORCH_LIBRARY_EXPAND(TORCH_EXTENSION_NAME, ops) { ops.def(R\"(f(Tensor x, int k=2) -> ())\"); }",
        "#define OP(n) m.def(#n \"(Tensor x, int k=2) -> ()\")\nTORCH_LIBRARY(acme, m) { OP(f); }",
        "TORCH_LIBRARY(acme, m) { m.def(\"f(Tensor x, int k=\" STRINGIFY(2) \") -> ()\"); }",
        "TORCH_LIBRARY(acme, m) { m.set_python_module(\"acme\").def(\"f(Tensor x, int k=2) -> ()\"); }",
        "\u{feff}// Old line ends.\rTORCH_LIBRARY(acme, m) {\r\n m.def(\"f(Tensor x, int k=2) -> ()\"); }",
        "void add(torch::Library& lib);\nvoid add(torch::Library& lib, int) { lib.def(\"f(Tensor x, int k=2) -> ()\"); }",
        "const char S[] = \"f(Tensor x, int k=2) -> ()\";\nTORCH_LIBRARY(acme, m) { m.def(S); }",
        "TORCH_LIBRARY(acme, m) { m.def(\"f\", &f); }",
    ];
    let plain = defined("f(Tensor x, int k=2) -> ()");
    for spelling in spellings {
        let moved = Trees::new(&[PACKAGE], &[(BINDINGS, &plain)], &[("csrc/other.cu", spelling)]).findings();
        assert!(moved.iter().all(|finding| finding.rule.id == "kernel-added"), "{spelling}: {moved:?}");
        let gone = Trees::new(&[PACKAGE], &[(BINDINGS, spelling)], &[]).findings();
        assert_eq!(Vec::from_iter(gone.iter().map(|finding| finding.rule.id)), ["op-removed"], "{spelling}");
    }
}

#[test]
fn what_is_no_registration_is_passed_over() {
    let gone = |path, text| Trees::new(&[PACKAGE], &[(path, text)], &[]).found();
    let library = defined("f(Tensor x) -> ()");
    assert_eq!(gone("tests/ops.cpp", &library), "");
    assert_eq!(gone("third_party/other/ops.cpp", &library), "");
    assert_eq!(gone(BINDINGS, "// TORCH_LIBRARY(acme, m) { m.def(\"f() -> ()\"); }"), "");
    assert_eq!(gone(BINDINGS, "TORCH_LIBRARY(acme, m) {}\nvoid bind(Module m) { m.def(\"f\", &f); }"), "");
    for settings in ["preset: none", "ops: []"] {
        assert_eq!(Trees::new(&[PACKAGE], &[(BINDINGS, &library)], &[]).with_settings(settings).found(), "");
    }
}

#[test]
fn each_platform_s_definition_is_compared_with_its_own() {
    let both = |rocm: &str, other: &str| {
        block(&format!("#ifdef USE_ROCM\nm.def(\"{rocm}\");\n#else\nm.def(\"{other}\");\n#endif"))
    };
    let (short, long) = ("f(Tensor x) -> ()", "f(Tensor x, int k) -> ()");
    table(
        BINDINGS,
        &[PACKAGE],
        &[
            (&both(short, long), &both(long, long), "op-param-added-required acme::f"),
            (&both(short, short), &both(long, long), "op-param-added-required acme::f"),
            (&both(long, long), &defined(long), "op-moved acme::f"),
            (&both(short, long), &defined(long), "op-removed acme::f"),
            (&both("f() -> ()", long), &both(long, long), "op-added acme::f"),
        ],
    );
}

#[test]
fn a_lost_backend_breaks_unless_another_kernel_covers_it() {
    let schema = defined("f(Tensor x) -> ()");
    let cuda = "TORCH_LIBRARY_IMPL(acme, CUDA, m) { m.impl(\"f\", &f); }";
    let cpu = "TORCH_LIBRARY_IMPL(acme, CPU, m) { m.impl(\"f\", &f); }";
    let both = format!("{cuda}\n{cpu}");
    table(
        "csrc/kernels.cpp",
        &[PACKAGE, (BINDINGS, &schema)],
        &[
            (&both, cuda, "kernel-backend-removed acme::f"),
            (cuda, &both, "kernel-extended acme::f"),
            (
                &both,
                "TORCH_LIBRARY_IMPL(acme, CompositeExplicitAutograd, m) { m.impl(\"f\", &f); }",
                "kernel-extended acme::f",
            ),
            (cuda, &block("m.impl(\"f\", torch::kCUDA, &f);"), ""),
            (cuda, &block("m.impl(\"f\", torch::dispatch(c10::DispatchKey::CUDA, TORCH_FN(f)));"), ""),
            (cuda, &block("DISPATCH_TO_CUDA(\"f\", f);"), ""),
            (cuda, "FBGEMM_OP_DISPATCH(CUDA, \"f\", f);", ""),
            (&format!("{cuda}\nTORCH_LIBRARY_IMPL(acme, Meta, m) {{ m.impl(\"f\", &f); }}"), cuda, ""),
        ],
    );
}

#[test]
fn python_defines_ops_by_schema_or_by_annotations() {
    let forms = [
        "lib = torch.library.Library('acme', 'DEF')\nlib.define('f(Tensor(a!) x, SymInt[]? k=None) -> Tensor')",
        "NS = 'acme'\ntorch.library.define(f'{NS}::f', '(Tensor! x, '\n 'SymInt[]? k=None) -> Tensor')",
        "@torch.library.custom_op('acme::f', mutates_args={'x'})\ndef _f(x: Tensor, k: Optional[List[int]] = None) -> Tensor: ...",
        "from torch.library import triton_op\nif X:\n  @triton_op('acme::f', mutates_args=['x'])\n  def g(x: 'torch.Tensor', k: list[int] | None = None) -> torch.Tensor: ...",
        "from acme.util import direct_register_custom_op\ndef g(x: Tensor, k: Sequence[int] | None = None) -> Tensor: ...\ndirect_register_custom_op(op_name='f', op_func=g, mutates_args=['x'])",
    ];
    let plain = defined("f(Tensor! x, SymInt[]? k=None) -> Tensor");
    for form in forms {
        let moved = Trees::new(&[PACKAGE], &[(BINDINGS, &plain)], &[(PYTHON, form)]).findings();
        assert!(moved.iter().all(|finding| finding.rule.id == "kernel-added"), "{form}: {moved:?}");
        let renamed = form.replace(" k=", " n=").replace(" k:", " n:");
        table(
            PYTHON,
            &[PACKAGE],
            &[(form, &renamed, "op-param-renamed acme::f"), (form, "", "op-removed acme::f")],
        );
    }
}

#[test]
fn what_is_computed_counts_only_when_it_changes() {
    let library = |body: &str| format!("lib = torch.library.Library('acme', 'DEF')\n{body}");
    let each = |names: &str| format!("for name in {names}:\n    lib.define(f'{{name}}(Tensor x) -> ()')");
    let (one, two) = (each("['f']"), each("['f', 'g']"));
    table_of(
        PYTHON,
        &[PACKAGE],
        library,
        &[
            (&two, &one, "op-registration-unverified acme/_ops.py"),
            (&two, &format!("# Both.\n{two}"), ""),
            ("", &two, ""),
            ("lib.define('f(Tensor x) -> ()')", &one, "op-registration-unverified acme/_ops.py"),
            (
                "lib.define('f(Tensor x) -> ()')",
                "lib.define('f(Tensor x) -> ()'",
                "op-file-unverified acme/_ops.py",
            ),
        ],
    );
}

#[test]
fn a_table_of_schemas_is_computed() {
    let listing = |schemas: &str| block(&format!("for (auto s : {{{schemas}}}) m.def(s);"));
    table_of(
        BINDINGS,
        &[PACKAGE],
        listing,
        &[(r#""f() -> ()", "g() -> ()""#, r#""f() -> ()""#, "op-registration-unverified csrc/bindings.cpp")],
    );
}

#[test]
fn torch_may_be_imported_under_other_names() {
    let calls = [
        "from torch import ops\ndef f(x): ops.acme.f(x)",
        "from torch import ops as o\ndef f(x): o.acme.f(x)",
    ];
    for call in calls {
        table_of(
            BINDINGS,
            &[PACKAGE, (PYTHON, call)],
            defined,
            &[(
                "f(int x) -> ()",
                "f() -> int",
                "drift-call acme::f, op-output-changed acme::f, op-param-removed acme::f",
            )],
        );
    }
}

#[test]
fn a_changed_template_is_named_as_not_read() {
    let template = |schema: &str, rest: &str| {
        block(&format!("{{%- if a %}}\nm.def(\"{schema}\");\n{{%- endif %}}")) + rest
    };
    let old = template("f_{{ v }}(Tensor x) -> ()", "");
    for (new, wanted) in [
        (template("f_{{ v }}(Tensor x) -> ()", "int other;"), ""),
        (template("f_{{ v }}(Tensor y) -> ()", ""), "op-registration-unverified csrc/bindings.cpp"),
    ] {
        let trees = Trees::new(&[PACKAGE], &[(BINDINGS, &old)], &[(BINDINGS, &new)]);
        assert_eq!(trees.found(), wanted);
        let not_read = trees.compare().unwrap().not_read;
        assert_eq!(
            Vec::from_iter(not_read.iter().map(|file| (&*file.path, &*file.reason))),
            [(BINDINGS, "line 1: it is a template, which only the build fills in")]
        );
    }
}

#[test]
fn a_fake_must_take_what_the_schema_passes() {
    let fakes = [
        "@torch.library.register_fake('acme::f')\ndef _(a): ...",
        "def fake(a): ...\nimpl_abstract('acme::f', fake)",
        "from torch.library import register_fake as fake\nfake('acme::f', lambda a: a)",
        "torch.library.register_fake('acme::f')(lambda a: a)",
        "def fake(a): ...\ntorch.library.register_fake(torch.ops.acme.f.default)(fake)",
        "m = torch.library.Library('acme', 'IMPL', 'Meta')\n@impl(m, 'f')\ndef fake(a): ...",
        "def fake_of(name):\n    return torch.library.register_fake(name)\n@fake_of('acme::f')\ndef _(a): ...",
    ];
    for fake in fakes {
        table_of(
            BINDINGS,
            &[(PYTHON, fake)],
            defined,
            &[
                (
                    "f(Tensor x) -> ()",
                    "f(Tensor x, int k=1) -> ()",
                    "drift-fake acme::f, op-param-added acme::f",
                ),
                (
                    "f(Tensor x) -> ()",
                    "f(Tensor x, *, int k=1) -> ()",
                    "drift-fake acme::f, op-param-added acme::f",
                ),
                ("f(Tensor x, int k=1) -> ()", "f(Tensor? x, int k=1) -> ()", "op-param-widened acme::f"),
                (
                    "f(Tensor x) -> ()",
                    "g(Tensor x) -> ()",
                    "drift-fake acme::f, op-added acme::g, op-removed acme::f",
                ),
            ],
        );
    }
    let fake = |params: &str| format!("@torch.library.register_fake('acme::f')\ndef _({params}): ...");
    table_of(
        PYTHON,
        &[(BINDINGS, &defined("f(Tensor x, int n, *, int k=1) -> ()"))],
        fake,
        &[
            ("x, n, k=1", "a, b, *, k=1", ""),
            ("x, n, k=1", "*args, **kwargs", ""),
            ("x, n, k=1", "x, n, extra=0, k=1", ""),
            ("x, n, k=1", "x, k=1", "drift-fake acme::f"),
            ("x, n, k=1", "x, n, other=1", "drift-fake acme::f"),
            ("x, n, k=1", "x, n, extra, k=1", "drift-fake acme::f"),
        ],
    );
    let own = |params: &str| {
        format!(
            "@torch.library.custom_op('acme::f', mutates_args=())\ndef f({params}) -> None: ...\n@f.register_fake\ndef _(x): ..."
        )
    };
    table_of(
        PYTHON,
        &[PACKAGE],
        own,
        &[("x: Tensor", "x: Tensor, k: int = 1", "drift-fake acme::f, op-param-added acme::f")],
    );
}

#[test]
fn a_call_that_fitted_must_still_fit() {
    let calling = |call: &str| format!("ops = torch.ops.acme\ndef _run(x):\n    return {call}");
    let schemas =
        block("m.def(\"f(Tensor x, int k=1) -> ()\"); m.def(\"f.out(Tensor x, *, Tensor! out) -> ()\");");
    table_of(
        PYTHON,
        &[(BINDINGS, &schemas)],
        calling,
        &[
            ("torch.ops.acme.f(x)", "torch.ops.acme.f(x, 1, 2)", "drift-call acme::f"),
            ("ops.f(x)", "ops.f(x, n=1)", "drift-call acme::f"),
            ("ops.f(x)", "ops.f.default(x, out=x)", "drift-call acme::f"),
            ("ops.f(x)", "ops.f(x, out=x)", ""),
            ("ops.f(x)", "ops.f(*x)", ""),
            ("ops.f(x, 1, 2)", "ops.f(x, 1, 2, 3)", ""),
            ("torch.ops.other.f(x)", "torch.ops.other.f(x, 1, 2)", ""),
        ],
    );
    table_of(
        BINDINGS,
        &[(PYTHON, &calling("ops.f(x, k=1)"))],
        defined,
        &[
            (
                "f(Tensor x, int k) -> ()",
                "f(Tensor x, int n) -> ()",
                "drift-call acme::f, op-param-renamed acme::f",
            ),
            ("f(Tensor x, int k) -> ()", "f(Tensor x, int k, int n=0) -> ()", "op-param-added acme::f"),
            (
                "f(Tensor x, int k) -> ()",
                "g() -> int",
                "drift-call acme::f, op-added acme::g, op-removed acme::f",
            ),
        ],
    );
}

#[test]
fn a_namespace_that_becomes_known_takes_no_op_from_another() {
    let library = |namespace: &str| defined("f(Tensor x) -> ()").replace("acme", namespace);
    let uses = "@torch.library.register_fake('other::f')\ndef _(x):\n    torch.ops.other.f(x)";
    table_of(BINDINGS, &[PACKAGE, (PYTHON, uses)], library, &[("TORCH_EXTENSION_NAME", "acme", "")]);
}

#[test]
fn a_library_with_no_python_is_a_source() {
    let library = defined("f(Tensor x) -> ()");
    let found = Trees::new(&[(BINDINGS, &library)], &[], &[("README.md", "new")]).compare().unwrap();
    assert_eq!(found.sources, ["torch.library ops"]);
}

#[test]
fn show_gives_the_schema_the_kernels_and_the_callers() {
    let side = |schema: &str| block(&format!("m.def(\"{schema}\"); m.impl(\"f\", torch::kCPU, &f);"));
    let shared = [PACKAGE, (PYTHON, "def run(x):\n    torch.ops.acme.f(x)")];
    let trees = Trees::new(
        &shared,
        &[(BINDINGS, &side("f(Tensor x) -> ()"))],
        &[(BINDINGS, &side("f(Tensor? x) -> ()"))],
    );
    let shown = trees.with([0, 1], |comparison| opgate::findings::show(comparison, "acme::f")).unwrap();
    let sides: Vec<_> = shown
        .iter()
        .map(|one| (&*one.name, one.base.as_deref().unwrap(), one.head.as_deref().unwrap()))
        .collect();
    assert_eq!(
        sides,
        [("custom op f", "acme::f(Tensor x) -> ()", "acme::f(Tensor? x) -> ()"), ("kernel f", "CPU", "CPU")]
    );
    assert_eq!(Vec::from_iter(&shown[0].pairs_with), ["acme/_ops.py: run"]);
}
