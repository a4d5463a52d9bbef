//! What each `#[pymodule]` registers, as items of a module.

use std::collections::{BTreeMap, BTreeSet};

use super::classes::{self, Base};
use super::functions::{Function, add_form};
use super::index::{Defined, DefinitionId, Index};
use super::macros::Macros;
use super::registrations::{Entry, ModuleId, Registrations, Value};
use crate::error::{Error, Result};
use crate::surface::Site;
use crate::surface::bindings::model::{Item, ItemKind, NativeModule};

/// How many items and members all modules together may have. A module may be added to several others.
const MAX_ITEMS: usize = 200_000;
/// How deep submodules may be in each other, and how many bases a class may have above it.
const MAX_DEPTH: usize = 32;

/// The modules that are not inside another.
pub fn all(index: &Index<'_>, macros: &Macros<'_>) -> Result<Vec<NativeModule>> {
    let (registrations, tops) = Registrations::of(index)?;
    let mut builder = Builder { index, registrations: &registrations, names: BTreeMap::new(), count: 0 };
    let mut modules = Vec::new();
    for (id, module) in tops {
        let own = index.get(id);
        builder.names = class_names(&registrations, module);
        let mut items = builder.items(module, 0)?;
        items.extend(macros.computed(index, index.scope(own.scope).home));
        modules.push(NativeModule {
            name: Some(own.python_name()),
            site: index.site(own.scope, own.name.span()),
            items,
        });
    }
    Ok(modules)
}

/// The shortest dotted name that each definition has from the top of a module.
fn class_names(registrations: &Registrations, top: ModuleId) -> BTreeMap<DefinitionId, String> {
    let (mut names, mut seen) = (BTreeMap::new(), BTreeSet::from([top]));
    let mut pending = std::collections::VecDeque::from([(top, String::new())]);
    while let Some((module, prefix)) = pending.pop_front() {
        for Entry { name, value, .. } in registrations.entries(module) {
            match value {
                Value::Definition(id) => _ = names.entry(*id).or_insert_with(|| format!("{prefix}{name}")),
                Value::Module(inner) if seen.insert(*inner) => {
                    pending.push_back((*inner, format!("{prefix}{name}.")))
                }
                _ => {}
            }
        }
    }
    names
}

struct Builder<'b, 'a> {
    index: &'b Index<'a>,
    registrations: &'b Registrations,
    names: BTreeMap<DefinitionId, String>,
    count: usize,
}

impl Builder<'_, '_> {
    fn items(&mut self, module: ModuleId, depth: usize) -> Result<Vec<Item>> {
        let mut items = Vec::new();
        for Entry { name, value, site } in self.registrations.entries(module) {
            if self.count > MAX_ITEMS || depth > MAX_DEPTH {
                let limits = format!("{MAX_ITEMS} names or {MAX_DEPTH} levels of submodules");
                return Err(Error::new(format!("its modules have more than {limits}")));
            }
            let (site, kind) = match value {
                Value::Module(inner) => (site.clone(), ItemKind::Submodule(self.items(*inner, depth + 1)?)),
                Value::Definition(id) => self.definition(*id),
                Value::Unread(spelling) => (site.clone(), ItemKind::Computed(spelling.clone())),
                Value::Other => (site.clone(), ItemKind::Value),
            };
            self.count += 1;
            items.push(Item { name: name.clone(), site, kind });
        }
        Ok(items)
    }

    fn definition(&mut self, id: DefinitionId) -> (Site, ItemKind) {
        let (index, own) = (self.index, self.index.get(id));
        let site = index.site(own.scope, own.name.span());
        if own.is_class() {
            return (site, self.class(id));
        }
        let mut forms = Vec::new();
        for variant in index.variants(id).filter(|variant| variant.is_bound_function()) {
            if let (Defined::Function(header, _), attributes) = (&variant.what, &variant.attributes) {
                let has_receiver = attributes.has_option("pass_module");
                add_form(
                    &mut forms,
                    Function { index, scope: own.scope, header, attributes, has_receiver }.form(),
                );
            }
        }
        (site, if forms.is_empty() { ItemKind::Value } else { ItemKind::Function { receiver: None, forms } })
    }

    /// A base that no module has gives its members to the class itself.
    fn class(&mut self, id: DefinitionId) -> ItemKind {
        let (mut items, mut bases, mut class) = (classes::members(self.index, id), Vec::new(), id);
        for _ in 0..MAX_DEPTH {
            match classes::base_of(self.index, class) {
                Some(Base::Own(base)) if !self.names.contains_key(&base) => {
                    let mut inherited = classes::members(self.index, base);
                    inherited
                        .retain(|one| one.name != "__init__" && items.iter().all(|own| own.name != one.name));
                    items.extend(inherited);
                    class = base;
                    continue;
                }
                Some(Base::Own(base)) => bases.extend(self.names.get(&base).cloned()),
                Some(Base::Builtin(name)) => bases.push(format!("builtins.{name}")),
                Some(Base::Unread(name)) => bases.push(name),
                None => {}
            }
            break;
        }
        self.count += items.len();
        ItemKind::Class { bases, items }
    }
}
