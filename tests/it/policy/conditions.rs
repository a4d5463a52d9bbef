//! When rules fire.

use super::*;

/// Which of the conditions hold for the work tree, all tried in one run.
fn holding<'w>(project: &Project, whens: &[&'w str], args: &[&str]) -> Vec<&'w str> {
    let rules =
        whens.iter().enumerate().map(|(index, when)| format!("  - {{ name: '{index}', when: {when} }}\n"));
    project.write(".git/draft.yml", format!("rules:\n{}", rules.collect::<String>()));
    let report = check(project, &[&["--policy", ".git/draft.yml"], args].concat()).json();
    names(&report["notices"]).iter().map(|name| whens[name.parse::<usize>().unwrap()]).collect()
}

#[track_caller]
pub(super) fn only(project: &Project, hold: &[&str], fail: &[&str], args: &[&str]) {
    assert_eq!(holding(project, &[hold, fail].concat(), args), hold);
}

#[test]
fn keys_about_files_hold_for_one_file() {
    let project = project(
        "",
        &[("src/a.cc", "old\nkept\n"), ("gone.bin", &lines("gone", 99))],
        &[("src/a.cc", "new\nkept\n"), ("tools/b.cc", "cast\n")],
    );
    project.remove("gone.bin");
    let hold = [
        "{ paths: 'src/**', added: new, removed: old }",
        "{ paths: src, changed: '^old$' }",
        "{ status: added, added: [nothing, cast], file-size: '[5, 5]' }",
        "{ status: deleted, file-size: '>1kB' }",
        "{ paths: src, without: ['docs/**'] }",
        "{ all: [{ paths: src }, { added: cast }] }",
        "{ not: { paths: docs } }",
    ];
    let fail = [
        "{ paths: 'src/**', added: cast }",
        "{ changed: kept }",
        "{ added: old }",
        "{ removed: new }",
        "{ status: modified, paths: tools }",
        "{ file-size: '>1kB' }",
        "{ paths: src, without: ['tools/*'] }",
        "{ paths: '*.cc' }",
        "{ not: { paths: ['!src/**'] } }",
    ];
    only(&project, &hold, &fail, &[]);
}

#[test]
fn a_regex_goes_line_by_line_however_the_file_is_saved() {
    let middle = lines("middle", 20);
    let head = format!("\u{feff}CHECK(a,\r\n  b);\r\nTODO(ada) x\r\nTODO y\r\n{middle}end");
    let project = project("", &[("a", &middle)], &[("a", &head)]);
    let hold = [
        r"{ added: '^CHECK\(a,\n\s*b\);$' }",
        r"{ added: 'TODO.*', except: '\(\w+\)' }",
        "{ added: '^end$' }",
        r"{ added: ['TODO\(.*', x], except: ada }",
        "{ added: ['(?x) e n d # the last line', nothing] }",
    ];
    let fail = [
        "{ added: 'a,.*b' }",
        r"{ added: 'y\s+end' }",
        "{ added: 'TODO.*', except: TODO }",
        "{ added: '^$' }",
    ];
    only(&project, &hold, &fail, &[]);
}

#[test]
fn a_match_has_its_place_and_its_line() {
    let project =
        project(&rule("{ added: cast }"), &[("a", "one\ntwo\n")], &[("a", "one\ntwo\nGröße cast\n")]);
    let trigger = &check(&project, &[]).exits(1).json()["requirements"][0]["triggers"][0];
    assert_eq!([&trigger["line"], &trigger["column"], &trigger["width"]], [3, 7, 4]);
    assert_eq!(trigger["snippet"], "Größe cast");
}

