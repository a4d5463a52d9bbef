//! What a change can reach, so that no more than that is read.
//!
//! What a name stands for can differ between two revisions only if its own binding differs, or if it uses a name for
//! which that holds. So the names that differ (`differences`) are spread along the uses that summaries state (`spread`),
//! and a file in which the prefilter finds no such use is never parsed. Whatever could reach further than a set of
//! names can say puts everything in focus.

mod differences;
mod spread;

use std::collections::BTreeSet;

pub use spread::{Related, Spread};

use super::modules::{File, is_private};
use super::profile::{Exports, NATIVE_TENSOR};
use super::summary::{DUNDER_ALL, GETTER, Patcher, WILDCARD};
use crate::surface::Focus;
use crate::surface::api::last_part;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Affected {
    /// The bare names whose meaning may differ.
    pub names: BTreeSet<String>,
    /// The last names of the modules that have such a name, and every other name for those. A module that is exported
    /// under another name brings its members along, but what merely uses some other member is not affected.
    pub module_aliases: BTreeSet<String>,
    /// Those of `names` that may be classes which callers cannot name. What hands out their instances is affected too.
    pub private_classes: BTreeSet<String>,
    /// The last names of the modules that come or go.
    pub modules: BTreeSet<String>,
    /// The lists of names, such as `__all__`, that gained or lost some of `names`.
    pub lists: BTreeSet<String>,
    pub is_everything: bool,
}

impl Affected {
    pub fn is_empty(&self) -> bool {
        !self.is_everything && self.names.is_empty() && self.module_aliases.is_empty()
    }

    /// Whether an export of this name has to be described.
    pub fn has(&self, name: &str) -> bool {
        self.is_everything || self.names.contains(name) || self.module_aliases.contains(name)
    }

    pub fn words(&self) -> impl Iterator<Item = &str> + Clone {
        self.names.iter().chain(&self.module_aliases).map(String::as_str)
    }

    /// Makes each of the two hold what the other does.
    pub fn share_with(&mut self, focus: &mut Focus) {
        self.names.extend(focus.names().map(str::to_owned));
        self.names.iter().for_each(|name| focus.add(name));
        self.is_everything |= *focus == Focus::Everything;
        if self.is_everything {
            *focus = Focus::Everything;
        }
    }

    /// Adds the name of a binding of `file`. One that decides which names a module has reaches all of them.
    fn add_binding(&mut self, file: &File<'_>, name: &str) {
        if is_listing(file, name) || matches!(name, WILDCARD | GETTER) {
            self.is_everything = true;
        } else if !self.names.contains(name) {
            self.names.insert(name.to_owned());
        }
    }

    fn add_patched_classes(&mut self, file: &File<'_>, patcher: &Patcher) {
        for patch in &patcher.patches {
            let is_native = patch.owner.dotted().is_some_and(|owner| file.profile.is_native_tensor(&owner));
            self.names.insert(if is_native { NATIVE_TENSOR } else { &patch.class }.to_owned());
        }
    }

    fn add_module_of(&mut self, file: &File<'_>) {
        let module = &file.location().module;
        // A public top package has its own names, wherever else it is imported.
        if file.profile.exports == Exports::Implicit && (module.contains('.') || is_private(module)) {
            self.module_aliases.insert(last_part(module).to_owned());
        }
    }
}

/// Whether a binding of this name lists what is public.
fn is_listing(file: &File<'_>, name: &str) -> bool {
    name == DUNDER_ALL || file.profile.method_lists.iter().any(|(_, list)| *list == name)
}
