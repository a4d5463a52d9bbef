//! What changed in the operators themselves.

use std::collections::BTreeSet;

use super::catalogue::{Class, Rule, kernel, op};
use super::signature::{self, Call, Convention, Event, ParamChange};
use super::succession::Fate;
use super::{Comparison, Finding, Place, Side};
use crate::error::{Error, Result};
use crate::git::FileChange;
use crate::surface::ops::{Op, OpFile, Output, Unlisted};
use crate::surface::{Param, Site, Value};

/// `is_used` tells whether Python made use of an op at base.
pub(super) fn compare(fate: Fate<'_>, is_used: impl Fn(&Op) -> bool) -> Vec<Finding> {
    let alone = |rule, op: &Op, side, event: &str| {
        let (rule, noun) = if op.is_backward() {
            (op::BACKWARD_CHANGED, "backward op".to_owned())
        } else {
            (rule, op.table.noun())
        };
        let (old, new) = if side == Side::Base { (Some(op), None) } else { (None, Some(op)) };
        vec![finding(rule, format!("this {noun} {event}"), old, new, Place::at(&op.declaration.site, side))]
    };
    match fate {
        Fate::Added(new) => alone(op::ADDED, new, Side::Head, "is new"),
        Fate::Removed(old) if is_used(old) => alone(op::REMOVED, old, Side::Base, "is gone"),
        Fate::Removed(old) => {
            alone(op::UNUSED_REMOVED, old, Side::Base, "is gone; no public function used it")
        }
        Fate::Merged(old, new) => alone(
            op::MOVED,
            old,
            Side::Base,
            &format!("gave way to the one in `{}`", new.declaration.site.path),
        ),
        Fate::Kept(old, new) if old == new => Vec::new(),
        Fate::Kept(old, new) => Pair { old, new }.findings(),
    }
}

pub(super) fn repaired(file: &OpFile, error: &Error, comparison: Comparison<'_>) -> Result<Finding> {
    let message =
        format!("it was invalid before the change, so its ops cannot be compared: {}", error.message);
    let (old, new) = file.entries.clone();
    let ids = FileChange { old, new }.ids(comparison.base, comparison.head)?;
    Ok(Finding {
        content: Some(ids.join(" ")),
        ..Finding::new(
            op::FILE_UNVERIFIED,
            &file.path,
            message,
            Place::of_error(&file.path, error, Side::Base),
        )
    })
}

/// An op on one line, with its table unless that is the main one.
pub fn describe(op: &Op) -> String {
    if op.table.is_main() { op.written() } else { format!("{} {}", op.table.noun(), op.written()) }
}

fn finding(rule: Rule, message: String, old: Option<&Op>, new: Option<&Op>, place: Place) -> Finding {
    let call = |op: &Op| format!("{}{}", op.name(), Call::plain(op.signature()));
    Finding {
        before: old.map(describe),
        after: new.map(describe),
        witness: old.filter(|_| rule.class == Class::Breaking).map(call),
        content: Some(message.clone()),
        ..Finding::new(rule, old.or(new).map_or("", Op::name), message, place)
    }
}

struct Pair<'a> {
    old: &'a Op,
    new: &'a Op,
}

