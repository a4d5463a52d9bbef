//! The members that statements outside a class's body give it.

use std::collections::BTreeSet;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{Found, Point, Resolver, Target};
use crate::surface::api::root;
use crate::surface::python::modules::{File, is_for_developers};
use crate::surface::python::summary::{Parameter, Patch, Patcher, Term};
use crate::surface::{Kind, Value};

/// A patch, and the end of the scope that it is in.
#[derive(Clone, Copy)]
pub struct PatchAt<'a> {
    pub patch: &'a Patch,
    pub patcher: &'a Patcher,
    pub point: Point<'a>,
}

/// The files of one package that may have patches, by the name of the class.
pub(super) type PatchingFiles<'a> = FxHashMap<String, Vec<&'a File<'a>>>;

impl<'a> Resolver<'a> {
    /// The patches of a package for any class of this name, in the order of their files.
    pub fn patches_named(&self, package: &str, class: &str) -> Vec<PatchAt<'a>> {
        let Some(top) = self.modules.get(root(package)) else { return Vec::new() };
        let all = self.patching_files.get(top.id, || Arc::new(self.patching_files(&top.name)));
        let files =
            all.iter().filter_map(|all| all.get(class)).flatten().filter(|file| file.summary().is_ok());
        let mut patches = Vec::new();
        for end in files.copied().filter_map(Point::end_of) {
            for patcher in &end.summary.patchers {
                let point =
                    Point { class: patcher.locals.as_ref().map(|locals| (locals, usize::MAX)), ..end };
                let own = patcher.patches.iter().filter(|patch| patch.class == class);
                patches.extend(own.map(|patch| PatchAt { patch, patcher, point }));
            }
        }
        patches
    }

    fn patching_files(&self, package: &str) -> PatchingFiles<'a> {
        let is_shipped = |file: &&File<'_>| {
            root(&file.location().module) == package && !is_for_developers(&file.location().module)
        };
        let files: Vec<&File<'_>> = self.files().filter(is_shipped).collect();
        // A file that git cannot give fails the whole run.
        let with_classes = |file: &'a File<'a>| {
            Some((file, file.patched_classes().ok().filter(|classes| !classes.is_empty())?))
        };
        let mut files: Vec<_> = files.into_par_iter().filter_map(with_classes).collect();
        files.sort_by_key(|(file, _)| &file.location().module);
        let mut by_class = PatchingFiles::default();
        for (file, classes) in files {
            for class in BTreeSet::from_iter(classes) {
                by_class.entry(class).or_default().push(file);
            }
        }
        by_class
    }

    /// The members that its package gives to a class on import, each with its value.
    pub fn patched_members(&self, class: Found<'a>) -> Vec<(String, Found<'a>)> {
        let patches = self.patches_named(&class.point.file.location().module, &class.binding.name);
        let is_for_it = |at: &PatchAt<'a>| {
            let owners = self.resolve(&at.patch.owner, at.point);
            at.patcher.runs_on_import
                && owners
                    .iter()
                    .any(|owner| matches!(owner, Target::Binding(owner) if owner.id() == class.id()))
        };
        let mut members = self.installed_members(class);
        members.extend(patches.into_iter().filter(is_for_it).flat_map(|at| self.members_of_patch(at, &[])));
        members
    }

    /// What its decorators set on it, and the functions that its module calls with it.
    fn installed_members(&self, class: Found<'a>) -> Vec<(String, Found<'a>)> {
        let Some(((body, _), end)) = class.class().zip(Point::end_of(class.point.file)) else {
            return Vec::new();
        };
        let decorators = body.decorators.iter().map(|decorator| (&decorator.term, class.point));
        let mut members = Vec::new();
        for (applied, point) in decorators.chain(body.installers.iter().map(|installer| (installer, end))) {
            let Some(Target::Binding(installer)) = self.resolve(applied.callee(), point).into_iter().next()
            else {
                continue;
            };
            let Some((function, end)) = installer.function().zip(Point::end_of(installer.point.file)) else {
                continue;
            };
            let Some(patcher) = function.installs.as_deref() else { continue };
            let given = |(at, param): (usize, &'a Parameter)| {
                let term = match param.kind {
                    Kind::VarPositional => Term::List(applied.args().iter().skip(at).cloned().collect()),
                    _ => applied.keyword(&param.name).or(applied.args().get(at))?.clone(),
                };
                Some((param.name.as_str(), self.locate(&term, point, &[])))
            };
            let arguments: Vec<_> = function.params.iter().enumerate().filter_map(given).collect();
            let variables: Vec<_> = arguments.iter().map(|(name, value)| (*name, value)).collect();
            let point = Point { class: patcher.locals.as_ref().map(|locals| (locals, usize::MAX)), ..end };
            members.extend(
                patcher
                    .patches
                    .iter()
                    .flat_map(|patch| self.members_of_patch(PatchAt { patch, patcher, point }, &variables)),
            );
        }
        members
    }

    pub fn members_of_patch(
        &self,
        PatchAt { patch, point, .. }: PatchAt<'a>,
        variables: &[(&str, &Value)],
    ) -> Vec<(String, Found<'a>)> {
        let items = |term| self.locate(term, point, variables).into_items();
        // Both lists come from the same turns of the same loops.
        let mut values = patch.values.as_ref().map(items).unwrap_or_default().into_iter();
        let written = Found { binding: &patch.member, point };
        let member = |name: Value| {
            let defined = match values.next() {
                Some(Value::Definition(name)) => self.defined(&name),
                _ => None,
            };
            Some((name.as_text()?.to_owned(), defined.unwrap_or(written)))
        };
        items(&patch.names).into_iter().filter_map(member).collect()
    }
}
