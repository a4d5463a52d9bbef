//! What comes along with a declared name: its members, and the classes that it hands out.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use super::DeclaredBy;
use super::index::Index;
use super::mentions::Mentioned;
use crate::surface::api::{Class, Kind, Object, parent};
use crate::surface::python::Lookup;

pub struct Closure<'s> {
    index: &'s Index<'s>,
    mentioned: &'s Mentioned,
    declared: BTreeMap<String, DeclaredBy>,
    /// The classes that are declared under some name, by identity.
    classes: BTreeSet<&'s str>,
    /// The declared names whose results have not been looked at yet.
    pending: VecDeque<(String, &'s Object)>,
    /// The same of attributes.
    attributes: VecDeque<(String, &'s Object)>,
}

impl<'s> Closure<'s> {
    pub fn new(index: &'s Index<'s>, mentioned: &'s Mentioned) -> Self {
        Self {
            index,
            mentioned,
            declared: BTreeMap::new(),
            classes: BTreeSet::new(),
            pending: VecDeque::new(),
            attributes: VecDeque::new(),
        }
    }

    pub fn declare(&mut self, name: &str, by: &DeclaredBy) {
        let Some(object) = self.index.get(name).filter(|_| !self.declared.contains_key(name)) else { return };
        self.declared.insert(name.to_owned(), by.clone());
        self.classes.extend(object.class().map(|class| class.identity.as_str()));
        let queue = if is_attribute(object) { &mut self.attributes } else { &mut self.pending };
        queue.push_back((name.to_owned(), object));
        let owner = object.private_class().map_or(object, |class| class);
        for (member, ..) in owner.members() {
            // Callers who cannot make an instance have none to compare with.
            let needs_the_constructor = member == "__eq__" && matches!(by, DeclaredBy::HeldBy(_));
            if !needs_the_constructor && owner.class().is_none_or(|class| self.is_shown(class, member)) {
                self.declare(&format!("{name}.{member}"), by);
            }
        }
    }

    /// Pages seldom list special methods, an enum's members or what a subclass must implement.
    /// An override is what the page of a base describes.
    fn is_shown(&self, class: &Class, member: &str) -> bool {
        let is_shown_by_base = |identity: &str| {
            self.index.class(identity).is_some_and(|base| base.members.contains_key(member))
                && self.mentioned.shows(identity, member)
        };
        let is_enum_member =
            class.members.get(member).is_some_and(|member| matches!(member.object.kind, Kind::EnumMember(_)));
        member.starts_with("__")
            || is_enum_member
            || class.abstract_methods.contains_key(member)
            || self.mentioned.shows(&class.identity, member)
            || class.ancestors.keys().any(|identity| is_shown_by_base(identity))
    }

    /// The public names of the classes that an object gives instances of.
    fn handed_out(&self, object: &Object, lookup: &Lookup<'_>) -> Vec<&'s str> {
        let mut names: Vec<&str> =
            object.instance_of.iter().flat_map(|instance| self.index.names_of(&instance.class)).collect();
        for bare in object.given_classes() {
            if self.index.defined_as(bare).next().is_none() {
                continue;
            }
            // Of `other.Class`, only the last part is known. That may take in a namesake too.
            let is_dotted = object.returns.as_ref().is_some_and(|ty| ty.text.contains(&format!(".{bare}")));
            match lookup.in_file(&object.site.path, bare).filter(|_| !is_dotted) {
                Some(class) => names.extend(self.index.names_of(&class)),
                None => names.extend(self.index.defined_as(bare)),
            }
        }
        names
    }

    /// Adds what the declared names hand out, unless it is declared under some name already.
    pub fn finish(mut self, lookup: &Lookup<'_>) -> BTreeMap<String, DeclaredBy> {
        // What a function gives comes first, since that declares more than an attribute does.
        while let Some((name, object)) = self.pending.pop_front().or_else(|| self.attributes.pop_front()) {
            let is_new = |name: &&str| {
                let class = self.index.get(name).and_then(Object::class);
                class.is_some_and(|class| !self.classes.contains(class.identity.as_str()))
            };
            let classes: Vec<&str> = self.handed_out(object, lookup).into_iter().filter(is_new).collect();
            let by =
                if is_attribute(object) { DeclaredBy::HeldBy(name) } else { DeclaredBy::HandedOutBy(name) };
            classes.into_iter().for_each(|class| self.declare(class, &by));
        }
        // A member cannot stay if its class goes.
        let is_class =
            |name: &str| self.index.get(name).is_some_and(|owner| matches!(owner.kind, Kind::Class(_)));
        for (member, by) in &self.mentioned.objects {
            if is_class(parent(member)) {
                self.declared.entry(parent(member).to_owned()).or_insert_with(|| by.clone());
            }
        }
        self.declared
    }
}

fn is_attribute(object: &Object) -> bool {
    matches!(object.kind, Kind::Attribute { .. })
}
