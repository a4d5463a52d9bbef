//! On which platforms and Pythons a name exists. A test that cannot be told counts as going either way.

use std::cell::Cell;

use super::{Found, Point, Resolver, Target};
use crate::surface::python::modules::Module;
use crate::surface::python::summary::{Bound, Condition, Reach, Term};
use crate::surface::{Environments, Operator, Platform, Value};

/// How many imports and constants are followed for one name. Past that, it is taken to exist.
const MAX_STEPS: usize = 256;

/// What `sys.platform`, `os.name` and `platform.system()` are on Linux, macOS and Windows.
const PLATFORM_NAMES: [(&str, [&str; 3]); 3] = [
    ("sys.platform", ["linux", "darwin", "win32"]),
    ("os.name", ["posix", "posix", "nt"]),
    ("platform.system", ["Linux", "Darwin", "Windows"]),
];

/// Where a test may hold, and where it may fail.
#[derive(Clone, Copy)]
struct Outcome {
    holds: Environments,
    fails: Environments,
}

impl Outcome {
    const EITHER: Self = Self { holds: Environments::ALL, fails: Environments::ALL };

    fn negated(self) -> Self {
        Self { holds: self.fails, fails: self.holds }
    }

    fn and(self, other: Self) -> Self {
        Self { holds: self.holds & other.holds, fails: self.fails | other.fails }
    }
}

impl<'a> Resolver<'a> {
    pub fn availability(&self, module: &'a Module<'a>, name: &str) -> Environments {
        Availability { resolver: self, steps: Cell::new(MAX_STEPS) }.in_module(module, name)
    }

    /// Of a name in the body of a class. Nowhere, if the body does not bind it.
    pub fn availability_in_class(&self, end: Point<'a>, name: &str) -> Environments {
        let availability = Availability { resolver: self, steps: Cell::new(MAX_STEPS) };
        availability.of_bindings(end, end.scope().0.positions(name), name).unwrap_or(Environments::NONE)
    }
}

struct Availability<'r, 'a> {
    resolver: &'r Resolver<'a>,
    steps: Cell<usize>,
}

