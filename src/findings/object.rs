//! What changed in one function, class or attribute that exists on both sides.

use super::api::PublicClasses;
use super::bindings;
use super::catalogue::{Rule, api};
use super::difference::{Difference, Usage};
use super::overloads::is_out_of_sight;
use super::parameters::{self, Changes};
use super::signature::{self, Call, Convention, Event, ParamChange};
use super::{Fingerprint, Place, Side, passing, results};
use crate::surface::api::{Callable, Calls, Class, Kind, Object, Origin, Receiver, root};
use crate::surface::{Param, Signature, Type, Value};

pub(super) struct Pair<'a> {
    pub old: &'a Object,
    pub new: &'a Object,
    /// The first part of its public name.
    pub package: &'a str,
    pub convention: Convention,
    pub public_classes: &'a PublicClasses<'a>,
}

impl Pair<'_> {
    pub fn differences(&self) -> Vec<Difference> {
        let (old, new) = (self.old, self.new);
        if matches!(old.kind, Kind::Unreadable) || matches!(new.kind, Kind::Unreadable) {
            return Vec::new();
        }
        if old.calls == Calls::ComeFromCommandLine && new.calls == Calls::ComeFromCommandLine {
            return self.descriptions();
        }
        if let Some(difference) = self.kinds() {
            return vec![difference];
        }
        let mut found = self.calls();
        found.extend(results::change(old, new).map(|(rule, message)| self.difference(rule, message)));
        if let (Some(old), Some(new)) = (old.class(), new.class()) {
            found.extend(self.ancestry(old, new));
            found.extend(self.sizes(old, new));
            if (old.hashable, new.hashable) == (Some(true), Some(false)) {
                let difference = self.difference(api::HASH_REMOVED, "its instances can no longer be hashed");
                found.push(difference.used_with("(...).__hash__()"));
            }
        }
        let setter = |kind: &Kind| matches!(kind, Kind::Property { settable: true } | Kind::Attribute { .. });
        if setter(&old.kind) && matches!(new.kind, Kind::Property { settable: false }) {
            found.push(
                self.difference(api::SETTER_REMOVED, "it can no longer be assigned").used_with(" = ..."),
            );
        }
        if let (Kind::EnumMember(before), Kind::EnumMember(after)) = (&old.kind, &new.kind)
            && before != after
        {
            let difference = self.difference(
                api::ENUM_VALUE_CHANGED,
                format!("its value was `{before}` and is now `{after}`"),
            );
            found.push(difference.used_with(format!(".value == {before}")));
        }
        found.extend(
            (new.deprecated && !old.deprecated)
                .then(|| self.difference(api::DEPRECATED, "it is now deprecated")),
        );
        found.extend(self.descriptions());
        found
    }

    pub(super) fn difference(&self, rule: Rule, message: impl Into<String>) -> Difference {
        Difference::new(rule, message, Some(self.old), Some(self.new), &self.new.site)
    }

    /// The one difference that leaves nothing else to compare.
    fn kinds(&self) -> Option<Difference> {
        use Kind::{Attribute, Class, EnumMember, Function, Method, Module, Namespace, Property, Unknown};
        let (old, new) = (self.old, self.new);
        let unverified = || {
            Some(self.difference(
                api::SIGNATURE_UNVERIFIED,
                "it comes from somewhere else now, and what it accepts cannot be compared",
            ))
        };
        match (&old.kind, &new.kind) {
            // Its members were public, and now nothing shows which it has.
            (Attribute { .. }, Attribute { .. } | Unknown)
                if new.instance_of.is_none()
                    && old.private_class().is_some_and(|class| !class.members().is_empty()) =>
            {
                let message =
                    "what it is an instance of can no longer be seen, so its members cannot be compared";
                Some(self.difference(api::SIGNATURE_UNVERIFIED, message))
            }
            (Method(_), Property { .. }) if old.hides_a_property => None,
            (Unknown, Unknown) if old.origin == new.origin => None,
            // A constant may get its value from anywhere.
            (Unknown, Attribute { callable: Callable::Maybe, .. }) => None,
            (Attribute { .. }, Unknown)
                if matches!(new.origin, Some(Origin::Computed { .. } | Origin::Generated(_))) =>
            {
                None
            }
            (Unknown, _)
            | (_, Unknown)
            | (
                Function | Method(_) | Class(_) | Module | Namespace(_),
                Attribute { callable: Callable::Maybe, .. },
            ) => unverified(),
            (Attribute { callable: Callable::Maybe, .. }, Function | Method(_)) => unverified(),
            (Method(Receiver::Static | Receiver::Class), Method(Receiver::Instance)) => {
                Some(self.difference(
                    api::KIND_CHANGED,
                    "it can no longer be called on the class, only on an instance",
                ))
            }
            (Function, Function | Class(_))
            | (Function | Method(_), Function | Method(_))
            | (Class(_), Class(_))
            | (Module | Namespace(_), Module | Namespace(_))
            | (Attribute { .. } | Property { .. }, Attribute { .. } | Property { .. })
            | (Attribute { .. }, EnumMember(_))
            | (Attribute { callable: Callable::Maybe, .. }, Class(_) | Module | Namespace(_))
            | (EnumMember(_), EnumMember(_)) => None,
            (before, after) => Some(self.difference(
                api::KIND_CHANGED,
                format!("this {} is now {}", before.name(), with_article(after.name())),
            )),
        }
    }

    /// The differences in how it is called.
    fn calls(&self) -> Vec<Difference> {
        let (old, new) = (self.old, self.new);
        let is_called =
            |object: &Object| matches!(object.kind, Kind::Function | Kind::Method(_) | Kind::Class(_));
        let had_callers = match old.calls {
            Calls::Work | Calls::MayWork => true,
            // Where both only raise, it is a hook that subclasses override.
            Calls::OnlyRaise => new.calls == Calls::OnlyRaise,
            Calls::AreRefused | Calls::ComeFromCommandLine => false,
        };
        let had_a_value =
            matches!(old.kind, Kind::Property { .. } | Kind::Attribute { .. }) && old.calls == Calls::Work;
        if had_a_value && matches!(new.kind, Kind::Property { .. }) && new.calls == Calls::OnlyRaise {
            return vec![self.difference(api::NOW_RAISES, "reading it now raises")];
        }
        if !is_called(old) || !is_called(new) || !had_callers {
            return Vec::new();
        }
        // Later changes to its parameters would be excused.
        if old.calls == Calls::Work && matches!(new.calls, Calls::OnlyRaise | Calls::AreRefused) {
            return vec![self.difference(api::NOW_RAISES, "every call now raises")];
        }
        let mut found = Vec::new();
        if use_of_result(old) != use_of_result(new) && old.is_async != new.is_async {
            let difference = self.difference(
                api::ASYNC_CHANGED,
                if new.is_async { "it must now be awaited" } else { "it can no longer be awaited" },
            );
            found.push(difference);
        }
        match (&old.signature, &new.signature) {
            _ if self.has_bound_forms() => found.extend(self.bound_forms()),
            (Some(_), Some(_)) if old.origin == new.origin => found.extend(self.parameters()),
            (None, None) if old.origin == new.origin && old.overloads.is_empty() => {
                if old.accepted.is_some() && new.accepted.is_some() {
                    found.extend(self.parameters());
                }
            }
            _ if old.origin == new.origin && self.keeps_every_form() => {}
            _ => {
                let difference = self.difference(
                    api::SIGNATURE_UNVERIFIED,
                    "what it accepts has changed, and cannot be worked out from source",
                );
                found.push(Difference { content: overloads(new), ..difference });
            }
        }
        found
    }

    fn parameters(&self) -> Vec<Difference> {
        let (old, new) = (self.old, self.new);
        if old.signature == new.signature && old.accepted == new.accepted {
            return Vec::new();
        }
        let only_types_count =
            old.annotations_only || new.annotations_only || passing::takes_the_same_operands(old, new);
        let mut found = Vec::new();
        for Changes { signatures, changes } in parameters::compare(old, new, self.convention) {
            let changes =
                changes.into_iter().filter(|change| !only_types_count || change.event == Event::Retyped);
            found.extend(changes.map(|change| self.of_param(change, signatures.each_ref())));
        }
        found
    }

    /// How many type arguments a generic takes, and how many items a named tuple has.
    fn sizes(&self, old: &Class, new: &Class) -> Vec<Difference> {
        let mut found = Vec::new();
        if let (Some(before), Some(after)) = (&old.type_arguments, &new.type_arguments)
            && let Some(count) = before.clone().find(|count| *count > 0 && !after.contains(count))
        {
            let message = match (*after.start(), *after.end()) {
                (_, 0) => "it is no longer generic".to_owned(),
                (least, most) => format!(
                    "it took {count} type {} and now takes {}",
                    if count == 1 { "argument" } else { "arguments" },
                    count.clamp(least, most)
                ),
            };
            found.push(
                self.difference(api::GENERIC_CHANGED, message)
                    .used_with(format!("[{}]", vec!["int"; count].join(", "))),
            );
        }
        // One that shrinks loses a field, which has a finding of its own.
        if let (Some(before @ 1..), Some(after)) = (old.tuple_length, new.tuple_length)
            && after > before
        {
            let difference = self.difference(
                api::TUPLE_GREW,
                format!("this named tuple has grown from {before} to {after} fields"),
            );
            found.push(Difference { usage: Some(Usage::Unpacked(before)), ..difference });
        }
        found
    }

    /// Where overloads are all there is to go by: whether each old form still has one that accepts its calls.
    fn keeps_every_form(&self) -> bool {
        fn forms(object: &Object) -> Vec<&Signature> {
            object
                .signature
                .as_ref()
                .map_or_else(|| object.overloads.iter().map(|(form, _)| form).collect(), |own| vec![own])
        }
        let accepts = |old, new| {
            !signature::compare(old, new, self.convention)
                .iter()
                .any(|change| change.breaks() && change.event != Event::DefaultChanged)
        };
        let (old, new) = (forms(self.old), forms(self.new));
        !old.is_empty() && old.iter().all(|old| new.iter().any(|new| accepts(old, new)))
    }

    pub(super) fn of_param(&self, mut change: ParamChange, signatures: [&Signature; 2]) -> Difference {
        // Two names in the package's own native part may be one value, as when an enum's member is renamed.
        let is_native = |param: Option<&Param>| {
            let value = param.and_then(|param| Some(&param.default.as_ref()?.value));
            matches!(value, Some(Value::Unknown(dotted)) if root(dotted) == self.package)
        };
        if change.event == Event::DefaultChanged
            && is_native(change.old.as_ref())
            && is_native(change.new.as_ref())
        {
            change.event = Event::DefaultUnknown;
        }
        let has_keys =
            [self.old, self.new].iter().all(|object| object.class().is_some_and(Class::is_typed_dict));
        let rule = match change.event {
            _ if change.breaks() && parameters::is_guessed(&change, [self.old, self.new]) => {
                api::PARAM_UNVERIFIED
            }
            Event::Removed | Event::Renamed if has_keys => api::KEY_UNVERIFIED,
            Event::AddedRequired | Event::MadeRequired if has_keys => api::KEY_REQUIRED,
            Event::Removed => api::PARAM_REMOVED,
            Event::Absorbed(_) | Event::DefaultUnknown => api::PARAM_UNVERIFIED,
            Event::Renamed => api::PARAM_RENAMED,
            Event::Moved(_) => api::PARAM_MOVED,
            Event::Added => api::PARAM_ADDED,
            Event::AddedRequired => api::PARAM_ADDED_REQUIRED,
            Event::MadeRequired => api::PARAM_MADE_REQUIRED,
            Event::Narrowed => api::PARAM_NARROWED,
            Event::MadeOptional | Event::Widened | Event::AliasAdded(_) => api::PARAM_WIDENED,
            Event::AliasRemoved(_) => api::ALIAS_REMOVED,
            Event::DefaultChanged => api::DEFAULT_CHANGED,
            Event::DefaultMadeNone => api::DEFAULT_MADE_NONE,
            Event::Retyped if bindings::is_restricted(&change) => api::PARAM_RESTRICTED,
            Event::Retyped => api::PARAM_RETYPED,
        };
        let site = change
            .new
            .as_ref()
            .map(|param| &*param.site)
            .or(self.new.constructor.as_ref())
            .unwrap_or(&self.new.site);
        let mut difference = Difference::new(rule, change.message(), Some(self.old), Some(self.new), site);
        // All the functions that pass a lost keyword on share one finding, where it was written.
        let is_hidden =
            |param: &&Param| self.old.signature.as_ref().is_none_or(|own| own.get(&param.name).is_none());
        if let (Some(lost), None) = (change.old.as_ref().filter(is_hidden), &change.new) {
            difference.place = Place::at(&lost.site, Side::Base);
        }
        if difference.usage.is_none() {
            return Difference { parameter: Some(change), ..difference };
        }
        let call = Call::broken_by(&change, signatures);
        let (arguments, witness_may_run) = (call.to_string(), call.fits(signatures[1]));
        Difference { parameter: Some(change), witness_may_run, ..difference.used_with(arguments) }
    }

    fn ancestry(&self, old: &Class, new: &Class) -> Vec<Difference> {
        let unseen = new.unknown_bases.iter().find(|base| !old.unknown_bases.contains(base));
        let lost = self.public_classes.lost(old, new).into_iter().map(|(identity, base)| {
            let names = self.public_classes.names(identity);
            let public = names.iter().min_by_key(|name| name.len()).unwrap_or(&base.label);
            let has_namesake = new.ancestors.values().any(|kept| kept.label == base.label);
            let shown = if has_namesake { identity.replace(':', ".") } else { base.label.clone() };
            let difference = match unseen {
                Some(unseen) => {
                    let message = format!("it derives from `{shown}` only if `{}` does", *unseen.label);
                    self.difference(api::SIGNATURE_UNVERIFIED, message)
                }
                None => self
                    .difference(api::BASE_REMOVED, format!("it no longer derives from `{shown}`"))
                    .used_with(format!(".__mro__.index({public})")),
            };
            Difference { lost_base: names.to_vec(), ..difference }
        });
        let added =
            new.abstract_methods.iter().filter(|(name, _)| !old.abstract_methods.contains_key(*name)).map(
                |(name, site)| {
                    Difference::new(
                        api::ABSTRACT_ADDED,
                        format!("subclasses must now implement `{name}`"),
                        Some(self.old),
                        Some(self.new),
                        site,
                    )
                },
            );
        lost.chain(added).collect()
    }

    /// Annotations and docstrings.
    fn descriptions(&self) -> Vec<Difference> {
        let (old, new) = (self.old, self.new);
        let mut found = Vec::new();
        if old.returns != new.returns {
            let show = |ty: &Option<Type>| {
                ty.as_ref().map_or_else(|| "unannotated".to_owned(), |ty| format!("`{}`", ty.canonical))
            };
            let what = if matches!(new.kind, Kind::Function | Kind::Method(_)) { "its result" } else { "it" };
            found.push(self.difference(
                api::RETURN_RETYPED,
                format!("{what} was {} and is now {}", show(&old.returns), show(&new.returns)),
            ));
        }
        if old.overloads != new.overloads && !is_out_of_sight(old) && !is_out_of_sight(new) {
            let message = match (old.overloads.len(), new.overloads.len()) {
                (before, after) if before == after => "its overloads changed".to_owned(),
                (before, after) => format!("it had {before} overloads and now has {after}"),
            };
            found.push(Difference {
                content: overloads(new),
                ..self.difference(api::OVERLOADS_CHANGED, message)
            });
        }
        if old.doc != new.doc {
            let content =
                Fingerprint::of(new.doc.iter().flat_map(|doc| doc.text().split_whitespace())).to_string();
            found.push(Difference {
                content,
                written: [None, None],
                by_value: [None, None],
                ..self.difference(api::DOCS_CHANGED, "its docstring changed")
            });
        }
        found
    }
}

