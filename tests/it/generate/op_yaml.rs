//! `opgate op-table` on op YAML.

use serde_json::json;

use crate::support::Project;

const OPS: &str = "- op : blur
  args : (Tensor x, int axis = 0, str sep = \"|</td>\")
  output : Tensor(out)
  inplace : (x -> out)
  backward : blur_grad
- op : copy
  args : (Tensor x)
  output : Tensor(out)
- op : alone
  args : ()
  output : Tensor(out)
";
const BACKWARD: &str = "- backward_op : blur_grad
  forward : blur (Tensor x, int axis, str sep) -> Tensor(out)
  args : (Tensor out_grad)
  output : Tensor(x_grad)
";
const PYTHON: &str =
    "__all__ = ['blur', 'copy']\ndef blur(x, axis=1, sep=None): ...\ndef copy(x, name=None): ...\n";

pub fn add_library(project: &Project) {
    project.write("paddle/phi/ops/yaml/ops.yaml", OPS);
    project.write("paddle/phi/ops/yaml/backward.yaml", BACKWARD);
    project.write("python/paddle/__init__.py", PYTHON);
}

fn library() -> Project {
    let project = Project::new();
    add_library(&project);
    project
}

#[test]
fn each_op_is_shown_with_its_functions_and_whether_they_agree() {
    let table = library().opgate(&["op-table", "--format", "json"]).exits(0).json();
    let column =
        |key: &str| -> Vec<_> { table["operators"].as_array().unwrap().iter().map(|op| &op[key]).collect() };
    assert_eq!(json!(column("name")), json!(["alone", "blur", "copy"]));
    assert_eq!(json!(column("python")), json!([[], ["paddle.blur"], ["paddle.copy"]]));
    assert_eq!(json!(column("backward")), json!([null, "blur_grad", null]));
    assert_eq!(json!(column("inplace")), json!([[], ["x -> out"], []]));
    assert_eq!(json!(column("drifted")), json!([null, true, false]));
}

#[test]
fn the_policy_can_name_the_sources() {
    let project = Project::new();
    project.write("defs/mine.yaml", OPS);
    project.write("mine/__init__.py", PYTHON);
    project.write(".opgate.yml", "sources: { ops: [{ format: paddle, files: [defs/*.yaml] }] }");
    project.opgate(&["op-table"]).exits(0).says("| `mine.copy` |");
}

#[test]
fn markdown_and_doxygen_keep_text_in_its_cell() {
    let project = library();
    let markdown = project.opgate(&["op-table"]).exits(0).says(r"\|</td>");
    markdown
        .says("| `copy` | `(Tensor x) -> (Tensor out)` | `paddle.copy` |  |  | no |")
        .says("yes<br>`axis` defaults to `0`");
    project.write("ops.dox", "Before\n<table>\n</table>\nAfter\n");
    project.opgate(&["op-table", "--format", "doxygen", "--output", "ops.dox"]).exits(0);
    let page = project.read("ops.dox");
    assert!(
        page.contains("|&lt;/td&gt;") && page.ends_with("  <td>no\n  <td>\n  <td>\n</table>\nAfter\n"),
        "{page}"
    );
}

#[test]
fn pytorch_ops_are_in_place_where_they_write_to_an_argument() {
    let project = Project::new();
    let schemas = "- func: add_.Tensor(Tensor(a!) self, Tensor other) -> Tensor(a!)\n";
    project.write("aten/src/ATen/native/native_functions.yaml", schemas);
    project.opgate(&["op-table"]).exits(0).says("| `add_.Tensor` |").says("| `self` |");
}

#[test]
fn bad_input_leaves_the_old_table() {
    let project = library();
    let generate = || project.opgate(&["op-table", "--output", "ops.md"]);
    generate().exits(0);
    let before = project.read("ops.md");
    project.write("python/paddle/__init__.py", "def blur(:\n");
    generate().exits(2).says("python/paddle/__init__.py:1");
    project.write("paddle/phi/ops/yaml/ops.yaml", "- op : [\n");
    generate().exits(2).says("ops.yaml:");
    assert_eq!(project.read("ops.md"), before);
    Project::new().opgate(&["op-table"]).exits(2).says("has neither");
}

#[test]
fn a_row_has_its_kernels_and_its_callers() {
    let project = Project::new();
    let op = "- op : blur\n  args : (Tensor x)\n  output : Tensor(out)\n  kernel : { func : smear }\n";
    project.write("paddle/phi/ops/yaml/ops.yaml", op);
    project.write(
        "paddle/phi/kernels/smear.cc",
        "PD_REGISTER_KERNEL(smear, CPU, ALL_LAYOUT, Smear, int, float) {}",
    );
    project.write("python/paddle/__init__.py", "");
    project.write("python/paddle/_soft.py", "def _soften(x):\n    return _C_ops.blur(x)\n");
    project
        .opgate(&["op-table"])
        .exits(0)
        .says("| `CPU: float32, int32` | `python/paddle/_soft.py: _soften` |");
}

#[test]
fn registered_ops_are_in_the_table_and_in_the_api() {
    let project = Project::new();
    let library = r#"TORCH_LIBRARY(acme, m) { m.def("blur(Tensor! x, int k=1) -> ()"); m.impl("blur", torch::kCUDA, &f); }"#;
    let python = "@torch.library.register_fake('acme::blur')\ndef _(x): ...\ndef soften(x):\n    torch.ops.acme.blur(x)\n";
    project.commit(&[("csrc/ops.cpp", library), ("acme/__init__.py", python)]);
    let row = "| `acme::blur (custom)` | `(Tensor(a!) x, int k=1) -> ()` |  |  | `x` | yes<br>its fake lacks `k` | `CUDA` | `acme/__init__.py: soften` |";
    project.opgate(&["op-table"]).exits(0).says(row);
    let listed = project.opgate(&["api", "acme"]).exits(0);
    listed.says("acme::blur(Tensor(a!) x, int k=1) -> ()  # op\n").says("acme::blur  # kernel; CUDA\n");
}
