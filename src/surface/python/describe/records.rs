//! Constructors that are generated from fields: dataclasses, attrs, named tuples, typed dicts and pydantic's models.

use std::sync::{Arc, LazyLock};

use super::decorators::KnownDecorator;
use super::{Describer, special};
use crate::surface::python::resolve::{Ancestor, Found, Point, Target};
use crate::surface::python::summary::{Bound, Decorator, Term};
use crate::surface::{Default, Kind, Operator, Param, Signature, Value, api};

#[derive(Clone, Copy, PartialEq)]
enum Style {
    Dataclass,
    /// A private field's parameter has no underscore.
    Attrs,
    /// Every subclass has its fields as keywords, with no decorator.
    Keywords,
    Tuple,
    /// Only `dataclass_transform` says that it is like a dataclass.
    Transformed,
}

static FROZEN: LazyLock<[(String, Term); 1]> =
    LazyLock::new(|| [("frozen".to_owned(), Term::Literal(Value::Bool(true)))]);

/// How a class gets its constructor.
struct Record<'a> {
    style: Style,
    /// The keywords of each call that has a say, from the one that is nearest to the class.
    options: Vec<&'a [(String, Term)]>,
}

impl Record<'_> {
    fn plain(style: Style) -> Self {
        Self { style, options: Vec::new() }
    }

    /// `dataclass_transform` has `frozen_default` for `frozen`.
    fn option(&self, wanted: &str) -> Option<&Term> {
        let mut all = self.options.iter().copied().flatten();
        all.find(|(name, _)| name.trim_end_matches("_default") == wanted).map(|(_, value)| value)
    }

    fn flag(&self, wanted: &str) -> Option<bool> {
        if let Term::Literal(Value::Bool(flag)) = self.option(wanted)? { Some(*flag) } else { None }
    }

    fn has_equality(&self) -> bool {
        self.flag("eq").or(self.flag("cmp")) != Some(false)
    }
}

/// What a class's decorators do to `__hash__`.
pub enum Hashing {
    Untouched,
    Decided(bool),
    Unknown,
}

impl<'a> Describer<'a> {
    /// The constructor that a class is given, if it is given one.
    pub(super) fn generated_constructor(&self, class: Found<'a>) -> Option<Signature> {
        let mro = self.resolver.mro(class);
        // A written constructor anywhere in a model's mro is the one that runs.
        let is_written = |found: Found<'a>| self.run_time_member(found, "__init__").is_some();
        if mro.iter().any(takes_fields_as_keywords) && !mro.iter().filter_map(Ancestor::class).any(is_written)
        {
            return Some(self.signature_of_fields(&mro, |_| Some(Record::plain(Style::Keywords))));
        }
        if self.record(class)?.flag("init") == Some(false) {
            return None;
        }
        Some(self.signature_of_fields(&mro, |owner| self.record(owner)))
    }

