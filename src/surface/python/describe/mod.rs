//! Turning what a name resolves to into an object of the API.

mod accepted;
mod assembled;
mod classes;
mod commands;
mod constructors;
mod decorators;
mod functional;
mod functions;
mod generics;
mod handed_out;
mod instances;
mod listing;
mod members;
mod namespaces;
mod records;
mod shims;
mod special;
mod tensor;

use std::cell::RefCell;
use std::sync::Arc;

use rustc_hash::FxHashSet;

pub use listing::Names;

use super::modules::{Module, ModuleId, is_private};
use super::profile::Context;
use super::resolve::{Ancestor, BindingId, Branch, Found, Memo, Resolver, Target, gives_plain_values};
use super::summary::{Bound, Decorator, Term, fold};
use crate::surface::api::{
    Callable, Instance, Kind, Object, Origin, Storage, Variant, is_dunder, last_part, root,
};
use crate::surface::{Operator, Site, Value};
use crate::text::Span;

/// Describes the names of one revision.
pub struct Describer<'a> {
    pub resolver: Resolver<'a>,
    context: Context<'a>,
    objects: Memo<BindingId, Arc<Object>>,
    members: Memo<BindingId, Option<Arc<Object>>>,
    namespaces: Memo<ModuleId, Arc<Object>>,
    /// By top package, the functions that it registers as commands.
    registered: Memo<ModuleId, Arc<FxHashSet<BindingId>>>,
    /// The private classes that objects hand out.
    undescribed: RefCell<Vec<Found<'a>>>,
}

impl<'a> Describer<'a> {
    pub fn new(resolver: Resolver<'a>, context: Context<'a>) -> Self {
        Self {
            resolver,
            context,
            objects: Memo::new(),
            members: Memo::new(),
            namespaces: Memo::new(),
            registered: Memo::new(),
            undescribed: RefCell::default(),
        }
    }

    /// `None` where there are no branches, so that the name does not exist.
    pub fn object(&self, name: &str, branches: Vec<Branch<'a>>) -> Option<Arc<Object>> {
        let first = branches.first()?.target.clone();
        let describe = |Branch { target, guard }| {
            // The package's own native part is taken to be what the definition to fall back on is.
            let is_native = matches!(target, Target::Outside(..) | Target::Unseen(..))
                && first.is_definition()
                && !self.resolver.is_foreign(&target);
            Variant { guard, object: self.named_object(name, if is_native { &first } else { &target }) }
        };
        Object::of_variants(branches.into_iter().map(describe).collect())
    }

    pub(super) fn named_object(&self, name: &str, target: &Target<'a>) -> Arc<Object> {
        let object = self.one_object(name, target);
        // `DEFAULT_BACKEND = Backend` is a setting, not another name for the class.
        if is_constant(name)
            && name.contains('_')
            && object.name != name
            && !matches!(object.kind, Kind::Attribute { .. } | Kind::Unreadable)
        {
            return Arc::new(attribute(name, Callable::Maybe, object.site.clone()));
        }
        object
    }

    fn one_object(&self, name: &str, target: &Target<'a>) -> Arc<Object> {
        let looped = |site: &Site| Arc::new(unknown(name, Origin::Itself, site.clone()));
        match target {
            // A private module that has a public name brings its exports along.
            Target::Module(module) if is_private(&module.name) => self.namespace(module),
            Target::Module(module) => Arc::new(plain_module(module)),
            Target::Binding(found) if matches!(found.binding.bound, Bound::Generated { .. }) => {
                Arc::new(self.binding(name, *found))
            }
            Target::Binding(found) => {
                let make = || self.objects.get(found.id(), || Arc::new(self.binding(name, *found)));
                self.resolver.through(*found, make).flatten().unwrap_or_else(|| looped(&found.binding.site))
            }
            Target::BoundMethod(found) => match self.member_object(*found) {
                Some(method) if matches!(method.kind, Kind::Method(_)) => {
                    Arc::new(Object { kind: Kind::Function, ..Object::clone(&method) })
                }
                _ => Arc::new(attribute(name, Callable::Maybe, found.binding.site.0.clone())),
            },
            Target::Outside(dotted, site) => self.native(dotted).unwrap_or_else(|| {
                // A module of its own package that is not there may never be built.
                let is_installed = self.resolver.module(root(dotted)).is_none();
                let is_value = matches!(root(dotted), "builtins" | "typing" | "typing_extensions" | "math")
                    || (is_constant(name) && is_installed)
                    || is_dunder(name)
                    || is_dunder(last_part(dotted));
                Arc::new(if is_value {
                    attribute(name, Callable::Maybe, site.clone())
                } else {
                    unknown(name, Origin::Outside(dotted.clone()), site.clone())
                })
            }),
            Target::Unseen(dotted, site) => self
                .native(dotted)
                .unwrap_or_else(|| Arc::new(unknown(name, Origin::Outside(dotted.clone()), site.clone()))),
            Target::Data(site) => Arc::new(attribute(name, Callable::Maybe, site.clone())),
            Target::Unreadable(site) => Arc::new(Object::new(name, Kind::Unreadable, site.clone())),
        }
    }

