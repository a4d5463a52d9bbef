//! Reading both revisions' ops and Python, each widening what the other must read.

use super::pairing::Pairing;
use super::{Comparison, Finding, api, ops};
use crate::config::preset;
use crate::error::Result;
use crate::surface::Focus;
use crate::surface::api::{Api, last_part};
use crate::surface::ops::python_info::{self, NativeBinding};
use crate::surface::ops::{OpRevisions, Ops};
use crate::surface::python::{PythonRevisions, Settings};

/// Every array holds base, then head.
pub(super) struct Surfaces {
    pub sources: Vec<String>,
    /// All that can differ is about these names, and all about them has been read.
    pub focus: Focus,
    pub ops: [Ops; 2],
    /// At least one pair. Ops pair with the first.
    pub apis: Vec<[Api; 2]>,
    pub has_python: bool,
    /// A finding for each changed file that cannot be read.
    pub unreadable: Vec<Finding>,
    native: [Vec<NativeBinding>; 2],
}

impl Surfaces {
    pub fn read(comparison: Comparison<'_>, mut focus: Focus) -> Result<Self> {
        let Comparison { base, head, changes, sources, specs } = comparison;
        let mut ops = OpRevisions::read_changed(base, head, &sources.op_files)?;
        ops.changed
            .iter()
            .map(String::as_str)
            .chain(specs.iter().flat_map(|specs| &specs.changed).map(|name| last_part(name)))
            .for_each(|name| focus.add(name));
        let mut python = PythonRevisions::read_changed(base, head, changes, &sources.packages, &mut focus)?;

        let mut native = [Vec::new(), Vec::new()];
        if !focus.is_empty() || changes.iter().any(|change| change.path() == preset::PADDLE_PYTHON_INFO) {
            let new = python_info::read(head)?;
            // A file that was invalid at base had no effect that could be lost.
            native = [python_info::read(base).unwrap_or_else(|_| new.clone()), new];
            if native[0] != native[1] {
                focus = Focus::Everything;
            }
        }

        let mut apis = Vec::new();
        while !focus.is_empty() {
            let settings = native
                .each_ref()
                .map(|native| Settings { alias_decorators: &sources.alias_decorators, native });
            apis = match specs {
                Some(specs) => vec![specs.apis(&focus)?],
                None => python.read_apis(settings, &mut focus)?,
            };
            if !add_bound_names(&native[1], &mut focus) {
                break;
            }
        }
        apis.resize_with(apis.len().max(1), Default::default);
        ops.read_rest(head, &with_context(&focus, &ops, &apis[0]))?;

        let mut unreadable: Vec<Finding> =
            python.unreadable().map(|file| api::unreadable(&file, comparison)).collect::<Result<_>>()?;
        for (file, error) in &ops.repaired {
            unreadable.push(ops::repaired(file, error, comparison)?);
        }
        let mut described = sources.describe();
        described.extend(specs.map(|specs| specs.describe()));
        let has_python = specs.is_some() || !sources.packages.is_empty();
        Ok(Self {
            sources: described,
            focus,
            ops: [ops.base, ops.head],
            apis,
            has_python,
            unreadable,
            native,
        })
    }

    pub fn pairings(&self) -> [Pairing<'_>; 2] {
        [0, 1].map(|side| Pairing::new(&self.apis[0][side], &self.ops[side], &self.native[side]))
    }
}

/// An op and the differently named functions that are bound to it in C++ go together. Tells whether that added any.
fn add_bound_names(native: &[NativeBinding], focus: &mut Focus) -> bool {
    let before = focus.clone();
    for binding in native {
        let names = || binding.names.iter().map(|name| last_part(name)).chain([binding.op.as_str()]);
        if names().any(|name| focus.has(name)) {
            names().for_each(|name| focus.add(name));
        }
    }
    *focus != before
}

/// `focus` with the ops that are only consulted: those that its functions call, and the other halves of gradients.
fn with_context(focus: &Focus, ops: &OpRevisions<'_>, apis: &[Api; 2]) -> Focus {
    let mut wider = focus.clone();
    for op in ops.base.iter().chain(ops.head.iter()).filter(|op| ops.changed.contains(op.name())) {
        op.backward
            .iter()
            .chain(op.forward.iter().map(|forward| &forward.name))
            .for_each(|name| wider.add(name));
    }
    let functions = apis.iter().flat_map(|api| &api.objects).flat_map(|(name, object)| {
        let methods = object.members().into_iter().filter(move |_| last_part(name) == preset::TENSOR_CLASS);
        methods.map(|(_, method, _)| method).chain([object])
    });
    functions.flat_map(|function| &function.op_calls).for_each(|name| wider.add(name));
    wider
}
