//! Parameters behind `*args`, `**kwargs` and decorators, and those of constructors.

use super::{Trees, table};

const INIT: &str = "pkg/__init__.py";

/// `PARAMS` is `timeout=5` at base. Losing it is a break, and gaining another is none.
#[track_caller]
fn follows(form: &str, subject: &str) {
    let with = |params: &str| form.replace("PARAMS", params);
    let (removed, renamed) =
        (format!("api-param-removed {subject}"), format!("api-param-added-required {subject}"));
    table(
        INIT,
        &[],
        &[
            (&with("timeout=5"), &with(""), &removed),
            (&with("timeout=5"), &with("timeout=5, more=1"), ""),
            (&with("timeout=5"), &with("timeout=5, *, key"), &renamed),
        ],
    );
}

#[test]
fn keywords_are_followed_into_the_package_s_own_code() {
    follows(
        "def _send(url, PARAMS): ...\ndef get(url, **kwargs):\n    return _send(url, **kwargs)",
        "pkg.get",
    );
    follows(
        "def _send(url, PARAMS): ...\ndef get(*args, **kwargs):\n    return _send(*args, **kwargs)",
        "pkg.get",
    );
    follows(
        "class C:\n    def _send(self, PARAMS): ...\n    def get(self, **kwargs):\n        self._send(**kwargs)",
        "pkg.C.get",
    );
    follows(
        "class _B:\n    def __init__(self, PARAMS): ...\nclass C(_B):\n    def __init__(self, **kw):\n        _B.__init__(self, **kw)",
        "pkg.C",
    );
    follows(
        "class _S:\n    def run(self, PARAMS): ...\ndef get(**kw):\n    session = _S()\n    session.run(**kw)",
        "pkg.get",
    );
    follows(
        "class _S:\n    def run(self, PARAMS): ...\nclass C:\n    def __init__(self):\n        self._s = _S()\n    def get(self, **kw):\n        self._s.run(**kw)",
        "pkg.C.get",
    );
    let importer = (INIT, "def get(**kw):\n    from ._send import send\n    return send(**kw)");
    table(
        "pkg/_send.py",
        &[importer],
        &[("def send(timeout=5): ...", "def send(): ...", "api-param-removed pkg.get")],
    );
}

#[test]
fn a_keyword_that_the_body_takes_is_a_parameter() {
    let body = |lines: &str| format!("def f(**kw):\n    {lines}\n    if kw:\n        raise TypeError(kw)");
    let (optional, neither) = (body("kw.pop('a', 1)"), body("pass"));
    table(
        INIT,
        &[],
        &[
            (&optional, &neither, "api-param-removed pkg.f"),
            (&optional, &body("kw.pop('a')"), "api-param-made-required pkg.f"),
            (&optional, &body("kw.pop('a', 2)"), "api-default-changed pkg.f"),
            (&optional, "def f(*, a=1): ...", "api-param-added pkg.f"),
            (&optional, "def f(**kw):\n    _check(kw)", ""),
            (&body("kw.pop('_a', 1)"), &neither, ""),
            ("def f(**kw):\n    kw.get('a')", "def f(**kw): ...", "api-param-unverified pkg.f"),
            ("def f(**kw):\n    kw.get('a')\n    print(**kw)", "def f(**kw):\n    print(**kw)", ""),
        ],
    );
}

#[test]
fn what_a_forwarder_supplies_itself_is_no_parameter_of_its_own() {
    let text =
        |name: &str| format!("def _send({name}=1, size=2): ...\ndef f(**kw):\n    _send({name}=3, **kw)");
    let explicit = "def _send(a=1, size=2): ...\ndef f(*, size=2):\n    _send(a=3, size=size)";
    let circle = "def f(**kw):\n    g(**kw)\ndef g(**kw):\n    f(**kw)";
    table(
        INIT,
        &[],
        &[
            (&text("a"), &text("b"), ""),
            (explicit, &text("a"), "api-param-added pkg.f"),
            (circle, &circle.replace("(**kw):\n    g", "(**kw):\n    print"), ""),
        ],
    );
}

