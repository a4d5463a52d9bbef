//! Where each key and value of the policy stands. Reading this first also bounds what serde is given.

use std::collections::BTreeSet;

use crate::error::Result;
use crate::text::NO_BREAK_SPACE;
use crate::yaml::{Dialect, File, Node};

const POLICY: Dialect = Dialect {
    max_depth: 40,
    max_expansion: 4,
    allows_tags: false,
    help: "check the indentation and the brackets, and put a glob, a regex or an interval between single quotes",
};

impl Node<'_> {
    /// The value of a key. Where there is none, this node is the nearest place.
    pub fn key(&self, name: &str) -> &Self {
        self.entries().find(|(key, _)| key.scalar() == Some(name)).map_or(self, |(_, value)| value)
    }

    /// An item of a list, or this node if it is a single item without brackets.
    pub fn item(&self, index: usize) -> &Self {
        self.items().get(index).unwrap_or(self)
    }
}

pub(super) fn read<'a>(file: &File<'a>) -> Result<Node<'a>> {
    let mut documents = file.parse(0..file.text.len(), POLICY)?.documents.into_iter();
    let root = documents.next().unwrap_or_default();
    refuse_slips(file, &root)?;
    match documents.next() {
        Some(second) => {
            Err(file.error(&second, "a second YAML document starts here").help("remove the `---`"))
        }
        None => Ok(root),
    }
}

/// What is valid YAML, but would quietly change the meaning.
fn refuse_slips(file: &File<'_>, node: &Node<'_>) -> Result<()> {
    if node.scalar().is_some() && file.text[node.range.start..].starts_with(NO_BREAK_SPACE) {
        return Err(file
            .error(node, "a value starts with white space")
            .help("type a plain space in its place"));
    }
    let mut seen = BTreeSet::new();
    for (key, value) in node.entries() {
        let name = key.scalar().unwrap_or_default();
        if !seen.insert(name) {
            return Err(file.error(key, format!("the key `{name}` is given twice")).help("keep one of them"));
        }
        refuse_slips(file, value)?;
    }
    node.items().iter().try_for_each(|item| refuse_slips(file, item))
}
