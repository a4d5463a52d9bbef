//! What is particular to Paddle and to PyTorch: where their files are, and their conventions.

pub const PADDLE_PACKAGE: &str = "paddle";
pub const PADDLE_PYTHON: &str = "python/paddle";
/// Today's folder, then the older ones.
pub const PADDLE_OP_FOLDERS: [&str; 3] =
    ["paddle/phi/ops/yaml", "paddle/phi/api/yaml", PADDLE_OLD_STATIC_FOLDER];
const PADDLE_OLD_STATIC_FOLDER: &str = "paddle/fluid/pir/dialect/operator/ir";
pub const PADDLE_PYTHON_INFO: &str = "paddle/phi/ops/yaml/python_api_info.yaml";
/// What `use_default_mapping` stands for in that file.
pub const PADDLE_DEFAULT_ALIASES: [(&str, &str); 4] =
    [("x", "input"), ("y", "other"), ("axis", "dim"), ("keepdims", "keepdim")];

/// Stubs that the build generates. A checkout has none, so they are left out of a wheel too.
pub const PADDLE_GENERATED: [&str; 2] = ["paddle/tensor/tensor.pyi", "paddle/_typing/libs/"];

/// The module through which Python calls ops.
pub const OP_MODULE: &str = "_C_ops";
/// The class whose methods pair with ops.
pub const TENSOR_CLASS: &str = "Tensor";
/// Each module with a list in it that names which of its functions become methods of Paddle's `Tensor`.
pub const TENSOR_METHODS: [(&str, &str); 2] =
    [("paddle.tensor", "tensor_method_func"), ("paddle.tensor.manipulation", "__METHODS")];
/// The module, and the function called in it, that give signatures to what is written in C++.
pub const NATIVE_SIGNATURES: (&str, &str) = ("paddle._paddle_docs", "add_doc_and_signature");

/// Functions here share names with unrelated ops, so they pair only with ops that they call.
pub const PADDLE_UNRELATED_MODULES: [&str; 3] =
    ["paddle.compat.", "paddle.distributed.", "paddle.vision.transforms."];
/// Parameters that need no counterpart between an op and its function.
pub const UNPAIRED_PARAMS: [&str; 3] = ["name", "out", "place"];
/// An op's parameter, and the function's that stands for it.
pub const PAIRED_PARAMS: [(&str, &str); 1] = [("is_test", "training")];

pub const PYTORCH_OPS: &str = "aten/src/ATen/native/native_functions.yaml";

/// Each op type with one that accepts all of its values.
pub const WIDER_TYPES: [(&str, &str); 13] = [
    ("int", "float"),
    ("int", "double"),
    ("int64_t", "double"),
    ("int", "int64_t"),
    ("int", "SymInt"),
    ("bool", "SymBool"),
    ("float", "double"),
    ("int", "Scalar"),
    ("int64_t", "Scalar"),
    ("float", "Scalar"),
    ("double", "Scalar"),
    ("int[]", "IntArray"),
    ("int64_t[]", "IntArray"),
];

/// A namespace of ops. Names are unique only within one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Table {
    Main,
    Fused,
    Sparse,
    Strings,
    Static,
    Legacy,
}

impl Table {
    /// The tables that `_C_ops.name` looks in, in order.
    pub const CALLABLE: [Self; 4] = [Self::Main, Self::Fused, Self::Static, Self::Legacy];

    /// The table of one of Paddle's signature files, forward or backward. Other files have none.
    pub fn of_paddle_file(path: &str) -> Option<Self> {
        let (folder, file) = path.rsplit_once('/').unwrap_or(("", path));
        let stem = file.strip_suffix(".yaml")?;
        if folder == PADDLE_OLD_STATIC_FOLDER {
            return matches!(stem, "ops" | "ops_backward").then_some(Self::Static);
        }
        match stem.strip_suffix("ops").or_else(|| stem.strip_suffix("backward"))? {
            "" | "dygraph_" | "legacy_" => Some(Self::Main),
            "fused_" => Some(Self::Fused),
            "sparse_" => Some(Self::Sparse),
            "strings_" => Some(Self::Strings),
            "static_" if folder.ends_with("inconsistent") => Some(Self::Static),
            "static_" => Some(Self::Legacy),
            _ => None,
        }
    }

    /// Where an op that left this table can have gone and still serve its callers.
    pub fn successors(self) -> &'static [Self] {
        match self {
            Self::Main | Self::Fused => &Self::CALLABLE[..2],
            Self::Static | Self::Legacy => &Self::CALLABLE,
            Self::Sparse | Self::Strings => &[],
        }
    }

    /// What an op of this table is called in a message.
    pub fn noun(self) -> &'static str {
        match self {
            Self::Main => "op",
            Self::Fused => "fused op",
            Self::Sparse => "sparse op",
            Self::Strings => "strings op",
            Self::Static => "static op",
            Self::Legacy => "legacy op",
        }
    }
}
