//! Reading as little as a change allows.
//!
//! What a name stands for can differ between two revisions only if its own binding differs, or if it depends on a name
//! for which that holds. So the names that differ are spread to the bindings that mention them, file by file, and a file
//! whose text has none of them is never parsed. Whatever could reach further than that puts everything in focus.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use super::files::File;
use super::location;
use super::summary::{Binding, Scope, WILDCARD};
use super::term::Term;
use crate::config::preset;
use crate::error::Result;
use crate::git::Revision;
use crate::surface::api::last_part;
use crate::surface::{Focus, Value};

/// Adds what differs between two versions of a file.
pub(super) fn add_differences(old: &File, file: &File, focus: &mut Focus) {
    let (Ok(before), Ok(after)) = (old.summary(), file.summary()) else {
        return *focus = Focus::Everything;
    };
    if before == after {
        return;
    }
    let (old, new) = (&before.scope, &after.scope);
    let names = old
        .bindings
        .iter()
        .chain(&new.bindings)
        .map(|binding| binding.name.as_str())
        .collect::<BTreeSet<_>>();
    let differing: BTreeSet<&str> =
        names.into_iter().filter(|name| !old.named(name).eq(new.named(name))).collect();
    for name in &differing {
        match (listed_texts(old, name), listed_texts(new, name)) {
            (Some(old), Some(new)) => {
                old.symmetric_difference(&new).chain([name]).for_each(|name| focus.add(name))
            }
            _ => touch(name, focus),
        }
    }
    moved(old, new, &differing).into_iter().for_each(|name| touch(name, focus));
    if before.op_calls != after.op_calls {
        let mut balance = BTreeMap::new();
        for (summary, step) in [(before, -1), (after, 1)] {
            for call in &summary.op_calls {
                *balance.entry((&call.op, &call.caller, &call.arguments)).or_insert(0) += step;
            }
        }
        balance.into_iter().filter(|(_, balance)| *balance != 0).for_each(|((op, ..), _)| focus.add(op));
    }
    touch_module(file, focus);
}

fn is_listing(name: &str) -> bool {
    name == "__all__" || preset::TENSOR_METHODS.iter().any(|(_, list)| *list == name)
}

/// The names in `__all__`, if it is one plain list. Each is then public or not on its own.
fn listed_texts<'a>(scope: &'a Scope, name: &str) -> Option<BTreeSet<&'a str>> {
    let (&[at], true) = (scope.positions(name), is_listing(name)) else { return None };
    let binding = &scope.bindings[at];
    let Some(Term::List(items)) = binding.value().filter(|_| binding.reach == super::summary::Reach::Always)
    else {
        return None;
    };
    items
        .iter()
        .map(|item| if let Term::Literal(Value::Text(text)) = item { Some(text.as_str()) } else { None })
        .collect()
}

/// The names, other than those that differ anyway, whose bindings may have changed places.
fn moved<'a>(old: &'a Scope, new: &'a Scope, differing: &BTreeSet<&str>) -> Vec<&'a str> {
    let order = |scope: &'a Scope| {
        scope
            .bindings
            .iter()
            .map(|binding| binding.name.as_str())
            .filter(|name| !differing.contains(name))
            .collect::<Vec<_>>()
    };
    let (old, new) = (order(old), order(new));
    let differs = |at: &usize| old[*at] != new[*at];
    (0..old.len())
        .find(differs)
        .zip((0..old.len()).rfind(differs))
        .map_or(Vec::new(), |(first, last)| old[first..=last].to_vec())
}

fn touch(name: &str, focus: &mut Focus) {
    if is_listing(name) || matches!(name, WILDCARD | "__getattr__") {
        *focus = Focus::Everything;
    }
    focus.add(name);
}

/// A private module can be public under another name, with all that is in it.
fn touch_module(file: &File, focus: &mut Focus) {
    if location::is_private(&file.location.module) && !location::is_paddle(&file.location.module) {
        focus.add(last_part(&file.location.module));
    }
}

/// Loads all `files`, and widens `focus` until nothing outside it depends on anything inside.
/// Returns the files that can have a name in it, summarised.
pub(super) fn spread<'f>(files: Vec<(&'f File, &Revision<'_>)>, focus: &mut Focus) -> Result<Vec<&'f File>> {
    let (mut unseen, mut seen): (_, Vec<&File>) = (files, Vec::new());
    // Nearly every file has this word, and `passes_names_on` finds those where it matters.
    let mut searched = Focus::Names(BTreeSet::from(["__all__".to_owned()]));
    let mut is_first = true;
    loop {
        let search = focus.search_beyond(&searched);
        let look = |(file, revision): &(&'f File, &Revision<'_>)| {
            file.load(revision, |text| match *focus {
                // Whatever else is needed is summarised when a name leads there.
                Focus::Everything => {
                    !location::is_paddle(&file.location.module) || may_matter_in_paddle(text)
                }
                // It exports nothing, but may give something in focus another name, or call an op.
                Focus::Names(_) if lists_nothing(&file.location.module, text) => {
                    let may_unquote = || after(text, "getattr").next().is_some();
                    search.matches(text) && (may_unquote() || search.matches_unquoted(text))
                }
                Focus::Names(_) if location::is_paddle(&file.location.module) => {
                    search.matches(text) || (is_first && !lists_plainly(text))
                }
                Focus::Names(_) => search.matches(text) || (is_first && passes_names_on(text)),
            })
        };
        let mut found = unseen.par_iter().map(look).collect::<Result<Vec<bool>>>()?.into_iter();
        seen.extend(unseen.extract_if(.., |_| found.next() == Some(true)).map(|(file, _)| file));
        if *focus == Focus::Everything {
            return Ok(seen);
        }
        (searched, is_first) = (focus.clone(), false);
        searched.add("__all__");

        let before = focus.clone();
        while spread_within(&seen, focus) {}
        if *focus == before {
            return Ok(seen);
        }
    }
}

