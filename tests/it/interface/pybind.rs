//! Modules that pybind11, nanobind or a `PyMethodDef` table binds.

use opgate::surface::bindings::model::NativeFile;
use opgate::surface::bindings::{method_table, pybind};

use super::{Files, Trees};

const INIT: (&str, &str) = ("pkg/__init__.py", "");
const BIND: &str = "src/bind.cpp";

/// Each row has a text of `source`, what it becomes, and what is found.
#[track_caller]
fn edits(shared: Files<'_>, path: &str, source: &str, rows: &[(&str, &str, &str)]) {
    let mut failures = Vec::new();
    for (old, new, wanted) in rows {
        assert!(source.contains(old), "the source lacks {old}");
        let found = Trees::new(shared, &[(path, source)], &[(path, &source.replace(old, new))]).found();
        if found != *wanted {
            failures.push(format!("{old} -> {new}\nwanted: {wanted}\n found: {found}"));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

/// As [`edits`], of the body of the module `pkg.core`.
#[track_caller]
fn in_module(body: &str, rows: &[(&str, &str, &str)]) {
    edits(&[INIT], BIND, &format!("PYBIND11_MODULE(core, m) {{\n{body}\n}}\n"), rows);
}

#[test]
fn keywords_and_their_kinds() {
    in_module(
        r#"m.def("spin", &spin, "Spins.", py::arg("wheel"), py::arg("turns") = 1);"#,
        &[
            (r#""turns""#, r#""count""#, "api-param-renamed pkg.core.spin"),
            (" = 1", "", "api-param-made-required pkg.core.spin"),
            (" = 1", " = 2", "api-default-changed pkg.core.spin"),
            (" = 1", ".none()", "api-param-made-required pkg.core.spin"),
            (" = 1", r#" = 1, "fast"_a = false"#, "api-param-added pkg.core.spin"),
            (r#"py::arg("turns")"#, r#"py::kw_only(), py::arg("turns")"#, "api-param-narrowed pkg.core.spin"),
            (
                r#"py::arg("turns")"#,
                r#"py::pos_only(), py::arg("turns")"#,
                "api-param-narrowed pkg.core.spin",
            ),
            (r#"py::arg("wheel")"#, "py::arg()", "api-param-narrowed pkg.core.spin"),
            (r#""spin""#, r#""turn""#, "api-renamed pkg.core.spin"),
            (r#"py::arg("turns")"#, r#""turns"_a.noconvert()"#, ""),
            (r#"py::arg("turns") = 1"#, r#"pybind11::arg_v("turns", 1, "one")"#, ""),
            ("&spin", "[](Wheel& wheel, std::map<int, int> turns) { m.def(\"inner\", &f); }", ""),
            ("&spin", "py::overload_cast<Wheel, int>(&spin)", ""),
            ("Spins.", "Turns.", ""),
            ("m.def", "// m.def(\"old\", &old);\n/* m.def */ m.def", ""),
        ],
    );
}

#[test]
fn defaults_are_compared_as_python_values() {
    in_module(
        r#"m.def("f", &f, "a"_a = py::none(), "b"_a = 1024, "c"_a = 0.5f, "d"_a = "x", "e"_a = std::vector<int>{1, -2},
                 "g"_a = Mode::Fast);"#,
        &[
            ("py::none()", "std::nullopt", ""),
            ("py::none()", "nullptr", ""),
            ("1024", "0x400u", ""),
            ("1024", "1'024", ""),
            ("0.5f", "5e-1", ""),
            (r#""x""#, r#"std::string("x")"#, ""),
            ("std::vector<int>", "std::vector<int64_t>", ""),
            ("-2", "2", "api-default-changed pkg.core.f"),
            ("1024", "01024", "api-default-changed pkg.core.f"),
            ("py::none()", "false", "api-default-changed pkg.core.f"),
            ("Mode::Fast", "Mode::Slow", "api-param-unverified pkg.core.f"),
            ("1024", "1 << 10", ""),
        ],
    );
    let source =
        r#"constexpr int kTurns = 3; PYBIND11_MODULE(core, m) { m.def("f", &f, py::arg("n") = kTurns); }"#;
    let rows = [("= 3", "= 4", "api-default-changed pkg.core.f"), ("= kTurns", "= 3", "")];
    edits(&[INIT], BIND, source, &rows);
}

#[test]
fn without_keywords_the_function_gives_the_count() {
    let source = r#"
        int named(int a) { return a; }
        struct Wheel { void spin(int turns) {} static void stop(Wheel& self, int when) {} };
        PYBIND11_MODULE(core, m) {
            m.def("inline", [](int x) { return x; });
            m.def("named", &named);
            m.def("rest", [](int first, py::args more, const py::kwargs& options) {}, py::arg("first"));
            py::class_<Wheel>(m, "Wheel").def("spin", &Wheel::spin).def("stop", &Wheel::stop);
        }"#;
    edits(
        &[INIT],
        BIND,
        source,
        &[
            ("(int x)", "(int x, int y)", "api-param-added-required pkg.core.inline"),
            ("(int a)", "(int a, int b)", "api-param-added-required pkg.core.named"),
            ("(int turns)", "()", "api-param-removed pkg.core.Wheel.spin"),
            (", const py::kwargs& options", "", "api-param-removed pkg.core.rest"),
            ("(int x) { return x; }", "(long renamed) { return 0; }", ""),
            ("static void stop(Wheel& self, ", "void stop(", ""),
            ("&Wheel::spin", "[](Wheel& self, int turns) {}", ""),
            ("more", "others", ""),
        ],
    );
}

#[test]
fn classes_enums_and_submodules() {
    in_module(
        r#"auto parts = m.def_submodule("parts");
           py::class_<Part>(parts, "Part").def("weigh", [](Part&) {});
           py::class_<Wheel, ns::Part, std::shared_ptr<Wheel>> wheel(m, "Wheel");
           wheel.def(py::init<int>(), py::arg("size"))
               .def_readwrite("size", &Wheel::size)
               .def_static("make", [](int) {})
               .def(py::self + py::self)
           #ifdef _WIN32
               ;
           #else
               .def("share", [](Wheel&) {});
           #endif
           py::enum_<Mode>(m, "Mode").value("FAST", Mode::Fast).export_values();
           py::register_exception<Flat>(m, "Flat", PyExc_ValueError);
           m.def("spin", [](int) {});
           m.attr("turn") = m.attr("spin");"#,
        &[
            (r#"py::arg("size")"#, r#"py::arg("radius")"#, "api-param-renamed pkg.core.Wheel"),
            ("def_readwrite", "def_readonly", "api-setter-removed pkg.core.Wheel.size"),
            (" ns::Part,", "", "api-base-removed pkg.core.Wheel, api-removed pkg.core.Wheel.weigh"),
            (".def(py::self + py::self)", "", "api-removed pkg.core.Wheel.__add__"),
            (r#".def("share", [](Wheel&) {})"#, "", "api-removed pkg.core.Wheel.share"),
            (".export_values()", "", "api-removed pkg.core.FAST"),
            (r#"m.attr("turn") = m.attr("spin");"#, "", "api-removed pkg.core.turn"),
            ("PyExc_ValueError", "PyExc_KeyError", "api-base-removed pkg.core.Flat"),
            (r#"m.attr("turn") = m.attr("spin")"#, r#"m.def("turn", [](int) {})"#, ""),
            ("py::init<int>()", "py::init([](int size) { return Wheel(size); })", ""),
            (r#"def_readwrite("size", "#, r#"def_property("size", &get, "#, ""),
            (r#"> wheel(m, "Wheel");"#, r#"> wheel{m, "Wheel"};"#, ""),
            (r#"(parts, "Part")"#, r#"(m.def_submodule("parts"), "Part")"#, ""),
        ],
    );
}

#[test]
fn a_break_is_a_call_that_fits_no_overload() {
    const CHANGED: &str = "api-overloads-changed pkg.core.f";
    let second = r#"m.def("f", &g, py::arg("name") = "a");"#;
    in_module(
        &format!(r#"m.def("f", &f, py::arg("size"), py::arg("axis")); {second}"#),
        &[
            (r#""name""#, r#""label""#, &format!("{CHANGED}, api-param-renamed pkg.core.f")),
            (r#""a""#, r#""b""#, &format!("api-default-changed pkg.core.f, {CHANGED}")),
            (r#"py::arg("axis")"#, r#"py::arg("axis") = 0"#, CHANGED),
            (second, &format!(r#"{second} m.def("f", &h, py::arg("other"));"#), CHANGED),
            (second, &format!("{second} {second}"), ""),
        ],
    );
}

#[test]
fn a_stub_offers_no_keyword_that_every_overload_lacks() {
    let source =
        r#"PYBIND11_MODULE(_core, m) { m.def("f", &f, py::arg("path")); m.def("f", &g, py::arg("paths")); }"#;
    edits(
        &[("pkg/__init__.py", "from _core import f"), (BIND, source)],
        "pkg/__init__.pyi",
        "def f(path): ...",
        &[("path", "file", "drift-stub pkg.f"), ("path", "paths", ""), ("path", "file, /", "")],
    );
}

#[test]
fn keywords_may_come_into_sight_and_may_not_leave_it() {
    in_module(
        r#"m.def("f", &f); m.def("g", &g, py::arg("x")); m.def("h", [](int) {});"#,
        &[
            (r#", py::arg("x")"#, "", "api-signature-unverified pkg.core.g"),
            ("&f", r#"&f, py::arg("x") = 1"#, ""),
            ("[](int) {}", "&h", ""),
        ],
    );
}

#[test]
fn helpers_are_followed_into_other_files() {
    let main = r#"PYBIND11_MODULE(core, m) { gear::Wheel::Bind(m); auto sub = m.def_submodule("sub"); BindRest(&sub); }"#;
    let header = r#"
        #define DEF_FLAG(name) .def(#name, [](Wheel&, bool) {}, py::arg("on"))
        template <class T, class... A> void Define(std::vector<const char*> names, T& owner, A&&... rest) {
            for (auto& name : names) owner.def(name, std::forward<A>(rest)...);
        }"#;
    let rest = r#"
        static void Methods(py::module& m) { m.def("other", [] {}); }
        void BindRest(py::module* m) { Methods(*m); }
        void Axle::Bind(int) {}"#;
    let wheel = r#"
        namespace gear {
        static void Methods(py::class_<Wheel>& c) {
            Define({"spin", "turn"}, c, &Wheel::Spin, py::arg("turns"));
            c DEF_FLAG(lock);
        }
        void Wheel::Bind(py::handle& m) { auto c = py::class_<Wheel>(m, "Wheel"); Methods(c); }
        }"#;
    edits(
        &[INIT, (BIND, main), ("src/define.h", header), ("src/rest.cpp", rest)],
        "src/wheel.cpp",
        wheel,
        &[
            (r#", "turn"}"#, "}", "api-removed pkg.core.Wheel.turn"),
            ("turns", "count", "api-param-renamed pkg.core.Wheel.spin"),
            ("c DEF_FLAG(lock);", "", "api-removed pkg.core.Wheel.lock"),
            ("Methods", "Members", ""),
        ],
    );
    let rows =
        [("BindRest(&sub)", "BindRest(&m)", "api-added pkg.core.other, api-removed pkg.core.sub.other")];
    edits(
        &[INIT, ("src/define.h", header), ("src/rest.cpp", rest), ("src/wheel.cpp", wheel)],
        BIND,
        main,
        &rows,
    );
}

#[test]
fn what_is_computed_matters_only_when_it_changes() {
    const UNVERIFIED: &str = "api-exports-unverified pkg.core";
    let source = r#"
        void registered(py::module_& m) { m.def("late", [](int) { return 1; }, py::arg("when")); }
        PYBIND11_MODULE(core, m) {
            BindGenerated(m);
            py::class_<Wheel>(m, "Wheel") FROM_A_HEADER(spin).def(py::init<>());
            const Kind kinds[] = {Kind::A, Kind::B};
            for (int i = 0; i < 2; i++) m.def(name_of(kinds[i]), [](int) { return 2; }, py::arg("x"));
            for (std::string size : {"8", "16"}) m.def(("int" + size).c_str(), [] {});
        }"#;
    edits(
        &[INIT],
        BIND,
        source,
        &[
            ("BindGenerated(m);", "", UNVERIFIED),
            (", Kind::B", "", UNVERIFIED),
            ("FROM_A_HEADER(spin)", "", UNVERIFIED),
            (r#""when""#, r#""time""#, UNVERIFIED),
            (r#""x""#, r#""y""#, &format!("{UNVERIFIED}, {UNVERIFIED}")),
            (r#", "16""#, "", "api-removed pkg.core.int16"),
            ("Kind::B", "Kind::B, Kind::C", ""),
            ("BindGenerated(m);", "BindGenerated(m); BindMore(m);", ""),
            ("return 1", "return 3", ""),
            ("return 2", "return 3", ""),
        ],
    );
}

#[test]
fn nanobind_names_its_variadics_and_may_advertise_a_signature() {
    let source = r#"NB_MODULE(core, m) {
        m.def("spin", [](Wheel w, nb::args a, bool fast, nb::kwargs k) {}, nb::arg(), "args"_a, "fast"_a = false, "kwargs"_a,
              nb::sig("def spin(w: Wheel, /, *args, fast: bool = False, **kwargs) -> None"));
    }"#;
    edits(
        &[INIT],
        BIND,
        source,
        &[
            ("fast: bool = False", "fast: bool = True", "drift-advertised pkg.core.spin"),
            ("-> None", "-> None)", "drift-advertised pkg.core.spin"),
            ("false", "true", "api-default-changed pkg.core.spin, drift-advertised pkg.core.spin"),
            ("(w: Wheel", "(wheel: Wheel", ""),
        ],
    );
}

#[test]
fn a_file_that_cannot_be_followed_is_reported() {
    let deep = format!("{}m{}.def", "(".repeat(5000), ")".repeat(5000));
    in_module(
        r#"m.def("f", &f);"#,
        &[
            ("m.def", "{ m.def", "api-file-unverified src/bind.cpp"),
            ("m.def", &deep, "api-file-unverified src/bind.cpp"),
        ],
    );
}

#[test]
fn odd_input_ends() {
    let doubling: String =
        (0..60).map(|at| format!("void f{at}(py::module m) {{ f{0}(m); f{0}(m); }}", at + 1)).collect();
    let bodies = [
        format!("auto a = {{1}}; {}", "a = {a, a};".repeat(200)),
        format!("auto a = {{1}}; {}", "a = {a};".repeat(20_000)),
        format!("auto a = \"x\"; {}", "a = a + a;".repeat(200)),
        "m = m.def_submodule(\"a\");".repeat(20_000),
        "auto f = [&] { f(); }; f();".to_owned(),
        "for (;;) ".repeat(20_000),
        format!("}} {doubling} NB_MODULE(b, m) {{ f0(m);"),
    ];
    for body in bodies {
        let text = format!("NB_MODULE(a, m) {{ {body} }}");
        let reading = (pybind::READER.read)(&[NativeFile { path: BIND, text: &text }]);
        assert_eq!(reading.faults.len(), 1, "{}", &body[..20]);
    }
    let text = format!("PyModuleDef m = {{ t }}; {}", "PyMethodDef t[] = {".repeat(20_000));
    assert_eq!((method_table::READER.read)(&[NativeFile { path: BIND, text: &text }]).faults.len(), 1);
}

#[test]
fn method_tables_give_names_and_documented_parameters() {
    let source = r#"
        PyDoc_STRVAR(spin_doc, "spin($module, turns=1, *, fast=False)\n--\n\nSpins.");
        static PyMethodDef functions[] = {
            {"spin", (PyCFunction)spin, METH_VARARGS | METH_KEYWORDS, spin_doc},
            {"stop", stop, METH_VARARGS, "stop(now) -> None"},
            {"reset", reset, METH_NOARGS, NULL},
            CLINIC_METHODDEF
            {NULL, NULL, 0, NULL}};
        static PyMethodDef members[] = {{.ml_name = "roll", .ml_meth = roll, .ml_flags = METH_O}, {NULL}};
        static PyGetSetDef properties[] = {{"size", get_size, set_size}, {NULL}};
        static PyTypeObject WheelType = {PyVarObject_HEAD_INIT(NULL, 0) .tp_name = "core.Wheel", .tp_methods = members,
                                         .tp_getset = properties};
        static struct PyModuleDef definition = {PyModuleDef_HEAD_INIT, "pkg.core", "A module.", -1, functions};
        PyMODINIT_FUNC PyInit_core(void) {
            PyObject* m = PyModule_Create(&definition);
            PyModule_AddObject(m, "Wheel", (PyObject*)&WheelType);
            PyModule_AddIntMacro(m, LIMIT);
            return m;
        }"#;
    edits(
        &[INIT],
        "src/core.c",
        source,
        &[
            (r#"{"reset", reset, METH_NOARGS, NULL},"#, "", "api-removed pkg.core.reset"),
            ("turns=1", "count=1", "api-param-renamed pkg.core.spin"),
            ("METH_NOARGS", "METH_O", "api-param-added-required pkg.core.reset"),
            (r#""roll""#, r#""turn""#, "api-renamed pkg.core.Wheel.roll"),
            ("set_size", "NULL", "api-setter-removed pkg.core.Wheel.size"),
            ("PyModule_AddIntMacro(m, LIMIT);", "", "api-removed pkg.core.LIMIT"),
            ("CLINIC_METHODDEF", "", "api-exports-unverified pkg.core"),
            ("stop(now)", "stop(when, [how])", ""),
            ("Spins.", "Turns.", ""),
            ("(PyCFunction)spin", "spin_impl", ""),
            (r#"AddObject(m, "Wheel", (PyObject*)"#, "AddType(m, ", ""),
        ],
    );
}

#[test]
fn a_tensors_rows_may_move_to_python_and_back() {
    const TABLE: &str = "paddle/fluid/pybind/eager_method.cc";
    const PATCH: &str = "python/paddle/base/patch.py";
    const STUB: &str = "python/paddle/tensor/tensor.prototype.pyi";
    let shared = [
        ("python/paddle/__init__.py", "__all__ = []"),
        ("python/paddle/tensor/__init__.py", "tensor_method_func = []"),
        ("python/paddle/base/__init__.py", ""),
        (PATCH, ""),
    ];
    let table = |rows: &str| {
        format!(
            r#"PyMethodDef variable_methods[] = {{ {{"numpy", f, METH_VARARGS, nullptr}}, {rows} {{nullptr}} }};
               PyMethodDef string_tensor_variable_methods[] = {{ {{"clone", f, METH_VARARGS, nullptr}} }};"#
        )
    };
    let (without, unseen) = (table(""), table(r#"{"clone", f, METH_VARARGS, nullptr},"#));
    let documented = table(r#"{"clone", f, METH_VARARGS, "clone($self, /)\n--\n"},"#);
    let patch = "from . import core\ndef clone(self): ...\ncore.eager.Tensor.clone = clone\n";
    let stub = "class AbstractTensor:\n    def clone(self): ...\n";
    let found = |base: Files<'_>, head: Files<'_>| Trees::new(&shared, base, head).found();

    assert_eq!(found(&[(TABLE, &unseen)], &[(TABLE, &without)]), "api-removed paddle.Tensor.clone");
    assert_eq!(found(&[(TABLE, &without)], &[(TABLE, &unseen)]), "api-added paddle.Tensor.clone");
    assert_eq!(
        found(&[(TABLE, &unseen), (STUB, stub)], &[(TABLE, &without), (STUB, stub)]),
        "api-presence-unverified paddle.Tensor.clone"
    );
    let in_python = [(TABLE, &*without), (PATCH, patch)];
    assert_eq!(found(&[(TABLE, &documented)], &in_python), "");
    assert_eq!(found(&in_python, &[(TABLE, &documented)]), "");
    assert_eq!(found(&[(TABLE, &documented), (PATCH, patch)], &[(TABLE, &documented)]), "");
    assert_eq!(found(&[(TABLE, &unseen)], &in_python), "");
    assert_eq!(found(&in_python, &[(TABLE, &unseen)]), "");
}

#[test]
fn a_package_exports_what_it_takes_from_an_extension_beside_it() {
    let module = r#"PYBIND11_MODULE(_pkg, m) { m.def("spin", &spin, py::arg("turns") = 1); }"#;
    for import in ["from _pkg import spin", "from _pkg import *"] {
        edits(
            &[("pkg/__init__.py", import)],
            BIND,
            module,
            &[(" = 1", " = 2", "api-default-changed pkg.spin")],
        );
    }
}
