//! Functions and methods as their callers see them: defaults resolved, decorators understood.

use std::sync::Arc;

use super::accepted::Trail;
use super::decorators::KnownDecorator;
use super::{Describer, attribute};
use crate::config::sources::{AliasShape, DEFAULT_ALIAS_DECORATORS};
use crate::surface::api::{Accepted, Callable, Calls, Kind, Object, Origin, Shape, is_class_private};
use crate::surface::python::resolve::{Found, Point, Target};
use crate::surface::python::summary::{Bound, Decorator, Function, Parameter, Term};
use crate::surface::python::syntax::says_deprecated;
use crate::surface::{self, Default, Param, Signature, Value};

impl<'a> Describer<'a> {
    /// A function with all that it takes and gives, receiver and all.
    pub(super) fn function(&self, function: &Function, found: Found<'a>) -> Object {
        let mut object = self.written_function(function, found);
        object.hands_out = self.handed_out(function.result_class.as_deref(), found.point);
        if let Some(written) =
            object.signature.as_ref().filter(|_| function.rest.is_some() || !function.decorators.is_empty())
        {
            let accepted = self.follow(found, written.clone(), None, &mut Trail::default());
            if accepted != Accepted::exactly(written.clone()) {
                object.accepted = Some(Arc::new(accepted));
            }
        }
        object
    }

    /// As its header and its decorators describe it.
    pub(super) fn written_function(&self, function: &Function, found: Found<'a>) -> Object {
        let mut object = Object::new(&found.binding.name, Kind::Function, found.binding.site.0.clone());
        if self.has_unreadable_default(function, found.point) {
            return Object { kind: Kind::Unreadable, ..object };
        }
        let overloads = function.overloads.iter().chain(function.is_overload().then_some(function));
        object.overloads = overloads
            .map(|overload| (self.signature(overload, found.point), overload.returns.clone()))
            .collect();
        if !function.is_overload() {
            object.signature = Some(self.signature(function, found.point));
            object.returns = function.returns.clone();
        }
        object.is_async = function.is_async;
        object.deprecated = function.warns || says_deprecated(function.doc.as_ref());
        object.doc = function.doc.clone();
        object.op_calls = function.op_calls.clone();
        object.gives_instances_of = function.gives_instances_of.clone();
        object.result = if found.point.file.location().is_stub { Shape::NoBody } else { function.result };
        // Any other decorator may supply what runs, as `singledispatch` does, or mark a hook, as `abstractmethod` does.
        let is_plain = |decorator: &Decorator| {
            matches!(decorator.name.as_str(), "staticmethod" | "classmethod" | "override" | "property")
        };
        if function.only_raises {
            object.calls =
                if function.decorators.iter().all(is_plain) { Calls::OnlyRaise } else { Calls::MayWork };
        }
        function.decorators.iter().for_each(|decorator| self.decorate(&mut object, decorator, found.point));
        if self.is_command(function, found) {
            object.calls = Calls::ComeFromCommandLine;
        }
        object
    }

    /// The file that cannot be read has a finding, which stands for all that depends on it.
    fn has_unreadable_default(&self, function: &Function, point: Point<'a>) -> bool {
        let mut defaults = function.params.iter().flat_map(|param| &param.default);
        let is_unreadable =
            |term: &Term| matches!(self.resolver.resolve(term.callee(), point)[..], [Target::Unreadable(_)]);
        self.resolver.has_unreadable_change() && defaults.any(|default| is_unreadable(&default.term))
    }

    pub(super) fn signature(&self, function: &Function, point: Point<'a>) -> Signature {
        let params = function.params.iter().map(|param| {
            let default = param.default.as_ref().map(|default| {
                let value = self.resolver.evaluate(&default.term, point);
                let replaced_by = self.replacement(function, param, &value, point).map(Box::new);
                Default { value, text: default.text.clone(), replaced_by }
            });
            // In a class, Python puts the class's name before a `__private` one.
            let class = point
                .class
                .filter(|_| is_class_private(&param.name))
                .map(|(class, _)| class.name.trim_start_matches('_'));
            let mangled = surface::IgnoreEq(class.map(|class| format!("_{class}{}", param.name).into()));
            Param { default, mangled, ..param.bare() }
        });
        Signature { params: params.collect() }
    }

    /// What the body turns a parameter's default into.
    fn replacement(
        &self,
        function: &Function,
        param: &Parameter,
        default: &Value,
        point: Point<'a>,
    ) -> Option<Value> {
        let replacement = function.replacements.iter().find(|one| one.param == param.name)?;
        // A body runs once the whole module has, and does not see its class's names.
        let in_body = Point::end_of(point.file)?;
        let is_replaced = match &replacement.sentinel {
            // Any two `object()` have one value, so a sentinel of that kind must have the same name.
            Some(sentinel) => {
                *sentinel == param.default.as_ref()?.term
                    || (default.is_literal() && self.resolver.evaluate(sentinel, in_body) == *default)
            }
            None => [Value::None, Value::Bool(false), Value::Number(0.0), Value::Text(String::new())]
                .contains(default),
        };
        // `if size != DEFAULT_SIZE:` skips nothing that a caller left out.
        let is_a_value = default.is_literal() && replacement.value == Term::Literal(Value::None);
        if is_replaced && !is_a_value {
            Some(self.resolver.evaluate(&replacement.value, in_body))
        } else {
            None
        }
    }

