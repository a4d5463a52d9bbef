//! Choosing a first policy's `released` from the tags. A wrong choice lets breaks through, so doubt gives none.

use std::collections::{BTreeMap, BTreeSet};

use crate::config::build::BuildSettings;
use crate::config::layout::{self, Package, Project};
use crate::error::Result;
use crate::git::{History, Repo, Revision, Tag};
use crate::policy::{Scheme, Version, by_scheme};
use crate::sources::Sources;

/// A scheme whose last tag is this many seconds older than the code has been given up: two years.
const MAX_AGE: i64 = 2 * 365 * 24 * 60 * 60;

pub(super) enum Releases {
    None,
    /// There are version tags, and this is why none was chosen.
    Unclear(String),
    Shared(Choice),
    /// By the path of a project or of a package.
    BySource(BTreeMap<String, Choice>),
}

#[derive(Clone, PartialEq)]
pub(super) struct Choice {
    pub globs: Vec<String>,
    pub newest: String,
}

/// The tags of one scheme.
struct Series<'t> {
    scheme: Scheme,
    /// With the time of its commit, oldest first.
    tags: Vec<(i64, Version, &'t Tag)>,
}

impl Series<'_> {
    fn began(&self) -> i64 {
        self.tags[0].0
    }

    fn newest(&self) -> &(i64, Version, &Tag) {
        &self.tags[self.tags.len() - 1]
    }
}

impl Releases {
    pub fn find(repo: &Repo, tree: &Revision<'_>, sources: &Sources) -> Result<Self> {
        let tags = repo.tags()?;
        let mut series = Vec::new();
        for (scheme, list) in by_scheme(&tags) {
            let mut tags = Vec::new();
            for (version, tag) in list {
                tags.push((repo.header(tag.commit)?.map_or(0, |header| header.time), version, tag));
            }
            tags.sort_by(|a, b| (a.0, &a.1).cmp(&(b.0, &b.1)));
            series.push(Series { scheme, tags });
        }
        let Some(now) = tree.commit_id().map(|head| repo.header(head)).transpose()?.flatten() else {
            return Ok(Self::None);
        };
        if series.is_empty() {
            return Ok(Self::None);
        }
        let chooser = Chooser { repo, all_tags: &tags, series, now: now.time };
        let mut projects: BTreeMap<Option<&Project>, Vec<&Package>> = BTreeMap::new();
        for package in &sources.packages {
            projects.entry(package.project.as_ref()).or_default().push(package);
        }
        if projects.len() > 1 {
            return chooser.for_several(&projects, sources);
        }
        Ok(match chooser.for_one(&sources.packages.iter().collect::<Vec<_>>()) {
            Ok(series) => Self::Shared(chooser.choice(series)),
            Err(why) => Self::Unclear(why),
        })
    }
}

struct Chooser<'a> {
    repo: &'a Repo,
    all_tags: &'a [Tag],
    series: Vec<Series<'a>>,
    /// The time of the commit that is checked out.
    now: i64,
}

impl<'a> Chooser<'a> {
    /// The scheme of a repository with one project, or why there is none.
    fn for_one(&self, packages: &[&Package]) -> Result<&Series<'a>, String> {
        let fits = |series: &&Series<'_>| series.scheme.is_generic() || is_named_after(series, packages);
        let chosen = self.newest_of(fits).ok_or("no tag can be told to be this project's release")?;
        // A scheme that began only after the last of these tags may be their successor.
        if let Some(later) = self.series.iter().find(|other| other.began() > chosen.newest().0) {
            return Err(format!("the tags went from {} to {}", chosen.newest().2.name, later.tags[0].2.name));
        }
        if self.is_given_up(chosen) {
            return Err(format!("the last release tag, {}, is over two years old", chosen.newest().2.name));
        }
        Ok(chosen)
    }

    /// Each project has the tags that are named after it, or else those that are named after none.
    fn for_several(
        &self,
        projects: &BTreeMap<Option<&Project>, Vec<&Package>>,
        sources: &Sources,
    ) -> Result<Releases> {
        let mut chosen = BTreeMap::new();
        for (project, packages) in projects {
            let shared = self.newest_of(|series| series.scheme.is_generic());
            let own = self.newest_of(|series| is_named_after(series, packages));
            let series = match (own, shared) {
                (Some(own), Some(shared))
                    if self.is_given_up(own) && self.has_version(*project, shared)? =>
                {
                    Some(shared)
                }
                (Some(own), _) => Some(own),
                (None, Some(shared)) if self.has_version(*project, shared)? => Some(shared),
                (None, _) => None,
            };
            let Some(series) = series.filter(|series| !self.is_given_up(series)) else { continue };
            let holds_another = |folder: &str| {
                projects
                    .keys()
                    .flatten()
                    .any(|other| other.folder != folder && layout::inside(folder, &other.folder).is_some())
            };
            let keys = match project.map(|project| &project.folder) {
                Some(folder) if !folder.is_empty() && !holds_another(folder) => vec![folder],
                _ => packages.iter().map(|package| &package.path).collect(),
            };
            chosen.extend(keys.into_iter().map(|key| (key.clone(), self.choice(series))));
        }
        let covers =
            |package: &Package| chosen.keys().any(|key| layout::inside(key, &package.path).is_some());
        let Some(first) = chosen.values().next() else {
            return Ok(Releases::Unclear(
                "no tag can be told to be one of these projects' releases".to_owned(),
            ));
        };
        let is_lockstep =
            sources.packages.iter().all(covers) && chosen.values().all(|choice| choice == first);
        Ok(if is_lockstep { Releases::Shared(first.clone()) } else { Releases::BySource(chosen) })
    }

    fn newest_of(&self, fits: impl Fn(&&Series<'a>) -> bool) -> Option<&Series<'a>> {
        self.series.iter().filter(fits).max_by_key(|series| series.newest().0)
    }

    fn is_given_up(&self, series: &Series<'_>) -> bool {
        self.now - series.newest().0 > MAX_AGE
    }

    /// Whether the project was there at the newest of these tags, and stated no other version than the tag's.
    fn has_version(&self, project: Option<&Project>, series: &Series<'_>) -> Result<bool> {
        let Some(project) = project else { return Ok(true) };
        let (_, version, tag) = series.newest();
        let release = Revision::commit(self.repo, tag.commit)?;
        let Some(folder) = release.entry(&project.folder)? else { return Ok(true) };
        let stated =
            BuildSettings::read(&release, &release.list(&folder)?)?.and_then(|settings| settings.version);
        Ok(stated.is_none_or(|stated| Version::parse(&stated) == *version))
    }

    fn choice(&self, series: &Series<'_>) -> Choice {
        let names = || series.tags.iter().map(|(.., tag)| tag.name.as_str());
        let prefixes: BTreeSet<&str> = names().filter_map(|name| Some(Version::of_tag(name)?.0)).collect();
        let ours: BTreeSet<&str> = names().collect();
        let glob = |prefix: &str| {
            let has_only_releases = self
                .all_tags
                .iter()
                .all(|tag| !tag.name.starts_with(prefix) || ours.contains(tag.name.as_str()));
            let start = globset::escape(prefix).replace('!', "\\!");
            if has_only_releases && !prefix.is_empty() {
                format!("{start}*")
            } else {
                format!("{start}[0-9]*")
            }
        };
        Choice { globs: prefixes.into_iter().map(glob).collect(), newest: series.newest().2.name.clone() }
    }
}

fn is_named_after(series: &Series<'_>, packages: &[&Package]) -> bool {
    packages.iter().any(|package| series.scheme.names(package))
}
