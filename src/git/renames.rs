//! Pairing deleted files with added ones that have the same content, or at least half of it.
//!
//! Each added file is compared with a bounded number of candidates, so the work grows with the content
//! and not with the number of pairs.

use std::cmp::Reverse;
use std::hash::BuildHasher;

use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::changes::FileChange;
use super::hunks;
use super::revision::{Entry, Revision};
use crate::error::Result;

/// A line or a name that more deleted files than this have says nothing about where a file came from.
const MAX_SHARERS: usize = 16;
/// How many of the files that share the most rare lines are compared in full.
const MAX_CANDIDATES: usize = 4;
/// Half of a file may be new, and half of the rest may be line endings that git would convert.
const MAX_GROWTH: u64 = 4;
/// Long lines and binary content are compared in pieces of this many bytes.
const PIECE: usize = 64;

/// The same changes, with the deletion and the addition of each moved file made one.
pub fn with_renames(
    base: &Revision<'_>,
    head: &Revision<'_>,
    changes: &[FileChange],
) -> Result<Vec<FileChange>> {
    let _stage = tracing::info_span!("renames").entered();
    let mut moves = Moves::default();
    for change in changes {
        match (&change.old, &change.new) {
            (Some(old), None) => moves.deleted.push(old),
            (None, Some(new)) => moves.added.push(new),
            _ => moves.done.push(change.clone()),
        }
    }
    moves.set_large_data_aside(base, head)?;
    moves.pair_equal([base, head], |revision, entry| {
        Ok(Some((revision.id(entry)?, entry.is_file(), entry.name())))
    })?;
    moves.pair_equal([base, head], |revision, entry| {
        // All empty files are alike.
        let is_empty = revision.size(entry)? == 0;
        Ok(if is_empty { None } else { Some((revision.id(entry)?, entry.is_file())) })
    })?;
    moves.pair_similar(base, head)?;

    let Moves { deleted, added, mut done } = moves;
    done.extend(deleted.into_iter().map(|old| FileChange { old: Some(old.clone()), new: None }));
    done.extend(added.into_iter().map(|new| FileChange { old: None, new: Some(new.clone()) }));
    done.sort_by(|a, b| a.path().cmp(b.path()));
    Ok(done)
}

#[derive(Default)]
struct Moves<'a> {
    deleted: Vec<&'a Entry>,
    added: Vec<&'a Entry>,
    done: Vec<FileChange>,
}

impl<'a> Moves<'a> {
    fn is_settled(&self) -> bool {
        self.deleted.is_empty() || self.added.is_empty()
    }

    /// An uncommitted file that is far larger than every deleted one came from none of them, and need not be opened.
    fn set_large_data_aside(&mut self, base: &Revision<'_>, head: &Revision<'_>) -> Result<()> {
        if !head.has_uncommitted_changes() {
            return Ok(());
        }
        let mut largest = 0;
        for old in &self.deleted {
            largest = largest.max(base.size(old)?);
        }
        let is_large =
            |new: &mut &Entry| head.size_on_disk(new).is_some_and(|size| size > MAX_GROWTH * largest);
        let large = self.added.extract_if(.., is_large);
        self.done.extend(large.map(|new| FileChange { old: None, new: Some(new.clone()) }));
        Ok(())
    }

