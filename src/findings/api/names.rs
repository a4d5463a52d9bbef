//! Lining up the names of two APIs, members included.

use std::collections::BTreeSet;
use std::sync::Arc;

use rayon::prelude::*;

use super::branches;
use super::compared::Comparer;
use crate::surface::api::{Api, Class, Kind, Object, last_part};

/// A public name with what it stands for on each side.
#[derive(Clone)]
pub struct NamePair<'a> {
    pub name: String,
    pub old: Option<&'a Arc<Object>>,
    pub new: Option<&'a Arc<Object>>,
    /// The class or namespace that it is a member of, on each side.
    pub owner: Option<(&'a Object, &'a Object)>,
    pub inherited: bool,
    /// Whether the name before its own is that of an instance.
    pub on_instance: bool,
    /// Set for a member of a class that callers cannot name.
    pub route: Option<Arc<Route>>,
}

/// How callers get an instance of a class that they cannot name.
pub struct Route {
    /// The public name that it starts at.
    pub start: String,
    /// As Python.
    pub instance: String,
}

impl<'a> NamePair<'a> {
    /// The best name for a finding comes first: where the object is defined, as a function, under its own name, at the top.
    pub fn rank(&self) -> impl Ord + use<> {
        let own_name = self.new.or(self.old).is_some_and(|object| object.name == last_part(&self.name));
        (
            self.route.is_some(),
            self.inherited,
            self.owner.is_some(),
            !own_name,
            self.name.matches('.').count(),
            self.name.clone(),
        )
    }

    /// The members of one pair of its definitions, if both have members.
    pub fn members(&self, [old, new]: [&'a Arc<Object>; 2], comparer: &Comparer<'a>) -> Vec<Self> {
        let classes = old.private_class().zip(new.instance_of.as_ref().map(|instance| &instance.class));
        let (old, new) = classes.unwrap_or((old, new));
        let has_only_keys = [old, new].iter().all(|object| object.class().is_some_and(Class::is_typed_dict));
        if !has_members(old) || !has_members(new) || has_only_keys {
            return Vec::new();
        }
        let is_plain = |member: &Object| {
            !has_members(member) && member.variants.is_empty() && member.hands_out.is_none()
        };
        let is_settled = |name: &str| match (old.member(name), new.member(name)) {
            (Some(old), Some(new)) => {
                is_plain(old)
                    && is_plain(new)
                    && old.is_only_hinted == new.is_only_hinted
                    && comparer.differences(&self.name, old, new).is_empty()
            }
            _ => false,
        };
        let lost = old.members().into_iter().filter(|(name, ..)| new.member(name).is_none());
        let members = new.members().into_iter().chain(lost).filter(|(name, ..)| !is_settled(name));
        let pair = |(name, _, inherited): (&str, _, bool)| Self {
            name: format!("{}.{name}", self.name),
            old: old.member(name),
            new: new.member(name),
            owner: Some((old, new)),
            inherited: inherited || self.inherited,
            on_instance: classes.is_some(),
            route: self.route.clone(),
        };
        members.map(pair).collect()
    }
}

/// Every name of either side, with the members of what is a class or a namespace on both. Plain members that are the
/// same are left out.
pub fn pairs<'a>(base: &'a Api, head: &'a Api, comparer: &Comparer<'a>) -> Vec<NamePair<'a>> {
    let names: BTreeSet<&String> = base.objects.keys().chain(head.objects.keys()).collect();
    let top = |name: &String| NamePair {
        name: name.clone(),
        old: base.objects.get(name),
        new: head.objects.get(name),
        owner: None,
        inherited: false,
        on_instance: false,
        route: None,
    };
    names.into_par_iter().flat_map_iter(|name| with_members(top(name), comparer)).collect()
}

fn with_members<'a>(top: NamePair<'a>, comparer: &Comparer<'a>) -> Vec<NamePair<'a>> {
    let (mut pending, mut pairs) = (vec![top], Vec::new());
    while let Some(pair) = pending.pop() {
        if let (Some(old), Some(new)) = (pair.old, pair.new) {
            for definitions in branches::counterparts(old, new) {
                pending.extend(pair.members(definitions, comparer));
            }
        }
        pairs.push(pair);
    }
    pairs
}

fn has_members(object: &Object) -> bool {
    matches!(object.kind, Kind::Class(_) | Kind::Namespace(_))
}
