//! On which platforms and Pythons a binding runs. A test that cannot be decided counts as going either way.

use std::cell::Cell;

use super::{Found, Point, Resolver, Target};
use crate::surface::api::root;
use crate::surface::python::summary::{Bound, Condition, Reach, Term, fold};
use crate::surface::{Assumption, Environments, Guard, IgnoreEq, Operator, Platform, Test, Value};

/// How many flags are followed for one binding. Past that, a test may go either way.
const MAX_STEPS: usize = 256;

/// What `sys.platform`, `os.name` and `platform.system()` are on Linux, macOS and Windows.
const PLATFORM_NAMES: [(&str, [&str; 3]); 3] = [
    ("sys.platform", ["linux", "darwin", "win32"]),
    ("os.name", ["posix", "posix", "nt"]),
    ("platform.system", ["Linux", "Darwin", "Windows"]),
];

/// When a binding runs.
#[derive(Clone)]
pub struct Runs {
    /// Where it may.
    pub guard: Guard,
    /// Where it surely does, and so replaces what was bound before.
    pub surely: Environments,
}

/// Where a test may hold, and where it may fail.
#[derive(Clone, Copy)]
struct Outcome {
    holds: Environments,
    fails: Environments,
}

impl Outcome {
    const EITHER: Self = Self { holds: Environments::ALL, fails: Environments::ALL };
    const TRUE: Self = Self { holds: Environments::ALL, fails: Environments::NONE };

    fn negated(self) -> Self {
        Self { holds: self.fails, fails: self.holds }
    }

    fn negated_if(self, is_negated: bool) -> Self {
        if is_negated { self.negated() } else { self }
    }

    fn and(self, other: Self) -> Self {
        Self { holds: self.holds & other.holds, fails: self.fails | other.fails }
    }
}

impl<'a> Resolver<'a> {
    pub fn runs(&self, found: Found<'a>) -> Runs {
        let maybe = Runs { guard: Guard::ALWAYS, surely: Environments::NONE };
        match (found.binding.reach, &found.binding.condition) {
            (Reach::Always, _) => Runs { surely: Environments::ALL, ..maybe },
            (Reach::Never, _) | (_, None) => maybe,
            _ => {
                let decide = || Decider { resolver: self, steps: Cell::new(MAX_STEPS) }.runs(found);
                self.depth
                    .through(found.id(), || self.runs.get(found.id(), decide))
                    .flatten()
                    .unwrap_or(maybe)
            }
        }
    }

    /// Whether it is a `del` that a current Python is taken to run on every platform.
    pub(super) fn is_deletion(&self, found: Found<'a>) -> bool {
        found.binding.bound == Bound::Delete
            && found.binding.reach <= Reach::Likely
            && (self.supported(found.point) & !self.runs(found).guard.environments).is_empty()
    }

    pub(super) fn supported(&self, point: Point<'a>) -> Environments {
        self.settings.supported_by(&point.file.location().module)
    }
}

struct Decider<'r, 'a> {
    resolver: &'r Resolver<'a>,
    steps: Cell<usize>,
}

