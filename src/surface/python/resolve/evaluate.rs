//! The values of names, for working out a default or a list of names.

use std::cell::Cell;

use super::{Found, Point, Resolver, Target};
use crate::surface::python::summary::{Term, fold, operations};
use crate::surface::{Form, QualifiedName, Value};

impl<'a> Resolver<'a> {
    pub fn evaluate(&self, term: &Term, point: Point<'a>) -> Value {
        fold::evaluate(term, &NamesAt { resolver: self, point, aim: Aim::Compare }, &Cell::new(fold::BUDGET))
    }

    /// As [`Self::evaluate`], for a value that is to be followed further with [`Self::defined`].
    pub fn locate(&self, term: &Term, point: Point<'a>, variables: &[(&str, &Value)]) -> Value {
        fold::evaluate_with(term, &NamesAt { resolver: self, point, aim: Aim::Locate }, variables)
    }

    /// The definition in a value that [`Self::locate`] gave.
    pub fn defined(&self, name: &QualifiedName) -> Option<Found<'a>> {
        self.located.borrow().get(name).copied()
    }
}

#[derive(Clone, Copy)]
struct NamesAt<'r, 'a> {
    resolver: &'r Resolver<'a>,
    point: Point<'a>,
    aim: Aim,
}

#[derive(Clone, Copy, PartialEq)]
enum Aim {
    /// With the other revision's value, so a definition is known by its identity.
    Compare,
    /// A definition is known by its place in this revision, and the module's own name is a text.
    Locate,
}

impl fold::Names for NamesAt<'_, '_> {
    fn value_of(&self, reference: &Term, budget: &Cell<usize>) -> Value {
        let Self { resolver, point, aim } = *self;
        if let (Aim::Locate, Term::Name(name)) = (aim, reference) {
            let location = point.file.location();
            match name.as_str() {
                "__name__" => return Value::Text(location.module.to_string()),
                "__package__" => return Value::Text(location.package().to_owned()),
                _ => {}
            }
        }
        // An enum's member is itself, whatever its value.
        if let Term::Attribute(owner, name) = reference
            && let Some(class) = resolver.class_of(owner, point)
            && resolver.is_enum(class)
        {
            return self.of_definition(class).attribute(name);
        }
        let missing = || Value::Unknown(reference.dotted().unwrap_or_default());
        self.of_targets(&resolver.resolve(reference, point), budget).unwrap_or_else(missing)
    }

    fn value_in_module(&self, module: &str, name: &str, budget: &Cell<usize>) -> Value {
        let targets = self.resolver.modules.get(module).map(|module| self.resolver.attribute(module, name));
        let missing = || Value::Unknown(format!("{module}.{name}"));
        self.of_targets(&targets.unwrap_or_default(), budget).unwrap_or_else(missing)
    }

    fn bound_names(&self, module: Option<&str>) -> Option<Value> {
        let point = match module {
            Some(module) => Point::end_of(self.resolver.modules.get(module)?.files().next()?)?,
            None => Point { class: None, ..self.point },
        };
        let (names, is_open) = self.resolver.names_before(point);
        let mut items: Vec<_> = names.into_iter().map(Value::Text).collect();
        if is_open {
            items.push(Value::Atom("dir()".to_owned()));
        }
        Some(Value::List(items))
    }

    /// A private class with nothing in it, that the change adds, removes or moves. Where both revisions have two
    /// such classes, the code may well tell their instances apart.
    fn makes_a_sentinel(&self, callee: &Term) -> bool {
        let Some(class) = self.resolver.class_of(callee, self.point) else { return false };
        let is_bare = class.class().is_some_and(|(body, _)| {
            let is_cosmetic = |name: &str| name.starts_with("__") && name != "__call__";
            body.bases.is_empty() && body.scope.bindings.iter().all(|member| is_cosmetic(&member.name))
        });
        is_bare && class.binding.name.starts_with('_') && !self.resolver.is_in_both_revisions(class)
    }

    fn ran_out(&self) {
        self.resolver.depth.cut();
    }
}

impl<'a> NamesAt<'_, 'a> {
    /// Each branch of a condition may give a name another value. `None` if it has none.
    fn of_targets(&self, targets: &[Target<'a>], budget: &Cell<usize>) -> Option<Value> {
        let mut values: Vec<Value> = targets.iter().map(|target| self.of_target(target, budget)).collect();
        values.dedup();
        if values.len() <= 1 {
            return values.pop();
        }
        // A name that any branch lists is listed.
        if values.iter().any(|value| matches!(value, Value::List(_))) {
            return Some(Value::List(values.into_iter().flat_map(Value::into_items).collect()));
        }
        Some(Value::Computed(Form::OneOf, values))
    }

    fn of_target(&self, target: &Target<'a>, budget: &Cell<usize>) -> Value {
        let found = match target {
            Target::Module(module) => return Value::Module(module.name.to_string()),
            Target::Outside(dotted, _) | Target::Unseen(dotted, _) => {
                return operations::outside(dotted.clone());
            }
            Target::Data(site) | Target::Unreadable(site) => {
                return Value::Unknown(format!("a name in {}", site.path));
            }
            Target::Binding(found) | Target::BoundMethod(found) => *found,
        };
        if let Some(class) = self.enum_of(found) {
            return self.of_definition(class).attribute(&found.binding.name);
        }
        match found.binding.value() {
            Some(term) => {
                let there = NamesAt { point: found.point, ..*self };
                let value = self.resolver.depth.through(found.id(), || fold::evaluate(term, &there, budget));
                value.unwrap_or_else(fold::too_large)
            }
            None if target.is_definition() => self.of_definition(found),
            None => Value::Unknown(found.qualified_name().to_string()),
        }
    }

    /// The enum that a binding is a member of. In the enum's own body, the name is still the plain value.
    fn enum_of(&self, member: Found<'a>) -> Option<Found<'a>> {
        let (class, _) = member.point.class?;
        if self.point.class.is_some_and(|(own, _)| own.name == class.name) || member.binding.value().is_none()
        {
            return None;
        }
        let class =
            self.resolver.class_of(&Term::Name(class.name.clone()), Point::end_of(member.point.file)?)?;
        if self.resolver.is_enum(class) { Some(class) } else { None }
    }

    fn of_definition(&self, found: Found<'a>) -> Value {
        if self.aim == Aim::Locate {
            self.resolver.located.borrow_mut().insert(found.qualified_name(), found);
            return Value::Definition(found.qualified_name());
        }
        match self.resolver.identity_at_head(found) {
            Some(identity) => Value::Definition(identity),
            // Callers cannot name it, so under another name it may be the same.
            None if found.binding.name.starts_with('_') => Value::Unknown(found.qualified_name().to_string()),
            None => Value::Definition(found.qualified_name()),
        }
    }
}
