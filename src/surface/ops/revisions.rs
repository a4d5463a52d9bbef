//! The ops of two revisions: the entries that changed, and of the others only those that are asked for.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{Op, OpFile, OpText, Table};
use crate::error::{Error, Result};
use crate::git::{Entry, Revision};
use crate::surface::Focus;

/// The ops of one revision, by name. One name can stand in several tables.
#[derive(Debug, Clone, Default)]
pub struct Ops(BTreeMap<String, Vec<Op>>);

impl Ops {
    /// Every op of these files.
    pub fn read(revision: &Revision<'_>, files: &[OpFile]) -> Result<Self> {
        let mut ops = Self::default();
        for file in files {
            if let Some(entry) = revision.entry(&file.path)? {
                ops.extend(super::parse(file, &text_of(revision, &entry)?)?);
            }
        }
        Ok(ops)
    }

    pub fn named(&self, name: &str) -> impl Iterator<Item = &Op> {
        self.0.get(name).into_iter().flatten()
    }

    pub fn find(&self, name: &str, table: Table) -> Option<&Op> {
        self.named(name).find(|op| op.table == table)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Op> {
        self.0.values().flatten()
    }

    fn extend(&mut self, ops: impl IntoIterator<Item = Op>) {
        for op in ops {
            let namesakes = self.0.entry(op.name().to_owned()).or_default();
            namesakes.push(op);
            namesakes.sort_by(|a, b| (a.table, &a.declaration.site.0).cmp(&(b.table, &b.declaration.site.0)));
        }
    }
}

#[derive(Default)]
pub struct OpRevisions<'a> {
    pub base: Ops,
    pub head: Ops,
    /// The names of the ops that differ, or that moved to another file.
    pub changed: BTreeSet<String>,
    /// The files that cannot be read at base, each with the reason. Their ops count as unchanged.
    pub repaired: Vec<(&'a OpFile, Error)>,
    unread: Vec<Unread<'a>>,
}

/// Entries that are the same on both sides.
enum Unread<'a> {
    File(&'a OpFile, &'a Entry),
    /// The text at base and at head, each with those of its pieces that the other has too.
    Pieces(&'a OpFile, [(String, Vec<Range<usize>>); 2]),
}

/// The ops at base and at head of the entries that differ in one file.
struct Difference<'a> {
    old: Result<Vec<Op>>,
    new: Vec<Op>,
    unread: Option<Unread<'a>>,
}

impl<'a> OpRevisions<'a> {
    /// Reads the entries that differ. A changed file that is invalid at head is an error.
    pub fn read_changed(base: &Revision<'_>, head: &Revision<'_>, files: &'a [OpFile]) -> Result<Self> {
        let _stage = tracing::info_span!("changed ops").entered();
        let mut this = Self::default();
        let mut differing = Vec::new();
        for file in files {
            match &file.entries {
                (Some(old), Some(new)) if old == new => this.unread.push(Unread::File(file, new)),
                _ => differing.push(file),
            }
        }
        let differences =
            differing.par_iter().map(|file| difference(base, head, file)).collect::<Result<Vec<_>>>()?;
        for (file, Difference { old, new, unread }) in differing.into_iter().zip(differences) {
            this.base.extend(old.unwrap_or_else(|error| {
                this.repaired.push((file, error));
                new.clone()
            }));
            this.head.extend(new);
            this.unread.extend(unread);
        }
        let placed = |ops: &'_ Ops, name: &str| {
            ops.named(name).map(|op| op.declaration.site.path.clone()).collect::<Vec<_>>()
        };
        let differs = |name: &&String| {
            !this.base.named(name).eq(this.head.named(name))
                || placed(&this.base, name) != placed(&this.head, name)
        };
        this.changed = this.base.0.keys().chain(this.head.0.keys()).filter(differs).cloned().collect();
        Ok(this)
    }

    /// Adds, of the entries that did not change, at least those that mention a name in `focus`.
    pub fn read_rest(&mut self, head: &Revision<'_>, focus: &Focus, for_kernels: bool) -> Result<()> {
        if focus.is_empty() || self.unread.is_empty() {
            return Ok(());
        }
        let _stage = tracing::info_span!("other ops").entered();
        let search = focus.search();
        // A backward op matters only beside an op or a kernel that changed, or when it is asked for by name.
        let skips_backward = self.changed.is_empty() && !for_kernels && *focus == Focus::Everything;
        let mentioned = |file: &OpFile, text: &str, pieces: &[Range<usize>]| {
            let source = file.table.format.source;
            let is_wanted =
                |piece: &str| search.matches(piece) && !(skips_backward && source.is_backward(piece));
            let wanted: Vec<_> =
                pieces.iter().filter(|&piece| is_wanted(&text[piece.clone()])).cloned().collect();
            if wanted.is_empty() {
                return Ok(Vec::new());
            }
            read_pieces(&OpText::new(file, text), &wanted).unwrap_or_else(|| super::parse(file, text))
        };
        let read = |unread: &Unread<'_>| match unread {
            Unread::File(file, entry) => {
                let text = &text_of(head, entry)?;
                let ops = mentioned(file, text, &file.table.format.source.split(text))?;
                Ok([ops.clone(), ops])
            }
            Unread::Pieces(file, sides) => {
                let [old, new] = sides.each_ref().map(|(text, pieces)| mentioned(file, text, pieces));
                Ok([old?, new?])
            }
        };
        for [old, new] in std::mem::take(&mut self.unread).par_iter().map(read).collect::<Result<Vec<_>>>()? {
            self.base.extend(old);
            self.head.extend(new);
        }
        Ok(())
    }
}

