//! Texts and summaries by blob id, so that a file is inflated and parsed once however many revisions have it.

use std::sync::{Arc, LazyLock, Mutex, OnceLock};

use super::source::{Signs, Source};
use crate::cache::Cache;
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
    pub signs: OnceLock<Signs>,
    pub patched_classes: OnceLock<Vec<String>>,
    pub summary: OnceLock<Result<Summary>>,
    weight: usize,
}

impl Blob {
    /// Of a module that has no Python text.
    pub fn of_summary(summary: Result<Summary>) -> Self {
        let source = summary.as_ref().err().map(|error| Arc::new(Source::absent(error.clone())));
        Self {
            source: Mutex::new(source),
            signs: OnceLock::new(),
            patched_classes: OnceLock::new(),
            summary: OnceLock::from(summary),
            weight: ENTRY_WEIGHT,
        }
    }

    pub fn new(source: Source) -> Self {
        let weight = ENTRY_WEIGHT + source.size();
        Self {
            source: Mutex::new(Some(Arc::new(source))),
            signs: OnceLock::new(),
            patched_classes: OnceLock::new(),
            summary: OnceLock::new(),
            weight,
        }
    }
}

/// A summary has its file's path and module in it, so those are part of the key.
type Key = (ObjectId, FileContext);

static CACHE: LazyLock<Cache<Key, Blob>> = LazyLock::new(|| Cache::new(MAX_WEIGHT, |blob| blob.weight));

pub fn get_or_read(
    id: ObjectId,
    context: &FileContext,
    read: impl FnOnce() -> Result<Source>,
) -> Result<Arc<Blob>> {
    CACHE.get_or_make((id, context.clone()), || Ok(Blob::new(read()?)))
}
