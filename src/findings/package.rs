//! What a change takes from those who install a package: a version of Python, an extra or an entry point.

use std::collections::BTreeSet;

use super::catalogue::{Rule, package};
use super::{Comparison, Finding, Place, Side};
use crate::config::build::{
    BuildSettings, EntryPoint, Offer, PROJECT_FILES, PythonVersion, Setting, normalized,
};
use crate::config::layout::{Package, Project};
use crate::error::Result;
use crate::git::{FileChange, Revision};
use crate::surface::python::OLDEST_PYTHON;
use crate::text::Lines;

/// Extras of these names, and of names that start with one, install what the project's own developers need.
const FOR_DEVELOPERS: &str = "dev devel develop development test tests testing doc docs documentation lint linting style \
    format typing types typecheck mypy quality ci coverage bench benchmark benchmarks build release maintainer tooling";

/// One project's loss, before it has a place.
struct Loss {
    rule: Rule,
    subject: String,
    message: String,
    witness: Option<String>,
    /// The text that its line has at base, or at head.
    word: (Side, String),
}

pub(super) fn findings(comparison: Comparison<'_>) -> Result<Vec<Finding>> {
    let changed: Vec<&FileChange> =
        comparison.changes.iter().filter(|change| PROJECT_FILES.contains(&split(change.path()).1)).collect();
    let projects: BTreeSet<&Project> =
        comparison.sources.packages.iter().filter_map(|package| package.project.as_ref()).collect();
    let mut folders: Vec<&str> = changed.iter().map(|change| split(change.path()).0).collect();
    folders.sort_unstable();
    folders.dedup();
    folders.retain(|folder| projects.iter().any(|project| project.folder == *folder));

    let read_all =
        |revision| folders.iter().map(|folder| settings_in(revision, folder)).collect::<Result<Vec<_>>>();
    let (before, after) = (read_all(comparison.base)?, read_all(comparison.head)?);
    let mut findings = Vec::new();
    for (at, old) in before.iter().enumerate() {
        let Some(old) = old.as_ref().filter(|old| !old.is_virtual) else { continue };
        // A project that moves keeps its name. The names in one that is gone have findings of their own.
        let has_its_name = |other: &usize| {
            old.name.is_some() && after[*other].as_ref().is_some_and(|new| new.name == old.name)
        };
        let Some(to) =
            [at].into_iter().chain(0..after.len()).find(has_its_name).or(after[at].as_ref().map(|_| at))
        else {
            continue;
        };
        let Some(new) = &after[to] else { continue };
        let is_its_own = |package: &&Package| {
            package.project.as_ref().is_some_and(|project| project.folder == folders[at])
        };
        let first_package = comparison.sources.packages.iter().find(is_its_own).map(|package| &package.name);
        let Some(name) = old.name.as_ref().or(first_package) else { continue };
        for loss in losses(name, &old.offer, &new.offer) {
            let (side, word) = &loss.word;
            let place =
                place(comparison, &changed, folders[if *side == Side::Base { at } else { to }], *side, word)?;
            findings.push(Finding {
                content: Some(loss.message.clone()),
                witness: loss.witness,
                ..Finding::new(loss.rule, loss.subject, loss.message, place)
            });
        }
    }
    Ok(findings)
}

