//! Classes as their users see them: members, inherited ones included, and the constructor.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Describer;
use super::decorators::KnownDecorator;
use super::records::Hashing;
use crate::surface::api::{
    Base, Callable, Calls, Class, Kind, Member, Object, Origin, OutsideClass, Storage, with_owners,
};
use crate::surface::python::modules::Module;
use crate::surface::python::profile::Exports;
use crate::surface::python::resolve::{Ancestor, Found};
use crate::surface::python::summary::{Bound, Reach, Term, WILDCARD, fold};
use crate::surface::python::syntax::says_deprecated;
use crate::surface::{self, IgnoreEq, Param, Signature, Value};

/// The special methods that callers rely on through syntax, and that `object` does not supply.
const PROTOCOLS: &str = "call enter exit aenter aexit await iter next aiter anext len getitem setitem delitem contains reversed \
    index int float complex bytes fspath neg pos abs invert round lt le gt ge add sub mul matmul truediv floordiv mod pow and or xor \
    lshift rshift radd rsub rmul rmatmul rtruediv rfloordiv rmod rpow rand ror rxor rlshift rrshift";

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
                !body.scope.positions("__getattr__").is_empty() || !body.scope.positions(WILDCARD).is_empty();
            let enum_values = if is_enum && self.resolver.is_enum(*owner) {
                self.enum_values(*owner, &mro)
            } else {
                BTreeMap::new()
            };
            for name in body.scope.bindings.iter().map(|binding| binding.name.as_str()) {
                if hidden.contains(name) {
                    continue;
                }
                let Some(member) = self.resolver.own_member(*owner, name) else { continue };
                hidden.insert(name);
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
                    None => self.in_every_branch(&mro[depth..], name, |member| self.public_member(member)),
                };
                if let Some(object) = object {
                    class.members.insert(name.to_owned(), Member { object, inherited: depth > 0 });
                }
            }
        }
        if !enforces_abstract {
            class.abstract_methods.clear();
        }
        add_instance_attributes(&mut class, if self.resolver.may_inherit(0) { &mro } else { &[] });
        class.hashable = self.hashable(&mro);
        class.identity = self.resolver.ancestor_identity(&Ancestor::Class(found));
        self.apply_options(&mut class, found);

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
        for implied in ancestor.standard_ancestors() {
            let base = Base { label: implied.label(), is_own: false, is_public: false };
            class.ancestors.entry(self.resolver.ancestor_identity(&implied)).or_insert(base);
        }
        let is_own = matches!(ancestor, Ancestor::Class(_));
        let base = Base { label: ancestor.label(), is_own, is_public: self.is_public_class(ancestor) };
        class.ancestors.insert(self.resolver.ancestor_identity(ancestor), base);
    }

    fn outside_class(&self, ancestor: &Ancestor<'a>) -> OutsideClass {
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

    fn public_member(&self, member: Found<'a>) -> Option<Arc<Object>> {
        let name = member.binding.name.as_str();
        if matches!(member.binding.bound, Bound::Import { .. } | Bound::From { .. } | Bound::Generated { .. })
        {
            return None;
        }
        let globs = self.context.settings.public.globs();
        if !name.starts_with('_') || globs.is_some_and(|globs| globs.may_name_private_member(name)) {
            return self.member_object(member);
        }
        let protocol = name
            .strip_prefix("__")?
            .strip_suffix("__")
            .filter(|word| PROTOCOLS.split(' ').any(|known| known == *word))?;
        let mut method = self.member_object(member)?;
        // Syntax passes these by position, so their names are free to change.
        if protocol != "call" {
            let params =
                Arc::make_mut(&mut method).signature.iter_mut().flat_map(|signature| &mut signature.params);
            params
                .filter(|param| param.kind.by_position())
                .for_each(|param| param.kind = surface::Kind::PositionalOnly);
        }
        Some(method)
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

    /// Gives a class the signature of the first `__init__` in its mro, written or generated, or else of `__new__`.
    fn construct(&self, object: &mut Object, mro: &[Ancestor<'a>]) {
        if mro.iter().any(Ancestor::is_enum_base) {
            return;
        }
        let sight_ends = mro
            .iter()
            .position(|ancestor| matches!(ancestor, Ancestor::Outside(_)) && !ancestor.is_empty_base());
        for method in ["__init__", "__new__"] {
            for (depth, ancestor) in mro[..sight_ends.unwrap_or(mro.len())].iter().enumerate() {
                let Ancestor::Class(owner) = ancestor else { continue };
                if let Some(written) =
                    self.run_time_member(*owner, method).and_then(|found| self.member_object(found))
                {
                    object.signature = written.signature.clone();
                    object.calls = written.calls;
                    object.constructor = Some(written.site.clone());
                    object.overloads = written.overloads.clone();
                    object.origin = written
                        .origin
                        .clone()
                        .or_else(|| written.signature.is_none().then_some(Origin::ComputedMethod(method)));
                    object.deprecated = written.deprecated && depth == 0;
                    return;
                }
                if let Some(generated) =
                    self.generated_constructor(&mro[depth..]).filter(|_| method == "__init__")
                {
                    object.signature = Some(generated);
                    return;
                }
            }
        }
        match sight_ends.map(|at| &mro[at]) {
            None => object.signature = Some(Signature::default()),
            Some(base) if base.is_builtin_exception() => {
                object.signature = Some(Signature {
                    params: vec![Param::new("args", surface::Kind::VarPositional, object.site.clone())],
                });
            }
            Some(base) => object.origin = Some(Origin::ConstructorOf(self.outside_class(base))),
        }
    }

    /// A class's own member, unless only type checkers see it.
    fn run_time_member(&self, class: Found<'a>, name: &str) -> Option<Found<'a>> {
        self.resolver.own_member(class, name).filter(|found| found.binding.reach != Reach::Never)
    }
}

fn add_instance_attributes(class: &mut Class, mro: &[Ancestor<'_>]) {
    for (depth, ancestor) in mro.iter().enumerate() {
        let Ancestor::Class(owner) = ancestor else { continue };
        let Some((body, _)) = owner.class() else { continue };
        let slots = body
            .scope
            .named("__slots__")
            .filter_map(|slots| slots.value())
            .map(fold::alone)
            .flat_map(Value::into_items);
        class.late_attributes.extend(slots.filter_map(|slot| slot.as_text().map(str::to_owned)));
        for (name, attribute) in &body.attributes {
            match attribute.site.as_ref().filter(|_| owner.point.file.profile.has_instance_attributes) {
                Some(site) if !class.members.contains_key(name) => {
                    let kind = Kind::Attribute { storage: Storage::Instance, callable: Callable::Maybe };
                    let gives_instances_of = attribute.classes.iter().cloned().collect();
                    let object =
                        Arc::new(Object { gives_instances_of, ..Object::new(name, kind, site.0.clone()) });
                    class.members.insert(name.clone(), Member { object, inherited: depth > 0 });
                }
                _ => _ = class.late_attributes.insert(name.clone()),
            }
        }
    }
}
