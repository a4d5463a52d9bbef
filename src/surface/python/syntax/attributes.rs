//! What the methods of one class assign to `self`, and which of them its constructors call.

use std::collections::{BTreeMap, BTreeSet};

use ruff_python_ast::{self as ast, Expr, Stmt};
use ruff_text_size::TextRange;

use super::Reader;
use super::body::{Body, is_name};
use crate::surface::IgnoreEq;
use crate::surface::api::Access;
use crate::surface::python::summary::{Attribute, Bound, CONSTRUCTORS, Callee, ResultClass, Scope, Term};

/// How many of its module's functions are read again for one constructor.
const MAX_FUNCTIONS: usize = 4;

#[derive(Default)]
pub struct Attributes {
    public: BTreeMap<String, Attribute>,
    /// The class of each attribute, private ones too. `None` if methods assign different things.
    classes: BTreeMap<String, Option<ResultClass>>,
    /// By method, those that it always calls on `self`.
    calls: BTreeMap<String, Vec<String>>,
}

impl Reader<'_> {
    /// The attributes that the module's own functions set, where a constructor calls them as `_set_up(self)`.
    fn set_by_functions(&self, def: &ast::StmtFunctionDef, body: &Body<'_>) -> Vec<(&str, TextRange)> {
        let helper = |statement: &Stmt| {
            let call = statement.as_expr_stmt()?.value.as_call_expr()?;
            call.arguments
                .args
                .first()
                .filter(|first| body.receiver.is_some_and(|receiver| is_name(first, receiver)))?;
            let helper = self.names.function(&call.func.as_name_expr()?.id)?;
            let receiver = helper.parameters.iter().next()?.name().as_str();
            Some(Body::scan(helper, Some(receiver), &self.names, None).attributes)
        };
        def.body.iter().filter_map(helper).take(MAX_FUNCTIONS).flatten().collect()
    }

    pub fn note_attributes(&self, def: &ast::StmtFunctionDef, body: &Body<'_>, all: &mut Attributes) {
        let constructs = CONSTRUCTORS.contains(&def.name.as_str());
        let by_functions = if constructs { self.set_by_functions(def, body) } else { Vec::new() };
        for (name, range) in
            body.attributes.iter().chain(&by_functions).filter(|(name, _)| !name.starts_with('_'))
        {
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
            let Bound::Function(method) = &mut binding.bound else { continue };
            if let Some(name) = method.result_class.as_deref().and_then(own_attribute) {
                method.result_class = class_of(name).map(Box::new);
            }
            for forward in method.rest.iter_mut().flat_map(|rest| &mut rest.forwards) {
                if let Callee::MethodOfAttribute { attribute, name } = &forward.callee
                    && let Some(ResultClass { class, access: Access::Itself }) = class_of(attribute)
                {
                    forward.callee = Callee::MethodOf { class, name: name.clone() };
                }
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