    pub(super) fn decorate(&self, object: &mut Object, decorator: &Decorator, point: Point<'a>) {
        let known = self.known_decorator(&decorator.term, point);
        if known.is_none_or(|known| known == KnownDecorator::ContextManager) {
            object.decorators.push(decorator.name.clone());
        }
        match known {
            Some(KnownDecorator::Deprecated) => object.deprecated = true,
            Some(KnownDecorator::ContextManager) => object.origin = Some(Origin::ContextManager),
            Some(KnownDecorator::Command) => {
                *object = attribute(&object.name, Callable::Maybe, object.site.clone())
            }
            _ => {}
        }
        let configured =
            self.context.settings.alias_decorators.get(&decorator.name).map(|shape| (*shape, None));
        let mut known = DEFAULT_ALIAS_DECORATORS.iter().chain(point.file.profile.alias_decorators);
        let known =
            known.find(|known| known.name == decorator.name).map(|known| (known.shape, known.arguments));
        if let Some((shape, count)) = configured.or(known) {
            return add_aliases(object, self.aliases(&decorator.term, shape, count, point));
        }
        let by_name = object.signature.as_ref().map(|own| self.renamed_by_name(decorator, own, point));
        add_aliases(object, by_name.unwrap_or_default());
        let (callee, is_called) = (decorator.term.callee(), matches!(decorator.term, Term::Call { .. }));
        let Some(written) = self.function_of(callee, point) else { return };
        add_aliases(object, written.keyword_swaps.iter().cloned());
        let renamed =
            object.signature.as_ref().map(|own| self.renamed_by(written, &decorator.term, own, point));
        add_aliases(object, renamed.unwrap_or_default());
        // A wrapper that neither forwards everything nor repeats the parameters decides what callers may pass.
        let wrapper = written
            .returned
            .as_deref()
            .and_then(|inner| if is_called { inner.returned.as_deref() } else { Some(inner) });
        if let Some(wrapper) =
            wrapper.filter(|wrapper| !wrapper.params.iter().any(|param| param.kind.is_variadic()))
        {
            let names: Vec<String> = wrapper.params.iter().map(|param| param.name.clone()).collect();
            if object.signature.as_ref().is_some_and(|own| own.params.len() != names.len()) {
                object.origin = Some(Origin::Wrapper(names));
            }
        }
    }

    pub(super) fn function_of(&self, term: &Term, point: Point<'a>) -> Option<&'a Function> {
        match self.resolver.resolve(term, point).first()? {
            Target::Binding(Found { binding, .. }) if let Bound::Function(function) = &binding.bound => {
                Some(function)
            }
            _ => None,
        }
    }

    /// Each parameter with an alias, from the arguments of a decorator.
    fn aliases(
        &self,
        call: &Term,
        shape: AliasShape,
        count: Option<usize>,
        point: Point<'a>,
    ) -> Vec<(String, String)> {
        let Term::Call { args, keywords, .. } = call else { return Vec::new() };
        let texts = |value: Value| -> Vec<String> {
            let items = if value.as_text().is_some() { vec![value] } else { value.into_items() };
            items.iter().filter_map(Value::as_text).map(str::to_owned).collect()
        };
        // Every shape comes to rows of one name and the names that go with it.
        let (mut rows, mut loose): (Vec<Vec<String>>, Vec<String>) = (Vec::new(), Vec::new());
        let arguments = args
            .iter()
            .map(|value| (None, value))
            .chain(keywords.iter().map(|(key, value)| (Some(key), value)));
        for (key, value) in arguments.take(count.unwrap_or(usize::MAX)) {
            match (key, self.resolver.evaluate(value, point)) {
                (_, Value::Map(pairs)) => {
                    rows.extend(pairs.into_iter().map(|(key, value)| [texts(key), texts(value)].concat()))
                }
                (Some(key), value) if shape != AliasShape::Lists && count.is_none() => {
                    rows.push([vec![key.clone()], texts(value)].concat())
                }
                (_, Value::Text(name)) => loose.push(name),
                (_, list) => rows.push(texts(list)),
            }
        }
        let pairs = rows.iter().chain([&loose]).filter_map(|row| row.split_first());
        let pairs =
            pairs.flat_map(|(first, rest)| rest.iter().map(move |other| (first.clone(), other.clone())));
        pairs
            .map(
                |(first, other)| {
                    if shape == AliasShape::AliasToReal { (other, first) } else { (first, other) }
                },
            )
            .collect()
    }

    /// `partial(function, ...)`, or `partialmethod(function, ...)`, which leaves the receiver open.
    pub(super) fn partial(&self, mut object: Object, call: &Term, point: Point<'a>) -> Object {
        let Term::Call { args, keywords, .. } = call else { return object };
        let start = usize::from(call.last_name() == Some("partialmethod"));
        object.change_signatures(|signature| {
            let places = signature.params.iter().filter(|param| param.kind.by_position()).count();
            signature.params.drain(start.min(places)..(start + args.len() - 1).min(places));
            let mut past_a_keyword = false;
            for param in &mut signature.params {
                if let Some((_, given)) = keywords.iter().find(|(name, _)| *name == param.name) {
                    param.default = Some(Default::of_value(self.resolver.evaluate(given, point)));
                    past_a_keyword = true;
                }
                if past_a_keyword && param.kind == surface::Kind::PositionalOrKeyword {
                    param.kind = surface::Kind::KeywordOnly;
                }
            }
            signature.params.retain(|param| !(past_a_keyword && param.kind == surface::Kind::VarPositional));
        });
        object
    }
}

pub fn add_aliases(object: &mut Object, aliases: impl IntoIterator<Item = (String, String)>) {
    for (real, alias) in aliases {
        object.change_signatures(|signature| {
            let is_real = |param: &&mut Param| param.name == real && !param.aliases.contains(&alias);
            if signature.get(&alias).is_none()
                && let Some(param) = signature.params.iter_mut().find(is_real)
            {
                param.aliases.push(alias.clone());
            }
        });
    }
}
