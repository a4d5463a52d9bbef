//! From the names on API pages to the public names that they stand for.

use std::collections::BTreeMap;

use super::DeclaredBy;
use super::index::Index;
use crate::pages::{Covers, Mention};
use crate::surface::api::{Kind, last_part, parent};
use crate::surface::python::Lookup;

/// What the pages name.
#[derive(Default)]
pub struct Mentioned {
    /// Public names, of modules' contents and of members.
    pub objects: Vec<(String, DeclaredBy)>,
    /// A name of each thing that a page shows. A package with none of these has no API pages.
    pub documented: Vec<String>,
    /// By a class's identity, how much each of its mentions shows of it.
    listings: BTreeMap<String, Vec<Covers>>,
}

impl Mentioned {
    pub fn resolve(
        mentions: &[Mention],
        packages: &[String],
        lookup: &Lookup<'_>,
        index: &Index<'_>,
    ) -> Self {
        let mut finder = Finder { index, lookup, packages, mentioned: Self::default() };
        for mention in mentions {
            finder.add(mention);
        }
        finder.mentioned
    }

    /// Whether a class's pages show a member. They all do, unless each lists other members by name.
    pub fn shows(&self, class: &str, member: &str) -> bool {
        self.listings.get(class).is_none_or(|listings| listings.iter().any(|covers| has(covers, member)))
    }
}

fn has(covers: &Covers, member: &str) -> bool {
    match covers {
        Covers::Members | Covers::Tree => true,
        // `automethod:: __init__` adds to a page, and leaves nothing out.
        Covers::Listed(names) if !names.is_empty() && names.iter().all(|name| name.starts_with("__")) => true,
        Covers::Listed(names) => names.iter().any(|name| name == member),
        Covers::AllBut(names) => names.iter().all(|name| name != member),
    }
}

struct Finder<'f, 'l> {
    index: &'f Index<'f>,
    lookup: &'f Lookup<'l>,
    packages: &'f [String],
    mentioned: Mentioned,
}

impl Finder<'_, '_> {
    /// Takes the first of its names that stands for anything.
    fn add(&mut self, mention: &Mention) {
        let by = DeclaredBy::Page { path: mention.path.clone(), line: mention.line };
        let (packages, covers) = (self.packages, &mention.covers);
        let written = || mention.names.iter().filter(|name| !name.is_empty());
        // mkdocstrings also finds `src.pkg.name`, from the top of the repository.
        let without_folder = || written().filter_map(|name| name.strip_prefix("src."));
        if written().map(String::as_str).chain(without_folder()).any(|name| self.add_name(name, covers, &by))
        {
            return;
        }
        let is_every_package = mention.names.contains(&String::new());
        for package in packages {
            if is_every_package {
                self.add_name(package, &Covers::Tree, &by);
            } else if mention.may_omit_package {
                written().any(|name| self.add_name(&format!("{package}.{name}"), covers, &by));
            }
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
        self.mentioned.documented.extend(objects.first().cloned());
        module.is_some() || !objects.is_empty()
    }

    /// `names` are the one on the page, and the module's own.
    fn add_module(&mut self, names @ [_, own]: [&str; 2], covers: &Covers, by: &DeclaredBy) {
        // `.. module:: name` shows nothing itself, and says that the module is meant for callers.
        let only_opens_it = *covers == Covers::Listed(Vec::new());
        let covers = if only_opens_it { &Covers::Members } else { covers };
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
        if only_opens_it {
            self.mentioned.objects.extend(contents.into_iter().map(|name| (name, by.clone())));
            return;
        }
        self.mentioned.documented.extend(contents.first().cloned());
        contents.iter().for_each(|name| self.add_object(name, &Covers::Members, by));
        if let Covers::Listed(listed) = covers {
            let inner = listed.iter().filter_map(|name| self.lookup.module(&format!("{own}.{name}")));
            inner.for_each(|inner| self.add_module([inner, inner], &Covers::Members, by));
        }
    }

    fn add_object(&mut self, name: &str, covers: &Covers, by: &DeclaredBy) {
        if let Some(class) = self.index.get(name).and_then(|object| object.class()) {
            self.mentioned.listings.entry(class.identity.clone()).or_default().push(covers.clone());
        }
        self.mentioned.objects.push((name.to_owned(), by.clone()));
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
