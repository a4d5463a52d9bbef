//! Operator definitions in both formats.

use super::{Trees, table};

pub const OPS: &str = "paddle/phi/ops/yaml/ops.yaml";
const ATEN: &str = "aten/src/ATen/native/native_functions.yaml";

pub fn op(args: &str, more: &str) -> String {
    format!("- op : blur\n  args : ({args})\n  output : Tensor(out)\n  {}\n", more.replace("; ", "\n  "))
}

#[test]
fn arguments_types_and_defaults() {
    let one = |argument: &str| op(&format!("Tensor x, {argument}"), "");
    table(
        OPS,
        &[],
        &[
            (&one("float e = 1.0e-8f"), &one("float  e=0.00000001"), ""),
            (&one("int[] a = {1,1}, str s = \"a,b\""), &one("int[] a={1, 1},\n    str s=\"a,b\""), ""),
            (&one("int n = (2 << 12) - 1"), &one("int n = (2<<12)-1"), ""),
            (
                &one("DataType t = DataType::FLOAT32"),
                &one("DataType t = DataType::FLOAT64"),
                "op-default-changed blur",
            ),
            (&one("int n"), &one("Scalar(int64_t) n"), "op-param-widened blur"),
            (&one("int[] n"), &one("IntArray n"), "op-param-widened blur"),
            (&one("int n"), &one("float n"), "op-param-widened blur"),
            (&one("int64_t n"), &one("int n"), "op-param-retyped blur"),
            (&one("Tensor m"), &op("Tensor x, Tensor m", "optional : m"), "op-param-widened blur"),
        ],
    );
}

#[test]
fn outputs_and_pairs() {
    let out = |outputs: &str, more: &str| op("Tensor x", more).replace("Tensor(out)", outputs);
    table(
        OPS,
        &[],
        &[
            (&out("Tensor", ""), &out("Tensor (out)", ""), ""),
            (
                &out("Tensor[](out){x.size()}", ""),
                &out("Tensor[](out){f(x, 2)}", ""),
                "op-implementation-changed blur",
            ),
            (
                &out("Tensor(out)", ""),
                &out("Tensor(out), Tensor(tmp)", "intermediate : tmp"),
                "op-implementation-changed blur",
            ),
            (&out("Tensor(out)", ""), &out("Tensor(out)", "optional : out"), "op-output-changed blur"),
            (&out("Tensor(out)", ""), &out("", ""), "op-output-changed blur"),
            (
                &op("Tensor x", "inplace : (x -> out)"),
                &op("Tensor y", "inplace: (y->out)"),
                "op-param-renamed blur",
            ),
        ],
    );
}

#[test]
fn yaml_as_people_write_it_gives_nothing() {
    let plain = op("Tensor x, Tensor y", "optional : x, y; kernel : { func : k }");
    let respelled = [
        "---\n# ops\n  - op: 'blur'   \n    output: \"Tensor(out)\"\n    args: >\n      (Tensor x,\n      Tensor y)\n    optional: [y, x]\n    kernel:\n      func: k\n",
        "- <<: &shared { output : Tensor, kernel : { func : k } }\n  op : blur\n  args : (Tensor x, Tensor y)\n  optional : x\n  optional : x, y\n",
    ];
    table(OPS, &[], &respelled.map(|text| (plain.as_str(), text, "")));
}

#[test]
fn a_malformed_op_is_an_error_with_its_place() {
    let bomb: String = (1..30).map(|n| format!("- &a{n} [*a{0}, *a{0}, *a{0}]\n", n - 1)).collect();
    for (text, place, says) in [
        (op("Tensor x, int", ""), ":2:10:", "`int` is not a type and a name"),
        (op("Tensor x int y", ""), ":2:10:", "is not a type and a name"),
        (op("int[] a = {1", ""), ":2:10:", "brackets"),
        (op("Tensor x", "inplace : x"), ":4:13:", "pairs are malformed"),
        (op("int a, int a", ""), ":2:10:", "two arguments are called `a`"),
        (op("", "").repeat(9), ":33:8:", "more than 8 entries"),
        (op("", "").replace("\n  args", "\n\u{a0} args"), ":2:1:", "line 2 has a no-break space"),
        ("- op : blur\n".to_owned(), ":1:3:", "no `args`"),
        ("op : blur\n".to_owned(), ":1:1:", "expected a list"),
        (format!("- &a0 x\n{bomb}"), ":13:", "aliases expand"),
        (format!("{}x", "- ".repeat(100)), ":1:", "nests more than"),
    ] {
        let error = Trees::new(&[], &[(OPS, "")], &[(OPS, &text)]).compare().unwrap_err();
        assert!(
            error.to_string().starts_with(&format!("{OPS}{place}"))
                && error.message.contains(says)
                && error.help.is_some(),
            "{error}"
        );
    }
}

#[test]
fn an_edit_to_an_anchor_reaches_its_aliases() {
    let ops = |args: &str| {
        format!(
            "- op : a\n  args : &shared ({args})\n- op : b\n  args : *shared\n- backward_op : c\n  args : ()\n"
        )
    };
    table(OPS, &[], &[(&ops("Tensor x"), &ops("Tensor y"), "op-param-renamed a, op-param-renamed b")]);
}

