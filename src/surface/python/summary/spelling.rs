//! What a file must spell to reach beyond the names that it has. A summary has these only where its text passes the
//! same test, so the prefilter cannot miss one.

use memchr::memmem::find_iter;

use super::GETTER;
use crate::surface::api::{is_class_name, last_part};

/// Whether it may give its module a `__getattr__`. A method of that name does not count.
pub fn may_have_getter(text: &str) -> bool {
    find_iter(text.as_bytes(), GETTER).any(|at| {
        let (before, after) = (&text[..at], &text[at + GETTER.len()..]);
        let first_param = after.strip_prefix('(').map(str::trim_start);
        let is_method = first_param.is_some_and(|rest| rest.starts_with("self") || rest.starts_with("cls"));
        !is_method && !before.ends_with('.')
    })
}

/// Whether it may give a member to a class: `Table.size = ...`, or `setattr` of a class or of a variable for one.
pub fn may_patch(text: &str) -> bool {
    const SETTER: &str = "setattr(";
    let is_class = |dotted: &str| is_class_name(last_part(dotted));
    let assigns = memchr::memchr_iter(b'=', text.as_bytes()).any(|at| {
        let target = dotted_at_end(text[..at].trim_end_matches(' '));
        target.rsplit_once('.').is_some_and(|(owner, _)| is_class(owner)) && !text[at + 1..].starts_with('=')
    });
    let holds_a_class = |variable: &str| {
        let assignment = format!(" {variable} = ");
        let mut values = find_iter(text.as_bytes(), &assignment).map(|at| &text[at + assignment.len()..]);
        values.any(|value| is_class(dotted_at_start(value)))
    };
    let mut owners: Vec<&str> = find_iter(text.as_bytes(), SETTER)
        .map(|at| dotted_at_start(text[at + SETTER.len()..].trim_start()))
        .collect();
    owners.sort_unstable();
    owners.dedup();
    // Each variable costs a search of the text.
    assigns || owners.len() > 16 || owners.into_iter().any(|owner| is_class(owner) || holds_a_class(owner))
}

fn is_in_dotted_name(letter: char) -> bool {
    letter.is_alphanumeric() || matches!(letter, '_' | '.')
}

fn dotted_at_start(text: &str) -> &str {
    &text[..text.len() - text.trim_start_matches(is_in_dotted_name).len()]
}

fn dotted_at_end(text: &str) -> &str {
    &text[text.trim_end_matches(is_in_dotted_name).len()..]
}
