//! Members that a class's body does not spell out, classes that callers cannot name, and what calls give back.

use super::{Trees, table};

const INIT: &str = "pkg/__init__.py";

#[test]
fn a_special_method_counts_if_callers_notice_its_loss() {
    let with = |method: &str| format!("class A:\n    def {method}: ...");
    for (method, wanted) in [
        ("__bool__(self)", "api-removed pkg.A.__bool__"),
        ("__rich_console__(self, console)", "api-removed pkg.A.__rich_console__"),
        ("__str__(self)", "api-removed pkg.A.__str__"),
        ("__repr__(self)", ""),
        ("__getstate__(self)", ""),
        ("__nonzero__(self)", ""),
    ] {
        table(INIT, &[], &[(&with(method), "class A: ...", wanted)]);
    }
    table(
        INIT,
        &[],
        &[
            (&with("__str__(self)"), &with("__repr__(self)"), ""),
            (&with("__iter__(self)"), "class A:\n    __iter__ = None", "api-removed pkg.A.__iter__"),
            (
                &with("__array__(self, dtype=None)"),
                &with("__array__(self, kind=None)"),
                "api-param-renamed pkg.A.__array__",
            ),
            (&with("__add__(self, other, name=None)"), &with("__add__(self, x)"), ""),
            ("@dataclass(frozen=True)\nclass A: ...", "class A: ...", "api-removed pkg.A.__eq__"),
            (
                &format!("{}\n    def __gt__(self, o): ...", with("__lt__(self, o)")),
                &format!("@total_ordering\n{}", with("__lt__(self, o)")),
                "api-added pkg.A.__ge__",
            ),
        ],
    );
}

/// Each form gives `A` the method `get` and, with `ROW` filled in, `put`.
#[test]
fn members_that_are_patched_on_count() {
    let forms = [
        (", 'put'", "class A: ...\nfor _n in ['get' ROW]:\n    setattr(A, _n, lambda self: 1)"),
        (", 'put'", "class A:\n    for _n in ['get' ROW]:\n        locals()[_n] = lambda self: 1"),
        (
            ", 'put'",
            "def _verbs(*names):\n    def add(cls):\n        for name in names:\n            setattr(cls, name, lambda self: 1)\n        return cls\n    return add\n@_verbs('get' ROW)\nclass A: ...",
        ),
        (
            "cls.put = get",
            "def _install(cls):\n    def get(self): ...\n    cls.get = get\n    ROW\nclass A: ...\n_install(A)",
        ),
        (
            "A.put = get",
            "class A: ...\ndef _install():\n    def get(self): ...\n    A.get = get\n    ROW\n_install()",
        ),
    ];
    for (row, form) in forms {
        table(INIT, &[], &[(&form.replace("ROW", row), &form.replace("ROW", ""), "api-removed pkg.A.put")]);
    }
    let shared = [(INIT, "from ._a import A\nfrom . import _more"), ("pkg/_a.py", "class A:\n    limit = 1")];
    let patch = |params: &str| {
        format!(
            "from ._a import A as _A\ndef _put(self, {params}): ...\nfor _n, _f in [('put', _put)]:\n    setattr(_A, _n, _f)"
        )
    };
    table(
        "pkg/_more.py",
        &shared,
        &[
            (&patch("a"), &patch("b"), "api-param-renamed pkg.A.put"),
            ("from ._a import A\nA.limit = 2", "", ""),
            ("from ._a import A\ndef _never_called():\n    A.put = len", "", ""),
        ],
    );
    let unloaded =
        Trees::new(&[shared[1], ("pkg/_more.py", &patch("a"))], &shared[..1], &[(INIT, "from ._a import A")]);
    assert_eq!(unloaded.found(), "api-presence-unverified pkg");
}

#[test]
fn methods_that_a_call_makes_have_their_parameters() {
    for form in [
        "class A:\n    def _send(self, verb, NAME=1): ...\n    post = functools.partialmethod(_send, 'POST')",
        "def _verb(verb):\n    def method(self, NAME=1): ...\n    return method\nclass A:\n    post = _verb('POST')",
    ] {
        let with = |name: &str| format!("import functools\n{}", form.replace("NAME", name));
        let written = "class A:\n    def post(self, body=1): ...";
        table(
            INIT,
            &[],
            &[(&with("body"), &with("data"), "api-param-renamed pkg.A.post"), (written, &with("body"), "")],
        );
    }
}

#[test]
fn a_constructor_s_helpers_set_attributes() {
    let direct = "class A:\n    def __init__(self):\n        self.size = 1";
    for form in [
        "class A:\n    def __init__(self):\n        self._reset()\n    def _reset(self):\n        self.NAME = 1",
        "def _set_up(it):\n    it.NAME = 1\nclass A:\n    def __init__(self):\n        _set_up(self)",
        "class A:\n    def __init__(self):\n        for name in ['NAME']:\n            setattr(self, name, 1)",
    ] {
        let (public, private) = (form.replace("NAME", "size"), form.replace("NAME", "_size"));
        table(INIT, &[], &[(&public, &private, "api-attribute-removed pkg.A.size"), (direct, &public, "")]);
    }
    let later = "class A:\n    def _run(self):\n        self.size = 1";
    table(INIT, &[], &[(later, "class A: ...", "")]);
}

