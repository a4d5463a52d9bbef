//! From the names on API pages to the public names that they stand for.

use std::collections::BTreeMap;

use super::DeclaredBy;
use super::index::Index;
use crate::pages::{Covers, Mention};
use crate::surface::api::{Kind, last_part, parent};
use crate::surface::python::Lookup;

/// What the pages name.
#[derive(Default)]
pub struct Named {
    /// Public names, of modules' contents and of members.
    pub objects: Vec<(String, DeclaredBy)>,
    /// By a class's identity, how much each of its mentions shows of it.
    listings: BTreeMap<String, Vec<Covers>>,
}

impl Named {
    pub fn resolve(
        mentions: &[Mention],
        packages: &[String],
        lookup: &Lookup<'_>,
        index: &Index<'_>,
    ) -> Self {
        let mut finder = Finder { index, lookup, packages, named: Self::default() };
        for mention in mentions {
            finder.add(mention);
        }
        finder.named
    }

    /// Whether a class's pages show a member. They all do, unless each lists other members by name.
    pub fn shows(&self, class: &str, member: &str) -> bool {
        self.listings.get(class).is_none_or(|listings| listings.iter().any(|covers| has(covers, member)))
    }
}

fn has(covers: &Covers, member: &str) -> bool {
    match covers {
        Covers::Members | Covers::Tree => true,
        Covers::Listed(names) => names.iter().any(|name| name == member),
        Covers::AllBut(names) => names.iter().all(|name| name != member),
    }
}

struct Finder<'f, 'l> {
    index: &'f Index<'f>,
    lookup: &'f Lookup<'l>,
    packages: &'f [String],
    named: Named,
}

impl Finder<'_, '_> {
    /// Takes the first of its names that stands for anything. Some formats leave the package out of a name.
    fn add(&mut self, mention: &Mention) {
        let by = DeclaredBy::Page { path: mention.path.clone(), line: mention.line };
        let written = || mention.names.iter().filter(|name| !name.is_empty());
        if written().any(|name| self.add_name(name, &mention.covers, &by)) {
            return;
        }
        let mut is_found = false;
        for package in self.packages {
            is_found |=
                written().any(|name| self.add_name(&format!("{package}.{name}"), &mention.covers, &by));
        }
        if !is_found && mention.names.contains(&String::new()) {
            self.packages.iter().for_each(|package| _ = self.add_name(package, &Covers::Tree, &by));
        }
    }

    /// Tells whether the name stands for anything. It may be both a submodule and a function that hides it.
    fn add_name(&mut self, dotted: &str, covers: &Covers, by: &DeclaredBy) -> bool {
        let module = self.lookup.module(dotted).map(str::to_owned);
        if let Some(module) = &module {
            self.add_module([dotted, module], covers, by);
        }
        let objects = self.public_names(dotted);
        objects.iter().for_each(|name| self.add_object(name, covers, by));
        module.is_some() || !objects.is_empty()
    }

    /// `names` are the one on the page, and the module's own.
    fn add_module(&mut self, names @ [_, own]: [&str; 2], covers: &Covers, by: &DeclaredBy) {
        let mut contents: Vec<String> = Vec::new();
        for module in names {
            let is_shown = |name: &&str| {
                *covers == Covers::Tree || (parent(name) == module && has(covers, last_part(name)))
            };
            contents.extend(self.index.below(module).filter(is_shown).map(str::to_owned));
        }
        // A private module's names are public under others, and a list may have names that the module only imports.
        let shown = match covers {
            Covers::Listed(listed) => listed.clone(),
            _ => self.lookup.exports(own).into_iter().filter(|name| has(covers, name)).collect(),
        };
        contents.extend(shown.iter().flat_map(|name| self.public_names(&format!("{own}.{name}"))));
        contents.sort();
        contents.dedup();
        contents.iter().for_each(|name| self.add_object(name, &Covers::Members, by));
    }

    fn add_object(&mut self, name: &str, covers: &Covers, by: &DeclaredBy) {
        if let Some(class) = self.index.get(name).and_then(|object| object.class()) {
            self.named.listings.entry(class.identity.clone()).or_default().push(covers.clone());
        }
        self.named.objects.push((name.to_owned(), by.clone()));
    }

    /// The name itself if it is public, and else those of the object that it stands for.
    fn public_names(&self, dotted: &str) -> Vec<String> {
        if let Some(object) = self.index.get(dotted) {
            let is_module = matches!(object.kind, Kind::Module | Kind::Namespace(_));
            return if is_module { Vec::new() } else { vec![dotted.to_owned()] };
        }
        if let Some(object) = self.lookup.object(dotted) {
            let names = self.index.names_of(&object).filter(|_| !matches!(object.kind, Kind::Module));
            return names.map(str::to_owned).collect();
        }
        let Some(class) = self.lookup.object(parent(dotted)) else { return Vec::new() };
        let members = self.index.names_of(&class).map(|class| format!("{class}.{}", last_part(dotted)));
        members.filter(|member| self.index.get(member).is_some()).collect()
    }
}
