//! Mistakes in a policy, and changes that edit one.

use super::*;

fn validate(policy: &str) -> Run {
    let project = Project::new();
    project.write("src/a.cc", "");
    project.write(POLICY, policy);
    project.opgate(&["validate"])
}

#[test]
fn every_mistake_is_listed_at_once_with_its_place_and_a_way_out() {
    let policy = r#"groups:
  api: { users: [ada, acme/x], taems: [a/b] }
rules:
  - name: a
    when: { pahts: [a], findings: [braking, api-param-remove], added: '(', files: '20' }
    require: { groups: [apj] }
  - name: a
    when:
      paths: ["a/["]
      removed: "\bfoo"
      title:
      not: { any: [{ lables: x }] }
    require: [{ users: [bo] }, { users: [Bo] }]
  - name: c
    when: { except: x, labels: [] }
    require: { count: 2, users: [bo] }
    forbid: true
  - { name: d, require: [{ count: 2, users: [bo, Bo] }, { count: 0 }, { users: [] }] }
"#;
    let run = validate(policy).exits(2);
    let expected = [
        "2:23: `acme/x` is a team",
        "2:32: unknown key `taems`\n  help: did you mean `teams`?",
        "5:13: unknown key `pahts`\n  help: did you mean `paths`?",
        "5:36: `braking` is neither a class nor a rule id\n  help: did you mean `breaking`?",
        "5:45: `api-param-remove` is neither a class nor a rule id\n  help: did you mean `api-param-removed`?",
        "5:71: invalid regex `(`: unclosed group",
        "5:83: invalid interval",
        "6:25: unknown group `apj`\n  help: did you mean `api`?",
        "7:11: two rules are named `a`",
        "9:15: invalid glob `a/[`",
        "10:16: between double quotes, `\\b` is a backspace",
        "11:7: `title` has no value",
        "12:22: unknown key `lables`",
        "13:14: these parts can never all be met",
        "15:21: `except` needs",
        "15:32: this list is empty",
        "17:13: a rule takes only one of",
        "18:35: a count of 2 can never be met by a list of 1",
        "18:66: `count` must be at least 1",
        "18:71: a count of 1 can never be met by a list of 0",
    ];
    let run = expected.iter().fold(run, |run, text| run.says(&format!("error: .opgate.yml:{text}")));
    run.says(&format!("has {} errors", expected.len()));
}

#[test]
fn what_yaml_would_misread_is_an_error() {
    for (policy, says) in [
        (
            "rules:\n- name: a\n  when:\n    paths:\n    - !a/**",
            "5:7: YAML takes a value that starts with `!`",
        ),
        ("rules:\n- name: a\n  when:\n    files: >=20", "between single quotes"),
        ("rules:\n- name: a\n  when:\n    added: #include", "4:5: `added` has no value"),
        ("rules:\n- name: a\n  require:", "3:3: `require` has no value"),
        ("rules: [{ name: a, when: { files: [10, 500] } }]", "put the value between quotes"),
        ("rules: [{ name: a, when: { status: aded } }]", "did you mean `added`?"),
        ("rules: [{ name: a, require: [{ user: ada }] }]", "did you mean `users`?"),
        ("rules: [{ name: a, require: { users: 'ada, bo' } }]", "is not a login"),
        ("rules: [{ name: a, require: { ask: acme/api } }]", "1:36: `acme/api` is a team"),
        ("rules: [{ name: a, lasts: rule }]", "1:27: `lasts` needs `require`"),
        ("rules: [{ name: a, require: {}, lasts: rules }]", "did you mean `rule`?"),
        ("review: { line_comments: false }", "1:11: unknown key `line_comments`"),
        ("review: { requests: never }", "1:21: review.requests: invalid type"),
        ("rules: [{ name: a, allow: true }]", "this would allow everything"),
        ("groups:\n  a: { users: x }\n  a: { users: y }", "3:3: the key `a` is given twice"),
        ("sources: { ops: [{ format: paddle, fils: [a] }] }", "did you mean `files`?"),
        ("rules: []\n---\nrules: []", "a second YAML document"),
        ("version: 2\nnew-key: 1", "upgrade opgate"),
    ] {
        validate(policy).exits(2).says(says);
    }
}

#[test]
fn a_policy_past_a_limit_is_refused() {
    let level =
        |number: usize| format!("a{number}: &a{number} [{}]\n", format!("*a{},", number - 1).repeat(50));
    validate(&format!("a0: &a0 x\n{}", (1..30).map(level).collect::<String>()))
        .exits(2)
        .says("aliases expanded");
    validate(&format!("rules: {}", "[".repeat(100_000))).exits(2);
    validate(&rule(&format!("{}{{}}{}", "{ not: ".repeat(50), " }".repeat(50)))).exits(2).says("levels deep");
    validate(&"# padding\n".repeat(110_000)).exits(2).says("over the limit of 1 MiB");
    validate(&rule("{ added: '(a{1000}){1000}' }")).exits(2).says("needs more than 10 MiB");
}

