//! The modules, classes and enums that the code has made so far, with their items.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::surface::bindings::model::{Form, Item, ItemKind, NativeDefault, NativeParam};
use crate::surface::{Kind, Site};

/// An owner that is nested deeper than this is not made.
const MAX_DEPTH: usize = 16;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct OwnerId(usize);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum OwnerKind {
    Module,
    Class,
    /// Its name cannot be read, or it is not known which owner it is. Its items become `Computed` ones of its parent.
    Unnamed,
}

struct Owner {
    kind: OwnerKind,
    /// Its name, or how that is computed.
    label: String,
    parent: Option<OwnerId>,
    site: Site,
    bases: Vec<String>,
    entries: Vec<Entry>,
    /// Positions in `entries`.
    by_name: FxHashMap<String, usize>,
}

enum Entry {
    Item(Item),
    Owner(OwnerId),
}

#[derive(Default)]
pub struct Owners {
    all: Vec<Owner>,
}

impl Owners {
    pub fn add_root(&mut self, site: Site) -> OwnerId {
        self.push(OwnerKind::Module, "module", None, site)
    }

    /// A submodule that is there already is given again, as `def_submodule` does. So is a class, which two branches
    /// of an `#if` may both make. `None` past the limit of depth.
    pub fn add_owner(
        &mut self,
        parent: OwnerId,
        kind: OwnerKind,
        label: &str,
        site: Site,
    ) -> Option<OwnerId> {
        // No name has a space in it.
        let key = if kind == OwnerKind::Unnamed { format!(" {label}") } else { label.to_owned() };
        if let Some(known) = self.child(parent, &key).filter(|&known| self.kind(known) == kind) {
            return Some(known);
        }
        if self.ancestry(parent).count() > MAX_DEPTH {
            return None;
        }
        let id = self.push(kind, label, Some(parent), site);
        self.set(parent, key, Entry::Owner(id));
        Some(id)
    }

    fn push(&mut self, kind: OwnerKind, label: &str, parent: Option<OwnerId>, site: Site) -> OwnerId {
        let (label, by_name) = (label.to_owned(), FxHashMap::default());
        self.all.push(Owner { kind, label, parent, site, bases: Vec::new(), entries: Vec::new(), by_name });
        OwnerId(self.all.len() - 1)
    }

    /// A function of a name that a function has already is an overload. Anything else replaces what has its name.
    pub fn add_item(&mut self, owner: OwnerId, item: Item) {
        let Owner { entries, by_name, .. } = &mut self.all[owner.0];
        if let ItemKind::Function { forms: further, .. } = &item.kind
            && let Some(&at) = by_name.get(&item.name)
            && let Entry::Item(Item { kind: ItemKind::Function { forms, .. }, .. }) = &mut entries[at]
        {
            forms.extend_from_slice(further);
            return;
        }
        self.replace_item(owner, item);
    }

    pub fn replace_item(&mut self, owner: OwnerId, item: Item) {
        self.set(owner, item.name.clone(), Entry::Item(item));
    }

    pub fn add_computed(&mut self, owner: OwnerId, spelled: String, site: Site) {
        let item = Item { name: String::new(), site, kind: ItemKind::Computed(spelled) };
        self.all[owner.0].entries.push(Entry::Item(item));
    }

    fn set(&mut self, owner: OwnerId, key: String, entry: Entry) {
        let Owner { entries, by_name, .. } = &mut self.all[owner.0];
        let at = *by_name.entry(key).or_insert(entries.len());
        match entries.get_mut(at) {
            Some(known) => *known = entry,
            None => entries.push(entry),
        }
    }

    /// A base of another module has no name from the top of this one, and is left out.
    pub fn add_base(&mut self, class: OwnerId, base: OwnerId) {
        let is_named = self.ancestry(base).all(|owner| self.kind(owner) != OwnerKind::Unnamed);
        if is_named && base != class && self.root(base) == self.root(class) {
            let mut parts: Vec<&str> = self.ancestry(base).map(|owner| self.label(owner)).collect();
            parts.pop();
            parts.reverse();
            self.add_named_base(class, parts.join("."));
        }
    }

    pub fn add_named_base(&mut self, class: OwnerId, name: String) {
        self.all[class.0].bases.push(name);
    }

    pub fn kind(&self, owner: OwnerId) -> OwnerKind {
        self.all[owner.0].kind
    }

    pub fn label(&self, owner: OwnerId) -> &str {
        &self.all[owner.0].label
    }

