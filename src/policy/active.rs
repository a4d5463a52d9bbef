//! The policy in force for a change: finding it, and what it needs to know.

use std::collections::BTreeSet;
use std::path::Path;

use super::compile::{Compiled, compile};
use super::rules::{self, Condition, Effect, Rule};
use super::{Login, Released, Team, tree_checks};
use crate::config::sources::SourceSettings;
use crate::error::{Error, Result};
use crate::findings::Fingerprint;
use crate::git::{CommitId, Entry, FileChange, Repo, Revision};
use crate::text;

/// Where a policy is looked for. Only one of them may exist.
pub const POLICY_PATHS: [&str; 4] =
    [".github/opgate.yml", ".opgate.yml", ".github/opgate.yaml", ".opgate.yaml"];

const MAX_POLICY_SIZE: u64 = 1 << 20;

/// A policy file as it was found. The default is the built-in rules alone, and so is a file with errors.
#[derive(Debug, Clone)]
pub struct ActivePolicy {
    origin: Origin,
    text: String,
    compiled: Compiled,
    errors: Vec<Error>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
enum Origin {
    BuiltIn,
    /// One of [`POLICY_PATHS`].
    Usual(String),
    /// Another path in the repository.
    Chosen(String),
    OnDisk(String),
}

/// What must be asked of the forge to evaluate a policy.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Needs {
    pub teams: BTreeSet<Team>,
    /// The permissions of those who approved or requested changes.
    pub permissions: bool,
    pub labels: bool,
    pub commit_messages: bool,
}

/// What the bot does on a pull request, beside its status and its summary.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ReviewSettings {
    /// Whether it requests reviews from the people who are needed.
    pub requests: bool,
    /// Whether it comments on the lines that a rule fired on.
    pub line_comments: bool,
}

impl Default for ReviewSettings {
    fn default() -> Self {
        Self { requests: true, line_comments: true }
    }
}

impl Default for ActivePolicy {
    fn default() -> Self {
        Self::new(Origin::BuiltIn, Ok(String::new()))
    }
}

impl ActivePolicy {
    /// The policy file of a commit, at `path` or else in one of its usual places. `None` if there is none.
    /// An invalid file is no error here, since a change may repair it.
    pub fn load(repo: &Repo, commit: CommitId, path: Option<&str>) -> Result<Option<Self>> {
        Self::find(&Revision::commit(repo, commit)?, path)
    }

    /// As [`Self::load`], in any revision.
    pub fn find(tree: &Revision<'_>, path: Option<&str>) -> Result<Option<Self>> {
        let _stage = tracing::info_span!("policy").entered();
        let paths = path.as_ref().map_or(&POLICY_PATHS[..], std::slice::from_ref);
        let found: Vec<_> =
            paths.iter().filter_map(|path| tree.entry(path).transpose()).collect::<Result<_>>()?;
        let Some((first, others)) = found.split_first() else { return Ok(None) };
        let text = match others.first() {
            Some(second) => Err(two_policies(&first.path, &second.path)),
            None => read(tree, first)?,
        };
        let origin = if path.is_some() { Origin::Chosen } else { Origin::Usual };
        Ok(Some(Self::new(origin(first.path.clone()), text)))
    }

    /// A file on disk, in the repository or not.
    pub fn from_file(path: &Path) -> Result<Self> {
        let (name, text) = (path.display().to_string(), text::read_file(path)?);
        let text = check_size(&name, text.len() as u64).map(|()| text);
        Ok(Self::new(Origin::OnDisk(name), text))
    }

    fn new(origin: Origin, text: Result<String>) -> Self {
        let mut policy =
            Self { origin, text: String::new(), compiled: Compiled::default(), errors: Vec::new() };
        let ready = rules::built_in(policy.chosen_path()).and_then(|built_in| {
            policy.compiled.rules = built_in.into();
            text
        });
        match ready {
            Ok(text) => policy.text = text,
            Err(error) => policy.errors.push(error),
        }
        match compile(policy.path().unwrap_or_default(), &policy.text, &policy.compiled.rules) {
            Ok(compiled) => policy.compiled = compiled,
            Err(errors) => policy.errors.extend(errors),
        }
        policy
    }

    /// `None` for the built-in rules alone.
    pub fn path(&self) -> Option<&str> {
        match &self.origin {
            Origin::BuiltIn => None,
            Origin::Usual(path) | Origin::Chosen(path) | Origin::OnDisk(path) => Some(path),
        }
    }

    fn chosen_path(&self) -> Option<&str> {
        self.path().filter(|_| matches!(self.origin, Origin::Chosen(_)))
    }

    pub fn errors(&self) -> &[Error] {
        &self.errors
    }

    /// The first error, for a command that cannot go on with any.
    pub fn ensure_valid(&self) -> Result<()> {
        let Some((first, others)) = self.errors.split_first() else { return Ok(()) };
        let mut error = first.clone();
        if !others.is_empty() {
            error.message += &format!(" (and {} more, which `opgate validate` lists)", others.len());
        }
        Err(error)
    }

