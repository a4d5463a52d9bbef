//! Gathering the objects of some modules into an `Api`.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Describer, plain_module, unknown};
use crate::surface::api::{Api, Export, Kind, Object, Origin, TENSOR_CLASS, UncertainExports, last_part};
use crate::surface::python::modules::Module;
use crate::surface::python::profile::Exports;
use crate::surface::python::resolve::Target;
use crate::surface::python::summary::GETTER;

/// Some names of each of some modules.
pub type Names = BTreeMap<String, Vec<String>>;

/// Whether a bare name is one to be described.
pub type Wanted<'w> = &'w (dyn Fn(&str) -> bool + Sync);

impl<'a> Describer<'a> {
    /// The wanted exports of those of `modules` that are gated.
    pub fn public_names<'n>(&self, modules: impl Iterator<Item = &'n str>, wanted: Wanted<'_>) -> Names {
        let exports = |name: &str| {
            let module = self.resolver.module(name).filter(|module| module.is_gated())?;
            let mut names = self.resolver.exports(module);
            let mut unlisted = self.resolver.unlisted_exports(module);
            names.iter().for_each(|name| _ = unlisted.remove(name));
            names.extend(unlisted);
            if let Some(globs) = self.context.settings.public.globs() {
                names.retain(|own| module.is_public() || globs.counts(&format!("{name}.{own}")));
                let bound = self.resolver.bound_names(module).into_iter();
                names.extend(bound.filter(|own| globs.spells(&format!("{name}.{own}"))));
            }
            names.retain(|name| wanted(name));
            Some((name.to_owned(), names))
        };
        modules.filter_map(exports).collect()
    }

    /// The objects of `names`. Those of `former` count too where they can still be imported and `__all__` does not
    /// disown them.
    pub fn api(&self, names: &Names, former: &Names, wanted: Wanted<'_>) -> Api {
        let mut api = Api::default();
        for (module, own) in
            names.iter().filter_map(|(module, names)| Some((self.resolver.module(module)?, names)))
        {
            own.iter().for_each(|name| self.add(&mut api, module, name));
            if let Some(export) = self.exporter(module) {
                api.exported.extend(own.iter().map(|name| (format!("{}.{name}", module.name), export)));
            }
            self.add_former(&mut api, module, former.get(&*module.name).map_or(&[], Vec::as_slice));
            if let Some(listed) = self.resolver.dunder_all(module).filter(|listed| listed.uncertain.is_none())
            {
                let unlisted = own.iter().filter(|name| !listed.set.contains(*name));
                api.outside_all.extend(unlisted.map(|name| format!("{}.{name}", module.name)));
            }
            if wanted(GETTER) && module.profile.exports == Exports::Implicit {
                let unread = self.resolver.unread_getter(module);
                api.unread_getters.extend(unread.map(|getter| (module.name.to_string(), getter)));
            }
            if let Some(listed) = self.resolver.dunder_all(module)
                && let Some((site, doubt)) = listed.uncertain.clone()
            {
                let listed = listed.names.iter().filter(|name| wanted(name)).cloned().collect();
                api.uncertain_exports
                    .insert(module.name.to_string(), UncertainExports { site, doubt, listed });
            }
            if module
                .files()
                .next()
                .is_some_and(|file| file.summary().is_ok_and(|summary| summary.deprecated))
            {
                api.deprecated_modules.insert(module.name.to_string());
            }
        }
        for name in names.keys().filter(|name| wanted(last_part(name))) {
            if !api.objects.contains_key(name) {
                api.objects.extend(self.public_module(name).map(|module| (name.clone(), module)));
            }
        }
        let with_methods =
            self.context.settings.profiles.iter().filter(|(_, profile)| !profile.method_lists.is_empty());
        for package in with_methods.filter_map(|(name, _)| self.resolver.module(name)) {
            if package.files().all(|file| file.is_gated) {
                let tensor = self.tensor(package, wanted).map(Arc::new);
                api.objects.extend(tensor.map(|tensor| (format!("{}.{TENSOR_CLASS}", package.name), tensor)));
            }
        }
        api.private_classes = self.private_classes();
        api
    }

    /// How a module says that its names are meant for callers, if it does.
    fn exporter(&self, module: &'a Module<'a>) -> Option<Export> {
        if self.resolver.dunder_all(module).is_some() {
            return Some(Export::DunderAll);
        }
        let is_package = !module.name.contains('.') || module.files().any(|file| file.location().is_package);
        if is_package { Some(Export::Init) } else { None }
    }

    fn add(&self, api: &mut Api, module: &'a Module<'a>, name: &str) {
        let dotted = format!("{}.{name}", module.name);
        if api.objects.contains_key(&dotted) {
            return;
        }
        let Some(object) = self.export(module, name).or_else(|| self.public_module(&dotted)) else { return };
        api.objects.insert(dotted, object);
    }

    /// The names that were public at base, and are not among head's.
    fn add_former(&self, api: &mut Api, module: &'a Module<'a>, former: &[String]) {
        let is_closed = match self.resolver.dunder_all(module) {
            Some(listed) => listed.uncertain.is_none(),
            None => {
                module.profile.exports == Exports::OnlyListed
                    && module.files().all(|file| file.summary().is_ok())
            }
        };
        for name in former {
            let dotted = format!("{}.{name}", module.name);
            if api.objects.contains_key(&dotted) {
                continue;
            }
            if !is_closed {
                self.add(api, module, name);
            } else if self
                .resolver
                .branches(module, name)
                .iter()
                .any(|branch| !matches!(branch.target, Target::Unseen(..)))
            {
                api.left_out_of_all.insert(dotted.clone());
            }
            match self.public_module(&dotted) {
                Some(public) => _ = api.objects.entry(dotted).or_insert(public),
                None if api.objects.contains_key(&dotted)
                    && module.files().all(|file| file.summary().is_ok()) =>
                {
                    api.no_longer_public.insert(dotted);
                }
                None => {}
            }
        }
    }

    /// What `module.name` is, if it exists.
    pub fn export(&self, module: &'a Module<'a>, name: &str) -> Option<Arc<Object>> {
        let site = || plain_module(module).site;
        let object = self.object(name, self.resolver.branches(module, name));
        let object = object.or_else(|| self.patched_in(&format!("{}.{name}", module.name), site))?;
        let mut object = self.with_members_of_alias(module, name, object);
        let summary = module.files().next().and_then(|file| file.summary().ok());
        if summary.is_some_and(|summary| summary.deprecated_names.contains(name))
            || self.resolver.is_served_with_a_warning(module, name)
        {
            Arc::make_mut(&mut object).deprecated = true;
        }
        if !matches!(object.kind, Kind::Module) && self.resolver.is_only_hinted(module, name) {
            Arc::make_mut(&mut object).is_only_hinted = true;
        }
        Some(object)
    }

    /// As `export`, but a name that `__all__` promises and nothing binds is still shown.
    pub fn promised(&self, module: &'a Module<'a>, name: &str) -> Arc<Object> {
        self.export(module, name)
            .unwrap_or_else(|| Arc::new(unknown(name, Origin::Unbound, plain_module(module).site)))
    }

    fn public_module(&self, name: &str) -> Option<Arc<Object>> {
        let module = self.resolver.module(name)?;
        let is_listed = module.is_gated() && module.profile.exports == Exports::Implicit;
        if is_listed { Some(Arc::new(plain_module(module))) } else { None }
    }
}
