//! Comparing two APIs name by name. One change to an object with many names is one finding.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::catalogue::api;
use super::object::{Difference, Pair};
use super::signature::Convention;
use super::{Comparison, Finding, Place, Side};
use crate::error::Result;
use crate::sources::Sources;
use crate::surface::Environments;
use crate::surface::api::{Api, Kind, Object, Origin, Receiver, Storage, last_part, parent, root};
use crate::surface::python::Unreadable;

/// A public name with what it stands for on each side.
struct Slot<'a> {
    name: String,
    old: Option<&'a Arc<Object>>,
    new: Option<&'a Arc<Object>>,
    /// The class or namespace that it is a member of, on each side.
    owner: Option<(&'a Object, &'a Object)>,
    inherited: bool,
    /// Whether the name before its own is that of an instance.
    on_instance: bool,
}

impl Slot<'_> {
    /// The best name for a finding comes first: where the object is defined, as a function, under its own name, at the top.
    fn rank(&self) -> impl Ord + use<> {
        let own_name = self.new.or(self.old).is_some_and(|object| object.name == last_part(&self.name));
        (self.inherited, self.owner.is_some(), !own_name, self.name.matches('.').count(), self.name.clone())
    }
}

pub(super) fn compare(base: &Api, head: &Api, sources: &Sources) -> Vec<Finding> {
    let exported = base
        .objects
        .values()
        .flat_map(|object| object.members().into_iter().map(|(_, member, _)| member).chain([object]));
    let public_classes = exported.filter_map(|object| Some(object.class()?.identity.as_str())).collect();
    // Aliases and inherited members share their objects, so each pair is compared once.
    let compared = RefCell::new(FxHashMap::default());
    let differences = |name: &str, old: &Arc<Object>, new: &Arc<Object>| -> Vec<Difference> {
        let convention = if sources.python.profile(name).has_trailing_name {
            Convention::TrailingName
        } else {
            Convention::Plain
        };
        let compare = || {
            Pair { old, new, package: root(name), convention, public_classes: &public_classes }.differences()
        };
        compared.borrow_mut().entry((Arc::as_ptr(old), Arc::as_ptr(new))).or_insert_with(compare).clone()
    };
    let slots = slots(base, head, |owner, old, new| differences(owner, old, new).is_empty());
    let renames = renames(&slots);
    let successors: BTreeSet<&str> = renames.values().map(|slot| slot.name.as_str()).collect();
    let mut merged: BTreeMap<_, (Vec<&Slot<'_>>, Difference)> = BTreeMap::new();
    for slot in &slots {
        let differences = match (slot.old, slot.new) {
            (Some(old), Some(new)) => {
                let mut found = differences(&slot.name, old, new);
                found.extend(made_conditional(slot, [old, new], [base, head], sources));
                found.extend(no_longer_public(slot, [old, new], head));
                found
            }
            (Some(old), None) => {
                removal(slot, old, renames.get(slot.name.as_str()).copied(), base).into_iter().collect()
            }
            (None, Some(new)) if !successors.contains(slot.name.as_str()) => {
                addition(slot, new, head).into_iter().collect()
            }
            _ => Vec::new(),
        };
        for difference in differences {
            // Several names can be written at one place, such as the top of a module that makes them up.
            let object = slot
                .old
                .or(slot.new)
                .filter(|object| object.signature.is_none() || object.site.span.width == 0)
                .map(|object| object.name.clone());
            let key = (
                difference.place.path.clone(),
                difference.place.span,
                difference.rule.id,
                difference.message.clone(),
                object,
            );
            let (names, best) = merged.entry(key).or_insert_with(|| (Vec::new(), difference.clone()));
            names.push(slot);
            if slot.rank() < names[0].rank() {
                let last = names.len() - 1;
                names.swap(0, last);
                *best = difference;
            }
        }
    }
    merged
        .into_values()
        .map(|(slots, difference)| finding(slots, difference))
        .chain(uncertain_exports(base, head))
        .collect()
}

/// Every name of either side, with the members of what is a class or a namespace on both, but for plain members that are the same.
fn slots<'a>(
    base: &'a Api,
    head: &'a Api,
    is_same: impl Fn(&str, &Arc<Object>, &Arc<Object>) -> bool,
) -> Vec<Slot<'a>> {
    let names: BTreeSet<&String> = base.objects.keys().chain(head.objects.keys()).collect();
    let top = |name: &String| Slot {
        name: name.clone(),
        old: base.objects.get(name),
        new: head.objects.get(name),
        owner: None,
        inherited: false,
        on_instance: false,
    };
    let (mut pending, mut slots): (Vec<Slot<'a>>, _) = (names.into_iter().map(top).collect(), Vec::new());
    while let Some(slot) = pending.pop() {
        if let (Some(old), Some(new)) = (slot.old, slot.new) {
            // A definition for another platform is compared with its own predecessor, or else with the main one.
            for (at, variant) in new.variants.iter().enumerate() {
                pending.push(Slot {
                    name: slot.name.clone(),
                    old: old.variants.get(at).or(Some(old)),
                    new: Some(variant),
                    ..slot
                });
            }
            let classes = old.private_class().zip(new.instance_of.as_ref().map(|instance| &instance.class));
            let (old, new) = classes.unwrap_or((old, new));
            let has_members = |object: &Object| matches!(object.kind, Kind::Class(_) | Kind::Namespace(_));
            let members = new
                .members()
                .into_iter()
                .chain(old.members().into_iter().filter(|(name, ..)| new.member(name).is_none()));
            let is_plain = |member: &Object| !has_members(member) && member.variants.is_empty();
            let is_settled = |name: &str| {
                old.environments_of(name) == new.environments_of(name)
                    && old
                        .member(name)
                        .zip(new.member(name))
                        .is_some_and(|(old, new)| is_plain(new) && is_same(&slot.name, old, new))
            };
            pending.extend(
                members.filter(|(name, ..)| has_members(old) && has_members(new) && !is_settled(name)).map(
                    |(name, _, inherited)| Slot {
                        name: format!("{}.{name}", slot.name),
                        old: old.member(name),
                        new: new.member(name),
                        owner: Some((old, new)),
                        inherited: inherited || slot.inherited,
                        on_instance: classes.is_some(),
                    },
                ),
            );
        }
        slots.push(slot);
    }
    slots
}

