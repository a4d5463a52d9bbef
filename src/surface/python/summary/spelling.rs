//! What a file must spell to reach beyond the names that it has. A summary has these only where its text passes the
//! same test, so the prefilter cannot miss one.

use std::collections::BTreeSet;

use memchr::memmem::find_iter;

use super::GETTER;
use crate::surface::api::{is_class_name, last_part};

/// How many variables and aliases of one file are followed to a class. Each costs a search of the text.
const MAX_SEARCHES: usize = 64;

/// Whether it may give its module a `__getattr__`. A method of that name does not count.
pub fn may_have_getter(text: &str) -> bool {
    find_iter(text.as_bytes(), GETTER).any(|at| {
        let (before, after) = (&text[..at], &text[at + GETTER.len()..]);
        let first_param = after.strip_prefix('(').map(str::trim_start);
        let is_method = first_param.is_some_and(|rest| rest.starts_with("self") || rest.starts_with("cls"));
        !is_method && !before.ends_with('.')
    })
}

/// The classes that it may give members to: by `Table.size = ...`, or by `setattr` of a class or of a variable for one.
pub fn patched_classes(text: &str) -> Vec<String> {
    const SETTER: &str = "setattr(";
    let bytes = text.as_bytes();
    let mut owners = BTreeSet::new();
    for at in memchr::memchr_iter(b'=', bytes).filter(|at| bytes.get(at + 1) != Some(&b'=')) {
        let member = start_of_name(bytes, bytes[..at].trim_ascii_end().len());
        if member > 0 && bytes[member - 1] == b'.' {
            let owner = &text[start_of_name(bytes, member - 1)..member - 1];
            owners.extend(Some(owner).filter(|owner| is_class_name(owner)));
        }
    }
    let last_name_at = |at: usize| {
        let rest = text[at..].trim_start();
        last_part(&rest[..rest.bytes().take_while(|&byte| is_in_name(byte) || byte == b'.').count()])
    };
    let set: BTreeSet<&str> = find_iter(bytes, SETTER).map(|at| last_name_at(at + SETTER.len())).collect();
    for variable in set.iter().filter(|name| !is_class_name(name)).take(MAX_SEARCHES) {
        let assignment = format!("{variable} = ");
        owners.extend(find_iter(bytes, &assignment).map(|at| last_name_at(at + assignment.len())));
    }
    owners.extend(set);
    owners.retain(|owner| is_class_name(owner));
    // `from tables import Table as _Table`
    let mut classes = owners.clone();
    for alias in owners.into_iter().take(MAX_SEARCHES) {
        let renaming = format!(" as {alias}");
        classes.extend(find_iter(bytes, &renaming).map(|at| &text[start_of_name(bytes, at)..at]));
    }
    classes.into_iter().map(str::to_owned).collect()
}

fn is_in_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

/// Of the name that ends at `end`.
fn start_of_name(bytes: &[u8], end: usize) -> usize {
    end - bytes[..end].iter().rev().take_while(|&&byte| is_in_name(byte)).count()
}