#[test]
fn all_forwarders_of_a_lost_keyword_share_one_finding() {
    let text = |params: &str| {
        format!("def _send({params}): ...\ndef get(**kw):\n    _send(**kw)\ndef put(**kw):\n    _send(**kw)")
    };
    let findings = Trees::new(&[], &[(INIT, &text("a=1"))], &[(INIT, &text(""))]).findings();
    assert_eq!(
        findings.iter().map(|finding| finding.names.join(" ")).collect::<Vec<_>>(),
        ["pkg.get pkg.put"]
    );
}

#[test]
fn a_decorator_that_keeps_old_calls_working_counts() {
    let shims = "
def moved(old, new):
    def decorate(f):
        def wrapper(*args, **kwargs):
            if old in kwargs:
                kwargs[new] = kwargs.pop(old)
            return f(*args, **kwargs)
        return wrapper
    return decorate
class alias:
    def __init__(self, **names):
        self.names = names
    def __call__(self, f):
        return lambda **kw: f(**{self.names.get(key, key): value for key, value in kw.items()})
def grace(f):
    def wrapper(*args, **kwargs):
        return f(**dict(zip(f.__code__.co_varnames, args)), **kwargs)
    return wrapper
def logged(name):
    def decorate(f):
        def wrapper(*args, **kwargs):
            print(name, kwargs)
            return f(*args, **kwargs)
        return wrapper
    return decorate";
    let with = |decorator: &str, params: &str| {
        format!("from . import _shims\n@_shims.{decorator}\ndef f({params}): ...")
    };
    let (plain, renamed) = ("def f(color=1): ...", with("moved('colour', 'color')", "color=1"));
    table(
        INIT,
        &[("pkg/_shims.py", shims)],
        &[
            (&renamed, plain, "api-alias-removed pkg.f"),
            (&with("alias(colour='color')", "color=1"), plain, "api-alias-removed pkg.f"),
            ("def f(colour=1): ...", &renamed, "api-param-widened pkg.f"),
            (&renamed, "def f(color=1, colour=None): ...", "api-param-added pkg.f"),
            (&with("grace", "a, *, b=1"), "def f(a, *, b=1): ...", "api-param-narrowed pkg.f"),
            ("def f(a, b=1): ...", &with("grace", "a, *, b=1"), ""),
            (&with("logged('paint')", "color=1"), plain, ""),
        ],
    );
}

#[test]
fn a_constructor_is_found_wherever_it_is_made() {
    let gains_a_field = |start: &str| {
        let (old, new) =
            (format!("{start}\n    name: str"), format!("{start}\n    name: str\n    owner: str"));
        let found = Trees::new(&[], &[(INIT, &old)], &[(INIT, &new)]).found();
        assert_eq!(found, "api-added pkg.Job.owner, api-param-added-required pkg.Job", "{start}");
    };
    gains_a_field(
        "from dataclasses import dataclass\ndef _record(cls):\n    return dataclass(frozen=True)(cls)\n@_record\nclass Job:",
    );
    gains_a_field("from dataclasses import dataclass\n_record = dataclass(slots=True)\n@_record\nclass Job:");
    gains_a_field(
        "from typing import dataclass_transform\n@dataclass_transform()\nclass _Base: ...\nclass Job(_Base):",
    );
    gains_a_field(
        "from pydantic import BaseModel\nclass Job(BaseModel):\n    def __init__(self, **data):\n        super().__init__(**data)",
    );

    let mixed = "class _Mixin:\n    def __init__(self, *a, **kw):\n        super().__init__(*a, **kw)\nclass _Base:\n    def __init__(self, PARAMS): ...\nclass C(_Mixin, _Base): ...";
    follows(mixed, "pkg.C");
    let foreign = |params: &str| {
        format!(
            "import other\nclass _Base:\n    def __init__(self, {params}): ...\nclass C(other.Mixin, _Base): ..."
        )
    };
    let new = |params: &str| {
        format!(
            "class C:\n    def __new__(cls, {params}):\n        return object.__new__(cls)\n    def __init__(self, a, b=1): ..."
        )
    };
    table(
        INIT,
        &[],
        &[
            (&foreign("a=1"), &foreign(""), "api-param-unverified pkg.C"),
            (&new("*args, **kwargs"), &new("a, b"), "api-param-made-required pkg.C"),
            (&new("*args, **kwargs"), &new("a, *args, **kwargs"), ""),
            (&new("*args, **kwargs"), &new("a, b=None"), ""),
        ],
    );
}
