//! What changed in the ops and kernels that source files register, and in what must fit them.

mod definitions;
mod kernel_drift;
mod kernels;
mod saved;
mod unread;
mod uses;

use std::collections::BTreeSet;

use super::{Comparison, Finding};
use crate::error::Result;
use crate::surface::Focus;
use crate::surface::bindings::Search;
use crate::surface::ops::{OpRevisions, Ops};
use crate::surface::registry::{Registry, RegistryRevisions};

pub(super) use definitions::describe;
pub(super) use unread::not_read;
pub use uses::faults_of_fakes;

/// Reads what the change affects, and what is about the names in `focus`. `ops` has only the entries that changed.
pub(super) fn read<'a>(
    comparison: Comparison<'a>,
    focus: &Focus,
    ops: &OpRevisions<'_>,
) -> Result<Vec<RegistryRevisions<'a>>> {
    let Comparison { base, head, changes, sources, .. } = comparison;
    let formats: Vec<_> =
        sources.registries.iter().map(|format| (format.is_source, format.markers)).collect();
    if !formats.is_empty() {
        Search { packages: &sources.packages }.look_ahead(&formats, changes, [base, head])?;
    }
    let mut all = Vec::new();
    for scope in sources.registry_scopes() {
        let mut revisions = RegistryRevisions::read_changed(scope, [base, head], changes)?;
        revisions.stems.extend(focus.names().map(str::to_owned));
        if scope.format.gradient_ending.is_some() {
            let [old, new] = [&ops.base, &ops.head].map(|ops| {
                let own = ops.iter().filter(|op| op.table.format == scope.format.ops);
                own.flat_map(|op| op.kernels.iter().map(|kernel| (op.name(), kernel)))
                    .collect::<BTreeSet<_>>()
            });
            revisions.stems.extend(old.symmetric_difference(&new).map(|(_, kernel)| (*kernel).clone()));
        }
        revisions.read_rest(head, changes)?;
        all.push(revisions);
    }
    Ok(all)
}

/// Adds the names by which the op files must be searched, to tell which ops need the kernels that changed. Tells
/// whether there are any.
pub(super) fn add_kernel_names(all: &[RegistryRevisions<'_>], focus: &mut Focus) -> bool {
    let mut has_any = false;
    for revisions in all.iter().filter(|revisions| revisions.scope.format.gradient_ending.is_some()) {
        let [old, new] = revisions
            .sides
            .each_ref()
            .map(|side| BTreeSet::from_iter(side.kernels.iter().map(|kernel| &kernel.name)));
        // A new name may be a misspelling of any other.
        if !new.is_subset(&old) {
            *focus = Focus::Everything;
        }
        revisions.stems.iter().for_each(|stem| focus.add(stem));
        has_any |= !revisions.stems.is_empty();
    }
    has_any
}

pub(super) fn compare(revisions: &RegistryRevisions<'_>, ops: &[Ops; 2], has_op_files: bool) -> Vec<Finding> {
    let (mut findings, mut doubts) = (Vec::new(), unread::Doubts::between(&revisions.unread));
    let groups = revisions.sides.each_ref().map(Registry::by_stem);
    let empty = Registry::default();
    let sides = |stem: &str| groups.each_ref().map(|groups| groups.get(stem).unwrap_or(&empty));
    let named = kernel_drift::NamedKernels::new(revisions, ops, has_op_files);
    for stem in &revisions.stems {
        let own = sides(stem);
        if doubts.hide(stem, own) {
            continue;
        }
        findings.extend(definitions::compare(own));
        findings.extend(uses::fakes(own).into_iter().chain(uses::calls(own)));
        findings.extend(saved::compare(own));
        let successor = named.successor(stem).map(|name| sides(name)[1]);
        findings.extend(kernels::compare(own, successor, named.is_needed(stem)));
        findings.extend(named.drift(stem, own));
    }
    if let Some(ending) = revisions.scope.format.gradient_ending {
        let forwards =
            revisions.stems.iter().flat_map(|stem| [Some(stem.as_str()), stem.strip_suffix(ending)]);
        for forward in BTreeSet::from_iter(forwards.flatten()) {
            findings.extend(kernel_drift::of_gradient(sides(forward), sides(&format!("{forward}{ending}"))));
        }
    }
    findings.extend(doubts.findings());
    findings
}
