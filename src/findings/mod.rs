//! What changed for callers between two revisions.

mod api;
mod backward;
mod bindings;
mod calls;
pub mod catalogue;
mod difference;
mod drift;
mod dropped;
mod finding;
mod narrowing;
mod object;
mod ops;
mod overloads;
mod package;
pub mod pairing;
mod parameters;
mod passing;
mod results;
mod show;
mod signature;
mod snippets;
mod succession;
mod surfaces;
pub mod tensors;

pub use catalogue::{Class, Rule};
pub use finding::{Finding, Fingerprint, Place, Side};
pub use narrowing::no_longer_declared;
pub use show::{Shown, show};
pub use signature::{Event, ParamChange};

use crate::error::Result;
use crate::git::{FileChange, Revision};
use crate::sources::Sources;
use crate::surface::Focus;
use crate::surface::ops::Op;
use crate::surface::spec::SpecRevisions;
use surfaces::Surfaces;

/// Two revisions and what to read of them.
#[derive(Clone, Copy)]
pub struct Comparison<'a> {
    pub base: &'a Revision<'a>,
    pub head: &'a Revision<'a>,
    /// As [`crate::git::changes`] gives them.
    pub changes: &'a [FileChange],
    pub sources: &'a Sources,
    /// When given, the Python side comes from these instead of the source.
    pub specs: Option<&'a SpecRevisions>,
}

#[derive(Debug, Clone, Default)]
pub struct Findings {
    /// What was read, for people: `python: src/pkg`. Empty when the repository has no source.
    pub sources: Vec<String>,
    /// Gravest class first, then by place.
    pub findings: Vec<Finding>,
    /// Whether the change to the Python may leave a name undeclared, which only the API pages can settle.
    pub may_narrow: bool,
}

/// Reads only what the change can have affected.
pub fn compare(comparison: Comparison<'_>) -> Result<Findings> {
    compare_with(comparison, Focus::default())
}

/// Reads at least what is in `focus`. Whatever that is, the findings are the same.
pub fn compare_with(comparison: Comparison<'_>, focus: Focus) -> Result<Findings> {
    crate::threads::run(|| {
        let surfaces = Surfaces::read(comparison, focus)?;
        let mut findings = between(&surfaces, comparison.sources);
        findings.extend(tensors::compare(&comparison)?);
        findings.extend(dropped::findings(comparison)?);
        findings.extend(package::findings(comparison)?);
        snippets::fill(&mut findings, comparison);
        findings.sort_by_cached_key(|finding| {
            (
                finding.class(),
                finding.place.path.clone(),
                finding.place.span,
                finding.rule.id,
                finding.subject.clone(),
                finding.message.clone(),
            )
        });
        let may_narrow = surfaces.apis.iter().any(narrowing::may_narrow);
        let mut sources = surfaces.sources;
        sources.extend(comparison.sources.tensors.iter().map(|glob| format!("tensors: {glob}")));
        Ok(Findings { sources, findings, may_narrow })
    })
}

fn between(surfaces: &Surfaces, sources: &Sources) -> Vec<Finding> {
    let _stage = tracing::info_span!("comparing").entered();
    let in_apis = || {
        surfaces.apis.iter().flat_map(|[base, head]| api::compare(base, head, sources)).collect::<Vec<_>>()
    };
    let (in_apis, in_ops) = rayon::join(in_apis, || about_ops(surfaces));
    surfaces.of_files.iter().cloned().chain(in_apis).chain(in_ops).collect()
}

fn about_ops(surfaces: &Surfaces) -> Vec<Finding> {
    let [base, head] = surfaces.pairings();
    let fates = succession::fates(base.ops, head.ops, &surfaces.focus);
    let called: std::collections::BTreeSet<_> = base
        .api
        .op_calls
        .iter()
        .flat_map(|call| {
            if call.is_by_name {
                base.ops.named(&call.op).collect()
            } else {
                Vec::from_iter(base.called(&call.op))
            }
        })
        .map(|op| (op.name(), op.table))
        .collect();
    // Without a Python side, or with no op module to show the calls, every op may be in use.
    let is_used = |op: &Op| {
        let is_known = surfaces.has_python && op.table.format.op_module.is_some();
        !is_known || !base.functions_of(op).is_empty() || called.contains(&(op.name(), op.table))
    };
    let mut findings: Vec<Finding> = fates.iter().flat_map(|fate| ops::compare(*fate, is_used)).collect();
    findings.extend(drift::Drift { base: &base, head: &head }.findings(&fates));
    findings.extend(calls::compare(&base, &head));
    findings.extend(backward::compare(base.ops, head.ops));
    findings
}
