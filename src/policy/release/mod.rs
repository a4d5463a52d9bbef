//! The policy's `released` key: which tags are the releases of a source.

mod version;

use std::collections::{BTreeMap, BTreeSet};

pub use version::{Scheme, Version};

use crate::config::Globs;
use crate::config::layout::{self, Package, Project};
use crate::git::Tag;

#[derive(Debug, Clone)]
pub enum Released {
    /// The same globs for every source.
    Shared(Globs),
    /// By a source's name, its path, or a folder above it.
    BySource(Vec<(String, Globs)>),
}

/// A package or an op file.
#[derive(Debug, Clone, Copy)]
pub struct Source<'a> {
    pub path: &'a str,
    pub package: Option<&'a Package>,
}

/// The tags that bear on one source.
#[derive(Debug, Default)]
pub struct SourceTags<'t> {
    /// Its releases. Versions compare only within a scheme, so each scheme has a list, with the highest first.
    pub releases: Vec<Vec<(Version, &'t Tag)>>,
    /// Tags that the policy does not name, and under which it may have been released all the same.
    pub suspects: Vec<&'t Tag>,
    /// Those of the suspects that are likely its releases wherever they are in history, in lists like `releases`.
    pub likely: Vec<Vec<(Version, &'t Tag)>>,
}

impl Released {
    /// `packages` are all that the repository has.
    pub fn tags_of<'t>(&self, source: Source<'_>, packages: &[Package], tags: &'t [Tag]) -> SourceTags<'t> {
        let Some(globs) = self.globs_of(source) else { return SourceTags::default() };
        let project = source.package.and_then(|package| package.project.as_ref());
        let projects: BTreeSet<&Project> =
            packages.iter().filter_map(|package| package.project.as_ref()).collect();
        let mut found = SourceTags::default();
        for (scheme, all) in by_scheme(tags) {
            let is_ours = source.package.is_some_and(|package| scheme.names(package));
            let is_another_s = !is_ours
                && source.package.is_some()
                && packages.iter().any(|other| other.project.as_ref() != project && scheme.names(other));
            // `js-sdk-v1.0` ends like a tag of `sdk` too, so a last word is only ever a reason to look.
            let may_be_ours = is_ours || (!is_another_s && ends_with_name_of(source, &all));
            let (named, mut missed): (Vec<_>, Vec<_>) =
                all.into_iter().partition(|(_, tag)| globs.is_match(&tag.name));
            if !named.is_empty() {
                // Previews are often left out on purpose.
                missed.retain(|(version, _)| !version.is_preview());
            }
            let is_suspect = match self {
                Self::BySource(_) => may_be_ours,
                // Shared globs were not written with this source in mind, so the names of the tags have more say.
                Self::Shared(_) if is_another_s => continue,
                Self::Shared(_) if is_ours && named.is_empty() && projects.len() > 1 => {
                    found.releases.push(missed);
                    continue;
                }
                Self::Shared(_) => {
                    may_be_ours || !named.is_empty() || scheme.is_generic() || projects.len() > 1
                }
            };
            if is_suspect {
                found.suspects.extend(missed.iter().map(|(_, tag)| tag));
            }
            if is_suspect && (may_be_ours || !named.is_empty() || scheme.is_generic()) {
                found.likely.push(missed);
            }
            found.releases.push(named);
        }
        found.releases.retain(|list| !list.is_empty());
        found
    }

    /// The most particular entry decides: a name, and then the longest path.
    fn globs_of(&self, source: Source<'_>) -> Option<&Globs> {
        let entries = match self {
            Self::Shared(globs) => return Some(globs),
            Self::BySource(entries) => entries,
        };
        let closeness = |key: &str| {
            let path = key.trim_start_matches("./").trim_matches('/');
            let path = if path == "." { "" } else { path };
            let is_named = source.package.is_some_and(|package| {
                package.name == key
                    || package.project.as_ref().and_then(|project| project.name.as_deref()) == Some(key)
            });
            match layout::inside(path, source.path) {
                Some(_) => Some(path.len()),
                None if is_named => Some(usize::MAX),
                None => None,
            }
        };
        let fitting = entries.iter().filter_map(|(key, globs)| Some((closeness(key)?, globs)));
        fitting.max_by_key(|(closeness, _)| *closeness).map(|(_, globs)| globs)
    }
}

fn ends_with_name_of(source: Source<'_>, tags: &[(Version, &Tag)]) -> bool {
    let Some(package) = source.package else { return false };
    tags.iter().filter_map(|(_, tag)| Scheme::of_last_word(&tag.name)).any(|word| word.names(package))
}

/// The tags that are shaped like versions, with the highest of each scheme first.
pub fn by_scheme(tags: &[Tag]) -> BTreeMap<Scheme, Vec<(Version, &Tag)>> {
    let mut schemes: BTreeMap<Scheme, Vec<(Version, &Tag)>> = BTreeMap::new();
    for tag in tags {
        if let Some((prefix, version)) = Version::of_tag(&tag.name) {
            schemes.entry(Scheme::of(prefix)).or_default().push((version, tag));
        }
    }
    for list in schemes.values_mut() {
        list.sort_by(|(a, one), (b, other)| (b, &other.name).cmp(&(a, &one.name)));
    }
    schemes
}