    /// This policy, where no change could repair it.
    pub fn valid(self) -> Result<Self> {
        self.ensure_valid().map(|()| self)
    }

    /// What is allowed but probably not meant. With a tree, also the paths that match nothing in it.
    pub fn warnings(&self, tree: Option<&Revision<'_>>) -> Result<Vec<Error>> {
        let mut warnings = self.compiled.warnings.clone();
        if let Some(tree) = tree {
            warnings.extend(self.missing_sources(tree)?);
            warnings.extend(tree_checks::unmatched_globs(&self.compiled.mentions, tree)?);
        }
        warnings.sort_by_key(|warning| warning.location.as_ref().map(|place| (place.line, place.column)));
        Ok(warnings)
    }

    /// The configured sources that `tree` lacks.
    pub fn missing_sources(&self, tree: &Revision<'_>) -> Result<Vec<Error>> {
        tree_checks::missing_sources(&self.compiled.mentions, self.sources(), tree)
    }

    /// The policy as a change leaves it, if the change touches it.
    pub fn edited(&self, head: &Revision<'_>, changes: &[FileChange]) -> Result<Option<Self>> {
        let touched = |path: &str| changes.iter().any(|change| change.path() == path);
        if !self.chosen_path().map_or_else(|| POLICY_PATHS.into_iter().any(touched), touched) {
            return Ok(None);
        }
        let mut edited = Self::find(head, self.chosen_path())?.unwrap_or_default();
        // The target may have gained a policy under another name since the branch left it.
        if let (Origin::Usual(ours), Origin::Usual(theirs)) = (&self.origin, &edited.origin)
            && !touched(ours)
            && head.entry(ours)?.is_none()
        {
            edited.errors.push(two_policies(ours, theirs));
        }
        let missing = edited.missing_sources(head)?;
        edited.errors.extend(missing);
        Ok(Some(edited))
    }

    /// The policy's own and the built-in ones.
    pub fn rules(&self) -> &[Rule] {
        &self.compiled.rules
    }

    pub fn sources(&self) -> &SourceSettings {
        &self.compiled.sources
    }

    pub fn review(&self) -> ReviewSettings {
        self.compiled.review
    }

    /// The `sources` of the policy that another revision has in this one's place.
    pub(super) fn sources_in(&self, revision: &Revision<'_>) -> Result<SourceSettings> {
        Ok(Self::find(revision, self.chosen_path())?
            .map(|policy| policy.compiled.sources)
            .unwrap_or_default())
    }

    pub fn needs(&self) -> Needs {
        let parts = self.rules().iter().flat_map(|rule| match &rule.effect {
            Effect::Require(parts) => parts.as_slice(),
            _ => &[],
        });
        let asks = |test: fn(&Condition) -> bool| self.rules().iter().any(|rule| rule.when.has(&test));
        Needs {
            teams: parts.clone().flat_map(|part| part.teams.iter().cloned()).collect(),
            permissions: parts.clone().any(|part| part.permission.is_some()),
            labels: asks(|condition| matches!(condition, Condition::Labels(_))),
            commit_messages: asks(|condition| matches!(condition, Condition::CommitMessage(_))),
        }
    }

    /// Whether this author counts as approving their own change, so that their teams and permission matter.
    pub fn self_approves(&self, author: &Login) -> bool {
        self.compiled.self_approve.contains(author)
    }

    /// Changes whenever the policy does.
    pub fn digest(&self) -> Fingerprint {
        let errors = self.errors.iter().map(|error| error.message.as_str());
        Fingerprint::of([self.path().unwrap_or_default(), &self.text].into_iter().chain(errors))
    }

    pub fn released(&self) -> Option<&Released> {
        self.compiled.released.as_ref()
    }

    /// Whether a change in which no source is found can still be judged. That is so if the policy says which there
    /// are, since the branch is then older than they or the list is empty, or if a rule needs none.
    pub fn stands_without_sources(&self) -> bool {
        let SourceSettings { python, ops, .. } = self.sources();
        python.is_some() || ops.is_some() || self.compiled.has_rule_without_findings
    }
}

/// The outer error is git's. The inner one is the file's own, which a change can repair.
fn read(tree: &Revision<'_>, entry: &Entry) -> Result<Result<String>> {
    if !entry.is_file() {
        let error = Error::new("the policy is not a plain file").in_file(&entry.path);
        return Ok(Err(error.help("links are not followed: put the policy itself here")));
    }
    if let Err(error) = check_size(&entry.path, tree.size(entry)?) {
        return Ok(Err(error));
    }
    Ok(text::decode(&entry.path, &tree.read(entry)?).map(str::to_owned))
}

fn check_size(path: &str, size: u64) -> Result<()> {
    if size <= MAX_POLICY_SIZE {
        return Ok(());
    }
    let message = format!("the policy has {size} bytes, over the limit of {} MiB", MAX_POLICY_SIZE >> 20);
    Err(Error::new(message).in_file(path).help("use globs and groups to shorten it"))
}

fn two_policies(first: &str, second: &str) -> Error {
    Error::new(format!("there is a policy in {first} too")).in_file(second).help("keep one of the two files")
}
