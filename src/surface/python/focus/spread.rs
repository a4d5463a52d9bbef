//! Widening what is affected, until nothing outside it uses anything inside.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::{Affected, is_listing};
use crate::error::Result;
use crate::surface::Operator;
use crate::surface::api::root;
use crate::surface::focus::MAX_NAMES;
use crate::surface::python::modules::{File, Words, is_private};
use crate::surface::python::profile::Exports;
use crate::surface::python::summary::{Binding, Bound, DUNDER_ALL, Enumerator, Summary, Term, Use, Uses};

/// The files of both revisions, by how much is known of them.
pub struct Spread<'a> {
    /// By their top package, where nothing so far shows that it depends on what changed.
    unreached: BTreeMap<&'a str, Vec<&'a File<'a>>>,
    /// Those that have none of `searched`.
    unseen: Vec<&'a File<'a>>,
    /// Those that have come within reach, and have not been searched yet.
    fresh: Vec<&'a File<'a>>,
    /// Those that may have an affected name. They are parsed.
    seen: Vec<&'a File<'a>>,
    searched: BTreeSet<String>,
    /// The first `examined` files of `seen` have passed on all that was affected in `spread`.
    examined: usize,
    spread: Affected,
    op_modules: Words,
    related: Related<'a>,
}

/// The names that are likely to join the focus once this one has. Seeking them together saves a pass over every file.
pub type Related<'a> = &'a (dyn Fn(&str) -> Vec<String> + Sync);

impl<'a> Spread<'a> {
    /// Starts with the changed files, and with the top packages that import theirs, however indirectly.
    pub fn new(
        files: impl Iterator<Item = &'a File<'a>>,
        op_modules: &[&str],
        related: Related<'a>,
    ) -> Result<Self> {
        let mut this = Self {
            unreached: BTreeMap::new(),
            unseen: Vec::new(),
            fresh: Vec::new(),
            seen: Vec::new(),
            searched: BTreeSet::new(),
            examined: 0,
            spread: Affected::default(),
            op_modules: Words::new(op_modules.iter().copied()),
            related,
        };
        let mut distinct = FxHashSet::default();
        for file in files.filter(|file| distinct.insert(file.id)) {
            match file.is_changed {
                true => this.seen.push(file),
                false => this.unreached.entry(root(&file.location().module)).or_default().push(file),
            }
        }
        let mut reached: BTreeSet<&str> =
            this.seen.iter().map(|file| root(&file.location().module)).collect();
        while !reached.is_empty() {
            this.fresh.extend(reached.iter().filter_map(|top| this.unreached.remove(top)).flatten());
            let words = Words::new(reached.iter().copied());
            let importers = this.unreached.par_iter().filter_map(|(top, files)| {
                for file in files {
                    match file.may_use(&words) {
                        Ok(false) => {}
                        found => return Some(found.map(|_| *top)),
                    }
                }
                None
            });
            reached = importers.collect::<Result<_>>()?;
        }
        Ok(this)
    }

    /// For names that come from outside Python, and so may be anywhere.
    pub fn reach_all_packages(&mut self) {
        self.fresh.extend(std::mem::take(&mut self.unreached).into_values().flatten());
    }

    pub fn seen(&self) -> &[&'a File<'a>] {
        &self.seen
    }

    /// The files within reach that have one of these words.
    pub fn with_any(&self, names: &[&str]) -> Result<Vec<&'a File<'a>>> {
        let words = &Words::new(names.iter().copied());
        let has_one = |&file: &&'a File<'a>| file.may_use(words).map(|has| has.then_some(file)).transpose();
        let is_searched = names.iter().all(|name| self.searched.contains(*name));
        let unseen = if is_searched { &[] } else { &self.unseen[..] };
        self.seen.par_iter().chain(unseen).filter_map(has_one).collect()
    }

