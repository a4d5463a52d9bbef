//! The fuzz target for the parsers that we wrote. An input's first byte picks one.
//!
//! `fuzz/run` fuzzes it. Without the feature `fuzz`, it reads the inputs that its arguments name.

#![cfg_attr(feature = "fuzz", no_main)]
#![allow(clippy::unwrap_used, reason = "a panic is what the fuzzer looks for")]

use std::path::{Path, PathBuf};

use opgate::generate::{error_table, op_table};
use opgate::surface::bindings::{Reader, cython, method_table, model::NativeFile, pybind, pyo3};
use opgate::surface::{Focus, cpp, ops, spec::SpecRevisions};
use opgate::syntax::{CountInterval, Indices, Ranges, RealInterval, SizeInterval, TimeInterval};
use opgate::tensor::{Loaded, PrintArgs, Style, TensorFile};
use opgate::{config, error, git, policy, syntax, tensor};

// These two are private, and only a repository or a forge leads to them.
#[allow(dead_code)]
#[path = "../src/adopt/codeowners.rs"]
mod codeowners;
#[allow(dead_code)]
#[path = "../src/bot/commands/parse.rs"]
mod slash;

/// `None` if the text is refused.
type Parser = fn(&str) -> Option<()>;

const NPY: &str = "{'descr': '<f4', 'fortran_order': True, 'shape': (2, 3L), }\n";
const LIST: &str =
    "/** A\n *\n * Description:\n * A \\p b <c>.\n *\n * Equivalent Android NNAPI Op:\n * n/a\n */\n";
const CLASS: &str = "#if A \\\n B\ntemplate <class T> class X(1) CLA final : B { /** Valid data layouts:\n * - All\n *\n \
                     * Valid data type configurations:\n * |a |b |\n * |:--|:--|\n * |F32|é|\n */ f(\"}\", 1'0); };";

