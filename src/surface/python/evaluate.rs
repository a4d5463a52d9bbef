//! Working out a default or a list of names from constants, without running anything.

use std::cell::Cell;

use super::operations;
use super::resolve::Resolver;
use super::summary::{Bound, Reach};
use super::target::{Found, Point, Target};
use super::term::Term;
use crate::surface::Value;

/// How many bytes of values one evaluation may make, so that constants which double each other end.
pub(super) const BUDGET: usize = 16 << 20;

/// The value of a term whose names stand for themselves.
pub(super) fn alone(term: &Term) -> Value {
    Evaluator { place: None, variables: &[], budget: &Cell::new(BUDGET) }.value(term)
}

impl<'a> Resolver<'a> {
    pub fn evaluate(&self, term: &Term, point: Point<'a>) -> Value {
        Evaluator { place: Some((self, point)), variables: &[], budget: &Cell::new(BUDGET) }.value(term)
    }
}

#[derive(Clone, Copy)]
struct Evaluator<'e, 'a> {
    place: Option<(&'e Resolver<'a>, Point<'a>)>,
    /// The loop variables in force.
    variables: &'e [(&'e str, &'e Value)],
    budget: &'e Cell<usize>,
}

impl<'e, 'a> Evaluator<'e, 'a> {
    fn value(self, term: &Term) -> Value {
        if !self.spend(size_of::<Value>()) {
            return too_large();
        }
        let all = |terms: &[Term]| terms.iter().map(|term| self.value(term)).collect::<Vec<_>>();
        match term {
            Term::Literal(value) => self.copy(value),
            Term::Name(_) | Term::Attribute(..) => self.reference(term),
            Term::List(items) => {
                let expand = |item: &Term| match item {
                    Term::Operation("unpack", inner) => self.value(&inner[0]).into_items(),
                    _ => vec![self.value(item)],
                };
                Value::List(items.iter().flat_map(expand).collect())
            }
            Term::Operation(operator, operands) => operations::apply(operator, all(operands)),
            Term::Call { callee, args, keywords } => {
                let keywords =
                    keywords.iter().map(|(name, value)| (name.as_str(), self.value(value))).collect();
                self.call(callee, all(args), keywords)
            }
            Term::Each { variable, items, conditions, body } => {
                let turn = |item: Value| {
                    let variables = [self.variables, &[(variable.as_str(), &item)]].concat();
                    let inner = Evaluator { variables: &variables, ..self };
                    let tests: Vec<Value> =
                        conditions.iter().map(|condition| inner.value(condition)).collect();
                    if tests.contains(&Value::Bool(false)) {
                        return Vec::new();
                    }
                    // An item that may or may not pass is kept, and the list is marked as uncertain.
                    let doubts = tests.into_iter().filter(|test| *test != Value::Bool(true));
                    let doubts = doubts.map(|_| Value::Expression("a filter".to_owned()));
                    inner.value(body).into_items().into_iter().chain(doubts).collect()
                };
                let mut results: Vec<Value> =
                    self.value(items).into_items().into_iter().flat_map(turn).collect();
                let mut doubted = false;
                results.retain(|item| {
                    *item != Value::Expression("a filter".to_owned())
                        || !std::mem::replace(&mut doubted, true)
                });
                Value::List(results)
            }
        }
    }

    fn spend(self, bytes: usize) -> bool {
        // Zero means that it ran out, so the step that gets there is the one to cut the chain.
        let left = self.budget.get().checked_sub(bytes).filter(|left| *left > 0);
        if left.is_none()
            && self.budget.get() > 0
            && let Some((resolver, _)) = self.place
        {
            resolver.depth.cut();
        }
        self.budget.set(left.unwrap_or(0));
        left.is_some()
    }

    fn copy(self, value: &Value) -> Value {
        if self.spend(value.size()) { value.clone() } else { too_large() }
    }

    fn variable(self, term: &Term) -> Option<&'e Value> {
        self.variables
            .iter()
            .rev()
            .find(|(name, _)| matches!(term, Term::Name(wanted) if wanted == name))
            .map(|(_, value)| *value)
    }

