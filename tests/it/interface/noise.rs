//! Changes that break no caller, each beside the near miss that does.

use super::{Trees, table};

const INIT: &str = "pkg/__init__.py";

#[test]
fn a_sentinel_that_the_body_turns_back_is_no_change() {
    let with = |body: &str| format!("_UNSET = object()\ndef f(size=None):\n    {body}");
    let (old, changed) = ("def f(size=3): ...", "api-default-made-none pkg.f");
    let method = |default: &str, body: &str| {
        format!("class C:\n    def __init__(self, size={default}):\n        {body}")
    };
    table(
        INIT,
        &[],
        &[
            (old, &with("if size is None:\n        size = 3"), ""),
            (old, &with("size = size or 3"), ""),
            (old, &with("size = 3 if size is None else size"), ""),
            (old, &with("size = size if size is not None else 3"), ""),
            (old, &with("if size is _UNSET:\n        size = 3").replace("size=None", "size=_UNSET"), ""),
            (&with("size = size or 3"), old, ""),
            (&method("3", "self.size = size"), &method("None", "self.size = size or 3"), ""),
            (
                &method("3", "self.size = size"),
                &method(
                    "None",
                    "if size is None:\n            self.size = 3\n        else:\n            self.size = size",
                ),
                "",
            ),
            (&with("size = size or 3"), &with("size = size or 4"), "api-default-changed pkg.f"),
            (&with("size = size or int()"), &with("size = size or 4"), ""),
            (&with("size = size or []"), "def f(size=[]): ...", "api-default-changed pkg.f"),
            (old, &format!("_N = 3\n{}", with("_N = 10\n    size = size or _N")), changed),
            (old, &with("if size is None:\n        size = 4"), changed),
            (old, &with("if size is _UNSET:\n        size = 3"), changed),
            (old, &with("print(size)\n    size = size or 3"), changed),
            (old, &with("other = size or 3\n    return size"), changed),
            (old, &with("if size is None:\n        print()\n        size = 3"), changed),
            (
                "def f(a=object()): ...",
                "from typing_extensions import Sentinel\ndef f(a=Sentinel('a')): ...",
                "",
            ),
        ],
    );
}

#[test]
fn a_call_that_never_worked_cannot_break() {
    let method = |params: &str, body: &str| format!("class C:\n    def m(self, {params}):\n        {body}");
    let sealed = |params: &str| {
        let meta = "class _Sealed(type):\n    def __call__(cls, *args):\n        raise TypeError\n";
        format!("{meta}class C(metaclass=_Sealed):\n    def __init__(self, {params}): ...")
    };
    let dispatched = |params: &str| {
        let registered = format!("@f.register(int)\ndef _({params}): ...");
        format!(
            "import functools\n@functools.singledispatch\ndef f({params}):\n    raise NotImplementedError\n{registered}"
        )
    };
    let abort = [(INIT, "def abort(code, text):\n    raise SystemExit(code, text)")];
    let quiet = [(INIT, "def abort(code):\n    print()\n    raise SystemExit(code)")];
    assert_eq!(Trees::new(&[], &abort, &quiet).found(), "api-param-removed pkg.abort");
    let raises = "message = 'no'\n        raise NotImplementedError(message)";
    table(
        INIT,
        &[],
        &[
            (&method("a", raises), &method("b", "pass"), ""),
            (&method("a", "pass"), &method("a", raises), "api-now-raises pkg.C.m"),
            (&sealed("a"), &sealed("a, b"), ""),
            (
                &dispatched("a, b"),
                &dispatched("a").replace("raise NotImplementedError", "pass"),
                "api-param-removed pkg.f",
            ),
            (
                &method("a", "if a is None:\n            raise TypeError"),
                &method("b", "pass"),
                "api-param-renamed pkg.C.m",
            ),
        ],
    );
}

#[test]
fn a_hook_that_only_raises_is_compared() {
    let hook =
        |params: &str| format!("class C:\n    def m(self, {params}):\n        raise NotImplementedError");
    let trees = Trees::new(&[], &[(INIT, &hook("a"))], &[(INIT, &hook("a, b"))]);
    assert_eq!(trees.found(), "api-param-added-required pkg.C.m");
}

