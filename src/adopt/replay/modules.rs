//! The modules that a commit's blocking findings are in.
//!
//! A name does not show where its module ends, since `pkg.io.Reader` and `pkg.io.text` look alike. The commit's own
//! trees are asked, so a module that has gone since is still known.

use std::collections::BTreeSet;

use super::Trial;
use crate::config::layout::{self, Package};
use crate::error::Result;
use crate::findings::Finding;
use crate::git::{self, Revision};
use crate::verdict::{Trigger, Verdict};

/// A finding that a rule required approval for, or forbade.
pub(super) struct Block {
    /// The module of its subject, or its file if it is not about Python.
    pub group: String,
    /// The modules of all its names. `None` if one has none, or is exported by a top package.
    pub submodules: Option<BTreeSet<Module>>,
    /// Those of its names that are modules themselves.
    pub whole_modules: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Module {
    /// The package that users install, such as `flask` or `google.cloud.storage`.
    pub top: String,
    /// The further parts of its name.
    pub below: Vec<String>,
}

impl Module {
    pub fn name(&self) -> String {
        self.below.iter().fold(self.top.clone(), |name, part| format!("{name}.{part}"))
    }

    /// Whether `other` is this module, or is inside it.
    pub fn contains(&self, other: &Self) -> bool {
        self.top == other.top && other.below.starts_with(&self.below)
    }

    /// The package around it that is `depth` levels below the top, or itself if it is no deeper.
    pub fn at_depth(&self, depth: usize) -> Self {
        Self { top: self.top.clone(), below: self.below.iter().take(depth).cloned().collect() }
    }
}

pub(super) fn blocks(trial: Trial<'_>, verdict: &Verdict) -> Vec<Block> {
    let mut blocking = BTreeSet::new();
    for trigger in verdict.requirements.iter().flat_map(|requirement| &requirement.rule.triggers) {
        if let Trigger::Finding(at) = trigger {
            blocking.insert(*at);
        }
    }
    if blocking.is_empty() {
        return Vec::new();
    }
    // The verdict stands without its modules. Its findings are then grouped by file, and nothing is suggested.
    let trees = Trees::of(trial, verdict).ok();
    let block = |finding: &Finding| {
        let found = trees.as_ref().and_then(|trees| trees.block(finding).ok().flatten());
        found.unwrap_or_else(|| Block {
            group: finding.place.path.clone(),
            submodules: None,
            whole_modules: Vec::new(),
        })
    };
    blocking.into_iter().map(|at| block(&verdict.findings[at].finding)).collect()
}

struct Trees<'r> {
    revisions: [Revision<'r>; 2],
    packages: Vec<Package>,
}

impl<'r> Trees<'r> {
    fn of(Trial { repo, policy, policy_home, .. }: Trial<'r>, verdict: &Verdict) -> Result<Self> {
        let (base, head) = (Revision::commit(repo, verdict.base)?, Revision::commit(repo, verdict.head)?);
        let home = Revision::commit(repo, policy_home)?;
        let read = policy.sources_of(&home, [&base, &head], &git::changes(&base, &head)?)?;
        Ok(Self { revisions: [base, head], packages: read.sources.packages })
    }

    /// `None` for a finding that is not about a Python name.
    fn block(&self, finding: &Finding) -> Result<Option<Block>> {
        let Some(group) = self.module_of(&finding.subject)? else { return Ok(None) };
        let (mut submodules, mut whole_modules) = (BTreeSet::new(), Vec::new());
        for name in &finding.names {
            match self.module_of(name)? {
                Some(module) if self.is_submodule(&module) => {
                    if module.name() == *name {
                        whole_modules.push(name.clone());
                    }
                    submodules.insert(module);
                }
                _ => return Ok(Some(Block { group: group.name(), submodules: None, whole_modules })),
            }
        }
        Ok(Some(Block { group: group.name(), submodules: Some(submodules), whole_modules }))
    }

    /// Whether an `allow` of it, or of a package between it and the top, would leave every top package checked.
    fn is_submodule(&self, module: &Module) -> bool {
        let widest = format!("{}.", module.at_depth(1).name());
        let holds_a_package =
            self.packages.iter().any(|package| format!("{}.", package.name).starts_with(&widest));
        !module.below.is_empty() && !holds_a_package && module.top.split('.').all(layout::is_identifier)
    }

    /// The longest start of a dotted name that is a module on either side.
    fn module_of(&self, name: &str) -> Result<Option<Module>> {
        let mut found = Vec::new();
        for package in self.packages.iter().filter(|package| package.has_name(name)) {
            for revision in &self.revisions {
                found.push(module_in(revision, package, name)?);
            }
        }
        Ok(found.into_iter().max_by_key(|module| (module.name().len(), module.top.len())))
    }
}

fn module_in(revision: &Revision<'_>, package: &Package, name: &str) -> Result<Module> {
    let rest = name.strip_prefix(&package.name).unwrap_or_default();
    let mut module = Module { top: package.name.clone(), below: Vec::new() };
    let mut folder = package.path.clone();
    for part in rest.split('.').skip(1).take_while(|part| layout::is_identifier(part)) {
        let path = format!("{folder}/{part}");
        if !revision.entry(&path)?.is_some_and(|entry| entry.is_folder()) {
            if has_module(revision, &path)? {
                module.below.push(part.to_owned());
            }
            break;
        }
        // What users install is the first regular package inside a namespace.
        if module.below.is_empty() && !has_module(revision, &format!("{folder}/__init__"))? {
            module.top = format!("{}.{part}", module.top);
        } else {
            module.below.push(part.to_owned());
        }
        folder = path;
    }
    Ok(module)
}

fn has_module(revision: &Revision<'_>, stem: &str) -> Result<bool> {
    Ok(revision.entry(&format!("{stem}.py"))?.is_some() || revision.entry(&format!("{stem}.pyi"))?.is_some())
}
