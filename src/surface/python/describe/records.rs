//! Constructors that are generated from fields: dataclasses, attrs, named tuples, typed dicts and pydantic's models.

use std::sync::Arc;

use super::Describer;
use super::decorators::KnownDecorator;
use crate::surface::python::resolve::{Ancestor, Found};
use crate::surface::python::summary::{Bound, Term};
use crate::surface::{Default, Kind, Operator, Param, Signature, Value, api};

#[derive(Clone, Copy, PartialEq)]
enum Style {
    Dataclass,
    /// A private field's parameter has no underscore.
    Attrs,
    /// Every subclass has its fields as keywords, with no decorator.
    Keywords,
}

/// What a class's decorators do to `__hash__`.
pub enum Hashing {
    Untouched,
    Decided(bool),
    Unknown,
}

impl<'a> Describer<'a> {
    /// The constructor that the first class of `mro` is given, if it is given one.
    pub(super) fn generated_constructor(&self, mro: &[Ancestor<'a>]) -> Option<Signature> {
        let Ancestor::Class(first) = mro.first()? else { return None };
        let mro = self.resolver.mro(*first);
        let classes = mro
            .iter()
            .filter_map(|ancestor| if let Ancestor::Class(found) = ancestor { Some(*found) } else { None });
        let is_keywords = |base: &Ancestor<'_>| matches!(base, Ancestor::Outside(dotted) if base.name() == "TypedDict" || (dotted.starts_with("pydantic") && base.name().starts_with("Base")));
        // A written constructor anywhere in a model's mro is the one that runs.
        let is_written = |found: Found<'a>| {
            found.class().is_some_and(|(class, _)| !class.scope.positions("__init__").is_empty())
        };
        let by_base = (mro.iter().any(is_keywords) && !classes.clone().any(is_written))
            .then_some((Style::Keywords, None));
        let style_of = |found: Found<'a>| by_base.or_else(|| self.own_style(found));
        if style_of(*first)?.1.is_some_and(|options| options.flag("init") == Some(false)) {
            return None;
        }
        let mut params: Vec<(bool, Param)> = Vec::new();
        for (owner, (style, options)) in classes.rev().filter_map(|found| Some((found, style_of(found)?))) {
            for field in self.fields(owner, style, options) {
                match params.iter_mut().find(|(_, known)| known.name == field.1.name) {
                    Some(known) => *known = field,
                    None => params.push(field),
                }
            }
        }
        let mut params: Vec<Param> =
            params.into_iter().filter_map(|(in_init, param)| in_init.then_some(param)).collect();
        params.sort_by_key(|param| param.kind == Kind::KeywordOnly);
        Some(Signature { params })
    }

    /// A class's own fields, each with whether the constructor takes it.
    fn fields(&self, owner: Found<'a>, style: Style, options: Option<&Term>) -> Vec<(bool, Param)> {
        let Some((class, end)) = owner.class() else { return Vec::new() };
        let mut keywords_only =
            style == Style::Keywords || options.and_then(|options| options.flag("kw_only")) == Some(true);
        let is_partial = class.keywords.contains(&("total".to_owned(), Term::Literal(Value::Bool(false))));
        let mut fields = Vec::new();
        for Found { binding, point } in (0..class.scope.bindings.len()).map(|at| end.found(at)) {
            let Bound::Assign { value, annotation } = &binding.bound else { continue };
            let makers = ["field", "Field", "ib", "attrib"];
            let maker = binding.value().filter(|value| {
                matches!(value, Term::Call { .. }) && makers.contains(&value.last_name().unwrap_or_default())
            });
            let ty = annotation.as_ref().map_or("", |ty| &ty.canonical);
            keywords_only |= ty == "KW_ONLY";
            let is_declared = annotation.is_some() || (style == Style::Attrs && maker.is_some());
            let is_hidden =
                style == Style::Keywords && (binding.name.starts_with('_') || binding.name == "model_config");
            if !is_declared || is_hidden || ty == "KW_ONLY" || ty.starts_with("ClassVar") {
                continue;
            }
            let computed = |term: &Term| Default::of_value(self.resolver.evaluate(term, point));
            let default = match (maker, value) {
                (Some(maker), _) => {
                    let given = maker
                        .keyword("default")
                        .or(maker.args().first())
                        .map(computed)
                        .filter(|given| *given.text != "...");
                    let factory = maker.keyword("default_factory").or_else(|| maker.keyword("factory"));
                    given.or(factory.map(|factory| match factory {
                        Term::Operation(Operator::Lambda, body) => computed(&body[body.len() - 1]),
                        _ => computed(&Term::Call {
                            callee: Box::new(factory.clone()),
                            args: Vec::new(),
                            keywords: Vec::new(),
                        }),
                    }))
                }
                (None, Some(value)) => {
                    Some(Default::new(self.resolver.evaluate(&value.term, point), &*value.text))
                }
                (None, None) => ((is_partial && !ty.starts_with("Required"))
                    || ty.starts_with("NotRequired"))
                .then(|| computed(&Term::Name("absent".to_owned()))),
            };
            let alias = maker
                .and_then(|maker| maker.keyword("alias"))
                .map(|alias| self.resolver.evaluate(alias, point));
            let name = alias.as_ref().and_then(Value::as_text).unwrap_or(if style == Style::Attrs {
                binding.name.trim_start_matches('_')
            } else {
                &binding.name
            });
            let kind = if maker.and_then(|maker| maker.flag("kw_only")).unwrap_or(keywords_only) {
                Kind::KeywordOnly
            } else {
                Kind::PositionalOrKeyword
            };
            let param =
                Param { default, ty: annotation.clone(), ..Param::new(name, kind, binding.site.0.clone()) };
            fields.push((maker.and_then(|maker| maker.flag("init")) != Some(false), param));
        }
        fields
    }

