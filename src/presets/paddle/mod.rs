//! Paddle: its op YAML, and the conventions of its Python package.

mod bindings;
mod custom_ops;
mod entry;
mod kernels;
mod saved;
mod tables;

use super::{Preset, PythonPreset};
use crate::config::sources::{AliasDecorator, AliasShape};
use crate::surface::ops::{BindingsFile, OpFormat, YamlList};
use crate::surface::python::{Exports, OpBuilder, Profile, Prototype, SignatureStrings};

pub const PACKAGE: &str = "paddle";
/// Today's folder, then the older ones.
pub const OP_FOLDERS: [&str; 3] = ["paddle/phi/ops/yaml", "paddle/phi/api/yaml", tables::OLD_STATIC_FOLDER];

pub static PRESET: Preset = Preset {
    ops: &OPS,
    python: Some(PythonPreset {
        package: PACKAGE,
        path: "python/paddle",
        signs: &["_C_ops.py", "fluid", "tensor", "nn/functional"],
        profile: &PROFILE,
    }),
    policy: Some(include_str!("../../../docs/paddle-policy.yml")),
    registries: &[&kernels::FORMAT, &custom_ops::FORMAT, &saved::FORMAT],
};

static OPS: OpFormat = OpFormat {
    usual_places: &OP_FOLDERS,
    table_of: tables::of_file,
    main_table: &tables::MAIN,
    wider_types: &[
        ("int", "int64_t"),
        ("int", "float"),
        ("int", "double"),
        ("int", "Scalar"),
        ("int64_t", "double"),
        ("int64_t", "Scalar"),
        ("float", "double"),
        ("float", "Scalar"),
        ("double", "Scalar"),
        ("int[]", "IntArray"),
        ("int64_t[]", "IntArray"),
    ],
    belongs: tables::belongs,
    paired_params: &[("is_test", "training")],
    op_module: Some("_C_ops"),
    call_prefixes: &[tables::SPARSE_PREFIX],
    bindings: Some(BindingsFile { path: "paddle/phi/ops/yaml/python_api_info.yaml", read: bindings::read }),
    unpaired_params: &["name", "out", "place"],
    ..OpFormat::new(&["paddle"], &YamlList { read_entry: entry::read, backward_start: Some("- backward_op") })
};

static PROFILE: Profile = Profile {
    exports: Exports::OnlyListed,
    has_instance_attributes: false,
    has_trailing_name: true,
    generated_files: &[
        "tensor/tensor.pyi",
        "_typing/libs/",
        "base/dygraph/generated_tensor_methods_patch.py",
    ],
    alias_decorators: &[
        AliasDecorator { name: "param_two_alias_one_default", shape: AliasShape::Lists, arguments: Some(2) },
        AliasDecorator {
            name: "SetDefaultParaAliasDecorator",
            shape: AliasShape::RealToAlias,
            arguments: Some(1),
        },
    ],
    method_lists: &[
        ("tensor", "tensor_method_func"),
        ("tensor", "magic_method_func"),
        ("tensor.manipulation", "__METHODS"),
    ],
    method_tables: &[
        ("paddle/fluid/pybind/eager_method.cc", "variable_methods"),
        ("paddle/fluid/pybind/eager_math_op_patch.cc", "math_op_patch_methods"),
        ("paddle/fluid/pybind/eager_properties.cc", "variable_properties"),
    ],
    native_tensor: Some("eager.Tensor"),
    prototype: Some(Prototype {
        path: "tensor/tensor.prototype.pyi",
        module: "tensor._prototype",
        class: "AbstractTensor",
    }),
    signature_strings: Some(SignatureStrings { module: "_paddle_docs", function: "add_doc_and_signature" }),
    op_builder: Some(OpBuilder { method: "append_op", keyword: "type" }),
};
