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
mod registered;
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
pub use registered::faults_of_fakes;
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
    /// By path.
    pub not_read: Vec<NotRead>,
}

/// A changed file that defines an interface, and of which not all can be read.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct NotRead {
    pub path: String,
    pub reason: String,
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
        let not_read = not_read(&surfaces, &findings);
        let mut sources = surfaces.sources;
        sources.extend(comparison.sources.tensors.iter().map(|glob| format!("tensors: {glob}")));
        Ok(Findings { sources, findings, may_narrow, not_read })
    })
}

/// With the first reason for each file.
fn not_read(surfaces: &Surfaces<'_>, findings: &[Finding]) -> Vec<NotRead> {
    let of_registries =
        surfaces.registries.iter().flat_map(|revisions| registered::not_read(&revisions.unread[1]));
    let whole_files = findings.iter().filter(|finding| finding.is_about_a_file());
    let whole_files = whole_files
        .map(|finding| NotRead { path: finding.place.path.clone(), reason: finding.message.clone() });
    let mut all: Vec<NotRead> = of_registries.chain(whole_files).collect();
    all.sort_by(|a, b| a.path.cmp(&b.path));
    all.dedup_by(|a, b| a.path == b.path);
    all
}

fn between(surfaces: &Surfaces<'_>, sources: &Sources) -> Vec<Finding> {
    let _stage = tracing::info_span!("comparing").entered();
    let in_apis = || {
        surfaces.apis.iter().flat_map(|[base, head]| api::compare(base, head, sources)).collect::<Vec<_>>()
    };
    let (in_apis, in_ops) = rayon::join(in_apis, || about_ops(surfaces));
    let registered = surfaces.registries.iter().flat_map(|revisions| {
        let has_op_files =
            sources.op_files.iter().any(|file| file.table.format == revisions.scope.format.ops);
        registered::compare(revisions, &surfaces.ops, has_op_files)
    });
    surfaces.of_files.iter().cloned().chain(in_apis).chain(in_ops).chain(registered).collect()
}

fn about_ops(surfaces: &Surfaces<'_>) -> Vec<Finding> {
    let [base, head] = surfaces.pairings();
    let fates = succession::fates(base.ops, head.ops, &surfaces.focus);
    let called: std::collections::BTreeSet<_> = base
        .api
        .op_calls
        .iter()
        .flat_map(|call| base.reached_by(call))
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
