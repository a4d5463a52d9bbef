//! The words of a comparison.

use super::Outcome;
use super::array::{Kept, Pair, Values};
use crate::tensor::args::PrintArgs;
use crate::tensor::diff::{Difference, Largest, Mismatch};
use crate::tensor::distance::{Distance, Tolerance};
use crate::tensor::dtype::figure;
use crate::tensor::header::tuple;
use crate::tensor::print::{MAX_LISTED, Style};
use crate::tensor::{bracketed, index_text};

/// The most characters of an array's key in a reply.
const MAX_KEY: usize = 200;
const STORED_ALIKE: &str = "not read, but stored alike";
const HIDDEN_DIGITS: &str = "long doubles differ in bytes that a double does not show";
const REST_DIFFERS: &str = "the data after this array differs";

/// All that is known of one array, in indented lines.
pub(super) fn details(pair: &Pair, args: &PrintArgs) -> String {
    let Pair::Kept(kept) = pair else { return format!("  {}\n", brief(pair)) };
    let [old_type, new_type] = kept.types.map(|dtype| dtype.to_string());
    let mut facts = vec![
        format!("dtype: {}", from_to(&old_type, &new_type)),
        format!("shape: {}", from_to(&tuple(&kept.shapes[0]), &tuple(&kept.shapes[1]))),
    ];
    let mut rows = String::new();
    match &kept.values {
        Some(values) => {
            facts.extend(value_facts(values, kept.is_sliced, args.tolerance()));
            rows = table(kept, values);
        }
        None => {
            facts.push(format!("not compared: the values, since the shapes differ{}", overlap_hint(kept)))
        }
    }
    if kept.rest_differs {
        facts.push(format!("not compared: {REST_DIFFERS}"));
    }
    facts.iter().map(|fact| format!("  {fact}\n")).collect::<String>() + &rows
}

fn from_to(old: &str, new: &str) -> String {
    if old == new { old.to_owned() } else { format!("{old} -> {new}") }
}

fn overlap_hint(kept: &Kept) -> String {
    let [old, new] = &kept.shapes;
    if kept.is_sliced || old.len() != new.len() {
        return String::new();
    }
    let shared = old.iter().zip(new).map(|(old, new)| format!(":{}", old.min(new)));
    format!("; the slice {} takes what both have", bracketed(shared))
}

fn value_facts(values: &Values, is_sliced: bool, tolerance: Tolerance) -> Vec<String> {
    let Difference { total, changed, unmeasured, tolerated, zero_signs, .. } = values.difference;
    let mut count = format!("differ: {changed} of {total} values");
    if changed > 0 {
        count += &format!(" ({})", share(changed, total));
    }
    if unmeasured > 0 {
        count += &format!(", {unmeasured} from or to NaN or infinity");
    }
    let mut facts = vec![count];
    if !values.region.is_empty() {
        let region = bracketed(values.region.iter().map(|range| format!("{}:{}", range.start, range.end)));
        facts.push(format!("region: {region}{}", if is_sliced { " of the slice" } else { "" }));
    }
    if let Some(largest) = &values.difference.absolute {
        facts.push(format!("largest absolute difference: {}", located(largest)));
    }
    if let Some(largest) = &values.difference.relative {
        facts.push(format!("largest relative difference: {}", located(largest)));
    }
    if let Some(largest) = &values.difference.largest_tolerated {
        let (limits, largest) = (limits(tolerance), located(largest));
        facts.push(format!("not counted: {tolerated} within {limits}, by up to {largest}"));
    }
    if zero_signs > 0 {
        facts.push(format!("not counted: {zero_signs} where only the sign of a zero changed"));
    }
    if values.difference.is_uncertain {
        facts.push(format!("not compared: {HIDDEN_DIGITS}"));
    }
    facts
}

/// Rounding never makes it look like none, or like all.
fn share(part: u64, total: u64) -> String {
    let percent = 100.0 * part as f64 / total as f64;
    if percent < 0.01 {
        "<0.01%".to_owned()
    } else if percent > 99.99 && part < total {
        ">99.99%".to_owned()
    } else {
        format!("{percent:.2}%")
    }
}

fn located(largest: &Largest) -> String {
    format!("{} at {} ({} -> {})", largest.size_text(), largest.index, largest.before, largest.after)
}

fn limits(Tolerance { absolute, relative }: Tolerance) -> String {
    format!("atol {} and rtol {}", figure(absolute, 17), figure(relative, 17))
}

/// The worst places, after an empty line.
fn table(kept: &Kept, values: &Values) -> String {
    if values.worst.is_empty() {
        return String::new();
    }
    let size = |distance: Option<Distance>| distance.map_or("-".to_owned(), |distance| distance.to_string());
    let row = |mismatch: &Mismatch| {
        [
            index_text(mismatch.position, &kept.shapes[0]),
            kept.types[0].text(mismatch.before),
            kept.types[1].text(mismatch.after),
            size(mismatch.absolute),
            size(mismatch.relative()),
        ]
    };
    let mut rows = vec![["index", "old", "new", "absolute", "relative"].map(str::to_owned)];
    rows.extend(values.worst.iter().map(row));
    let widths: [usize; 5] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].len()).max().unwrap_or_default());
    let mut text = String::from("\n");
    for row in &rows {
        text.extend(row.iter().zip(widths).map(|(cell, width)| format!("  {cell:>width$}")));
        text.push('\n');
    }
    let left_out = values.difference.changed - values.worst.len() as u64;
    if left_out > 0 {
        text += &format!("  and {left_out} more\n");
    }
    text
}

