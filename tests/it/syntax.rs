//! The command language, against the recorded answers of TensorFlow's `command_parser.py`.

use std::ops::Bound;

use clap::Args;
use opgate::syntax::{self, CountInterval, Indices, Interval, Line, Quantity, Ranges, RealInterval};
use opgate::syntax::{Size, SizeInterval, Slice, Time, TimeInterval};
use opgate::tensor::PrintArgs;
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::support::{Run, npy, opgate_in};

/// What the script refuses and we accept. docs/syntax.md lists the same.
const MORE_SPELLINGS: [&str; 10] =
    ["[...]", "[None]", "[1,]", "[(0,1),(2,3)]", "1KB", "1mb", "1KiB", "1h", "3µs", "-1,1"];

#[test]
fn every_recorded_row_holds() {
    let mut accepted = Vec::new();
    for line in include_str!("../data/command-vectors.jsonl").lines() {
        let row: Value = serde_json::from_str(line).unwrap();
        let wanted = row.get("right").unwrap_or(&row).get("ok").map(as_floats);
        let found = answer(row["function"].as_str().unwrap(), &row["input"]).as_ref().map(as_floats);
        let input = &row["input"];
        let spelling = input.as_str().or(input["slicing"].as_str()).or(input[2].as_str()).unwrap_or_default();
        if found != wanted {
            assert!(wanted.is_none() || wanted == Some(json!(false)), "{line}\ngave {found:?}");
            accepted.push(spelling.to_owned());
        }
    }
    assert_eq!(accepted, MORE_SPELLINGS);
}

/// Python takes `1`, `1.0` and, in a range, `True` to be equal.
fn as_floats(value: &Value) -> Value {
    match value {
        Value::Number(number) => json!(number.as_f64()),
        Value::Array(items) => items
            .iter()
            .map(|item| item.as_bool().map_or(as_floats(item), |flag| json!(f64::from(flag))))
            .collect(),
        Value::Object(fields) => fields.iter().map(|(key, value)| (key.clone(), as_floats(value))).collect(),
        _ => value.clone(),
    }
}

fn answer(function: &str, input: &Value) -> Option<Value> {
    let text = input.as_str().or(input["interval"].as_str()).unwrap_or_default();
    let words = || serde_json::from_value::<Vec<String>>(input.clone()).unwrap();
    Some(match function {
        "parse_command" => json!(syntax::split(text)),
        "extract_output_file_path" => {
            let (args, path) = syntax::take_redirect(words())?;
            json!({ "args": args, "path": path })
        }
        "parse_tensor_name_with_slicing" => json!(syntax::split_name(text)),
        "validate_slicing_string" => json!(text.parse::<Slice>().is_ok()),
        "evaluate_tensor_slice" => sliced(input)?,
        "parse_indices" => text.parse::<Indices>().ok()?.0.iter().map(|&index| index as f64).collect(),
        "parse_ranges" => {
            let spell = |end: f64| if end.is_finite() { json!(end) } else { json!(end.to_string()) };
            let ranges: Ranges = text.parse().ok()?;
            ranges.pairs().iter().map(|pair| json!(pair.map(|end| spell(end.to_f64())))).collect()
        }
        "parse_readable_size_str" => json!(Size::parse(text).ok()?),
        "parse_readable_time_str" => json!(Time::parse(text).ok()?),
        "parse_time_interval" => ends::<Time>(text)?,
        "parse_memory_interval" => ends::<Size>(text)?,
        "parse_time_interval+contains" => {
            json!(text.parse::<TimeInterval>().ok()?.contains(input["value"].as_u64()?))
        }
        "parse_memory_interval+contains" => {
            json!(text.parse::<SizeInterval>().ok()?.contains(input["value"].as_u64()?))
        }
        "Interval.contains" => {
            json!(real(&input["interval"]).contains(bare(&input["value"]).parse().unwrap()))
        }
        "Interval.__eq__" => json!(real(&input[0]) == real(&input[1])),
        "get_print_tensor_argparser" => flags(words())?,
        _ => panic!("no test for {function}"),
    })
}

fn ends<Q: Quantity<Value = u64>>(text: &str) -> Option<Value> {
    let spell = |bound| match bound {
        Bound::Included(value) => (json!(value), true),
        Bound::Excluded(value) => (json!(value), false),
        Bound::Unbounded => (json!("inf"), false),
    };
    let (start, end) = text.parse::<Interval<Q>>().ok()?.bounds();
    let (start, end) = (spell(start), spell(end));
    Some(json!({ "start": start.0, "start_included": start.1, "end": end.0, "end_included": end.1 }))
}

fn bare(value: &Value) -> String {
    value.to_string().replace('"', "")
}

fn real(ends: &Value) -> RealInterval {
    let (open, close) = (if ends[1] == true { '[' } else { '(' }, if ends[3] == true { ']' } else { ')' });
    format!("{open}{}, {}{close}", bare(&ends[0]), bare(&ends[2])).parse().unwrap()
}