#[test]
fn the_parameters_of_a_command_are_not_its_interface() {
    let shared = [
        (INIT, ""),
        ("pkg/_make.py", "import typer\ndef make():\n    return typer.Typer()"),
        ("pkg/_app.py", "from ._make import make\napp = make()"),
        ("pkg/_main.py", "from ._app import app\nfrom .cli import pour\napp.command('pour')(pour)"),
        ("pkg/_bot.py", "class Bot:\n    def command(self):\n        return lambda f: f\nbot = Bot()"),
    ];
    let file = |header: &str, params: &str| format!("{header}({params}): ...");
    let rows = [
        ("from ._app import app\n@app.command()\ndef brew", ""),
        ("import click\n@click.option('--a')\ndef brew", ""),
        ("def pour", ""),
        ("def brew", "api-param-added-required pkg.cli.brew"),
        ("from ._bot import bot\n@bot.command()\ndef brew", "api-param-added-required pkg.cli.brew"),
    ];
    for (header, found) in rows {
        table("pkg/cli.py", &shared, &[(&file(header, "a"), &file(header, "a, b"), found)]);
    }
}

#[test]
fn syntax_and_conventions_decide_how_arguments_are_passed() {
    let method = |header: &str| format!("class C:\n    def {header}: ...");
    table(
        INIT,
        &[],
        &[
            (&method("__exit__(self, *args)"), &method("__exit__(self, a, b, c)"), ""),
            (
                &method("__exit__(self, a, b, c)"),
                &method("__exit__(self, a, b)"),
                "api-param-removed pkg.C.__exit__",
            ),
            (&method("m(self, __a)"), &method("m(self, a, /)"), ""),
            (&method("m(self, __a)"), &method("m(self, __b)"), ""),
            ("def f(a=1, **k): ...", "def f(b=1, **k): ...", "api-param-renamed pkg.f"),
            ("async def f(a):\n    yield", "async def f(b):\n    yield", "api-param-renamed pkg.f"),
            ("def f(a, _cache=1): ...", "def f(a, b=2, _cache=1): ...", "api-param-added pkg.f"),
            ("def f() -> Awaitable[int]: ...", "async def f() -> int: ...", "api-return-retyped pkg.f"),
            (
                "def f() -> Union[Awaitable[int], int]: ...",
                "async def f() -> int: ...",
                "api-async-changed pkg.f, api-return-retyped pkg.f",
            ),
            ("def f(a): ...", "def f(__a): ...", "api-param-narrowed pkg.f"),
        ],
    );
}

#[test]
fn a_typed_dict_has_keys_and_no_members() {
    let keys =
        |keys: &str| format!("from typing import TypedDict\nclass D(TypedDict):\n    a: int\n    {keys}");
    table(
        INIT,
        &[],
        &[
            (&keys(""), &keys("b: int"), "api-key-required pkg.D"),
            (&keys("b: int"), &keys(""), "api-key-unverified pkg.D"),
            (&keys("b: int"), &keys("b: str"), "api-param-retyped pkg.D"),
        ],
    );
}

#[test]
fn stand_ins_loggers_and_branches_for_the_docs_are_no_interface() {
    let stand_in =
        "try:\n    from sys import is_finalizing\nexcept ImportError:\n    def is_finalizing(): ...";
    let on_windows =
        |more: &str| format!("import os, sys\nif sys.platform == 'win32'{more}:\n    def f(): ...");
    table(
        "pkg/util.py",
        &[(INIT, "")],
        &[
            (stand_in, "", ""),
            (&stand_in.replace("sys", "_speedups"), "", "api-removed pkg.util.is_finalizing"),
            (
                "import os\nif os.name == 'nt':\n    from win import f\nelse:\n    def f(): ...",
                "",
                "api-removed pkg.util.f",
            ),
            ("from logs import make_logger\nlogger = make_logger('a')", "", ""),
            ("from logs import child\nlog = child(__name__)", "", ""),
            (&on_windows(""), &on_windows(" or 'sphinx' in sys.modules"), ""),
            (&on_windows(""), &on_windows(" or os.getenv('A')"), ""),
            ("class E(Exception):\n    args = ()", "class E(Exception): ...", ""),
        ],
    );
}

