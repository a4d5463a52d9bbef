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
    /// Their first parts.
    tops: Vec<Globs>,
    /// The modules that the globs name something in, although they may be private.
    modules: Globs,
    /// The globs that do not end in a bare wildcard.
    spelled: Globs,
    /// The last parts that start with an underscore.
    private_members: Globs,
}

impl PublicGlobs {
    pub fn new(patterns: &[String]) -> Result<Self> {
        let with_contents = |pattern: &String| [pattern.clone(), format!("{pattern}.*")];
        let including = || patterns.iter().filter(|pattern| !pattern.starts_with('!'));
        let private = including().filter(|pattern| pattern.split('.').any(|part| part.starts_with('_')));
        let spelled = including()
            .filter_map(|pattern| pattern.rsplit_once('.'))
            .filter(|(_, last)| !last.starts_with('*'));
        let owners = spelled.clone().map(|(owner, _)| owner.to_owned());
        let homes = private.clone().filter_map(|pattern| Some(pattern.strip_suffix(".*")?.to_owned()));
        let private_members = spelled.clone().map(|(_, last)| last).filter(|last| last.starts_with('_'));
        Ok(Self {
            names: Globs::new(patterns.iter().flat_map(with_contents), GlobKind::Names)?,
            tops: including()
                .filter_map(|pattern| Globs::new(pattern.split('.').next(), GlobKind::Names).ok())
                .collect(),
            modules: Globs::new(private.flat_map(with_contents).chain(homes).chain(owners), GlobKind::Names)?,
            spelled: Globs::new(spelled.map(|(owner, last)| format!("{owner}.{last}")), GlobKind::Names)?,
            private_members: Globs::new(private_members, GlobKind::Names)?,
        })
    }

    pub fn counts(&self, dotted: &str) -> bool {
        self.names.is_match(dotted)
    }

    /// Whether some glob starts with a name other than these. It is misspelt, or out of date.
    pub fn has_stray(&self, top_packages: &[&str]) -> bool {
        self.tops.iter().any(|top| !top_packages.iter().any(|package| top.is_match(package)))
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
