//! The members of classes that callers cannot name, under the public names that hand out their instances.
//!
//! `pkg.connect().cursor().close` is a method of the class that the `cursor` of what `pkg.connect` returns gives.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;

use super::bases::PublicClasses;
use super::compared::Comparer;
use super::names::{NamePair, Route};
use super::witness;
use crate::findings::catalogue::{Rule, api};
use crate::surface::api::{Api, Kind, Object, Receiver};

/// The identities of what one name hands out at base and at head.
type Classes<'a> = [&'a str; 2];

pub struct Routes<'c, 'a> {
    pub apis: [&'a Api; 2],
    pub comparer: &'c Comparer<'a>,
    pub public_classes: &'c PublicClasses<'a>,
}

impl<'a> Routes<'_, 'a> {
    /// For each public name, the members that differ in each class that it leads to, by the shortest way there.
    pub fn members(&self, public: &[NamePair<'a>]) -> Vec<NamePair<'a>> {
        let worthwhile = self.leading_to_a_difference(public);
        let mut found = Vec::new();
        for start in public {
            let (mut visited, mut pending) = (BTreeSet::new(), VecDeque::from([start.clone()]));
            while let Some(holder) = pending.pop_front() {
                if self
                    .classes(&holder)
                    .is_some_and(|classes| worthwhile.contains(&classes) && visited.insert(classes))
                {
                    let members = self.members_behind(&holder);
                    found.extend(members.iter().cloned());
                    pending.extend(members);
                }
            }
        }
        found
    }

    fn leading_to_a_difference(&self, public: &[NamePair<'a>]) -> BTreeSet<Classes<'a>> {
        let mut holders: BTreeMap<Classes<'a>, Vec<Classes<'a>>> = BTreeMap::new();
        let (mut visited, mut differing, mut pending) = (BTreeSet::new(), Vec::new(), Vec::new());
        pending.extend(public.iter().filter(|pair| self.classes(pair).is_some()).cloned());
        while let Some(holder) = pending.pop() {
            let Some(classes) = self.classes(&holder).filter(|classes| visited.insert(*classes)) else {
                continue;
            };
            for member in self.members_behind(&holder) {
                let is_same = member.old.zip(member.new).is_some_and(|(old, new)| {
                    old.variants.is_empty()
                        && new.variants.is_empty()
                        && self.comparer.differences(&member.name, old, new).is_empty()
                });
                if !is_same && member.old.is_some() {
                    differing.push(classes);
                }
                if let Some(inner) = self.classes(&member) {
                    holders.entry(inner).or_default().push(classes);
                    pending.push(member);
                }
            }
        }
        let mut worthwhile = BTreeSet::new();
        while let Some(classes) = differing.pop() {
            if worthwhile.insert(classes) {
                differing.extend(holders.remove(&classes).into_iter().flatten());
            }
        }
        worthwhile
    }

    /// `None` unless the name hands out a class on both sides, and the old one has no public name.
    fn classes(&self, holder: &NamePair<'a>) -> Option<Classes<'a>> {
        let (old, new) = (holder.old?.hands_out.as_ref()?, holder.new?.hands_out.as_ref()?);
        let is_compared_by_name =
            old.identity == new.identity && !self.public_classes.names(&old.identity).is_empty();
        if is_compared_by_name { None } else { Some([&old.identity, &new.identity]) }
    }

    fn members_behind(&self, holder: &NamePair<'a>) -> Vec<NamePair<'a>> {
        let class = |side: usize| -> Option<&'a Arc<Object>> {
            self.apis[side].private_classes.get(self.classes(holder)?[side])
        };
        let (Some(old), Some(new), Some(giver)) = (class(0), class(1), holder.old) else { return Vec::new() };
        let Some(handed_out) = &giver.hands_out else { return Vec::new() };
        let start = holder.route.as_ref().map_or(&holder.name, |route| &route.start).clone();
        let route = Route { start, instance: witness::instance_from(holder, handed_out.access) };
        let name = format!("{}{}", holder.name, if giver.signature.is_some() { "()" } else { "" });
        let instance = NamePair {
            name,
            old: Some(old),
            new: Some(new),
            owner: None,
            route: Some(Arc::new(route)),
            ..holder.clone()
        };
        let mut members = instance.members([old, new], self.comparer);
        // Whoever holds an instance has no use for another way to make one.
        members.retain(|member| {
            !member.old.is_some_and(|old| matches!(old.kind, Kind::Method(Receiver::Class)))
        });
        let length = |class: &Object| class.class()?.tuple_length;
        if length(old) != length(new) {
            members.push(instance);
        }
        members
    }
}

/// What a private class gains or rewords is nobody's concern, and nor is how it is made or what it derives from.
pub fn matters(pair: &NamePair<'_>, rule: Rule) -> bool {
    match (&pair.route, pair.owner) {
        (None, _) => true,
        (Some(_), Some(_)) => rule.class.needs_approval(),
        (Some(_), None) => rule == api::TUPLE_GREW,
    }
}
