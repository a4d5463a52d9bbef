//! Which names count: what a project declares, and the policy's `public`.

use opgate::findings::catalogue::api::NO_LONGER_DECLARED;

use crate::support::Project;

type Files<'a> = &'a [(&'a str, &'a str)];

const INIT: &str = "pkg/__init__.py";
const CORE: &str = "pkg/core.py";
const PAGE: &str = "docs/api.rst";
const POLICY: &str = ".opgate.yml";
/// Gives the package pages, and declares nothing in `core`.
const OTHER: &str = ".. autofunction:: pkg.other.glow\n";

/// The findings that need approval, and after `|` those that are waived as undeclared.
fn judged(shared: Files<'_>, base: Files<'_>, head: Files<'_>) -> String {
    let usual = [(INIT, ""), ("pkg/other.py", "def glow(): ...")];
    let project = Project::with_change(&[&usual, shared, base].concat(), head);
    let stdout = project.opgate(&["check", "--base", "main", "--format", "json"]).stdout;
    let report: serde_json::Value = serde_json::from_str(&stdout).unwrap();
    let list = |waiver: Option<&str>| {
        let findings = report["findings"].as_array().unwrap().iter();
        let findings = findings
            .filter(|finding| ["breaking", "unverified"].contains(&finding["class"].as_str().unwrap()));
        let findings = findings.filter(|finding| finding["waiver"]["kind"].as_str() == waiver);
        let show = |finding: &serde_json::Value| {
            format!("{} {}", finding["rule"].as_str().unwrap(), finding["subject"].as_str().unwrap())
        };
        findings.map(show).collect::<Vec<_>>().join(", ")
    };
    format!("{}|{}", list(None), list(Some("undeclared")))
}

/// Whether it needs approval that the parameter `a` in `core` is renamed.
#[track_caller]
fn counts(core: &str, shared: Files<'_>) -> bool {
    let found = judged(shared, &[(CORE, core)], &[(CORE, &core.replace(" a)", " b)"))]);
    assert_eq!(found.matches("api-param-renamed").count(), 1, "{found}");
    found.ends_with('|')
}

#[test]
fn a_name_is_declared_by_an_export_or_a_page() {
    let blur = "def blur(x, a): ...";
    let on_page = |text: &str| counts(blur, &[(PAGE, &format!("{OTHER}{text}"))]);
    assert!(counts(blur, &[]), "without pages, every name counts");
    assert!(!on_page(""));
    assert!(on_page(".. autofunction:: pkg.core.blur"));
    assert!(on_page(".. automodule:: pkg.core\n   :members:"));
    assert!(on_page(".. autosummary::\n   :recursive:\n\n   pkg"));
    assert!(on_page(".. module:: pkg.core"));
    assert!(counts(blur, &[(PAGE, OTHER), ("docs/more.md", "::: src.pkg.core")]));
    assert!(counts(blur, &[(PAGE, OTHER), ("docs/more.md", "::: pkg\n    options:\n      members: [core]")]));
    assert!(counts(blur, &[(PAGE, OTHER), (INIT, "from . import core")]));
    assert!(!on_page(".. automodule:: pkg\n   :members:"));
    assert!(counts(blur, &[(PAGE, OTHER), ("docs/more.md", "[[autodoc]] core.blur")]));
    assert!(counts(
        blur,
        &[(PAGE, OTHER), ("docs/more.md", "::: pkg._impl.blur"), ("pkg/_impl.py", "from .core import blur")]
    ));
    assert!(counts(blur, &[(PAGE, OTHER), (INIT, "from .core import blur")]));
    assert!(counts(blur, &[(PAGE, OTHER), (INIT, "__all__ = ['core']")]));
    assert!(counts(&format!("__all__ = ['blur']\n{blur}"), &[(PAGE, OTHER)]));
}

#[test]
fn only_pages_that_could_all_be_read_and_name_the_package_narrow_it() {
    let blur = "def blur(x, a): ...";
    assert!(counts(blur, &[(PAGE, OTHER), ("docs/more.rst", ".. autofunction:: {{ name }}")]));
    assert!(counts(blur, &[(PAGE, ".. autofunction:: elsewhere.glow")]));
    assert!(counts(blur, &[(PAGE, ".. module:: pkg.other")]));
    assert!(counts(blur, &[("notes/a.md", "::: other\nText\n")]));
    assert!(counts(
        blur,
        &[(PAGE, ".. autofunction:: extra.glow"), ("extra/__init__.py", "def glow(): ...")]
    ));
}

