//! Whether a condition holds for a change, and on what evidence.

use std::collections::BTreeSet;

use regex::Regex;

use super::change::Change;
use super::evidence::{self, Evidence, Item};
use super::lines::FileSide;
use super::rules::{Condition, FindingTest};
use super::workflows;
use crate::config::Globs;
use crate::error::Result;
use crate::findings::Finding;

pub(super) enum Answer {
    Holds(Evidence),
    Fails,
    /// It depends on this, which is not known.
    Unknown(&'static str),
}

/// What a rule does not see: the waived findings, and the files and lines that an `allow` took out.
#[derive(Debug, Clone, Default)]
pub(super) struct Hidden {
    pub findings: BTreeSet<usize>,
    pub files: BTreeSet<usize>,
    /// Changed lines, by their numbers.
    pub lines: BTreeSet<(FileSide, u32)>,
}

/// A change as one rule sees it.
#[derive(Clone, Copy)]
pub(super) struct View<'a> {
    pub change: &'a Change<'a>,
    pub hidden: &'a Hidden,
    /// Whether the rule allows, so that every name of a finding and both paths of a rename must match.
    pub allows: bool,
    /// Under an odd number of `not`.
    pub negated: bool,
}

impl View<'_> {
    pub fn test(self, condition: &Condition) -> Result<Answer> {
        let metadata = self.change.metadata;
        Ok(match condition {
            Condition::All(all) => self.all(all)?,
            Condition::Any(any) => self.any(any)?,
            Condition::Not(inner) => match (Self { negated: !self.negated, ..self }).test(inner)? {
                Answer::Holds(_) => Answer::Fails,
                Answer::Fails => Answer::Holds(Evidence::fact(None)),
                unknown => unknown,
            },
            Condition::Files(test) => self.files(test)?,
            Condition::Findings(test) => {
                self.findings(test.subjects.as_ref(), |finding| self.fits(test, finding))
            }
            Condition::Uncovered => self.findings(None, |finding| finding.class().needs_approval()),
            Condition::GateWorkflows => holds_if_any(workflows::edits(self.change)?),
            Condition::Without { globs, written } => {
                let is_missing = self.change.paths_in(globs).next().is_none();
                fact(is_missing.then(|| format!("no change to `{written}`")))
            }
            Condition::Title(regex) => {
                search(regex, metadata.title.as_ref().map(std::slice::from_ref), "the title")
            }
            Condition::Body(regex) => {
                search(regex, metadata.body.as_ref().map(std::slice::from_ref), "the description")
            }
            Condition::CommitMessage(regex) => {
                search(regex, self.change.commit_messages()?, "a commit message")
            }
            Condition::Labels(wanted) => {
                metadata.labels.as_ref().map_or(Answer::Unknown("the labels"), |labels| {
                    let found = labels.iter().find(|label| wanted.contains(&label.to_lowercase()));
                    fact(found.map(|label| format!("the label `{label}`")))
                })
            }
            Condition::Author(logins) => {
                metadata.author.as_ref().map_or(Answer::Unknown("the author"), |author| {
                    fact(logins.contains(author).then(|| format!("the author is `{author}`")))
                })
            }
            Condition::Branch(globs) => {
                metadata.branch.as_ref().map_or(Answer::Unknown("the target branch"), |branch| {
                    fact(globs.is_match(branch).then(|| format!("the target branch is `{branch}`")))
                })
            }
        })
    }

    /// Whether a match lets the change through, so that doubt must count against it.
    pub fn is_lenient(self) -> bool {
        self.allows != self.negated
    }

    /// Whether what it picks out is taken out of the other rules.
    fn takes_out(self) -> bool {
        self.allows && !self.negated
    }

    /// Whether the names of one thing match: all of them for an `allow`, else any.
    pub fn matches<'n>(self, mut names: impl Iterator<Item = &'n str>, test: impl Fn(&str) -> bool) -> bool {
        if self.takes_out() { names.all(test) } else { names.any(test) }
    }

    fn all(self, conditions: &[Condition]) -> Result<Answer> {
        let (mut parts, mut unknown) = (Vec::new(), None);
        for condition in conditions {
            match self.test(condition)? {
                Answer::Holds(part) => parts.push(part),
                Answer::Fails => return Ok(Answer::Fails),
                Answer::Unknown(what) => unknown = unknown.or(Some(what)),
            }
        }
        if let Some(what) = unknown {
            return Ok(Answer::Unknown(what));
        }
        // Else one harmless edit that fits a narrow condition would allow all that fits a wide one.
        if self.takes_out() && !evidence::keep_common(&mut parts, self.change)? {
            return Ok(Answer::Fails);
        }
        Ok(Answer::Holds(parts.into_iter().fold(Evidence::fact(None), Evidence::and)))
    }

    /// Every branch is tried, since an approval must cover each that holds.
    fn any(self, conditions: &[Condition]) -> Result<Answer> {
        let (mut evidence, mut unknown) = (None::<Evidence>, None);
        for condition in conditions {
            match self.test(condition)? {
                Answer::Holds(more) => evidence = Some(evidence.unwrap_or_default().or(more)),
                Answer::Fails => {}
                Answer::Unknown(what) => unknown = unknown.or(Some(what)),
            }
        }
        Ok(evidence.map(Answer::Holds).or(unknown.map(Answer::Unknown)).unwrap_or(Answer::Fails))
    }

    fn findings(self, subjects: Option<&Globs>, test: impl Fn(&Finding) -> bool) -> Answer {
        let all = self.change.findings;
        let mut found =
            subjects.map_or_else(|| (0..all.len()).collect(), |globs| self.change.findings_like(globs));
        found.retain(|at| test(&all[*at]) && !self.hidden.findings.contains(at));
        holds_if_any(Evidence::of(found.into_iter().map(Item::Finding)))
    }

    fn fits(self, test: &FindingTest, finding: &Finding) -> bool {
        let names = finding.names.iter().map(String::as_str);
        test.rules.as_ref().is_none_or(|rules| rules.iter().any(|rule| rule.id == finding.rule.id))
            && test.subjects.as_ref().is_none_or(|globs| self.matches(names, |name| globs.is_match(name)))
            && test.max_abs_diff.as_ref().is_none_or(|interval| {
                finding.max_abs_diff.is_some_and(|difference| interval.contains(difference))
            })
    }
}

fn holds_if_any(evidence: Evidence) -> Answer {
    if evidence.items.is_empty() { Answer::Fails } else { Answer::Holds(evidence) }
}

fn fact(found: Option<String>) -> Answer {
    if found.is_some() { Answer::Holds(Evidence::fact(found)) } else { Answer::Fails }
}

fn search(regex: &Regex, texts: Option<&[String]>, what: &'static str) -> Answer {
    let Some(texts) = texts else { return Answer::Unknown(what) };
    // A browser sends a description with CRLF.
    let find = |text: &String| Some(regex.find(&text.replace("\r\n", "\n"))?.as_str().to_owned());
    fact(texts.iter().find_map(find).map(|found| format!("{what} has `{found}`")))
}
