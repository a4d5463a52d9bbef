//! What a rule fired on, and the fingerprints that bind an approval to it.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use super::change::Change;
use super::lines::{FileSide, LineMatch, Outline};
use super::results::Trigger;
use crate::error::{Error, Result};
use crate::findings::{Fingerprint, Place, Side};

#[derive(Debug, Clone, Default)]
pub struct Evidence {
    pub(super) items: BTreeSet<Item>,
    pub(super) facts: Vec<String>,
    pub(super) reach: Reach,
    /// Whether it would hold without its items, so that it rules nothing out.
    pub(super) is_open: bool,
}

/// Whether the rule is about the whole change, beside its items.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Reach {
    /// Its items alone.
    #[default]
    Items,
    /// Every changed file, unless a condition beside it picks something out: a title, a `not`.
    Unanchored,
    /// Every changed file, since it measured them.
    Whole,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Item {
    Finding(usize),
    Lines(Box<LineMatch>),
    File(usize),
}

impl Evidence {
    pub(super) fn of(items: impl IntoIterator<Item = Item>) -> Self {
        Self { items: items.into_iter().collect(), ..Self::default() }
    }

    pub(super) fn fact(fact: Option<String>) -> Self {
        Self { facts: Vec::from_iter(fact), reach: Reach::Unanchored, is_open: true, ..Self::default() }
    }

    /// Of two conditions that must both hold.
    pub(super) fn and(self, other: Self) -> Self {
        let reach = match (self.reach, other.reach) {
            (Reach::Unanchored, reach) | (reach, Reach::Unanchored) => reach,
            (one, other) => one.max(other),
        };
        Self { reach, is_open: self.is_open && other.is_open, ..self.or(other) }
    }

    /// Of two conditions that each suffice.
    pub(super) fn or(mut self, other: Self) -> Self {
        self.items.extend(other.items);
        self.facts.extend(other.facts);
        self.reach = self.reach.max(other.reach);
        self.is_open |= other.is_open;
        self
    }

    /// For people.
    pub fn triggers(&self, change: &Change<'_>) -> Result<Vec<Trigger>> {
        let facts = self.facts.iter().cloned().map(Trigger::Fact).map(Ok);
        facts.chain(self.items.iter().map(|item| item.trigger(change))).collect()
    }
}

impl Item {
    fn file(&self) -> Option<usize> {
        match self {
            Self::Finding(_) => None,
            Self::Lines(found) => Some(found.side.file),
            Self::File(index) => Some(*index),
        }
    }

    pub(super) fn trigger(&self, change: &Change<'_>) -> Result<Trigger> {
        Ok(match self {
            Self::Finding(index) => Trigger::Finding(*index),
            Self::File(index) => Trigger::File { path: change.files()?[*index].sides.path().to_owned() },
            Self::Lines(found) => {
                let side = if found.side.added { Side::Head } else { Side::Base };
                let place = Place::new(change.path(found.side)?, side, found.span);
                Trigger::Lines {
                    place: Place { snippet: found.snippet.clone(), ..place },
                    matched: found.text.clone(),
                }
            }
        })
    }
}

/// Leaves to conditions that must all hold only what each of them accepts, and tells whether they agree on anything.
///
/// A condition about findings accepts those. One about files or lines accepts the findings and lines in its files.
pub(super) fn keep_common(parts: &mut [Evidence], change: &Change<'_>) -> Result<bool> {
    let choosers: Vec<_> = parts.iter().filter(|part| !part.is_open).collect();
    if choosers.is_empty() || parts.iter().filter(|part| !part.items.is_empty()).count() == 1 {
        return Ok(true);
    }
    let mut common: BTreeSet<_> = parts.iter().flat_map(|part| &part.items).cloned().collect();
    for Evidence { items, .. } in choosers {
        let files: BTreeSet<_> = items.iter().filter_map(Item::file).collect();
        let mut kept = BTreeSet::new();
        for item in common {
            let lies_in = match &item {
                Item::Finding(at) if !files.is_empty() => change.file_at(&change.findings[*at].place.path)?,
                Item::Lines(found) => Some(found.side.file),
                _ => None,
            };
            if items.contains(&item) || lies_in.is_some_and(|file| files.contains(&file)) {
                kept.insert(item);
            }
        }
        common = kept;
    }
    parts.iter_mut().for_each(|part| part.items.retain(|item| common.contains(item)));
    Ok(!common.is_empty())
}

/// Each item with its fingerprint.
pub(super) fn fingerprints(items: BTreeSet<Item>, change: &Change<'_>) -> Result<Vec<(Fingerprint, Item)>> {
    if items.iter().any(|item| item.file().is_some()) {
        change.files()?;
    }
    let mut matches: BTreeMap<FileSide, Vec<LineMatch>> = BTreeMap::new();
    let (mut all, mut files) = (Vec::new(), Vec::new());
    for item in items {
        match item {
            Item::Finding(index) => all.push((change.findings[index].fingerprint(), item)),
            Item::Lines(found) => matches.entry(found.side).or_default().push(*found),
            Item::File(index) => files.push(index),
        }
    }
    let of_side = |(side, matches)| fingerprints_of_lines(side, matches, change);
    let by_side: Vec<_> = matches.into_par_iter().map(of_side).collect::<Result<_>>()?;
    all.extend(by_side.into_iter().flatten());
    let of_file = |index: usize| Ok((change.fingerprint(&change.files()?[index])?, Item::File(index)));
    all.extend(files.into_par_iter().map(of_file).collect::<Result<Vec<_>>>()?);
    Ok(all)
}

fn fingerprints_of_lines(
    side: FileSide,
    matches: Vec<LineMatch>,
    change: &Change<'_>,
) -> Result<Vec<(Fingerprint, Item)>> {
    let (path, verb) = (change.path(side)?, if side.added { "added" } else { "removed" });
    // Only a file of the work tree can differ from what was searched.
    let edited = || Error::new("the file changed while it was checked").in_file(path).help("check again");
    let outline = Outline::new(change.text(side)?.ok_or_else(edited)?.as_ref());
    let of_match = |found: LineMatch| {
        let lines = outline.fingerprint(found.lines()).ok_or_else(edited)?;
        Ok((
            Fingerprint::of([verb.as_bytes(), path.as_bytes(), lines.as_ref()]),
            Item::Lines(Box::new(found)),
        ))
    };
    matches.into_iter().map(of_match).collect()
}