#[test]
fn a_class_s_members_count_unless_its_page_lists_others() {
    let class = "class Grid:\n    def draw(self): ...\n    def hook(self, a): ...";
    let exported = |class: &str, page: &str| counts(class, &[(INIT, "from .core import Grid"), (PAGE, page)]);
    let only_draw = ".. autoclass:: pkg.Grid\n   :members: draw";
    assert!(exported(class, ".. autoclass:: pkg.Grid"));
    assert!(!exported(class, only_draw));
    assert!(exported(class, ".. autoclass:: pkg.Grid\n\n   .. automethod:: __init__"));
    let with_abstract =
        class.replace("Grid", "Grid(abc.ABC)").replace("def hook", "@abc.abstractmethod\n    def hook");
    assert!(exported(&format!("import abc\n{with_abstract}"), only_draw));
    assert!(exported(class, &format!("{only_draw}\n\n.. automethod:: pkg.core.Grid.hook")));
    assert!(exported(&class.replace("hook", "__call__"), only_draw));
    assert!(exported(&class.replace("hook", "__init__"), only_draw));
    let derived = format!("class Base:\n    def hook(self): ...\n{}", class.replace("Grid", "Grid(Base)"));
    assert!(exported(&derived, &format!("{only_draw}\n\n.. autoclass:: pkg.core.Base")));
}

#[test]
fn what_a_declared_name_hands_out_counts() {
    let (method, constructor) =
        ("class Row:\n    def get(self, a): ...", "class Row:\n    def __init__(self, a): ...");
    let given_by = |class: &str, init: &str| counts(class, &[(PAGE, OTHER), (INIT, init)]);
    let import = "from pkg.core import Row as _Row\n";
    assert!(given_by(method, &format!("{import}def load() -> list[_Row]: ...")));
    assert!(given_by(constructor, &format!("{import}def load():\n    return _Row(1)")));
    assert!(given_by(method, &format!("{import}class Table:\n    first: _Row")));
    assert!(!given_by(constructor, &format!("{import}class Table:\n    first: _Row")));
    for body in ["row = _Row()\n    return row or None", "yield _Row.create()", "return build(_Row)"] {
        assert!(given_by(method, &format!("{import}def load():\n    {body}")), "{body}");
    }
    for statement in ["self.first = _Row()", "self.first = row", "self.first: _Row = load()"] {
        assert!(given_by(
            method,
            &format!("{import}class Table:\n    def __init__(self, row: _Row):\n        {statement}")
        ));
    }
    assert!(!given_by(method, "class Row: ...\ndef load() -> Row: ..."), "a namesake is another class");
}

#[test]
fn what_base_declares_counts_whatever_head_says() {
    let page = format!("{OTHER}.. autofunction:: pkg.core.blur");
    assert_eq!(
        judged(
            &[],
            &[(PAGE, &page), (CORE, "def blur(a): ...")],
            &[(PAGE, OTHER), (CORE, "def blur(): ...")]
        ),
        "api-param-removed pkg.core.blur, api-no-longer-declared pkg.core.blur|"
    );
}

#[test]
fn a_name_that_stops_being_declared_needs_approval() {
    let (blur, lost) = ("def blur(a): ...", "api-no-longer-declared pkg.core.blur|");
    assert_eq!(judged(&[(CORE, blur)], &[], &[(PAGE, OTHER)]), lost, "a first page");
    let listed = format!("__all__ = ['blur']\n{blur}");
    assert_eq!(judged(&[(PAGE, OTHER)], &[(CORE, &listed)], &[(CORE, blur)]), lost);
    assert_eq!(judged(&[], &[(CORE, &listed)], &[(CORE, blur)]), "|", "without pages, it still counts");
    let (typed, untyped) = (
        "from pkg import core as _core\ndef load() -> _core.Row: ...",
        "from pkg import core as _core\ndef load(): ...",
    );
    assert_eq!(
        judged(&[(PAGE, OTHER), (CORE, "class Row: ...")], &[(INIT, typed)], &[(INIT, untyped)]),
        "api-no-longer-declared pkg.core.Row|"
    );
    let made = "from pkg import core as _core\ndef load():\n    return _core.Row()";
    assert_eq!(
        judged(&[(PAGE, OTHER), (CORE, "class Row: ...")], &[(INIT, made)], &[(INIT, untyped)]),
        "api-no-longer-declared pkg.core.Row|"
    );
    let filters = [("pkg/filters.py", "def blur(): ...\ndef glow(): ...")];
    let [before, after] = [NO_LONGER_DECLARED.before, NO_LONGER_DECLARED.after].map(|page| [(PAGE, page)]);
    assert_eq!(judged(&filters, &before, &after), "api-no-longer-declared pkg.filters.blur|");
    assert_eq!(
        judged(&[(CORE, blur)], &[(PAGE, OTHER)], &[(PAGE, &format!("Title\n=====\n\n{OTHER}"))]),
        "|"
    );
}