/// Each with a text that it accepts.
const PARSERS: [(Parser, &str); 25] = [
    (
        |text| read_ops("paddle", &format!("- op : f\n  args : {text}")),
        "(Tensor x, int[] é = {1, 2},\n    str s = \"a,\", float f = 1e-5f)\n  output : Tensor(out), Tensor[](b){x.size()}\n  inplace : (x -> out)",
    ),
    (
        |text| read_ops("pytorch", &format!("- func: {text}")),
        "a.out(Tensor(a -> *) self, int[2] n=[1,1], *, str? é='x', Tensor(b!) out) -> (Tensor(b!) v, Tensor)",
    ),
    (
        |text| read_registrations("a.cc", text),
        "#define K(n) PD_REGISTER_KERNEL(n##_grad, CPU, L, f, int, a::complex<float>) {}\nK(é)\nPD_BUILD_OP(a).Inputs({p::Vec(\"x\")}).Attrs({\"k: int\"}).SetInplaceMap({{\"x\", \"o\"}});\n\
         TORCH_LIBRARY(CONCAT(A, _b), m) { m.def(\"f(Tensor! é, \" \"int k=\" STRING(K) \", ...) -> ()\", torch::dispatch(kCPU, f)).impl(\"f\", kCUDA, f); }",
    ),
    (
        |text| read_registrations("a.py", text),
        "l = Library('a', 'DEF')\nl.define(f'{l}::é(int k) -> ()')\n@custom_op('a::f', mutates_args=['x'])\ndef f(x: 'T | None' = l) -> tuple[int]: torch.ops.a.f(x)\n@f.register_fake\ndef _(*a): ...",
    ),
    (
        read_spec,
        "a.B.f (ArgSpec(args=['self', 'x'], varargs='a', varkw=None, defaults=(<M.A: (1, 'é')>,), kwonlyargs=['k'], \
         kwonlydefaults={'k': [1.0]}, annotations={'return': 'int | None', 'x': <class 'a.B'>}), ('document', '0f'))",
    ),
    (
        read_errors,
        "enum cudaError { /** \\ref a \"b é\" ::c */ cudaSuccess = 0x0u, ///< d\n b X(1), c = -1, d = b /**< e */ };",
    ),
    (
        read_errors,
        "<dl class=enumerator><dt>cudaSuccess = 0</dt><dd>é</dd><dt>b</dt><dd>(1) c</dd></dl><table><tr><td>aB<td>1<td>c</table><pre>enum {a}",
    ),
    (|text| read_acl(text, CLASS), LIST),
    (|text| read_acl(LIST, text), CLASS),
    (|text| print_tensor("pt a.npy[..., ::-1] -s -r 0,1", text), NPY),
    (
        |text| print_tensor(text, NPY),
        "pt 'a.npy[None, ..., -1:0:-2]' -r [[-inf, 1e-8], (0x1, 2)] --at [0, 1, 0] -s > f",
    ),
    (
        search_python,
        "from .m import a as b, \u{b5}\nfor n in dir(b): globals()[n] = 1\ndef f(x=b.c[1:]): return _C_ops.d(x)\nB.x = f",
    ),
    (
        |text| read_bindings(&cython::READER, "a.pyx", text),
        "@cython.final\ncdef class A(B):\n  cdef public int[:] x, é\n  cpdef int f(self, C c not None, *, d=<int>1) except -1: 'g'\ncpdef enum E: h, i = 2",
    ),
    (
        |text| read_bindings(&pyo3::READER, "a.rs", text),
        "macro_rules! c { ($($n:ident = $v:expr),*) => { $(#[pyclass] struct $n;)* } } c!(B = 1); \
         #[pymodule] mod m { #[pyclass(get_all)] struct A { é: u8 } #[pymethods] impl A { #[new] #[pyo3(signature = (a, /, *, b = -1))] \
         fn f(a: u8) {} } #[pymodule_init] fn i(m: &PyModule) { let s = PyModule::new(py, \"s\")?; m.add_submodule(&s) } }",
    ),
    (read_values, "[1.5e3 kB, 2_0MiB)"),
    (read_comment, "> a\n\n`b`\n/opgate tensors --size >1MB\n/opgate pt \"é.npz:k[0, :]\" -n 0"),
    (read_owners, "# a\n^[B c][2] @d\n/src/**/é\\ f/ @g/h i@j # k\n!*.py\n"),
    (
        |text| read_page("a.rst", text),
        ".. module:: é\n\n- .. autoclass:: B(x,\n\ty)\n   :members: c,\n     d\n\n   .. method:: e\n\nf::\n\n  g\n.. include:: a.rst",
    ),
    (
        |text| read_page("a.md", text),
        ":::{autoclass} é\n---\nmembers: [a]\n---\n```{eval-rst}\n.. data:: b\n```\n:::\n<!-- c -->\n::: d\n  options:\n    filters: ['!^e$']\n[[autodoc]] F\n  - g",
    ),
    (
        |text| read_page("conf.py", text),
        "autodoc_default_options = {'members': True}\nautoapi_dirs = [str(ROOT / 'src' / 'é')]",
    ),
    (
        |text| read_page("mkdocs.yml", text),
        "nav: [$api/é.***]\nplugins:\n- mkapi\n- api-autonav: {modules: [src/a]}",
    ),
    (|text| read_page("Makefile", text), "a:\n\tsphinx-apidoc -fo api ../src/é # b"),
    (
        read_cpp,
        "#define A(x, ...) f(#x, é##x, ##__VA_ARGS__)\n#if B\nA(1'0, '\"') {\n#else\nu8R\"m(a)m\" /* b */ \"c\\\n\" {\n#endif\n}",
    ),
    (
        |text| read_bindings(&pybind::READER, "a.h", text),
        "namespace n { template <class... A> void f(std::vector<const char*> l, py::handle& c, A... a) { for (auto n : l) \
         c.def(n, a...); } }\nNB_MODULE(é, m) { auto c = nb::class_<B, C>(m.def_submodule(\"s\"), \"B\").def(nb::init<int>()) \
         .def(-nb::self); f({\"g\", \"h\"}, c, [](B&, int, nb::kwargs) {}, \"x\"_a = 1 << 2, nb::arg()); m.attr(\"i\") = c; }",
    ),
    (
        |text| read_bindings(&method_table::READER, "a.h", text),
        "PyDoc_STRVAR(d, \"f($self, é='(', /, *a)\\n--\\n\");\nPyMethodDef t[] = {{\"f\", f, METH_O, d}, ROW(g) {.ml_name = \"h\"}, {0}};\n\
         PyTypeObject T = {\"m.T\", t};\nPyModuleDef m = {HEAD, \"m\", 0, -1, t};\nPyInit_m() { PyModule_AddType(m, &T); }",
    ),
];

