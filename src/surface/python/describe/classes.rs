//! Classes as their users see them: bases and members, inherited ones included.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use super::decorators::KnownDecorator;
use super::records::Hashing;
use super::{Describer, attribute, special};
use crate::surface::api::{Base, Callable, Calls, Class, Kind, Member, Object, OutsideClass, with_owners};
use crate::surface::python::modules::Module;
use crate::surface::python::profile::Exports;
use crate::surface::python::resolve::{Ancestor, Found, NameList};
use crate::surface::python::summary::{Binding, Bound, Reach, Term, WILDCARD};
use crate::surface::python::syntax::says_deprecated;
use crate::surface::{IgnoreEq, Value};

impl<'a> Describer<'a> {
    pub(super) fn class(&self, found: Found<'a>) -> Object {
        let mro = self.resolver.mro(found);
        if mro.iter().any(|ancestor| matches!(ancestor, Ancestor::Unreadable)) {
            return Object::new(&found.binding.name, Kind::Unreadable, found.binding.site.0.clone());
        }
        let (mut class, is_enum) = (Class::default(), self.resolver.is_enum(found));
        let (mut hidden, mut enforces_abstract) = (rustc_hash::FxHashSet::default(), false);
        for (depth, ancestor) in mro.iter().enumerate() {
            if depth > 0 && !ancestor.is_empty_base() {
                self.add_ancestor(&mut class, ancestor);
            }
            let Ancestor::Class(owner) = ancestor else {
                class.unknown_bases.extend(ancestor.may_have_members().then(|| self.outside_class(ancestor)));
                class
                    .late_attributes
                    .extend(ancestor.standard_attributes().iter().map(|name| (*name).to_owned()));
                enforces_abstract |=
                    ancestor.may_have_members() || matches!(ancestor.name(), "ABC" | "Protocol");
                continue;
            };
            let Some((body, _)) = owner.class().filter(|(body, _)| {
                self.resolver.may_inherit(body.scope.bindings.len() + body.attributes.len())
            }) else {
                continue;
            };
            enforces_abstract |=
                body.keywords.iter().any(|(key, _)| key == "metaclass") || !body.decorators.is_empty();
            class.dynamic |=
                !body.scope.positions("__getattr__").is_empty() || self.has_unknown_names(*owner);
            let enum_values = if is_enum && self.resolver.is_enum(*owner) {
                self.enum_values(*owner, &mro)
            } else {
                BTreeMap::new()
            };
            for (name, object) in self.added_members(*owner) {
                // `Class.limit = 3` only sets what the class has.
                let is_setting = !matches!(object.kind, Kind::Method(_) | Kind::Property { .. })
                    && mro[depth..].iter().any(|other| {
                        other.class().is_some_and(|other| self.resolver.own_member(other, &name).is_some())
                    });
                if !is_setting && hidden.insert(Cow::Owned(name.clone())) {
                    class.members.insert(name, Member { object, inherited: depth > 0 });
                }
            }
            for Binding { name, bound, .. } in &body.scope.bindings {
                let name = name.as_str();
                if hidden.contains(name) {
                    if matches!(bound, Bound::Function(function) if function.has_decorator(&["property"]))
                        && let Some(method) = class
                            .members
                            .get_mut(name)
                            .filter(|own| matches!(own.object.kind, Kind::Method(_)))
                    {
                        Arc::make_mut(&mut method.object).hides_a_property = true;
                    }
                    continue;
                }
                let Some(member) = self.resolver.own_member(*owner, name) else { continue };
                hidden.insert(Cow::Borrowed(name));
                if matches!(&member.binding.bound, Bound::Function(method) if method.decorators.iter().any(|decorator| decorator.name.starts_with("abstract")))
                {
                    class.abstract_methods.insert(name.to_owned(), member.binding.site.0.clone());
                }
                let object = match enum_values.get(name) {
                    Some(value) => Some(Arc::new(Object::new(
                        name,
                        Kind::EnumMember(value.clone()),
                        member.binding.site.0.clone(),
                    ))),
                    None => {
                        self.in_every_branch(&mro[depth..], name, |member| self.public_member(name, member))
                    }
                };
                if let Some(object) = object {
                    class.members.insert(name.to_owned(), Member { object, inherited: depth > 0 });
                }
            }
        }
        if !enforces_abstract {
            class.abstract_methods.clear();
        }
        if self.resolver.may_inherit(0) {
            self.add_instance_attributes(&mut class, &mro);
            self.add_generated_members(&mut class, &mro);
            class.type_arguments = self.type_arguments(found, &mro);
        }
        class.hashable = self.hashable(&mro);
        class.identity = self.resolver.ancestor_identity(&Ancestor::Class(found));
        self.freeze(&mut class, found);
        class.tuple_length = self.tuple_length(&mro);

        let mut object = Object::new(&found.binding.name, Kind::Class(class), found.binding.site.0.clone());
        self.construct(&mut object, &mro);
        if self.refuses_calls(&mro) {
            object.calls = Calls::AreRefused;
        }
        if let Some((body, _)) = found.class() {
            object.deprecated |= says_deprecated(body.doc.as_ref())
                || body.decorators.iter().any(|decorator| {
                    self.known_decorator(&decorator.term, found.point) == Some(KnownDecorator::Deprecated)
                });
            object.doc = body.doc.clone();
        }
        object
    }

