//! Which bases a class has lost, as seen by callers who know a base by its public names.

use std::collections::BTreeMap;

use crate::surface::api::{Api, Base, Class, last_part};

/// The classes that have a public name at base, by identity.
pub struct PublicClasses<'a>(BTreeMap<&'a str, PublicClass<'a>>);

#[derive(Default)]
struct PublicClass<'a> {
    names: Vec<String>,
    /// The classes that those names stand for at head, by identity.
    successors: Vec<&'a str>,
}

impl<'a> PublicClasses<'a> {
    pub fn of(base: &'a Api, head: &'a Api) -> Self {
        let mut classes: BTreeMap<&str, PublicClass<'_>> = BTreeMap::new();
        for (name, old, new) in classes_of(base, head) {
            let public = classes.entry(&old.identity).or_default();
            public.names.push(name);
            public.successors.extend(new.map(|new| new.identity.as_str()));
        }
        Self(classes)
    }

    pub fn names(&self, identity: &str) -> &[String] {
        self.0.get(identity).map_or(&[], |public| &public.names)
    }

    /// The public ancestors of `old`, by identity, that `isinstance` no longer accepts a `new` as.
    pub fn lost<'c>(&self, old: &'c Class, new: &Class) -> Vec<(&'c String, &'c Base)> {
        let is_a = |identity: &str| new.identity == identity || new.ancestors.contains_key(identity);
        let is_lost = |(identity, base): &(&String, &Base)| match self.0.get(identity.as_str()) {
            Some(PublicClass { successors, .. }) if !successors.is_empty() => {
                !successors.iter().all(|successor| is_a(successor))
            }
            public => (base.is_public || public.is_some()) && !is_a(identity),
        };
        old.ancestors.iter().filter(is_lost).collect()
    }
}

/// The bare names that must be in focus before [`PublicClasses::lost`] can be trusted: of the bases that a class has
/// lost, and of the classes whose public name now stands for another.
pub fn names_to_read([base, head]: &[Api; 2]) -> Vec<&str> {
    let mut names = Vec::new();
    for (_, old, new) in classes_of(base, head) {
        let Some(new) = new else { continue };
        let lost = old
            .ancestors
            .iter()
            .filter(|(identity, base)| base.is_own && !new.ancestors.contains_key(*identity));
        names.extend(lost.map(|(_, base)| base.label.as_str()));
        if old.identity != new.identity {
            names.push(last_part(&old.identity));
        }
    }
    names
}

/// Each class at base, at the top of a module or as a member, with its name and the class of that name at head.
fn classes_of<'a>(base: &'a Api, head: &'a Api) -> Vec<(String, &'a Class, Option<&'a Class>)> {
    let mut classes = Vec::new();
    for (name, old) in &base.objects {
        let new = head.objects.get(name);
        classes.extend(old.class().map(|class| (name.clone(), class, new.and_then(|new| new.class()))));
        for (member, object, _) in old.members() {
            let successor = || new?.member(member)?.class();
            classes.extend(object.class().map(|class| (format!("{name}.{member}"), class, successor())));
        }
    }
    classes
}
