//! Compiled modules: where they are placed, what Cython and PyO3 offer to Python, and drift from stubs.

use opgate::findings;
use opgate::surface::bindings::model::NativeFile;
use opgate::surface::bindings::{Reader, Reading, cython, pyo3};
use proptest::prelude::*;

use super::{Files, Trees};

const INIT: (&str, &str) = ("pkg/__init__.py", "");
const MATURIN: (&str, &str) =
    ("pyproject.toml", "[project]\nname = 'pkg'\n[tool.maturin]\nmodule-name = 'pkg.core'");
const SPIN: &str = "#[pyfunction] fn spin(turns: u32) {}";
const RENAMED: &str = "#[pyfunction] fn spin(count: u32) {}";

/// As `table`, but nothing is compiled, so no witness is run.
#[track_caller]
fn rows(path: &str, shared: Files<'_>, rows: &[(&str, &str, &str)]) {
    let check = |(old, new, wanted): &(&str, &str, &str)| {
        let found = Trees::new(shared, &[(path, old)], &[(path, new)]).found();
        (found != *wanted).then(|| format!("{old}\n---\n{new}\nwanted: {wanted}\n found: {found}\n"))
    };
    let failures: Vec<String> = rows.iter().filter_map(check).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

/// A `#[pymodule]` of this name that adds `spin`.
fn spinning(name: &str) -> String {
    format!(
        "#[pymodule] fn {name}(m: &Bound<'_, PyModule>) {{ m.add_function(wrap_pyfunction!(wheel::spin, m)?) }}"
    )
}

fn read(reader: &Reader, path: &str, text: &str) -> Reading {
    opgate::threads::run(|| Ok((reader.read)(&[NativeFile { path, text }]))).unwrap()
}

#[test]
fn cython_functions_are_compared_without_their_c_types() {
    rows(
        "pkg/m.pyx",
        &[INIT],
        &[
            (
                "def f(int a, bint b=True): pass",
                "def f(int a, bint b=False): pass",
                "api-default-changed pkg.m.f",
            ),
            ("def f(a=u'x'): pass", "def f(a = 'x'):\n    return <int>a", ""),
            (
                "def f(const char[:, ::1] a not None): pass",
                "def f(const char[:, ::1] b not None): pass",
                "api-param-renamed pkg.m.f",
            ),
            ("def f(int a): pass", "def f(long a): pass", "api-param-retyped pkg.m.f"),
            ("def f(object a): pass", "def f(a): pass", ""),
            ("def f(a): pass", "def f(int a): pass", "api-param-restricted pkg.m.f"),
            ("def f(list a): pass", "def f(list a not None): pass", "api-param-restricted pkg.m.f"),
            ("def f(list a not None): pass", "def f(a): pass", "api-param-retyped pkg.m.f"),
            ("def f(a): pass", "def f(a: Sequence): pass", "api-param-retyped pkg.m.f"),
            ("def f(a, int b=0): pass", "def f(a, *, int b=0): pass", "api-param-narrowed pkg.m.f"),
            (
                "cpdef int f(int a) except? -1: pass",
                "cdef int f(int a) except? -1: pass",
                "api-removed pkg.m.f",
            ),
            ("cpdef (int, int) f(a) nogil: pass", "def f(a): pass", ""),
            ("cdef f(a): pass", "cdef f(a, b): pass", ""),
            ("def f(a=sizeof(char *)): pass", "def f(a=<int>8): pass", "api-param-unverified pkg.m.f"),
            ("def f(a=<int>8): pass", "def f(a = <int> 8): pass", ""),
            ("DEF N = 1\ndef f(a=N): pass", "DEF N = 2\ndef f(a=N): pass", "api-default-changed pkg.m.f"),
            ("def f(a=1): pass", "cdef int N = 1\ndef f(a=N): pass", ""),
            (
                "def f():\n    '''\ndef g(): pass\n'''",
                "def f():\n    '''\ndef g(): pass\n'''\n# def h(): pass",
                "",
            ),
            ("IF A:\n    def f(a): pass", "IF A:\n    def f(): pass", "api-param-removed pkg.m.f"),
            ("def _f(): pass\nX = [_f()]", "cdef _f(): pass\nX = [_f()]", ""),
        ],
    );
}

#[test]
fn only_what_python_sees_of_a_cython_module_counts() {
    rows(
        "pkg/m.pyx",
        &[INIT],
        &[
            (
                "cdef class A:\n    cdef public int x",
                "cdef class A:\n    cdef readonly int x",
                "api-setter-removed pkg.m.A.x",
            ),
            (
                "cdef class A:\n    cdef readonly:\n        int x, y",
                "cdef class A:\n    cdef readonly int x",
                "api-removed pkg.m.A.y",
            ),
            ("cdef class A:\n    cdef int x", "cdef class A:\n    pass", ""),
            (
                "cdef class A:\n    property x:\n        def __get__(self): pass",
                "cdef class A:\n    @property\n    def x(self): pass",
                "",
            ),
            (
                "cdef class A:\n    def __cinit__(self, a): pass",
                "cdef class A:\n    def __cinit__(self, b): pass",
                "api-param-renamed pkg.m.A",
            ),
            (
                "cdef class A:\n    def __init__(self, a): pass",
                "cdef class A:\n    def __cinit__(self): pass\n    def __init__(self, a): pass",
                "",
            ),
            (
                "cdef class A:\n    def __dealloc__(self): pass",
                "cdef public class A [object B, type C]:\n    pass",
                "",
            ),
            ("@cython.internal\ncdef class A: pass", "", ""),
            (
                "class A:\n    def __init__(self):\n        self.x = <int>1",
                "class A:\n    def __init__(self): pass",
                "api-attribute-removed pkg.m.A.x",
            ),
            ("cdef object x\nx = 1\ny = <int>2", "", "api-removed pkg.m.y"),
            (
                "cpdef enum E:\n    A, B",
                "cpdef enum E:\n    A = 0\n    B = 2",
                "api-enum-value-changed pkg.m.E.B",
            ),
            ("cdef enum E:\n    A, B", "", ""),
            ("from libc.math cimport sin\ncdef extern from 'a.h':\n    int f(int)", "", ""),
            ("__all__ = []\ndef f(a): pass", "__all__ = []\ndef f(): pass", ""),
            ("__all__ = []\ndef f(a): 'Doc.'", "__all__ = []\ndef f(): 'Doc.'", "api-param-removed pkg.m.f"),
            ("def f(a): pass", "def f(a: pass", "api-file-unverified pkg/m.pyx"),
        ],
    );
}

#[test]
fn a_cython_module_has_its_included_files_and_its_declarations() {
    let shared = [INIT, ("pkg/m.pyx", "include 'parts/a.pxi'\ncdef class A: pass"), ("pkg/parts/a.pxi", "")];
    let [old, new] = ["def f(a): pass", "\ndef f(int b): pass"].map(|text| [("pkg/parts/a.pxi", text)]);
    let place = Trees::new(&shared, &old, &new).findings().remove(0).place;
    assert_eq!((&*place.path, place.span.line, place.span.column), ("pkg/parts/a.pxi", 2, 11));
    rows(
        "pkg/m.pxd",
        &shared,
        &[
            (
                "cdef class A:\n    cdef public int x",
                "cdef class A:\n    cdef int x",
                "api-removed pkg.m.A.x",
            ),
            ("cdef class A:\n    cdef int x\n    cpdef f(self, a=*)", "cdef class A:\n    pass", ""),
        ],
    );
    rows("pkg/m.pxd", &shared, &[("cdef class B:\n    cdef int x", "", "api-removed pkg.m.B")]);
    rows("pkg/other.pxi", &shared, &[("def f(a): pass", "", "")]);
    rows("pkg/parts/a.pxi", &shared, &[("", "include 'a.pxi'", "api-file-unverified pkg/parts/a.pxi")]);
    rows(
        "pkg/t.pyx.in",
        &shared,
        &[
            ("def f_{{name}}(a): pass", "def f_{{name}}(): pass", "api-file-unverified pkg/t.pyx.in"),
            ("cdef int {{a}}", "cdef int {{b}}", ""),
        ],
    );
}

#[test]
fn a_module_may_move_between_python_and_a_binding() {
    let python = [("pkg/m.py", "def spin(turns):\n    return turns")];
    assert_eq!(Trees::new(&[INIT], &python, &[("pkg/m.pyx", "cpdef spin(turns): pass")]).found(), "");
    let rust = spinning("m") + RENAMED;
    assert_eq!(
        Trees::new(&[INIT], &python, &[("src/lib.rs", &rust)]).found(),
        "api-param-renamed pkg.m.spin"
    );
    let stub = ("pkg/m.pyi", "def spin(count): ...");
    assert_eq!(
        Trees::new(&[INIT, stub], &[("src/lib.rs", &rust)], &[]).found(),
        "api-file-unverified src/lib.rs"
    );
}

#[test]
fn a_rust_function_takes_what_its_signature_or_its_names_say() {
    let module = spinning("core");
    let signed =
        |signature: &str| format!("#[pyfunction]\n#[pyo3(signature = {signature})] fn spin(a: T, b: T) {{}}");
    let shared = [INIT, MATURIN, ("src/lib.rs", &module)];
    rows(
        "src/wheel.rs",
        &shared,
        &[
            (SPIN, RENAMED, "api-param-renamed pkg.core.spin"),
            (SPIN, "#[pyfunction] pub fn spin<'py>(py: Python<'py>, mut r#turns: u64) { todo!() }", ""),
            (SPIN, "#[pyfunction(pass_module)] fn spin(m: M, turns: u32) {}", ""),
            (SPIN, "#[pyfunction(name = \"turn\")] fn spin(turns: u32) {}", "api-renamed pkg.core.spin"),
            (SPIN, "#[cfg_attr(feature = \"py\", pyo3::pyfunction)] fn spin(turns: u32) {}", ""),
            (
                SPIN,
                "#[pyfunction] fn spin(turns: u32, b: Option<u8>) {}",
                "api-param-added-required pkg.core.spin",
            ),
            (SPIN, "#[pyfunction] fn spin(turns: u32 {}", "api-file-unverified src/wheel.rs"),
            (&signed("(a, b)"), &signed("(a, *, b)"), "api-param-narrowed pkg.core.spin"),
            (&signed("(a, /, **b)"), &signed("(c: \"int\", /, **b) -> \"int\""), ""),
            (&signed("(a, b = true)"), &signed("(a, b = false)"), "api-default-changed pkg.core.spin"),
            (&signed("(a = 1u8, b = String::from(\"x\"))"), &signed("(a = Some(1), b = \"x\".into(),)"), ""),
            (
                &signed("(a, b = true)"),
                &signed("(a, b = Arg::<A, B>(true))"),
                "api-param-unverified pkg.core.spin",
            ),
            (
                &signed("(a, b = Mode::On)"),
                &signed("(a, b = Mode::Off)"),
                "api-param-unverified pkg.core.spin",
            ),
            (
                &signed("(a, b = 1)"),
                &(signed("(a, b = N)") + "const N: u8 = 2;"),
                "api-default-changed pkg.core.spin",
            ),
        ],
    );
    let old = [INIT, MATURIN, ("src/lib.rs", &module), ("Cargo.toml", "[dependencies]\npyo3 = '0.22'")];
    let optional = "#[pyfunction] fn spin(turns: u32, b: Option<u8>) {}";
    rows("src/wheel.rs", &old, &[(SPIN, optional, "api-param-added pkg.core.spin")]);
    rows(
        "Cargo.toml",
        &[INIT, MATURIN, ("src/lib.rs", &module), ("src/wheel.rs", optional)],
        &[
            (
                old[3].1,
                "[dependencies]\npyo3 = { version = '0.24.1' }",
                "api-param-made-required pkg.core.spin",
            ),
            (old[3].1, "[dependencies]\npyo3 = '0.23'", ""),
        ],
    );
}

#[test]
fn a_rust_class_has_its_fields_and_its_methods() {
    let module = "#[pymodule] mod core { #[pymodule_export] use super::wheel::W; }";
    let class = |fields: &str, methods: &str| {
        format!("#[pyclass(name = \"Wheel\")] struct W {{ {fields} }} #[pymethods] impl W {{ {methods} }}")
    };
    let methods = |methods: &str| class("", methods);
    rows(
        "src/wheel.rs",
        &[INIT, MATURIN, ("src/lib.rs", module)],
        &[
            (
                &class("#[pyo3(get, set)] a: u8", ""),
                &class("#[pyo3(get)] a: u8", ""),
                "api-setter-removed pkg.core.Wheel.a",
            ),
            (&class("#[pyo3(get)] a: u8, b: u8", ""), &methods("#[getter] fn get_a(&self) {}"), ""),
            (
                &methods("#[new] fn new(a: u8) {}"),
                &methods("#[new] fn make(b: u8) {}"),
                "api-param-renamed pkg.core.Wheel",
            ),
            (&methods("#[new] fn new() {}"), &methods(""), "api-now-raises pkg.core.Wheel"),
            (&methods(""), &methods("#[new] fn new(a: u8) {}"), ""),
            (&methods("fn f(&self, a: u8) {}"), &methods("fn f(slf: PyRef<Self>, a: u8) {}"), ""),
            (&methods("#[staticmethod] fn f(a: u8) {}"), &methods("#[classmethod] fn f(c: C, a: u8) {}"), ""),
            (
                &methods("#[staticmethod] fn f() {}"),
                &methods("fn f(&self) {}"),
                "api-kind-changed pkg.core.Wheel.f",
            ),
            (
                &methods("fn __len__(&self) {} fn __clear__(&self) {}"),
                &methods(""),
                "api-removed pkg.core.Wheel.__len__",
            ),
            (
                "#[pyclass(rename_all = \"SCREAMING_SNAKE_CASE\")] enum W { FastMode, Slow }",
                "#[pyclass] enum W { #[pyo3(name = \"FAST_MODE\")] Fast }",
                "api-removed pkg.core.W.SLOW",
            ),
            (
                "#[pyclass(extends = PyValueError)] struct W;",
                "#[pyclass(extends = PyException)] struct W;",
                "api-base-removed pkg.core.W",
            ),
        ],
    );
}

#[test]
fn a_rust_module_has_what_is_registered() {
    let module = |body: &str| {
        let helper = "fn fill(m: &Bound<'_, PyModule>) { m.add_wrapped(wrap_pyfunction!(spin)) }";
        format!("{SPIN} {helper} #[pymodule] fn core(py: Python<'_>, m: &Bound<'_, PyModule>) {{ {body} }}")
    };
    let direct = module("m.add_function(wrap_pyfunction!(spin, m)?)?;");
    let inner =
        |body: &str| module(&format!("let io = PyModule::new(py, \"io\")?; {body} m.add_submodule(&io)"));
    let made =
        |name: &str| module("m.add(\"A\", 1);") + &format!("other::make! {{ #[pyclass] struct {name}; }}");
    rows(
        "src/lib.rs",
        &[INIT, MATURIN],
        &[
            (&direct, &module(""), "api-removed pkg.core.spin"),
            (&direct, &module("fill(m)?;"), ""),
            (&direct, &module("other::register(m)?;"), "api-signature-unverified pkg.core.spin"),
            (&module("other(m); fill(m);"), &module("other(m);"), "api-removed pkg.core.spin"),
            (&module("m.add(name(), 1);"), &module("m.add(other(), 1);"), "api-exports-unverified pkg.core"),
            (&module("m.add(name(), 1);"), &module("m.add(\n    name(),\n    1,\n);"), ""),
            (&module("m.add(\"A\", 1);"), &module("m.add(\"A\", 2);"), ""),
            (&inner("fill(&io);"), &inner(""), "api-removed pkg.core.io.spin"),
            (
                &inner("fill(&io);"),
                &module("other(m);"),
                "api-presence-unverified pkg.core.io, api-signature-unverified pkg.core.io.spin",
            ),
            (&made("B"), &made("C"), "api-exports-unverified pkg.core"),
            (&made("B"), &made("/** Doc. */ B"), ""),
        ],
    );
}

#[test]
fn a_crate_s_own_macros_are_expanded() {
    let definition = "macro_rules! wheel {
        (@empty $name:ident) => { #[pyclass] struct $name; };
        ($name:ident { $($field:ident: $ty:ty $(= $default:expr)?),* $(,)? }) => {
            $crate::wheel!(@empty $name);
            paste::paste! { #[pymethods] impl $name {
                #[new] #[pyo3(signature = ($($field $(= $default)?),*))] fn new($($field: $ty),*) {}
                $(#[getter] fn [<get_ $field>](&self) {})*
            } }
        };
    }
    #[pymodule] mod core { #[pymodule_export] use super::W; }";
    let used = |fields: &str| format!("use pyo3::prelude::*; wheel!(W {{ {fields} }});");
    let old = used("a: Map<A, B>, b: u8 = 1");
    rows(
        "src/wheel.rs",
        &[INIT, MATURIN, ("src/lib.rs", definition)],
        &[
            (&old, &used("a: u8, b: u8 = 1,"), ""),
            (&old, &used("a: u8, b: u8 = 2"), "api-default-changed pkg.core.W"),
            (&old, &used("a: u8"), "api-param-removed pkg.core.W, api-removed pkg.core.W.b"),
            (&old, &used("fits no rule"), "api-signature-unverified pkg.core.W"),
        ],
    );
    let (reworded, narrowed) =
        (definition.replace("$ty", "$t"), definition.replace("signature = (", "signature = (*, "));
    rows(
        "src/lib.rs",
        &[INIT, MATURIN, ("src/wheel.rs", &used("a: u8"))],
        &[(definition, &reworded, ""), (definition, &narrowed, "api-param-narrowed pkg.core.W")],
    );
    let doubling = "macro_rules! m { ($($a:tt)*) => { #[pyclass] struct A; m!($($a)* $($a)*); m!($($a)*); } } m!(a); #[pymodule] mod core {}";
    assert!(!read(&pyo3::READER, "a.rs", doubling).modules[0].items.is_empty());
}

#[test]
fn a_module_is_placed_by_the_build_a_stub_or_an_import() {
    let found = |name: &str, others: Files<'_>| {
        let module = spinning(name);
        let shared = [others, &[("src/lib.rs", &module)]].concat();
        Trees::new(&shared, &[("src/wheel.rs", SPIN)], &[("src/wheel.rs", RENAMED)]).found()
    };
    let (inner, project) = (("pkg/io/__init__.py", ""), "[project]\nname = 'pkg'\n");
    let rust = format!("{project}[[tool.setuptools-rust.ext-modules]]\ntarget = 'pkg.io.core'");
    let script = "setup(name='pkg', rust_extensions=[RustExtension('pkg.io.core')])";
    for hint in [("pyproject.toml", &*rust), ("setup.py", script), ("pkg/_a.py", "import pkg.io.core")] {
        assert_eq!(found("core", &[INIT, inner, hint]), "api-param-renamed pkg.io.core.spin", "{hint:?}");
    }
    let stub = ("pkg/io/core.pyi", "def spin(*args, **kwargs): ...");
    assert_eq!(found("core", &[INIT, inner, stub]), "api-param-renamed pkg.io.core.spin");
    for import in ["from ._core import spin", "from ._core import *", "from _core import spin as spin"] {
        assert_eq!(found("_core", &[("pkg/__init__.py", import)]), "api-param-renamed pkg.spin", "{import}");
    }
    assert_eq!(found("_core", &[INIT]), "");
    let maturin = format!("{project}[build-system]\nbuild-backend = 'maturin'");
    assert_eq!(found("pkg", &[("pyproject.toml", &maturin)]), "api-param-renamed pkg.spin");
    assert_eq!(found("pkg", &[("pyproject.toml", &maturin), INIT]), "api-param-renamed pkg.pkg.spin");
    assert_eq!(found("gadget", &[]), "api-param-renamed gadget.spin");
    let example = |text: &str| spinning("core") + text;
    rows("examples/a/src/lib.rs", &[INIT], &[(&example(SPIN), &example(RENAMED), "")]);
}