#[test]
fn neither_attributes_nor_odd_bytes_hide_a_line() {
    let project = project(
        "",
        &[(".gitattributes", "* -diff\n*.cc binary\n")],
        &[("a.cc", "first\n"), ("b.cc", "\0\nsecond\n")],
    );
    project.write("c.cc", b"thi\xffrd\n");
    project.commit(&[]);
    let hold = ["{ added: first }", "{ added: second }", "{ added: 'thi.rd' }", "{ lines-added: '[2, 2]' }"];
    only(&project, &hold, &[], &["--head", "change"]);
}

#[test]
fn a_file_too_large_to_search_fires_the_rule() {
    let project = project("", &[], &[]);
    std::fs::File::create(project.path("huge")).unwrap().set_len((32 << 20) + 1).unwrap();
    let hold = ["{ added: cast }", "{ lines-added: '>=1000' }", "{ not: { added: cast } }"];
    only(&project, &hold, &["{ paths: src, added: cast }", "{ lines-removed: '>0' }"], &[]);
}

#[test]
fn totals_count_the_files_that_fit() {
    let project = project("", &[("a", "1\n2\n3\n")], &[("a", "1\n"), ("src/b", "x\ny\n"), ("src/c", "z\n")]);
    let hold = [
        "{ files: '>=3' }",
        "{ lines-added: '[3, 4)', lines-removed: '[2, 2]' }",
        "{ paths: src, files: '[2, 2]' }",
    ];
    let fail = [
        "{ files: '>3' }",
        "{ lines-added: '[1, 3)' }",
        "{ paths: src, lines-removed: '>0' }",
        "{ paths: x, files: '<9' }",
    ];
    only(&project, &hold, &fail, &[]);
}

#[test]
fn a_rename_is_one_file_with_two_paths_and_only_its_edits() {
    let (same, edited) = (lines("same", 10), lines("edited", 10));
    let project = project(
        "",
        &[("core/a", &same), ("core/b", &edited), ("core/c", &lines("gone", 10)), ("core/empty", "")],
        &[
            ("core/x/a", &same),
            ("misc/d", &format!("{edited}more\n")),
            ("core/e", &lines("other", 10)),
            ("blank", ""),
        ],
    );
    project.git(&["rm", "-q", "core/a", "core/b", "core/c", "core/empty"]);
    let hold = [
        "{ files: '[6, 6]', lines-added: '[11, 11]', lines-removed: '[10, 10]' }",
        "{ status: renamed, files: '[2, 2]' }",
        "{ paths: core/b, status: renamed, added: more }",
        "{ paths: misc, added: edited }",
        "{ paths: core, removed: edited }",
        "{ paths: misc, status: added, lines-added: '[11, 11]' }",
        "{ paths: core/b, status: deleted, lines-removed: '[10, 10]' }",
    ];
    only(
        &project,
        &hold,
        &[
            "{ changed: edited }",
            "{ paths: core, changed: same }",
            "{ paths: [core/a, core/x], status: [added, deleted] }",
        ],
        &[],
    );
}

#[test]
fn many_edited_files_with_one_header_find_their_own_source() {
    let project = project("", &[], &[]);
    let content = |index| format!("{}{}", lines("licence", 5), lines(&format!("file {index}"), 5));
    project.git(&["checkout", "-q", "main"]);
    (0..100).for_each(|index| project.write(&format!("old/{index}"), content(index)));
    project.commit(&[]);
    std::fs::remove_dir_all(project.path("old")).unwrap();
    (0..100).for_each(|index| project.write(&format!("new/n{}", 99 - index), content(index) + "edit\n"));
    only(&project, &["{ files: '[100, 100]', lines-added: '[100, 100]', lines-removed: '<1' }"], &[], &[]);
}

#[test]
fn keys_about_findings_hold_for_one_finding() {
    let project = project("", &[WHOLE], &[(MODULE, "def f(a): ...\ndef g(a, b, c=1): ...\n")]);
    let hold = [
        "{ findings: breaking, subjects: '*.f' }",
        "{ findings: 'api-param-*', subjects: ['pkg*', '!*.f'] }",
    ];
    let fail = [
        "{ findings: breaking, subjects: '*.g' }",
        "{ findings: [breaking, '!api-param-removed'] }",
        "{ findings: ['op-*', docs] }",
        "{ max-abs-diff: '>=0' }",
    ];
    only(&project, &hold, &fail, &[]);
}

