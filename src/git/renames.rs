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
    moves.pair_equal(|entry| Some((entry.id, entry.is_file(), entry.name())));
    // All empty files are alike.
    let is_empty = |entry| base.size(entry).or_else(|_| head.size(entry)).is_ok_and(|size| size == 0);
    moves.pair_equal(|entry| (!is_empty(entry)).then(|| (entry.id, entry.is_file())));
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

    fn pair_equal<K: Eq + std::hash::Hash>(&mut self, key: impl Fn(&'a Entry) -> Option<K>) {
        if self.is_settled() {
            return;
        }
        let mut by_key: FxHashMap<K, Vec<usize>> = FxHashMap::default();
        for (index, key) in
            self.deleted.iter().enumerate().rev().filter_map(|(at, old)| Some((at, key(old)?)))
        {
            by_key.entry(key).or_default().push(index);
        }
        let source = |(at, new): (usize, &&'a Entry)| Some((by_key.get_mut(&key(new)?)?.pop()?, at));
        self.take(self.added.iter().enumerate().filter_map(source).collect());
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