fn parse(input: &[u8]) -> Option<()> {
    let (which, text) = input.split_first()?;
    PARSERS[usize::from(*which) % PARSERS.len()].0(&String::from_utf8_lossy(text))
}

/// For the readers that take files.
fn scratch(name: &str, text: &str) -> PathBuf {
    let path = scratch_folder().join(name);
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    // Some file systems flush a file that is written over.
    let _ = std::fs::remove_file(&path);
    std::fs::write(&path, text).unwrap();
    path
}

fn scratch_folder() -> PathBuf {
    std::env::current_exe().unwrap().with_file_name("fuzz-scratch")
}

fn read_ops(format: &str, text: &str) -> Option<()> {
    let format = opgate::presets::find(format)?.ops;
    let table = ops::Table { format, source: 0, kind: format.main_table };
    let file = ops::OpFile { path: "ops.yaml".into(), table, entries: (None, None) };
    ops::parse(&file, text).ok()?.iter().for_each(|op| assert!(!op.declaration.to_string().is_empty()));
    Some(())
}

fn read_registrations(path: &str, text: &str) -> Option<()> {
    let formats = opgate::presets::ALL.iter().flat_map(|preset| preset.registries);
    for format in formats.filter(|format| (format.is_source)(path)) {
        let table = ops::Table { format: format.ops, source: 0, kind: format.ops.main_table };
        let file = ops::OpFile { path: path.into(), table, entries: (None, None) };
        let read =
            opgate::threads::run(|| (format.read)(&ops::OpText::new(&file, text).with_repeated_names()));
        read.ok()?.definitions.iter().for_each(|definition| assert!(!definition.op.written().is_empty()));
    }
    Some(())
}

fn search_python(text: &str) -> Option<()> {
    let misses = || Ok(opgate::surface::python::uses_that_the_prefilter_misses(text.into(), &["_C_ops"]));
    assert_eq!(opgate::threads::run(misses).ok()?, [""; 0]);
    Some(())
}

fn read_cpp(text: &str) -> Option<()> {
    let tokens = cpp::tokens("a.cc", text).ok()?;
    assert!(tokens.iter().all(|token| text.get(token.range.clone()).is_some()));
    tokens.first().map(drop)
}

fn read_bindings(reader: &Reader, path: &str, text: &str) -> Option<()> {
    let reading = opgate::threads::run(|| Ok((reader.read)(&[NativeFile { path, text }]))).ok()?;
    assert!(reading.faults.iter().all(|fault| fault.location.is_some()));
    let has_items = reading.modules.iter().any(|module| !module.items.is_empty());
    (has_items || !reading.translations.is_empty()).then_some(())
}

fn read_spec(text: &str) -> Option<()> {
    let specs = SpecRevisions::read(&scratch("base", ""), &scratch("head", text)).ok()?;
    specs.apis(&Focus::Everything).ok().map(drop)
}

fn read_errors(text: &str) -> Option<()> {
    let request = error_table::Request {
        sources: vec![scratch("errors", text).display().to_string()],
        versions: Vec::new(),
        schema: error_table::Schema::External,
        format: error_table::Format::Markdown,
        output: None,
        timeout: std::time::Duration::ZERO,
    };
    error_table::plan(&request).ok().map(drop)
}

