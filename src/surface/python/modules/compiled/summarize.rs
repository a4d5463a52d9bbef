//! A compiled module becomes the summary that a Python file with the same interface would have.

use std::collections::{BTreeMap, BTreeSet};

use super::claims::{self, Disagreement, DisagreementKind};
use crate::error::Result;
use crate::surface::api::Receiver;
use crate::surface::bindings::Translation;
use crate::surface::bindings::model::{Form, Item, ItemKind, NativeDefault, NativeParam};
use crate::surface::python::summary::{
    Binding, Bound, Class, Decorator, Expression, Function, Location, ModulePath, Parameter, Purpose, Reach,
    Scope, Summary, Term, WILDCARD,
};
use crate::surface::python::syntax::{self, FileContext, value_of_repr};
use crate::surface::{IgnoreEq, Kind, Site, Value};

/// The name under which each module imports the one that the build makes, for naming bases.
const TOP: &str = "__top__";

pub(super) fn location(name: &str, is_package: bool) -> Location {
    Location { module: name.into(), is_package, is_stub: false }
}

pub(super) struct Maker<'m> {
    pub context: &'m FileContext,
    pub top: &'m str,
}

impl Maker<'_> {
    /// It adds to `misadvertised` where a function's documentation is wrong.
    pub fn module(
        &self,
        site: &Site,
        items: &[Item],
        is_open: bool,
        misadvertised: &mut Vec<Disagreement>,
    ) -> Summary {
        let (own, mut scope) = (&self.context.location, Scope::default());
        if is_open || items.iter().any(is_computed) {
            let unread = format!("{}.{}", own.module, Translation::UNREAD_MODULE);
            scope.push(binding(WILDCARD, Bound::Star { module: ModulePath::new(unread, own) }, site));
        }
        let top = self.top.to_owned();
        scope.push(binding(
            TOP,
            Bound::Import { module: top.clone(), loaded: IgnoreEq(top), reexport: false },
            site,
        ));
        self.bind(&mut scope, &own.module, items, misadvertised);
        Summary { scope, ..Summary::default() }
    }

    /// By name, since the order of registration means nothing. Aliases come after what they stand for.
    fn bind(&self, scope: &mut Scope, owner: &str, items: &[Item], misadvertised: &mut Vec<Disagreement>) {
        let mut ordered = Vec::from_iter(items);
        ordered.sort_by_key(|item| match item.kind {
            ItemKind::Alias(_) => (true, ""),
            _ => (false, item.name.as_str()),
        });
        for item in ordered {
            let dotted = format!("{owner}.{}", item.name);
            let bound = match &item.kind {
                ItemKind::Computed(_) => continue,
                ItemKind::Function { receiver, forms } => {
                    forms
                        .iter()
                        .for_each(|form| misadvertised.extend(self.check(&dotted, item, *receiver, form)));
                    Bound::Function(Box::new(self.function(&item.site, *receiver, forms)))
                }
                ItemKind::Property { is_settable } => Bound::Function(Box::new(Function {
                    params: vec![receiver_of(&item.site)],
                    decorators: vec![decorator("property")],
                    settable: *is_settable,
                    ..Function::default()
                })),
                ItemKind::Class { bases, items } => {
                    let mut class = Class {
                        name: item.name.clone(),
                        bases: bases.iter().map(|dotted| base(dotted)).collect(),
                        type_params: Some(Vec::new()),
                        ..Class::default()
                    };
                    self.bind(&mut class.scope, &dotted, items, misadvertised);
                    if refuses_calls(bases, items) {
                        let params = vec![receiver_of(&item.site)];
                        let init = Function { params, only_raises: true, ..Function::default() };
                        class.scope.push(binding("__init__", Bound::Function(Box::new(init)), &item.site));
                    }
                    Bound::Class(Box::new(class))
                }
                ItemKind::Submodule(_) => {
                    let module = ModulePath::new(owner.to_owned(), &self.context.location);
                    Bound::From { module, name: item.name.clone(), purpose: Purpose::Reexport }
                }
                ItemKind::Value => Bound::Assign { value: None, annotation: None },
                ItemKind::Alias(name) => {
                    Bound::Assign { value: Some(expression(Term::name(name), name)), annotation: None }
                }
            };
            scope.push(binding(&item.name, bound, &item.site));
        }
    }

    /// Several forms are overloads with no implementation, as in a stub. So is a form whose parameters cannot be
    /// seen, which makes any change to them unverified.
    fn function(&self, site: &Site, receiver: Option<Receiver>, forms: &[Form]) -> Function {
        let of_form = |form: &Form| {
            let seen = form.params.as_ref().map(|params| params.iter().map(parameter).collect());
            let params = seen.or_else(|| self.advertised(form, receiver, site));
            let mut decorators = Vec::from_iter(match receiver {
                Some(Receiver::Class) => Some(decorator("classmethod")),
                Some(Receiver::Static) => Some(decorator("staticmethod")),
                Some(Receiver::Instance) | None => None,
            });
            if params.is_none() || forms.len() > 1 {
                decorators.push(decorator("overload"));
            }
            let mut params: Vec<Parameter> = params.unwrap_or_else(|| {
                vec![bare("args", Kind::VarPositional, site), bare("kwargs", Kind::VarKeyword, site)]
            });
            if matches!(receiver, Some(Receiver::Instance | Receiver::Class)) {
                params.insert(0, receiver_of(site));
            }
            Function { params, decorators, is_async: form.is_async, ..Function::default() }
        };
        let mut overloads: Vec<Function> = forms.iter().map(of_form).collect();
        let last = overloads.pop().unwrap_or_default();
        Function { overloads, ..last }
    }

    /// The parameters that a form's documentation gives, without the receiver. `None` if that is not Python.
    fn advertised(&self, form: &Form, receiver: Option<Receiver>, site: &Site) -> Option<Vec<Parameter>> {
        let text = format!("{}: ...\n", form.advertised.as_deref()?.trim().trim_end_matches(':'));
        let Bound::Function(function) =
            syntax::summarize(self.context, &text).ok()?.scope.bindings.pop()?.bound
        else {
            return None;
        };
        let mut params = function.params;
        if receiver.is_some() && params.first().is_some_and(|first| matches!(&*first.name, "self" | "cls")) {
            params.remove(0);
        }
        params.iter_mut().for_each(|param| param.site = IgnoreEq(site.clone()));
        Some(params)
    }

    fn check(&self, name: &str, item: &Item, receiver: Option<Receiver>, form: &Form) -> Vec<Disagreement> {
        if form.advertised.is_none() {
            return Vec::new();
        }
        let kind = DisagreementKind::Advertised;
        let messages = match (self.advertised(form, receiver, &item.site), &form.params) {
            (None, _) => vec![format!("{} is not valid Python", kind.claimant())],
            (Some(claimed), Some(params)) => {
                let params: Vec<Parameter> = params.iter().map(parameter).collect();
                claims::disagreements(&item.name, &params, &claimed, kind)
            }
            (Some(_), None) => Vec::new(),
        };
        let disagreement =
            |message| Disagreement { kind, name: name.to_owned(), message, site: item.site.clone() };
        messages.into_iter().map(disagreement).collect()
    }
}

