//! Any Python package.

use super::{Trees, table};

const INIT: &str = "pkg/__init__.py";

#[test]
fn parameters() {
    table(
        INIT,
        &[],
        &[
            ("def f(a, b): ...", "def f(b, a): ...", "api-param-moved pkg.f"),
            ("def f(a, b=1): ...", "def f(a, c=0, b=1): ...", "api-param-added pkg.f, api-param-moved pkg.f"),
            ("def f(a, b, c): ...", "def f(a, c): ...", "api-param-removed pkg.f"),
            (
                "def f(a, *rest): ...",
                "def f(a, b=1, *rest): ...",
                "api-param-added pkg.f, api-param-moved pkg.f",
            ),
            (
                "def f(a, name=None): ...",
                "def f(a, b=1, name=None): ...",
                "api-param-added pkg.f, api-param-moved pkg.f",
            ),
            ("def f(*, a, b): ...", "def f(*, b, a): ...", ""),
            ("def f(*, a=1): ...", "def f(*, b=1): ...", "api-param-renamed pkg.f"),
            ("def f(a, b): ...", "def f(a, *, b): ...", "api-param-narrowed pkg.f"),
            ("def f(a): ...", "def f(a, /): ...", "api-param-narrowed pkg.f"),
            ("def f(a, /): ...", "def f(b): ...", "api-param-widened pkg.f"),
            ("def f(a, *, b): ...", "def f(a, b): ...", "api-param-widened pkg.f"),
            ("def f(a, **options): ...", "def f(a): ...", "api-param-removed pkg.f"),
            (
                "def f(a, b=1): ...",
                "def f(a, **options): ...",
                "api-param-added pkg.f, api-param-removed pkg.f",
            ),
            (
                "def f(a): ...",
                "def f(*args, **options): ...",
                "api-param-added pkg.f, api-param-added pkg.f, api-param-unverified pkg.f",
            ),
            ("def f(a): ...", "def f(a, b=1): ...\ndef g(): ...", "api-added pkg.g, api-param-added pkg.f"),
            ("def f(a): ...", "f = lambda a: a", ""),
        ],
    );
}

#[test]
fn defaults_are_compared_by_value() {
    table(
        INIT,
        &[("pkg/_c.py", "import re\nSIZE = 2 ** 10\nPATTERN = re.compile('a')")],
        &[
            ("def f(a=1024): ...", "from ._c import SIZE as _S\ndef f(a=_S): ...", ""),
            (
                "def f(a=0x10, b='x', c=[1], d={'k': 1, 'j': 2}): ...",
                "def f(a=16.0, b=\"x\", c=(1,), d=dict(j=2, k=1)): ...",
                "",
            ),
            ("def f(a=float('inf')): ...", "import math\ndef f(a=math.inf): ...", ""),
            ("_A = object()\ndef f(a=_A): ...", "_B = object()\ndef f(a=_B): ...", ""),
            ("import numpy\ndef f(a=numpy.int8): ...", "import numpy as np\ndef f(a=np.int8): ...", ""),
            (
                "import numpy\ndef f(a=numpy.int8): ...",
                "import numpy\ndef f(a=numpy.int16): ...",
                "api-default-changed pkg.f",
            ),
            ("def f(a=1): ...", "import ext\ndef f(a=ext.ONE): ...", "api-param-unverified pkg.f"),
            (
                "from ._native import K\ndef f(a=K.OLD): ...",
                "from ._native import K\ndef f(a=K.NEW): ...",
                "api-param-unverified pkg.f",
            ),
            ("def f(a=1): ...", "def f(a=True): ...", "api-default-changed pkg.f"),
            ("def f(a=9007199254740993): ...", "def f(a=9007199254740992): ...", "api-default-changed pkg.f"),
            (
                "from ._c import PATTERN as _P\ndef f(r=_P): ...",
                "def f(r=None): ...",
                "api-default-made-none pkg.f",
            ),
            (
                "_A = 1\ndef f(a=_A): ...\n_A = 2",
                "_A = 1\n_A = 2\ndef f(a=_A): ...",
                "api-default-changed pkg.f",
            ),
            ("__version__ = '1'\nLIMIT = 3", "__version__ = '2'\nLIMIT = compute()", ""),
        ],
    );
}

