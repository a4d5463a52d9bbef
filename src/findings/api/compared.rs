//! Comparing each pair of objects once, although aliases and subclasses give it many names.

use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;

use super::bases::PublicClasses;
use crate::findings::difference::Difference;
use crate::findings::object::Pair;
use crate::findings::signature::Convention;
use crate::surface::api::{Object, root};
use crate::surface::python::Settings;

type Differences = Vec<Arc<Difference>>;

pub struct Comparer<'a> {
    settings: &'a Settings,
    public_classes: &'a PublicClasses<'a>,
    /// Names that stand for one object share its allocation, which both APIs keep alive for `'a`.
    compared: Mutex<FxHashMap<([usize; 2], String), Differences>>,
}

impl<'a> Comparer<'a> {
    pub fn new(settings: &'a Settings, public_classes: &'a PublicClasses<'a>) -> Self {
        Self { settings, public_classes, compared: Mutex::default() }
    }

    /// `name` says which package's conventions hold.
    pub fn differences(&self, name: &str, old: &'a Object, new: &'a Object) -> Differences {
        let package = root(name);
        let key = ([old, new].map(|object| std::ptr::from_ref(object).addr()), package.to_owned());
        let compared = || self.compared.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(differences) = compared().get(&key) {
            return differences.clone();
        }
        let has_trailing_name = self.settings.profile(package).has_trailing_name;
        let convention = if has_trailing_name { Convention::TrailingName } else { Convention::Plain };
        let pair = Pair { old, new, package, convention, public_classes: self.public_classes };
        let differences: Differences = pair.differences().into_iter().map(Arc::new).collect();
        compared().insert(key, differences.clone());
        differences
    }
}