/// What became of an array, in one line.
fn brief(pair: &Pair) -> String {
    let kept = match pair {
        Pair::Added(header) => return format!("added, as {header}"),
        Pair::Removed(header) => return format!("removed, was {header}"),
        Pair::StoredAlike => return STORED_ALIKE.to_owned(),
        Pair::Unreadable(error) => {
            return format!("not compared: {}", error.to_string().replace('\n', "\\n"));
        }
        Pair::Kept(kept) => kept,
    };
    let mut parts = Vec::new();
    if kept.type_changed() {
        parts.push(format!("{} -> {}", kept.types[0], kept.types[1]));
    }
    match kept.values.as_ref().map(|values| &values.difference) {
        None => parts.push(format!("{} -> {}", tuple(&kept.shapes[0]), tuple(&kept.shapes[1]))),
        Some(Difference { changed: 0, is_uncertain: true, .. }) => {
            parts.push(format!("not compared: {HIDDEN_DIGITS}"));
        }
        Some(Difference { changed, total, unmeasured, absolute, .. }) => {
            parts.push(format!("{changed} of {total} values differ"));
            if *unmeasured > 0 {
                parts.push(format!("{unmeasured} from or to NaN or infinity"));
            } else if let Some(largest) = absolute {
                parts.push(format!("by up to {}", largest.size_text()));
            }
        }
    }
    if kept.rest_differs {
        parts.push(format!("not compared: {REST_DIFFERS}"));
    }
    parts.join(", ")
}

/// Two archives: the counts, a line for each array that is not the same, then the details of those that changed.
/// For a reply it stops growing once it is too long, and goes on counting.
#[derive(Default)]
pub(super) struct Listing {
    /// In bytes. `None` for a terminal.
    room: Option<usize>,
    changed: usize,
    added: usize,
    removed: usize,
    undecided: usize,
    same: usize,
    /// Of those that count as the same, how many owe it to the tolerance.
    tolerated: usize,
    lines: Vec<String>,
    details: String,
}

impl Listing {
    pub fn new(style: Style) -> Self {
        match style {
            Style::Terminal { .. } => Self::default(),
            Style::Reply { bytes } => Self { room: Some(bytes), ..Self::default() },
        }
    }

    pub fn add(&mut self, key: &str, pair: &Pair, args: &PrintArgs) {
        match (pair, pair.outcome()) {
            (Pair::Added(_), _) => self.added += 1,
            (Pair::Removed(_), _) => self.removed += 1,
            (_, Outcome::Different) => self.changed += 1,
            (_, Outcome::Undecided) => self.undecided += 1,
            (_, Outcome::Same) => {
                self.same += 1;
                self.tolerated += usize::from(has_tolerated_changes(pair));
                return;
            }
        }
        let mut key = key.replace('\n', "\\n");
        if self.room.is_some() && key.chars().count() > MAX_KEY {
            key = format!("{key:.MAX_KEY$}…");
        }
        if self.room.is_none() || self.lines.len() < MAX_LISTED {
            self.lines.push(format!("  {key}: {}\n", brief(pair)));
        }
        if matches!(pair, Pair::Kept(_)) && self.room.is_none_or(|room| self.details.len() <= room) {
            self.details += &format!("\n{key}\n{}", details(pair, args));
        }
    }

    pub fn finish(self, args: &PrintArgs) -> String {
        let not_same = [
            (self.changed, "changed"),
            (self.added, "added"),
            (self.removed, "removed"),
            (self.undecided, "not compared"),
        ];
        let mut text = String::from("  arrays: ");
        for (count, what) in not_same.iter().filter(|(count, _)| *count > 0) {
            text += &format!("{count} {what}, ");
        }
        text += &format!("{} the same", self.same);
        if self.tolerated > 0 {
            text += &format!(" ({} of them only within {})", self.tolerated, limits(args.tolerance()));
        }
        text.push('\n');
        if !self.lines.is_empty() {
            text += &format!("\n{}", self.lines.concat());
        }
        let unlisted = not_same.iter().map(|(count, _)| count).sum::<usize>() - self.lines.len();
        if unlisted > 0 {
            text += &format!("  and {unlisted} more\n");
        }
        text + &self.details
    }
}

fn has_tolerated_changes(pair: &Pair) -> bool {
    let Pair::Kept(kept) = pair else { return false };
    kept.values.as_ref().is_some_and(|values| values.difference.tolerated > 0)
}

/// Cuts a reply that is too long after a whole line, since half a number would mislead.
pub(super) fn fit(mut text: String, style: Style) -> String {
    const NOTE: &str = "too long to show whole here: name one array, or lower --limit\n";
    if let Style::Reply { bytes } = style
        && text.len() > bytes
    {
        let kept = &text.as_bytes()[..bytes.saturating_sub(NOTE.len())];
        text.truncate(memchr::memrchr(b'\n', kept).map_or(0, |end| end + 1));
        text += NOTE;
    }
    text
}