#[test]
fn a_new_disagreement_with_the_stub_is_drift() {
    let binding = ("pkg/m.pyx", "def f(a, b=1, *, c=None): pass\ncdef class A:\n    def g(self): pass");
    let stub = |params: &str| format!("def f({params}): ...\nclass A:\n    def g(self): ...\n");
    let (right, wrong) = (stub("a, b=1, *, c=None"), stub("a, b=2"));
    rows(
        "pkg/m.pyi",
        &[INIT, binding],
        &[
            (&right, &stub("a, b=..., *, c=..."), ""),
            (&right, &stub("a, /, *, b, c=None"), ""),
            (&right, &stub("a: int, b=1, *, c=None"), "api-param-retyped pkg.m.f"),
            (&right, &stub("x, b=1, *, c=None"), "drift-stub pkg.m.f"),
            (&right, &stub("a, b=1, c=None"), "drift-stub pkg.m.f"),
            (&right, &stub("a=0, b=1, *, c=None"), "drift-stub pkg.m.f"),
            (&right, &wrong, "drift-stub pkg.m.f"),
            (&wrong, &stub("a, b=2, *, c=None"), ""),
            (&right, &format!("{right}    def h(self): ..."), "drift-stub pkg.m.A.h"),
            (&right, &format!("{right}def h(): ..."), "drift-stub pkg.m.h"),
            (&right, &format!("{right}class Options(TypedDict): ..."), ""),
        ],
    );
    rows(
        "pkg/m.pyx",
        &[INIT, ("pkg/m.pyi", "def f(a): ...")],
        &[
            ("def f(a): pass", "def f(a, b=1): pass", "api-param-added pkg.m.f, drift-stub pkg.m.f"),
            ("def f(a): pass", "", "api-removed pkg.m.f, drift-stub pkg.m.f"),
            ("def f(a): pass", "def f(a): pass\ndef _g(): pass", ""),
        ],
    );
}

