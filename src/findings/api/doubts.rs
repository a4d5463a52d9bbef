//! What keeps a whole module from being compared: an `__all__` or a `__getattr__` that is computed, or a file that
//! cannot be read.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::error::Result;
use crate::findings::catalogue::api;
use crate::findings::{Comparison, Finding, Fingerprint, Place, Side};
use crate::git::FileChange;
use crate::surface::api::{Api, UnreadGetter, parent};
use crate::surface::python::Unreadable;

pub fn uncertain_exports<'a>(base: &'a Api, head: &'a Api) -> impl Iterator<Item = Finding> {
    let existed = |module: &String| {
        base.objects.contains_key(module) || base.objects.keys().any(|name| parent(name) == module)
    };
    head.uncertain_exports.iter().filter_map(move |(module, new)| {
        let old = base.uncertain_exports.get(module);
        let kept: BTreeSet<_> = new.listed.iter().collect();
        // A name that no longer exists has its own finding.
        let is_dropped =
            |name: &&String| !kept.contains(name) && head.objects.contains_key(&format!("{module}.{name}"));
        let dropped: Vec<_> =
            old.iter().flat_map(|old| &old.listed).filter(is_dropped).map(String::as_str).collect();
        let message = match dropped[..] {
            [] if old.is_some_and(|old| old.doubt == new.doubt) || !existed(module) => return None,
            [] => "its `__all__` changed, and cannot be worked out from source".to_owned(),
            _ => format!(
                "its `__all__` lost `{}`, unless the part that cannot be worked out has it",
                dropped.join("`, `")
            ),
        };
        Some(Finding {
            before: old.map(|old| old.doubt.clone()),
            after: Some(new.doubt.clone()),
            ..Finding::new(api::EXPORTS_UNVERIFIED, module, message, Place::at(&new.site, Side::Head))
        })
    })
}

/// Changes to a `__getattr__` that may have served any name. A name that `known` has needs no second finding.
pub fn unread_getters(base: &Api, head: &Api, known: &[Finding]) -> Vec<Finding> {
    let reported: BTreeSet<&String> = known.iter().flat_map(|finding| &finding.names).collect();
    let finding = |(module, old): (&String, &Arc<UnreadGetter>)| {
        let new = head.unread_getters.get(module);
        let is_lost = |word: &&String| {
            let dotted = format!("{module}.{word}");
            let is_kept =
                new.is_some_and(|new| new.words.contains(*word)) || head.objects.contains_key(&dotted);
            !word.starts_with('_') && !is_kept && !reported.contains(&dotted)
        };
        let lost: Vec<&str> = old.words.iter().filter(is_lost).map(String::as_str).collect();
        let message = match new {
            None => "it no longer serves any name that is asked for, and which names it served cannot be read from source".to_owned(),
            Some(new) if new.doubt != old.doubt => "how it serves names changed, and which names it serves cannot be read from source".to_owned(),
            Some(_) if lost.is_empty() => return None,
            Some(_) => format!("its table of names lost `{}`, and which names it serves cannot be read from source", lost.join("`, `")),
        };
        let place =
            new.map_or_else(|| Place::at(&old.site, Side::Base), |new| Place::at(&new.site, Side::Head));
        Some(Finding {
            before: Some(old.doubt.clone()),
            after: new.map(|new| new.doubt.clone()),
            content: Some(lost.join(" ")),
            ..Finding::new(api::EXPORTS_UNVERIFIED, module, message, place)
        })
    };
    base.unread_getters.iter().filter_map(finding).collect()
}

/// An approval is bound to the content of the changes that may be `hidden`.
pub fn unreadable(
    files: &[Unreadable],
    hidden: &[FileChange],
    comparison: Comparison<'_>,
) -> Result<Vec<Finding>> {
    if files.is_empty() {
        return Ok(Vec::new());
    }
    let mut ids = Vec::new();
    for change in hidden {
        ids.extend(change.ids(comparison.base, comparison.head)?);
    }
    let content = Fingerprint::of(&ids).to_string();
    let finding = |file: &Unreadable| {
        let place =
            Place::of_error(&file.path, &file.error, if file.at_head { Side::Head } else { Side::Base });
        Finding {
            content: Some(content.clone()),
            ..Finding::new(api::FILE_UNVERIFIED, &file.path, &file.message, place)
        }
    };
    Ok(files.iter().map(finding).collect())
}
