//! The two shapes of an op file: a list of entries, or Ascend's mapping of such lists.

use std::ops::Range;

use super::entry;
use crate::error::Result;
use crate::surface::ops::{Backends, Op, OpSource, OpText, Unlisted, YamlList, yaml_documents};
use crate::yaml::{File, Node};

const LIST: YamlList = YamlList { read_entry: entry::read, backward_start: None };
/// `symint` repeats entries of the others, with the arguments that may be symbolic.
const SECTIONS: [&str; 5] = ["official", "autograd", "custom", "symint", "quant"];
/// Both the key that lists the supported versions of PyTorch, and the word for all of them.
const ALL_VERSIONS: &str = "all_version";
/// The two ways in which an op may be implemented. Each says for which versions.
const IMPLEMENTATIONS: [&str; 2] = ["op_api", "acl_op"];

pub(super) struct ListOrSections;

impl OpSource for ListOrSections {
    fn read(&self, text: &OpText<'_>) -> Result<Vec<Op>> {
        if has_sections(text.text) { read_sections(text) } else { LIST.read(text) }
    }

    fn split(&self, text: &str) -> Vec<Range<usize>> {
        if has_sections(text) { std::iter::once(0..text.len()).collect() } else { LIST.split(text) }
    }

    fn read_pieces(&self, text: &OpText<'_>, pieces: &[Range<usize>]) -> Option<Result<Vec<Op>>> {
        if has_sections(text.text) { None } else { LIST.read_pieces(text, pieces) }
    }

    fn stands_alone(&self, piece: &str) -> bool {
        LIST.stands_alone(piece)
    }
}

fn has_sections(text: &str) -> bool {
    let first = text
        .split(['\n', '\r'])
        .find(|line| line.starts_with(|first: char| first.is_alphabetic()) || line.starts_with("- "));
    let key = first.and_then(|line| line.split_once(':')).map(|(key, _)| key.trim_end());
    key.is_some_and(|key| key == ALL_VERSIONS || SECTIONS.contains(&key))
}

fn read_sections(text: &OpText<'_>) -> Result<Vec<Op>> {
    let mut ops = Vec::new();
    for document in yaml_documents(&File::new(&text.file.path, text.text))? {
        let versions = document.value_of(ALL_VERSIONS).map(Node::names).unwrap_or_default();
        for (key, section) in
            document.pairs().into_iter().filter(|(key, node)| *key != ALL_VERSIONS && !node.is_null())
        {
            if section.items().is_empty() && !section.canonical().is_empty() {
                return Err(text
                    .error(&section.range, format!("`{key}` is no list of entries"))
                    .help("start each with `- `"));
            }
            for node in section.items() {
                let mut op = entry::read(text, node)?;
                op.backends = supported(node, &versions);
                op.variants.extend(node.value_of("exposed").map(|_| "public function".to_owned()));
                ops.push(op);
            }
        }
    }
    Ok(ops)
}

/// The versions of PyTorch that an entry serves. Of one that the file no longer lists, it says nothing.
fn supported(entry: &Node<'_>, versions: &[&str]) -> Backends {
    let stated: Vec<&Node<'_>> = IMPLEMENTATIONS.iter().filter_map(|key| entry.value_of(key)).collect();
    if stated.is_empty() {
        return Backends::default();
    }
    let is_served = |version: &&&str| stated.iter().any(|node| includes(node, version));
    let (served, others): (Vec<&&str>, Vec<&&str>) = versions.iter().partition(is_served);
    let named =
        |versions: Vec<&&str>| versions.into_iter().map(|version| format!("PyTorch {version}")).collect();
    Backends { listed: named(served), unlisted: Unlisted::AllBut(named(others)) }
}

/// `all_version`, `v2.1, v2.2`, or a range such as `[v2.1, newest]`.
fn includes(stated: &Node<'_>, version: &str) -> bool {
    let numbers = |version: &str| -> Vec<u32> {
        version.trim_start_matches('v').split('.').map(|part| part.parse().unwrap_or(u32::MAX)).collect()
    };
    match stated.names()[..] {
        [first, last] if stated.text().is_none() => {
            (numbers(first)..=numbers(last)).contains(&numbers(version))
        }
        ref listed => listed.contains(&ALL_VERSIONS) || listed.contains(&version),
    }
}
