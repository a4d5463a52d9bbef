//! Names that stay importable and stop being declared, so that a later break of them would be waived.

use std::collections::BTreeMap;

use super::catalogue::api;
use super::{Finding, Place, Side};
use crate::surface::api::{Api, Object, parent};
use crate::surface::declared::{Declared, DeclaredBy, Status};
use crate::text::Span;

/// Whether the Python alone may declare less than it did: an export ends, or a result has another class.
pub(super) fn may_narrow([base, head]: &[Api; 2]) -> bool {
    let hands_out_less = |old: &Object, new: &Object| {
        !old.result_texts().eq(new.result_texts())
            && old.given_classes().any(|class| new.given_classes().all(|kept| kept != class))
    };
    base.objects.iter().any(|(name, old)| {
        let Some(new) = head.objects.get(name) else { return false };
        let mut members =
            old.members().into_iter().filter_map(|(name, old, _)| Some((old, new.member(name)?)));
        (base.exported.contains_key(name) && base.exported.get(name) != head.exported.get(name))
            || hands_out_less(old, new)
            || members.any(|(old, new)| hands_out_less(old, new))
    })
}

/// One finding for each page, module or package that declared the names.
pub fn no_longer_declared(base: &Declared, head: &Declared) -> Vec<Finding> {
    let lost_reason = |name: &str| {
        let (by, now) = (base.get(name)?.by.as_ref()?, head.get(name)?);
        // Callers who were handed it never needed this name for it.
        let has_a_better_name =
            matches!(by, DeclaredBy::HandedOutBy(_) | DeclaredBy::HeldBy(_)) && now.is_object_declared;
        if now.by.is_none() && !has_a_better_name { Some(by) } else { None }
    };
    let mut groups: BTreeMap<_, Vec<(&str, &DeclaredBy, &Status)>> = BTreeMap::new();
    for (name, status) in head.iter().filter(|(_, status)| !status.is_module) {
        if let Some(by) = lost_reason(name)
            && !(status.is_member && lost_reason(parent(name)).is_some())
        {
            groups.entry((by.kind(), by.source())).or_default().push((name, by, status));
        }
    }
    groups.into_values().map(|group| finding(&group)).collect()
}

fn finding(group: &[(&str, &DeclaredBy, &Status)]) -> Finding {
    let (name, by, status) = group[0];
    let source = by.source();
    let cause = match by {
        DeclaredBy::Page { .. } | DeclaredBy::DunderAll(_) | DeclaredBy::Init(_) => {
            format!("`{source}` declared it and nothing does now")
        }
        DeclaredBy::HandedOutBy(_) | DeclaredBy::HeldBy(_) => {
            format!("`{source}` handed it out and nothing declares it now")
        }
        DeclaredBy::NoPages(_) => {
            format!("`{source}` gets its first API page, and no page or export declares it")
        }
        DeclaredBy::UnreadPage(_) => {
            "the API pages can now be read, and no page or export declares it".to_owned()
        }
    };
    let place = match by {
        DeclaredBy::Page { path, line } => {
            Place::new(path, Side::Base, Span { line: *line, column: 1, width: 0 })
        }
        _ => Place::at(&status.site, Side::Head),
    };
    let message = format!("{cause}, so a later change could break this name without approval");
    let names = group.iter().map(|(name, ..)| (*name).to_owned()).collect();
    Finding { names, ..Finding::new(api::NO_LONGER_DECLARED, name, message, place) }
}
