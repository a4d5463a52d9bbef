//! Namespaces of ops. A name is unique only within one table, and each source has tables of its own.

use std::cmp::Ordering;

use super::OpFormat;

/// One of the tables that a format has.
#[derive(Debug, Clone, Copy)]
pub struct TableKind {
    /// Tables are searched and listed in this order.
    pub rank: u8,
    pub name: &'static str,
    /// The tables in which an op that left this one still serves its callers.
    pub successors: &'static [&'static str],
    /// What stands before an op's name when Python calls it through the op module. `None` if it cannot.
    pub call_prefix: Option<&'static str>,
    /// Whether its ops have public functions.
    pub has_functions: bool,
}

impl TableKind {
    pub const MAIN: Self =
        Self { rank: 0, name: "main", successors: &[], call_prefix: Some(""), has_functions: true };
}

#[derive(Debug, Clone, Copy)]
pub struct Table {
    pub format: &'static OpFormat,
    /// Which of the policy's op sources it is in. Detection finds one source for each format.
    pub source: usize,
    pub kind: &'static TableKind,
}

impl Table {
    pub fn is_main(self) -> bool {
        self.kind.name == TableKind::MAIN.name
    }

    /// What an op of this table is called in a message.
    pub fn noun(self) -> String {
        if self.is_main() { "op".to_owned() } else { format!("{} op", self.kind.name) }
    }

    pub fn has_same_source(self, other: Self) -> bool {
        (self.source, self.format) == (other.source, other.format)
    }

    /// Whether an op that left this table for `other` still serves its callers.
    pub fn may_move_to(self, other: Self) -> bool {
        self.has_same_source(other) && self.kind.successors.contains(&other.kind.name)
    }

    fn key(&self) -> (usize, &'static str, u8) {
        (self.source, self.format.name(), self.kind.rank)
    }
}

impl PartialEq for Table {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

impl Eq for Table {}

impl PartialOrd for Table {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Table {
    fn cmp(&self, other: &Self) -> Ordering {
        self.key().cmp(&other.key())
    }
}