#[test]
fn annotations_are_compared_by_meaning() {
    table(
        INIT,
        &[],
        &[
            (
                "import typing as t\ndef f(a: t.Union[t.List[int], None]): ...",
                "def f(a: 'None | list[int]'): ...",
                "",
            ),
            ("def f(a: Literal['a', 'b']): ...", "_M = Literal['b'] | Literal['a']\ndef f(a: _M): ...", ""),
            ("from x import Long as S\ndef f(a: S): ...", "import x\ndef f(a: x.Long): ...", ""),
            ("def f(a: list[int]): ...", "def f(a: Sequence[int]): ...", "api-param-retyped pkg.f"),
            ("def f():\n    'One two.'", "def f():\n    '''One\n    two.\n    '''", ""),
        ],
    );
}

#[test]
fn what_is_public() {
    let shared = [
        ("pkg/a.py", "__all__ = ['x']\ndef x(): ...\ndef y(): ..."),
        ("pkg/_i.py", "import os\ndef f(a): ..."),
    ];
    table(
        INIT,
        &shared,
        &[
            ("from .a import x", "from . import a", "api-removed pkg.x"),
            ("from .a import *", "from . import a", "api-removed pkg.x"),
            ("from ._i import *", "", "api-removed pkg.f"),
            ("from os import path\nimport sys", "", ""),
            ("from . import a", "", "api-submodule-unloaded pkg.a"),
            ("from . import _i as tools", "", "api-removed pkg.tools"),
            ("import logging\nlog = logging.getLogger()\nT = TypeVar('T')\nfor i in []:\n    n = i", "", ""),
            ("def f(): ...", "def f(): ...\ndel f", "api-removed pkg.f"),
            ("if __name__ == '__main__':\n    def f(): ...", "", ""),
            ("from ._i import f", "if TYPE_CHECKING:\n    from ._i import f", "api-removed pkg.f"),
            (
                "from ._i import f",
                "if TYPE_CHECKING:\n    from ._i import f\ndef __getattr__(name): ...",
                "api-presence-unverified pkg.f",
            ),
            ("def f(a): ...", "def __getattr__(name): ...", "api-signature-unverified pkg.f"),
            ("def f(a): ...", "from ext import f", "api-signature-unverified pkg.f"),
            (
                "def f(a): ...",
                "try:\n    from ._native import f\nexcept ImportError:\n    from ._i import f",
                "",
            ),
            ("__all__ = ['f']\nfrom ext import f", "__all__ = ['f']\nfrom ext import f\nA = 1", ""),
            (
                "__all__ = ['f']\nfrom ext import f",
                "__all__ = ['f']\nfrom other import f",
                "api-signature-unverified pkg.f",
            ),
            ("__all__ = ['f']\ndef f(): ...", "__all__ = ['f']", "api-removed pkg.f"),
        ],
    );
    table(
        "pkg/m.py",
        &[(INIT, ""), shared[0], shared[1]],
        &[
            ("from .a import x as x", "", "api-removed pkg.m.x"),
            ("from .a import x\ndef g(): ...", "def g(): ...", ""),
            ("def f(a, b): ...", "from ._i import f as f", "api-param-removed pkg.m.f"),
        ],
    );
}

#[test]
fn every_computed_form_of_all_is_followed() {
    let shared = [("pkg/_a.py", "__all__ = ('f',)\ndef f(): ...")];
    let forms = [
        "__all__ = ['g'] + _a.__all__",
        "__all__ = ['g', *_a.__all__]",
        "__all__ = ['g']\n__all__ += _a.__all__",
        "__all__ = ['g']\n__all__.extend(['f'])",
        "__all__ = ['g', 'h']\n__all__.append(f.__name__)\n__all__.remove('h')",
        "__all__: list[str] = sorted({'g'} | set(_a.__all__))",
        "__all__ = 'f g'.split()",
        "from ._a import __all__\n__all__ = list(__all__) + ['g']",
        "__all__ = [name for name in dir() if not name.startswith('_') and name != 'h']",
        "__all__ = ['g']\nfor _module in (_a,):\n    __all__ += _module.__all__",
        "__all__ = ['g']\nfor _name, _ in {'f': 1}.items():\n    __all__.append(_name)",
        "if g:\n    __all__ = ['g']\nelse:\n    __all__ = ['f']",
        "__all__ = ['g']\ndef _all(module):\n    for n in module.__all__: __all__.append(n)\n_all(_a)",
    ];
    let module =
        |form: &str| format!("from . import _a\nfrom ._a import *\ndef g(): ...\ndef h(): ...\n{form}");
    let (plain, texts) = (module("__all__ = ['f', 'g']"), forms.map(module));
    table(INIT, &shared, &texts.iter().map(|text| (plain.as_str(), text.as_str(), "")).collect::<Vec<_>>());
}