#[test]
fn invalid_yaml_anywhere_in_a_changed_file_is_an_error() {
    let file = |args: &str| op(args, "") + "- op : [oops\n";
    let error =
        Trees::new(&[], &[(OPS, &file("Tensor x"))], &[(OPS, &file("Tensor y"))]).compare().unwrap_err();
    assert!(error.message.starts_with("invalid YAML"), "{error}");
}

#[test]
fn a_backward_op_must_repeat_its_op() {
    let grad = |args: &str| {
        format!(
            "- backward_op : blur_grad\n  forward : blur ({args}) -> Tensor(out)\n  args : (Tensor out_grad)\n  output : Tensor(x_grad)\n"
        )
    };
    let backward = "paddle/phi/ops/yaml/backward.yaml";
    let forward = |args: &str| op(args, "backward : blur_grad");
    table(
        OPS,
        &[(backward, &grad("Tensor x, int old"))],
        &[
            (
                &forward("Tensor x, int n"),
                &forward("Tensor x, int n, int more = 1"),
                "drift-backward blur, op-param-added blur",
            ),
            (&forward("Tensor x, int n"), &forward("Tensor x, int n = 1"), "op-param-widened blur"),
            (&forward("Tensor x, int n"), "", "drift-backward blur, op-removed blur"),
        ],
    );
    table(
        backward,
        &[(OPS, &forward("Tensor x"))],
        &[
            (&grad("Tensor x"), &grad("Tensor y"), "drift-backward blur, op-backward-changed blur_grad"),
            (&grad("Tensor x"), "", "drift-backward blur, op-backward-changed blur_grad"),
        ],
    );
}

#[test]
fn an_op_may_move_only_to_a_file_that_serves_its_callers() {
    let (blur, legacy) = (op("Tensor x", ""), "paddle/phi/ops/yaml/legacy/static_ops.yaml");
    assert_eq!(Trees::new(&[], &[(legacy, &blur)], &[(OPS, &blur)]).found(), "op-moved blur");
    assert_eq!(Trees::new(&[(OPS, &blur)], &[(legacy, &op("Tensor y", ""))], &[]).found(), "op-moved blur");
    assert_eq!(
        Trees::new(&[], &[(OPS, &blur)], &[(legacy, &blur)]).found(),
        "op-added blur, op-removed blur"
    );
    assert_eq!(
        Trees::new(&[], &[("paddle/phi/api/yaml/legacy_ops.yaml", &blur)], &[(OPS, &blur)]).found(),
        ""
    );
}

#[test]
fn pytorch_schemas() {
    let func = |schema: &str| format!("- func: _f.out{schema}\n");
    let pairs = [
        (
            "(int n, int[2] k, Tensor t) -> ()",
            "(SymInt n, SymInt[2] k, Tensor? t) -> ()",
            "op-param-widened _f.out, op-param-widened _f.out, op-param-widened _f.out",
        ),
        ("(Tensor? t) -> Tensor", "(Tensor t) -> Tensor", "op-param-retyped _f.out"),
        ("(Tensor t) -> Tensor", "(Tensor(a!) t) -> Tensor", "op-param-retyped _f.out"),
        ("(Tensor(a -> *) t) -> Tensor(a)[]", "(Tensor(b -> *) t) -> Tensor(b)[]", ""),
        (
            "(Tensor t, *, int a=1) -> Tensor",
            "(Tensor t, *, int b=2, int a=1) -> Tensor",
            "op-param-added _f.out",
        ),
        ("(Tensor t) -> Tensor", "(Tensor t, Tensor? u) -> Tensor", "op-param-added-required _f.out"),
        (
            "(Tensor t) -> (Tensor a, Tensor b)",
            "(Tensor t) -> (Tensor a, Tensor c)",
            "op-output-changed _f.out",
        ),
        (
            "(Tensor t) -> Tensor",
            "(Tensor t) -> Tensor\n  dispatch:\n    CPU: f",
            "kernel-backend-removed _f.out, op-implementation-changed _f.out",
        ),
    ]
    .map(|(old, new, wanted)| (func(old), func(new), wanted));
    table(ATEN, &[], &pairs.each_ref().map(|(old, new, wanted)| (old.as_str(), new.as_str(), *wanted)));
}

proptest::proptest! {
    #![proptest_config(crate::interface::lazy::seeded(2000))]

    #[test]
    fn no_signature_makes_the_readers_panic(text in r#"(Tensor|int\[\]|[a-cé0-9]|->|[ ,=*?!@<>(){}\[\]"'\\]){0,24}"#) {
        use opgate::surface::ops::OpFile;
        let quoted = |text: String| serde_json::to_string(&text).unwrap();
        let yamls = [
            ("paddle", format!("- op : a\n  args : {}", quoted(format!("({text})")))),
            ("paddle", format!("- op : a\n  args : ()\n  output : {0}\n  inplace : {0}", quoted(text.clone()))),
            ("paddle", format!("- backward_op : a\n  args : ()\n  forward : a ({text}")),
            ("pytorch", format!("- func: {}", quoted(format!("f({text}) -> {text}")))),
        ];
        for (format, yaml) in yamls {
            let format = opgate::presets::find(format).unwrap().ops;
            let table = opgate::surface::ops::Table { format, source: 0, kind: format.main_table };
            let file = OpFile { path: "ops.yaml".to_owned(), table, entries: (None, None) };
            let has_place = opgate::surface::ops::parse(&file, &yaml).err().is_none_or(|error| error.location.is_some_and(|at| at.line.is_some()));
            proptest::prop_assert!(has_place);
        }
    }
}
