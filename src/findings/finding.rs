//! One finding, and the fingerprint that an approval is bound to.

use std::fmt;

use sha2::{Digest, Sha256};

use super::catalogue::{Class, Rule, Witness, api, op};
use super::signature::ParamChange;
use crate::error::Error;
use crate::surface::Site;
use crate::text::Span;

#[derive(Debug, Clone, PartialEq)]
pub struct Finding {
    pub rule: Rule,
    /// An op, a file, or the first of `names`.
    pub subject: String,
    /// Every public name affected, the subject first.
    pub names: Vec<String>,
    /// What happened, without the subject. Text from the change stands between backticks.
    pub message: String,
    pub place: Place,
    pub before: Option<String>,
    pub after: Option<String>,
    /// `before` and `after` with values in place of their spellings, where that is not what those have.
    pub by_value: Option<[Option<String>; 2]>,
    /// A call that worked at base and now fails or behaves differently.
    pub witness: Option<String>,
    /// Whether the new parameters still take the witness, as `**kwargs` takes a keyword that was renamed.
    pub witness_may_run: bool,
    /// A digest of what could not be put into `before` and `after`, so that a further edit is a new finding.
    pub content: Option<String>,
    /// Whether an `__init__.py` or an `__all__` exports one of its names at base, so that no page need be read.
    pub is_exported: bool,
    /// For a finding about one parameter.
    pub parameter: Option<ParamChange>,
    /// For a finding about a base that a class has lost: the public names of that base.
    pub lost_base: Vec<String>,
    /// For a member of a class that callers cannot name: the public names that its `names` start at.
    pub handed_out_by: Vec<String>,
    /// Whether it is about importing the modules that it names, and so says nothing of what is in them.
    pub is_about_importing: bool,
    /// For a tensor whose values changed.
    pub max_abs_diff: Option<f64>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Place {
    pub path: String,
    pub side: Side,
    /// Line 1 and no width for a whole file.
    pub span: Span,
    /// The text of the span's line.
    pub snippet: Option<String>,
}

/// The revision that a place is in. What was removed has a place only at base.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Base,
    Head,
}

impl Place {
    pub fn new(path: impl Into<String>, side: Side, span: Span) -> Self {
        Self { path: path.into(), side, span, snippet: None }
    }

    pub(super) fn at(site: &Site, side: Side) -> Self {
        Self::new(&*site.path, side, site.span)
    }

    /// Where in a file reading it failed.
    pub(super) fn of_error(path: &str, error: &Error, side: Side) -> Self {
        let at = error
            .location
            .as_ref()
            .and_then(|at| Some(Span { line: at.line?, column: at.column.unwrap_or(1), width: 1 }));
        at.map_or_else(|| Self::file(path, side), |span| Self::new(path, side, span))
    }

    pub fn file(path: impl Into<String>, side: Side) -> Self {
        Self::new(path, side, Span { line: 1, column: 1, width: 0 })
    }
}

impl Finding {
    pub fn new(rule: Rule, subject: impl Into<String>, message: impl Into<String>, place: Place) -> Self {
        let subject = subject.into();
        Self {
            rule,
            names: vec![subject.clone()],
            subject,
            message: message.into(),
            place,
            before: None,
            after: None,
            by_value: None,
            witness: None,
            witness_may_run: false,
            content: None,
            is_exported: false,
            parameter: None,
            lost_base: Vec::new(),
            handed_out_by: Vec::new(),
            is_about_importing: false,
            max_abs_diff: None,
        }
    }

    pub fn class(&self) -> Class {
        self.rule.class
    }

    /// The names whose being public makes it matter.
    pub fn public_names(&self) -> impl Iterator<Item = &String> {
        let is_own = |name: &&String| {
            let is_behind =
                |start: &String| name.strip_prefix(start).is_some_and(|rest| rest.starts_with(['.', '(']));
            !self.handed_out_by.iter().any(is_behind)
        };
        self.names.iter().filter(is_own).chain(&self.handed_out_by)
    }

    /// Whether it says that a whole file cannot be read.
    pub fn is_about_a_file(&self) -> bool {
        [api::FILE_UNVERIFIED, op::FILE_UNVERIFIED].contains(&self.rule)
    }

    pub fn witness_fails(&self) -> bool {
        self.rule.witness == Witness::Fails && !self.witness_may_run
    }

    /// The meaning of the finding: no line, file or commit goes into it.
    pub fn fingerprint(&self) -> Fingerprint {
        let mut names: Vec<&str> = self.names.iter().map(String::as_str).collect();
        names.sort_unstable();
        let [before, after] = self.by_value.as_ref().map_or([&self.before, &self.after], <[_; 2]>::each_ref);
        let sides = [before, after, &self.content].map(|text| text.as_deref().unwrap_or_default());
        Fingerprint::of([self.rule.id].into_iter().chain(sides).chain(names))
    }
}

/// A SHA-256 digest of a list of parts.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Fingerprint([u8; 32]);

impl Fingerprint {
    pub fn of(parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Self {
        let mut hasher = Sha256::new();
        for part in parts {
            hasher.update((part.as_ref().len() as u64).to_le_bytes());
            hasher.update(part);
        }
        Self(hasher.finalize().into())
    }
}

/// So that a fingerprint can be made of others.
impl AsRef<[u8]> for Fingerprint {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

impl fmt::Display for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|byte| write!(f, "{byte:02x}"))
    }
}
