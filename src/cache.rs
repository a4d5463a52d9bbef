//! A cache that threads share. It is bounded, lives only in memory, and changes no answer.

use std::hash::Hash;
use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;

use crate::error::Result;

/// Keeps what was used lately, in two halves. When the newer half is full it becomes the older one, and the older
/// one is dropped.
pub struct Cache<K, V> {
    halves: Mutex<Halves<K, V>>,
}

struct Halves<K, V> {
    newer: FxHashMap<K, Arc<V>>,
    older: FxHashMap<K, Arc<V>>,
    /// Of `newer`.
    weight: usize,
    max_weight: usize,
    weigh: fn(&V) -> usize,
}

impl<K: Eq + Hash, V> Cache<K, V> {
    /// Each half holds values up to about `max_weight`, as `weigh` measures them.
    pub fn new(max_weight: usize, weigh: fn(&V) -> usize) -> Self {
        let (newer, older) = (FxHashMap::default(), FxHashMap::default());
        Self { halves: Mutex::new(Halves { newer, older, weight: 0, max_weight, weigh }) }
    }

    /// `make` runs without the lock, so two threads may both run it. An error is not kept.
    pub fn get_or_make(&self, key: K, make: impl FnOnce() -> Result<V>) -> Result<Arc<V>> {
        let halves = || self.halves.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(value) = halves().get(&key) {
            return Ok(value);
        }
        let value = Arc::new(make()?);
        Ok(halves().insert(key, value))
    }
}

impl<K: Eq + Hash, V> Halves<K, V> {
    fn get(&mut self, key: &K) -> Option<Arc<V>> {
        if let Some(value) = self.newer.get(key) {
            return Some(value.clone());
        }
        let (key, value) = self.older.remove_entry(key)?;
        Some(self.insert(key, value))
    }

    /// Gives the value that is kept. That is another thread's, if it was first.
    fn insert(&mut self, key: K, value: Arc<V>) -> Arc<V> {
        if self.weight > self.max_weight {
            self.older = std::mem::take(&mut self.newer);
            self.weight = 0;
        }
        self.weight += (self.weigh)(&value);
        self.newer.entry(key).or_insert(value).clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_in_use_stays_and_the_rest_is_dropped() {
        let cache = Cache::new(4, |_| 1);
        let get = |key: u32, value: u32| *cache.get_or_make(key, || Ok(value)).unwrap();
        for key in 0..100 {
            assert_eq!([get(key, key), get(0, key)], [key, 0]);
        }
        assert_eq!([get(99, 7), get(1, 7)], [99, 7]);
    }
}
