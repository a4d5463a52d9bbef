//! What saved programs have recorded about one op, and can no longer find.

use crate::findings::catalogue::{Class, Rule, op};
use crate::findings::{Finding, Place, Side};
use crate::surface::registry::{Registry, Saved, SavedKind};

pub(super) fn compare([base, head]: [&Registry; 2]) -> Vec<Finding> {
    let at = |side: &'_ Registry, saved: &Saved| {
        side.saved.iter().position(|other| other.kind == saved.kind && other.key == saved.key)
    };
    if let ([first, _, ..], []) = (&base.saved[..], &head.saved[..]) {
        let rule =
            if first.kind == SavedKind::Version { op::VERSION_REWRITTEN } else { op::SAVED_NAME_CHANGED };
        let message = format!("its entry is gone, and saved programs call it `{}`", first.name);
        let before = Vec::from_iter(base.saved.iter().map(Saved::to_string)).join("; ");
        return vec![Finding { before: Some(before), ..finding(rule, message, None, None, first) }];
    }
    let mut findings = Vec::new();
    for old in &base.saved {
        let new = at(head, old).map(|at| &head.saved[at]);
        // Today's name for it may change, as long as the saved one stays.
        let is_renamed = new.is_none()
            && head.saved.iter().any(|other| other.kind == old.kind && other.value == old.value);
        let is_kept = head
            .saved
            .iter()
            .any(|other| (other.kind, &other.key, &other.value) == (old.kind, &old.key, &old.value));
        if is_kept || (is_renamed && old.kind != SavedKind::Version) {
            continue;
        }
        let Saved { key, value, .. } = old;
        let (rule, message) = match (old.kind, new) {
            (SavedKind::Version, Some(_)) => {
                (op::VERSION_REWRITTEN, format!("its version {key} now means something else"))
            }
            (SavedKind::Version, None) => (op::VERSION_REWRITTEN, format!("its version {key} is gone")),
            (SavedKind::Name(noun), Some(new)) => (
                op::SAVED_NAME_CHANGED,
                format!("saved programs call the {noun} `{key}` `{value}`, and it is now `{}`", new.value),
            ),
            (SavedKind::Name(noun), None) => (
                op::SAVED_NAME_CHANGED,
                format!("saved programs call the {noun} `{key}` `{value}`, and nothing maps that now"),
            ),
        };
        findings.push(finding(rule, message, Some(old), new, old));
    }
    for new in head.saved.iter().filter(|new| at(base, new).is_none()) {
        let message = match new.kind {
            SavedKind::Version => format!("it now has a version {}", new.key),
            SavedKind::Name(noun) => format!("its {noun} `{}` is now saved as `{}`", new.key, new.value),
        };
        findings.push(finding(op::SAVED_FORM_EXTENDED, message, None, Some(new), new));
    }
    findings
}

fn finding(
    rule: Rule,
    message: String,
    old: Option<&Saved>,
    new: Option<&Saved>,
    subject: &Saved,
) -> Finding {
    let place =
        new.map_or_else(|| Place::at(&subject.site, Side::Base), |new| Place::at(&new.site, Side::Head));
    Finding {
        before: old.map(Saved::to_string),
        after: new.map(Saved::to_string),
        witness: (rule.class == Class::Breaking).then(|| format!("load(<a program with {}>)", subject.name)),
        content: Some(message.clone()),
        ..Finding::new(rule, &subject.op, message, place)
    }
}
