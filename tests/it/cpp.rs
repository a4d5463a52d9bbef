//! The lexer of C and C++.

use opgate::surface::cpp::{self, Angles};
use proptest::prelude::*;

fn spelled(text: &str) -> String {
    cpp::spelling(&cpp::tokens("a.cc", text).unwrap())
}

#[test]
fn literals_and_comments_are_read_as_a_compiler_reads_them() {
    let rows = [
        ("f(\"a\" /* , */ \"b\" // \"c\"\n \"d\")", "f(\"abd\")"),
        ("R\"x(a)\"b)x\" ;", "\"a)\\\"b\";"),
        ("'\"' x 1'000 1e-5f", "'\"' x 1'000 1e-5f"),
        ("a // b \\\n c\nd \\\r\n e", "a d e"),
        ("\"a\\\nb\\n\"", "\"ab\\n\""),
        ("#error don't\nx", "x"),
        ("\"x\"_a = u8\"é\"", "\"x\" _a=\"é\""),
    ];
    for (text, wanted) in rows {
        assert_eq!(spelled(text), wanted, "{text}");
    }
}

#[test]
fn a_file_s_own_macros_are_expanded() {
    let rows = [
        (
            "#define R(n, ...) K(n##_grad, #n, __VA_ARGS__)\nR(spin, int, c<a, b>)",
            "K(spin_grad, \"spin\", int, c<a, b>)",
        ),
        ("#define S(x) #x\n#define T(x) S(x)\n#define N 3\nf(\"n=\" T(N))", "f(\"n=3\")"),
        ("#define A A B\n#define B A\nA", "A A"),
        ("#define A 1\nA\n#undef A\nA", "1 A"),
        ("#define F (x)\nF", "(x)"),
        ("#define F(a, ...) g(a, ##__VA_ARGS__)\nF(1) F(1, 2)", "g(1)g(1, 2)"),
        ("#ifdef X\n#define R(n) a(n);\n#else\n#define R(n) b(n);\n#endif\nR(1)", "a(1);b(1);"),
    ];
    for (text, wanted) in rows {
        assert_eq!(spelled(text), wanted, "{text}");
    }
}

#[test]
fn every_branch_is_read_with_its_condition() {
    let tokens =
        cpp::tokens("a.cc", "#ifndef ROCM\na\n#if N > 1\nb\n#endif\n#else\nc\n#endif\n#if 0\nd\n#endif\ne")
            .unwrap();
    let found: Vec<_> = tokens.iter().map(|token| format!("{} {}", token.text, token.condition)).collect();
    assert_eq!(found, ["a !defined(ROCM)", "b !defined(ROCM) && N>1", "c !(!defined(ROCM))", "e "]);
    assert!(
        tokens[1].condition.excludes(&tokens[2].condition)
            && !tokens[0].condition.excludes(&tokens[1].condition)
    );
    assert_eq!(spelled("#if A\nif (a) {\n#else\nif (b) {\n#endif\n}"), "if(a){if(b)}");
}

#[test]
fn arguments_are_split_outside_brackets() {
    let tokens = cpp::tokens("a.cc", "(a, f(b, c), m<d, e>, {g, h}) rest").unwrap();
    let (inside, rest) = cpp::group(&tokens).unwrap();
    let parts = |angles| cpp::split(inside, angles).into_iter().map(cpp::spelling).collect::<Vec<_>>();
    assert_eq!(parts(Angles::Brackets), ["a", "f(b, c)", "m<d, e>", "{g, h}"]);
    assert_eq!((parts(Angles::Operators).len(), cpp::spelling(rest)), (5, "rest".to_owned()));
}

#[test]
fn macros_that_double_each_other_end_in_an_error() {
    let levels: String = (0..15).map(|at| format!("#define M{at} M{0} M{0} M{0} M{0}\n", at + 1)).collect();
    let error = cpp::tokens("a.cc", &format!("{levels}M0")).unwrap_err();
    assert!(error.message.contains("more than 2000000 tokens"), "{error}");
}

proptest! {
    #![proptest_config(crate::interface::lazy::seeded(2000))]

    #[test]
    fn any_text_gives_tokens_that_lie_in_it(
        pieces in prop::collection::vec(prop::sample::select(&[
            "\n#define ", "\n#if ", "\n#else\n", "\n#endif\n", "A", "B", "(", ")", "{", "}", ",", "#", "##", "...", "\"", "'", "\\", "R",
            "\n", " ", "/*", "*/", "//", "é", "1", "e", "-", "0",
        ][..]), 0..60),
    ) {
        let text = pieces.concat();
        for token in cpp::tokens("a.cc", &text).unwrap() {
            prop_assert!(text.get(token.range).is_some());
        }
    }
}