fn losses(name: &str, old: &Offer, new: &Offer) -> Vec<Loss> {
    let mut losses = Vec::new();
    let unverified = |what: &str| Loss {
        rule: package::SETTING_UNVERIFIED,
        subject: name.to_owned(),
        message: format!("its {what} can no longer be read from its build settings"),
        witness: None,
        word: (Side::Head, "dynamic".to_owned()),
    };
    match (old.python.stated(), &new.python) {
        (Some(before), Setting::Stated(after))
            if PythonVersion::oldest_of(after) > PythonVersion::oldest_of(before) =>
        {
            losses.push(Loss {
                rule: package::PYTHON_RAISED,
                subject: name.to_owned(),
                message: format!("it needed Python `{before}` and now needs `{after}`"),
                witness: Some(format!("python{} -m pip install {name}", PythonVersion::oldest_of(before))),
                word: (Side::Head, after.clone()),
            })
        }
        (None, Setting::Stated(after))
            if old.python.is_known() && PythonVersion::oldest_of(after).minor_of_three() > OLDEST_PYTHON =>
        {
            losses.push(Loss {
                rule: package::PYTHON_RAISED,
                subject: name.to_owned(),
                message: format!("it installed on any Python and now needs `{after}`"),
                witness: Some(format!("python3.{OLDEST_PYTHON} -m pip install {name}")),
                word: (Side::Head, after.clone()),
            })
        }
        (Some(_), Setting::Computed) => losses.push(unverified("supported Pythons")),
        _ => {}
    }
    let is_for_users = |extra: &&String| {
        let first = normalized(extra).split('-').next().unwrap_or_default().to_owned();
        !FOR_DEVELOPERS.split_whitespace().any(|word| word == first)
    };
    let extras = old.extras.stated().into_iter().flatten().filter(is_for_users);
    let is_kept = |extra: &String| {
        new.extras.stated().is_some_and(|kept| kept.iter().any(|kept| normalized(kept) == normalized(extra)))
    };
    let lost_extras: Vec<_> = extras.filter(|extra| !is_kept(extra)).collect();
    if !new.extras.is_known() && !lost_extras.is_empty() {
        losses.push(unverified("extras"));
    }
    losses.extend(lost_extras.into_iter().filter(|_| new.extras.is_known()).map(|extra| Loss {
        rule: package::EXTRA_REMOVED,
        subject: format!("{name}[{}]", normalized(extra)),
        message: "this extra is gone".to_owned(),
        witness: Some(format!("pip install {name}[{extra}]")),
        word: (Side::Base, extra.clone()),
    }));

    let is_kept = |point: &EntryPoint| new.entry_points.stated().is_some_and(|kept| kept.contains(point));
    let lost_points: Vec<_> =
        old.entry_points.stated().into_iter().flatten().filter(|point| !is_kept(point)).collect();
    if !new.entry_points.is_known() && !lost_points.is_empty() {
        losses.push(unverified("entry points"));
    }
    losses.extend(lost_points.into_iter().filter(|_| new.entry_points.is_known()).map(|point| Loss {
        rule: package::ENTRY_POINT_REMOVED,
        subject: format!("{name}:{}", point.name),
        message: match &point.group {
            None => "this command is no longer installed".to_owned(),
            Some(group) => format!("this entry point of `{group}` is gone"),
        },
        witness: Some(match &point.group {
            None => point.name.clone(),
            Some(group) => format!("importlib.metadata.entry_points(group={group:?})[{:?}]", point.name),
        }),
        word: (Side::Base, point.name.clone()),
    }));
    losses
}

/// A path's folder, and its file.
fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

fn settings_in(revision: &Revision<'_>, folder: &str) -> Result<Option<BuildSettings>> {
    match revision.entry(folder)?.filter(|entry| entry.is_folder()) {
        Some(entry) => BuildSettings::read(revision, &revision.list(&entry)?),
        None => Ok(None),
    }
}

/// The first line of a changed project file that has `word` as a key or a string, or else the first such file.
fn place(
    comparison: Comparison<'_>,
    changed: &[&FileChange],
    folder: &str,
    side: Side,
    word: &str,
) -> Result<Place> {
    let in_folder = || changed.iter().filter(|change| split(change.path()).0 == folder);
    for change in in_folder() {
        let (revision, entry) =
            if side == Side::Base { (comparison.base, &change.old) } else { (comparison.head, &change.new) };
        let Some(entry) = entry.as_ref().filter(|entry| entry.is_file()) else { continue };
        let text = String::from_utf8_lossy(&revision.read(entry)?).into_owned();
        let is_whole = |at: &usize| {
            let (before, after) = (
                text[..*at].trim_end_matches([' ', '\t']),
                text[at + word.len()..].trim_start_matches(['"', '\'', ' ']),
            );
            before.ends_with(['\n', '"', '\'', '=']) && (side == Side::Head || after.starts_with(['=', ':']))
        };
        if let Some(at) = text.match_indices(word).map(|(at, _)| at).find(is_whole) {
            return Ok(Place::new(change.path(), side, Lines::new(&text).span(at..at + word.len())));
        }
    }
    let change = in_folder().next();
    let side = if change.is_some_and(|change| change.new.is_some()) { Side::Head } else { Side::Base };
    Ok(Place::file(change.map_or(folder, |change| change.path()), side))
}