#[test]
fn a_text_signature_that_is_newly_wrong_is_drift() {
    let documented =
        |text: &str| format!("#[pyfunction(text_signature = \"{text}\")] fn spin(turns: u32) {{}}");
    rows(
        "src/wheel.rs",
        &[INIT, MATURIN, ("src/lib.rs", &spinning("core"))],
        &[
            (SPIN, &documented("($module, turns)"), ""),
            (SPIN, &documented("(count)"), "drift-advertised pkg.core.spin"),
            (SPIN, &documented("(turns"), "drift-advertised pkg.core.spin"),
            (&documented("(count)"), &documented("( count )"), ""),
        ],
    );
}

#[test]
fn python_that_comes_to_depend_on_a_binding_is_compared_with_it() {
    let rust = spinning("_core") + SPIN;
    rows(
        "pkg/__init__.py",
        &[("src/lib.rs", &rust)],
        &[
            ("from ._core import *", "", "api-removed pkg.spin"),
            ("def spin(turns): ...", "from ._core import spin", ""),
            ("def spin(count): ...", "from ._core import spin", "api-param-renamed pkg.spin"),
        ],
    );
}

#[test]
fn show_describes_a_binding_that_the_change_does_not_touch() {
    let rust = spinning("core") + SPIN;
    let trees = Trees::new(&[INIT, ("src/lib.rs", &rust)], &[], &[]);
    let shown = trees.with([0, 1], |comparison| findings::show(comparison, "spin")).unwrap();
    assert_eq!((&*shown[0].name, shown[0].head.as_deref()), ("pkg.core.spin", Some("def spin(turns)")));
}