    pub fn widen(&mut self, affected: &mut Affected) -> Result<()> {
        while !affected.is_empty() {
            affected.is_everything |= affected.words().count() > MAX_NAMES;
            if affected.is_everything {
                self.unseen.append(&mut self.fresh);
                let op_modules = &self.op_modules;
                return parse_those(&mut self.unseen, &mut self.seen, |file| {
                    may_have_findings(file, op_modules)
                });
            }
            let unsearched = affected.words().filter(|word| !self.searched.contains(*word));
            let with_related = |word: &str| (self.related)(word).into_iter().chain([word.to_owned()]);
            let new: BTreeSet<String> = unsearched.flat_map(with_related).collect();
            if !self.unseen.is_empty() && !new.is_empty() {
                let words = Words::new(new.iter().map(String::as_str));
                parse_those(&mut self.unseen, &mut self.seen, |file| file.may_use(&words))?;
            }
            self.searched.extend(new);
            if !self.fresh.is_empty() {
                let words = Words::new(self.searched.iter().map(String::as_str));
                parse_those(&mut self.fresh, &mut self.seen, |file| {
                    Ok(file.may_use(&words)? || file.may_enumerate()? || file.may_describe_tensor()?)
                })?;
                self.unseen.append(&mut self.fresh);
            }
            self.spread_among_seen(affected);
            if !affected.is_everything && affected.words().all(|word| self.searched.contains(word)) {
                break;
            }
        }
        Ok(())
    }

    /// A file is examined once, and again only when it has a name that has become affected since.
    fn spread_among_seen(&mut self, affected: &mut Affected) {
        while !affected.is_everything {
            let names = affected.names.difference(&self.spread.names);
            let aliases = affected.module_aliases.difference(&self.spread.module_aliases);
            let classes = affected.private_classes.difference(&self.spread.private_classes);
            let new: Vec<u64> = names.chain(aliases).chain(classes).map(|word| Uses::hash(word)).collect();
            if new.is_empty() && self.examined == self.seen.len() {
                return;
            }
            self.spread = affected.clone();
            for (at, file) in self.seen.iter().enumerate() {
                let Ok(summary) = file.summary() else { continue };
                if at >= self.examined || new.iter().any(|&hash| summary.uses.has(hash)) {
                    spread_in(file, summary, affected);
                }
            }
            self.examined = self.seen.len();
        }
    }
}

/// Parses the files that are `wanted`, on all threads, and moves them to `seen`.
fn parse_those<'a>(
    files: &mut Vec<&'a File<'a>>,
    seen: &mut Vec<&'a File<'a>>,
    wanted: impl Fn(&File<'_>) -> Result<bool> + Sync,
) -> Result<()> {
    let look = |file: &&File<'_>| {
        let is_wanted = wanted(file)?;
        if is_wanted {
            // A fault is kept with the file.
            let _ = file.summary();
        }
        Ok(is_wanted)
    };
    let mut answers = files.par_iter().map(look).collect::<Result<Vec<bool>>>()?.into_iter();
    seen.extend(files.extract_if(.., |_| answers.next() == Some(true)));
    Ok(())
}

/// With everything in focus, a file matters if it exports something or calls an op. The rest is parsed when a name
/// leads there.
fn may_have_findings(file: &File<'_>, op_modules: &Words) -> Result<bool> {
    match file.profile.exports {
        _ if !file.is_gated => Ok(false),
        _ if file.is_named_by_policy => Ok(true),
        Exports::Implicit => Ok(true),
        Exports::OnlyListed => file.may_list_or_call(op_modules),
    }
}

