//! What each format says.

use opgate::report::{self, Format, Summary, render};
use opgate::verdict::{Outcome, Verdict};
use serde_json::{Value, json};

use super::samples::{busy, clean, filled_with, large};

fn parsed(verdict: &Verdict, format: Format) -> Value {
    serde_json::from_str(&render(verdict, format, false)).unwrap()
}

#[test]
fn text_gives_the_verdict_then_each_finding_with_its_source() {
    insta::assert_snapshot!("text", render(&busy(), Format::Text, false));
    assert!(render(&clean(), Format::Text, false).starts_with("Passed: no approval is needed\n"));
}

#[test]
fn colour_changes_no_word() {
    let coloured = render(&busy(), Format::Text, true);
    assert!(coloured.contains('\u{1b}'));
    assert_eq!(anstream::adapter::strip_str(&coloured).to_string(), render(&busy(), Format::Text, false));
}

#[test]
fn the_summary_says_what_is_needed_from_whom_and_why_an_approval_lapsed() {
    let options = Summary {
        limit: Some(65_000),
        files_url: Some("https://forge.invalid/o/r/blob"),
        footer: Some("Footer."),
    };
    insta::assert_snapshot!("summary", report::summary(&busy(), &options));
}

#[test]
fn a_summary_of_thousands_of_findings_keeps_its_limit_the_rule_and_the_totals() {
    let verdict = large(5000);
    let listed =
        |text: &str| text.matches("\n- **breaking").count() + text.matches("\n- **compatible").count();
    for limit in [1000, 4000, 65_000] {
        let text = report::summary(&verdict, &Summary { limit: Some(limit), ..Summary::default() });
        assert!(text.len() <= limit && text.len() > limit * 2 / 3, "{} of {limit}", text.len());
        assert!(text.contains("10000 findings: 5000 breaking, 5000 compatible"));
        assert!(text.contains("1 person with write access"));
        let shown = listed(&text);
        assert!(text.contains(&format!("… and {} more.", 10_000 - shown)), "{text}");
        assert_eq!(text.matches("<details>").count(), text.matches("</details>").count());
    }
    assert_eq!(listed(&render(&verdict, Format::Markdown, false)), 10_000);
}

#[test]
fn one_huge_text_does_not_crowd_out_the_rest() {
    let verdict = filled_with(&"long ".repeat(100_000));
    let text = report::summary(&verdict, &Summary { limit: Some(65_000), ..Summary::default() });
    assert!(text.len() <= 65_000 && text.contains("**compatible**"), "{text}");
}

#[test]
fn inline_comments_say_what_is_wrong_with_their_line() {
    let verdict = busy();
    let comment = |index: usize| {
        let fired = &verdict.requirements[index];
        report::inline_comment(&verdict, &[(fired, fired.rule.triggers.iter().collect())])
    };
    insta::assert_snapshot!("inline", comment(1) + "\n=====\n" + &comment(2));
}

#[test]
fn the_status_names_the_most_urgent_rule_within_its_limit() {
    let mut verdict = busy();
    let status = report::status_description(&verdict);
    assert_eq!(status, "Needs approval: 1 more of @ada, @bo (rule api-break), and 1 more rule");
    verdict.requirements[2].forbidden = true;
    verdict.requirements[2].rule.name = "é🙂".repeat(200);
    verdict.outcome = Outcome::Forbidden;
    let status = report::status_description(&verdict);
    assert!(status.starts_with("Forbidden") && !status.contains('🙂'));
    assert_eq!(status.chars().count(), 140);
}

#[test]
fn json_holds_the_whole_verdict() {
    insta::assert_snapshot!("json", render(&busy(), Format::Json, false));
}

#[test]
fn annotations_point_at_head_only_and_fail_only_what_is_unmet() {
    insta::assert_snapshot!("github", render(&busy(), Format::Github, false));
}

#[test]
fn sarif_has_a_rule_for_each_result_and_encodes_paths() {
    let run = &parsed(&busy(), Format::Sarif)["runs"][0];
    let rules = run["tool"]["driver"]["rules"].as_array().unwrap();
    let results = run["results"].as_array().unwrap();
    assert!(results.iter().all(|result| rules.iter().any(|rule| rule["id"] == result["ruleId"])));
    let expected = json!({
        "artifactLocation": { "uri": "core/a%20b.cc" },
        "region": { "startLine": 7, "startColumn": 7, "endColumn": 17 },
    });
    assert_eq!(results[1]["locations"][0]["physicalLocation"], expected);
    assert_eq!(parsed(&clean(), Format::Sarif)["runs"][0]["results"], json!([]));
}

#[test]
fn code_quality_keeps_identical_lines_apart() {
    let issues = parsed(&busy(), Format::Codequality);
    assert_eq!(issues[1]["location"], json!({ "path": "core/a b.cc", "lines": { "begin": 7 } }));
    assert_eq!(issues[1]["description"], issues[2]["description"]);
    assert_ne!(issues[1]["fingerprint"], issues[2]["fingerprint"]);
    assert_eq!([&issues[0]["severity"], &issues[3]["severity"]], ["major", "info"]);
}

#[test]
fn junit_fails_exactly_when_the_verdict_does() {
    insta::assert_snapshot!("junit", render(&busy(), Format::Junit, false));
    assert!(render(&clean(), Format::Junit, false).contains(r#"tests="1""#));
    assert!(!render(&clean(), Format::Junit, false).contains("<failure"));
    let broken =
        Verdict { outcome: Outcome::Forbidden, policy_errors: filled_with("x").policy_errors, ..clean() };
    assert!(render(&broken, Format::Junit, false).contains("<failure"));
}

#[test]
fn every_report_names_a_file_that_was_not_read() {
    let file =
        opgate::findings::NotRead { path: "csrc/made.cpp".into(), reason: "line 1: it is a template".into() };
    let verdict = Verdict { not_read: vec![file], ..clean() };
    for format in <Format as clap::ValueEnum>::value_variants() {
        let report = render(&verdict, *format, false);
        assert!(report.contains("csrc/made.cpp") && report.contains("it is a template"), "{report}");
    }
}
