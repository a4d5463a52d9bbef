//! Keeping the search for one name out of circles.

use rustc_hash::FxHashSet;

use super::BindingId;

/// How many steps may be taken again by another way. Imports that fork and join could double the ways at each join.
const MAX_REPEATABLE_STEPS: usize = 512;

/// The bindings on the current path, each with the name that it was asked for.
///
/// Two branches of an `if` may lead to the same binding, and each must get its answer. So a binding can be entered
/// again once it has been left, until the search has grown long.
#[derive(Clone, Default)]
pub struct Seen {
    entered: FxHashSet<(BindingId, String)>,
    steps: usize,
}

impl Seen {
    /// `None` if the binding cannot be entered.
    pub fn through<T>(
        &mut self,
        binding: BindingId,
        name: &str,
        step: impl FnOnce(&mut Self) -> T,
    ) -> Option<T> {
        let key = (binding, name.to_owned());
        if !self.entered.insert(key.clone()) {
            return None;
        }
        self.steps += 1;
        let result = step(self);
        if self.steps <= MAX_REPEATABLE_STEPS {
            self.entered.remove(&key);
        }
        Some(result)
    }
}
