//! PyTorch's `native_functions.yaml`: entries with `func: name.overload(args) -> returns`.

use std::collections::BTreeMap;

use super::Preset;
use crate::error::Result;
use crate::surface::IgnoreEq;
use crate::surface::api::{Object, TENSOR_CLASS, parent};
use crate::surface::ops::{Op, OpFormat, OpText, TableKind, YamlList, schema};
use crate::yaml::Node;

pub static PRESET: Preset = Preset { ops: &OPS, python: None };

static OPS: OpFormat = OpFormat {
    usual_places: &["aten/src/ATen/native/native_functions.yaml"],
    wider_types: &[
        ("int", "float"),
        ("int", "SymInt"),
        ("int", "Scalar"),
        ("float", "Scalar"),
        ("bool", "SymBool"),
    ],
    belongs,
    unpaired_params: &["name", "out", "place"],
    ..OpFormat::new(&["pytorch", "aten"], &YamlList { read_entry, backward_start: None })
};

fn read_entry(text: &OpText<'_>, entry: &Node<'_>) -> Result<Op> {
    let mut keys: BTreeMap<&str, &Node<'_>> = entry.pairs().into_iter().collect();
    let sites = keys.iter().map(|(key, node)| ((*key).to_owned(), text.site(node.range.clone()))).collect();
    let missing = || {
        text.error(&entry.range, "this entry has no `func`").help("add `func: name(arguments) -> returns`")
    };
    let node = keys.remove("func").ok_or_else(missing)?;

    let mut op = text.op(schema::parse(text, &node.range, node.text().unwrap_or_default())?);
    let module = keys.remove("python_module").and_then(Node::text);
    let variants = keys.remove("variants").map_or_else(|| vec!["function"], Node::names);
    let describe = |variant: &str| match module {
        Some(module) if variant == "function" => format!("function in {module}"),
        _ => variant.to_owned(),
    };
    op.variants = variants.into_iter().map(describe).collect();
    op.implementation = keys.into_iter().map(|(key, node)| (key.to_owned(), node.canonical())).collect();
    op.keys = IgnoreEq(sites);
    Ok(op)
}

fn belongs(name: &str, _function: &Object, op: &Op, _table: &TableKind) -> bool {
    let module = parent(name).split_once('.').map_or("", |(_, inner)| inner);
    matches!(module, "" | "functional" | "nn.functional" | TENSOR_CLASS)
        || op.variants.contains(&format!("function in {module}"))
}