#[test]
fn a_glob_that_matches_nothing_is_a_warning() {
    let policy = format!("sources: {{ python: [src/pgk] }}\n{}", rule("{ paths: ['src/**', '*.cc'] }"));
    let run = validate(&policy).exits(0).says("warning: .opgate.yml:1:21: `src/pgk` matches nothing");
    run.says("3:42: `*.cc` matches nothing in the tree\n  help: to match in every folder, write `**/*.cc`")
        .says("2 warnings");
}

#[test]
fn asking_someone_who_cannot_approve_is_a_warning() {
    let policy =
        "groups: { ops: { teams: a/b } }\nrules: [{ name: r, require: { users: ada, ask: [bo, ops] } }]";
    validate(policy)
        .exits(0)
        .says("warning: .opgate.yml:2:49: an approval by `bo` can never count here")
        .says("warning: .opgate.yml:2:53: the group `ops` has no `users` to ask");
}

#[test]
fn a_policy_as_people_save_it_means_the_same() {
    let plain = "groups:\n  größe: { users: &all [ada] }\nrules:\n  - name: r\n    when:\n      paths: [größe]\n    require: { groups: [größe], users: *all }\n";
    for policy in
        [plain.replace('\n', "  \r\n"), format!("\u{feff}{plain}"), format!("# Größe\n---\n{plain}...\n")]
    {
        let project = project(&policy, &[], &[("größe", "1")]);
        assert_eq!(fired(&project, &[]), ["r"]);
        check(&project, &["--approved-by", "ada"]).exits(0);
    }
    for empty in ["", "# nothing\n", "---\n", "groups:\nrules:\n"] {
        validate(empty).exits(0);
    }
}

#[test]
fn a_no_break_space_is_named_and_never_becomes_part_of_a_glob() {
    let plain = "rules:\n  - name: r\n    when: { paths: [a, b] }\n    forbid: true\n";
    for (space, line) in [("  - name", 2), ("- name", 2), (" b]", 3), ("    forbid", 4), (" true", 4)] {
        let pasted = plain.replace(space, &space.replacen(' ', "\u{a0}", 1));
        validate(&pasted).exits(2).says(&format!("line {line} has a no-break space"));
    }
    let quoted = project(&plain.replace(" b]", " '\u{a0}b']"), &[], &[("\u{a0}b", "1")]);
    assert_eq!(fired(&quoted, &[]), ["r"]);
}

#[test]
fn an_edited_policy_is_validated_in_the_same_check() {
    let project = project("", &[WHOLE], &[]);
    for (path, policy, says) in [
        (POLICY, "rulse: []", "did you mean `rules`?"),
        (POLICY, "sources: { python: [src/pgk] }", "matches nothing"),
        (POLICY, "sources: { tensors: ['*.npy'] }", "matches nothing"),
        (".github/opgate.yml", "rules: []", "keep one of the two"),
    ] {
        project.write(path, policy);
        let report = check(&project, &["--approved-by", "ada"]).exits(1).says(says).json();
        assert_eq!(report["verdict"], "forbidden");
    }
    project.remove(POLICY);
    assert_eq!(fired(&project, &[]), ["gate"]);
    check(&project, &["--approved-by", "ada"]).exits(0);
}

#[test]
fn only_a_repair_gets_past_an_invalid_policy() {
    for invalid in ["rulse: []", "sources: { python: [src/pgk] }"] {
        let project = project(invalid, &[WHOLE], &[("a", "1")]);
        check(&project, &["--approved-by", "ada"]).exits(2);
        project.write(POLICY, "still: wrong");
        check(&project, &["--approved-by", "ada"]).exits(2);

        // The repair's own rules do not apply to it.
        project.write(POLICY, "self-approve: zed\nrules: [{ name: gate }, { name: interface }]");
        project.write(BROKEN.0, BROKEN.1);
        assert_eq!(fired(&project, &[]), ["interface", "gate"]);
        check(&project, &["--author", "zed"]).exits(1);
        check(&project, &["--approved-by", "ada"]).exits(0);
    }
}

#[test]
fn a_policy_under_a_second_name_is_caught_before_the_merge() {
    let project = Project::with_change(&[WHOLE], &[(POLICY, "")]);
    project.git(&["checkout", "-q", "main"]);
    project.commit(&[(".github/opgate.yml", "")]);
    check(&project, &["--head", "change", "--approved-by", "ada"]).exits(1).says("keep one of the two");
}

#[test]
fn a_policy_at_a_chosen_path_is_gated_and_validated() {
    let project = Project::with_change(&[("ci/[gate].yml", "")], &[("ci/[gate].yml", "rulse: []")]);
    let repo = Repo::open(project.root()).unwrap();
    let policy = ActivePolicy::load(&repo, repo.resolve("main").unwrap(), Some("ci/[gate].yml")).unwrap();
    let verdict = PullRequest { policy, ..Default::default() }.evaluate(&project).unwrap();
    assert_eq!((verdict.requirements[0].rule.name.as_str(), verdict.policy_errors.len()), ("gate", 1));
}

#[test]
fn the_committed_schema_is_current() {
    let schema = Project::new().opgate(&["validate", "--schema"]).exits(0).stdout;
    let is_current = schema == include_str!("../../../docs/opgate.schema.json");
    assert!(is_current, "run `cargo run -- validate --schema > docs/opgate.schema.json`");
}
