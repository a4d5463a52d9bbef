//! What a policy tells the bot: whom to ask, what to leave out, and how to show a rule.

use opgate::policy::{Effect, ReviewSettings};

use super::*;

fn load(text: &str) -> ActivePolicy {
    let project = Project::new();
    project.write(POLICY, text);
    ActivePolicy::from_file(&project.root().join(POLICY)).unwrap().valid().unwrap()
}

fn asked(require: &str) -> Vec<String> {
    let policy = load(&format!(
        "groups: {{ api: {{ users: [cy, bo] }} }}\nrules: [{{ name: r, require: {require} }}]"
    ));
    let Effect::Require(parts) = &policy.rules()[0].effect else { panic!("no `require`") };
    parts[0].ask.iter().map(Login::to_string).collect()
}

#[test]
fn ask_keeps_its_order_and_expands_groups() {
    assert_eq!(asked("{ users: [ada, di], groups: api, ask: [di, api, Bo] }"), ["di", "cy", "bo"]);
    assert_eq!(asked("{ ask: '@api' }"), ["api"]);
    assert_eq!(asked("{ users: ada, teams: acme/x, ask: zed }"), ["zed"]);
    assert_eq!(asked("{ users: ada, ask: [zed, ada] }"), ["ada"]);
    assert_eq!(asked("{ users: ada }"), [""; 0]);
}

#[test]
fn the_people_who_are_not_asked_still_count() {
    let project =
        project("rules: [{ name: r, require: { users: [ada, bo], ask: ada } }]", &[], &[("a", "1")]);
    check(&project, &[]).exits(1);
    check(&project, &["--approved-by", "bo"]).exits(0);
}

#[test]
fn each_review_switch_is_on_unless_the_policy_turns_it_off() {
    let settings = |requests, line_comments| ReviewSettings { requests, line_comments };
    assert_eq!(ActivePolicy::default().review(), settings(true, true));
    assert_eq!(load("review: { requests: false }").review(), settings(false, true));
    assert_eq!(load("review: { line-comments: false }").review(), settings(true, false));
}

#[test]
fn a_condition_is_shown_on_one_line_that_means_the_same() {
    let policy = load(
        r#"rules:
  - name: r
    when:
      paths: &code
        - src/**  # a comment
        - setup.py
      added: ["it's", "a\nb", "true"]
      not: { without: *code, files: ">2" }
  - name: always
  - { name: gate, require: { count: 2 } }
"#,
    );
    let texts: Vec<_> = policy.rules().iter().map(|rule| rule.condition_text()).collect();
    let expected = r#"{ paths: ['src/**', setup.py], added: ['it''s', "a\nb", 'true'], not: { without: ['src/**', setup.py], files: '>2' } }"#;
    assert_eq!(texts[..2], [expected, "every change"]);
    assert_eq!(load(&rule(expected)).rules()[0].condition_text(), expected);
    assert!(texts[2].starts_with("{ paths: ['.github/opgate.yml', "), "{}", texts[2]);
    assert!(texts[3].starts_with("{ findings: [breaking, drift, unverified] }"), "{}", texts[3]);
}