    /// What the base at `depth` takes, if it is one that takes the fields of the first class.
    pub(super) fn fields_of_model(&self, mro: &[Ancestor<'a>], depth: usize) -> Option<Signature> {
        if !takes_fields_as_keywords(&mro[depth]) {
            return None;
        }
        Some(self.signature_of_fields(mro, |_| Some(Record::plain(Style::Keywords))))
    }

    pub(super) fn tuple_length(&self, mro: &[Ancestor<'a>]) -> Option<usize> {
        mro.iter().filter_map(Ancestor::class).find_map(|owner| {
            if is_named_tuple(owner) {
                return Some(self.fields(owner, &Record::plain(Style::Tuple)).len());
            }
            owner.class()?.0.bases.iter().find_map(|base| self.made_tuple_length(base, owner))
        })
    }

    fn signature_of_fields(
        &self,
        mro: &[Ancestor<'a>],
        record_of: impl Fn(Found<'a>) -> Option<Record<'a>>,
    ) -> Signature {
        let mut params: Vec<(bool, Param)> = Vec::new();
        for (owner, record) in
            mro.iter().rev().filter_map(|owner| Some((owner.class()?, record_of(owner.class()?)?)))
        {
            for field in self.fields(owner, &record) {
                match params.iter_mut().find(|(_, known)| known.name == field.1.name) {
                    Some(known) => *known = field,
                    None => params.push(field),
                }
            }
        }
        let mut params: Vec<Param> =
            params.into_iter().filter_map(|(in_init, param)| in_init.then_some(param)).collect();
        params.sort_by_key(|param| param.kind == Kind::KeywordOnly);
        Signature { params }
    }

    /// A class's own fields, each with whether the constructor takes it.
    fn fields(&self, owner: Found<'a>, record: &Record<'a>) -> Vec<(bool, Param)> {
        let style = record.style;
        let Some((class, end)) = owner.class() else { return Vec::new() };
        let mut keywords_only = style == Style::Keywords || record.flag("kw_only") == Some(true);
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

    /// How a class asks for a constructor: by a decorator of its own, or by a base or metaclass that gives each
    /// subclass one.
    fn record(&self, found: Found<'a>) -> Option<Record<'a>> {
        let (class, _) = found.class()?;
        if let Some(record) = class.decorators.iter().find_map(|one| self.made_by(&one.term, found.point)) {
            return Some(record);
        }
        if is_named_tuple(found) {
            return Some(Record::plain(Style::Tuple));
        }
        let mro = self.resolver.mro(found);
        let bases = mro.iter().skip(1).filter_map(Ancestor::class);
        let metaclasses = bases.clone().filter_map(|base| {
            let (_, term) = base.class()?.0.keywords.iter().find(|(key, _)| key == "metaclass")?;
            self.resolver.class_of(term, base.point)
        });
        let transform =
            bases.chain(metaclasses).find_map(|maker| transform_of(&maker.class()?.0.decorators))?;
        Some(Record { style: Style::Transformed, options: vec![&class.keywords, keywords(transform)] })
    }

    /// What a decorator makes of a class. The package's own may apply a known one, or say that it is like one.
    fn made_by(&self, decorator: &'a Term, point: Point<'a>) -> Option<Record<'a>> {
        let own = match self.resolver.resolve(decorator.callee(), point).first() {
            Some(Target::Binding(own)) => Some(*own),
            _ => None,
        };
        let inner = own.and_then(|own| {
            let applied = match own.function() {
                Some(function) => function.record_maker.as_deref()?,
                None => own.binding.value()?,
            };
            // `partial(dataclass, frozen=True)` has the options of a call of `dataclass`.
            let maker =
                if applied.last_name() == Some("partial") { applied.args().first()? } else { applied };
            let mut record = self.resolver.through(own, || self.made_by(maker, own.point)).flatten()?;
            record.options.insert(0, keywords(applied));
            Some(record)
        });
        let transform = own.and_then(|own| transform_of(&own.function()?.decorators));
        let mut record = match (inner, transform, self.known_decorator(decorator, point)) {
            (Some(record), ..) => record,
            (_, Some(transform), _) => {
                Record { style: Style::Transformed, options: vec![keywords(transform)] }
            }
            (.., Some(KnownDecorator::Dataclass)) => Record::plain(Style::Dataclass),
            (.., Some(KnownDecorator::Attrs)) => Record::plain(Style::Attrs),
            (.., Some(KnownDecorator::FrozenAttrs)) => {
                Record { style: Style::Attrs, options: vec![&*FROZEN] }
            }
            _ => return None,
        };
        record.options.insert(0, keywords(decorator));
        Some(record)
    }

    /// A class's decorators, but for those that change nothing about its members.
    fn shaping_decorators(&self, found: Found<'a>) -> usize {
        let decorators = found.class().into_iter().flat_map(|(class, _)| &class.decorators);
        let known = decorators.map(|decorator| self.known_decorator(&decorator.term, found.point));
        known
            .filter(|known| !matches!(known, Some(KnownDecorator::Harmless | KnownDecorator::Deprecated)))
            .count()
    }

    pub(super) fn hashing(&self, found: Found<'a>) -> Hashing {
        let record = match (self.shaping_decorators(found), self.record(found)) {
            (_, Some(Record { style: Style::Transformed, .. })) => return Hashing::Unknown,
            (0, _) => return Hashing::Untouched,
            (1, Some(record)) if record.style != Style::Tuple => record,
            _ => return Hashing::Unknown,
        };
        let keys = ["unsafe_hash", "hash", "eq", "cmp", "frozen", "**"];
        if keys.iter().any(|key| record.option(key).is_some() && record.flag(key).is_none()) {
            return Hashing::Unknown;
        }
        match (record.flag("unsafe_hash").or(record.flag("hash")), record.has_equality()) {
            (Some(true), _) => Hashing::Decided(true),
            (_, false) => Hashing::Untouched,
            // attrs takes an explicit `False` to mean that the inherited hash stays.
            (Some(false), _) if record.style == Style::Attrs => Hashing::Untouched,
            _ => Hashing::Decided(record.flag("frozen") == Some(true)),
        }
    }

    /// The fields of a frozen record cannot be assigned.
    pub(super) fn freeze(&self, class: &mut api::Class, found: Found<'a>) {
        if self.record(found).is_some_and(|record| record.flag("frozen") == Some(true)) {
            for member in class
                .members
                .values_mut()
                .filter(|member| matches!(member.object.kind, api::Kind::Attribute { .. }))
            {
                Arc::make_mut(&mut member.object).kind = api::Kind::Property { settable: false };
            }
        }
    }

    /// The comparisons that decorators write, and that a base or a decorator out of sight may.
    pub(super) fn add_generated_members(&self, class: &mut api::Class, mro: &[Ancestor<'a>]) {
        const ORDER: [&str; 4] = ["__lt__", "__le__", "__gt__", "__ge__"];
        let comparisons = || ORDER.into_iter().chain(["__eq__"]).map(str::to_owned);
        for (depth, ancestor) in mro.iter().enumerate() {
            let Some((owner, (body, _))) = ancestor.class().and_then(|owner| Some((owner, owner.class()?)))
            else {
                let prints = if ancestor.is_empty_base() { None } else { Some(&"__str__") };
                class.late_attributes.extend(
                    special::supplied_by(ancestor.name()).iter().chain(prints).map(|name| (*name).to_owned()),
                );
                continue;
            };
            let record = self.record(owner).filter(|record| record.style != Style::Tuple);
            // `str` falls back on `__repr__`.
            if self.shaping_decorators(owner) > 0 || !body.scope.positions("__repr__").is_empty() {
                class.late_attributes.insert("__str__".to_owned());
            }
            if self.shaping_decorators(owner) > usize::from(record.is_some()) {
                class.late_attributes.extend(comparisons());
            }
            let is_ordered = record.as_ref().is_some_and(|record| record.flag("order") == Some(true))
                || body.decorators.iter().any(|decorator| decorator.name == "total_ordering");
            let equality =
                if record.is_some_and(|record| record.has_equality()) { &["__eq__"][..] } else { &[] };
            for name in equality.iter().chain(if is_ordered { &ORDER[..] } else { &[] }) {
                let site = &owner.binding.site.0;
                let signature =
                    Some(Signature { params: vec![Param::new("other", Kind::PositionalOnly, site.clone())] });
                let method =
                    api::Object::new(*name, api::Kind::Method(api::Receiver::Instance), site.clone());
                let member = || api::Member {
                    object: Arc::new(api::Object { signature, ..method }),
                    inherited: depth > 0,
                };
                class.members.entry((*name).to_owned()).or_insert_with(member);
            }
        }
    }
}

fn takes_fields_as_keywords(base: &Ancestor<'_>) -> bool {
    let Ancestor::Outside(dotted) = base else { return false };
    base.name() == "TypedDict" || (dotted.starts_with("pydantic") && base.name().starts_with("Base"))
}

fn is_named_tuple(found: Found<'_>) -> bool {
    let mut bases = found.class().into_iter().flat_map(|(class, _)| &class.bases);
    bases.any(|base| base.is_reference() && base.last_name() == Some("NamedTuple"))
}

/// The `dataclass_transform(...)` among some decorators.
fn transform_of(decorators: &[Decorator]) -> Option<&Term> {
    decorators
        .iter()
        .find(|decorator| decorator.name.trim_matches('_') == "dataclass_transform")
        .map(|decorator| &decorator.term)
}

fn keywords(call: &Term) -> &[(String, Term)] {
    if let Term::Call { keywords, .. } = call { keywords } else { &[] }
}
