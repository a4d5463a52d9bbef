//! Waiving the breaks of what no user can have. A waiver needs proof, from every release that users may be on.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use super::Request;
use super::hidden::HiddenNames;
use super::since::Since;
use crate::config::layout::{self, Package};
use crate::error::{Error, Result};
use crate::findings::catalogue::{Family, api};
use crate::findings::{self, Class, Comparison, Finding};
use crate::git::{self, CommitId, Revision, Tag};
use crate::policy::{ChangeSources, Released, Source, SourceTags, Version};
use crate::verdict::Waiver;

/// With more releases than this to consult for one source, nothing is waived.
const MAX_RELEASES: usize = 16;

/// A commit to compare head with.
#[derive(Debug, Clone)]
struct Release {
    commit: CommitId,
    /// `None` for a commit that only stands in for releases that cannot be named.
    tag: Option<String>,
}

impl Release {
    fn named_in(&self, error: Error) -> Error {
        let name = self.tag.clone().unwrap_or_else(|| self.commit.short());
        Error { message: format!("against the release {name}: {}", error.message), ..error }
    }
}

/// A waiver for each finding that touches nothing released.
/// The removal of a name whose deprecation no release had becomes a plain removal.
pub(super) fn waive(
    request: &Request<'_>,
    sides: [&Revision<'_>; 2],
    sources: &ChangeSources,
    findings: &mut [Finding],
) -> Result<Vec<Option<Waiver>>> {
    let Some(released) = request.policy.released().filter(|_| findings.iter().any(can_be_waived)) else {
        return Ok(vec![None; findings.len()]);
    };
    let _stage = tracing::info_span!("release").entered();
    let tags = request.history.tags()?;
    let of_change = findings.to_vec();
    let mut releases = Releases {
        of_change: &of_change,
        hidden: BTreeMap::new(),
        request,
        sides,
        sources,
        released,
        tags: &tags,
        found: BTreeMap::new(),
        compared: BTreeMap::new(),
    };
    let mut waivers = Vec::new();
    for finding in findings {
        let waiver = releases.waiver(finding)?;
        if waiver.is_none()
            && finding.rule == api::DEPRECATED_REMOVED
            && !releases.had_deprecation(finding)?
        {
            finding.rule = api::REMOVED;
            finding.message += ", and no release had its deprecation";
        }
        waivers.push(waiver);
    }
    Ok(waivers)
}

fn can_be_waived(finding: &Finding) -> bool {
    matches!(finding.class(), Class::Breaking | Class::Unverified)
        && matches!(finding.rule.family, Family::Api | Family::Op | Family::Kernel | Family::Package)
}

/// Where releases are looked for. The second takes a walk through history, so it comes only if the first leaves doubt.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Search {
    Highest,
    NewestOnTarget,
}

struct Releases<'a> {
    request: &'a Request<'a>,
    sides: [&'a Revision<'a>; 2],
    sources: &'a ChangeSources,
    released: &'a Released,
    tags: &'a [Tag],
    /// By the source's path.
    found: BTreeMap<(&'a str, Search), Vec<Release>>,
    compared: BTreeMap<CommitId, Since>,
    /// The findings between base and head.
    of_change: &'a [Finding],
    hidden: BTreeMap<CommitId, HiddenNames>,
}

impl<'a> Releases<'a> {
    fn waiver(&mut self, finding: &Finding) -> Result<Option<Waiver>> {
        let (sources, mut highest) = (self.sources_of(finding), None);
        for search in [Search::Highest, Search::NewestOnTarget] {
            for &source in &sources {
                let releases = self.find(source, search)?;
                if (search == Search::Highest && releases.is_empty()) || releases.len() > MAX_RELEASES {
                    return Ok(None);
                }
                let at_base = &self.sources.coverage[0];
                // Registrations are read wherever a release has them.
                let is_an_op_file = self.sources.sources.op_files.iter().any(|file| file.path == source.path);
                let is_registered = source.package.is_none() && !is_an_op_file;
                for release in releases {
                    let since = self.since(&release)?;
                    if !(is_registered || since.has(source, at_base)) || !since.is_untouched_by(finding) {
                        return Ok(None);
                    }
                    if finding.rule.family == Family::Api && self.hidden_names(&release)?.may_include(finding)
                    {
                        return Ok(None);
                    }
                    highest = highest.or(release.tag);
                }
            }
        }
        Ok(highest.map(Waiver::Unreleased))
    }

