//! The policy's `public` key: which Python names count.

use super::{GlobKind, Globs};
use crate::error::Result;

#[derive(Debug, Clone, Default, PartialEq)]
pub enum Public {
    /// In a package with API pages, what those and the package's exports name.
    #[default]
    Declared,
    Importable,
    Matching(Box<PublicGlobs>),
}

/// A glob stands for all that is inside what it matches. It takes in a private name only by spelling the underscore.
#[derive(Debug, Clone, PartialEq)]
pub struct PublicGlobs {
    names: Globs,
    /// Each glob that includes, alone.
    each: Vec<Globs>,
    /// What the names are inside of. They go if it does.
    owners: Globs,
    /// The modules that the globs name something in, although they may be private.
    modules: Globs,
    /// The globs that do not end in a bare wildcard.
    spelled: Globs,
    /// The last parts that start with an underscore.
    private_members: Globs,
}

impl PublicGlobs {
    pub fn new(patterns: &[String]) -> Result<Self> {
        let globs = |patterns: Vec<String>| Globs::new(patterns, GlobKind::Names);
        let with_contents = |pattern: &str| vec![pattern.to_owned(), format!("{pattern}.*")];
        let (mut each, mut owners, mut modules, mut spelled, mut private_members) =
            (vec![], vec![], vec![], vec![], vec![]);
        for pattern in patterns.iter().filter(|pattern| !pattern.starts_with('!')) {
            each.push(globs(with_contents(pattern))?);
            let Some((owner, last)) = pattern.rsplit_once('.') else { continue };
            owners.push(owner.to_owned());
            if pattern.split('.').any(|part| part.starts_with('_')) {
                modules.extend(with_contents(pattern.trim_end_matches(".*")));
            }
            if !last.starts_with('*') {
                modules.push(owner.to_owned());
                spelled.push(pattern.clone());
            }
            if last.starts_with('_') {
                private_members.push(last.to_owned());
            }
        }
        Ok(Self {
            names: globs(patterns.iter().flat_map(|pattern| with_contents(pattern)).collect())?,
            each,
            owners: globs(owners)?,
            modules: globs(modules)?,
            spelled: globs(spelled)?,
            private_members: globs(private_members)?,
        })
    }

    pub fn counts(&self, dotted: &str) -> bool {
        self.names.is_match(dotted) || self.owners.is_match(dotted)
    }

    /// Whether some glob matches none of these names. It is misspelt, or out of date.
    pub fn has_stray<'n>(&self, names: impl Iterator<Item = &'n str> + Clone) -> bool {
        self.each.iter().any(|glob| !names.clone().any(|name| glob.is_match(name)))
    }

    pub fn names_something_in(&self, module: &str) -> bool {
        self.modules.is_match(module)
    }

    /// Whether a name is asked for even if its module does not export it.
    pub fn spells(&self, dotted: &str) -> bool {
        self.spelled.is_match(dotted)
    }

    pub fn may_name_private_member(&self, member: &str) -> bool {
        self.private_members.is_match(member)
    }
}

impl Public {
    pub fn globs(&self) -> Option<&PublicGlobs> {
        match self {
            Self::Matching(globs) => Some(globs),
            Self::Declared | Self::Importable => None,
        }
    }
}
