//! The backends and types that one kernel has lost or gained.

use std::collections::BTreeSet;

use crate::findings::catalogue::{Class, Rule, kernel};
use crate::findings::{Finding, Place, Side};
use crate::surface::registry::{Kernel, Name, Registry, Support, Types};

/// `successor` has the kernel that its op now names in its place. `is_needed` tells whether an op may reach it.
pub(super) fn compare(
    [base, head]: [&Registry; 2],
    successor: Option<&Registry>,
    is_needed: bool,
) -> Vec<Finding> {
    let mut names: Vec<&Name> = Vec::new();
    for kernel in base.kernels.iter().chain(&head.kernels) {
        if names.iter().all(|name| !name.may_be(&kernel.name)) {
            names.push(&kernel.name);
        }
    }
    // An op that comes or goes has its own finding.
    names.retain(|name| {
        base.definitions_of(name).next().is_some() == head.definitions_of(name).next().is_some()
    });
    let mut findings = Vec::new();
    for name in names {
        let mut change =
            Change { name, old: base.kernels_of(name).collect(), new: head.kernels_of(name).collect() };
        if change.old.is_empty() {
            findings.push(change.finding(kernel::ADDED, "this kernel is new".to_owned(), None));
        } else if let Some(successor) =
            successor.filter(|successor| change.new.is_empty() && !successor.kernels.is_empty())
        {
            change.new.extend(&successor.kernels);
            findings.push(change.finding(
                kernel::RENAMED,
                format!("this kernel is now called `{}`", change.new[0].name),
                None,
            ));
            findings.extend(change.findings());
        } else if change.new.is_empty() && !is_needed {
            findings.push(change.finding(
                kernel::UNUSED_REMOVED,
                "this kernel is gone, and no op names it".to_owned(),
                None,
            ));
        } else {
            findings.extend(change.findings());
        }
    }
    findings
}

struct Change<'r> {
    name: &'r Name,
    old: Vec<&'r Kernel>,
    new: Vec<&'r Kernel>,
}

impl Change<'_> {
    fn findings(&self) -> Vec<Finding> {
        let [old, new] = [&self.old, &self.new].map(|kernels| Support::of(kernels.iter().copied()));
        let mut findings = Vec::new();
        for backend in BTreeSet::from_iter(old.backends.keys().chain(new.backends.keys())) {
            let label = backend.as_deref().unwrap_or("every backend");
            let mut add = |rule, message| findings.push(self.finding(rule, message, Some(backend)));
            match (old.on(backend), new.on(backend)) {
                // A kernel with no backend nearly always served just the one that it now names.
                (Some(_), None) if backend.is_none() && !new.is_empty() => {}
                (Some(_), None) => {
                    add(kernel::BACKEND_REMOVED, format!("it no longer has a kernel for {label}"))
                }
                (None, _) => add(kernel::EXTENDED, format!("it now has a kernel for {label}")),
                (Some(before), Some(after)) => {
                    if let Some(types) = beyond(before, after) {
                        add(kernel::TYPE_REMOVED, format!("its {label} kernel no longer takes {types}"));
                    }
                    if let Some(types) = beyond(after, before) {
                        add(kernel::EXTENDED, format!("its {label} kernel now also takes {types}"));
                    }
                }
            }
        }
        findings
    }

    /// About one backend, or about the whole kernel.
    fn finding(&self, rule: Rule, message: String, backend: Option<&Option<String>>) -> Finding {
        let [old, new] = [&self.old, &self.new].map(|kernels| {
            Vec::from_iter(
                kernels
                    .iter()
                    .copied()
                    .filter(|kernel| backend.is_none_or(|backend| kernel.backend == *backend)),
            )
        });
        let edited = new.iter().find(|kernel| !old.contains(kernel)).map(|kernel| (kernel, Side::Head));
        let removed = old.iter().find(|kernel| !new.contains(kernel)).map(|kernel| (kernel, Side::Base));
        let (kernel, side) = edited.or(removed).unwrap_or_else(|| (&self.new[0], Side::Head));
        let describe = |kernels: &[&Kernel]| {
            Some(Support::of(kernels.iter().copied()).to_string()).filter(|text| !text.is_empty())
        };
        let lost = match (describe(&old), describe(&new)) {
            (Some(_), Some(_)) => " of such a type",
            _ => "",
        };
        let device = backend.and_then(Option::as_deref).unwrap_or("any");
        Finding {
            before: describe(&old),
            after: describe(&new),
            witness: (rule.class == Class::Breaking)
                .then(|| format!("{}(<{device} tensor{lost}>)", self.name)),
            content: Some(message.clone()),
            ..Finding::new(rule, self.name.to_string(), message, Place::at(&kernel.site, side))
        }
    }
}

/// In words, the types that `own` has and `other` lacks.
fn beyond(own: &Types, other: &Types) -> Option<String> {
    match (own, other) {
        (_, Types::All) => None,
        (Types::All, Types::Listed(_)) => Some("every other type".to_owned()),
        (Types::Listed(own), Types::Listed(other)) => quoted(own.difference(other)),
    }
}

/// `None` if there are none.
pub(super) fn quoted<'t>(types: impl IntoIterator<Item = &'t String>) -> Option<String> {
    types.into_iter().map(|ty| format!("`{ty}`")).reduce(|all, next| format!("{all}, {next}"))
}
