//! A line of Python that worked at base, and that a difference breaks.

use super::names::NamePair;
use crate::findings::difference::Usage;
use crate::surface::api::{Kind, Object, Receiver, Storage, last_part, parent};

pub fn of(pair: &NamePair<'_>, usage: &Usage) -> String {
    let (owner, name) = (parent(&pair.name), last_part(&pair.name));
    let Usage::Suffix(suffix) = usage else { return format!("from {owner} import *; {name}") };
    let class = pair.owner.map(|(old, _)| old).filter(|old| old.class().is_some() && !pair.on_instance);
    let used = match pair.old.zip(class) {
        // Any attribute of a class itself can be assigned.
        Some((member, class)) if needs_an_instance(member, class) || suffix.starts_with(" = ") => {
            format!("{owner}(...).{name}{suffix}")
        }
        _ => format!("{}{suffix}", pair.name),
    };
    if pair.old.is_some_and(|old| old.is_async && !old.is_generator) { format!("await {used}") } else { used }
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