#[test]
fn names_that_are_made_at_import_time() {
    let made = |names: &str| format!("for _n in {names}:\n    globals()[_n] = _make(_n)");
    let factory =
        |params: &str| format!("def _make():\n    def inner({params}): ...\n    return inner\nf = _make()");
    table(
        INIT,
        &[],
        &[
            (&made("['f', 'g']"), &made("['f']"), "api-removed pkg.g"),
            ("def f(a): ...", &made("['f']"), "api-signature-unverified pkg.f"),
            (&factory("a"), &factory("b"), "api-signature-unverified pkg.f"),
            ("def f(a): ...", "from functools import partial\ndef _g(b, a): ...\nf = partial(_g, 1)", ""),
            ("def f(a): ...", "import ext\ndef _g(a): ...\nf = ext.cache(_g)", ""),
            ("def f(a): ...", "class _R:\n    def f(self, a): ...\n_r = _R()\nf = _r.f", ""),
            ("def f(a): ...", "f = 3", "api-kind-changed pkg.f"),
        ],
    );
}

#[test]
fn each_branch_of_a_condition_is_compared() {
    let branches = |windows: &str, other: &str| {
        format!("if sys.platform == 'win32':\n    def f({windows}): ...\nelse:\n    def f({other}): ...")
    };
    table(
        INIT,
        &[],
        &[
            (&branches("a", "a"), &branches("", "a"), "api-param-removed pkg.f"),
            (&branches("a", "a"), &branches("a", ""), "api-param-removed pkg.f"),
            (&branches("a", "a"), "def f(a): ...", ""),
        ],
    );
}

#[test]
fn no_definition_is_passed_over_in_a_long_list_of_platforms() {
    let platforms = |count: usize, first: &str| {
        let one = |at| {
            format!("if sys.platform == 'p{at}':\n    def f({}): ...\n", if at == 0 { first } else { "" })
        };
        (0..count).map(one).collect::<String>()
    };
    let trees = |count| Trees::new(&[], &[(INIT, &platforms(count, "a"))], &[(INIT, &platforms(count, ""))]);
    assert_eq!(trees(32).found(), "api-param-removed pkg.f");
    let error = trees(40).compare().unwrap_err().to_string();
    assert_eq!(error, "pkg/__init__.py: `f` has more than 32 definitions under conditions");
}

#[test]
fn classes() {
    let class = |body: &str| format!("class A:\n    {}", body.replace('\n', "\n    "));
    let (getter, setter) = ("@property\ndef p(self): ...", "\n@p.setter\ndef p(self, v): ...");
    table(
        INIT,
        &[],
        &[
            (&class("def m(self, a): ..."), &class("def m(this, a): ..."), ""),
            (
                &class("def m(self): ...\ndef _n(self): ...\ndef __repr__(self): ..."),
                &class("pass"),
                "api-removed pkg.A.m",
            ),
            (&class("def __len__(self): ..."), &class("pass"), "api-removed pkg.A.__len__"),
            (&class("def __add__(self, a): ..."), &class("def __add__(self, b): ..."), ""),
            (&class("@classmethod\ndef m(cls): ..."), &class("def m(self): ..."), "api-kind-changed pkg.A.m"),
            (&class("@staticmethod\ndef m(a): ..."), &class("@classmethod\ndef m(cls, a): ..."), ""),
            (&class(&format!("{getter}{setter}")), &class(getter), "api-setter-removed pkg.A.p"),
            (&class("def __init__(self):\n    self.p = 1"), &class(&format!("{getter}{setter}")), ""),
            (&class("def __init__(self):\n    self.p = 1"), &class("def _start(self):\n    self.p = 1"), ""),
            (&class("def __new__(cls, a): ..."), &class("def __init__(self, a): ..."), ""),
            (&class("class B:\n    def m(self): ..."), &class("class B: ..."), "api-removed pkg.A.B.m"),
            ("def A(a): ...", &class("def __init__(self, a): ..."), ""),
            (&class("pass"), "def A(): ...", "api-kind-changed pkg.A"),
            (
                "import ext\nclass A(ext.B):\n    def m(self): ...",
                "import ext\nclass A(ext.B): ...",
                "api-signature-unverified pkg.A.m",
            ),
            ("class E(Exception): ...", "class E(KeyError): ...", ""),
            ("class _B: ...\nclass A(_B): ...", "class A: ...", ""),
            ("class B: ...\nclass A(B): ...", "class B: ...\nclass A: ...", "api-base-removed pkg.A"),
            ("class B: ...\nclass A(B): ...", "class C: ...\nB = C\nclass A(C): ...", "api-added pkg.C"),
        ],
    );
}

