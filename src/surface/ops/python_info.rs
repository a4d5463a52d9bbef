//! Paddle's `python_api_info.yaml`: the Python names and keyword aliases of ops that are bound in C++.

use super::entries;
use crate::config::preset;
use crate::error::Result;
use crate::git::Revision;
use crate::yaml::{self, Node};

#[derive(Debug, Clone, PartialEq)]
pub struct NativeBinding {
    pub op: String,
    /// Dotted public names.
    pub names: Vec<String>,
    /// Each parameter with another keyword for it.
    pub aliases: Vec<(String, String)>,
}

/// Empty where the revision has no such file.
pub fn read(revision: &Revision<'_>) -> Result<Vec<NativeBinding>> {
    let Some(entry) = revision.entry(preset::PADDLE_PYTHON_INFO)? else { return Ok(Vec::new()) };
    let text = revision.read_text(&entry)?;
    let yaml = yaml::File::new(&entry.path, &text);
    entries::all(&yaml)?.iter().map(|entry| binding(&yaml, entry)).collect()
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
            aliases.extend(preset::PADDLE_DEFAULT_ALIASES);
        }
    }
    Ok(NativeBinding {
        op: op.to_owned(),
        names: get("name").map(Node::names).unwrap_or_default().into_iter().map(str::to_owned).collect(),
        aliases: aliases.into_iter().map(|(real, alias)| (real.to_owned(), alias.to_owned())).collect(),
    })
}
