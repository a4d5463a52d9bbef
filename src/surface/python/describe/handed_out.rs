//! Classes that callers cannot name, and get instances of from a function, a property or an attribute.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Describer;
use crate::surface::api::{Access, HandedOut, Object};
use crate::surface::python::modules::is_private;
use crate::surface::python::resolve::{Ancestor, Found, Point, Target};
use crate::surface::python::summary::{Bound, ResultClass, Term};

impl<'a> Describer<'a> {
    /// `point` is in the file that has the result.
    pub(super) fn handed_out(
        &self,
        result: Option<&ResultClass>,
        point: Point<'a>,
    ) -> Option<Box<HandedOut>> {
        // A listing has no names for what is inside such a class.
        let result = result.filter(|_| self.resolver.is_part_of_a_change())?;
        let Target::Binding(class) =
            self.resolver.resolve(&result.class, Point::end_of(point.file)?).into_iter().next()?
        else {
            return None;
        };
        if !class.binding.makes_a_class() {
            return None;
        }
        let looks_private =
            class.binding.name.starts_with('_') || is_private(&class.point.file.location().module);
        if !looks_private || class.point.class.is_some() || self.is_public_class(&Ancestor::Class(class)) {
            return None;
        }
        self.undescribed.borrow_mut().push(class);
        let identity = self.resolver.ancestor_identity(&Ancestor::Class(class));
        Some(Box::new(HandedOut { identity, access: result.access }))
    }

    /// Of `users: _Users` or `users = _Users()` in a class's body.
    pub(super) fn held_by(&self, member: Found<'a>) -> Option<Box<HandedOut>> {
        let Bound::Assign { value, annotation } = &member.binding.bound else { return None };
        let annotated =
            annotation.as_ref().map(|ty| ty.text.trim_matches(['"', '\'']).trim_end_matches(" | None"));
        let class = match value.as_ref().map(|value| &value.term) {
            _ if let Some(name) = annotated => Term::name(name),
            Some(Term::Call { callee, .. }) => Term::clone(callee),
            _ => return None,
        };
        let held = self
            .handed_out(Some(&ResultClass { class: class.clone(), access: Access::Itself }), member.point)?;
        // A descriptor gives something other than itself.
        let class = self.resolver.class_of(&class, Point::end_of(member.point.file)?)?;
        if self.resolver.member(class, "__get__").is_none() { Some(held) } else { None }
    }

    /// All such classes that the objects so far hand out, and those that these do, by identity.
    pub(super) fn private_classes(&self) -> BTreeMap<String, Arc<Object>> {
        let mut classes = BTreeMap::new();
        while let Some(class) = self.next_undescribed() {
            let identity = self.resolver.ancestor_identity(&Ancestor::Class(class));
            classes.entry(identity).or_insert_with(|| self.named_object("", &Target::Binding(class)));
        }
        classes
    }

    fn next_undescribed(&self) -> Option<Found<'a>> {
        self.undescribed.borrow_mut().pop()
    }
}