#[test]
fn members_follow_the_resolution_order() {
    let diamond = |bases: &str| {
        format!(
            "class _O:\n    def m(self): ...\nclass _L(_O): ...\nclass _R(_O):\n    def m(self, a): ...\nclass A({bases}): ..."
        )
    };
    table(
        INIT,
        &[],
        &[
            (&diamond("_R"), &diamond("_L, _R"), ""),
            (&diamond("_L, _R"), &diamond("_L"), "api-param-removed pkg.A.m"),
        ],
    );
}

#[test]
fn generated_constructors_and_enums() {
    let data = |fields: &str| format!("@dataclass\nclass A:\n    {}", fields.replace("; ", "\n    "));
    let mode = |members: &str| format!("import enum\nclass M(enum.Enum):\n    {members}");
    table(
        INIT,
        &[],
        &[
            (&data("a: int; b: int"), &data("b: int; a: int"), "api-param-moved pkg.A"),
            (&data("a: int"), &data("a: int; b: int"), "api-added pkg.A.b, api-param-added-required pkg.A"),
            (
                &data("a: int = 1"),
                &data("a: int = field(default=1); _b: int = field(init=False); _c: ClassVar[int]"),
                "",
            ),
            (&data("a: int = 1"), &data("_: KW_ONLY; a: int = 1"), "api-param-narrowed pkg.A"),
            (
                &data("a: list = field(default_factory=list)"),
                &data("a: list = field(default_factory=dict)"),
                "api-default-changed pkg.A",
            ),
            (
                "from collections import namedtuple\nA = namedtuple('A', 'a b')",
                "from collections import namedtuple\nA = namedtuple('A', ['b', 'a'])",
                "api-param-moved pkg.A",
            ),
            (
                "import pydantic\nclass A(pydantic.BaseModel):\n    a: int = 1",
                "import pydantic\nclass A(pydantic.BaseModel):\n    a: int",
                "api-param-made-required pkg.A",
            ),
            (&mode("A = 1; B = 2"), &mode("A = enum.auto(); B = enum.auto()"), ""),
            (
                &mode("A = enum.auto()"),
                &mode("B = enum.auto(); A = enum.auto()"),
                "api-added pkg.M.B, api-enum-value-changed pkg.M.A",
            ),
            (&mode("A = 1; B = 2"), &mode("A = 1"), "api-removed pkg.M.B"),
        ],
    );
}

#[test]
fn removing_what_was_deprecated_has_its_own_rule() {
    table(
        INIT,
        &[],
        &[
            ("def f():\n    warnings.warn('no', DeprecationWarning)", "", "api-deprecated-removed pkg.f"),
            ("def f():\n    '''F.\n\n    .. deprecated:: 1\n    '''", "", "api-deprecated-removed pkg.f"),
            (
                "def f(a):\n    if a:\n        warnings.warn('no', DeprecationWarning)",
                "",
                "api-removed pkg.f",
            ),
            ("def f(a):\n    '''F.\n\n    a\n        .. deprecated:: 1\n    '''", "", "api-removed pkg.f"),
        ],
    );
}

#[test]
fn decorators_that_change_what_is_accepted() {
    let helpers = "def swap(f):\n    def w(*a, **k):\n        k['x'] = k.pop('input')\n    return w\ndef inject(f):\n    def w(): ...\n    return w";
    let with =
        |decorator: &str| format!("from ._d import swap as _s, inject as _i\n{decorator}\ndef f(x): ...");
    table(
        INIT,
        &[("pkg/_d.py", helpers)],
        &[
            (&with("@_s"), &with(""), "api-alias-removed pkg.f"),
            (&with("@ParamAliasDecorator({'x': ['input']})"), &with("@_s"), ""),
            (&with(""), &with("@_i"), "api-signature-unverified pkg.f"),
            (&with(""), &with("@functools.cache"), ""),
            (
                "import click\n@click.command()\ndef main(a): ...",
                "import click\n@click.command()\ndef main(b): ...",
                "",
            ),
        ],
    );
    let trees =
        Trees::new(&[], &[(INIT, "def f(old): ...")], &[(INIT, "@renamed(old='new')\ndef f(new): ...")]);
    assert_eq!(
        trees.with_settings("alias-decorators: { renamed: alias-to-real }").found(),
        "api-param-widened pkg.f"
    );
}