#[test]
fn rust_that_nests_deeply_is_read_or_refused_without_a_crash() {
    let nestings = [
        ("(", ")"),
        ("{", "}"),
        ("!", ""),
        ("&", ""),
        ("|a, b| ", ""),
        ("a = ", ""),
        ("return ", ""),
        ("a + ", ""),
        ("if a {} else ", ""),
        ("", ".a()"),
        ("", "?"),
        ("f::<A, ", ">"),
        ("match a { _ => ", "}"),
        ("if ", " {}"),
    ];
    for (open, close) in nestings {
        for count in [100, 120, 800, 1000, 2000, 4000, 50_000] {
            let text = format!("#[pymodule] fn m() {{ {}{{a}}{} }}", open.repeat(count), close.repeat(count));
            let faults = read(&pyo3::READER, "a.rs", &text).faults;
            assert!(count < 50_000 || faults[0].message.contains("too deeply"), "{open} {faults:?}");
        }
    }
}

fn soup(pieces: &'static [&'static str]) -> impl Strategy<Value = String> {
    prop::collection::vec(prop::sample::select(pieces), 0..24).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(super::lazy::seeded(2000))]

    #[test]
    fn any_cython_is_translated_or_refused(text in soup(&[
        "\ndef f(", "\ncpdef ", "\ncdef ", "\ncdef class A", "\ncpdef enum", "\n  ", "\n", "\n@", "\ninclude 'a.pyx'", "class ",
        "public ", "property ", "int ", "é", "a", "):", ":", "(a)", "[:]", ",", "=", "*", " not None", "'", "'''", "\\", "#", ";",
    ])) {
        let reading = read(&cython::READER, "a.pyx", &text);
        prop_assert_eq!(reading.translations.len() + reading.faults.len(), 1);
    }

    #[test]
    fn any_options_of_a_rust_function_are_read(options in soup(&[
        "signature = ", "text_signature = ", "name = ", "(a, /, *, é = -1)", "(*a, **b,)", "(=)", "()", "\"a\"", ",", "*", "a ",
    ])) {
        let text = format!("#[pymodule] mod m {{ #[pyfunction({options})] fn f(a: u8) {{}} }}");
        prop_assert_eq!(read(&pyo3::READER, "a.rs", &text).modules[0].items.len(), 1);
    }
}

#[test]
fn a_rust_function_that_becomes_async_gives_another_result() {
    let source = "#[pyfunction]\nfn f() {}\n#[pymodule]\nmod m { #[pymodule_export] use super::f; }";
    let (base, head) = ([("src/lib.rs", source)], source.replace("fn f", "async fn f"));
    let found = super::Trees::new(&[("pkg/__init__.py", "")], &base, &[("src/lib.rs", &head)]).found();
    assert_eq!(found, "api-async-changed pkg.m.f");
}
