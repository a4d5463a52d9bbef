//! The few `allow` rules that would have let the most commits pass.
//!
//! A commit is freed only if findings alone blocked it, and every name of each of them is allowed. So a rule may need
//! several modules. The rules are chosen one by one, each time the one that frees the most for each module.

use std::cmp::{Ordering, Reverse};
use std::collections::BTreeSet;

use super::Replayed;
use super::modules::Module;
use crate::policy::ActivePolicy;
use crate::verdict::{Outcome, Requirement};

const MAX_RULES: usize = 5;
/// A commit that breaks more modules than this is a reorganisation, which someone should look at.
const MAX_MODULES_IN_A_RULE: usize = 3;

type Modules = BTreeSet<Module>;

pub(super) struct Allows {
    /// The most useful first.
    pub rules: Vec<Allow>,
    /// How many commits they free together.
    pub frees: usize,
}

pub(super) struct Allow {
    pub name: String,
    /// Globs of names.
    pub subjects: Vec<String>,
    /// How many commits it frees without the others.
    pub frees: usize,
}

/// A commit that rules about submodules could free.
#[derive(Clone)]
struct Freeable<'a> {
    /// For each finding, the modules that one rule must cover.
    findings: BTreeSet<&'a Modules>,
}

impl Allows {
    /// `blocked` is how many of the commits did not pass.
    pub fn suggest(commits: &[Replayed], blocked: usize, policy: &ActivePolicy) -> Self {
        let freeable: Vec<_> = commits.iter().filter_map(|commit| Freeable::of(commit, policy)).collect();
        let chosen = choose(&freeable, blocked);
        let blocks = commits.iter().flat_map(|commit| &commit.blocks);
        let whole_modules: BTreeSet<_> = blocks.flat_map(|block| &block.whole_modules).collect();
        let mut taken: BTreeSet<_> = policy.rules().iter().map(|rule| rule.name.clone()).collect();

        let mut rules = Vec::new();
        for modules in &chosen {
            let mut subjects = Vec::new();
            for name in modules.iter().map(Module::name) {
                // `pkg.old.*` does not match the removal of `pkg.old` itself.
                if whole_modules.contains(&name) {
                    subjects.push(name.clone());
                }
                subjects.push(format!("{name}.*"));
            }
            let frees = freed_by(modules, &freeable);
            rules.push(Allow { name: new_name(modules, &mut taken), subjects, frees });
        }
        rules.sort_by_key(|rule| Reverse(rule.frees));
        Self { rules, frees: freeable.iter().filter(|commit| commit.is_freed_by(&chosen)).count() }
    }
}

impl<'a> Freeable<'a> {
    fn of(commit: &'a Replayed, policy: &ActivePolicy) -> Option<Self> {
        let verdict = commit.verdict.as_ref().ok()?;
        // What a policy forbids is no accident.
        if verdict.outcome != Outcome::NeedsApproval {
            return None;
        }
        let needs_a_finding = |requirement: &Requirement| {
            policy.rules().iter().any(|rule| rule.name == requirement.rule.name && rule.needs_a_finding())
        };
        if !verdict.requirements.iter().all(needs_a_finding) {
            return None;
        }
        let findings = commit.blocks.iter().map(|block| block.submodules.as_ref());
        Some(Self { findings: findings.collect::<Option<_>>()? })
    }

    fn is_freed_by(&self, rules: &[Modules]) -> bool {
        self.findings.iter().all(|modules| rules.iter().any(|rule| covers(rule, modules)))
    }

    /// The rules that would free it alone: one for its own modules, and one for each level of packages around them.
    fn candidates(&self) -> impl Iterator<Item = Modules> {
        let modules = || self.findings.iter().copied().flatten();
        let deepest = modules().map(|module| module.below.len()).max().unwrap_or_default();
        (1..=deepest).map(move |depth| outermost(modules().map(|module| module.at_depth(depth)).collect()))
    }
}

fn choose(freeable: &[Freeable<'_>], blocked: usize) -> Vec<Modules> {
    let mut candidates: BTreeSet<Modules> = freeable.iter().flat_map(Freeable::candidates).collect();
    candidates.retain(|modules| modules.len() <= MAX_MODULES_IN_A_RULE);
    let mut chosen: Vec<Modules> = Vec::new();
    let mut left = freeable.to_vec();
    while chosen.len() < MAX_RULES {
        // Once most commits are freed, one more is not worth a whole module.
        let has_freed_most = 2 * (freeable.len() - left.len()) > blocked;
        let least = if has_freed_most { 2 } else { 1 };
        let gains = candidates.iter().map(|rule| Gain { rule, commits: freed_by(rule, &left) });
        let Some(best) = gains.filter(|gain| gain.commits >= least).min_by(Gain::better_first) else { break };
        chosen.retain(|earlier| !covers(best.rule, earlier));
        chosen.push(best.rule.clone());
        left.retain(|commit| !commit.is_freed_by(&chosen));
    }
    chosen
}

/// How many more commits a rule would free.
struct Gain<'a> {
    rule: &'a Modules,
    commits: usize,
}

impl Gain<'_> {
    /// By commits for each module. Of two that are equal, the one with fewer or deeper modules gives less away.
    fn better_first(&self, other: &Self) -> Ordering {
        let depth = |gain: &Self| gain.rule.iter().map(|module| module.below.len()).sum::<usize>();
        (other.commits * self.rule.len())
            .cmp(&(self.commits * other.rule.len()))
            .then(self.rule.len().cmp(&other.rule.len()))
            .then(depth(other).cmp(&depth(self)))
    }
}

fn freed_by(rule: &Modules, commits: &[Freeable<'_>]) -> usize {
    commits.iter().filter(|commit| commit.is_freed_by(std::slice::from_ref(rule))).count()
}

fn covers(rule: &Modules, modules: &Modules) -> bool {
    modules.iter().all(|module| rule.iter().any(|allowed| allowed.contains(module)))
}

/// Without those that are inside another.
fn outermost(modules: Modules) -> Modules {
    let mut kept = Modules::new();
    // A package sorts just before what is in it.
    for module in modules {
        if !kept.last().is_some_and(|outer| outer.contains(&module)) {
            kept.insert(module);
        }
    }
    kept
}

/// A name that no rule has yet. It needs no quotes, since a module's name is made of identifiers.
fn new_name(modules: &Modules, taken: &mut BTreeSet<String>) -> String {
    let stem = format!("allow-{}", modules.first().map(|module| module.below.join("-")).unwrap_or_default());
    let (mut name, mut number) = (stem.clone(), 1);
    while !taken.insert(name.clone()) {
        number += 1;
        name = format!("{stem}-{number}");
    }
    name
}