impl<'a> Availability<'_, 'a> {
    fn may_step(&self) -> bool {
        self.steps.replace(self.steps.get().saturating_sub(1)) > 0
    }

    fn in_module(&self, module: &'a Module<'a>, name: &str) -> Environments {
        let Some(end) = module.files().next().filter(|_| self.may_step()).and_then(Point::end_of) else {
            return Environments::ALL;
        };
        let mut positions = self.resolver.wildcards_binding(end, name, 0..usize::MAX);
        positions.extend(end.summary.scope.positions(name));
        positions.sort_unstable();
        self.of_bindings(end, &positions, name).unwrap_or(Environments::ALL)
    }

    /// `None` if none of them runs.
    fn of_bindings(&self, end: Point<'a>, positions: &[usize], name: &str) -> Option<Environments> {
        let mut exists = None;
        for found in
            positions.iter().map(|&at| end.found(at)).filter(|found| found.binding.reach != Reach::Never)
        {
            let runs = self.of_conditions(found);
            let imported = |module: &str, name: &str| match self.resolver.modules.get(module) {
                Some(module) if module.name != found.point.file.location().module => {
                    self.in_module(module, name)
                }
                _ => Environments::ALL,
            };
            let before = exists.unwrap_or(Environments::NONE);
            exists = Some(match &found.binding.bound {
                Bound::Delete if found.binding.condition.is_some() => before & runs.fails,
                Bound::Delete => before,
                Bound::From { module, name, .. } => before | (runs.holds & imported(module, name)),
                Bound::Star { module } => before | (runs.holds & imported(module, name)),
                _ => before | runs.holds,
            });
        }
        exists
    }

    fn of_conditions(&self, found: Found<'a>) -> Outcome {
        let always = Outcome { holds: Environments::ALL, fails: Environments::NONE };
        Condition::chain(&found.binding.condition).fold(always, |outcome, condition| {
            let test = self.test(&condition.test, found.point);
            outcome.and(if condition.holds { test } else { test.negated() })
        })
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
            Term::Operation(operator, operands) if let [left, right] = &operands[..] => {
                self.comparison(*operator, left, right, point)
            }
            Term::Call { callee, args, .. }
                if let (Term::Attribute(subject, method), [prefix]) = (&**callee, &args[..])
                    && method == "startswith" =>
            {
                let prefixes = texts(self.resolver.evaluate(prefix, point));
                self.of_platform(subject, point, |name| {
                    Some(prefixes.as_ref()?.iter().any(|one| name.starts_with(one)))
                })
            }
            // A flag such as `WINDOWS = sys.platform == "win32"`.
            flag if flag.is_reference() && self.may_step() => match self.resolver.resolve(flag, point)[..] {
                [Target::Binding(found)] => found.binding.value().map(|value| self.test(value, found.point)),
                _ => None,
            },
            _ => None,
        };
        outcome.unwrap_or(Outcome::EITHER)
    }

    fn comparison(&self, operator: Operator, left: &Term, right: &Term, point: Point<'a>) -> Option<Outcome> {
        let value = self.resolver.evaluate(right, point);
        let is_negated = matches!(operator, Operator::NotEqual | Operator::NotIn);
        let of_name = |name: &str| {
            let is_it = match (operator, &value) {
                (Operator::In | Operator::NotIn, Value::Text(text)) => text.contains(name),
                (Operator::Equal | Operator::NotEqual | Operator::In | Operator::NotIn, _) => {
                    texts(value.clone())?.iter().any(|one| one == name)
                }
                _ => return None,
            };
            Some(is_it != is_negated)
        };
        self.of_platform(left, point, of_name).or_else(|| self.of_version(operator, left, &value, point))
    }

    /// `test` is given what `subject` is on each platform. Other platforms may go either way.
    fn of_platform(
        &self,
        subject: &Term,
        point: Point<'a>,
        test: impl Fn(&str) -> Option<bool>,
    ) -> Option<Outcome> {
        let dotted = self.outside_name(subject.callee(), point)?;
        let (_, names) = PLATFORM_NAMES.iter().find(|(known, _)| *known == dotted)?;
        let others = Environments::on(Platform::Other);
        let mut outcome = Outcome { holds: others, fails: others };
        for (platform, name) in Platform::ALL.into_iter().zip(names) {
            let side = if test(name)? { &mut outcome.holds } else { &mut outcome.fails };
            *side = *side | Environments::on(platform);
        }
        Some(outcome)
    }

    fn of_version(
        &self,
        operator: Operator,
        subject: &Term,
        bound: &Value,
        point: Point<'a>,
    ) -> Option<Outcome> {
        // Which of the major, minor and micro versions are compared.
        let (whole, parts) = match subject {
            Term::Operation(Operator::Index, operands) => {
                match self.resolver.evaluate(operands.get(1)?, point) {
                    Value::Number(index) if index < 2.0 => (&operands[0], index as usize..index as usize + 1),
                    Value::Computed(_, slice) if slice == [Value::None, Value::Number(2.0), Value::None] => {
                        (&operands[0], 0..2)
                    }
                    _ => return None,
                }
            }
            Term::Attribute(owner, part) if part == "major" => (&**owner, 0..1),
            Term::Attribute(owner, part) if part == "minor" => (&**owner, 1..2),
            whole => (whole, 0..3),
        };
        if self.outside_name(whole, point)? != "sys.version_info" {
            return None;
        }
        let number =
            |value: &Value| if let Value::Number(number) = value { Some(*number as u32) } else { None };
        let bound: Vec<u32> = match bound {
            Value::List(items) => items.iter().map(number).collect::<Option<_>>()?,
            one => vec![number(one)?],
        };
        let passes = |minor: u8, micro: u32| {
            let order = [3, u32::from(minor), micro][parts.clone()].cmp(&bound[..]);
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
            Environments::with_pythons(|minor| {
                [0, u32::MAX].into_iter().any(|micro| passes(minor, micro) != Some(!wanted))
            })
        };
        Some(Outcome { holds: with(true), fails: with(false) })
    }

    fn outside_name(&self, term: &Term, point: Point<'a>) -> Option<String> {
        match self.resolver.resolve(term, point).pop()? {
            Target::Outside(dotted, _) => Some(dotted),
            _ => None,
        }
    }
}

/// Of one text, or of a list of them.
fn texts(value: Value) -> Option<Vec<String>> {
    let items = if let Value::Text(_) = value { vec![value] } else { value.into_items() };
    items.iter().map(|item| item.as_text().map(str::to_owned)).collect()
}
