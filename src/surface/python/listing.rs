//! Gathering the objects of some modules into an `Api`.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::files::{Module, Modules};
use super::objects::{plain_module, unknown};
use super::resolve::Resolver;
use super::{Settings, location};
use crate::config::preset;
use crate::surface::Focus;
use crate::surface::api::{Api, Object, UncertainExports};

/// Some names of each of some modules.
pub(super) type Names = BTreeMap<String, Vec<String>>;

/// Parses, on all threads, the files that `names` lead to.
pub(super) fn parse_ahead(modules: &Modules, settings: Settings<'_>, names: &Names) {
    if modules.files().all(|file| file.is_summarised()) {
        return;
    }
    let wanted = names.iter().filter_map(|(module, names)| Some((modules.get(module)?, names)));
    let wanted: Vec<_> =
        wanted.flat_map(|(module, names)| names.iter().map(move |name| (module, name))).collect();
    // Each resolver works the star imports out anew, so each thread has just one.
    let next = AtomicUsize::new(0);
    (0..rayon::current_num_threads()).into_par_iter().for_each(|_| {
        let resolver = Resolver::new(modules, settings);
        while let Some((module, name)) = wanted.get(next.fetch_add(1, Ordering::Relaxed)) {
            resolver.attribute(module, name);
        }
    });
}

impl<'a> Resolver<'a> {
    /// The exports in `focus` of those of `modules` that are public.
    pub fn public_names<'n>(&self, modules: impl Iterator<Item = &'n str>, focus: &Focus) -> Names {
        let exports = |name: &str| {
            let mut names = self.exports(self.modules.get(name).filter(|module| module.is_public())?);
            names.retain(|name| focus.has(name));
            Some((name.to_owned(), names))
        };
        modules.filter_map(exports).collect()
    }

    /// The objects of `names`. Those of `former` count too where they can still be imported and `__all__` does not disown them.
    pub fn api(&self, names: &Names, former: &Names, focus: &Focus) -> Api {
        let mut api = Api::default();
        for (module, names) in
            names.iter().filter_map(|(module, names)| Some((self.modules.get(module)?, names)))
        {
            let listed = self.listed(module);
            let is_closed = listed.as_ref().is_some_and(|listed| listed.uncertain.is_none())
                || (listed.is_none()
                    && location::is_paddle(&module.name)
                    && module.files().all(|file| file.summary().is_ok()));
            let (own, former) =
                (names.iter().map(|name| (name, true)), former.get(&module.name).into_iter().flatten());
            for (name, is_own) in own.chain(former.map(|name| (name, false))) {
                let dotted = format!("{}.{name}", module.name);
                if !api.objects.contains_key(&dotted) {
                    let object = (is_own || !is_closed)
                        .then(|| self.export(module, name))
                        .flatten()
                        .or_else(|| self.public_module(&dotted));
                    api.objects.extend(object.map(|object| (dotted, object)));
                }
            }
            if let Some(listed) = listed
                && let Some((site, doubt)) = listed.uncertain.clone()
            {
                let listed = listed.names.iter().filter(|name| focus.has(name)).cloned().collect();
                api.uncertain_exports.insert(module.name.clone(), UncertainExports { site, doubt, listed });
            }
            if module
                .files()
                .next()
                .is_some_and(|file| file.summary().is_ok_and(|summary| summary.deprecated))
            {
                api.deprecated_modules.insert(module.name.clone());
            }
        }
        if *focus == Focus::Everything {
            for name in names.keys().filter(|name| !api.objects.contains_key(*name)).collect::<Vec<_>>() {
                api.objects.extend(self.public_module(name).map(|module| (name.clone(), module)));
            }
        }
        if let Some(root) = self.modules.get(preset::PADDLE_PACKAGE) {
            let name = format!("{}.{}", root.name, preset::TENSOR_CLASS);
            let tensor = self.tensor(self.export(root, preset::TENSOR_CLASS).as_ref(), focus);
            api.objects.extend(tensor.map(|tensor| (name, Arc::new(tensor))));
        }
        api
    }

    /// What `module.name` is, if it exists.
    pub fn export(&self, module: &'a Module, name: &str) -> Option<Arc<Object>> {
        let site = || plain_module(module).site;
        self.object(name, &self.attribute(module, name))
            .or_else(|| self.patched_in(&format!("{}.{name}", module.name), site))
    }

    /// As `export`, but a name that `__all__` promises and nothing binds is still shown.
    pub fn promised(&self, module: &'a Module, name: &str) -> Arc<Object> {
        self.export(module, name).unwrap_or_else(|| {
            Arc::new(unknown(name, "nothing that binds it".to_owned(), plain_module(module).site))
        })
    }

    fn public_module(&self, name: &str) -> Option<Arc<Object>> {
        let module = self.modules.get(name).filter(|module| {
            module.is_public() && !location::is_paddle(name) && module.files().next().is_some()
        })?;
        Some(Arc::new(plain_module(module)))
    }
}
