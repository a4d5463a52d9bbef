//! Functions and methods as their callers see them: defaults resolved, decorators understood.

use super::definitions::says_deprecated;
use super::resolve::Resolver;
use super::summary::{Bound, Decorator, Function};
use super::target::{Found, Point, Target};
use super::term::Term;
use crate::config::sources::AliasShape;
use crate::surface::api::{Kind, Object, Receiver};
use crate::surface::{self, Default, Param, Signature, Value};

/// The alias decorators that are known in any package, each with how many of its arguments name aliases.
const ALIAS_DECORATORS: [(&str, AliasShape, usize); 6] = [
    ("param_one_alias", AliasShape::Lists, 1),
    ("param_two_alias", AliasShape::Lists, 2),
    ("param_two_alias_one_default", AliasShape::Lists, 2),
    ("ParamAliasDecorator", AliasShape::RealToAlias, 1),
    ("SetDefaultParaAliasDecorator", AliasShape::RealToAlias, 1),
    ("deprecate_kwarg", AliasShape::AliasToReal, 3),
];

impl<'a> Resolver<'a> {
    /// A function as it is written, receiver and all.
    pub fn function(&self, function: &Function, found: Found<'a>) -> Object {
        let mut object = Object::new(&found.binding.name, Kind::Function, found.binding.site.0.clone());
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
        function.decorators.iter().for_each(|decorator| self.decorate(&mut object, decorator, found.point));
        object
    }

    pub fn signature(&self, function: &Function, point: Point<'a>) -> Signature {
        let params = function.params.iter().map(|(param, default)| {
            let default = default.as_ref().map(|default| Default {
                value: self.evaluate(&default.term, point),
                text: default.text.clone(),
            });
            Param { default, ..param.clone() }
        });
        Signature { params: params.collect() }
    }

    pub fn decorate(&self, object: &mut Object, decorator: &Decorator, point: Point<'a>) {
        object.deprecated |= is_deprecation(&decorator.name);
        if decorator.name.ends_with("contextmanager") {
            object.origin = Some("a generator made into a context manager".to_owned());
        }
        let configured =
            self.settings.alias_decorators.get(&decorator.name).map(|shape| (*shape, usize::MAX));
        let known = ALIAS_DECORATORS
            .iter()
            .find(|(name, ..)| *name == decorator.name)
            .map(|(_, shape, count)| (*shape, *count));
        if let Some((shape, count)) = configured.or(known) {
            return add_aliases(object, self.aliases(&decorator.term, shape, count, point));
        }
        let (callee, is_called) = match &decorator.term {
            Term::Call { callee, .. } => (&**callee, true),
            bare => (bare, false),
        };
        // A command's parameters are filled in from the command line, not by callers.
        let is_command = matches!(decorator.name.as_str(), "command" | "group");
        if is_command
            && matches!(self.resolve(callee, point).first(), Some(Target::Outside(dotted, _)) if dotted.starts_with("click."))
        {
            *object =
                super::objects::attribute(&object.name, surface::api::Callable::Maybe, object.site.clone());
        }
        let Some(written) = self.function_of(callee, point) else { return };
        add_aliases(object, written.keyword_swaps.iter().cloned());
        // A wrapper that neither forwards everything nor repeats the parameters decides what callers may pass.
        let wrapper = written
            .returned
            .as_deref()
            .and_then(|inner| if is_called { inner.returned.as_deref() } else { Some(inner) });
        if let Some(wrapper) =
            wrapper.filter(|wrapper| !wrapper.params.iter().any(|(param, _)| param.kind.is_variadic()))
        {
            let names: Vec<&str> = wrapper.params.iter().map(|(param, _)| param.name.as_str()).collect();
            if object.signature.as_ref().is_some_and(|own| own.params.len() != names.len()) {
                object.origin = Some(format!("a wrapper that takes ({})", names.join(", ")));
            }
        }
    }

    pub fn function_of(&self, term: &Term, point: Point<'a>) -> Option<&'a Function> {
        match self.resolve(term, point).first()? {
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
        count: usize,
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
        for (key, value) in arguments.take(count) {
            match (key, self.evaluate(value, point)) {
                (_, Value::Map(pairs)) => {
                    rows.extend(pairs.into_iter().map(|(key, value)| [texts(key), texts(value)].concat()))
                }
                (Some(key), value) if shape != AliasShape::Lists && count == usize::MAX => {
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

    /// `partial(function, ...)`.
    pub fn partial(&self, mut object: Object, call: &Term, point: Point<'a>) -> Object {
        let (Some(signature), Term::Call { args, keywords, .. }) = (&mut object.signature, call) else {
            return object;
        };
        for _ in 1..args.len() {
            *signature = std::mem::take(signature).without_receiver();
        }
        let mut past_a_keyword = false;
        for param in &mut signature.params {
            if let Some((_, given)) = keywords.iter().find(|(name, _)| *name == param.name) {
                let value = self.evaluate(given, point);
                param.default = Some(Default { text: surface::Aside(value.to_string()), value });
                past_a_keyword = true;
            }
            if past_a_keyword && param.kind == surface::Kind::PositionalOrKeyword {
                param.kind = surface::Kind::KeywordOnly;
            }
        }
        signature.params.retain(|param| !(past_a_keyword && param.kind == surface::Kind::VarPositional));
        object
    }
}

/// What a function in a class body becomes, given the names of what wraps it.
pub(super) fn as_member(mut object: Object, wrappers: &[&str], settable: bool) -> Object {
    let has = |end: &str| wrappers.iter().any(|name| name.to_lowercase().replace('_', "").ends_with(end));
    let is_cached = has("cachedproperty")
        || has("cachereadonly")
        || has("lazyproperty")
        || has("memoizedproperty")
        || has("reify");
    if has("property") || is_cached {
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
    let receiver = match () {
        () if has("staticmethod") => Receiver::Static,
        () if has("classmethod") || object.name == "__class_getitem__" => Receiver::Class,
        () => Receiver::Instance,
    };
    object.kind = Kind::Method(receiver);
    if receiver != Receiver::Static {
        object.signature = object.signature.map(Signature::without_receiver);
        object.overloads = object
            .overloads
            .into_iter()
            .map(|(signature, returns)| (signature.without_receiver(), returns))
            .collect();
    }
    object
}

pub(super) fn add_aliases(object: &mut Object, aliases: impl IntoIterator<Item = (String, String)>) {
    let Some(signature) = &mut object.signature else { return };
    for (real, alias) in aliases {
        if signature.get(&alias).is_none()
            && let Some(param) = signature
                .params
                .iter_mut()
                .find(|param| param.name == real && !param.aliases.contains(&alias))
        {
            param.aliases.push(alias);
        }
    }
}

/// `deprecated` and its like, but not what deprecates only an argument.
pub(super) fn is_deprecation(decorator: &str) -> bool {
    let name = decorator.to_lowercase();
    name.contains("deprecat")
        && !["arg", "param", "keyword", "posit", "alias", "dict"].iter().any(|part| name.contains(part))
}
