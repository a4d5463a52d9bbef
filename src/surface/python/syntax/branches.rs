//! Which branch of an `if` is likely to run, from its spelling alone. The resolver decides tests of the platform and of
//! Python's version.

use crate::surface::python::summary::{Reach, Term};
use crate::surface::{Operator, Value};

/// How sure the body of an `if` is to run, and how sure the rest. `None` for what never runs on import.
pub fn of(test: &Term) -> (Option<Reach>, Option<Reach>) {
    let guess = |taken| match taken {
        true => (Some(Reach::Likely), Some(Reach::Unlikely)),
        false => (Some(Reach::Unlikely), Some(Reach::Likely)),
    };
    match test {
        Term::Literal(Value::Bool(false)) => (Some(Reach::Never), Some(Reach::Always)),
        _ if test.is_type_checking() => (Some(Reach::Never), Some(Reach::Always)),
        Term::Operation(Operator::Not, operands) => {
            let (body, rest) = of(&operands[0]);
            (rest, body)
        }
        Term::Operation(Operator::Equal, operands) if operands.contains(&Term::text("__main__")) => {
            (None, Some(Reach::Always))
        }
        // As in `if numpy is None:`, where an optional dependency is missing.
        Term::Operation(Operator::Is, operands) => guess(operands[1] != Term::Literal(Value::None)),
        _ => guess(!matches!(test.last_name(), Some("PY2" | "WIN" | "WINDOWS" | "IS_WINDOWS"))),
    }
}
