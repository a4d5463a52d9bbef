//! PyTorch: op YAML in the manner of `native_functions.yaml`, and `torch.library`.

mod dispatch;
mod entry;
mod library;
mod sections;

use super::Preset;
use crate::surface::api::{Object, TENSOR_CLASS, parent};
use crate::surface::ops::{Op, OpFormat, TableKind};

pub static PRESET: Preset = Preset { ops: &OPS, python: None, policy: None, registries: &[&library::FORMAT] };

static OPS: OpFormat = OpFormat {
    usual_places: &[
        "aten/src/ATen/native/native_functions.yaml",
        "op_plugin/config/op_plugin_functions.yaml",
        "kernels/portable/functions.yaml",
        "kernels/portable/custom_ops.yaml",
        "kernels/quantized/quantized.yaml",
        LIBRARIES[0].0,
        LIBRARIES[1].0,
        LIBRARIES[2].0,
        LIBRARIES[3].0,
        LIBRARIES[4].0,
        LIBRARIES[5].0,
    ],
    table_of: |path| {
        Some(LIBRARIES.iter().find(|(own, _)| *own == path).map_or(&TableKind::MAIN, |(_, kind)| kind))
    },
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

/// ExecuTorch's further libraries, each with kernels of its own for the same ops.
static LIBRARIES: [(&str, TableKind); 6] = [
    ("kernels/optimized/optimized.yaml", library(1, "optimized")),
    ("backends/cadence/aot/functions.yaml", library(2, "Cadence")),
    ("backends/cadence/aot/functions_fusion_g3.yaml", library(3, "Fusion G3")),
    ("backends/cadence/aot/functions_hifi.yaml", library(4, "HiFi")),
    ("backends/cadence/aot/functions_vision.yaml", library(5, "Vision")),
    ("backends/cortex_m/ops/operators.yaml", library(6, "Cortex-M")),
];

const fn library(rank: u8, name: &'static str) -> TableKind {
    TableKind { rank, name, ..TableKind::MAIN }
}

fn belongs(name: &str, _function: &Object, op: &Op, _table: &TableKind) -> bool {
    let module = parent(name).split_once('.').map_or("", |(_, inner)| inner);
    let is_its_place = matches!(module, "" | "functional" | "nn.functional" | TENSOR_CLASS)
        || op.variants.contains(&format!("function in {module}"));
    op.has_schema && is_its_place
}
