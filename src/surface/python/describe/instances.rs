//! The attributes that a class's methods give to its instances.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::Describer;
use crate::surface::Value;
use crate::surface::api::{Callable, Class, Kind, Member, Object, Storage};
use crate::surface::python::resolve::Ancestor;
use crate::surface::python::summary::{CONSTRUCTORS, fold};

impl<'a> Describer<'a> {
    /// What a constructor assigns is a member, and so is what a method that it always calls does.
    pub(super) fn add_instance_attributes(&self, class: &mut Class, mro: &[Ancestor<'a>]) {
        let bodies =
            || mro.iter().enumerate().filter_map(|(depth, owner)| Some((depth, owner.class()?.class()?)));
        let helpers = bodies().flat_map(|(_, (body, _))| &body.helpers).map(String::as_str);
        let constructing: BTreeSet<&str> = helpers.chain(CONSTRUCTORS).collect();
        for (depth, (body, end)) in bodies() {
            let slots = body
                .scope
                .named("__slots__")
                .filter_map(|slots| slots.value())
                .map(fold::alone)
                .flat_map(Value::into_items);
            class.late_attributes.extend(slots.filter_map(|slot| slot.as_text().map(str::to_owned)));
            for (name, attribute) in &body.attributes {
                let is_constructed =
                    attribute.methods.iter().any(|method| constructing.contains(method.as_str()));
                let hands_out = || self.handed_out(attribute.class.as_deref(), end);
                if let Some(member) = class.members.get_mut(name) {
                    // As in `users = None` or `users: Any`, which the constructor fills in.
                    if matches!(member.object.kind, Kind::Attribute { .. })
                        && member.object.hands_out.is_none()
                        && let Some(held) = hands_out()
                    {
                        Arc::make_mut(&mut member.object).hands_out = Some(held);
                    }
                } else if is_constructed && end.file.profile.has_instance_attributes {
                    let kind = Kind::Attribute { storage: Storage::Instance, callable: Callable::Maybe };
                    let object = Object {
                        gives_instances_of: attribute.classes.iter().cloned().collect(),
                        hands_out: hands_out(),
                        ..Object::new(name, kind, attribute.site.0.clone())
                    };
                    class
                        .members
                        .insert(name.clone(), Member { object: Arc::new(object), inherited: depth > 0 });
                    continue;
                }
                class.late_attributes.insert(name.clone());
            }
        }
    }
}
