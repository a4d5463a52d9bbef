//! The generators, on made-up sources of the real ones' shape.

mod docs;
mod error_table;
mod examples;
mod op_table;
mod op_yaml;

/// A dozen edits of `text` that cut it, or put one of `pieces` into it. The same every time.
fn mangled(text: &str, pieces: &[&str]) -> Vec<String> {
    use proptest::prelude::*;
    use proptest::strategy::ValueTree;
    let edit = (0..text.len(), 0..40_usize, 0..pieces.len());
    let mut runner = proptest::test_runner::TestRunner::deterministic();
    let cases = std::env::var("PROPTEST_CASES").map_or(12, |cases| cases.parse().unwrap());
    let mangle = |_| {
        let edits = prop::collection::vec(edit.clone(), 1..5).new_tree(&mut runner).unwrap().current();
        edits.into_iter().fold(text.to_owned(), |mut text, (at, cut, piece)| {
            let range = text.floor_char_boundary(at)..text.floor_char_boundary(at + cut.saturating_sub(20));
            text.replace_range(range, pieces[piece]);
            text
        })
    };
    (0..cases).map(mangle).collect()
}

const C_PIECES: &[&str] = &[
    "", "/*", "/**", "*/", "//", "\"", "'", "\\", "#", "{", "}", "(", "<", "|", "\n", "é", "=", ",",
    "class ", "enum ",
];
