//! What has changed between one release and head, and so what that release proves about a finding.

use std::collections::BTreeSet;

use crate::config::layout::Package;
use crate::findings::catalogue::{Family, api, op};
use crate::findings::{Class, Finding};
use crate::policy::Source;
use crate::sources::coverage::Coverage;
use crate::surface::api::{parent, with_owners};

pub(super) struct Since {
    /// What the release has of the sources.
    coverage: Coverage,
    /// The names that break against the release, or that cannot be compared with it.
    broken: BTreeSet<String>,
    /// The modules that may have had names which cannot be listed. Their submodules are not in doubt.
    open_modules: BTreeSet<String>,
    /// The modules whose import fails, or loads less, against the release.
    broken_imports: BTreeSet<String>,
    broken_families: BTreeSet<Family>,
    /// The families with a file that cannot be read. Anything may have been in it.
    unreadable: BTreeSet<Family>,
    /// The names that are gone, and that the release had deprecated.
    deprecated: BTreeSet<String>,
}

impl Since {
    pub fn new(coverage: Coverage, findings: &[Finding]) -> Self {
        let grave = || {
            findings.iter().filter(|finding| matches!(finding.class(), Class::Breaking | Class::Unverified))
        };
        let announced = findings.iter().filter(|finding| finding.rule == api::DEPRECATED_REMOVED);
        Self {
            coverage,
            broken: grave()
                .filter(|finding| !finding.is_about_importing && finding.rule != api::EXPORTS_UNVERIFIED)
                .flat_map(|finding| finding.names.iter().map(|name| without_namespace(name).to_owned()))
                .collect(),
            open_modules: grave()
                .filter(|finding| finding.rule == api::EXPORTS_UNVERIFIED)
                .flat_map(|finding| finding.names.clone())
                .collect(),
            broken_imports: grave()
                .filter(|finding| finding.is_about_importing)
                .flat_map(|finding| finding.names.clone())
                .collect(),
            broken_families: grave().map(|finding| finding.rule.family).collect(),
            unreadable: grave()
                .filter(|finding| finding.is_about_a_file() || finding.rule == op::REGISTRATION_UNVERIFIED)
                .map(|finding| finding.rule.family)
                .collect(),
            deprecated: announced.flat_map(|finding| finding.names.clone()).collect(),
        }
    }

    /// Whether the release has this source, here or at an earlier place. If not, its silence proves nothing.
    pub fn has(&self, source: Source<'_>, at_base: &Coverage) -> bool {
        let Some(package) = source.package else {
            let Some(file) = at_base.op_files.iter().find(|file| file.entry.path == source.path) else {
                return false;
            };
            return self.coverage.op_files.iter().any(|released| {
                let has_moved = !at_base.has_op_file(&released.entry.path) && released.table == file.table;
                released.table.format == file.table.format
                    && (released.entry.path == source.path || has_moved)
            });
        };
        // Several projects may each have a part of one namespace package, so a name alone does not tell.
        let is_another_s = |released: &Package| {
            released.path != package.path && at_base.packages.iter().any(|other| other.path == released.path)
        };
        let has_it = |released: &Package| released.has_name(&package.name) && !is_another_s(released);
        self.coverage.packages.iter().any(has_it)
    }

    /// Whether the users of this release notice nothing of a finding: its subject is absent there, or equal to head's.
    pub fn is_untouched_by(&self, finding: &Finding) -> bool {
        // What hides a kernel is reported as what hides an op.
        let family = if finding.rule.family == Family::Kernel { Family::Op } else { finding.rule.family };
        if self.unreadable.contains(&family) {
            return false;
        }
        if finding.is_about_a_file() {
            return !self.broken_families.contains(&finding.rule.family);
        }
        if finding.is_about_importing {
            return !finding.names.iter().flat_map(|name| with_owners(name)).any(|name| {
                [&self.broken_imports, &self.broken, &self.open_modules]
                    .iter()
                    .any(|names| names.contains(name))
            });
        }
        !finding.names.iter().any(|name| self.is_broken(without_namespace(name)))
    }

    pub fn had_deprecated(&self, finding: &Finding) -> bool {
        finding.names.iter().any(|name| with_owners(name).any(|name| self.deprecated.contains(name)))
    }

    /// A broken class or module may have had the name in a way that cannot be seen. And a name with a broken member
    /// was there in some form.
    fn is_broken(&self, name: &str) -> bool {
        let members = format!("{name}.");
        with_owners(name).any(|name| self.broken.contains(name))
            || [name, parent(name)].iter().any(|module| self.open_modules.contains(*module))
            || self.broken.range(members.clone()..).next().is_some_and(|member| member.starts_with(&members))
    }
}

/// One side may know the namespace of an op and the other not, so it is left out.
fn without_namespace(name: &str) -> &str {
    name.rsplit("::").next().unwrap_or(name)
}
