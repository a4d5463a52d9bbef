//! Text from a change stays text in every format.

use clap::ValueEnum;
use opgate::report::{self, Format, Summary, escape, render};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::samples::filled_with;

#[rustfmt::skip]
const PIECES: &[&str] = &[
    "`", "``", "```", "~~~", "\n", "\r", "\r\n", "\n\n", " ", "    ", "\t", "\\", "|", "(", ")", ".", ":", "::", "#", "##", "[", "a",
    "@evil", "#123", "<b>", "</details>", "<!-- opgate", "<!", "--", "-->", "/approve", "/opgate recheck", "1. ", "- ", "> ", "---",
    "**", "_", "[x](http://evil.invalid)", "![x](y)", "www.evil.invalid", "&#64;evil", "$x$", ":evil:",
    "::error::evil", "##[error]", "##vso[task.complete]", "\u{1b}[31m", "\u{9b}", "\u{202e}", "\u{200d}", "\u{85}", "\0", "é", "]]>",
];

fn hostile_text() -> impl Strategy<Value = String> {
    prop::collection::vec(prop::sample::select(PIECES), 1..7).prop_map(|pieces| pieces.concat())
}

/// `ours` tells the workflow commands that the format itself writes.
#[track_caller]
fn assert_inert_in_a_log(report: &str, ours: impl Fn(&str) -> bool) {
    for text in ["##[", "##vso[", "<!--", "\u{202e}"] {
        assert!(!report.contains(text), "{text:?} in\n{report}");
    }
    assert!(!report.contains(|c: char| c.is_control() && c != '\n' && c != '\t'), "a control in {report:?}");
    assert!(report.lines().all(|line| !line.trim_start().starts_with("::") || ours(line)), "{report}");
}

/// The elements of a page, but for text and code, whose text outside code must hold nothing a forge acts on.
#[track_caller]
fn structure(markdown: &str) -> Vec<String> {
    assert_inert_in_a_log(markdown, |_| false);
    assert!(markdown.lines().all(|line| !line.starts_with('/')), "a quick action in\n{markdown}");
    let (mut elements, mut in_code) = (Vec::new(), false);
    for event in Parser::new_ext(markdown, Options::all()) {
        match event {
            Event::Text(text) if !in_code => {
                assert!(
                    !text.contains(['@', '#', '<', '`']) && !text.contains("www."),
                    "{text:?} in\n{markdown}"
                );
                assert!(!text.contains(":evil:"), "an emoji in\n{markdown}");
            }
            Event::Text(_) | Event::Code(_) => {}
            Event::Start(Tag::Link { dest_url, .. }) => {
                assert!(dest_url.starts_with("https://forge.invalid/"))
            }
            other => {
                in_code = matches!(other, Event::Start(Tag::CodeBlock(_)));
                elements.extend((other != Event::End(TagEnd::Link)).then(|| format!("{other:?}")));
            }
        }
    }
    elements
}

fn comments(text: &str) -> Vec<String> {
    let verdict = filled_with(text);
    let fired = &verdict.requirements[0];
    let options = Summary { files_url: Some("https://forge.invalid"), ..Summary::default() };
    let inline =
        fired.rule.triggers.iter().map(|trigger| report::inline_comment(&verdict, &[(fired, vec![trigger])]));
    let errors = verdict.policy_errors.iter().map(report::error_comment);
    inline.chain(errors).chain([report::summary(&verdict, &options)]).collect()
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(7), failure_persistence: None, cases: 200, ..Config::default() })]

    #[test]
    fn no_format_carries_a_command_or_an_escape(text in hostile_text()) {
        let verdict = filled_with(&text);
        for &format in Format::value_variants() {
            let ours = |line: &str| format == Format::Github && (line.starts_with("::error file=") || line.starts_with("::notice file="));
            assert_inert_in_a_log(&render(&verdict, format, false), ours);
        }
        let annotations = |verdict| render(verdict, Format::Github, false).lines().count();
        let tame = filled_with("tame");
        assert_eq!(annotations(&verdict), annotations(&tame));
        assert_inert_in_a_log(&report::error_status(&verdict.policy_errors[0]), |_| false);
    }

    #[test]
    fn json_keeps_the_exact_text(text in hostile_text()) {
        let report: serde_json::Value = serde_json::from_str(&render(&filled_with(&text), Format::Json, false)).unwrap();
        assert_eq!(report["findings"][0]["subject"], text);
    }

    #[test]
    fn comments_have_the_same_elements_whatever_the_text(text in hostile_text()) {
        prop_assume!(!text.trim().is_empty());
        for (hostile, tame) in comments(&text).iter().zip(comments("tame")) {
            assert_eq!(structure(hostile), structure(&tame), "{hostile}");
        }
    }

    #[test]
    fn a_cell_and_a_block_hold_their_text(text in hostile_text()) {
        let page = |text: &str| {
            let (code, prose) = (escape::cell(&escape::code(text)), escape::cell(&escape::markdown(text)));
            format!("| a | b | c |\n|---|---|---|\n| {code} | {prose} | **end** |\n\n{}", escape::code_block("", text))
        };
        assert_eq!(structure(&page(&text)), structure(&page("tame")), "{}", page(&text));
    }
}

#[test]
fn ordinary_text_is_left_alone() {
    assert_eq!(escape::line("phi::DataType::FLOAT32 # x[0]"), "phi::DataType::FLOAT32 # x[0]");
    let sentence = "`upper` is now `is_upper` (position 2), so the caller's keyword-only call fails.";
    assert_eq!(escape::markdown(sentence), sentence);
    assert_eq!(escape::markdown("1 of @ada, @bo (see a_b)"), "1 of `@ada`, `@bo` (see `a_b`)");
}
