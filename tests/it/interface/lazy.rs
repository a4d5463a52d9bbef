//! Reading little gives the answer of reading everything, on random packages with random edits.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::Trees;
use super::ops::OPS;

pub fn seeded(cases: u32) -> Config {
    let cases = std::env::var("PROPTEST_CASES").map_or(cases, |cases| cases.parse().unwrap());
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 400,
        ..Config::default()
    }
}

const FILES: [&str; 6] =
    ["__init__.py", "one.py", "_two.py", "tensor/__init__.py", "tensor/three.py", "_two.pyi"];
const MODULES: [&str; 5] = ["ROOT", "ROOT.one", "ROOT._two", "ROOT.tensor", "ROOT.tensor.three"];
const NAMES: [&str; 9] = ["aa", "bb", "cc", "dd", "Ee", "Ff", "_gg", "HH", "aa_"];
/// `@1` and `@2` stand for names, `@M` for a module and `@P` for parameters.
const STATEMENTS: [&str; 56] = [
    "def @1(@P): ...",
    "def @1(@P):\n    return _C_ops.@2(x, y)",
    "def @1(x, y=@2): ...",
    "@@2\ndef @1(@P): ...",
    "def @1(f):\n    def w(@P): ...\n    return w",
    "class @1:\n    def __init__(self, @P): ...\n    def m(self, @P): ...",
    "class @1(@2):\n    k = @2",
    "from @M import @1",
    "from @M import @1",
    "from @M import @1 as @2",
    "from @M import *",
    "import @M as @1",
    "@1 = @2",
    "@1 = @2.@1",
    "import @M as _m\n@1 = getattr(_m, '@2')",
    "@1 = [1, @2]",
    "@1 = 7",
    "_NAMES = ['@1', '@2']",
    "from @M import _NAMES\n__all__ = ['@1',  # ]\n  *_NAMES]",
    "@1 = @2()",
    "@1 = {'@2': 1}",
    "from paddle._C_ops import @2 as _op\ndef @1(@P):\n    return _op(x)",
    "del @1",
    "__all__ = ['@1', '@2']",
    "__all__ = ['@1', '@2', 'aa', 'bb']",
    "import @M as _m\n__all__ = ['@1'] + _m.__all__",
    "tensor_method_func = ['@1', '@2']",
    "try:\n    from @M import @1\nexcept ImportError:\n    def @1(@P): ...",
    "if TYPE_CHECKING:\n    from @M import @1",
    "def __getattr__(name): ...",
    "import @M as _m\nfor _n in dir(_m):\n    globals()[_n] = getattr(_m, _n)",
    "import @M as _m\nfor _n in _m.__all__:\n    globals()[_n] = getattr(_m, _n)",
    "_LAZY = {'@1': '@M'}\ndef __getattr__(name):\n    return _LAZY[name]",
    "from @M import @1 as @1",
    "from @M import @1\n@1.extra = @2",
    "import sys\n@1 = sys.platform == 'win32'",
    "if @2:\n    def @1(@P): ...",
    "class @1:\n    if @2:\n        def m(self, @P): ...",
    "class @1:\n    @@2\n    def m(self): ...",
    "def @1(f):\n    return property(f)",
    "def @1(x, y=@2[1:]): ...",
    "def @1(*a, **k):\n    return @2(*a, **k)",
    "def @1(**k):\n    from @M import @2\n    return @2(**k)",
    "class @1(@2):\n    def __init__(self, **k):\n        super().__init__(**k)",
    "class _Ii:\n    def m(self, @P): ...",
    "from @M import _Ii as Ff",
    "def @1():\n    return _Ii()",
    "def @1() -> Ee: ...",
    "class @1:\n    def __init__(self):\n        self.k = Ff()",
    "from @M import Ee\nfor _n in _NAMES:\n    setattr(Ee, _n, @2)",
    "def _patch():\n    def m(self, @P): ...\n    setattr(core.eager.Tensor, '@1', m)",
    "def @1(cls):\n    cls.k = @2\n    return cls",
    "@@2\nclass @1:\n    x: int",
    "_T = {'@1': '@2'}\ndef __getattr__(name):\n    return getattr(import_module('@M'), _T[name])",
    "import @M as _m\ndef __getattr__(name):\n    return getattr(_m, name)",
    "magic_method_func = [('__add__', '@1')]",
];
const PARAMS: [&str; 4] = ["x", "x, y", "y, x", "x, y=1"];
const ARGS: [&str; 4] = ["Tensor x", "Tensor x, int y", "Tensor y, int x", "Tensor x, int y = 2"];

fn statement() -> impl Strategy<Value = String> {
    use prop::sample::select;
    (
        select(&STATEMENTS[..]),
        select(&NAMES[..]),
        select(&NAMES[..]),
        select(&MODULES[..]),
        select(&PARAMS[..]),
    )
        .prop_map(|(form, one, two, module, params)| {
            form.replace("@1", one).replace("@2", two).replace("@M", module).replace("@P", params)
        })
}

fn files(root: &str, modules: &[Vec<String>], args: &[Option<usize>]) -> Vec<(String, String)> {
    let ops = NAMES
        .iter()
        .zip(args)
        .filter_map(|(name, args)| Some(format!("- op : {name}\n  args : ({})\n", ARGS[(*args)?])));
    let python = FILES
        .iter()
        .zip(modules)
        .map(|(file, lines)| (format!("python/{root}/{file}"), lines.join("\n").replace("ROOT", root)));
    python.chain([(OPS.to_owned(), ops.collect())]).collect()
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn the_lazy_answer_is_the_whole_answer(
        root in prop::sample::select(&["pkg", "paddle"][..]),
        modules in prop::collection::vec(prop::collection::vec(statement(), 2..8), FILES.len()),
        args in prop::collection::vec(prop::option::of(0..ARGS.len()), 4),
        edits in prop::collection::vec((0..FILES.len(), 0..8_usize, 0..4, statement()), 1..3),
        op_edit in prop::option::weighted(0.3, (0..4_usize, prop::option::of(0..ARGS.len()))),
    ) {
        let (mut edited, mut edited_args) = (modules.clone(), args.clone());
        for (file, at, kind, new) in edits {
            let lines = &mut edited[file];
            let at = at % lines.len().max(1);
            match kind {
                0 if !lines.is_empty() => drop(lines.remove(at)),
                1 if !lines.is_empty() => lines[at] = new,
                2 if !lines.is_empty() => lines.swap(at, 0),
                _ => lines.insert(at, new),
            }
        }
        op_edit.into_iter().for_each(|(at, new)| edited_args[at] = new);
        let sides = [files(root, &modules, &args), files(root, &edited, &edited_args)];
        let [base, head] = sides.each_ref().map(|files| files.iter().map(|(path, text)| (path.as_str(), text.as_str())).collect::<Vec<_>>());
        // `findings` asserts the property.
        let findings = Trees::new(&[], &base, &head).findings();
        prop_assert!(findings.iter().all(|finding| finding.rule.id != "api-file-unverified"));
    }
}
