//! Names that come, go, are renamed, or stop being public.

use std::collections::BTreeMap;

use super::names::NamePair;
use crate::findings::catalogue::api;
use crate::findings::difference::{Difference, Usage};
use crate::surface::api::{
    Api, Export, Kind, Object, Origin, Storage, is_dunder, last_part, parent, root, with_owners,
};

const NOT_EXPORTED: &str = "it can still be imported, but its module no longer exports it";

/// Each name that is gone, with the only new name beside it that has the same signature.
pub fn renames<'s, 'a>(pairs: &'s [NamePair<'a>]) -> BTreeMap<&'s str, &'s NamePair<'a>> {
    let mut candidates: BTreeMap<_, [Vec<&NamePair<'_>>; 2]> = BTreeMap::new();
    for pair in pairs.iter().filter(|pair| pair.old.is_none() || pair.new.is_none()) {
        let Some(object) = pair.old.or(pair.new) else { continue };
        if let Some(signature) = object.signature.as_ref().filter(|signature| {
            !signature.params.is_empty() && !object.deprecated && !is_dunder(last_part(&pair.name))
        }) {
            candidates.entry((parent(&pair.name), object.kind.name(), signature.to_string())).or_default()
                [usize::from(pair.old.is_none())]
            .push(pair);
        }
    }
    candidates
        .into_values()
        .filter_map(|[gone, came]| {
            if let (&[gone], &[came]) = (&gone[..], &came[..]) {
                Some((gone.name.as_str(), came))
            } else {
                None
            }
        })
        .collect()
}

/// A module that has names is reported by those.
fn is_reported_by_its_names(pair: &NamePair<'_>, object: &Object, api: &Api) -> bool {
    let prefix = format!("{}.", pair.name);
    let has_names =
        || api.objects.range(prefix.clone()..).next().is_some_and(|(name, _)| name.starts_with(&prefix));
    matches!(object.kind, Kind::Unreadable) || (matches!(object.kind, Kind::Module) && has_names())
}

/// No later change to it would be seen, so this one must be.
pub fn no_longer_public(pair: &NamePair<'_>, [old, new]: [&Object; 2], head: &Api) -> Option<Difference> {
    if pair.owner.is_some() || !head.no_longer_public.contains(&pair.name) {
        return None;
    }
    let is_foreign = |object: &Object| matches!(&object.origin, Some(Origin::Outside(dotted)) if root(dotted) != root(&pair.name));
    let is_newly_unknown = matches!(new.kind, Kind::Unknown) && !matches!(old.kind, Kind::Unknown);
    let has_another_finding = is_newly_unknown || matches!(new.kind, Kind::Unreadable);
    if has_another_finding || (is_foreign(old) && is_foreign(new)) {
        return None;
    }
    Some(Difference::new(api::NO_LONGER_PUBLIC, NOT_EXPORTED, Some(old), None, &old.site))
}

/// A stub may be left behind when the name goes.
pub fn only_hinted([old, new]: [&Object; 2]) -> Option<Difference> {
    // Where nothing describes it either, the change of its kind is reported.
    if old.is_only_hinted || !new.is_only_hinted || matches!(new.kind, Kind::Unknown | Kind::Unreadable) {
        return None;
    }
    let message = "only a stub or a `TYPE_CHECKING` import still has it";
    Some(Difference::new(api::PRESENCE_UNVERIFIED, message, Some(old), None, &old.site))
}

/// A name that has left `__all__`, and that `__getattr__` still serves.
pub fn left_to_getter(pair: &NamePair<'_>, old: &Object, [base, head]: [&Api; 2]) -> Option<Difference> {
    let was_listed =
        base.exported.get(&pair.name) == Some(&Export::DunderAll) && !base.outside_all.contains(&pair.name);
    if was_listed && head.outside_all.contains(&pair.name) {
        Some(unlisted(old, old.deprecated))
    } else {
        None
    }
}

