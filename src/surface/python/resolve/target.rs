//! Places in a summary, and what a name can turn out to be.

use crate::surface::python::modules::{File, FileId, Module};
use crate::surface::python::summary::{Binding, Bound, Class, Function, Scope, Summary, Term};
use crate::surface::{Guard, QualifiedName, Site};

/// A point in a file, from which earlier bindings are visible.
#[derive(Clone, Copy)]
pub struct Point<'a> {
    pub file: &'a File<'a>,
    pub summary: &'a Summary,
    /// The position in the module.
    pub before: usize,
    /// The class body that it is in, and the position there.
    pub class: Option<(&'a Class, usize)>,
}

impl<'a> Point<'a> {
    /// After the last statement. `None` if the file cannot be read.
    pub fn end_of(file: &'a File<'a>) -> Option<Self> {
        Some(Self { file, summary: file.needed_summary()?, before: usize::MAX, class: None })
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
pub struct Found<'a> {
    pub binding: &'a Binding,
    pub point: Point<'a>,
}

/// Tells the bindings of one comparison apart.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct BindingId(FileId, u32);

impl<'a> Found<'a> {
    pub fn id(self) -> BindingId {
        BindingId(self.point.file.id, *self.binding.serial)
    }

    pub fn qualified_name(self) -> QualifiedName {
        let name = match self.point.class {
            Some((class, _)) => format!("{}.{}", class.name, self.binding.name),
            None => self.binding.name.clone(),
        };
        QualifiedName { module: self.point.file.location().module.to_string(), name }
    }

    /// The class that it is a member of, if that is at the top of its module.
    pub fn owner(self) -> Option<Self> {
        let (class, _) = self.point.class?;
        let in_module = Point { class: None, ..self.point };
        in_module.scope().0.bindings.get(self.point.before)?;
        let owner = in_module.found(self.point.before);
        if std::ptr::eq(owner.class()?.0, class) { Some(owner) } else { None }
    }

    pub fn function(self) -> Option<&'a Function> {
        if let Bound::Function(function) = &self.binding.bound { Some(function) } else { None }
    }

    /// If it is a class: that, and the end of its body.
    pub fn class(self) -> Option<(&'a Class, Point<'a>)> {
        let Bound::Class(class) = &self.binding.bound else { return None };
        Some((class, Point { class: Some((class, usize::MAX)), ..self.point }))
    }
}

#[derive(Clone)]
pub enum Target<'a> {
    Module(&'a Module<'a>),
    /// A definition, or an assignment that is more than an alias.
    Binding(Found<'a>),
    /// A method taken from an instance, or a class method, so with its receiver given.
    BoundMethod(Found<'a>),
    /// A value that a module's `__getattr__` works out, at this `return`.
    Data(Site),
    /// Something out of sight, by its dotted name, with the statement that leads there.
    Outside(String, Site),
    /// As `Outside`, but it may not exist: no statement binds it, and its module may have any name.
    Unseen(String, Site),
    /// In a changed file that cannot be read.
    Unreadable(Site),
}

/// One thing that a name can be, and when it is that.
#[derive(Clone)]
pub struct Branch<'a> {
    pub target: Target<'a>,
    pub guard: Guard,
}

impl Branch<'_> {
    /// As it is reached through a statement that has this guard. `None` if the two never hold together.
    pub fn under(self, outer: &Guard) -> Option<Self> {
        Some(Self { guard: outer.and(&self.guard)?, ..self })
    }
}

impl<'a> Target<'a> {
    /// As the only thing that a name can be.
    pub fn alone(self) -> Vec<Branch<'a>> {
        vec![Branch { target: self, guard: Guard::ALWAYS }]
    }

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
                        .is_some_and(|value| matches!(value, Term::Call { .. }) || *value == Term::Unknowable)
            }
            other => matches!(other, Self::Outside(..) | Self::Unseen(..) | Self::Data(_)),
        }
    }
}