fn sliced(input: &Value) -> Option<Value> {
    let slice = match input["slicing"].as_str() {
        Some(slice) => slice.parse::<Slice>().ok().map(|_| slice)?,
        None => "",
    };
    let dir = tempfile::tempdir().unwrap();
    let shape: Vec<usize> = serde_json::from_value(input["shape"].clone()).unwrap();
    std::fs::write(dir.path().join("a.npy"), npy::counting(&shape)).unwrap();
    let done = Run::of(opgate_in(dir.path()).args(["tensor", &format!("a.npy{slice}")]));
    let (shape, data) = done.stdout.split_once("shape:")?.1.split_once("\n\n")?;
    let numbers =
        |text: &str| -> Vec<u32> { text.split(|c: char| !c.is_ascii_digit()).flat_map(str::parse).collect() };
    Some(json!({ "shape": numbers(shape), "data": numbers(data) }))
}

fn flags(words: Vec<String>) -> Option<Value> {
    let command = PrintArgs::augment_args(clap::Command::new("pt").no_binary_name(true));
    let found = command.try_get_matches_from(words).ok()?;
    let raw = |id| found.get_raw(id).and_then(|mut values| values.next()?.to_str()).unwrap_or_default();
    Some(json!({
        "tensor_name": raw("target"),
        "number": found.get_one::<i64>("number").unwrap_or(&-1),
        "ranges": raw("ranges"),
        "print_all": found.get_flag("all"),
        "numeric_summary": found.get_flag("summary"),
        "write_path": raw("write_path"),
    }))
}

#[test]
fn a_line_keeps_intervals_and_nested_ranges_whole() {
    let words = |line: &str| line.parse::<Line>().unwrap().words;
    assert_eq!(words("--timings (1ms, 2ms) a"), ["--timings", "(1ms, 2ms)", "a"]);
    assert_eq!(words("--timings [1ms, 2ms) w[0, 1]"), ["--timings", "[1ms, 2ms)", "w[0, 1]"]);
    assert_eq!(words("-r [[1, 2], [3, 4], [5, 6]] -s"), ["-r", "[[1, 2], [3, 4], [5, 6]]", "-s"]);
    assert_eq!(words("'a[' b]"), ["a[", "b]"]);
}

#[test]
fn a_quoted_sign_is_no_redirect() {
    for (line, last, file) in [
        ("check --title 'a > README.md'", "a > README.md", None),
        ("check --title \"Fix Vec<T>\"", "Fix Vec<T>", None),
        ("check --title '>' a", "a", None),
        ("check --title 'a>b' > 'c>d'", "a>b", Some("c>d")),
        ("check >'a b'", "check", Some("a b")),
    ] {
        let line: Line = line.parse().unwrap();
        assert_eq!((line.words.last().unwrap().as_str(), line.redirect.as_deref()), (last, file));
    }
}

#[test]
fn an_error_points_at_the_offending_text() {
    let said = [
        "[1kB, 2 TB)".parse::<SizeInterval>().unwrap_err(),
        "20".parse::<CountInterval>().unwrap_err(),
        "[0, é:2]".parse::<Slice>().unwrap_err(),
        "[[1, 2], [3]]".parse::<Ranges>().unwrap_err(),
        "check >".parse::<Line>().unwrap_err(),
        "check >> log".parse::<Line>().unwrap_err(),
    ];
    assert_eq!(
        said.map(|error| error.to_string()),
        [
            "expected one of the units B, kB, MB and GB, found `TB` at column 9 of `[1kB, 2 TB)`",
            "expected an interval such as `>=20`, `<5` or `[10, 500)`, found `20`",
            "expected a whole number, found `é` at column 5 of `[0, é:2]`",
            "expected a range of two numbers such as `[-0.1, 0.1]`, found `[3]` at column 10 of `[[1, 2], [3]]`",
            "expected a file name after `>` at column 8 of `check >`",
            "expected one `>`, since nothing appends, found `>>` at column 7 of `check >> log`",
        ]
    );
}

#[test]
fn an_interval_with_no_upper_end_holds_infinity() {
    let above: RealInterval = ">1e-5".parse().unwrap();
    assert_eq!(
        [1e-5, 2e-5, f64::INFINITY, f64::NAN].map(|value| above.contains(value)),
        [false, true, true, false]
    );
}

fn parse_every_way(text: &str) {
    let _ = (text.parse::<Line>(), text.parse::<Slice>(), text.parse::<Indices>(), text.parse::<Ranges>());
    let _ = (text.parse::<SizeInterval>(), text.parse::<TimeInterval>(), text.parse::<RealInterval>());
    let _ = (text.parse::<CountInterval>(), text.parse::<opgate::tensor::Target>());
}

/// Quadratic work or recursion on these would hang or overflow the stack.
#[test]
fn long_and_deep_input_is_parsed() {
    for piece in ["[", "[ ", "(1, ", "'a' ", "[1,2],", "9", "\" '"] {
        let text = piece.repeat(50_000);
        parse_every_way(&text);
        assert!(format!(">{text}x").parse::<SizeInterval>().unwrap_err().to_string().len() < 300);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), cases: 2000, failure_persistence: None, ..Default::default() })]

    #[test]
    fn no_text_makes_a_parser_panic(text in r#"([\[\]()<>=,:'" ._+-]|[0-9]{1,45}|e|k|ms|0x|inf|\.\.\.|\.np[yz]|é|３){0,12}"#) {
        parse_every_way(&text);
    }

    #[test]
    fn a_size_is_exact(digits: u32, places in 0u32..25, power in 0u32..4) {
        let wanted = (u128::from(digits) * 10u128.pow(power) * 1024 / 10u128.pow(places)) as u64;
        prop_assert_eq!(Size::parse(&format!("{digits}e{}k", power as i32 - places as i32)), Ok(wanted));
    }
}
