//! The paths that a policy names, and which of them match nothing in a tree.

use globset::GlobSetBuilder;

use crate::config::sources::SourceSettings;
use crate::config::{GlobKind, Globs};
use crate::error::{Context, Error, Result};
use crate::git::Revision;
use crate::sources::coverage::{Coverage, Pattern};

/// A path or a glob in the policy.
#[derive(Debug, Clone)]
pub(super) struct Mention {
    pub pattern: String,
    pub used_for: Use,
    /// What to say, and where, if it matches nothing.
    pub unmatched: Error,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Use {
    Package,
    Operators,
    Tensors,
    Condition,
}

/// The sources that would stop a comparison.
pub(super) fn missing_sources(
    mentions: &[Mention],
    settings: &SourceSettings,
    tree: &Revision<'_>,
) -> Result<Vec<Error>> {
    // What is detected cannot be missing.
    let python = Some(settings.python.clone().unwrap_or_default());
    let unmatched = Coverage::of(tree, &SourceSettings { python, ..settings.clone() })?.unmatched;
    let is_missing = |mention: &&Mention| {
        let text = mention.pattern.clone();
        match mention.used_for {
            Use::Package => unmatched.contains(&Pattern::Python(text)),
            Use::Operators => unmatched.contains(&Pattern::Ops(text)),
            Use::Tensors => unmatched.contains(&Pattern::Tensors(text)),
            Use::Condition => false,
        }
    };
    let help = "correct it: no change can be checked while a source matches nothing";
    Ok(mentions.iter().filter(is_missing).map(|mention| mention.unmatched.clone().help(help)).collect())
}

/// The globs of conditions that match no file.
pub(super) fn unmatched_globs(mentions: &[Mention], tree: &Revision<'_>) -> Result<Vec<Error>> {
    let mut unmatched: Vec<_> =
        mentions.iter().filter(|mention| mention.used_for == Use::Condition).map(Some).collect();
    if unmatched.is_empty() {
        return Ok(Vec::new());
    }
    let (mut set, mut owners) = (GlobSetBuilder::new(), Vec::new());
    for (index, mention) in unmatched.iter().flatten().enumerate() {
        for glob in Globs::parse(&mention.pattern, GlobKind::Paths)? {
            set.add(glob);
            owners.push(index);
        }
    }
    let set = set.build().context(|| "cannot compile the policy's globs")?;
    for file in tree.walk(&tree.root(), |folder| folder.name() != ".git")? {
        set.matches(&file.path).into_iter().for_each(|glob| unmatched[owners[glob]] = None);
    }
    let explain = |mention: &Mention| {
        let (sign, pattern) = mention.pattern.split_at(usize::from(mention.pattern.starts_with('!')));
        mention.unmatched.clone().help(match pattern.contains('/') {
            true => "check its spelling; paths start at the top of the repository".to_owned(),
            false => format!("to match in every folder, write `{sign}**/{pattern}`"),
        })
    };
    Ok(unmatched.into_iter().flatten().map(explain).collect())
}