#[test]
fn stubs_describe_what_source_does_not() {
    table(
        "pkg/_native.pyi",
        &[(INIT, "from ._native import f")],
        &[
            ("def f(a, b): ...", "def f(a): ...", "api-param-removed pkg.f"),
            (
                "@overload\ndef f(a): ...\n@overload\ndef f(a, b): ...",
                "def f(a, b=...): ...",
                "api-overloads-changed pkg.f",
            ),
            (
                "@overload\ndef f(a): ...\n@overload\ndef f(a, b): ...",
                "def f(a): ...",
                "api-overloads-changed pkg.f, api-signature-unverified pkg.f",
            ),
        ],
    );
    let lazy = [
        (INIT, "__getattr__, __dir__, __all__ = lazy.attach_stub(__name__, __file__)"),
        ("pkg/__init__.pyi", "from ._a import f as f"),
    ];
    table("pkg/_a.py", &lazy, &[("def f(a): ...", "def f(): ...", "api-param-removed pkg.f")]);
}

#[test]
fn one_change_under_many_names_is_one_finding_with_a_call_that_worked() {
    let shared =
        [(INIT, "from .linalg import chol\ncholesky = chol"), ("pkg/more.py", "from . import chol as chol")];
    let trees = Trees::new(
        &shared,
        &[("pkg/linalg.py", "def chol(x, upper=False): ...")],
        &[("pkg/linalg.py", "\ndef chol(x, is_upper=False): ...")],
    );
    let [finding] = &trees.findings()[..] else { panic!("not one finding") };
    assert_eq!(finding.names, ["pkg.chol", "pkg.cholesky", "pkg.linalg.chol", "pkg.more.chol"]);
    assert_eq!(finding.witness.as_deref(), Some("pkg.chol(x, upper=...)"));
    assert_eq!((finding.place.span.line, finding.place.span.column, finding.place.span.width), (2, 13, 8));
    assert_eq!(finding.place.snippet.as_deref(), Some("def chol(x, is_upper=False): ..."));
}

#[test]
fn what_cannot_be_read_is_unverified_once() {
    let deep = format!("x = {}1", "1+".repeat(30_000));
    let nested = format!("x = {}", "(".repeat(1_000_000));
    let rows = ["-> other.py", "def f(:", &deep, &nested]
        .map(|text| ("def f(a): ...", text, "api-file-unverified pkg/_a.py"));
    table("pkg/_a.py", &[(INIT, "from ._a import *\nfrom ._a import f as g")], &rows);
    table(
        INIT,
        &[("pkg/_bad.py", "def f(:")],
        &[(
            "def f(a): ...",
            "from ._bad import f",
            "api-file-unverified pkg/_bad.py, api-signature-unverified pkg.f",
        )],
    );
}

#[test]
fn constants_that_double_each_other_end() {
    let doubling: String = (1..80).map(|n| format!("_c{n} = (_c{0}, _c{0})\n", n - 1)).collect();
    let module = |more: &str| format!("_c0 = 1\n{doubling}def f(a=_c79{more}): ...");
    table(
        INIT,
        &[],
        &[(&module(""), &module(", b=1"), "api-file-unverified pkg/__init__.py, api-param-added pkg.f")],
    );
}

#[test]
fn a_change_behind_a_chain_that_is_too_long_is_unverified() {
    let chain = |length: usize, step: &str, end: &str| {
        let steps: String = (0..length).map(|n| format!("_a{} = _a{n}{step}\n", n + 1)).collect();
        format!("{steps}{}", end.replace("LAST", &format!("_a{length}")))
    };
    for (old, new, step, end, limit, found) in [
        ("def _a0(x): ...", "def _a0(y): ...", "", "f = LAST", 60, "api-param-renamed pkg.f"),
        ("_a0 = 1", "_a0 = 2", " + 1", "def f(x=LAST): ...", 1990, "api-default-changed pkg.f"),
    ] {
        for (length, found) in [(limit, found), (limit + 20, "api-file-unverified pkg/__init__.py")] {
            let rest = chain(length, step, end);
            table(INIT, &[], &[(&format!("{old}\n{rest}"), &format!("{new}\n{rest}"), found)]);
        }
    }
}

