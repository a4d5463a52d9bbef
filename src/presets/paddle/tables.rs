//! Paddle's six tables of ops: which file holds which, and which functions each pairs with.

use crate::surface::api::Object;
use crate::surface::ops::{Op, TableKind};

pub(super) const OLD_STATIC_FOLDER: &str = "paddle/fluid/pir/dialect/operator/ir";
pub(super) const SPARSE_PREFIX: &str = "sparse_";

/// The functions of these modules share names with unrelated ops, so they pair only with ops that they call.
const UNRELATED_MODULES: [&str; 3] = ["compat.", "distributed.", "vision.transforms."];

const CALLABLE: &[&str] = &["main", "fused", "static", "legacy"];

pub(super) static MAIN: TableKind = TableKind { successors: &["main", "fused"], ..TableKind::MAIN };
static FUSED: TableKind = TableKind { rank: 1, name: "fused", ..MAIN };
static SPARSE: TableKind =
    TableKind { rank: 2, name: "sparse", call_prefix: Some(SPARSE_PREFIX), ..TableKind::MAIN };
static STRINGS: TableKind =
    TableKind { rank: 3, name: "strings", successors: &[], call_prefix: None, has_functions: false };
static STATIC: TableKind =
    TableKind { rank: 4, name: "static", successors: CALLABLE, has_functions: false, ..TableKind::MAIN };
static LEGACY: TableKind = TableKind { rank: 5, name: "legacy", ..STATIC };

/// The table of a signature file, forward or backward. Other files have none.
pub(super) fn of_file(path: &str) -> Option<&'static TableKind> {
    let (folder, file) = path.rsplit_once('/').unwrap_or(("", path));
    let stem = file.strip_suffix(".yaml")?;
    if folder == OLD_STATIC_FOLDER {
        return if matches!(stem, "ops" | "ops_backward") { Some(&STATIC) } else { None };
    }
    match stem.strip_suffix("ops").or_else(|| stem.strip_suffix("backward"))? {
        "" | "dygraph_" | "legacy_" => Some(&MAIN),
        "fused_" => Some(&FUSED),
        "sparse_" => Some(&SPARSE),
        "strings_" => Some(&STRINGS),
        "static_" if folder.ends_with("inconsistent") => Some(&STATIC),
        "static_" => Some(&LEGACY),
        _ => None,
    }
}

pub(super) fn belongs(name: &str, function: &Object, op: &Op, table: &TableKind) -> bool {
    let (package, inner) = name.split_once('.').unwrap_or((name, ""));
    let is_in = |module: &str| inner.split('.').any(|part| part == module);
    if table.name == SPARSE.name {
        return is_in("sparse");
    }
    if table.name == FUSED.name {
        return is_in("incubate") || package != super::PACKAGE;
    }
    if package == super::PACKAGE && UNRELATED_MODULES.iter().any(|module| inner.starts_with(module)) {
        let stem = op.name().trim_end_matches('_');
        return function.op_calls.iter().any(|called| called.trim_end_matches('_') == stem);
    }
    !is_in("sparse")
}