impl Pair<'_> {
    fn findings(&self) -> Vec<Finding> {
        let (old, new) = (self.old, self.new);
        let name = &new.declaration.site;
        let mut found = Vec::new();
        if old.name() != new.name() {
            found.push(self.finding(
                op::RENAMED,
                format!("this {} is now called `{}`", old.table.noun(), new.name()),
                name,
            ));
        }
        if old.table != new.table {
            found.push(self.finding(
                op::MOVED,
                format!("this {} moved to `{}`", old.table.noun(), name.path),
                name,
            ));
        }
        if old.has_schema && new.has_schema {
            let changes = signature::compare(old.signature(), new.signature(), Convention::Plain);
            found.extend(
                changes
                    .iter()
                    .filter(|change| !spells_out_a_default(change))
                    .map(|change| self.of_param(change)),
            );
            found.extend(self.outputs());
        }
        found.extend(self.backends());
        found.extend(self.aliasing());
        found.extend(self.abilities());

        let keys: BTreeSet<&String> = old.implementation.keys().chain(new.implementation.keys()).collect();
        let keys: Vec<&String> = keys
            .into_iter()
            .filter(|key| old.implementation.get(*key) != new.implementation.get(*key))
            .collect();
        if let Some(first) = keys.first() {
            let names: Vec<String> = keys.iter().map(|key| format!("`{key}`")).collect();
            let show = |op: &Op| {
                Some(
                    keys.iter()
                        .filter_map(|key| Some(format!("{key}: {}", op.implementation.get(*key)?)))
                        .collect::<Vec<_>>()
                        .join("; "),
                )
            };
            let changed = self.finding(
                op::IMPLEMENTATION_CHANGED,
                format!("{} changed", names.join(", ")),
                new.site_of(first),
            );
            found.push(Finding {
                before: show(old).filter(|text| !text.is_empty()),
                after: show(new).filter(|text| !text.is_empty()),
                ..changed
            });
        }
        found
    }

    fn finding(&self, rule: Rule, message: String, site: &Site) -> Finding {
        // Only the framework calls a backward op. But its own gradient is its op's higher one, which callers ask for.
        let is_internal =
            self.new.is_backward() && rule.class != Class::Internal && rule != op::BACKWARD_REMOVED;
        let rule = if is_internal { op::BACKWARD_CHANGED } else { rule };
        let found = finding(rule, message, Some(self.old), Some(self.new), Place::at(site, Side::Head));
        match self.old.forward.as_ref().filter(|_| rule == op::BACKWARD_REMOVED) {
            Some(forward) => Finding {
                witness: Some(format!("grad(grad({}{}))", forward.name, Call::plain(&forward.signature))),
                ..found
            },
            None => found,
        }
    }

    fn of_param(&self, change: &ParamChange) -> Finding {
        let types = change
            .old
            .as_ref()
            .zip(change.new.as_ref())
            .and_then(|(old, new)| old.ty.as_ref().zip(new.ty.as_ref()));
        let rule = match change.event {
            Event::Removed | Event::Absorbed(_) => op::PARAM_REMOVED,
            Event::Renamed | Event::AliasRemoved(_) => op::PARAM_RENAMED,
            Event::Moved(_) => op::PARAM_MOVED,
            Event::Added => op::PARAM_ADDED,
            Event::AddedRequired => op::PARAM_ADDED_REQUIRED,
            Event::MadeRequired => op::PARAM_MADE_REQUIRED,
            Event::Narrowed => op::PARAM_NARROWED,
            Event::MadeOptional | Event::Widened | Event::AliasAdded(_) => op::PARAM_WIDENED,
            Event::DefaultChanged | Event::DefaultMadeNone | Event::DefaultUnknown => op::DEFAULT_CHANGED,
            Event::Retyped
                if types.is_some_and(|(old, new)| {
                    widens(self.new.table.format.wider_types, &old.canonical, &new.canonical)
                }) =>
            {
                op::PARAM_WIDENED
            }
            Event::Retyped => op::PARAM_RETYPED,
        };
        let site = change.new.as_ref().map_or_else(|| self.new.site_of("args"), |param| &param.site);
        let finding = self.finding(rule, change.message_by_value(), site);
        let signatures = [self.old.signature(), self.new.signature()];
        let call = Call::broken_by(change, signatures);
        Finding {
            witness: finding.witness.as_ref().map(|_| format!("{}{call}", self.old.name())),
            witness_may_run: change.event != Event::Retyped && call.fits(signatures[1]),
            message: change.message(),
            parameter: Some(change.clone()),
            ..finding
        }
    }

    fn outputs(&self) -> Option<Finding> {
        let (old, new): (Vec<&Output>, Vec<&Output>) =
            (self.old.results().collect(), self.new.results().collect());
        let serves = |(old, new): (&&Output, &&Output)| {
            old.ty == new.ty
                && (old.name.is_none() || old.name == new.name)
                && (old.optional || !new.optional)
        };
        let rule = if old.len() == new.len() && old.iter().zip(&new).all(serves) {
            op::EXTENDED
        } else {
            op::OUTPUT_CHANGED
        };
        let show =
            |outputs: &[&Output]| outputs.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ");
        let message = format!("its outputs were `({})` and are now `({})`", show(&old), show(&new));
        (old != new).then(|| self.finding(rule, message, self.new.site_of("output")))
    }

    fn backends(&self) -> Option<Finding> {
        let (old, new) = (&self.old.backends, &self.new.backends);
        let lost = old.missing_from(new);
        let message = match &new.unlisted {
            _ if !lost.is_empty() => format!("it no longer runs on {}", lost.join(", ")),
            Unlisted::Only(others) if old.runs_everywhere() && old.listed.is_empty() && others.is_empty() => {
                "it ran on every backend, and now runs only on those that it lists".to_owned()
            }
            _ => return None,
        };
        Some(self.finding(kernel::BACKEND_REMOVED, message, self.new.site_of("dispatch")))
    }

    /// In-place and view pairs. One whose input or output was only renamed is the same pair.
    fn aliasing(&self) -> Vec<Finding> {
        let positions = |op: &Op, (input, output): &(String, String)| {
            let input = op.signature().params.iter().position(|param| param.name == *input);
            input.zip(op.declaration.outputs.iter().position(|known| known.name.as_ref() == Some(output)))
        };
        let missing = |from: &Op, pairs: fn(&Op) -> &BTreeSet<(String, String)>, to: &Op| -> Vec<String> {
            let is_kept = |pair| {
                pairs(to).iter().any(|other| {
                    other == pair || positions(from, pair).is_some_and(|at| Some(at) == positions(to, other))
                })
            };
            pairs(from)
                .iter()
                .filter(|pair| !is_kept(pair))
                .map(|(input, output)| format!("`({input} -> {output})`"))
                .collect()
        };
        let (old, new) = (self.old, self.new);
        let kinds = [
            (missing(old, |op| &op.inplace, new), op::INPLACE_REMOVED, "inplace", "is no longer in place"),
            (missing(new, |op| &op.inplace, old), op::EXTENDED, "inplace", "is now in place"),
            (missing(old, |op| &op.view, new), op::VIEW_CHANGED, "view", "is no longer a view"),
            (missing(new, |op| &op.view, old), op::VIEW_CHANGED, "view", "is now a view"),
        ];
        let each = kinds.into_iter().flat_map(|(pairs, rule, key, event)| {
            pairs.into_iter().map(move |pair| (pair, rule, key, event))
        });
        let finding = |(pair, rule, key, event)| {
            let finding = self.finding(rule, format!("{pair} {event}"), new.site_of(key));
            if finding.rule != op::INPLACE_REMOVED || old.name().ends_with('_') {
                return finding;
            }
            Finding { witness: Some(format!("{}_{}", old.name(), Call::plain(old.signature()))), ..finding }
        };
        each.map(finding).collect()
    }

    /// Its gradient, and where it appears in Python.
    fn abilities(&self) -> Vec<Finding> {
        let (old, new) = (self.old, self.new);
        let gradient = match (&old.backward, &new.backward) {
            (Some(before), None) if let Some(forward) = &old.forward => Some((
                op::BACKWARD_REMOVED,
                format!("`{}` no longer has the higher gradient `{before}`", forward.name),
            )),
            (Some(before), None) => {
                Some((op::BACKWARD_REMOVED, format!("it no longer has the backward op `{before}`")))
            }
            (None, Some(after)) => Some((op::EXTENDED, format!("it now has the backward op `{after}`"))),
            (Some(before), Some(after)) if before != after => {
                Some((op::BACKWARD_CHANGED, format!("its backward op was `{before}` and is now `{after}`")))
            }
            _ => None,
        };
        let forward = (old.forward != new.forward)
            .then(|| (op::BACKWARD_CHANGED, "its `forward` changed".to_owned(), "forward"));
        let lost = old
            .variants
            .difference(&new.variants)
            .map(|variant| (op::VARIANT_REMOVED, format!("it is no longer a `{variant}`"), "variants"));
        let gained = new
            .variants
            .difference(&old.variants)
            .map(|variant| (op::EXTENDED, format!("it is now also a `{variant}`"), "variants"));
        let all = gradient
            .map(|(rule, message)| (rule, message, "backward"))
            .into_iter()
            .chain(forward)
            .chain(lost)
            .chain(gained);
        all.map(|(rule, message, key)| self.finding(rule, message, new.site_of(key))).collect()
    }
}

