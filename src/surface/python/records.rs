//! Constructors that are generated from fields: dataclasses, attrs, named tuples, typed dicts and pydantic's models.

use std::sync::Arc;

use super::hierarchy::Ancestor;
use super::resolve::Resolver;
use super::summary::{Bound, Class};
use super::target::Found;
use super::term::Term;
use crate::surface::{Aside, Default, Kind, Param, Signature, Value, api};

#[derive(Clone, Copy, PartialEq)]
enum Style {
    Dataclass,
    /// A private field's parameter has no underscore.
    Attrs,
    /// Every subclass has its fields as keywords, with no decorator.
    Keywords,
}

impl<'a> Resolver<'a> {
    /// The constructor that the first class of `lineage` is given, if it is given one.
    pub fn generated_constructor(&self, lineage: &[Ancestor<'a>]) -> Option<Signature> {
        let Ancestor::Class(first) = lineage.first()? else { return None };
        let lineage = self.lineage(*first);
        let classes = lineage
            .iter()
            .filter_map(|ancestor| if let Ancestor::Class(found) = ancestor { Some(*found) } else { None });
        let is_keywords = |base: &Ancestor<'_>| matches!(base, Ancestor::Outside(dotted) if base.name() == "TypedDict" || (dotted.starts_with("pydantic") && base.name().starts_with("Base")));
        // A written constructor anywhere in a model's lineage is the one that runs.
        let is_written = |found: Found<'a>| {
            found.class().is_some_and(|(class, _)| !class.scope.positions("__init__").is_empty())
        };
        let by_base = (lineage.iter().any(is_keywords) && !classes.clone().any(is_written))
            .then_some((Style::Keywords, None));
        let style_of = |found: Found<'a>| by_base.or_else(|| own_style(found.class()?.0));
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
            let computed = |term: &Term| {
                let value = self.evaluate(term, point);
                Default { text: Aside(value.to_string()), value }
            };
            let default = match (maker, value) {
                (Some(maker), _) => {
                    let given = maker
                        .keyword("default")
                        .or(maker.args().first())
                        .map(computed)
                        .filter(|given| *given.text != "...");
                    let factory = maker.keyword("default_factory").or_else(|| maker.keyword("factory"));
                    given.or(factory.map(|factory| match factory {
                        Term::Operation("lambda", body) => computed(&body[0]),
                        _ => computed(&Term::Call {
                            callee: Box::new(factory.clone()),
                            args: Vec::new(),
                            keywords: Vec::new(),
                        }),
                    }))
                }
                (None, Some(value)) => {
                    Some(Default { value: self.evaluate(&value.term, point), text: value.text.clone() })
                }
                (None, None) => ((is_partial && !ty.starts_with("Required"))
                    || ty.starts_with("NotRequired"))
                .then(|| computed(&Term::Name("absent".to_owned()))),
            };
            let alias =
                maker.and_then(|maker| maker.keyword("alias")).map(|alias| self.evaluate(alias, point));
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
}

/// How a class itself asks for a constructor, and the decorator whose options apply.
fn own_style(class: &Class) -> Option<(Style, Option<&Term>)> {
    let by_decorator = class.decorators.iter().find_map(|decorator| match decorator.name.as_str() {
        "dataclass" => Some((Style::Dataclass, Some(&decorator.term))),
        "define" | "frozen" | "mutable" | "s" | "attrs" => Some((Style::Attrs, Some(&decorator.term))),
        _ => None,
    });
    by_decorator.or(class
        .bases
        .iter()
        .any(|base| base.last_name() == Some("NamedTuple"))
        .then_some((Style::Dataclass, None)))
}

/// What a class's decorators do to `__hash__`.
pub(super) enum Hashing {
    Untouched,
    Decided(bool),
    Unknown,
}

pub(super) fn hashing(class: &Class) -> Hashing {
    const HARMLESS: [&str; 4] = ["deprecated", "final", "runtime_checkable", "total_ordering"];
    let mut others = class.decorators.iter().filter(|decorator| !HARMLESS.contains(&decorator.name.as_str()));
    let options = match (others.next(), others.next(), own_style(class)) {
        (None, ..) => return Hashing::Untouched,
        (Some(_), None, Some((_, Some(options)))) => options,
        _ => return Hashing::Unknown,
    };
    let keys = ["unsafe_hash", "hash", "eq", "cmp", "frozen", "**"];
    if keys.iter().any(|key| options.keyword(key).is_some() && options.flag(key).is_none()) {
        return Hashing::Unknown;
    }
    match (options.flag("unsafe_hash").or(options.flag("hash")), options.flag("eq").or(options.flag("cmp"))) {
        (Some(true), _) => Hashing::Decided(true),
        (_, Some(false)) => Hashing::Untouched,
        // attrs takes an explicit `False` to mean that the inherited hash stays.
        (Some(false), _) if options.last_name() != Some("dataclass") => Hashing::Untouched,
        _ => Hashing::Decided(is_frozen(options)),
    }
}

fn is_frozen(options: &Term) -> bool {
    options.flag("frozen") == Some(true) || options.last_name() == Some("frozen")
}

/// What `frozen` and `order` do to a dataclass's members.
pub(super) fn apply_options(class: &mut api::Class, found: Found<'_>) {
    let Some((_, Some(options))) = found.class().and_then(|(written, _)| own_style(written)) else { return };
    if is_frozen(options) {
        for member in class
            .members
            .values_mut()
            .filter(|member| matches!(member.object.kind, api::Kind::Attribute { .. }))
        {
            Arc::make_mut(&mut member.object).kind = api::Kind::Property { settable: false };
        }
    }
    for name in
        ["__lt__", "__le__", "__gt__", "__ge__"].into_iter().filter(|_| options.flag("order") == Some(true))
    {
        let site = &found.binding.site.0;
        let signature =
            Some(Signature { params: vec![Param::new("other", Kind::PositionalOnly, site.clone())] });
        let object = Arc::new(api::Object {
            signature,
            ..api::Object::new(name, api::Kind::Method(api::Receiver::Instance), site.clone())
        });
        class.members.entry(name.to_owned()).or_insert(api::Member { object, inherited: false });
    }
}
