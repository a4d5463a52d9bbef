//! Paddle's `python_api_info.yaml`: the Python names and keyword aliases of ops that are bound in C++.

use crate::error::Result;
use crate::surface::api::NativeBinding;
use crate::surface::ops::yaml_entries;
use crate::yaml::{self, Node};

/// What `use_default_mapping` stands for.
const DEFAULT_ALIASES: [(&str, &str); 4] =
    [("x", "input"), ("y", "other"), ("axis", "dim"), ("keepdims", "keepdim")];

pub(super) fn read(path: &str, text: &str) -> Result<Vec<NativeBinding>> {
    let yaml = yaml::File::new(path, text);
    yaml_entries(&yaml)?.iter().map(|entry| binding(&yaml, entry)).collect()
}

fn binding(yaml: &yaml::File<'_>, entry: &Node<'_>) -> Result<NativeBinding> {
    let pairs = entry.pairs();
    let get = |wanted: &str| pairs.iter().rfind(|(key, _)| *key == wanted).map(|(_, node)| *node);
    let missing = || yaml.error(entry, "this entry has no `op`").help("add `op : ...` to it");
    let op = get("op").and_then(Node::text).ok_or_else(missing)?;
    let mut aliases = Vec::new();
    for (key, node) in get("args_alias").map(Node::pairs).unwrap_or_default() {
        if key != "use_default_mapping" {
            aliases.extend(node.names().into_iter().map(|alias| (key, alias)));
        } else if node.text().is_some_and(|flag| flag.eq_ignore_ascii_case("true")) {
            aliases.extend(DEFAULT_ALIASES);
        }
    }
    Ok(NativeBinding {
        op: op.to_owned(),
        names: get("name").map(Node::names).unwrap_or_default().into_iter().map(str::to_owned).collect(),
        aliases: aliases.into_iter().map(|(real, alias)| (real.to_owned(), alias.to_owned())).collect(),
    })
}