impl<'a> Decider<'_, 'a> {
    fn runs(&self, found: Found<'a>) -> Runs {
        let supported = self.resolver.supported(found.point);
        let (mut whole, mut assumptions, mut assumed_in) = (Outcome::TRUE, Vec::new(), Environments::NONE);
        for condition in Condition::chain(&found.binding.condition) {
            let outcome = self.test(&condition.test, found.point).negated_if(!condition.holds);
            let undecided = outcome.holds & outcome.fails & supported & !Environments::on(Platform::Other);
            if !undecided.is_empty() {
                assumptions.push(assumption(&condition.test, condition.holds));
                assumed_in = assumed_in | undecided;
            }
            whole = whole.and(outcome);
            if condition.is_deepest() {
                whole = whole.and(Outcome::EITHER);
            }
        }
        assumptions.reverse();
        let guard =
            Guard { environments: whole.holds & supported, assumptions, undecided: IgnoreEq(assumed_in) };
        Runs { guard, surely: !whole.fails }
    }

    fn test(&self, test: &Term, point: Point<'a>) -> Outcome {
        let each = |tests: &'_ [Term]| {
            tests.iter().map(|test| self.test(test, point)).collect::<Vec<_>>().into_iter()
        };
        let outcome = match test {
            Term::Operation(Operator::Not, inner) => each(inner).next().map(Outcome::negated),
            Term::Operation(Operator::And, tests) => each(tests).reduce(Outcome::and),
            Term::Operation(Operator::Or, tests) => {
                each(tests).map(Outcome::negated).reduce(Outcome::and).map(Outcome::negated)
            }
            // A branch for the build of the documentation runs for no caller.
            Term::Operation(operator @ (Operator::In | Operator::NotIn), operands)
                if self.is_about_sphinx(operands, point) =>
            {
                Some(Outcome::TRUE.negated_if(*operator == Operator::In))
            }
            Term::Operation(operator, operands) if let [left, right] = &operands[..] => {
                self.comparison(*operator, left, right, point)
            }
            Term::Call { callee, args, .. }
                if let (Term::Attribute(subject, method), [prefix]) = (&**callee, &args[..])
                    && method == "startswith" =>
            {
                self.platform_names(subject, point).and_then(|names| {
                    let prefixes = texts(self.resolver.evaluate(prefix, point))?;
                    Some(of_platforms(names.map(|name| prefixes.iter().any(|one| name.starts_with(one)))))
                })
            }
            _ if test.is_type_checking() => Some(Outcome::TRUE.negated()),
            flag if flag.is_reference() => self.flag(flag, point),
            _ => None,
        };
        outcome.unwrap_or(Outcome::EITHER)
    }

    /// As in `"sphinx" in sys.modules`.
    fn is_about_sphinx(&self, operands: &[Term], point: Point<'a>) -> bool {
        let [Term::Literal(Value::Text(module)), loaded] = operands else { return false };
        root(module) == "sphinx" && self.outside_name(loaded, point).as_deref() == Some("sys.modules")
    }

    /// As in `WINDOWS = sys.platform == "win32"`. A flag that is a plain `False` may be set by a function.
    fn flag(&self, flag: &Term, point: Point<'a>) -> Option<Outcome> {
        self.steps.set(self.steps.get().checked_sub(1)?);
        match &self.resolver.resolve(flag, point)[..] {
            [Target::Binding(found)] => Some(self.test(found.binding.value()?, found.point)),
            [Target::Outside(dotted, _)] if dotted == "six.PY3" => Some(Outcome::TRUE),
            [Target::Outside(dotted, _)] if dotted == "six.PY2" => Some(Outcome::TRUE.negated()),
            _ => None,
        }
    }

    fn comparison(&self, operator: Operator, left: &Term, right: &Term, point: Point<'a>) -> Option<Outcome> {
        let is_negated = matches!(operator, Operator::NotEqual | Operator::NotIn);
        let is_membership = matches!(operator, Operator::In | Operator::NotIn);
        if !is_membership && !matches!(operator, Operator::Equal | Operator::NotEqual) {
            return self.of_version(operator, [left, right], point);
        }
        let value = |term| self.resolver.evaluate(term, point);
        let answers = if let Some(names) = self.platform_names(left, point) {
            match value(right) {
                Value::Text(text) if is_membership => names.map(|name| text.contains(&name)),
                other => {
                    let wanted = texts(other)?;
                    names.map(|name| wanted.contains(&name))
                }
            }
        } else if let Some(names) = self.platform_names(right, point) {
            let Value::Text(text) = value(left) else { return None };
            names.map(|name| if is_membership { name.contains(&text) } else { name == text })
        } else {
            return self.of_version(operator, [left, right], point);
        };
        Some(of_platforms(answers).negated_if(is_negated))
    }

    /// What `subject` is on Linux, macOS and Windows, if it names the platform.
    fn platform_names(&self, subject: &Term, point: Point<'a>) -> Option<[String; 3]> {
        if let Term::Call { callee, .. } = subject
            && let Term::Attribute(inner, method) = &**callee
            && method == "lower"
        {
            return Some(self.platform_names(inner, point)?.map(|name| name.to_lowercase()));
        }
        let dotted = self.outside_name(subject.callee(), point)?;
        let (_, names) = PLATFORM_NAMES.iter().find(|(known, _)| *known == dotted)?;
        Some(names.map(str::to_owned))
    }

    fn of_version(&self, operator: Operator, [left, right]: [&Term; 2], point: Point<'a>) -> Option<Outcome> {
        let (parts, bound, is_reversed) = match self.version_parts(left, point) {
            Some(parts) => (parts, right, false),
            None => (self.version_parts(right, point)?, left, true),
        };
        let number =
            |value: &Value| if let Value::Number(number) = value { Some(*number as u32) } else { None };
        let bound: Vec<u32> = match self.resolver.evaluate(bound, point) {
            Value::List(items) => items.iter().map(number).collect::<Option<_>>()?,
            one => vec![number(&one)?],
        };
        let passes = |minor: u8, micro: u32| {
            let order = [3, u32::from(minor), micro][parts.clone()].cmp(&bound[..]);
            let order = if is_reversed { order.reverse() } else { order };
            match operator {
                Operator::Less => Some(order.is_lt()),
                Operator::LessOrEqual => Some(order.is_le()),
                Operator::Greater => Some(order.is_gt()),
                Operator::GreaterOrEqual => Some(order.is_ge()),
                Operator::Equal => Some(order.is_eq()),
                Operator::NotEqual => Some(order.is_ne()),
                _ => None,
            }
        };
        let with = |wanted: bool| {
            let micros = [0, bound.get(2).copied().unwrap_or(0), u32::MAX];
            Environments::with_pythons(|minor| {
                micros.iter().any(|&micro| passes(minor, micro) != Some(!wanted))
            })
        };
        Some(Outcome { holds: with(true), fails: with(false) })
    }

    /// Which of the major, minor and micro versions of Python `subject` is.
    fn version_parts(&self, subject: &Term, point: Point<'a>) -> Option<std::ops::Range<usize>> {
        let (whole, parts) = match subject {
            Term::Operation(Operator::Index, operands) => match fold::alone(operands.get(1)?) {
                Value::Number(index @ 0.0..2.0) => (&operands[0], index as usize..index as usize + 1),
                Value::Computed(_, slice) => match slice[..] {
                    [Value::None | Value::Number(0.0), Value::Number(end @ 1.0..=3.0), Value::None] => {
                        (&operands[0], 0..end as usize)
                    }
                    _ => return None,
                },
                _ => return None,
            },
            Term::Attribute(owner, part) if part == "major" => (&**owner, 0..1),
            Term::Attribute(owner, part) if part == "minor" => (&**owner, 1..2),
            whole => (whole, 0..3),
        };
        if self.outside_name(whole, point)? == "sys.version_info" { Some(parts) } else { None }
    }

    fn outside_name(&self, term: &Term, point: Point<'a>) -> Option<String> {
        match self.resolver.resolve(term, point).pop()? {
            Target::Outside(dotted, _) => Some(dotted),
            _ => None,
        }
    }
}