#[test]
fn a_name_that_is_kept_for_old_callers_is_deprecated_and_not_gone() {
    let warn = "warnings.warn('old', DeprecationWarning)";
    let getter = |result: &str| {
        format!(
            "import warnings\ndef __getattr__(name):\n    if name == 'f':\n        {warn}\n        {result}\n    raise AttributeError(name)"
        )
    };
    let old = "from ._impl import f";
    table(
        INIT,
        &[("pkg/_impl.py", "def f(a): ...\ndef g(b): ...")],
        &[
            (old, &getter("from ._impl import f as new\n        return new"), "api-deprecated pkg.f"),
            (old, &getter("raise AttributeError('f is gone')"), "api-removed pkg.f"),
            (&getter("return 1"), "", "api-deprecated-removed pkg.f"),
            (
                old,
                "from old import deprecate_names\ndeprecate_names({'f': 'pkg._impl.f'})",
                "api-deprecated pkg.f",
            ),
            (
                old,
                &getter("from ._impl import g\n        return g"),
                "api-deprecated pkg.f, api-param-renamed pkg.f",
            ),
        ],
    );
}

#[test]
fn one_cause_is_one_finding() {
    let names = "from ._impl import a, b, C";
    let shared = [("pkg/_impl.py", "def a(): ...\ndef b(): ...\nclass C: ...")];
    table(
        INIT,
        &shared,
        &[(names, &format!("import os\nif os.getenv('A'):\n    {names}"), "api-presence-unverified pkg.C")],
    );
    let users = [
        (INIT, "from ._impl import *\nfrom ._impl import C"),
        (
            "pkg/more.py",
            "from ._impl import C as _C, a as _a\nclass D(_C): ...\nclass E(D): ...\ndef f(x=_a): ...",
        ),
    ];
    let whole =
        "def a(): ...\nclass Base: ...\nclass C(Base):\n    def __init__(self, x): ...\n    def m(self): ...";
    table(
        "pkg/_impl.py",
        &users,
        &[
            (whole, "def a(:", "api-file-unverified pkg/_impl.py"),
            ("def a(:", whole, "api-added pkg.Base, api-added pkg.a"),
        ],
    );
}

#[test]
fn values_are_shown_as_written_and_respelling_keeps_the_fingerprint() {
    let finding = |old: &str, new: &str| Trees::new(&[], &[(INIT, old)], &[(INIT, new)]).findings().remove(0);
    let found = finding("def f(a=0.0): ...", "def f(a=1e-3): ...");
    assert_eq!(found.message, "the default of `a` was `0.0` and is now `1e-3`");
    assert_eq!(
        [found.before.as_deref(), found.after.as_deref()],
        [Some("def f(a=0.0)"), Some("def f(a=1e-3)")]
    );
    assert_eq!(found.fingerprint(), finding("def f(a=0): ...", "def f(a=0.001): ...").fingerprint());

    let found = finding("_A = 1\ndef f(a=_A): ...", "_A = 2\ndef f(a=_A): ...");
    assert_eq!(found.message, "the default of `a` was `_A` (`1`) and is now `_A` (`2`)");
    assert_eq!(found.after.as_deref(), Some("def f(a=2)"));

    let found =
        finding("import torch\nclass C(torch.nn.Module):\n    def __init__(self): ...", "class C: ...");
    assert_eq!(found.message, "it no longer derives from `torch.nn.Module`");
    let found = finding("def f(): ...\ndef g(): ...", "__all__ = ['f']\ndef f(): ...\ndef g(): ...");
    assert_eq!(found.witness.as_deref(), Some("from pkg import *; g"));
}