fn read_acl(list: &str, header: &str) -> Option<()> {
    scratch("arm_compute/runtime/OperatorList.h", list);
    scratch("arm_compute/runtime/CL/functions/CLA.h", header);
    let request = op_table::Request {
        root: scratch_folder(),
        format: None,
        output: None,
        use_own_page: false,
        dump: true,
    };
    let table = String::from_utf8(op_table::plan(&request, |_| {}).ok()?.printed).unwrap();
    assert!(!table.contains("*/"), "the table ends the page's comment");
    Some(())
}

fn print_tensor(line: &str, header: &str) -> Option<()> {
    let command = <PrintArgs as clap::Args>::augment_args(clap::Command::new("pt"));
    let matches = command.try_get_matches_from(line.parse::<syntax::Line>().ok()?.words).ok()?;
    let args: PrintArgs = clap::FromArgMatches::from_arg_matches(&matches).ok()?;
    let elements: Vec<u8> = (0..=255).rev().collect();
    let bytes =
        [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), &elements]
            .concat();
    let array = Loaded::new(bytes.clone()).ok()?;
    assert_eq!(array.difference(&array).unwrap().changed, 0);
    // A reply writes no file.
    tensor::print(&args, &mut TensorFile::from_bytes(bytes).ok()?, Style::Reply { bytes: 400 }, &mut |_| {
        Ok(())
    })
    .ok()
}

fn read_values(text: &str) -> Option<()> {
    fn read<T: std::str::FromStr<Err: ToString>>(text: &str) -> Option<()> {
        text.parse::<T>().map_err(|error| assert!(!error.to_string().contains('\n'))).ok().map(drop)
    }
    let intervals = [read::<CountInterval>, read::<SizeInterval>, read::<TimeInterval>, read::<RealInterval>];
    intervals.into_iter().chain([read::<Ranges>, read::<Indices>]).filter_map(|read| read(text)).max()
}

fn read_comment(text: &str) -> Option<()> {
    slash::lines(text).into_iter().filter_map(|line| slash::command(line).ok()?.ok().map(drop)).max()
}

fn read_owners(text: &str) -> Option<()> {
    scratch("CODEOWNERS", text);
    let owners = codeowners::CodeOwners::find(&git::Revision::folder(&scratch_folder())).ok()?;
    let mut names = std::collections::BTreeSet::new();
    assert!(owners.groups().into_iter().all(|group| names.insert(group.name)));
    owners.owners_of(vec!["src/a/__init__.py".into()]).first().map(drop)
}

fn read_page(name: &str, text: &str) -> Option<()> {
    // Each kind of file has a folder, so that an input meets nothing that another left.
    let file = scratch(&format!("pages/{name}/{name}"), text);
    let read = || opgate::pages::Pages::read(&git::Revision::folder(file.parent().unwrap()));
    let pages = opgate::threads::run(read).unwrap();
    assert!(pages.mentions.iter().all(|mention| !mention.names.is_empty() && mention.line > 0));
    pages.mentions.first().map(drop)
}

/// Checks that each parser accepts its text, and saves those as inputs.
fn seed(corpus: &Path) {
    for (which, (_, text)) in (0..).zip(PARSERS) {
        let input = [&[which], text.as_bytes()].concat();
        assert!(parse(&input).is_some(), "refused: {text}");
        std::fs::write(corpus.join(format!("seed-{which}")), input).unwrap();
    }
}

#[cfg(feature = "fuzz")]
libfuzzer_sys::fuzz_target!(init: seed(Path::new("corpus")), |input: &[u8]| {
    parse(input);
});

#[cfg(not(feature = "fuzz"))]
fn main() {
    seed(tempfile::tempdir().unwrap().path());
    for path in std::env::args_os().skip(1) {
        parse(&std::fs::read(path).unwrap());
    }
}
