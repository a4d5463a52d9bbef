//! Remembering answers, and noticing one that depends on itself.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

/// Answers by the address of what they are about.
pub(super) struct Memo<T>(RefCell<FxHashMap<usize, Option<T>>>);

impl<T: Clone> Memo<T> {
    pub fn new() -> Self {
        Self(RefCell::default())
    }

    /// `None` when the answer depends on itself.
    pub fn get<K>(&self, key: &K, compute: impl FnOnce() -> T) -> Option<T> {
        let key = std::ptr::from_ref(key).addr();
        if let Some(known) = self.0.borrow().get(&key) {
            return known.clone();
        }
        self.0.borrow_mut().insert(key, None);
        let answer = compute();
        self.0.borrow_mut().insert(key, Some(answer.clone()));
        Some(answer)
    }
}
