//! `opgate op-table` on a tree shaped like Arm Compute Library.

use crate::support::{Project, Run};

const LIST: &str = "arm_compute/runtime/OperatorList.h";
const NEON: &str = "arm_compute/runtime/NEON/functions/NEBlur.h";
const CL: &str = "arm_compute/runtime/CL/functions/CLBlur.h";
const PAGE: &str = "docs/user_guide/operator_list.dox";

const OPERATORS: &str = "/* Licence */
/** @file
 * @publicapi
 */
#ifndef LIST_H
/** Blur
 *
 * Description:
 * Softens a picture:
 *  - gently
 *
 * Equivalent Android NNAPI Op:
 * NN_BLUR
 * NN_SOFTEN
 *
 */

/** Sharpen (not ported)
 */
#endif
";

const HEADER: &str = "namespace lib
{
class ITensor;
class NEBlur : public IFunction
{
public:
    /** Sets it up.
     *
     * Valid data layouts:
     * - NHWC
     *
     * Valid data type configurations:
     * |src      |dst  |
     * |:--------|:----|
     * |U8 <= 8  |F32  |
     *
     * @param[in] input A tensor.
     */
    void configure(ITensor *input);
};
}
";

const BACKEND: &str = "  <td>NEBlur
  <td>
      <ul>
       <li>NHWC
      </ul>
  <td>
    <table>
    <tr><th>src<th>dst
    <tr><td>U8 <= 8<td>F32
    </table>
";

fn table() -> String {
    let opening = r#"<table>
<caption id="multi_row"></caption>
<tr>
  <th>Function
  <th>Description
  <th>Equivalent Android NNAPI Op
  <th>Backends
  <th>Data Layouts
  <th>Data Types
<tr>
  <td rowspan="2">Blur
  <td rowspan="2" style="width:200px;"> Softens a picture: - gently
  <td rowspan="2">
      <ul>
       <li>NN_BLUR
       <li>NN_SOFTEN
      </ul>
"#;
    format!("{opening}{BACKEND}<tr>\n{}</table>\n", BACKEND.replace("NEBlur", "CLBlur"))
}

fn page(table: &str) -> String {
    format!("/**\n  <table>\n  </table>\n{table}\n*/\n")
}

pub fn add_library(project: &Project, root: &str) {
    project.write(&format!("{root}/{LIST}"), OPERATORS);
    project.write(&format!("{root}/{NEON}"), HEADER);
    project.write(&format!("{root}/{CL}"), HEADER.replace("NEBlur", "CLBlur"));
    project.write(&format!("{root}/{PAGE}"), page("<table>\n</table>\n"));
}

fn library() -> Project {
    let project = Project::new();
    add_library(&project, ".");
    project
}

/// Runs `--dump_xml` after one edit.
fn edited(path: &str, old: &str, new: &str) -> Run {
    let project = library();
    assert!(project.read(path).contains(old));
    project.write(path, project.read(path).replacen(old, new, 1));
    project.opgate(&["op-table", "--dump_xml"])
}

#[test]
fn check_shows_a_diff_and_writes_nothing_until_the_table_is_current() {
    let project = library();
    let before = project.read(PAGE);
    project.opgate(&["op-table", "--check"]).exits(1).says("+  <td>NEBlur");
    assert_eq!(project.read(PAGE), before);
    project.opgate(&["op-table"]).exits(0);
    assert_eq!(project.read(PAGE), page(&table()));
    assert_eq!(project.opgate(&["op-table", "--check"]).exits(0).stdout, "");
}

#[test]
fn other_ways_to_write_a_class_give_the_same_table() {
    for (old, new) in [
        ("NEBlur :", "NEBlur final :"),
        ("class NEBlur", "class LIB_EXPORT(\"x\") NEBlur"),
        ("class NEBlur", "template <class T, int N = (1 > 0)>\nclass [[nodiscard]] NEBlur"),
        (" : public IFunction", "\n    : public Base<NEOther>"),
        ("public:", "public:\n    struct Inner : Base\n    {\n        char c = '}';\n    };"),
        ("|:--------|:----|", "|---------|-----|"),
        ("F32  |\n     *\n", "F32  |\n     * Prose about src | dst.\n"),
        ("NHWC\n     *\n", "NHWC\n"),
        ("input);", "input);\n    /** Valid data type configurations:\n     * |a|\n     * |b|\n     */"),
    ] {
        assert_eq!(edited(NEON, old, new).exits(0).stdout, table(), "{new}");
    }
}

#[test]
fn the_first_row_is_the_heading_whatever_its_words() {
    edited(NEON, "|src      |dst", "|lhs|out").exits(0).says("<tr><th>lhs<th>out\n    <tr><td>U8");
    edited(NEON, "|F32", "|Same as src").exits(0).says("<th>dst\n    <tr><td>U8 <= 8<td>Same as src");
}

#[test]
fn row_spans_are_counted() {
    let second = format!("{}namespace lib", HEADER.replace("NEBlur", "NEFastBlur"));
    let run = edited(NEON, "namespace lib", &second).exits(0);
    assert_eq!(run.stdout.matches("rowspan=\"3\"").count(), 3);
}