    fn had_deprecation(&mut self, finding: &Finding) -> Result<bool> {
        for search in [Search::Highest, Search::NewestOnTarget] {
            for source in self.sources_of(finding) {
                for release in self.find(source, search)?.iter().take(MAX_RELEASES) {
                    if release.tag.is_some() && self.since(release)?.had_deprecated(finding) {
                        return Ok(true);
                    }
                }
            }
        }
        Ok(false)
    }

    /// The source that a finding lies in, and each other one that offers one of its names. None, if it cannot be told.
    fn sources_of(&self, finding: &Finding) -> Vec<Source<'a>> {
        let (all, path) = (&self.sources.sources, finding.place.path.as_str());
        if !can_be_waived(finding) {
            return Vec::new();
        }
        if matches!(finding.rule.family, Family::Op | Family::Kernel) {
            let mut paths = self.of_change.iter().map(|finding| finding.place.path.as_str());
            return Vec::from_iter(paths.find(|own| *own == path).map(|path| Source { path, package: None }));
        }
        if finding.rule.family == Family::Package {
            let folder = path.rsplit_once('/').map_or("", |(folder, _)| folder);
            let packages = all
                .packages
                .iter()
                .filter(|package| package.project.as_ref().is_some_and(|project| project.folder == folder));
            return packages.map(|package| Source { path: &package.path, package: Some(package) }).collect();
        }
        // With specs there are no packages: a release has no spec to compare with.
        let home = all.packages.iter().find(|package| package.inner_path(path).is_some());
        let is_from_elsewhere = |name: &&String| !home.is_some_and(|home| home.has_name(name));
        let offers = |package: &&Package| {
            finding.names.iter().filter(is_from_elsewhere).any(|name| package.has_name(name))
        };
        let packages = home.into_iter().chain(all.packages.iter().filter(offers));
        packages.map(|package| Source { path: &package.path, package: Some(package) }).collect()
    }

    fn find(&mut self, source: Source<'a>, search: Search) -> Result<Vec<Release>> {
        if let Some(found) = self.found.get(&(source.path, search)) {
            return Ok(found.clone());
        }
        let tags = self.released.tags_of(source, &self.sources.sources.packages, self.tags);
        let found = match search {
            _ if tags.releases.is_empty() => Vec::new(),
            Search::Highest => self.highest(&tags.releases)?,
            Search::NewestOnTarget => {
                let mut found = self.newest_on_target(&tags)?;
                let highest = self.find(source, Search::Highest)?;
                let maintained = self.highest(&maintained_lines(&tags, &found, &highest))?;
                let has_release = found.iter().any(|release| release.tag.is_some());
                let unnamed = self.under_other_schemes(&tags, if has_release { &found } else { &highest })?;
                for release in maintained.into_iter().chain(unnamed) {
                    if found.iter().all(|other| other.commit != release.commit) {
                        found.push(release);
                    }
                }
                found
            }
        };
        self.found.insert((source.path, search), found.clone());
        Ok(found)
    }

    /// The highest release of each scheme. If that is a preview, most users are still on the highest that is none.
    fn highest(&self, lists: &[Vec<(Version, &Tag)>]) -> Result<Vec<Release>> {
        let mut found = Vec::new();
        for list in lists {
            let highest = self.first_without_the_change(list)?;
            found.extend(highest.clone());
            if highest.is_some_and(|(version, _)| version.is_preview()) {
                let stable: Vec<_> =
                    list.iter().filter(|(version, _)| !version.is_preview()).cloned().collect();
                found.extend(self.first_without_the_change(&stable)?);
            }
        }
        found.sort_by(|(a, _), (b, _)| b.cmp(a));
        Ok(found
            .into_iter()
            .map(|(_, tag)| Release { commit: tag.commit, tag: Some(tag.name.clone()) })
            .collect())
    }

    /// A release that has the change in it cannot tell what the change broke.
    fn first_without_the_change<'t>(
        &self,
        list: &[(Version, &'t Tag)],
    ) -> Result<Option<(Version, &'t Tag)>> {
        let [base, head] = self.sides.map(Revision::commit_id);
        let Some(head) = head.filter(|_| head != base) else { return Ok(list.first().cloned()) };
        // Each batch costs one walk. Nearly always the first has the answer.
        let (mut rest, mut size) = (list, 1);
        while !rest.is_empty() {
            let batch;
            (batch, rest) = rest.split_at(size.min(rest.len()));
            let tips: Vec<_> = batch.iter().map(|(_, tag)| tag.commit).collect();
            let containing = self.request.history.containing(head, &tips)?;
            if let Some(found) = batch.iter().find(|(_, tag)| !containing.contains(&tag.commit)) {
                return Ok(Some(found.clone()));
            }
            size *= 64;
        }
        Ok(None)
    }

    /// Where history is cut off, the last commit stands in for the releases behind it: what they had, and base
    /// still has, it had too.
    fn newest_on_target(&self, tags: &SourceTags<'_>) -> Result<Vec<Release>> {
        let suspects = tags.suspects.iter().map(|tag| (tag.commit, None));
        let releases =
            tags.releases.iter().flatten().rev().map(|(_, tag)| (tag.commit, Some(tag.name.clone())));
        let tagged: BTreeMap<CommitId, Option<String>> = suspects.chain(releases).collect();
        let is_tagged = |commit| tagged.contains_key(&commit);
        let frontier = git::newest_in_history(self.request.history, self.request.target, is_tagged)?;
        let release = |commit| Release { commit, tag: tagged.get(&commit).cloned().flatten() };
        Ok(frontier.found.into_iter().chain(frontier.cut_off).map(release).collect())
    }

    /// The highest tag of each scheme that the policy misses, unless it is older than one of the `current` releases.
    fn under_other_schemes(&self, tags: &SourceTags<'_>, current: &[Release]) -> Result<Vec<Release>> {
        let time_of = |commit| Ok::<_, Error>(self.request.history.header(commit)?.map(|header| header.time));
        let mut found = Vec::new();
        for release in self.highest(&tags.likely)? {
            let mut is_superseded = false;
            for other in current.iter().filter(|other| other.tag.is_some()) {
                let times = time_of(release.commit)?.zip(time_of(other.commit)?);
                is_superseded |= times.is_some_and(|(own, other)| own < other);
            }
            if !is_superseded {
                found.push(Release { tag: None, ..release });
            }
        }
        Ok(found)
    }

    fn since(&mut self, release: &Release) -> Result<&Since> {
        let entry = match self.compared.entry(release.commit) {
            Entry::Occupied(entry) => return Ok(entry.into_mut()),
            Entry::Vacant(entry) => entry,
        };
        let compare = || {
            let (base, head) = (&self.request.history.revision(release.commit)?, self.sides[1]);
            let (coverage, sources) = &self.request.policy.sources_since(base, self.sides, self.sources)?;
            let changes = &git::changes(base, head)?;
            let findings =
                findings::compare(Comparison { base, head, changes, sources, specs: None })?.findings;
            Ok(Since::new(coverage.clone(), &findings))
        };
        Ok(entry.insert(compare().map_err(|error| release.named_in(error))?))
    }

    fn hidden_names(&mut self, release: &Release) -> Result<&HiddenNames> {
        let entry = match self.hidden.entry(release.commit) {
            Entry::Occupied(entry) => return Ok(entry.into_mut()),
            Entry::Vacant(entry) => entry,
        };
        let find = || {
            let released = &self.request.history.revision(release.commit)?;
            let (_, mut sources) = self.request.policy.sources_since(released, self.sides, self.sources)?;
            // An op file shows all of its ops.
            sources.op_files.clear();
            sources.registries.clear();
            sources.packages =
                layout::disjoint([&sources.packages[..], &self.sources.sources.packages].concat());
            HiddenNames::find(self.sides[0], released, &sources, self.of_change)
        };
        Ok(entry.insert(find().map_err(|error| release.named_in(error))?))
    }
}

