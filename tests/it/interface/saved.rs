//! What Paddle's saved programs depend on.

use super::{table, table_of};

#[test]
fn a_saved_name_must_stay_mapped() {
    let entry = "- op : blur (old_blur)\n  backward : blur_grad (old_grad)\n  inputs : {x : X, y : Y}\n  attrs : {axis : axis}\n  scalar :\n    size :\n      tensor_name : Size\n";
    let edits = [
        (entry, "", "op-saved-name-changed blur"),
        ("x : X", "x : Input", "op-saved-name-changed blur"),
        ("x : X, ", "", "op-saved-name-changed blur"),
        ("x : X, y : Y", "x : Y, y : X", "op-saved-name-changed blur, op-saved-name-changed blur"),
        (" (old_grad)", "", "op-saved-name-changed blur"),
        (": Size", ": SizeTensor", "op-saved-name-changed blur"),
        ("x : X", "image : X", "op-saved-form-extended blur"),
        ("blur (old_blur)", "smooth (old_blur)", "op-saved-form-extended smooth"),
        ("  attrs : {axis : axis}\n", "", ""),
        ("{x : X, y : Y}", "\n    y : Y\n    x : X", ""),
        ("{x : X, y : Y}", "{x : X", "op-file-unverified paddle/phi/ops/yaml/op_compat.yaml"),
    ];
    for (from, to, wanted) in edits {
        table("paddle/phi/ops/yaml/op_compat.yaml", &[], &[(entry, &entry.replace(from, to), wanted)]);
    }
    let renamed = [("- op : blur (old_blur)", "- op : blur", "op-saved-name-changed blur")];
    table("paddle/phi/ops/yaml/op_compat.yaml", &[], &renamed);
}

#[test]
fn versions_may_only_be_appended() {
    let history = |listed: &str| {
        let version = |name: &str| {
            let (attribute, prose) = name.split_once('/').unwrap_or((name, "new"));
            format!(
                "    - checkpoint : {prose}\n      action :\n        - add_attr : {attribute}\n          comment : {prose}\n"
            )
        };
        format!("- op : blur\n  version :\n{}", listed.split(' ').map(version).collect::<String>())
    };
    table_of(
        "paddle/phi/ops/yaml/op_version.yaml",
        &[],
        history,
        &[
            ("a", "a b", "op-saved-form-extended blur"),
            ("a b", "a", "op-version-rewritten blur"),
            ("a", "b a", "op-saved-form-extended blur, op-version-rewritten blur"),
            ("a", "a/reworded", ""),
        ],
    );
}