    fn pair_equal<K: Eq + std::hash::Hash>(
        &mut self,
        [base, head]: [&Revision<'_>; 2],
        key: impl Fn(&Revision<'_>, &'a Entry) -> Result<Option<K>>,
    ) -> Result<()> {
        if self.is_settled() {
            return Ok(());
        }
        let mut by_key: FxHashMap<K, Vec<usize>> = FxHashMap::default();
        for (index, old) in self.deleted.iter().enumerate().rev() {
            if let Some(key) = key(base, old)? {
                by_key.entry(key).or_default().push(index);
            }
        }
        let mut pairs = Vec::new();
        for (index, new) in self.added.iter().enumerate() {
            let source = key(head, new)?.and_then(|key| by_key.get_mut(&key)?.pop());
            pairs.extend(source.map(|source| (source, index)));
        }
        self.take(pairs);
        Ok(())
    }

    fn pair_similar(&mut self, base: &Revision<'_>, head: &Revision<'_>) -> Result<()> {
        if self.is_settled() {
            return Ok(());
        }
        let sources: Vec<_> =
            self.deleted.par_iter().map(|old| Pieces::of(base, old)).collect::<Result<_>>()?;
        let mut sharers: FxHashMap<u64, Vec<usize>> = FxHashMap::default();
        for (index, (source, old)) in sources.iter().zip(&self.deleted).enumerate() {
            for &hash in source.0.keys().chain([&name_hash(old)]) {
                sharers.entry(hash).or_default().push(index);
            }
        }
        let rare = |hash| sharers.get(&hash).filter(|files| files.len() <= MAX_SHARERS).into_iter().flatten();
        let sizes: Vec<_> = sources.iter().map(Pieces::size).collect();
        let score = |(at, new): (usize, &&Entry)| {
            let pieces = Pieces::of(head, new)?;
            let size = pieces.size();
            let mut votes: FxHashMap<usize, usize> = FxHashMap::default();
            for (&hash, bytes) in &pieces.0 {
                rare(hash).for_each(|&source| *votes.entry(source).or_default() += bytes);
            }
            let mut ranked: Vec<_> = votes.into_iter().collect();
            ranked.sort_unstable_by_key(|&(source, bytes)| (Reverse(bytes), source));
            let likely = ranked.into_iter().take(MAX_CANDIDATES).map(|(source, _)| source);
            let scored = likely.chain(rare(name_hash(new)).copied()).filter_map(|source| {
                let percent = (pieces.shared(&sources[source]) * 100).checked_div(size.max(sizes[source]))?;
                (percent >= 50).then_some((Reverse(percent), source, at))
            });
            Ok(scored.collect::<Vec<_>>())
        };
        let mut scored = self.added.par_iter().enumerate().map(score).collect::<Result<Vec<_>>>()?.concat();
        scored.sort_unstable();
        self.take(scored.into_iter().map(|(_, old, new)| (old, new)).collect());
        Ok(())
    }

    /// Makes a rename of each pair whose two files are still free.
    fn take(&mut self, pairs: Vec<(usize, usize)>) {
        let free = |entries: &[&'a Entry]| entries.iter().copied().map(Some).collect::<Vec<_>>();
        let (mut deleted, mut added) = (free(&self.deleted), free(&self.added));
        for (old, new) in pairs {
            if deleted[old].is_some() && added[new].is_some() {
                self.done
                    .push(FileChange { old: deleted[old].take().cloned(), new: added[new].take().cloned() });
            }
        }
        self.deleted = deleted.into_iter().flatten().collect();
        self.added = added.into_iter().flatten().collect();
    }
}

fn name_hash(entry: &Entry) -> u64 {
    FxBuildHasher.hash_one(entry.name())
}

/// How many bytes of a file each distinct line takes up, by its hash.
struct Pieces(FxHashMap<u64, usize>);

impl Pieces {
    fn of(revision: &Revision<'_>, entry: &Entry) -> Result<Self> {
        let content =
            hunks::content(revision, Some(entry).filter(|entry| entry.is_file()))?.unwrap_or_default();
        let lines = content.split_inclusive(|&byte| byte == b'\n').map(<[u8]>::trim_ascii_end);
        let mut pieces = FxHashMap::default();
        for piece in lines.flat_map(|line| line.chunks(PIECE)) {
            *pieces.entry(FxBuildHasher.hash_one(piece)).or_default() += piece.len();
        }
        Ok(Self(pieces))
    }

    fn size(&self) -> usize {
        self.0.values().sum()
    }

    fn shared(&self, other: &Self) -> usize {
        self.0.iter().filter_map(|(hash, bytes)| Some(bytes.min(other.0.get(hash)?))).sum()
    }
}
