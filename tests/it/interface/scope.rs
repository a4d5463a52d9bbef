//! What is read beside what is gated: links, other encodings, and files that patch another's class.

use super::Trees;
use crate::support::Project;

#[test]
fn a_linked_module_changes_with_its_target() {
    let shared = [("pkg/__init__.py", ""), ("pkg/m.py", "-> ../common/m.py")];
    let trees =
        Trees::new(&shared, &[("common/m.py", "def f(a, b): ...")], &[("common/m.py", "def f(a): ...")]);
    assert_eq!(trees.found(), "api-param-removed pkg.m.f");
}

#[test]
fn a_file_is_read_in_the_encoding_that_it_declares() {
    let project = Project::new();
    for default in [b"'\xe9'", b"'\xe8'"] {
        project.write(
            "pkg/__init__.py",
            [b"# -*- coding: latin-1 -*-\ndef f(a=", &default[..], b"): ..."].concat(),
        );
        project.commit(&[]);
    }
    project
        .opgate(&["check", "--base", "HEAD^", "--head", "HEAD"])
        .exits(1)
        .says("was `'é'` and is now `'è'`");
}

#[test]
fn patching_a_class_puts_it_in_focus() {
    use opgate::surface::{Focus, python::PythonRevisions};

    let shared = [
        ("pkg/__init__.py", "class Grid: ...\nclass Other: ..."),
        ("pkg/_patch.py", "from . import Grid as G\nfrom ._extra import blur\nG.blur = blur"),
    ];
    let trees = Trees::new(
        &shared,
        &[("pkg/_extra.py", "def blur(x): ...")],
        &[("pkg/_extra.py", "def blur(): ...")],
    );
    let mut focus = Focus::default();
    let reach = |it: opgate::findings::Comparison<'_>| {
        let python = PythonRevisions::read(
            [it.base, it.head],
            it.changes,
            it.sources.scope(),
            &it.sources.python,
            false,
        )?;
        python.reach(&mut focus, &|_| Vec::new()).map(drop)
    };
    trees.with([0, 1], reach).unwrap();
    assert!(focus.has("Grid") && !focus.has("Other"), "{focus:?}");
}
