//! What a change does to a compiled module beside its names: drift from its stub, and statements that are computed.

use std::collections::BTreeMap;

use super::catalogue::{api, drift};
use super::{Finding, ParamChange, Place, Side};
use crate::surface::bindings::cython;
use crate::surface::python::{ComputedChange, Disagreement, DisagreementKind};

/// One finding for all that is newly wrong with one name's stub, and one for its documentation.
pub(super) fn of_disagreements(disagreements: Vec<Disagreement>) -> Vec<Finding> {
    let mut groups: BTreeMap<_, Vec<String>> = BTreeMap::new();
    for Disagreement { kind, name, message, site } in disagreements {
        groups.entry((name, kind, site)).or_default().push(message);
    }
    // One function may have several names, as a method that classes inherit does.
    let mut names: BTreeMap<_, Vec<String>> = BTreeMap::new();
    for ((name, kind, site), messages) in groups {
        names.entry((kind, site, messages.join("; "))).or_default().push(name);
    }
    let mut findings = Vec::new();
    for ((kind, site, message), names) in names {
        let rule = match kind {
            DisagreementKind::Stub => drift::STUB,
            DisagreementKind::Advertised => drift::ADVERTISED,
        };
        let finding = Finding::new(rule, &names[0], &message, Place::at(&site, Side::Head));
        findings.push(Finding { names, content: Some(message), ..finding });
    }
    findings
}

pub(super) fn of_computed(change: &ComputedChange) -> Finding {
    let message =
        "a statement of its binding has changed or gone, and what it bound cannot be worked out from source";
    Finding {
        before: Some(change.spelling.clone()),
        content: Some(change.successors.join("\n")),
        ..Finding::new(api::EXPORTS_UNVERIFIED, &change.module, message, Place::at(&change.site, Side::Base))
    }
}

/// Whether a parameter's C type, which is checked at each call, now refuses what it took.
pub(super) fn is_restricted(change: &ParamChange) -> bool {
    let (Some(old), Some(new)) = (&change.old, &change.new) else { return false };
    cython::refuses_more(old, new)
}
