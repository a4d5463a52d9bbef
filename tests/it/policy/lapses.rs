//! What keeps an approval of an earlier commit, and what lapses it.

use opgate::verdict::{IgnoredBecause, Trigger};

use super::*;

/// A change that `ada` approved as it stands.
fn approved(when: &str, base: Files<'_>, head: Files<'_>) -> (Project, PullRequest) {
    let project = project(&rule(when), base, head);
    let mut pull = PullRequest::default();
    pull.metadata.title = Some("title".into());
    pull.review("ada", ReviewState::Approved, this_commit(&project));
    let verdict = pull.evaluate(&project).unwrap();
    assert!(verdict.requirements.iter().any(|rule| rule.rule.name == "r" && rule.satisfied), "{verdict:?}");
    (project, pull)
}

#[track_caller]
fn keeps((project, pull): &(Project, PullRequest), files: Files<'_>) {
    project.commit(files);
    assert_eq!(pull.unmet(project), [""; 0]);
}

/// Returns what the report says came later.
#[track_caller]
fn lapses((project, pull): &(Project, PullRequest), files: Files<'_>) -> Vec<Trigger> {
    project.commit(files);
    let mut requirement = pull.evaluate(project).unwrap().requirements.remove(0);
    assert!(requirement.rule.name == "r" && !requirement.satisfied, "{requirement:?}");
    let IgnoredBecause::Outdated { new, .. } = requirement.ignored.remove(0).reason else {
        panic!("not outdated")
    };
    new.to_vec()
}

#[test]
fn a_break_stays_approved_until_there_is_a_new_one() {
    let change = approved("{ findings: breaking }", &[WHOLE], &[BROKEN]);
    keeps(
        &change,
        &[("README", "x"), (MODULE, "# moved down\n\ndef f(a):\n    return 1\ndef g(a, b): ...\n")],
    );
    rebase_over(&change.0, &[("other", "x")]);
    keeps(&change, &[]);
    assert_eq!(lapses(&change, &[(MODULE, "def f(a): ...\ndef g(a): ...\n")]), [Trigger::Finding(1)]);
    keeps(&change, &[BROKEN]);
}

#[test]
fn more_files_lapse_a_size_rule_and_fewer_do_not() {
    let change = approved("{ files: '>=2' }", &[], &[("a", "1"), ("b", "2"), ("c", "3")]);
    change.0.remove("c");
    keeps(&change, &[]);
    assert_eq!(lapses(&change, &[("d", "4")]), [Trigger::File { path: "d".into() }]);
}

#[test]
fn a_size_beside_another_condition_still_binds_every_file() {
    lapses(&approved("{ findings: breaking, files: '>=1' }", &[WHOLE], &[BROKEN]), &[("d", "4")]);
    keeps(&approved("{ findings: breaking, title: title }", &[WHOLE], &[BROKEN]), &[("d", "4")]);
    lapses(
        &approved("{ any: [{ findings: breaking }, { title: title }] }", &[WHOLE], &[BROKEN]),
        &[("d", "4")],
    );
    lapses(&approved("{ not: { paths: x } }", &[], &[("a", "1")]), &[("a", "2")]);
}

#[test]
fn a_second_identical_line_lapses() {
    let change = approved("{ added: cast }", &[], &[("a", "cast\n")]);
    keeps(&change, &[("a", "other\ncast\n")]);
    assert_eq!(lapses(&change, &[("a", "cast\ncast\n")]).len(), 1);
    lapses(&change, &[("a", "other\n"), ("b", "cast\n")]);
}

const TESTS: &str = "\
class A:
    @retry
    def test_a(self):
        run(1)

    @retry
    def test_b(self):
        run(1)

class B:
    @retry
    def test_a(self):
        run(1)
";

/// `TESTS` with `decorator` above the test of this index.
fn decorated(index: usize, decorator: &str) -> String {
    let mut text = TESTS.to_owned();
    text.insert_str(TESTS.match_indices("    @retry").nth(index).unwrap().0, decorator);
    text
}

