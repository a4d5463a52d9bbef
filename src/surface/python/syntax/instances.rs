//! Which classes a function is seen to give instances of, or to store in an attribute. They are known by bare name.

use std::collections::BTreeSet;

use ruff_python_ast::{self as ast, Expr};
use rustc_hash::FxHashMap;

use super::Reader;
use super::body::{Body, last_name};
use crate::surface::api::class_names_in;

/// The classes that each variable of one function may hold an instance of.
pub struct Variables<'a>(FxHashMap<&'a str, BTreeSet<String>>);

impl Reader<'_> {
    pub fn variables<'a>(
        &self,
        def: &'a ast::StmtFunctionDef,
        body: &Body<'a>,
        with_parameters: bool,
    ) -> Variables<'a> {
        let mut variables = Variables(FxHashMap::default());
        for param in def.parameters.iter().filter(|_| with_parameters) {
            let classes = param.annotation().map(|annotation| self.annotated(annotation));
            variables.0.extend(classes.map(|classes| (param.name().as_str(), classes)));
        }
        for (target, value) in &body.assignments {
            let classes = self.classes_of(value, &variables);
            if let Some(name) = target.as_name_expr().filter(|_| !classes.is_empty()) {
                variables.0.entry(&name.id).or_default().extend(classes);
            }
        }
        variables
    }

    pub fn annotated(&self, annotation: &Expr) -> BTreeSet<String> {
        class_names_in(&self.annotation(annotation).canonical).map(str::to_owned).collect()
    }

    /// Of `Row(...)`, `Row.create(...)` and `build(Row, ...)`, of a variable, and of a choice between those.
    pub fn classes_of(&self, value: &Expr, variables: &Variables<'_>) -> BTreeSet<String> {
        let (mut classes, mut pending) = (BTreeSet::new(), vec![value]);
        while let Some(expr) = pending.pop() {
            match expr {
                Expr::Call(call) => {
                    let owner = call.func.as_attribute_expr().and_then(|method| last_name(&method.value));
                    let first = call.arguments.args.first().and_then(last_name);
                    let names = last_name(&call.func)
                        .into_iter()
                        .chain(owner)
                        .chain(first)
                        .map(|name| self.names.original(name));
                    classes.extend(names.flat_map(class_names_in).next().map(str::to_owned));
                }
                Expr::Name(name) => {
                    classes.extend(variables.0.get(name.id.as_str()).into_iter().flatten().cloned())
                }
                Expr::If(choice) => pending.extend([&*choice.body, &*choice.orelse]),
                Expr::BoolOp(choice) => pending.extend(&choice.values),
                Expr::Await(awaited) => pending.push(&awaited.value),
                _ => {}
            }
        }
        classes
    }
}