/// Adds the names whose bindings in one file use an affected one.
fn spread_in(file: &File<'_>, summary: &Summary, affected: &mut Affected) {
    let mut has_affected_name = false;
    for binding in &summary.scope.bindings {
        if !affected.names.contains(&binding.name) && is_affected(file, binding, affected) {
            affected.add_binding(file, &binding.name);
        }
        let is_private_class = match binding.makes_a_class() {
            true => binding.name.starts_with('_') || is_private(&file.location().module),
            false => aliased_name(binding).is_some_and(|class| affected.private_classes.contains(class)),
        };
        if is_private_class && affected.names.contains(&binding.name) {
            affected.private_classes.insert(binding.name.clone());
        }
        if aliased_name(binding).is_some_and(|module| affected.module_aliases.contains(module)) {
            affected.module_aliases.insert(binding.name.clone());
            // A private package that has a public name brings its submodules along.
            has_affected_name |= file.location().is_package && is_private(&file.location().module);
        }
        has_affected_name |= binding.is_wildcard() || affected.names.contains(&binding.name);
    }
    for patcher in &summary.patchers {
        let mut is_affected = false;
        patcher.visit_uses(&mut |found| {
            is_affected |= match found {
                Use::Name(name) => affected.names.contains(name),
                Use::Result(name) => affected.private_classes.contains(name),
                Use::Module(name) => affected.modules.contains(name),
                _ => false,
            }
        });
        if is_affected {
            affected.add_patched_classes(file, patcher);
        }
    }
    if has_affected_name {
        affected.add_module_of(file);
    }
}

fn is_affected(file: &File<'_>, binding: &Binding, affected: &Affected) -> bool {
    // These say which names a module has. Names that they only pass on are affected under their own names.
    let names = match &binding.bound {
        Bound::Generated { names, .. } => Some(&**names),
        _ if is_listing(file, &binding.name) => binding.value(),
        _ => None,
    };
    // A table of functions under their own names lists the same names whatever the functions are.
    if let Some(Term::Operation(Operator::Dict, parts)) = names
        && !binding.is_wildcard()
        && parts.iter().step_by(2).all(|key| matches!(key, Term::Literal(_)))
    {
        return false;
    }
    let passes_names_on = match &binding.bound {
        Bound::Star { .. } => true,
        Bound::From { .. } => binding.name == DUNDER_ALL,
        _ => names.is_some_and(keeps_names),
    };
    let mut is_affected = false;
    binding.visit_uses(&mut |found| {
        is_affected |= match found {
            Use::Name(name) => {
                affected.names.contains(name) || (affected.lists.contains(name) && !passes_names_on)
            }
            Use::Module(name) => affected.modules.contains(name),
            Use::Result(name) => affected.private_classes.contains(name),
            Use::AllOf(Enumerator::Getter) | Use::Text(_) | Use::Patches(_) => false,
            Use::AllOf(_) => !passes_names_on,
        }
    });
    is_affected
}

/// Whether each name in a computed list is spelled as it is where it came from.
fn keeps_names(list: &Term) -> bool {
    match list {
        Term::Literal(_) | Term::Name(_) | Term::Attribute(..) | Term::Unknowable => true,
        Term::List(items) => items.iter().all(|item| match item {
            Term::Operation(Operator::Unpack, inner) => inner.iter().all(keeps_names),
            item => matches!(item, Term::Literal(_) | Term::Name(_)),
        }),
        Term::Operation(
            Operator::Add | Operator::BitOr | Operator::Subtract | Operator::Set | Operator::Unpack,
            parts,
        ) => parts.iter().all(keeps_names),
        Term::Call { callee, args, .. } => match &**callee {
            Term::Attribute(owner, method) => {
                matches!(method.as_str(), "copy" | "keys" | "items") && keeps_names(owner)
            }
            _ => args.iter().all(keeps_names),
        },
        Term::Each { items, conditions, body, .. } => {
            let mut is_about_others = false;
            for condition in conditions {
                condition.walk(&mut |term| is_about_others |= term.is_dir_call() || term.is_own_names_call());
            }
            !is_about_others && keeps_names(items) && keeps_names(body)
        }
        Term::Operation(..) | Term::Opaque { .. } => false,
    }
}

/// The last name of what a binding may be another name for.
fn aliased_name(binding: &Binding) -> Option<&str> {
    match &binding.bound {
        Bound::Import { module, .. } => Some(crate::surface::api::last_part(module)),
        Bound::From { name, .. } => Some(name),
        _ => binding.value().filter(|value| value.is_reference())?.last_name(),
    }
}
