//! A line of Python that worked at base, and that a difference breaks.

use super::names::NamePair;
use crate::findings::difference::Usage;
use crate::findings::signature::Call;
use crate::surface::api::{Access, Kind, Object, Receiver, Storage, last_part, parent};

pub fn of(pair: &NamePair<'_>, usage: &Usage) -> String {
    match usage {
        Usage::StarImport => format!("from {} import *; {}", parent(&pair.name), last_part(&pair.name)),
        Usage::Unpacked(count) => {
            let instance =
                pair.route.as_ref().filter(|_| pair.owner.is_none()).map(|route| route.instance.clone());
            format!(
                "[{}] = {}",
                vec!["_"; *count].join(", "),
                instance.unwrap_or_else(|| reference(pair, false) + "(...)")
            )
        }
        // Any attribute of a class itself can be assigned.
        Usage::Suffix(suffix) => awaited(pair, reference(pair, suffix.starts_with(" = ")) + suffix),
    }
}

/// An instance that the old object of a pair hands out.
pub fn instance_from(pair: &NamePair<'_>, access: Access) -> String {
    let call =
        pair.old.and_then(|old| old.signature.as_ref()).map(|signature| Call::plain(signature).to_string());
    let plain = reference(pair, false) + &call.unwrap_or_default();
    let result = Some(awaited(pair, plain.clone()))
        .filter(|awaited| *awaited != plain)
        .map_or(plain, |awaited| format!("({awaited})"));
    let is_async = pair.old.is_some_and(|old| old.is_async && old.is_generator());
    match access {
        Access::Itself => result,
        Access::Item if is_async => format!("(await {result}.__anext__())"),
        Access::Item => format!("{result}.__iter__().__next__()"),
        Access::Entered if is_async => format!("(await {result}.__aenter__())"),
        Access::Entered => format!("{result}.__enter__()"),
    }
}

/// How a caller gets at the name.
fn reference(pair: &NamePair<'_>, must_be_on_instance: bool) -> String {
    let name = last_part(&pair.name);
    if let Some(route) = &pair.route {
        return format!("{}.{name}", route.instance);
    }
    let class = pair.owner.map(|(old, _)| old).filter(|old| old.class().is_some() && !pair.on_instance);
    match pair.old.zip(class) {
        Some((member, class)) if must_be_on_instance || needs_an_instance(member, class) => {
            format!("{}(...).{name}", parent(&pair.name))
        }
        _ => pair.name.clone(),
    }
}

fn awaited(pair: &NamePair<'_>, used: String) -> String {
    if pair.old.is_some_and(|old| old.is_async && !old.is_generator()) {
        format!("await {used}")
    } else {
        used
    }
}

fn needs_an_instance(member: &Object, class: &Object) -> bool {
    match member.kind {
        Kind::Method(Receiver::Instance)
        | Kind::Property { .. }
        | Kind::Attribute { storage: Storage::Instance, .. } => true,
        // A field may be only an annotation in the class, or be moved out of it by a decorator or a metaclass.
        Kind::Attribute { .. } => {
            let is_parameter =
                class.signature.as_ref().is_some_and(|signature| signature.get(&member.name).is_some());
            let is_constant = |ty: &str| ty.starts_with("ClassVar") || ty.starts_with("Final");
            is_parameter || member.returns.as_ref().is_some_and(|ty| !is_constant(&ty.canonical))
        }
        _ => false,
    }
}