#[test]
fn a_decorator_that_moves_to_another_test_lapses() {
    let on_one_line = "    @unittest.skip('slow')\n";
    let on_several = "    @unittest.skipIf(\n        slow,\n        'why',\n    )\n";
    for (regex, skip) in [("unittest.skip", on_one_line), ("unittest.skip", on_several), ("slow", on_several)]
    {
        let change =
            approved(&format!("{{ added: {regex} }}"), &[("t.py", TESTS)], &[("t.py", &decorated(0, skip))]);
        assert_eq!(lapses(&change, &[("t.py", &decorated(1, skip))]).len(), 1);
        lapses(&change, &[("t.py", &decorated(2, skip))]);
        keeps(&change, &[("t.py", &decorated(0, skip))]);
    }
}

#[test]
fn an_approved_line_outlives_a_rebase_and_edits_around_it() {
    let skipped = decorated(1, "    @unittest.skip('slow')\n");
    let change = approved("{ added: unittest.skip }", &[("t.py", TESTS)], &[("t.py", &skipped)]);
    rebase_over(&change.0, &[("t.py", &format!("import os\n\n{TESTS}"))]);
    keeps(&change, &[]);
    let edited = skipped.replace("run(1)", "run(2)").replace("class A:\n", "class A:\n    size = 1\n\n");
    keeps(&change, &[("t.py", &edited)]);
    keeps(&change, &[("t.py", &edited.replace('\n', "\r\n"))]);
    lapses(&change, &[("t.py", &skipped.replace("'slow'", "'broken'"))]);
}

#[test]
fn a_line_that_moves_to_another_function_or_statement_lapses() {
    let function =
        |name: &str, body: &str| format!("void {name}(\n    int x\n)\n{{\n#ifdef A\n{body}#endif\n}}\n");
    let file = |f: &str, g: &str| function("f", f) + &function("g", g);
    let (plain, cast) = ("  one();\n  two();\n", "  cast();\n  one();\n  two();\n");
    let change = approved("{ added: cast }", &[("a", &file(plain, plain))], &[("a", &file(cast, plain))]);
    keeps(&change, &[("a", &file(&cast.replace("two", "three"), ""))]);
    lapses(&change, &[("a", &file(plain, cast))]);
    lapses(&change, &[("a", &file("  one();\n  cast();\n  two();\n", plain))]);

    let change = approved("{ removed: cast }", &[("a", &file(cast, cast))], &[("a", &file(plain, cast))]);
    lapses(&change, &[("a", &file(cast, plain))]);
}

#[test]
fn a_further_edit_inside_an_approved_statement_lapses() {
    let call = |first, last| format!("CHECK({first},\n  b,\n  {last});\nrest\n");
    for regex in [r"CHECK\([^;]*;", r"CHECK\([^;]*"] {
        let when = format!("{{ added: '{regex}' }}");
        lapses(&approved(&when, &[("a", &call(1, 1))], &[("a", &call(2, 1))]), &[("a", &call(2, 2))]);
    }
}

#[test]
fn an_approval_that_lasts_for_the_rule_outlives_a_push_but_must_have_seen_it_fire() {
    let policy = "rules: [{ name: r, when: { files: '>=2' }, lasts: rule, require: { users: ada } }]";
    let mut change = (project(policy, &[], &[("a", "1")]), PullRequest::default());
    change.1.review("ada", ReviewState::Approved, this_commit(&change.0));
    assert_eq!(lapses(&change, &[("b", "2")]).len(), 2);

    change.1.review("ada", ReviewState::Approved, this_commit(&change.0));
    keeps(&change, &[("a", "3"), ("c", "4")]);

    for reviewed in [Reviewed::OtherTarget, Reviewed::Unavailable("gone".into())] {
        assert_eq!(
            PullRequest::default().review("ada", ReviewState::Approved, reviewed).unmet(&change.0),
            ["r"]
        );
    }
}

#[test]
fn a_match_past_the_thousandth_lapses() {
    let many = "cast\n".repeat(1500);
    lapses(&approved("{ added: cast }", &[], &[("a", &many)]), &[("a", &format!("{many}cast\n"))]);
}

