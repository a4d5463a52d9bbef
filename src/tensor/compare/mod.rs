//! What `opgate tensor` does with two files: it pairs their arrays, and compares each pair.

mod array;
mod text;

use std::collections::BTreeSet;

use super::args::{PrintArgs, Target};
use super::file::TensorFile;
use super::print::Style;
use crate::error::{Error, Result};
use crate::syntax::Slice;
use array::{Array, Pair};

/// One side of a comparison.
pub struct Operand<'a> {
    pub target: &'a Target,
    /// Where the file is from, such as `at base`, if the path alone does not tell the two sides apart.
    pub origin: Option<String>,
    /// `None` if that revision has no such file.
    pub file: Option<TensorFile>,
}

/// The later ones prevail, where an archive's arrays come out differently.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    /// In type and shape, and in value within the tolerance.
    Same,
    Different,
    /// Something that may differ could not be compared.
    Undecided,
}

pub struct Compared {
    pub outcome: Outcome,
    /// It has names from the files and the command, which the caller must escape.
    pub text: String,
}

pub fn compare(args: &PrintArgs, old: Operand<'_>, new: Operand<'_>, style: Style) -> Result<Compared> {
    let _stage = tracing::info_span!("compare tensors").entered();
    if old.file.is_none() && new.file.is_none() {
        return Err(Error::new("there is no such file at base or at head").in_file(&new.target.path));
    }
    let (old_choice, new_choice) = (old.choice(new.target), new.choice(old.target));
    let (mut old, mut new) = (Side::new(old, old_choice), Side::new(new, new_choice));
    let heading = format!("old: {}\nnew: {}\n", old.heading, new.heading);
    let (outcome, body) = if old.is_whole_archive() && new.is_whole_archive() {
        compare_archives(args, &mut old, &mut new, style)
    } else {
        let pair = compare_chosen(args, &mut old, &mut new)?;
        (pair.outcome(), text::details(&pair, args))
    };
    Ok(Compared { outcome, text: text::fit(heading + &body, style) })
}

/// The array and the part of it that one side is asked for.
struct Choice {
    key: String,
    slice: Slice,
    /// With the path: `a.npz:x[0]`.
    written: String,
}

impl<'a> Operand<'a> {
    /// One of two files that are named.
    pub fn of_file(target: &'a Target, file: TensorFile) -> Self {
        Self { target, origin: None, file: Some(file) }
    }

    /// What an error calls this side.
    pub fn name(&self) -> String {
        self.with_origin(&self.target.path)
    }

    fn with_origin(&self, text: &str) -> String {
        match &self.origin {
            Some(origin) => format!("{text} {origin}"),
            None => text.to_owned(),
        }
    }

    /// A key or a slice that is written on one side only holds for both. A `.npy` file takes no key from the other.
    fn choice(&self, other: &Target) -> Choice {
        let own = self.target;
        let is_archive = self.file.as_ref().is_some_and(TensorFile::is_archive);
        let key = if own.key.is_empty() && is_archive { &other.key } else { &own.key };
        let sliced = if own.slice_text.is_empty() { other } else { own };
        let separator = if key.is_empty() { "" } else { ":" };
        Choice {
            key: key.clone(),
            slice: sliced.slice.clone(),
            written: format!("{}{separator}{key}{}", own.path, sliced.slice_text),
        }
    }
}

struct Side {
    name: String,
    heading: String,
    file: Option<TensorFile>,
    choice: Choice,
}

impl Side {
    fn new(operand: Operand<'_>, choice: Choice) -> Self {
        Self {
            name: operand.name(),
            heading: operand.with_origin(&choice.written),
            file: operand.file,
            choice,
        }
    }

    /// A missing file counts as an empty archive.
    fn is_whole_archive(&self) -> bool {
        self.choice.key.is_empty()
            && self.choice.slice.0.is_empty()
            && self.file.as_ref().is_none_or(TensorFile::is_archive)
    }

    /// As when one file is printed, an archive of one array needs no key.
    fn chosen_key(&self) -> String {
        match self.file.as_ref().map(TensorFile::keys).as_deref() {
            Some([only]) if self.choice.key.is_empty() => only.clone(),
            _ => self.choice.key.clone(),
        }
    }

    fn has(&self, key: &str) -> bool {
        self.file.as_ref().is_some_and(|file| file.has(key))
    }

    fn array<'a>(&'a mut self, key: &'a str) -> Option<Array<'a>> {
        Some(Array { name: &self.name, file: self.file.as_mut()?, key, slice: &self.choice.slice })
    }
}

fn compare_chosen(args: &PrintArgs, old: &mut Side, new: &mut Side) -> Result<Pair> {
    let (old_key, new_key) = (old.chosen_key(), new.chosen_key());
    let is_one_name = !old.choice.key.is_empty() && old.choice.key == new.choice.key;
    match (old.array(&old_key), new.array(&new_key)) {
        // An array that only one side has was added or removed. A name that neither has is a mistake.
        (Some(old), Some(new)) if is_one_name && old.exists() && !new.exists() => {
            Pair::of(Some(old), None, args)
        }
        (Some(old), Some(new)) if is_one_name && new.exists() && !old.exists() => {
            Pair::of(None, Some(new), args)
        }
        (old, new) => Pair::of(old, new, args),
    }
}

/// An array that cannot be read does not keep the others from being compared.
fn compare_archives(args: &PrintArgs, old: &mut Side, new: &mut Side, style: Style) -> (Outcome, String) {
    let keys: BTreeSet<String> = old.file.iter().chain(&new.file).flat_map(TensorFile::keys).collect();
    let mut listing = text::Listing::new(style);
    let mut outcome =
        if old.file.is_some() && new.file.is_some() { Outcome::Same } else { Outcome::Different };
    for key in &keys {
        let old_array = if old.has(key) { old.array(key) } else { None };
        let new_array = if new.has(key) { new.array(key) } else { None };
        let pair = match Pair::of(old_array, new_array, args) {
            Ok(pair) => pair,
            // Archives often hold strings beside the numbers. Those need not be read unless they changed.
            Err(_) if is_stored_alike(old, new, key) => Pair::StoredAlike,
            Err(error) => Pair::Unreadable(error),
        };
        outcome = outcome.max(pair.outcome());
        listing.add(key, &pair, args);
    }
    (outcome, listing.finish(args))
}

fn is_stored_alike(old: &mut Side, new: &mut Side, key: &str) -> bool {
    match (old.array(key), new.array(key)) {
        (Some(mut old), Some(mut new)) => old.has_same_bytes(&mut new, [0, 0]).unwrap_or(false),
        _ => false,
    }
}
