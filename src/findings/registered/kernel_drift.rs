//! Kernels that no longer agree with the op files, or with their gradients.

use std::collections::{BTreeMap, BTreeSet};

use super::kernels::quoted;
use crate::findings::catalogue::drift;
use crate::findings::{Finding, Place, Side};
use crate::suggest;
use crate::surface::ops::{Op, Ops};
use crate::surface::registry::{Registry, RegistryFormat, RegistryRevisions, Support, Types};

/// The kernel that this one stands in for, or else itself.
fn principal<'n>(format: &RegistryFormat, kernel: &'n str) -> &'n str {
    format.variant_endings.iter().find_map(|ending| kernel.strip_suffix(ending)).unwrap_or(kernel)
}

/// Which kernels the op files name, at base and at head.
pub(super) struct NamedKernels<'r> {
    format: &'static RegistryFormat,
    ops: &'r [Ops; 2],
    needed_by: [BTreeMap<&'r str, Vec<&'r Op>>; 2],
    /// Whether the tree has both op files that name kernels, and registrations.
    has_both: bool,
}

impl<'r> NamedKernels<'r> {
    pub fn new(revisions: &RegistryRevisions<'_>, ops: &'r [Ops; 2], has_op_files: bool) -> Self {
        let format = revisions.scope.format;
        let needed_by = ops.each_ref().map(|ops| {
            let mut needed_by: BTreeMap<&str, Vec<&Op>> = BTreeMap::new();
            for op in ops.iter().filter(|op| op.table.format == format.ops) {
                op.kernels.iter().for_each(|kernel| needed_by.entry(kernel).or_default().push(op));
            }
            needed_by
        });
        Self {
            format,
            ops,
            needed_by,
            has_both: has_op_files && revisions.has_sources && format.gradient_ending.is_some(),
        }
    }

    /// Whether an op at head may reach it. With no op files to tell, any may.
    pub fn is_needed(&self, kernel: &str) -> bool {
        !self.has_both || self.needed_by[1].contains_key(kernel)
    }

    /// The kernel that an op names at head, where at base it named this one.
    pub fn successor(&self, kernel: &str) -> Option<&'r str> {
        let replaced = |old: &&Op| {
            let new = self.ops[1].find(old.name(), old.table)?;
            let own = new.kernels.get(old.kernels.iter().position(|named| named == kernel)?)?;
            Some(own.as_str()).filter(|own| !old.kernels.iter().any(|named| named == own))
        };
        self.needed_by[0].get(kernel).filter(|_| !self.is_needed(kernel))?.iter().find_map(replaced)
    }

    pub fn drift(&self, kernel: &str, sides: [&Registry; 2]) -> Option<Finding> {
        let [was_registered, is_registered] =
            sides.map(|side| !side.kernels.is_empty() || !side.unread.is_empty());
        let [was_named, is_named] = [0, 1].map(|side| self.needed_by[side].contains_key(kernel));
        let finding = |rule, message: String, site| Finding {
            content: Some(message.clone()),
            ..Finding::new(rule, kernel, message, Place::at(site, Side::Head))
        };
        if self.has_both && is_named && !is_registered && (was_registered || !was_named) {
            let op = self.needed_by[1][kernel][0];
            let message = format!("the op `{}` names this kernel, and nothing registers it", op.name());
            return Some(finding(drift::KERNEL_MISSING, message, op.site_of("kernel")));
        }
        let new = sides[1]
            .kernels
            .first()
            .filter(|_| self.has_both && !was_registered && !self.is_known(kernel))?;
        let meant = suggest::mistyped(kernel, self.needed_by[1].keys().copied());
        let hint = meant.map(|meant| format!("; one names `{meant}`")).unwrap_or_default();
        let mut found = finding(
            drift::KERNEL_UNNAMED,
            format!("this kernel is new, and no op names it{hint}"),
            &new.site,
        );
        found.names.extend(meant.map(str::to_owned));
        Some(found)
    }

    /// Whether the op files have its name, or that of the kernel that it stands in for.
    fn is_known(&self, kernel: &str) -> bool {
        [kernel, principal(self.format, kernel)].iter().any(|name| {
            let is_its_backward = |op: &Op| op.backward.as_deref() == Some(name);
            self.needed_by[1].contains_key(name)
                || self.ops[1].named(name).next().is_some()
                || self.ops[1].iter().any(is_its_backward)
        })
    }
}

/// Each backend on which the two newly differ in a type that has a gradient.
pub(super) fn of_gradient(forward: [&Registry; 2], gradient: [&Registry; 2]) -> Vec<Finding> {
    let [own, other] = [forward, gradient].map(|sides| sides.map(|side| Support::of(&side.kernels)));
    let is_differentiable =
        |ty: &&String| (ty.contains("float") && !ty.starts_with("float8")) || ty.starts_with("complex");
    let mut findings = Vec::new();
    for (backend, types) in &own[1].backends {
        let (Types::Listed(types), Some(Types::Listed(others))) = (types, other[1].backends.get(backend))
        else {
            continue;
        };
        let is_new = |ty: &&String| own[0].has(backend, ty) == other[0].has(backend, ty);
        let lacking: BTreeSet<&String> =
            types.difference(others).filter(is_differentiable).filter(is_new).collect();
        let surplus: BTreeSet<&String> =
            others.difference(types).filter(is_differentiable).filter(is_new).collect();
        let label = backend.as_deref().unwrap_or_default();
        let [kernel, counterpart] = [forward[1], gradient[1]]
            .map(|side| side.kernels.iter().find(|kernel| kernel.backend == *backend));
        let Some((kernel, counterpart)) = kernel.zip(counterpart) else { continue };
        for (types, has, lacks) in [(lacking, kernel, counterpart), (surplus, counterpart, kernel)] {
            let Some(types) = quoted(types) else { continue };
            let message = format!("on {label}, `{}` takes {types} and `{}` does not", has.name, lacks.name);
            let finding = Finding::new(
                drift::KERNEL_TYPES,
                kernel.name.to_string(),
                &message,
                Place::at(&lacks.site, Side::Head),
            );
            findings.push(Finding { content: Some(message), ..finding });
        }
    }
    findings
}
