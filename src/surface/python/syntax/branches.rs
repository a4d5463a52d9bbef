//! Which branch of an `if` at the top of a module runs.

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
        _ if test.is_reference() && matches!(test.last_name(), Some("TYPE_CHECKING" | "MYPY")) => {
            (Some(Reach::Never), Some(Reach::Always))
        }
        Term::Operation(Operator::Not, operands) => {
            let (body, rest) = of(&operands[0]);
            (rest, body)
        }
        Term::Operation(Operator::Equal, operands) if operands.contains(&Term::text("__main__")) => {
            (None, Some(Reach::Always))
        }
        Term::Operation(Operator::Equal, operands) => guess(!operands.iter().any(is_another_system)),
        // As in `if numpy is None:`, where an optional dependency is missing.
        Term::Operation(Operator::Is, operands) => guess(operands[1] != Term::Literal(Value::None)),
        Term::Operation(Operator::Less | Operator::LessOrEqual, operands) => {
            let mut is_for_old_pythons = false;
            operands[0].walk(&mut |term| is_for_old_pythons |= term.last_name() == Some("version_info"));
            guess(!is_for_old_pythons)
        }
        Term::Call { args, .. } => guess(!args.iter().any(is_another_system)),
        _ => guess(!matches!(test.last_name(), Some("PY2" | "WIN" | "WINDOWS" | "IS_WINDOWS"))),
    }
}

fn is_another_system(term: &Term) -> bool {
    let systems = ["win", "win32", "nt", "windows", "cygwin", "darwin", "java", "emscripten"];
    matches!(term, Term::Literal(Value::Text(name)) if systems.contains(&name.to_lowercase().as_str()))
}