    pub(super) fn add_ancestor(&self, class: &mut Class, ancestor: &Ancestor<'a>) {
        // `NamedTuple` itself is in no class's `__mro__`.
        if matches!(ancestor, Ancestor::Outside(dotted) if dotted == "typing.NamedTuple") {
            return self.add_ancestor(class, &Ancestor::Outside("builtins.tuple".to_owned()));
        }
        for implied in ancestor.standard_ancestors() {
            let base = Base { label: implied.label(), is_own: false, is_public: false };
            class.ancestors.entry(self.resolver.ancestor_identity(&implied)).or_insert(base);
        }
        let is_own = matches!(ancestor, Ancestor::Class(_));
        let base = Base { label: ancestor.label(), is_own, is_public: self.is_public_class(ancestor) };
        class.ancestors.insert(self.resolver.ancestor_identity(ancestor), base);
    }

    pub(super) fn outside_class(&self, ancestor: &Ancestor<'a>) -> OutsideClass {
        OutsideClass {
            identity: self.resolver.ancestor_identity(ancestor),
            label: IgnoreEq(ancestor.label()),
        }
    }

    /// Whether the `__call__` of its metaclass only raises.
    fn refuses_calls(&self, mro: &[Ancestor<'a>]) -> bool {
        let metaclass = mro.iter().find_map(|ancestor| {
            let Ancestor::Class(owner) = ancestor else { return None };
            let (_, term) = owner.class()?.0.keywords.iter().find(|(key, _)| key == "metaclass")?;
            Some(self.resolver.class_of(term, owner.point))
        });
        let call = metaclass.flatten().and_then(|metaclass| self.resolver.member(metaclass, "__call__"));
        call.is_some_and(|call| matches!(&call.binding.bound, Bound::Function(call) if call.only_raises))
    }

    pub(super) fn public_member(&self, name: &str, member: Found<'a>) -> Option<Arc<Object>> {
        if matches!(member.binding.bound, Bound::Import { .. } | Bound::From { .. } | Bound::Generated { .. })
        {
            return None;
        }
        if self.context.settings.public.globs().is_some_and(|globs| globs.may_name_private_member(name)) {
            return self.member_object(member);
        }
        let is_switched_off =
            name.starts_with("__") && member.binding.value() == Some(&Term::Literal(Value::None));
        if !special::may_be_public(name) || is_switched_off {
            return None;
        }
        let mut object = self.member_object(member)?;
        if object.name.is_empty() {
            Arc::make_mut(&mut object).name = name.to_owned();
        }
        special::as_public(name, object)
    }

    /// The public members that no statement of a class's body names: patches, the last first, and those of a loop.
    fn added_members(&self, class: Found<'a>) -> Vec<(String, Arc<Object>)> {
        let patched = self.resolver.patched_members(class).into_iter().rev();
        let mut members: Vec<_> = patched
            .filter_map(|(name, value)| Some((name.clone(), self.public_member(&name, value)?)))
            .collect();
        let Some((body, end)) = class.class() else { return members };
        for found in body.scope.positions(WILDCARD).iter().map(|&at| end.found(at)) {
            let Bound::Generated { names, .. } = &found.binding.bound else { continue };
            let names = NameList::new(self.resolver.evaluate(names, found.point), &found.binding.site).names;
            for name in names.into_iter().filter(|name| special::may_be_public(name)) {
                let object = Arc::new(attribute(&name, Callable::Maybe, found.binding.site.0.clone()));
                members.extend(special::as_public(&name, object).map(|object| (name, object)));
            }
        }
        members
    }

    /// Whether a statement of a class's body binds names that cannot be worked out.
    fn has_unknown_names(&self, class: Found<'a>) -> bool {
        let Some((body, end)) = class.class() else { return false };
        body.scope.positions(WILDCARD).iter().map(|&at| end.found(at)).any(|found| {
            let Bound::Generated { names, .. } = &found.binding.bound else { return true };
            NameList::new(self.resolver.evaluate(names, found.point), &found.binding.site).uncertain.is_some()
        })
    }

    /// Whether callers can name it, so that it matters whether a class derives from it.
    pub(super) fn is_public_class(&self, ancestor: &Ancestor<'a>) -> bool {
        let name = ancestor.name();
        let Ancestor::Class(found) = ancestor else {
            return crate::config::layout::is_identifier(name) && !name.starts_with('_');
        };
        let home = &*found.point.file.location().module;
        let exports = |module: &'a Module<'a>| match self.resolver.dunder_all(module) {
            Some(listed) => listed.set.contains(name),
            None => {
                module.profile.exports == Exports::Implicit
                    && !self.resolver.attribute(module, name).is_empty()
            }
        };
        !name.starts_with('_')
            && with_owners(home)
                .filter_map(|module| self.resolver.module(module))
                .filter(|module| module.is_public())
                .any(exports)
    }

    fn enum_values(&self, owner: Found<'a>, mro: &[Ancestor<'a>]) -> BTreeMap<&'a str, Value> {
        let Some((body, end)) = owner.class() else { return BTreeMap::new() };
        let derives_from = |ends: &str| {
            mro.iter().any(|ancestor| ancestor.is_enum_base() && ancestor.name().ends_with(ends))
        };
        let is_named =
            derives_from("StrEnum") || self.resolver.member(owner, "_generate_next_value_").is_some();
        let (mut values, mut highest) = (BTreeMap::new(), 0.0_f64);
        for member in (0..body.scope.bindings.len()).map(|at| end.found(at)) {
            let name = member.binding.name.as_str();
            let value = match member.binding.value().filter(|_| !name.starts_with('_')) {
                None => continue,
                Some(Term::Name(alias)) if let Some(value) = values.get(alias.as_str()) => {
                    Value::clone(value)
                }
                Some(call @ Term::Call { .. }) if call.last_name() == Some("auto") => {
                    if is_named {
                        Value::Text(name.to_lowercase())
                    } else if derives_from("Flag") && highest > 0.0 {
                        Value::Number((highest.log2().floor() + 1.0).exp2())
                    } else {
                        Value::Number(highest + 1.0)
                    }
                }
                Some(term) => self.resolver.evaluate(term, member.point),
            };
            if let Value::Number(number) = value {
                highest = highest.max(number);
            }
            values.insert(name, value);
        }
        values
    }

    /// The first class that has `__hash__` or `__eq__` decides, and `__eq__` alone takes hashing away.
    fn hashable(&self, mro: &[Ancestor<'a>]) -> Option<bool> {
        for ancestor in mro {
            let Ancestor::Class(owner) = ancestor else {
                if ancestor.may_have_members() {
                    return None;
                }
                continue;
            };
            if let Some(hash) = self.run_time_member(*owner, "__hash__") {
                return Some(hash.binding.value() != Some(&Term::Literal(Value::None)));
            }
            match self.hashing(*owner) {
                _ if owner.point.file.location().is_stub => return None,
                Hashing::Unknown => return None,
                Hashing::Decided(hashable) => return Some(hashable),
                Hashing::Untouched if self.run_time_member(*owner, "__eq__").is_some() => return Some(false),
                Hashing::Untouched => {}
            }
        }
        Some(true)
    }

    /// A class's own member, unless only type checkers see it.
    pub(super) fn run_time_member(&self, class: Found<'a>, name: &str) -> Option<Found<'a>> {
        self.resolver.own_member(class, name).filter(|found| found.binding.reach != Reach::Never)
    }
}
