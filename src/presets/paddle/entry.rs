//! Paddle's op YAML: entries headed `op` or `backward_op`.

use std::collections::{BTreeMap, BTreeSet};

use crate::error::Result;
use crate::surface::ops::{Declaration, Op, OpText, Output, Role, is_name_letter};
use crate::surface::{Default, IgnoreEq, Value, lists};
use crate::yaml::Node;

pub(super) fn read(source: &OpText<'_>, entry: &Node<'_>) -> Result<Op> {
    let mut keys: BTreeMap<&str, &Node<'_>> = entry.pairs().into_iter().collect();
    let sites = keys.iter().map(|(key, node)| ((*key).to_owned(), source.site(node.range.clone()))).collect();
    let is_backward = keys.contains_key("backward_op");
    let mut required = |key: &str| {
        let found = keys.remove(key).and_then(|node| Some((node, node.text()?)));
        found.ok_or_else(|| {
            source
                .error(&entry.range, format!("this entry has no `{key}`"))
                .help(format!("add `{key} : ...` to it"))
        })
    };
    let (name_node, name) = required(if is_backward { "backward_op" } else { "op" })?;
    let (args_node, args) = required("args")?;
    let forward = keys
        .remove("forward")
        .map(|node| forward(source, node, node.text().unwrap_or_default()))
        .transpose()?;

    let mut declaration = Declaration {
        name: name.to_owned(),
        signature: source.arguments(&args_node.range, args, without_spaces)?,
        outputs: Vec::new(),
        site: IgnoreEq(source.site(name_node.range.clone())),
    };
    let mut sizes = String::new();
    if let Some(node) = keys.remove("output").filter(|node| !node.is_null()) {
        declaration.outputs = outputs(source, node, node.text().unwrap_or("?"), &mut sizes)?;
    }
    let mut names = |key: &str| keys.remove(key).map(Node::names).unwrap_or_default();
    let (optional, intermediate) = (names("optional"), names("intermediate"));
    for param in
        declaration.signature.params.iter_mut().filter(|param| optional.contains(&param.name.as_str()))
    {
        param.default.get_or_insert(Default::of_value(Value::None));
    }
    for output in &mut declaration.outputs {
        let name = output.name.as_deref().unwrap_or_default();
        (output.optional, output.intermediate) = (optional.contains(&name), intermediate.contains(&name));
    }

    let mut op = source.op(declaration);
    op.role = if is_backward { Role::Backward } else { Role::Forward };
    op.forward = forward;
    op.backward = keys.remove("backward").and_then(Node::text).map(str::to_owned);
    op.inplace = pairs(source, keys.remove("inplace"))?;
    op.view = pairs(source, keys.remove("view"))?;
    // A composite rule stands in where there is no kernel.
    let kernel = keys.get("kernel").filter(|_| !keys.contains_key("composite"));
    op.kernels = kernel.and_then(|kernel| kernel.value_of("func")).map(kernel_names).unwrap_or_default();
    op.implementation = keys.into_iter().map(|(key, node)| (key.to_owned(), node.canonical())).collect();
    let hidden = op.declaration.outputs.iter().filter(|output| output.intermediate).map(Output::to_string);
    let derived = [("output sizes", sizes), ("intermediate", hidden.collect::<Vec<_>>().join(", "))];
    op.implementation.extend(
        derived.into_iter().filter(|(_, text)| !text.is_empty()).map(|(key, text)| (key.to_owned(), text)),
    );
    op.keys = IgnoreEq(sites);
    Ok(op)
}

/// `blur {dense -> dense}, blur_sr {selected_rows -> selected_rows}`
fn kernel_names(func: &Node<'_>) -> Vec<String> {
    let text = func.text().map_or_else(|| func.names().join(","), str::to_owned);
    let outside_braces = text.split(['{', '}']).step_by(2);
    let words = outside_braces.flat_map(|part| part.split(|letter| !is_name_letter(letter)));
    words.filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

/// `name (args) -> outputs`
fn forward(source: &OpText<'_>, node: &Node<'_>, text: &str) -> Result<Declaration> {
    let (name, rest) = text.split_at(text.find(|letter| !is_name_letter(letter)).unwrap_or(text.len()));
    let parts = lists::leading_group(rest.trim_start())
        .and_then(|(args, rest)| Some((args, rest.strip_prefix("->")?)));
    let (args, results) = parts.ok_or_else(|| {
        source.error(&node.range, "`forward` is malformed").help("write it as `name (arguments) -> outputs`")
    })?;
    Ok(Declaration {
        name: name.to_owned(),
        signature: source.arguments(&node.range, args, without_spaces)?,
        outputs: outputs(source, node, results, &mut String::new())?,
        site: IgnoreEq(source.site(node.range.clone())),
    })
}

/// `Tensor`, `Tensor(out)` or `Tensor[](out){size}`. The sizes are implementation, and go to `sizes`.
fn outputs(source: &OpText<'_>, node: &Node<'_>, text: &str, sizes: &mut String) -> Result<Vec<Output>> {
    let invalid = || {
        source
            .error(&node.range, "the outputs are malformed")
            .help("write them as `Tensor(out), Tensor[](more){size}`")
    };
    let read = |item: &str| {
        let item: String = item.split_whitespace().collect();
        let (declared, size) = item.split_at(item.find('{').unwrap_or(item.len()));
        sizes.push_str(size);
        let (ty, name) =
            declared.strip_suffix(')').and_then(|rest| rest.rsplit_once('(')).unwrap_or((declared, "out"));
        let (name, storage) = name.split_at(name.find('@').unwrap_or(name.len()));
        let well_formed = [ty.trim_end_matches("[]"), name]
            .iter()
            .all(|word| !word.is_empty() && word.chars().all(is_name_letter));
        let output = Output {
            ty: format!("{ty}{storage}"),
            name: Some(name.to_owned()),
            optional: false,
            intermediate: false,
        };
        well_formed.then_some(output).ok_or_else(invalid)
    };
    lists::items(text).ok_or_else(invalid)?.into_iter().map(read).collect()
}

/// `(x -> out), (y -> y_out)`
fn pairs(source: &OpText<'_>, node: Option<&Node<'_>>) -> Result<BTreeSet<(String, String)>> {
    let Some(node) = node else { return Ok(BTreeSet::new()) };
    let read = |pair: &str| {
        let (input, output) = pair.trim_matches(['(', ')']).split_once("->")?;
        Some((input.trim().to_owned(), output.trim().to_owned()))
    };
    let pairs = node.names().into_iter().map(read).collect::<Option<_>>();
    pairs.ok_or_else(|| {
        source
            .error(&node.range, "these pairs are malformed")
            .help("write them as `(x -> out), (y -> y_out)`")
    })
}

fn without_spaces(ty: &str) -> String {
    ty.split_whitespace().collect()
}
