//! Texts and summaries by blob id, so that a file is inflated and parsed once however many revisions have it.
//!
//! The cache is bounded, lives only in memory, and changes no answer.

use std::sync::{Arc, LazyLock, Mutex, OnceLock, PoisonError};

use rustc_hash::FxHashMap;

use super::source::Source;
use crate::error::Result;
use crate::git::ObjectId;
use crate::surface::python::summary::Summary;
use crate::surface::python::syntax::FileContext;

/// The weight at which the newer half becomes the older one, and the older one is dropped.
const MAX_WEIGHT: usize = 48 << 20;
/// What an entry weighs beside its text. A summary is taken to weigh as much as the text that it replaces.
const ENTRY_WEIGHT: usize = 1024;

/// What is known of one file's content.
pub struct Blob {
    /// Dropped once there is a summary, which can answer for it.
    pub source: Mutex<Option<Arc<Source>>>,
    pub may_enumerate: OnceLock<bool>,
    pub summary: OnceLock<Result<Summary>>,
    weight: usize,
}

impl Blob {
    pub fn new(source: Source) -> Self {
        let weight = ENTRY_WEIGHT + source.size();
        Self {
            source: Mutex::new(Some(Arc::new(source))),
            may_enumerate: OnceLock::new(),
            summary: OnceLock::new(),
            weight,
        }
    }
}

/// A summary has its file's path and module in it, so those are part of the key.
type Key = (ObjectId, FileContext);

#[derive(Default)]
struct Cache {
    newer: FxHashMap<Key, Arc<Blob>>,
    older: FxHashMap<Key, Arc<Blob>>,
    /// Of `newer`.
    weight: usize,
}

static CACHE: LazyLock<Mutex<Cache>> = LazyLock::new(Mutex::default);

pub fn get_or_read(
    id: ObjectId,
    context: &FileContext,
    read: impl FnOnce() -> Result<Source>,
) -> Result<Arc<Blob>> {
    let key = (id, context.clone());
    let cache = || CACHE.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(blob) = cache().get(&key) {
        return Ok(blob);
    }
    let blob = Arc::new(Blob::new(read()?));
    Ok(cache().insert(key, blob))
}

impl Cache {
    fn get(&mut self, key: &Key) -> Option<Arc<Blob>> {
        if let Some(blob) = self.newer.get(key) {
            return Some(blob.clone());
        }
        let (key, blob) = self.older.remove_entry(key)?;
        Some(self.insert(key, blob))
    }

    /// Gives the blob that is kept. That is another thread's, if it was first.
    fn insert(&mut self, key: Key, blob: Arc<Blob>) -> Arc<Blob> {
        if self.weight > MAX_WEIGHT {
            self.older = std::mem::take(&mut self.newer);
            self.weight = 0;
        }
        self.weight += blob.weight;
        self.newer.entry(key).or_insert(blob).clone()
    }
}