#[derive(PartialEq)]
enum ResultUse {
    Plain,
    Await,
    AsyncFor,
}

/// A plain `def` can return what an `async def` would.
fn use_of_result(object: &Object) -> ResultUse {
    if object.is_async {
        return if object.is_generator() { ResultUse::AsyncFor } else { ResultUse::Await };
    }
    let annotation = object.returns.as_ref().map_or("", |ty| &ty.canonical);
    // In `Awaitable[int] | int`, the first bracket does not close at the end.
    let is_one_type = annotation.ends_with(']') && !annotation.contains("] | ");
    match annotation.split_once('[').filter(|_| is_one_type) {
        Some(("Awaitable" | "Coroutine", _)) => ResultUse::Await,
        Some(("AsyncIterator" | "AsyncIterable" | "AsyncGenerator", _)) => ResultUse::AsyncFor,
        _ => ResultUse::Plain,
    }
}

pub(super) fn overloads(object: &Object) -> String {
    let types = |form: &Signature| {
        form.render(|param| param.ty.as_ref().map(|ty| ty.canonical.clone()).unwrap_or_default())
    };
    let one = |(form, returns): &(Signature, Option<Type>)| {
        format!("{form}{}{}", types(form), returns.as_ref().map_or("", |ty| &ty.canonical))
    };
    object.overloads.iter().map(one).collect()
}

fn with_article(noun: &str) -> String {
    format!("{} {noun}", if noun.starts_with(['a', 'e', 'u']) { "an" } else { "a" })
}
