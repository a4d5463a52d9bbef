//! What a rule fired on, and the fingerprints that bind an approval to it.

use std::collections::BTreeSet;

use rayon::prelude::*;

use super::change::Change;
use super::results::Trigger;
use crate::error::Result;
use crate::findings::{Fingerprint, Place, Side};
use crate::text::Span;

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

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct LineMatch {
    pub file: usize,
    pub added: bool,
    pub span: Span,
    /// The numbers of all the lines that it touches.
    pub lines: Vec<u32>,
    pub text: String,
    pub snippet: Option<String>,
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
            Self::Lines(found) => Some(found.file),
            Self::File(index) => Some(*index),
        }
    }

    pub(super) fn trigger(&self, change: &Change<'_>) -> Result<Trigger> {
        Ok(match self {
            Self::Finding(index) => Trigger::Finding(*index),
            Self::File(index) => Trigger::File { path: change.files()?[*index].sides.path().to_owned() },
            Self::Lines(found) => {
                let side = if found.added { Side::Head } else { Side::Base };
                let place = Place::new(found.path(change)?, side, found.span);
                Trigger::Lines {
                    place: Place { snippet: found.snippet.clone(), ..place },
                    matched: found.text.clone(),
                }
            }
        })
    }

    fn fingerprint(&self, change: &Change<'_>) -> Result<Fingerprint> {
        match self {
            Self::Finding(index) => Ok(change.findings[*index].fingerprint()),
            Self::File(index) => change.fingerprint(&change.files()?[*index]),
            Self::Lines(found) => {
                let side = if found.added { "added" } else { "removed" };
                Ok(Fingerprint::of([side, found.path(change)?, &found.text]))
            }
        }
    }
}

impl LineMatch {
    fn path<'c>(&self, change: &'c Change<'_>) -> Result<&'c str> {
        let mut paths = change.files()?[self.file].paths();
        Ok(if self.added { paths.last() } else { paths.next() }.unwrap_or_default())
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
                Item::Lines(found) => Some(found.file),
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
    Vec::from_iter(items).into_par_iter().map(|item| Ok((item.fingerprint(change)?, item))).collect()
}
