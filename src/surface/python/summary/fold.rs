//! Working out a default or a list of names from constants, without running anything.

use std::cell::Cell;

use super::operations;
use super::term::{LoopTarget, Term};
use crate::surface::{Form, IgnoreEq, Operator, Value};

/// How many bytes of values one evaluation may make, so that constants which double each other end.
pub const BUDGET: usize = 16 << 20;

/// What the names in a term stand for. `budget` is to be passed on to [`evaluate`].
pub trait Names {
    /// Of `a` or `a.b.c`.
    fn value_of(&self, reference: &Term, budget: &Cell<usize>) -> Value;

    fn value_in_module(&self, module: &str, name: &str, budget: &Cell<usize>) -> Value;

    /// What `dir` gives for a module, or with none, for the place of the term.
    fn bound_names(&self, module: Option<&str>) -> Option<Value>;

    /// Whether calling this with no arguments gives an object whose only use is to be unlike all others.
    fn makes_a_sentinel(&self, callee: &Term) -> bool;

    /// Is told when the budget runs out.
    fn ran_out(&self);
}

/// The value of a term whose names stand for themselves.
pub fn alone(term: &Term) -> Value {
    Evaluator { names: None, variables: &[], budget: &Cell::new(BUDGET) }.value(term)
}

pub fn evaluate(term: &Term, names: &dyn Names, budget: &Cell<usize>) -> Value {
    Evaluator { names: Some(names), variables: &[], budget }.value(term)
}

/// As [`evaluate`], with some variables given.
pub fn evaluate_with(term: &Term, names: &dyn Names, variables: &[(&str, &Value)]) -> Value {
    Evaluator { names: Some(names), variables, budget: &Cell::new(BUDGET) }.value(term)
}

pub fn too_large() -> Value {
    Value::Unknown("a value too large to work out".to_owned())
}

#[derive(Clone, Copy)]
struct Evaluator<'e> {
    names: Option<&'e dyn Names>,
    /// The loop variables in force.
    variables: &'e [(&'e str, &'e Value)],
    budget: &'e Cell<usize>,
}

impl<'e> Evaluator<'e> {
    fn value(self, term: &Term) -> Value {
        if !self.spend(size_of::<Value>()) {
            return too_large();
        }
        if let Some(found) = self.look_up(term) {
            return found;
        }
        match term {
            Term::Literal(value) => self.copy(value),
            Term::Name(_) | Term::Attribute(..) => self.reference(term),
            Term::List(items) => Value::List(self.unpacked(items)),
            Term::Operation(Operator::Set, items) => operations::set(self.unpacked(items)),
            Term::Operation(operator, operands) => operations::apply(*operator, self.all(operands)),
            Term::Call { callee, args, keywords } => self.call(term, callee, args, keywords),
            Term::Each { target, items, conditions, body } => self.each(target, items, conditions, body),
            Term::Opaque { digest, text, references } => {
                Value::Computed(Form::Opaque { digest: *digest, text: text.clone() }, self.all(references))
            }
            Term::Unknowable => {
                Value::Computed(Form::Opaque { digest: 0, text: IgnoreEq("...".into()) }, Vec::new())
            }
        }
    }

    /// `key in table`, `table[key]` or `table.get(key)`, where a variable holds the table. It is not copied.
    fn look_up(self, term: &Term) -> Option<Value> {
        let row = |table: &Term, key: &Term| {
            let Term::Name(table) = table else { return None };
            let table = self.variable(table)?;
            // A variable as the key is not worked out twice if the table cannot tell.
            let Term::Name(key) = key else { return None };
            operations::row(table, self.variable(key)?.as_text()?)
        };
        match term {
            Term::Operation(operator @ (Operator::In | Operator::NotIn), parts)
                if let [key, table] = &parts[..] =>
            {
                Some(Value::Bool(row(table, key)?.is_some() == (*operator == Operator::In)))
            }
            Term::Operation(Operator::Index, parts) if let [table, key] = &parts[..] => {
                Some(self.copy(row(table, key)??))
            }
            Term::Call { callee, args, .. }
                if let Term::Attribute(table, method) = &**callee
                    && method == "get" =>
            {
                Some(match row(table, args.first()?)? {
                    Some(value) => self.copy(value),
                    None => args.get(1).map_or(Value::None, |default| self.value(default)),
                })
            }
            _ => None,
        }
    }

    fn all(self, terms: &[Term]) -> Vec<Value> {
        terms.iter().map(|term| self.value(term)).collect()
    }

    fn unpacked(self, items: &[Term]) -> Vec<Value> {
        let expand = |item: &Term| match item {
            Term::Operation(Operator::Unpack, inner) => self.value(&inner[0]).into_items(),
            _ => vec![self.value(item)],
        };
        items.iter().flat_map(expand).collect()
    }

