//! Where an op's own entry says that it runs.

use std::collections::BTreeSet;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Backends {
    pub listed: BTreeSet<String>,
    pub unlisted: Unlisted,
}

/// Which backends it runs on beside those that it lists.
#[derive(Debug, Clone, Default, PartialEq)]
pub enum Unlisted {
    /// The format does not say.
    #[default]
    Unknown,
    Only(BTreeSet<String>),
    AllBut(BTreeSet<String>),
}

impl Backends {
    pub fn runs_everywhere(&self) -> bool {
        self.unlisted == Unlisted::AllBut(BTreeSet::new())
    }

    /// The listed backends that `other` does not run on.
    pub fn missing_from<'b>(&'b self, other: &'b Self) -> Vec<&'b str> {
        let is_covered = |backend: &String| match &other.unlisted {
            Unlisted::Unknown => true,
            Unlisted::Only(others) => others.contains(backend),
            Unlisted::AllBut(others) => !others.contains(backend),
        };
        self.listed
            .difference(&other.listed)
            .filter(|backend| !is_covered(backend))
            .map(String::as_str)
            .collect()
    }
}
