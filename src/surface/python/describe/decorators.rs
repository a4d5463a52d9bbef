//! The decorators whose effect is known. Any other leaves a signature alone.
//!
//! One of the standard library or of attrs is known by its qualified name. One of the package's own is known by what
//! it is made of, where that can be seen. Only for another package's does the name decide, and a name never hides a
//! parameter.

use super::Describer;
use crate::surface::api::{last_part, parent, root};
use crate::surface::python::resolve::{Ancestor, Found, Point, Target};
use crate::surface::python::summary::{Bound, Function, Term};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum KnownDecorator {
    Property,
    /// Only its name says so, which is not enough if the function has parameters.
    PropertyByName,
    /// Its value is stored in the instance, so it can be assigned.
    CachedProperty,
    StaticMethod,
    ClassMethod,
    Deprecated,
    ContextManager,
    /// `click.command`: the parameters are filled in from the command line, not by callers.
    Command,
    Dataclass,
    Attrs,
    FrozenAttrs,
    /// It changes nothing that a caller sees.
    Harmless,
}

impl KnownDecorator {
    pub fn is_property(self) -> bool {
        matches!(self, Self::Property | Self::PropertyByName | Self::CachedProperty)
    }
}

use KnownDecorator::{
    Attrs, CachedProperty, ClassMethod, Command, ContextManager, Dataclass, Deprecated, FrozenAttrs,
    Harmless, Property, PropertyByName, StaticMethod,
};

/// Each with the packages that have it under this name.
const QUALIFIED: [(&[&str], &str, KnownDecorator); 19] = [
    (&["builtins", "enum"], "property", Property),
    (&["abc"], "abstractproperty", Property),
    (&["types"], "DynamicClassAttribute", Property),
    (&["builtins"], "staticmethod", StaticMethod),
    (&["abc"], "abstractstaticmethod", StaticMethod),
    (&["builtins"], "classmethod", ClassMethod),
    (&["abc"], "abstractclassmethod", ClassMethod),
    (&["click"], "command", Command),
    (&["click"], "group", Command),
    (&["attr", "attrs"], "define", Attrs),
    (&["attr", "attrs"], "mutable", Attrs),
    (&["attr"], "s", Attrs),
    (&["attr"], "attrs", Attrs),
    (&["attr", "attrs"], "frozen", FrozenAttrs),
    (&["typing", "typing_extensions"], "final", Harmless),
    (&["typing", "typing_extensions"], "runtime_checkable", Harmless),
    (&["functools"], "total_ordering", Harmless),
    (&["functools"], "cached_property", CachedProperty),
    (&["dataclasses"], "dataclass", Dataclass),
];

/// What libraries call their own cached properties, in lower case and without underscores.
const CACHED_PROPERTIES: [&str; 5] =
    ["cachedproperty", "cachereadonly", "lazyproperty", "memoizedproperty", "reify"];

impl<'a> Describer<'a> {
    /// What `@decorator` or `@decorator(...)` is.
    pub(super) fn known_decorator(&self, decorator: &Term, point: Point<'a>) -> Option<KnownDecorator> {
        match self.resolver.resolve(decorator.callee(), point).into_iter().next() {
            Some(Target::Outside(dotted, _) | Target::Unseen(dotted, _)) => of_another_package(&dotted),
            Some(Target::Binding(found)) => self.own_decorator(found),
            _ => of_another_package(decorator.last_name()?),
        }
    }

    fn own_decorator(&self, found: Found<'a>) -> Option<KnownDecorator> {
        let name = found.binding.name.as_str();
        let property = if is_cached_property(name) { CachedProperty } else { Property };
        match &found.binding.bound {
            Bound::Function(function) if makes_property(function) => Some(property),
            Bound::Class(_) => {
                let is_standard = |ancestor: &Ancestor<'_>| match ancestor {
                    Ancestor::Outside(dotted) => qualified(dotted),
                    _ => None,
                };
                let is_descriptor = self.resolver.member(found, "__get__").is_some()
                    && !name.to_lowercase().contains("method");
                match self.resolver.mro(found).iter().find_map(is_standard) {
                    Some(Property) => Some(property),
                    Some(inherited) => Some(inherited),
                    None if is_descriptor && self.resolver.member(found, "__call__").is_none() => {
                        Some(if is_cached_property(name) { CachedProperty } else { PropertyByName })
                    }
                    None => of_another_package(name),
                }
            }
            // It may return what another of the package's functions makes.
            Bound::Function(function) if !function.returns_its_argument => of_another_package(name),
            Bound::Function(_) => by_name(name),
            _ if let Some(call) =
                found.binding.value().filter(|value| value.last_name() == Some("partial")) =>
            {
                let wrapped = call.args().first()?;
                self.resolver.through(found, || self.known_decorator(wrapped, found.point)).flatten()
            }
            _ => of_another_package(name),
        }
    }
}

fn qualified(dotted: &str) -> Option<KnownDecorator> {
    // A vendored copy, as `pkg._vendor.attr`, counts too.
    let is_in = |package: &str| parent(dotted).split('.').any(|part| part == package);
    // A name that nothing binds is looked for among the builtins. It may have come from anywhere.
    let has_it =
        |packages: &[&str]| packages.iter().any(|package| is_in(package)) || root(dotted) == "builtins";
    let known = QUALIFIED.iter().find(|(packages, name, _)| *name == last_part(dotted) && has_it(packages));
    known.map(|(.., decorator)| *decorator)
}

fn of_another_package(dotted: &str) -> Option<KnownDecorator> {
    let name = last_part(dotted);
    match qualified(dotted) {
        None if is_cached_property(name) => Some(CachedProperty),
        None if is_property(name) => Some(PropertyByName),
        known => known.or_else(|| by_name(name)),
    }
}

/// The conventions that hold across packages.
fn by_name(name: &str) -> Option<KnownDecorator> {
    let name = name.trim_start_matches('_').to_lowercase();
    // `deprecated_since` says so, `silence_deprecation_warnings` does not, and `deprecate_kwarg` says it of an argument.
    let is_about_an_argument =
        ["arg", "param", "keyword", "posit", "alias", "dict"].iter().any(|part| name.contains(part));
    if (name.starts_with("deprecate") || name == "mark_deprecated") && !is_about_an_argument {
        return Some(Deprecated);
    }
    if name.ends_with("contextmanager") {
        return Some(ContextManager);
    }
    match name.as_str() {
        "dataclass" => Some(Dataclass),
        "define" | "mutable" | "attrs" => Some(Attrs),
        "frozen" => Some(FrozenAttrs),
        _ => None,
    }
}

fn makes_property(function: &Function) -> bool {
    function.makes_property
        || function.returned.as_deref().is_some_and(|inner| inner.has_decorator(&["property"]))
}

fn is_property(name: &str) -> bool {
    name.to_lowercase().ends_with("property")
}

fn is_cached_property(name: &str) -> bool {
    let name = name.to_lowercase().replace('_', "");
    CACHED_PROPERTIES.iter().any(|known| name.ends_with(known))
}