fn unlisted(old: &Object, is_deprecated: bool) -> Difference {
    let rule = if is_deprecated { api::DEPRECATED_REMOVED } else { api::REMOVED };
    let what = if matches!(old.kind, Kind::Unknown) { "name" } else { noun(old) };
    let message = format!(
        "this {what} is not in `__all__` now, so it is no longer public and `import *` leaves it out"
    );
    Difference {
        usage: Some(Usage::StarImport),
        ..Difference::new(rule, message, Some(old), None, &old.site)
    }
}

pub fn addition(pair: &NamePair<'_>, new: &Object, head: &Api) -> Option<Difference> {
    let what = if matches!(new.kind, Kind::Unknown) { "name" } else { noun(new) };
    (!is_reported_by_its_names(pair, new, head))
        .then(|| Difference::new(api::ADDED, format!("this {what} is new"), None, Some(new), &new.site))
}

pub fn removal(
    pair: &NamePair<'_>,
    old: &Object,
    successor: Option<&NamePair<'_>>,
    [base, head]: [&Api; 2],
) -> Option<Difference> {
    if is_reported_by_its_names(pair, old, base) {
        return None;
    }
    // `object` has these too, so the call still runs, and gives another answer.
    let witness_may_run = ["__eq__", "__lt__", "__le__", "__gt__", "__ge__", "__format__", "__str__"]
        .contains(&last_part(&pair.name));
    let gone = |rule, message: String| {
        Some(Difference { witness_may_run, ..Difference::new(rule, message, Some(old), None, &old.site) })
    };
    if let Some(class) = pair.owner.and_then(|(_, new)| new.class()) {
        if class.late_attributes.contains(last_part(&pair.name))
            && (matches!(old.kind, Kind::Attribute { .. } | Kind::Property { .. })
                || is_dunder(last_part(&pair.name)))
        {
            return None;
        }
        let supplier = class
            .unknown_bases
            .first()
            .map(|base| base.label.as_str())
            .or((class.dynamic && !is_dunder(last_part(&pair.name))).then_some("__getattr__"));
        if let Some(supplier) = supplier.filter(|_| successor.is_none()) {
            return gone(
                api::SIGNATURE_UNVERIFIED,
                format!("the class no longer has it, unless `{supplier}` supplies it"),
            );
        }
    }
    if let Some((_, Object { kind: Kind::Namespace(namespace), .. })) = pair.owner
        && namespace.unexported.contains(last_part(&pair.name))
    {
        return gone(api::NO_LONGER_PUBLIC, NOT_EXPORTED.to_owned());
    }
    let deprecated = old.deprecated
        || pair.owner.is_some_and(|(owner, _)| owner.deprecated)
        || with_owners(&pair.name).any(|module| base.deprecated_modules.contains(module));
    let what = if matches!(old.kind, Kind::Unknown) { "name" } else { noun(old) };
    if head.left_out_of_all.contains(&pair.name) {
        return Some(unlisted(old, deprecated));
    }
    match (successor.and_then(|pair| Some((last_part(&pair.name), pair.new?))), &old.kind) {
        _ if deprecated => gone(api::DEPRECATED_REMOVED, format!("this deprecated {what} is gone")),
        (Some((name, new)), _) => Some(Difference::new(
            api::RENAMED,
            format!("this {what} is now called `{name}`"),
            Some(old),
            Some(new),
            &new.site,
        )),
        (None, Kind::Attribute { storage: Storage::Instance, .. }) => {
            gone(api::ATTRIBUTE_REMOVED, "instances no longer have this attribute".to_owned())
        }
        (None, _) => gone(api::REMOVED, format!("this {what} is gone")),
    }
}

/// The same for a function and for a method that a framework makes of it, so that both get one finding.
pub fn noun(object: &Object) -> &'static str {
    match object.kind {
        Kind::Method(_) => "function",
        Kind::EnumMember(_) => "enum member",
        _ => object.kind.name(),
    }
}
