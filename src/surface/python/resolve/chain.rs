//! Bounding recursion, and telling a chain that is too long from one that runs in a circle.

use std::cell::{Cell, RefCell};

use rustc_hash::FxHashSet;

use super::BindingId;

pub struct Chain {
    limit: usize,
    depth: Cell<usize>,
    /// The bindings that it is in. They are fewer than the depth once it has come round.
    open: RefCell<FxHashSet<BindingId>>,
    is_cut: Cell<bool>,
}

impl Chain {
    pub fn new(limit: usize) -> Self {
        Self { limit, depth: Cell::new(0), open: RefCell::default(), is_cut: Cell::new(false) }
    }

    /// Runs a step that may recurse. `None` past the limit.
    pub fn through<T>(&self, binding: BindingId, step: impl FnOnce() -> T) -> Option<T> {
        let outer = self.depth.get();
        if outer == self.limit {
            self.cut();
            return None;
        }
        let is_new = self.open.borrow_mut().insert(binding);
        self.depth.set(outer + 1);
        let answer = step();
        self.depth.set(outer);
        if is_new {
            self.open.borrow_mut().remove(&binding);
        }
        Some(answer)
    }

    /// Notes that the chain is not followed to its end. A circle has none, so there nothing is lost.
    pub fn cut(&self) {
        self.is_cut.set(self.is_cut.get() || self.open.borrow().len() == self.depth.get());
    }

    pub fn is_cut(&self) -> bool {
        self.is_cut.get()
    }
}