/// From a test's answers on Linux, macOS and Windows. One that names none of them is about some other platform.
fn of_platforms(answers: [bool; 3]) -> Outcome {
    let others = Environments::on(Platform::Other);
    let holds = if answers.contains(&true) { Environments::NONE } else { others };
    let mut outcome = Outcome { holds, fails: others };
    for (platform, answer) in Platform::ALL.into_iter().zip(answers) {
        let side = if answer { &mut outcome.holds } else { &mut outcome.fails };
        *side = *side | Environments::on(platform);
    }
    outcome
}

fn assumption(test: &Term, holds: bool) -> Assumption {
    let opposite =
        |operator, operands: &[Term]| assumption(&Term::Operation(operator, operands.to_vec()), !holds);
    match test {
        Term::Unknowable => Assumption { test: Test::Attempt, holds },
        Term::Operation(Operator::Not, inner) => assumption(&inner[0], !holds),
        Term::Operation(Operator::NotEqual, operands) => opposite(Operator::Equal, operands),
        Term::Operation(Operator::IsNot, operands) => opposite(Operator::Is, operands),
        Term::Operation(Operator::NotIn, operands) => opposite(Operator::In, operands),
        _ => Assumption { test: Test::Expression(fold::alone(test).to_string()), holds },
    }
}

/// Of one text, or of a list of them.
fn texts(value: Value) -> Option<Vec<String>> {
    let items = if let Value::Text(_) = value { vec![value] } else { value.into_items() };
    items.iter().map(|item| item.as_text().map(str::to_owned)).collect()
}