#[test]
fn constants_in_a_circle_are_past_no_limit() {
    let other = [("pkg/_other.py", "from . import _A\n_B = _A + 1")];
    let module = |more: &str| format!("from ._other import _B\n_A = _B + 1\ndef f(a=_A{more}): ...");
    table(INIT, &other, &[(&module(""), &module(", b=1"), "api-param-added pkg.f")]);
}

#[test]
fn a_name_that_leaves_the_known_part_of_all_is_unverified() {
    let module = |names: &str, more: &str| {
        format!("import ext\n__all__ = [{names}] + ext.__all__\ndef f(): ...\n{more}")
    };
    let both = module("'f', 'g'", "def g(): ...");
    table(
        INIT,
        &[],
        &[
            (&both, &module("'f'", "def g(): ..."), "api-exports-unverified pkg"),
            (&both, &module("'f'", ""), "api-removed pkg.g"),
            (&both, &module("'g', 'f'", "def g(): ..."), ""),
            (&module("'f'", "def g(): ..."), &both, ""),
        ],
    );
}

#[test]
fn defaults_that_depend_on_the_platform_or_on_private_names() {
    let with = |other: u8| format!("_K = 1\nif os.name == 'nt':\n    _K = {other}\ndef f(a=_K): ...");
    table(
        INIT,
        &[],
        &[
            (&with(2), &with(3), "api-default-changed pkg.f"),
            ("def f(a={1, 2}, b=lambda x: x): ...", "def f(a={2, 1}, b=lambda y: y): ...", ""),
            ("class _A: ...\ndef f(a=_A()): ...", "class _B: ...\ndef f(a=_B()): ...", ""),
            (
                "def _g(): ...\ndef f(a=_g): ...",
                "def _h(): ...\ndef f(a=_h): ...",
                "api-param-unverified pkg.f",
            ),
        ],
    );
}

#[test]
fn classes_that_are_made_or_changed_outside_their_body() {
    let data = |options: &str| format!("@dataclass({options})\nclass A:\n    a: int");
    table(
        INIT,
        &[],
        &[
            ("E = Enum('E', 'A B')", "E = Enum('E', ['A'])", "api-removed pkg.E.B"),
            ("E = Enum('E', 'A')", "E = Enum('E', {'A': 2})", "api-enum-value-changed pkg.E.A"),
            ("class A:\n    def m(self, a): ...", "class A: ...\ndef _m(self, a): ...\nA.m = _m", ""),
            (
                "class A: ...\ndef _m(self, a): ...\nA.m = _m",
                "class A: ...\ndef _m(self): ...\nA.m = _m",
                "api-param-removed pkg.A.m",
            ),
            (&data(""), &data("frozen=True"), "api-setter-removed pkg.A.a"),
            (
                "from one import B\nclass A(B):\n    def __init__(self): ...",
                "from two import B\nclass A(B):\n    def __init__(self): ...",
                "api-signature-unverified pkg.A",
            ),
            ("@contextmanager\ndef f(): yield", "def f(): yield", "api-signature-unverified pkg.f"),
            (
                "__all__ = ['f']\nfrom one import *",
                "__all__ = ['f']\nfrom two import *",
                "api-signature-unverified pkg.f",
            ),
        ],
    );
    assert!(
        Trees::new(&[], &[(INIT, &data("order=True"))], &[(INIT, &data(""))])
            .found()
            .contains("api-removed pkg.A.__ge__")
    );
}

#[test]
fn what_getattr_imports_is_followed() {
    let by_statement = "__all__ = ['f']\ndef __getattr__(name):\n    if name == 'f':\n        from ._a import f\n        return f";
    let by_table = "_LAZY = {'f': '._a'}\ndef __getattr__(name):\n    return getattr(import_module(_LAZY[name], __name__), name)";
    for init in [by_statement, by_table] {
        table("pkg/_a.py", &[(INIT, init)], &[("def f(a): ...", "def f(): ...", "api-param-removed pkg.f")]);
    }
}