fn difference<'a>(base: &Revision<'_>, head: &Revision<'_>, file: &'a OpFile) -> Result<Difference<'a>> {
    // Only the content may be at fault at base: a missing blob is an error on either side.
    file.entries.0.iter().try_for_each(|entry| base.size(entry).map(drop))?;
    let text = |revision, entry: &Option<Entry>| {
        entry.as_ref().map_or(Ok(String::new()), |entry| text_of(revision, entry))
    };
    let (old, new) = rayon::join(|| text(base, &file.entries.0), || text(head, &file.entries.1));
    let (old, new) = match (old, new?) {
        (Ok(old), new) => (old, new),
        (Err(error), new) => {
            return Ok(Difference { old: Err(error), new: super::parse(file, &new)?, unread: None });
        }
    };
    let source = file.table.format.source;
    let [old_pieces, new_pieces] = [&old, &new].map(|text| source.split(text));
    let (old_own, old_shared) = without_and_within((&old, &old_pieces), (&new, &new_pieces));
    let (new_own, new_shared) = without_and_within((&new, &new_pieces), (&old, &old_pieces));
    // An entry that the change left alone is parsed only if it looks as if it could affect the others.
    let mut suspects = new_shared.clone();
    suspects.retain(|piece| !source.stands_alone(&new[piece.clone()]));
    let (old_text, new_text) = (OpText::new(file, &old), OpText::new(file, &new));
    if read_pieces(&new_text, &suspects).is_some()
        && let Some(Ok(before)) = read_pieces(&old_text, &old_own)
        && let Some(after) = read_pieces(&new_text, &new_own)
    {
        let unread = Some(Unread::Pieces(file, [(old, old_shared), (new, new_shared)]));
        return Ok(Difference { old: Ok(before), new: after?, unread });
    }
    Ok(Difference { old: super::parse(file, &old), new: super::parse(file, &new)?, unread: None })
}

fn read_pieces(text: &OpText<'_>, pieces: &[Range<usize>]) -> Option<Result<Vec<Op>>> {
    Some(text.file.table.format.source.read_pieces(text, pieces)?.and_then(super::within_limits))
}

/// The pieces of one text that the other lacks, and those that it has too.
fn without_and_within(
    (text, pieces): (&str, &[Range<usize>]),
    (other, other_pieces): (&str, &[Range<usize>]),
) -> (Vec<Range<usize>>, Vec<Range<usize>>) {
    let mut available = FxHashMap::<&str, usize>::default();
    for piece in other_pieces {
        *available.entry(&other[piece.clone()]).or_default() += 1;
    }
    pieces.iter().cloned().partition(|piece| match available.get_mut(&text[piece.clone()]) {
        Some(count @ 1..) => {
            *count -= 1;
            false
        }
        _ => true,
    })
}

fn text_of(revision: &Revision<'_>, entry: &Entry) -> Result<String> {
    if !entry.is_file() {
        let error = Error::new("this op file is a link, and links are never followed").in_file(&entry.path);
        return Err(error.help("make it a regular file, or name its target under `sources`"));
    }
    revision.read_text(entry)
}