#[test]
fn the_loss_of_an_undeclared_base_is_waived() {
    let shared = [(PAGE, OTHER), (CORE, "class Base: ...")];
    let base = [(INIT, "from pkg import core as _core\nclass Grid(_core.Base): ...")];
    assert_eq!(
        judged(&shared, &base, &[(INIT, "class Grid: ...")]),
        "|api-base-removed pkg.Grid, api-submodule-unloaded pkg.core"
    );
}

#[test]
fn the_policy_can_say_which_names_count() {
    let under =
        |public: &str, core: &str| counts(core, &[(PAGE, OTHER), (POLICY, &format!("public: {public}"))]);
    let blur = "def blur(x, a): ...";
    assert!(under("importable", blur) && !under("declared", blur));
    assert!(under("[pkg.core]", blur) && under("['pkg.*']", blur) && !under("[pkg.other]", blur));
    assert!(!under("['pkg.*', '!pkg.core']", blur));
    assert!(under("['pgk.core']", blur) && under("['pkg.coer.*']", blur), "a misspelt glob waives nothing");
    let only_draw = [(POLICY, "public: [pkg.core.Grid.draw]")];
    let class = [(CORE, "class Grid:\n    def draw(self): ...")];
    assert_eq!(judged(&only_draw, &class, &[(CORE, "")]), "api-removed pkg.core.Grid|");
    assert!(under("[pkg.core._blur]", "def _blur(x, a): ..."));
    assert!(under("[pkg.core.blur]", &format!("__all__ = []\n{blur}")));
    assert!(under("[pkg.core.Grid._hook]", "class Grid:\n    def _hook(self, a): ..."));
    let private = |public: &str| {
        judged(&[(POLICY, public)], &[("pkg/_impl.py", blur)], &[("pkg/_impl.py", "def blur(x): ...")])
    };
    assert_eq!(private("public: ['pkg._impl.*']"), "api-param-removed pkg._impl.blur|");
    assert_eq!(private("public: ['pkg.*']"), "|");

    let project = Project::with_change(&[(INIT, ""), (POLICY, "public: declard")], &[(INIT, "a = 1")]);
    assert!(project.opgate(&["check", "--base", "main"]).exits(2).stderr.contains("unknown value `declard`"));
}

#[test]
fn api_and_init_say_what_is_declared() {
    let files =
        [(INIT, "def top(): ..."), ("pkg/other.py", "def glow(): ...\ndef dim(): ..."), (PAGE, OTHER)];
    let project = Project::with_change(&files, &[("README.md", "")]);
    let listed = project.opgate(&["api", "pkg"]).exits(0).stdout;
    for line in [
        "pkg.other.dim()  # function; undeclared",
        "pkg.other.glow()  # function; declared by docs/api.rst:1",
        "pkg.top()  # function; declared by pkg.__init__",
    ] {
        assert!(listed.contains(line), "{listed}");
    }
    let rows = project.opgate(&["api", "pkg", "--rev", "main", "--format", "jsonl"]).exits(0).stdout;
    assert!(
        rows.contains(r#""declared":true,"declared_by":{"kind":"page","source":"docs/api.rst"}"#),
        "{rows}"
    );
    let said = project.opgate(&["init", "--replay", "0"]).exits(0).stdout;
    assert!(said.contains("declare 2 of the 3 importable names of pkg"), "{said}");
}