#[test]
fn the_pull_requests_own_words_can_fire_a_rule() {
    let project = project("", &[], &[("a", "1")]);
    project.git(&["commit", "-q", "--allow-empty", "-m", "Tidy\n\nskip-tests"]);
    project.commit(&[]);
    let args = ["--title", "WIP: x", "--body", "- a\r\nb\r\n", "--label", "Urgent,x", "--author", "@Ada"];
    let hold = [
        "{ title: '^WIP' }",
        r"{ body: 'a\nb$' }",
        "{ labels: [urgent, other] }",
        "{ author: ada }",
        "{ branch: 'ma*' }",
        "{ commit-message: '^skip-tests$' }",
    ];
    let fail = [
        "{ title: '^x' }",
        "{ labels: urge }",
        "{ author: bo }",
        "{ branch: change }",
        "{ commit-message: nope }",
    ];
    only(&project, &hold, &fail, &args);
}

#[test]
fn a_rule_is_not_evaluated_only_if_the_unknown_would_decide() {
    let policy = "rules:
      - { name: open, when: { paths: a, not: { title: x } }, forbid: true }
      - { name: fails, when: { paths: b, title: x }, forbid: true }
      - { name: holds, when: { any: [{ labels: x }, { paths: a }] } }";
    let project = project(policy, &[], &[("a", "1")]);
    let report = check(&project, &[]).exits(0).json();
    assert_eq!([names(&report["not_evaluated"]), names(&report["notices"])], [["open"], ["holds"]]);
    let error = PullRequest::default().evaluate(&project).unwrap_err();
    assert!(error.message.contains("`open` cannot be evaluated: it depends on the title"), "{error}");
}

#[test]
fn interface_takes_the_findings_that_no_blocking_rule_took() {
    let both = (MODULE, "def f(a): ...\ndef g(a): ...\n");
    assert_eq!(fired(&project(&rule("{ subjects: pkg.f }"), &[WHOLE], &[BROKEN]), &[]), ["r"]);
    assert_eq!(fired(&project(&rule("{ subjects: pkg.f }"), &[WHOLE], &[both]), &[]), ["r", "interface"]);
    assert_eq!(fired(&project(&rule("{ paths: src }"), &[WHOLE], &[BROKEN]), &[]), ["r", "interface"]);
    let informs = "rules: [{ name: note, when: { findings: breaking } }]";
    assert_eq!(fired(&project(informs, &[WHOLE], &[BROKEN]), &[]), ["interface"]);
}

#[test]
fn a_built_in_rule_can_be_given_other_approvers() {
    let policy = "rules: [{ name: interface, require: { users: ada } }, { name: gate, forbid: true }]";
    let project = project(policy, &[WHOLE], &[BROKEN]);
    check(&project, &["--approved-by", "bo"]).exits(1);
    check(&project, &["--approved-by", "ada"]).exits(0);
    project.write("Jenkinsfile", "x");
    assert_eq!(check(&project, &["--approved-by", "ada"]).exits(1).json()["verdict"], "forbidden");
}

#[test]
fn the_gate_takes_every_ci_file_whatever_is_allowed() {
    let gated = [
        ".github/workflows/a.yml",
        ".github/actions/a/run.sh",
        ".gitea/workflows/a.yml",
        ".forgejo/workflows/a.yml",
        ".gitlab-ci.yml",
        "ci/test.gitlab-ci.yml",
        "Jenkinsfile",
        "ci/Jenkinsfile.gpu",
        ".buildkite/pipeline.yml",
        ".circleci/config.yml",
        "azure-pipelines.yml",
        ".woodpecker.yml",
        ".woodpecker/a.yml",
    ];
    let head: Vec<_> =
        gated.iter().chain(&[".github/README.md", "a.yml"]).map(|path| (*path, "run: opgate")).collect();
    let project = project("rules: [{ name: all, when: { paths: '**' }, allow: true }]", &[], &head);
    let gate = &check(&project, &[]).exits(1).json()["requirements"][0];
    assert_eq!(gate["triggers"].as_array().unwrap().len(), gated.len(), "{gate}");
}

