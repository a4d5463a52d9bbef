//! Keeping what was read from a file for the next rule, within a bound on memory.

use std::borrow::Cow;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::error::Result;

/// What does not fit is worked out again for each rule.
const MAX_BYTES: usize = 64 << 20;

/// Counts the bytes that are kept of one kind of value.
#[derive(Default)]
pub(super) struct Held(AtomicUsize);

impl Held {
    /// The value in `cell`, or else the one that `read` gives, which is put there if there is room.
    pub fn get_or_read<'c, T: Clone>(
        &self,
        cell: &'c OnceLock<Option<T>>,
        read: impl FnOnce() -> Result<Option<T>>,
        size_of: impl FnOnce(&T) -> usize,
    ) -> Result<Option<Cow<'c, T>>> {
        if let Some(held) = cell.get() {
            return Ok(held.as_ref().map(Cow::Borrowed));
        }
        let value = read()?;
        let size = value.as_ref().map_or(0, size_of);
        let with_it = |held: usize| Some(held + size).filter(|&held| held <= MAX_BYTES);
        if self.0.fetch_update(Ordering::Relaxed, Ordering::Relaxed, with_it).is_err() {
            return Ok(value.map(Cow::Owned));
        }
        Ok(cell.get_or_init(|| value).as_ref().map(Cow::Borrowed))
    }
}
