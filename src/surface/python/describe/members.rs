//! What a binding in a class body is to the class's users.

use std::sync::Arc;

use super::decorators::KnownDecorator::{
    self, CachedProperty, ClassMethod, Property, PropertyByName, StaticMethod,
};
use super::{Describer, attribute};
use crate::surface::api::{Callable, Kind, Object, Receiver, Variant};
use crate::surface::python::resolve::{Ancestor, Found, Target};
use crate::surface::python::summary::{Bound, Reach, Term};
use crate::surface::{Default, Environments, Guard, Signature};

/// How many definitions of one method, for different platforms, are kept.
const MAX_VARIANTS: usize = 32;

impl<'a> Describer<'a> {
    /// The member `name` of the first class of `mro`, with each of its definitions as `describe` gives it. Where that
    /// class binds it only under a condition, the later ones may have it too.
    pub(super) fn in_every_branch(
        &self,
        mro: &[Ancestor<'a>],
        name: &str,
        describe: impl Fn(Found<'a>) -> Option<Arc<Object>>,
    ) -> Option<Arc<Object>> {
        let (mut variants, mut open) = (Vec::<Variant>::new(), Environments::ALL);
        for ancestor in mro {
            let Ancestor::Class(owner) = ancestor else {
                if ancestor.may_have_members() {
                    let object = variants.first()?.object.clone();
                    variants.push(Variant { guard: Guard::within(open), object });
                    break;
                }
                continue;
            };
            let mut bound = Environments::NONE;
            for (found, guard) in self.resolver.own_bindings(*owner, name).into_iter().take(MAX_VARIANTS) {
                let is_hint = found.binding.reach == Reach::Never;
                if is_hint && !variants.is_empty() {
                    continue;
                }
                let Some(guard) = Guard::within(open).and(&guard) else { continue };
                variants.push(Variant { guard, object: describe(found)? });
                bound = bound | if is_hint { Environments::ALL } else { self.resolver.runs(found).surely };
            }
            open = open & !bound;
            if open.is_empty() {
                break;
            }
        }
        Object::of_variants(variants)
    }

    pub(super) fn member_object(&self, found: Found<'a>) -> Option<Arc<Object>> {
        self.members.get(found.id(), || Some(self.describe_member(found))).flatten()
    }

    /// Of `get = _verb("GET")`, where `_verb` returns a function that it defines.
    fn made_by_factory(&self, assigned: Found<'a>) -> Option<Object> {
        let Term::Call { callee, .. } = assigned.binding.value()? else { return None };
        let Target::Binding(factory) = self.resolver.resolve(callee, assigned.point).into_iter().next()?
        else {
            return None;
        };
        let made =
            factory.function().filter(|function| function.returns_inner_itself)?.returned.as_deref()?;
        let mut method = self.written_function(made, factory);
        // Its defaults may name the factory's parameters.
        let factory_params = &factory.function()?.params;
        for (param, written) in method.signature.iter_mut().flat_map(|own| &mut own.params).zip(&made.params)
        {
            let is_given = |name: &str| factory_params.iter().any(|param| param.name == name);
            if written.default.as_ref().is_some_and(|default| default.term.mentions(is_given)) {
                param.default = Some(Default::unknown());
            }
        }
        let wrappers: Vec<_> =
            made.decorators.iter().filter_map(|one| self.known_decorator(&one.term, factory.point)).collect();
        let member = as_member(Object { site: assigned.binding.site.0.clone(), ..method }, &wrappers, false);
        // One that takes everything is a wrapper, and says nothing of what callers may pass.
        if member.signature.as_ref().is_some_and(Signature::is_catch_all) { None } else { Some(member) }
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
            Object {
                returns,
                hands_out: self.held_by(found),
                ..attribute(name, Callable::Maybe, found.binding.site.0.clone())
            }
        };
        let Some(object) = targets.first().map(|target| self.named_object(name, target)) else {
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
        if matches!(object.kind, Kind::Unknown)
            && let Target::Binding(assigned) = &targets[0]
            && let Some(method) = self.made_by_factory(*assigned)
        {
            return Arc::new(Object { name: name.to_owned(), ..method });
        }
        match &object.kind {
            Kind::Function => Arc::new(as_member(Object::clone(&object), &wrappers, settable)),
            Kind::Class(_) if found.class().is_some() => object,
            Kind::Unreadable => object,
            Kind::Attribute { .. }
                if value.is_none_or(|value| !value.is_reference()) && descriptor.is_none() =>
            {
                match self.held_by(found) {
                    Some(held) => Arc::new(Object { hands_out: Some(held), ..Object::clone(&object) }),
                    None => object,
                }
            }
            // `widget = Widget` and `field = Field()` in a class are settings.
            _ => Arc::new(plain()),
        }
    }
}

/// What a function in a class body becomes, given what wraps it.
pub(super) fn as_member(mut object: Object, wrappers: &[KnownDecorator], settable: bool) -> Object {
    object.variants.clear();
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
            accepted: None,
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
        object.change_signatures(Signature::drop_receiver);
        object.overloads.iter_mut().for_each(|(signature, _)| signature.drop_receiver());
    }
    object
}