    fn reference(self, term: &Term) -> Value {
        if let Some(value) = self.variable(term) {
            return self.copy(value);
        }
        let Some((resolver, point)) = self.place else {
            return operations::outside(term.dotted().unwrap_or_default());
        };
        let targets = match term {
            Term::Attribute(owner, name) if name == "__name__" => {
                return match self.value(owner) {
                    Value::Expression(defined) if crate::config::layout::is_identifier(&defined) => {
                        Value::Text(defined)
                    }
                    other => Value::Unknown(format!("{other}.__name__")),
                };
            }
            Term::Attribute(owner, name) if owner.dotted().is_none() || self.variable(owner).is_some() => {
                let owner = self.value(owner).to_string();
                match resolver.modules.get(&owner) {
                    Some(module) => resolver.attribute(module, name),
                    None => return Value::Expression(format!("{owner}.{name}")),
                }
            }
            // An enum's member is itself, whatever its value.
            Term::Attribute(owner, name)
                if let Some(class) =
                    resolver.class_of(owner, point).filter(|class| resolver.is_enum(*class)) =>
            {
                return Value::Expression(format!("{}.{name}", class.binding.name));
            }
            _ => resolver.resolve(term, point),
        };
        // Each branch of a condition may give it another value.
        let mut values: Vec<Value> = targets.iter().map(|target| self.target(resolver, target)).collect();
        values.dedup();
        match values.len() {
            0 => Value::Unknown(term.dotted().unwrap_or_default()),
            1 => values.swap_remove(0),
            // A name that any branch lists is listed.
            _ if values.iter().any(|value| matches!(value, Value::List(_))) => {
                Value::List(values.into_iter().flat_map(Value::into_items).collect())
            }
            _ => Value::Unknown(format!(
                "one of ({})",
                values.iter().map(Value::to_string).collect::<Vec<_>>().join(", ")
            )),
        }
    }

    fn target(self, resolver: &'e Resolver<'a>, target: &Target<'a>) -> Value {
        match target {
            Target::Module(module) => Value::Unknown(module.name.clone()),
            Target::Outside(dotted, _) => operations::outside(dotted.clone()),
            Target::Unreadable(site) => Value::Unknown(format!("a name in {}", site.path)),
            Target::Binding(Found { binding, point }) | Target::BoundMethod(Found { binding, point }) => {
                match (binding.value(), &binding.bound) {
                    (Some(term), _) => {
                        let there = Evaluator {
                            place: Some((resolver, *point)),
                            variables: &[],
                            budget: self.budget,
                        };
                        resolver.depth.through(binding, || there.value(term)).unwrap_or_else(too_large)
                    }
                    // Callers cannot name it, so under another name it may be the same.
                    (None, Bound::Function(_) | Bound::Class(_)) if binding.name.starts_with('_') => {
                        Value::Unknown(format!(
                            "{}.{}",
                            super::location::root(&point.file.location.module),
                            binding.name
                        ))
                    }
                    (None, Bound::Function(_) | Bound::Class(_)) => Value::Expression(binding.name.clone()),
                    (None, _) => Value::Unknown(binding.name.clone()),
                }
            }
        }
    }

    fn call(self, callee: &Term, args: Vec<Value>, keywords: Vec<(&str, Value)>) -> Value {
        if let Term::Attribute(owner, method) = callee
            && operations::METHODS.contains(&method.as_str())
        {
            return operations::method(self.value(owner), method, args);
        }
        let is_private = |class: Found<'_>| class.binding.name.starts_with('_');
        if args.is_empty()
            && keywords.is_empty()
            && self
                .place
                .and_then(|(resolver, point)| resolver.class_of(callee, point))
                .is_some_and(is_private)
        {
            // A sentinel.
            return Value::Expression("object()".to_owned());
        }
        let callee = self.value(callee);
        let module = match (&callee, args.as_slice(), self.place) {
            (Value::Expression(name), [], Some((_, point)))
                if matches!(name.as_str(), "dir" | "globals" | "vars" | "locals") =>
            {
                Some(point)
            }
            (Value::Expression(name), [Value::Unknown(module)], Some((resolver, _))) if name == "dir" => {
                resolver.modules.get(module).and_then(|module| Point::end_of(module.files().next()?))
            }
            _ => None,
        };
        match module.zip(self.place) {
            Some((point, (resolver, _))) => self.copy(&bound_names(resolver, point)),
            None => operations::call(&callee, args, keywords),
        }
    }
}

/// What `dir()` gives at a point.
fn bound_names<'a>(resolver: &Resolver<'a>, point: Point<'a>) -> Value {
    let (mut names, mut is_open) = (std::collections::BTreeSet::new(), false);
    let point = Point { class: None, ..point };
    for found in (0..point.before.min(point.summary.scope.bindings.len())).map(|at| point.found(at)) {
        match &found.binding.bound {
            _ if found.binding.reach == Reach::Never => {}
            Bound::Star { .. } | Bound::Generated { .. } => {
                let offer = resolver.offer(found);
                names.extend(offer.names.iter().cloned());
                is_open |= offer.gap.is_some();
            }
            Bound::Delete => _ = names.remove(&found.binding.name),
            _ => _ = names.insert(found.binding.name.clone()),
        }
    }
    Value::List(
        names
            .into_iter()
            .map(Value::Text)
            .chain(is_open.then(|| Value::Expression("dir()".to_owned())))
            .collect(),
    )
}

fn too_large() -> Value {
    Value::Unknown("a value too large to work out".to_owned())
}
