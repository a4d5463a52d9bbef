//! What the methods of one class assign to `self`, and which of them its constructors call.

use std::collections::{BTreeMap, BTreeSet};

use ruff_python_ast::{self as ast, Expr, Stmt};

use super::Reader;
use super::body::{Body, is_name};
use crate::surface::IgnoreEq;
use crate::surface::python::summary::{Attribute, Bound, CONSTRUCTORS, ResultClass, Scope, Term};

#[derive(Default)]
pub struct Attributes {
    public: BTreeMap<String, Attribute>,
    /// The class of each attribute, private ones too. `None` if methods assign different things.
    classes: BTreeMap<String, Option<ResultClass>>,
    /// By method, those that it always calls on `self`.
    calls: BTreeMap<String, Vec<String>>,
}

impl Reader<'_> {
    pub fn note_attributes(&self, def: &ast::StmtFunctionDef, body: &Body<'_>, all: &mut Attributes) {
        let constructs = CONSTRUCTORS.contains(&def.name.as_str());
        for (name, range) in body.attributes.iter().filter(|(name, _)| !name.starts_with('_')) {
            let site = IgnoreEq(self.site(*range));
            let new = || Attribute {
                site: site.clone(),
                methods: Vec::new(),
                classes: BTreeSet::new(),
                class: None,
            };
            let attribute = all.public.entry((*name).to_owned()).or_insert_with(new);
            if attribute.methods.last().is_none_or(|last| *last != def.name.as_str()) {
                attribute.methods.reserve_exact(1);
                attribute.methods.push(def.name.to_string());
                if constructs {
                    attribute.site = site;
                }
            }
        }
        let Some(receiver) = body.receiver else { return };
        let mut called = Vec::new();
        always_called(&def.body, receiver, &mut called);
        all.calls.insert(def.name.to_string(), called);

        let own_name = |target: &Expr| {
            Some(target.as_attribute_expr().filter(|own| is_name(&own.value, receiver))?.attr.to_string())
        };
        for (target, value) in body.assignments.iter().filter(|(_, value)| !value.is_none_literal_expr()) {
            let Some(name) = own_name(target) else { continue };
            let annotation = body.annotations.iter().find(|(annotated, _)| std::ptr::eq(*annotated, *target));
            let of_param = || def.parameters.find(&value.as_name_expr()?.id)?.annotation();
            let class = match annotation.map(|(_, annotation)| *annotation).or_else(of_param) {
                Some(annotation) => self.annotated_class(annotation),
                None => {
                    self.class_of_values(&[value], def, body).filter(|found| own_attribute(found).is_none())
                }
            };
            all.classes
                .entry(name)
                .or_insert_with(|| class.clone())
                .take_if(|known| Some(&*known) != class.as_ref());
        }
        if !constructs {
            return;
        }
        let variables = self.variables(def, body, true);
        let mut note = |target: &Expr, classes: &dyn Fn() -> BTreeSet<String>| {
            if let Some(attribute) =
                target.as_attribute_expr().and_then(|own| all.public.get_mut(own.attr.as_str()))
            {
                attribute.classes.extend(classes());
            }
        };
        for (target, value) in &body.assignments {
            note(target, &|| self.classes_of(value, &variables));
        }
        for (target, annotation) in &body.annotations {
            note(target, &|| self.annotated(annotation));
        }
    }
}

impl Attributes {
    /// The public attributes, and the constructors' helpers. A method that returns an attribute gets its class.
    pub fn finish(mut self, scope: &mut Scope) -> (Vec<(String, Attribute)>, Vec<String>) {
        let class_of = |name: &str| self.classes.get(name).cloned().flatten();
        for binding in &mut scope.bindings {
            if let Bound::Function(method) = &mut binding.bound
                && let Some(name) = method.result_class.as_deref().and_then(own_attribute)
            {
                method.result_class = class_of(name).map(Box::new);
            }
        }
        for (name, attribute) in &mut self.public {
            attribute.class = class_of(name).map(Box::new);
        }
        let (mut helpers, mut pending) = (BTreeSet::new(), CONSTRUCTORS.map(str::to_owned).to_vec());
        while let Some(method) = pending.pop() {
            let called = self.calls.remove(&method).unwrap_or_default();
            pending.extend(called.into_iter().filter(|name| helpers.insert(name.clone())));
        }
        (self.public.into_iter().collect(), helpers.into_iter().collect())
    }
}

/// The `name` of a result that is `self.name`.
fn own_attribute(result: &ResultClass) -> Option<&str> {
    match &result.class {
        Term::Attribute(owner, name) if **owner == Term::name("self") => Some(name),
        _ => None,
    }
}

/// The methods that statements under no condition call on the receiver.
fn always_called(body: &[Stmt], receiver: &str, called: &mut Vec<String>) {
    for statement in body {
        let value = match statement {
            Stmt::Expr(ast::StmtExpr { value, .. }) | Stmt::Assign(ast::StmtAssign { value, .. }) => value,
            Stmt::With(ast::StmtWith { body, .. }) | Stmt::Try(ast::StmtTry { body, .. }) => {
                always_called(body, receiver, called);
                continue;
            }
            _ => continue,
        };
        let method = value.as_call_expr().and_then(|call| call.func.as_attribute_expr());
        called.extend(
            method.filter(|method| is_name(&method.value, receiver)).map(|method| method.attr.to_string()),
        );
    }
}
