//! When one of a name's definitions is the one in force.

use std::fmt;

use super::{Environments, IgnoreEq};

/// What the `if` and `try` statements around a definition say about it.
#[derive(Debug, Clone, PartialEq)]
pub struct Guard {
    pub environments: Environments,
    /// The tests that source alone cannot decide, from the outermost inwards.
    pub assumptions: Vec<Assumption>,
    /// Where one of those matters. On Windows, `WINDOWS or other` needs no assumption.
    pub undecided: IgnoreEq<Environments>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Assumption {
    pub test: Test,
    pub holds: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Test {
    /// Without a leading `not`, so that `if not a` and the `else` of `if a` are one assumption.
    Expression(String),
    /// A `try`, a loop or a `with` runs its body. In an `except`, this does not hold.
    Attempt,
}

impl Guard {
    pub const ALWAYS: Self = Self::within(Environments::ALL);

    pub const fn within(environments: Environments) -> Self {
        Self { environments, assumptions: Vec::new(), undecided: IgnoreEq(Environments::NONE) }
    }

    /// Both at once. `None` if that cannot be.
    pub fn and(&self, inner: &Self) -> Option<Self> {
        let environments = self.environments & inner.environments;
        // Two `try` statements do not contradict each other, as two branches of one test do.
        let is_denied = |one: &Assumption| one.test != Test::Attempt && self.denies(one);
        if environments.is_empty() || inner.assumptions.iter().any(is_denied) {
            return None;
        }
        let further = inner.assumptions.iter().filter(|one| !self.assumptions.contains(one));
        let undecided = IgnoreEq(*self.undecided | *inner.undecided);
        Some(Self {
            environments,
            undecided,
            assumptions: self.assumptions.iter().chain(further).cloned().collect(),
        })
    }

    /// Whether it assumes the opposite, and only that.
    pub fn denies(&self, assumption: &Assumption) -> bool {
        !self.assumptions.contains(assumption)
            && self.assumptions.iter().any(|own| own.test == assumption.test)
    }

    /// Whether it stands in an `except`.
    pub fn is_fallback(&self) -> bool {
        self.assumptions.contains(&Assumption { test: Test::Attempt, holds: false })
    }
}

impl fmt::Display for Assumption {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.test, self.holds) {
            (Test::Expression(test), true) => write!(f, "`{test}` is true"),
            (Test::Expression(test), false) => write!(f, "`{test}` is false"),
            (Test::Attempt, true) => f.write_str("its `try` succeeds"),
            (Test::Attempt, false) => f.write_str("its `try` fails"),
        }
    }
}