#[test]
fn what_a_package_imports_from_elsewhere_for_its_own_use_is_not_public() {
    table(
        "pkg/sub/__init__.py",
        &[(INIT, ""), ("pkg/util.py", "def g(): ...")],
        &[
            ("from pkg.util import g\ndef f(): g()", "def f(): ...", ""),
            ("from pkg.util import g\ndef f(): ...", "def f(): ...", "api-removed pkg.sub.g"),
        ],
    );
}

#[test]
fn a_name_behind_too_many_aliases_is_unverified() {
    let chain: String = (0..100).map(|n| format!("_a{} = _a{n}\n", n + 1)).collect();
    table(
        INIT,
        &[],
        &[(
            "def f(): ...",
            &format!("def _a0(): ...\n{chain}f = _a100"),
            "api-file-unverified pkg/__init__.py, api-signature-unverified pkg.f",
        )],
    );
}

#[test]
fn losing_the_hash_is_a_break() {
    let (equal, hash) = ("class A:\n    def __eq__(self, other): ...\n", "    def __hash__(self): ...");
    let added = "api-added pkg.A.__eq__";
    table(
        INIT,
        &[],
        &[
            ("class A: ...", equal, "api-added pkg.A.__eq__, api-hash-removed pkg.A"),
            ("class A: ...", "class A:\n    __hash__ = None", "api-hash-removed pkg.A"),
            (&format!("{equal}{hash}"), equal, "api-hash-removed pkg.A"),
            ("class A: ...", &format!("{equal}{hash}"), added),
            ("class A: ...", &format!("{equal}    __hash__ = object.__hash__"), added),
            (equal, "class A: ...", "api-removed pkg.A.__eq__"),
            ("class A(dict): ...", &equal.replace("A:", "A(dict):"), added),
            ("class A: ...", &format!("@freeze\n{equal}"), added),
            (
                "class A: ...",
                &format!("@total_ordering\n{equal}"),
                "api-added pkg.A.__eq__, api-added pkg.A.__ge__, api-hash-removed pkg.A",
            ),
            ("class A: ...", "class A:\n    if TYPE_CHECKING:\n        def __eq__(self, other): ...", added),
            ("class A: ...", "@dataclass\nclass A: ...", "api-added pkg.A.__eq__, api-hash-removed pkg.A"),
            ("@dataclass(frozen=True)\nclass A: ...", "@dataclass\nclass A: ...", "api-hash-removed pkg.A"),
            ("@attrs.frozen\nclass A: ...", "@attrs.define\nclass A: ...", "api-hash-removed pkg.A"),
            ("class A: ...", "@dataclass(eq=False)\nclass A: ...", ""),
            ("class A: ...", "@dataclass(unsafe_hash=True)\nclass A: ...", added),
            ("class A: ...", "@dataclass(**OPTIONS)\nclass A: ...", added),
            ("class A: ...", "@attr.s(hash=False)\nclass A: ...", added),
        ],
    );
}

#[test]
fn an_instance_makes_the_members_of_a_private_class_public() {
    let class = |body: &str| format!("class Client:\n    {body}");
    let (get, call) = (class("def get(self, key): ..."), class("def __call__(self, a): ..."));
    let init = "from . import _impl\n__all__ = ['client']\nclient = _impl.Client()";
    table(
        "pkg/_impl.py",
        &[(INIT, init)],
        &[
            (&get, &class("def get(self, name): ..."), "api-param-renamed pkg.client.get"),
            (&get, &class("def _get(self, key): ..."), "api-removed pkg.client.get"),
            (&get, &format!("{get}\n    def __init__(self, size=1): ..."), ""),
            (&call, &class("def __call__(self): ..."), "api-param-removed pkg.client.__call__"),
        ],
    );
    let renamed =
        Trees::new(&[(INIT, init)], &[("pkg/_impl.py", &get)], &[("pkg/_impl.py", &get.replace("key", "k"))]);
    assert_eq!(renamed.findings()[0].witness.as_deref(), Some("pkg.client.get(key=...)"));

    let public = |class: &str| format!("{class}\nclient = Client()");
    let trees = Trees::new(&[], &[(INIT, &public(&get))], &[(INIT, &public(&class("pass")))]);
    assert_eq!(trees.findings()[0].names, ["pkg.Client.get"]);
}