/// The releases that may have been made from the target although they are tagged beside its history.
///
/// If the newest tag on a maintenance branch is `v1.4.0` and the highest is `v3.0.0`, they are the later `v1.*`, the
/// later `v1.4.*`, and the next minor version, for which the branch may have been made. Versions tell this, and not
/// history, since `review` has no history for a tag.
fn maintained_lines<'t>(
    tags: &SourceTags<'t>,
    on_target: &[Release],
    highest: &[Release],
) -> Vec<Vec<(Version, &'t Tag)>> {
    let mut lines = Vec::new();
    for list in &tags.releases {
        let position = |releases: &[Release]| {
            list.iter().position(|(_, tag)| releases.iter().any(|release| release.commit == tag.commit))
        };
        let (Some(top), Some(newest)) = (position(highest), position(on_target)) else { continue };
        let Some(later) = list.get(top..newest) else { continue };
        let own = list[newest].0.major_and_minor();
        let next = later.iter().map(|(version, _)| version.major_and_minor()).rfind(|line| *line != own);
        let those = |fits: &dyn Fn((u64, u64)) -> bool| -> Vec<_> {
            later.iter().filter(|(version, _)| fits(version.major_and_minor())).cloned().collect()
        };
        lines.push(those(&|(major, _)| major == own.0));
        lines.push(those(&|line| line == own));
        lines.push(those(&|line| Some(line) == next));
    }
    lines
}
