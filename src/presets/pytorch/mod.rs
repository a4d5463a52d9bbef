//! PyTorch: op YAML in the manner of `native_functions.yaml`, and `torch.library`.

mod dispatch;
mod entry;
mod library;
mod sections;

use super::Preset;
use crate::surface::api::{Object, TENSOR_CLASS, parent};
use crate::surface::ops::{Op, OpFormat, TableKind};

pub static PRESET: Preset = Preset { ops: &OPS, python: None, registries: &[&library::FORMAT] };

static OPS: OpFormat = OpFormat {
    usual_places: &[
        "aten/src/ATen/native/native_functions.yaml",
        "op_plugin/config/op_plugin_functions.yaml",
        "kernels/portable/functions.yaml",
        "kernels/portable/custom_ops.yaml",
        "kernels/quantized/quantized.yaml",
        OPTIMIZED_FILE,
    ],
    table_of: |path| Some(if path == OPTIMIZED_FILE { &OPTIMIZED } else { &TableKind::MAIN }),
    wider_types: &[
        ("int", "float"),
        ("int", "SymInt"),
        ("int", "Scalar"),
        ("float", "Scalar"),
        ("bool", "SymBool"),
        ("(int,int)", "int[]"),
    ],
    belongs,
    unpaired_params: &["name", "out", "place"],
    ..OpFormat::new(&["pytorch", "aten"], &sections::ListOrSections)
};

/// ExecuTorch's second library of kernels for the same ops.
const OPTIMIZED_FILE: &str = "kernels/optimized/optimized.yaml";
static OPTIMIZED: TableKind = TableKind { rank: 1, name: "optimized", ..TableKind::MAIN };

fn belongs(name: &str, _function: &Object, op: &Op, _table: &TableKind) -> bool {
    let module = parent(name).split_once('.').map_or("", |(_, inner)| inner);
    let is_its_place = matches!(module, "" | "functional" | "nn.functional" | TENSOR_CLASS)
        || op.variants.contains(&format!("function in {module}"));
    op.has_schema && is_its_place
}
