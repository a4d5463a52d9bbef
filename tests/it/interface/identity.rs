//! When two definitions, two defaults or two bases are the same, and when a name stops being known.

use super::table;

const INIT: &str = "pkg/__init__.py";

#[test]
fn a_definition_is_itself_wherever_it_moves() {
    let shared = [("pkg/_a.py", "def act(x): ...\nclass Base: ..."), ("pkg/_b.py", "def act(x): ...")];
    table(
        INIT,
        &shared,
        &[
            ("def act(x): ...\ndef f(a=act): ...", "from ._a import act\ndef f(a=act): ...", ""),
            ("class Base: ...\nclass C(Base): ...", "from ._a import Base\nclass C(Base): ...", ""),
            (
                "from . import _a, _b\ndef f(a=_a.act): ...",
                "from . import _a, _b\ndef f(a=_b.act): ...",
                "api-default-changed pkg.f",
            ),
            (
                "def f(a=[0 for _ in b'a']): ...",
                "def f(a=[0 for _ in b'ab']): ...",
                "api-default-changed pkg.f",
            ),
            ("class E(IOError): ...", "class E(FileNotFoundError): ...", ""),
            ("class E(FileNotFoundError): ...", "class E(OSError): ...", "api-base-removed pkg.E"),
            ("from typing import Dict\nclass D(Dict): ...", "class D(dict): ...", ""),
        ],
    );
}

#[test]
fn a_decorator_is_known_by_what_it_is() {
    let own = "def lazy(f):\n    return property(f)\nclass C:\n    @lazy\n    def size(self): ...";
    table(
        INIT,
        &[],
        &[
            (own, &own.replace("@lazy", "@property"), ""),
            (
                "from builtins import property as p\nclass C:\n    @p\n    def size(self): ...",
                "class C:\n    def size(self): ...",
                "api-kind-changed pkg.C.size",
            ),
            (
                "from lib import needs_property\nclass C:\n    @needs_property\n    def m(self, a=1): ...",
                "from lib import needs_property\nclass C:\n    @needs_property\n    def m(self, b=1): ...",
                "api-param-renamed pkg.C.m",
            ),
        ],
    );
}

#[test]
fn a_name_that_becomes_unknown_is_not_silent() {
    table(
        INIT,
        &[],
        &[
            (
                "__all__ = ['LIMIT']\nLIMIT = 1",
                "__all__ = ['LIMIT']\nfrom ._gone import LIMIT",
                "api-signature-unverified pkg.LIMIT",
            ),
            ("name = 'a'", "import os\nname = os.__name__", ""),
            ("from os import *\nLIMIT = 1", "from os import *", "api-signature-unverified pkg.LIMIT"),
            ("__all__ = ['LIMIT']\nLIMIT = 1", "__all__ = ['LIMIT']\nfrom sizes import LIMIT", ""),
        ],
    );
}

#[test]
fn a_definition_that_some_environments_lose_is_a_break() {
    let under = |test: &str| format!("import os, sys\n_WIN = os.name == 'nt'\nif {test}:\n    def f(): ...");
    let (always, lost) = ("def f(): ...", "api-made-conditional pkg.f");
    let method = "import sys\nclass C:\n    if sys.platform == 'linux':\n        def m(self): ...";
    table(
        INIT,
        &[("pyproject.toml", "[project]\nname = 'pkg'\nrequires-python = '>=3.9'")],
        &[
            (always, &under("sys.platform.startswith('linux')"), lost),
            (always, &under("not _WIN"), lost),
            (always, &under("sys.version_info >= (3, 10)"), lost),
            (always, &under("sys.version_info >= (3, 9)"), ""),
            (always, &format!("{}\nelse:\n    def f(): ...", under("_WIN")), ""),
            (&under("_WIN"), always, ""),
            (&under("_WIN"), &under("sys.platform == 'win32'"), ""),
            ("class C:\n    def m(self): ...", method, "api-made-conditional pkg.C.m"),
        ],
    );
}

#[test]
fn leaving_the_exports_needs_approval_unless_the_object_is_another_packages() {
    table(
        "pkg/m.py",
        &[(INIT, ""), ("pkg/_m.py", "def f(a): ...")],
        &[
            ("def f(a): ...", "from ._m import f", "api-no-longer-public pkg.m.f"),
            ("def f(a): ...", "from ._m import f as f", ""),
            ("from json import dumps as dumps", "from json import dumps", ""),
        ],
    );
}
