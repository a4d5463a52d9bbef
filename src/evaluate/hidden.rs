//! The names that a release may have had although its source does not show them.
//!
//! Comparing a release with head cannot tell: a name that came from `from other import *` there, and is defined at
//! head, looks like an addition. So base is compared with the release, as if the release were a change to it. A name
//! that the release surely lacks is then removed, and one that it may have had is unverified.

use std::collections::BTreeSet;

use crate::error::Result;
use crate::findings::catalogue::api;
use crate::findings::{self, Class, Comparison, Finding, Side};
use crate::git::{self, Entry, Revision};
use crate::sources::Sources;
use crate::surface::api::with_owners;
use crate::surface::python::gated_module;

/// Of the files that a compiled module is, or is made from.
const COMPILED_ENDINGS: [&str; 8] = ["pyx", "c", "cc", "cpp", "cxx", "rs", "so", "pyd"];

pub(super) struct HiddenNames {
    /// Each stands for its members too.
    names: BTreeSet<String>,
    has_unreadable_file: bool,
}

impl HiddenNames {
    /// `of_change` are the findings between base and head.
    pub fn find(
        base: &Revision<'_>,
        release: &Revision<'_>,
        sources: &Sources,
        of_change: &[Finding],
    ) -> Result<Self> {
        let changes = &git::changes(base, release)?;
        let comparison = Comparison { base, head: release, changes, sources, specs: None };
        let mut this = Self { names: compiled_modules(comparison)?, has_unreadable_file: false };
        for doubt in findings::compare(comparison)?.findings {
            // Each name that such an `__all__` may have has a finding of its own. The submodules are not in doubt.
            if doubt.rule == api::EXPORTS_UNVERIFIED {
                continue;
            }
            if doubt.is_about_a_file() {
                this.has_unreadable_file |= doubt.place.side == Side::Head;
            } else if doubt.class() == Class::Unverified {
                let names = doubt.names.iter().filter(|name| !is_restored(name, &doubt, of_change));
                this.names.extend(names.cloned());
            }
        }
        Ok(this)
    }

    pub fn may_include(&self, finding: &Finding) -> bool {
        self.has_unreadable_file
            || finding.names.iter().flat_map(|name| with_owners(name)).any(|name| self.names.contains(name))
    }
}

/// Whether head leaves the name to the same thing as the release did, as when a new override is taken away again.
fn is_restored(name: &String, doubt: &Finding, of_change: &[Finding]) -> bool {
    of_change.iter().any(|finding| {
        finding.rule == doubt.rule
            && finding.message == doubt.message
            && finding.after == doubt.after
            && finding.names.contains(name)
    })
}

/// The modules that have no Python file in the release, and that its build may have made.
fn compiled_modules(comparison: Comparison<'_>) -> Result<BTreeSet<String>> {
    let Comparison { base, head: release, changes, sources, .. } = comparison;
    let module_of = |entry: &Entry| sources.packages.iter().find_map(|package| gated_module(package, entry));
    // The release may have the file at another place.
    let described: BTreeSet<String> =
        changes.iter().filter_map(|change| module_of(change.new.as_ref()?)).collect();
    let mut compiled = BTreeSet::new();
    for entry in changes.iter().filter_map(|change| change.old.as_ref()) {
        let Some(module) = module_of(entry).filter(|module| !described.contains(module)) else { continue };
        let Some((stem, _)) = entry.path.rsplit_once('.') else { continue };
        let has = |revision: &Revision<'_>, ending: &str| -> Result<bool> {
            Ok(revision.entry(&format!("{stem}.{ending}"))?.is_some())
        };
        if has(release, "py")? || has(release, "pyi")? {
            continue;
        }
        // A stub with no source describes a compiled module, which may be older than the stub.
        let mut is_compiled = !has(base, "py")?;
        for ending in COMPILED_ENDINGS {
            is_compiled |= has(release, ending)?;
        }
        if is_compiled {
            compiled.insert(module);
        }
    }
    Ok(compiled)
}
