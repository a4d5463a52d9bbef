//! Which names the API pages of a repository name.

use opgate::git::{self, Repo, Revision};
use opgate::pages::{self, Covers, Mention, Pages};

use crate::support::Project;

type Files<'a> = &'a [(&'a str, &'a str)];

fn read(files: Files<'_>) -> Pages {
    let folder = tempfile::tempdir().unwrap();
    for (path, text) in files {
        let path = folder.path().join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    Pages::read(&Revision::folder(folder.path())).unwrap()
}

/// Candidates have `|` between them. `[a]` is a list of members, `-[a]` all but those, and `.**` a tree.
fn show(pages: &Pages) -> String {
    let mention = |mention: &Mention| {
        let covers = match &mention.covers {
            Covers::Members => String::new(),
            Covers::Listed(names) => format!("[{}]", names.join(",")),
            Covers::AllBut(names) => format!("-[{}]", names.join(",")),
            Covers::Tree => ".**".to_owned(),
        };
        mention.names.join("|") + &covers
    };
    let faults = pages.faults.iter().map(|fault| format!("fault@{}", fault.location.as_ref().unwrap()));
    pages.mentions.iter().map(mention).chain(faults).collect::<Vec<_>>().join(" ")
}

/// Each row is also read with other line ends, and a byte-order mark.
#[track_caller]
fn check(path: &str, others: Files<'_>, rows: &[(&str, &str)]) {
    let mut wrong = Vec::new();
    for (text, expected) in rows {
        for text in
            [text.to_string(), format!("\u{feff}{}", text.replace('\n', "\r\n")), text.replace('\n', "\r")]
        {
            let found = show(&read(&[others, &[(path, &text)]].concat()));
            if found != *expected {
                wrong.push(format!("{text:?}\n  expected {expected}\n     found {found}"));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn autodoc_covers_all_members_unless_the_page_selects_some() {
    let rows = [
        (".. autoclass:: a.B", "a.B"),
        (".. autoclass:: a.B(x, y=1)\n   :members:", "a.B"),
        (".. autoclass:: a.B\n   :members: y,\n      x\n   :special-members: __len__", "a.B[__len__,x,y]"),
        (".. autoclass:: a.B\n\t:members: x\n\n\t.. automethod:: f", "a.B[f,x] a.B.f"),
        (".. autoclass:: a.B\n\n   .. only:: html\n\n      .. attribute:: x", "a.B[x] a.B.x"),
        (".. autoclass:: a.B\n   :members:\n\n   .. automethod:: f", "a.B a.B.f"),
        (".. autoclass:: a.B\n   :members: x\n   :inherited-members:", "a.B"),
        (
            ".. autoclass:: a.B\n   :members:\n   :exclude-members: f, g\n\n   .. method:: f()",
            "a.B-[g] a.B.f",
        ),
        (".. autoclass:: a.B\n\n   .. autosummary::\n\n      ~B.f", "a.B a.B.f|B.f"),
        (".. autopydantic_model:: a.B\n   :members: x", "a.B[x]"),
        (".. automodule:: a", "a"),
        (".. automodule:: a\n   :members: f", "a[f]"),
        (".. automodule:: a\n\n.. autofunction:: f", "a[] a.f"),
        (".. automodule:: a\n   :members:\n\n.. autofunction:: f", "a a.f"),
        (".. automodule:: a\n\n.. autofunction:: b.f", "a b.f|a.b.f"),
        (".. automodule:: a\n.. automodule:: a.b\n.. autodata:: X", "a a.b[] a.b.X"),
        (".. automodapi:: a", "a.**"),
        (".. autosummary::\n   :toctree: x\n   :recursive:\n\n   a\n   b.c", "a.** b.c.**"),
        (".. autoprogram:: a.cli:parser\n.. autoflask:: a.app\n.. js:autoclass:: B", ""),
    ];
    check("docs/api.rst", &[], &rows);
}

#[test]
fn names_take_the_current_module_and_class() {
    let rows = [
        (".. module:: a\n.. function:: f(x,\n      y)\n   g(z)\n   :async:", "a[] a.f a.g"),
        (".. currentmodule:: a\n.. py:class:: B\n\n   .. py:method:: B.f()", "a.B[f] a.B.f|B.f"),
        (".. currentmodule:: a\n.. class:: B\n\n.. method:: f()", "a.B a.B.f|a.f"),
        (".. class:: a.B\n\n   .. class:: C\n\n      .. attribute:: x", "a.B a.B.C[x] a.B.C.x"),
        (".. currentmodule:: a\n.. automethod:: B.f\n.. automethod:: m.B.f", "a.B.f|B.f m.B.f|a.m.B.f"),
        (".. currentmodule:: a\n.. data:: X\n   :module: b\n.. data:: Y", "b.X a.Y"),
        (".. currentmodule:: a\n.. currentmodule:: None\n.. autofunction:: f", "f"),
        (".. currentmodule:: a\n.. autosummary::\n\n   ~b.f(x)\n   .. g", "a.b.f|b.f"),
        (".. automethod:: a::B.f\n.. decorator:: @a.d\n.. autoclass::\n   a.C", "a.B.f a.d a.C"),
        (".. default-domain:: c\n.. function:: f()\n.. py:function:: g()\n.. c:function:: h()", "g"),
        (
            ".. autoclass:: {{ name }}\n\n.. autosummary::\n\n   {% for x in y %}",
            "fault@api.rst:1 fault@api.rst:5",
        ),
    ];
    check("api.rst", &[], &rows);
}

#[test]
fn comments_and_examples_name_nothing() {
    let rst = [
        ("..\n   .. autoclass:: a.B\n\n.. old\n\n   .. autoclass:: a.C\n\n.. .. autoclass:: a.D", ""),
        ("Write::\n\n   .. autoclass:: a.B\n\n.. autoclass:: a.C", "a.C"),
        (".. code-block:: rst\n\n   .. autoclass:: a.B\n\nUse ``.. autoclass:: a.C``.", ""),
        ("..\n\n   .. autoclass:: a.B\n\n.. _label:\n\n   .. autoclass:: a.C", "a.B a.C"),
        (
            "- Like so::\n\n     .. autoclass:: a.B\n\n  .. autoclass:: a.C\n\n* - .. autodata:: a.D",
            "a.C a.D",
        ),
        ("Title\n:::::\n\n  .. autoclass:: a.B", "a.B"),
    ];
    check("api.rst", &[], &rst);
    let markdown = [
        ("````md\n```{autoclass} a.B\n```\n::: a.C\n[[autodoc]] D\n````\n::: a.E", "a.E"),
        ("<!--\n::: a.B\n-->\n<!-- ::: a.C -->\n% ```{autoclass} a.D\n::: a.E", "a.E"),
        ("Write:\n\n    ::: a.B\n\n!!! note\n\n    ::: a.C", "a.C"),
        ("```{code-block} md\n::: a.B\n```\n::: tip\nText\n:::\n::: {.note}\n:::", ""),
        ("- An item\nthat goes on\n\n    ::: a.B\n\nWrite:\n\n    ::: a.C", "a.B"),
        ("```inline```\n::: a.B", "a.B"),
    ];
    check("api.md", &[], &markdown);
}

#[test]
fn myst_fences_are_directives() {
    let rows = [
        ("```{currentmodule} a\n```\n```{eval-rst}\n.. autoclass:: B\n   :members: x\n```", "a.B[x]"),
        ("::::{py:class} a.B\nText\n:::{py:method} f(x)\n:::\n::::", "a.B[f] a.B.f"),
        ("~~~{autoclass} a.B\n---\nmembers:\n  - x\n  - y\n---\n~~~", "a.B[x,y]"),
        ("```{automodule} a\n:members: true\n```", "a"),
        ("````{note}\n```{autosummary}\n:recursive:\n\na\n```\n````", "a.**"),
    ];
    check("api.md", &[], &rows);
}

#[test]
fn mkdocstrings_and_doc_builder_blocks_are_read_with_their_options() {
    let rows = [
        ("::: a.B\n## ::: a.C", "a.B a.C"),
        ("::: a.B\n    options:\n      members: [y, x]\n\n    An: example: here", "a.B[x,y]"),
        ("::: a.B\n\n\toptions:\n\t\tmembers:\n\t\t\t- x", "a.B[x]"),
        ("::: a.B\n  options:\n    members: [x]\n    inherited_members: true", "a.B"),
        ("::: a\n  options:\n    members: false\n::: a.B\n  options:\n    members: false", "a[] a.B"),
        ("::: a\n  options:\n    filters: ['!^_', '!^(f|g)$', '^g$']", "a-[f]"),
        ("::: a\n  options:\n    filters: ['^f$']\n::: b\n  options:\n    filters: ['^f']", "a[f] b"),
        ("::: a\n  options:\n    show_submodules: true", "a.**"),
        ("::: a\n  options:\n    show_submodules: true\n    members: [b]", "a[b] a.b.**"),
        ("::: a\n  handler: crystal", ""),
        ("::: a\n  options: [\n\n::: {{ name }}", "a fault@api.md:1 fault@api.md:4"),
        ("[[autodoc]] B\n\n- prose\n\n[[autodoc]]a.C", "B a.C"),
        ("[[autodoc]] B\n    - g\n    - f\n\n[[autodoc]] C\n\t- all\n\t- __call__", "B[f,g] C"),
    ];
    check("api.md", &[], &rows);
}

#[test]
fn conf_py_sets_the_defaults() {
    let page =
        [("docs/api.rst", ".. autoclass:: a.B\n\n   .. automethod:: f"), ("docs/b.txt", ".. data:: X")];
    let rows = [
        ("extensions = []", "a.B[f] a.B.f"),
        ("autodoc_default_options = {'members': True, 'exclude-members': 'g'}", "a.B-[g] a.B.f"),
        ("autodoc_default_options = {'members': False}", "a.B[f] a.B.f"),
        ("autodoc_default_options = shared()", "a.B a.B.f"),
        ("autodoc_default_options = {}\nautodoc_default_options['members'] = True", "a.B a.B.f"),
        ("autodoc_default_flags = ['members']", "a.B a.B.f"),
        ("source_suffix = {'.txt': 'restructuredtext'}", "a.B[f] a.B.f X"),
        ("extensions = []\nprint 'a'", "a.B[f] a.B.f fault@docs/conf.py:2"),
    ];
    check("docs/conf.py", &page, &rows);
}

#[test]
fn generators_cover_trees() {
    let conf = [
        ("autoapi_dirs = ['../src/a', '../src']", ".** a|.**"),
        ("autoapi_dirs = [str(ROOT / 'a' / 'b')]", "a.b|b|.**"),
        ("autoapi_dirs = ['../a']\nautoapi_generate_api_docs = False", ""),
        ("autodoc2_packages = [{'path': '../a'}]", "a|.**"),
        ("apidoc_module_dir = somewhere()", ".**"),
        ("extensions = ['sphinx.ext.apidoc']", ".**"),
        ("def setup(app):\n    from sphinx.ext import apidoc", ".**"),
        ("# extensions = ['autoapi.extension']", ""),
    ];
    check("docs/conf.py", &[], &conf);
    let mkdocs = [
        ("plugins: [search, mkdocstrings]", "x"),
        ("plugins: [gen-files]", "x"),
        ("a: !ENV B\nplugins:\n- mkdocstrings\n- gen-files:\n    scripts: [a.py]", "x .**"),
        ("plugins:\n  api-autonav:\n    modules: [src/a]", "x a|.**"),
        ("plugins: [mkapi]\nnav:\n- API: $api/a.***", "x a.**"),
        ("plugins:\n- mkdocstrings: {handlers: {python: {options: {show_submodules: true}}}}", "x.**"),
        ("plugins: a: b", "x fault@mkdocs.yml:1"),
    ];
    check("mkdocs.yml", &[("docs/api.md", "::: x")], &mkdocs);
    let scripts = [
        ("docs:\n\tsphinx-apidoc -f -o api ../src/a ../src/a/tests", "a|.**"),
        ("docs:\n\t@sphinx-apidoc -feo api $(PACKAGE)", ".**"),
        ("docs:\n\tpdoc a", ".**"),
        ("# sphinx-apidoc -o api a\napidoc: html", ""),
    ];
    check("Makefile", &[], &scripts);
}

#[test]
fn an_included_file_is_read_in_its_place() {
    let others = [
        ("docs/conf.py", "extensions = []"),
        ("docs/part.txt", ".. autofunction:: f\n.. include:: part.txt"),
        ("code.py", ".. autofunction:: f"),
    ];
    let rows = [
        (".. currentmodule:: a\n.. include:: ../part.txt", "a.f"),
        (".. currentmodule:: a\n.. include:: /part.txt", "a.f"),
        (".. include:: ../part.txt\n   :literal:\n.. include:: <isonum.txt>\n.. include:: NEWS.rst", ""),
        (".. include:: ../../../other.rst", "fault@docs/a/b.rst:1"),
        (".. include:: generated/api.rst", "fault@docs/a/b.rst:1"),
        (".. include:: ../../code.py", "fault@docs/a/b.rst:1"),
    ];
    check("docs/a/b.rst", &others, &rows);
}

#[test]
fn only_the_projects_own_pages_are_read() {
    let rows = [
        ("README.rst", true),
        ("docs/part.rst.inc", true),
        ("docs/reference/tests/a.rst", true),
        ("tests/roots/a.rst", false),
        ("third-party/b/docs/a.rst", false),
        ("docs/node_modules/a.rst", false),
        ("docs/_templates/a.rst", false),
        ("notes.txt", false),
    ];
    for (path, is_read) in rows {
        assert_eq!(read(&[(path, ".. autoclass:: a.B")]).mentions.len(), usize::from(is_read), "{path}");
    }
    assert_eq!(show(&read(&[("docs/templates/a.rst", ".. autoclass:: {{ objname }}")])), "");
}

#[test]
fn a_page_that_cannot_be_read_is_a_fault() {
    let project = Project::new();
    project.write("a.rst", b".. autoclass:: a.B\n\ncaf\xe9");
    project.write("b.md", b"\xff\xfe:\0:\0:\0");
    project.write(
        "c.rst",
        (0..40).map(|depth| " ".repeat(depth) + ".. only:: x\n").collect::<String>() + ".. data:: X",
    );
    project.write("changes.rst", b"caf\xe9::\n");
    let pages = Pages::read(&Revision::folder(project.root())).unwrap();
    assert_eq!(show(&pages), "X fault@a.rst:3 fault@b.md:1 fault@c.rst:33");
}

#[cfg(unix)]
#[test]
fn a_link_is_followed_only_inside_the_repository() {
    let (project, outside) = (Project::new(), Project::new());
    outside.write("page.rst", ".. autoclass:: a.Outside");
    project.write("tests/page.rst", "\n.. autoclass:: a.Inside");
    std::os::unix::fs::symlink("tests/page.rst", project.path("in.rst")).unwrap();
    std::os::unix::fs::symlink(outside.path("page.rst"), project.path("out.rst")).unwrap();
    let pages = Pages::read(&Revision::folder(project.root())).unwrap();
    assert_eq!(show(&pages), "a.Inside fault@out.rst:1");
    assert_eq!((pages.mentions[0].path.as_str(), pages.mentions[0].line), ("in.rst", 2));
}

#[test]
fn pages_differ_only_if_what_they_name_does() {
    let base = [
        ("docs/conf.py", "extensions = []"),
        ("docs/a.rst", ".. automodule:: a\n.. autofunction:: f\n.. autofunction:: g"),
        ("docs/b.rst", ".. currentmodule:: b\n.. include:: part.txt\n.. include:: api.rst"),
        ("docs/part.txt", ".. autofunction:: h"),
    ];
    let rows: [(Files<'_>, bool); 10] = [
        (&[("a.py", "x = 1"), ("news.rst", "Text")], false),
        (&[("docs/a.rst", "Text\n\n.. automodule:: a\n.. autofunction:: f(x)\n.. autofunction:: g")], false),
        (&[("docs/a.rst", ".. automodule:: a\n.. autofunction:: g\n.. autofunction:: f")], false),
        (&[("docs/a.rst", ""), ("docs/c.rst", base[1].1)], false),
        (&[("docs/conf.py", "extensions = []\nrelease = '2'")], false),
        (&[("docs/a.rst", ".. automodule:: a\n.. autofunction:: f")], true),
        (&[("docs/conf.py", "autodoc_default_options = {'members': True}")], true),
        (&[("docs/part.txt", "")], true),
        (&[("docs/api.rst", "Text")], true),
        (&[("docs/c.md", "::: {{ name }}")], true),
    ];
    for (head, expected) in rows {
        let project = Project::with_change(&base, head);
        let repo = Repo::open(project.root()).unwrap();
        let [old, new] =
            ["main", "change"].map(|name| Revision::commit(&repo, repo.resolve(name).unwrap()).unwrap());
        let changes = git::changes(&old, &new).unwrap();
        assert_eq!(pages::differ(&old, &new, &changes).unwrap(), expected, "{head:?}");
    }
}
