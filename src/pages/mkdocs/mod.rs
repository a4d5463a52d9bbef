//! MkDocs: the `::: name` blocks of mkdocstrings, and the plugins in `mkdocs.yml`.

mod blocks;
mod config;
mod filters;

pub use blocks::Blocks;
pub use config::parse as parse_config;

use crate::error::Result;
use crate::yaml::{Dialect, File, Node};

/// MkDocs has tags such as `!ENV` and `!!python/name:`.
const DIALECT: Dialect = Dialect {
    max_depth: 64,
    max_expansion: 4,
    allows_tags: true,
    help: "check the indentation and the brackets",
};

fn document<'a>(file: &File<'a>) -> Result<Node<'a>> {
    Ok(file.parse(0..file.text.len(), DIALECT)?.documents.into_iter().next().unwrap_or_default())
}

/// `selection` and `rendering` are the older names of `options`.
fn option<'n, 'a>(settings: &'n Node<'a>, key: &str) -> Option<&'n Node<'a>> {
    let groups = ["options", "selection", "rendering"];
    groups.into_iter().find_map(|group| settings.value(group)?.value(key))
}

fn is_false(node: &Node<'_>) -> bool {
    node.scalar().is_some_and(|text| ["false", "no", "off"].iter().any(|no| text.eq_ignore_ascii_case(no)))
}