/// `int[2] size=1` means `int[2] size=[1, 1]`.
fn spells_out_a_default(change: &ParamChange) -> bool {
    let spelled_out = |param: &Option<Param>| {
        let (ty, default) = param.as_ref().and_then(|param| param.ty.as_ref().zip(param.default.as_ref()))?;
        let length: u8 =
            ty.canonical.trim_end_matches('?').strip_suffix(']')?.rsplit_once('[')?.1.parse().ok()?;
        Some(match &default.value {
            one @ (Value::Number(_) | Value::Bool(_)) => Value::List(vec![one.clone(); length.into()]),
            other => other.clone(),
        })
    };
    change.event == Event::DefaultChanged
        && spelled_out(&change.old).is_some_and(|old| Some(old) == spelled_out(&change.new))
}

/// Whether type `new` accepts every value of `old`.
fn widens(wider_types: &[(&str, &str)], old: &str, new: &str) -> bool {
    let is_wider = |old: &str, new: &str| old == new || wider_types.contains(&(old, new));
    match (old.strip_suffix('?'), new.strip_suffix('?')) {
        (Some(old), Some(new)) => return widens(wider_types, old, new),
        (None, Some(new)) => return widens(wider_types, old, new),
        (Some(_), None) => return false,
        (None, None) => {}
    }
    if let (Some((old, old_length)), Some((new, new_length))) = (old.rsplit_once('['), new.rsplit_once('[')) {
        // With a length, one number may stand for the whole list.
        return widens(wider_types, old, new) && (old_length == new_length || old_length == "]");
    }
    // `Scalar(int)` is a scalar that is stored as an `int`.
    let stored = |ty: &'_ str| Some(ty.strip_prefix("Scalar(")?.strip_suffix(')')?.to_owned());
    match (stored(old), stored(new)) {
        (Some(old), Some(new)) => is_wider(&old, &new),
        (None, Some(new)) => {
            is_wider(old, &new) || (old == "Scalar" && matches!(new.as_str(), "float" | "double"))
        }
        (Some(_), None) => new == "Scalar",
        (None, None) => is_wider(old, new),
    }
}