    /// An item that may or may not pass the conditions is kept, and the list ends with the conditions themselves.
    fn each(self, target: &LoopTarget, items: &Term, conditions: &[Term], body: &Term) -> Value {
        let (mut results, mut is_doubtful) = (Vec::new(), false);
        let items = self.value(items).into_items();
        // How many turns these make is not known, whatever each turn gives.
        let uncounted =
            items.iter().filter(|&item| !operations::has_known_length(std::slice::from_ref(item)));
        let uncounted: Vec<_> = uncounted.map(|item| self.copy(item)).collect();
        for item in items {
            self.with(target, item, |inner| {
                let outcomes: Vec<_> = inner.all(conditions).iter().map(operations::truth).collect();
                if !outcomes.contains(&Some(false)) {
                    is_doubtful |= outcomes.contains(&None);
                    results.extend(inner.value(body).into_items());
                }
            });
        }
        if uncounted.iter().any(|items| !results.contains(items)) {
            results.push(Value::Computed(Form::Filter, uncounted));
        }
        if is_doubtful {
            let item = Value::Atom("item".to_owned());
            self.with(target, item, |inner| {
                results.push(Value::Computed(Form::Filter, inner.all(conditions)))
            });
        }
        Value::List(results)
    }

    /// Runs `turn` with a loop's variables bound to `item`.
    fn with(self, target: &LoopTarget, item: Value, turn: impl FnOnce(Evaluator<'_>)) {
        let bound: Vec<(&str, Value)> = match target {
            LoopTarget::Whole(name) => vec![(name, item)],
            LoopTarget::Parts(names) => {
                let part = |at: usize| {
                    operations::apply(Operator::Index, vec![self.copy(&item), Value::Number(at as f64)])
                };
                names.iter().enumerate().map(|(at, name)| (name.as_str(), part(at))).collect()
            }
        };
        let own = bound.iter().map(|(name, value)| (*name, value));
        let variables: Vec<_> = self.variables.iter().copied().chain(own).collect();
        turn(Evaluator { variables: &variables, ..self });
    }

    fn spend(self, bytes: usize) -> bool {
        // Zero means that it has run out, so only the step that gets there says so.
        let left = self.budget.get().checked_sub(bytes).filter(|left| *left > 0);
        if left.is_none()
            && self.budget.get() > 0
            && let Some(names) = self.names
        {
            names.ran_out();
        }
        self.budget.set(left.unwrap_or(0));
        left.is_some()
    }

    fn copy(self, value: &Value) -> Value {
        if self.spend(value.size()) { value.clone() } else { too_large() }
    }

    fn variable(self, wanted: &str) -> Option<&'e Value> {
        self.variables.iter().rev().find(|(name, _)| *name == wanted).map(|(_, value)| *value)
    }

    /// Whether it is a dotted name that starts with no loop variable.
    fn is_free(self, term: &Term) -> bool {
        match term {
            Term::Name(name) => self.variable(name).is_none(),
            Term::Attribute(owner, _) => self.is_free(owner),
            _ => false,
        }
    }

    fn reference(self, term: &Term) -> Value {
        match (term, self.names) {
            (Term::Name(name), _) if let Some(value) = self.variable(name) => self.copy(value),
            (Term::Attribute(owner, name), names) if name == "__name__" || !self.is_free(owner) => {
                match (self.value(owner), names) {
                    (Value::Definition(defined), _) if name == "__name__" => {
                        Value::Text(crate::surface::api::last_part(&defined.name).to_owned())
                    }
                    (Value::Module(module), Some(names)) if name != "__name__" => {
                        names.value_in_module(&module, name, self.budget)
                    }
                    (owner, _) => owner.attribute(name),
                }
            }
            (_, Some(names)) => names.value_of(term, self.budget),
            (_, None) => operations::outside(term.dotted().unwrap_or_default()),
        }
    }

    fn call(self, whole: &Term, callee: &Term, args: &[Term], keywords: &[(String, Term)]) -> Value {
        let args = self.all(args);
        let keywords: Vec<_> =
            keywords.iter().map(|(name, value)| (name.as_str(), self.value(value))).collect();
        if let Term::Attribute(owner, method) = callee
            && operations::METHODS.contains(&method.as_str())
        {
            return operations::method(self.value(owner), method, args, keywords);
        }
        if let Some(names) = self.names.filter(|_| keywords.is_empty() && self.is_free(callee)) {
            let listed = match &args[..] {
                [] if whole.is_own_names_call() => names.bound_names(None),
                [] if names.makes_a_sentinel(callee) => {
                    return operations::call(Value::Atom("object".to_owned()), args, keywords);
                }
                [Value::Module(module)] if whole.is_dir_call() => names.bound_names(Some(module)),
                _ => None,
            };
            if let Some(listed) = listed {
                return self.copy(&listed);
            }
        }
        operations::call(self.value(callee), args, keywords)
    }
}