#[test]
fn a_dropped_or_moved_hunk_lapses() {
    let [one, two, three] = ["one", "two", "three"].map(|stem| lines(stem, 10));
    let both = format!("{one}lock\n{two}unlock\n{three}");
    let change = approved("{ paths: a }", &[("a", &format!("{one}{two}{three}"))], &[("a", &both)]);
    lapses(&change, &[("a", &format!("{one}lock\n{two}{three}"))]);
    lapses(&change, &[("a", &format!("{one}lock\n{two}{three}unlock\n"))]);
    lapses(&change, &[("a", &format!("{one}unlock\n{two}lock\n{three}"))]);
    lapses(&change, &[("a", &both.replace("unlock\n", "unlock\r\n"))]);
    keeps(&change, &[("a", &both), ("b", "unrelated")]);
}

#[test]
fn a_changed_binary_or_mode_lapses() {
    lapses(&approved("{ paths: a }", &[("a", "\0one")], &[("a", "\0two")]), &[("a", "\0three")]);

    let change = approved("{ paths: a }", &[("a", "one\n")], &[("a", "two\n")]);
    change.0.git(&["config", "core.fileMode", "false"]);
    change.0.git(&["update-index", "--chmod=+x", "a"]);
    lapses(&change, &[]);
}

#[test]
fn another_destination_lapses_a_rename() {
    let change = approved("{ paths: core }", &[("core/a", "text\n"), ("core/b", "1")], &[("core/b", "2")]);
    change.0.git(&["mv", "core/a", "one"]);
    lapses(&change, &[]);
    let (project, mut pull) = change;
    pull.review("ada", ReviewState::Approved, this_commit(&project));
    project.git(&["mv", "one", "two"]);
    lapses(&(project, pull), &[]);
}

#[test]
fn another_alias_removed_lapses() {
    let exports = |names: &[&str]| {
        names.iter().map(|name| format!("from ._impl import f as {name}\n")).collect::<String>()
    };
    let base = [("src/pkg/_impl.py", WHOLE.1), (MODULE, &exports(&["a", "b", "c"]))];
    let change = approved("{ findings: breaking }", &base, &[(MODULE, &exports(&["a", "b"]))]);
    lapses(&change, &[(MODULE, &exports(&["a"]))]);
}

#[test]
fn a_further_edit_to_an_unparseable_module_lapses() {
    let change = approved("{ findings: unverified }", &[WHOLE], &[(MODULE, "def f(a, b:\n")]);
    keeps(&change, &[("README", "x")]);
    lapses(&change, &[(MODULE, "def f(a, b:\nmore\n")]);
}

#[test]
fn an_approval_from_before_the_rule_fired_does_not_count() {
    let project = project(&rule("{ paths: a, without: b }"), &[], &[("a", "1"), ("b", "2")]);
    let mut pull = PullRequest::default();
    pull.review("ada", ReviewState::Approved, this_commit(&project));
    project.remove("b");
    lapses(&(project, pull), &[]);
}

#[test]
fn an_approval_lapses_for_one_rule_alone() {
    let change = approved("{ paths: a }", &[WHOLE], &[BROKEN, ("a", "1")]);
    change.0.commit(&[("a", "2")]);
    assert_eq!(change.1.unmet(&change.0), ["r"]);
    change.0.commit(&[("a", "1"), (MODULE, "def f(a): ...\n")]);
    assert_eq!(change.1.unmet(&change.0), ["interface"]);
}

#[test]
fn a_statement_is_bound_up_to_where_its_brackets_close() {
    let file = |condition: &str, body: &str| {
        format!("@skipIf(\n    is_windows()\n    {condition},\n    'slow',\n)\ndef test():\n    {body}\n")
    };
    let change = approved("{ added: '@skipIf' }", &[], &[("a", &file("and is_old()", "run()"))]);
    keeps(&change, &[("a", &file("and is_old()", "walk()"))]);
    lapses(&change, &[("a", &file("or True", "walk()"))]);
}

#[test]
fn a_line_does_not_move_unseen_past_a_long_string_or_between_macros_or_conditions() {
    for (line, first, second) in [
        ("    cast()\n", "def a():\n    x = '''\ntext\n'''\n", "def b():\n    x = '''\ntext\n'''\n"),
        ("  cast() \\\n", "#define A \\\n", "#define B \\\n"),
        ("  cast();\n", "#ifdef DEBUG\n", "#else\n"),
    ] {
        let rest = "    end();\n";
        let change = approved("{ added: cast }", &[], &[("a", &[first, line, rest, second, rest].concat())]);
        lapses(&change, &[("a", &[first, rest, second, line, rest].concat())]);
    }
}