/// Adds the names that depend on those in `focus`, and tells whether there were any.
fn spread_within(files: &[&File], focus: &mut Focus) -> bool {
    let before = focus.clone();
    for (file, summary) in files.iter().filter_map(|file| Some((file, file.summary().ok()?))) {
        if *focus == Focus::Everything {
            return false;
        }
        // One list of names made from another changes only by the names that are in focus already.
        let is_affected = |binding: &Binding, focus: &Focus| {
            // A table of functions under their own names lists the same names whatever the functions are.
            let is_fixed = is_listing(&binding.name)
                && matches!(binding.value(), Some(Term::Operation("dict", parts)) if parts.iter().step_by(2).all(|key| matches!(key, Term::Literal(_))));
            !is_fixed
                && binding.depends_on(&|name| focus.has(name) && !(name == "__all__" && binding.name == name))
        };
        for binding in &summary.scope.bindings {
            if is_affected(binding, focus) {
                touch(&binding.name, focus);
            }
        }
        if summary.scope.bindings.iter().any(|binding| binding.name == WILDCARD || focus.has(&binding.name)) {
            touch_module(file, focus);
        }
    }
    *focus != before
}

/// What follows each `word` in a text, without its white space.
fn after<'t>(text: &'t [u8], word: &'static str) -> impl Iterator<Item = impl Iterator<Item = u8> + 't> {
    let rest = move |at: usize| {
        text[at + word.len()..].iter().copied().filter(|byte| !byte.is_ascii_whitespace() && *byte != b'\\')
    };
    memchr::memmem::find_iter(text, word).map(rest)
}

/// Whether a file can export a name that is not in its text: by a star import, another's `__all__`, or `dir(module)`.
fn passes_names_on(text: &[u8]) -> bool {
    let has = |word| after(text, word).next().is_some();
    let mut lists =
        after(text, "__all__").map(|mut rest| matches!(rest.next(), Some(b'=' | b':'))).peekable();
    let is_computed = lists.peek().is_some()
        && (lists.any(|is_assigned| !is_assigned) || (has("\ndef __getattr__") && has("dir(")));
    is_computed || after(text, "import").any(|mut rest| rest.next() == Some(b'*'))
}

/// Whether all that a file says of `__all__` is `= ['one', 'two']`, so that each name in it is in the text.
fn lists_plainly(text: &[u8]) -> bool {
    let is_plain = |at: usize| {
        let mut list = Vec::new();
        for line in text[at + "__all__".len()..].split(|byte| *byte == b'\n') {
            list.extend(
                line.iter().take_while(|byte| **byte != b'#').filter(|byte| !byte.is_ascii_whitespace()),
            );
            if list.last().is_none_or(|last| !b"[,\"'".contains(last)) {
                break;
            }
        }
        let is_name = |item: &[u8]| match item {
            [b'"', name @ .., b'"'] | [b'\'', name @ .., b'\''] => {
                name.iter().all(|byte| byte.is_ascii_alphanumeric() || *byte == b'_')
            }
            other => other.is_empty(),
        };
        let items = list.strip_prefix(b"=[").and_then(|list| list.strip_suffix(b"]"));
        items.is_some_and(|items| items.split(|byte| *byte == b',').all(is_name))
    };
    let mut mentions = memchr::memmem::find_iter(text, "__all__");
    mentions.next().is_none_or(is_plain) && mentions.next().is_none()
}

/// In Paddle a file can have a finding only if it exports something or calls an op.
fn may_matter_in_paddle(text: &[u8]) -> bool {
    may_list_names(text) || after(text, preset::OP_MODULE).next().is_some()
}

/// In Paddle a name is public only through `__all__` or a list of `Tensor`'s methods.
fn lists_nothing(module: &str, text: &[u8]) -> bool {
    let lists_methods = || preset::TENSOR_METHODS.iter().any(|(home, _)| *home == module);
    location::is_paddle(module) && !lists_methods() && !may_list_names(text)
}

/// Whether a file can have an `__all__` that is not empty.
pub(super) fn may_list_names(text: &[u8]) -> bool {
    let is_empty = |next: Vec<u8>| next.starts_with(b"=[]") && !next.ends_with(b"+");
    after(text, "__all__").any(|rest| !is_empty(rest.take(4).collect()))
}