#[test]
fn a_private_class_counts_where_it_is_handed_out() {
    let (old, new) = (
        "class Row:\n    def close(self): ...\n    def _own(self): ...",
        "class Row:\n    def __init__(self, a=1): ...",
    );
    for (init, wanted) in [
        ("def f():\n    return _rows.Row()", "api-removed pkg.f().close"),
        (
            "async def f() -> '_rows.Row | None':\n    return _make()\n_make = _rows.Row",
            "api-removed pkg.f().close",
        ),
        ("def f():\n    from ._rows import Row\n    yield Row()", "api-removed pkg.f().close"),
        (
            "class A:\n    def __init__(self):\n        self._row = _rows.Row()\n    @property\n    def row(self):\n        return self._row",
            "api-removed pkg.A.row.close",
        ),
        (
            "class _A:\n    def row(self):\n        return _rows.Row()\n    def again(self):\n        return _A()\ndef f():\n    return _A()",
            "api-removed pkg.f().row().close",
        ),
        ("def _f():\n    return _rows.Row()", ""),
        ("class A:\n    def __init__(self):\n        self._row = _rows.Row()", ""),
    ] {
        table(
            "pkg/_rows.py",
            &[(INIT, &format!("from . import _rows\n{init}"))],
            &[(old, new, wanted), (new, old, "")],
        );
    }
    let pair = |fields: &str| {
        format!(
            "from collections import namedtuple\n_R = namedtuple('R', '{fields}', defaults=[0, 0])\ndef f():\n    return _R()"
        )
    };
    table(
        INIT,
        &[],
        &[(&pair("a b"), &pair("a b c").replace("[0, 0]", "[0, 0, 0]"), "api-tuple-grew pkg.f()")],
    );
}

#[test]
fn another_kind_of_result_counts_where_both_are_evident() {
    let rows = [
        ("return [a]", "yield a", "api-kind-changed pkg.f"),
        ("yield a", "rows = []\n    rows.append(a)\n    return rows", "api-kind-changed pkg.f"),
        ("return other(a)", "yield a", "api-signature-unverified pkg.f"),
        ("return {}", "return [a]", "api-result-changed pkg.f"),
        ("return a, a", "return a, a, a", "api-result-changed pkg.f"),
        ("return 'a'", "print(a)", "api-result-changed pkg.f"),
        ("return (x for x in [a])", "yield a", ""),
        ("return other(a)", "yield from other(a)", ""),
        ("return [a]", "return other(a)", ""),
        ("return ('a', 'b')", "return ('a', 'b', 'c')", ""),
        ("return 1", "return 1.5", ""),
        ("print(a)", "return [a]", ""),
        ("return [a]", "def inner():\n        yield a\n    return list(inner())", ""),
    ];
    for (old, new, wanted) in rows {
        table(INIT, &[], &[(&format!("def f(a):\n    {old}"), &format!("def f(a):\n    {new}"), wanted)]);
    }
    let member = |header: &str, body: &str| format!("class A:\n    {header}:\n        {body}");
    let (size, exit) = ("@property\n    def size(self)", "def __exit__(self, *info)");
    table(
        INIT,
        &[],
        &[
            (
                &member(size, "return 1"),
                &member(size, "raise AttributeError('gone')"),
                "api-now-raises pkg.A.size",
            ),
            (
                &member("def fit(self)", "return self"),
                &member("def fit(self)", "print()"),
                "api-result-changed pkg.A.fit",
            ),
            (&member(exit, "return False"), &member(exit, "print()"), ""),
        ],
    );
}

#[test]
fn a_generic_keeps_its_number_of_arguments() {
    let with = |bases: &str| {
        format!(
            "from typing import Generic, TypeVar\n_T = TypeVar('_T')\n_U = TypeVar('_U')\nclass _B(Generic[_T, _U]): ...\nclass A({bases}): ..."
        )
    };
    let changed = "api-generic-changed pkg.A";
    table(
        INIT,
        &[],
        &[
            (&with("Generic[_T]"), &with("Generic[_T, _U]"), changed),
            (&with("_B[int, _T]"), &with("_B[int, int]"), changed),
            (&with(""), &with("Generic[_T]"), ""),
            (&with("Generic[_T]"), &with("Generic[_T, _U]").replace("'_U')", "'_U', default=int)"), ""),
            (&with("Generic[_T]"), "class A[T]: ...", ""),
        ],
    );
}

#[test]
fn a_sentinel_that_the_body_skips_is_like_none() {
    let with = |body: &str| {
        format!("_UNSET = object()\ndef f(end=_UNSET):\n    if end is not _UNSET:\n        print(end){body}")
    };
    table(
        INIT,
        &[],
        &[
            ("def f(end=None): ...", &with(""), ""),
            ("def f(end=None): ...", &with("\n    print(end)"), "api-default-changed pkg.f"),
        ],
    );
}

#[test]
fn an_override_may_become_the_property_that_it_hid() {
    let with = |base: &str, own: &str| {
        format!("class _B:\n    {base}def size(self): ...\nclass A(_B):\n    {own}def size(self): ...")
    };
    let property = "@property\n    ";
    table(
        INIT,
        &[],
        &[
            (&with(property, ""), &with(property, property), ""),
            (&with("", ""), &with("", property), "api-kind-changed pkg.A.size"),
        ],
    );
}
