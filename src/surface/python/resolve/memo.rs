//! Remembering answers, and noticing one that depends on itself.

use std::cell::RefCell;
use std::hash::Hash;

use rustc_hash::FxHashMap;

/// Answers by the id of what they are about. `None` marks one that is being worked out.
pub struct Memo<K, T>(RefCell<FxHashMap<K, Option<T>>>);

impl<K: Copy + Eq + Hash, T: Clone> Memo<K, T> {
    pub fn new() -> Self {
        Self(RefCell::default())
    }

    /// `None` when the answer depends on itself.
    pub fn get(&self, key: K, compute: impl FnOnce() -> T) -> Option<T> {
        if let Some(known) = self.0.borrow().get(&key) {
            return known.clone();
        }
        self.0.borrow_mut().insert(key, None);
        let answer = compute();
        self.0.borrow_mut().insert(key, Some(answer.clone()));
        Some(answer)
    }
}