#[test]
fn a_backend_that_disappears_is_reported() {
    let project = library();
    project.opgate(&["op-table"]).exits(0);
    project.remove(CL);
    project.opgate(&["op-table"]).exits(0).says("operator_list.dox:32: `CLBlur` leaves the table");
    assert!(project.read(PAGE).contains("rowspan=\"1\">Blur"));
    project.remove(NEON);
    project.opgate(&["op-table"]).exits(0).says("OperatorList.h:6: `Blur` has neither");
}

#[test]
fn classes_that_the_list_leaves_out_are_reported_and_case_is_forgiven() {
    let project = library();
    project.write(&NEON.replace("Blur", "Warp"), HEADER.replace("NEBlur", "NEWarp"));
    project.opgate(&["op-table"]).exits(0).says("NEWarp.h:9: `NEWarp` is annotated, but");
    edited(LIST, "/** Blur", "/** BLur").exits(0).says("<td>CLBlur").says("is spelt `Blur`");
}

#[test]
fn a_broken_annotation_is_an_error_with_its_place_and_the_page_stays() {
    edited(NEON, "Valid data layouts:", "").exits(2).says("NEBlur.h:12: the `Valid data layouts:` paragraph");
    edited(NEON, "* |U8 <= 8  |F32  |", "*").exits(2).says("NEBlur.h:9: the `Valid data type");
    edited(LIST, " * Equivalent Android NNAPI Op:\n", "")
        .exits(2)
        .says("OperatorList.h:6: `Blur` has no `Equiv");
    edited(LIST, "NN_SOFTEN\n *\n */", "NN_SOFTEN")
        .exits(2)
        .says("OperatorList.h:6: the comment of `Blur` is not");
    edited(LIST, "/** Blur", "/** ../Blur").exits(2).says("is not an operator's name");
    let project = library();
    project.opgate(&["op-table"]).exits(0);
    project.write(LIST, "");
    project.opgate(&["op-table"]).exits(2).says("no operator is listed");
    assert_eq!(project.read(PAGE), page(&table()));
}

#[test]
fn text_stays_in_its_cell() {
    let run = edited(LIST, "Softens", r"\p x \ref y \a z & </td></table> @page \endcode /* `");
    run.exits(0)
        .says(r"\p x \ref y \a z &amp; &lt;/td&gt;&lt;/table&gt; \@page \\endcode /&zwj;* &lsquo; a picture");
    let project = library();
    project.write(LIST, OPERATORS.replace("Softens", "a|b <i>"));
    project.opgate(&["op-table", "--format", "markdown"]).exits(0).says(r"| `Blur` | `a\|b` `<i>` a picture");
}

#[test]
fn a_page_needs_exactly_one_table() {
    let project = library();
    project.write(PAGE, "<table>\n</table>\n<table>\n</table>\n");
    project.opgate(&["op-table"]).exits(2).says("operator_list.dox:3: the page must have exactly one");
    project.write("notes.md", "Mine.\n");
    for format in ["doxygen", "markdown", "json"] {
        project.opgate(&["op-table", "--format", format, "--output", "notes.md"]).exits(2);
    }
    assert_eq!(project.read("notes.md"), "Mine.\n");
}

#[test]
fn files_saved_on_windows_give_the_same_table_and_keep_their_form() {
    let project = library();
    let windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    for path in [LIST, NEON, CL] {
        project.write(path, windows(&project.read(path).replace('\n', " \n")));
    }
    project.write(PAGE, windows(&project.read(PAGE)));
    project.opgate(&["op-table"]).exits(0);
    assert_eq!(project.read(PAGE), windows(&page(&table())));
}

#[test]
fn switches_mean_what_they_say() {
    let project = library();
    let before = project.read(PAGE);
    assert_eq!(project.opgate(&["op-table", "--dump_xml", "True"]).exits(0).stdout, table());
    assert_eq!(project.read(PAGE), before);
    let quiet = project.opgate(&["op-table", "--dump_xml", "False", "--debug", "False"]).exits(0);
    assert!(quiet.stdout.is_empty() && !quiet.stderr.contains("NEBlur"));
    assert!(project.opgate(&["op-table", "--debug"]).exits(0).stderr.contains("NEBlur: layouts"));
}

#[test]
fn json_and_markdown_are_printed_or_kept_in_a_file() {
    let project = library();
    let json = project.opgate(&["op-table", "--format", "json"]).exits(0).json();
    assert_eq!(
        json["operators"][0]["backends"][1]["data_types"]["rows"],
        serde_json::json!([["U8 <= 8", "F32"]])
    );
    project.opgate(&["op-table", "--format", "json", "--check"]).exits(2).says("--output");
    for format in ["markdown", "json"] {
        let args = ["op-table", "--format", format, "--output", "out/table", "--check"];
        project.opgate(&args).exits(1);
        project.opgate(&args[..5]).exits(0);
        project.opgate(&args).exits(0);
    }
}

#[test]
fn mangled_sources_give_a_whole_table_or_an_error_with_a_place() {
    let project = library();
    for (path, text) in [(LIST, OPERATORS), (NEON, HEADER)] {
        for mangled in super::mangled(text, super::C_PIECES) {
            project.write(path, &mangled);
            let run = project.opgate(&["op-table", "--dump_xml"]);
            let whole = run.code == 0
                && run.stdout.matches("<table>").count() == run.stdout.matches("</table>").count();
            assert!(
                whole || (run.stderr.starts_with("error: ") && run.stderr.contains(".h:")),
                "{mangled}\n{run:?}"
            );
        }
        project.write(path, text);
    }
}
