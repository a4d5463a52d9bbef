//! The `#if` branches that a token stands in.

use std::fmt;
use std::sync::Arc;

use super::{Token, spelling};

/// Branches that are nested deeper than this count as the one around them.
const MAX_DEPTH: usize = 32;

/// From the outermost branch inwards. It prints as a test such as `!defined(USE_ROCM) && NEW`, or as nothing.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Condition(Vec<Branch>);

#[derive(Debug, Clone, PartialEq)]
struct Branch {
    /// Where its `#if` starts.
    choice: usize,
    position: usize,
    test: Arc<str>,
}

impl Condition {
    /// Whether the two stand in different branches of one `#if`, so that no build has both.
    pub fn excludes(&self, other: &Self) -> bool {
        self.0.iter().any(|own| {
            other.0.iter().any(|other| own.choice == other.choice && own.position != other.position)
        })
    }

    /// Whether every build that has this has `other` too.
    pub fn implies(&self, other: &Self) -> bool {
        other.0.iter().all(|branch| self.0.contains(branch))
    }

    pub(super) fn and(&self, other: &Self) -> Self {
        let further = other.0.iter().filter(|branch| !self.0.contains(branch));
        Self(self.0.iter().chain(further).take(MAX_DEPTH).cloned().collect())
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.iter().map(|branch| &*branch.test).collect::<Vec<_>>().join(" && "))
    }
}

/// The `#if`s that are open at some place in a file.
#[derive(Default)]
pub(super) struct OpenChoices {
    choices: Vec<Choice>,
    pub current: Arc<Condition>,
    /// How many of them are in a branch that no build has.
    dead: usize,
}

struct Choice {
    outer: Arc<Condition>,
    branch: Branch,
    /// Whether the branch is `#if 0`.
    is_dead: bool,
    /// How many tokens came before the branch.
    start: usize,
    /// Whether an earlier branch opens or closes a bracket for the code around it.
    has_shared_brackets: bool,
}

impl OpenChoices {
    pub fn is_dead(&self) -> bool {
        self.dead > 0
    }

    /// Follows a directive, if it is a part of an `#if`. `tokens` are those of the file so far.
    pub fn follow(&mut self, directive: &[Token<'_>], tokens: &mut Vec<Token<'_>>) {
        let Some((word, rest)) = directive.split_first() else { return };
        let test = || match &*word.text {
            "ifdef" | "elifdef" => format!("defined({})", spelling(rest)),
            "ifndef" | "elifndef" => format!("!defined({})", spelling(rest)),
            _ => spelling(rest),
        };
        match &*word.text {
            "if" | "ifdef" | "ifndef" => {
                let branch = Branch { choice: word.range.start, position: 0, test: test().into() };
                self.enter(self.current.clone(), branch, tokens.len(), false);
            }
            "elif" | "elifdef" | "elifndef" | "else" | "endif" => {
                let Some(mut choice) = self.choices.pop() else { return };
                self.dead -= usize::from(choice.is_dead);
                choice.leave(tokens);
                self.current = choice.outer.clone();
                if !word.is("endif") {
                    let test = if word.is("else") { format!("!({})", choice.branch.test) } else { test() };
                    let branch =
                        Branch { position: choice.branch.position + 1, test: test.into(), ..choice.branch };
                    self.enter(choice.outer, branch, tokens.len(), choice.has_shared_brackets);
                }
            }
            _ => {}
        }
    }

    fn enter(&mut self, outer: Arc<Condition>, branch: Branch, start: usize, has_shared_brackets: bool) {
        let is_dead = &*branch.test == "0";
        self.dead += usize::from(is_dead);
        self.current = Arc::new(outer.and(&Condition(vec![branch.clone()])));
        // Each level looks through its tokens once more, so deeper ones do not.
        let start = if self.choices.len() < MAX_DEPTH { start } else { usize::MAX };
        self.choices.push(Choice { outer, branch, is_dead, start, has_shared_brackets });
    }
}

impl Choice {
    /// Where two branches each open the same block, only the first one's bracket is kept.
    fn leave(&mut self, tokens: &mut Vec<Token<'_>>) {
        let (mut open, mut unmatched) = (Vec::new(), Vec::new());
        for (at, token) in tokens.iter().enumerate().skip(self.start) {
            match token.nesting() {
                1 => open.push(at),
                -1 if open.pop().is_none() => unmatched.push(at),
                _ => {}
            }
        }
        unmatched.extend(open);
        if self.has_shared_brackets && !unmatched.is_empty() {
            let branch = tokens.split_off(self.start);
            let kept = (self.start..).zip(branch).filter(|(at, _)| unmatched.binary_search(at).is_err());
            tokens.extend(kept.map(|(_, token)| token));
        }
        self.has_shared_brackets |= !unmatched.is_empty();
    }
}
