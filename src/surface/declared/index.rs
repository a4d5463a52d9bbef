//! An API's names, members included, ready to be looked up.

use std::collections::BTreeMap;

use crate::surface::Site;
use crate::surface::api::{Api, Class, Object, last_part, parent, root};

pub struct Index<'a> {
    objects: BTreeMap<String, &'a Object>,
    /// The names at the top of a module, by the name that their object was defined under.
    by_own_name: BTreeMap<&'a str, Vec<&'a str>>,
    /// By identity.
    classes: BTreeMap<&'a str, &'a Class>,
}

/// Tells objects apart, whatever they are called.
pub fn definition(object: &Object) -> (&Site, &str) {
    (&object.site, &object.name)
}

impl<'a> Index<'a> {
    pub fn new(api: &'a Api) -> Self {
        let objects: BTreeMap<_, _> =
            api.flatten().into_iter().map(|(name, object)| (name, &**object)).collect();
        let mut by_own_name: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
        for (name, object) in &api.objects {
            by_own_name.entry(&object.name).or_default().push(name);
        }
        let classes = objects.values().filter_map(|object| object.class());
        let classes = classes.map(|class| (class.identity.as_str(), class)).collect();
        Self { objects, by_own_name, classes }
    }

    pub fn get(&self, name: &str) -> Option<&'a Object> {
        self.objects.get(name).copied()
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &'a Object)> {
        self.objects.iter().map(|(name, object)| (name.as_str(), *object))
    }

    pub fn class(&self, identity: &str) -> Option<&'a Class> {
        self.classes.get(identity).copied()
    }

    /// All the names that start with `owner` and a dot.
    pub fn below(&self, owner: &str) -> impl Iterator<Item = &str> + use<'_, 'a> {
        // `/` is the character after `.`.
        self.objects.range(format!("{owner}.")..format!("{owner}/")).map(|(name, _)| name.as_str())
    }

    /// The names directly in a module or class.
    pub fn inside<'s>(&'s self, owner: &'s str) -> impl Iterator<Item = &'s str> {
        self.below(owner).filter(move |name| parent(name) == owner)
    }

    /// The names of all that was defined under this bare name.
    pub fn defined_as(&self, bare: &str) -> impl Iterator<Item = &'a str> + use<'_, 'a> {
        self.by_own_name.get(bare).into_iter().flatten().copied()
    }

    /// The names in the same package of all that was defined under the last part of `name`.
    pub fn namesakes<'s>(&'s self, name: &'s str) -> impl Iterator<Item = &'a str> + 's {
        self.defined_as(last_part(name)).filter(move |other| root(other) == root(name))
    }

    pub fn names_of<'s>(&'s self, object: &'s Object) -> impl Iterator<Item = &'a str> + use<'s, 'a> {
        let is_it =
            move |name: &&str| self.get(name).is_some_and(|other| definition(other) == definition(object));
        self.defined_as(&object.name).filter(is_it)
    }
}
