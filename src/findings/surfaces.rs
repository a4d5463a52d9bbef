//! Reading both revisions' ops and Python, each widening what the other must read.

use super::pairing::Pairing;
use super::{Comparison, Finding, api, ops, registered};
use crate::error::Result;
use crate::sources::Sources;
use crate::surface::Focus;
use crate::surface::api::{Api, NativeBinding, TENSOR_CLASS, last_part};
use crate::surface::ops::{OpRevisions, Ops};
use crate::surface::python::PythonRevisions;
use crate::surface::registry::RegistryRevisions;

/// Every array holds base, then head.
pub(super) struct Surfaces<'a> {
    pub sources: Vec<String>,
    /// All that can differ is about these names, and all about them has been read.
    pub focus: Focus,
    pub ops: [Ops; 2],
    pub registries: Vec<RegistryRevisions<'a>>,
    /// At least one pair. Ops pair with the first.
    pub apis: Vec<[Api; 2]>,
    pub has_python: bool,
    /// A finding for each changed file that cannot be read, and for each import that breaks.
    pub of_files: Vec<Finding>,
    native: [Vec<NativeBinding>; 2],
}

impl<'a> Surfaces<'a> {
    pub fn read(comparison: Comparison<'a>, mut focus: Focus) -> Result<Self> {
        let Comparison { base, head, changes, sources, specs } = comparison;
        let mut ops = OpRevisions::read_changed(base, head, &sources.op_files)?;
        let registries = registered::read(comparison, &focus, &ops)?;
        ops.changed
            .iter()
            .map(String::as_str)
            .chain(specs.iter().flat_map(|specs| &specs.changed).map(|name| last_part(name)))
            .for_each(|name| focus.add(name));
        let mut bindings = sources.formats.iter().filter_map(|format| format.bindings.as_ref());
        let has_new_bindings = bindings.any(|file| changes.iter().any(|change| change.path() == file.path));
        let is_needed = has_new_bindings || !focus.is_empty();
        let python =
            PythonRevisions::read([base, head], changes, sources.scope(), &sources.python, is_needed)?;

        let mut native = [Vec::new(), Vec::new()];
        if is_needed || python.has_differences() {
            let new = sources.native_bindings(head)?;
            // A file that was invalid at base had no effect that could be lost.
            native = [sources.native_bindings(base).unwrap_or_else(|_| new.clone()), new];
            if native[0] != native[1] {
                focus = Focus::Everything;
            }
        }

        let related =
            |name: &str| sources.formats.iter().flat_map(|format| format.related_names(name)).collect();
        let mut reached = python.reach(&mut focus, &related)?;
        let mut apis = Vec::new();
        while !focus.is_empty() || python.has_differences() {
            while add_op_names(sources, &native[1], &mut focus) {
                reached.widen(&mut focus)?;
            }
            apis = match specs {
                Some(specs) => vec![specs.apis(&focus)?],
                None => reached.apis([&native[0], &native[1]])?,
            };
            let hidden: Vec<_> =
                apis.iter().flat_map(api::names_to_read).filter(|name| !focus.has(name)).collect();
            if hidden.is_empty() {
                break;
            }
            hidden.into_iter().for_each(|name| focus.add(name));
            reached.widen(&mut focus)?;
        }
        apis.resize_with(apis.len().max(1), Default::default);
        let mut consulted = with_context(sources, &focus, &ops, &apis[0]);
        let for_kernels = registered::add_kernel_names(&registries, &mut consulted);
        ops.read_rest(head, &consulted, for_kernels)?;

        let mut of_files = api::unreadable(&reached.unreadable()?, &reached.changes(), comparison)?;
        for (file, error) in &ops.repaired {
            of_files.push(ops::repaired(file, error, comparison)?);
        }
        of_files.extend(reached.import_faults()?.into_iter().filter_map(api::of_import));
        of_files.extend(super::bindings::of_disagreements(reached.new_disagreements()?));
        of_files.extend(reached.computed_changes().iter().map(super::bindings::of_computed));
        let mut described = sources.describe();
        described.extend(specs.map(|specs| specs.describe()));
        let touched = registries.iter().filter(|revisions| revisions.touches_interface);
        described.extend(touched.map(|revisions| revisions.scope.format.title.to_owned()));
        if described.is_empty() && sources.tensors.is_empty() {
            for scope in sources.registry_scopes() {
                described.extend(scope.read(head)?.has_interface().then(|| scope.format.title.to_owned()));
            }
        }
        let has_python = specs.is_some() || !sources.packages.is_empty();
        Ok(Self {
            sources: described,
            focus,
            ops: [ops.base, ops.head],
            registries,
            apis,
            has_python,
            of_files,
            native,
        })
    }

    pub fn pairings(&self) -> [Pairing<'_>; 2] {
        [0, 1].map(|side| Pairing::new(&self.apis[0][side], &self.ops[side], &self.native[side]))
    }
}

/// An op goes with its other forms, and with the functions that are bound to it in C++. Tells whether that added any.
fn add_op_names(sources: &Sources, native: &[NativeBinding], focus: &mut Focus) -> bool {
    let before = focus.clone();
    for format in &sources.formats {
        before.names().flat_map(|name| format.related_names(name)).for_each(|name| focus.add(&name));
    }
    for binding in native {
        let names = || binding.names.iter().map(|name| last_part(name)).chain([binding.op.as_str()]);
        if names().any(|name| focus.has(name)) {
            names().for_each(|name| focus.add(name));
        }
    }
    *focus != before
}

/// `focus` with the ops that are only consulted: those that its functions call, and the other halves of gradients.
fn with_context(sources: &Sources, focus: &Focus, ops: &OpRevisions<'_>, apis: &[Api; 2]) -> Focus {
    let mut wider = focus.clone();
    for op in ops.base.iter().chain(ops.head.iter()).filter(|op| ops.changed.contains(op.name())) {
        op.backward
            .iter()
            .chain(op.forward.iter().map(|forward| &forward.name))
            .for_each(|name| wider.add(name));
    }
    let functions = apis.iter().flat_map(|api| &api.objects).flat_map(|(name, object)| {
        let methods = object.members().into_iter().filter(move |_| last_part(name) == TENSOR_CLASS);
        methods.map(|(_, method, _)| method).chain([object])
    });
    functions.flat_map(|function| &function.op_calls).for_each(|name| wider.add(name));
    add_op_names(sources, &[], &mut wider);
    wider
}