/// The summary of a module that was rewritten as Python.
pub(super) fn translated(context: &FileContext, translation: &Translation) -> Result<Summary> {
    let mut summary = syntax::summarize(context, &translation.text)?;
    restore_native_values(&mut summary.scope);
    Ok(summary)
}

fn restore_native_values(scope: &mut Scope) {
    let restore = |written: &mut Box<Expression>| {
        if written.term.last_name() == Some(Translation::NATIVE_VALUE)
            && let [Term::Literal(Value::Text(spelling))] = written.term.args()
        {
            *written = native(spelling);
        }
    };
    for binding in &mut scope.bindings {
        match &mut binding.bound {
            Bound::Function(function) => {
                function.params.iter_mut().flat_map(|param| &mut param.default).for_each(restore)
            }
            Bound::Assign { value: Some(value), .. } => restore(value),
            Bound::Class(class) => restore_native_values(&mut class.scope),
            _ => {}
        }
    }
}

/// One line for each way to use some items, without places.
pub(super) fn outline(items: &[Item]) -> BTreeSet<String> {
    let mut lines = BTreeSet::new();
    let mut pending: BTreeMap<String, &[Item]> = BTreeMap::from([(String::new(), items)]);
    while let Some((owner, items)) = pending.pop_first() {
        for item in items {
            let name = format!("{owner}{}", item.name);
            match &item.kind {
                ItemKind::Function { forms, .. } => lines.extend(forms.iter().map(|form| {
                    let params =
                        form.params.iter().flatten().map(|param| (&param.name, param.kind, &param.default));
                    format!("{name}{:?}", Vec::from_iter(params))
                })),
                ItemKind::Class { items, .. } | ItemKind::Submodule(items) => {
                    pending.insert(format!("{name}."), items);
                    lines.insert(name);
                }
                other => _ = lines.insert(format!("{name} {other:?}")),
            }
        }
    }
    lines
}

/// A class that binds no constructor cannot be called, unless it derives from one of Python's own.
fn refuses_calls(bases: &[String], items: &[Item]) -> bool {
    let may_construct = |item: &Item| matches!(&*item.name, "__init__" | "__new__") || is_computed(item);
    !items.iter().any(may_construct) && !bases.iter().any(|base| base.starts_with("builtins."))
}

fn is_computed(item: &Item) -> bool {
    matches!(item.kind, ItemKind::Computed(_))
}

fn base(dotted: &str) -> Term {
    match dotted.strip_prefix("builtins.") {
        Some(name) => Term::name(name),
        None => dotted
            .split('.')
            .fold(Term::name(TOP), |owner, part| Term::Attribute(Box::new(owner), part.into())),
    }
}

fn binding(name: &str, bound: Bound, site: &Site) -> Binding {
    Binding {
        name: name.to_owned(),
        bound,
        reach: Reach::Always,
        condition: None,
        serial: IgnoreEq(0),
        site: IgnoreEq(site.clone()),
    }
}

fn decorator(name: &str) -> Decorator {
    Decorator { name: name.to_owned(), term: Term::name(name) }
}

fn receiver_of(site: &Site) -> Parameter {
    bare("self", Kind::PositionalOnly, site)
}

fn bare(name: &str, kind: Kind, site: &Site) -> Parameter {
    Parameter { name: name.to_owned(), kind, ty: None, default: None, site: IgnoreEq(site.clone()) }
}

fn parameter(param: &NativeParam) -> Parameter {
    let default = param.default.as_ref().map(|default| match default {
        NativeDefault::Python(text) => expression(Term::Literal(value_of_repr(text)), text),
        NativeDefault::Native(spelling) => native(spelling),
    });
    Parameter { default, ..bare(&param.name, param.kind, &param.site) }
}

fn native(spelling: &str) -> Box<Expression> {
    expression(Term::Literal(Value::Native(spelling.to_owned())), spelling)
}

fn expression(term: Term, text: &str) -> Box<Expression> {
    Box::new(Expression { term, text: IgnoreEq(text.to_owned()), is_deferred: false })
}
