//! An entry with `func: name.overload(args) -> returns`, or ExecuTorch's `op: name.overload`, which only says that
//! there is a kernel.

use std::collections::{BTreeMap, BTreeSet};

use super::dispatch::{self, Key};
use crate::error::Result;
use crate::surface::IgnoreEq;
use crate::surface::ops::{Backends, Op, OpText, Unlisted, schema};
use crate::yaml::Node;

/// The backends that a structured op may leave to its delegate.
const DENSE_BACKENDS: [&str; 5] = ["CPU", "CUDA", "MPS", "MTIA", "XPU"];

pub(super) fn read(text: &OpText<'_>, entry: &Node<'_>) -> Result<Op> {
    let mut keys: BTreeMap<&str, &Node<'_>> = entry.pairs().into_iter().collect();
    let sites = keys.iter().map(|(key, node)| ((*key).to_owned(), text.site(node.range.clone()))).collect();
    let mut op = match (keys.remove("func"), keys.remove("op")) {
        (Some(node), _) => text.op(schema::parse(text, &node.range, node.text().unwrap_or_default())?),
        // With `args`, it is another framework's entry.
        (None, Some(node))
            if !keys.contains_key("args")
                && let Some(name) = node.text() =>
        {
            text.op_without_schema(name, node.range.clone())
        }
        _ => {
            let error = text.error(&entry.range, "this entry has no `func`");
            return Err(error.help("add `func: name(arguments) -> returns`"));
        }
    };
    let module = keys.remove("python_module").and_then(Node::text);
    let variants = keys.remove("variants").map_or_else(|| vec!["function"], Node::names);
    let describe = |variant: &str| match module {
        Some(module) if variant == "function" => format!("function in {module}"),
        _ => variant.to_owned(),
    };
    op.variants = variants.into_iter().map(describe).collect();
    // ExecuTorch's `kernels` are for whatever the library is built for.
    if op.has_schema && !keys.contains_key("kernels") {
        op.backends = backends(keys.get("dispatch").copied(), keys.contains_key("structured_delegate"));
    }
    op.implementation = keys.into_iter().map(|(key, node)| (key.to_owned(), node.canonical())).collect();
    op.keys = IgnoreEq(sites);
    Ok(op)
}

fn backends(table: Option<&Node<'_>>, has_delegate: bool) -> Backends {
    let rows = table.map(Node::pairs).unwrap_or_default();
    let (mut listed, mut runs_everywhere) = (BTreeSet::new(), rows.is_empty() && !has_delegate);
    for key in rows.into_iter().flat_map(|(keys, _)| keys.split(',')) {
        match dispatch::key(key.trim()) {
            Key::Backend(backend) => _ = listed.insert(backend),
            Key::Everywhere => runs_everywhere = true,
            Key::Tracing | Key::Wrapping => {}
        }
    }
    let delegated = DENSE_BACKENDS.into_iter().filter(|_| has_delegate).map(str::to_owned).collect();
    Backends {
        listed,
        unlisted: if runs_everywhere { Unlisted::AllBut(BTreeSet::new()) } else { Unlisted::Only(delegated) },
    }
}