#[test]
fn an_allow_must_match_every_public_name() {
    let policy = "rules: [{ name: lab, when: { subjects: 'pkg.lab.*' }, allow: true }]";
    for (init, code) in [("", 0), ("from .lab import f\n", 1)] {
        let base = [(MODULE, init), ("src/pkg/lab.py", "def f(a, b): ...\n")];
        check(&project(policy, &base, &[("src/pkg/lab.py", "def f(a): ...\n")]), &[])
            .exits(code)
            .says("breaking");
    }
}

#[test]
fn an_allow_takes_only_the_findings_that_fit_each_of_its_conditions() {
    for when in [
        "{ findings: breaking, paths: '**/lab.py' }",
        "{ all: [{ findings: breaking }, { paths: '**/lab.py' }] }",
        "{ findings: breaking, any: [{ paths: '**/lab.py', added: def }, { paths: docs }] }",
        "{ all: [{ subjects: 'pkg.lab.*', files: '<5' }, { findings: breaking }] }",
        "{ findings: breaking, all: [{ paths: '**/lab.py' }, { files: '<5' }] }",
        "{ findings: breaking, any: [{ all: [{ paths: '**/lab.py' }, { files: '<5' }] }, { paths: docs }] }",
        "{ subjects: 'pkg.lab.*', any: [{ findings: breaking }, { findings: drift }] }",
    ] {
        let policy = format!("rules: [{{ name: lab, when: {when}, allow: true }}]");
        let project =
            project(&policy, &[WHOLE, ("src/pkg/lab.py", WHOLE.1)], &[("src/pkg/lab.py", BROKEN.1)]);
        check(&project, &[]).exits(0);
        project.write(BROKEN.0, BROKEN.1);
        assert_eq!(fired(&project, &[]), ["interface"], "{when}");
    }
}

#[test]
fn an_allow_takes_only_the_files_that_fit_each_of_its_conditions() {
    let policy = "rules:
      - { name: edits, when: { paths: '**' }, forbid: true }
      - { name: new-pages, when: { all: [{ paths: docs }, { status: added }] }, allow: true }";
    let project = project(policy, &[("docs/old", "1")], &[("docs/new", "2")]);
    check(&project, &[]).exits(0);
    project.write("code", "3");
    assert_eq!(fired(&project, &[]), ["edits"]);
    // Each condition still holds, but for another file.
    project.remove("docs/new");
    project.write("docs/old", "4");
    assert_eq!(fired(&project, &[]), ["edits"]);
}

#[test]
fn allowed_files_and_lines_leave_the_other_rules() {
    let policy = "rules:
      - { name: big, when: { files: '>=2' }, forbid: true }
      - { name: cast, when: { added: cast }, forbid: true }
      - { name: core, when: { paths: core }, forbid: true }
      - { name: vendored, when: { paths: vendor }, allow: true }
      - { name: excused, when: { added: NOLINT }, allow: true }";
    let project =
        project(policy, &[("core/a", "core\n")], &[("vendor/b", "cast\n"), ("c", "cast // NOLINT\n")]);
    assert_eq!(names(&check(&project, &[]).exits(0).json()["notices"]), ["vendored", "excused"]);
    project.write("c", "cast // NOLINT\ncast\n");
    project.git(&["mv", "core/a", "vendor/a"]);
    assert_eq!(fired(&project, &[]), ["big", "cast", "core"]);
}
