//! `released`: a break is waived only with proof that no user can have the thing.

use super::*;

const ONLY_G: (&str, &str) = (MODULE, "def g(a, b): ...\n");
const V: (&str, &str) = (POLICY, "released: 'v*'");

/// Each step is committed on `main`, and tagged if it names a tag.
fn history(steps: &[(Files<'_>, &str)]) -> Project {
    let project = Project::new();
    for (files, tag) in steps {
        project.commit(files);
        if !tag.is_empty() {
            project.git(&["tag", tag]);
        }
    }
    project
}

/// The exit status for these uncommitted edits, which are then undone.
fn status(project: &Project, edits: Files<'_>) -> i32 {
    edits.iter().for_each(|(path, text)| project.write(path, text));
    let run = check(project, &[]);
    assert!(run.code < 2, "{run:?}");
    project.git(&["checkout", "-q", "."]);
    run.code
}

/// Tags a commit that `main` does not have.
fn tag_aside(project: &Project, files: Files<'_>, tag: &str) {
    project.git(&["checkout", "-q", "--detach"]);
    project.commit(files);
    project.git(&["tag", tag]);
    project.git(&["checkout", "-q", "main"]);
}

#[test]
fn a_break_counts_only_if_a_release_has_its_subject() {
    let project = history(&[(&[V, ONLY_G], "v1.9"), (&[WHOLE], "")]);
    project.git(&["checkout", "-q", "-b", "change"]);
    project.commit(&[BROKEN]);
    assert_eq!(check(&project, &[]).exits(0).json()["findings"][0]["waiver"]["tag"], "v1.9");

    project.git(&["tag", "-a", "-m", "release", "v1.10", "main"]);
    check(&project, &[]).exits(1);
    // A tag on the change itself hides nothing.
    project.git(&["tag", "v2.0"]);
    check(&project, &[]).exits(1);
    project.git(&["tag", "-d", "v1.9", "v1.10", "v2.0"]);
    check(&project, &[]).exits(1);
}

#[test]
fn a_release_that_cannot_be_read_or_lacks_the_source_waives_nothing() {
    for release in [(MODULE, "def f(a, b:\n"), ("src/other/__init__.py", "")] {
        assert_eq!(status(&history(&[(&[V, release], "v1.0"), (&[WHOLE], "")]), &[BROKEN]), 1);
    }
}

#[test]
fn a_source_that_has_moved_since_the_release_is_found_at_its_old_place() {
    const OPS: &str = "- op: f\n  args: (Tensor x)\n  output: Tensor\n";
    let named = |package: &str, ops: &str| {
        format!(
            "released: 'v*'\nsources: {{ python: [{package}], ops: [{{ format: paddle, files: [{ops}] }}] }}"
        )
    };
    let old = [(POLICY, &*named("odd/pkg", "a.yaml")), ("odd/pkg/__init__.py", ONLY_G.1), ("a.yaml", OPS)];
    let project = history(&[(&old, "v1.0")]);
    project.git(&["rm", "-rq", "odd", "a.yaml"]);
    let more_ops = OPS.replace("op: f", "op: new");
    project.commit(&[(POLICY, &named("src/pkg", "b.yaml")), WHOLE, ("b.yaml", &format!("{OPS}{more_ops}"))]);
    assert_eq!(status(&project, &[BROKEN, ("b.yaml", OPS)]), 0);
    assert_eq!(status(&project, &[(MODULE, "def f(a, b): ...")]), 1);
    assert_eq!(status(&project, &[("b.yaml", &more_ops)]), 1);
}

#[test]
fn the_newest_release_of_the_target_counts_beside_the_highest() {
    // A maintenance branch.
    let project = history(&[(&[V, WHOLE], "v1.0"), (&[], "")]);
    tag_aside(&project, &[ONLY_G], "v2.0");
    assert_eq!(status(&project, &[ONLY_G]), 1);
    // Versions that began again from a lower number.
    assert_eq!(status(&history(&[(&[V, ONLY_G], "v2019.1"), (&[WHOLE], "v1.0")]), &[BROKEN]), 1);
    // Releases that are tagged on branches of their own, and a beta that came to nothing.
    let project = history(&[(&[V, ONLY_G], "v0.1")]);
    tag_aside(&project, &[], "v3.0b1");
    project.commit(&[WHOLE]);
    assert_eq!(status(&project, &[BROKEN]), 0);
    tag_aside(&project, &[], "v2.0");
    assert_eq!(status(&project, &[BROKEN]), 1);
}

#[test]
fn a_stray_tag_neither_stands_for_a_release_nor_spoils_one() {
    let project = history(&[(&[V], "vendor-sync-2021"), (&[ONLY_G], "v1.0"), (&[WHOLE], "vendor-sync-2022")]);
    assert_eq!(status(&project, &[BROKEN]), 0);
    assert_eq!(status(&project, &[(MODULE, "def f(a, b): ...")]), 1);
}

#[test]
fn a_release_under_a_newer_scheme_counts_although_the_globs_miss_it() {
    for (tag, wanted) in [("2.0", 1), ("pkg-2.0", 1), ("docs-2.0", 0)] {
        assert_eq!(status(&history(&[(&[V, ONLY_G], "v1.0"), (&[WHOLE], tag)]), &[BROKEN]), wanted, "{tag}");
    }
}

#[test]
fn a_release_that_is_tagged_beside_the_target_s_history_counts() {
    for (tag, wanted) in [
        ("1.1.0", 1),
        ("pkg-1.1.0", 1),
        ("release/1.1.0", 1),
        ("v1.0.0-hotfix1", 1),
        ("v1.0.0-acme", 1),
        ("v1.0.0-rc1", 0),
        ("docs-1.1.0", 0),
    ] {
        let project = history(&[(&[V, ONLY_G], "v1.0.0"), (&[WHOLE], "")]);
        tag_aside(&project, &[], tag);
        assert_eq!(status(&project, &[BROKEN]), wanted, "{tag}");
    }
}

#[test]
fn a_scheme_that_was_given_up_does_not_stop_waivers() {
    let project = Project::new();
    let mut git = crate::support::clean_command("git", project.root());
    git.env("GIT_COMMITTER_DATE", "2015-01-01T00:00:00Z");
    Run::of(git.args("-c user.name=t -c user.email=t@example.invalid commit --allow-empty -m x".split(' ')))
        .exits(0);
    project.git(&["tag", "release/2015.1"]);
    project.commit(&[V, ONLY_G]);
    project.git(&["tag", "v1.0"]);
    project.commit(&[WHOLE]);
    assert_eq!(status(&project, &[BROKEN]), 0);
}

#[test]
fn a_maintenance_release_beside_its_branch_counts_although_a_higher_one_exists() {
    for tag in ["v1.0.1", "v1.1.0", "v1.9.0"] {
        let project = history(&[(&[V, ONLY_G], "v1.0.0")]);
        ["v1.5.0", "v3.0.0"].iter().for_each(|other| tag_aside(&project, &[("version", other)], other));
        project.commit(&[WHOLE]);
        assert_eq!(status(&project, &[BROKEN]), 0);
        tag_aside(&project, &[], tag);
        assert_eq!(status(&project, &[BROKEN]), 1, "{tag}");
    }
}

#[test]
fn each_source_of_a_monorepo_has_its_own_tags() {
    const CORE: &str = "libs/core/core/__init__.py";
    const SDK: &str = "libs/sdk/sdk/__init__.py";
    for (released, in_core) in [
        ("'v*'", 0),
        ("'*'", 0),
        ("{ libs/core: 'v*', libs/sdk/: ['sdk==*'] }", 0),
        ("{ libs: 'v*', sdk: 'sdk==*' }", 0),
        ("{ libs/sdk/sdk: 'sdk==*' }", 1),
    ] {
        let policy = format!("released: {released}");
        let first = [
            (POLICY, &*policy),
            ("libs/core/setup.py", ""),
            ("libs/sdk/setup.py", ""),
            (CORE, ONLY_G.1),
            (SDK, ONLY_G.1),
        ];
        let project = history(&[(&first, "v1.0"), (&[(CORE, WHOLE.1), (SDK, WHOLE.1)], "sdk==0.2")]);
        assert_eq!(status(&project, &[(SDK, BROKEN.1)]), 1, "{released}");
        assert_eq!(status(&project, &[(CORE, BROKEN.1)]), in_core, "{released}");
    }
}

#[test]
fn tags_that_are_named_after_a_source_count_although_its_entry_misses_them() {
    const SDK: &str = "libs/sdk/sdk/__init__.py";
    for (tag, wanted) in
        [("sdk-v0.2.0", 1), ("@acme/sdk@0.2.0", 1), ("core-v0.2.0", 0), ("web-sdk-v0.2.0", 0)]
    {
        let first = [
            (POLICY, "released: { libs/sdk: 'v*' }"),
            ("libs/web-sdk/setup.py", ""),
            ("libs/web-sdk/web/__init__.py", ""),
            ("libs/sdk/setup.py", ""),
            (SDK, ONLY_G.1),
        ];
        let project = history(&[(&first, "v1.0"), (&[(SDK, WHOLE.1)], tag)]);
        assert_eq!(status(&project, &[(SDK, BROKEN.1)]), wanted, "{tag}");
    }
}

#[test]
fn what_is_unverified_is_waived_by_the_same_proof() {
    let with = (MODULE, "from other import Base\nclass A(Base):\n    def m(self): ...\n");
    let without = (MODULE, "from other import Base\nclass A(Base): ...\n");
    assert_eq!(status(&history(&[(&[V, without], "v1.0"), (&[with], "")]), &[without]), 0);
    assert_eq!(status(&history(&[(&[V, with], "v1.0")]), &[without]), 1);
    // The released class may have had it from the base that it has lost since.
    let project = history(&[(&[V, without], "v1.0"), (&[(MODULE, "class A:\n    def m(self): ...\n")], "")]);
    assert_eq!(status(&project, &[(MODULE, "class A: ...\n")]), 1);
}

#[test]
fn a_name_that_a_release_may_have_had_out_of_sight_is_not_waived() {
    for release in [
        "from other import *",
        "from ._native import *",
        "from ._native import f",
        "def __getattr__(name): ...",
    ] {
        let project = history(&[(&[V, (MODULE, release)], "v1.0"), (&[WHOLE], "")]);
        assert_eq!(status(&project, &[BROKEN]), 1, "{release}");
        assert_eq!(status(&project, &[ONLY_G]), 1, "{release}");
    }
    for (class, wanted) in [
        ("class A(other.B):\n", 1),
        ("class A:\n    def __getattr__(self, name): ...\n", 1),
        ("class A:\n", 0),
    ] {
        let [release, base, head] = ["x = 1", "def m(self, a): ...", "def m(self): ..."]
            .map(|member| format!("import other\n{class}    x = 1\n    {member}\n"));
        let project = history(&[(&[V, (MODULE, &release)], "v1.0"), (&[(MODULE, &base)], "")]);
        assert_eq!(status(&project, &[(MODULE, &head)]), wanted, "{class}");
    }
}

#[test]
fn an_open_package_in_a_release_casts_no_doubt_on_a_new_submodule() {
    let lazy = (MODULE, "import lazy\n__getattr__, __all__ = lazy.attach(__name__)\n");
    let plain = (MODULE, "__all__ = ['f']\ndef f(a, b): ...\n");
    let project = history(&[(&[V, lazy], "v1.0"), (&[plain, ("src/pkg/new.py", WHOLE.1)], "")]);
    assert_eq!(status(&project, &[("src/pkg/new.py", BROKEN.1)]), 0);
    assert_eq!(status(&project, &[(MODULE, "__all__ = ['f']\ndef f(a): ...\n")]), 1);
}

#[test]
fn a_module_that_may_have_been_compiled_in_a_release_is_not_waived() {
    for (released, added, wanted) in [
        ("src/pkg/fast.pyx", "src/pkg/fast.py", 1),
        ("src/pkg/fast.c", "src/pkg/fast.py", 1),
        ("src/pkg/fast.pyx", "src/pkg/fast.pyi", 1),
        ("native/module.c", "src/pkg/fast.pyi", 1),
        ("src/pkg/fast.pyi", "src/pkg/fast.pyi", 0),
        ("src/pkg/other.pyx", "src/pkg/fast.py", 0),
    ] {
        let project = history(&[(&[V, ONLY_G, (released, "")], "v1.0")]);
        project.remove(released);
        project.commit(&[(added, WHOLE.1)]);
        assert_eq!(status(&project, &[(added, BROKEN.1)]), wanted, "{released}, then {added}");
    }
}

#[test]
fn a_removal_is_announced_only_if_a_release_had_the_deprecation() {
    let policy =
        "released: 'v*'\nrules: [{ name: ok, when: { findings: api-deprecated-removed }, allow: true }]";
    let deprecated = (MODULE, "@deprecated('no')\ndef f(a, b): ...\ndef g(a, b): ...\n");
    let project = history(&[(&[(POLICY, policy), WHOLE], "v1.0"), (&[deprecated], "")]);
    assert_eq!(status(&project, &[ONLY_G]), 1);
    project.git(&["tag", "v1.1"]);
    assert_eq!(status(&project, &[ONLY_G]), 0);
    project.git(&["tag", "-d", "v1.0", "v1.1"]);
    assert_eq!(status(&project, &[ONLY_G]), 1);
}

#[test]
fn a_shallow_clone_does_not_take_the_end_of_its_history_for_proof() {
    let project = history(&[(&[V, WHOLE], "v1.0"), (&[], "")]);
    tag_aside(&project, &[ONLY_G], "v2.0");
    let url = format!("file://{}", project.root().display());
    project.git(&["clone", "-q", "--depth", "1", &url, "clone"]);
    project.git(&["-C", "clone", "fetch", "-q", "--depth", "1", "origin", "tag", "v2.0"]);
    project.write(&format!("clone/{MODULE}"), ONLY_G.1);
    check(&project, &["--repo", "clone"]).exits(1);
}

#[test]
fn history_is_walked_a_few_times_however_many_tags_have_the_change() {
    use std::cell::Cell;
    use std::collections::BTreeSet;

    use opgate::git::{CommitId, Header, History, Tag};

    struct Counting<'a>(&'a Repo, Cell<usize>);
    impl History for Counting<'_> {
        fn tags(&self) -> Result<Vec<Tag>> {
            self.0.tags()
        }
        fn header(&self, commit: CommitId) -> Result<Option<Header>> {
            self.0.header(commit)
        }
        fn containing(&self, commit: CommitId, tips: &[CommitId]) -> Result<BTreeSet<CommitId>> {
            self.1.update(|walks| walks + 1);
            self.0.containing(commit, tips)
        }
        fn revision(&self, commit: CommitId) -> Result<Revision<'_>> {
            self.0.revision(commit)
        }
    }

    let project = history(&[(&[V, ONLY_G], "v0.1"), (&[WHOLE], "")]);
    let (head, later) = (project.commit(&[BROKEN]), project.commit(&[]));
    (0..1000).for_each(|number| project.write(&format!(".git/refs/tags/v1.{number}"), &later));
    let repo = Repo::open(project.root()).unwrap();
    let (base, history) = (repo.resolve(&format!("{head}^")).unwrap(), Counting(&repo, Cell::new(0)));
    let verdict = evaluate(Request {
        repo: &repo,
        policy: &ActivePolicy::load(&repo, base, None).unwrap().unwrap(),
        policy_home: base,
        target: base,
        bases: &base.into(),
        head: &Revision::commit(&repo, head.parse().unwrap()).unwrap(),
        metadata: &Metadata::default(),
        reviews: &[],
        directory: &Directory::default(),
        specs: None,
        history: &history,
        unknowns: Unknowns::Listed,
    });
    assert_eq!(verdict.unwrap().findings[0].waiver, Some(opgate::verdict::Waiver::Unreleased("v0.1".into())));
    assert_eq!(history.1.get(), 3);
}

#[test]
fn a_registered_op_or_kernel_may_change_until_it_is_released() {
    let source = |namespace: &str, schemas: &str, types: &str| {
        format!(
            "TORCH_LIBRARY({namespace}, m) {{ {schemas} }}\nPD_REGISTER_KERNEL(k, CPU, ALL_LAYOUT, K, {types}) {{}}"
        )
    };
    let (old, new) = (r#"m.def("old(int a) -> ()");"#, r#"m.def("new(int a) -> ()");"#);
    let (released, today) =
        (source("TORCH_EXTENSION_NAME", old, "int"), source("acme", &[old, new].concat(), "int, bool"));
    let project =
        history(&[(&[V, WHOLE, ("csrc/ops.cc", &released)], "v1.0"), (&[("csrc/ops.cc", &today)], "")]);
    for (from, to, wanted) in [
        ("new(int a", "new(int b", 0),
        ("old(int a", "old(int b", 1),
        ("int, bool", "int", 0),
        ("int, bool", "bool", 1),
    ] {
        assert_eq!(status(&project, &[("csrc/ops.cc", &today.replace(from, to))]), wanted, "{from} to {to}");
    }
}
