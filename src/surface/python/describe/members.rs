//! What a binding in a class body is to the class's users.

use std::sync::Arc;

use super::decorators::KnownDecorator::{
    self, CachedProperty, ClassMethod, Property, PropertyByName, StaticMethod,
};
use super::{Describer, attribute};
use crate::surface::Signature;
use crate::surface::api::{Callable, Kind, Object, Receiver};
use crate::surface::python::resolve::{Found, Target, own_bindings};
use crate::surface::python::summary::{Bound, Reach, Term};

/// How many definitions of one method, for different platforms, are kept.
const MAX_VARIANTS: usize = 32;

impl<'a> Describer<'a> {
    /// A member of `class` with its definitions in other branches, each as `describe` gives it.
    pub(super) fn in_every_branch(
        &self,
        class: Found<'a>,
        likeliest: Found<'a>,
        describe: impl Fn(Found<'a>) -> Option<Arc<Object>>,
    ) -> Option<Arc<Object>> {
        let mut object = describe(likeliest)?;
        let is_method = |found: &Found<'a>| {
            matches!(found.binding.bound, Bound::Function(_)) && found.binding.reach != Reach::Never
        };
        if is_method(&likeliest) {
            let others = own_bindings(class, &likeliest.binding.name)
                .filter(|other| is_method(other) && other.id() != likeliest.id());
            let variants: Vec<_> = others.take(MAX_VARIANTS).filter_map(describe).collect();
            if !variants.is_empty() {
                Arc::make_mut(&mut object).variants = variants;
            }
        }
        Some(object)
    }

    pub(super) fn member_object(&self, found: Found<'a>) -> Option<Arc<Object>> {
        self.members.get(found.id(), || Some(self.describe_member(found))).flatten()
    }

    fn describe_member(&self, found: Found<'a>) -> Arc<Object> {
        let (name, value) = (found.binding.name.as_str(), found.binding.value());
        let call = value.filter(|value| matches!(value, Term::Call { .. }));
        // As in `size = property(get_size)`.
        let descriptor = call.and_then(|call| self.known_decorator(call, found.point));
        let descriptor = descriptor.filter(|known| {
            matches!(known, Property | PropertyByName | CachedProperty | StaticMethod | ClassMethod)
        });
        let call = call.filter(|_| descriptor.is_some());
        let getter = call.and_then(|call| call.args().first().or_else(|| call.keyword("fget")));
        let targets = getter.map_or_else(
            || self.resolver.targets(found),
            |getter| self.resolver.resolve(getter, found.point),
        );
        let plain = || {
            let returns = if let Bound::Assign { annotation, .. } = &found.binding.bound {
                annotation.clone()
            } else {
                None
            };
            Object { returns, ..attribute(name, Callable::Maybe, found.binding.site.0.clone()) }
        };
        let Some(object) = self.object(name, &targets) else {
            return Arc::new(
                descriptor.map_or_else(plain, |descriptor| as_member(plain(), &[descriptor], true)),
            );
        };
        let mut wrappers = Vec::from_iter(descriptor);
        let mut settable = call.is_some_and(|call| call.args().len() > 1 || call.keyword("fset").is_some());
        match &targets[0] {
            Target::Binding(written) if let Bound::Function(function) = &written.binding.bound => {
                let known = function
                    .decorators
                    .iter()
                    .filter_map(|one| self.known_decorator(&one.term, written.point));
                wrappers.extend(known);
                settable |= function.settable;
            }
            Target::BoundMethod(_) => wrappers.push(StaticMethod),
            _ => {}
        }
        match &object.kind {
            Kind::Function => Arc::new(as_member(Object::clone(&object), &wrappers, settable)),
            Kind::Class(_) if found.class().is_some() => object,
            Kind::Attribute { .. }
                if value.is_none_or(|value| !value.is_reference()) && descriptor.is_none() =>
            {
                object
            }
            // `widget = Widget` and `field = Field()` in a class are settings.
            _ => Arc::new(plain()),
        }
    }
}

/// What a function in a class body becomes, given what wraps it.
pub(super) fn as_member(mut object: Object, wrappers: &[KnownDecorator], settable: bool) -> Object {
    let takes_only_the_receiver =
        object.signature.as_ref().is_none_or(|signature| signature.params.len() <= 1);
    let is_cached = wrappers.contains(&CachedProperty);
    if wrappers.contains(&Property)
        || is_cached
        || (wrappers.contains(&PropertyByName) && takes_only_the_receiver)
    {
        let kind = Kind::Property { settable: settable || is_cached };
        return Object {
            kind,
            signature: None,
            overloads: Vec::new(),
            is_async: false,
            origin: None,
            ..object
        };
    }
    let receiver = if wrappers.contains(&StaticMethod) {
        Receiver::Static
    } else if wrappers.contains(&ClassMethod) || object.name == "__class_getitem__" {
        Receiver::Class
    } else {
        Receiver::Instance
    };
    object.kind = Kind::Method(receiver);
    if receiver != Receiver::Static {
        object.signature = object.signature.map(Signature::without_receiver);
        let overloads = object.overloads.into_iter();
        object.overloads =
            overloads.map(|(signature, returns)| (signature.without_receiver(), returns)).collect();
    }
    object
}
