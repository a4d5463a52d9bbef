//! Waiving the breaks of names that do not count, and finding those that stop counting.

use crate::config::public::Public;
use crate::error::Result;
use crate::findings::catalogue::{Family, api};
use crate::findings::{self, Comparison, Finding};
use crate::git::Revision;
use crate::pages::{self, Pages};
use crate::sources::Sources;
use crate::surface::declared::Declared;
use crate::verdict::Waiver;

/// Gives each finding with its waiver. `may_narrow` is that of the comparison's own findings.
pub(super) fn apply(
    comparison: Comparison<'_>,
    mut judged: Vec<(Finding, Option<Waiver>)>,
    may_narrow: bool,
) -> Result<Vec<(Finding, Option<Waiver>)>> {
    let Comparison { base, head, changes, sources, .. } = comparison;
    match &sources.python.public {
        Public::Importable => {}
        Public::Matching(globs) => {
            // A package that cannot be imported takes all that is in it along.
            let is_outside =
                |finding: &Finding, name: &str| finding.rule != api::IMPORT_FAILS && !globs.counts(name);
            // A misspelt glob must not switch the gate off for the names that it was meant for.
            if judged.iter().any(|(finding, _)| is_waived(finding, is_outside))
                && !globs.has_stray(declared(base, sources, &Pages::default())?.iter().map(|(name, _)| name))
            {
                waive(&mut judged, is_outside);
            }
        }
        Public::Declared if sources.packages.is_empty() => {}
        Public::Declared => {
            let may_narrow = may_narrow || pages::differ(base, head, changes)?;
            let is_open = |(finding, waiver): &(Finding, Option<Waiver>)| {
                waiver.is_none() && can_be_waived(finding) && !finding.is_exported
            };
            if !may_narrow && !judged.iter().any(is_open) {
                return Ok(judged);
            }
            let at_base = Pages::read(base)?;
            let at_head = Pages::read(head)?;
            if !narrows(&at_base) && !narrows(&at_head) {
                return Ok(judged);
            }
            let before = declared(base, sources, &at_base)?;
            waive(&mut judged, |finding, name| match finding.parameter {
                _ if finding.is_about_importing => before.is_module_undeclared(name),
                Some(_) => before.is_call_undeclared(name),
                None => before.is_undeclared(name),
            });
            // A waived removal can take a declaration with it, as that of an override.
            if narrows(&at_head) {
                let lost = findings::no_longer_declared(&before, &declared(head, sources, &at_head)?);
                judged.extend(lost.into_iter().map(|finding| (finding, None)));
                judged.sort_by_key(|(finding, _)| finding.class());
            }
        }
    }
    Ok(judged)
}

/// If not, every name counts, and the rest of the Python need not be read.
fn narrows(pages: &Pages) -> bool {
    !pages.mentions.is_empty() && pages.faults.is_empty()
}

fn declared(revision: &Revision<'_>, sources: &Sources, pages: &Pages) -> Result<Declared> {
    crate::threads::run(|| sources.declared(revision, pages))
}

/// What hides a whole file or a whole `__all__` may hide names that count.
fn can_be_waived(finding: &Finding) -> bool {
    finding.class().needs_approval()
        && finding.rule.family == Family::Api
        && finding.rule != api::EXPORTS_UNVERIFIED
        && !finding.is_about_a_file()
}

fn is_waived(finding: &Finding, is_undeclared: impl Fn(&Finding, &str) -> bool) -> bool {
    let are_undeclared =
        |names: &[String]| !names.is_empty() && names.iter().all(|name| is_undeclared(finding, name));
    can_be_waived(finding)
        && (are_undeclared(&Vec::from_iter(finding.public_names().cloned()))
            || are_undeclared(&finding.lost_base))
}

fn waive(judged: &mut [(Finding, Option<Waiver>)], is_undeclared: impl Fn(&Finding, &str) -> bool) {
    for (_, waiver) in judged.iter_mut().filter(|(finding, _)| is_waived(finding, &is_undeclared)) {
        waiver.get_or_insert(Waiver::Undeclared);
    }
}