/// Each name that is gone, with the only new name beside it that has the same signature.
fn renames<'s, 'a>(slots: &'s [Slot<'a>]) -> BTreeMap<&'s str, &'s Slot<'a>> {
    let mut candidates: BTreeMap<_, [Vec<&Slot<'_>>; 2]> = BTreeMap::new();
    for slot in slots.iter().filter(|slot| slot.old.is_none() || slot.new.is_none()) {
        let Some(object) = slot.old.or(slot.new) else { continue };
        if let Some(signature) =
            object.signature.as_ref().filter(|signature| !signature.params.is_empty() && !object.deprecated)
        {
            candidates.entry((parent(&slot.name), object.kind.name(), signature.to_string())).or_default()
                [usize::from(slot.old.is_none())]
            .push(slot);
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
fn is_reported_by_its_names(slot: &Slot<'_>, object: &Object, api: &Api) -> bool {
    let prefix = format!("{}.", slot.name);
    let has_names =
        || api.objects.range(prefix.clone()..).next().is_some_and(|(name, _)| name.starts_with(&prefix));
    matches!(object.kind, Kind::Unreadable) || (matches!(object.kind, Kind::Module) && has_names())
}

fn made_conditional(
    slot: &Slot<'_>,
    [old, new]: [&Object; 2],
    apis: [&Api; 2],
    sources: &Sources,
) -> Option<Difference> {
    let [before, after] = match slot.owner {
        Some((old, new)) => [old, new].map(|owner| owner.environments_of(last_part(&slot.name))),
        None => apis.map(|api| api.environments_of(&slot.name)),
    };
    if after == Environments::ALL {
        return None;
    }
    let supported = sources.supported_by(&slot.name);
    let lost = before & supported & !after;
    if lost.is_empty() {
        return None;
    }
    let message = format!("this {} no longer exists on {}", noun(old), lost.within(supported));
    Some(Difference::new(api::MADE_CONDITIONAL, message, Some(old), Some(new), &new.site))
}

/// No later change to it would be seen, so this one must be.
fn no_longer_public(slot: &Slot<'_>, [old, new]: [&Object; 2], head: &Api) -> Option<Difference> {
    if slot.owner.is_some() || !head.no_longer_public.contains(&slot.name) {
        return None;
    }
    let is_foreign = |object: &Object| matches!(&object.origin, Some(Origin::Outside(dotted)) if root(dotted) != root(&slot.name));
    let is_newly_unknown = matches!(new.kind, Kind::Unknown) && !matches!(old.kind, Kind::Unknown);
    let has_another_finding = is_newly_unknown || matches!(new.kind, Kind::Unreadable);
    if has_another_finding || (is_foreign(old) && is_foreign(new)) {
        return None;
    }
    let message = "it can still be imported, but its module no longer exports it";
    Some(Difference::new(api::NO_LONGER_PUBLIC, message, Some(old), None, &old.site))
}

/// The names of the bases that a class has lost, and that only a module out of focus could export.
pub(super) fn lost_hidden_bases<'a>([base, head]: &'a [Api; 2]) -> Vec<&'a str> {
    let mut names = Vec::new();
    for (name, object) in &base.objects {
        if let Some((old, new)) = object.class().zip(head.objects.get(name).and_then(|new| new.class())) {
            let lost = old
                .ancestors
                .iter()
                .filter(|(identity, base)| !base.is_public && !new.ancestors.contains_key(*identity));
            names.extend(lost.map(|(_, base)| base.label.as_str()));
        }
    }
    names
}

fn addition(slot: &Slot<'_>, new: &Object, head: &Api) -> Option<Difference> {
    let what = if matches!(new.kind, Kind::Unknown) { "name" } else { noun(new) };
    (!is_reported_by_its_names(slot, new, head))
        .then(|| Difference::new(api::ADDED, format!("this {what} is new"), None, Some(new), &new.site))
}

fn removal(slot: &Slot<'_>, old: &Object, successor: Option<&Slot<'_>>, base: &Api) -> Option<Difference> {
    if is_reported_by_its_names(slot, old, base) {
        return None;
    }
    let gone = |rule, message: String| Some(Difference::new(rule, message, Some(old), None, &old.site));
    if let Some(class) = slot.owner.and_then(|(_, new)| new.class()) {
        if class.late_attributes.contains(last_part(&slot.name))
            && matches!(old.kind, Kind::Attribute { .. } | Kind::Property { .. })
        {
            return None;
        }
        let supplier =
            class.unknown_bases.first().map(String::as_str).or(class.dynamic.then_some("__getattr__"));
        if let Some(supplier) = supplier.filter(|_| successor.is_none()) {
            return gone(
                api::SIGNATURE_UNVERIFIED,
                format!("the class no longer has it, unless `{supplier}` supplies it"),
            );
        }
    }
    let mut modules = std::iter::successors(Some(slot.name.as_str()), |name| {
        Some(parent(name)).filter(|parent| !parent.is_empty())
    });
    let deprecated = old.deprecated
        || slot.owner.is_some_and(|(owner, _)| owner.deprecated)
        || modules.any(|module| base.deprecated_modules.contains(module));
    let what = if matches!(old.kind, Kind::Unknown) { "name" } else { noun(old) };
    match (successor.and_then(|slot| Some((last_part(&slot.name), slot.new?))), &old.kind) {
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
fn noun(object: &Object) -> &'static str {
    match object.kind {
        Kind::Method(_) => "function",
        Kind::EnumMember(_) => "enum member",
        _ => object.kind.name(),
    }
}

fn finding(slots: Vec<&Slot<'_>>, difference: Difference) -> Finding {
    let best = slots[0];
    let needs_instance = |object: &Arc<Object>| {
        matches!(
            object.kind,
            Kind::Method(Receiver::Instance)
                | Kind::Property { .. }
                | Kind::Attribute { storage: Storage::Instance, .. }
        )
    };
    let mut used = if !best.on_instance && best.old.is_some_and(needs_instance) {
        format!("{}(...).{}", parent(&best.name), last_part(&best.name))
    } else {
        best.name.clone()
    };
    if best.old.is_some_and(|old| old.is_async) {
        used.insert_str(0, "await ");
    }
    let others: BTreeSet<&String> =
        slots.iter().map(|slot| &slot.name).filter(|name| **name != best.name).collect();
    Finding {
        names: std::iter::once(&best.name).chain(others).cloned().collect(),
        parameter: difference.parameter,
        before: difference.before,
        after: difference.after,
        witness: difference.usage.map(|usage| used + &usage),
        content: Some(format!("{}{}", difference.message, difference.content)),
        ..Finding::new(difference.rule, &best.name, difference.message, difference.place)
    }
}

fn uncertain_exports<'a>(base: &'a Api, head: &'a Api) -> impl Iterator<Item = Finding> {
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

pub(super) fn unreadable(file: &Unreadable, comparison: Comparison<'_>) -> Result<Finding> {
    let side = if file.at_head { Side::Head } else { Side::Base };
    let mut ids = Vec::new();
    for change in &file.hidden {
        ids.extend(change.ids(comparison.base, comparison.head)?);
    }
    Ok(Finding {
        content: Some(ids.join(" ")),
        ..Finding::new(
            api::FILE_UNVERIFIED,
            &file.path,
            &file.message,
            Place::of_error(&file.path, &file.error, side),
        )
    })
}
