//! Names that a module serves on demand, and what importing a package does.

use super::{Trees, table};

const INIT: &str = "pkg/__init__.py";
const IO: (&str, &str) = ("pkg/_io.py", "def load(path): ...\ndef save(path): ...");

/// Each form serves `load` and, with `ROW` filled in, `save`.
#[test]
fn each_spelling_of_a_getter_is_read() {
    let forms = [
        (
            "'save': '._io'",
            "import importlib\n_LAZY = {'load': '._io', ROW}\ndef __getattr__(name):\n    if name not in _LAZY:\n        raise AttributeError(name)\n    value = getattr(importlib.import_module(_LAZY[name], __name__), name)\n    globals()[name] = value\n    return value",
        ),
        (
            "'save': _io.save",
            "from . import _io\ndef __getattr__(name):\n    old = {'load': _io.load, ROW}\n    try:\n        return old[name]\n    except KeyError:\n        raise AttributeError(name)",
        ),
        (
            "'save': ('_io', 'save')",
            "from importlib import import_module\n_T = {'load': ('_io', 'load'), ROW}\ndef __getattr__(name):\n    if (row := _T.get(name)) is None:\n        raise AttributeError(name)\n    module, real = row\n    return getattr(import_module(f'{__name__}.{module}'), real)",
        ),
        (
            "'save'",
            "import importlib\n_T = {'_io': ['load', ROW]}\ndef __getattr__(name):\n    for module, names in _T.items():\n        if name in names:\n            return getattr(importlib.import_module('.' + module, __package__), name)\n    raise AttributeError(name)",
        ),
        (
            "| 'save'",
            "def __getattr__(name):\n    match name:\n        case 'load' ROW:\n            from ._io import load\n            return load\n    raise AttributeError(name)",
        ),
        (
            "and name != 'save'",
            "def __getattr__(name):\n    if name != 'load' ROW:\n        raise AttributeError(name)\n    from ._io import load\n    return load",
        ),
        (
            "_T['save'] = 1",
            "_T = {}\n_T.update({'load': 1})\nROW\ndef __getattr__(name):\n    if name in _T:\n        return _T[name]\n    raise AttributeError(name)",
        ),
        (
            "save = 2",
            "import enum\nclass _Old(enum.Enum):\n    load = 1\n    ROW\ndef __getattr__(name):\n    for kind in [_Old]:\n        if name in kind.__members__:\n            return kind[name]\n    raise AttributeError(name)",
        ),
    ];
    for (row, form) in forms {
        let (with, without) = (form.replace("ROW", row), form.replace("ROW", ""));
        table(
            INIT,
            &[IO],
            &[(&with, &without, "api-removed pkg.save"), (&without, &with, "api-added pkg.save")],
        );
    }
}

#[test]
fn a_served_name_is_compared_with_what_it_stands_for() {
    let init = "import importlib\n_T = {'read': 'load'}\ndef __getattr__(name):\n    if name in _T:\n        return getattr(importlib.import_module('pkg._io'), _T[name])\n    raise AttributeError(name)";
    table(IO.0, &[(INIT, init)], &[(IO.1, "def load(file): ...", "api-param-renamed pkg.read")]);
    let all = "from . import _io\ndef __getattr__(name):\n    return getattr(_io, name)";
    table(IO.0, &[(INIT, all)], &[(IO.1, "def load(path): ...", "api-signature-unverified pkg.save")]);
}

#[test]
fn becoming_lazy_breaks_nothing() {
    let eager = "from ._io import load, save";
    let loader = "import lazy_loader\n__getattr__, __dir__, __all__ = lazy_loader.attach(__name__, submod_attrs={'_io': ['load', ROW]})";
    let found = |head: &[(&str, &str)]| Trees::new(&[IO], &[(INIT, eager)], head).found();
    assert_eq!(found(&[(INIT, &loader.replace("ROW", "'save'"))]), "");
    assert_eq!(found(&[(INIT, &loader.replace("ROW", ""))]), "api-removed pkg.save");
    let by_stub =
        "import lazy_loader\n__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)";
    assert_eq!(found(&[(INIT, by_stub), ("pkg/__init__.pyi", eager)]), "");
}

#[test]
fn a_getter_that_cannot_be_read_is_unverified_when_it_changes() {
    let lazy = |names: &str| {
        format!(
            "import sys\nfrom other import Lazy\n_NAMES = {{'_io': [{names}]}}\nsys.modules[__name__] = Lazy(__name__, _NAMES)"
        )
    };
    let by_prefix = |prefix: &str| {
        format!(
            "def __getattr__(name):\n    if name.startswith('{prefix}'):\n        return 1\n    raise AttributeError(name)"
        )
    };
    let unverified = "api-exports-unverified pkg";
    table(
        INIT,
        &[IO],
        &[
            (&lazy("'load', 'save'"), &lazy("'load'"), unverified),
            (&lazy("'load'"), &lazy("'load', 'save'"), ""),
            (&by_prefix("A_"), &by_prefix("B_"), unverified),
            (&by_prefix("A_"), "", unverified),
            ("", &by_prefix("A_"), ""),
        ],
    );
}