    /// How a class itself asks for a constructor, and the decorator whose options apply.
    fn own_style(&self, found: Found<'a>) -> Option<(Style, Option<&'a Term>)> {
        let (class, _) = found.class()?;
        let by_decorator = class.decorators.iter().find_map(|decorator| {
            match self.known_decorator(&decorator.term, found.point)? {
                KnownDecorator::Dataclass => Some((Style::Dataclass, Some(&decorator.term))),
                KnownDecorator::Attrs | KnownDecorator::FrozenAttrs => {
                    Some((Style::Attrs, Some(&decorator.term)))
                }
                _ => None,
            }
        });
        let is_named_tuple =
            class.bases.iter().any(|base| base.is_reference() && base.last_name() == Some("NamedTuple"));
        by_decorator.or(is_named_tuple.then_some((Style::Dataclass, None)))
    }

    pub(super) fn hashing(&self, found: Found<'a>) -> Hashing {
        let decorators = found.class().into_iter().flat_map(|(class, _)| &class.decorators);
        let mut others = decorators.filter(|decorator| {
            let known = self.known_decorator(&decorator.term, found.point);
            !matches!(known, Some(KnownDecorator::Harmless | KnownDecorator::Deprecated))
        });
        let (style, options) = match (others.next(), others.next(), self.own_style(found)) {
            (None, ..) => return Hashing::Untouched,
            (Some(_), None, Some((style, Some(options)))) => (style, options),
            _ => return Hashing::Unknown,
        };
        let keys = ["unsafe_hash", "hash", "eq", "cmp", "frozen", "**"];
        if keys.iter().any(|key| options.keyword(key).is_some() && options.flag(key).is_none()) {
            return Hashing::Unknown;
        }
        match (
            options.flag("unsafe_hash").or(options.flag("hash")),
            options.flag("eq").or(options.flag("cmp")),
        ) {
            (Some(true), _) => Hashing::Decided(true),
            (_, Some(false)) => Hashing::Untouched,
            // attrs takes an explicit `False` to mean that the inherited hash stays.
            (Some(false), _) if style == Style::Attrs => Hashing::Untouched,
            _ => Hashing::Decided(self.is_frozen(options, found)),
        }
    }

    fn is_frozen(&self, options: &Term, class: Found<'a>) -> bool {
        options.flag("frozen") == Some(true)
            || self.known_decorator(options, class.point) == Some(KnownDecorator::FrozenAttrs)
    }

    /// What `frozen` and `order` do to a dataclass's members.
    pub(super) fn apply_options(&self, class: &mut api::Class, found: Found<'a>) {
        let Some((_, Some(options))) = self.own_style(found) else { return };
        if self.is_frozen(options, found) {
            for member in class
                .members
                .values_mut()
                .filter(|member| matches!(member.object.kind, api::Kind::Attribute { .. }))
            {
                Arc::make_mut(&mut member.object).kind = api::Kind::Property { settable: false };
            }
        }
        for name in ["__lt__", "__le__", "__gt__", "__ge__"]
            .into_iter()
            .filter(|_| options.flag("order") == Some(true))
        {
            let site = &found.binding.site.0;
            let signature =
                Some(Signature { params: vec![Param::new("other", Kind::PositionalOnly, site.clone())] });
            let object = Arc::new(api::Object {
                signature,
                ..api::Object::new(name, api::Kind::Method(api::Receiver::Instance), site.clone())
            });
            class.members.entry(name.to_owned()).or_insert(api::Member::own(object));
        }
    }
}
