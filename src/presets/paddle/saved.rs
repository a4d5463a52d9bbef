//! What saved programs depend on: the old names in `op_compat.yaml`, and the history in `op_version.yaml`.

use crate::error::Result;
use crate::surface::IgnoreEq;
use crate::surface::ops::{OpText, yaml_entries};
use crate::surface::registry::{Name, Registry, RegistryFormat, Saved, SavedKind};
use crate::yaml::{File, Node};

pub(super) static FORMAT: RegistryFormat = RegistryFormat {
    title: "Paddle saved names",
    ops: &super::OPS,
    is_source,
    markers: &["op"],
    homes: &super::OP_FOLDERS,
    gradient_ending: None,
    variant_endings: &[],
    read,
};

const MAPPINGS: [(&str, &str); 3] = [("inputs", "input"), ("outputs", "output"), ("attrs", "attribute")];

fn is_source(path: &str) -> bool {
    path.rsplit_once('/').is_some_and(|(folder, file)| {
        matches!(file, "op_compat.yaml" | "op_version.yaml") && super::OP_FOLDERS.contains(&folder)
    })
}

fn read(text: &OpText<'_>) -> Result<Registry> {
    let mut registry = Registry::default();
    for entry in yaml_entries(&File::new(&text.file.path, text.text))? {
        let nameless = || text.error(&entry.range, "this entry has no `op`");
        let heading = entry.value_of("op").ok_or_else(nameless)?;
        for (op, saved_op) in heading.names().into_iter().map(with_saved_name) {
            let mut record = |kind, key: &str, value: &str, node: &Node<'_>| {
                let (name, site) = (Name::plain(saved_op), IgnoreEq(text.site(node.range.clone())));
                if key != value {
                    registry.saved.push(Saved {
                        name,
                        op: op.to_owned(),
                        kind,
                        key: key.to_owned(),
                        value: value.to_owned(),
                        site,
                    });
                }
            };
            record(SavedKind::Name("op"), op, saved_op, heading);
            read_entry(&entry, &mut record);
        }
    }
    Ok(registry)
}

fn read_entry(entry: &Node<'_>, record: &mut impl FnMut(SavedKind, &str, &str, &Node<'_>)) {
    let pairs = |key: &str| entry.value_of(key).map(Node::pairs).unwrap_or_default();
    if let Some(node) = entry.value_of("backward") {
        for (op, saved) in node.names().into_iter().map(with_saved_name) {
            record(SavedKind::Name("backward op"), op, saved, node);
        }
    }
    for (key, noun) in MAPPINGS {
        for (name, saved) in pairs(key) {
            record(SavedKind::Name(noun), name, &saved.canonical(), saved);
        }
    }
    for (name, settings) in pairs("scalar").into_iter().chain(pairs("int_array")) {
        for (key, noun) in
            [("tensor_name", "tensor of the attribute"), ("tensors_name", "tensors of the attribute")]
        {
            if let Some(saved) = settings.value_of(key) {
                record(SavedKind::Name(noun), name, &saved.canonical(), saved);
            }
        }
    }
    for (position, version) in
        entry.value_of("version").map(Node::items).unwrap_or_default().iter().enumerate()
    {
        record(SavedKind::Version, &(position + 1).to_string(), &actions(version), version);
    }
}

/// `blur (old_blur)`, or one name that serves for both.
fn with_saved_name(written: &str) -> (&str, &str) {
    match written.split_once('(') {
        Some((name, saved)) => (name.trim(), saved.trim_end_matches(')').trim()),
        None => (written, written),
    }
}

/// What a version does, without its prose.
fn actions(version: &Node<'_>) -> String {
    let describe = |action: &Node<'_>| {
        let facts = action.pairs().into_iter().filter(|(key, _)| *key != "comment");
        let mut facts: Vec<_> = facts.map(|(key, value)| format!("{key}: {}", value.canonical())).collect();
        facts.sort();
        facts.join(", ")
    };
    let listed = version.value_of("action").map(Node::items).unwrap_or_default();
    listed.iter().map(describe).collect::<Vec<_>>().join("; ")
}