    fn binding(&self, name: &str, found: Found<'a>) -> Object {
        let site = found.binding.site.0.clone();
        match &found.binding.bound {
            Bound::Function(function) => self.function(function, found),
            Bound::Class(_) => self.class(found),
            Bound::Generated { value, .. } => unknown(name, Origin::Generated(fold::alone(value)), site),
            Bound::Assign { value: Some(value), annotation }
                if let Term::Call { callee, .. } = &value.term =>
            {
                let object = self.result_of(&value.term, callee, found);
                let is_attribute = matches!(object.kind, Kind::Attribute { .. });
                Object {
                    returns: if is_attribute { annotation.clone() } else { object.returns.clone() },
                    instance_of: self.instance(callee, found).filter(|_| object.signature.is_none()),
                    ..object
                }
            }
            other => {
                let is_data = found.binding.value().is_some_and(|value| {
                    matches!(
                        value,
                        Term::Literal(_) | Term::List(_) | Term::Operation(Operator::Dict | Operator::Set, _)
                    )
                });
                let is_placeholder = found.binding.value() == Some(&Term::Literal(Value::None));
                let returns =
                    if let Bound::Assign { annotation, .. } = other { annotation.clone() } else { None };
                Object {
                    returns,
                    ..attribute(
                        &found.binding.name,
                        if is_data && !is_placeholder { Callable::No } else { Callable::Maybe },
                        site,
                    )
                }
            }
        }
    }

    /// The class of a module's `name = callee(...)`. In a class body, such a call makes a field or a setting.
    fn instance(&self, callee: &Term, found: Found<'a>) -> Option<Instance> {
        let class = self.resolver.class_of(callee, found.point).filter(|_| found.point.class.is_none())?;
        Some(Instance {
            class: self.one_object(&class.binding.name, &Target::Binding(class)),
            is_class_public: self.is_public_class(&Ancestor::Class(class)),
        })
    }

    /// What `name = callee(...)` binds.
    fn result_of(&self, call: &Term, callee: &Term, found: Found<'a>) -> Object {
        let (name, site, point) = (found.binding.name.as_str(), found.binding.site.0.clone(), found.point);
        let maker = call.last_name().unwrap_or_default();
        if let Some(fields) = call.tuple_fields() {
            return self.named_tuple(call, fields, found);
        }
        if let ("Enum" | "IntEnum" | "StrEnum" | "Flag" | "IntFlag", [_, members]) = (maker, call.args()) {
            return self.enumeration(maker, members, found);
        }
        // `Name = decorate(Name)`, however many times over.
        let innermost = std::iter::successors(Some(call), |call| call.args().first()).last();
        if let Some(class) = innermost
            .filter(|own| own.dotted().as_deref() == Some(name))
            .and_then(|own| self.resolver.class_of(own, point))
        {
            return self.class(class);
        }
        // `cell[str](...)` makes a `cell`.
        let callee =
            if let Term::Operation(Operator::Index, generic) = callee { &generic[0] } else { callee };
        let made_by = self.resolver.resolve(callee, point).into_iter().next();
        let is_instance = match &made_by {
            Some(Target::Binding(class)) if class.class().is_some() => {
                self.resolver.member(*class, "__call__").is_none()
            }
            Some(Target::Outside(dotted, _) | Target::Unseen(dotted, _)) => {
                gives_plain_values(dotted) || last_part(dotted).starts_with(char::is_uppercase)
            }
            _ => false,
        };
        let factory = self.function_of(callee, point);
        // A function that is given to a call, and whose name the result takes or whose callee wraps, was decorated.
        let is_partial = matches!(maker, "partial" | "partialmethod");
        let wrapped = call
            .args()
            .first()
            .filter(|_| !is_instance || maker == "staticmethod")
            .map(|first| self.resolver.branches_of(first, point));
        let wrapped = wrapped
            .filter(|branches| branches.first().is_some_and(|first| first.target.is_definition()))
            .and_then(|branches| self.object("", branches));
        if let Some(wrapped) = wrapped.filter(|wrapped| matches!(wrapped.kind, Kind::Function) || is_partial)
        {
            let mut object = Object::clone(&wrapped);
            if is_partial {
                return self.partial(
                    Object { kind: Kind::Function, variants: Vec::new(), ..object },
                    call,
                    point,
                );
            }
            let takes_it_alone =
                call.args().len() == 1 || factory.is_some_and(|factory| factory.returned.is_some());
            if takes_it_alone && !is_constant(name) {
                self.decorate(
                    &mut object,
                    &Decorator { name: maker.to_owned(), term: callee.clone() },
                    point,
                );
                return object;
            }
        }
        let returns_data = |factory: &super::summary::Function| {
            factory.returned.is_none()
                && factory.returns.as_ref().is_some_and(|ty| {
                    !["Callable", "Any", "type"].iter().any(|word| ty.canonical.contains(word))
                })
        };
        if is_instance || is_constant(name) || is_dunder(name) || factory.is_some_and(returns_data) {
            return attribute(name, Callable::Maybe, site);
        }
        let made = factory.and_then(|factory| factory.returned.as_deref()).map(|made| {
            let params = made.params.iter().map(|param| match &param.default {
                Some(default) => format!("{}={}", param.name, fold::alone(&default.term)),
                None => param.bare().starred(),
            });
            params.collect()
        });
        unknown(
            name,
            Origin::Computed { call: self.resolver.evaluate(call, point), returned_params: made },
            site,
        )
    }
}

fn plain_module(module: &Module<'_>) -> Object {
    let folder = || Site { path: module.name.replace('.', "/").into(), span: Span::default() };
    Object::new(
        last_part(&module.name),
        Kind::Module,
        module.files().next().map_or_else(folder, |file| file.site()),
    )
}

fn attribute(name: &str, callable: Callable, site: Site) -> Object {
    Object::new(name, Kind::Attribute { storage: Storage::Declared, callable }, site)
}

fn unknown(name: &str, origin: Origin, site: Site) -> Object {
    Object { origin: Some(origin), ..Object::new(name, Kind::Unknown, site) }
}

fn is_constant(name: &str) -> bool {
    name.len() > 1 && name.contains(char::is_uppercase) && !name.contains(char::is_lowercase)
}
