//! Which bases a class has lost, as seen by callers who know a base by its public names.

use std::collections::BTreeMap;

use crate::surface::api::{Api, Base, Class, Object, last_part};

/// For each class that has a public name at base, by identity: the classes that those names stand for at head.
pub struct PublicClasses<'a>(BTreeMap<&'a str, Vec<&'a str>>);

impl<'a> PublicClasses<'a> {
    pub fn of(base: &'a Api, head: &'a Api) -> Self {
        let mut classes: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
        for (old, new) in with_members(base, head) {
            if let Some(class) = old.class() {
                let successor = new.and_then(Object::class).map(|new| new.identity.as_str());
                classes.entry(&class.identity).or_default().extend(successor);
            }
        }
        Self(classes)
    }

    /// The public ancestors of `old`, by identity, that `isinstance` no longer accepts a `new` as.
    pub fn lost<'c>(&self, old: &'c Class, new: &Class) -> Vec<(&'c String, &'c Base)> {
        let is_a = |identity: &str| new.identity == identity || new.ancestors.contains_key(identity);
        let is_lost = |(identity, base): &(&String, &Base)| match self.0.get(identity.as_str()) {
            Some(successors) if !successors.is_empty() => !successors.iter().all(|successor| is_a(successor)),
            public => (base.is_public || public.is_some()) && !is_a(identity),
        };
        old.ancestors.iter().filter(is_lost).collect()
    }
}

/// The bare names that must be in focus before [`PublicClasses::lost`] can be trusted: of the bases that a class has
/// lost, and of the classes whose public name now stands for another.
pub fn names_to_read([base, head]: &[Api; 2]) -> Vec<&str> {
    let mut names = Vec::new();
    for (object, new) in with_members(base, head) {
        let Some((old, new)) = object.class().zip(new.and_then(Object::class)) else { continue };
        let lost = old
            .ancestors
            .iter()
            .filter(|(identity, base)| base.is_own && !new.ancestors.contains_key(*identity));
        names.extend(lost.map(|(_, base)| last_part(&base.label)));
        if old.identity != new.identity {
            names.push(&object.name);
        }
    }
    names
}

/// Each object at base, and each of its members, with what has its name at head.
fn with_members<'a>(base: &'a Api, head: &'a Api) -> impl Iterator<Item = (&'a Object, Option<&'a Object>)> {
    base.objects.iter().flat_map(|(name, old)| {
        let new = head.objects.get(name).map(|new| &**new);
        let members = old.members().into_iter();
        let members =
            members.map(move |(name, old, _)| (&**old, new.and_then(|new| Some(&**new.member(name)?))));
        members.chain([(&**old, new)])
    })
}
