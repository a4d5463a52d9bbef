//! What a regex for lines sees of a file.

use super::conditions::only;
use super::*;

fn edit(base: &str, head: &str) -> Project {
    project("", &[("a", base)], &[("a", head)])
}

/// The line, the column and the text of each match.
fn matches(when: &str, base: &str, head: &str) -> Vec<String> {
    let report = check(&project(&rule(when), &[("a", base)], &[("a", head)]), &[]).exits(1).json();
    let show = |at: &Value| format!("{}:{} {}", at["line"], at["column"], at["matched"].as_str().unwrap());
    report["requirements"][0]["triggers"].as_array().unwrap().iter().map(show).collect()
}

#[test]
fn lines_that_are_not_adjacent_are_never_joined() {
    let project = edit("kept\n", "one\nkept\ntwo\n");
    let hold = [r"{ added: 'one\nkept\ntwo' }", r"{ added: '^kept\ntwo$' }"];
    only(&project, &hold, &[r"{ added: 'one\ntwo' }", r"{ added: '\s*kept\s*' }"], &[]);
}

#[test]
fn only_the_statement_that_was_edited_is_reported_at_its_changed_line() {
    let file = |name| format!("F(\r\n  a);\r\nF(\r\n  {name});\r\nF(\r\n  c);\r\n");
    let found = matches(r"{ changed: 'F\([^;]*;' }", &file("old"), &file("new"));
    assert_eq!(found, ["4:1 F(\n  old);", "4:1 F(\n  new);"]);
}

#[test]
fn a_line_taken_out_of_a_statement_is_an_edit_of_it() {
    let (with, without) = ("CHECK(a,\n  message,\n  b);\n", "CHECK(a,\n  b);\n");
    let added = r"{ added: 'CHECK\([^;]*;', except: message }";
    assert_eq!(matches(added, with, without), ["2:1 CHECK(a,\n  b);"]);
    assert_eq!(matches(&added.replace("added", "removed"), without, with), ["2:1 CHECK(a,\n  b);"]);
    only(&edit(&format!("above\n{without}below\n"), without), &[], &[added], &[]);
}

#[test]
fn a_match_on_one_line_takes_no_white_space_from_lines_that_stayed() {
    assert_eq!(
        matches(r"{ added: '^\s*@skip\s*' }", "a\n\n\n  b\n", "a\n\n\n  @skip\n  b\n"),
        ["4:1   @skip\n"]
    );
}

#[test]
fn an_old_match_neither_swallows_nor_excuses_a_new_one() {
    let (good, bad) = ("CHECK(a, message);\n", "CHECK(b);\n");
    let greedy = r"{ added: '(?s)CHECK\(.*\);', except: message }";
    assert_eq!(matches(greedy, good, &format!("{good}{bad}")), ["2:1 CHECK(b);"]);
    assert_eq!(matches(greedy, good, &format!("{bad}{good}")), ["1:1 CHECK(b);"]);
    assert_eq!(matches(r"{ added: ['a\nb', 'b\nc'] }", "a\nb\n", "a\nb\nc\n"), ["3:1 b\nc"]);
}

#[test]
fn the_ends_of_the_text_are_those_of_the_file() {
    let project = edit("first\nlast\n", "first\nnew\nlast\n");
    let hold =
        [r"{ added: '\Afirst\nnew' }", r"{ added: '^new$' }", r"{ added: '(?s)\A.*\z', except: licence }"];
    let fail = [r"{ added: '\Anew' }", r"{ added: 'new\n\z' }", r"{ added: '(?s)\A.*\z', except: first }"];
    only(&project, &hold, &fail, &[]);
}

#[test]
fn lines_that_were_already_there_let_nothing_through() {
    for marked in [r"(?s)generated.*", r"(?s)\Agenerated.*"] {
        let allowed = format!(
            "rules:
              - {{ name: r, when: {{ added: cast }}, forbid: true }}
              - {{ name: marked, when: {{ added: '{marked}' }}, allow: true }}"
        );
        for policy in [allowed, rule(&format!("{{ not: {{ added: '{marked}' }} }}"))] {
            let head = [("a", "generated\ncast\n")];
            assert_eq!(fired(&project(&policy, &[("a", "generated\n")], &head), &[]), ["r"]);
            check(&project(&policy, &[], &head), &[]).exits(0);
        }
    }
}

#[test]
fn a_file_that_a_regex_might_read_again_and_again_fires_the_rule() {
    let old = format!("{}\n", "x".repeat(1000)).repeat(3000);
    let project = edit(&old, &format!("{old}y\n"));
    only(&project, &[r"{ added: 'x+\s?' }"], &["{ added: 'x+' }", r"{ added: 'z\s' }"], &[]);
}

#[test]
fn an_allowed_line_does_not_excuse_the_part_of_a_statement_that_it_replaces() {
    let policy = r"rules:
      - { name: r, when: { added: 'CHECK\([^;]*;', except: message }, forbid: true }
      - { name: comments, when: { added: '^ *//.*' }, allow: true }";
    let change = |base: &str, head: &str| project(policy, &[("a", base)], &[("a", head)]);
    assert_eq!(fired(&change("CHECK(a,\n  message,\n  b);\n", "CHECK(a,\n  // gone\n  b);\n"), &[]), ["r"]);
    check(&change("CHECK(a,\n  b);\n", "CHECK(a,\n  // Why.\n  b);\n"), &[]).exits(0);
    check(&change("// old\n", "// CHECK(a);\n"), &[]).exits(0);
}
