//! When two definitions, two defaults or two bases are the same, and when a name stops being known.

use super::{Trees, table};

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
            (
                "def f(a): ...\ndef g(): ...",
                "from ._m import f\ndef g(): ...",
                "api-no-longer-public pkg.m.f",
            ),
            ("def f(a): ...", "from ._m import f as f", ""),
            ("from json import dumps as dumps", "from json import dumps", ""),
        ],
    );
}

#[test]
fn branches_are_compared_with_their_own_predecessors() {
    let two = |test: &str, first: &str, second: &str| {
        format!("import os, sys\nif {test}:\n    def f({first}): ...\nelse:\n    def f({second}): ...")
    };
    let (windows, posix) = ("sys.platform == 'win32'", "sys.platform != 'win32'");
    let (set, unset) = ("os.getenv('A')", "not os.getenv('A')");
    let only_if = |test: &str| format!("import os\nif {test}:\n    def f(a): ...");
    let optional = "try:\n    from relay import Hub as Hub\nexcept ImportError:\n    Hub = None";
    table(
        INIT,
        &[],
        &[
            (&two(windows, "a", "b"), &two(posix, "b", "a"), ""),
            (&two(set, "a", "b"), &two(unset, "b", "a"), ""),
            (&two(windows, "a", "b"), &two(windows, "c", "b"), "api-param-renamed pkg.f"),
            (&two(windows, "a", "b"), "def f(b): ...", "api-param-renamed pkg.f"),
            (&two(set, "a", "b"), "def f(a): ...", "api-param-renamed pkg.f"),
            ("def f(a): ...", &two(set, "a", "b"), "api-param-renamed pkg.f"),
            ("def f(a): ...", &two(set, "a", "a"), ""),
            ("def f(a): ...", &only_if(set), "api-presence-unverified pkg.f"),
            (&only_if(set), &only_if(unset), "api-presence-unverified pkg.f"),
            (&only_if(set), "def f(a): ...", ""),
            ("from relay import Hub as Hub", optional, ""),
            (optional, "from relay import Hub as Hub", ""),
        ],
    );
}

#[test]
fn a_base_is_what_its_public_names_stand_for() {
    let classes = "class Old(Exception): ...\nclass New(Exception): ...\nclass Lost(Old): ...";
    table(
        INIT,
        &[("pkg/_errors.py", classes)],
        &[
            (
                "from ._errors import Old as Error, Lost",
                "from ._errors import New as Error, Lost",
                "api-base-removed pkg.Lost",
            ),
            (
                "from ._errors import Old as Error\nclass Late(Error): ...",
                "from ._errors import New as Error\nclass Late(Error): ...",
                "",
            ),
        ],
    );
}

#[test]
fn what_only_looks_the_same_is_told_apart() {
    let client = "class _Client:\n    def get(self): ...\n";
    let cast = "def cast(kind, value):\n    return kind(value)\n";
    table(
        INIT,
        &[],
        &[
            (
                &format!("{client}client = _Client()"),
                &format!("{client}client = None"),
                "api-signature-unverified pkg.client",
            ),
            (
                &format!("{cast}def f(a=cast(int, 1)): ..."),
                &format!("{cast}def f(a=cast(str, 1)): ..."),
                "api-default-changed pkg.f",
            ),
            ("def f(a=1): ...", "from typing import cast\ndef f(a=cast(int, 1)): ...", ""),
        ],
    );
}

#[test]
fn a_private_file_that_is_not_python_matters_only_if_something_imports_it() {
    let (template, edited) = ("def {{ name }}(a): ...", "def {{ name }}(a, b): ...");
    table("pkg/_templates/app.py", &[(INIT, "")], &[(template, edited, "")]);
    let found = "api-file-unverified pkg/_util.py";
    for import in ["from ._util import helper as _helper", "import pkg._util", "from . import _util"] {
        table("pkg/_util.py", &[(INIT, import)], &[("def helper(): ...", template, found)]);
    }
}

#[test]
fn two_branches_that_lead_to_one_definition_both_find_it() {
    let init = "import os\nif os.getenv('A'):\n    from ._slow import f as _slow\n    f = _slow\nelse:\n    try:\n        \
        from ._fast import f as _fast\n        f = _fast\n    except ImportError:\n        from ._slow import f as _slow\n        f = _slow";
    table("pkg/_slow.py", &[(INIT, init)], &[("def f(a): ...", "def f(b): ...", "api-param-renamed pkg.f")]);
    let slow = (INIT, init);
    let fast = [("pkg/_fast.py", "def f(a): ...")];
    assert_eq!(Trees::new(&[slow, ("pkg/_slow.py", "def f(a): ...")], &fast, &[]).found(), "");
}