    /// About how much work it is to spell its dotted name.
    pub fn weight(&self, owner: OwnerId) -> usize {
        self.ancestry(owner).map(|owner| self.label(owner).len()).sum::<usize>() / 16
    }

    pub fn parent(&self, owner: OwnerId) -> Option<OwnerId> {
        self.all[owner.0].parent
    }

    pub fn root(&self, owner: OwnerId) -> OwnerId {
        self.ancestry(owner).last().unwrap_or(owner)
    }

    /// Itself, then each owner that it is in.
    fn ancestry(&self, owner: OwnerId) -> impl Iterator<Item = OwnerId> {
        std::iter::successors(Some(owner), |&owner| self.parent(owner))
    }

    fn entry(&self, owner: OwnerId, name: &str) -> Option<&Entry> {
        let owner = &self.all[owner.0];
        owner.entries.get(*owner.by_name.get(name)?)
    }

    pub fn child(&self, owner: OwnerId, name: &str) -> Option<OwnerId> {
        if let Entry::Owner(child) = self.entry(owner, name)? { Some(*child) } else { None }
    }

    pub fn item(&self, owner: OwnerId, name: &str) -> Option<&Item> {
        if let Entry::Item(item) = self.entry(owner, name)? { Some(item) } else { None }
    }

    /// Its items that are no owners themselves.
    pub fn plain_items(&self, owner: OwnerId) -> impl Iterator<Item = &Item> {
        let entries = self.all[owner.0].entries.iter();
        entries.filter_map(|entry| if let Entry::Item(item) = entry { Some(item) } else { None })
    }

    /// All that an owner has in the end.
    pub fn items(&self, owner: OwnerId) -> Vec<Item> {
        let mut items = Vec::new();
        for entry in &self.all[owner.0].entries {
            let id = match entry {
                Entry::Item(item) => {
                    items.push(without_repeated_forms(item.clone()));
                    continue;
                }
                Entry::Owner(id) => *id,
            };
            let Owner { kind, label, site, bases, .. } = &self.all[id.0];
            let kind = match kind {
                OwnerKind::Module => ItemKind::Submodule(self.items(id)),
                OwnerKind::Class => {
                    let mut seen = FxHashSet::default();
                    let bases = bases.iter().filter(|base| seen.insert(*base)).cloned().collect();
                    ItemKind::Class { bases, items: self.items(id) }
                }
                OwnerKind::Unnamed => {
                    add_as_computed(label, self.items(id), &mut items);
                    continue;
                }
            };
            items.push(Item { name: label.clone(), site: site.clone(), kind });
        }
        items
    }
}

/// Overloads that differ only in their C++ types are one form here.
fn without_repeated_forms(mut item: Item) -> Item {
    if let ItemKind::Function { forms, .. } = &mut item.kind {
        let mut seen = FxHashSet::default();
        forms.retain(|form| seen.insert((spelled_form(form), form.advertised.clone())));
    }
    item
}

fn add_as_computed(owner: &str, items: Vec<Item>, computed: &mut Vec<Item>) {
    for Item { name, site, kind } in items {
        let name = format!("{owner}.{name}");
        let spellings = match kind {
            ItemKind::Function { forms, .. } => {
                forms.iter().map(|form| format!("{name}({})", spelled_form(form))).collect()
            }
            ItemKind::Class { items, .. } | ItemKind::Submodule(items) => {
                add_as_computed(&name, items, computed);
                vec![name]
            }
            ItemKind::Computed(spelled) => vec![format!("{name}{spelled}")],
            ItemKind::Property { is_settable: false } => vec![format!("{name}, read-only")],
            _ => vec![name],
        };
        let item =
            |spelled| Item { name: String::new(), site: site.clone(), kind: ItemKind::Computed(spelled) };
        computed.extend(spellings.into_iter().map(item));
    }
}

pub fn spelled_form(form: &Form) -> String {
    let spelled = |param: &NativeParam| {
        let mark = match param.kind {
            Kind::PositionalOnly => "/",
            Kind::PositionalOrKeyword => "",
            Kind::VarPositional => "*",
            Kind::KeywordOnly => "keyword ",
            Kind::VarKeyword => "**",
        };
        match &param.default {
            Some(NativeDefault::Python(text) | NativeDefault::Native(text)) => {
                format!("{mark}{}={text}", param.name)
            }
            None => format!("{mark}{}", param.name),
        }
    };
    match &form.params {
        Some(params) => params.iter().map(spelled).collect::<Vec<_>>().join(", "),
        None => "...".to_owned(),
    }
}