#[test]
fn a_stub_does_not_hide_that_a_name_is_gone() {
    let stub = ("pkg/__init__.pyi", "params: dict");
    let (closed, open) =
        ("def __getattr__(name):\n    raise AttributeError(name)", "from other import __getattr__");
    table(
        INIT,
        &[stub],
        &[
            (&format!("params = {{}}\n{closed}"), closed, "api-removed pkg.params"),
            (
                &format!("params = {{}}\n{open}"),
                open,
                "api-presence-unverified pkg.params, api-return-retyped pkg.params",
            ),
        ],
    );
}

#[test]
fn the_version_and_served_names_count_outside_all() {
    let served = "__all__ = []\ndef __getattr__(name):\n    if name == 'old':\n        return 1\n    raise AttributeError(name)";
    table(
        INIT,
        &[],
        &[
            ("__all__ = []\n__version__ = '1'", "__all__ = []", "api-removed pkg.__version__"),
            ("__version__ = '1'", "from ._version import __version__", ""),
            ("__version__ = '1'", "__version__ = '2'", ""),
            (served, "__all__ = []", "api-removed pkg.old"),
            ("__all__ = ['old']\nold = 1", served, "api-removed pkg.old"),
        ],
    );
    table(
        "pkg/user.py",
        &[(INIT, "__version__ = '1'")],
        &[("from . import __version__\ndef f(): ...", "def f(): ...", "")],
    );
}

#[test]
fn a_module_that_only_imports_passes_its_names_on() {
    table(
        "pkg/api.py",
        &[(INIT, ""), IO],
        &[
            ("from ._io import load, save", "from ._io import load", "api-removed pkg.api.save"),
            ("def load(path): ...", "from ._io import load", ""),
            ("from ._io import save  # noqa: F401\ndef f(): ...", "def f(): ...", "api-removed pkg.api.save"),
            ("from ._io import (  # noqa: F401\n  save,\n)\ndef f(): save()", "def f(): ...", ""),
            ("from ._io import save\ndef f(): ...", "def f(): ...", ""),
            ("from ._io import save\nsave('x')", "", ""),
        ],
    );
}

#[test]
fn a_submodule_that_the_package_no_longer_loads_is_a_break() {
    let shared = [
        ("pkg/disk.py", "def wipe(): ..."),
        ("pkg/net.py", "def ping(): ..."),
        ("pkg/_uses.py", "import pkg.disk"),
    ];
    let lost = "api-submodule-unloaded pkg.disk";
    let getter = "import importlib\ndef __getattr__(name):\n    if name in ['disk']:\n        return importlib.import_module('.' + name, __name__)\n    raise AttributeError(name)";
    table(
        INIT,
        &shared,
        &[
            ("import pkg.disk", "import pkg.net", lost),
            ("from . import _uses", "", lost),
            (
                "from . import disk",
                "from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    from . import disk",
                lost,
            ),
            ("from . import disk", "from . import _uses", ""),
            ("from . import disk", getter, ""),
            (
                "from . import disk",
                "import importlib\nfor _name in ['disk']:\n    importlib.import_module(f'.{_name}', __name__)",
                "",
            ),
        ],
    );
}

#[test]
fn a_module_that_needs_a_lost_name_cannot_be_imported() {
    let (text, fails) = ("pkg/_text.py", "api-import-fails pkg.report");
    let with = |report: &str, wanted: &str| {
        let rows = [("def clean(): ...\nclass Base: ...", "def tidy(): ...", wanted)];
        table(text, &[(INIT, ""), ("pkg/report.py", &format!("{report}\ndef render(): ..."))], &rows);
    };
    with("from ._text import clean", fails);
    with("from . import _text\n_x = _text.clean()", fails);
    with("try:\n    from ._text import clean\nexcept ImportError:\n    pass", "");
    with("from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    from ._text import Base", "");
    table(
        INIT,
        &[(text, "def clean(): ...")],
        &[
            ("from ._text import clean as _c\n_x = _c()", "_x = _c()", "api-import-fails pkg"),
            ("", "from ._text import claen as _c", "api-import-fails pkg"),
            ("", "from . import _built", ""),
            ("T = TypeVar('T')\nclass _Box(list[T]): ...", "class _Box[T](list[T]):\n    item = list[T]", ""),
            ("from builtins import str\n_x = str()", "_x = str()", ""),
        ],
    );
}

#[test]
fn a_getter_that_builds_the_name_it_looks_up_leaves_a_doubt() {
    let getter = "def __getattr__(name):\n    if f'_old_{name}' in globals():\n        return globals()[f'_old_{name}']\n    raise AttributeError(name)";
    table(
        INIT,
        &[],
        &[(&format!("def _old_save(): ...\n{getter}"), getter, "api-signature-unverified pkg.save")],
    );
}
