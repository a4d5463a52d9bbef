//! `API.spec` files in place of source.

use super::Trees;
use super::ops::{OPS, op};

fn line(name: &str, args: &str, defaults: &str, hash: &str) -> String {
    format!(
        "{name} (ArgSpec(args=[{args}], varargs=None, varkw=None, defaults={defaults}, kwonlyargs=[], kwonlydefaults=None), ('document', '{hash}'))\n"
    )
}

fn found(base: &str, head: &str) -> String {
    Trees::new(&[(OPS, &op("Tensor x", ""))], &[], &[]).with_specs(base, head).found()
}

#[test]
fn a_line_that_moved_to_an_earlier_alias_is_no_removal() {
    let blur = |name: &str| line(name, "'x'", "None", "ab12");
    assert_eq!(found(&blur("paddle.blur"), &blur("paddle.Tensor.blur")), "api-added paddle.Tensor.blur");
    assert_eq!(
        found(&blur("paddle.blur"), &blur("paddle.Tensor.average")),
        "api-added paddle.Tensor.average"
    );
    // A later name could not have displaced it.
    assert_eq!(
        found(&blur("paddle.blur"), &blur("paddle.smear")),
        "api-renamed paddle.blur, drift-function-removed blur"
    );
    assert_eq!(
        found(&blur("paddle.Tensor.blur"), &blur("paddle.blur")),
        "api-added paddle.blur, api-removed paddle.Tensor.blur"
    );
}

#[test]
fn reprs_that_are_not_literals_are_compared_as_text() {
    let with = |default: &str| line("paddle.f", "'a', 'b'", &format!("({default}, set())"), "**********");
    assert_eq!(found(&with("<function g at 0x7f01>"), &with("<function g at 0x55aa>")), "");
    assert_eq!(found(&with("<Mode.A: 0>"), &with("<Mode.B: 1>")), "api-default-changed paddle.f");
    assert_eq!(
        found(&with("(<class 'list'>, 'a, b')"), &with("(<class 'list'>, 'a, b')").replace('\n', "  \r\n")),
        ""
    );
}

#[test]
fn the_partial_kinds_say_only_what_they_know() {
    let annotations =
        |inner: &str| format!("paddle.blur (ArgSpec(annotations={{{inner}}}), ('document', '**********'))");
    assert_eq!(found(&annotations("'x': <class 'int'>"), &annotations("'x': 'int', 'y': 'int'")), "");
    assert_eq!(
        found(&annotations("'x': 'int'"), &annotations("'x': 'str'")),
        "api-param-retyped paddle.blur"
    );
    let doc = |hash: &str| format!("paddle.blur (ArgSpec(), ('document', '{hash}'))");
    assert_eq!(found(&doc("aa"), &doc("bb")), "api-docs-changed paddle.blur");
    assert_eq!(
        found(&line("paddle.blur", "'x'", "None", "aa"), &doc("aa")),
        "api-signature-unverified paddle.blur"
    );
}

#[test]
fn a_malformed_line_is_an_error_on_either_side() {
    let good = line("paddle.blur", "'x'", "None", "aa");
    for bad in [
        "paddle.f",
        "paddle.f (ArgSpec(args=['x'",
        &line("paddle.f", "'x'", "(1, 2)", "aa"),
        "Traceback (most recent call last):",
    ] {
        let is_framed = bad.ends_with("))\n");
        let bad = format!("{good}{bad}");
        for (base, head) in
            [(&good, &bad), (&bad, &good)].into_iter().chain((!is_framed).then_some((&bad, &bad)))
        {
            let error = Trees::new(&[(OPS, "")], &[], &[]).with_specs(base, head).compare().unwrap_err();
            assert!(error.to_string().ends_with(".spec:2: this is not a spec line"), "{error}");
        }
    }
}

#[test]
fn lines_that_end_in_cr_alone_are_named_as_the_cause() {
    let good = [line("paddle.f", "'x'", "None", "aa"), line("paddle.g", "'x'", "None", "aa")].concat();
    let error = Trees::new(&[(OPS, "")], &[], &[])
        .with_specs(&good, &good.replace('\n', "\r"))
        .compare()
        .unwrap_err();
    assert!(error.help.unwrap().contains("CR alone"));
}

proptest::proptest! {
    #![proptest_config(crate::interface::lazy::seeded(150))]

    #[test]
    fn no_line_makes_the_reader_panic(text in r#"(None|args=|defaults=|[aé1]|[ ,:<>(){}\[\]"'\\]){0,16}"#) {
        let head = [line("paddle.f", "'a'", &format!("({text},)"), "aa"), format!("paddle.g (ArgSpec({text}), ('document', 'aa'))")];
        for head in head {
            let outcome = Trees::new(&[(OPS, "")], &[], &[]).with_specs("", &head).compare();
            proptest::prop_assert!(outcome.map_or_else(|error| error.location.is_some(), |found| found.findings.len() == 1));
        }
    }
}
