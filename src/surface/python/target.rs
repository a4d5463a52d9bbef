//! Places in a summary, and what a name can turn out to be.

use super::files::{File, Module};
use super::summary::{Binding, Bound, Class, Scope, Summary};
use super::term::Term;
use crate::surface::Site;

/// A point in a file, from which earlier bindings are visible.
#[derive(Clone, Copy)]
pub(super) struct Point<'a> {
    pub file: &'a File,
    pub summary: &'a Summary,
    /// The position in the module.
    pub before: usize,
    /// The class body that it is in, and the position there.
    pub class: Option<(&'a Class, usize)>,
}

impl<'a> Point<'a> {
    /// After the last statement. `None` if the file cannot be read.
    pub fn end_of(file: &'a File) -> Option<Self> {
        Some(Self { file, summary: file.summary().ok()?, before: usize::MAX, class: None })
    }

    pub fn scope(self) -> (&'a Scope, usize) {
        self.class.map_or((&self.summary.scope, self.before), |(class, before)| (&class.scope, before))
    }

    /// The binding at a position of the innermost scope.
    pub fn found(self, at: usize) -> Found<'a> {
        let point = match self.class {
            Some((class, _)) => Self { class: Some((class, at)), ..self },
            None => Self { before: at, ..self },
        };
        Found { binding: &self.scope().0.bindings[at], point }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Found<'a> {
    pub binding: &'a Binding,
    pub point: Point<'a>,
}

impl<'a> Found<'a> {
    /// If it is a class: that, and the end of its body.
    pub fn class(self) -> Option<(&'a Class, Point<'a>)> {
        let Bound::Class(class) = &self.binding.bound else { return None };
        Some((class, Point { class: Some((class, usize::MAX)), ..self.point }))
    }
}

#[derive(Clone)]
pub(super) enum Target<'a> {
    Module(&'a Module),
    /// A definition, or an assignment that is more than an alias.
    Binding(Found<'a>),
    /// A method taken from an instance, or a class method, so with its receiver given.
    BoundMethod(Found<'a>),
    /// Something out of sight, by its dotted name, with the statement that leads there.
    Outside(String, Site),
    /// In a changed file that cannot be read.
    Unreadable(Site),
}

impl Target<'_> {
    pub fn is_definition(&self) -> bool {
        match self {
            Self::Binding(found) => matches!(found.binding.bound, Bound::Function(_) | Bound::Class(_)),
            other => matches!(other, Self::BoundMethod(_)),
        }
    }

    /// Whether a stub could say more of it.
    pub fn is_vague(&self) -> bool {
        match self {
            Self::Binding(found) => {
                matches!(found.binding.bound, Bound::Generated { .. })
                    || found
                        .binding
                        .value()
                        .is_some_and(|value| matches!(value, Term::Call { .. }) || *value == Term::opaque())
            }
            other => matches!(other, Self::Outside(..)),
        }
    }
}
